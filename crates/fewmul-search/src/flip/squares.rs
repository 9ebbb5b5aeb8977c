//! A walk among the schemes that exchanging the operands leaves as they are: `u = v` in every
//! product, so that each product is a square.
//!
//! A small problem has few squares, and a scheme is a space of symmetric matrices that contains
//! the problem's own and is spanned by squares. The walk keeps a space one product smaller than the
//! best so far, and exchanges one of its generators at a time, for one that brings in more squares.

use fearless_simd::dispatch;
use fewmul_driver::Rng;
use itertools::{Itertools, iproduct};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use serde::{Deserialize, Serialize};

use super::walker::{Leg, Limits};
use crate::echelon::{Column, Echelon};
use crate::packed::{Field, GOLDEN, Gf2, Gf3, Packed, Vector, Word, vanishes};

/// Generators that give way to other squares before one is dropped.
const EXCHANGES: usize = 2;

/// How many times likelier a generator is drawn for each output that it brings within reach.
const GREED: f64 = 30.0;
/// The most squares, up to sign. Every step looks at all of them.
const SQUARE_LIMIT: usize = 10_000;
/// Squares that a step looks at in the time of one flip.
const SQUARES_PER_FLIP: u64 = 4;

/// A walk between two legs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SquareWalk {
    field: Field,
    len: usize,
    /// The problem: for each output, its symmetric matrix as an upper triangle.
    outputs: Vec<Vector>,
    /// The squares that span the space together with the outputs, by number.
    generators: Vec<usize>,
    pub best: Packed,
    /// Steps since the fewest products fell.
    pub idle: u64,
}

impl SquareWalk {
    /// Whether a problem is small enough for this walk, and commutative.
    pub fn suits(field: Field, schoolbook: &Packed, [len, other_len, _]: [usize; 3]) -> bool {
        let forms = (field as usize).checked_pow(len as u32);
        len == other_len
            && forms.is_some_and(|forms| forms / (field as usize - 1) <= SQUARE_LIMIT)
            && schoolbook.iter().all(|&[u, v, w]| schoolbook.contains(&[v, u, w]))
    }

    pub fn new(field: Field, schoolbook: &Packed, dims: [usize; 3]) -> Self {
        let len = dims[0];
        let mut outputs = vec![Vector::default(); dims[2]];
        for [u, v, w] in schoolbook {
            for ((i, _), (j, _), (k, sign)) in iproduct!(u.entries(), v.entries(), w.entries()) {
                if i <= j {
                    outputs[k] = field.add(outputs[k], sign, Vector::unit(triangle(i, j)));
                }
            }
        }
        let sums = forms(field, len).positions(|form| form.weight() <= 2);
        let (generators, best) = (sums.collect(), schoolbook.clone());
        Self { field, len, outputs, generators, best, idle: 0 }
    }

    /// Walks on until one of the limits.
    pub fn advance(&mut self, rng: &mut Rng, limits: Limits) -> Leg {
        match (self.field, triangle(0, self.len) <= u64::BITS as usize) {
            (Field::Two, true) => self.leg::<Gf2<u64>>(rng, limits),
            (Field::Two, false) => self.leg::<Gf2<u128>>(rng, limits),
            (Field::Three, _) => self.leg::<Gf3<u64>>(rng, limits),
        }
    }

    fn leg<W: Word>(&mut self, rng: &mut Rng, limits: Limits) -> Leg {
        let forms = forms(self.field, self.len).collect_vec();
        let squares = forms.iter().map(|&form| square(form)).collect_vec();
        let mut space = Space::<W>::new(&squares, &self.outputs, &self.generators);
        let step_cost = 10 + forms.len() as u64 / SQUARES_PER_FLIP;
        let mut leg = Leg { flips: 0, steps: step_cost * (10 + self.len as u64) };
        let mut arrived = false;
        while !arrived && leg.steps < limits.steps && self.idle < limits.patience {
            leg.steps += step_cost;
            self.idle += step_cost;
            space.survey();
            if space.reach.len() == space.outputs {
                let scheme = self.scheme::<W>(&forms, &squares, &space.inside);
                leg.steps += step_cost + 20 * space.inside.len() as u64;
                if scheme.len() < self.best.len() {
                    (self.best, self.idle) = (scheme, 0);
                    arrived = self.best.len() <= limits.products;
                }
            }
            if space.generators.is_empty() {
                self.idle = u64::MAX;
                break;
            }
            let dropped = space.release(rng);
            if space.outputs + space.generators.len() + 1 < self.best.len() {
                leg.flips += u64::from(space.extend(rng) != dropped);
            }
        }
        self.generators = space.generators.iter().map(|generator| generator.square).collect();
        leg
    }

