//! Alternating least squares with one cube for each candidate and one unit for each product.
//!
//! A unit keeps its product's row of the normal equations in registers, so every loop over a row
//! is unrolled. The three factors take turns in one copy of that code, padded to the longest.

// Kernels are compiled from these loops, and know no iterators.
#![allow(clippy::needless_range_loop)]

use cubecl::prelude::*;

/// Shared memory is read and written four numbers at a time.
type Quad = Vector<f32, Const<4>>;

/// The numbers in a lane's order: its ridge, pull and relaxation, and then its source.
pub const ORDER_LEN: usize = 4;
/// Where an order says which new candidate to start from, counting from 1, or 0 to go on.
pub const SOURCE: usize = 3;
/// A pivot this much smaller than it began is rounding noise.
const PIVOT_FLOOR: f32 = 1e-6;

/// What a kernel is compiled for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub dims: [usize; 3],
    pub rank: usize,
    /// The tensor's nonzeros, each with the bits of its value.
    pub terms: Vec<([usize; 3], u32)>,
}

impl Shape {
    /// The numbers in a candidate.
    pub fn len(&self) -> usize {
        self.start(3)
    }

    fn start(&self, mode: usize) -> usize {
        self.rank * self.dims[..mode].iter().sum::<usize>()
    }

    fn width(&self) -> usize {
        self.dims.into_iter().max().unwrap_or(0)
    }

    /// The quads of shared memory that hold the factors, and two pivot rows.
    fn quads(&self) -> [usize; 2] {
        [3 * self.rank * self.width().div_ceil(4), 2 * (self.rank + self.width()).div_ceil(4)]
    }

    pub fn shared_bytes(&self) -> usize {
        16 * self.quads().iter().sum::<usize>()
    }
}

/// Copies entries `from..to` of the row at `at` out of shared memory.
#[cube]
fn read(
    memory: &SharedMemory<Quad>,
    at: usize,
    row: &mut Array<f32>,
    #[comptime] from: usize,
    #[comptime] to: usize,
) {
    #[unroll]
    for index in comptime![from / 4]..comptime![to.div_ceil(4)] {
        let quad = memory[at + index];
        #[unroll]
        for part in 0..comptime![(to - 4 * index).min(4)] {
            row[4 * index + part] = quad[part];
        }
    }
}

/// Copies the quads that hold entries `from..to` of a row into shared memory.
#[cube]
fn write(
    memory: &mut SharedMemory<Quad>,
    at: usize,
    row: &Array<f32>,
    #[comptime] from: usize,
    #[comptime] to: usize,
) {
    #[unroll]
    for index in comptime![from / 4]..comptime![to.div_ceil(4)] {
        let mut quad = Quad::new(0.0);
        #[unroll]
        for part in 0..comptime![(to - 4 * index).min(4)] {
            quad[part] = row[4 * index + part];
        }
        memory[at + index] = quad;
    }
}

#[cube]
fn dot(left: &Array<f32>, right: &Array<f32>, #[comptime] len: usize) -> f32 {
    let mut sum = left[0] * right[0];
    #[unroll]
    for index in 1..len {
        sum = fma(left[index], right[index], sum);
    }
    sum
}

/// The tensor contracted with one product's rows of the two factors that follow `mode`.
#[cube]
fn contract(
    sides: &mut Array<f32>,
    next: &Array<f32>,
    last: &Array<f32>,
    mode: usize,
    #[comptime] shape: Shape,
) {
    #[unroll]
    for entry in 0..comptime![shape.width()] {
        sides[entry] = 0.0;
    }
    #[unroll]
    for case in 0..3usize {
        if mode == case {
            #[unroll]
            for term in 0..comptime![shape.terms.len()] {
                let own = comptime![shape.terms[term].0[case]];
                let first = comptime![shape.terms[term].0[(case + 1) % 3]];
                let second = comptime![shape.terms[term].0[(case + 2) % 3]];
                let value = f32::new(comptime![f32::from_bits(shape.terms[term].1)]);
                sides[own] = fma(next[first] * value, last[second], sides[own]);
            }
        }
    }
}

/// Gauss-Jordan elimination, where `row` is this unit's row of the matrix and then of the right
/// side, and `shift` is still to be added to the diagonal. Gives the reciprocal of its pivot.
#[cube]
fn eliminate(
    row: &mut Array<f32>,
    pivots: &mut SharedMemory<Quad>,
    shift: f32,
    floor: f32,
    #[comptime] rank: usize,
    #[comptime] len: usize,
) -> f32 {
    let mut pivot_row = Array::<f32>::new(len);
    let mut reciprocal = 0.0f32;
    #[unroll]
    for pivot in 0..rank {
        // With two rows in turn, one barrier for each pivot is enough.
        let at = comptime![pivot % 2 * len.div_ceil(4)];
        let mut weight = row[pivot];
        if UNIT_POS as usize == pivot {
            let root = max(weight + shift, floor).inverse_sqrt();
            reciprocal = root * root;
            row[pivot] = reciprocal;
            write(pivots, at, row, pivot, len);
            weight = 0.0;
        }
        sync_cube();
        read(pivots, at, &mut pivot_row, pivot, len);
        let factor = -weight * pivot_row[pivot];
        #[unroll]
        for column in comptime![pivot + 1]..len {
            row[column] = fma(factor, pivot_row[column], row[column]);
        }
    }
    reciprocal
}

