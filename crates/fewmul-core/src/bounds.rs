//! Lower bounds on the rank, computed or cited. Only a rank below one of these is impossible.

use crate::equivalent::{self, Equivalent};
use crate::linear::Span;
use crate::problem::Kind;
use crate::{Problem, Ring, records};

/// The most terms for which the dimension of a user's map is computed; elimination is cubic.
const ELIMINATION_TERMS: usize = 20_000;

/// A rank below which no exact scheme exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LowerBound {
    /// The fewest multiplications that a scheme could have.
    pub rank: usize,
    /// Why.
    pub reason: String,
}

/// The best lower bound known here. Floating point has none, since it may approach a limit.
pub fn lower_bound(problem: &Problem, ring: Ring) -> Option<LowerBound> {
    if ring == Ring::R {
        return None;
    }
    let simpler = equivalent::simplest(problem, ring);
    let known = simpler.as_ref().map_or(problem, Equivalent::problem);
    let bounds = [cited(known, ring), tabulated(known, ring), dimension(problem, ring)];
    bounds.into_iter().flatten().max_by_key(|bound| bound.rank)
}

/// The products must span the outputs, and their factors the entries of each operand.
fn dimension(problem: &Problem, ring: Ring) -> Option<LowerBound> {
    let independent = |mode: usize| match problem.kind() {
        Kind::Custom(_) if problem.terms().len() > ELIMINATION_TERMS => None,
        Kind::Custom(_) if !problem.is_defined_over(ring.field()) => None,
        Kind::Custom(_) => {
            // A rank modulo a prime is at most the rank over Q, and its numbers do not grow.
            let large: Ring = "gf2147483647".parse().ok()?;
            let field = if let Ring::Gf(_) = ring { ring } else { large };
            let mut span = Span::new(field);
            let slices = problem.slices(mode);
            let slices = slices.iter().filter_map(|slice| slice.in_ring(field));
            Some(slices.filter(|slice| span.insert(slice)).count())
        }
        _ => Some(problem.dims()[mode]),
    };
    let (rank, mode) = (0..3).filter_map(|mode| Some((independent(mode)?, mode))).max()?;
    let what = ["entries of a", "entries of b", "outputs"][mode];
    Some(LowerBound { rank, reason: format!("it has {rank} linearly independent {what}") })
}

fn cited(problem: &Problem, ring: Ring) -> Option<LowerBound> {
    let smallest_side = problem.matrix_shape().and_then(|shape| shape.into_iter().min());
    let ordered = matches!(ring, Ring::Z | Ring::Q);
    let (rank, reason) = match problem.kind() {
        _ if smallest_side >= Some(3) => (19, "3x3 matrices need 19 in any field (Bläser, 2003)"),
        _ if smallest_side == Some(2) => (7, "2x2 matrices need 7 in any field (Winograd, 1971)"),
        Kind::Mod(_) => (
            records::winograd_rank(problem, ring)?,
            "a modulus of degree n with k irreducible factors needs 2n - k (Winograd, 1977)",
        ),
        Kind::Quaternion if ordered => (8, "real quaternions need 8 (arXiv:1206.5501)"),
        Kind::Complex | Kind::Octonion if ordered => (
            2 * problem.dims()[0] - 1,
            "an algebra of dimension n with no zero divisors needs 2n - 1",
        ),
        _ => return None,
    };
    Some(LowerBound { rank, reason: reason.to_owned() })
}

/// An integer scheme also holds modulo every prime, so it obeys their bounds.
fn tabulated(problem: &Problem, ring: Ring) -> Option<LowerBound> {
    let applies = |row: &records::Row| row.ring == ring || ring == Ring::Z;
    let bounds = records::rows(problem).filter(applies).filter_map(|row| {
        let rank = row.lower_bound?;
        let mut reason =
            format!("it needs {rank} over {} ({})", row.ring.title(), row.record.source);
        if row.ring != ring {
            reason += ", where every integer scheme holds; the ring q may allow fewer";
        }
        Some(LowerBound { rank, reason })
    });
    bounds.max_by_key(|bound| bound.rank)
}
