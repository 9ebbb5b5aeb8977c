//! From pasted text to equations. Whatever is not arithmetic is overwritten with spaces, so that
//! every offset still points into the user's file.

use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;

use crate::expr::{Cursor, Expr, Name, ends_with_operator, has_equals};
use crate::formats::FormatError;
use crate::formats::draft::check_rank;
use crate::formats::error::{Result, refuse};
use crate::problem::check_dims;
use crate::{Problem, Ring, limits};

/// LaTeX that only lays out.
const LAYOUT: &str =
    "left right big Big bigl bigr Bigl Bigr quad qquad nonumber notag displaystyle";
/// LaTeX that is dropped with its arguments.
const ANNOTATIONS: &str = "begin end label tag text intertext";
/// LaTeX whose argument is kept.
const FONTS: &str = "mathbf mathrm mathit mathsf mathtt boldsymbol bm";
/// Words that may stand before an equation, in prose or in code.
const LEADS: &str = "let mut const var auto double float int where with and then";
/// The most bytes between the braces of a command's argument.
const ARGUMENT_BYTES: usize = 200;
/// The letter that plain text uses for a times sign.
pub(super) const TIMES: &str = "x";
const EQUATIONS: usize = 10 * limits::RANK;

pub(in crate::formats) struct Equation {
    pub target: Name,
    pub value: Expr,
}

impl Equation {
    /// Whether the right side multiplies two things that are not plain numbers.
    fn is_product(&self) -> bool {
        let is_variable = |factor: &&Expr| factor.names().any(|name| name.radicand().is_none());
        matches!(&self.value, Expr::Product(factors) if factors.iter().filter(is_variable).count() == 2)
    }
}

/// Everything that a text of formulas says.
#[derive(Default)]
pub(in crate::formats) struct Sheet {
    pub equations: Vec<Equation>,
    /// From a `problem:` line that names one.
    pub problem: Option<Problem>,
    /// From `problem:` lines that are equations.
    pub definition: Vec<Equation>,
    pub ring: Option<Ring>,
    /// From the lines `a:`, `b:` and `c:`.
    pub declared: [Vec<Name>; 3],
    /// Whether every `x` stands between two factors, with no operator on either side.
    pub x_may_be_times: bool,
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn blank(text: &mut String, range: Range<usize>) {
    text.replace_range(range.clone(), &" ".repeat(range.len()));
}

/// The length of the `{...}` that `text` starts with.
fn braced(text: &str) -> Option<usize> {
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    };
    Some(text.strip_prefix('{').and(text.bytes().take(ARGUMENT_BYTES).position(closes))? + 1)
}

/// The text without its comments and its LaTeX layout, and with `\n` for every end of line.
pub(in crate::formats) fn undecorated(original: &str) -> String {
    let is_mark = |c: char| {
        matches!(c, '#' | '%' | '/' | '(' | '\\' | '&' | '$' | '`' | '~' | '\r' | '\u{feff}')
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2063}')
    };
    let (mut text, mut at) = (original.to_owned(), 0);
    while let Some(skipped) = original[at..].find(is_mark) {
        at += skipped;
        let rest = &original[at..];
        let through = |end: &str| rest[2..].find(end).map_or(rest.len(), |len| len + 2 + end.len());
        let len = match rest.as_bytes() {
            [b'#' | b'%', ..] | [b'/', b'/', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            [b'/', b'*', ..] => through("*/"),
            [b'(', b'*', ..] => through("*)"),
            [b'\r', ..] | [b'\\', b'\\', ..] => {
                let len = if rest.starts_with('\r') { 1 } else { 2 };
                text.replace_range(at..at + len, &" \n"[2 - len..]);
                at += len;
                continue;
            }
            [b'\\', b',' | b';' | b':' | b'!' | b'[' | b']' | b'(' | b')', ..] => 2,
            [b'\\', next, ..] if !next.is_ascii_whitespace() => {
                let len = 1 + rest[1..].bytes().take_while(u8::is_ascii_alphabetic).count();
                let (command, argument) = (&rest[1..len], braced(&rest[len..]));
                let is_indexed = |size| rest[len + size..].starts_with('_');
                match argument {
                    _ if is_among(command, LAYOUT) => len,
                    Some(size)
                        if is_among(command, FONTS) || command == "text" && is_indexed(size) =>
                    {
                        blank(&mut text, at + len + size - 1..at + len + size);
                        len + 1
                    }
                    Some(size) if is_among(command, ANNOTATIONS) => {
                        len + size + braced(&rest[len + size..]).unwrap_or(0)
                    }
                    _ => 0,
                }
            }
            [b'/' | b'(', ..] => 0,
            _ => rest.chars().next().map_or(0, char::len_utf8),
        };
        blank(&mut text, at..at + len);
        at += len.max(1);
    }
    text
}

/// The lines that hold something, each trimmed and with its offset.
pub(in crate::formats) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    lines.map(|line| (line.as_ptr().addr() - text.as_ptr().addr(), line))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '\\').filter(|word| !word.is_empty())
}

/// Whether a line with no equals sign is prose, given the words of the lines that have one.
fn is_title(line: &str, known: &HashSet<&str>) -> bool {
    let is_operand = |c: char| c.is_alphanumeric() || "()[]{}".contains(c);
    let mut triples = line.chars().filter(|c| !c.is_whitespace()).tuple_windows();
    let has_arithmetic =
        triples.any(|(left, c, right)| "+*·⋅".contains(c) && is_operand(left) && is_operand(right));
    let is_prose = |word: &str| {
        word.chars().count() > 2 && word.chars().all(char::is_alphabetic) && !known.contains(word)
    };
    let variables =
        words(line).filter(|word| known.contains(word) && !word.starts_with(char::is_numeric));
    !has_arithmetic && words(line).any(is_prose) && 2 * variables.count() < words(line).count()
}

