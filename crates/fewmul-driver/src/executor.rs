//! Maps work to threads, and tells it when to stop.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rayon::prelude::*;

use crate::cluster::Mailbox;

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
#[derive(Clone, Debug, Default)]
pub struct Executor {
    pub(crate) cancel: Cancel,
    pub(crate) deadline: Option<Instant>,
    /// Present when the ring continues in other processes.
    pub(crate) mailbox: Option<Arc<Mutex<Mailbox>>>,
    /// Tells the offers of this search from those of others in the same run.
    pub(crate) channel: String,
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

    /// The executor for a smaller search inside this one. In a cluster, searches exchange offers
    /// only with those that have the same `name` in the other processes.
    pub fn within(&self, name: impl Display) -> Self {
        Self { channel: format!("{}/{name}", self.channel), ..self.clone() }
    }

    /// Whether the run is ending, so that a long step should be cut short. Never base policy on it.
    pub fn is_ending(&self) -> bool {
        self.cancel.is_cancelled() || self.is_late()
    }

    pub(crate) fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
