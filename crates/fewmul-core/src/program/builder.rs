//! Writing a linear program without minding signs or zeros.

use std::collections::{BTreeMap, HashMap};
use std::ops::Neg;

use dashu_base::{Abs, Sign};

use super::{Linear, Step};
use crate::Rational;

/// A value of a program being built, its opposite, or zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signed {
    value: Option<usize>,
    negative: bool,
}

impl Signed {
    /// Zero, which no step computes.
    pub const ZERO: Self = Self { value: None, negative: false };

    /// The opposite if `negate`, and otherwise the same.
    pub fn negated_if(self, negate: bool) -> Self {
        Self { negative: self.negative != negate, ..self }
    }
}

impl Neg for Signed {
    type Output = Self;

    fn neg(self) -> Self {
        self.negated_if(true)
    }
}

/// A linear program being written. Signs are carried along, and spelled out only at the outputs.
#[derive(Clone, Debug)]
pub struct Builder {
    inputs: usize,
    steps: Vec<Step>,
}

impl Builder {
    /// A program with this many inputs and no steps.
    pub fn new(inputs: usize) -> Self {
        Self { inputs, steps: Vec::new() }
    }

    /// The inputs.
    pub fn inputs(&self) -> Vec<Signed> {
        (0..self.inputs).map(|at| Signed { value: Some(at), negative: false }).collect()
    }

    /// The sum of two values.
    pub fn add(&mut self, left: Signed, right: Signed) -> Signed {
        let (Some(x), Some(y)) = (left.value, right.value) else {
            return if left.value.is_some() { left } else { right };
        };
        match (left.negative, right.negative) {
            (false, true) => self.push(Step::Sub(x, y)),
            (true, false) => self.push(Step::Sub(y, x)),
            (both, _) => self.push(Step::Add(x, y)).negated_if(both),
        }
    }

    /// A value times a constant.
    pub fn scale(&mut self, signed: Signed, factor: &Rational) -> Signed {
        let signed = signed.negated_if(factor.sign() == Sign::Negative);
        let size = factor.clone().abs();
        match signed.value {
            Some(_) if size.is_one() => signed,
            Some(x) if !size.is_zero() => {
                self.push(Step::Scale(x, size)).negated_if(signed.negative)
            }
            _ => Signed::ZERO,
        }
    }

    /// A weighted sum, with one scaling for each size of weight.
    pub(super) fn combine(
        &mut self,
        terms: impl IntoIterator<Item = (Signed, Rational)>,
    ) -> Signed {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (value, weight) in terms {
            let value = value.negated_if(weight.sign() == Sign::Negative);
            groups.entry(weight.abs()).or_default().push(value);
        }
        let scaled = |(size, group): (Rational, Vec<Signed>)| {
            let sum = self.sum(&group);
            self.scale(sum, &size)
        };
        let groups: Vec<_> = groups.into_iter().map(scaled).collect();
        self.sum(&groups)
    }

    /// A long sum is halved, since checking a chain takes time in the square of its length.
    fn sum(&mut self, values: &[Signed]) -> Signed {
        const LONGEST_CHAIN: usize = 8;
        if values.len() <= LONGEST_CHAIN {
            return values.iter().fold(Signed::ZERO, |sum, &value| self.add(sum, value));
        }
        let (left, right) = values.split_at(values.len() / 2);
        let (left, right) = (self.sum(left), self.sum(right));
        self.add(left, right)
    }

    /// The program with these outputs, less the steps that they do not need.
    pub fn finish(mut self, outputs: &[Signed]) -> Linear {
        let mut opposites = HashMap::new();
        let spell = |output: &Signed| match output.value {
            Some(x) if output.negative => {
                opposites.entry(x).or_insert_with(|| self.push(Step::Neg(x))).value
            }
            value => value,
        };
        let outputs: Vec<_> = outputs.iter().map(spell).collect();

        let Self { inputs, steps } = self;
        let mut needed = vec![false; inputs + steps.len()];
        outputs.iter().flatten().for_each(|&at| needed[at] = true);
        for (number, step) in steps.iter().enumerate().rev() {
            if needed[inputs + number] {
                step.terms().for_each(|(at, _)| needed[at] = true);
            }
        }
        let (mut places, mut kept) = (Vec::from_iter(0..inputs), Vec::new());
        for (step, needed) in steps.into_iter().zip(&needed[inputs..]) {
            places.push(inputs + kept.len());
            kept.extend(needed.then(|| match step {
                Step::Add(x, y) => Step::Add(places[x], places[y]),
                Step::Sub(x, y) => Step::Sub(places[x], places[y]),
                Step::Neg(x) => Step::Neg(places[x]),
                Step::Scale(x, factor) => Step::Scale(places[x], factor),
            }));
        }
        let outputs = outputs.into_iter().map(|output| output.map(|at| places[at])).collect();
        Linear { inputs, steps: kept, outputs, precomputed: false }
    }

    fn push(&mut self, step: Step) -> Signed {
        self.steps.push(step);
        Signed { value: Some(self.inputs + self.steps.len() - 1), negative: false }
    }
}
