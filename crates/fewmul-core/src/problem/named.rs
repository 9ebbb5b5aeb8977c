//! Moduli with a constant that is left as a name, such as `x^3-xi`.
//!
//! A scheme for one computes the whole product of polynomials, `p`. Folding its high terms back
//! then takes only additions and multiplications by the constant, whatever its value.

use std::fmt;

use itertools::Itertools;

use super::modulus::{self, POWER_STRIDE, raised, signed_term};
use crate::expr::Expr;
use crate::{Form, Rational, limits};

/// The most terms in a reduction.
const FOLD_LIMIT: usize = 1 << 16;
/// With a number, these name the operands, the products, the whole product and the result.
const TAKEN_STEMS: [&str; 5] = ["a", "b", "m", "p", "c"];

/// A monic polynomial in x whose coefficients are integer polynomials in one named constant.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedModulus {
    name: String,
    degree: usize,
    /// The terms below the leading one, highest first, with `source` as the power of x.
    lower: Vec<Fold>,
}

/// A term of the reduction: `weight`, times a power of the constant, times a term of the product.
#[derive(Clone, Debug, PartialEq)]
pub struct Fold {
    /// The term of the product, with all that has been folded into it.
    pub source: usize,
    /// The power of the named constant.
    pub power: usize,
    /// An integer.
    pub weight: Rational,
}

impl NamedModulus {
    /// The modulus that `expr` spells, or `None` if it depends on no name other than x.
    pub(super) fn read(expr: &Expr) -> Result<Option<Self>, String> {
        let others = expr.names().filter(|name| &name[..] != "x").unique_by(|name| &name[..]);
        let name = match others.collect_vec()[..] {
            [] => return Ok(None),
            [name] if name.stem() != name.key() && TAKEN_STEMS.contains(&&name.stem()[..]) => {
                return Err(format!("`{name}` is a name in the printed scheme; call it xi or k"));
            }
            [name] if name.radicand().is_none() => name.to_string(),
            _ => return Err("besides x, it may hold integers and one named constant".into()),
        };
        let term = |(at, weight): &(usize, Rational)| Fold {
            source: at % POWER_STRIDE,
            power: at / POWER_STRIDE,
            weight: weight.clone(),
        };
        let expanded: Form = modulus::expand(expr, Some(&name))?;
        let mut lower = expanded.terms().iter().map(term).collect_vec();
        lower.sort_by_key(|term| (term.source, term.power));
        let Some(leading) = lower.pop().filter(|term| term.source > 0) else {
            return Err(format!("`{name}` is a constant; the variable is x, as in x^3-{name}"));
        };
        if leading.power > 0 || !leading.weight.is_one() {
            Err("the modulus must be monic".into())
        } else if lower.iter().all(|term| term.power == 0) {
            Err(format!("`{name}` cancels out; leave it out"))
        } else if !lower.iter().all(|term| term.weight.is_int()) {
            Err("beside a named constant, the coefficients must be integers".into())
        } else if lower.iter().map(|t| (1 + t.power) * leading.source).sum::<usize>() > FOLD_LIMIT {
            Err(format!("its reduction has more than {FOLD_LIMIT} terms, the limit"))
        } else {
            lower.reverse();
            Ok(Some(Self { name, degree: leading.source, lower }))
        }
    }

    /// The constant's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The degree, which is the number of entries of each operand.
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// What the term `target` of the product gains from higher ones. Once every term has gained
    /// its share, from the highest down, those below the degree are the result.
    pub fn folds(&self, target: usize) -> impl Iterator<Item = Fold> {
        self.lower.iter().filter_map(move |term| {
            let source = target.checked_sub(term.source)? + self.degree;
            let fold = Fold { source, power: term.power, weight: -&term.weight };
            (source < 2 * self.degree - 1).then_some(fold)
        })
    }

    /// The remainder of each term of the product, with the power p of the constant times the power
    /// k of x at `p * (2 * degree - 1) + k`. `None` past the limits on powers and terms.
    pub(crate) fn remainders(&self) -> Option<Vec<Form>> {
        let stride = 2 * self.degree - 1;
        let (mut remainders, mut size) = ((0..self.degree).map(Form::unit).collect_vec(), 0);
        for shift in 0..self.degree - 1 {
            let terms = self.lower.iter().flat_map(|Fold { source, power, weight }| {
                let earlier = remainders[shift + source].terms().iter();
                earlier.map(move |(at, x)| (at + power * stride, -(x * weight)))
            });
            let remainder: Form = terms.collect();
            size += remainder.len() * self.degree;
            let highest = remainder.terms().last().map_or(0, |term| term.0 / stride);
            if size > limits::TERMS || highest > limits::POWER as usize {
                return None;
            }
            remainders.push(remainder);
        }
        Some(remainders)
    }

    /// The reduction as lines such as `c0 = p0 + xi*p3`.
    pub fn formulas(&self) -> Vec<String> {
        let line = |target: usize| {
            let folds =
                self.folds(target).map(|fold| self.spell(&fold, format!("p{}", fold.source), " "));
            match (folds.collect::<String>(), target < self.degree) {
                (folds, true) => Some(format!("c{target} = p{target}{folds}")),
                (folds, false) => {
                    (!folds.is_empty()).then(|| format!("p{target} = p{target}{folds}"))
                }
            }
        };
        (self.degree..2 * self.degree - 1).rev().chain(0..self.degree).filter_map(line).collect()
    }

    /// A term times `last`, after its sign with `gap` on either side.
    fn spell(&self, term: &Fold, last: String, gap: &str) -> String {
        signed_term(&term.weight, &[raised(&self.name, term.power), last], gap)
    }
}

impl fmt::Display for NamedModulus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lower = self.lower.iter().map(|term| self.spell(term, raised("x", term.source), ""));
        write!(f, "{}{}", raised("x", self.degree), lower.format(""))
    }
}

#[cfg(test)]
mod tests {
    use crate::Problem;
    use crate::problem::Kind;

    #[test]
    fn named_moduli_read_back_and_fold_from_the_top() {
        for text in ["mod:x^3-xi", "mod:x^2-2*β^2*x+β-1", "mod:x-k", "mod:x-c", "mod:x-k1"] {
            assert_eq!(text.parse::<Problem>().unwrap().to_string(), text);
        }
        let problem: Problem = "mod:x^3 - w*x^2 + 2".parse().unwrap();
        let Kind::NamedMod(modulus) = problem.kind() else { panic!("{problem}") };
        let lines = ["p3 = p3 + w*p4", "c0 = p0 - 2*p3", "c1 = p1 - 2*p4", "c2 = p2 + w*p3"];
        assert_eq!(modulus.formulas(), lines);
        assert!(problem.is_same_map(&"poly:3".parse().unwrap()));
    }

    #[test]
    fn other_uses_of_names_are_refused() {
        for modulus in [
            "y^3-2",
            "k*x^2+1",
            "x^2-j-k",
            "x^2-k/2",
            "x^2-1/k",
            "x^2+k-k",
            "x^2-k^33",
            "x^2-k^99999",
            "x^2-c_0",
        ] {
            assert!(format!("mod:{modulus}").parse::<Problem>().is_err(), "{modulus}");
        }
    }
}
