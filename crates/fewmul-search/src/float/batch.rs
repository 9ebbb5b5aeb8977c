//! Least squares on many candidates at once: the interface, whatever hardware is behind it.

use fearless_simd::{Level, Simd, dispatch};

use super::Tensor;
use super::kernel::Kernel;

/// How one candidate's sweeps behave. Each update of a factor X minimises
/// `error + ridge |X|^2 + pull |X - anchor|^2`, where the anchor is derived from X as it was.
#[derive(Clone, Copy, Debug)]
pub struct Controls {
    /// The weight of the squared entries.
    pub ridge: f64,
    /// The weight of the distance from the anchor.
    pub pull: f64,
    /// The share of the way to that minimum that is taken; above 1 it overshoots.
    pub relaxation: f64,
    /// For U, V and W: an entry this near to an integer is anchored there, others at themselves.
    pub snap: [f64; 3],
    /// For U, V and W: the largest magnitude of an anchor.
    pub clamp: [f64; 3],
}

impl Controls {
    /// Exact least squares, with no penalty.
    pub const PLAIN: Self =
        Self { ridge: 0.0, pull: 0.0, relaxation: 1.0, snap: [0.0; 3], clamp: [1e30; 3] };
}

/// How good one candidate is. The error comes from a difference, so it is noise near zero.
#[derive(Clone, Copy, Debug, Default)]
pub struct Score {
    /// The sum of the squared residuals.
    pub error: f64,
    /// The sum of the squared entries of U, V and W.
    pub size: f64,
}

/// A fixed number of candidates of one shape, one in each lane.
pub trait Sweeper: Send {
    /// The number of lanes.
    fn lanes(&self) -> usize;

    /// Puts U, V and W into a lane.
    fn load(&mut self, lane: usize, values: &[f64]);

    /// Makes these lanes ready to be stored, until the next sweep or fetch.
    fn fetch(&mut self, _lanes: &[usize]) {}

    /// Copies U, V and W out of a lane that has been fetched.
    fn store(&self, lane: usize, values: &mut [f64]);

    /// Sets how a lane's sweeps behave.
    fn control(&mut self, lane: usize, controls: &Controls);

    /// Updates U, V and W in turn, `count` times, and scores each lane. A device that has failed
    /// gives no scores.
    fn sweep(&mut self, count: usize) -> &[Score];

    /// How many nominal cores it does the work of.
    fn cores(&self) -> f64 {
        1.0
    }
}

/// A sweeper on the processor, which can also fit W alone.
pub trait Batch: Sweeper {
    /// Puts a genome, U and then V, into each of the first lanes, and gives its error with the
    /// best W: infinite if its products are too nearly dependent for the batch's precision.
    fn project(&mut self, genomes: &[Vec<f64>]) -> &[Score];

    /// Updates W alone.
    fn fit_outputs(&mut self);
}

/// The width of a float.
#[derive(Clone, Copy, Debug)]
pub enum Precision {
    Single,
    Double,
}

/// A batch on this processor's widest vectors.
pub fn new(tensor: &Tensor, rank: usize, precision: Precision) -> Box<dyn Batch> {
    with_level(crate::simd::level(), tensor, rank, precision)
}

/// What the searches sweep with if they have no device.
pub fn on_processor(tensor: &Tensor, rank: usize) -> Box<dyn Sweeper> {
    new(tensor, rank, Precision::Single)
}

fn with_level(level: Level, tensor: &Tensor, rank: usize, precision: Precision) -> Box<dyn Batch> {
    fn build<S: Simd>(simd: S, tensor: &Tensor, rank: usize, of: Precision) -> Box<dyn Batch> {
        match of {
            Precision::Single => Box::new(Kernel::<S, S::f32s>::new(simd, tensor, rank)),
            Precision::Double => Box::new(Kernel::<S, S::f64s>::new(simd, tensor, rank)),
        }
    }
    dispatch!(level, simd => build(simd, tensor, rank, precision))
}

/// The effort of one candidate's sweep in single precision: about 30 multiply-adds a nanosecond.
pub fn sweep_effort(tensor: &Tensor, rank: usize) -> u64 {
    let entries: usize = tensor.dims().iter().sum();
    let operations =
        rank * (rank * (rank + 3 * entries) / 2 + 4 * tensor.terms.len() + 12 * entries);
    (operations / 30 + 20) as u64
}

#[cfg(test)]
mod tests {
    use faer::Mat;
    use faer::linalg::solvers::SolveLstsq;
    use fewmul_driver::Seed;
    use itertools::iproduct;

    use super::*;
    use crate::float::Factors;
    use crate::float::marquardt::squared_error;

