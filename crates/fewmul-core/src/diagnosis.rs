//! Why a scheme is invalid, and what would make it hold.

use std::fmt;

use itertools::{Itertools, chain, iproduct};

use crate::formats::{Claim, Coefficients, text, transposed};
use crate::proof::{Excess, by_power, compare, spelled_in};
use crate::{Approximation, Problem, Rational, Refutation, Ring, Scheme, Symbol, Term};

/// Outputs whose extra terms are spelled out.
const SHOWN_OUTPUTS: usize = 8;
/// Outputs named in the summary.
const NAMED_OUTPUTS: usize = 16;

/// What is wrong with a claim. Its first line is a summary, and the others explain it.
#[derive(Clone, Debug)]
pub struct Diagnosis {
    /// What the checker said.
    pub refutation: Refutation,
    /// The names of the outputs that are wrong.
    pub wrong: Vec<String>,
    /// For the first of those, an equation that shows the terms that are too many.
    pub differences: Vec<String>,
    /// The changes of reading under which it would hold.
    pub hints: Vec<Hint>,
}

/// A reading under which an invalid scheme would hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// In another ring.
    Ring(Ring),
    /// If its outputs were the transpose of the product.
    Transposed,
    /// For entries that commute, and so not for blocks.
    Commuting,
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Ring(Ring::GF2) => f.write_str(
                "it would hold modulo 2 (--ring gf2), where every wrong sign vanishes as well",
            ),
            Self::Ring(ring @ Ring::Gf(prime)) => {
                write!(f, "it would hold modulo {} (--ring {ring})", prime.get())
            }
            Self::Ring(Ring::R) => f.write_str("it would pass as an approximation (--ring r)"),
            Self::Ring(ring) => write!(f, "it would hold over {} (--ring {ring})", ring.title()),
            Self::Transposed => f.write_str("it would hold with C transposed"),
            Self::Commuting => f.write_str(
                "it holds only if multiplication commutes, so not on blocks or recursively",
            ),
        }
    }
}

impl Diagnosis {
    /// Explains why the checker refuted `claim`.
    pub fn new(claim: &Claim, refutation: Refutation) -> Self {
        let Claim { problem, ring, coefficients, .. } = claim;
        let (dims, terms) = (problem.dims(), problem.terms());
        let excess = |dims, terms: &[Term], scheme: &Scheme| {
            let scheme = spelled_in(*ring, scheme.clone())?;
            compare(dims, terms, *ring, &scheme).map(|comparison| comparison.excess)
        };
        let [a, b, c] = claim.names();
        let mut diagnosis = Self { refutation, wrong: vec![], differences: vec![], hints: vec![] };
        match coefficients {
            Coefficients::Exact(scheme) => {
                diagnosis.hints = hints(problem, *ring, scheme);
                let excess = excess(dims, terms, scheme).unwrap_or_default();
                diagnosis.differences = differences(&excess, *ring, [&a, &b, &c], None);
            }
            Coefficients::Symbolic(symbolic) => {
                let excess = by_power(problem, symbolic)
                    .and_then(|split| excess(split.dims, &split.terms, &split.scheme))
                    .unwrap_or_default();
                let symbol = (symbolic.symbol, symbolic.symbol.spelled_for(problem));
                diagnosis.differences = differences(&excess, *ring, [&a, &b, &c], Some(symbol));
            }
            Coefficients::Mixed(scheme) => {
                let (dims, terms) = joined(problem);
                let mut excess = excess(dims, &terms, scheme).unwrap_or_default();
                match commuting_excess(dims, &terms, scheme) {
                    Some(rest) if rest.iter().any(|output| output.count > 0) => excess = rest,
                    Some(_) => diagnosis.hints.push(Hint::Commuting),
                    None => {}
                }
                let both = [a, b].concat();
                diagnosis.differences = differences(&excess, *ring, [&both, &both, &c], None);
                if !excess.is_empty() {
                    let wrong = excess.iter().positions(|output| output.count > 0);
                    diagnosis.refutation = Refutation::Wrong(wrong.collect());
                }
            }
            Coefficients::Float(_) => {}
        }
        if let Refutation::Wrong(wrong) = &diagnosis.refutation {
            diagnosis.wrong = wrong.iter().map(|&k| c[k].clone()).collect();
        }
        diagnosis
    }
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.wrong.len() {
            0 => write!(f, "{}", self.refutation)?,
            _ => write!(f, "wrong: {}", self.wrong.iter().take(NAMED_OUTPUTS).format(", "))?,
        }
        if self.wrong.len() > NAMED_OUTPUTS {
            write!(f, " and {} more", self.wrong.len() - NAMED_OUTPUTS)?;
        }
        let mut lines = chain(self.differences.clone(), self.hints.iter().map(Hint::to_string));
        lines.try_for_each(|line| write!(f, "\n  {line}"))
    }
}

