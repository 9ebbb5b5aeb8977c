//! The walk among programs for one linear map: add a few values, then drop those that can go.

use fewmul_driver::Rng;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::constants::{ADDITION, Constants};
use super::fingerprint::{self, Fingerprint};
use super::graph::{Graph, Link, Value};

/// Draws of a node before one that is no temporary will do as the place of an exchange.
const TEMPORARY_DRAWS: usize = 6;
/// The chance that an exchange adds one more value.
const FURTHER_VALUE: f64 = 0.5;
/// The chance that a new value has a term from anywhere in the graph, and not from nearby.
const DISTANT_VALUE: f64 = 0.3;

/// The rise in cost that Metropolis's rule accepts this time, at a temperature in additions.
pub fn tolerance(temperature: f64, rng: &mut Rng) -> i64 {
    (-(1.0 - rng.random::<f64>()).ln() * temperature * ADDITION as f64) as i64
}

/// Exchanges on graphs that share their constants, with the memory that they need.
pub struct Exchanger<'a> {
    pub constants: &'a Constants,
    pub rng: &'a mut Rng,
    /// The exchanges tried.
    pub count: u64,
    added: Vec<usize>,
    nearby: Vec<usize>,
    removed: Vec<Fingerprint>,
}

impl<'a> Exchanger<'a> {
    pub fn new(constants: &'a Constants, rng: &'a mut Rng) -> Self {
        Self {
            constants,
            rng,
            count: 0,
            added: Vec::new(),
            nearby: Vec::new(),
            removed: Vec::new(),
        }
    }

    /// Removes temporaries, in random order, until none can go.
    pub fn prune(&mut self, graph: &mut Graph) {
        loop {
            self.nearby.clear();
            self.nearby.extend((0..graph.len()).filter(|&node| graph.is_temporary(node)));
            self.nearby.shuffle(self.rng);
            if self.nearby.iter().filter(|&&node| graph.remove(node, self.constants)).count() == 0 {
                return;
            }
        }
    }

    /// Tries one exchange, and undoes it if it costs more than `temperature` tolerates.
    pub fn exchange(&mut self, graph: &mut Graph, temperature: f64) {
        self.count += 1;
        graph.effort += 100;
        let before = graph.cost;
        let draws = (0..TEMPORARY_DRAWS).map(|_| self.rng.random_range(1..graph.len()));
        let mut place = draws.find_or_last(|&node| graph.is_temporary(node)).unwrap_or(0);
        self.added.clear();
        loop {
            if let Some(print) = self.candidate(graph, place)
                && print != 0
                && graph.find(print).is_none()
                && let Some(value) = graph.insert(print, self.constants)
            {
                self.added.push(value.node());
                if self.rng.random() {
                    place = value.node();
                }
            }
            if !self.rng.random_bool(FURTHER_VALUE) {
                break;
            }
        }

        self.nearby.clear();
        self.removed.clear();
        for &node in self.added.iter().filter(|&&node| graph.links(node).len() > 1) {
            for partner in graph.links(node).iter().flat_map(|link| link.partners()) {
                let around = graph.links(partner).iter().flat_map(|link| link.partners());
                for near in around.chain([partner]) {
                    let is_open = graph.is_temporary(near)
                        || matches!(graph.recipe(near), Some(Link::Multiple(..)));
                    if is_open && !self.nearby.contains(&near) && !self.added.contains(&near) {
                        self.nearby.push(near);
                    }
                }
            }
        }
        graph.effort += 150 * self.added.len() as u64;
        self.nearby.shuffle(self.rng);
        for &node in &self.nearby {
            let print = graph.print(Value::of(node));
            if graph.remove(node, self.constants) {
                self.removed.push(print);
            } else if !self.constants.all().is_empty() {
                graph.cheapen(node, self.constants);
            }
        }
        self.added.reverse();
        self.added.retain(|&node| !graph.remove(node, self.constants));

        if graph.cost > before && graph.cost - before > tolerance(temperature, self.rng) {
            for &print in self.removed.iter().rev() {
                graph.insert(print, self.constants);
            }
            for &node in &self.added {
                graph.remove(node, self.constants);
            }
        }
    }

    /// A value near `place` that is likely to follow from others in more than one way.
    fn candidate(&mut self, graph: &Graph, place: usize) -> Option<Fingerprint> {
        let (arithmetic, rng) = (graph.arithmetic, &mut *self.rng);
        let neighbour = graph.links(place).choose(rng)?.partners()[rng.random_range(0..2)];
        if rng.random_bool(DISTANT_VALUE) {
            let other = Value::of(rng.random_range(1..graph.len())).negated_if(rng.random());
            return Some(arithmetic.add(graph.print(Value::of(neighbour)), graph.print(other)));
        }
        let hub = if rng.random() { place } else { neighbour };
        let links = graph.links(hub);
        let (first, second) = (rng.random_range(0..links.len()), rng.random_range(0..links.len()));
        let mut part = |link: Link| match link {
            Link::Sum(x, _) if rng.random() => x,
            Link::Sum(_, x) | Link::Multiple(x, _) | Link::Factor(x) => x,
        };
        let (x, y) = (part(links[first]), part(links[second]));
        match (links[first], links[second]) {
            // With x + x' = y + y', the difference x - y is also y' - x'.
            (Link::Sum(..), Link::Sum(..)) if first != second => {
                Some(arithmetic.add(graph.print(x), graph.print(-y)))
            }
            // A scaling of the hub may as well be a scaling of its parts.
            (Link::Sum(..), Link::Multiple(_, number)) => {
                let constant = &self.constants.all()[usize::from(number)];
                Some(fingerprint::multiply(graph.print(x), constant.inverse))
            }
            (Link::Sum(..), Link::Factor(multiple)) => {
                let number = graph.links(multiple.node()).iter().find_map(|link| match link {
                    Link::Multiple(factor, number) if factor.node() == hub => Some(*number),
                    _ => None,
                })?;
                let constant = &self.constants.all()[usize::from(number)];
                Some(fingerprint::multiply(graph.print(x), constant.residue))
            }
            _ => {
                let constant = self.constants.common().choose(rng)?;
                let factor = if rng.random() { constant.residue } else { constant.inverse };
                Some(fingerprint::multiply(graph.print(x), factor))
            }
        }
    }
}
