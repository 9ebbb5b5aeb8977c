//! A whole program as one list of operations, which is what gets counted, run and emitted.

use std::collections::HashMap;

use dashu_base::{Abs, Sign};
use fewmul_core::problem::{Fold, Kind};
use fewmul_core::program::{Linear, Program, Step};
use fewmul_core::{Problem, Proven, Rational, Ring, Scheme};
use itertools::izip;

use crate::minimise::Prices;
use crate::{Costs, Operand};

/// An operation on earlier lines.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// This entry of an operand.
    Input(Operand, usize),
    /// Zero, in the type of this line.
    Zero(usize),
    Add(usize, usize),
    Sub(usize, usize),
    Neg(usize),
    /// A line times a constant that is not negative.
    Scale(usize, Rational),
    /// A line times the problem's named constant.
    Named(usize),
    /// A value of a times a value of b.
    Mul(usize, usize),
}

impl Operation {
    /// The lines that it reads.
    pub fn operands(&self) -> impl Iterator<Item = usize> + use<> {
        let operands = match *self {
            Self::Input(..) => [None, None],
            Self::Add(x, y) | Self::Sub(x, y) | Self::Mul(x, y) => [Some(x), Some(y)],
            Self::Zero(x) | Self::Neg(x) | Self::Scale(x, _) | Self::Named(x) => [Some(x), None],
        };
        operands.into_iter().flatten()
    }
}

#[derive(Clone, Debug)]
pub struct Line {
    pub operation: Operation,
    /// The one operand that it depends on, or `None` from the products on.
    pub operand: Option<Operand>,
}

#[derive(Clone, Debug)]
pub struct Listing {
    /// The side of a, the side of b, the products, and the rest.
    pub lines: Vec<Line>,
    /// The line of each entry of the result.
    pub outputs: Vec<usize>,
    /// The field in which its constants are spelled.
    field: Ring,
}

impl Listing {
    /// The scheme's program, or without one, its rows summed one by one.
    pub fn new(proven: &Proven) -> Self {
        Self::unreduced(proven).reduced(proven.problem())
    }

    /// The same, up to the outputs of the problem's tensor: a named constant does not come in.
    pub fn unreduced(proven: &Proven) -> Self {
        Self::of(proven.holds().field(), &crate::program_of(proven))
    }

    /// The direct formula, with one product for each pair of entries.
    pub fn direct(problem: &Problem, field: Ring, costs: &Costs) -> Self {
        let scheme = Scheme::schoolbook(problem);
        let scheme = scheme.tidied(field).unwrap_or(scheme);
        let plain = Program::plain(&scheme, problem.dims());
        let c = Prices::new(costs).lowered(&plain.c, Rational::clone);
        Self::of(field, &Program { c, ..plain }).reduced(problem)
    }

    fn of(field: Ring, program: &Program) -> Self {
        let mut listing = Self { lines: Vec::new(), outputs: Vec::new(), field };
        let [left, right] =
            [(&program.a, Operand::A), (&program.b, Operand::B)].map(|(side, of)| {
                let inputs =
                    (0..side.inputs).map(|at| listing.push(Operation::Input(of, at), Some(of)));
                let inputs = inputs.collect();
                listing.append(side, inputs, Some(of))
            });
        let products = izip!(left, right).map(|(x, y)| listing.push(Operation::Mul(x, y), None));
        let products = products.collect();
        listing.outputs = listing.append(&program.c, products, None);
        listing
    }

    /// For a modulus with a named constant, folds the high terms of the product back.
    fn reduced(mut self, problem: &Problem) -> Self {
        let Kind::NamedMod(modulus) = problem.kind() else { return self };
        let mut known = HashMap::new();
        for target in (0..self.outputs.len()).rev() {
            for Fold { source, power, weight } in modulus.folds(target) {
                let size = weight.clone().abs();
                let mut term = self.outputs[source];
                let mut apply = |operation: Operation| {
                    *known.entry(operation.clone()).or_insert_with(|| self.push(operation, None))
                };
                (0..power).for_each(|_| term = apply(Operation::Named(term)));
                if !size.is_one() {
                    term = apply(Operation::Scale(term, size));
                }
                let join =
                    if weight.sign() == Sign::Negative { Operation::Sub } else { Operation::Add };
                self.outputs[target] = self.push(join(self.outputs[target], term), None);
            }
        }
        self.outputs.truncate(modulus.degree());
        self
    }

    fn push(&mut self, operation: Operation, operand: Option<Operand>) -> usize {
        self.lines.push(Line { operation, operand });
        self.lines.len() - 1
    }

    /// Appends a linear program whose inputs are the lines `values`, and gives its outputs.
    fn append(&mut self, side: &Linear, mut values: Vec<usize>, of: Option<Operand>) -> Vec<usize> {
        for step in &side.steps {
            let operation = match step {
                &Step::Add(x, y) => Operation::Add(values[x], values[y]),
                &Step::Sub(x, y) => Operation::Sub(values[x], values[y]),
                &Step::Neg(x) => Operation::Neg(values[x]),
                Step::Scale(x, factor) => {
                    let factor = self.field.element(factor).unwrap_or_else(|| factor.clone());
                    let scaled = Operation::Scale(values[*x], factor.clone().abs());
                    if factor.sign() == Sign::Negative {
                        Operation::Neg(self.push(scaled, of))
                    } else {
                        scaled
                    }
                }
            };
            values.push(self.push(operation, of));
        }
        let line = |output: &Option<usize>| match output {
            Some(at) => values[*at],
            None => self.push(Operation::Zero(values.first().copied().unwrap_or(0)), of),
        };
        side.outputs.iter().map(line).collect()
    }
}
