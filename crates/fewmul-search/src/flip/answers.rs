//! Turning a walk's schemes into proven answers in the task's ring.

use fewmul_core::{Problem, Proven, Ring, Solution};
use fewmul_driver::{Report, Rng};
use serde::{Deserialize, Serialize};

use crate::Find;
use crate::lifting::Lifter;
use crate::packed::{Field, Packed, unpack};

/// The most schemes that wait, and the most of one rank. If the lowest do not lift, others may.
const QUEUE_LIMITS: [usize; 2] = [12, 3];
/// Walking gets this many times the effort of lifting, unless a lift would end the run.
const WALKING_SHARE: u64 = 8;

/// A scheme that is better than the best answer, in its own field.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Candidate {
    pub field: Field,
    pub scheme: Packed,
    pub origin: String,
}

/// The candidates that wait for a proof or a lift, and what has been reported.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answers {
    /// The lowest rank proven in the task's ring.
    pub rank: usize,
    /// The lowest rank reported that held only in its own field.
    modular_rank: usize,
    /// From the highest rank to the lowest.
    queue: Vec<Candidate>,
    /// Effort that went into lifts, and into those that failed at the goal.
    effort: u64,
    wasted_at_goal: u64,
}

impl Answers {
    pub fn new(rank: usize) -> Self {
        Self { rank, modular_rank: rank, queue: Vec::new(), effort: 0, wasted_at_goal: 0 }
    }

    /// Queues a candidate, if it could be a better answer.
    pub fn offer(&mut self, candidate: Candidate) {
        let rank = candidate.scheme.len();
        if rank >= self.rank {
            return;
        }
        let start = self.queue.partition_point(|other| other.scheme.len() > rank);
        let end = self.queue.partition_point(|other| other.scheme.len() >= rank);
        self.queue.insert(end, candidate);
        if end - start >= QUEUE_LIMITS[1] {
            self.queue.remove(start);
        } else if self.queue.len() > QUEUE_LIMITS[0] {
            self.queue.remove(0);
        }
    }

    /// Notes that an answer of this rank has been reported.
    pub fn lower_to(&mut self, rank: usize) {
        self.rank = self.rank.min(rank);
        self.queue.retain(|candidate| candidate.scheme.len() < rank);
    }

    /// Whether a rank below the best answer has failed to lift.
    pub fn has_failed(&self) -> bool {
        self.modular_rank < self.rank
    }

    /// Whether a candidate waits, and its turn has come after `walked` effort of walking.
    pub fn is_due(&self, goal: usize, walked: u64) -> bool {
        self.queue.last().is_some_and(|lowest| match lowest.scheme.len() <= goal {
            true => self.wasted_at_goal <= walked,
            false => self.effort * WALKING_SHARE <= walked,
        })
    }

    /// Proves or lifts the lowest candidate.
    pub fn settle(
        &mut self,
        problem: &Problem,
        ring: Ring,
        goal: usize,
        rng: &mut Rng,
    ) -> Report<Find> {
        let mut report = Report::default();
        let Some(Candidate { field, scheme, origin }) = self.queue.pop() else { return report };
        let mut lifter = Lifter::new(problem, ring);
        let mut found = |proven: Proven, origin| {
            report.finds.push(Find::new(Solution::Exact(proven), origin));
        };
        let (answer, answer_origin) = if ring == field.ring() {
            (lifter.prove(&unpack(&scheme)), origin.clone())
        } else {
            (
                lifter.lift(field, &scheme, rng),
                format!("{origin}, lifted from {}", field.ring().title()),
            )
        };
        let mut effort = lifter.effort;
        if let Some(proven) = answer {
            self.lower_to(proven.rank());
            found(proven, answer_origin);
        } else {
            self.wasted_at_goal += if scheme.len() <= goal { effort } else { 0 };
            if scheme.len() < self.modular_rank {
                self.modular_rank = scheme.len();
                let mut checker = Lifter::new(problem, field.ring());
                checker
                    .prove(&unpack(&scheme))
                    .into_iter()
                    .for_each(|proven| found(proven, origin.clone()));
                effort += checker.effort;
            }
        }
        self.effort += effort;
        report.work.effort = effort;
        report
    }
}
