//! Takes nonzero coefficients out of a scheme. Walks leave it dense, and a sparse scheme needs
//! fewer additions, lifts faster, and lifts to the coefficients -1, 0 and 1 far more often.

use fewmul_driver::Rng;
use itertools::iproduct;
use rand::RngExt;

use super::family::Shape;
use crate::packed::{Field, Packed, Vector, Word, vanishes};

/// Passes in a row without a gain after which the scheme is left as it is.
const IDLE_PASSES: usize = 2;
/// Nominal nanoseconds to compare two factors, and to try a change of basis on one.
const EFFORTS: [u64; 2] = [2, 12];

/// Makes flips and, for a matrix product of this `shape`, changes of basis that do not add weight.
/// Gives the effort.
pub fn thin(field: Field, shape: Option<Shape>, scheme: &mut Packed, rng: &mut Rng) -> u64 {
    let weight =
        |scheme: &Packed| scheme.iter().flatten().map(|factor| factor.weight()).sum::<u32>();
    let signs = &[1, -1][..field as usize - 1];
    let (mut effort, mut idle) = (0, 0);
    while idle < IDLE_PASSES {
        let (before, rank) = (weight(scheme), scheme.len());
        effort += 3 * (rank * rank) as u64 * EFFORTS[0];
        for first in 0..rank {
            for (second, mode) in iproduct!(0..first, 0..3) {
                if scheme[first][mode].is_parallel_to(scheme[second][mode]) {
                    for (pair, &sign) in iproduct!([[first, second], [second, first]], signs) {
                        try_flip(field, scheme, pair, mode, sign, rng);
                    }
                }
            }
        }
        scheme.retain(|product| !vanishes(product));
        for (shape, axis, &sign) in iproduct!(shape, 0..3, signs) {
            for (from, to) in iproduct!(0..shape[axis], 0..shape[axis]).filter(|(i, j)| i != j) {
                effort += 2 * rank as u64 * EFFORTS[1];
                try_shear(field, scheme, Shear::new(shape, axis, [from, to], sign), rng);
            }
        }
        idle = if weight(scheme) < before { 0 } else { idle + 1 };
    }
    effort
}

/// Half of the moves that change nothing are made too, since they may open the way to a gain.
fn is_wanted(new_weight: u32, old_weight: u32, rng: &mut Rng) -> bool {
    new_weight < old_weight || new_weight == old_weight && rng.random()
}

fn try_flip(
    field: Field,
    scheme: &mut Packed,
    [first, second]: [usize; 2],
    mode: usize,
    sign: i8,
    rng: &mut Rng,
) {
    let (ours, theirs) = (scheme[first], scheme[second]);
    let [b, c] = [1, 2].map(|turn| (mode + turn) % 3);
    let new_b = field.add(ours[b], sign, theirs[b]);
    let new_c =
        field.add(theirs[c], if ours[mode] == theirs[mode] { -sign } else { sign }, ours[c]);
    if is_wanted(new_b.weight() + new_c.weight(), ours[b].weight() + theirs[c].weight(), rng) {
        (scheme[first][b], scheme[second][c]) = (new_b, new_c);
    }
}

/// Adds a multiple of one row or column of a factor to another.
struct Shear {
    mode: usize,
    /// The entries of the line that is added.
    source: u128,
    /// How far they rotate to the left.
    distance: u32,
    sign: i8,
}

impl Shear {
    /// A change of basis along `axis`, and the inverse transpose in the other factor that has it.
    fn new(shape: Shape, axis: usize, [from, to]: [usize; 2], sign: i8) -> [Self; 2] {
        /// The axes of each mode's rows and columns.
        const AXES: [[usize; 2]; 3] = [[0, 1], [1, 2], [0, 2]];
        let shear = |mode: usize, from: usize, to: usize, sign| {
            let [rows, columns] = AXES[mode].map(|axis| shape[axis]);
            let (stride, step, len) =
                if AXES[mode][0] == axis { (columns, 1, columns) } else { (1, columns, rows) };
            let source = (0..len).map(|along| 1 << (from * stride + along * step)).sum();
            let distance = ((to * stride) as u32).wrapping_sub((from * stride) as u32);
            Self { mode, source, distance, sign }
        };
        let [first, second] = [[0, 2], [0, 1], [1, 2]][axis];
        [shear(first, from, to, sign), shear(second, to, from, -sign)]
    }

    fn image(&self, field: Field, product: &[Vector; 3]) -> Vector {
        let factor = product[self.mode];
        field.add(
            factor,
            self.sign,
            factor.rearranged(|bits| (bits & self.source).rotate_left(self.distance)),
        )
    }
}

fn try_shear(field: Field, scheme: &mut Packed, shears: [Shear; 2], rng: &mut Rng) {
    let (mut new_weight, mut old_weight) = (0, 0);
    for (shear, product) in iproduct!(&shears, &*scheme) {
        if !product[shear.mode].masked(shear.source).is_zero() {
            new_weight += shear.image(field, product).weight();
            old_weight += product[shear.mode].weight();
        }
    }
    if is_wanted(new_weight, old_weight, rng) {
        for shear in &shears {
            scheme.iter_mut().for_each(|product| product[shear.mode] = shear.image(field, product));
        }
    }
}
