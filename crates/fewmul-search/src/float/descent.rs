//! The schedule of one candidate's alternating least squares.
//!
//! A candidate first settles under a ridge penalty, which keeps it away from border solutions.
//! If its error is then small, the ridge is lowered level by level. The error of a true solution
//! falls with the square of the ridge, and that of a border solution far more slowly.

use serde::{Deserialize, Serialize};

use super::batch::{Controls, Score};

fewmul_driver::settings! {
    /// How candidates descend.
    pub struct DescentSettings {
        /// Standard deviation of freshly drawn coefficients.
        deviation: f64 = 0.3, 0.001..=10.0;
        /// Weight of the squared coefficients while a candidate settles.
        ridge: f64 = 0.015, 0.0001..=1.0;
        /// Weight that holds each update near the last iterate.
        pull: f64 = 0.001, 0.000001..=10.0;
        /// Over-relaxation of each update.
        relaxation: f64 = 1.5, 0.1..=1.99;
        /// A candidate has settled once 25 sweeps gain less than this.
        settle: f64 = 0.003, 0.000001..=10.0;
        /// Added to settle, times a candidate's distance above the island's best.
        haste: f64 = 0.08, 0.0..=10.0;
    }
}

/// Sweeps between two looks at a candidate.
pub const SWEEPS_PER_LOOK: usize = 5;
/// Looks over which settling is judged.
const WINDOW: usize = 5;
/// Each level's ridge is this share of the last.
const RIDGE_FACTOR: f64 = 0.4;
/// A level is passed when the error has fallen to this share of the last level's.
const ERROR_FACTOR: f64 = 0.35;
/// Below this error, single precision has done what it can.
const CLOSE: f64 = 5e-4;

/// Where a candidate is in its descent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Stage {
    /// Under the full ridge. Holds the penalised error at the last looks, oldest first.
    Settling([f64; WINDOW]),
    /// Under a lowered ridge, with the error at which this level began.
    Finishing { ridge: f64, entry_error: f64, sweeps: usize },
}

/// What a look at a candidate shows.
pub enum Verdict {
    /// It should go on, under the same controls.
    Continue,
    /// It should go on, under new controls.
    Lowered,
    /// It has settled at this penalised error.
    Settled(f64),
    /// It is close enough to a solution for Levenberg-Marquardt.
    Close,
    /// Lowering the ridge no longer pays.
    Stuck,
    /// It is of no more use.
    Lost,
}

impl Stage {
    pub const FRESH: Self = Self::Settling([f64::MAX; WINDOW]);

    /// The first level of finishing, if a settled candidate's error is small enough to try it.
    pub fn finishing(settings: &DescentSettings, error: f64) -> Option<Self> {
        // A missing product costs an error of about 1; the ridge alone costs the second term.
        let promising = error < 0.45 + 150.0 * settings.ridge.powi(2);
        let ridge = settings.ridge * RIDGE_FACTOR;
        promising.then_some(Self::Finishing { ridge, entry_error: error, sweeps: 0 })
    }

    pub fn controls(&self, settings: &DescentSettings) -> Controls {
        let ridge = match self {
            Self::Settling(_) => settings.ridge,
            Self::Finishing { ridge, .. } => *ridge,
        };
        Controls { ridge, pull: settings.pull, relaxation: settings.relaxation, ..Controls::PLAIN }
    }

    /// Takes the score after [`SWEEPS_PER_LOOK`] more sweeps. A candidate that is far above the
    /// `bar` settles sooner, since a slow descent will not take it there.
    pub fn look(
        &mut self,
        settings: &DescentSettings,
        Score { error, size }: Score,
        bar: Option<f64>,
    ) -> Verdict {
        if !(error + size).is_finite() {
            return Verdict::Lost;
        }
        match self {
            Self::Settling(history) => {
                let cost = error + settings.ridge * size;
                let gain = history[0] - cost;
                history.rotate_left(1);
                history[WINDOW - 1] = cost;
                let excess = bar.map_or(0.0, |bar| (cost - bar).max(0.0));
                if gain < settings.settle + settings.haste * excess {
                    Verdict::Settled(cost)
                } else {
                    Verdict::Continue
                }
            }
            Self::Finishing { .. } if error < CLOSE => Verdict::Close,
            Self::Finishing { ridge, entry_error, sweeps }
                if error < ERROR_FACTOR * *entry_error =>
            {
                (*ridge, *entry_error, *sweeps) = (*ridge * RIDGE_FACTOR, error, 0);
                Verdict::Lowered
            }
            Self::Finishing { sweeps, .. } => {
                *sweeps += SWEEPS_PER_LOOK;
                let patience = match error {
                    ..0.02 => 400,
                    ..0.1 => 150,
                    _ => 50,
                };
                if *sweeps >= patience { Verdict::Stuck } else { Verdict::Continue }
            }
        }
    }
}
