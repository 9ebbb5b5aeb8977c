//! Problems and schemes in files. Every format is recognised by its content.
//!
//! ```
//! use fewmul_core::formats::{Reading, Source};
//!
//! let text = "c0 = a0 b0; c2 = a1 b1; c1 = (a0 + a1)(b0 + b1) - c0 - c2";
//! let claims = Reading::default().read(&Source::new("pasted", text.as_bytes()))?;
//! assert_eq!((claims[0].problem.to_string(), claims[0].rank()), ("poly:2".to_owned(), 3));
//! # Ok::<(), fewmul_core::formats::FormatError>(())
//! ```

mod arithmetic;
mod benson;
mod claim;
mod draft;
mod error;
mod exp;
mod file_name;
mod formula;
mod implied;
pub mod json;
mod lists;
mod numpy;
mod perminov;
mod plinopt;
mod table;
pub mod text;
mod write;

use std::io;

use itertools::Itertools;

pub use claim::{Claim, Coefficients};
pub use error::FormatError;
pub use write::{Format, Subject, Written};

use crate::problem::check_dims;
use crate::{Problem, Ring, Scalar, Scheme, Term, limits};
use draft::{Draft, check_common_denominator};
use error::{Result, refuse};
use formula::lines::{Sheet, lines, undecorated};

/// Lines at the start of a text in which misplaced JSON is looked for.
const PREAMBLE: usize = 8;

/// A file's name and content.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// The name without its folder. Some tools state the ring or the problem only there.
    pub name: &'a str,
    /// The content.
    pub bytes: &'a [u8],
    /// Reads another file of the same folder, for schemes that come in three.
    pub beside: &'a dyn Fn(&str) -> io::Result<Vec<u8>>,
}

impl<'a> Source<'a> {
    /// A file that has none beside it.
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Self {
        Self { name, bytes, beside: &|_| Err(io::ErrorKind::NotFound.into()) }
    }

    /// Reads a problem: equations, a tensor in a `.npy` file, or a native scheme file's.
    pub fn problem(&self) -> Result<Problem> {
        if self.bytes.starts_with(numpy::ARRAY) {
            return numpy::tensor(self.bytes);
        }
        with_text(self.bytes, |text| match is_json(text) {
            true => Ok(json::read(text)?.problem),
            false => formula::problem(&Sheet::read(undecorated(text))?),
        })
    }
}

/// The map whose tensor has these sizes and terms, within the limits on input. Without `names`,
/// its entries are `a0`, `b0`, `c0` and so on.
pub fn problem_from_terms(
    dims: [usize; 3],
    names: Option<[Vec<String>; 3]>,
    terms: Vec<Term>,
) -> Result<Problem> {
    check_dims(&dims)?;
    check_common_denominator(terms.iter().map(|term| &term.coefficient))?;
    let names = names.unwrap_or_else(|| Problem::numbered_names(dims));
    let counts = names.each_ref().map(Vec::len);
    if counts != dims {
        refuse!("the tensor's sizes are {dims:?}, but the numbers of names are {counts:?}");
    }
    Ok(Problem::custom(names, terms)?)
}

/// What the user says about a file, which overrides what it says itself.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The problem to check against.
    pub problem: Option<Problem>,
    /// The ring to check in.
    pub ring: Option<Ring>,
    /// The one scheme to take: its name in an archive, or else its number, from 0.
    pub member: Option<String>,
}

impl Reading {
    /// Reads every scheme in a file, or the chosen one. There is at least one.
    pub fn read(&self, source: &Source) -> Result<Vec<Claim>> {
        let drafts = if source.bytes.starts_with(numpy::ARCHIVE) {
            numpy::archive(source.bytes, self)?
        } else if source.bytes.starts_with(numpy::ARRAY) {
            self.numbered(numpy::schemes(source, self)?)?
        } else {
            self.numbered(with_text(source.bytes, |text| self.read_text(source, text))?)?
        };
        drafts.into_iter().map(|draft| draft.settle(source.name, self)).collect()
    }

