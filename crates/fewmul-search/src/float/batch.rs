//! Least squares on many candidates at once: the interface, whatever hardware is behind it.

use fearless_simd::{Level, Simd, dispatch};

use super::kernel::Kernel;
use super::{Factors, Tensor};

/// How one candidate's sweeps behave. Each update of a factor X minimises
/// `error + ridge |X|^2 + pull |X - anchor|^2`, where the anchor is derived from X as it was.
#[derive(Clone, Copy, Debug)]
pub struct Controls {
    pub ridge: f64,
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
pub trait Batch: Send {
    /// The number of lanes.
    fn lanes(&self) -> usize;

    /// Puts U and V, and W if `values` goes on that far, into a lane.
    fn load(&mut self, lane: usize, values: &[f64]);

    /// Copies a lane out.
    fn store(&self, lane: usize, factors: &mut Factors);

    /// Sets how a lane's sweeps behave.
    fn control(&mut self, lane: usize, controls: &Controls);

    /// Updates U, V and W in turn, `count` times, and scores each lane.
    fn sweep(&mut self, count: usize) -> &[Score];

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
