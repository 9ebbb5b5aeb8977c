//! The least-squares kernel, written once for every vector width and both precisions.
//!
//! With two factors fixed, the best third one solves `(G_a o G_b) X = B`: the G are the Gram
//! matrices of the fixed factors and B is the tensor contracted with them. The genetic fitness is
//! the error that is left, and alternating least squares is this step for each factor in turn.

// Plain index loops unroll reliably; closures might be compiled without the vector instructions.
#![allow(clippy::needless_range_loop)]

use fearless_simd::{Select, Simd, SimdFloat};

use super::Tensor;
use super::batch::{Batch, Controls, Score, Sweeper};
use super::tiles::{self, SIDE, Strip, Tile};

/// For each factor, the two others.
const OTHERS: [[usize; 2]; 3] = [[1, 2], [0, 2], [0, 1]];

/// Single precision under AVX-512.
const MOST_LANES: usize = 16;

/// A lane's number.
pub trait Real: Copy + Into<f64> + Send {
    /// A pivot this much smaller than it began is rounding noise.
    const PIVOT_FLOOR: f64;
    /// A projection is reported only if no pivot is this much smaller than it began.
    const TRUSTED_PIVOT: f64;
    /// Smaller entries become zero, so that their products are never slow subnormal numbers.
    const NEGLIGIBLE: f64;

    fn from_f64(value: f64) -> Self;
}

impl Real for f32 {
    const PIVOT_FLOOR: f64 = 1e-6;
    const TRUSTED_PIVOT: f64 = 1e-2;
    const NEGLIGIBLE: f64 = 1e-8;

    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    const PIVOT_FLOOR: f64 = 1e-12;
    const TRUSTED_PIVOT: f64 = Self::PIVOT_FLOOR;
    const NEGLIGIBLE: f64 = 1e-50;

    fn from_f64(value: f64) -> Self {
        value
    }
}

/// A term as one factor sees it: the entries of the two others, and the coefficient.
type Link<E> = (usize, usize, E);

pub struct Kernel<S: Simd, V: SimdFloat<S>> {
    simd: S,
    dims: [usize; 3],
    rank: usize,
    /// Panels of three products; those past the rank are zero.
    panels: usize,
    norm_squared: f64,
    /// For each factor and each of its entries, the terms that have that entry.
    links: [Vec<Vec<Link<V::Element>>>; 3],
    /// For each factor, panel after panel, one strip per entry.
    factors: [Vec<Strip<V>>; 3],
    grams: [Vec<Tile<V>>; 3],
    grams_are_current: bool,
    /// The normal equations' matrix, and under it one row of the right-hand side per entry.
    system: Vec<Tile<V>>,
    ridge: V,
    pull: V,
    relaxation: V,
    snap: [V; 3],
    clamp: [V; 3],
    scores: Vec<Score>,
}

impl<S: Simd, V: SimdFloat<S, Element: Real>> Kernel<S, V> {
    pub fn new(simd: S, tensor: &Tensor, rank: usize) -> Self {
        let (dims, panels) = (tensor.dims(), rank.div_ceil(SIDE));
        let zero = V::splat(simd, Real::from_f64(0.0));
        let links = [0, 1, 2].map(|mode| {
            let [first, second] = OTHERS[mode];
            let mut links = vec![Vec::new(); dims[mode]];
            for (index, value) in &tensor.terms {
                links[index[mode]].push((index[first], index[second], Real::from_f64(*value)));
            }
            links
        });
        let tiles = |rows: usize| vec![[[zero; SIDE]; SIDE]; rows * panels];
        let longest = dims.into_iter().max().unwrap_or(0);
        let mut kernel = Self {
            simd,
            dims,
            rank,
            panels,
            norm_squared: tensor.norm_squared(),
            links,
            factors: dims.map(|len| vec![[zero; SIDE]; panels * len]),
            grams: [panels; 3].map(tiles),
            grams_are_current: false,
            system: tiles(panels + longest.div_ceil(SIDE)),
            ridge: zero,
            pull: zero,
            relaxation: zero,
            snap: [zero; 3],
            clamp: [zero; 3],
            scores: vec![Score::default(); V::LEN],
        };
        (0..V::LEN).for_each(|lane| kernel.control(lane, &Controls::PLAIN));
        kernel
    }

