//! `fewmul.compare` and `fewmul.report`.

use std::path::PathBuf;

use fewmul::compare::{Trial, standings, table};
use fewmul::report::Report;
use fewmul::{Output, Request};
use pyo3::prelude::*;
use serde_json::json;

use crate::errors::{detached, exception};
use crate::options::{Assignments, Budget, Count, from_json};
use crate::problem::Stated;
use crate::scheme::Scheme;
use crate::watch::{keep, watch};

/// The result of `compare`. It prints as a table.
#[pyclass(module = "fewmul", frozen)]
pub struct Comparison {
    trials: Vec<Trial>,
    /// The best scheme of any search.
    #[pyo3(get)]
    best: Option<Py<Scheme>>,
}

#[pymethods]
impl Comparison {
    /// One dict for each search, ready for `pandas.DataFrame`.
    #[getter]
    fn trials<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_json(py, &json!(self.trials))
    }

    /// One dict for each variant, with its share of successes and its median time.
    #[getter]
    fn standings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_json(py, &json!(standings(&self.trials)))
    }

    fn __repr__(&self) -> String {
        table(&standings(&self.trials)).trim_end().to_owned()
    }
}

/// Runs methods over the same seeds at the same budget, as `fewmul compare` does.
///
/// `time` and `steps` are each search's budget, and `seed` is the first seed. A value in `settings`
/// may be a list to try. With `run`, every trial is kept, and the same call resumes. `progress` is
/// called with a line of text after each search.
#[pyfunction]
#[pyo3(signature = (
    problem, rank, methods, *, ring="z", presets=None, settings=None, seeds=None, time=None,
    steps=None, seed=None, threads=None, out=None, run=None, progress=None
))]
#[allow(clippy::too_many_arguments)]
pub fn compare<'py>(
    py: Python<'py>,
    problem: Stated,
    rank: Count,
    methods: Vec<String>,
    ring: &str,
    presets: Option<Vec<String>>,
    settings: Option<Assignments>,
    seeds: Option<Count>,
    time: Option<f64>,
    steps: Option<Count>,
    seed: Option<Count>,
    threads: Option<Count>,
    out: Option<PathBuf>,
    run: Option<PathBuf>,
    progress: Option<&Bound<'py, PyAny>>,
) -> PyResult<Comparison> {
    let Budget { time, steps, seed, threads } = Budget::new(time, [steps, seed, threads])?;
    let (rank, ring) = (Some(rank.size()), ring.parse().map_err(exception)?);
    let out = out.map(|path| Output::new(path).sparing(problem.source));
    let plain = Request::new(problem.problem);
    let comparison = fewmul::compare::Comparison {
        base: Request { rank, ring, time, steps, seed, threads, run, out, ..plain },
        methods: methods
            .iter()
            .map(|name| name.parse().map_err(exception))
            .collect::<PyResult<_>>()?,
        presets: presets.unwrap_or_default(),
        settings: settings.unwrap_or_default().0,
        seeds: seeds.map_or(fewmul::compare::DEFAULT_SEEDS, |count| count.0),
    };
    let (compared, raised) = watch(py, progress, |cancel, mailbox| {
        comparison.run(cancel, |advance| mailbox.send(advance.to_string()))
    })?;
    let error = raised.or(compared.failure.map(exception));
    Ok(Comparison {
        trials: compared.trials,
        best: keep(py, compared.best.map(Scheme::from), error)?,
    })
}

/// Writes one HTML page about the directories that `run` made, and each plot in the directory `svg`.
/// It returns the paths of the plots.
#[pyfunction]
#[pyo3(signature = (*folders, out, svg=None))]
pub fn report(
    py: Python<'_>,
    folders: Vec<PathBuf>,
    out: PathBuf,
    svg: Option<PathBuf>,
) -> PyResult<Vec<PathBuf>> {
    detached(py, || Report::new(&folders)?.save(&out, svg.as_deref()))
}
