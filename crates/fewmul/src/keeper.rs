//! Keeps a search's best find, across rounds, checkpoints and processes.

use fewmul_core::{Approximation, Problem, Ring, Scheme, Solution, prove};
use fewmul_driver::{Goal, Reading, Snapshot};
use fewmul_search::Find;
use serde::{Deserialize, Serialize};

pub struct Keeper {
    problem: Problem,
    ring: Ring,
    /// The rank at which the search may stop.
    last_rank: usize,
    best: Option<Find>,
    /// The scheme of lowest rank that holds only modulo a prime, and so is no answer.
    modular: Option<Find>,
}

/// A find as plain data. It is proven or measured anew when it is read.
#[derive(Serialize, Deserialize)]
struct Saved {
    scheme: SavedScheme,
    origin: String,
    measures: Vec<(String, f64)>,
}

#[derive(Serialize, Deserialize)]
enum SavedScheme {
    Exact(Ring, Scheme),
    Float(Scheme<f64>),
}

impl Keeper {
    pub fn new(problem: Problem, ring: Ring, last_rank: usize) -> Self {
        Self { problem, ring, last_rank, best: None, modular: None }
    }

    pub fn best(&self) -> Option<&Find> {
        self.best.as_ref()
    }

    /// See [`Outcome::modular`](crate::Outcome::modular).
    pub fn modular(&self) -> Option<&Find> {
        let best = self.best()?.solution.rank();
        self.modular.as_ref().filter(|modular| modular.solution.rank() < best)
    }

    fn merge_one(&mut self, Saved { scheme, origin, measures }: Saved) -> bool {
        let solution = match scheme {
            SavedScheme::Exact(ring, scheme) => {
                prove(&self.problem, ring, scheme).map(Solution::Exact)
            }
            SavedScheme::Float(scheme) => {
                Approximation::measure(&self.problem, scheme).map(Solution::Approximate)
            }
        };
        solution.is_ok_and(|solution| self.offer(Find { solution, origin, measures }))
    }
}

impl Goal<Find> for Keeper {
    fn offer(&mut self, find: Find) -> bool {
        if matches!(find.solution.ring(), Ring::Gf(_)) && !find.solution.answers(self.ring) {
            let rank = find.solution.rank();
            if self.modular.as_ref().is_none_or(|old| rank < old.solution.rank()) {
                self.modular = Some(find);
            }
            return false;
        }
        let better =
            self.best().is_none_or(|best| find.solution.is_better_than(&best.solution, self.ring));
        if better {
            self.best = Some(find);
        }
        better
    }

    fn is_reached(&self) -> bool {
        let best = self.best().map(|best| &best.solution);
        best.is_some_and(|best| best.answers(self.ring) && best.rank() <= self.last_rank)
    }

    fn save(&self) -> Option<Snapshot> {
        let save = |Find { solution, origin, measures }| {
            let scheme = match solution {
                Solution::Exact(proven) => {
                    SavedScheme::Exact(proven.ring(), proven.scheme().clone())
                }
                Solution::Approximate(near) => SavedScheme::Float(near.scheme().clone()),
            };
            Saved { scheme, origin, measures }
        };
        let finds = [self.best()?].into_iter().chain(self.modular()).cloned();
        Some(Snapshot::of(&finds.map(save).collect::<Vec<_>>()))
    }

    fn merge(&mut self, saved: &Snapshot) -> bool {
        let finds: Vec<Saved> = saved.state().unwrap_or_default();
        finds.into_iter().fold(false, |improved, find| self.merge_one(find) | improved)
    }

    fn readings(&self) -> Vec<Reading> {
        let reading = |best: &Find| match &best.solution {
            exact @ Solution::Exact(_) => {
                Reading { series: "rank", worker: 0, value: exact.rank() as f64 }
            }
            Solution::Approximate(near) => {
                Reading { series: "best_error", worker: 0, value: near.error() }
            }
        };
        self.best.iter().map(reading).collect()
    }
}
