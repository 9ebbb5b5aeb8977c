//! Problems that are a box of terms, so that smaller ones tile them and larger ones contain them.

use fewmul_core::Problem;
use fewmul_core::problem::Kind;
use fewmul_driver::Rng;
use itertools::{Itertools, iproduct};
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::packed::{ENTRIES, Packed, Vector, vanishes};

/// The sides of a box. A family with two axes has 1 for the third.
pub type Shape = [usize; 3];

/// How the cells of a box name the entries of a, b and c.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Family {
    Matmul,
    Poly,
    Fir,
}

impl Family {
    /// The family of `problem` and its shape there, if it has one.
    pub fn of(problem: &Problem) -> Option<(Self, Shape)> {
        match *problem.kind() {
            Kind::Matmul(shape) => Some((Self::Matmul, shape)),
            Kind::Fir { outputs, taps } => Some((Self::Fir, [outputs, taps, 1])),
            _ => problem.polynomial_lengths().map(|[n, m]| (Self::Poly, [n, m, 1])),
        }
    }

    /// The problem of this shape, if its vectors can be packed.
    pub fn problem(self, shape @ [n, m, _]: Shape) -> Option<Problem> {
        let kind = match self {
            Self::Matmul => Kind::Matmul(shape),
            Self::Poly => Kind::Poly([n, m]),
            Self::Fir => Kind::Fir { outputs: n, taps: m },
        };
        Problem::new(kind).ok().filter(|problem| problem.dims().iter().all(|&len| len <= ENTRIES))
    }

    pub fn axes(self) -> usize {
        if self == Self::Matmul { 3 } else { 2 }
    }

    /// The one shape that stands for all orders of these sides, which have the same rank.
    pub fn sorted(self, mut shape: Shape) -> Shape {
        shape[..self.axes()].sort_unstable();
        shape
    }

    fn entries(self, [_, m, p]: Shape, [i, j, k]: [usize; 3]) -> [usize; 3] {
        match self {
            Self::Matmul => [i * m + j, j * p + k, i * p + k],
            Self::Poly => [i, j, i + j],
            Self::Fir => [i + j, j, i],
        }
    }

    /// For each axis, the factor that moves with it when the axes are reordered.
    fn modes(self) -> [usize; 3] {
        match self {
            Self::Matmul => [1, 2, 0],
            Self::Poly => [0, 1, 2],
            Self::Fir => [2, 1, 0],
        }
    }

    /// A scheme for `from` as one for `to`, which has the same sides. The order of equal sides is
    /// drawn at random.
    pub fn turn(self, scheme: &Packed, from: Shape, to: Shape, rng: &mut Rng) -> Packed {
        const ORDERS: [[usize; 3]; 6] =
            [[0, 1, 2], [1, 0, 2], [0, 2, 1], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
        let orders = ORDERS[..if self.axes() == 3 { 6 } else { 2 }].iter();
        let fitting = orders.filter(|order| order.map(|axis| from[axis]) == to).collect_vec();
        let order = **fitting.choose(rng).expect("the shapes have the same sides");
        let mut sources = [0; 3];
        (0..3).for_each(|axis| sources[self.modes()[axis]] = self.modes()[order[axis]]);
        self.carry(scheme, from, to, sources, |cell| Some(order.map(|axis| cell[axis])))
    }

    /// A scheme for `from`, moved by `offset` along `axis`, and cut down to what lies inside `to`.
    pub fn shift(
        self,
        scheme: &Packed,
        from: Shape,
        to: Shape,
        axis: usize,
        offset: isize,
    ) -> Packed {
        self.carry(scheme, from, to, [0, 1, 2], |mut cell| {
            cell[axis] = cell[axis].checked_add_signed(offset).filter(|&at| at < to[axis])?;
            Some(cell)
        })
    }

    /// Moves every cell to its `image`. Each mode is made from the one that `sources` names.
    fn carry(
        self,
        scheme: &Packed,
        from: Shape,
        to: Shape,
        sources: [usize; 3],
        image: impl Fn([usize; 3]) -> Option<[usize; 3]>,
    ) -> Packed {
        let mut places = [[None; ENTRIES]; 3];
        for cell in iproduct!(0..from[0], 0..from[1], 0..from[2]).map(<[usize; 3]>::from) {
            let Some(image) = image(cell) else { continue };
            let (old, new) = (self.entries(from, cell), self.entries(to, image));
            (0..3).for_each(|mode| places[mode][old[sources[mode]]] = Some(new[mode]));
        }
        let carried = |product: &[Vector; 3]| {
            [0, 1, 2].map(|mode| product[sources[mode]].moved(|index| places[mode][index]))
        };
        scheme.iter().map(carried).filter(|product| !vanishes(product)).collect()
    }
}
