//! Lowers the rank step by step, for methods that search at one fixed rank.

use fewmul_core::{Scheme, Solution};
use fewmul_driver::{Executor, Report, Search, Snapshot, SnapshotError};
use serde::{Deserialize, Serialize};

use crate::{BoxedSearch, Find, Task, TaskError, textbook};

/// Starts a method's search for schemes of at most this rank.
pub type StartAtRank = fn(&Task, usize) -> Result<BoxedSearch, TaskError>;

/// The method itself if the task has a rank, and otherwise a ladder of such searches.
pub fn start(task: &Task, at_rank: StartAtRank) -> Result<BoxedSearch, TaskError> {
    let schoolbook = task.problem.schoolbook_rank();
    if let Some(rank) = task.rank {
        // More products than schoolbook has would only slow the search.
        return at_rank(task, rank.min(schoolbook.max(1)));
    }
    // Whatever the method refuses, it refuses now and not halfway down.
    at_rank(task, schoolbook.saturating_sub(1).max(1))?;
    let floor = task.goal().max(1);
    let mut ladder = Ladder { task: task.clone(), at_rank, floor, best: None, rungs: Vec::new() };
    ladder.aim_below(schoolbook);
    Ok(Box::new(ladder))
}

/// Searches one below the best rank so far and, since every rung costs a fresh start, also
/// halfway from there to the lowest rank worth trying.
struct Ladder {
    task: Task,
    at_rank: StartAtRank,
    floor: usize,
    best: Option<usize>,
    rungs: Vec<Rung<BoxedSearch>>,
}

#[derive(Serialize, Deserialize)]
struct Rung<S> {
    rank: usize,
    effort: u64,
    search: S,
}

impl Ladder {
    fn rung(&self, rank: usize) -> Option<Rung<BoxedSearch>> {
        let task = Task { seed: self.task.seed.child(rank), ..self.task.clone() };
        Some(Rung { rank, effort: 0, search: (self.at_rank)(&task, rank).ok()? })
    }

    fn aim_below(&mut self, best: usize) {
        self.rungs.retain(|rung| rung.rank < best);
        self.rungs.iter_mut().for_each(|rung| rung.effort = 0);
        if best <= self.floor {
            return;
        }
        for rank in [best - 1, (best - 1 + self.floor) / 2] {
            if self.rungs.len() < 2 && self.rungs.iter().all(|rung| rung.rank != rank) {
                self.rungs.extend(self.rung(rank));
            }
        }
    }

    fn schoolbook(&self) -> Option<Find> {
        let Task { problem, ring, .. } = &self.task;
        let proven = textbook::prove(problem, *ring, &Scheme::schoolbook(problem))?;
        Some(Find::new(Solution::Exact(proven), "schoolbook"))
    }
}

impl Search for Ladder {
    type Find = Find;

    fn round(&mut self, executor: &Executor, effort: u64) -> Report<Find> {
        let mut report = Report::default();
        if self.best.is_none() {
            report.finds.extend(self.schoolbook());
        } else if let Some(rung) = self.rungs.iter_mut().min_by_key(|rung| rung.effort) {
            report = rung.search.round(&executor.within(rung.rank), effort);
            rung.effort += report.work.effort;
        }
        report.finds.retain(|find| find.solution.answers(self.task.ring));
        if let Some(best) = report.finds.iter().map(|find| find.solution.rank()).min() {
            self.best = Some(best);
            self.aim_below(best);
        }
        report
    }

    fn is_exhausted(&self) -> bool {
        self.rungs.is_empty()
    }

    fn save(&self) -> Snapshot {
        let save = |rung: &Rung<BoxedSearch>| Rung {
            rank: rung.rank,
            effort: rung.effort,
            search: rung.search.save(),
        };
        Snapshot::of(&(self.best, self.rungs.iter().map(save).collect::<Vec<_>>()))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        let (best, rungs): (_, Vec<Rung<Snapshot>>) = snapshot.state()?;
        let restore = |saved: Rung<Snapshot>| {
            let refused = || SnapshotError(format!("rank {} cannot be searched", saved.rank));
            let mut rung = self.rung(saved.rank).ok_or_else(refused)?;
            rung.search.restore(&saved.search)?;
            Ok(Rung { effort: saved.effort, ..rung })
        };
        self.rungs = rungs.into_iter().map(restore).collect::<Result<_, _>>()?;
        self.best = best;
        Ok(())
    }
}
