//! `fewmul.Problem`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use fewmul::problem::Kind;
use fewmul::{Error, Term, formats};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::{Exact, Sparse, dense};
use crate::errors::detached;

/// A bilinear map, c[k] = sum T[i, j, k] a[i] b[j].
///
/// `source` is a name such as "matmul:2x2x2", equations, the path of a file, or the tensor T as an
/// array. With a tensor, `names` may list the entries of a, b and c.
#[pyclass(module = "fewmul", frozen, eq)]
#[derive(PartialEq)]
pub struct Problem(pub fewmul::Problem);

/// A problem, or anything that states one.
pub struct Stated {
    pub problem: fewmul::Problem,
    /// The text that stated it, which may be the path of a file.
    pub source: PathBuf,
}

impl FromPyObject<'_, '_> for Stated {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let source = value.extract::<PathBuf>().ok();
        let problem = match (value.cast::<Problem>(), &source) {
            (Ok(given), _) => given.get().0.clone(),
            (_, Some(text)) => {
                detached(value.py(), || fewmul::load_problem(&text.to_string_lossy()))?
            }
            _ => from_tensor(&value, None)?,
        };
        Ok(Self { problem, source: source.unwrap_or_default() })
    }
}

fn from_tensor(
    tensor: &Bound<'_, PyAny>,
    names: Option<[Vec<String>; 3]>,
) -> PyResult<fewmul::Problem> {
    let Sparse { shape, entries, .. } = Sparse::read(tensor, "a problem's tensor", true)?;
    let terms = entries.into_iter().map(|(index, value)| Term { index, coefficient: value.0 });
    let problem = || formats::problem_from_terms(shape, names, terms.collect());
    detached(tensor.py(), || problem().map_err(Error::from))
}

#[pymethods]
impl Problem {
    #[new]
    #[pyo3(signature = (source, names=None))]
    fn new(source: &Bound<'_, PyAny>, names: Option<[Vec<String>; 3]>) -> PyResult<Self> {
        match names {
            Some(_) => from_tensor(source, names).map(Self),
            None => source.extract().map(|stated: Stated| Self(stated.problem)),
        }
    }

    /// The numbers of entries of a, b and c.
    #[getter]
    fn shape(&self) -> (usize, usize, usize) {
        self.0.dims().into()
    }

    /// The names of the entries of a, b and c.
    #[getter]
    fn names(&self) -> (Vec<String>, Vec<String>, Vec<String>) {
        self.0.names().into()
    }

    /// T, as a read-only array of the same kind as a scheme's.
    #[getter]
    fn tensor<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let entries =
            self.0.terms().iter().map(|term| (term.index, Exact(term.coefficient.clone())));
        dense(py, vec![(self.0.dims(), entries.collect())])?.get_item(0)
    }

    fn __str__(&self) -> String {
        formats::text::write_problem(&self.0).trim_end().to_owned()
    }

    fn __repr__(&self) -> String {
        format!("<fewmul.Problem {}>", self.0)
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.to_string().hash(&mut hasher);
        hasher.finish()
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        match self.0.kind() {
            Kind::Custom(_) => (self.tensor(py)?, self.names()).into_pyobject(py),
            _ => (self.0.to_string(),).into_pyobject(py),
        }
    }
}
