//! A linear program as a set of values, with every way in which one follows from others.
//!
//! The order of the steps is left open: any value may come from any two that sum to it, whatever
//! cancels on the way. A value can go whenever all the others still follow from the sources.

use std::ops::Neg;

use dashu_base::{Abs, Sign};
use fewmul_core::program::{Builder, Linear, Signed, Step};
use fewmul_driver::Rng;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::constants::{ADDITION, Constants};
use super::fingerprint::{self, Arithmetic, Fingerprint};

/// The most values in a graph. Inserting one takes time in proportion to their number.
pub const VALUE_LIMIT: usize = 6000;
/// Buckets per value: nearly every probe must meet an empty one, or branches mispredict.
const BUCKETS_PER_VALUE: usize = 48;

/// A node of a graph, or its opposite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Value(u16);

impl Value {
    pub const ZERO: Self = Self(0);

    pub fn of(node: usize) -> Self {
        Self(2 * node as u16)
    }

    pub fn node(self) -> usize {
        usize::from(self.0 / 2)
    }

    pub fn is_negative(self) -> bool {
        self.0 % 2 == 1
    }

    pub fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ u16::from(negate))
    }
}

impl Neg for Value {
    type Output = Self;

    fn neg(self) -> Self {
        self.negated_if(true)
    }
}

/// How a node relates to others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Link {
    /// It is the sum of these.
    Sum(Value, Value),
    /// It is this value times the constant with this number.
    Multiple(Value, u16),
    /// This value is a multiple of it.
    Factor(Value),
}

