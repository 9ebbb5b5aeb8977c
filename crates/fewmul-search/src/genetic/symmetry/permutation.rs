//! Signed permutations, up to an overall sign.

use fewmul_driver::Rng;
use itertools::{Itertools, iproduct};
use rand::RngExt;
use rand::seq::IteratorRandom;
use serde::{Deserialize, Serialize};

/// Random attempts at a permutation with given relations.
const ATTEMPTS: usize = 24;

/// Point `2 i` is the unit vector i, and point `2 i + 1` is its opposite.
type Point = u8;

/// The image of each unit vector.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Permutation(Vec<Point>);

/// What a new permutation x must satisfy, each equation up to its sign.
pub struct Relations<'a> {
    /// Pairs `(g, h)` with `x g = h x`.
    pub conjugates: Vec<[&'a Permutation; 2]>,
    pub exponent: usize,
    /// x to that exponent.
    pub power: &'a Permutation,
}

impl Permutation {
    pub fn identity(len: usize) -> Self {
        Self((0..len as Point).map(|axis| 2 * axis).collect())
    }

    /// Of the two signs, the one that does not negate the first image.
    fn normalised(mut images: Vec<Point>) -> Self {
        let sign = images[0] & 1;
        images.iter_mut().for_each(|image| *image ^= sign);
        Self(images)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    fn at(&self, point: Point) -> Point {
        self.0[usize::from(point / 2)] ^ (point & 1)
    }

    /// Where each unit vector goes, and with which sign.
    pub fn images(&self) -> impl Iterator<Item = (usize, f64)> {
        self.0.iter().map(|&image| (usize::from(image / 2), 1.0 - f64::from(2 * (image & 1))))
    }

    /// `other`, and then this.
    pub fn after(&self, other: &Self) -> Self {
        Self::normalised(other.0.iter().map(|&image| self.at(image)).collect())
    }

    /// Whether `other` and then this is the opposite of `product`, and not that itself.
    pub fn is_twisted(&self, other: &Self, product: &Self) -> bool {
        self.at(other.0[0]) != product.0[0]
    }

    /// The action on a flattened matrix, with this one on its rows.
    pub fn kronecker(&self, columns: &Self) -> Self {
        let width = columns.len() as Point;
        let image = |(row, column): (&Point, &Point)| ((row & !1) * width + column) ^ (row & 1);
        Self(iproduct!(&self.0, &columns.0).map(image).collect())
    }

    /// The magnitude of the trace, and the trace of the square. Neither depends on the basis or
    /// on the overall sign.
    pub fn traces(&self) -> [i8; 2] {
        let trace = |image: &dyn Fn(Point) -> Point| -> i8 {
            let sign =
                |point| i8::from(image(point) == point) - i8::from(image(point) == point ^ 1);
            Self::identity(self.len()).0.into_iter().map(sign).sum()
        };
        [trace(&|point| self.at(point)).abs(), trace(&|point| self.at(self.at(point)))]
    }
}

impl Relations<'_> {
    pub fn are_met_by(&self, x: &Permutation) -> bool {
        (1..self.exponent).fold(x.clone(), |power, _| x.after(&power)) == *self.power
            && self.conjugates.iter().all(|[g, h]| x.after(g) == h.after(x))
    }

    /// A random solution, if a few attempts find one.
    pub fn solve(&self, rng: &mut Rng) -> Option<Permutation> {
        (0..ATTEMPTS).find_map(|_| self.attempt(rng))
    }

    /// Guesses the equations' signs, and then one image at a time with all that it forces.
    fn attempt(&self, rng: &mut Rng) -> Option<Permutation> {
        let signs = self.conjugates.iter().map(|_| rng.random_range(0..2)).collect_vec();
        let power_sign: Point = rng.random_range(0..2);
        let points = 0..2 * self.power.len() as Point;
        let mut images: Vec<Option<Point>> = vec![None; points.len()];
        while let Some(open) = images.iter().position(Option::is_none) {
            let free = points.clone().filter(|&point| !images.contains(&Some(point)));
            let mut forced = vec![(open as Point, free.choose(rng)?)];
            while let Some((from, to)) = forced.pop() {
                match images[usize::from(from)] {
                    Some(known) if known == to => continue,
                    None if !images.contains(&Some(to)) => images[usize::from(from)] = Some(to),
                    _ => return None,
                }
                forced.push((from ^ 1, to ^ 1));
                let conjugates = self.conjugates.iter().zip(&signs);
                forced.extend(conjugates.map(|([g, h], sign)| (g.at(from), h.at(to) ^ sign)));
                forced.extend(points.clone().filter_map(|start| {
                    let last = (1..self.exponent).try_fold(start, |at, _| images[usize::from(at)]);
                    Some((last?, self.power.at(start) ^ power_sign))
                }));
            }
        }
        Some(Permutation::normalised(images.into_iter().step_by(2).flatten().collect()))
    }
}

#[cfg(test)]
mod tests {
    use fewmul_driver::Seed;

    use super::*;

    #[test]
    fn solutions_meet_their_relations() {
        let (rng, mut solved) = (&mut Seed(1).rng(), 0);
        for (len, exponent, _) in iproduct!(1..=8, [2, 3], 0..10) {
            let one = Permutation::identity(len);
            let first = Relations { conjugates: Vec::new(), exponent: 2, power: &one };
            let g = first.solve(rng).unwrap();
            for power in [&one, &g] {
                let second = Relations { conjugates: vec![[&g, &g]], exponent, power };
                if let Some(x) = second.solve(rng) {
                    assert!(first.are_met_by(&g) && second.are_met_by(&x), "{g:?} {x:?}");
                    solved += 1;
                }
            }
        }
        assert!(solved > 160, "{solved}");
    }
}
