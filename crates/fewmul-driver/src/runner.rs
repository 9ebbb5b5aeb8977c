//! The loop that runs a search until its goal or its budget ends it.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use crate::{Cancel, Executor, Search, Work};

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
    /// A stop was requested.
    Cancelled,
}

/// How far a run has come.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// Time since the invocation started.
    pub elapsed: Duration,
    /// The work so far.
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
#[derive(Clone, Debug)]
pub struct Summary {
    /// Why.
    pub stop: StopReason,
    /// How far it came.
    pub progress: Progress,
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
        mut listener: impl FnMut(Event<'_, G>) + Send,
    ) -> Summary {
        let deadline = self.budget.time.and_then(|time| self.started.checked_add(time));
        let executor = Executor { cancel: self.cancel.clone(), deadline };
        let threads = self.pool.current_num_threads() as u64;
        let mut progress = Progress::default();
        self.pool.install(|| {
            loop {
                let effort = (progress.work.effort / ROUND_DIVISOR)
                    .clamp(SHORTEST_ROUND * threads, LONGEST_ROUND * threads);
                let mut improved = false;
                if !goal.is_reached() {
                    let report = search.round(&executor, effort);
                    progress.work.add(&report.work);
                    report.finds.into_iter().for_each(|find| improved |= goal.offer(find));
                }
                if improved {
                    progress.effort_at_best = progress.work.effort;
                }
                progress.elapsed = self.started.elapsed();
                listener(Event { progress: &progress, goal, improved });

                let stops = [
                    (goal.is_reached(), StopReason::Reached),
                    (self.cancel.is_cancelled(), StopReason::Cancelled),
                    (
                        self.budget.steps.is_some_and(|n| progress.work.steps >= n),
                        StopReason::Steps,
                    ),
                    (executor.is_late(), StopReason::Time),
                    (search.is_exhausted() || self.has_stalled(&progress), StopReason::Stalled),
                ];
                if let Some((_, stop)) = stops.into_iter().find(|(due, _)| *due) {
                    return Summary { stop, progress };
                }
            }
        })
    }

    fn has_stalled(&self, progress: &Progress) -> bool {
        let idle = progress.work.effort - progress.effort_at_best;
        let limit = |patience: u64| patience.max(2 * progress.effort_at_best);
        self.budget.patience.is_some_and(|patience| idle > limit(patience))
    }
}
