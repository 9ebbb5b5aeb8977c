//! Which variable is which entry of the problem, and the sums in those terms.

use std::collections::HashMap;

use itertools::Itertools;

use super::graph::{Graph, Operation, Value};
use crate::expr::Name;
use crate::formats::error::{Result, refuse};
use crate::listing::{Label, Side};
use crate::problem::Kind;
use crate::{Number, Problem};

/// An operand's entries: the name of each, and its node unless no equation uses it.
pub(super) type Entries = Vec<(String, Option<usize>)>;

/// The listed inputs, each with its side.
pub(super) fn fixed(listed: &[Entries; 2]) -> Vec<(usize, usize)> {
    let side = |side: usize| listed[side].iter().filter_map(move |entry| Some((entry.1?, side)));
    side(0).chain(side(1)).collect()
}

impl Graph<'_> {
    pub(super) fn listed(&self, names: &[Name]) -> Entries {
        names.iter().map(|name| (name.to_string(), self.inputs.get(&name.key()).copied())).collect()
    }

    fn entry(&self, node: usize) -> (String, Option<usize>) {
        (self.input_name(node).to_string(), Some(node))
    }

    /// The operands, and if possible the outputs, when the text uses the problem's own names.
    pub(super) fn by_name(&self, problem: &Problem) -> Option<([Entries; 2], Option<Vec<usize>>)> {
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
    pub(super) fn operands(
        &self,
        sides: &[Option<usize>],
        mut listed: [Entries; 2],
    ) -> Result<[Entries; 2]> {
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
    pub(super) fn as_matrices(&self, operands: &[Entries; 2]) -> Option<(Problem, [Entries; 2])> {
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

    pub(super) fn names(&self, operands: &[Entries; 2], outputs: &[usize]) -> [Vec<String>; 3] {
        let [a, b] =
            operands.each_ref().map(|entries| entries.iter().map(|e| e.0.clone()).collect());
        [a, b, outputs.iter().map(|&n| self.equations[n].target.to_string()).collect()]
    }

    /// The three sides, and the first equation that has a factor from b before one from a. Without
    /// `sides`, both factors range over the entries of a and then b.
    pub(super) fn listing(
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
