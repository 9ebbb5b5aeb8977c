//! The built-in problems that have given sizes.

use super::{Kind, Modulus, Problem};
use crate::{Form, Rational};

/// The `[n, m, p]` of the matrix product with these numbers of entries.
pub(crate) fn matrix_shape([a_len, b_len, c_len]: [usize; 3]) -> Option<[usize; 3]> {
    let n = (a_len * c_len).checked_div(b_len)?.isqrt();
    let (m, p) = (a_len.checked_div(n)?, c_len / n);
    ([n * m, m * p, n * p] == [a_len, b_len, c_len]).then_some([n, m, p])
}

/// The different built-in maps with these sizes. A modulus is read from `product`, which gives the
/// weights of `a[i] * b[j]` in the outputs.
pub(crate) fn families(dims: [usize; 3], product: impl Fn(usize, usize) -> Form) -> Vec<Problem> {
    let [a_len, b_len, c_len] = dims;
    let modulus = || {
        let remainder = product(1, a_len - 1);
        Modulus::new(Form::unit(a_len).plus_scaled(&Rational::NEG_ONE, &remainder)).ok()
    };
    let kinds = [
        Some(Kind::Poly([a_len, b_len])),
        matrix_shape(dims).map(Kind::Matmul),
        Some(Kind::Fir { outputs: c_len, taps: b_len }),
        Some(Kind::Complex),
        Some(Kind::Quaternion),
        Some(Kind::Octonion),
        (a_len > 1 && dims == [a_len; 3]).then(modulus).flatten().map(Kind::Mod),
    ];
    let mut problems = Vec::<Problem>::new();
    for problem in kinds.into_iter().flatten().filter_map(|kind| Problem::new(kind).ok()) {
        if problem.dims() == dims && !problems.iter().any(|other| other.is_same_map(&problem)) {
            problems.push(problem);
        }
    }
    problems
}
