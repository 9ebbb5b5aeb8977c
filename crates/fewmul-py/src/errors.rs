//! The library's errors as Python exceptions.

use std::ffi::CString;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fewmul::Error;
use pyo3::create_exception;
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;

create_exception!(
    fewmul,
    NotFound,
    PyRuntimeError,
    "A search missed its target, which proves nothing. `best` is the scheme that it reached."
);
create_exception!(fewmul, Impossible, PyValueError, "The rank is below a lower bound.");
create_exception!(fewmul, InvalidScheme, PyValueError, "A scheme does not compute its problem.");

pub fn exception(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match error {
        // Python picks the subclass, such as FileNotFoundError, by the number.
        Error::Read { source, .. } | Error::Write { source, .. } | Error::Threads(source) => {
            match source.raw_os_error() {
                Some(number) => PyOSError::new_err((number, message)),
                None => PyOSError::new_err(message),
            }
        }
        Error::Journal(_) => PyOSError::new_err(message),
        Error::NotFound(_) => NotFound::new_err(message),
        Error::BelowBound { .. } => Impossible::new_err(message),
        Error::Invalid(_) => InvalidScheme::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// Calls the library. A panic would otherwise become an exception that `except Exception` misses.
pub fn guarded<T>(job: impl FnOnce() -> Result<T, Error>) -> PyResult<T> {
    let bug = |_| PyRuntimeError::new_err("a bug in fewmul; standard error has the details");
    catch_unwind(AssertUnwindSafe(job)).map_err(bug)?.map_err(exception)
}

/// The same, with the interpreter lock released.
pub fn detached<T: Send>(
    py: Python<'_>,
    job: impl FnOnce() -> Result<T, Error> + Send,
) -> PyResult<T> {
    py.detach(|| guarded(job))
}

pub fn warn(py: Python<'_>, message: String) -> PyResult<()> {
    PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(message)?, 1)
}

/// Warns if a scheme did not go where it was asked to.
pub fn warn_if_beside(py: Python<'_>, saved: Option<&fewmul::Saved>) -> PyResult<()> {
    let beside = saved.filter(|saved| saved.instead_of.is_some());
    beside.map_or(Ok(()), |saved| warn(py, saved.to_string()))
}