    fn read_text(&self, source: &Source, text: &str) -> Result<Vec<Draft>> {
        let mut data = table::data(text).map(|(_, line)| line);
        let first = data.clone().next().unwrap_or_default();
        let is_numeric = |line: &str| line.bytes().all(|byte| b"0123456789 \t".contains(&byte));
        let draft = if is_json(text) {
            if perminov::is_json(text) { perminov::read_json(text)? } else { native(text)? }
        } else if let Some((at, _)) =
            lines(text).take(PREAMBLE).find(|(at, _)| is_json(&text[*at..]))
        {
            refuse!(at at, "this JSON has a comment or a fence around it; remove that");
        } else if let Some(draft) = lists::read(text) {
            draft?
        } else if let Some(draft) = plinopt::read(source, text, first) {
            draft?
        } else if benson::recognises(text) {
            benson::read(text)?
        } else if first.is_empty() {
            refuse!("it is empty");
        } else if is_numeric(first) && !data.any(|line| line.contains('=')) {
            return perminov::read_text(text);
        } else {
            let plain = undecorated(text);
            match exp::recognises(&plain) {
                true => exp::read(&plain)?,
                false => formula::scheme(&Sheet::read(plain)?, self.problem.as_ref())?,
            }
        };
        Ok(vec![draft])
    }

    /// Numbers the schemes of a file that has several, and keeps the chosen one.
    fn numbered(&self, mut drafts: Vec<Draft>) -> Result<Vec<Draft>> {
        let names = (0..drafts.len()).map(|number| number.to_string()).collect_vec();
        for (draft, name) in drafts.iter_mut().zip(&names).filter(|_| names.len() > 1) {
            draft.member = Some(name.clone());
        }
        Ok(drafts.drain(self.chosen(&names)?).collect())
    }

    /// The places among `names` of the members to read.
    fn chosen(&self, names: &[String]) -> Result<std::ops::Range<usize>> {
        const LISTED: usize = 12;
        let is_named = |member: &str, name: &str| {
            let member = member.trim_end_matches(".npy");
            name == member || name == member.trim_start_matches("matmul:").replace('x', ",")
        };
        let member = match &self.member {
            None if names.is_empty() => refuse!("it holds no scheme"),
            None => return Ok(0..names.len()),
            Some(member) => member,
        };
        match names.iter().position(|name| is_named(member, name)) {
            Some(at) => Ok(at..at + 1),
            None => refuse!(
                "it has no member `{member}`; it has {}{}",
                names.iter().take(LISTED).map(|name| name.escape_debug()).format(" "),
                if names.len() > LISTED { " ..." } else { "" }
            ),
        }
    }
}

/// Runs `read` on the text in `bytes`, and gives its error a line and a column.
fn with_text<T>(bytes: &[u8], read: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    if bytes.len() > limits::BYTES {
        refuse!("it is past the limit of {} MiB", limits::BYTES >> 20);
    }
    match str::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}')) {
        Ok(text) if !text.contains('\0') => read(text).map_err(|error| error.located(text)),
        _ => refuse!("it is not UTF-8 text, .npy or .npz; save text as UTF-8, and unpack archives"),
    }
}

fn is_json(text: &str) -> bool {
    text.trim_start()
        .strip_prefix('{')
        .is_some_and(|rest| rest.trim_start().starts_with(['"', '}']))
}

fn native(text: &str) -> Result<Draft> {
    let Claim { problem, ring, coefficients, program, .. } = json::read(text)?;
    let draft = Draft::new(problem.dims(), coefficients);
    Ok(Draft { problem: Some(problem), ring: Some(ring), program, ..draft })
}

/// The scheme with each row of W, a matrix of these rows and columns, transposed.
pub(crate) fn transposed<C: Scalar>(
    mut scheme: Scheme<C>,
    [rows, columns]: [usize; 2],
) -> Scheme<C> {
    for [_, _, w] in &mut scheme.products {
        *w = w.reindexed(|at| Some(at % columns * rows + at / columns));
    }
    scheme
}
