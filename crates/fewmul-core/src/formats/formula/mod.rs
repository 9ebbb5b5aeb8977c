//! Equations as people type and paste them: a map of their own, or a scheme for one.

pub(super) mod graph;
pub(super) mod lines;
mod operands;

use std::collections::{HashMap, HashSet};

use itertools::{Itertools, iproduct};

use super::draft::{Draft, check_common_denominator, check_dims, check_rank};
use super::error::{Result, refuse};
use super::{Coefficients, FormatError};
use crate::expr::Name;
use crate::listing::{Label, Side};
use crate::problem::{Kind, ProblemError};
use crate::{Form, Number, Problem, Symbol, Term, limits};
use graph::{Dialect, Graph, Operation, Value};
use lines::{Equation, Sheet};
use operands::Sides;

/// Names that are taken as constants, but only if the text is not bilinear with them as variables.
const CONSTANTS: [(&[&str], Option<Symbol>); 4] = [
    (&[], None),
    (&["i", "I", "j"], Some(Symbol::I)),
    (&["eps", "epsilon", "varepsilon", "ε", "ϵ", "lambda", "λ"], Some(Symbol::Border)),
    (&["x"], None),
];
/// Names listed in a message.
const LISTED: usize = 20;

/// An operand's entries: the name of each, and its node unless no equation uses it.
type Entries = Vec<(String, Option<usize>)>;

/// Reads the plainest way in which the equations are bilinear. If there is none, the error is that
/// of the way that got furthest.
fn interpret<'a>(
    equations: &'a [Equation],
    is_scheme: bool,
    outputs: &[Name],
) -> Result<(Graph<'a>, Vec<Vec<usize>>)> {
    if equations.is_empty() {
        refuse!("there is no equation, such as `c0 = a0*b0 - a1*b1`");
    }
    let attempt = |dialect| {
        let graph = Graph::new(equations, dialect)?;
        let declared = |name: &Name| match graph.last_definition(&name.key()) {
            Some(equation) => graph.check_output(equation),
            None => refuse!(at name.at, "no equation defines the output `{name}`"),
        };
        let sets = match outputs {
            [] => graph.outputs(is_scheme)?,
            _ => vec![outputs.iter().map(declared).collect::<Result<_>>()?],
        };
        Ok((graph, sets))
    };
    let mut furthest: FormatError = match attempt(Dialect::default()) {
        Err(error) => error,
        read => return read,
    };
    let names: HashSet<&str> =
        equations.iter().flat_map(|e| e.value.names()).map(|n| &**n).collect();
    for (side_by_side, constants) in iproduct!([None, Some(false), Some(true)], CONSTANTS).skip(1) {
        let is_used = constants.0.is_empty() || constants.0.iter().any(|name| names.contains(name));
        match is_used.then(|| attempt(Dialect { side_by_side, constants })) {
            Some(Err(error)) if error.offset() > furthest.offset() => furthest = error,
            Some(Ok(read)) => return Ok(read),
            _ => {}
        }
    }
    Err(furthest)
}

/// The map that a text defines: its `problem:` lines, or else its equations.
pub(super) fn problem(sheet: &Sheet) -> Result<Problem> {
    match (&sheet.problem, sheet.definition.as_slice()) {
        (Some(problem), _) => Ok(problem.clone()),
        (_, []) => map(&sheet.equations, &sheet.declared),
        (_, definition) => map(definition, &sheet.declared),
    }
}

