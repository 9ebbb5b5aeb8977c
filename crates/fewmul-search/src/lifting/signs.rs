//! Lifting from GF(2) to the coefficients -1, 0 and 1, which leaves only the signs to choose.
//!
//! Modulo 4 the Brent equations are linear in the signs, and for an equation with up to two terms
//! that settles it. A local search among the solutions mends the equations with more.

use fewmul_core::Problem;
use fewmul_driver::Rng;
use itertools::{Itertools, iproduct};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::row;
use crate::echelon::{Column, Echelon};
use crate::packed::{Gf2, Packed, Vector, Word};

/// Terms past which a scheme is too dense for its signs to cancel.
const TERM_LIMIT: usize = 2_000_000;
/// Moves of the local search, for each move that there is.
const TRIES_PER_MOVE: usize = 20;
/// The chance that the local search takes a move for the worse.
const NOISE: f64 = 0.1;

/// The product of three coefficients, in one equation.
struct Term {
    equation: usize,
    coefficients: [usize; 3],
}

/// The scheme with signs that satisfy as many equations as were found possible, and whether that
/// is all of them. `None` if no signs do so even modulo 4. The work is added to `operations`.
pub fn choose(
    problem: &Problem,
    scheme: &Packed,
    rng: &mut Rng,
    operations: &mut u64,
) -> Option<(Packed, bool)> {
    let (terms, targets) = equations(problem, scheme)?;
    *operations += 100 * terms.len() as u64;
    let mut columns =
        vec![Column::new(); scheme.iter().flatten().map(|f| f.weight() as usize).sum()];
    for (term, mode) in iproduct!(&terms, 0..3) {
        columns[term.coefficients[mode]].push((term.equation, 1));
    }
    // The first coefficients of u and v can stay positive, since w can take their signs.
    for (factor, first) in first_coefficients(scheme).enumerate() {
        if factor % 3 < 2 {
            columns[first].clear();
        }
    }
    let errors = |negative: &[bool]| {
        let mut errors = targets.iter().map(|target| -target).collect_vec();
        terms.iter().for_each(|term| errors[term.equation] += term.value(negative));
        errors
    };
    let all_positive = errors(&vec![false; columns.len()]);
    let odd_halves = all_positive.iter().positions(|error| error % 4 != 0).map(|at| (at, 1));
    let mut echelon = Echelon::<Gf2<u64>>::new(targets.len(), columns.iter().cloned());
    let solution = echelon.solve(&odd_halves.collect());
    *operations += echelon.operations;
    let mut negative = solution?.iter().map(|&weight| weight != 0).collect_vec();

    let mut errors = errors(&negative);
    if errors.iter().any(|&error| error != 0) {
        let flips = echelon.kernel().map(|weights| weights.iter().map(|&w| w != 0).collect_vec());
        let flips = flips.filter(|flips| flips.iter().filter(|&&flipped| flipped).nth(1).is_some());
        let moves = flips.map(|flips| Move::new(&terms, flips)).collect_vec();
        *operations += (3 * moves.len() * terms.len()) as u64;
        mend(&moves, &mut negative, &mut errors, rng, operations);
    }
    let mut signs = negative.into_iter();
    let mut signed = |factor: Vector| {
        let units = factor.entries().zip(&mut signs);
        let units = units.map(|((index, _), negative)| Vector::unit(index).negated_if(negative));
        units.fold(Vector::default(), Word::add)
    };
    let scheme = scheme.iter().map(|product| product.map(&mut signed)).collect();
    Some((scheme, errors.iter().all(|&error| error == 0)))
}

/// The number of each factor's first coefficient, counting through the whole scheme.
fn first_coefficients(scheme: &Packed) -> impl Iterator<Item = usize> {
    let count = |next: &mut usize, factor: &Vector| {
        Some(std::mem::replace(next, *next + factor.weight() as usize))
    };
    scheme.iter().flatten().scan(0, count)
}

/// The terms, and the right side of each equation that has one or needs one.
fn equations(problem: &Problem, scheme: &Packed) -> Option<(Vec<Term>, Vec<i64>)> {
    let volume =
        |product: &[Vector; 3]| product.iter().map(|f| f.weight() as usize).product::<usize>();
    if scheme.iter().map(volume).sum::<usize>() > TERM_LIMIT {
        return None;
    }
    let dims = problem.dims();
    let mut numbers = vec![None; dims.iter().product()];
    let mut targets = Vec::new();
    for term in problem.terms() {
        let coefficient = Some(&term.coefficient).filter(|value| value.is_int())?;
        numbers[row(dims, term.index)] = Some(targets.len() as u32);
        targets.push(i32::try_from(coefficient.numerator()).ok()?.into());
    }
    let mut terms = Vec::new();
    for (product, firsts) in scheme.iter().zip(first_coefficients(scheme).tuples::<(_, _, _)>()) {
        let numbered = |mode: usize, first| (first..).zip(product[mode].entries().map(|e| e.0));
        let (u, v, w) = (numbered(0, firsts.0), numbered(1, firsts.1), numbered(2, firsts.2));
        for ((x, i), (y, j), (z, k)) in iproduct!(u, v, w) {
            let equation = *numbers[row(dims, [i, j, k])].get_or_insert_with(|| {
                targets.push(0);
                targets.len() as u32 - 1
            });
            terms.push(Term { equation: equation as usize, coefficients: [x, y, z] });
        }
    }
    Some((terms, targets))
}

impl Term {
    fn value(&self, negative: &[bool]) -> i64 {
        let [x, y, z] = self.coefficients.map(|coefficient| negative[coefficient]);
        if x ^ y ^ z { -1 } else { 1 }
    }
}

/// A change of signs that keeps every equation modulo 4.
struct Move<'a> {
    coefficients: Vec<usize>,
    /// The terms that it negates.
    terms: Vec<&'a Term>,
}

impl<'a> Move<'a> {
    fn new(terms: &'a [Term], flips: Vec<bool>) -> Self {
        let terms = terms.iter().filter(|term| term.value(&flips) < 0).collect();
        Self { coefficients: flips.into_iter().positions(|flipped| flipped).collect(), terms }
    }

    /// Makes the move, which is its own inverse, and gives the change in the sum of the errors.
    fn make(&self, negative: &mut [bool], errors: &mut [i64]) -> i64 {
        let negate = |term: &&Term| {
            let error = &mut errors[term.equation];
            let before = error.abs();
            *error -= 2 * term.value(negative);
            error.abs() - before
        };
        let change = self.terms.iter().map(negate).sum();
        self.coefficients.iter().for_each(|&coefficient| negative[coefficient] ^= true);
        change
    }
}

fn mend(
    moves: &[Move<'_>],
    negative: &mut [bool],
    errors: &mut [i64],
    rng: &mut Rng,
    operations: &mut u64,
) {
    let mut total: i64 = errors.iter().map(|error| error.abs()).sum();
    for _ in 0..TRIES_PER_MOVE * moves.len() {
        let Some(chosen) = moves.choose(rng).filter(|_| total > 0) else { return };
        *operations += 8 * chosen.terms.len() as u64;
        let change = chosen.make(negative, errors);
        total += change;
        if change > 0 && !rng.random_bool(NOISE.powi((change / 4) as i32)) {
            total += chosen.make(negative, errors);
        }
    }
}
