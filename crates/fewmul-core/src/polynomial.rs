//! Arithmetic on polynomials over Q or GF(p). A polynomial is a [`Form`] indexed by power.

use itertools::iproduct;

use crate::linear::Span;
use crate::{Form, Prime, Rational, Ring};

/// Constants tried when looking for a root or a splitting of the modulus.
const TRIAL_CONSTANTS: i64 = 32;
/// Irreducibility over Q is looked for modulo the primes below this.
const TRIAL_PRIMES_BELOW: u64 = 150;
const IN_FIELD: &str = "the coefficients lie in the field";

/// The polynomials over one field. Arguments must have their coefficients in it.
#[derive(Clone, Copy, Debug)]
pub struct Polynomials {
    field: Ring,
}

/// The highest power, or 0 for the zero polynomial.
pub fn degree(polynomial: &Form) -> usize {
    polynomial.terms().last().map_or(0, |term| term.0)
}

impl Polynomials {
    /// The polynomials over the smallest field that contains `ring`.
    pub fn over(ring: Ring) -> Self {
        Self { field: ring.field() }
    }

    /// The standard spelling of `polynomial` in this field.
    pub fn reduced(self, polynomial: &Form) -> Form {
        polynomial.in_ring(self.field).expect(IN_FIELD)
    }

    /// The sum of `left` and `factor` times `right`.
    pub fn add(self, left: &Form, factor: impl Into<Rational>, right: &Form) -> Form {
        self.reduced(&left.plus_scaled(&factor.into(), right))
    }

    /// The product.
    pub fn multiply(self, left: &Form, right: &Form) -> Form {
        self.reduced(&left.outer_product(right, |i, j| i + j).collect())
    }

    /// The quotient and the remainder by a nonzero `divisor`.
    pub fn divide(self, dividend: &Form, divisor: &Form) -> (Form, Form) {
        let (top, leading) = divisor.terms().last().expect("the divisor is not zero");
        let mut rest = vec![Rational::ZERO; degree(dividend) + 1];
        dividend.terms().iter().for_each(|(power, value)| rest[*power] = value.clone());
        let mut quotient = Vec::new();
        for shift in (0..rest.len().saturating_sub(*top)).rev() {
            let factor = self.field.element(&(&rest[shift + top] / leading)).expect(IN_FIELD);
            if !factor.is_zero() {
                divisor.terms().iter().for_each(|(power, x)| rest[shift + power] -= &factor * x);
                quotient.push((shift, factor));
            }
        }
        (quotient.into_iter().collect(), self.reduced(&Form::from_dense(rest)))
    }

    /// The product, modulo `modulus`.
    pub fn multiply_mod(self, left: &Form, right: &Form, modulus: &Form) -> Form {
        self.divide(&self.multiply(left, right), modulus).1
    }

    /// `base` to the power `exponent`, modulo `modulus`.
    pub fn power_mod(self, base: &Form, exponent: u64, modulus: &Form) -> Form {
        (0..u64::BITS - exponent.leading_zeros()).rev().fold(Form::unit(0), |power, bit| {
            let square = self.multiply_mod(&power, &power, modulus);
            if exponent >> bit & 1 == 1 {
                self.multiply_mod(&square, base, modulus)
            } else {
                square
            }
        })
    }

    /// The monic greatest common divisor of two polynomials, the first of them not zero.
    pub fn gcd(self, left: &Form, right: &Form) -> Form {
        let (mut left, mut right) = (left.clone(), right.clone());
        while !right.is_empty() {
            let rest = self.divide(&left, &right).1;
            (left, right) = (right, rest);
        }
        let (_, leading) = left.terms().last().expect("the first polynomial is not zero");
        self.reduced(&left.map(|value| value / leading))
    }

