//! Reading a scheme and checking what it claims.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use fewmul_core::formats::{Claim, Coefficients, json};
use fewmul_core::{Approximation, Refutation, Ring, Solution, limits, prove};

use crate::Error;

/// What the checker made of a claim.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// Proven, or for floating point, measured.
    Checked(Solution),
    /// It does not compute its problem in its ring.
    Invalid {
        /// What is wrong.
        refutation: Refutation,
        /// The rings among Q, GF(2) and GF(3) in which it would hold.
        holds_in: Vec<Ring>,
    },
}

impl Verdict {
    /// Whether the scheme is proven, or is a floating-point one at fitness 1 - 1e-10.
    pub fn is_valid(&self) -> bool {
        matches!(self, Self::Checked(solution) if solution.answers(solution.ring()))
    }
}

/// Reads a scheme file; `-` is standard input.
pub fn load(path: &Path) -> Result<Claim, Error> {
    let text = read(path).map_err(|source| Error::Read { path: path.to_owned(), source })?;
    json::read(text.trim_start_matches('\u{feff}'))
        .map_err(|source| Error::Format { path: path.to_owned(), source })
}

fn read(path: &Path) -> io::Result<String> {
    let source: Box<dyn Read> =
        if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let text = io::read_to_string(source.take(limits::BYTES as u64 + 1))?;
    if text.len() > limits::BYTES {
        return Err(io::Error::other(format!(
            "it is past the limit of {} MiB",
            limits::BYTES >> 20
        )));
    }
    Ok(text)
}

/// Checks a claim, exactly unless it is in floating point.
pub fn verify(Claim { problem, ring, coefficients }: &Claim) -> Verdict {
    match coefficients {
        Coefficients::Float(scheme) => match Approximation::measure(problem, scheme.clone()) {
            Ok(measured) => Verdict::Checked(Solution::Approximate(measured)),
            Err(refutation) => Verdict::Invalid { refutation, holds_in: Vec::new() },
        },
        Coefficients::Exact(scheme) => {
            let ring = if *ring == Ring::R { Ring::Q } else { *ring };
            match prove(problem, ring, scheme.clone()) {
                Ok(proven) => Verdict::Checked(Solution::Exact(proven)),
                Err(refutation) => {
                    let holds = |other: &Ring| prove(problem, *other, scheme.clone()).is_ok();
                    let others = [Ring::Q, Ring::GF2, Ring::GF3].into_iter().filter(|r| *r != ring);
                    Verdict::Invalid { refutation, holds_in: others.filter(holds).collect() }
                }
            }
        }
    }
}
