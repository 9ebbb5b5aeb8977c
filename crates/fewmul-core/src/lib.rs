//! Bilinear problems, schemes that compute them, and the exact proof that they do.
//!
//! A [`Problem`] is a tensor `T` with `c[k] = sum T[i][j][k] a[i] b[j]`. A [`Scheme`] computes it
//! with one multiplication per [`Product`], and [`prove`] is the only way to obtain a [`Proven`].
//!
//! ```
//! use fewmul_core::{Problem, Ring, Scheme, prove};
//!
//! let karatsuba = Scheme::from_integers(
//!     &[&[1, 0], &[1, 1], &[0, 1]],
//!     &[&[1, 0], &[1, 1], &[0, 1]],
//!     &[&[1, -1, 0], &[0, 1, 0], &[0, -1, 1]],
//! );
//! let problem: Problem = "poly:2".parse()?;
//! assert_eq!(prove(&problem, Ring::Z, karatsuba)?.rank(), 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod approximation;
pub mod bounds;
pub mod constant;
pub mod diagnosis;
pub mod equivalent;
pub mod expr;
mod form;
pub mod formats;
pub mod limits;
pub mod linear;
pub mod listing;
mod number;
pub mod polynomial;
pub mod problem;
pub mod program;
mod proof;
pub mod records;
pub mod repair;
mod ring;
mod scheme;
mod solution;

pub use approximation::{Approximation, BardError, SOLVED_ERROR};
pub use form::{Form, Scalar};
pub use number::{Number, Symbol, Symbolic};
pub use problem::{Problem, Term};
pub use proof::{Holds, Proven, ProvenSymbolic, Refutation, prove, prove_symbolic};
pub use ring::{Prime, Ring, RingError};
pub use scheme::{Product, Scheme};
pub use solution::Solution;

/// An exact fraction of any size.
pub type Rational = dashu_ratio::RBig;
