//! A listing as the statements of a function: what is read once is written where it is read.

use std::collections::BTreeSet;

use itertools::{Itertools, izip};
use serde::Serialize;

use super::names::Names;
use super::syntax::{Expression, Syntax};
use crate::Operand;
use crate::listing::{Listing, Operation};

/// The most variables that one statement reads, in a scheme and in the direct formula.
const READS: usize = 6;
const DIRECT_READS: usize = 12;

#[derive(Serialize)]
pub struct Function {
    parameters: Vec<Parameter>,
    /// The statements, in groups: the side of a, the side of b, the products, and the rest.
    paragraphs: Vec<Vec<Statement>>,
    results: Vec<String>,
    /// The kinds of operation that it has.
    uses: BTreeSet<&'static str>,
}

#[derive(Serialize)]
struct Parameter {
    name: String,
    /// `None` for an entry that is never read.
    entries: Vec<Option<String>>,
}

#[derive(Serialize)]
struct Statement {
    name: String,
    value: String,
}

impl Function {
    /// From both operands to the result.
    pub fn whole(listing: &Listing, names: &Names, syntax: Syntax) -> Self {
        let parameters = [Operand::A, Operand::B].map(|operand| entries(listing, operand));
        Writer::new(listing, names, syntax).function(
            &parameters,
            &listing.outputs,
            &names.entries[2],
        )
    }

    /// The statements alone, with an empty line between paragraphs.
    pub fn lines(&self) -> String {
        let line = |Statement { name, value }: &Statement| format!("{name} = {value}\n");
        self.paragraphs.iter().map(|paragraph| paragraph.iter().map(line).join("")).join("\n")
    }

    /// From the fixed operand to its factors, and from those and the other operand to the result.
    /// `None` if there is nothing to precompute.
    pub fn halves(
        listing: &Listing,
        names: &Names,
        syntax: Syntax,
        fixed: Operand,
    ) -> Option<(Self, Self)> {
        let products = listing.lines.iter().filter(|line| line.operand.is_none());
        let factors = products.flat_map(|line| line.operation.operands());
        let factors = factors.filter(|&at| listing.lines[at].operand == Some(fixed)).unique();
        let factors = Some(factors.collect_vec()).filter(|factors| !factors.is_empty())?;
        let mut writer = Writer::new(listing, names, syntax);
        let prepare = writer.function(&[entries(listing, fixed)], &factors, &[]);
        let mut parameters = [Operand::A, Operand::B].map(|operand| entries(listing, operand));
        parameters[fixed.mode()] = ("prepared".to_owned(), factors);
        Some((prepare, writer.function(&parameters, &listing.outputs, &names.entries[2])))
    }
}

/// The name of an operand, and the lines of its entries.
fn entries(listing: &Listing, operand: Operand) -> (String, Vec<usize>) {
    let lines = listing.lines.iter().map(|line| &line.operation);
    let inputs = lines.positions(|line| matches!(line, Operation::Input(of, _) if *of == operand));
    (operand.to_string(), inputs.collect())
}

struct Writer<'a> {
    listing: &'a Listing,
    syntax: Syntax,
    names: Names,
    /// By line, its variable if it has one.
    variables: Vec<Option<String>>,
    /// By line, how often it has still to be read.
    reads: Vec<usize>,
    /// By paragraph, the number of its last variable.
    counters: [usize; 4],
    uses: BTreeSet<&'static str>,
}

impl<'a> Writer<'a> {
    fn new(listing: &'a Listing, names: &Names, syntax: Syntax) -> Self {
        let variables = listing.lines.iter().map(|line| match line.operation {
            Operation::Input(operand, at) => Some(names.entries[operand.mode()][at].clone()),
            _ => None,
        });
        let (variables, names) = (variables.collect(), names.clone());
        Self {
            listing,
            syntax,
            names,
            variables,
            reads: Vec::new(),
            counters: [0; 4],
            uses: BTreeSet::new(),
        }
    }

