//! Which variables are the two operands, and which equations are the outputs.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::graph::{Graph, Operation, Value};
use crate::Scalar;
use crate::expr::Name;
use crate::formats::error::{Result, refuse};

/// The operand, 0 or 1, that each linear node belongs to.
type Sides = Vec<Option<usize>>;

fn initial(name: &Name) -> char {
    name.chars().next().unwrap_or_default()
}

impl Graph<'_> {
    /// Puts the two factors of every product on opposite sides, starting from the inputs in
    /// `fixed`. An error is the place where that fails.
    ///
    /// Where a group of variables could go either way, it follows the initials of those before it,
    /// or else the order in which its factors are written.
    pub(super) fn sides(&self, fixed: &[(usize, usize)]) -> std::result::Result<Sides, usize> {
        let mut links = vec![Vec::new(); self.nodes.len()];
        let mut starts = fixed.iter().map(|&(node, side)| (node, Some(side))).collect_vec();
        for (number, node) in self.nodes.iter().enumerate() {
            let mut link = |from: usize, to: usize, change: usize| {
                links[from].push((to, change, number));
                links[to].push((from, change, number));
            };
            match &node.operation {
                Operation::Product([(left, _), (right, _)]) => {
                    link(*left, *right, 1);
                    starts.push((*left, None));
                }
                Operation::Sum(terms) if !node.is_quadratic => {
                    terms.iter().for_each(|(term, _)| link(number, *term, 0));
                }
                _ => {}
            }
        }
        let mut sides: Sides = vec![None; self.nodes.len()];
        let mut initials = HashSet::new();
        for (start, side) in starts {
            match (sides[start], side) {
                (Some(found), Some(side)) if found != side => return Err(self.nodes[start].at),
                (Some(_), _) => continue,
                _ => sides[start] = side.or(Some(0)),
            }
            let (mut group, mut done, mut in_order) = (vec![start], 0, 0);
            while let Some(&node) = group.get(done) {
                for &(other, change, cause) in &links[node] {
                    let expected = sides[node].map(|side| side ^ change);
                    match std::mem::replace(&mut sides[other], expected) {
                        None => group.push(other),
                        found if found != expected => return Err(self.nodes[cause].at),
                        _ => {}
                    }
                    if change == 1 && self.nodes[cause].operands()[0].0 == node {
                        in_order += if sides[node] == Some(0) { 1 } else { -1 };
                    }
                }
                done += 1;
            }
            let named = group.iter().filter_map(|&node| match &self.nodes[node].operation {
                Operation::Input(name) => Some((initial(name), sides[node]?)),
                _ => None,
            });
            let named = named.collect_vec();
            let seen = |letter: char, side: usize| i64::from(initials.contains(&(letter, side)));
            let alike: i64 = named.iter().map(|&(c, side)| seen(c, side) - seen(c, 1 - side)).sum();
            let is_b_a = named.iter().all(|&(c, side)| c.to_ascii_lowercase() == ['b', 'a'][side]);
            let flip = usize::from(side.is_none() && (is_b_a || (alike, in_order) < (0, 0)));
            group.iter().for_each(|&node| sides[node] = sides[node].map(|side| side ^ flip));
            initials.extend(named.into_iter().map(|(letter, side)| (letter, side ^ flip)));
        }
        Ok(sides)
    }

    /// For products that mix the operands: the inputs by their initials, if there are two.
    pub(super) fn sides_by_initial(&self) -> Option<Sides> {
        let letter = |node: usize| initial(self.input_name(node));
        let letters: [char; 2] =
            self.inputs.values().map(|&node| letter(node)).sorted().dedup().collect_array()?;
        let mut sides = vec![None; self.nodes.len()];
        for &node in self.inputs.values() {
            sides[node] = letters.iter().position(|&c| c == letter(node));
        }
        Some(sides)
    }

    /// The last equation that defines `key`.
    pub(in crate::formats) fn last_definition(&self, key: &str) -> Option<usize> {
        self.definitions.get(key)?.last().copied()
    }

    /// Whether the equation's value is a sum of products, or zero.
    fn is_bilinear(&self, equation: usize) -> bool {
        match &self.values[equation] {
            Value::Constant(value) => value.is_zero(),
            Value::Multiple((node, _)) => self.nodes[*node].is_quadratic,
        }
    }

    pub(super) fn check_output(&self, equation: usize) -> Result<usize> {
        let name = &self.equations[equation].target;
        if !self.is_bilinear(equation) {
            refuse!(at name.at, "`{name}` is an output, and is not bilinear: it has no product");
        }
        Ok(equation)
    }

    /// The sets of equations that may be the outputs, the likeliest first, each in order of name.
    ///
    /// An output is what no equation reads, or is numbered like one that is. A formula with a slip
    /// may leave a temporary unread too, which `is_scheme` allows for.
    pub(super) fn outputs(&self, is_scheme: bool) -> Result<Vec<Vec<usize>>> {
        let target = |equation: usize| &self.equations[equation].target;
        let finals = self.definitions.values().filter_map(|numbers| numbers.last().copied());
        let finals = finals.sorted_by_cached_key(|&n| (target(n).order(), n)).collect_vec();
        let family_of = |&n: &usize| (target(n).stem(), target(n).stem() == target(n).key());
        let families: HashMap<_, _> = finals.iter().copied().into_group_map_by(family_of);
        let family = |n: usize| &families[&family_of(&n)];
        let is_unread = |n: &usize| !self.is_read[*n];
        let is_product = |&n: &usize| {
            matches!(&self.values[n], Value::Multiple((node, _))
                if matches!(self.nodes[*node].operation, Operation::Product(_)))
        };
        // Families that nothing reads come first, and a list of products last.
        let mut standing = HashMap::new();
        for members in families.values().filter(|members| members.iter().any(is_unread)) {
            let bilinear = members.iter().filter(|&&n| self.is_bilinear(n)).collect_vec();
            let rank = match () {
                () if !bilinear.iter().any(|n| is_unread(n)) => 3,
                () if bilinear.iter().all(|n| is_unread(n)) => 0,
                () if !bilinear.into_iter().all(is_product) => 1,
                () => 2,
            };
            standing.insert(members[0], rank);
        }
        let best = standing.values().copied().min().unwrap_or(0);
        let worst = if is_scheme { vec![best, best.max(2)] } else { vec![3] };
        let mut sets = Vec::new();
        for (worst, with_read) in worst.into_iter().cartesian_product([true, false]) {
            let counts = |&&n: &&usize| {
                standing.get(&family(n)[0]).is_some_and(|&rank| rank <= worst)
                    && (is_unread(&n) || with_read && self.is_bilinear(n))
            };
            let set: Result<Vec<_>> =
                finals.iter().filter(counts).map(|&n| self.check_output(n)).collect();
            if sets.is_empty() || set.is_ok() {
                sets.push(set?);
            }
        }
        Ok(sets)
    }
}
