//! The Levenberg-Marquardt method, in double precision.
//!
//! `J^T J` follows from the Gram matrices. A step with few unknowns is solved by Cholesky's method.
//! With many, conjugate gradients apply the matrix without forming it.

use faer::linalg::matmul::matmul;
use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Accum, Col, ColRef, Mat, MatMut, MatRef, Par, Side, unzip, zip};
use fewmul_core::SOLVED_ERROR;
use itertools::iproduct;

use super::{Factors, Tensor};

/// An error this small is zero but for rounding.
pub const CONVERGED: f64 = 1e-22;

/// Conjugate gradients stop once the squared gradient has fallen to this share.
const INNER_TOLERANCE: f64 = 1e-3;
const INNER_STEPS: usize = 100;
/// With less damping, rounding noise would drive long steps along the family of solutions.
const LEAST_DAMPING: f64 = 1e-8;

/// What to minimise, and for how long.
#[derive(Clone, Copy, Debug)]
pub struct Fit<'a> {
    /// The weight of the squared entries, added to the error.
    pub ridge: f64,
    /// Positions in `Factors::values` that must not move.
    pub pinned: &'a [usize],
    /// The error at which to stop.
    pub tolerance: f64,
    /// The most steps to take.
    pub steps: usize,
    /// The most unknowns for which Cholesky's method is used. It copes with poor conditioning.
    pub direct_up_to: usize,
    /// The fit gives up when three steps leave more than this share of the objective.
    pub least_progress: f64,
}

impl Fit<'_> {
    /// Converges to a solution nearby, or soon gives up.
    pub const FINISH: Fit<'static> = Fit {
        ridge: 0.0,
        pinned: &[],
        tolerance: CONVERGED,
        steps: 40,
        direct_up_to: 200,
        least_progress: 0.5,
    };

    /// The same, but only as far as floating point's target, with a margin.
    pub const SOLVE: Fit<'static> = Fit { tolerance: SOLVED_ERROR / 100.0, ..Fit::FINISH };
}

/// Improves `factors` and gives their error. Adds its work to `effort`.
pub fn minimise(tensor: &Tensor, factors: &mut Factors, fit: &Fit, effort: &mut u64) -> f64 {
    let objective = |error: f64, at: &Factors| error + fit.ridge * dot(&at.values, &at.values);
    let mut error = squared_error(tensor, factors, effort);
    let mut history = vec![objective(error, factors)];
    let mut caution = 0.3;
    while error > fit.tolerance && history.len() <= fit.steps {
        let current = history[history.len() - 1];
        if history.len() > 3 && current > fit.least_progress * history[history.len() - 4] {
            break;
        }
        // Damping in proportion to the residual converges fast although solutions are not isolated.
        let damping = (caution * error.sqrt()).max(LEAST_DAMPING);
        let Some(mut model) = Model::new(factors, fit, damping) else { break };
        let downhill = model.downhill(tensor);
        let step = if downhill.len() - fit.pinned.len() <= fit.direct_up_to {
            model.solve_directly(&downhill, effort)
        } else {
            model.solve_iteratively(downhill, effort)
        };
        let mut trial = factors.clone();
        trial.values.iter_mut().zip(&step).for_each(|(value, change)| *value += change);
        let trial_error = squared_error(tensor, &trial, effort);
        let reached = objective(trial_error, &trial);
        if reached < current {
            (*factors, error, caution) = (trial, trial_error, caution / 3.0);
        } else {
            caution = 10.0 * damping / error.sqrt();
        }
        history.push(reached.min(current));
    }
    error
}

/// The sum of the squared residuals, computed directly and so accurate near zero.
pub fn squared_error(tensor: &Tensor, factors: &Factors, effort: &mut u64) -> f64 {
    let ([a_len, b_len, c_len], rank) = (factors.dims, factors.rank);
    let [u, v, w] = [0, 1, 2].map(|mode| view(factors, &factors.values, mode));
    let products =
        Mat::from_fn(a_len * b_len, rank, |at, t| u[(at / b_len, t)] * v[(at % b_len, t)]);
    let mut residual = Mat::zeros(a_len * b_len, c_len);
    multiply(residual.as_mut(), Accum::Replace, products.as_ref(), w.transpose());
    for ([i, j, k], value) in &tensor.terms {
        residual[(i * b_len + j, *k)] -= value;
    }
    *effort += (a_len * b_len * rank * (c_len + 24) / 8 + 500) as u64;
    residual.squared_norm_l2()
}

/// One factor's part of a vector of unknowns, with one column per product.
fn view<'a>(shape: &Factors, values: &'a [f64], mode: usize) -> MatRef<'a, f64> {
    MatRef::from_column_major_slice(&values[shape.range(mode)], shape.dims[mode], shape.rank)
}

