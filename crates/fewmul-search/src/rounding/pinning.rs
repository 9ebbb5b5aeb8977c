//! Pinning: entries of U and V are fixed to simple fractions one by one, and after each
//! Levenberg-Marquardt moves the others back onto the family of solutions.
//!
//! Every pin takes a dimension from the family, and with it other entries stop moving. If one of
//! those comes to rest at an irrational value, the pin is undone.

use fewmul_core::Proven;
use itertools::Itertools;
use rand::RngExt;

use super::{Attempt, exact};
use crate::float::Factors;
use crate::float::marquardt::{self, Fit};

/// The magnitudes to pin to, each with a handicap that is added to an entry's distance from it.
const TARGETS: [(f64, f64); 11] = [
    (0.0, 0.35),
    (1.0, 0.45),
    (0.5, 1.0),
    (2.0, 1.0),
    (1.0 / 3.0, 2.0),
    (2.0 / 3.0, 2.0),
    (1.5, 2.0),
    (3.0, 2.0),
    (0.25, 2.5),
    (0.75, 2.5),
    (4.0, 2.5),
];
/// Failed pins in a row after which the solution is given up.
const PATIENCE: usize = 12;
/// Entries that differ by less are the same number.
const SAME: f64 = 1e-6;
/// The size of the shake that shows which entries can still move.
const SHAKE: f64 = 1e-3;
/// Pins spoil the conditioning, so fits use Cholesky's method wherever it is affordable.
const DIRECT_UNKNOWNS: usize = 2000;
/// Larger entries mean that a pin is only met in a limit.
const LARGEST_ENTRY: f64 = 50.0;

#[derive(Clone)]
struct Board {
    factors: Factors,
    pinned: Vec<usize>,
    /// The positions in U and V that can still move.
    loose: Vec<usize>,
}

/// A value for one entry. Its twins, the entries of the same magnitude, are likely to follow.
struct Pin {
    twins: Vec<usize>,
    magnitude: f64,
    cost: f64,
}

pub fn round(attempt: &mut Attempt, mut factors: Factors) -> Option<Proven> {
    marquardt::minimise(attempt.tensor, &mut factors, &Fit::FINISH, &mut attempt.work.effort);
    factors.normalise_rows();
    let pivots = |mode: usize| {
        let factors = &factors;
        (0..factors.rank)
            .filter_map(move |t| factors.row_range(mode, t).find(|&at| factors.values[at] == 1.0))
    };
    let pinned = pivots(0).chain(pivots(1)).collect_vec();
    let loose = (0..factors.range(2).start).filter(|at| !pinned.contains(at)).collect();
    let mut board = Board { factors, pinned, loose }.settled(attempt)?;
    let mut refused: Vec<(usize, f64)> = Vec::new();
    while !board.loose.is_empty() {
        let pins = board.pins().into_iter();
        let pins =
            pins.filter(|pin| !pin.twins.iter().any(|&at| refused.contains(&(at, pin.magnitude))));
        let pins = pins.take(PATIENCE).collect_vec();
        board = pins.into_iter().find_map(|pin| {
            let next = board.with(attempt, &pin);
            refused.extend(next.is_none().then_some((pin.twins[0], pin.magnitude)));
            next
        })?;
    }
    exact::prove_rounded(attempt, &board.factors)
}

impl Board {
    /// The pins to try, the best first. A value that recurs is likely to be a parameter of the
    /// family, on which the other entries depend rationally.
    fn pins(&self) -> Vec<Pin> {
        let size = |at: &usize| self.factors.values[*at].abs();
        let sorted =
            self.loose.iter().copied().sorted_by(|a, b| size(a).total_cmp(&size(b))).collect_vec();
        let groups = sorted.chunk_by(|a, b| size(b) - size(a) < SAME);
        let pins = groups.cartesian_product(TARGETS).map(|(twins, (magnitude, handicap))| {
            let cost = ((size(&twins[0]) - magnitude).abs() + handicap) / twins.len() as f64;
            Pin { twins: twins.to_vec(), magnitude, cost }
        });
        pins.sorted_by(|a, b| a.cost.total_cmp(&b.cost)).collect()
    }

    fn with(&self, attempt: &mut Attempt, pin: &Pin) -> Option<Self> {
        if attempt.executor.is_ending() {
            return None;
        }
        let mut board = self.clone();
        for &at in &pin.twins {
            board.factors.values[at] = pin.magnitude.copysign(board.factors.values[at]);
        }
        board.pinned.push(pin.twins[0]);
        board.loose.retain(|&at| at != pin.twins[0]);
        board.settled(attempt)
    }

    /// Returns to a solution and pins every entry that has stopped moving, if all are rational.
    fn settled(mut self, attempt: &mut Attempt) -> Option<Self> {
        self.pin_zeros();
        self.fit(attempt)?;
        self.pin_zeros();
        let mut shaken = self.clone();
        for &at in &self.loose {
            shaken.factors.values[at] += attempt.rng.random_range(-SHAKE..SHAKE);
        }
        shaken.fit(attempt)?;
        for at in std::mem::take(&mut self.loose) {
            let value = self.factors.values[at];
            if (value - shaken.factors.values[at]).abs() > SHAKE * 1e-5 {
                self.loose.push(at);
            } else {
                self.factors.values[at] = exact::fraction(value)?.to_f64().value();
                self.pinned.push(at);
            }
        }
        Some(self)
    }

    /// Pins the entries that have vanished, those of W too: every pin makes the fits cheaper.
    fn pin_zeros(&mut self) {
        let vanished =
            self.factors.values.iter().positions(|value| value.abs() < SAME).collect_vec();
        vanished.iter().for_each(|&at| self.factors.values[at] = 0.0);
        self.loose.retain(|&at| self.factors.values[at] != 0.0);
        self.pinned = self.pinned.iter().copied().chain(vanished).sorted().dedup().collect();
    }

    fn fit(&mut self, attempt: &mut Attempt) -> Option<()> {
        let fit = Fit { pinned: &self.pinned, direct_up_to: DIRECT_UNKNOWNS, ..Fit::FINISH };
        let error =
            marquardt::minimise(attempt.tensor, &mut self.factors, &fit, &mut attempt.work.effort);
        let inputs = &self.factors.values[..self.factors.range(2).start];
        (error <= marquardt::CONVERGED && inputs.iter().all(|x| x.abs() < LARGEST_ENTRY))
            .then_some(())
    }
}