    /// Whether a monic polynomial over GF(p) is irreducible. Over Q this is never claimed.
    pub fn is_irreducible(self, polynomial: &Form) -> bool {
        let Ring::Gf(prime) = self.field else { return false };
        let x = Form::unit(1);
        let mut frobenius = x.clone();
        (0..degree(polynomial) / 2).all(|_| {
            frobenius = self.power_mod(&frobenius, prime.get(), polynomial);
            degree(&self.gcd(polynomial, &self.add(&frobenius, -1, &x))) == 0
        })
    }

    /// Splits a monic polynomial into coprime monic factors. Over GF(p) these are, but for very
    /// bad luck, powers of irreducibles; over Q only cyclotomic and small linear ones are found.
    pub fn coprime_factors(self, polynomial: &Form) -> Vec<Form> {
        let mut factors = vec![self.reduced(polynomial)];
        let (most, splitters) = self.splitters(factors[0].clone());
        for splitter in splitters {
            if factors.len() == most {
                break;
            }
            let split = |factor: Form| {
                let splitter = self.sharpened(&splitter, &factor);
                if degree(&self.gcd(&factor, &splitter)) == 0 {
                    return vec![factor];
                }
                let all_powers = self.power_mod(&splitter, degree(&factor) as u64, &factor);
                let part = self.gcd(&factor, &all_powers);
                vec![self.divide(&factor, &part).0, part]
            };
            factors = factors.into_iter().flat_map(split).filter(|f| degree(f) > 0).collect();
        }
        factors
    }

    /// The number of distinct irreducible factors of a monic polynomial, where it can be shown.
    pub(crate) fn factor_count(self, polynomial: &Form) -> Option<usize> {
        if let Ring::Gf(prime) = self.field {
            return Some(self.fixed_by_frobenius(&self.reduced(polynomial), prime.get()).len());
        }
        let factors = self.coprime_factors(polynomial);
        // What is irreducible modulo a prime is irreducible over Q.
        let stays_whole = |factor: &Form, ring: Ring| {
            factor.in_ring(ring).is_some_and(|image| Self::over(ring).is_irreducible(&image))
        };
        let is_primary = |factor: &Form| {
            let shares = |known: Form| degree(&self.gcd(factor, &known)) > 0;
            let mut primes = (2..TRIAL_PRIMES_BELOW).filter_map(|number| Prime::new(number).ok());
            self.splitters(polynomial.clone()).1.any(shares)
                || primes.any(|prime| stays_whole(factor, Ring::Gf(prime)))
        };
        factors.iter().all(is_primary).then_some(factors.len())
    }

    /// Over GF(p), the polynomial that vanishes modulo those factors of `modulus` at which
    /// `splitter` is a square: about half of them.
    fn sharpened(self, splitter: &Form, modulus: &Form) -> Form {
        let Ring::Gf(prime) = self.field else { return splitter.clone() };
        let character = self.power_mod(&self.divide(splitter, modulus).1, prime.get() / 2, modulus);
        self.add(&character, -1, &Form::unit(0))
    }

    /// The most factors that `modulus` can have, and polynomials that may share only some of them
    /// once they are sharpened.
    fn splitters(self, modulus: Form) -> (usize, Box<dyn Iterator<Item = Form>>) {
        let (one, len) = (Form::unit(0), degree(&modulus));
        let Ring::Gf(prime) = self.field else {
            let linear = (-TRIAL_CONSTANTS / 2..=TRIAL_CONSTANTS / 2).map(|constant| (1, constant));
            let binomials = linear.chain((2..=2 * len).map(|order| (order, -1)));
            return (
                len,
                Box::new(binomials.map(move |(power, c)| self.add(&Form::unit(power), c, &one))),
            );
        };
        let fixed = self.fixed_by_frobenius(&modulus, prime.get());
        let (count, constants) = (fixed.len(), 0..prime.get().min(TRIAL_CONSTANTS as u64));
        let splitters = iproduct!(constants, fixed)
            .map(move |(constant, fixed)| self.add(&fixed, constant, &one));
        (count, Box::new(splitters))
    }

