//! Numbers and arrays, to and from Python. NumPy itself is left to `fewmul._arrays`.

use dashu_int::IBig;
use fewmul::{Form, Rational};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyInt;
use pyo3::{IntoPyObjectExt, intern};

/// An `int` or a `fractions.Fraction`, of any size.
pub struct Exact(pub Rational);

fn integer(value: &Bound<'_, PyAny>) -> PyResult<IBig> {
    if let Ok(small) = value.extract::<i64>() {
        return Ok(small.into());
    }
    // Python limits the length of decimal numerals, but not of hexadecimal ones.
    let digits: String = value.call_method1("__format__", ("x",))?.extract()?;
    IBig::from_str_radix(&digits, 16).map_err(|error| PyValueError::new_err(error.to_string()))
}

impl FromPyObject<'_, '_> for Exact {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let numerator = integer(&value.getattr(intern!(value.py(), "numerator"))?)?;
        let denominator = integer(&value.getattr(intern!(value.py(), "denominator"))?)?;
        Ok(Self(Rational::from_parts_signed(numerator, denominator)))
    }
}

impl<'py> IntoPyObject<'py> for Exact {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let integer = |value: IBig| match i64::try_from(&value) {
            Ok(small) => small.into_bound_py_any(py),
            Err(_) => py.get_type::<PyInt>().call1((format!("{value:x}"), 16)),
        };
        let (numerator, denominator) = self.0.into_parts();
        if denominator.is_one() {
            return integer(numerator);
        }
        let parts = (integer(numerator)?, integer(denominator.into())?);
        py.import("fractions")?.call_method1("Fraction", parts)
    }
}

/// The simplest fraction strictly between two others.
#[pyfunction]
pub fn simplest_between(lower: Exact, upper: Exact) -> Exact {
    Exact(Rational::simplest_in(lower.0, upper.0))
}

type Entries<const AXES: usize, T> = Vec<([usize; AXES], T)>;

/// An array's shape and its nonzero entries.
pub struct Sparse<const AXES: usize> {
    pub shape: [usize; AXES],
    pub entries: Entries<AXES, Exact>,
    /// Whether an entry was a float that is not whole.
    pub has_floats: bool,
}

impl<const AXES: usize> Sparse<AXES> {
    /// Reads anything that NumPy takes for an array. A float stands for the simplest fraction that
    /// rounds to it, or without `simplify`, for its very value.
    pub fn read(array: &Bound<'_, PyAny>, name: &str, simplify: bool) -> PyResult<Self> {
        let parts = helper(array.py(), "sparse")?.call1((array, name, AXES, simplify))?;
        let (shape, entries, has_floats) = parts.extract()?;
        Ok(Self { shape, entries, has_floats })
    }
}

impl Sparse<2> {
    pub fn rows(self) -> Vec<Form> {
        let mut rows = vec![Vec::new(); self.shape[0]];
        for ([row, column], value) in self.entries {
            rows[row].push((column, value.0));
        }
        rows.into_iter().map(Form::from_iter).collect()
    }
}

/// Read-only NumPy arrays of one type, from the shape and the nonzero entries of each.
pub fn dense<'py, const AXES: usize, T: IntoPyObject<'py>>(
    py: Python<'py>,
    arrays: Vec<([usize; AXES], Entries<AXES, T>)>,
) -> PyResult<Bound<'py, PyAny>> {
    helper(py, "dense")?.call1((arrays,))
}

/// NumPy is imported on first use, so that the command starts without it.
fn helper<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("fewmul._arrays")?.getattr(name)
}
