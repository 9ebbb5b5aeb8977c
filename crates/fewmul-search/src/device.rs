//! What a graphics card does for the searches. Only their inner loops move there, so everything
//! that matters stays in the workers, and a run can pass from one device to another.

use std::fmt::Debug;

use fewmul_driver::Rng;

pub use crate::float::Tensor;
pub use crate::float::batch::{Controls, Score, Sweeper, on_processor, sweep_effort};

/// Why a device cannot do what it is asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DeviceError {
    /// There is no card, no driver, or no support in this build.
    #[error("cannot use a GPU: {0}")]
    Absent(String),
    /// The task is past the device's limits, or has no kernel.
    #[error("this search does not fit the GPU: {0}")]
    Unfit(String),
    /// A launch or a transfer went wrong.
    #[error("the GPU failed: {0}")]
    Failed(String),
}

/// Makes one worker's share of a device.
pub type Shares<T> = Box<dyn Fn() -> Box<T> + Send + Sync>;

/// A device that several workers use at once.
pub trait Device: Debug + Send + Sync {
    /// The card and the way it is driven, for the user.
    fn name(&self) -> &str;

    /// Least squares at this rank, shared among `workers`.
    fn sweepers(
        &self,
        tensor: &Tensor,
        rank: usize,
        workers: usize,
    ) -> Result<Shares<dyn Sweeper>, DeviceError>;

    /// Walks with up to this many `entries` in a factor and `products` at any time, shared among
    /// `workers`.
    fn walkers(
        &self,
        entries: usize,
        products: usize,
        workers: usize,
    ) -> Result<Shares<dyn Walkers>, DeviceError>;

    /// The first failure. From then on the device gives no results.
    fn failure(&self) -> Option<DeviceError>;
}

/// Takes many flip walks over GF(2) one leg further, side by side.
pub trait Walkers: Send {
    /// The most walks in a launch, if they are all small.
    fn capacity(&self) -> usize;

    /// The nominal nanoseconds that a launch takes.
    fn effort(&self) -> u64;

    /// Starts a leg for as many walks as fit, from the first one on, and gives their number.
    fn launch(&mut self, walks: &[Walk], rng: &mut Rng) -> usize;

    /// Waits for the launch and updates the same walks. Says whether it succeeded.
    fn collect(&mut self, walks: &mut [Walk]) -> bool;
}

/// A scheme over GF(2), with one bit for each entry of each product's factors.
pub type BitScheme = Vec<[u128; 3]>;

/// One leg of a flip walk: its rules, its limits and its state.
#[derive(Clone, Debug, Default)]
pub struct Walk {
    /// The number of entries of each factor.
    pub dims: [usize; 3],
    /// Whether each product also stands for the rotations of its factors.
    pub rotates: bool,
    /// Whether each product also stands for the one with all entries reversed.
    pub mirrors: bool,
    /// Steps from one plus move to the next.
    pub plus_after: u64,
    /// How many products plus moves may add to the fewest so far.
    pub margin: usize,
    /// Plus moves that may fall due in a row at the margin, before the walk returns to its best.
    pub leash: u64,
    /// The leg ends once the walk has been idle for this many steps.
    pub patience: u64,
    /// The leg ends once the fewest products fall to this number or below.
    pub wanted: usize,
    /// Where the walk is.
    pub current: BitScheme,
    /// The latest scheme with the fewest products.
    pub best: BitScheme,
    /// Steps since the fewest products fell, or `u64::MAX` once the patience has run out.
    pub idle: u64,
    /// Steps since the walk last moved up or down.
    pub level_steps: u64,
    /// The flips of the last leg that changed the scheme.
    pub flips: u64,
    /// The steps of the last leg.
    pub steps: u64,
}
