//! Attraction: sweeps that draw a growing share of the entries to -1, 0 or 1.
//!
//! Every lane of a batch makes its own attempt on the same solution.

use fewmul_core::Proven;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::{Attempt, exact};
use crate::float::Factors;
use crate::float::batch::{self, Controls, Precision};
use crate::float::marquardt;

/// An attempt that succeeds at all does so soon.
const ROUNDS: usize = 50;
const SWEEPS_PER_ROUND: usize = 4;
/// The weight of the distance from the anchors.
const PULL: f64 = 0.3;
const FIRST_SHARE: f64 = 0.2;
const SHARE_STEP: f64 = 0.03;
/// The share grows while the error stays under this, and shrinks otherwise.
const TOLERATED_ERROR: f64 = 0.06;
/// Noise that sets apart the lanes that have the same start.
const JITTER: f64 = 0.1;
/// Rounding is tested once no entry of U or V is farther than this from its integer.
const NEAR: f64 = 0.3;

struct Lane {
    factors: Factors,
    share: f64,
    /// Whether the lane has reached integers that did not give a scheme.
    spent: bool,
}

/// Tries to reach a scheme whose U and V are ternary, from equivalent `starts`.
pub fn round(attempt: &mut Attempt, starts: &[Factors]) -> Option<Proven> {
    let (tensor, rank) = (attempt.tensor, starts[0].rank);
    let mut batch = batch::new(tensor, rank, Precision::Single);
    // Only a ternary problem can be expected to have a ternary W.
    let ternary =
        tensor.problem.terms().iter().all(|t| t.coefficient.to_f64().value().abs() == 1.0);
    let attracted = if ternary { 3 } else { 2 };
    let lane = |index: usize| {
        let mut factors = starts[index % starts.len()].clone();
        factors.balance();
        if index >= starts.len() {
            let noise =
                |value: &mut f64| *value += JITTER * attempt.rng.sample::<f64, _>(StandardNormal);
            factors.values.iter_mut().for_each(noise);
        }
        Lane { factors, share: FIRST_SHARE, spent: false }
    };
    let mut lanes: Vec<Lane> = (0..batch.lanes()).map(lane).collect();

    for _ in 0..ROUNDS {
        for (index, lane) in lanes.iter_mut().enumerate() {
            lane.factors.normalise_rows();
            batch.load(index, &lane.factors.values);
            batch.control(index, &lane.controls(attracted));
        }
        let scores = batch.sweep(SWEEPS_PER_ROUND).to_vec();
        let sweeps = (SWEEPS_PER_ROUND + 3) * lanes.len();
        attempt.work.effort += sweeps as u64 * batch::sweep_effort(tensor, rank);
        for (index, (lane, score)) in lanes.iter_mut().zip(scores).enumerate() {
            batch.store(index, &mut lane.factors.values);
            let tolerable = score.error < TOLERATED_ERROR;
            let step = if tolerable { SHARE_STEP } else { -SHARE_STEP };
            lane.share = (lane.share + step).clamp(FIRST_SHARE, 1.0);
            if tolerable
                && !lane.spent
                && let Some(proven) = lane.test(attempt)
            {
                return Some(proven);
            }
        }
        if attempt.executor.is_ending() || lanes.iter().all(|lane| lane.spent) {
            break;
        }
    }
    None
}

fn distance(value: f64) -> f64 {
    value.abs().min((value.abs() - 1.0).abs())
}

impl Lane {
    fn controls(&self, attracted: usize) -> Controls {
        let mut controls = Controls { pull: PULL, ..Controls::PLAIN };
        for mode in 0..attracted {
            let values = &self.factors.values[self.factors.range(mode)];
            let mut distances: Vec<u32> =
                values.iter().map(|&value| (distance(value) as f32).to_bits()).collect();
            let last = (self.share * (values.len() - 1) as f64) as usize;
            let reach = f32::from_bits(*distances.select_nth_unstable(last).1);
            (controls.snap[mode], controls.clamp[mode]) = (f64::from(reach) + 1e-6, 1.0);
        }
        controls
    }

    fn test(&mut self, attempt: &mut Attempt) -> Option<Proven> {
        let inputs = &self.factors.values[..self.factors.range(2).start];
        let farthest = inputs.iter().map(|&value| distance(value)).fold(0.0, f64::max);
        if farthest > NEAR {
            return None;
        }
        let mut rounded = self.factors.clone();
        rounded.values.iter_mut().for_each(|value| *value = value.round());
        let error = marquardt::squared_error(attempt.tensor, &rounded, &mut attempt.work.effort);
        // When U and V have arrived and W has not, W is left to exact elimination.
        self.spent = error < marquardt::CONVERGED || self.share == 1.0;
        self.spent.then(|| exact::prove_rounded(attempt, &rounded))?
    }
}