    /// The function from `parameters` to the lines `results`, of which the first have `titles`.
    fn function(
        &mut self,
        parameters: &[(String, Vec<usize>)],
        results: &[usize],
        titles: &[String],
    ) -> Function {
        let mut needs_statement = self.plan(results);
        for &at in &results[titles.len()..] {
            needs_statement[at] = self.variables[at].is_none();
        }
        let is_read = |at: &usize| self.variables[*at].clone().filter(|_| self.reads[*at] > 0);
        let parameter = |(name, lines): &(String, Vec<usize>)| Parameter {
            name: name.clone(),
            entries: lines.iter().map(is_read).collect(),
        };
        let parameters = parameters.iter().map(parameter).collect();

        let mut paragraphs: [Vec<Statement>; 4] = Default::default();
        for at in needs_statement.into_iter().positions(|needs| needs) {
            let line = &self.listing.lines[at];
            let is_product = matches!(line.operation, Operation::Mul(..));
            let paragraph = line.operand.map_or(if is_product { 2 } else { 3 }, Operand::mode);
            let title = izip!(results, titles).find(|result| *result.0 == at && !is_product);
            let name = title.map(|result| result.1.clone()).unwrap_or_else(|| {
                self.counters[paragraph] += 1;
                let letter = ['s', 't', 'm', 'u'][paragraph];
                self.names.fresh(&format!("{letter}{}", self.counters[paragraph]))
            });
            let value = self.compute(at).text;
            paragraphs[paragraph].push(Statement { name: self.syntax.name(&name), value });
            self.variables[at] = Some(name);
        }

        // The results that nothing else reads come last, in their own order.
        let has_own =
            |(at, title): &(&usize, &String)| self.variables[**at].as_ref() == Some(title);
        let aliases = izip!(results, titles).filter(|result| !has_own(result)).collect_vec();
        for (&at, title) in aliases {
            let value = self.read(at).text;
            paragraphs[3].push(Statement { name: self.syntax.name(title), value });
        }
        let untitled = results[titles.len()..].iter().map(|&at| self.read(at).text).collect_vec();
        Function {
            parameters,
            paragraphs: paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).collect(),
            results: titles.iter().cloned().chain(untitled).collect(),
            uses: std::mem::take(&mut self.uses),
        }
    }

    /// Counts the reads of each line, and says which lines need a statement of their own.
    fn plan(&mut self, results: &[usize]) -> Vec<bool> {
        let lines = &self.listing.lines;
        self.reads = vec![0; lines.len()];
        results.iter().for_each(|&at| self.reads[at] += 1);
        let is_open =
            |writer: &Self, at: usize| writer.reads[at] > 0 && writer.variables[at].is_none();
        for (at, line) in lines.iter().enumerate().rev() {
            if is_open(self, at) {
                operands(&line.operation).for_each(|operand| self.reads[operand] += 1);
            }
        }

        let is_input = |at: usize| matches!(lines[at].operation, Operation::Input(..));
        let mut factors = lines.iter().filter(|line| matches!(line.operation, Operation::Mul(..)));
        let is_direct = factors.all(|line| line.operation.operands().all(is_input));
        let mut needs_statement = vec![false; lines.len()];
        let mut sizes = vec![1; lines.len()];
        for (at, line) in lines.iter().enumerate().filter(|line| is_open(self, line.0)) {
            let size = |sizes: &[usize]| operands(&line.operation).map(|x| sizes[x]).sum::<usize>();
            while size(&sizes) > if is_direct { DIRECT_READS } else { READS } {
                let largest = line.operation.operands().max_by_key(|&x| sizes[x]).unwrap_or(at);
                (needs_statement[largest], sizes[largest]) = (true, 1);
            }
            let is_product = matches!(line.operation, Operation::Mul(..));
            needs_statement[at] |= self.reads[at] > 1 || (is_product && !is_direct);
            if !needs_statement[at] {
                // A constant counts as a read, so that a run of them cannot nest without end.
                sizes[at] = size(&sizes) + usize::from(operands(&line.operation).count() == 1);
            }
        }
        needs_statement
    }

    fn read(&mut self, at: usize) -> Expression {
        self.reads[at] -= 1;
        match &self.variables[at] {
            Some(name) => self.syntax.read(name, self.reads[at] == 0),
            None => self.compute(at),
        }
    }

    fn compute(&mut self, at: usize) -> Expression {
        let operation = &self.listing.lines[at].operation;
        self.uses.insert(match operation {
            Operation::Input(..) => unreachable!("inputs have names"),
            Operation::Add(..) => "add",
            Operation::Sub(..) | Operation::Zero(_) => "sub",
            Operation::Mul(..) => "mul",
            Operation::Neg(_) => "neg",
            Operation::Named(_) => "named",
            Operation::Scale(_, factor) if factor.is_int() => "scale",
            Operation::Scale(..) => "fraction",
        });
        let operands = operands(operation).map(|operand| self.read(operand)).collect_vec();
        self.syntax.apply(operation, &operands, self.names.constant.as_deref().unwrap_or_default())
    }
}

/// The lines that the written operation reads: zero is a line minus itself, in any type.
fn operands(operation: &Operation) -> impl Iterator<Item = usize> + use<> {
    let again = if let Operation::Zero(at) = operation { Some(*at) } else { None };
    operation.operands().chain(again)
}
