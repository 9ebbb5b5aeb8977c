//! Schemes as formulas that people read.

use std::fmt::Write;

use dashu_base::{Sign, UnsignedAbs};
use itertools::Itertools;

use crate::expr::{Cursor, Name};
use crate::problem::Kind;
use crate::{Form, Number, Problem, Rational, Ring, Scalar, Scheme, Solution, Symbol, Symbolic};

/// Whether a coefficient is negative, and its magnitude times a name.
type Spell<'a, C> = &'a dyn Fn(&C, &str) -> (bool, String);

/// As in `1 product` and `7 products`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The formulas of `solution`, after lines that name its problem and ring.
pub fn write(solution: &Solution) -> String {
    let (problem, ring) = (solution.problem(), solution.ring());
    match solution {
        Solution::Exact(proven) => document(problem, ring, proven.scheme(), &exact_term),
        Solution::Approximate(near) => document(problem, ring, near.scheme(), &float_term),
    }
}

/// The same for a scheme with a symbol.
pub fn write_symbolic(problem: &Problem, ring: Ring, symbolic: &Symbolic) -> String {
    let symbol = symbolic.symbol.spelled_for(problem);
    let spell = |value: &Number, name: &str| symbolic_term(value, &symbol, name);
    if symbolic.symbol != Symbol::Constant {
        return document(problem, ring, &symbolic.scheme, &spell);
    }
    let reduced = Problem::numbered_names([problem.dims()[0]; 3]);
    format!("problem: {problem}\nring: {ring}\n\n{}", formulas(&reduced, &symbolic.scheme, &spell))
}

/// The problem as the commands take it: its name, or the lines that define a user's own map.
pub fn write_problem(problem: &Problem) -> String {
    match problem.kind() {
        Kind::Custom(_) => definition(problem, &readable_names(problem), ""),
        _ => problem.to_string(),
    }
}

fn document<C: Scalar>(
    problem: &Problem,
    ring: Ring,
    scheme: &Scheme<C>,
    spell: Spell<C>,
) -> String {
    framed(problem, ring, |names| formulas(names, scheme, spell))
}

