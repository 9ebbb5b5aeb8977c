//! Alternating least squares with one cube for each candidate and one unit for each product.
//!
//! A unit keeps its product's row of the normal equations in registers, so every loop over a row
//! is unrolled. The three factors take turns in one copy of that code, padded to the longest.

use cubecl::prelude::*;

use super::row::{Quad, Row};

/// The numbers in a lane's order: its ridge, pull and relaxation, and then its source.
pub const ORDER_LEN: usize = 4;
/// Where an order says which new candidate to start from, counting from 1, or 0 to go on.
pub const SOURCE: usize = 3;
/// A pivot this much smaller than it began is rounding noise.
const PIVOT_FLOOR: f32 = 1e-6;
/// Elimination is unrolled into about this many quads of work for each of four pivots. More code
/// would skip more finished columns, but compile slowly and overflow the instruction cache.
const UNROLLED_QUADS: usize = 80;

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

/// Sets the first entries of `row` to the tensor contracted with one product's rows of the two
/// factors that follow `mode`.
#[cube]
fn contract(row: &mut Row, next: &Row, last: &Row, mode: usize, #[comptime] shape: Shape) {
    #[unroll]
    for entry in 0..comptime![shape.width()] {
        row.set(entry, 0.0);
    }
    #[unroll]
    for case in 0..3usize {
        if mode == case {
            #[unroll]
            for term in 0..comptime![shape.terms.len()] {
                let own = comptime![shape.terms[term].0[case]];
                let first = next.get(comptime![shape.terms[term].0[(case + 1) % 3]]);
                let second = last.get(comptime![shape.terms[term].0[(case + 2) % 3]]);
                let value = f32::new(comptime![f32::from_bits(shape.terms[term].1)]);
                row.set(own, fma(first * value, second, row.get(own)));
            }
        }
    }
}

/// Gauss-Jordan elimination, where `row` is this unit's row of the right side and then of the
/// matrix, and `shift` is still to be added to the diagonal. Gives the reciprocal of its pivot.
///
/// After every four pivots the matrix moves four columns to the left, so that one stage's code can
/// run several times. Each stage has a shorter row than the last.
#[cube]
fn eliminate(
    row: &mut Row,
    pivots: &mut SharedMemory<Quad>,
    shift: f32,
    floor: f32,
    #[comptime] rank: usize,
    #[comptime] width: usize,
) -> f32 {
    let quads = comptime![(rank + width).div_ceil(4)];
    let span = comptime![4 * rank.div_ceil(4).div_ceil((UNROLLED_QUADS / quads).max(1))];
    let mut pivot_row = Row::zeros(comptime![width + rank]);
    let mut reciprocal = 0.0f32;
    #[unroll]
    for stage in 0..comptime![rank.div_ceil(span)] {
        let len = comptime![width + rank - stage * span];
        let end = comptime![rank.min((stage + 1) * span)];
        for group in comptime![stage * span / 4]..comptime![end.div_ceil(4)] {
            #[unroll]
            for part in 0..comptime![(len - width).min(4)] {
                let (pivot, column) = (4 * group + part, comptime![width + part]);
                if pivot < rank {
                    // With two rows in turn, one barrier for each pivot is enough.
                    let at = comptime![part % 2 * quads];
                    let mut weight = row.get(column);
                    if UNIT_POS as usize == pivot {
                        let root = max(weight + shift, floor).inverse_sqrt();
                        reciprocal = root * root;
                        row.set(column, reciprocal);
                        row.write(pivots, at, len);
                        weight = 0.0;
                    }
                    sync_cube();
                    pivot_row.read(pivots, at, len);
                    let factor = -weight * pivot_row.get(column);
                    #[unroll]
                    for other in 0..len {
                        if comptime![other < width || other > width + part] {
                            row.set(other, fma(factor, pivot_row.get(other), row.get(other)));
                        }
                    }
                }
            }
            #[unroll]
            for column in comptime![width + 4]..len {
                row.set(comptime![column - 4], row.get(column));
            }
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

    #[unroll]
    for mode in 0..3usize {
        let entries = comptime![shape.dims[mode]];
        let start = comptime![shape.start(mode)] + product * entries;
        let mut padded = Row::zeros(width);
        if source == 0 {
            #[unroll]
            for entry in 0..entries {
                padded.set(entry, lanes[lane * len + start + entry]);
            }
        } else {
            let candidate = CUBE_COUNT_X as usize * ORDER_LEN + (source - 1) * len;
            #[unroll]
            for entry in 0..entries {
                padded.set(entry, orders[candidate + start + entry]);
            }
        }
        padded.write(&mut factors, (mode * rank + product) * quads, width);
    }

    // This unit's row of the Gram matrix of the factor that was updated before the last one.
    let mut older = Row::zeros(rank);
    let mut row = Row::zeros(comptime![width + rank]);
    let (mut own, mut next, mut last) = (Row::zeros(width), Row::zeros(width), Row::zeros(width));
    let mut error = 0.0f32;
    let mut size = 0.0f32;
    // The first step only fills `older`, and the last two only score.
    let updates = 3 * count as usize;
    for step in 0..updates + 3 {
        sync_cube();
        let mode = (step + 2) % 3;
        let newest = (step + 1) % 3;
        last.read(&factors, (newest * rank + product) * quads, width);
        #[unroll]
        for column in 0..rank {
            next.read(&factors, (newest * rank + column) * quads, width);
            let newer = last.dot(&next);
            row.set(comptime![width + column], older.get(column) * newer);
            older.set(column, newer);
        }
        if step > 0 && step <= updates + 1 {
            next.read(&factors, (step % 3 * rank + product) * quads, width);
            own.read(&factors, (mode * rank + product) * quads, width);
            contract(&mut row, &next, &last, mode, comptime![shape.clone()]);
            let (next_size, last_size) = (next.dot(&next), last.dot(&last));
            if step <= updates {
                #[unroll]
                for entry in 0..width {
                    row.set(entry, fma(pull, own.get(entry), row.get(entry)));
                }
                let floor = PIVOT_FLOOR * (next_size * last_size + shift);
                let reciprocal = eliminate(&mut row, &mut pivots, shift, floor, rank, width);
                // Reading it again frees its registers during the elimination.
                own.read(&factors, (mode * rank + product) * quads, width);
                #[unroll]
                for entry in 0..width {
                    let change = row.get(entry) * reciprocal - own.get(entry);
                    own.set(entry, fma(relaxation, change, own.get(entry)));
                }
                own.write(&mut factors, (mode * rank + product) * quads, width);
            } else {
                // The next step multiplies in the third Gram matrix, which gives `|scheme|^2`.
                #[unroll]
                for column in 0..rank {
                    older.set(column, row.get(comptime![width + column]));
                }
                error = -2.0 * own.dot(&row);
                size = next_size + last_size + own.dot(&own);
            }
        } else if step > 0 {
            #[unroll]
            for column in 0..rank {
                error += row.get(comptime![width + column]);
            }
        }
    }

    #[unroll]
    for mode in 0..3usize {
        let entries = comptime![shape.dims[mode]];
        let start = lane * len + comptime![shape.start(mode)] + product * entries;
        own.read(&factors, (mode * rank + product) * quads, entries);
        #[unroll]
        for entry in 0..entries {
            lanes[start + entry] = own.get(entry);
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
