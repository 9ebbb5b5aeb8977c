//! Schemes as formulas that people read.

use std::fmt::Write;

use dashu_base::{Sign, UnsignedAbs};
use itertools::Itertools;

use crate::problem::Kind;
use crate::{Form, Problem, Rational, Scalar, Scheme, Solution};

/// The formulas of `solution`, after lines that name its problem and ring.
pub fn write(solution: &Solution) -> String {
    let problem = solution.problem();
    let mut text = String::new();
    if !matches!(problem.kind(), Kind::Custom(_)) {
        let _ = writeln!(text, "problem: {problem}");
    }
    let _ = writeln!(text, "ring: {}\n", solution.ring());
    text += &match solution {
        Solution::Exact(proven) => formulas(problem, proven.scheme()),
        Solution::Approximate(approximation) => formulas(problem, approximation.scheme()),
    };
    if let Kind::NamedMod(modulus) = problem.kind() {
        let lines = modulus.formulas().join("\n#   ");
        let _ = writeln!(text, "\n# Reduced, for any {}:\n#   {lines}", modulus.name());
    }
    if let Kind::Int(_) = problem.kind() {
        let limb = |k: usize| match k {
            0 => "c0".to_owned(),
            1 => "c1*B".to_owned(),
            _ => format!("c{k}*B^{k}"),
        };
        let limbs = (0..problem.dims()[2]).rev().map(limb).format(" + ");
        let _ = writeln!(text, "\n# With limbs in base B, a*b = {limbs}");
    }
    text
}

/// A coefficient that can stand in a formula.
pub trait Printable: Scalar {
    /// Whether the coefficient is negative, and its magnitude times `name`.
    fn times(&self, name: &str) -> (bool, String);
}

impl Printable for Rational {
    fn times(&self, name: &str) -> (bool, String) {
        let size = self.numerator().unsigned_abs();
        let mut term = if size.is_one() { name.to_owned() } else { format!("{size}*{name}") };
        if !self.is_int() {
            let _ = write!(term, "/{}", self.denominator());
        }
        (self.sign() == Sign::Negative, term)
    }
}

impl Printable for f64 {
    fn times(&self, name: &str) -> (bool, String) {
        (*self < 0.0, format!("{:?}*{name}", self.abs()))
    }
}

/// A linear form as a sum, with a positive term first where it has one.
pub fn sum<C: Printable>(form: &Form<C>, names: &[String]) -> String {
    let mut terms = form.terms().iter().map(|(index, x)| x.times(&names[*index])).collect_vec();
    if let Some(positive) = terms.iter().position(|(negative, _)| !negative) {
        terms[..=positive].rotate_right(1);
    }
    let mut text = String::new();
    for (negative, term) in terms {
        text += match (text.is_empty(), negative) {
            (true, false) => "",
            (true, true) => "-",
            (false, false) => " + ",
            (false, true) => " - ",
        };
        text += &term;
    }
    if text.is_empty() { "0".to_owned() } else { text }
}

/// `m1`, `m2` and so on, with more letters if the problem uses such a name itself.
pub fn product_names(problem: &Problem, rank: usize) -> Vec<String> {
    let names = problem.names();
    let mut prefix = "m".to_owned();
    let numbered = |name: &str, prefix: &str| {
        name.strip_prefix(prefix).is_some_and(|rest| rest.parse::<usize>().is_ok())
    };
    while names.iter().flatten().any(|name| numbered(name, &prefix)) {
        prefix.push('m');
    }
    (1..=rank).map(|number| format!("{prefix}{number}")).collect()
}

fn formulas<C: Printable>(problem: &Problem, scheme: &Scheme<C>) -> String {
    let [a, b, c] = problem.names();
    let products = product_names(problem, scheme.rank());
    let factor = |form: &Form<C>, names: &[String]| {
        let text = sum(form, names);
        let bare = matches!(form.terms(), [(index, _)] if text == names[*index]);
        if bare { text } else { format!("({text})") }
    };
    let mut text = String::new();
    for (name, [u, v, _]) in products.iter().zip(&scheme.products) {
        let _ = writeln!(text, "{name} = {} * {}", factor(u, &a), factor(v, &b));
    }
    text.push('\n');
    for (name, output) in c.iter().zip(Form::transpose(scheme.factor(2), c.len())) {
        let _ = writeln!(text, "{name} = {}", sum(&output, &products));
    }
    text
}
