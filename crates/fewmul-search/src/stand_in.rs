//! Searches a smaller or a built-in problem in place of a user's map that has the same rank.

use fewmul_core::equivalent::Equivalent;
use fewmul_core::{Approximation, Problem, Solution};
use fewmul_driver::{Executor, Place, Reading, Report, Search, Snapshot, SnapshotError};

use crate::{BoxedSearch, Find, Task, TaskError, textbook};

/// Starts `method` on the stand-in, and carries its finds back to the task's problem.
pub fn start(
    task: &Task,
    equivalent: Equivalent,
    method: impl FnOnce(&Task) -> Result<BoxedSearch, TaskError>,
) -> Result<BoxedSearch, TaskError> {
    let search = method(&Task { problem: equivalent.problem().clone(), ..task.clone() })?;
    Ok(Box::new(StandIn { original: task.problem.clone(), equivalent, search }))
}

struct StandIn {
    original: Problem,
    equivalent: Equivalent,
    search: BoxedSearch,
}

impl StandIn {
    fn carry_back(&self, mut find: Find) -> Option<Find> {
        find.solution = match &find.solution {
            Solution::Exact(proven) => {
                let scheme = self.equivalent.carry_back(proven.scheme());
                Solution::Exact(textbook::prove(&self.original, proven.ring(), &scheme)?)
            }
            Solution::Approximate(near) => {
                let scheme = self.equivalent.carry_back_floats(near.scheme());
                Solution::Approximate(Approximation::measure(&self.original, scheme).ok()?)
            }
        };
        find.origin += &format!(", for the equivalent {}", self.equivalent.problem());
        Some(find)
    }
}

impl Search for StandIn {
    type Find = Find;

    fn round(&mut self, executor: &Executor, effort: u64) -> Report<Find> {
        let Report { work, finds } = self.search.round(executor, effort);
        Report { work, finds: finds.into_iter().filter_map(|find| self.carry_back(find)).collect() }
    }

    fn is_exhausted(&self) -> bool {
        self.search.is_exhausted()
    }

    fn readings(&self) -> Vec<Reading> {
        self.search.readings()
    }

    fn save(&self) -> Snapshot {
        self.search.save()
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        self.search.restore(snapshot)
    }

    fn inherit(&mut self, snapshots: &[Snapshot], place: Place) -> Result<(), SnapshotError> {
        self.search.inherit(snapshots, place)
    }
}
