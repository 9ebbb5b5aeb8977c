//! Hensel lifting: from a scheme modulo p to one modulo p^k, and from there to fractions.
//!
//! Every step solves with the same Jacobian modulo p, which is therefore eliminated only once.

use dashu_int::fast_div::ConstDivisor;
use fewmul_core::{Form, Problem, Rational, Scheme};
use itertools::{Itertools, iproduct};

use super::row;
use crate::echelon::{Column, Echelon};
use crate::packed::{Packed, Word};

/// The largest modulus. Sums of products of two residues still fit in 64 bits.
const MODULUS_LIMIT: i64 = 1 << 24;

/// A coefficient's product, mode and entry.
type Place = (usize, usize, usize);

/// A scheme modulo a growing power of the prime.
pub struct Hensel<W> {
    dims: [usize; 3],
    /// The highest power of the prime that is used.
    last_modulus: i64,
    /// The problem's terms modulo that, by row.
    targets: Vec<(usize, i64)>,
    jacobian: Echelon<W>,
    unknowns: Vec<Place>,
    products: Vec<[Vec<i64>; 3]>,
    modulus: i64,
}

impl<W: Word> Hensel<W> {
    const PRIME: i64 = W::FIELD as i64;

    /// Coefficients that the equations leave free keep the values that `scheme` gives them.
    pub fn new(problem: &Problem, scheme: &Packed) -> Option<Self> {
        let dims = problem.dims();
        let last_modulus = Self::PRIME.pow(MODULUS_LIMIT.ilog(Self::PRIME));
        let residues = ConstDivisor::new((last_modulus as u64).into());
        let target = |term: &fewmul_core::Term| {
            let inverse = residues.reduce(term.coefficient.denominator().clone()).inv()?;
            let residue =
                (residues.reduce(term.coefficient.numerator().clone()) * inverse).residue();
            Some((row(dims, term.index), residue.try_into().ok()?))
        };
        let targets = problem.terms().iter().map(target).collect::<Option<_>>()?;

        let mut products = vec![dims.map(|len| vec![0; len]); scheme.len()];
        let mut unknowns = Vec::new();
        for (product, mode) in iproduct!(0..scheme.len(), 0..3) {
            for (entry, sign) in scheme[product][mode].entries() {
                products[product][mode][entry] = sign.into();
            }
            unknowns.extend((0..dims[mode]).map(|entry| (product, mode, entry)));
        }
        // Solutions prefer early columns: zeros should stay zero, and w may take the fractions.
        unknowns.sort_by_key(|&(t, mode, entry)| (products[t][mode][entry] == 0, 2 - mode));
        let derivative = |&(product, mode, entry): &Place| -> Column {
            let [second, third] = [1, 2].map(|turn| scheme[product][(mode + turn) % 3].entries());
            let term = |((j, y), (k, z))| {
                let mut index = [entry, j, k];
                index.rotate_right(mode);
                (row(dims, index), y * z)
            };
            second.cartesian_product(third).map(term).collect()
        };
        let jacobian = Echelon::new(dims.iter().product(), unknowns.iter().map(derivative));
        Some(Self {
            dims,
            last_modulus,
            targets,
            jacobian,
            unknowns,
            products,
            modulus: Self::PRIME,
        })
    }

    /// Operations on words so far.
    pub fn operations(&self) -> u64 {
        self.jacobian.operations
    }

    /// Lifts until two steps in a row suggest the same fractions. They still need a proof.
    pub fn next_guess(&mut self) -> Option<Scheme> {
        let mut previous = self.fractions();
        while self.modulus < self.last_modulus {
            self.step()?;
            let fractions = self.fractions();
            if let Some(fractions) = fractions.as_ref().filter(|_| fractions == previous) {
                let mut values = fractions.iter().map(|&(numerator, denominator)| {
                    Rational::from_parts_signed(numerator.into(), denominator.into())
                });
                let mut form = |len| Form::from_dense(values.by_ref().take(len));
                return Some(self.products.iter().map(|_| self.dims.map(&mut form)).collect());
            }
            previous = fractions;
        }
        None
    }

    fn step(&mut self) -> Option<()> {
        let next_modulus = self.modulus * Self::PRIME;
        let mut errors = vec![0; self.dims.iter().product()];
        self.targets.iter().for_each(|&(row, target)| errors[row] = target);
        for product in &self.products {
            let [u, v, w] = product.each_ref().map(|factor| {
                factor.iter().copied().enumerate().filter(|entry| entry.1 != 0).collect_vec()
            });
            for (&(i, x), &(j, y)) in iproduct!(&u, &v) {
                let (first, weight) = (row(self.dims, [i, j, 0]), x * y % next_modulus);
                w.iter().for_each(|&(k, z)| errors[first + k] -= weight * z);
            }
            self.jacobian.operations += (u.len() * v.len() * (w.len() + 8) + 300) as u64;
        }
        self.jacobian.operations += 2 * errors.len() as u64;
        let nonzero = errors.iter().enumerate().filter(|(_, error)| **error != 0);
        let digit =
            |error: i64| [0, 1, -1][(error / self.modulus).rem_euclid(Self::PRIME) as usize];
        let digits = nonzero.map(|(row, &error)| (row, digit(error))).filter(|entry| entry.1 != 0);
        let corrections = self.jacobian.solve(&digits.collect())?;
        for (&(product, mode, entry), correction) in self.unknowns.iter().zip(corrections) {
            self.products[product][mode][entry] += self.modulus * i64::from(correction);
        }
        self.modulus = next_modulus;
        Some(())
    }

    fn fractions(&self) -> Option<Vec<(i64, i64)>> {
        let residues = self.products.iter().flatten().flatten();
        residues.map(|&residue| reconstruct(residue, self.modulus)).collect()
    }
}

/// The one fraction with this residue whose parts are at most the root of half the modulus (Wang).
fn reconstruct(residue: i64, modulus: i64) -> Option<(i64, i64)> {
    let is_small = |number: i64| 2 * number * number <= modulus;
    if is_small(residue) {
        return Some((residue, 1));
    }
    let (mut previous, mut current) = ((modulus, 0), (residue.rem_euclid(modulus), 1));
    while !is_small(current.0) {
        let quotient = previous.0 / current.0;
        let next = (previous.0 - quotient * current.0, previous.1 - quotient * current.1);
        (previous, current) = (current, next);
    }
    let (numerator, denominator) = current;
    is_small(denominator).then(|| (numerator * denominator.signum(), denominator.abs()))
}
