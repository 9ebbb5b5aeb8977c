//! Discover how to multiply with fewer multiplications, prove it, and write the code.
//!
//! | to | use |
//! |---|---|
//! | state a problem | [`load_problem`], for a name, equations or a file |
//! | find a scheme | a [`Request`], which gives an [`Outcome`] |
//! | verify one | [`load`], [`parse`] or [`Checked::new`], which give a [`Checked`] |
//! | save additions | an [`Optimization`], which gives an [`Optimized`] |
//! | write the code | [`emit`] |
//!
//! Only the exact checker can make a [`Proven`], and only that reaches [`emit`].
//!
//! ```
//! use fewmul::{Extras, Language, Optimization, Request};
//!
//! let problem = fewmul::load_problem("matmul:2x2x2")?;
//! let strassen = Request { seed: Some(1), ..Request::new(problem) }.find()?.proven()?;
//! assert_eq!(strassen.rank(), 7);
//!
//! let brief = Optimization { steps: Some(20_000), seed: Some(1), ..Optimization::new(strassen) };
//! let code = fewmul::emit(brief.optimize()?.best, Language::Rust, Extras::default())?;
//! assert!(code.contains("pub fn multiply"));
//! # Ok::<(), fewmul::Error>(())
//! ```
//!
//! [`Prepared::run`] and [`Optimization::run`] also take a listener for progress, and a [`Cancel`]
//! that any thread may use to stop them. The best result is kept however a search ends.
//!
//! The default feature `cli` is the command line. Nothing else prints or catches signals.

mod cheapest;
#[cfg(feature = "cli")]
pub mod cli;
pub mod compare;
mod convert;
mod describe;
mod destination;
mod device;
mod emit;
mod error;
mod find;
mod folder;
mod keeper;
mod load;
mod optimize;
mod outcome;
pub mod report;
mod run_directory;
mod saving;
mod summary;
mod verify;

pub use describe::describe;
pub use destination::{Output, Saved};
pub use device::Device;
pub use emit::{emit, repriced};
pub use error::Error;
pub use fewmul_code::minimise::Freedom;
pub use fewmul_code::{Accuracy, Costs, Counts, Extras, Language, Operand};
pub use fewmul_core::formats::{self, Claim, Reading};
pub use fewmul_core::repair::{Repair, Unrepaired};
pub use fewmul_core::{Approximation, Holds, Problem, Proven, Ring, Scheme, Solution};
pub use fewmul_core::{Form, Rational, Scalar, Term, problem};
pub use fewmul_driver::{Cancel, Link, Progress, StopReason};
pub use fewmul_search::{CATALOGUE, Find, Method};
pub use find::{DEFAULT_TIME, Prepared, Request, Start, Update};
pub use load::{load, load_all, load_problem, parse};
pub use optimize::{Aim, OPTIMIZING_TIME, Optimization, Optimized};
pub use outcome::{Outcome, Status};
pub use verify::{Checked, Verdict};

/// The examples on the manual's page about this crate run as tests.
#[cfg(doctest)]
#[doc = include_str!("../library.md")]
struct Manual;
