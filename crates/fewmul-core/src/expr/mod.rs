//! The one grammar of arithmetic, as it is typed, pasted, set in LaTeX or printed by other tools.
//!
//! ```text
//! sum     = term (sign term)*
//! term    = sign* power ((times | over) sign* power | power)*
//! power   = atom ("^" whole number)?
//! atom    = number | name | bracketed sum | fraction | square root
//! ```

mod name;

use dashu_int::UBig;
use winnow::Parser;
use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, opt, preceded};
use winnow::error::EmptyError;
use winnow::token::{one_of, take_while};

pub(crate) use name::Name;

use crate::{Rational, limits};

const MINUS: [&str; 5] = ["-", "−", "–", "—", "‐"];
const TIMES: [&str; 9] = ["*", "·", "⋅", "×", "∗", "∙", "\\cdot", "\\times", "\\ast"];
const OVER: [&str; 4] = ["/", "÷", "∕", "\\div"];
const EQUALS: [&str; 7] = ["=", ":=", "≔", "←", "\\coloneqq", "\\gets", "\\leftarrow"];
const BRACKETS: [(&str, &str); 4] = [("(", ")"), ("[", "]"), ("{", "}"), ("\\{", "\\}")];
const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
const FRACTIONS: [(&str, u8, u8); 6] =
    [("½", 1, 2), ("⅓", 1, 3), ("⅔", 2, 3), ("¼", 1, 4), ("¾", 3, 4), ("⅙", 1, 6)];
/// Decimal digits that always fit in [`limits::NUMBER_BITS`].
const DIGITS: usize = limits::NUMBER_BITS * 3 / 10;

/// A parsed expression.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expr {
    /// A literal.
    Number(Rational),
    /// A variable. A square root is a name too: see [`Name::radicand`].
    Name(Name),
    /// The opposite of an expression.
    Negation(Box<Expr>),
    /// The reciprocal of an expression.
    Reciprocal(Box<Expr>),
    /// Two or more terms added.
    Sum(Vec<Expr>),
    /// Two or more factors multiplied, from left to right.
    Product(Vec<Expr>),
    /// An expression to a whole power.
    Power(Box<Expr>, u32),
}

impl Expr {
    /// The names in the expression, from left to right.
    pub fn names(&self) -> impl Iterator<Item = &Name> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Self::Number(_) => {}
                    Self::Name(name) => return Some(name),
                    Self::Negation(inner) | Self::Reciprocal(inner) | Self::Power(inner, _) => {
                        pending.push(inner);
                    }
                    Self::Sum(parts) | Self::Product(parts) => pending.extend(parts.iter().rev()),
                }
            }
        })
    }
}

/// What is wrong at one place in a text.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct SyntaxError {
    /// The byte offset.
    pub at: usize,
    /// What is wrong there.
    pub message: String,
}

impl SyntaxError {
    pub(crate) fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, message: message.into() }
    }
}

type Result<T> = std::result::Result<T, SyntaxError>;

/// Whether a line has an equals sign, in any spelling.
pub fn has_equals(line: &str) -> bool {
    EQUALS.iter().any(|sign| line.contains(sign))
}

/// Whether a line stops where an operand must follow.
pub(crate) fn ends_with_operator(line: &str) -> bool {
    let mut operators = itertools::chain!(MINUS, TIMES, OVER, EQUALS, ["+", "(", "[", "{"]);
    operators.any(|operator| line.trim_end().ends_with(operator))
}

/// Parses the whole of a one-line `text`. An error's message names the column.
pub(crate) fn parse(text: &str) -> Result<Expr> {
    Cursor::new(text, 0).whole().map_err(|SyntaxError { at, message }| {
        SyntaxError::new(at, format!("{message} (column {})", text[..at].chars().count() + 1))
    })
}

/// A place in a text, from which tokens and expressions are taken. It never rests on white space.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    rest: &'a str,
    end: usize,
    depth: usize,
    atoms: usize,
}

impl<'a> Cursor<'a> {
    /// At the start of `text`, which lies at `offset` in its file.
    pub fn new(text: &'a str, offset: usize) -> Self {
        let text = text.trim_end();
        Self { rest: text.trim_start(), end: offset + text.len(), depth: 0, atoms: 0 }
    }

    /// Moves to another part of the same file, which shares its limit on size.
    pub fn jump(&mut self, text: &'a str, offset: usize) {
        *self = Self { atoms: self.atoms, ..Self::new(text, offset) };
    }

