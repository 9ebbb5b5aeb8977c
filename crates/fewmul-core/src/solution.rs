//! What a search or a file yields: a proven scheme or a measured approximation.

use dashu_base::{BitTest, UnsignedAbs};

use crate::{Approximation, Holds, Problem, Proven, Ring};

/// A scheme together with what is known about it.
#[derive(Clone, Debug)]
pub enum Solution {
    /// Proven by the exact checker.
    Exact(Proven),
    /// In floating point.
    Approximate(Approximation),
}

impl Solution {
    /// The problem.
    pub fn problem(&self) -> &Problem {
        match self {
            Self::Exact(proven) => proven.problem(),
            Self::Approximate(approximation) => approximation.problem(),
        }
    }

    /// The number of multiplications.
    pub fn rank(&self) -> usize {
        match self {
            Self::Exact(proven) => proven.rank(),
            Self::Approximate(approximation) => approximation.scheme().rank(),
        }
    }

    /// The ring of the coefficients.
    pub fn ring(&self) -> Ring {
        match self {
            Self::Exact(proven) => proven.ring(),
            Self::Approximate(_) => Ring::R,
        }
    }

    /// The fitness, which is 1 for an exact scheme.
    pub fn fitness(&self) -> f64 {
        match self {
            Self::Exact(_) => 1.0,
            Self::Approximate(approximation) => approximation.fitness(),
        }
    }

    /// Whether this is a finished answer in `ring`: proven, or solved in floating point for `r`.
    pub fn answers(&self, ring: Ring) -> bool {
        match self {
            Self::Exact(proven) => match (proven.ring(), ring) {
                (Ring::Z, _) | (Ring::Q, Ring::R) => true,
                (Ring::Q, Ring::Gf(prime)) => proven.holds().covers(&Holds::Modulo(prime)),
                (own, _) => own == ring,
            },
            Self::Approximate(approximation) => ring == Ring::R && approximation.is_solved(),
        }
    }

    /// Whether this is strictly preferable to `other` for the same problem in `ring`.
    ///
    /// Answers beat everything else, and then fewer products win, and then smaller and fewer
    /// coefficients. Among the rest, the smaller error wins.
    pub fn is_better_than(&self, other: &Self, ring: Ring) -> bool {
        let key = |solution: &Self| {
            let answers = solution.answers(ring);
            (!answers, if answers { solution.rank() } else { 0 }, solution.blemish())
        };
        key(self) < key(other)
    }

    /// The error, then the bits of the longest coefficient, then the number of coefficients.
    fn blemish(&self) -> (f64, usize, usize) {
        match self {
            Self::Approximate(approximation) => (approximation.error(), 0, 0),
            Self::Exact(proven) => {
                let values = || proven.scheme().coefficients();
                let bits = values()
                    .map(|x| x.numerator().unsigned_abs().bit_len() + x.denominator().bit_len());
                (0.0, bits.max().unwrap_or(0), values().count())
            }
        }
    }
}
