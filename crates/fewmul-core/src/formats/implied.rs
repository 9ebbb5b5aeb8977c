//! The problem that a scheme's sizes imply, when nothing names it.

use itertools::Itertools;

use super::Coefficients;
use super::error::{Result, refuse};
use crate::problem::{Kind, families};
use crate::{Form, Problem, Ring, Scheme, prove, prove_symbolic};

/// Terms of a matrix product that are looked up to see whether a scheme was meant as one.
const SAMPLES: usize = 256;

/// The only problem of these sizes; or among several, the one that the scheme was meant for.
pub(super) fn problem(dims: [usize; 3], ring: Ring, found: &Coefficients) -> Result<Problem> {
    let scheme = if let Coefficients::Exact(scheme) = found { Some(scheme) } else { None };
    let candidates = families(dims, |i, j| scheme.map(|s| product(s, i, j)).unwrap_or_default());
    let holds = |problem: &&Problem| match found {
        Coefficients::Exact(scheme) => prove(problem, ring, scheme.clone()).is_ok(),
        Coefficients::Symbolic(symbolic) => prove_symbolic(problem, ring, symbolic).is_ok(),
        _ => false,
    };
    let is_square = dims.iter().all_equal() && dims[0] > 1;
    let is_meant = |problem: &&Problem| scheme.is_some_and(|scheme| resembles(scheme, problem));
    let choice = match candidates.as_slice() {
        [only] if !is_square => Some(only),
        _ => candidates.iter().find(is_meant).or_else(|| candidates.iter().find(holds)),
    };
    let [a, b, c] = dims;
    let sizes = format!("operands of {a} and {b} entries and a result of {c}");
    match choice {
        // Any slip in a formula for one modulus may give another, so the user must confirm it.
        Some(problem) if matches!(problem.kind(), Kind::Mod(_)) => refuse!(
            "{sizes} do not settle the problem; if {problem} is meant, which this computes, say \
             so with --as '{problem}'"
        ),
        Some(problem) => Ok(problem.clone()),
        None => {
            let named = candidates.iter().filter(|problem| !matches!(problem.kind(), Kind::Mod(_)));
            let examples = named.map(|problem| format!("{problem}, ")).join("");
            refuse!(
                "{sizes} do not settle the problem; name it with --as PROBLEM, such as \
                 {examples}mod:x^3-2 or a file of equations"
            )
        }
    }
}

/// The weight of `a[i] * b[j]` in each output.
fn product(scheme: &Scheme, i: usize, j: usize) -> Form {
    let parts =
        scheme.products.iter().filter_map(|[u, v, w]| Some(w.scaled(&(u.get(i)? * v.get(j)?))));
    parts.flat_map(|part| part.terms().to_vec()).collect()
}

/// Whether `problem` is a matrix product that has most of its terms in the scheme, up to a
/// multiple of 2 and the transpose of C.
fn resembles(scheme: &Scheme, problem: &Problem) -> bool {
    let Some([n, _, p]) = problem.matrix_shape() else { return false };
    let samples = problem.terms().iter().step_by(problem.terms().len().div_ceil(SAMPLES));
    let is_there = |[i, j, k]: [usize; 3]| {
        let weights = product(scheme, i, j).in_ring(Ring::GF2).unwrap_or_default();
        matches!(weights.terms(), [(at, _)] if [k, k % p * n + k / p].contains(at))
    };
    2 * samples.clone().filter(|term| is_there(term.index)).count() > samples.len()
}
