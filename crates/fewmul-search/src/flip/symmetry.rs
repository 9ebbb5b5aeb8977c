//! Schemes that a group maps to themselves (Moosbauer and Poole): a few fixed products, and orbits.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};

use crate::packed::{Field, Packed, Vector, Word};

/// A group of order 1, 2, 3 or 6 that acts on products.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    /// Rotates the three factors, with the third one transposed or reversed.
    pub rotates: bool,
    /// Reverses the entries of every factor.
    pub mirrors: bool,
}

impl Group {
    pub fn order(self) -> usize {
        (if self.rotates { 3 } else { 1 }) * (if self.mirrors { 2 } else { 1 })
    }

    fn orbit(self, product: [Vector; 3], dims: [usize; 3]) -> impl Iterator<Item = [Vector; 3]> {
        (0..self.order()).map(move |element| {
            let mut image = product;
            if self.mirrors && element % 2 == 1 {
                image = [0, 1, 2].map(|mode| image[mode].reversed(dims[mode]));
            }
            image.rotate_left(if self.rotates { element % 3 } else { 0 });
            image
        })
    }
}

/// A group, and the products that stay as they are while a walk moves the orbits of the rest.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symmetry {
    pub group: Group,
    /// Whether the third factor rotates with its entries reversed, and not transposed.
    reverses: bool,
    fixed: Packed,
}

impl Symmetry {
    /// The symmetries of order 3 and 6 of `side` x `side` matrices. Each fixes the product `D.D.D`
    /// for every part `D` of a partition of the diagonal.
    pub fn of_square_matrices(side: usize) -> Vec<Self> {
        let symmetry = |mirrors, parts: Vec<Vec<usize>>| {
            let unit = |index: usize| Vector::unit(index * side + index);
            let diagonal = |part: Vec<usize>| part.into_iter().map(unit).reduce(Word::add);
            let fixed = parts.into_iter().filter_map(diagonal).map(|part| [part; 3]).collect();
            Self { group: Group { rotates: true, mirrors }, reverses: false, fixed }
        };
        let mirrored = mirrored_partitions(side).into_iter().map(|parts| symmetry(true, parts));
        mirrored.chain(partitions(side).into_iter().map(|parts| symmetry(false, parts))).collect()
    }

    /// The rotation of a truncated or cyclic product over GF(2), whose terms `a[i] b[j] c[n - 1 - k]`
    /// depend on `i + j + k` alone. It fixes those with `i = j = k`. `None` for other problems.
    pub fn of_polynomials(schoolbook: &Packed, dims: [usize; 3]) -> Option<Self> {
        dims.iter().all_equal().then_some(())?;
        let group = Group { rotates: true, mirrors: false };
        let bare = Self { group, reverses: true, fixed: Vec::new() };
        let terms = bare.terms(Field::Two, schoolbook, dims);
        terms.keys().all(|&[u, v, w]| terms.contains_key(&[v, w, u])).then_some(())?;
        let fixed = terms.into_keys().filter(|term| term.iter().all_equal()).collect();
        Some(Self { fixed, ..bare })
    }

    /// The rank of a scheme with this many orbits.
    pub fn rank(&self, orbits: usize) -> usize {
        self.fixed.len() + self.group.order() * orbits
    }

    /// The most orbits that a scheme of this rank can have.
    pub fn orbits_within(&self, rank: usize) -> usize {
        rank.saturating_sub(self.fixed.len()) / self.group.order()
    }

    /// One product for each orbit of the terms that the fixed products leave of `schoolbook`,
    /// which must have the symmetry.
    pub fn orbits(&self, field: Field, schoolbook: &Packed, dims: [usize; 3]) -> Packed {
        let leads = |term: &[Vector; 3]| self.group.orbit(*term, dims).all(|image| *term <= image);
        let terms = self.terms(field, schoolbook, dims).into_iter().filter(|(term, _)| leads(term));
        terms.map(|([u, v, w], sign)| [u, v, field.add(Vector::default(), sign, w)]).collect()
    }

