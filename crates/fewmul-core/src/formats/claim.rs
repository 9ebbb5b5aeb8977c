//! What a file says.

use super::FormatError;
use super::draft::{check_denominators, check_rank};
use crate::listing::Listing;
use crate::program::Program;
use crate::{Problem, Ring, Scheme, Symbolic};

/// A scheme from a file. Nothing in it has been checked against the problem yet.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The problem that the file names or implies.
    pub problem: Problem,
    /// The ring that the file names, or else Q.
    pub ring: Ring,
    /// The scheme.
    pub coefficients: Coefficients,
    /// The scheme with its intermediate sums, if the format has any. A named constant has a
    /// stand-in value there.
    pub listing: Option<Listing>,
    /// The optimised program of a native file.
    pub program: Option<Program>,
    /// What the file calls the entries of a, b and c.
    pub names: Option<[Vec<String>; 3]>,
    /// The scheme's name or number, in a file that has several.
    pub member: Option<String>,
    /// What the user should know about how the file was read.
    pub notes: Vec<String>,
}

/// A scheme with the kind of numbers that its file holds.
#[derive(Clone, Debug)]
pub enum Coefficients {
    /// Integers and fractions.
    Exact(Scheme),
    /// Floating point.
    Float(Scheme<f64>),
    /// With i, a square root, a border parameter or a named constant.
    Symbolic(Symbolic),
    /// Products that mix the operands, which no scheme has. U and V range over a and then b.
    Mixed(Scheme),
}

impl Claim {
    /// A claim with nothing but its scheme.
    pub fn new(problem: Problem, ring: Ring, coefficients: Coefficients) -> Self {
        Self {
            problem,
            ring,
            coefficients,
            listing: None,
            program: None,
            names: None,
            member: None,
            notes: vec![],
        }
    }

    /// Holds a claim that came from no file to the same limits.
    pub fn within_limits(self) -> Result<Self, FormatError> {
        check_rank(self.rank()).and_then(|()| check_denominators(&self.coefficients)).map(|()| self)
    }

    /// The number of multiplications.
    pub fn rank(&self) -> usize {
        match &self.coefficients {
            Coefficients::Exact(scheme) | Coefficients::Mixed(scheme) => scheme.rank(),
            Coefficients::Float(scheme) => scheme.rank(),
            Coefficients::Symbolic(symbolic) => symbolic.scheme.rank(),
        }
    }

    /// The file's names for the entries of a, b and c, or else the problem's.
    pub fn names(&self) -> [Vec<String>; 3] {
        self.names.clone().unwrap_or_else(|| self.problem.names())
    }
}
