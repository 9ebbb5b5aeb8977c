//! Exact arithmetic on what a file says, within the limits on input.

use itertools::{Itertools, iproduct};

use super::error::{Result, refuse};
use crate::expr::{Expr, Name};
use crate::limits::{self, bits};
use crate::listing::Side;
use crate::{Form, Number, Rational, Scalar, Symbol};

/// Work allowed for one file, in products of machine words.
const WORK: usize = 1 << 26;

/// What a format means by a name inside a coefficient: a symbol, and its power.
pub(super) type Spelling = fn(&str) -> Option<(Symbol, i32)>;

/// The symbol that a file has used, and how much it has cost so far.
#[derive(Default)]
pub(super) struct Arithmetic {
    pub symbol: Option<Symbol>,
    work: usize,
    stored: usize,
}

impl Arithmetic {
    /// Accounts for keeping `count` more coefficients.
    pub fn store(&mut self, count: usize) -> Result<()> {
        self.stored += count;
        if self.stored > limits::COEFFICIENTS {
            refuse!("there are more than {} nonzero coefficients, the limit", limits::COEFFICIENTS);
        }
        Ok(())
    }

    fn checked(&mut self, number: Number) -> Result<Number> {
        for (power, weight) in number.terms() {
            if bits(weight) > limits::NUMBER_BITS {
                refuse!("a number passes {} bits, the limit", limits::NUMBER_BITS);
            } else if power.abs() > limits::POWER {
                refuse!(
                    "a power of the border parameter or the constant passes {}, the limit",
                    limits::POWER
                );
            }
            self.spend((1 + bits(weight) / 64).pow(2))?;
        }
        Ok(number)
    }

    fn spend(&mut self, work: usize) -> Result<()> {
        self.work += work;
        if self.work > WORK {
            refuse!("the arithmetic in this file passes the limit on work");
        }
        Ok(())
    }

    /// `symbol` to the power `power`.
    pub fn symbol(&mut self, symbol: Symbol, power: i32) -> Result<Number> {
        match *self.symbol.get_or_insert(symbol) {
            first if first != symbol => {
                refuse!("a scheme may hold one symbol, and this one has {first} and {symbol}")
            }
            _ => self.checked(Number::from_iter([(power, Rational::ONE)])),
        }
    }

    pub fn root(&mut self, mut radicand: i32) -> Result<Number> {
        let (mut outside, largest) = (1, radicand.unsigned_abs().isqrt() as i32);
        self.spend(largest as usize)?;
        for factor in 2..=largest {
            while radicand % (factor * factor) == 0 {
                radicand /= factor * factor;
                outside *= factor;
            }
        }
        let root = match radicand {
            0 | 1 => radicand.into(),
            _ => self.symbol(Symbol::Root(radicand), 1)?,
        };
        self.multiply(&root, &outside.into())
    }

    pub fn add(&mut self, mut left: Number, right: Number) -> Result<Number> {
        left += right;
        self.checked(left)
    }

    pub fn multiply(&mut self, left: &Number, right: &Number) -> Result<Number> {
        if let Some((x, y)) = left.rational().zip(right.rational()) {
            return self.checked((x * y).into());
        }
        let words = |number: &Number| number.terms().map(|(_, x)| 4 + bits(x) / 64).sum::<usize>();
        self.spend(words(left) * words(right))?;
        let term = |((i, x), (j, y)): ((i32, &Rational), (i32, &Rational))| match self.symbol {
            Some(Symbol::Root(square)) if i + j == 2 => (0, x * y * Rational::from(square)),
            _ => (i + j, x * y),
        };
        let product = iproduct!(left.terms(), right.terms()).map(term).collect();
        self.checked(product)
    }