fn holds(problem: &Problem, ring: Ring, scheme: &Scheme) -> bool {
    crate::prove(problem, ring, scheme.clone()).is_ok()
}

fn hints(problem: &Problem, ring: Ring, scheme: &Scheme) -> Vec<Hint> {
    let mut hints = Vec::new();
    if let Some([n, _, p]) = problem.matrix_shape().filter(|_| scheme.fits(problem.dims())) {
        let mut turned = [[n, p], [p, n]].into_iter().dedup();
        if turned.any(|shape| holds(problem, ring, &transposed(scheme.clone(), shape))) {
            hints.push(Hint::Transposed);
        }
    }
    let holds_in = |other: &Ring| *other != ring && holds(problem, *other, scheme);
    match holds_in(&Ring::Q) {
        true => hints.push(Hint::Ring(Ring::Q)),
        false => hints.extend([Ring::GF2, Ring::GF3].into_iter().filter(holds_in).map(Hint::Ring)),
    }
    let is_near =
        || Approximation::measure(problem, scheme.to_floats()).is_ok_and(|near| near.is_solved());
    if hints.is_empty() && scheme.coefficients().any(|value| !value.is_int()) && is_near() {
        hints.push(Hint::Ring(Ring::R));
    }
    hints
}

/// The problem with the entries of a and then of b as one list, on both sides of a product.
fn joined(problem: &Problem) -> ([usize; 3], Vec<Term>) {
    let [a_len, b_len, c_len] = problem.dims();
    let shifted = |Term { index: [i, j, k], coefficient }: &Term| Term {
        index: [*i, a_len + j, *k],
        coefficient: coefficient.clone(),
    };
    ([a_len + b_len, a_len + b_len, c_len], problem.terms().iter().map(shifted).collect())
}

/// What is left over the rationals once `x*y` and `y*x` are the same.
fn commuting_excess(dims: [usize; 3], terms: &[Term], scheme: &Scheme) -> Option<Vec<Excess>> {
    let mirrored = |Term { index: [i, j, k], coefficient }: &Term| Term {
        index: [*j, *i, *k],
        coefficient: coefficient.clone(),
    };
    let terms = chain(terms.iter().cloned(), terms.iter().map(mirrored)).sorted().collect_vec();
    let both_orders = iproduct!(&scheme.products, [0, 1])
        .map(|(product, left)| [left, 1 - left, 2].map(|mode| product[mode].clone()));
    let mut excess = compare(dims, &terms, Ring::Q, &both_orders.collect()).ok()?.excess;
    for output in &mut excess {
        let unseen = output.count - output.terms.len();
        output.terms.retain(|([i, j], _)| i <= j);
        for (_, weight) in output.terms.iter_mut().filter(|([i, j], _)| i == j) {
            *weight /= Rational::from(2);
        }
        output.count = output.terms.len() + unseen;
    }
    Some(excess)
}

/// One line for each of the first wrong outputs. With a symbol, `excess` has one copy of the
/// outputs for each of its powers.
fn differences(
    excess: &[Excess],
    ring: Ring,
    [a, b, c]: [&[String]; 3],
    symbol: Option<(Symbol, String)>,
) -> Vec<String> {
    let line = |(at, excess): (usize, &Excess)| {
        let terms = excess.terms.iter().map(|([i, j], weight)| {
            (ring.element(weight).unwrap_or_default(), format!("{}*{}", a[*i], b[*j]))
        });
        let mut sum = text::written_sum(terms);
        if excess.count > excess.terms.len() {
            sum += " + ...";
        }
        let sum = match (&symbol, at / c.len()) {
            (None, _) | (_, 0) => sum,
            (Some((Symbol::Border, name)), power) => format!("({sum})/{name}^{power}"),
            (Some((_, name)), 1) => format!("({sum})*{name}"),
            (Some((_, name)), power) => format!("({sum})*{name}^{power}"),
        };
        format!("{} is off by {sum}", c[at % c.len()])
    };
    let wrong = excess.iter().enumerate().filter(|(_, output)| output.count > 0);
    wrong.take(SHOWN_OUTPUTS).map(line).collect()
}