impl Link {
    pub fn partners(self) -> [usize; 2] {
        match self {
            Self::Sum(x, y) => [x.node(), y.node()],
            Self::Multiple(x, _) | Self::Factor(x) => [x.node(); 2],
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Node {
    links: Vec<Link>,
    /// The link by which the program computes it; none for a source or a vacant node.
    recipe: Option<Link>,
    /// How many products have it as a factor.
    pins: u32,
    is_pending: bool,
}

/// The values of one linear program. Every value follows from the sources by its recipe.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Graph {
    pub arithmetic: Arithmetic,
    /// The inputs.
    pub sources: Vec<Value>,
    /// The price of all recipes together.
    pub cost: i64,
    /// Effort spent on this graph that nobody has collected yet.
    pub effort: u64,
    nodes: Vec<Node>,
    vacant: Vec<usize>,
    /// By value. A vacant node has the fingerprint zero.
    prints: Vec<Fingerprint>,
    /// A chained hash table from fingerprints to values.
    buckets: Vec<Value>,
    next_in_bucket: Vec<Value>,
    #[serde(skip)]
    cone: Vec<usize>,
    #[serde(skip)]
    recipes: Vec<(usize, Link)>,
}

impl Graph {
    /// The graph of a program, and its outputs. `None` if it is too large.
    pub fn new(
        linear: &Linear,
        arithmetic: Arithmetic,
        constants: &Constants,
        rng: &mut Rng,
    ) -> Option<(Self, Vec<Value>)> {
        let size = linear.inputs + linear.additions() + linear.scalings();
        if size >= VALUE_LIMIT {
            return None;
        }
        let mut graph = Self {
            arithmetic,
            sources: Vec::new(),
            cost: 0,
            effort: 0,
            nodes: vec![Node::default()],
            vacant: Vec::new(),
            prints: vec![0; 2],
            buckets: vec![Value::ZERO; (size * BUCKETS_PER_VALUE).next_power_of_two()],
            next_in_bucket: vec![Value::ZERO; 2],
            cone: Vec::new(),
            recipes: Vec::new(),
        };
        graph.sources =
            (0..linear.inputs).map(|_| graph.place(arithmetic.random(rng), Vec::new())).collect();
        let mut values = graph.sources.clone();
        for step in &linear.steps {
            values.push(match step {
                &Step::Add(x, y) => graph.insert_sum(values[x], values[y], constants)?,
                &Step::Sub(x, y) => graph.insert_sum(values[x], -values[y], constants)?,
                &Step::Neg(x) => -values[x],
                Step::Scale(x, factor) => {
                    let size = factor.clone().abs();
                    let number = constants.all().iter().position(|known| known.value == size)?;
                    let x = values[*x].negated_if(factor.sign() == Sign::Negative);
                    let print =
                        fingerprint::multiply(graph.print(x), constants.all()[number].residue);
                    let link = Link::Multiple(x, number as u16);
                    graph.insert_with(print, Some(link), constants)?
                }
            });
        }
        let outputs = linear.outputs.iter().map(|at| at.map_or(Value::ZERO, |at| values[at]));
        Some((graph, outputs.collect()))
    }

    /// The program that computes `outputs`.
    pub fn program(&self, outputs: &[Value], constants: &Constants) -> Linear {
        let mut builder = Builder::new(self.sources.len());
        let mut built = vec![None; self.nodes.len()];
        built[0] = Some(Signed::ZERO);
        for (source, input) in self.sources.iter().zip(builder.inputs()) {
            built[source.node()] = Some(input.negated_if(source.is_negative()));
        }
        let read = |built: &[Option<Signed>], value: Value| {
            built[value.node()].expect("operands come first").negated_if(value.is_negative())
        };
        let mut stack = outputs.iter().rev().map(|output| output.node()).collect_vec();
        while let Some(node) = stack.pop() {
            let Some(recipe) = self.nodes[node].recipe.filter(|_| built[node].is_none()) else {
                continue;
            };
            if let Some(missing) = recipe.partners().into_iter().find(|&at| built[at].is_none()) {
                stack.extend([node, missing]);
                continue;
            }
            built[node] = Some(match recipe {
                Link::Sum(x, y) => builder.add(read(&built, x), read(&built, y)),
                Link::Multiple(x, number) => {
                    builder.scale(read(&built, x), &constants.all()[usize::from(number)].value)
                }
                Link::Factor(_) => unreachable!("a factor is no recipe"),
            });
        }
        builder.finish(&outputs.iter().map(|&output| read(&built, output)).collect_vec())
    }

    /// One more than the highest node.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn print(&self, value: Value) -> Fingerprint {
        self.prints[usize::from(value.0)]
    }

    pub fn links(&self, node: usize) -> &[Link] {
        &self.nodes[node].links
    }

    pub fn recipe(&self, node: usize) -> Option<Link> {
        self.nodes[node].recipe
    }

    /// Whether the node is computed only for the sake of others.
    pub fn is_temporary(&self, node: usize) -> bool {
        self.nodes[node].recipe.is_some() && self.nodes[node].pins == 0
    }

    pub fn pin(&mut self, value: Value) {
        self.nodes[value.node()].pins += 1;
    }

    pub fn unpin(&mut self, value: Value) {
        self.nodes[value.node()].pins -= 1;
    }

    fn bucket(&self, print: Fingerprint) -> usize {
        print as usize & (self.buckets.len() - 1)
    }

    /// The nonzero value with this fingerprint.
    #[inline(always)]
    pub fn find(&self, print: Fingerprint) -> Option<Value> {
        let mut value = self.buckets[self.bucket(print)];
        while value != Value::ZERO {
            if self.print(value) == print {
                return Some(value);
            }
            value = self.next_in_bucket[usize::from(value.0)];
        }
        None
    }

    pub fn insert_sum(&mut self, x: Value, y: Value, constants: &Constants) -> Option<Value> {
        self.insert(self.arithmetic.add(self.print(x), self.print(y)), constants)
    }

    /// The value with this fingerprint, which is added if it follows from others in one step.
    pub fn insert(&mut self, print: Fingerprint, constants: &Constants) -> Option<Value> {
        self.insert_with(print, None, constants)
    }

    fn insert_with(
        &mut self,
        print: Fingerprint,
        rare: Option<Link>,
        constants: &Constants,
    ) -> Option<Value> {
        if let Some(known) = self.find(print).or((print == 0).then_some(Value::ZERO)) {
            return Some(known);
        }
        let spare = self.vacant.last().map(|&node| std::mem::take(&mut self.nodes[node].links));
        let mut links = spare.unwrap_or_default();
        match self.arithmetic {
            Arithmetic::Binary => self.list_sums(Arithmetic::Binary, print, &mut links),
            Arithmetic::Ternary => self.list_sums(Arithmetic::Ternary, print, &mut links),
            Arithmetic::Rational => self.list_sums(Arithmetic::Rational, print, &mut links),
        }
        let mut multiples = Vec::new();
        for (number, constant) in (0..).zip(constants.common()) {
            let factor = self.find(fingerprint::multiply(print, constant.inverse));
            links.extend(factor.map(|factor| Link::Multiple(factor, number)));
            let multiple = self.find(fingerprint::multiply(print, constant.residue));
            multiples.extend(multiple.map(|multiple| (multiple, number)));
        }
        links.extend(rare.filter(|link| !links.contains(link)));
        self.effort += (60 + 3 * self.nodes.len() + 8 * constants.common().len()) as u64;

        let recipe = *links.iter().min_by_key(|&&link| price(link, constants))?;
        if self.vacant.is_empty() && self.nodes.len() > VALUE_LIMIT {
            return None;
        }
        links.extend(multiples.iter().map(|multiple| Link::Factor(multiple.0)));
        let value = self.place(print, links);
        self.nodes[value.node()].recipe = Some(recipe);
        self.cost += price(recipe, constants);
        for at in 0..self.links(value.node()).len() {
            match self.links(value.node())[at] {
                Link::Sum(x, y) => {
                    for (x, y) in [(x, y), (y, x)] {
                        let [whole, part] = [value, -y].map(|v| v.negated_if(x.is_negative()));
                        self.nodes[x.node()].links.push(Link::Sum(whole, part));
                    }
                }
                Link::Multiple(x, _) => self.nodes[x.node()].links.push(Link::Factor(value)),
                Link::Factor(_) => {}
            }
        }
        for (multiple, number) in multiples {
            let link = Link::Multiple(value.negated_if(multiple.is_negative()), number);
            self.nodes[multiple.node()].links.push(link);
        }
        Some(value)
    }

    /// The hot loop, which is compiled once for each constant `arithmetic`.
    #[inline(always)]
    fn list_sums(&self, arithmetic: Arithmetic, print: Fingerprint, links: &mut Vec<Link>) {
        let stride = if arithmetic == Arithmetic::Binary { 2 } else { 1 };
        for (at, &other) in self.prints.iter().enumerate().step_by(stride) {
            if let Some(rest) = self.find(arithmetic.add(print, other))
                && rest.node() > at / 2
            {
                links.push(Link::Sum(-Value(at as u16), rest));
            }
        }
    }

    fn place(&mut self, print: Fingerprint, links: Vec<Link>) -> Value {
        let node = self.vacant.pop().unwrap_or_else(|| {
            self.prints.extend([0; 2]);
            self.next_in_bucket.extend([Value::ZERO; 2]);
            self.nodes.push(Node::default());
            self.nodes.len() - 1
        });
        self.nodes[node].links = links;
        let value = Value::of(node);
        for (value, print) in [(-value, self.arithmetic.negate(print)), (value, print)] {
            let (at, bucket) = (usize::from(value.0), self.bucket(print));
            self.prints[at] = print;
            self.next_in_bucket[at] = std::mem::replace(&mut self.buckets[bucket], value);
        }
        value
    }

    /// Removes a temporary, if everything else follows without it at no higher cost.
    pub fn remove(&mut self, node: usize, constants: &Constants) -> bool {
        self.effort += 20;
        let is_stranded = |other: usize| self.links(other).len() == 1 && self.uses(other, node);
        if !self.is_temporary(node)
            || self.links(node).iter().flat_map(|link| link.partners()).any(is_stranded)
            || !self.derive_anew(node, true, 0, constants)
        {
            return false;
        }
        let mut links = std::mem::take(&mut self.nodes[node].links);
        for partner in links.drain(..).flat_map(Link::partners) {
            self.nodes[partner].links.retain(|link| !link.partners().contains(&node));
        }
        self.nodes[node] = Node { links, ..Node::default() };
        for value in [Value::of(node), -Value::of(node)] {
            let (at, bucket) = (usize::from(value.0), self.bucket(self.print(value)));
            let after = self.next_in_bucket[at];
            let mut before = self.buckets[bucket];
            if before == value {
                self.buckets[bucket] = after;
            } else {
                while self.next_in_bucket[usize::from(before.0)] != value {
                    before = self.next_in_bucket[usize::from(before.0)];
                }
                self.next_in_bucket[usize::from(before.0)] = after;
            }
            self.prints[at] = 0;
        }
        self.vacant.push(node);
        self.effort += 60;
        true
    }

    /// Gives the node a cheaper recipe, if it has one.
    pub fn cheapen(&mut self, node: usize, constants: &Constants) {
        let Some(recipe) = self.recipe(node) else { return };
        if self.links(node).iter().any(|&link| price(link, constants) < price(recipe, constants)) {
            self.derive_anew(node, false, 0, constants);
        }
    }

    /// Makes `value` the input numbered `input`. On failure the graph must be discarded.
    pub fn replace_source(&mut self, input: usize, value: Value, constants: &Constants) -> bool {
        let Some(recipe) = self.nodes[value.node()].recipe.take() else { return false };
        self.cost -= price(recipe, constants);
        let former = std::mem::replace(&mut self.sources[input], value);
        self.derive_anew(former.node(), false, i64::MAX, constants)
    }

    fn uses(&self, user: usize, node: usize) -> bool {
        self.nodes[user].recipe.is_some_and(|recipe| recipe.partners().contains(&node))
    }

    /// Finds recipes for all that depends on `root`, and for `root` itself unless it is leaving.
    /// They are adopted if they raise the cost by at most `allowance`.
    fn derive_anew(
        &mut self,
        root: usize,
        is_leaving: bool,
        allowance: i64,
        constants: &Constants,
    ) -> bool {
        let mut cone = std::mem::take(&mut self.cone);
        let mut recipes = std::mem::take(&mut self.recipes);
        let spent = |node: &Node| node.recipe.map_or(0, |recipe| price(recipe, constants));
        cone.push(root);
        self.nodes[root].is_pending = true;
        let (mut rise, mut next) = (0, 0);
        while let Some(&node) = cone.get(next) {
            next += 1;
            rise -= spent(&self.nodes[node]);
            for at in 0..self.links(node).len() {
                for partner in self.links(node)[at].partners() {
                    if self.uses(partner, node) && !self.nodes[partner].is_pending {
                        self.nodes[partner].is_pending = true;
                        cone.push(partner);
                    }
                }
            }
        }
        self.effort += 30 * cone.len() as u64;
        if is_leaving {
            cone.remove(0);
        }

        while !cone.is_empty() {
            // A dearer recipe than the old one is taken only when nothing else is left to try.
            let mut compromise: Option<(i64, usize, Link)> = None;
            let open = cone.len();
            cone.retain(|&node| {
                let is_ready = |link: &&Link| {
                    link.partners().iter().all(|&partner| !self.nodes[partner].is_pending)
                };
                let ready = self.nodes[node].links.iter().filter(is_ready);
                let cheapest =
                    ready.map(|&link| (price(link, constants), link)).min_by_key(|x| x.0);
                let Some((price, link)) = cheapest.filter(|x| x.0 < i64::MAX) else { return true };
                let excess = price - spent(&self.nodes[node]);
                if excess > 0 {
                    compromise =
                        compromise.filter(|x| x.0 <= excess).or(Some((excess, node, link)));
                    return true;
                }
                self.nodes[node].is_pending = false;
                recipes.push((node, link));
                false
            });
            self.effort += 15 * open as u64;
            if cone.len() == open {
                let Some((_, node, link)) = compromise else { break };
                self.nodes[node].is_pending = false;
                recipes.push((node, link));
                cone.retain(|&other| other != node);
            }
        }
        rise += recipes.iter().map(|&(_, link)| price(link, constants)).sum::<i64>();
        let succeeded = cone.is_empty() && rise <= allowance;
        cone.drain(..).chain([root]).for_each(|node| self.nodes[node].is_pending = false);
        if succeeded {
            self.cost += rise;
            recipes.iter().for_each(|&(node, link)| self.nodes[node].recipe = Some(link));
        }
        recipes.clear();
        (self.cone, self.recipes) = (cone, recipes);
        succeeded
    }
}

fn price(link: Link, constants: &Constants) -> i64 {
    match link {
        Link::Sum(..) => ADDITION,
        Link::Multiple(_, number) => constants.all()[usize::from(number)].price,
        Link::Factor(_) => i64::MAX,
    }
}
