//! How a search ended.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use fewmul_core::formats::json::problem_value;
use fewmul_core::{Proven, Solution};
use fewmul_driver::{Progress, StopReason};
use fewmul_search::Find;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::describe::{reached, work_done};
use crate::optimize::{add_figures, exact};
use crate::verify::provenance;
use crate::{Checked, Error, Request, Saved};

/// What kind of result a search has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// A proven scheme that meets the request.
    Exact,
    /// A floating-point scheme.
    Approximate,
    /// Nothing, or only a proven scheme that does not meet the request.
    NotFound,
}

/// A finished search.
#[derive(Debug)]
pub struct Outcome {
    /// What was asked, with its seed and threads set.
    pub request: Request,
    /// The seed that repeats the search.
    pub seed: u64,
    /// The number of threads that repeats it.
    pub threads: NonZeroUsize,
    /// The best result, whether or not it meets the request.
    pub best: Option<Find>,
    /// A scheme of lower rank that holds only modulo a prime, and so is no answer.
    pub modular: Option<Find>,
    /// Why the search ended.
    pub stop: StopReason,
    /// The time and work that it took.
    pub progress: Progress,
    /// Where the best result is, if [`Request::out`] was set.
    pub saved: Option<Saved>,
    /// Where the modular one is, likewise.
    pub modular_file: Option<PathBuf>,
    /// Why a file could not be written or a device failed. The best result is here all the same.
    pub failure: Option<Error>,
}

impl Outcome {
    /// Whether the best result is what was asked for.
    pub fn is_success(&self) -> bool {
        self.best.as_ref().is_some_and(|best| self.request.is_met_by(best))
    }

    /// The proven scheme that was asked for. A miss is [`Error::NotFound`].
    pub fn proven(&self) -> Result<Proven, Error> {
        let best = self.best.as_ref().filter(|_| self.is_success());
        exact(best.ok_or_else(|| Error::NotFound(self.conclusion()))?.solution.clone())
    }

    /// The best result, whether or not it meets the request, ready to be saved or converted.
    pub fn checked(&self) -> Option<Checked> {
        let best = self.best.as_ref()?;
        let provenance = self.request.provenance(best);
        Some(Checked { provenance, aim: self.request.aim(), ..best.solution.clone().into() })
    }

    /// A sentence on how the search ended, and after a miss, what to try.
    pub fn conclusion(&self) -> String {
        let seconds = self.progress.elapsed.as_secs_f64();
        let effort = match work_done(&self.progress).as_str() {
            "" => format!("{seconds:.3} s"),
            counts => format!("{seconds:.3} s ({counts})"),
        };
        let cause = match self.stop {
            StopReason::Reached => "",
            StopReason::Time => "; the time ran out",
            StopReason::Steps => "; the steps ran out",
            StopReason::Stalled => "; the search stalled",
            StopReason::Cancelled => "; interrupted",
        };
        match &self.best {
            Some(best) if self.is_success() => {
                format!("found by {} in {effort}{cause}", best.origin)
            }
            best => format!(
                "not found in {effort}{cause}; reached {}. That does not make it impossible: try \
                 more --time, another --method or --ring, or a higher --rank",
                reached(best.as_ref())
            ),
        }
    }

    /// What kind of result there is.
    pub fn status(&self) -> Status {
        match self.best.as_ref().map(|best| &best.solution) {
            Some(Solution::Approximate(_)) => Status::Approximate,
            Some(Solution::Exact(_)) if self.is_success() => Status::Exact,
            _ => Status::NotFound,
        }
    }

    /// The outcome as one JSON object.
    pub fn to_json(&self) -> Value {
        let solution = self.best.as_ref().map(|best| &best.solution);
        let mut object = json!({
            "status": self.status(),
            "problem": problem_value(&self.request.problem),
            "rank": solution.map(Solution::rank),
            "ring": self.request.ring,
            "fitness": solution.map(Solution::fitness),
            "method": self.request.method.to_string(),
            "origin": self.best.as_ref().map(|best| &best.origin),
            "seed": self.seed,
            "threads": self.threads,
            "seconds": self.progress.elapsed.as_secs_f64(),
            "steps": self.progress.work.steps,
            "counts": self.progress.work.counts,
        });
        if self.request.run.is_some() {
            object["total_seconds"] =
                (self.progress.earlier + self.progress.elapsed).as_secs_f64().into();
        }
        for (name, value) in self.best.iter().flat_map(|best| &best.measures) {
            object[name] = json!(value);
        }
        if let Some(proven) = self.priced() {
            add_figures(&mut object, proven, self.request.costs.as_ref());
        }
        if let Some(Find { solution, .. }) = &self.modular {
            object["modular"] = json!({"rank": solution.rank(), "ring": solution.ring()});
        }
        match solution {
            Some(Solution::Exact(proven)) => object["holds"] = proven.holds().to_string().into(),
            Some(Solution::Approximate(near)) => {
                let bard = near.bard_error();
                object["error"] = near.error().into();
                object["largest_coefficient"] = near.largest_coefficient().into();
                object["bard_error"] = json!({"mean": bard.mean, "deviation": bard.deviation});
            }
            None => {}
        }
        object
    }
}

impl Request {
    /// What stands for [`Outcome::to_json`] when a lower bound rules the request out.
    pub fn impossible_json(&self, reason: &Error) -> Value {
        json!({
            "status": Status::NotFound,
            "problem": problem_value(&self.problem),
            "rank": null,
            "ring": self.ring,
            "fitness": null,
            "method": self.method.to_string(),
            "seed": self.seed,
            "seconds": 0.0,
            "counts": {},
            "impossible": reason.to_string(),
        })
    }

    /// The keys of a scheme file that say how `find` came about.
    pub(crate) fn provenance(&self, find: &Find) -> Map<String, Value> {
        provenance([
            ("method", json!(self.method.to_string())),
            ("preset", json!(self.preset)),
            ("settings", if self.settings.is_empty() { Value::Null } else { json!(self.settings) }),
            ("costs", json!(self.aim().map(|aim| aim.costs))),
            ("origin", json!(find.origin)),
            ("seed", json!(self.seed)),
            ("threads", json!(self.threads)),
        ])
    }
}
