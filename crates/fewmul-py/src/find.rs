//! `fewmul.find`.

use std::path::PathBuf;

use fewmul::{Error, Output, Request, Start};
use pyo3::prelude::*;

use crate::errors::{detached, exception, warn_if_beside};
use crate::options::{Assignments, Budget, Count, Prices, named};
use crate::problem::Stated;
use crate::scheme::Scheme;
use crate::watch::{Progress, keep, watch};

/// Searches for a scheme with few multiplications, as `fewmul find` does, and returns it.
///
/// `problem` is a name such as "matmul:2x2x2", equations, a path, a tensor or a Problem. Without
/// `rank`, the search goes as low as it can. `time` is in seconds, and 60 by default. `settings`
/// and `cost` are mappings such as {"population": 8} and {"mul": 10, "add": 1}. `start` is a Scheme
/// or a path. `out` saves each improvement, and `run` is a directory from which the search resumes.
///
/// `progress` is called with a Progress up to ten times a second, and at the end. It may raise
/// StopIteration to end the search as if its time had run out.
///
/// A miss raises NotFound. That exception, a KeyboardInterrupt and one from `progress` all carry
/// the best scheme so far as `best`, which `last_best()` gives too.
#[pyfunction]
#[pyo3(signature = (
    problem, rank=None, *, ring="z", method="auto", preset=None, settings=None, start=None,
    cost=None, fixed=None, time=None, steps=None, seed=None, threads=None, out=None, run=None,
    progress=None
))]
#[allow(clippy::too_many_arguments)]
pub fn find<'py>(
    py: Python<'py>,
    problem: Stated,
    rank: Option<Count>,
    ring: &str,
    method: &str,
    preset: Option<String>,
    settings: Option<Assignments>,
    start: Option<&Bound<'py, PyAny>>,
    cost: Option<Prices>,
    fixed: Option<&str>,
    time: Option<f64>,
    steps: Option<Count>,
    seed: Option<Count>,
    threads: Option<Count>,
    out: Option<PathBuf>,
    run: Option<PathBuf>,
    progress: Option<&Bound<'py, PyAny>>,
) -> PyResult<Option<Py<Scheme>>> {
    let Budget { time, steps, seed, threads } = Budget::new(time, [steps, seed, threads])?;
    let mut request = Request {
        rank: rank.map(Count::size),
        ring: ring.parse().map_err(exception)?,
        method: method.parse().map_err(exception)?,
        preset,
        settings: settings.unwrap_or_default().0,
        costs: cost.map(|prices| prices.0),
        fixed: named(fixed)?,
        time,
        steps,
        seed,
        threads,
        run,
        out: out.map(|path| Output::new(path).sparing(problem.source)),
        ..Request::new(problem.problem)
    };
    match start.map(|start| start.cast::<Scheme>().map_err(|_| start)) {
        Some(Ok(scheme)) => request.starts.push(scheme.get().proven(py)?),
        Some(Err(path)) => request.start = Some(Start { file: path.extract()?, member: None }),
        None => {}
    }

    let (mut outcome, raised) = watch(py, progress, |cancel, mailbox| {
        let solution = |best: Option<&fewmul::Find>| best.map(|best| best.solution.clone());
        let outcome = request.prepare()?.run(cancel, |update| {
            mailbox.post(update.improved, || {
                Progress::new(update.progress, solution(update.best), update.to_string())
            });
        })?;
        let best = solution(outcome.best.as_ref());
        mailbox.post(true, || Progress::new(&outcome.progress, best, outcome.conclusion()));
        Ok(outcome)
    })?;
    let (best, details) = detached(py, || Ok((outcome.checked(), outcome.to_json())))?;
    let miss = (!outcome.is_success()).then(|| Error::NotFound(outcome.conclusion()));
    let error = raised.or_else(|| outcome.failure.take().or(miss).map(exception));
    let warned = warn_if_beside(py, outcome.saved.as_ref());
    let modular = outcome.modular.map(|find| find.solution);
    keep(py, best.map(|best| Scheme::found(best, details, modular)), error.or(warned.err()))
}
