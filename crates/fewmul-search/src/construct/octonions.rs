//! Octonions as pairs of quaternions.

use fewmul_core::problem::Kind;
use fewmul_core::{Form, Problem, Rational};
use itertools::Itertools;

use super::{Builder, Built, known};

/// The four products of `(a, b)(c, d) = (ac - d*b, da + bc*)`. Two are conjugated, so that the
/// first operand is always on the left.
pub fn doubled(builder: &mut Builder, problem: &Problem) -> Option<Built> {
    let inner = builder.best(&known(Kind::Quaternion));
    let half = |first: usize, imaginary: i8| {
        let sign = |at: usize| Rational::from(if at == 0 { 1 } else { imaginary });
        (0..4).map(|at| Form::unit(first + at).scaled(&sign(at))).collect_vec()
    };
    let [first, second] = [half(0, 1), half(4, 1)];
    let [first_conjugate, second_conjugate] = [half(0, -1), half(4, -1)];
    let pairs: [[&[Form]; 2]; 4] = [
        [&first, &first],
        [&second_conjugate, &second],
        [&first_conjugate, &second_conjugate],
        [&second, &first_conjugate],
    ];
    let products = pairs.into_iter().flat_map(|pair| Builder::on_images(&inner.scheme, pair));
    let origin = format!("four products of quaternions ({})", inner.origin);
    builder.solved(problem, products.collect(), origin)
}
