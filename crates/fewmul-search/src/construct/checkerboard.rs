//! A matrix product with one multiplication for each black cell of a three-dimensional
//! checkerboard, which takes about half those of the schoolbook method.
//!
//! `docs/checkerboard.md` has the formula, which extends the pattern of Moosbauer and Poole's 6x6
//! scheme to every shape.

use fewmul_core::{Form, Rational, Scheme};
use itertools::iproduct;

/// The rank of [`scheme`].
pub fn rank(shape: [usize; 3]) -> usize {
    let inner_cells: usize = shape.iter().map(|side| side - 1).product();
    shape.iter().product::<usize>() - inner_cells.div_ceil(2)
}

/// A scheme with the coefficients -1, 0 and 1.
pub fn scheme(shape: [usize; 3]) -> Scheme {
    let [xs, ys, zs] = shape.map(|side| -1..side as isize);
    let black = iproduct!(xs, ys, zs).filter(|(x, y, z)| (x + y + z) % 2 == 0);
    let product = |(x, y, z): (isize, isize, isize)| {
        let half = (x + y + z) / 2;
        let i = Plane::new(shape[0], half - z, x);
        let j = Plane::new(shape[1], half - x, y);
        let k = Plane::new(shape[2], half - y, z);
        let u = matrix(&i.vectors, &j.duals, shape[1]);
        let v = matrix(&j.vectors, &k.duals, shape[2]);
        [u, v, matrix(&i.duals, &k.vectors, shape[2])]
    };
    // Some products on the board's edges and corners are zero.
    black.map(product).filter(|factors| !factors.iter().any(Form::is_empty)).collect()
}

/// Two vectors of one index's space, and two linear forms that are dual to them.
struct Plane {
    vectors: [Form; 2],
    duals: [Form; 2],
}

impl Plane {
    /// The space's `side` unit vectors stand on a circle with one more, which is minus their sum
    /// and has no coordinate. The plane holds the vector at `first`, and an arc's sum from there.
    fn new(side: usize, first: isize, depth: isize) -> Self {
        let last = first + side as isize - 1 - depth;
        let place = |step: isize| step.rem_euclid(side as isize + 1) as usize;
        let arc = |to: isize| {
            let terms = (first..=to).map(place).flat_map(|at| {
                let (entries, sign) = if at < side { (at..at + 1, 1) } else { (0..side, -1) };
                entries.map(move |entry| (entry, sign.into()))
            });
            terms.collect()
        };
        let difference = |x: isize, y: isize| {
            let terms = [(place(x), Rational::ONE), (place(y), Rational::NEG_ONE)];
            terms.into_iter().filter(|(at, _)| *at < side).collect()
        };
        Self {
            vectors: [arc(first), arc(last)],
            duals: [difference(first, last), difference(last, last + 1)],
        }
    }
}

/// The sum of two outer products, flattened row by row.
fn matrix(rows: &[Form; 2], columns: &[Form; 2], width: usize) -> Form {
    let term = |at: usize| rows[at].outer_product(&columns[at], |row, column| row * width + column);
    term(0).chain(term(1)).collect()
}

#[cfg(test)]
mod tests {
    use fewmul_core::problem::Kind;
    use fewmul_core::{Problem, Ring, prove};

    use super::*;

    #[test]
    fn every_shape_has_a_ternary_scheme_of_the_stated_rank() {
        for shape in iproduct!(1..=7, 1..=7, 1..=7).map(<[usize; 3]>::from).chain([[3, 13, 10]]) {
            let (problem, scheme) = (Problem::new(Kind::Matmul(shape)).unwrap(), scheme(shape));
            assert!(scheme.is_ternary(), "{shape:?}");
            assert_eq!(prove(&problem, Ring::Z, scheme).unwrap().rank(), rank(shape), "{shape:?}");
        }
    }
}
