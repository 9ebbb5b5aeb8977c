//! Changes of basis that leave a problem as it is, and so turn one scheme into another.

use fewmul_core::Problem;
use fewmul_core::problem::Kind;
use fewmul_driver::Rng;
use itertools::iproduct;
use rand::RngExt;

/// One step of a change of basis with a parameter t. For the result, the entries are those that
/// the rows of W weigh.
#[derive(Clone, Copy, Debug)]
pub enum Substitution {
    /// `entry` gains `other` times t, or times -t.
    Shear { mode: usize, entry: usize, other: usize, negative: bool },
    /// `entry` is multiplied by t, or divided by it.
    Stretch { mode: usize, entry: usize, inverse: bool },
}

impl Substitution {
    /// The step that undoes this one's effect on a sum of products with the entries of `mode`.
    fn dual(self) -> Self {
        match self {
            Self::Shear { mode, entry, other, negative } => {
                Self::Shear { mode, entry: other, other: entry, negative: !negative }
            }
            Self::Stretch { mode, entry, inverse } => {
                Self::Stretch { mode, entry, inverse: !inverse }
            }
        }
    }
}

/// A random generator of the problem's symmetries, made of stretches or else of shears. It is
/// empty if none is known.
pub fn random(problem: &Problem, stretch: bool, rng: &mut Rng) -> Vec<Substitution> {
    match problem.kind() {
        &Kind::Matmul(shape) => sandwich(shape, stretch, rng),
        _ if problem.polynomial_lengths().is_some() => moebius(problem.dims(), 2, stretch, rng),
        Kind::Fir { .. } => moebius(problem.dims(), 0, stretch, rng),
        _ => Vec::new(),
    }
}

/// An elementary matrix on one of the three indices, and its inverse on the other side of it.
fn sandwich([n, m, p]: [usize; 3], stretch: bool, rng: &mut Rng) -> Vec<Substitution> {
    // For each index: its range, and for the two matrices that have it, their mode, the stride
    // of the index, and the range and stride of their other index.
    let (range, matrices) = [
        (n, [(0, m, m, 1), (2, p, p, 1)]),
        (m, [(0, 1, n, m), (1, p, p, 1)]),
        (p, [(1, 1, m, p), (2, 1, n, p)]),
    ][rng.random_range(0..3)];
    if range == 1 {
        return Vec::new();
    }
    let line = rng.random_range(0..range);
    let other_line = (line + rng.random_range(1..range)) % range;
    let steps = |(mode, stride, across, gap): (usize, usize, usize, usize)| {
        (0..across).map(move |at| {
            let (entry, other) = (line * stride + at * gap, other_line * stride + at * gap);
            match stretch {
                true => Substitution::Stretch { mode, entry, inverse: false },
                false => Substitution::Shear { mode, entry, other, negative: false },
            }
        })
    };
    steps(matrices[0]).chain(steps(matrices[1]).map(Substitution::dual)).collect()
}

/// `x -> t x` or `x -> x + t`, in polynomials read from either end. The entries of the mode
/// `longest` are paired with the coefficients of the product.
fn moebius(dims: [usize; 3], longest: usize, stretch: bool, rng: &mut Rng) -> Vec<Substitution> {
    let reversed = rng.random();
    let mut steps = Vec::new();
    for (mode, len) in dims.into_iter().enumerate() {
        let place = |power: usize| if reversed { len - 1 - power } else { power };
        for (_, power) in iproduct!(1..len, (1..len).rev()).filter(|(pass, at)| at >= pass) {
            let step = match stretch {
                true => Substitution::Stretch { mode, entry: place(power), inverse: false },
                false => {
                    let (entry, other) = (place(power - 1), place(power));
                    Substitution::Shear { mode, entry, other, negative: false }
                }
            };
            steps.push(if mode == longest { step.dual() } else { step });
        }
    }
    steps
}
