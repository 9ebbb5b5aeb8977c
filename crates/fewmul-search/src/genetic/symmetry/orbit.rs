//! Candidates that consist of a group's orbits.
//!
//! The products of an orbit are consecutive, and the first one determines the others.

use fewmul_driver::Rng;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::Group;
use crate::float::Factors;
use crate::float::factors::norm;

/// The chance that an orbit is made shorter although it fits.
const SHORTENING_CHANCE: f64 = 0.2;
/// Attempts at an orbit for the room that is left, which otherwise stays empty.
const ATTEMPTS: usize = 30;

/// How a group acts on one product. Each field is a set of its elements.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Orbit {
    /// Those that keep the product.
    stabiliser: u32,
    /// For each factor, those of them that negate it.
    negating: [u32; 3],
    /// One for each product of the orbit, which it makes from the first.
    leaders: u32,
}

fn members(mut set: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then_some(set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

impl Orbit {
    /// An orbit of at most `room` products, unless the signs drawn for it contradict each other.
    fn random(group: &Group, room: usize, rng: &mut Rng) -> Option<Self> {
        let mut orbit = Self { stabiliser: 1, negating: [0; 3], leaders: 0 };
        loop {
            let len = group.order() / orbit.stabiliser.count_ones() as usize;
            if len == 1 || len <= room && !rng.random_bool(SHORTENING_CHANCE) {
                break;
            }
            let (element, [u, v]) = (rng.random_range(0..group.order()), rng.random::<[bool; 2]>());
            if orbit.stabiliser >> element & 1 == 0 {
                orbit.stabilise(group, element, [u, v, u != v])?;
            }
        }
        let mut covered = 0u32;
        for (leader, coset) in group.table.iter().enumerate() {
            orbit.leaders |= (!covered >> leader & 1) << leader;
            members(orbit.stabiliser).for_each(|keeper| covered |= 1 << coset[keeper]);
        }
        Some(orbit)
    }

    fn negations(&self, element: usize) -> [bool; 3] {
        self.negating.map(|set| set >> element & 1 == 1)
    }

    /// Adds an element to the stabiliser, with all its products.
    fn stabilise(&mut self, group: &Group, element: usize, negations: [bool; 3]) -> Option<()> {
        if self.stabiliser >> element & 1 == 1 {
            return (self.negations(element) == negations).then_some(());
        }
        self.stabiliser |= 1 << element;
        (0..3).for_each(|mode| self.negating[mode] |= u32::from(negations[mode]) << element);
        members(self.stabiliser).try_for_each(|other| {
            [[element, other], [other, element]].into_iter().try_for_each(|[left, right]| {
                let product = usize::from(group.table[left][right]);
                // On one factor, the actions only multiply as the elements do up to a sign.
                let negates = |mode: usize| {
                    let [x, y, z] = [left, right, product].map(|at| &group.actions[at][mode]);
                    x.is_twisted(y, z) ^ negations[mode] ^ self.negations(other)[mode]
                };
                self.stabilise(group, product, [0, 1, 2].map(negates))
            })
        })
    }

    fn len(&self) -> usize {
        self.leaders.count_ones() as usize
    }

    /// Makes the product `first` one that the stabiliser keeps, and the next ones its images.
    fn impose(&self, group: &Group, factors: &mut Factors, first: usize) {
        let share = 1.0 / f64::from(self.stabiliser.count_ones());
        for mode in 0..3 {
            let (start, len) = (factors.row_range(mode, first).start, factors.dims[mode]);
            let rows = &mut factors.values[start..][..self.len() * len];
            let (row, images) = rows.split_at_mut(len);
            if self.stabiliser != 1 {
                let old = row.to_vec();
                row.fill(0.0);
                for keeper in members(self.stabiliser) {
                    let weight = if self.negations(keeper)[mode] { -share } else { share };
                    for ((to, sign), value) in group.actions[keeper][mode].images().zip(&old) {
                        row[to] += weight * sign * value;
                    }
                }
            }
            for (leader, image) in members(self.leaders).skip(1).zip(images.chunks_mut(len)) {
                for ((to, sign), value) in group.actions[leader][mode].images().zip(&*row) {
                    image[to] = sign * value;
                }
            }
        }
    }
}

/// Each orbit with the number of its first product.
fn placed(orbits: &[Orbit]) -> impl Iterator<Item = (Orbit, usize)> {
    orbits
        .iter()
        .scan(0, |next, &orbit| Some((orbit, std::mem::replace(next, *next + orbit.len()))))
}

impl Group {
    /// Restores the symmetry. Least squares keeps it, but amplifies any rounding error against it.
    pub fn impose(&self, orbits: &[Orbit], factors: &mut Factors) {
        placed(orbits).for_each(|(orbit, first)| orbit.impose(self, factors, first));
    }

    /// A random orbit and its products, unless its stabiliser keeps nothing but zero.
    fn draw_orbit(
        &self,
        dims: [usize; 3],
        room: usize,
        deviation: f64,
        rng: &mut Rng,
    ) -> Option<(Orbit, Factors)> {
        let orbit = Orbit::random(self, room, rng)?;
        let mut products = Factors::zeros(dims, orbit.len());
        // Averaging over the stabiliser shrinks the entries by this much.
        products.reseed(0, deviation * f64::from(orbit.stabiliser.count_ones()).sqrt(), rng);
        orbit.impose(self, &mut products, 0);
        (0..3)
            .all(|mode| norm(products.row(mode, 0)) > 1e-9 * deviation)
            .then_some((orbit, products))
    }

    /// A copy in which orbits of at least `count` products, and any empty room, are drawn anew.
    pub fn mutated(
        &self,
        (parent, orbits): (&Factors, &[Orbit]),
        count: usize,
        deviation: f64,
        rng: &mut Rng,
    ) -> (Factors, Vec<Orbit>) {
        let (mut kept, mut freed): (Vec<_>, _) = (placed(orbits).collect(), 0);
        while freed < count && !kept.is_empty() {
            freed += kept.swap_remove(rng.random_range(0..kept.len())).0.len();
        }
        let (mut child, mut orbits) = (Factors::zeros(parent.dims, parent.rank), Vec::new());
        let mut used = 0;
        for (orbit, first) in kept {
            child.copy_product(used, parent, first);
            orbits.push(orbit);
            used += orbit.len();
        }
        let mut failures = 0;
        while used < child.rank && failures < ATTEMPTS {
            let Some((orbit, drawn)) =
                self.draw_orbit(child.dims, child.rank - used, deviation, rng)
            else {
                failures += 1;
                continue;
            };
            child.copy_product(used, &drawn, 0);
            orbits.push(orbit);
            used += orbit.len();
        }
        self.impose(&orbits, &mut child);
        (child, orbits)
    }
}

#[cfg(test)]
mod tests {
    use fewmul_driver::Seed;
    use itertools::{Itertools, iproduct};

    use super::*;
    use crate::float::Tensor;
    use crate::genetic::symmetry::Scout;

    #[test]
    fn every_element_keeps_the_problem_and_the_sum_of_the_orbits() {
        let rng = &mut Seed(1).rng();
        let mut orders = Vec::new();
        for (name, _) in iproduct!(["2x2x2", "2x3x4", "4x4x2", "3x3x3"], 0..12) {
            let tensor = Tensor::scaled(&name.parse().unwrap(), 21).unwrap();
            let (shape, dims) = (tensor.problem.matrix_shape().unwrap(), tensor.dims());
            let Some(group) = Scout::default().propose(shape, 21, rng) else { continue };
            let (parent, orbits) = group.mutated((&Factors::zeros(dims, 21), &[]), 0, 1.0, rng);
            let (child, _) = group.mutated((&parent, &orbits), 5, 1.0, rng);
            let entry = |index: [usize; 3]| {
                let product =
                    |t| (0..3).map(|mode| child.row(mode, t)[index[mode]]).product::<f64>();
                let is_term = tensor.terms.iter().any(|term| term.0 == index);
                [(0..21).map(product).sum::<f64>(), f64::from(is_term)]
            };
            assert!(child.weight(0) > 0.0);
            for action in &group.actions {
                let [a, b, c] =
                    action.each_ref().map(|part| part.images().enumerate().collect_vec());
                for (&(i, x), &(j, y), &(k, z)) in iproduct!(&a, &b, &c) {
                    let (before, after) = (entry([i, j, k]), entry([x.0, y.0, z.0]));
                    let gaps = [0, 1].map(|at| (x.1 * y.1 * z.1 * before[at] - after[at]).abs());
                    assert!(gaps[0] + gaps[1] < 1e-9, "{name}: {:?}", group.generators);
                }
            }
            orders.push(group.order());
        }
        assert!(orders.iter().unique().count() >= 4, "{orders:?}");
    }
}
