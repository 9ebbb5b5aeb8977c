//! Every method and preset, with its settings and the way to start it.

use std::fmt;
use std::str::FromStr;

use fewmul_core::equivalent;
use fewmul_driver::settings::Setting;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::device::DeviceError;
use crate::float::descent::DescentSettings;
use crate::genetic::{kolen_bruce, memetic, oh_moon, paper};
use crate::{BoxedSearch, Task, TaskError, auto, flip, ladder, network, numeric, stand_in};

/// A way to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// Whatever suits the problem.
    #[default]
    Auto,
    /// Walks in flip graphs, with lifting.
    Flip,
    /// The island genetic algorithm.
    Genetic,
    /// Sum-product networks.
    Network,
    /// Restarts of alternating least squares.
    Numeric,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Method {
    type Err = TaskError;

    fn from_str(name: &str) -> Result<Self, TaskError> {
        let methods = || CATALOGUE.iter().map(|entry| entry.method).dedup();
        methods().find(|method| method.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| {
            TaskError::UnknownMethod { name: name.to_owned(), known: methods().join(", ") }
        })
    }
}

/// A method with one of its presets.
#[derive(Debug)]
pub struct Entry {
    /// The method.
    pub method: Method,
    /// The preset, or `None` for the method's default.
    pub preset: Option<&'static str>,
    /// What it does, in a line.
    pub summary: &'static str,
    /// What a step budget counts.
    pub step: &'static str,
    /// The groups of settings that it reads.
    pub settings: &'static [&'static [Setting]],
    /// What the preset sets, each as `KEY=VALUE`.
    pub values: &'static [&'static str],
    start: fn(&Task) -> Result<BoxedSearch, TaskError>,
}

/// All methods and presets.
pub const CATALOGUE: &[Entry] = &[
    Entry {
        method: Method::Auto,
        preset: None,
        summary: "constructions, and all the methods below on the problem and its parts",
        step: "microsecond of counted work",
        settings: &[],
        values: &[],
        start: auto::start,
    },
    Entry {
        method: Method::Flip,
        preset: None,
        summary: "walks among exact schemes modulo 2 or 3, lifted to other rings",
        step: "flip, or other work that takes as long",
        settings: &[flip::Settings::OPTIONS],
        values: &[],
        start: flip::start,
    },
    Entry {
        method: Method::Genetic,
        preset: None,
        summary: "islands whose offspring descend by least squares",
        step: "sweep",
        settings: &[memetic::Settings::OPTIONS, DescentSettings::OPTIONS],
        values: &[],
        start: |task| ladder::start(task, memetic::start),
    },
    Entry {
        method: Method::Genetic,
        preset: Some("paper"),
        summary: "the algorithm of Joó, Ekárt and Neirotti, with no local solver",
        step: "evaluation",
        settings: &[paper::Settings::OPTIONS],
        values: &[],
        start: |task| ladder::start(task, paper::start),
    },
    Entry {
        method: Method::Genetic,
        preset: Some("kolen-bruce"),
        summary: "that paper's first baseline, with ternary genes",
        step: "evaluation",
        settings: &[kolen_bruce::Settings::OPTIONS],
        values: &[],
        start: |task| ladder::start(task, kolen_bruce::start),
    },
    Entry {
        method: Method::Genetic,
        preset: Some("oh-moon"),
        summary: "its second baseline, with a local search",
        step: "case of the local search",
        settings: &[oh_moon::Settings::OPTIONS],
        values: &[],
        start: |task| ladder::start(task, oh_moon::start),
    },
    Entry {
        method: Method::Network,
        preset: None,
        summary: "sum-product networks that learn from examples",
        step: "example shown to one network",
        settings: &[network::Settings::OPTIONS],
        values: &[],
        start: |task| ladder::start(task, network::start),
    },
    Entry {
        method: Method::Network,
        preset: Some("paper"),
        summary: "the setting of Wang et al., with no help from a solver",
        step: "example shown to one network",
        settings: &[network::Settings::OPTIONS],
        values: network::PAPER,
        start: |task| ladder::start(task, network::start),
    },
    Entry {
        method: Method::Network,
        preset: Some("whole-product"),
        summary: "their recombination layer, trained on whole products",
        step: "example shown to one network",
        settings: &[network::Settings::OPTIONS],
        values: network::WHOLE_PRODUCT,
        start: |task| ladder::start(task, network::start),
    },
    Entry {
        method: Method::Numeric,
        preset: None,
        summary: "restarts of alternating least squares",
        step: "sweep",
        settings: &[DescentSettings::OPTIONS],
        values: &[],
        start: |task| ladder::start(task, numeric::start),
    },
];

/// Builds the search, or says why this method cannot take the task.
pub fn start(method: Method, preset: Option<&str>, task: &Task) -> Result<BoxedSearch, TaskError> {
    let entries = || CATALOGUE.iter().filter(|entry| entry.method == method);
    let entry = entries().find(|entry| entry.preset == preset).ok_or_else(|| {
        let presets = entries().filter_map(|entry| entry.preset).join(", ");
        TaskError::UnknownPreset {
            method: method.to_string(),
            name: preset.unwrap_or_default().to_owned(),
            known: format!("it has {}", if presets.is_empty() { "none" } else { &presets }),
        }
    })?;
    task.overrides.check_keys(entry.settings)?;
    if task.device.is_some() && (method == Method::Network || preset.is_some()) {
        let reason = "only auto, flip, genetic and numeric have kernels, and only without a preset";
        return Err(DeviceError::Unfit(reason.to_owned()).into());
    }
    let task = &Task { overrides: task.overrides.over(entry.values)?, ..task.clone() };
    // Schemes to start from are for the map as it was typed, and only `auto` may know a problem.
    let simpler = match method {
        _ if !task.starts.is_empty() => None,
        Method::Auto => equivalent::simplest(&task.problem, task.ring),
        _ => equivalent::simplified(&task.problem, task.ring),
    };
    match simpler {
        Some(simpler) => stand_in::start(task, simpler, entry.start),
        None => (entry.start)(task),
    }
}
