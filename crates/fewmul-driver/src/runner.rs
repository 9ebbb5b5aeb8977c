//! The loop that runs a search until its goal or its budget ends it.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::cluster::Node;
use crate::{Cancel, Executor, Journal, JournalError, Link, Reading, Search, Snapshot, Work};

/// The shortest round, in effort per thread: long enough to pay for waking the threads.
const SHORTEST_ROUND: u64 = 200_000;
/// The longest round, in effort per thread: short enough for live progress.
const LONGEST_ROUND: u64 = 100_000_000;
/// A round is this fraction of the run so far, which bounds the work done after a success.
const ROUND_DIVISOR: u64 = 12;

/// Limits on a run. Each is checked between rounds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Budget {
    /// Wall-clock time for this invocation.
    pub time: Option<Duration>,
    /// Total steps. A round is never cut to fit, so a shorter run is a prefix of a longer one.
    pub steps: Option<u64>,
    /// Effort without an improvement after which the run has stalled, if that is also at least
    /// twice the effort that the last improvement took.
    pub patience: Option<u64>,
}

/// Judges finds and keeps the best.
pub trait Goal<F>: Send {
    /// Takes a find, and says whether it is the best so far.
    fn offer(&mut self, find: F) -> bool;

    /// Whether the run can stop.
    fn is_reached(&self) -> bool;

    /// The best find, for a checkpoint or another process.
    fn save(&self) -> Option<Snapshot> {
        None
    }

    /// Offers a find that [`Goal::save`] gave, and says whether it is the best so far.
    fn merge(&mut self, _saved: &Snapshot) -> bool {
        false
    }

    /// Figures of the best find, for the history.
    fn readings(&self) -> Vec<Reading> {
        Vec::new()
    }
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopReason {
    /// The goal was reached.
    Reached,
    /// The time ran out.
    Time,
    /// The steps ran out.
    Steps,
    /// Nothing improved for long, or the search had nothing left to try.
    Stalled,
    /// A stop was requested, here or in another process of the run.
    Cancelled,
}

/// How far a run has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Progress {
    /// Time since the invocation started.
    pub elapsed: Duration,
    /// Time that earlier invocations of the same run took.
    pub earlier: Duration,
    /// The work so far, theirs included.
    pub work: Work,
    /// The effort that had been spent at the last improvement.
    pub effort_at_best: u64,
}

/// What a listener hears after each round.
#[derive(Debug)]
pub struct Event<'a, G> {
    /// How far the run has come.
    pub progress: &'a Progress,
    /// The goal, which holds the best find.
    pub goal: &'a G,
    /// Whether this round improved on it.
    pub improved: bool,
}

/// How a run ended.
#[derive(Debug)]
pub struct Summary {
    /// Why.
    pub stop: StopReason,
    /// How far it came.
    pub progress: Progress,
    /// Why the journal could not be written, which ends the run early.
    pub failure: Option<JournalError>,
}

/// Runs searches on its own threads, within a budget.
pub struct Runner {
    budget: Budget,
    cancel: Cancel,
    pool: rayon::ThreadPool,
    started: Instant,
}

impl Runner {
    /// Starts the clock and the threads.
    pub fn new(budget: Budget, threads: NonZeroUsize, cancel: Cancel) -> std::io::Result<Self> {
        let started = Instant::now();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build();
        Ok(Self { budget, cancel, pool: pool.map_err(std::io::Error::other)?, started })
    }

    /// Gives `search` rounds and `goal` their finds, until there is a reason to stop.
    pub fn run<F, G: Goal<F>>(
        &self,
        search: &mut dyn Search<Find = F>,
        goal: &mut G,
        listener: impl FnMut(Event<'_, G>) + Send,
    ) -> Summary {
        self.run_with(search, goal, None, None, listener)
    }

    /// Like [`Runner::run`], continuing and keeping a journal, and as one process of a cluster.
    /// There, the first process ends with the best find and the work of all.
    pub fn run_with<F, G: Goal<F>>(
        &self,
        search: &mut dyn Search<Find = F>,
        goal: &mut G,
        mut journal: Option<&mut Journal>,
        link: Option<&mut Link>,
        mut listener: impl FnMut(Event<'_, G>) + Send,
    ) -> Summary {
        let mut node = link.map(Node::new);
        let executor = Executor {
            cancel: self.cancel.clone(),
            deadline: self.budget.time.and_then(|time| self.started.checked_add(time)),
            mailbox: node.as_ref().map(Node::mailbox),
            channel: String::new(),
        };
        let processes = node.as_ref().map_or(1, |node| node.place().size as u64);
        let steps = self.budget.steps.map_or(u64::MAX, |steps| steps.div_ceil(processes));
        let mut progress = journal.as_ref().map(|journal| journal.resumed()).unwrap_or_default();
        let mut failure = None;
        self.pool.install(|| {
            // A resumed run may have no steps left, but a new one always gets a round.
            let mut is_spent = progress.work.steps >= steps.max(1);
            let stop = loop {
                let mut improved = !(is_spent || goal.is_reached())
                    && self.round(search, goal, &executor, &mut progress);
                if let Some(node) = &mut node {
                    improved = node.exchange(goal, improved, &mut progress.work);
                }
                progress.elapsed = self.started.elapsed();
                listener(Event { progress: &progress, goal, improved });
                if let Some(journal) = &mut journal {
                    failure = journal.keep(search, goal, &progress, false).err();
                }

                is_spent = progress.work.steps >= steps;
                let told_to =
                    self.cancel.is_cancelled() || node.as_ref().is_some_and(Node::is_stopping);
                let stops = [
                    (goal.is_reached(), StopReason::Reached),
                    (told_to || failure.is_some(), StopReason::Cancelled),
                    (is_spent, StopReason::Steps),
                    (executor.is_late(), StopReason::Time),
                    (search.is_exhausted() || self.has_stalled(&progress), StopReason::Stalled),
                ];
                if let Some((_, stop)) = stops.into_iter().find(|(due, _)| *due) {
                    break stop;
                }
            };
            if let Some(journal) = journal.filter(|_| failure.is_none()) {
                failure = journal.keep(search, goal, &progress, true).err();
            }
            if let Some(node) = node {
                node.finish(goal, stop, &mut progress.work);
                progress.elapsed = self.started.elapsed();
            }
            Summary {
                stop: if goal.is_reached() { StopReason::Reached } else { stop },
                progress,
                failure,
            }
        })
    }

    /// Runs one round, and says whether it improved on the best find.
    fn round<F>(
        &self,
        search: &mut dyn Search<Find = F>,
        goal: &mut impl Goal<F>,
        executor: &Executor,
        progress: &mut Progress,
    ) -> bool {
        let threads = self.pool.current_num_threads() as u64;
        let effort = (progress.work.effort / ROUND_DIVISOR)
            .clamp(SHORTEST_ROUND * threads, LONGEST_ROUND * threads);
        let report = search.round(executor, effort);
        progress.work.add(&report.work);
        let improved = report.finds.into_iter().fold(false, |any, find| goal.offer(find) | any);
        if improved {
            progress.effort_at_best = progress.work.effort;
        }
        improved
    }

    fn has_stalled(&self, progress: &Progress) -> bool {
        let idle = progress.work.effort - progress.effort_at_best;
        let limit = |patience: u64| patience.max(2 * progress.effort_at_best);
        self.budget.patience.is_some_and(|patience| idle > limit(patience))
    }
}