/// The line less a heading such as `Outputs:` or a `let` before it, and an equation number after.
fn core(line: &str) -> &str {
    let mut line = match line.split_once(": ") {
        Some((label, rest)) if label.chars().all(|c| c.is_alphabetic() || c == ' ') => rest.trim(),
        _ => line,
    };
    while let Some((lead, rest)) = line.split_once(' ')
        && is_among(lead, LEADS)
        && rest.trim_start().starts_with(char::is_alphabetic)
    {
        line = rest.trim_start();
    }
    let is_label = |label: &str| label.chars().all(|c| c.is_ascii_digit() || c == '.');
    match line.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')) {
        Some((before, label))
            if is_label(label)
                && before.ends_with(char::is_whitespace)
                && !ends_with_operator(before) =>
        {
            before.trim_end()
        }
        _ => line,
    }
}

/// `problem: ...` and the like, as the key and what follows the colon.
fn directive(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    (is_among(key, "problem ring a b c") && !rest.starts_with('=')).then_some((key, rest))
}

impl Sheet {
    /// Reads a text that [`undecorated`] has been through.
    pub fn read(mut text: String) -> Result<Self> {
        if text.bytes().filter(|&byte| byte == b'=').count() > EQUATIONS {
            refuse!(
                "there are more than {EQUATIONS} equations; the limit on the rank is {}",
                limits::RANK
            );
        }
        let mut sheet = Self::default();
        let (mut chunks, mut gaps) = (Vec::<Range<usize>>::new(), Vec::new());
        let (mut known, mut dangling, mut directives) = (None, false, Cursor::new("", 0));
        for (at, line) in lines(&text) {
            if let Some((key, rest)) = directive(line) {
                directives.jump(rest, at + key.len() + 1);
                sheet.obey(key, &mut directives)?;
                continue;
            }
            let is_rule = line.len() > 2 && line.chars().all(|c| "=-_*".contains(c));
            let continues = dangling || Cursor::new(line, 0).starts_with_operator();
            let starts = has_equals(line) && !continues;
            let known_words = || {
                let equations = lines(&text).filter(|(_, line)| has_equals(line));
                equations.flat_map(|(_, line)| words(line)).collect()
            };
            if is_rule
                || !starts && !continues && is_title(line, known.get_or_insert_with(known_words))
            {
                continue;
            }
            let kept = core(line);
            let start = at + kept.as_ptr().addr() - line.as_ptr().addr();
            match chunks.last_mut() {
                _ if starts => chunks.push(start..start + kept.len()),
                Some(chunk)
                    if continues || line.starts_with(['(', ')', '[', ']', '{', '}', ';']) =>
                {
                    gaps.push(chunk.end..start);
                    chunk.end = start + kept.len();
                }
                _ => refuse!(
                    at at,
                    "this line is no equation and does not continue one; if it is a title, start \
                     it with #"
                ),
            }
            dangling = ends_with_operator(kept);
        }
        gaps.into_iter().for_each(|gap| blank(&mut text, gap));
        let (mut cursor, mut products) = (Cursor::new("", 0), 0);
        for chunk in chunks {
            let earlier = sheet.equations.len();
            cursor.jump(&text[chunk.clone()], chunk.start);
            read_equations(&mut cursor, &mut sheet.equations)?;
            // Counted here so that a rank past the limit is refused before anything is expanded.
            products += sheet.equations[earlier..].iter().filter(|e| e.is_product()).count();
            check_rank(products)?;
        }
        let is_between = |name: &Name| {
            let after = text[name.at + TIMES.len()..].trim_start();
            !ends_with_operator(&text[..name.at])
                && after.starts_with(|c: char| c.is_alphabetic() || "([".contains(c))
        };
        let names = sheet.equations.iter().flat_map(|equation| equation.value.names());
        sheet.x_may_be_times = names.filter(|&name| name == TIMES).all(is_between);
        Ok(sheet)
    }

    fn obey(&mut self, key: &str, rest: &mut Cursor) -> Result<()> {
        let at = rest.at();
        let value = rest.rest();
        match key {
            "problem" if has_equals(value) => read_equations(rest, &mut self.definition)?,
            "problem" => {
                self.problem = Some(value.parse().map_err(|e| FormatError::from(e).or_at(at))?)
            }
            "ring" => match value.parse() {
                Ok(ring) => self.ring = Some(ring),
                Err(error) => refuse!(at at, "{error}"),
            },
            _ => {
                let declared = &mut self.declared[usize::from(key.as_bytes()[0] - b'a')];
                while !rest.rest().is_empty() {
                    declared.push(rest.name().ok_or_else(|| rest.expected("a name"))?);
                    rest.eat(",");
                    check_dims(&[declared.len()])?;
                }
            }
        }
        Ok(())
    }
}

fn read_equations(cursor: &mut Cursor, equations: &mut Vec<Equation>) -> Result<()> {
    while !cursor.rest().is_empty() {
        let (target, value) = cursor.assignment()?;
        equations.push(Equation { target, value });
        let mut next = *cursor;
        if !cursor.eat_any(&[";", ",", "."]) && !cursor.rest().is_empty() && next.name().is_none() {
            return Err(cursor.expected("an operator or the end of the equation").into());
        }
        while cursor.eat(";") {}
    }
    Ok(())
}
