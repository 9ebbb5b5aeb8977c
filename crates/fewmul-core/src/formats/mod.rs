//! Schemes in files.

pub mod json;
pub mod text;

use crate::{Problem, Ring, Scheme};

/// What a file says. Nothing in it has been checked against the problem yet.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The problem that the file names.
    pub problem: Problem,
    /// The ring that the file names.
    pub ring: Ring,
    /// The scheme.
    pub coefficients: Coefficients,
}

/// A scheme with the kind of numbers that its file holds.
#[derive(Clone, Debug)]
pub enum Coefficients {
    /// Integers and fractions.
    Exact(Scheme),
    /// Floating point.
    Float(Scheme<f64>),
}
