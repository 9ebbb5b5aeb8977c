//! Equations as a graph of sums and products, just as they are written.

use std::collections::HashMap;

use itertools::Itertools;

use super::lines::Equation;
use crate::expr::{Expr, Name};
use crate::formats::arithmetic::Arithmetic;
use crate::formats::error::{Result, refuse};
use crate::listing::{Label, Side};
use crate::problem::ProblemError;
use crate::{Number, Scalar, Symbol};

/// A node and its weight.
pub(in crate::formats) type Weighted = (usize, Number);

pub(in crate::formats) enum Operation {
    Input(Name),
    Sum(Vec<Weighted>),
    Product([Weighted; 2]),
}

/// A value that is not a constant. It reads only nodes before it.
pub(in crate::formats) struct Node {
    pub operation: Operation,
    /// Whether it is made of products, and not of inputs.
    pub is_quadratic: bool,
    /// Its place in the text.
    pub at: usize,
    /// The equation in which it first appears.
    equation: usize,
    /// Whether that equation gives it its name.
    pub is_whole: bool,
}

impl Node {
    pub fn operands(&self) -> &[Weighted] {
        match &self.operation {
            Operation::Input(_) => &[],
            Operation::Sum(terms) => terms,
            Operation::Product(factors) => factors,
        }
    }
}

#[derive(Clone)]
pub(in crate::formats) enum Value {
    Constant(Number),
    Multiple(Weighted),
}

/// How to take names that no equation defines.
#[derive(Clone, Copy, Default)]
pub(in crate::formats) struct Dialect<'a> {
    /// Whether `a0b1` is a product, and then whether `ad` is one too.
    pub side_by_side: Option<bool>,
    /// The names that are no variables, and the symbol that they are; none for a times sign.
    pub constants: (&'static [&'static str], Option<Symbol>),
    /// The key of the problem's named constant.
    pub named: Option<&'a str>,
}

pub(in crate::formats) struct Graph<'a> {
    pub equations: &'a [Equation],
    pub nodes: Vec<Node>,
    pub arithmetic: Arithmetic,
    /// The value of each equation.
    pub values: Vec<Value>,
    /// Whether another equation reads each one.
    pub is_read: Vec<bool>,
    /// The equations that define each name, by its key.
    pub definitions: HashMap<String, Vec<usize>>,
    /// The node of each input, by its key.
    pub inputs: HashMap<String, usize>,
    /// Whether each equation reads its own name, as `a0 = a0 + a1` does.
    updates: Vec<bool>,
    products: HashMap<[Vec<Weighted>; 2], usize>,
    dialect: Dialect<'a>,
    current: usize,
}

impl<'a> Graph<'a> {
    /// Evaluates the equations, which may have `most_inputs`.
    pub fn new(
        equations: &'a [Equation],
        dialect: Dialect<'a>,
        most_inputs: usize,
    ) -> Result<Self> {
        let keys = equations.iter().map(|equation| equation.target.key()).collect_vec();
        let updates = equations.iter().zip(&keys);
        let mut graph = Self {
            equations,
            nodes: Vec::new(),
            arithmetic: Arithmetic::default(),
            values: vec![Value::Constant(Number::default()); equations.len()],
            is_read: vec![false; equations.len()],
            updates: updates.map(|(own, key)| own.value.names().any(|n| n.key() == *key)).collect(),
            definitions: keys.into_iter().zip(0..).into_group_map(),
            inputs: HashMap::new(),
            products: HashMap::new(),
            dialect,
            current: 0,
        };
        for number in graph.order()? {
            graph.define(number).map_err(|error| error.or_at(equations[number].target.at))?;
            if graph.inputs.len() > most_inputs {
                return Err(ProblemError::TooManyEntries.into());
            }
        }
        Ok(graph)
    }

