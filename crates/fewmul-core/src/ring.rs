//! The rings in which a scheme's coefficients may lie.

use std::fmt;
use std::str::FromStr;

use dashu_int::{IBig, fast_div::ConstDivisor};
use serde::{Deserialize, Serialize};

use crate::Rational;

/// Where coefficients lie and equations are checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Ring {
    /// The integers. Such a scheme holds in every ring.
    Z,
    /// The rationals.
    Q,
    /// The integers modulo a prime.
    Gf(Prime),
    /// Floating point, where nothing is proven.
    R,
}

/// A prime below 2^64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Prime(u64);

/// Why a text names no ring.
#[derive(Debug, thiserror::Error)]
pub enum RingError {
    /// The text is none of the known spellings.
    #[error("unknown ring `{0}`; use z, q, r, or gfP for a prime P, such as gf2")]
    Unknown(String),
    /// The modulus is composite, 0 or 1.
    #[error("{0} is not a prime, so gf{0} is no ring here; use gfP for a prime P, such as gf2")]
    NotPrime(u64),
    /// The modulus has more than 64 bits.
    #[error(
        "the prime must be below 2^64; a scheme over q holds modulo every prime that divides \
         none of its denominators"
    )]
    TooLarge,
}

impl Prime {
    /// Checks that `candidate` is prime.
    pub fn new(candidate: u64) -> Result<Self, RingError> {
        if primal_check::miller_rabin(candidate) {
            Ok(Self(candidate))
        } else {
            Err(RingError::NotPrime(candidate))
        }
    }

    /// The prime as a number.
    pub fn get(self) -> u64 {
        self.0
    }

    /// The residue of `value` nearest to zero, unless the prime divides its denominator.
    fn residue(self, value: &Rational) -> Option<IBig> {
        let mut residue = (value.numerator() % IBig::from(self.0) + self.0) % IBig::from(self.0);
        if !value.is_int() {
            let field = ConstDivisor::new(self.0.into());
            let inverse = field.reduce(value.denominator().clone()).inv()?;
            residue = (field.reduce(residue) * inverse).residue().into();
        }
        Some(if residue > IBig::from(self.0 / 2) { residue - self.0 } else { residue })
    }
}

impl Ring {
    /// The field with two elements.
    pub const GF2: Self = Self::Gf(Prime(2));
    /// The field with three elements.
    pub const GF3: Self = Self::Gf(Prime(3));

    /// The standard spelling of `value` in this ring, or `None` if the ring does not contain it.
    pub fn element(self, value: &Rational) -> Option<Rational> {
        match self {
            Self::Z => value.is_int().then(|| value.clone()),
            Self::Q | Self::R => Some(value.clone()),
            Self::Gf(prime) => prime.residue(value).map(Rational::from),
        }
    }

    /// The ring in which exact schemes for this one are proven: Q for floating point, else itself.
    pub fn exact(self) -> Self {
        if self == Self::R { Self::Q } else { self }
    }

    /// The smallest field that contains the ring.
    pub fn field(self) -> Self {
        match self {
            Self::Gf(_) => self,
            _ => Self::Q,
        }
    }

    /// The name as mathematicians write it, such as `GF(2)`.
    pub fn title(self) -> String {
        match self {
            Self::Gf(prime) => format!("GF({})", prime.0),
            _ => self.to_string().to_uppercase(),
        }
    }
}

impl fmt::Display for Ring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Z => f.write_str("z"),
            Self::Q => f.write_str("q"),
            Self::R => f.write_str("r"),
            Self::Gf(prime) => write!(f, "gf{}", prime.0),
        }
    }
}

impl FromStr for Ring {
    type Err = RingError;

    fn from_str(text: &str) -> Result<Self, RingError> {
        match text.trim().to_lowercase().as_str() {
            "z" => Ok(Self::Z),
            "q" => Ok(Self::Q),
            "r" => Ok(Self::R),
            name => {
                let digits = name
                    .strip_prefix("gf")
                    .map(|rest| rest.trim_matches(['(', ')']))
                    .filter(|rest| !rest.is_empty() && rest.bytes().all(|b| b.is_ascii_digit()))
                    .ok_or_else(|| RingError::Unknown(text.to_owned()))?;
                Prime::new(digits.parse().map_err(|_| RingError::TooLarge)?).map(Self::Gf)
            }
        }
    }
}

impl TryFrom<String> for Ring {
    type Error = RingError;

    fn try_from(text: String) -> Result<Self, RingError> {
        text.parse()
    }
}

impl From<Ring> for String {
    fn from(ring: Ring) -> Self {
        ring.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_round_trip_and_composites_are_refused() {
        for name in ["z", "q", "r", "gf2", "gf2147483647", "gf18446744069414584321"] {
            assert_eq!(name.parse::<Ring>().unwrap().to_string(), name);
        }
        assert_eq!("GF(3)".parse::<Ring>().unwrap(), Ring::GF3);
        for name in ["gf0", "gf1", "gf4", "gf3215031751"] {
            assert!(matches!(name.parse::<Ring>(), Err(RingError::NotPrime(_))), "{name}");
        }
        assert!(matches!("gf99999999999999999999999".parse::<Ring>(), Err(RingError::TooLarge)));
        assert!(matches!("gf".parse::<Ring>(), Err(RingError::Unknown(_))));
    }

    #[test]
    fn elements_are_the_residues_nearest_to_zero() {
        let element = |ring: &str, value: &str| {
            ring.parse::<Ring>().unwrap().element(&value.parse().unwrap()).map(|x| x.to_string())
        };
        assert_eq!(element("gf2", "-1").as_deref(), Some("1"));
        assert_eq!(element("gf3", "1/2").as_deref(), Some("-1"));
        assert_eq!(element("gf7", "-10/3").as_deref(), Some("-1"));
        assert_eq!(element("gf2", "1/2"), None);
        assert_eq!(element("z", "1/2"), None);
    }
}