    pub fn at(&self) -> usize {
        self.end - self.rest.len()
    }

    pub fn rest(&self) -> &'a str {
        self.rest
    }

    pub fn skip(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    /// Takes `token` if it comes next.
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.rest.starts_with(token);
        if found {
            self.skip(token.len());
        }
        found
    }

    pub fn eat_any(&mut self, tokens: &[&str]) -> bool {
        tokens.iter().any(|token| self.eat(token))
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    /// The error for something other than `what` coming next.
    pub fn expected(&self, what: &str) -> SyntaxError {
        let is_part = |(at, c): &(usize, char)| *at == 0 || c.is_alphanumeric();
        let mut token = self.rest.chars().enumerate().take_while(is_part).map(|(_, c)| c);
        let found = match token.next() {
            None => "nothing more".to_owned(),
            Some(c) if c == '\\' || c.is_alphanumeric() => {
                format!("`{c}{}`", token.take(20).collect::<String>())
            }
            Some(c) if c.is_ascii_graphic() => format!("`{c}`"),
            Some(c) => format!("`{}`", c.escape_debug()),
        };
        SyntaxError::new(self.at(), format!("expected {what}, but found {found}"))
    }

    fn lex<T>(&mut self, mut token: impl Parser<&'a str, T, EmptyError>) -> Option<T> {
        let (rest, value) = token.parse_peek(self.rest).ok()?;
        self.rest = rest.trim_start();
        Some(value)
    }

    /// One expression that takes up the rest of the text.
    pub fn whole(&mut self) -> Result<Expr> {
        let expr = self.sum()?;
        if self.rest.is_empty() { Ok(expr) } else { Err(self.expected("an operator")) }
    }

    /// `name = sum`, with `+=` and `-=` spelled out.
    pub fn assignment(&mut self) -> Result<(Name, Expr)> {
        let target = self.name().ok_or_else(|| self.expected("a name, as in `c0 = a0*b0`"))?;
        let earlier = || Expr::Name(target.clone());
        let value = if self.eat_any(&EQUALS) {
            self.sum()?
        } else if self.eat("+=") {
            Expr::Sum(vec![earlier(), self.sum()?])
        } else if self.eat("-=") {
            Expr::Sum(vec![earlier(), Expr::Negation(self.sum()?.into())])
        } else {
            return Err(self.expected("`=`"));
        };
        Ok((target, value))
    }

    pub fn sum(&mut self) -> Result<Expr> {
        let mut terms = vec![self.signed(Self::product)?];
        while self.starts_with_sign() {
            if terms.len() == limits::SUM {
                let message = format!("a sum has more than {} terms, the limit", limits::SUM);
                return Err(SyntaxError::new(self.at(), message));
            }
            terms.push(self.signed(Self::product)?);
        }
        Ok(joined(terms, Expr::Sum))
    }

    fn starts_with_sign(&self) -> bool {
        self.rest.starts_with('+') || MINUS.iter().any(|minus| self.rest.starts_with(minus))
    }

    /// Whether an operator comes next, so that the text continues an expression.
    pub fn starts_with_operator(mut self) -> bool {
        self.starts_with_sign() || self.eat_any(&TIMES) || self.eat_any(&OVER)
    }

    fn signed(&mut self, operand: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let mut negative = false;
        while self.starts_with_sign() {
            negative ^= !self.eat("+") && self.eat_any(&MINUS);
        }
        let value = operand(self)?;
        Ok(if negative { Expr::Negation(value.into()) } else { value })
    }

    fn product(&mut self) -> Result<Expr> {
        let mut factors = vec![self.power()?];
        loop {
            factors.push(if self.eat_any(&TIMES) {
                self.signed(Self::power)?
            } else if self.eat_any(&OVER) {
                Expr::Reciprocal(self.signed(Self::power)?.into())
            } else if self.starts_with_factor() {
                self.power()?
            } else {
                return Ok(joined(factors, Expr::Product));
            });
        }
    }

    /// Whether a factor follows with no sign for the product. A number never does, since `1 0` has
    /// lost a comma; nor does the name that begins the next assignment.
    fn starts_with_factor(mut self) -> bool {
        if self.rest.starts_with(['(', '[', '{', '√']) {
            true
        } else if self.rest.starts_with('\\') && !self.rest.starts_with("\\}") {
            self.name().is_none() || !self.eat_any(&EQUALS)
        } else {
            self.name().is_some() && !self.eat_any(&EQUALS)
        }
    }

    fn power(&mut self) -> Result<Expr> {
        let at = self.at();
        let base = self.atom()?;
        let exponent_at = self.at();
        let exponent = if self.eat_any(&["^", "**"]) {
            self.signed(Self::atom)?
        } else if let Some(raised) = self.lex(take_while(1..=4, SUPERSCRIPTS)) {
            let digits = raised.chars().filter_map(|c| SUPERSCRIPTS.iter().position(|&s| s == c));
            Expr::Number(digits.fold(0, |number, digit| 10 * number + digit).into())
        } else {
            return Ok(base);
        };
        if self.rest.starts_with('^') || self.rest.starts_with("**") {
            return Err(SyntaxError::new(self.at(), "an exponent must be a plain whole number"));
        }
        let half = [Expr::Number(1.into()), Expr::Reciprocal(Expr::Number(2.into()).into())];
        if exponent == Expr::Product(half.into()) {
            return root(&base, at);
        }
        match whole_number(&exponent).map(|power| (power, u32::try_from(power.unsigned_abs()))) {
            Some((0.., Ok(size))) => Ok(Expr::Power(base.into(), size)),
            Some((_, Ok(size))) => Ok(Expr::Reciprocal(Expr::Power(base.into(), size).into())),
            _ => Err(SyntaxError::new(exponent_at, "an exponent must be a small whole number")),
        }
    }

    fn atom(&mut self) -> Result<Expr> {
        let at = self.at();
        self.atoms += 1;
        if self.atoms > limits::SYMBOLS {
            let message = format!("there are more than {} symbols, the limit", limits::SYMBOLS);
            Err(SyntaxError::new(at, message))
        } else if let Some(number) = self.number()? {
            Ok(Expr::Number(number))
        } else if self.rest.starts_with("sqrt(") || self.rest.starts_with("Sqrt[") {
            self.skip("sqrt".len());
            root(&self.nested(Self::atom)?, at)
        } else if let Some(name) = self.name() {
            Ok(Expr::Name(name))
        } else if let Some((_, close)) = BRACKETS.iter().find(|(open, _)| self.eat(open)) {
            let inner = self.nested(Self::sum)?;
            self.expect(close).map(|()| inner)
        } else if self.eat_any(&["√", "\\sqrt"]) {
            root(&self.nested(Self::atom)?, at)
        } else if self.eat_any(&["\\frac", "\\tfrac", "\\dfrac"]) {
            let (above, below) = (self.nested(Self::argument)?, self.nested(Self::argument)?);
            Ok(Expr::Product(vec![above, Expr::Reciprocal(below.into())]))
        } else if let Some(&(_, above, below)) = FRACTIONS.iter().find(|(c, ..)| self.eat(c)) {
            Ok(Expr::Number(Rational::from_parts(above.into(), below.into())))
        } else {
            Err(self.expected("a number, a name or `(`"))
        }
    }

    /// The argument of a LaTeX command, where `\frac12` is a half.
    fn argument(&mut self) -> Result<Expr> {
        match self.lex(one_of('0'..='9').verify_map(|digit: char| digit.to_digit(10))) {
            Some(digit) => Ok(Expr::Number(digit.into())),
            None => self.atom(),
        }
    }

    /// Runs `inner` one bracket deeper.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == limits::DEPTH {
            let message = format!("brackets are more than {} deep, the limit", limits::DEPTH);
            return Err(SyntaxError::new(self.at(), message));
        }
        self.depth += 1;
        let value = inner(self);
        self.depth -= 1;
        value
    }

    /// Takes a small whole number that is followed by one of `ends`, or by the end of the text.
    /// Nearly every entry of a published matrix is one, and needs no tree.
    pub fn plain_integer(&mut self, ends: &[u8]) -> Option<i64> {
        let is_part = |byte: &u8| byte.is_ascii_digit() || *byte == b'-';
        let len = self.rest.bytes().take_while(is_part).count();
        let is_whole = self.rest.as_bytes().get(len).is_none_or(|next| ends.contains(next));
        let value = self.rest[..len].parse().ok().filter(|_| is_whole)?;
        self.skip(len);
        Some(value)
    }

    /// A decimal, exactly. Its exponent needs a sign, since `2e1` is twice `e1`.
    fn number(&mut self) -> Result<Option<Rational>> {
        let at = self.at();
        let fraction = opt(preceded('.', digit0)).map(Option::unwrap_or_default);
        let digits = alt(((digit1, fraction), ("", preceded('.', digit1))));
        let exponent = opt(preceded(one_of(['e', 'E']), (one_of(['+', '-']), digit1).take()));
        let Some(((whole, fraction), exponent)) = self.lex((digits, exponent)) else {
            return Ok(None);
        };
        if let ("", None, Ok(small)) = (fraction, exponent, whole.parse::<u64>()) {
            return Ok(Some(small.into()));
        }
        let exponent: i16 = exponent.map_or(0, |text| text.parse().unwrap_or(i16::MAX));
        if whole.len() + fraction.len() + usize::from(exponent.unsigned_abs()) > DIGITS {
            return Err(SyntaxError::new(
                at,
                format!("a number passes {DIGITS} digits, the limit"),
            ));
        }
        let digits: UBig = [whole, fraction].concat().parse().expect("these are digits");
        let shift = isize::from(exponent) - fraction.len() as isize;
        let (digits, scale) = (Rational::from(digits), UBig::from(10u8).pow(shift.unsigned_abs()));
        Ok(Some(if shift < 0 { digits / scale } else { digits * scale }))
    }

    pub fn name(&mut self) -> Option<Name> {
        let at = self.at();
        self.lex(name::spelling).map(|text| Name::new(text, at))
    }
}

