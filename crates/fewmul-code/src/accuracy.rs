//! Rounding errors in floating point: measured, and reduced by the choice of scheme.

use std::fmt;
use std::ops::{Add, Mul, Neg, Sub};

use fewmul_core::{Form, Holds, Proven, Rational, Ring, Scheme, prove};
use fewmul_driver::{Executor, Goal, Report, Rng, Search, Seed, Team, Worker};
use itertools::{Itertools, izip};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::Costs;
use crate::listing::{Line, Listing, Operation};
use crate::symmetry::{self, Substitution};

/// Operations spent on measuring one type's error, and the bounds on the trials that they buy.
const MEASURING_WORK: usize = 100_000;
const TRIALS: (usize, usize) = (2, 2000);
/// The rises in the growth factor, as shares of it, that the walk takes in its stride: it cools
/// from the first to the second over [`COOLING`] moves, again and again.
const TEMPERATURES: (f64, f64) = (0.03, 0.001);
const COOLING: u64 = 4000;
/// The largest denominator that halving may bring, past which gains are lost in the constants.
const FINEST: u8 = 16;
/// Effort to move one coefficient of a scheme.
const COEFFICIENT_EFFORT: u64 = 150;

/// Root-mean-square errors, relative to the root mean square of the outputs.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Errors {
    /// The program's.
    pub program: f64,
    /// The direct formula's.
    pub direct: f64,
}

/// How a program behaves in floating point, on entries drawn uniformly from -1 to 1.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Accuracy {
    /// In single precision.
    pub f32: Errors,
    /// In double precision.
    pub f64: Errors,
    /// The sum over the products of their three rows' Euclidean norms multiplied.
    pub growth_factor: f64,
}

impl Accuracy {
    /// Measures against exact arithmetic. `None` where floating point has no meaning, or no range.
    pub fn measure(proven: &Proven) -> Option<Self> {
        let (listing, direct) =
            (Listing::new(proven), Listing::direct(proven.problem(), Ring::Q, &Costs::default()));
        let is_named = |line: &Line| matches!(line.operation, Operation::Named(_));
        if matches!(proven.holds(), Holds::Modulo(_)) || listing.lines.iter().any(is_named) {
            return None;
        }
        let (listings, dims) = ([&listing, &direct], proven.problem().dims());
        Some(Self {
            f32: errors(listings, dims, f32::MANTISSA_DIGITS, |x| x as f32)?,
            f64: errors(listings, dims, f64::MANTISSA_DIGITS, |x| x)?,
            growth_factor: growth_factor(proven.scheme()),
        })
    }
}

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, Errors { program, direct }) in [("f32", self.f32), ("f64", self.f64)] {
            write!(f, "{name} {program:.1e} (direct {direct:.1e}), ")?;
        }
        write!(f, "growth factor {:.2}", self.growth_factor)
    }
}

fn growth_factor(scheme: &Scheme) -> f64 {
    scheme.to_floats().growth_factor()
}

/// The errors of a program and of the direct formula, in the type that `round` converts to.
fn errors<T: Number + Into<f64>>(
    [program, direct]: [&Listing; 2],
    dims: [usize; 3],
    digits: u32,
    round: impl Fn(f64) -> T,
) -> Option<Errors> {
    let rng = &mut Seed(0).rng();
    let (mut squares, mut norm) = ([0.0; 2], 0.0);
    let trials = MEASURING_WORK / (program.lines.len() + direct.lines.len());
    for _ in 0..trials.clamp(TRIALS.0, TRIALS.1) {
        // Integers that the type holds exactly: a common scale changes no relative error.
        let mut draw =
            |len| (0..len).map(|_| rng.random_range(-1 << digits..1i64 << digits)).collect();
        let operands: [Vec<i64>; 2] = [draw(dims[0]), draw(dims[1])];
        let entry = |mode: usize, at: usize| operands[mode][at];
        let exact = run(direct, |mode, at| Rational::from(entry(mode, at)), Rational::clone);
        norm += exact.iter().map(|x| x.to_f64().value().powi(2)).sum::<f64>();
        for (listing, square) in izip!([program, direct], &mut squares) {
            let input = |mode, at| round(entry(mode, at) as f64);
            let rounded = run(listing, input, |constant| round(constant.to_f64().value()));
            for (rounded, exact) in izip!(rounded, &exact) {
                let rounded: f64 = rounded.into();
                *square += (Rational::try_from(rounded).ok()? - exact).to_f64().value().powi(2);
            }
        }
    }
    let [program, direct] = squares.map(|square| (square / norm).sqrt());
    (program.is_finite() && direct.is_finite()).then_some(Errors { program, direct })
}