    /// The equation that `key` means in equation `reader`: the latest before it, or else a later
    /// one, since papers state the result first and say "where" afterwards.
    fn definition(&self, key: &str, reader: usize) -> Option<usize> {
        let numbers = self.definitions.get(key)?;
        match numbers.partition_point(|&number| number < reader) {
            0 => Some(numbers[0]).filter(|&first| !self.updates[first]),
            earlier => Some(numbers[earlier - 1]),
        }
    }

    /// The names that stand side by side in `name`, if they are several.
    fn pieces(&self, name: &Name, key: &str) -> Option<Vec<Name>> {
        let is_whole = self.definitions.contains_key(key)
            || self.dialect.constants.0.contains(&key)
            || self.dialect.named == Some(key);
        let bare_letters = self.dialect.side_by_side.filter(|_| !is_whole)?;
        Some(name.pieces(bare_letters)).filter(|pieces| pieces.len() > 1)
    }

    /// The equations, each after those that it reads.
    fn order(&mut self) -> Result<Vec<usize>> {
        let reads = |(reader, equation): (usize, &Equation)| {
            let keys = equation.value.names().flat_map(|name| {
                let key = name.key();
                let pieces = self.pieces(name, &key);
                pieces.map_or_else(|| vec![key], |pieces| pieces.iter().map(Name::key).collect())
            });
            keys.filter_map(|key| self.definition(&key, reader)).collect_vec()
        };
        let mut reads = self.equations.iter().enumerate().map(reads).collect_vec();
        let (mut is_open, mut is_done) = (vec![false; reads.len()], vec![false; reads.len()]);
        let mut order = Vec::new();
        let mut pending = (0..reads.len()).rev().collect_vec();
        while let Some(&number) = pending.last() {
            is_open[number] = true;
            let Some(read) = reads[number].pop() else {
                order.extend(pending.pop().filter(|_| !is_done[number]));
                is_done[number] = true;
                continue;
            };
            if is_open[read] && !is_done[read] {
                let name = &self.equations[read].target;
                refuse!(at name.at, "`{name}` is defined in terms of itself");
            }
            self.is_read[read] = true;
            pending.push(read);
        }
        Ok(order)
    }

    fn define(&mut self, number: usize) -> Result<()> {
        let (Equation { target, value }, first_new) = (&self.equations[number], self.nodes.len());
        self.current = number;
        self.values[number] = match self.evaluate(value, true)? {
            Value::Multiple(term @ (node, _)) => {
                let is_input = matches!(self.nodes[node].operation, Operation::Input(_));
                let node = match node >= first_new && !is_input && term.1 == Number::ONE {
                    true => node,
                    false => self.sum(vec![term], target.at),
                };
                self.nodes[node].is_whole = true;
                Value::Multiple((node, Number::ONE))
            }
            constant => constant,
        };
        Ok(())
    }

    fn push(&mut self, operation: Operation, is_quadratic: bool, at: usize) -> usize {
        let (equation, is_whole) = (self.current, false);
        self.nodes.push(Node { operation, is_quadratic, at, equation, is_whole });
        self.nodes.len() - 1
    }

    fn sum(&mut self, terms: Vec<Weighted>, at: usize) -> usize {
        let is_quadratic = self.nodes[terms[0].0].is_quadratic;
        self.push(Operation::Sum(terms), is_quadratic, at)
    }

    fn place(&self, expr: &Expr) -> usize {
        expr.names().next().unwrap_or(&self.equations[self.current].target).at
    }

