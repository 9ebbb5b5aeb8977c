//! Greedy elimination of common pairs: quick at any size, but blind to cancellation.

use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap};

use dashu_base::Gcd;
use fewmul_core::program::Linear;
use fewmul_core::{Form, Rational};
use fewmul_driver::{Executor, Rng};
use itertools::Itertools;
use rand::RngExt;
use rustc_hash::FxHashMap;

/// The most pairs that are counted. Rows past it are summed as they stand.
const PAIR_LIMIT: usize = 1 << 22;
/// Effort to count or to forget one pair.
const PAIR_EFFORT: u64 = 120;

/// A variable and its coefficient.
type Term = (u32, i64);
/// Two terms, in order of variable, with coprime coefficients of which the first is positive.
type Pair = [Term; 2];

/// The pair that two terms are a multiple of, and that multiple.
fn pair(x: Term, y: Term) -> (Pair, i64) {
    let (x, y) = if x.0 < y.0 { (x, y) } else { (y, x) };
    let factor = x.1.unsigned_abs().gcd(y.1.unsigned_abs()) as i64 * x.1.signum();
    ([(x.0, x.1 / factor), (y.0, y.1 / factor)], factor)
}

/// The rows in which each pair stands, and a queue of the pairs that stand in several.
struct Census<'a> {
    rows: FxHashMap<Pair, Vec<u32>>,
    /// By count, then by the first count, which keeps to a nested structure, and then at random.
    queue: BinaryHeap<(usize, (usize, u32), Pair)>,
    /// Pairs that join the queue once all their rows are counted. No count rises after that.
    fresh: Vec<Pair>,
    rng: &'a mut Rng,
    effort: u64,
}

impl Census<'_> {
    fn count(&mut self, pair: Pair, row: u32) {
        self.effort += PAIR_EFFORT;
        let rows = self.rows.entry(pair).or_default();
        rows.push(row);
        if rows.len() == 2 {
            self.fresh.push(pair);
        }
    }

    fn forget(&mut self, pair: Pair, row: u32) {
        self.effort += PAIR_EFFORT;
        if let Entry::Occupied(mut rows) = self.rows.entry(pair) {
            rows.get_mut().retain(|&other| other != row);
            if rows.get().is_empty() {
                rows.remove();
            }
        }
    }

    /// Takes out one of the commonest pairs, if any is common.
    fn commonest(&mut self) -> Option<(Pair, Vec<u32>)> {
        let count = |pair: &Pair| self.rows.get(pair).map_or(0, Vec::len);
        let entry = |pair| (count(&pair), (count(&pair), self.rng.random()), pair);
        self.queue.extend(self.fresh.drain(..).map(entry));
        loop {
            let (queued, tie, pair) = self.queue.pop()?;
            match self.rows.get(&pair).map_or(0, Vec::len) {
                ..2 => {}
                count if count == queued => return self.rows.remove_entry(&pair),
                count => self.queue.push((count, tie, pair)),
            }
        }
    }
}

/// About the number of pairs that [`eliminate`] would count.
pub fn pairs(forms: &[Form]) -> usize {
    forms.iter().map(|form| form.len().pow(2) / 2).sum()
}

/// A program for `forms` over `inputs` variables, and the effort that it took. Ties are broken
/// at random.
pub fn eliminate(
    inputs: usize,
    forms: &[Form],
    rng: &mut Rng,
    executor: &Executor,
) -> (Linear, u64) {
    let distinct = forms.iter().map(|form| form.scaled(&(Rational::ONE / form.content())));
    let distinct = distinct.collect_vec();
    let primitives = distinct.iter().unique().collect_vec();
    let mut census = Census {
        rows: FxHashMap::default(),
        queue: BinaryHeap::new(),
        fresh: Vec::new(),
        rng,
        effort: 0,
    };
    let mut room = PAIR_LIMIT;
    let mut rows: Vec<Option<Vec<Term>>> = Vec::new();
    for (row, form) in (0..).zip(&primitives) {
        let term = |(at, x): &(usize, Rational)| {
            Some((*at as u32, i64::try_from(x.numerator()).ok().filter(|&x| x != i64::MIN)?))
        };
        let terms: Option<Vec<Term>> = form.terms().iter().map(term).collect();
        let terms = terms.filter(|terms| terms.len().pow(2) / 2 <= room && !executor.is_ending());
        for (&x, &y) in terms.iter().flatten().tuple_combinations() {
            room -= 1;
            census.count(pair(x, y).0, row);
        }
        rows.push(terms);
    }

    let to_form = |terms: &[Term]| terms.iter().map(|&(at, x)| (at as usize, x.into())).collect();
    let mut temporaries: Vec<Form> = Vec::new();
    while let Some((common, holders)) = census.commonest().filter(|_| !executor.is_ending()) {
        for row in holders {
            let terms = rows[row as usize].as_mut().expect("only counted rows hold pairs");
            let [x, y] = common.map(|(variable, _)| {
                let at = terms.iter().position(|term| term.0 == variable);
                terms.swap_remove(at.expect("the row holds the pair"))
            });
            let merged = ((inputs + temporaries.len()) as u32, pair(x, y).1);
            for &other in terms.iter() {
                census.forget(pair(x, other).0, row);
                census.forget(pair(y, other).0, row);
                census.count(pair(merged, other).0, row);
            }
            terms.push(merged);
        }
        temporaries.push(to_form(&common));
    }

    let places: HashMap<_, _> = primitives.iter().zip(inputs + temporaries.len()..).collect();
    let output =
        |(form, primitive): (&Form, _)| Form::from_iter([(places[&primitive], form.content())]);
    let outputs = forms.iter().zip(&distinct).map(output).collect_vec();
    for (terms, form) in rows.iter().zip(&primitives) {
        temporaries.push(terms.as_deref().map_or_else(|| (*form).clone(), to_form));
    }
    let linear = Linear::from_forms(inputs, &temporaries, &outputs);
    let effort = census.effort + PAIR_EFFORT * 10 * (temporaries.len() + forms.len()) as u64;
    (linear.expect("temporaries use only earlier ones"), effort)
}
