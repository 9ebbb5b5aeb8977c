//! Cholesky's method on one small matrix per vector lane.
//!
//! Matrices are cut into 3 x 3 tiles: nine running sums hide the latency of a fused multiply-add
//! and still fit in sixteen registers. Everything is inlined into its caller's instruction set.

// Plain index loops unroll reliably; closures might be compiled without the vector instructions.
#![allow(clippy::needless_range_loop)]

use fearless_simd::{Simd, SimdFloat};

/// Rows and columns in a tile.
pub const SIDE: usize = 3;

/// Three rows of one column.
pub type Strip<V> = [V; SIDE];
/// Three columns of three rows, indexed as `tile[column][row]`.
pub type Tile<V> = [Strip<V>; SIDE];

/// `sum + left * right^T`, or `sum - left * right^T`, for two panels of three rows.
#[inline(always)]
pub fn add_product<const SUBTRACT: bool, S: Simd, V: SimdFloat<S>>(
    mut sum: Tile<V>,
    left: &[Strip<V>],
    right: &[Strip<V>],
) -> Tile<V> {
    for (left, right) in left.iter().zip(right) {
        for column in 0..SIDE {
            let weight = if SUBTRACT { -right[column] } else { right[column] };
            for row in 0..SIDE {
                sum[column][row] = left[row].mul_add(weight, sum[column][row]);
            }
        }
    }
    sum
}

/// Factors the first `width` panels, a symmetric G, as `L L^T`, and turns the panels B below them
/// into `B L^-T`. Only tiles on and under the diagonal are used, and L's diagonal is stored as
/// reciprocals. Pivots are kept above `floor` times their first value; the result is not positive in
/// the lanes where that was needed.
#[inline(always)]
pub fn factor<S: Simd, V: SimdFloat<S>>(matrix: &mut [Tile<V>], width: usize, floor: V) -> V {
    let one = V::splat(floor.token(), true.into());
    let mut margin = one;
    for block in 0..width {
        let (head, below) = matrix[block * width..].split_at_mut(width);
        let first = head[block];
        let known = head[..block].as_flattened();
        let mut corner = add_product::<true, S, V>(first, known, known);
        for column in 0..SIDE {
            let pivot = corner[column][column];
            let lowest = floor * first[column][column];
            margin = margin.min(pivot - lowest);
            // The root and the division run side by side, which shortens the critical path.
            let pivot = pivot.max(lowest);
            let reciprocal = pivot.sqrt() * (one / pivot);
            corner[column][column] = reciprocal;
            for row in column + 1..SIDE {
                corner[column][row] *= reciprocal;
                for later in column + 1..=row {
                    let taken = corner[column][row] * corner[column][later];
                    corner[later][row] -= taken;
                }
            }
        }
        for panel in below.chunks_exact_mut(width) {
            let left = panel[..block].as_flattened();
            let mut tile = add_product::<true, S, V>(panel[block], left, known);
            for column in 0..SIDE {
                for row in 0..SIDE {
                    let mut value = tile[column][row];
                    for earlier in 0..column {
                        value = tile[earlier][row].mul_add(-corner[earlier][column], value);
                    }
                    tile[column][row] = value * corner[column][column];
                }
            }
            panel[block] = tile;
        }
        head[block] = corner;
    }
    margin
}

/// After [`factor`], turns the panels `B L^-T` into the solution `B G^-1`.
#[inline(always)]
pub fn back_substitute<S: Simd, V: SimdFloat<S>>(matrix: &mut [Tile<V>], width: usize) {
    let (lower, below) = matrix.split_at_mut(width * width);
    for block in (0..width).rev() {
        let corner = &lower[block * width + block];
        for panel in below.chunks_exact_mut(width) {
            let mut tile = panel[block];
            for later in block + 1..width {
                let (solved, weights) = (&panel[later], &lower[later * width + block]);
                for inner in 0..SIDE {
                    for column in 0..SIDE {
                        let weight = -weights[column][inner];
                        for row in 0..SIDE {
                            tile[column][row] =
                                solved[inner][row].mul_add(weight, tile[column][row]);
                        }
                    }
                }
            }
            for column in (0..SIDE).rev() {
                for row in 0..SIDE {
                    let mut value = tile[column][row];
                    for later in column + 1..SIDE {
                        value = tile[later][row].mul_add(-corner[column][later], value);
                    }
                    tile[column][row] = value * corner[column][column];
                }
            }
            panel[block] = tile;
        }
    }
}