    /// The scheme that computes the outputs from the squares with these numbers.
    fn scheme<W: Word>(&self, forms: &[Vector], squares: &[Vector], inside: &[usize]) -> Packed {
        let column = |vector: Vector| -> Column { vector.entries().collect() };
        let columns = inside.iter().map(|&number| column(squares[number]));
        let mut echelon = Echelon::<W>::new(triangle(0, self.len), columns);
        let product = |&number: &usize| [forms[number], forms[number], Vector::default()];
        let mut products = inside.iter().map(product).collect_vec();
        for (k, &output) in self.outputs.iter().enumerate() {
            let weights = echelon.solve(&column(output)).expect("the squares reach every output");
            for ([_, _, w], weight) in products.iter_mut().zip(weights) {
                *w = self.field.add(*w, weight, Vector::unit(k));
            }
        }
        products.retain(|product| !vanishes(product));
        products
    }
}

/// The place of entry `(i, j)`, for `i <= j`, in a symmetric matrix.
fn triangle(i: usize, j: usize) -> usize {
    j * (j + 1) / 2 + i
}

/// Every nonzero linear form in `len` variables, up to sign.
fn forms(field: Field, len: usize) -> impl Iterator<Item = Vector> {
    let base = field as usize;
    let numbers = (0..len as u32).flat_map(move |top| base.pow(top)..2 * base.pow(top));
    numbers.map(move |number| {
        let digit = |at: usize| (number / base.pow(at as u32) % base) as i8;
        (0..len).fold(Vector::default(), |sum, at| field.add(sum, digit(at), Vector::unit(at)))
    })
}

fn square(form: Vector) -> Vector {
    let column = |(j, sign): (usize, i8)| {
        form.rearranged(|bits| (bits & ((2 << j) - 1)) << triangle(0, j)).negated_if(sign < 0)
    };
    form.entries().map(column).fold(Vector::default(), Word::add)
}

#[derive(Clone, Copy)]
struct Generator {
    square: usize,
    coordinate: usize,
}

/// All squares, in a basis that begins with the outputs and the generators.
struct Space<W> {
    words: Vec<W>,
    /// The number of independent outputs.
    outputs: usize,
    generators: Vec<Generator>,
    /// The coordinates that belong to outputs, and those that belong to neither.
    output_mask: u128,
    outside_mask: u128,
    /// The squares that lie in the space, and a basis of the outputs that they reach.
    inside: Vec<usize>,
    reach: Vec<W>,
    /// Scratch: a hash table of the first square in each class modulo the space, and the later
    /// ones, each after the first of its class.
    firsts: Vec<u16>,
    companions: Vec<(u16, u16)>,
}

impl<W: Word> Space<W> {
    fn new(squares: &[Vector], outputs: &[Vector], generators: &[usize]) -> Self {
        let mut space = Self {
            words: squares.iter().chain(outputs).map(|&vector| W::narrow(vector)).collect(),
            outputs: 0,
            generators: Vec::new(),
            output_mask: 0,
            outside_mask: u128::MAX,
            inside: Vec::new(),
            reach: Vec::new(),
            firsts: vec![0; 8 * squares.len().next_power_of_two()],
            companions: Vec::new(),
        };
        space.outputs = (squares.len()..space.words.len()).filter_map(|at| space.admit(at)).count();
        space.output_mask = !space.outside_mask;
        space.words.truncate(squares.len());
        space.generators = generators.iter().filter_map(|&square| space.admit(square)).collect();
        space
    }

    /// Adds a word to the space, unless it is there already.
    fn admit(&mut self, square: usize) -> Option<Generator> {
        let (coordinate, _) =
            self.words[square].masked(self.outside_mask).widen().entries().next()?;
        self.pivot(square, coordinate);
        self.outside_mask &= !(1 << coordinate);
        Some(Generator { square, coordinate })
    }

