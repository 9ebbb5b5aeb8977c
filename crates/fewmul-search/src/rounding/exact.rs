//! The last step of rounding: floats that are already simple become fractions, for the checker.

use dashu_int::{IBig, UBig};
use fewmul_core::{Proven, Rational, Ring, Scheme, linear};
use itertools::Itertools;

use super::Attempt;
use crate::float::Factors;
use crate::textbook;

/// A float this near to a fraction is that fraction.
const TOLERANCE: f64 = 1e-8;
/// With larger denominators, an irrational number could be within the tolerance by chance.
const LARGEST_DENOMINATOR: f64 = 2000.0;

/// Proves the scheme whose U and V are the fractions that `factors` show. W is taken likewise if
/// it can be, and is otherwise solved exactly.
pub fn prove_rounded(attempt: &mut Attempt, factors: &Factors) -> Option<Proven> {
    let (problem, ring) = (&attempt.tensor.problem, attempt.ring);
    let floats = attempt.tensor.scheme(factors);
    let product = |[u, v, w]: &fewmul_core::Product<f64>| {
        let read = |value: &f64| fraction(*value);
        Some([u.try_map(read)?, v.try_map(read)?, w.try_map(read).unwrap_or_default()])
    };
    let scheme: Scheme = floats.products.iter().map(product).collect::<Option<_>>()?;
    attempt.work.effort += 200 * factors.values.len() as u64;
    let proven = |scheme: &Scheme| textbook::prove(problem, ring, scheme);
    // Weights over Q read better than residues, and hold in more rings.
    let solved = |field| proven(&linear::solve_outputs(problem, field, &scheme)?);
    proven(&scheme).or_else(|| [Ring::Q, ring.field()].into_iter().dedup().find_map(solved))
}

/// The first convergent of `value`'s continued fraction that is within the tolerance.
pub fn fraction(value: f64) -> Option<Rational> {
    let (mut older, mut newer, mut rest) = ((0.0, 1.0), (1.0, 0.0), value);
    loop {
        let digit = rest.floor();
        (older, newer) = (newer, (digit * newer.0 + older.0, digit * newer.1 + older.1));
        let (numerator, denominator) = newer;
        if !(numerator.abs() < 1e15 && denominator <= LARGEST_DENOMINATOR) {
            return None;
        }
        if (value - numerator / denominator).abs() < TOLERANCE {
            let (numerator, denominator) = (numerator as i64, denominator as u64);
            return Some(Rational::from_parts(IBig::from(numerator), UBig::from(denominator)));
        }
        rest = 1.0 / (rest - digit);
    }
}
