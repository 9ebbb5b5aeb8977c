//! Sum-product networks, `c = Wc ((Wa a) o (Wb b))`, that learn a scheme from examples.

mod ensemble;
mod examples;
mod school;

use std::fmt;
use std::str::FromStr;

use fewmul_core::Ring;
use fewmul_core::problem::Kind;
use fewmul_driver::{Seed, Team};

use self::Trainer::{Conservative, Ternary};
use self::school::School;
use crate::float::Tensor;
use crate::{BoxedSearch, Task, TaskError};

fewmul_driver::settings! {
    /// How the networks learn.
    pub struct Settings {
        /// conservative (Elser's rule) or ternary (quantised SGD with momentum).
        trainer: Trainer = Conservative, Conservative..=Ternary;
        /// Whether Levenberg-Marquardt may finish a network that is nearly right.
        finish: bool = true, false..=true;
        /// Whether weights are rounded; if not, only their own ternary pattern is tried.
        round: bool = true, false..=true;
        /// Examples in the training set.
        training_set: u64 = 100000, 1..=1000000000000;
        /// Examples in the test set.
        test_set: u64 = 1000, 1..=1000000;
        /// Seed of the two sets; 0 derives it from the run's seed.
        data_seed: u64 = 0, 0..=u64::MAX;
        /// The base of the limbs of int:n, and of a whole product.
        base: u32 = 100, 2..=u32::MAX;
        /// For int:n and poly:n, whether only the whole product is given, not its limbs.
        whole_product: bool = false, false..=true;
        /// Whether each example draws its own base, of either sign, up to base.
        vary_base: bool = false, false..=true;
        /// Ternary: the learning rate before quantising.
        rate: f64 = 0.1, 0.0..=1e9;
        /// Ternary: the learning rate while quantised.
        quantised_rate: f64 = 0.001, 0.0..=1e9;
        /// Ternary: the momentum.
        momentum: f64 = 0.9, 0.0..=1.0;
        /// Ternary: examples in a batch.
        batch: usize = 4, 1..=100000;
        /// Ternary: passes over the training set before quantising.
        epochs: u64 = 1, 0..=1000000;
        /// Ternary: passes over the training set while quantised.
        quantised_epochs: u64 = 1, 1..=1000000;
    }
}

/// The settings of the second paper: StrassenNets' recipe, and no help from any solver.
pub const PAPER: &[&str] = &["trainer=ternary", "finish=false", "round=false"];
/// The paper's recombination layer. Small bases keep the low limbs visible in the product.
pub const WHOLE_PRODUCT: &[&str] =
    &["whole-product=true", "vary-base=true", "base=4", "finish=false"];

/// A rule for updating the weights.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Trainer {
    /// After each example, the smallest change that gets it right to first order.
    Conservative,
    /// Stochastic gradient descent with momentum, at last through ternary weights.
    Ternary,
}

impl fmt::Display for Trainer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Trainer {
    type Err = ();

    fn from_str(name: &str) -> Result<Self, ()> {
        [Conservative, Ternary].into_iter().find(|trainer| trainer.to_string() == name).ok_or(())
    }
}

/// What all schools share.
pub struct Course {
    tensor: Tensor,
    rank: usize,
    ring: Ring,
    settings: Settings,
    /// The seeds of the two sets of examples.
    training: Seed,
    test: Seed,
}

pub fn start(task: &Task, rank: usize) -> Result<BoxedSearch, TaskError> {
    let settings = Settings::read(&task.overrides)?;
    let tensor = Tensor::scaled(&task.problem, rank)?;
    if settings.whole_product && !matches!(task.problem.kind(), Kind::Int(_) | Kind::Poly(_)) {
        let reason = "only int:n and poly:n have a whole product to learn from";
        return Err(TaskError::Unsupported(reason.to_owned()));
    }
    let data = if settings.data_seed == 0 {
        task.seed.child(usize::MAX)
    } else {
        Seed(settings.data_seed)
    };
    let (training, test) = (data.child(0), data.child(1));
    let course = Course { tensor, rank, ring: task.ring, settings, training, test };
    let schools = (0..task.threads).map(|index| School::new(task.seed.child(index).rng()));
    Ok(Box::new(Team::new(course, schools)))
}
