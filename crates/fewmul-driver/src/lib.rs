//! Runs searches: budgets, random streams, threads, cancellation and events. It knows no algebra.
//!
//! A [`Search`] advances in rounds of counted work and never looks at a clock, so a seed repeats
//! it and its saved state resumes it. Most searches are a [`Team`] of [`Worker`]s; a search may
//! also hold other searches and share its rounds among them. The [`Runner`] alone owns time.

mod checkpoint;
mod cluster;
mod executor;
pub mod history;
mod journal;
#[cfg(feature = "mpi")]
mod mpi;
mod random;
mod runner;
mod search;
pub mod settings;
mod team;

pub use checkpoint::write_atomically;
pub use cluster::{Link, Place};
pub use executor::{Cancel, Executor};
pub use journal::{Journal, JournalError};
pub use random::{Rng, Seed};
pub use runner::{Budget, Event, Goal, Progress, Runner, StopReason, Summary};
pub use search::{Reading, Report, Search, Snapshot, SnapshotError, Work};
pub use team::{Team, Worker};