    pub fn reciprocal(&mut self, number: &Number) -> Result<Number> {
        match (self.symbol, number.terms().collect_vec().as_slice()) {
            (_, []) => refuse!("this divides by zero"),
            (Some(Symbol::Constant), [.., (1.., _)]) => {
                refuse!("this divides by the named constant")
            }
            (Some(Symbol::Root(_)), [.., (1, _)]) => {
                let flip =
                    |(power, x): (i32, &Rational)| (power, x * Rational::from(1 - 2 * power));
                let conjugate = number.terms().map(flip).collect();
                let norm = self.multiply(number, &conjugate)?;
                let inverse = self.reciprocal(&norm)?;
                self.multiply(&conjugate, &inverse)
            }
            (_, [(power, x)]) => Ok(Number::from_iter([(-power, Rational::ONE / *x)])),
            _ => refuse!("a divisor may hold one power of the border parameter, not a sum"),
        }
    }

    pub fn power(&mut self, base: &Number, exponent: u32) -> Result<Number> {
        (0..u32::BITS - exponent.leading_zeros()).rev().try_fold(Number::ONE, |power, bit| {
            let square = self.multiply(&power, &power)?;
            if exponent >> bit & 1 == 1 { self.multiply(&square, base) } else { Ok(square) }
        })
    }

    /// The value of an expression that has no variables.
    pub fn constant(&mut self, expr: &Expr, spelling: Spelling) -> Result<Number> {
        match expr {
            Expr::Number(value) => Ok(value.clone().into()),
            Expr::Name(name) => self.named(name, spelling).map_err(|error| error.or_at(name.at)),
            Expr::Negation(inner) => Ok(-self.constant(inner, spelling)?),
            Expr::Reciprocal(inner) => {
                self.constant(inner, spelling).and_then(|inner| self.reciprocal(&inner))
            }
            Expr::Power(base, exponent) => {
                self.constant(base, spelling).and_then(|base| self.power(&base, *exponent))
            }
            Expr::Sum(terms) => terms.iter().try_fold(Number::default(), |sum, term| {
                self.constant(term, spelling).and_then(|term| self.add(sum, term))
            }),
            Expr::Product(factors) => factors.iter().try_fold(Number::ONE, |product, factor| {
                self.constant(factor, spelling).and_then(|factor| self.multiply(&product, &factor))
            }),
        }
    }

    fn named(&mut self, name: &Name, spelling: Spelling) -> Result<Number> {
        match (name.radicand(), spelling(name)) {
            (Some(radicand), _) => self.root(radicand),
            (_, Some((symbol, power))) => self.symbol(symbol, power),
            _ => refuse!("expected a number, but found `{name}`"),
        }
    }

    /// The sum of these terms, counted as kept.
    pub fn form(&mut self, mut terms: Vec<(usize, Number)>) -> Result<Form<Number>> {
        terms.sort_by_key(|term| term.0);
        let mut sums = Vec::<(usize, Number)>::with_capacity(terms.len());
        for (index, value) in terms {
            let sum = match sums.pop_if(|last| last.0 == index) {
                Some((_, earlier)) => self.add(earlier, value)?,
                None => value,
            };
            sums.extend((!sum.is_zero()).then_some((index, sum)));
        }
        // A long number takes the room of many short ones.
        let size = |value: &Number| value.terms().map(|(_, x)| 1 + bits(x) / 512).sum::<usize>();
        self.store(sums.iter().map(|(_, value)| size(value)).sum())?;
        sums.shrink_to_fit();
        Ok(sums.into_iter().collect())
    }

    /// The outputs of `side` as forms over its inputs.
    pub fn expand(&mut self, side: &Side<Number>) -> Result<Vec<Form<Number>>> {
        let mut values = Vec::<Form<Number>>::with_capacity(side.sums.len());
        for sum in &side.sums {
            let mut terms = Vec::new();
            for (at, weight) in sum {
                match at.checked_sub(side.inputs).map(|earlier| values.get(earlier)) {
                    None => terms.push((*at, weight.clone())),
                    Some(None) => {
                        refuse!("a sum reads value {at}, which is not computed before it")
                    }
                    Some(Some(form)) => {
                        for (index, value) in form.terms() {
                            terms.push((*index, self.multiply(weight, value)?));
                        }
                    }
                }
                if terms.len() > limits::SYMBOLS {
                    refuse!("a sum expands to more than {} terms, the limit", limits::SYMBOLS);
                }
            }
            values.push(self.form(terms)?);
        }
        Ok(values.split_off(side.sums.len() - side.outputs))
    }
}
