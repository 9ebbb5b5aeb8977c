//! Finding the built-in problem that a user's map is.

use itertools::{Itertools, iproduct};

use super::Equivalent;
use super::matching::Matcher;
use crate::problem::{Kind, Modulus, families};
use crate::{Form, Problem, Rational, Term};

/// Which of a, b and c takes each part: as typed, with the operands swapped, and then transposed.
const ARRANGEMENTS: [[usize; 3]; 6] =
    [[0, 1, 2], [1, 0, 2], [2, 1, 0], [0, 2, 1], [1, 2, 0], [2, 0, 1]];
/// The most terms of a map that is examined.
const TERMS: usize = 1 << 16;
/// The highest degree of a modulus that is sought among shuffled variables.
const SHUFFLED_DEGREE: usize = 32;
/// The most moduli tried for one arrangement.
const MODULI: usize = 4;

/// The built-in problem that a user's map equals, up to the order and the signs of its variables
/// and the parts that a, b and c play.
pub fn recognise(problem: &Problem) -> Option<Equivalent> {
    if !matches!(problem.kind(), Kind::Custom(_)) || problem.terms().len() > TERMS {
        return None;
    }
    let mut matcher = Matcher::new();
    ARRANGEMENTS.into_iter().find_map(|parts| {
        let arranged =
            |term: &Term| Term { index: parts.map(|mode| term.index[mode]), ..term.clone() };
        let terms = problem.terms().iter().map(arranged).sorted().collect_vec();
        let dims = parts.map(|mode| problem.dims()[mode]);
        let product = |i: usize, j: usize| {
            let rest = &terms[terms.partition_point(|term| term.index[..2] < [i, j][..])..];
            let weights = rest.iter().take_while(|term| term.index[..2] == [i, j]);
            weights.map(|term| (term.index[2], term.coefficient.clone())).collect()
        };
        let mut candidates =
            families(dims, product).into_iter().chain(shuffled_moduli(dims, product));
        candidates.find_map(|known| {
            let images = matcher.images(&known, &terms)?;
            let modes =
                [0, 1, 2].map(|mode| parts.iter().position(|&part| part == mode).unwrap_or(0));
            Some(Equivalent {
                problem: known,
                modes,
                images: modes.map(|mode| images[mode].clone()),
            })
        })
    })
}

/// The moduli that appear when some entry of a is taken for 1, another for x, and one of b for 1.
fn shuffled_moduli(
    dims: [usize; 3],
    product: impl Fn(usize, usize) -> Form + Copy,
) -> impl Iterator<Item = Problem> {
    let degree = if dims.iter().all_equal() && dims[0] <= SHUFFLED_DEGREE { dims[0] } else { 0 };
    let output = move |i: usize, j: usize| match product(i, j).terms() {
        [(k, weight)] if weight.is_one() => Some(*k),
        _ => None,
    };
    // Multiplying by 1 pairs each entry of b with an output.
    let ones = (0..degree)
        .filter_map(move |i| (0..degree).map(|j| output(i, j)).collect::<Option<Vec<_>>>());
    let polynomials = ones.take(2).flat_map(move |outputs| {
        iproduct!(0..degree, 0..degree).filter_map(move |(x, one)| {
            let entry = |k: usize| outputs.iter().position(|&output| output == k);
            let powers = std::iter::successors(Some(one), |&j| entry(output(x, j)?))
                .take(degree)
                .collect_vec();
            if powers.len() < degree || !powers.iter().all_unique() {
                return None;
            }
            let remainder = product(x, powers[degree - 1])
                .reindexed(|k| powers.iter().position(|&j| outputs[j] == k));
            Some(Form::unit(degree).plus_scaled(&Rational::NEG_ONE, &remainder))
        })
    });
    polynomials
        .unique()
        .take(MODULI)
        .filter_map(|form| Problem::new(Kind::Mod(Modulus::new(form).ok()?)).ok())
}
