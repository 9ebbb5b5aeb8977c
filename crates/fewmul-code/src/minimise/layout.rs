//! A scheme and its program as three graphs, and the moves that change both at once.
//!
//! W is held transposed, so that all three graphs lead from entries to products.

use fewmul_core::Rational;
use fewmul_core::program::Linear;
use fewmul_driver::Rng;
use itertools::{Itertools, izip};
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::constants::Constants;
use super::fingerprint::{self, Arithmetic, Fingerprint};
use super::graph::{Graph, Value};
use crate::symmetry::Substitution;

/// Which of the three graphs a move has changed.
pub type Touched = [bool; 3];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Layout {
    pub graphs: [Graph; 3],
    pub products: Vec<[Value; 3]>,
}

impl Layout {
    /// The layout of programs for U, V and the transpose of W. `None` if one is too large.
    pub fn new(
        sides: &[Linear; 3],
        arithmetic: Arithmetic,
        constants: &Constants,
        rng: &mut Rng,
    ) -> Option<Self> {
        let [u, v, w] = sides.each_ref().map(|side| Graph::new(side, arithmetic, constants, rng));
        let (u, v, w) = (u?, v?, w?);
        let products = izip!(u.1, v.1, w.1).map(Into::into).collect();
        let mut layout = Self { graphs: [u.0, v.0, w.0], products };
        layout.for_each_factor(Graph::pin);
        Some(layout)
    }

    /// The programs for U, V and the transpose of W.
    pub fn sides(&self, constants: &Constants) -> [Linear; 3] {
        [0, 1, 2].map(|mode| {
            let factors = self.products.iter().map(|product| product[mode]).collect_vec();
            self.graphs[mode].program(&factors, constants)
        })
    }

    /// Collects the effort spent on the graphs.
    pub fn take_effort(&mut self) -> u64 {
        self.graphs.iter_mut().map(|graph| std::mem::take(&mut graph.effort)).sum()
    }

    /// Takes over one side of a layout of the same scheme.
    pub fn adopt(&mut self, mode: usize, other: &Self) {
        self.graphs[mode] = other.graphs[mode].clone();
        self.products.iter_mut().zip(&other.products).for_each(|(x, y)| x[mode] = y[mode]);
    }

    fn for_each_factor(&mut self, action: fn(&mut Graph, Value)) {
        for product in &self.products {
            self.graphs.iter_mut().zip(product).for_each(|(graph, &value)| action(graph, value));
        }
    }

    /// Changes to these products, whose factors follow from the graphs along `routes`. After this
    /// or any other move has failed, the layout must be discarded.
    pub fn retarget(
        &mut self,
        products: &[[Fingerprint; 3]],
        routes: &[Vec<Fingerprint>; 3],
        constants: &Constants,
    ) -> Option<Touched> {
        for (graph, route) in self.graphs.iter_mut().zip(routes) {
            route.iter().try_for_each(|&print| graph.insert(print, constants).map(drop))?;
        }
        let value = |product: &[Fingerprint; 3], mode: usize| self.graphs[mode].find(product[mode]);
        let values = products.iter().map(|p| Some([value(p, 0)?, value(p, 1)?, value(p, 2)?]));
        let values: Vec<_> = values.collect::<Option<_>>()?;
        let nodes = |products: &[[Value; 3]], mode: usize| {
            products.iter().map(|product| product[mode].node()).collect_vec()
        };
        let touched = [0, 1, 2].map(|mode| nodes(&values, mode) != nodes(&self.products, mode));
        self.for_each_factor(Graph::unpin);
        self.products = values;
        self.for_each_factor(Graph::pin);
        Some(touched)
    }

    /// Moves a constant from one factor of a random product to another.
    pub fn rescale(&mut self, constants: &Constants, rng: &mut Rng) -> Option<Touched> {
        let constant = constants.common().choose(rng)?;
        let (product, first) = (rng.random_range(0..self.products.len()), rng.random_range(0..3));
        let second = (first + rng.random_range(1..3)) % 3;
        for (mode, factor) in [(first, constant.residue), (second, constant.inverse)] {
            let (graph, value) = (&mut self.graphs[mode], &mut self.products[product][mode]);
            graph.unpin(*value);
            *value = graph.insert(fingerprint::multiply(graph.print(*value), factor), constants)?;
            graph.pin(*value);
        }
        Some([0, 1, 2].map(|mode| mode == first || mode == second))
    }

    /// Changes the basis, which keeps every value and only takes others as the inputs. Shears have
    /// the parameter 1 or -1, and stretches 2 or 1/2.
    pub fn substitute(
        &mut self,
        steps: &[Substitution],
        reverse: bool,
        constants: &Constants,
    ) -> Option<Touched> {
        let mut touched = [false; 3];
        for &step in steps {
            let (mode, entry, value) = match step {
                Substitution::Shear { mode, entry, other, negative } => {
                    let graph = &mut self.graphs[mode];
                    let other = graph.sources[other].negated_if(negative != reverse);
                    (mode, entry, graph.insert_sum(graph.sources[entry], other, constants)?)
                }
                Substitution::Stretch { mode, entry, inverse } => {
                    let two = constants.all().iter().find(|c| c.value == Rational::from(2))?;
                    let factor = if inverse == reverse { two.residue } else { two.inverse };
                    let graph = &mut self.graphs[mode];
                    let print = fingerprint::multiply(graph.print(graph.sources[entry]), factor);
                    (mode, entry, graph.insert(print, constants)?)
                }
            };
            if !self.graphs[mode].replace_source(entry, value, constants) {
                return None;
            }
            touched[mode] = true;
        }
        touched.contains(&true).then_some(touched)
    }
}