fn map(equations: &[Equation], declared: &[Vec<Name>; 3]) -> Result<Problem> {
    let (mut graph, outputs) = interpret(equations, false, &declared[2])?;
    let listed = [0, 1].map(|side| graph.listed(&declared[side]));
    let sides = graph.sides(&fixed(&listed)).map_err(|at| {
        FormatError::at(at, "this is not bilinear: no split into two operands puts one on each side of every product")
    })?;
    let operands = graph.operands(&sides, listed)?;
    let names = graph.names(&operands, &outputs[0]);
    check_dims(&names.each_ref().map(Vec::len))?;
    let ([a, b, c], _) = graph.listing(&operands, Some(&sides), &outputs[0]);
    let arithmetic = &mut graph.arithmetic;
    let (u, v) = (arithmetic.expand(&a)?, arithmetic.expand(&b)?);
    let w = Form::transpose(&arithmetic.expand(&c)?, c.inputs);
    let rows = || itertools::izip!(&u, &v, &w);
    let count =
        rows().fold(0usize, |sum, (u, v, w)| sum.saturating_add(u.len() * v.len() * w.len()));
    if count > limits::TERMS {
        return Err(ProblemError::TooManyTerms.into());
    }
    let mut terms = Vec::with_capacity(count);
    for ((i, x), (j, y), (k, z)) in
        rows().flat_map(|(u, v, w)| iproduct!(u.terms(), v.terms(), w.terms()))
    {
        let weight =
            arithmetic.multiply(x, y).and_then(|weight| arithmetic.multiply(&weight, z))?;
        let Some(coefficient) = weight.rational().cloned() else {
            let symbol = arithmetic.symbol.unwrap_or(Symbol::I);
            refuse!(
                "a problem's coefficients must be integers or fractions, and this has {symbol}"
            );
        };
        terms.push(Term { index: [*i, *j, *k], coefficient });
    }
    check_common_denominator(terms.iter().map(|term| &term.coefficient))?;
    Ok(Problem::custom(names, terms)?)
}

/// The scheme that a text's equations are, for the problem `asked` or the one that it implies.
pub(super) fn scheme(sheet: &Sheet, asked: Option<&Problem>) -> Result<Draft> {
    let is_stated = sheet.problem.is_some() || !sheet.definition.is_empty();
    let mut problem = match asked {
        None if is_stated => Some(problem(sheet)?),
        asked => asked.cloned(),
    };
    let (mut graph, mut outputs) = interpret(&sheet.equations, true, &sheet.declared[2])?;
    let mut listed = [0, 1].map(|side| graph.listed(&sheet.declared[side]));
    if let Some((operands, named)) = problem.as_ref().and_then(|problem| graph.by_name(problem)) {
        listed = operands;
        outputs = named.map_or(outputs, |named| vec![named]);
    }
    let split = graph.sides(&fixed(&listed));
    let by_initial = match &split {
        Ok(_) => None,
        Err(_) if listed.iter().all(|entries| !entries.is_empty()) => Some(Sides::new()),
        Err(at) => Some(graph.sides_by_initial().ok_or_else(|| {
            FormatError::at(
                *at,
                "this mixes the two operands; list each on a line, as in `a: x1 x2`",
            )
        })?),
    };
    let mut sides = split.ok();
    let mut operands =
        graph.operands(by_initial.or(sides.clone()).as_deref().unwrap_or(&[]), listed)?;
    let lens = operands.each_ref().map(Vec::len);
    if problem.as_ref().is_none_or(|asked| asked.dims()[..2] != lens)
        && let Some((matmul, placed)) = graph.as_matrices(&operands)
        && problem.as_ref().is_none_or(|asked| *asked == matmul)
        && outputs.iter().any(|set| set.len() == matmul.dims()[2])
    {
        (problem, operands) = (Some(matmul), placed);
    }
    let expected = |set: &&Vec<usize>| problem.as_ref().is_some_and(|p| p.dims()[2] == set.len());
    let outputs = outputs.iter().find(expected).unwrap_or(&outputs[0]);
    let [a_len, b_len, c_len] = [operands[0].len(), operands[1].len(), outputs.len()];
    let is_swapped = match &problem {
        Some(problem) => a_len != b_len && problem.dims()[..2] == [b_len, a_len],
        // A filter written before its signal.
        None => a_len > 1 && c_len > 1 && b_len == a_len + c_len - 1,
    };
    if is_swapped {
        operands.reverse();
        sides.iter_mut().flatten().flatten().for_each(|side| *side ^= 1);
    }
    let names = graph.names(&operands, outputs);
    let dims = names.each_ref().map(Vec::len);
    check_dims(&dims)?;
    if let Some(problem) = &problem {
        check_sizes(problem, &names)?;
    }

    let (listing, reversed) = graph.listing(&operands, sides.as_deref(), outputs);
    check_rank(listing[2].inputs)?;
    let mut draft = Draft::from_sides(listing, &mut graph.arithmetic)?;
    if sides.is_none() {
        let Coefficients::Exact(scheme) = draft.coefficients else {
            refuse!("a product mixes the two operands, which a scheme with a symbol may not");
        };
        draft = Draft::new(dims, Coefficients::Mixed(scheme));
    }
    let notes = reversed.map(|name| {
        format!(
            "{name} has its factors in the other order, so as written it holds only if \
             multiplication commutes; they were read swapped"
        )
    });
    Ok(Draft {
        problem,
        ring: sheet.ring,
        names: Some(names),
        notes: Vec::from_iter(notes),
        ..draft
    })
}