trait Number:
    Clone + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self>
{
}

impl Number for f32 {}
impl Number for f64 {}
impl Number for Rational {}

/// The outputs of a listing with no named constant.
fn run<T: Number>(
    listing: &Listing,
    input: impl Fn(usize, usize) -> T,
    constant: impl Fn(&Rational) -> T,
) -> Vec<T> {
    let mut values: Vec<T> = Vec::with_capacity(listing.lines.len());
    for line in &listing.lines {
        let at = |line: &usize| values[*line].clone();
        values.push(match &line.operation {
            Operation::Input(operand, entry) => input(operand.mode(), *entry),
            Operation::Zero(_) => constant(&Rational::ZERO),
            Operation::Add(x, y) => at(x) + at(y),
            Operation::Sub(x, y) => at(x) - at(y),
            Operation::Mul(x, y) => at(x) * at(y),
            Operation::Neg(x) => -at(x),
            Operation::Scale(x, factor) => at(x) * constant(factor),
            Operation::Named(_) => unreachable!("a named constant has no value"),
        });
    }
    listing.outputs.iter().map(|&at| values[at].clone()).collect()
}

/// The search for a scheme of the same rank with a small growth factor. It keeps the best.
#[derive(Clone, Debug)]
pub struct Steadiest {
    start: Proven,
    may_halve: bool,
    best: Proven,
}

impl Steadiest {
    /// With `may_halve`, the result may divide by 2 even if `start` does not.
    pub fn new(start: Proven, may_halve: bool) -> Self {
        let may_halve = may_halve || start.holds().inverts(&2u8.into());
        Self { best: start.clone(), start, may_halve }
    }

    /// The search, whose steps are moves of the scheme.
    pub fn search(&self, seed: Seed, workers: usize) -> impl Search<Find = Scheme> + use<> {
        let scheme = self.start.scheme();
        let (growth, lowest) = (growth_factor(scheme), f64::INFINITY);
        let annealer = |index| Annealer {
            rng: seed.child(index).rng(),
            scheme: scheme.clone(),
            growth,
            lowest,
            moves: 0,
        };
        Team::new(self.clone(), (0..workers).map(annealer))
    }

    /// The scheme with the lowest growth factor so far.
    pub fn best(&self) -> &Proven {
        &self.best
    }

    /// Whether `first` has a lower growth factor than `second`, by more than rounding.
    pub fn prefers(first: &Proven, second: &Proven) -> bool {
        growth_factor(first.scheme()) < growth_factor(second.scheme()) * (1.0 - 1e-9)
    }
}

impl Goal<Scheme> for Steadiest {
    fn offer(&mut self, scheme: Scheme) -> bool {
        let is_whole = scheme.coefficients().all(Rational::is_int);
        let ring = if is_whole { self.start.ring() } else { self.start.ring().field() };
        let proven = prove(self.start.problem(), ring, scheme).ok();
        let better = proven.filter(|proven| Self::prefers(proven, &self.best));
        better.map(|proven| self.best = proven).is_some()
    }

    fn is_reached(&self) -> bool {
        self.best.rank() == 0
    }
}

#[derive(Serialize, Deserialize)]
struct Annealer {
    rng: Rng,
    scheme: Scheme,
    growth: f64,
    lowest: f64,
    moves: u64,
}