/// Updates U, V and W of each lane `count` times. `orders` holds an order for each lane and then
/// the new candidates. A lane's scores are its error, less the tensor's squared norm, and its size.
#[cube(launch_unchecked)]
pub fn sweep(
    lanes: &mut Array<f32>,
    orders: &Array<f32>,
    scores: &mut Array<f32>,
    count: u32,
    #[comptime] shape: Shape,
) {
    let rank = comptime![shape.rank];
    let width = comptime![shape.width()];
    let quads = comptime![width.div_ceil(4)];
    let len = comptime![shape.len()];
    let mut factors = SharedMemory::<Quad>::new(comptime![shape.quads()[0]]);
    let mut pivots = SharedMemory::<Quad>::new(comptime![shape.quads()[1]]);
    let lane = CUBE_POS_X as usize;
    let product = UNIT_POS as usize;
    let pull = orders[lane * ORDER_LEN + 1];
    let shift = orders[lane * ORDER_LEN] + pull;
    let relaxation = orders[lane * ORDER_LEN + 2];
    let source = orders[lane * ORDER_LEN + SOURCE] as usize;

    let mut own = Array::<f32>::new(width);
    #[unroll]
    for mode in 0..3usize {
        let entries = comptime![shape.dims[mode]];
        let start = comptime![shape.start(mode)] + product * entries;
        #[unroll]
        for entry in entries..width {
            own[entry] = 0.0;
        }
        if source == 0 {
            #[unroll]
            for entry in 0..entries {
                own[entry] = lanes[lane * len + start + entry];
            }
        } else {
            let candidate = CUBE_COUNT_X as usize * ORDER_LEN + (source - 1) * len;
            #[unroll]
            for entry in 0..entries {
                own[entry] = orders[candidate + start + entry];
            }
        }
        write(&mut factors, (mode * rank + product) * quads, &own, 0usize, width);
    }

    // This unit's row of the Gram matrix of the factor that was updated before the last one.
    let mut older = Array::<f32>::new(rank);
    #[unroll]
    for column in 0..rank {
        older[column] = 0.0;
    }
    let mut row = Array::<f32>::new(comptime![rank + width]);
    let mut next = Array::<f32>::new(width);
    let mut last = Array::<f32>::new(width);
    let mut sides = Array::<f32>::new(width);
    let mut error = 0.0f32;
    let mut size = 0.0f32;
    // The first step only fills `older`, and the last two only score.
    let updates = 3 * count as usize;
    for step in 0..updates + 3 {
        sync_cube();
        let mode = (step + 2) % 3;
        let newest = (step + 1) % 3;
        read(&factors, (newest * rank + product) * quads, &mut last, 0usize, width);
        #[unroll]
        for column in 0..rank {
            read(&factors, (newest * rank + column) * quads, &mut next, 0usize, width);
            let newer = dot(&last, &next, width);
            row[column] = older[column] * newer;
            older[column] = newer;
        }
        if step > 0 && step <= updates + 1 {
            read(&factors, (step % 3 * rank + product) * quads, &mut next, 0usize, width);
            read(&factors, (mode * rank + product) * quads, &mut own, 0usize, width);
            contract(&mut sides, &next, &last, mode, comptime![shape.clone()]);
            let next_size = dot(&next, &next, width);
            let last_size = dot(&last, &last, width);
            if step <= updates {
                #[unroll]
                for entry in 0..width {
                    row[rank + entry] = fma(pull, own[entry], sides[entry]);
                }
                let floor = PIVOT_FLOOR * (next_size * last_size + shift);
                let reciprocal =
                    eliminate(&mut row, &mut pivots, shift, floor, rank, comptime![rank + width]);
                #[unroll]
                for entry in 0..width {
                    own[entry] += relaxation * (row[rank + entry] * reciprocal - own[entry]);
                }
                write(&mut factors, (mode * rank + product) * quads, &own, 0usize, width);
            } else {
                // The next step multiplies in the third Gram matrix, which gives `|scheme|^2`.
                #[unroll]
                for column in 0..rank {
                    older[column] = row[column];
                }
                error = -2.0 * dot(&sides, &own, width);
                size = next_size + last_size + dot(&own, &own, width);
            }
        } else if step > 0 {
            #[unroll]
            for column in 0..rank {
                error += row[column];
            }
        }
    }

    #[unroll]
    for mode in 0..3usize {
        let entries = comptime![shape.dims[mode]];
        let start = lane * len + comptime![shape.start(mode)] + product * entries;
        read(&factors, (mode * rank + product) * quads, &mut own, 0usize, entries);
        #[unroll]
        for entry in 0..entries {
            lanes[start + entry] = own[entry];
        }
    }
    sync_cube();
    let mut part = Quad::new(size);
    part[0] = error;
    factors[product] = part;
    sync_cube();
    if product == 0 {
        for other in 1..rank {
            part += factors[other];
        }
        scores[2 * lane] = part[0];
        scores[2 * lane + 1] = part[1];
    }
}

/// Copies the `chosen` lanes, of `len` numbers each, one after another.
#[cube(launch)]
pub fn gather(lanes: &Array<f32>, chosen: &Array<u32>, copies: &mut Array<f32>, len: u32) {
    let from = chosen[CUBE_POS_X as usize] * len;
    for index in range_stepped(UNIT_POS, len, CUBE_DIM) {
        copies[(CUBE_POS_X * len + index) as usize] = lanes[(from + index) as usize];
    }
}
