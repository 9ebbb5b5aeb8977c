//! Turning a walk's schemes into proven answers in the task's ring.

use std::collections::BTreeMap;

use fewmul_core::{Proven, Solution};
use fewmul_driver::{Report, Rng};
use serde::{Deserialize, Serialize};

use super::island::Brief;
use super::thinning::thin;
use crate::Find;
use crate::lifting::Lifter;
use crate::packed::{Field, Packed, unpack};

/// The most ranks that wait, and the most schemes of each. If the lowest do not lift, others may.
const WAITING_RANKS: usize = 6;
const WAITING_SCHEMES: usize = 3;
/// Walking gets this many times the effort of lifting, unless a lift would end the run.
const WALKING_SHARE: u64 = 10;
/// A rank gets this many times the attempts of the next one up.
const LOWER_RANK_FAVOUR: f64 = 3.0;
/// Thinnings of one scheme that are tried for the coefficients -1, 0 and 1, before any will do.
const TERNARY_TRIES: usize = 4;

/// A scheme that is better than the best answer, in its own field.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Candidate {
    pub field: Field,
    pub scheme: Packed,
    /// What found it; `None` for the user's own scheme, which is lifted just as it is.
    pub origin: Option<String>,
}

/// The candidates of one rank, and the number that failed to lift.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Queue {
    waiting: Vec<Candidate>,
    failures: u32,
}

/// The candidates that wait for a proof or a lift, and what has been reported.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answers {
    /// The lowest rank proven in the task's ring.
    pub rank: usize,
    /// The lowest rank reported that held only in its own field.
    modular_rank: usize,
    queues: BTreeMap<usize, Queue>,
    /// Effort that went into lifts above the goal, and into those at it.
    efforts: [u64; 2],
}

impl Answers {
    pub fn new(rank: usize) -> Self {
        Self { rank, modular_rank: rank, queues: BTreeMap::new(), efforts: [0; 2] }
    }

    /// Queues a candidate, if it could be a better answer.
    pub fn offer(&mut self, candidate: Candidate) {
        if candidate.scheme.len() >= self.rank {
            return;
        }
        let waiting = &mut self.queues.entry(candidate.scheme.len()).or_default().waiting;
        if waiting.len() >= WAITING_SCHEMES && candidate.origin.is_some() {
            waiting.remove(0);
        }
        waiting.push(candidate);
        let filled = self.queues.values_mut().filter(|queue| !queue.waiting.is_empty());
        filled.skip(WAITING_RANKS).for_each(|queue| queue.waiting.clear());
    }

    /// Notes that an answer of this rank has been reported.
    pub fn lower_to(&mut self, rank: usize) {
        self.rank = self.rank.min(rank);
        self.queues.split_off(&rank);
    }

    /// Whether a rank below the best answer has failed to lift.
    pub fn has_failed(&self) -> bool {
        self.modular_rank < self.rank
    }

    /// Takes the candidate whose turn has come after `walked` effort of walking, if there is one.
    pub fn next_due(&mut self, goal: usize, walked: u64) -> Option<Candidate> {
        let is_due = [self.efforts[0] * WALKING_SHARE <= walked, self.efforts[1] <= walked];
        let due = self.queues.iter_mut().filter(|(rank, queue)| {
            !queue.waiting.is_empty() && is_due[usize::from(**rank <= goal)]
        });
        let lags = due.map(|(&rank, queue)| {
            (rank.max(goal) as f64 + f64::from(queue.failures + 1).log(LOWER_RANK_FAVOUR), queue)
        });
        lags.min_by(|left, right| left.0.total_cmp(&right.0))?.1.waiting.pop()
    }

    /// Proves or lifts a candidate.
    pub fn settle(
        &mut self,
        brief: &Brief,
        mut candidate: Candidate,
        rng: &mut Rng,
    ) -> Report<Find> {
        let mut report = Report::default();
        let mut lifter = Lifter::new(&brief.problem, brief.ring);
        let answer = candidate.answer(brief, &mut lifter, rng);
        let Candidate { field, scheme, origin } = candidate;
        let mut origin = origin.unwrap_or_else(|| "the given scheme".to_owned());
        if let Some(proven) = answer {
            if brief.ring != field.ring() {
                origin = format!("{origin}, lifted from {}", field.ring().title());
            }
            self.lower_to(proven.rank());
            report.finds.push(Find::new(Solution::Exact(proven), origin));
        } else {
            self.queues.entry(scheme.len()).or_default().failures += 1;
            if scheme.len() < self.modular_rank {
                self.modular_rank = scheme.len();
                let proven = lifter.prove(field.ring(), &unpack(&scheme));
                report
                    .finds
                    .extend(proven.map(|proven| Find::new(Solution::Exact(proven), origin)));
            }
        }
        self.efforts[usize::from(scheme.len() <= brief.goal)] += lifter.effort;
        report.work.effort = lifter.effort;
        report
    }
}

impl Candidate {
    fn answer(&mut self, brief: &Brief, lifter: &mut Lifter<'_>, rng: &mut Rng) -> Option<Proven> {
        let shape = brief.problem.matrix_shape();
        let is_own = self.origin.is_none();
        for _ in 0..if is_own { 1 } else { TERNARY_TRIES } {
            if !is_own {
                lifter.effort += thin(self.field, shape, &mut self.scheme, rng);
            }
            if let Some(proven) = lifter.ternary(self.field, &self.scheme, rng) {
                return Some(proven);
            }
        }
        lifter.any(self.field, &self.scheme, rng)
    }
}
