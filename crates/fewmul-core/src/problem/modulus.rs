//! Monic polynomials as moduli.

use std::fmt;

use dashu_base::Sign;
use itertools::Itertools;

use crate::expr::Expr;
use crate::{Form, Rational, limits};

/// Work allowed for expanding a modulus and its powers, in words of coefficients.
const WORK_LIMIT: usize = 1 << 20;
/// While a modulus is expanded, the power `d` of its named constant times `x^k` has the index
/// `d * POWER_STRIDE + k`. The product of two polynomials within the limit does not carry.
pub(super) const POWER_STRIDE: usize = 2 * limits::ENTRIES + 1;

/// A monic polynomial in x, of degree at least 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Modulus {
    polynomial: Form,
    /// The remainders of x^0 to x^(2 degree - 2).
    powers: Vec<Form>,
}

impl Modulus {
    /// The modulus with these coefficients, by power of x. An error says what is wrong with it.
    pub fn new(polynomial: Form) -> Result<Self, String> {
        let degree = match polynomial.terms().last() {
            None | Some((0, _)) => {
                return Err("the modulus needs a power of x, as in x^4-11".into());
            }
            Some((_, leading)) if !leading.is_one() => {
                return Err(format!(
                    "the modulus must be monic; its first coefficient is {leading}"
                ));
            }
            Some((degree, _)) => *degree,
        };
        if degree > limits::ENTRIES {
            return Err(degree_limit());
        }
        let mut budget = Budget(WORK_LIMIT);
        budget.spend(&polynomial)?;
        let mut powers = vec![Form::unit(0)];
        for previous in 0..2 * degree - 2 {
            let mut power = powers[previous].reindexed(|k| Some(k + 1));
            if let Some(overflow) = power.get(degree) {
                power = power.plus_scaled(&-overflow, &polynomial);
            }
            budget.spend(&power)?;
            powers.push(power);
        }
        Ok(Self { polynomial, powers })
    }

    /// The coefficients, by power of x.
    pub fn polynomial(&self) -> &Form {
        &self.polynomial
    }

    /// The degree, which is the number of entries of each operand.
    pub fn degree(&self) -> usize {
        self.powers.len().div_ceil(2)
    }

    /// The remainder of `x^exponent`, for an exponent up to `2 degree - 2`.
    pub fn power(&self, exponent: usize) -> &Form {
        &self.powers[exponent]
    }

    pub(super) fn term_count(&self) -> usize {
        let pairs = |exponent: usize| (exponent + 1).min(self.powers.len() - exponent);
        self.powers.iter().enumerate().map(|(exponent, power)| pairs(exponent) * power.len()).sum()
    }
}

fn degree_limit() -> String {
    format!("its degree is above {}, the limit", limits::ENTRIES)
}

/// The polynomial that `expr` spells, in x and in `constant`.
pub(super) fn expand(expr: &Expr, constant: Option<&str>) -> Result<Form, String> {
    Budget(WORK_LIMIT).expand(expr, constant)
}

/// What is left of [`WORK_LIMIT`].
struct Budget(usize);

impl Budget {
    fn spend(&mut self, polynomial: &Form) -> Result<(), String> {
        if polynomial.terms().iter().any(|(at, _)| at % POWER_STRIDE > limits::ENTRIES) {
            return Err(degree_limit());
        }
        let power = polynomial.terms().last().map_or(0, |(at, _)| at / POWER_STRIDE);
        if power > limits::POWER as usize {
            return Err(format!("its constant has a power above {}, the limit", limits::POWER));
        }
        for value in polynomial.values() {
            let bits = limits::bits(value);
            if bits > limits::NUMBER_BITS {
                return Err(format!(
                    "a coefficient passes {} bits, the limit",
                    limits::NUMBER_BITS
                ));
            }
            self.take(1 + bits / 64)?;
        }
        Ok(())
    }

    fn take(&mut self, work: usize) -> Result<(), String> {
        self.0 = self.0.checked_sub(work).ok_or("it has too many terms once expanded")?;
        Ok(())
    }

    fn multiply(&mut self, left: &Form, right: &Form) -> Result<Form, String> {
        self.take(1 + left.len() * right.len())?;
        let product = left.outer_product(right, |i, j| i + j).collect();
        self.spend(&product)?;
        Ok(product)
    }

    fn expand(&mut self, expr: &Expr, constant: Option<&str>) -> Result<Form, String> {
        match expr {
            Expr::Number(value) => Ok(Form::from_dense([value.clone()])),
            Expr::Name(name) if name == "x" => Ok(Form::unit(1)),
            Expr::Name(name) if Some(&name[..]) == constant => Ok(Form::unit(POWER_STRIDE)),
            Expr::Name(name) => Err(format!("`{name}` is unknown; the variable is x")),
            Expr::Negation(inner) => Ok(self.expand(inner, constant)?.scaled(&Rational::NEG_ONE)),
            Expr::Reciprocal(inner) => match self.expand(inner, constant)?.terms() {
                [(0, value)] => Ok(Form::from_dense([Rational::ONE / value])),
                _ => Err("a divisor must be a nonzero number".into()),
            },
            Expr::Sum(terms) => terms.iter().try_fold(Form::default(), |sum, term| {
                Ok(sum.plus_scaled(&Rational::ONE, &self.expand(term, constant)?))
            }),
            Expr::Product(factors) => factors.iter().try_fold(Form::unit(0), |product, factor| {
                let factor = self.expand(factor, constant)?;
                self.multiply(&product, &factor)
            }),
            Expr::Power(base, exponent) => {
                let base = self.expand(base, constant)?;
                (0..*exponent).try_fold(Form::unit(0), |power, _| self.multiply(&power, &base))
            }
        }
    }
}

/// `base` to a power, as a factor. It is empty for the power 0.
pub(super) fn raised(base: &str, exponent: usize) -> String {
    match exponent {
        0 => String::new(),
        1 => base.to_owned(),
        _ => format!("{base}^{exponent}"),
    }
}

/// `weight` times `factors`, after its sign with `gap` on either side.
pub(super) fn signed_term(weight: &Rational, factors: &[String], gap: &str) -> String {
    let size = weight.clone() * weight.sign();
    let number = if size.is_one() { String::new() } else { size.to_string() };
    let product = [&number].into_iter().chain(factors).filter(|part| !part.is_empty()).join("*");
    let sign = if weight.sign() == Sign::Negative { '-' } else { '+' };
    format!("{gap}{sign}{gap}{}", if product.is_empty() { "1" } else { &product })
}

impl fmt::Display for Modulus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lower = self.polynomial.terms().iter().rev().skip(1);
        let lower = lower.map(|(k, weight)| signed_term(weight, &[raised("x", *k)], ""));
        write!(f, "{}{}", raised("x", self.degree()), lower.format(""))
    }
}