    /// `is_whole` says that `expr` is all of its equation's right side.
    fn evaluate(&mut self, expr: &Expr, is_whole: bool) -> Result<Value> {
        Ok(match expr {
            Expr::Number(value) => Value::Constant(value.clone().into()),
            Expr::Name(name) => self.name(name, is_whole)?,
            Expr::Negation(inner) => match self.evaluate(inner, is_whole)? {
                Value::Constant(value) => Value::Constant(-value),
                Value::Multiple((node, weight)) => Value::Multiple((node, -weight)),
            },
            Expr::Reciprocal(inner) => match self.evaluate(inner, false)? {
                Value::Constant(value) => Value::Constant(self.arithmetic.reciprocal(&value)?),
                _ => {
                    refuse!(at self.place(inner), "this is not bilinear: a divisor must be a number")
                }
            },
            Expr::Power(base, exponent) => match (self.evaluate(base, false)?, exponent) {
                (Value::Constant(x), _) => Value::Constant(self.arithmetic.power(&x, *exponent)?),
                (value, 1) => value,
                (Value::Multiple(x), 2) => {
                    let node = self.product([x.clone(), x], self.place(base), is_whole)?;
                    Value::Multiple((node, Number::ONE))
                }
                _ => refuse!(at self.place(base), "this power of a variable is not bilinear"),
            },
            Expr::Sum(terms) => self.evaluate_sum(terms)?,
            Expr::Product(factors) => self.evaluate_product(factors, is_whole)?,
        })
    }

    fn name(&mut self, name: &Name, is_whole: bool) -> Result<Value> {
        let key = name.key();
        let (constants, symbol) = self.dialect.constants;
        Ok(if let Some(radicand) = name.radicand() {
            Value::Constant(self.arithmetic.root(radicand)?)
        } else if let Some(number) = self.definition(&key, self.current) {
            self.values[number].clone()
        } else if self.dialect.named == Some(&key) {
            Value::Constant(self.arithmetic.symbol(Symbol::Constant, 1)?)
        } else if constants.contains(&key.as_str()) {
            Value::Constant(symbol.map_or(Ok(Number::ONE), |s| self.arithmetic.symbol(s, 1))?)
        } else if let Some(pieces) = self.pieces(name, &key) {
            self.evaluate_product(&pieces.into_iter().map(Expr::Name).collect_vec(), is_whole)?
        } else {
            let node = *self.inputs.entry(key).or_insert(self.nodes.len());
            if node == self.nodes.len() {
                self.push(Operation::Input(name.clone()), false, name.at);
            }
            Value::Multiple((node, Number::ONE))
        })
    }

    fn evaluate_sum(&mut self, parts: &[Expr]) -> Result<Value> {
        let (mut constant, mut terms) = (Number::default(), Vec::with_capacity(parts.len()));
        let (mut number, mut linear, mut is_quadratic) = (None, None, false);
        for part in parts {
            match self.evaluate(part, false)? {
                Value::Constant(value) => {
                    constant = self.arithmetic.add(constant, value)?;
                    number = Some(part);
                }
                Value::Multiple(term) => {
                    is_quadratic |= self.nodes[term.0].is_quadratic;
                    linear = linear.or(Some(part).filter(|_| !self.nodes[term.0].is_quadratic));
                    terms.push(term);
                }
            }
        }
        match (number, linear.and_then(|part| part.names().next())) {
            _ if terms.is_empty() => Ok(Value::Constant(constant)),
            (_, Some(name)) if is_quadratic => refuse!(
                at name.at,
                "this is not bilinear: `{name}` stands alone among products, and is not defined \
                 as one"
            ),
            (Some(part), _) if !constant.is_zero() => {
                refuse!(at self.place(part), "this is not bilinear: a constant is added to a sum")
            }
            _ => Ok(Value::Multiple((self.sum(terms, self.place(&parts[0])), Number::ONE))),
        }
    }

    fn evaluate_product(&mut self, parts: &[Expr], is_whole: bool) -> Result<Value> {
        let (mut scale, mut factor) = (Number::ONE, None);
        for part in parts {
            match (self.evaluate(part, false)?, &mut factor) {
                (Value::Constant(value), _) => scale = self.arithmetic.multiply(&scale, &value)?,
                (Value::Multiple(first), None) => factor = Some(first),
                (Value::Multiple(right), Some(left)) => {
                    let node = self.product([left.clone(), right], self.place(part), is_whole)?;
                    *left = (node, Number::ONE);
                }
            }
        }
        Ok(match factor {
            None => Value::Constant(scale),
            Some((node, x)) => Value::Multiple((node, self.arithmetic.multiply(&x, &scale)?)),
        })
    }