    #[inline(always)]
    fn splat(&self, value: f64) -> V {
        V::splat(self.simd, Real::from_f64(value))
    }

    #[inline(always)]
    fn refresh_gram(&mut self, mode: usize) {
        let (len, zero) = (self.dims[mode], [[self.splat(0.0); SIDE]; SIDE]);
        let factor = &self.factors[mode];
        let rows = factor.chunks_exact(len).zip(self.grams[mode].chunks_exact_mut(self.panels));
        for (block, (left, tiles)) in rows.enumerate() {
            for (right, tile) in factor.chunks_exact(len).zip(&mut tiles[..=block]) {
                *tile = tiles::add_product::<false, S, V>(zero, left, right);
            }
        }
    }

    /// Loads U and V of all lanes together, so that whole vectors are stored.
    #[inline(always)]
    fn interleave(&mut self, genomes: &[Vec<f64>]) {
        let genome_len = self.rank * (self.dims[0] + self.dims[1]);
        let mut sources = [&genomes[0][..genome_len]; MOST_LANES];
        for lane in 0..V::LEN {
            sources[lane] = &genomes[lane.min(genomes.len() - 1)][..genome_len];
        }
        let mut gene = 0;
        for (factor, len) in self.factors[..2].iter_mut().zip(self.dims) {
            for product in 0..self.rank {
                for strip in &mut factor[product / SIDE * len..][..len] {
                    let mut values = strip[0];
                    for lane in 0..V::LEN {
                        values[lane] = Real::from_f64(sources[lane][gene]);
                    }
                    strip[product % SIDE] = values;
                    gene += 1;
                }
            }
        }
        self.grams_are_current = false;
    }

    /// Writes the matrix of the normal equations for `mode`, without penalties. If the Gram
    /// matrices are `FRESH`, they are computed on the way and not kept, which spares the cache.
    #[inline(always)]
    fn assemble_matrix<const FRESH: bool>(&mut self, mode: usize) {
        let ([first, second], width) = (OTHERS[mode], self.panels);
        let (zero, one) = ([[self.splat(0.0); SIDE]; SIDE], self.splat(1.0));
        let (len, other_len) = (self.dims[first], self.dims[second]);
        for block in 0..width {
            for earlier in 0..=block {
                let at = block * width + earlier;
                let (left, right);
                if FRESH {
                    let (factor, other) = (&self.factors[first], &self.factors[second]);
                    let (rows, columns) =
                        (&factor[block * len..][..len], &factor[earlier * len..][..len]);
                    left = tiles::add_product::<false, S, V>(zero, rows, columns);
                    let rows = &other[block * other_len..][..other_len];
                    right = tiles::add_product::<false, S, V>(
                        zero,
                        rows,
                        &other[earlier * other_len..][..other_len],
                    );
                } else {
                    (left, right) = (self.grams[first][at], self.grams[second][at]);
                }
                let tile = &mut self.system[at];
                for column in 0..SIDE {
                    for row in 0..SIDE {
                        tile[column][row] = left[column][row] * right[column][row];
                    }
                }
            }
        }
        for padding in self.rank - (width - 1) * SIDE..SIDE {
            self.system[width * width - 1][padding][padding] = one;
        }
    }

