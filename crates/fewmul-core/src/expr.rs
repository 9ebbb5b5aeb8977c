//! The grammar of arithmetic expressions.

use winnow::ascii::{digit1, multispace0};
use winnow::combinator::{alt, delimited, opt, peek, preceded, repeat};
use winnow::error::{ContextError, ParseError};
use winnow::token::{one_of, take_while};
use winnow::{Parser, Result};

use crate::{Rational, limits};

/// A parsed expression.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// A literal.
    Number(Rational),
    /// A variable.
    Name(String),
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

/// Where a text stops being an expression.
#[derive(Debug, thiserror::Error)]
pub enum SyntaxError {
    /// The grammar allows nothing like the text at this byte offset.
    #[error("cannot read the expression from column {}", .0 + 1)]
    At(usize),
    /// Brackets are nested past [`limits::DEPTH`].
    #[error("brackets are more than {} deep", limits::DEPTH)]
    TooDeep,
}

/// Parses the whole of `text`.
pub fn parse(text: &str) -> Result<Expr, SyntaxError> {
    let depths = text.bytes().scan(0isize, |depth, byte| {
        *depth += isize::from(byte == b'(') - isize::from(byte == b')');
        Some(*depth)
    });
    if depths.max().unwrap_or(0) > limits::DEPTH as isize {
        return Err(SyntaxError::TooDeep);
    }
    sum.parse(text).map_err(|error: ParseError<&str, ContextError>| SyntaxError::At(error.offset()))
}

fn token<'a, T>(
    inner: impl Parser<&'a str, T, ContextError>,
) -> impl Parser<&'a str, T, ContextError> {
    delimited(multispace0, inner, multispace0)
}

fn joined(first: Expr, rest: Vec<Expr>, join: fn(Vec<Expr>) -> Expr) -> Expr {
    if rest.is_empty() { first } else { join([first].into_iter().chain(rest).collect()) }
}

fn sum(input: &mut &str) -> Result<Expr> {
    let rest = repeat(0.., preceded(peek(one_of(['+', '-'])), product));
    (product, rest).map(|(first, rest)| joined(first, rest, Expr::Sum)).parse_next(input)
}

fn product(input: &mut &str) -> Result<Expr> {
    let divisor = preceded('/', signed).map(|divisor| Expr::Reciprocal(divisor.into()));
    let rest = repeat(0.., alt((preceded('*', signed), divisor, power)));
    (signed, rest).map(|(first, rest)| joined(first, rest, Expr::Product)).parse_next(input)
}

fn signed(input: &mut &str) -> Result<Expr> {
    let signs = take_while(0.., ['+', '-', ' ']).parse_next(input)?;
    let value = power.parse_next(input)?;
    Ok(if signs.matches('-').count() % 2 == 1 { Expr::Negation(value.into()) } else { value })
}

fn power(input: &mut &str) -> Result<Expr> {
    let number = digit1.parse_to().map(Expr::Number);
    let name = (one_of(char::is_alphabetic), take_while(0.., char::is_alphanumeric)).take();
    let name = name.map(|name: &str| Expr::Name(name.to_owned()));
    let base = token(alt((number, name, delimited('(', sum, ')')))).parse_next(input)?;
    let exponent = opt(preceded(alt(("^", "**")), token(digit1.parse_to()))).parse_next(input)?;
    Ok(match exponent {
        Some(exponent) => Expr::Power(base.into(), exponent),
        None => base,
    })
}
