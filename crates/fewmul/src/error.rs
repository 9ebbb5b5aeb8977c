//! Everything that can be refused.

use std::path::PathBuf;

use fewmul_core::bounds::LowerBound;
use fewmul_core::formats::FormatError;
use fewmul_core::problem::ProblemError;
use fewmul_core::{Problem, RingError};
use fewmul_search::TaskError;

/// Why a request was not carried out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The problem is not one.
    #[error(transparent)]
    Problem(#[from] ProblemError),
    /// The ring is not one.
    #[error(transparent)]
    Ring(#[from] RingError),
    /// The method cannot take the task.
    #[error(transparent)]
    Task(#[from] TaskError),
    /// The language cannot hold the scheme.
    #[error(transparent)]
    Emit(#[from] fewmul_code::EmitError),
    /// The request contradicts itself or passes a limit.
    #[error("{0}")]
    Request(String),
    /// No exact scheme has so few products.
    #[error("{problem} has no exact scheme of rank {rank} over {}: {}", ring.title(), bound.reason)]
    BelowBound {
        /// The problem.
        problem: Problem,
        /// The rank that was asked for.
        rank: usize,
        /// The ring that was asked for.
        ring: fewmul_core::Ring,
        /// The bound that rules it out.
        bound: LowerBound,
    },
    /// A file cannot be read.
    #[error("cannot read {}: {source}", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// A file holds no scheme.
    #[error("{}: {source}", path.display())]
    Format {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: FormatError,
    },
    /// A file holds a scheme that is invalid, where a valid one is needed.
    #[error("{0}")]
    Invalid(String),
    /// A file cannot be written.
    #[error("cannot write {}: {source}", path.display())]
    Write {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },
    /// A run's checkpoint or history cannot be used.
    #[error(transparent)]
    Journal(#[from] fewmul_driver::JournalError),
    /// A folder is in use, or holds something else than it should.
    #[error("{}: {reason}", path.display())]
    Folder {
        /// The folder.
        path: PathBuf,
        /// What is wrong.
        reason: String,
    },
    /// The system would not start the threads.
    #[error("cannot start the threads: {0}")]
    Threads(std::io::Error),
}
