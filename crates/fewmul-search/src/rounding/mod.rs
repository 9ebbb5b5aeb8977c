//! From a floating-point solution to a proven scheme.
//!
//! Solutions come in continuous families, so rounding each entry fails. The solution is first
//! moved within its family to a point with simple coefficients.

mod attraction;
mod basis;
mod exact;
mod pinning;

use fewmul_core::{Proven, Ring, Solution};
use fewmul_driver::{Executor, Report, Rng, Work};
use serde::{Deserialize, Serialize};

use crate::Find;
use crate::float::{Factors, Tensor};

/// A product lighter than this is not part of the solution.
const DEAD_WEIGHT: f64 = 1e-6;
/// Over Z, pinning waits for this many failures, because attraction gives smaller coefficients.
const FAILURES_BEFORE_PINNING: u64 = 8;

/// Rounds one worker's solutions.
#[derive(Default, Serialize, Deserialize)]
pub struct Rounder {
    failures: u64,
    /// Effort spent on attraction less that on pinning. Over Z, pinning waits until this covers
    /// it, which takes about a quarter of the cube of the unknowns.
    pinning_credit: i64,
}

/// What the steps of one rounding share.
struct Attempt<'a> {
    tensor: &'a Tensor,
    ring: Ring,
    rng: &'a mut Rng,
    executor: &'a Executor,
    work: &'a mut Work,
}

impl Rounder {
    /// Reports a solution of `tensor` in `ring`: rounded and proven, or as it is for ring `r`.
    /// One that does not round is dropped, since another is cheaper than more attempts.
    pub fn finish(
        &mut self,
        (tensor, ring, solution): (&Tensor, Ring, &Factors),
        origin: &str,
        rng: &mut Rng,
        executor: &Executor,
        report: &mut Report<Find>,
    ) {
        report.work.count("solutions", 1);
        let solution = solution.without_light_products(DEAD_WEIGHT);
        if ring == Ring::R {
            return report.finds.extend(tensor.approximate(&solution, origin));
        }
        let mut attempt = Attempt { tensor, ring, rng, executor, work: &mut report.work };
        match self.round(&mut attempt, solution) {
            Some(proven) => report.finds.push(Find::new(Solution::Exact(proven), origin)),
            None => self.failures += 1,
        }
    }

    fn round(&mut self, attempt: &mut Attempt, solution: Factors) -> Option<Proven> {
        let mut as_it_is = solution.clone();
        as_it_is.normalise_rows();
        let proven = exact::prove_rounded(attempt, &as_it_is);
        if proven.is_some() || solution.rank == 0 {
            return proven;
        }
        let starts = match attempt.tensor.problem.matrix_shape() {
            Some(shape) => basis::sparsified(attempt, shape, &solution),
            None => vec![solution],
        };
        let before = attempt.work.effort;
        if let Some(proven) = attraction::round(attempt, &starts) {
            return Some(proven);
        }
        self.pinning_credit += (attempt.work.effort - before) as i64;
        let has_fractions = !matches!(attempt.ring, Ring::Z | Ring::GF2);
        let is_affordable = self.pinning_credit >= starts[0].values.len().pow(3) as i64 / 4;
        if !(has_fractions || self.failures >= FAILURES_BEFORE_PINNING && is_affordable) {
            return None;
        }
        let before = attempt.work.effort;
        let proven = pinning::round(attempt, starts[0].clone());
        self.pinning_credit -= (attempt.work.effort - before) as i64;
        proven
    }
}
