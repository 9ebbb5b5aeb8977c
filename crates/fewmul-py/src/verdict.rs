//! `fewmul.Verdict`.

use fewmul::Checked;
use pyo3::prelude::*;
use serde_json::Value;

use crate::options::from_json;

/// What the checker says about a scheme. It is true if the scheme is valid, and prints as a sentence.
#[pyclass(module = "fewmul", frozen)]
pub struct Verdict {
    /// Whether the scheme is proven, or is in floating point with a squared error of at most 1e-10.
    #[pyo3(get)]
    valid: bool,
    text: String,
    object: Value,
}

impl Verdict {
    pub fn of(checked: &Checked) -> Self {
        Self {
            valid: checked.verdict.is_valid(),
            text: checked.to_string(),
            object: checked.to_json(),
        }
    }
}

#[pymethods]
impl Verdict {
    /// "exact", "approximate", "border" or "invalid".
    #[getter]
    fn status(&self) -> Option<&str> {
        self.object["status"].as_str()
    }

    /// Where an exact scheme holds, such as "in any ring".
    #[getter]
    fn holds(&self) -> Option<&str> {
        self.object["holds"].as_str()
    }

    /// The names of the outputs that are wrong.
    #[getter]
    fn wrong<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        from_json(py, &self.object["wrong"])
    }

    fn __bool__(&self) -> bool {
        self.valid
    }

    fn __repr__(&self) -> &str {
        &self.text
    }
}
