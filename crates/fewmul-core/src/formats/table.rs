//! Numbers that white space separates.

use super::arithmetic::{Arithmetic, Spelling};
use super::error::{Result, refuse};
use super::formula::lines::lines;
use crate::Number;
use crate::expr::Cursor;

/// A word and its offset.
pub(super) type Word<'a> = (usize, &'a str);

/// The words of a line that lies at `at`.
pub(super) fn words((at, line): Word<'_>) -> impl Iterator<Item = Word<'_>> + Clone {
    line.split_whitespace()
        .map(move |word| (at + word.as_ptr().addr() - line.as_ptr().addr(), word))
}

/// The lines that are not comments.
pub(super) fn data(text: &str) -> impl Iterator<Item = Word<'_>> + Clone {
    lines(text).filter(|(_, line)| !line.starts_with('#'))
}

pub(super) fn count((at, word): Word) -> Result<usize> {
    match word.parse() {
        Ok(count) => Ok(count),
        _ if word.bytes().all(|byte| byte.is_ascii_digit()) => Ok(usize::MAX),
        _ => refuse!(at at, "expected a whole number"),
    }
}

pub(super) fn number(
    (at, word): Word,
    arithmetic: &mut Arithmetic,
    spelling: Spelling,
) -> Result<Number> {
    match word.parse::<i64>() {
        Ok(value) => Ok(value.into()),
        Err(_) => {
            let expr = Cursor::new(word, at).whole()?;
            arithmetic.constant(&expr, spelling).map_err(|error| error.or_at(at))
        }
    }
}
