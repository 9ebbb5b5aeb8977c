//! Discover how to multiply with fewer multiplications, and prove it.
//!
//! ```
//! use fewmul::{Request, Status};
//!
//! let request = Request { rank: Some(7), seed: Some(1), ..Request::new("matmul:2x2x2".parse()?) };
//! let outcome = request.find()?;
//! assert_eq!(outcome.status(), Status::Exact);
//! println!("{}", fewmul::describe(&outcome.best.unwrap().solution));
//! # Ok::<(), fewmul::Error>(())
//! ```

mod cheapest;
pub mod compare;
mod convert;
mod describe;
mod destination;
mod device;
mod error;
mod find;
mod folder;
mod keeper;
mod load;
mod optimize;
mod outcome;
pub mod report;
mod run_directory;
mod summary;
mod verify;

pub use describe::{describe, describe_program, headline};
pub use destination::Destination;
pub use device::Device;
pub use error::Error;
pub use fewmul_code::minimise::Freedom;
pub use fewmul_code::{Accuracy, Costs, Counts, Extras, Language, Operand};
pub use fewmul_core::formats::{self, Claim, Reading};
pub use fewmul_core::problem;
pub use fewmul_core::{Approximation, Holds, Problem, Proven, Ring, Scheme, Solution};
pub use fewmul_driver::{Cancel, Link, Progress, StopReason};
pub use fewmul_search::{CATALOGUE, Find, Method};
pub use find::{DEFAULT_TIME, Prepared, Request, Update};
pub use load::{load, load_all, load_problem, load_solution, load_starts};
pub use optimize::{Aim, OPTIMIZING_TIME, Optimization, Optimized, emit, exact, with_program};
pub use outcome::{Outcome, Status};
pub use verify::{Checked, Verdict, verify};
