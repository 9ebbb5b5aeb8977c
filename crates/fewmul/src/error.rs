//! Everything that can be refused.

use std::path::{Path, PathBuf};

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
    /// The costs are not prices.
    #[error(transparent)]
    Cost(#[from] fewmul_code::CostError),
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
    /// A file or a text holds no problem or scheme, or a format cannot hold a scheme.
    #[error("{}{source}", prefix(path))]
    Format {
        /// The file, or an empty path.
        path: PathBuf,
        /// The cause.
        source: FormatError,
    },
    /// A scheme is invalid, where a valid one is needed.
    #[error("{0}")]
    Invalid(Box<crate::Checked>),
    /// A search missed its target, where a result is needed.
    #[error("{0}")]
    NotFound(String),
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

/// What a message about a file starts with. What came from no file has an empty path.
pub(crate) fn prefix(path: &Path) -> String {
    if path.as_os_str().is_empty() { String::new() } else { format!("{}: ", path.display()) }
}

impl From<FormatError> for Error {
    fn from(source: FormatError) -> Self {
        Self::Format { path: PathBuf::new(), source }
    }
}