impl Annealer {
    /// The scheme after a change of basis or a flip.
    fn neighbour(&mut self, shared: &Steadiest) -> Option<Scheme> {
        let rng = &mut self.rng;
        let halvings = if shared.may_halve { rng.random_range(0..3) } else { 0 };
        let sign = if rng.random() { 1 } else { -1 };
        let t = Rational::from(sign) / Rational::from(1 << halvings);
        let mut scheme = self.scheme.clone();
        if rng.random_bool(0.25) {
            flip(&mut scheme, &t, rng)?;
        } else {
            // Two at once, since one alone often leads uphill.
            for t in [t.clone(), t * Rational::from(sign)].iter().take(rng.random_range(1..3)) {
                let stretch = halvings == 1 && rng.random();
                for step in symmetry::random(shared.start.problem(), stretch, rng) {
                    substitute(&mut scheme, step, t);
                }
            }
        }
        let scheme = scheme.tidied(shared.start.ring().field())?;
        let twos = |x: &Rational| x.denominator().trailing_zeros().unwrap_or(0);
        let finest = |scheme: &Scheme| scheme.coefficients().map(twos).max().unwrap_or(0);
        let limit = finest(shared.start.scheme()).max(FINEST.ilog2() as usize);
        (scheme.rank() == self.scheme.rank() && finest(&scheme) <= limit).then_some(scheme)
    }
}

/// Rewrites the rows in terms of the entries that `step` makes.
fn substitute(scheme: &mut Scheme, step: Substitution, t: &Rational) {
    let (mode, entry, target, factor) = match step {
        Substitution::Shear { mode, entry, other, negative } => {
            (mode, entry, other, if negative { t.clone() } else { -t })
        }
        Substitution::Stretch { mode, entry, inverse } => {
            let factor = if inverse { t.clone() } else { Rational::ONE / t };
            (mode, entry, entry, factor - Rational::ONE)
        }
    };
    for form in scheme.products.iter_mut().map(|product| &mut product[mode]) {
        if let Some(coefficient) = form.get(entry) {
            *form = form.plus_scaled(&(coefficient * &factor), &Form::unit(target));
        }
    }
}

/// `a.b.c + a.b'.c' = a.(b + t b').c + a.b'.(c' - t c)`, for two products that share a factor.
fn flip(scheme: &mut Scheme, t: &Rational, rng: &mut Rng) -> Option<()> {
    let (a, first) = (rng.random_range(0..3), rng.random_range(0..scheme.rank()));
    let shared = &scheme.products[first][a];
    let opposite = shared.scaled(&Rational::NEG_ONE);
    let twins = scheme.factor(a).positions(|form| form == shared || *form == opposite);
    let second = *twins.filter(|&other| other != first).collect_vec().choose(rng)?;
    let [x, y] = scheme.products.get_disjoint_mut([first, second]).ok()?;
    let (b, c) = if rng.random() { ((a + 1) % 3, (a + 2) % 3) } else { ((a + 2) % 3, (a + 1) % 3) };
    x[b] = x[b].plus_scaled(t, &y[b]);
    y[c] = y[c].plus_scaled(&if x[a] == y[a] { -t } else { t.clone() }, &x[c]);
    Some(())
}

impl Worker for Annealer {
    type Shared = Steadiest;
    type Workspace = ();
    type Offer = ();
    type Find = Scheme;

    fn workspace(_: &Steadiest) {}

    fn advance(
        &mut self,
        shared: &Steadiest,
        (): &mut (),
        executor: &Executor,
        effort: u64,
    ) -> Report<Scheme> {
        let mut report = Report::default();
        while report.work.effort < effort && !executor.is_ending() {
            report.work.effort +=
                COEFFICIENT_EFFORT * (self.scheme.coefficients().count() as u64 + 1);
            report.work.steps += 1;
            self.moves += 1;
            let Some(scheme) = self.neighbour(shared) else { continue };
            let cooled = (self.moves % COOLING) as f64 / COOLING as f64;
            let temperature = TEMPERATURES.0 * (TEMPERATURES.1 / TEMPERATURES.0).powf(cooled);
            let growth = growth_factor(&scheme);
            if growth <= self.growth * (1.0 - temperature * self.rng.random::<f64>().ln()) {
                (self.scheme, self.growth) = (scheme, growth);
            }
            if self.growth < self.lowest {
                self.lowest = self.growth;
                report.finds = vec![self.scheme.clone()];
            }
        }
        report.work.count("moves", report.work.steps);
        report
    }
}
