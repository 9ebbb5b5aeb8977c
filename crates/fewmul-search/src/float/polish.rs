//! Approximations: a near miss is pushed towards its limit while the search goes on.
//!
//! Below the exact rank, the error of a border solution falls as its coefficients grow. The
//! polisher follows that curve by lowering the ridge under Levenberg-Marquardt.

use fewmul_driver::Report;
use serde::{Deserialize, Serialize};

use super::marquardt::{self, Fit};
use super::{Factors, Tensor};
use crate::Find;

/// The polisher earns this share of the search's effort.
const SHARE: f64 = 0.1;
/// Effort that the search spends alone, since most searches succeed sooner than this.
const HEAD_START: f64 = 2e8;
const FIRST_RIDGE: f64 = 3e-3;
const RIDGE_FACTOR: f64 = 0.3;
/// A candidate is dropped when a level leaves more than this share of its error.
const LEAST_GAIN: f64 = 0.85;

#[derive(Serialize, Deserialize)]
pub struct Polisher {
    credit: f64,
    /// The best near miss since the current candidate was taken up.
    waiting: Option<Candidate>,
    current: Option<Candidate>,
    /// The least error that has been reported.
    shown: f64,
}

#[derive(Serialize, Deserialize)]
struct Candidate {
    factors: Factors,
    error: f64,
    ridge: f64,
}

impl Default for Polisher {
    fn default() -> Self {
        Self { credit: -SHARE * HEAD_START, waiting: None, current: None, shown: f64::MAX }
    }
}

impl Polisher {
    /// Remembers the end of a descent, if it is the best one waiting.
    pub fn consider(&mut self, factors: &Factors, error: f64) {
        if self.waiting.as_ref().is_none_or(|waiting| error < waiting.error) {
            self.waiting = Some(Candidate { factors: factors.clone(), error, ridge: FIRST_RIDGE });
        }
    }

    /// Reports `factors` if their error is the least so far.
    pub fn show(
        &mut self,
        tensor: &Tensor,
        origin: &str,
        factors: &Factors,
        error: f64,
        report: &mut Report<Find>,
    ) {
        if error < self.shown {
            self.shown = error;
            report.finds.extend(tensor.approximate(factors, origin));
        }
    }

    /// Credits the polisher for `searched` effort, and polishes one level if it can afford to.
    pub fn advance(
        &mut self,
        tensor: &Tensor,
        origin: &str,
        searched: u64,
        report: &mut Report<Find>,
    ) {
        self.credit += SHARE * searched as f64;
        if let Some(waiting) = self.waiting.take() {
            self.show(tensor, origin, &waiting.factors, waiting.error, report);
            self.waiting = Some(waiting);
        }
        if self.credit <= 0.0 {
            return;
        }
        let Some(mut candidate) = self.current.take().or_else(|| self.waiting.take()) else {
            return;
        };
        let fit = Fit { ridge: candidate.ridge, steps: 30, least_progress: 0.995, ..Fit::FINISH };
        let mut effort = 0;
        let error = marquardt::minimise(tensor, &mut candidate.factors, &fit, &mut effort);
        candidate.factors.balance();
        self.credit -= effort as f64;
        report.work.effort += effort;
        self.show(tensor, origin, &candidate.factors, error, report);
        if candidate.ridge == FIRST_RIDGE || error < LEAST_GAIN * candidate.error {
            let ridge = candidate.ridge * RIDGE_FACTOR;
            self.current = Some(Candidate { error, ridge, ..candidate });
        }
    }
}