fn joined(mut parts: Vec<Expr>, join: fn(Vec<Expr>) -> Expr) -> Expr {
    if parts.len() == 1 { parts.remove(0) } else { join(parts) }
}

fn whole_number(expr: &Expr) -> Option<i64> {
    match expr {
        Expr::Number(value) if value.is_int() => value.numerator().try_into().ok(),
        Expr::Negation(inner) => whole_number(inner)?.checked_neg(),
        _ => None,
    }
}

fn root(radicand: &Expr, at: usize) -> Result<Expr> {
    match whole_number(radicand).map(i32::try_from) {
        Some(Ok(radicand)) => Ok(Expr::Name(Name::root(radicand, at))),
        _ => Err(SyntaxError::new(at, "a square root must be of a small whole number")),
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    /// The tree, with every bracket shown and names by their keys.
    fn tree(expr: &Expr) -> String {
        match expr {
            Expr::Number(value) => value.to_string(),
            Expr::Name(name) => name.key(),
            Expr::Negation(inner) => format!("-{}", tree(inner)),
            Expr::Reciprocal(inner) => format!("/{}", tree(inner)),
            Expr::Sum(terms) => format!("({})", terms.iter().map(tree).join(" + ")),
            Expr::Product(factors) => format!("[{}]", factors.iter().map(tree).join(" ")),
            Expr::Power(base, exponent) => format!("{}^{exponent}", tree(base)),
        }
    }

    #[test]
    fn spellings_give_their_trees() {
        for (text, expected) in [
            ("(A₁₁ − A_{22})·B[1][2]", "[(A11 + -A22) B1_2]"),
            ("a_{1,2} b(2, 1) \\times c'", "[a1_2 b2_1 c']"),
            ("1/2a2 - --.125", "([1 /2 a2] + -1/8)"),
            ("-1**2*0", "-[1^2 0]"),
            ("0. -0.5j", "(0 + -[1/2 j])"),
            ("2e1 + 2e-1 + 1.5E+2", "([2 e1] + 1/5 + 150)"),
            ("\\frac12 x² \\cdot \\tfrac{a}{3}\\epsilon^{-2}", "[[1 /2] x^2 [a /3] /epsilon^2]"),
            ("sqrt(3) + √3 + 3^(1/2) + \\sqrt{-1}", "(√3 + √3 + √3 + √-1)"),
        ] {
            assert_eq!(tree(&parse(text).unwrap()), expected, "{text}");
        }
    }

    #[test]
    fn errors_name_the_column() {
        let deep = format!("{}1{}", "(".repeat(257), ")".repeat(257));
        for (text, expected) in [
            ("a − + ", "but found nothing more (column 6)"),
            ("(a b", "expected `)`"),
            ("1 0", "expected an operator, but found `0` (column 3)"),
            ("9^9^9^9", "plain whole number (column 4)"),
            ("1e+99999", "digits, the limit"),
            (&deep, "256 deep"),
        ] {
            let message = parse(text).unwrap_err().message;
            assert!(message.contains(expected), "{text}: {message}");
        }
        assert!(parse(&deep[1..deep.len() - 1]).is_ok());
    }
}
