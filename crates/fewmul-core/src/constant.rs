//! Formulas that multiply by the named constant of their modulus, as papers write them.
//!
//! Such a scheme has the reduced product as its outputs, where a [`Proven`] has the whole one.

use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::problem::Kind;
use crate::{Number, Problem, Proven, Rational, Ring, Scheme, Symbolic, Term, linear, prove};

/// The constant stands in as 2 to this power where a plain number is needed. That is large enough
/// for the digits of a value to be its coefficients; no proof relies on it.
const STAND_IN_BITS: usize = 128;

/// The terms of the reduced product, with one copy of the problem's outputs for each power of the
/// constant. `None` if the problem has no such constant, or they would pass a limit.
pub(crate) fn terms_by_power(problem: &Problem) -> Option<Vec<Term>> {
    let Kind::NamedMod(modulus) = problem.kind() else { return None };
    let remainders = modulus.remainders()?;
    let reduced = |&Term { index: [i, j, power], .. }: &Term| {
        let remainder = remainders[power].terms().iter();
        remainder.map(move |(k, x)| Term { index: [i, j, *k], coefficient: x.clone() })
    };
    Some(problem.terms().iter().flat_map(reduced).collect())
}

/// The value of `number` at the stand-in.
pub(crate) fn evaluated(number: &Number) -> Rational {
    let term = |(power, weight): (i32, &Rational)| {
        weight * Rational::from(UBig::ONE << (STAND_IN_BITS * power.unsigned_abs() as usize))
    };
    number.terms().map(term).fold(Rational::ZERO, |sum, term| sum + term)
}

/// The polynomial with small coefficients that has `value` at the stand-in.
pub(crate) fn restored(value: &Rational) -> Number {
    let (mut rest, mut terms) = (value.numerator().clone(), Vec::new());
    while !rest.is_zero() {
        let above = (&rest + (IBig::ONE << (STAND_IN_BITS - 1))) >> STAND_IN_BITS;
        let digit = rest - (&above << STAND_IN_BITS);
        terms.push((terms.len() as i32, Rational::from_parts(digit, value.denominator().clone())));
        rest = above;
    }
    terms.into_iter().collect()
}

/// The reduced product at the stand-in.
pub(crate) fn evaluated_problem(problem: &Problem) -> Option<Problem> {
    let [degree, _, stride] = problem.dims();
    let term = |Term { index: [i, j, k], coefficient }| Term {
        index: [i, j, k % stride],
        coefficient: evaluated(&Number::from_iter([((k / stride) as i32, coefficient)])),
    };
    let terms = terms_by_power(problem)?.into_iter().map(term).collect_vec();
    Problem::custom(Problem::numbered_names([degree; 3]), terms).ok()
}

/// Whether the constant multiplies only products, and no operand.
pub(crate) fn is_after_products(scheme: &Scheme<Number>) -> bool {
    let mut terms = scheme.factor(0).chain(scheme.factor(1)).flat_map(|form| form.terms());
    terms.all(|(_, weight)| weight.rational().is_some())
}

/// The scheme with the same products for the whole product of polynomials, from which programs
/// are made. There is none if an operand is multiplied by the constant.
pub fn unreduced(problem: &Problem, ring: Ring, symbolic: &Symbolic) -> Option<Proven> {
    let product = |[u, v, _]: &crate::Product<Number>| {
        let [u, v] = [u, v].map(|form| form.try_map(|x| x.rational().cloned()));
        Some([u?, v?, Default::default()])
    };
    let products: Scheme = symbolic.scheme.products.iter().map(product).collect::<Option<_>>()?;
    prove(problem, ring.exact(), linear::solve_outputs(problem, ring, &products)?).ok()
}
