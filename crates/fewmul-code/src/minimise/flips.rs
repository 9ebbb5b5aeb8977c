//! Walks on the flip graph, with factors as single words.

use fewmul_driver::Rng;
use itertools::iproduct;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::fingerprint::{Arithmetic, Fingerprint};
use super::graph::Graph;

/// Effort for each product, each time that the pairs of one factor are listed.
const SCAN_EFFORT: u64 = 2;

/// The most additions by which a factor may lie outside a program.
const FARTHEST: u32 = 2;

/// The factors that a walk may use.
#[derive(Clone, Copy)]
pub enum Reach<'a> {
    /// Those within a few additions of a program's values.
    Near(&'a [Graph; 3]),
    /// Integer forms with coefficients -1, 0 and 1, spelled as for [`Arithmetic::Ternary`].
    Ternary,
    /// All.
    Any,
}

/// A factor of a product, with the way to compute it from a graph's values.
#[derive(Clone, Copy)]
struct Factor {
    print: Fingerprint,
    /// The additions that it takes.
    distance: u32,
    /// Its place in the history, unless the graph has it.
    origin: Option<usize>,
}

/// A scheme on its way from one to another.
#[derive(Clone)]
pub struct Excursion<'a> {
    reach: Reach<'a>,
    arithmetic: Arithmetic,
    products: Vec<[Factor; 3]>,
    /// By mode, the products' fingerprints without their signs.
    unsigned: [Vec<Fingerprint>; 3],
    /// A mode, and two products that share their factor in it.
    pairs: Vec<(usize, usize, usize)>,
    /// The parts of each sum that the graphs lack.
    history: Vec<[Factor; 2]>,
    pub effort: u64,
}

impl<'a> Excursion<'a> {
    pub fn new(
        arithmetic: Arithmetic,
        reach: Reach<'a>,
        products: impl IntoIterator<Item = [Fingerprint; 3]>,
    ) -> Self {
        let factor = |print| Factor { print, distance: 0, origin: None };
        let mut excursion = Self {
            reach,
            arithmetic,
            products: products.into_iter().map(|product| product.map(factor)).collect(),
            unsigned: Default::default(),
            pairs: Vec::new(),
            history: Vec::new(),
            effort: 0,
        };
        excursion.list_pairs();
        excursion
    }

    pub fn rank(&self) -> usize {
        self.products.len()
    }

    /// A number that only schemes with the same products share, in any order and with any signs.
    pub fn signature(&self) -> u64 {
        let [u, v, w] = &self.unsigned;
        let mixed = |t: usize| (u[t] ^ v[t].rotate_left(21)).wrapping_mul(w[t] | 1);
        (0..self.rank()).map(mixed).fold(0, u64::wrapping_add)
    }

    /// The products, and for each mode the values to insert, in order, to reach its factors.
    pub fn finish(self) -> (Vec<[Fingerprint; 3]>, [Vec<Fingerprint>; 3]) {
        let route = |mode: usize| {
            let mut open: Vec<Factor> = self.products.iter().map(|product| product[mode]).collect();
            let mut route = Vec::new();
            while let Some(factor) = open.pop() {
                if let Some(origin) = factor.origin {
                    route.push(factor.print);
                    open.extend(self.history[origin]);
                }
            }
            route.reverse();
            route
        };
        let prints = self.products.iter().map(|product| product.map(|factor| factor.print));
        (prints.collect(), [0, 1, 2].map(route))
    }

    /// Writes one product as two, one of which shares a factor with another product.
    pub fn split(&mut self, rng: &mut Rng) {
        if self.products.is_empty() {
            return;
        }
        let mode = rng.random_range(0..3);
        let [product, model] = [(); 2].map(|()| rng.random_range(0..self.rank()));
        let part = self.negated_if(self.products[model][mode], rng.random());
        let whole = self.products[product][mode];
        let Some(rest) = self.sum(mode, whole, self.negated_if(part, true)) else { return };
        if rest.print == 0 {
            return;
        }
        let twin = self.rank();
        self.products.push(self.products[product]);
        self.products[product][mode] = part;
        for other in 0..3 {
            self.unsigned[other].push(0);
            self.set(twin, other, if other == mode { rest } else { self.products[twin][other] });
        }
        self.set(product, mode, part);
        // At once, or the halves would merge again.
        if !self.flip_pair(mode, product, model, rng) {
            self.merge(twin);
        }
    }

