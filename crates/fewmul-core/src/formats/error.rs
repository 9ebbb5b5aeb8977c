//! What is wrong with a file, and where.

use std::fmt;

use super::json::JsonError;
use crate::expr::SyntaxError;
use crate::problem::ProblemError;

/// Characters shown on each side of an error.
const CONTEXT: usize = 50;

/// Why a file was not read, or a scheme not written.
#[derive(Clone, Debug)]
pub struct FormatError {
    message: String,
    at: Option<usize>,
}

pub(super) type Result<T> = std::result::Result<T, FormatError>;

impl FormatError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), at: None }
    }

    pub(super) fn at(at: usize, message: impl Into<String>) -> Self {
        Self { message: message.into(), at: Some(at) }
    }

    /// The byte offset, until the error is located.
    pub(super) fn offset(&self) -> Option<usize> {
        self.at
    }

    /// Places the error at `at`, unless it has a place.
    pub(super) fn or_at(self, at: usize) -> Self {
        Self { at: self.at.or(Some(at)), ..self }
    }

    /// Says which part of the input the error is about.
    pub(super) fn within(self, part: &str) -> Self {
        Self { message: format!("{}: {}", part.escape_debug(), self.message), ..self }
    }

    /// Turns the offset into a line and a column of `text`, and shows that line.
    pub(super) fn located(self, text: &str) -> Self {
        let Some(at) = self.at else { return self };
        let (before, after) = text.split_at(text.floor_char_boundary(at));
        let line = 1 + before.matches('\n').count().max(before.matches('\r').count());
        let before = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let column = before.chars().count() + 1;
        let shown = before.chars().skip((column - 1).saturating_sub(CONTEXT));
        let after = after.chars().take_while(|c| !matches!(c, '\n' | '\r')).take(CONTEXT);
        let excerpt: String =
            shown.chain(after).map(|c| if c.is_control() { ' ' } else { c }).collect();
        let (message, width) = (self.message, column.min(CONTEXT + 1));
        Self::new(format!(
            "line {line}, column {column}: {message}\n  {excerpt}\n  {:>width$}",
            "^"
        ))
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for FormatError {}

impl From<SyntaxError> for FormatError {
    fn from(SyntaxError { at, message }: SyntaxError) -> Self {
        Self::at(at, message)
    }
}

impl From<ProblemError> for FormatError {
    fn from(error: ProblemError) -> Self {
        Self::new(error.to_string())
    }
}

impl From<JsonError> for FormatError {
    fn from(error: JsonError) -> Self {
        Self::new(error.to_string())
    }
}

/// Returns an error with a formatted message, at a byte offset if one is given.
macro_rules! refuse {
    (at $at:expr, $($message:tt)*) => {
        return Err($crate::formats::FormatError::at($at, format!($($message)*)))
    };
    ($($message:tt)*) => {
        return Err($crate::formats::FormatError::new(format!($($message)*)))
    };
}
pub(super) use refuse;