    /// Changes the basis so that a word, up to sign, becomes the unit vector of `coordinate`.
    fn pivot(&mut self, square: usize, coordinate: usize) {
        let unit = Vector::unit(coordinate);
        let (word, mask) = (self.words[square], W::narrow(unit));
        let others =
            word.negated_if(word.masked(1 << coordinate) == mask).masked(!(1 << coordinate));
        dispatch!(crate::simd::level(), _ => {
            self.words.iter_mut().for_each(|word| *word = word.add(others.times(*word, mask)));
        });
    }

    /// Finds the squares inside the space, and what they reach.
    fn survey(&mut self) {
        let is_inside = |word: &W| word.masked(self.outside_mask).is_zero();
        self.inside.clear();
        self.inside.extend(self.words.iter().positions(is_inside));
        self.measure_reach();
    }

    /// The generators are squares, so the outputs' part of each square inside is within reach.
    fn measure_reach(&mut self) {
        self.reach.clear();
        for &square in &self.inside {
            grow(&mut self.reach, self.words[square].masked(self.output_mask));
        }
    }

    /// Shrinks the space by one generator, and gives its square. Other squares inside first take
    /// the place of some generators, so that any subspace that squares span may be what is left.
    fn release(&mut self, rng: &mut Rng) -> usize {
        for _ in 0..EXCHANGES {
            let Some(&square) = self.inside.choose(rng) else { break };
            self.generators.shuffle(rng);
            let word = self.words[square];
            let is_used = |old: &Generator| !word.masked(1 << old.coordinate).is_zero();
            if let Some(at) = self.generators.iter().position(is_used) {
                self.generators[at].square = square;
                self.pivot(square, self.generators[at].coordinate);
            }
        }
        let dropped = self.generators.swap_remove(rng.random_range(0..self.generators.len()));
        self.outside_mask |= 1 << dropped.coordinate;
        self.inside.retain(|&square| self.words[square].masked(self.outside_mask).is_zero());
        self.measure_reach();
        dropped.square
    }

    /// Adds a generator, drawn by how many more outputs it brings within reach, and gives it.
    fn extend(&mut self, rng: &mut Rng) -> usize {
        self.classify();
        let mut choice = rng.random_range(0..self.words.len());
        while self.inside.contains(&choice) {
            choice = rng.random_range(0..self.words.len());
        }
        let mut total = (self.words.len() - self.inside.len()) as f64;
        let known = self.reach.len();
        for class in self.companions.chunk_by(|left, right| left.0 == right.0) {
            let first = self.words[usize::from(class[0].0)];
            for &(_, square) in class {
                let word = self.words[usize::from(square)];
                let agrees = word.masked(self.outside_mask) == first.masked(self.outside_mask);
                grow(&mut self.reach, word.add(first.negated_if(agrees)).masked(self.output_mask));
            }
            let weight = GREED.powi((self.reach.len() - known) as i32) - 1.0;
            self.reach.truncate(known);
            total += weight;
            if rng.random::<f64>() * total < weight {
                choice = class[0].0.into();
            }
        }
        let generator = self.admit(choice);
        self.generators.extend(generator);
        choice
    }

    /// Lists the squares outside that agree with an earlier one modulo the space, by class.
    fn classify(&mut self) {
        const EMPTY: u16 = u16::MAX;
        self.firsts.fill(EMPTY);
        self.companions.clear();
        let (len, shift) = (self.firsts.len(), u64::BITS - self.firsts.len().ilog2());
        for (square, word) in (0..).zip(&self.words) {
            let class = word.masked(self.outside_mask);
            let mut slot = (class.digest().wrapping_mul(GOLDEN) >> shift) as usize;
            loop {
                let first = self.firsts[slot];
                if first == EMPTY {
                    self.firsts[slot] = square;
                } else if !self.words[usize::from(first)]
                    .masked(self.outside_mask)
                    .is_parallel_to(class)
                {
                    slot = (slot + 1) % len;
                    continue;
                } else if !class.is_zero() {
                    self.companions.push((first, square));
                }
                break;
            }
        }
        self.companions.sort_unstable();
    }
}

/// Extends a basis, whose vectors each begin with 1 where the later ones are zero, to span `word`.
fn grow<W: Word>(basis: &mut Vec<W>, word: W) {
    let rest = basis
        .iter()
        .fold(word, |rest, row| rest.add(row.negated_if(true).times(rest, row.first_entry())));
    if !rest.is_zero() {
        basis.push(rest.times(rest, rest.first_entry()));
    }
}
