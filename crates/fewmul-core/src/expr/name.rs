//! Variables, and the many ways to spell an index.

use std::fmt;
use std::ops::Deref;

use itertools::Itertools;
use winnow::Parser;
use winnow::ascii::{alpha1, digit1, space0};
use winnow::combinator::{alt, delimited, opt, repeat, separated};
use winnow::error::EmptyError;
use winnow::token::{one_of, take_while};

const GREEK: &str = "alpha beta gamma delta epsilon varepsilon zeta eta theta kappa lambda mu nu \
                     xi pi rho sigma tau phi varphi chi psi omega";

/// A variable as it was written, and where.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Name {
    text: String,
    /// The byte offset in the text that was parsed.
    pub at: usize,
}

impl Name {
    pub(crate) fn new(text: &str, at: usize) -> Self {
        Self { text: text.trim_start_matches('\\').split_whitespace().collect(), at }
    }

    pub(super) fn root(radicand: i32, at: usize) -> Self {
        Self { text: format!("√{radicand}"), at }
    }

    /// The number under the root, if this is a square root and not a variable.
    pub fn radicand(&self) -> Option<i32> {
        self.text.strip_prefix('√')?.parse().ok()
    }

    /// One spelling for one variable: `a_0`, `a_{0}`, `a[0]` and `a₀` are all `a0`, and both
    /// `a_{1,2}` and `a[1][2]` are `a1_2`.
    pub fn key(&self) -> String {
        let (mut key, mut separated) = (String::with_capacity(self.text.len()), false);
        for c in self.text.chars().map(lowered_digit) {
            if "_,[](){}".contains(c) {
                separated = true;
                continue;
            }
            if separated && c.is_ascii_digit() && key.ends_with(|c: char| c.is_ascii_digit()) {
                key.push('_');
            }
            key.push(c);
            separated = false;
        }
        key
    }

    /// What comes before the first index.
    pub(crate) fn stem(&self) -> String {
        self.key().chars().take_while(|c| !c.is_ascii_digit()).collect()
    }

    /// Sorts by name, with numbers compared by value.
    pub(crate) fn order(&self) -> Vec<(usize, String)> {
        let key = self.key();
        let runs = key.chars().chunk_by(char::is_ascii_digit);
        let part = |(is_number, run): (bool, String)| match is_number {
            true => (run.trim_start_matches('0').len(), run.trim_start_matches('0').to_owned()),
            false => (usize::MAX, run),
        };
        runs.into_iter().map(|(is_number, run)| part((is_number, run.collect()))).collect()
    }

    /// The row and the column in a name such as `a12` or `a_{10,2}`.
    pub(crate) fn matrix_index(&self) -> Option<[usize; 2]> {
        let key = self.key();
        let digits = key.trim_start_matches(|c: char| !c.is_ascii_digit());
        let (row, column) = match digits.split_once('_') {
            None if digits.len() == 2 => digits.split_at_checked(1)?,
            parts => parts?,
        };
        Some([row.parse::<u16>().ok()?.into(), column.parse::<u16>().ok()?.into()])
    }

    /// The name read as several side by side: `a0b1` as `a0` and `b1`, and with `bare_letters`,
    /// `ad` as `a` and `d`.
    pub(crate) fn pieces(&self, bare_letters: bool) -> Vec<Self> {
        let is_cut = |before: char, c: char| {
            c.is_alphabetic() && (before.is_numeric() || bare_letters && before.is_alphabetic())
        };
        let plain = self.text.split('{').next().unwrap_or_default();
        let pairs = plain.char_indices().tuple_windows();
        let cuts =
            pairs.filter(|((_, before), (_, c))| is_cut(*before, *c)).map(|(_, next)| next.0);
        let bounds = [0].into_iter().chain(cuts).chain([self.text.len()]).tuple_windows();
        bounds.map(|(start, end)| Self::new(&self.text[start..end], self.at + start)).collect()
    }
}

fn lowered_digit(c: char) -> char {
    match c {
        '₀'..='₉' => char::from(b'0' + (u32::from(c) - u32::from('₀')) as u8),
        _ => c,
    }
}

/// The text of one name.
pub(super) fn spelling<'a>(input: &mut &'a str) -> Result<&'a str, EmptyError> {
    let is_inner = |c: char| c.is_alphabetic() || lowered_digit(c).is_ascii_digit() || c == '\'';
    let greek = ('\\', alpha1.verify(|word: &str| GREEK.split(' ').any(|letter| letter == word)));
    let start =
        alt(((one_of(char::is_alphabetic), take_while(0.., is_inner)).void(), greek.void()));
    let underscored = repeat::<_, _, (), _, _>(0.., (space0, '_', take_while(1.., is_inner)));
    let braced = (space0, "_{", take_while(1.., |c| is_inner(c) || c == ',' || c == ' '), '}');
    let indices = || separated::<_, _, (), _, _, _, _>(1.., (space0, digit1, space0), ',');
    let squared = repeat::<_, _, (), _, _>(1.., delimited('[', indices(), ']'));
    let last = alt((braced.void(), squared, delimited('(', indices(), ')')));
    (start, underscored, opt(last)).take().parse_next(input)
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl PartialEq<str> for Name {
    fn eq(&self, text: &str) -> bool {
        self.text == text
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
