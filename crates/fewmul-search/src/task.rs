//! What a search is asked, and what it answers.

use std::sync::Arc;

use fewmul_core::{Problem, Proven, Ring, Solution, bounds, records};
use fewmul_driver::settings::{Overrides, SettingError};
use fewmul_driver::{Place, Report, Search, Seed};

use crate::device::{Device, DeviceError};

/// A request for a scheme.
#[derive(Clone, Debug)]
pub struct Task {
    /// The map to compute.
    pub problem: Problem,
    /// Where the coefficients must lie.
    pub ring: Ring,
    /// The most products allowed, or `None` for as few as possible.
    pub rank: Option<usize>,
    /// Schemes for the problem to continue from, in any ring. Flip and genetic read them.
    pub starts: Vec<Proven>,
    /// The root of all random streams.
    pub seed: Seed,
    /// How many workers can advance at once.
    pub threads: usize,
    /// This process's position, if the run has several.
    pub place: Place,
    /// Where the inner loops run, if not on the processor.
    pub device: Option<Arc<dyn Device>>,
    /// The user's values for the method's settings.
    pub overrides: Overrides,
}

impl Task {
    /// The rank at which to stop: the one asked for, or else the best known or a lower bound.
    pub fn goal(&self) -> usize {
        let known = || records::best_known(&self.problem, self.ring).map(|record| record.rank);
        let bound = || bounds::lower_bound(&self.problem, self.ring).map(|bound| bound.rank);
        self.rank.or_else(known).or_else(bound).unwrap_or(0)
    }
}

/// A result, which may or may not be what the task asked for.
#[derive(Clone, Debug)]
pub struct Find {
    /// The scheme, proven or measured.
    pub solution: Solution,
    /// What produced it, in a few words.
    pub origin: String,
    /// The method's own figures for it, such as a loss, by name.
    pub measures: Vec<(String, f64)>,
}

impl Find {
    /// A find with no figures of its own.
    pub fn new(solution: Solution, origin: impl Into<String>) -> Self {
        Self { solution, origin: origin.into(), measures: Vec::new() }
    }

    /// Whether a report holds a finished answer in `ring`, after which a worker should return.
    pub(crate) fn any_answers(report: &Report<Self>, ring: Ring) -> bool {
        report.finds.iter().any(|find| find.solution.answers(ring))
    }
}

/// Any method's search.
pub type BoxedSearch = Box<dyn Search<Find = Find>>;

/// Why a search cannot start.
#[derive(Debug, thiserror::Error)]
pub enum TaskError {
    /// No method has this name.
    #[error("unknown method `{name}`; use one of {known}")]
    UnknownMethod {
        /// The name.
        name: String,
        /// The methods that exist.
        known: String,
    },
    /// The method has no such preset.
    #[error("method {method} has no preset `{name}`; {known}")]
    UnknownPreset {
        /// The method.
        method: String,
        /// The preset's name.
        name: String,
        /// The presets that it has.
        known: String,
    },
    /// A setting was refused.
    #[error(transparent)]
    Setting(#[from] SettingError),
    /// The device cannot take the task.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// The task is past the method's size, or otherwise outside what it can do.
    #[error("{0}")]
    Unsupported(String),
}