    /// Writes the right-hand sides for `mode` under the matrix; gives the system's number of tiles.
    #[inline(always)]
    fn assemble_sides(&mut self, mode: usize) -> usize {
        let ([first, second], width, zero) = (OTHERS[mode], self.panels, self.splat(0.0));
        let used = (width + self.dims[mode].div_ceil(SIDE)) * width;
        let sides = &mut self.system[width * width..used];
        let lefts = self.factors[first].chunks_exact(self.dims[first]);
        let rights = self.factors[second].chunks_exact(self.dims[second]);
        for (block, (left, right)) in lefts.zip(rights).enumerate() {
            for (links, tiles) in self.links[mode].chunks(SIDE).zip(sides.chunks_exact_mut(width)) {
                let tile = &mut tiles[block];
                for row in 0..SIDE {
                    let mut sum = [zero; SIDE];
                    for &(i, j, value) in links.get(row).map_or(&[][..], Vec::as_slice) {
                        let (left, right) = (&left[i], &right[j]);
                        for product in 0..SIDE {
                            sum[product] =
                                (left[product] * value).mul_add(right[product], sum[product]);
                        }
                    }
                    for product in 0..SIDE {
                        tile[product][row] = sum[product];
                    }
                }
            }
        }
        used
    }

    #[inline(always)]
    fn update(&mut self, mode: usize) {
        self.assemble_matrix::<false>(mode);
        let used = self.assemble_sides(mode);
        let (width, len) = (self.panels, self.dims[mode]);
        let floor = self.splat(V::Element::PIVOT_FLOOR);
        let (zero, negligible) = (self.splat(0.0), self.splat(V::Element::NEGLIGIBLE));
        let (snap, clamp, pull) = (self.snap[mode], self.clamp[mode], self.pull);
        let (system, factor) = (&mut self.system[..used], &mut self.factors[mode]);

        for (block, strips) in factor.chunks_exact(len).enumerate() {
            for product in 0..SIDE {
                system[block * width + block][product][product] += self.ridge + pull;
            }
            for (group, strips) in strips.chunks(SIDE).enumerate() {
                let tile = &mut system[(width + group) * width + block];
                for (row, strip) in strips.iter().enumerate() {
                    for product in 0..SIDE {
                        let value = strip[product].min(clamp).max(-clamp);
                        let nearest = value.round_ties_even();
                        let anchor = (value - nearest).abs().simd_lt(snap).select(nearest, value);
                        tile[product][row] = anchor.mul_add(pull, tile[product][row]);
                    }
                }
            }
        }
        tiles::factor(system, width, floor);
        tiles::back_substitute(system, width);
        for (block, strips) in factor.chunks_exact_mut(len).enumerate() {
            for (group, strips) in strips.chunks_mut(SIDE).enumerate() {
                let tile = &system[(width + group) * width + block];
                for (row, strip) in strips.iter_mut().enumerate() {
                    for product in 0..SIDE {
                        let old = strip[product];
                        let new = (tile[product][row] - old).mul_add(self.relaxation, old);
                        strip[product] = new.abs().simd_gt(negligible).select(new, zero);
                    }
                }
            }
        }
        self.refresh_gram(mode);
    }

    /// The error is `|T|^2 - 2 <T, scheme> + |scheme|^2`, and the Gram matrices give the last.
    #[inline(always)]
    fn score(&mut self) {
        let (zero, width) = (self.splat(0.0), self.panels);
        let (mut sums, mut size) = ([zero; SIDE], zero);
        let [u_gram, v_gram, w_gram] = &self.grams;
        for block in 0..width {
            for at in block * width..block * width + block {
                let (u, v, w) = (&u_gram[at], &v_gram[at], &w_gram[at]);
                for column in 0..SIDE {
                    for row in 0..SIDE {
                        sums[row] =
                            (u[column][row] * v[column][row]).mul_add(w[column][row], sums[row]);
                    }
                }
            }
            let at = block * width + block;
            let (u, v, w) = (&u_gram[at], &v_gram[at], &w_gram[at]);
            for column in 0..SIDE {
                size += u[column][column] + v[column][column] + w[column][column];
                for row in 0..SIDE {
                    sums[row] += u[column][row] * v[column][row] * w[column][row] * self.splat(0.5);
                }
            }
            let u = &self.factors[0][block * self.dims[0]..];
            let v = &self.factors[1][block * self.dims[1]..];
            for (links, w) in self.links[2].iter().zip(&self.factors[2][block * self.dims[2]..]) {
                for &(i, j, value) in links {
                    for product in 0..SIDE {
                        sums[product] -= u[i][product] * v[j][product] * w[product] * value;
                    }
                }
            }
        }
        let half = sums[0] + sums[1] + sums[2];
        for (lane, score) in self.scores.iter_mut().enumerate() {
            let error = self.norm_squared + 2.0 * half[lane].into();
            *score = Score { error: error.abs(), size: size[lane].into() };
        }
    }

