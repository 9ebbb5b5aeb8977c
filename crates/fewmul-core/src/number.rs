//! Coefficients that hold i, a square root, a border parameter or a named constant.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{AddAssign, Neg};

use itertools::chain;

use crate::problem::Kind;
use crate::{Problem, Rational, Scalar, Scheme};

/// The one symbol that the coefficients of a scheme may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// The square root of this number, which has no square factor; i is the root of -1.
    Root(i32),
    /// A parameter that tends to zero.
    Border,
    /// The named constant of the problem's modulus.
    Constant,
}

impl Symbol {
    /// The imaginary unit.
    pub const I: Self = Self::Root(-1);

    /// The symbol as formulas for `problem` spell it.
    pub fn spelled_for(self, problem: &Problem) -> String {
        match (self, problem.kind()) {
            (Self::Constant, Kind::NamedMod(modulus)) => modulus.name().to_owned(),
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::I => f.write_str("i"),
            Self::Root(radicand) => write!(f, "sqrt({radicand})"),
            Self::Border => f.write_str("eps"),
            Self::Constant => f.write_str("a named constant"),
        }
    }
}

/// A sum of rational multiples of whole powers of a [`Symbol`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Number {
    constant: Rational,
    /// The other terms, nonzero and in order. Kept apart so that a plain fraction needs no heap.
    powers: Vec<(i32, Rational)>,
}

impl Number {
    /// The number 1.
    pub const ONE: Self = Self { constant: Rational::ONE, powers: Vec::new() };

    /// The nonzero terms, each as a power of the symbol and its weight.
    pub fn terms(&self) -> impl Iterator<Item = (i32, &Rational)> + Clone {
        let constant = (!self.constant.is_zero()).then_some((0, &self.constant));
        chain(constant, self.powers.iter().map(|(power, weight)| (*power, weight)))
    }

    /// The number as a fraction, unless it holds the symbol.
    pub fn rational(&self) -> Option<&Rational> {
        self.powers.is_empty().then_some(&self.constant)
    }

    /// The term without the symbol, which is all of a number that is known to hold none.
    pub(crate) fn plain(&self) -> Rational {
        self.constant.clone()
    }
}

impl<T: Into<Rational>> From<T> for Number {
    fn from(value: T) -> Self {
        Self { constant: value.into(), powers: Vec::new() }
    }
}

/// Terms may come in any order; those of one power are summed.
impl FromIterator<(i32, Rational)> for Number {
    fn from_iter<I: IntoIterator<Item = (i32, Rational)>>(terms: I) -> Self {
        let mut sums = BTreeMap::<i32, Rational>::new();
        for (power, weight) in terms {
            *sums.entry(power).or_default() += weight;
        }
        let constant = sums.remove(&0).unwrap_or_default();
        Self { constant, powers: sums.into_iter().filter(|term| !term.1.is_zero()).collect() }
    }
}

impl AddAssign for Number {
    fn add_assign(&mut self, other: Self) {
        self.constant += other.constant;
        if !other.powers.is_empty() {
            self.powers = chain(self.powers.drain(..), other.powers).collect::<Self>().powers;
        }
    }
}

impl Neg for Number {
    type Output = Self;

    fn neg(self) -> Self {
        let powers = self.powers.into_iter().map(|(power, weight)| (power, -weight)).collect();
        Self { constant: -self.constant, powers }
    }
}

impl Scalar for Number {
    fn is_zero(&self) -> bool {
        self.powers.is_empty() && self.constant.is_zero()
    }
}

/// A scheme whose coefficients hold a symbol.
#[derive(Clone, Debug, PartialEq)]
pub struct Symbolic {
    /// What the symbol is.
    pub symbol: Symbol,
    /// The scheme.
    pub scheme: Scheme<Number>,
}

impl Symbolic {
    /// The size of each coefficient. A border scheme's have none: they grow without bound.
    pub fn magnitudes(&self) -> Option<Scheme<f64>> {
        let Symbol::Root(square) = self.symbol else { return None };
        let root = f64::from(square).abs().sqrt();
        Some(self.scheme.map(|number| {
            let parts = number.terms().map(|(power, x)| x.to_f64().value() * root.powi(power));
            if square < 0 { parts.fold(0.0, f64::hypot) } else { parts.sum::<f64>().abs() }
        }))
    }
}
