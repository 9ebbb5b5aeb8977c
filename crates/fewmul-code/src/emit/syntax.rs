//! How each language spells an operation.

use fewmul_core::Rational;

use super::names::GREEK;
use crate::listing::Operation;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Rust,
    C,
    /// C on the blocks of a recursive driver.
    CBlocks,
    Python,
    Latex,
    /// Plain formulas.
    Text,
}

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Sum,
    Product,
    Atom,
}

pub struct Expression {
    pub text: String,
    binding: Binding,
}

fn sum(text: String) -> Expression {
    Expression { text, binding: Binding::Sum }
}

fn product(text: String) -> Expression {
    Expression { text, binding: Binding::Product }
}

fn atom(text: String) -> Expression {
    Expression { text, binding: Binding::Atom }
}

impl Expression {
    /// The text, in brackets if it binds less tightly than `least`.
    fn at(&self, least: Binding) -> String {
        if self.binding < least { format!("({})", self.text) } else { self.text.clone() }
    }
}

impl Syntax {
    /// A variable, as it is declared.
    pub fn name(self, name: &str) -> String {
        if self == Self::Latex { typeset(name) } else { name.to_owned() }
    }

    /// A variable, as it is read.
    pub fn read(self, name: &str, is_last_read: bool) -> Expression {
        let is_cloned = self == Self::Rust && !is_last_read;
        atom(self.name(name) + if is_cloned { ".clone()" } else { "" })
    }

    /// `operation` on `operands`. Brackets keep the order, on which rounding errors depend.
    pub fn apply(
        self,
        operation: &Operation,
        operands: &[Expression],
        constant: &str,
    ) -> Expression {
        let (x, y) = (&operands[0], &operands[operands.len() - 1]);
        let times = if self == Self::Latex { r"\cdot" } else { "*" };
        match (self, operation) {
            (_, Operation::Input(..)) => unreachable!("inputs have names"),
            (_, Operation::Scale(_, factor)) => self.scale(x, factor),
            (Self::Latex, Operation::Zero(_)) => atom("0".into()),
            (Self::Latex, Operation::Named(_)) => {
                product(format!(r"{}\,{}", typeset(constant), x.at(Binding::Product)))
            }
            (_, Operation::Named(_)) => atom(format!("mul_{constant}({})", x.text)),
            (Self::C | Self::CBlocks, Operation::Add(..)) => self.call("add", &[&x.text, &y.text]),
            (Self::C | Self::CBlocks, Operation::Mul(..)) => self.call("mul", &[&x.text, &y.text]),
            (Self::C | Self::CBlocks, Operation::Neg(_)) => self.call("neg", &[&x.text]),
            (Self::C | Self::CBlocks, _) => self.call("sub", &[&x.text, &y.text]),
            (_, Operation::Add(..)) => sum(format!("{} + {}", x.text, y.at(Binding::Product))),
            (_, Operation::Neg(_)) => sum(format!("-{}", x.at(Binding::Atom))),
            (_, Operation::Mul(..)) => {
                product(format!("{} {times} {}", x.at(Binding::Atom), y.at(Binding::Atom)))
            }
            (_, Operation::Sub(..) | Operation::Zero(_)) => {
                sum(format!("{} - {}", x.text, y.at(Binding::Product)))
            }
        }
    }

    fn scale(self, x: &Expression, factor: &Rational) -> Expression {
        let (numerator, denominator) = (factor.numerator(), factor.denominator());
        let (inner, outer) = (x.at(Binding::Atom), x.at(Binding::Product));
        let literal =
            |number: String| if number.parse::<i32>().is_ok() { number } else { number + "ULL" };
        let [top, bottom] = [numerator.to_string(), denominator.to_string()].map(literal);
        match (self, factor.is_int()) {
            (Self::C | Self::CBlocks, true) => self.call("scale", &[&x.text, &top]),
            (Self::C | Self::CBlocks, false) => self.call("fraction", &[&x.text, &top, &bottom]),
            (Self::Rust, true) => atom(format!("{inner}.times({numerator})")),
            (Self::Rust, false) => {
                atom(format!("{inner}.times_fraction({numerator}, {denominator})"))
            }
            (Self::Python, true) => product(format!("{outer} * {numerator}")),
            (Self::Text, true) => product(format!("{numerator}*{inner}")),
            (Self::Python | Self::Text, false) if numerator.is_one() => {
                product(format!("{outer} / {denominator}"))
            }
            (Self::Python, false) => product(format!("{outer} * {numerator} / {denominator}")),
            (Self::Text, false) => product(format!("{numerator}*{inner} / {denominator}")),
            (Self::Latex, true) => product(format!(r"{numerator}\,{inner}")),
            (Self::Latex, false) => {
                product(format!(r"\tfrac{{{numerator}}}{{{denominator}}}\,{inner}"))
            }
        }
    }

    /// One of C's replaceable operations.
    fn call(self, operation: &str, arguments: &[&str]) -> Expression {
        let arguments = arguments.join(", ");
        atom(match self {
            Self::CBlocks => format!("fm_{operation}(work, {arguments})"),
            _ => format!("FM_{}({arguments})", operation.to_uppercase()),
        })
    }
}

/// A safe name in math mode, with all from its first digit or underscore as a subscript.
fn typeset(name: &str) -> String {
    let (stem, index) =
        name.split_at(name.find(|c: char| !c.is_alphabetic()).unwrap_or(name.len()));
    let stem = match stem.len() {
        1 => stem.to_owned(),
        _ if GREEK.contains(&stem) => format!(r"\{stem}"),
        _ => format!(r"\mathit{{{stem}}}"),
    };
    match index.trim_matches('_') {
        "" => stem,
        "prime" => stem + "'",
        index => format!("{stem}_{{{}}}", index.replace('_', ",")),
    }
}