    /// A product that is written out again counts once, unless two equations each name it.
    fn product(&mut self, factors: [Weighted; 2], at: usize, is_whole: bool) -> Result<usize> {
        if factors.iter().any(|(node, _)| self.nodes[*node].is_quadratic) {
            refuse!(at at, "this is not bilinear: three variables are multiplied; if one is a constant, \
                 give it a value first, as in `xi = 5`, or put that very name in a modulus, as in \
                 --as mod:x^3-xi");
        }
        let spelled = |factor @ (node, weight): &Weighted| match &self.nodes[*node] {
            Node { operation: Operation::Sum(terms), is_whole: false, .. }
                if *weight == Number::ONE =>
            {
                terms.clone()
            }
            _ => vec![factor.clone()],
        };
        let node =
            *self.products.entry(factors.each_ref().map(spelled)).or_insert(self.nodes.len());
        Ok(match self.nodes.get(node) {
            Some(earlier) if !(earlier.is_whole && is_whole) => node,
            _ => self.push(Operation::Product(factors), true, at),
        })
    }

    pub fn input_name(&self, node: usize) -> &Name {
        match &self.nodes[node].operation {
            Operation::Input(name) => name,
            _ => unreachable!("it was taken from the inputs"),
        }
    }

    pub fn label(&self, node: usize) -> Label {
        match &self.nodes[node] {
            Node { operation: Operation::Input(name), .. } => Label::whole(name.to_string()),
            &Node { equation, is_whole, .. } => {
                Label { equation: self.equations[equation].target.to_string(), is_whole }
            }
        }
    }

    /// The sums that lead from `inputs`, each a node or unused, to `outputs`, each with its label.
    pub fn side(
        &self,
        inputs: &[Option<usize>],
        outputs: Vec<(Option<Weighted>, Label)>,
    ) -> Side<Number> {
        let mut places = vec![None; self.nodes.len()];
        for (place, node) in inputs.iter().enumerate() {
            node.inspect(|&node| places[node] = Some(place));
        }
        // A named sum that nothing reads is kept, since a wrong index may be why.
        let mut is_ours = places.iter().map(Option::is_some).collect_vec();
        for (number, node) in self.nodes.iter().enumerate() {
            is_ours[number] |= matches!(&node.operation, Operation::Sum(terms) if terms.iter().all(|term| is_ours[term.0]));
        }
        let named =
            (0..self.nodes.len()).filter(|&node| is_ours[node] && self.nodes[node].is_whole);
        let is_needed = self
            .reached(outputs.iter().filter_map(|(term, _)| Some(term.as_ref()?.0)).chain(named));
        let label = |node: &Option<usize>| node.map(|node| self.label(node)).unwrap_or_default();
        let (mut sums, mut labels) = (Vec::new(), inputs.iter().map(label).collect_vec());
        let placed = |(node, weight): &Weighted, places: &[Option<usize>]| {
            (places[*node].expect("a side's sums read only its own values"), weight.clone())
        };
        for node in is_needed.iter().positions(|&is_needed| is_needed) {
            if let Operation::Sum(terms) = &self.nodes[node].operation {
                sums.push(terms.iter().map(|term| placed(term, &places)).collect());
                places[node] = Some(labels.len());
                labels.push(self.label(node));
            }
        }
        let count = outputs.len();
        for (term, label) in outputs {
            sums.push(term.iter().map(|term| placed(term, &places)).collect());
            labels.push(label);
        }
        Side { inputs: inputs.len(), sums, outputs: count, labels }
    }

    /// Which nodes the `roots` are sums of, directly or not.
    pub fn reached(&self, roots: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut reached = vec![false; self.nodes.len()];
        roots.for_each(|root| reached[root] = true);
        for (number, node) in self.nodes.iter().enumerate().rev() {
            if let (true, Operation::Sum(terms)) = (reached[number], &node.operation) {
                terms.iter().for_each(|(operand, _)| reached[*operand] = true);
            }
        }
        reached
    }
}
