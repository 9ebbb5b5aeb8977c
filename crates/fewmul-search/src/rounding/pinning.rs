//! Pinning: entries of U and V are fixed to simple fractions one by one, and after each
//! Levenberg-Marquardt moves the others back onto the family of solutions.

use fewmul_core::Proven;

use super::{Attempt, exact};
use crate::float::Factors;
use crate::float::marquardt::{self, Fit};

/// The magnitudes to pin to, simplest first, each with the failures after which to move on.
const STAGES: [(&[f64], usize); 4] = [
    (&[0.0], 20),
    (&[1.0], 10),
    (&[0.5, 2.0], 10),
    (&[0.25, 1.0 / 3.0, 2.0 / 3.0, 0.75, 1.5, 3.0, 4.0], 10),
];
/// An entry this near to its value is pinned without a fit.
const ARRIVED: f64 = 1e-6;
/// A pin holds if the error comes back under this.
const HELD: f64 = 1e-16;
/// Larger entries mean that the pin is only met in a limit.
const LARGEST_ENTRY: f64 = 50.0;

struct Board {
    factors: Factors,
    pinned: Vec<usize>,
    /// The positions in U and V that are not pinned.
    free: Vec<usize>,
}

pub fn round(attempt: &mut Attempt, mut factors: Factors) -> Option<Proven> {
    factors.normalise_rows();
    let (pinned, free) = (0..factors.range(2).start).partition(|&at| factors.values[at] == 1.0);
    let mut board = Board { factors, pinned, free };
    for (magnitudes, patience) in STAGES {
        let mut refused = Vec::new();
        while refused.len() < patience && !attempt.executor.is_ending() {
            let mut pins: Vec<_> = board
                .free
                .iter()
                .filter(|at| !refused.contains(*at))
                .map(|&at| board.pin(at, magnitudes))
                .collect();
            pins.sort_by(|left, right| left.distance.total_cmp(&right.distance));
            let arrived = pins.partition_point(|pin| pin.distance < ARRIVED);
            let Some(pins) = pins.get(..arrived.max(1)) else { break };
            if !board.try_pins(attempt, pins) {
                refused.extend(pins.iter().map(|pin| pin.at));
            }
        }
    }
    let fit = Fit { pinned: &board.pinned, ..Fit::FINISH };
    marquardt::minimise(attempt.tensor, &mut board.factors, &fit, &mut attempt.work.effort);
    exact::prove_rounded(attempt, &board.factors)
}

struct Pin {
    at: usize,
    value: f64,
    distance: f64,
}

impl Board {
    fn pin(&self, at: usize, magnitudes: &[f64]) -> Pin {
        let entry = self.factors.values[at];
        let distance = |magnitude: f64| (entry.abs() - magnitude).abs();
        let nearest =
            magnitudes.iter().copied().min_by(|a, b| distance(*a).total_cmp(&distance(*b)));
        let nearest = nearest.expect("every stage has a magnitude");
        Pin { at, value: nearest.copysign(entry), distance: distance(nearest) }
    }

    /// Makes the pins if a solution with them is in reach, and says whether it was.
    fn try_pins(&mut self, attempt: &mut Attempt, pins: &[Pin]) -> bool {
        let (mut trial, mut pinned) = (self.factors.clone(), self.pinned.clone());
        for pin in pins {
            trial.values[pin.at] = pin.value;
            pinned.push(pin.at);
        }
        let fit = Fit { pinned: &pinned, tolerance: HELD, ..Fit::FINISH };
        let error = marquardt::minimise(attempt.tensor, &mut trial, &fit, &mut attempt.work.effort);
        let held = error <= HELD && trial.largest() < LARGEST_ENTRY;
        if held {
            self.free.retain(|at| !pinned[self.pinned.len()..].contains(at));
            (self.factors, self.pinned) = (trial, pinned);
        }
        held
    }
}
