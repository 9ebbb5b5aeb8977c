//! Keyword arguments as the library takes them, and its JSON as Python objects.

use std::num::NonZeroUsize;
use std::str::FromStr;
use std::time::Duration;

use fewmul::{Costs, Error};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyString};

use crate::errors::exception;

/// A name that the library parses, such as that of a ring or a method.
pub fn named<T: FromStr<Err: Into<Error>>>(name: Option<&str>) -> PyResult<Option<T>> {
    name.map(str::parse).transpose().map_err(exception)
}

/// A whole number that is not negative. Python's own conversion would call -1 an overflow.
#[derive(Clone, Copy)]
pub struct Count(pub u64);

impl FromPyObject<'_, '_> for Count {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let whole = value.py().import("operator")?.call_method1("index", (value,))?;
        let out_of_range = |_| PyValueError::new_err(format!("{whole} is not from 0 to 2**64 - 1"));
        whole.extract().map(Self).map_err(out_of_range)
    }
}

impl Count {
    pub fn size(self) -> usize {
        self.0.try_into().unwrap_or(usize::MAX)
    }
}

/// The options of everything that searches.
pub struct Budget {
    pub time: Option<Duration>,
    pub steps: Option<u64>,
    pub seed: Option<u64>,
    pub threads: Option<NonZeroUsize>,
}

impl Budget {
    pub fn new(time: Option<f64>, [steps, seed, threads]: [Option<Count>; 3]) -> PyResult<Self> {
        let duration = |seconds: f64| match Duration::try_from_secs_f64(seconds) {
            Err(_) if seconds > 0.0 => Ok(Duration::MAX),
            other => other.map_err(|_| PyValueError::new_err("time must be 0 or more seconds")),
        };
        let some_threads = |count: Count| {
            NonZeroUsize::new(count.size())
                .ok_or_else(|| PyValueError::new_err("threads must be at least 1"))
        };
        Ok(Self {
            time: time.map(duration).transpose()?,
            steps: steps.map(|count| count.0),
            seed: seed.map(|count| count.0),
            threads: threads.map(some_threads).transpose()?,
        })
    }
}

/// A mapping, as the `KEY=VALUE` texts of the command line. A list of values is joined by commas.
#[derive(Default)]
pub struct Assignments(pub Vec<String>);

impl FromPyObject<'_, '_> for Assignments {
    type Error = PyErr;

    fn extract(mapping: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let assignment = |item: Bound<'_, PyAny>| {
            let (key, value): (String, Bound<'_, PyAny>) = item.extract()?;
            Ok(format!("{key}={}", spelled(&value)?))
        };
        mapping
            .cast::<PyMapping>()?
            .items()?
            .iter()
            .map(assignment)
            .collect::<PyResult<_>>()
            .map(Self)
    }
}

fn spelled(value: &Bound<'_, PyAny>) -> PyResult<String> {
    if let Ok(flag) = value.extract::<bool>() {
        return Ok(flag.to_string());
    }
    match value.try_iter() {
        Ok(values) if !value.is_instance_of::<PyString>() => {
            let texts = values.map(|value| Ok(value?.str()?.to_string().to_lowercase()));
            Ok(texts.collect::<PyResult<Vec<_>>>()?.join(","))
        }
        _ => Ok(value.str()?.to_string()),
    }
}

/// Prices, as `{"mul": 10}` or as `"mul=10"`.
pub struct Prices(pub Costs);

impl FromPyObject<'_, '_> for Prices {
    type Error = PyErr;

    fn extract(value: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let text = match value.extract::<String>() {
            Ok(text) => text,
            Err(_) => value.extract::<Assignments>()?.0.join(","),
        };
        text.parse().map(Self).map_err(exception)
    }
}

/// What `json.loads` makes of `value`.
pub fn from_json<'py>(py: Python<'py>, value: &serde_json::Value) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (value.to_string(),))
}
