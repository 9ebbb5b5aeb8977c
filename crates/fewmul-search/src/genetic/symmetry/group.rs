//! Finite groups of signed permutations of a matrix product's three indices.

use fewmul_driver::Rng;
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::permutation::{Permutation, Relations};

/// A set of elements fits in one word.
pub const ORDER_LIMIT: usize = u32::BITS as usize;
/// The indices on which A, B and C depend.
const INDICES: [[usize; 2]; 3] = [[0, 1], [1, 2], [0, 2]];
/// An element whose trace on a factor is more than this share of the identity's leaves so much in
/// place that its orbits waste products.
const LARGEST_TRACE: f64 = 0.4;
/// The chances that a new generator has order 3 over the group, and not 2; that its power is not
/// the identity; that it need not commute with the others; and that it leaves one index alone.
const CUBE_CHANCE: f64 = 0.15;
const POWER_CHANCE: f64 = 0.4;
const TWIST_CHANCE: f64 = 0.4;
const IDLE_CHANCE: f64 = 0.15;

/// P, Q and R.
pub type Element = [Permutation; 3];
/// What groups that differ only by a change of basis have in common.
pub type Signature = Vec<([[i8; 2]; 3], u8)>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    pub generators: Vec<Element>,
    /// The identity comes first.
    elements: Vec<Element>,
    /// What each element does to the entries of A, B and C.
    pub actions: Vec<[Permutation; 3]>,
    /// The number of each product of two elements.
    pub table: Vec<Vec<u8>>,
}

fn product(left: &Element, right: &Element) -> Element {
    [0, 1, 2].map(|index| left[index].after(&right[index]))
}

fn moves_enough(element: &Element) -> bool {
    let share = |index: usize| f64::from(element[index].traces()[0]) / element[index].len() as f64;
    INDICES.iter().all(|&[rows, columns]| share(rows) * share(columns) <= LARGEST_TRACE)
}

impl Group {
    /// The group that these generate, unless it is too large or wasteful.
    pub fn generated(shape: [usize; 3], generators: Vec<Element>) -> Option<Self> {
        let mut elements = vec![shape.map(Permutation::identity)];
        let mut done = 0;
        while done < elements.len() {
            for generator in &generators {
                let next = product(generator, &elements[done]);
                if !elements.contains(&next) {
                    (elements.len() < ORDER_LIMIT && moves_enough(&next)).then_some(())?;
                    elements.push(next);
                }
            }
            done += 1;
        }
        let number =
            |element| elements.iter().position(|known| *known == element).map(|at| at as u8);
        let row = |left| elements.iter().map(|right| number(product(left, right))).collect();
        let table = elements.iter().map(row).collect::<Option<_>>()?;
        let action = |element: &Element| INDICES.map(|[x, y]| element[x].kronecker(&element[y]));
        Some(Self { actions: elements.iter().map(action).collect(), generators, elements, table })
    }

    pub fn order(&self) -> usize {
        self.elements.len()
    }

    fn shape(&self) -> [usize; 3] {
        self.elements[0].each_ref().map(Permutation::len)
    }

    fn draw(&self, rng: &mut Rng) -> &Element {
        self.elements.choose(rng).expect("a group has its identity")
    }

    /// A random subgroup with one generator less.
    pub fn shrunk(&self, rng: &mut Rng) -> Option<Self> {
        let generators = self.generators.iter().skip(1).map(|_| self.draw(rng).clone());
        Self::generated(self.shape(), generators.collect())
    }

    /// A group two or three times as large, if the relations drawn for a new generator allow one.
    pub fn extended(&self, rng: &mut Rng) -> Option<Self> {
        let exponent = if rng.random_bool(CUBE_CHANCE) { 3 } else { 2 };
        let power = if rng.random_bool(POWER_CHANCE) { self.draw(rng) } else { &self.elements[0] };
        let twists = rng.random_bool(TWIST_CHANCE);
        let conjugate = |old| [old, if twists && rng.random() { self.draw(rng) } else { old }];
        let conjugates = self.generators.iter().map(conjugate).collect_vec();
        let [p, q, r] = [0, 1, 2].map(|index| {
            let conjugates = conjugates.iter().map(|pair| pair.map(|old| &old[index])).collect();
            let relations = Relations { conjugates, exponent, power: &power[index] };
            let identity = &self.elements[0][index];
            let idles = rng.random_bool(IDLE_CHANCE) && relations.are_met_by(identity);
            if idles { Some(identity.clone()) } else { relations.solve(rng) }
        });
        let new = Some([p?, q?, r?]).filter(|new| !self.elements.contains(new))?;
        Self::generated(self.shape(), self.generators.iter().cloned().chain([new]).collect())
    }

    /// For each element, its traces and the size of its centraliser.
    pub fn signature(&self) -> Signature {
        let describe = |(x, element): (usize, &Element)| {
            let commuting = (0..self.order()).filter(|&y| self.table[x][y] == self.table[y][x]);
            (element.each_ref().map(Permutation::traces), commuting.count() as u8)
        };
        self.elements.iter().enumerate().map(describe).sorted().collect()
    }
}
