//! Maps work to threads, and tells it when to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use rayon::prelude::*;

/// A request to stop, which any thread or a signal handler can make.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Asks the run to stop and keep what it has.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether a stop was requested.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// A search's access to threads during a round.
#[derive(Debug, Default)]
pub struct Executor {
    pub(crate) cancel: Cancel,
    pub(crate) deadline: Option<Instant>,
}

impl Executor {
    /// Runs `job` on every item, on the run's threads, and gives the results in order.
    pub fn map<T: Send, R: Send>(
        &self,
        items: &mut [T],
        job: impl Fn(&mut T) -> R + Sync + Send,
    ) -> Vec<R> {
        items.par_iter_mut().with_max_len(1).map(job).collect()
    }

    /// Whether the run is ending, so that a long step should be cut short. Never base policy on it.
    pub fn is_ending(&self) -> bool {
        self.cancel.is_cancelled() || self.is_late()
    }

    pub(crate) fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