    /// Tries a random flip, and merges the products that it makes mergeable. False if there is none.
    pub fn flip(&mut self, rng: &mut Rng) -> bool {
        let Some(&(mode, first, second)) = self.pairs.choose(rng) else { return false };
        let (first, second) = if rng.random() { (first, second) } else { (second, first) };
        if self.flip_pair(mode, first, second, rng) && !self.merge(first) {
            self.merge(second);
        }
        true
    }

    /// `a.b.c + a.b'.c' = a.(b + s b').c + a.b'.(c' - s c)`, with a random sign s.
    fn flip_pair(&mut self, shared: usize, first: usize, second: usize, rng: &mut Rng) -> bool {
        self.effort += 40;
        let (x, y) = (self.products[first], self.products[second]);
        let (b, c) = ((shared + 1) % 3, (shared + 2) % 3);
        let (b, c) = if rng.random() { (b, c) } else { (c, b) };
        let (negative, opposed): (bool, _) = (rng.random(), x[shared].print != y[shared].print);
        let sum = self.sum(b, x[b], self.negated_if(y[b], negative));
        let rest = self.sum(c, y[c], self.negated_if(x[c], negative == opposed));
        let nonzero = |factor: Option<Factor>| factor.filter(|factor| factor.print != 0);
        let Some((sum, rest)) = nonzero(sum).zip(nonzero(rest)) else { return false };
        self.set(first, b, sum);
        self.set(second, c, rest);
        true
    }

    /// Merges `product` into another that shares two of its factors, if there is one.
    fn merge(&mut self, product: usize) -> bool {
        let shares =
            |mode: usize, x: usize, y: usize| self.unsigned[mode][x] == self.unsigned[mode][y];
        let mut pairs = self.pairs.iter().filter(|pair| pair.1 == product || pair.2 == product);
        let Some(&(mode, x, y)) = pairs.find(|&&(mode, x, y)| shares((mode + 1) % 3, x, y)) else {
            return false;
        };
        let (kept, gone, last) = (self.products[x], self.products[y], (mode + 2) % 3);
        let differs = |mode: usize| kept[mode].print != gone[mode].print;
        let share = self.negated_if(gone[last], differs(mode) != differs((mode + 1) % 3));
        let Some(sum) = self.sum(last, kept[last], share) else { return false };
        self.products[x][last] = sum;
        self.products.swap_remove(y);
        self.products.retain(|product| product[last].print != 0);
        self.list_pairs();
        true
    }

    fn negated_if(&self, factor: Factor, negate: bool) -> Factor {
        let print = if negate { self.arithmetic.negate(factor.print) } else { factor.print };
        Factor { print, ..factor }
    }

    /// The sum of two factors, unless it is out of reach.
    fn sum(&mut self, mode: usize, x: Factor, y: Factor) -> Option<Factor> {
        let print = self.arithmetic.add(x.print, y.print);
        match self.reach {
            Reach::Near(graphs) if print != 0 && graphs[mode].find(print).is_none() => {}
            Reach::Ternary if x.print & y.print != 0 => return None,
            _ => return Some(Factor { print, distance: 0, origin: None }),
        }
        let distance = 1 + x.distance + y.distance;
        (distance <= FARTHEST).then(|| {
            self.history.push([x, y]);
            Factor { print, distance, origin: Some(self.history.len() - 1) }
        })
    }

    fn set(&mut self, product: usize, mode: usize, factor: Factor) {
        self.effort += 20 + SCAN_EFFORT * self.rank() as u64;
        self.products[product][mode] = factor;
        let key = self.arithmetic.unsigned(factor.print);
        self.unsigned[mode][product] = key;
        self.pairs.retain(|&(at, x, y)| at != mode || (x != product && y != product));
        for (other, &other_key) in self.unsigned[mode].iter().enumerate() {
            if other_key == key && other != product {
                self.pairs.push((mode, product, other));
            }
        }
    }

    fn list_pairs(&mut self) {
        self.effort += SCAN_EFFORT * self.rank().pow(2) as u64;
        for (mode, keys) in self.unsigned.iter_mut().enumerate() {
            keys.clear();
            keys.extend(self.products.iter().map(|p| self.arithmetic.unsigned(p[mode].print)));
        }
        self.pairs.clear();
        for (mode, product) in iproduct!(0..3, 0..self.products.len()) {
            let keys = &self.unsigned[mode];
            for other in 0..product {
                if keys[other] == keys[product] {
                    self.pairs.push((mode, product, other));
                }
            }
        }
    }
}