    /// Berlekamp's basis: what the Frobenius map fixes is a constant modulo each factor.
    fn fixed_by_frobenius(self, modulus: &Form, prime: u64) -> Vec<Form> {
        let (mut span, mut fixed) = (Span::new(self.field), Vec::new());
        let (step, mut image) = (self.power_mod(&Form::unit(1), prime, modulus), Form::unit(0));
        for power in 0..degree(modulus) {
            let moved = self.add(&image, -1, &Form::unit(power));
            fixed.extend(span.express(&moved).map(|sum| self.add(&Form::unit(power), -1, &sum)));
            span.insert(&moved);
            image = self.multiply_mod(&image, &step, modulus);
        }
        fixed
    }

    /// The polynomial over GF(p) whose coefficients are the digits of `number` in base p.
    pub fn numbered(self, number: u64) -> Form {
        let base = if let Ring::Gf(prime) = self.field { prime.get() } else { u64::MAX };
        let rests =
            std::iter::successors(Some(number), |rest| Some(rest / base).filter(|&r| r > 0));
        self.reduced(&Form::from_dense(rests.map(|rest| Rational::from(rest % base))))
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::problem::{Kind, Problem};

    fn polynomial(text: &str) -> Form {
        let problem: Problem = format!("mod:{text}").parse().unwrap();
        let Kind::Mod(modulus) = problem.kind() else { panic!("{problem}") };
        modulus.polynomial().clone()
    }

    fn factor_degrees(ring: &str, modulus: &str) -> Vec<usize> {
        let field = Polynomials::over(ring.parse().unwrap());
        let modulus = field.reduced(&polynomial(modulus));
        let factors = field.coprime_factors(&modulus);
        let product = factors.iter().fold(Form::unit(0), |all, next| field.multiply(&all, next));
        assert_eq!(product, modulus);
        factors.iter().map(degree).sorted().collect()
    }

    #[test]
    fn moduli_split_into_their_known_factors() {
        assert_eq!(factor_degrees("gf2", "x^7-1"), [1, 3, 3]);
        assert_eq!(factor_degrees("gf2", "x^6-1"), [2, 4]);
        assert_eq!(factor_degrees("gf3", "x^8-1"), [1, 1, 2, 2, 2]);
        assert_eq!(factor_degrees("gf2013265921", "x^8+1"), [1; 8]);
        assert_eq!(factor_degrees("gf2013265921", "x^4-11"), [4]);
        assert_eq!(factor_degrees("q", "x^12-1"), [1, 1, 2, 2, 2, 4]);
        assert_eq!(factor_degrees("q", "x^2*(x-3)*(x^2-2)"), [1, 2, 2]);
    }

    #[test]
    fn factors_are_counted_only_when_they_are_shown_irreducible() {
        let count = |ring: &str, modulus: &str| {
            Polynomials::over(ring.parse().unwrap()).factor_count(&polynomial(modulus))
        };
        assert_eq!(count("q", "x^4-11"), Some(1));
        assert_eq!(count("q", "x^8+1"), Some(1));
        assert_eq!(count("q", "x^2*(x-3)*(x^2-2)"), Some(3));
        assert_eq!(count("q", "x^4+4"), None);
        assert_eq!(count("gf2", "x^6-1"), Some(2));
    }

    #[test]
    fn irreducibles_are_as_many_as_gauss_counted() {
        for (prime, power, count) in [(2u64, 4, 3), (2, 6, 9), (3, 3, 8), (5, 2, 10)] {
            let field = Polynomials::over(format!("gf{prime}").parse().unwrap());
            let monic =
                (prime.pow(power)..2 * prime.pow(power)).map(|number| field.numbered(number));
            assert_eq!(monic.filter(|candidate| field.is_irreducible(candidate)).count(), count);
        }
    }
}