fn check_sizes(problem: &Problem, names: &[Vec<String>; 3]) -> Result<()> {
    for (what, names, len) in
        itertools::izip!(["first operand", "second operand", "result"], names, problem.dims())
    {
        if names.len() != len {
            let more = if names.len() > LISTED { ", ..." } else { "" };
            refuse!(
                "the {what} of {problem} has {len} entries, but the formulas have {}: {}{more}",
                names.len(),
                names.iter().take(LISTED).format(", ")
            );
        }
    }
    Ok(())
}

/// The listed inputs, each with its side.
fn fixed(listed: &[Entries; 2]) -> Vec<(usize, usize)> {
    let side = |side: usize| listed[side].iter().filter_map(move |entry| Some((entry.1?, side)));
    side(0).chain(side(1)).collect()
}

impl Graph<'_> {
    fn listed(&self, names: &[Name]) -> Entries {
        names.iter().map(|name| (name.to_string(), self.inputs.get(&name.key()).copied())).collect()
    }

    fn entry(&self, node: usize) -> (String, Option<usize>) {
        (self.input_name(node).to_string(), Some(node))
    }

    /// The operands, and if possible the outputs, when the text uses the problem's own names.
    fn by_name(&self, problem: &Problem) -> Option<([Entries; 2], Option<Vec<usize>>)> {
        let [a, b, c] = problem.names();
        [str::to_owned, str::to_uppercase].into_iter().find_map(|case| {
            let key = |name: &String| Name::new(&case(name), 0).key();
            let entry = |name| {
                self.inputs.get(&key(name)).map_or((case(name), None), |&node| self.entry(node))
            };
            let operands = [&a, &b].map(|names| names.iter().map(entry).collect_vec());
            let used = operands.iter().flatten().filter_map(|entry| entry.1).collect_vec();
            let output = |name| self.check_output(self.last_definition(&key(name))?).ok();
            (used.len() == self.inputs.len() && used.iter().all_unique())
                .then(|| (operands, c.iter().map(output).collect()))
        })
    }

    /// Each operand as it is listed, or else in order of name.
    fn operands(&self, sides: &[Option<usize>], mut listed: [Entries; 2]) -> Result<[Entries; 2]> {
        let known: HashMap<_, _> = fixed(&listed).into_iter().collect();
        let is_open = listed.each_ref().map(Vec::is_empty);
        let rest = self.inputs.values().filter(|node| !known.contains_key(node));
        for &node in rest.sorted_by_cached_key(|&&node| (self.input_name(node).order(), node)) {
            let name = self.input_name(node);
            match sides.get(node) {
                Some(&Some(side)) if is_open[side] => listed[side].push(self.entry(node)),
                Some(None) => {}
                _ => refuse!(at name.at, "`{name}` is not defined, and not listed as an input"),
            }
        }
        if let Some((name, _)) =
            listed.iter().flatten().duplicates_by(|(name, _)| Name::new(name, 0).key()).next()
        {
            refuse!("`{name}` is listed twice");
        }
        Ok(listed)
    }

    /// The matrix product that names such as `A12` imply. A slip may have lost one entry of each.
    fn as_matrices(&self, operands: &[Entries; 2]) -> Option<(Problem, [Entries; 2])> {
        let indices = |entries: &Entries| {
            let stems = entries.iter().map(|(name, _)| Name::new(name, 0).stem());
            let indices = entries.iter().map(|(name, _)| Name::new(name, 0).matrix_index());
            indices.collect::<Option<Vec<_>>>().filter(|_| stems.dedup().count() == 1)
        };
        let [a, b] = [indices(&operands[0])?, indices(&operands[1])?];
        let base = a.iter().chain(&b).flatten().min().copied().filter(|&base| base <= 1)?;
        let extent = |indices: &[[usize; 2]], axis: usize| {
            indices.iter().map(|at| at[axis] + 1 - base).max()
        };
        let [n, m, p] = [extent(&a, 0)?, extent(&a, 1).max(extent(&b, 0))?, extent(&b, 1)?];
        let problem = Problem::new(Kind::Matmul([n, m, p])).ok()?;
        let mut placed = [0, 1].map(|side| {
            problem.names()[side].iter().map(|name| (name.clone(), None)).collect_vec()
        });
        for (side, indices, columns) in [(0, a, m), (1, b, p)] {
            let places = indices.iter().map(|[row, column]| (row - base) * columns + column - base);
            if indices.len() + 1 < placed[side].len() || !places.clone().all_unique() {
                return None;
            }
            places
                .zip(&operands[side])
                .for_each(|(place, entry)| placed[side][place] = entry.clone());
        }
        Some((problem, placed))
    }

    fn names(&self, operands: &[Entries; 2], outputs: &[usize]) -> [Vec<String>; 3] {
        let [a, b] =
            operands.each_ref().map(|entries| entries.iter().map(|e| e.0.clone()).collect());
        [a, b, outputs.iter().map(|&n| self.equations[n].target.to_string()).collect()]
    }

    /// The three sides, and the first equation that has a factor from b before one from a. Without
    /// `sides`, both factors range over the entries of a and then b.
    fn listing(
        &self,
        operands: &[Entries; 2],
        sides: Option<&[Option<usize>]>,
        outputs: &[usize],
    ) -> ([Side<Number>; 3], Option<String>) {
        let output = |&n: &usize| {
            let term =
                if let Value::Multiple(term) = &self.values[n] { Some(term.clone()) } else { None };
            (term, Label::whole(self.equations[n].target.to_string()))
        };
        let outputs = outputs.iter().map(output).collect_vec();
        let is_used = self.reached(outputs.iter().filter_map(|(term, _)| Some(term.as_ref()?.0)));
        let (mut products, mut factors, mut reversed) =
            (Vec::new(), [Vec::new(), Vec::new()], None);
        for (number, node) in self.nodes.iter().enumerate() {
            if let (Operation::Product(pair), true) =
                (&node.operation, is_used[number] || node.is_whole)
            {
                let label = Label { is_whole: false, ..self.label(number) };
                let swap = sides.and_then(|sides| sides[pair[0].0]).unwrap_or(0);
                reversed = reversed.or((swap == 1).then(|| label.equation.clone()));
                products.push(Some(number));
                for side in 0..2 {
                    factors[side].push((Some(pair[side ^ swap].clone()), label.clone()));
                }
            }
        }
        let operand = |side: usize, factors| {
            let entries = if sides.is_some() { operands[side].clone() } else { operands.concat() };
            let mut side = self.side(&entries.iter().map(|entry| entry.1).collect_vec(), factors);
            for (label, (name, _)) in side.labels.iter_mut().zip(entries) {
                *label = Label::whole(name);
            }
            side
        };
        let [left, right] = factors;
        ([operand(0, left), operand(1, right), self.side(&products, outputs)], reversed)
    }
}
