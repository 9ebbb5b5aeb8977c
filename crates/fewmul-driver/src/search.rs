//! What the driver asks of a search.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Executor, Place};

/// Something that makes finds, one bounded round at a time.
pub trait Search: Send {
    /// What it finds.
    type Find;

    /// Spends about `effort`, over all threads together. See [`Work::effort`].
    fn round(&mut self, executor: &Executor, effort: u64) -> Report<Self::Find>;

    /// Whether further rounds would be pointless.
    fn is_exhausted(&self) -> bool {
        false
    }

    /// Figures that show how the search is going, for its history.
    fn readings(&self) -> Vec<Reading> {
        Vec::new()
    }

    /// Everything that has changed since the search was built.
    fn save(&self) -> Snapshot;

    /// Makes a search that was built the same way continue as the saved one would have.
    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError>;

    /// Takes this process's share of a run that another number of processes saved.
    fn inherit(&mut self, snapshots: &[Snapshot], place: Place) -> Result<(), SnapshotError> {
        snapshots.get(place.rank).map_or(Ok(()), |snapshot| self.restore(snapshot))
    }
}

/// One figure of one worker, such as an island's best fitness.
#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    /// What the figure is.
    pub series: &'static str,
    /// The worker's number in this process.
    pub worker: usize,
    /// The figure.
    pub value: f64,
}

/// Counted work.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    /// Steps in the method's own unit, which a step budget limits.
    pub steps: u64,
    /// Nanoseconds that the counted operations take on a nominal core. Unlike time it repeats
    /// exactly, and unlike steps it compares across methods, so all policy rests on it.
    pub effort: u64,
    /// Counters for the user, by name.
    pub counts: BTreeMap<String, u64>,
}

impl Work {
    /// Raises the counter `name` by `amount`.
    pub fn count(&mut self, name: &str, amount: u64) {
        match self.counts.get_mut(name) {
            Some(count) => *count += amount,
            None => drop(self.counts.insert(name.to_owned(), amount)),
        }
    }

    /// One process's part, when the work is divided evenly.
    pub(crate) fn share(&self, place: Place) -> Self {
        let part = |total: u64| {
            total / place.size as u64 + if place.rank == 0 { total % place.size as u64 } else { 0 }
        };
        let counts = self.counts.iter().map(|(name, count)| (name.clone(), part(*count))).collect();
        Self { steps: part(self.steps), effort: part(self.effort), counts }
    }

    /// Adds `other` to this.
    pub fn add(&mut self, other: &Self) {
        self.steps += other.steps;
        self.effort += other.effort;
        for (name, amount) in &other.counts {
            self.count(name, *amount);
        }
    }
}

/// The outcome of a round.
#[derive(Debug)]
pub struct Report<F> {
    /// What it cost.
    pub work: Work,
    /// What it found, in an order that does not depend on timing.
    pub finds: Vec<F>,
}

impl<F> Default for Report<F> {
    fn default() -> Self {
        Self { work: Work::default(), finds: Vec::new() }
    }
}

impl<F> Report<F> {
    /// Adds the work and finds of `other` to this.
    pub fn absorb(&mut self, other: Self) {
        self.work.add(&other.work);
        self.finds.extend(other.finds);
    }
}

/// A search's saved state. It can itself be part of a larger search's state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot(#[serde(with = "serde_bytes")] pub(crate) Vec<u8>);

/// A snapshot that does not hold the expected state.
#[derive(Debug, thiserror::Error)]
#[error("the saved state does not belong to this search: {0}")]
pub struct SnapshotError(pub String);

impl Snapshot {
    /// Saves `state`.
    pub fn of(state: &impl Serialize) -> Self {
        Self(postcard::to_stdvec(state).expect("a search's state is plain data"))
    }

    /// The state that was saved.
    pub fn state<T: DeserializeOwned>(&self) -> Result<T, SnapshotError> {
        postcard::from_bytes(&self.0).map_err(|error| SnapshotError(error.to_string()))
    }
}