fn view_mut<'a>(shape: &Factors, values: &'a mut [f64], mode: usize) -> MatMut<'a, f64> {
    let values = &mut values[shape.range(mode)];
    MatMut::from_column_major_slice_mut(values, shape.dims[mode], shape.rank)
}

/// Vectorised, since these vectors are long.
fn dot(left: &[f64], right: &[f64]) -> f64 {
    ColRef::from_slice(left).transpose() * ColRef::from_slice(right)
}

fn multiply(into: MatMut<f64>, accum: Accum, left: MatRef<f64>, right: MatRef<f64>) {
    matmul(into, accum, left, right, 1.0, Par::Seq);
}

/// The damped Gauss-Newton model of the objective at one point.
struct Model<'a> {
    at: &'a Factors,
    fit: &'a Fit<'a>,
    damping: f64,
    grams: [Mat<f64>; 3],
    /// The matrix's diagonal blocks, which are those of alternating least squares.
    blocks: [Mat<f64>; 3],
    inverses: [Mat<f64>; 3],
    overlaps: [Mat<f64>; 3],
    coupling: Mat<f64>,
}

impl<'a> Model<'a> {
    fn new(at: &'a Factors, fit: &'a Fit, damping: f64) -> Option<Self> {
        let square = || Mat::zeros(at.rank, at.rank);
        let grams = [0, 1, 2].map(|mode| {
            let (mut gram, factor) = (square(), view(at, &at.values, mode));
            multiply(gram.as_mut(), Accum::Replace, factor.transpose(), factor);
            gram
        });
        let blocks = [0, 1, 2].map(|mode| {
            let (first, second) = (&grams[(mode + 1) % 3], &grams[(mode + 2) % 3]);
            let mut block = zip!(first, second).map(|unzip!(x, y)| x * y);
            (0..at.rank).for_each(|t| block[(t, t)] += fit.ridge + damping);
            block
        });
        let [u, v, w] = blocks.each_ref().map(|block| Some(block.llt(Side::Lower).ok()?.inverse()));
        let (inverses, overlaps) = ([u?, v?, w?], [(); 3].map(|()| square()));
        Some(Self { at, fit, damping, grams, blocks, inverses, overlaps, coupling: square() })
    }

    /// Half the objective's gradient, negated.
    fn downhill(&self, tensor: &Tensor) -> Vec<f64> {
        let at = self.at;
        let mut result = vec![0.0; at.values.len()];
        let factors = [0, 1, 2].map(|mode| view(at, &at.values, mode));
        for mode in 0..3 {
            let (first, second) = ((mode + 1) % 3, (mode + 2) % 3);
            let mut part = view_mut(at, &mut result, mode);
            multiply(part.as_mut(), Accum::Replace, factors[mode], self.blocks[mode].as_ref());
            zip!(&mut part, factors[mode])
                .for_each(|unzip!(out, x)| *out = self.damping * x - *out);
            for t in 0..at.rank {
                let (left, right) = (at.row(first, t), at.row(second, t));
                for (index, value) in &tensor.terms {
                    part[(index[mode], t)] += value * left[index[first]] * right[index[second]];
                }
            }
        }
        self.hold_pins(&mut result);
        result
    }

    fn hold_pins(&self, vector: &mut [f64]) {
        self.fit.pinned.iter().for_each(|&position| vector[position] = 0.0);
    }

    fn apply(&mut self, vector: &[f64], result: &mut [f64]) {
        let at = self.at;
        for (mode, overlap) in self.overlaps.iter_mut().enumerate() {
            let (change, factor) = (view(at, vector, mode), view(at, &at.values, mode));
            multiply(overlap.as_mut(), Accum::Replace, change.transpose(), factor);
        }
        for mode in 0..3 {
            let (first, second) = ((mode + 1) % 3, (mode + 2) % 3);
            let (overlaps, grams) = (&self.overlaps, &self.grams);
            zip!(
                &mut self.coupling,
                &overlaps[first],
                &grams[second],
                &overlaps[second],
                &grams[first]
            )
            .for_each(|unzip!(out, a, b, c, d)| *out = a * b + c * d);
            let mut part = view_mut(at, result, mode);
            multiply(
                part.as_mut(),
                Accum::Replace,
                view(at, vector, mode),
                self.blocks[mode].as_ref(),
            );
            multiply(part, Accum::Add, view(at, &at.values, mode), self.coupling.as_ref());
        }
        self.hold_pins(result);
    }

    fn precondition(&self, vector: &[f64], result: &mut [f64]) {
        for (mode, inverse) in self.inverses.iter().enumerate() {
            let part = view_mut(self.at, result, mode);
            multiply(part, Accum::Replace, view(self.at, vector, mode), inverse.as_ref());
        }
        self.hold_pins(result);
    }

