//! Linear forms as single words: a form's fingerprint is its value at a random point.
//!
//! Sums of forms become sums of words, whatever the dimension. Two forms could share a
//! fingerprint, but the program that came of it would fail its proof.

use fewmul_core::{Rational, Ring};
use fewmul_driver::Rng;
use rand::RngExt;
use serde::{Deserialize, Serialize};

/// The value of a form at a random point.
pub type Fingerprint = u64;

const MERSENNE: u64 = (1 << 61) - 1;

/// How fingerprints add.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arithmetic {
    /// 64 elements of GF(2).
    Binary,
    /// 32 elements of GF(3): the ones in the low half, and the twos in the high half.
    Ternary,
    /// One residue of a large prime, which stands in for the rationals.
    Rational,
}

impl Arithmetic {
    /// Larger primes have their residues lifted to small fractions, and so count as the rationals.
    pub fn of(field: Ring) -> Self {
        match field {
            Ring::GF2 => Self::Binary,
            Ring::GF3 => Self::Ternary,
            _ => Self::Rational,
        }
    }

    pub fn random(self, rng: &mut Rng) -> Fingerprint {
        match self {
            Self::Binary => rng.random(),
            Self::Ternary => (0..32).map(|at| [0, 1, 1 << 32][rng.random_range(0..3)] << at).sum(),
            Self::Rational => rng.random_range(1..MERSENNE),
        }
    }

    #[inline(always)]
    pub fn add(self, x: Fingerprint, y: Fingerprint) -> Fingerprint {
        match self {
            Self::Binary => x ^ y,
            Self::Ternary => {
                let (minus_x, minus_y) = (self.negate(x), self.negate(y));
                (minus_x | minus_y) ^ (x | minus_y) ^ (minus_x | y)
            }
            Self::Rational => (x + y).min((x + y).wrapping_sub(MERSENNE)),
        }
    }

    #[inline(always)]
    pub fn negate(self, x: Fingerprint) -> Fingerprint {
        match self {
            Self::Ternary => x.rotate_left(32),
            Self::Rational if x != 0 => MERSENNE - x,
            _ => x,
        }
    }

    /// The same word for a form and for its opposite.
    pub fn unsigned(self, x: Fingerprint) -> Fingerprint {
        x.min(self.negate(x))
    }
}

/// What [`multiply`] takes for a constant, unless the large prime divides its denominator.
pub fn residue(constant: &Rational) -> Option<u64> {
    let field = Ring::Gf(fewmul_core::Prime::new(MERSENNE).ok()?);
    let nearest = i64::try_from(field.element(constant)?.numerator()).ok()?;
    Some(nearest.rem_euclid(MERSENNE as i64) as u64)
}

/// A multiple of a form. Only [`Arithmetic::Rational`] has constants other than signs.
pub fn multiply(x: Fingerprint, residue: u64) -> Fingerprint {
    let product = u128::from(x) * u128::from(residue);
    Arithmetic::Rational.add(product as u64 & MERSENNE, (product >> 61) as u64)
}

#[cfg(test)]
mod tests {
    use fewmul_driver::Seed;

    use super::*;

    #[test]
    fn fingerprints_add_as_their_fields_do() {
        let rng = &mut Seed(1).rng();
        for arithmetic in [Arithmetic::Binary, Arithmetic::Ternary, Arithmetic::Rational] {
            let [x, y] = [(); 2].map(|()| arithmetic.random(rng));
            let sum = arithmetic.add(x, y);
            assert_eq!(arithmetic.add(sum, arithmetic.negate(y)), x);
            let double = arithmetic.add(sum, sum);
            match arithmetic {
                Arithmetic::Binary => assert_eq!(double, 0),
                Arithmetic::Ternary => assert_eq!(double, arithmetic.negate(sum)),
                Arithmetic::Rational => {
                    let half = residue(&"-1/2".parse().unwrap()).unwrap();
                    assert_eq!(multiply(double, half), arithmetic.negate(sum));
                }
            }
        }
    }
}
