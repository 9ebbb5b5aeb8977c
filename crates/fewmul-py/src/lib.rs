//! The native part of the Python package. It converts arguments and calls the `fewmul` crate.
//!
//! The doc comments on classes and functions are their Python docstrings.

mod arrays;
mod compare;
mod errors;
mod find;
mod load;
mod options;
mod problem;
mod scheme;
mod verdict;
mod watch;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        arrays::simplest_between,
        compare::{Comparison, compare, report},
        errors::{Impossible, InvalidScheme, NotFound},
        find::find,
        load::{load, load_all, parse},
        problem::Problem,
        scheme::Scheme,
        verdict::Verdict,
        watch::{Progress, last_best},
    };

    #[pymodule_export]
    #[allow(non_upper_case_globals)]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command line with these words, and gives its exit status.
    #[pyfunction]
    fn run_command(py: Python<'_>, words: Vec<OsString>) -> u8 {
        py.detach(|| fewmul::cli::run(words))
    }
}