    /// The step for which the model's matrix gives `downhill`; no step if it is not definite.
    fn solve_directly(&self, downhill: &[f64], effort: &mut u64) -> Vec<f64> {
        let at = self.at;
        let mut is_free = vec![1.0; downhill.len()];
        self.hold_pins(&mut is_free);
        let places = (0..3).flat_map(|mode| iproduct!([mode], 0..at.rank, 0..at.dims[mode]));
        let free: Vec<_> =
            places.enumerate().filter(|(position, _)| is_free[*position] != 0.0).collect();
        let factors = [0, 1, 2].map(|mode| view(at, &at.values, mode));
        let mut matrix = Mat::zeros(free.len(), free.len());
        for (column, &(_, (mode, t, i))) in free.iter().enumerate() {
            let entries = matrix.col_as_slice_mut(column).iter_mut().zip(&free).skip(column);
            for (entry, &(_, (other, s, j))) in entries {
                if other != mode {
                    *entry = self.grams[3 - mode - other][(s, t)]
                        * factors[mode][(i, s)]
                        * factors[other][(j, t)];
                } else if i == j {
                    *entry = self.blocks[mode][(s, t)];
                }
            }
        }
        *effort += (free.len().pow(2) * (free.len() + 400) / 100 + 3000) as u64;
        let mut step = vec![0.0; downhill.len()];
        if let Ok(cholesky) = matrix.llt(Side::Lower) {
            let solution = cholesky.solve(Col::from_fn(free.len(), |row| downhill[free[row].0]));
            free.iter().zip(solution.iter()).for_each(|((position, _), x)| step[*position] = *x);
        }
        step
    }

    /// The step for which the model's matrix gives `residual`, roughly.
    fn solve_iteratively(&mut self, mut residual: Vec<f64>, effort: &mut u64) -> Vec<f64> {
        let (len, rank) = (residual.len(), self.at.rank);
        let [mut step, mut direction, mut scratch] = [(); 3].map(|()| vec![0.0; len]);
        self.precondition(&residual, &mut direction);
        let mut size = dot(&residual, &direction);
        let enough = INNER_TOLERANCE * size;
        let iteration_effort = (len * rank * 2 / 3 + 1500) as u64;
        *effort += 4 * iteration_effort + (rank * rank * rank) as u64;
        for _ in 0..INNER_STEPS {
            self.apply(&direction, &mut scratch);
            let length = size / dot(&direction, &scratch);
            if !(length.is_finite() && length > 0.0) {
                break;
            }
            step.iter_mut().zip(&direction).for_each(|(x, along)| *x += length * along);
            residual.iter_mut().zip(&scratch).for_each(|(x, along)| *x -= length * along);
            self.precondition(&residual, &mut scratch);
            let previous = std::mem::replace(&mut size, dot(&residual, &scratch));
            *effort += iteration_effort;
            if size <= enough {
                break;
            }
            direction.iter_mut().zip(&scratch).for_each(|(x, new)| *x = new + size / previous * *x);
        }
        step
    }
}

#[cfg(test)]
mod tests {
    use fewmul_driver::Seed;

    use super::*;

    #[test]
    fn both_solvers_repair_a_disturbed_solution_and_leave_the_pins() {
        let mut tensor = Tensor::scaled(&"2x2x3".parse().unwrap(), 5).unwrap();
        let [a_len, b_len, c_len] = tensor.dims();
        for (seed, direct_up_to) in iproduct!(1..=5, [0, usize::MAX]) {
            let rng = &mut Seed(seed).rng();
            let [mut factors, mut noise] =
                [1.0, 0.05].map(|size| Factors::random(tensor.dims(), 5, size, rng));
            let planted = |index: [usize; 3]| {
                let product =
                    |t| (0..3).map(|mode| factors.row(mode, t)[index[mode]]).product::<f64>();
                (index, (0..5).map(product).sum())
            };
            tensor.terms =
                iproduct!(0..a_len, 0..b_len, 0..c_len).map(Into::into).map(planted).collect();
            (noise.values[0], noise.values[5]) = (0.0, 0.0);
            factors.values.iter_mut().zip(noise.values).for_each(|(value, shift)| *value += shift);
            let before = factors.clone();
            let fit = Fit { pinned: &[0, 5], direct_up_to, ..Fit::FINISH };
            let error = minimise(&tensor, &mut factors, &fit, &mut 0);
            assert!(error <= CONVERGED, "seed {seed}, direct up to {direct_up_to}: {error:e}");
            assert_eq!(
                [factors.values[0], factors.values[5]],
                [before.values[0], before.values[5]]
            );
        }
    }
}
