//! `fewmul.load`, `fewmul.load_all` and `fewmul.parse`.

use std::path::PathBuf;

use fewmul::Reading;
use pyo3::prelude::*;

use crate::errors::detached;
use crate::options::named;
use crate::problem::Stated;
use crate::scheme::Scheme;

fn reading(problem: Option<Stated>, ring: Option<&str>) -> PyResult<Reading> {
    Ok(Reading { problem: problem.map(|stated| stated.problem), ring: named(ring)?, member: None })
}

/// The scheme in a file of any format that fewmul reads. It may be invalid: `verify()` says.
///
/// `problem` and `ring` override what the file says or implies. `member` chooses one scheme of
/// several, by its name in an archive, or else by its number, from 0.
#[pyfunction]
#[pyo3(signature = (path, *, problem=None, ring=None, member=None))]
pub fn load(
    py: Python<'_>,
    path: PathBuf,
    problem: Option<Stated>,
    ring: Option<&str>,
    member: Option<&Bound<'_, PyAny>>,
) -> PyResult<Scheme> {
    let reading = Reading { member: member.map(ToString::to_string), ..reading(problem, ring)? };
    detached(py, || fewmul::load(&path, &reading).map(Scheme::from))
}

/// Every scheme in a file, such as an archive of AlphaTensor's.
#[pyfunction]
#[pyo3(signature = (path, *, problem=None, ring=None))]
pub fn load_all(
    py: Python<'_>,
    path: PathBuf,
    problem: Option<Stated>,
    ring: Option<&str>,
) -> PyResult<Vec<Scheme>> {
    let reading = reading(problem, ring)?;
    detached(py, || Ok(fewmul::load_all(&path, &reading)?.into_iter().map(Scheme::from).collect()))
}

/// The scheme in a text, such as formulas pasted from a paper.
#[pyfunction]
#[pyo3(signature = (text, *, problem=None, ring=None))]
pub fn parse(
    py: Python<'_>,
    text: &str,
    problem: Option<Stated>,
    ring: Option<&str>,
) -> PyResult<Scheme> {
    let reading = reading(problem, ring)?;
    detached(py, || fewmul::parse(text, &reading).map(Scheme::from))
}
