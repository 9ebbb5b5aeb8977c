//! Multiplications by constants: their prices, and doing them by additions instead.

use dashu_base::{Abs, BitTest, Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use fewmul_core::program::{Builder, Linear, Signed, Step};
use fewmul_core::{Holds, Rational, Ring};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::fingerprint::{self, Arithmetic};
use crate::Costs;

/// The price of an addition, which is the unit of all others.
pub const ADDITION: i64 = 1000;
/// No operation is taken to cost more additions than this, so that sums of prices stay small.
const DEAREST: f64 = 10_000.0;
/// The constants that the walk tries on every new value. Rarer ones stay where they are.
const COMMON: usize = 16;

/// The user's costs as integers.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Prices {
    pub product: i64,
    scaling: i64,
}

impl Prices {
    pub fn new(costs: &Costs) -> Self {
        let price = |cost: f64| {
            let additions = if cost == costs.add { 1.0 } else { cost / costs.add };
            (additions.min(DEAREST) * ADDITION as f64).round() as i64
        };
        // Of two programs that cost the same, the one with fewer additions wins.
        Self { product: price(costs.mul), scaling: (price(costs.constant) - 1).max(1) }
    }

    /// The signed binary digits of `size`, highest first, if adding them up beats a scaling.
    fn chain(&self, size: &Rational) -> Option<Vec<i8>> {
        let (mut rest, mut digits) = (size.numerator().unsigned_abs(), Vec::new());
        while !rest.is_zero() {
            let is_run = rest.bit(0) && rest.bit(1) && rest.bit_len() > 2;
            digits.push(if is_run { -1 } else { i8::from(rest.bit(0)) });
            rest = (rest + UBig::from(is_run)) >> 1;
        }
        digits.reverse();
        (size.is_int() && chain_price(&digits) < self.scaling).then_some(digits)
    }

    /// The program with each scaling done the cheaper way, and its constants respelled.
    pub fn lowered(&self, linear: &Linear, respell: impl Fn(&Rational) -> Rational) -> Linear {
        let mut builder = Builder::new(linear.inputs);
        let mut values = builder.inputs();
        for step in &linear.steps {
            let mut sum = Signed::ZERO;
            for (at, weight) in step.terms() {
                let term = self.scale(&mut builder, values[at], &respell(&weight));
                sum = builder.add(sum, term);
            }
            values.push(sum);
        }
        let output = |output: &Option<usize>| output.map_or(Signed::ZERO, |at| values[at]);
        builder.finish(&linear.outputs.iter().map(output).collect_vec())
    }

    fn scale(&self, builder: &mut Builder, value: Signed, factor: &Rational) -> Signed {
        let Some(digits) = self.chain(factor) else { return builder.scale(value, factor) };
        let value = value.negated_if(factor.sign() == Sign::Negative);
        digits.into_iter().fold(Signed::ZERO, |sum, digit| {
            let double = builder.add(sum, sum);
            if digit == 0 { double } else { builder.add(double, value.negated_if(digit < 0)) }
        })
    }
}

/// Each digit after the first takes a doubling, and an addition unless it is zero.
fn chain_price(digits: &[i8]) -> i64 {
    digits.iter().skip(1).map(|digit| (1 + i64::from(digit.abs())) * ADDITION).sum()
}

/// A positive constant other than 1.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Constant {
    pub value: Rational,
    pub residue: u64,
    pub inverse: u64,
    pub price: i64,
}

/// The constants that a program may use, the commonest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Constants(Vec<Constant>);

impl Constants {
    /// Those of `sides`, and if they have any, 2 and the reciprocals that `holds` allows.
    pub fn new(sides: &[Linear], holds: &Holds, prices: &Prices) -> Option<Self> {
        let two = Rational::from(2);
        let mut steps = sides.iter().flat_map(|side| &side.steps);
        let doubles = steps.any(|step| matches!(step, Step::Add(x, y) if x == y));
        let used = sides.iter().flat_map(Linear::constants).map(|x| x.clone().abs()).counts();
        if Arithmetic::of(holds.field()) != Arithmetic::Rational || (used.is_empty() && !doubles) {
            return Some(Self::default());
        }
        let used = used.into_iter().sorted_by(|x, y| y.1.cmp(&x.1).then(x.0.cmp(&y.0)));
        let with_reciprocal = |value: Rational| {
            let allowed = holds.inverts(&value.numerator().unsigned_abs());
            let reciprocal = allowed.then(|| Rational::ONE / &value);
            [value].into_iter().chain(reciprocal)
        };
        let values = [two].into_iter().chain(used.map(|entry| entry.0)).flat_map(with_reciprocal);
        let constant = |value: Rational| {
            Some(Constant {
                residue: fingerprint::residue(&value)?,
                inverse: fingerprint::residue(&(Rational::ONE / &value))?,
                price: prices.chain(&value).map_or(prices.scaling, |digits| chain_price(&digits)),
                value,
            })
        };
        values.unique().map(constant).collect::<Option<_>>().map(Self)
    }

    pub fn all(&self) -> &[Constant] {
        &self.0
    }

    pub fn common(&self) -> &[Constant] {
        &self.0[..self.0.len().min(COMMON)]
    }
}

/// The simplest fraction that equals `value` in `field`: a residue often hides a half or a sixth.
pub fn lifted(value: &Rational, field: Ring) -> Rational {
    let Ring::Gf(prime) = field else { return value.clone() };
    let residue = field.element(value).map_or(IBig::ZERO, |element| element.numerator().clone());
    // Each remainder of Euclid's algorithm is the residue times its cofactor.
    let (mut last, mut next) = ((IBig::from(prime.get()), IBig::ZERO), (residue, IBig::ONE));
    let size = |fraction: &(IBig, IBig)| (&fraction.0 * &fraction.1).abs();
    let mut best = next.clone();
    while !next.0.is_zero() {
        if size(&next) < size(&best) {
            best = next.clone();
        }
        let quotient = &last.0 / &next.0;
        let following = (&last.0 - &quotient * &next.0, &last.1 - quotient * &next.1);
        last = std::mem::replace(&mut next, following);
    }
    Rational::from_parts_signed(best.0, best.1)
}

#[cfg(test)]
mod tests {
    use fewmul_core::Form;

    use super::*;

    #[test]
    fn dear_constants_become_additions() {
        let prices = Prices::new(&"const=100".parse().unwrap());
        for (factor, additions) in [(2, 1), (3, 2), (-7, 4), (11, 5), (255, 9)] {
            let form = Form::from_dense([Rational::from(factor)]);
            let lowered = prices.lowered(&Linear::plain(1, [&form]), Rational::clone);
            assert_eq!((lowered.additions(), lowered.scalings()), (additions, 0), "{factor}");
            assert_eq!(lowered.forms(Ring::Q).unwrap(), [form]);
        }
    }

    #[test]
    fn free_additions_make_products_dear_whatever_the_sign_of_zero() {
        for costs in ["add=0", "add=-0"] {
            assert!(Prices::new(&costs.parse().unwrap()).product > ADDITION, "{costs}");
        }
    }

    #[test]
    fn residues_lift_to_the_fractions_that_they_stand_for() {
        let field: Ring = "gf2013265921".parse().unwrap();
        for text in ["0", "-1", "11", "1/2", "-5/24"] {
            let value: Rational = text.parse().unwrap();
            assert_eq!(lifted(&field.element(&value).unwrap(), field), value);
        }
    }
}