    /// With `G = L L^T`, the best W leaves the error `|T|^2 - |L^-1 B|^2`.
    #[inline(always)]
    fn score_projection(&mut self) {
        self.assemble_matrix::<true>(2);
        let used = self.assemble_sides(2);
        let (floor, width) = (self.splat(V::Element::TRUSTED_PIVOT), self.panels);
        let margin = tiles::factor(&mut self.system[..used], width, floor);
        let mut sums = [self.splat(0.0); SIDE];
        for strip in self.system[width * width..used].as_flattened() {
            for row in 0..SIDE {
                sums[row] = strip[row].mul_add(strip[row], sums[row]);
            }
        }
        let explained = sums[0] + sums[1] + sums[2];
        for (lane, score) in self.scores.iter_mut().enumerate() {
            let error = (self.norm_squared - explained[lane].into()).abs();
            let regular = margin[lane].into() > 0.0 && error.is_finite();
            score.error = if regular { error } else { f64::INFINITY };
        }
    }
}

impl<S: Simd, V: SimdFloat<S, Element: Real>> Sweeper for Kernel<S, V> {
    fn lanes(&self) -> usize {
        V::LEN
    }

    fn load(&mut self, lane: usize, mut values: &[f64]) {
        assert!(lane < V::LEN);
        for (factor, len) in self.factors.iter_mut().zip(self.dims) {
            let rows = values.split_off(..self.rank * len).expect("the candidate is whole");
            for (product, row) in rows.chunks_exact(len).enumerate() {
                for (strip, value) in factor[product / SIDE * len..].iter_mut().zip(row) {
                    strip[product % SIDE][lane] = Real::from_f64(*value);
                }
            }
        }
        self.grams_are_current = false;
    }

    fn store(&self, lane: usize, mut values: &mut [f64]) {
        assert!(lane < V::LEN);
        for (factor, len) in self.factors.iter().zip(self.dims) {
            let rows = values.split_off_mut(..self.rank * len).expect("the candidate is whole");
            for (product, row) in rows.chunks_exact_mut(len).enumerate() {
                for (strip, value) in factor[product / SIDE * len..].iter().zip(row) {
                    *value = strip[product % SIDE][lane].into();
                }
            }
        }
    }

    fn control(&mut self, lane: usize, controls: &Controls) {
        self.ridge[lane] = Real::from_f64(controls.ridge);
        self.pull[lane] = Real::from_f64(controls.pull);
        self.relaxation[lane] = Real::from_f64(controls.relaxation);
        for mode in 0..3 {
            self.snap[mode][lane] = Real::from_f64(controls.snap[mode]);
            self.clamp[mode][lane] = Real::from_f64(controls.clamp[mode]);
        }
    }

    fn sweep(&mut self, count: usize) -> &[Score] {
        self.simd.vectorize(
            #[inline(always)]
            || {
                if !self.grams_are_current {
                    // U is updated first, which needs only the other two.
                    for mode in 1..3 {
                        self.refresh_gram(mode);
                    }
                }
                for step in 0..3 * count {
                    self.update(step % 3);
                }
                self.grams_are_current = count > 0;
                self.score();
            },
        );
        &self.scores
    }
}

impl<S: Simd, V: SimdFloat<S, Element: Real>> Batch for Kernel<S, V> {
    fn project(&mut self, genomes: &[Vec<f64>]) -> &[Score] {
        self.simd.vectorize(
            #[inline(always)]
            || {
                self.interleave(genomes);
                self.score_projection();
            },
        );
        &self.scores[..genomes.len()]
    }

    fn fit_outputs(&mut self) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for mode in 0..2 {
                    self.refresh_gram(mode);
                }
                self.update(2);
            },
        );
    }
}