    /// The coefficient of each term that the fixed products leave, in the layout that rotates.
    fn terms(
        &self,
        field: Field,
        schoolbook: &Packed,
        dims: [usize; 3],
    ) -> BTreeMap<[Vector; 3], i8> {
        let mut terms = BTreeMap::new();
        let wanted = schoolbook.iter().map(|&product| (1, self.transposed(product, dims)));
        for (sign, [u, v, w]) in wanted.chain(self.fixed.iter().map(|&product| (-1, product))) {
            for ((i, x), (j, y), (k, z)) in iproduct!(u.entries(), v.entries(), w.entries()) {
                *terms.entry([i, j, k].map(Vector::unit)).or_insert(0) += sign * x * y * z;
            }
        }
        terms.retain(|_, sign| *sign % field as i8 != 0);
        terms
    }

    /// The next smaller symmetry, and the same scheme as its orbits. `None` if there is none left.
    pub fn relax(&self, orbits: &Packed, dims: [usize; 3]) -> Option<(Self, Packed)> {
        if self.group.mirrors {
            let mirror = Group { rotates: false, mirrors: true };
            let halves = orbits.iter().flat_map(|&product| mirror.orbit(product, dims));
            let group = Group { mirrors: false, ..self.group };
            return Some((Self { group, ..self.clone() }, halves.collect()));
        }
        self.group.rotates.then(|| (Self::default(), self.expand(orbits, dims)))
    }

    /// The whole scheme that `orbits` stand for.
    pub fn expand(&self, orbits: &Packed, dims: [usize; 3]) -> Packed {
        let images = orbits.iter().flat_map(|&product| self.group.orbit(product, dims));
        images.chain(self.fixed.clone()).map(|product| self.transposed(product, dims)).collect()
    }

    /// Converts between a problem's layout and the one that rotates, in either direction.
    fn transposed(&self, [u, v, w]: [Vector; 3], dims: [usize; 3]) -> [Vector; 3] {
        let side = dims[2].isqrt();
        let place = |index| Some(index % side * side + index / side);
        match (self.group.rotates, self.reverses) {
            (true, true) => [u, v, w.reversed(dims[2])],
            (true, false) => [u, v, w.moved(place)],
            (false, _) => [u, v, w],
        }
    }
}

/// One partition of `0..len` for each multiset of sizes.
fn partitions(len: usize) -> Vec<Vec<Vec<usize>>> {
    fn extend(from: usize, len: usize, largest: usize) -> Vec<Vec<Vec<usize>>> {
        if from == len {
            return vec![Vec::new()];
        }
        let starting_with = |size: usize| {
            extend(from + size, len, size).into_iter().update(move |parts| {
                parts.push((from..from + size).collect());
            })
        };
        (1..=largest.min(len - from)).flat_map(starting_with).collect()
    }
    extend(0, len, len)
}

/// The partitions of `0..len` that reversal maps to themselves, up to renumbering. Each part of
/// the first half either joins its mirror image or stands beside it.
fn mirrored_partitions(len: usize) -> Vec<Vec<Vec<usize>>> {
    let mut all = Vec::new();
    for half in partitions(len.div_ceil(2)) {
        for (joined, middle) in iproduct!(0..1 << half.len(), 0..half.len()) {
            // Rotating the numbers lets every part take its turn at holding the middle entry.
            let turn =
                |&index: &usize| (index + len.div_ceil(2) - half[middle][0] - 1) % len.div_ceil(2);
            let mut parts = Vec::new();
            for (number, part) in half.iter().enumerate() {
                let part = part.iter().map(turn).collect_vec();
                let image = part.iter().map(|index| len - 1 - index).collect_vec();
                if joined >> number & 1 == 1 || part.iter().any(|index| image.contains(index)) {
                    parts.push(part.into_iter().chain(image).unique().collect_vec());
                } else {
                    parts.extend([part, image]);
                }
            }
            all.push(parts);
        }
    }
    let kind = |part: &Vec<usize>| (part.len(), part.contains(&(len - 1 - part[0])));
    all.into_iter().unique_by(|parts| parts.iter().map(kind).sorted().collect_vec()).collect()
}