/// The formulas that `body` writes with the names that it is given, amid the lines that make them
/// a file.
pub fn framed(
    problem: &Problem,
    ring: Ring,
    body: impl FnOnce(&[Vec<String>; 3]) -> String,
) -> String {
    let names = readable_names(problem);
    let mut text = match problem.kind() {
        Kind::Custom(_) => definition(problem, &names, "problem: "),
        _ => format!("problem: {problem}\n"),
    };
    let _ = write!(text, "ring: {ring}\n\n{}", body(&names));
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

/// The problem's names, unless a formula could not hold one of them.
fn readable_names(problem: &Problem) -> [Vec<String>; 3] {
    let names = problem.names();
    let key = |text: &String| {
        Cursor::new(text, 0).name().filter(|name| name == &text[..]).map(|name| name.key())
    };
    let keys: Option<Vec<_>> = names.iter().flatten().map(key).collect();
    if keys.is_some_and(|keys| keys.iter().all_unique()) {
        names
    } else {
        Problem::numbered_names(problem.dims())
    }
}

/// A user's own map, as lines that list its entries and define its outputs, each after `lead`.
fn definition(problem: &Problem, names @ [a, b, c]: &[Vec<String>; 3], lead: &str) -> String {
    let mut text = String::new();
    for (letter, names) in ['a', 'b', 'c'].iter().zip(names) {
        let _ = writeln!(text, "{letter}: {}", names.join(" "));
    }
    for (name, slice) in c.iter().zip(problem.slices(2)) {
        let term = |(at, x): &(usize, Rational)| {
            exact_term(x, &format!("{}*{}", a[at / b.len()], b[at % b.len()]))
        };
        let _ = writeln!(text, "{lead}{name} = {}", joined(slice.terms().iter().map(term)));
    }
    text
}

pub(super) fn exact_term(value: &Rational, name: &str) -> (bool, String) {
    let size = value.numerator().unsigned_abs();
    let mut term = match name {
        "" => size.to_string(),
        _ if size.is_one() => name.to_owned(),
        _ => format!("{size}*{name}"),
    };
    if !value.is_int() {
        let _ = write!(term, "/{}", value.denominator());
    }
    (value.sign() == Sign::Negative, term)
}

/// An exponent always has a sign, which tells it from a variable named `e16`.
fn float_term(value: &f64, name: &str) -> (bool, String) {
    let size = format!("{:?}", value.abs()).replace('e', "e+").replace("+-", "-");
    (*value < 0.0, format!("{size}*{name}"))
}

fn symbolic_term(value: &Number, symbol: &str, name: &str) -> (bool, String) {
    let times = |name: &str, (power, weight): (i32, &Rational)| {
        let factor = match power {
            0 => String::new(),
            1 => symbol.to_string(),
            _ => format!("{symbol}^{power}"),
        };
        exact_term(weight, &[&factor, name].iter().filter(|part| !part.is_empty()).join("*"))
    };
    match value.terms().collect_array() {
        Some([only]) => times(name, only),
        None => (false, format!("({})*{name}", joined(value.terms().map(|term| times("", term))))),
    }
}

/// Signed terms as a sum.
pub(super) fn joined(terms: impl IntoIterator<Item = (bool, String)>) -> String {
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

/// Weighted names as a sum, in the order given.
pub(crate) fn written_sum(terms: impl IntoIterator<Item = (Rational, String)>) -> String {
    joined(terms.into_iter().map(|(weight, name)| exact_term(&weight, &name)))
}

/// The same for weights that may hold `symbol`.
pub(crate) fn symbolic_sum(
    terms: impl IntoIterator<Item = (Number, String)>,
    symbol: &str,
) -> String {
    joined(terms.into_iter().map(|(weight, name)| symbolic_term(&weight, symbol, &name)))
}

/// A linear form as a sum, with a positive term first where it has one.
fn sum<C>(form: &Form<C>, names: &[String], spell: Spell<C>) -> String {
    let mut terms = form.terms().iter().map(|(index, x)| spell(x, &names[*index])).collect_vec();
    if let Some(positive) = terms.iter().position(|(negative, _)| !negative) {
        terms[..=positive].rotate_right(1);
    }
    joined(terms)
}

/// `m1`, `m2` and so on, with more letters if one of `names` is such a name itself.
pub(crate) fn product_names(names: &[Vec<String>; 3], rank: usize) -> Vec<String> {
    let names = names.iter().flatten().map(|name| Name::new(name, 0));
    let stems =
        names.filter(|name| name.stem() != name.key()).map(|name| name.stem()).collect_vec();
    let mut prefix = "m".to_owned();
    while stems.contains(&prefix) {
        prefix.push('m');
    }
    (1..=rank).map(|number| format!("{prefix}{number}")).collect()
}

fn formulas<C: Scalar>(
    names @ [a, b, c]: &[Vec<String>; 3],
    scheme: &Scheme<C>,
    spell: Spell<C>,
) -> String {
    let products = product_names(names, scheme.rank());
    let factor = |form: &Form<C>, names: &[String]| {
        let text = sum(form, names, spell);
        match form.terms() {
            [] => format!("(0*{})", names[0]),
            [(index, _)] if text == names[*index] => text,
            _ => format!("({text})"),
        }
    };
    let mut text = String::new();
    for (name, [u, v, _]) in products.iter().zip(&scheme.products) {
        let _ = writeln!(text, "{name} = {} * {}", factor(u, a), factor(v, b));
    }
    text.push('\n');
    for (name, output) in c.iter().zip(Form::transpose(scheme.factor(2), c.len())) {
        let _ = writeln!(text, "{name} = {}", sum(&output, &products, spell));
    }
    text
}