    /// Shapes whose ranks and sizes leave every remainder modulo the tile's side.
    const CASES: [(&str, usize); 5] =
        [("poly:1", 1), ("poly:3x4", 5), ("2x2x2", 7), ("mod:x^5-2*x-3", 9), ("3x3x3", 23)];

    fn each_batch(mut check: impl FnMut(&Tensor, &mut dyn Batch, Vec<Factors>, f64)) {
        let precisions = [(Precision::Single, 2e-3), (Precision::Double, 1e-9)];
        for ((name, rank), (_, level), (precision, tolerance)) in
            iproduct!(CASES, crate::simd::levels(), precisions)
        {
            let tensor = Tensor::scaled(&name.parse().unwrap(), rank).unwrap();
            let mut batch = with_level(level, &tensor, rank, precision);
            let rng = &mut Seed(rank as u64).rng();
            let candidates = (0..batch.lanes())
                .map(|_| Factors::random(tensor.dims(), rank, 0.7, rng))
                .collect();
            check(&tensor, batch.as_mut(), candidates, tolerance);
        }
    }

    /// Replaces one factor by plain least squares, with the penalties as further equations.
    fn update_naively(tensor: &Tensor, factors: &mut Factors, mode: usize, controls: &Controls) {
        let (dims, rank, [x, y]) = (factors.dims, factors.rank, [(mode + 1) % 3, (mode + 2) % 3]);
        let (pairs, weight) = (dims[x] * dims[y], (controls.ridge + controls.pull).sqrt());
        let products = Mat::from_fn(pairs + rank, rank, |row, t| match row.checked_sub(pairs) {
            None => factors.row(x, t)[row / dims[y]] * factors.row(y, t)[row % dims[y]],
            Some(penalised) => weight * f64::from(penalised == t),
        });
        let mut targets =
            Mat::from_fn(pairs + rank, dims[mode], |row, entry| match row.checked_sub(pairs) {
                Some(t) if weight > 0.0 => controls.pull / weight * factors.row(mode, t)[entry],
                _ => 0.0,
            });
        for (index, value) in &tensor.terms {
            targets[(index[x] * dims[y] + index[y], index[mode])] = *value;
        }
        let solution = products.qr().solve_lstsq(&targets);
        for (t, entry) in iproduct!(0..rank, 0..dims[mode]) {
            let value = &mut factors.row_mut(mode, t)[entry];
            *value += controls.relaxation * (solution[(t, entry)] - *value);
        }
    }

    #[test]
    fn a_sweep_is_three_least_squares_problems_in_every_lane() {
        each_batch(|tensor, batch, mut candidates, tolerance| {
            let controls = |lane| Controls {
                ridge: 0.05 * (lane + 1) as f64,
                pull: 0.1,
                relaxation: 1.3,
                ..Controls::PLAIN
            };
            for (lane, factors) in candidates.iter().enumerate() {
                batch.load(lane, &factors.values);
                batch.control(lane, &controls(lane));
            }
            let scores = batch.sweep(2).to_vec();
            for (lane, expected) in candidates.iter_mut().enumerate() {
                (0..6).for_each(|step| update_naively(tensor, expected, step % 3, &controls(lane)));
                let mut swept = expected.clone();
                batch.store(lane, &mut swept.values);
                let gaps = swept.values.iter().zip(&expected.values).map(|(x, y)| (x - y).abs());
                assert!(gaps.fold(0.0, f64::max) < tolerance, "{}, lane {lane}", tensor.problem);
                assert!(
                    (scores[lane].error - squared_error(tensor, expected, &mut 0)).abs()
                        < tolerance
                );
                assert!(
                    (scores[lane].size - expected.values.iter().map(|x| x * x).sum::<f64>()).abs()
                        < 10.0 * tolerance
                );
            }
        });
    }

    #[test]
    fn the_projection_is_the_papers_error_and_infinite_for_dependent_products() {
        each_batch(|tensor, batch, mut candidates, tolerance| {
            candidates[0].row_mut(0, 0).fill(0.0);
            let genomes: Vec<_> = candidates.iter().map(|factors| factors.values.clone()).collect();
            let scores = batch.project(&genomes);
            assert_eq!(scores[0].error, f64::INFINITY);
            for (score, factors) in scores.iter().zip(&mut candidates).skip(1) {
                update_naively(tensor, factors, 2, &Controls::PLAIN);
                let gap = (score.error - squared_error(tensor, factors, &mut 0)).abs();
                let was_declined =
                    tolerance > 1e-6 && score.error.is_infinite() && factors.rank < 23;
                assert!(gap < tolerance / 10.0 || was_declined, "{}: {gap}", tensor.problem);
            }
        });
    }
}
