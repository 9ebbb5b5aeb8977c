//! The native file, `fewmul-scheme/1`.

use std::fmt::{self, Write};
use std::marker::PhantomData;

use itertools::{Itertools, izip};
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json, value::RawValue};

use super::arithmetic::Arithmetic;
use super::draft::check_rank;
use super::{Claim, Coefficients};
use crate::problem::{Kind, ProblemError};
use crate::program::Program;
use crate::{Form, Problem, Rational, Ring, Scalar, Scheme, Solution, Term, limits};

/// The value of the `format` key.
pub const FORMAT: &str = "fewmul-scheme/1";

/// Past this, readers that hold every number as a float would change an integer.
const LARGEST_PLAIN_INTEGER: i64 = 1 << 53;

/// Why a text is not a native scheme file.
#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    /// It is not JSON of the right shape.
    #[error("cannot read this JSON as a scheme: {0}")]
    Syntax(#[from] serde_json::Error),
    /// It names another format or version.
    #[error("the format is `{0}`, and this version reads {FORMAT}")]
    Format(String),
    /// Its problem is not one.
    #[error(transparent)]
    Problem(#[from] ProblemError),
    /// Its rows do not fit its problem.
    #[error("{0}")]
    Shape(String),
}

/// The file for `solution`, with the keys of `provenance` added.
pub fn write(solution: &Solution, provenance: &Map<String, Value>) -> String {
    let problem = solution.problem();
    let mut text = format!(
        "{{\n  \"format\": \"{FORMAT}\",\n  \"problem\": {},\n  \"ring\": \"{}\"",
        problem_value(problem),
        solution.ring()
    );
    for (key, value) in provenance {
        let _ = write!(text, ",\n  {}: {value}", json!(key));
    }
    match solution {
        Solution::Exact(proven) => write_rows(&mut text, problem, proven.scheme(), exact_value),
        Solution::Approximate(near) => write_rows(&mut text, problem, near.scheme(), |x| json!(x)),
    }
    if let Solution::Exact(proven) = solution
        && let Some(program) = proven.program()
    {
        let side = |(key, side)| format!("    \"{key}\": {}", json!(side));
        let sides = ["a", "b", "c"].into_iter().zip(program.sides()).map(side);
        let _ = write!(text, ",\n  \"program\": {{\n{}\n  }}", sides.format(",\n"));
    }
    text + "\n}\n"
}

/// A problem as the file holds it: its name, or an object for a user's own map.
pub fn problem_value(problem: &Problem) -> Value {
    let Kind::Custom(_) = problem.kind() else { return json!(problem.to_string()) };
    let term =
        |Term { index: [i, j, k], coefficient }: &Term| json!([i, j, k, exact_value(coefficient)]);
    let [a, b, c] = problem.names();
    json!({"a": a, "b": b, "c": c, "terms": problem.terms().iter().map(term).collect_vec()})
}

pub(super) fn exact_value(value: &Rational) -> Value {
    match i64::try_from(value.numerator()) {
        Ok(small) if value.is_int() && small.unsigned_abs() <= LARGEST_PLAIN_INTEGER as u64 => {
            json!(small)
        }
        _ => json!(value.to_string()),
    }
}

fn write_rows<C: Scalar>(
    text: &mut String,
    problem: &Problem,
    scheme: &Scheme<C>,
    spell: impl Fn(&C) -> Value,
) {
    for (mode, key) in ["u", "v", "w"].into_iter().enumerate() {
        let _ = write!(text, ",\n  \"{key}\": [");
        for (row, form) in scheme.factor(mode).enumerate() {
            *text += if row == 0 { "\n    [" } else { ",\n    [" };
            let mut terms = form.terms().iter().peekable();
            for index in 0..problem.dims()[mode] {
                *text += if index == 0 { "" } else { "," };
                match terms.next_if(|term| term.0 == index) {
                    Some((_, value)) => *text += &spell(value).to_string(),
                    None => text.push('0'),
                }
            }
            text.push(']');
        }
        *text += "\n  ]";
    }
}

/// Reads a native file.
pub fn read(text: &str) -> Result<Claim, JsonError> {
    #[derive(Deserialize)]
    struct Header<'a> {
        format: String,
        #[serde(borrow)]
        problem: &'a RawValue,
        ring: Option<Ring>,
        program: Option<Program>,
    }
    let header: Header = serde_json::from_str(text)?;
    if header.format != FORMAT {
        return Err(JsonError::Format(header.format));
    }
    let problem = read_problem(header.problem.get())?;
    let ring = header.ring.unwrap_or(Ring::Q);
    let coefficients = match ring {
        Ring::R => Coefficients::Float(read_rows::<f64>(text, &problem)?),
        _ => Coefficients::Exact(read_rows::<Exact>(text, &problem)?),
    };
    Ok(Claim { program: header.program, ..Claim::new(problem, ring, coefficients) })
}

/// Reads the JSON of a [`problem_value`].
pub fn read_problem(value: &str) -> Result<Problem, JsonError> {
    #[derive(Deserialize)]
    struct Custom {
        a: Vec<String>,
        b: Vec<String>,
        c: Vec<String>,
        terms: Vec<(usize, usize, usize, Exact)>,
    }
    if let Ok(name) = serde_json::from_str::<String>(value) {
        return Ok(name.parse()?);
    }
    let Custom { a, b, c, terms } = serde_json::from_str(value)?;
    let term = |(i, j, k, value): (_, _, _, Exact)| Term { index: [i, j, k], coefficient: value.0 };
    Ok(Problem::custom([a, b, c], terms.into_iter().map(term).collect())?)
}

pub(super) fn read_rows<E: Entry>(
    text: &str,
    problem: &Problem,
) -> Result<Scheme<E::Value>, JsonError> {
    #[derive(Deserialize)]
    #[serde(bound = "")]
    struct Factors<E: Entry> {
        u: Rows<E>,
        v: Rows<E>,
        w: Rows<E>,
    }
    let Factors::<E> { u: Rows(u), v: Rows(v), w: Rows(w) } = serde_json::from_str(text)?;
    for (key, rows, len) in izip!(["u", "v", "w"], [&u, &v, &w], problem.dims()) {
        if rows.len() != u.len() {
            let message = format!("u has {} rows but {key} has {}", u.len(), rows.len());
            return Err(JsonError::Shape(message));
        }
        if let Some((at, row)) = rows.iter().find_position(|row| row.len != len) {
            return Err(JsonError::Shape(format!(
                "row {} of {key} has {} entries, but {problem} needs {len}",
                at + 1,
                row.len
            )));
        }
    }
    Ok(izip!(u, v, w).map(|(u, v, w)| [u.form, v.form, w.form]).collect())
}

/// An entry of a row, as JSON spells it.
pub(super) trait Entry: de::DeserializeOwned {
    type Value: Scalar;

    fn value(self) -> Self::Value;
}

impl Entry for f64 {
    type Value = f64;

    fn value(self) -> f64 {
        self
    }
}

/// An integer, or a string that holds an integer or a fraction.
#[derive(Clone, Debug)]
pub(crate) struct Exact(pub Rational);

impl Entry for Exact {
    type Value = Rational;

    fn value(self) -> Rational {
        self.0
    }
}

impl Serialize for Exact {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        exact_value(&self.0).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Exact {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ExactVisitor).map(Self)
    }
}

struct ExactVisitor;

impl Visitor<'_> for ExactVisitor {
    type Value = Rational;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an integer, or a string such as \"-1/2\" (floats need the ring r)")
    }

    fn visit_i64<E>(self, value: i64) -> Result<Rational, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Rational, E> {
        Ok(value.into())
    }

    /// Other tools save the integer 1 as `1.0`.
    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Rational, E> {
        if value.fract() == 0.0 && value.abs() < LARGEST_PLAIN_INTEGER as f64 {
            Ok((value as i64).into())
        } else {
            Err(E::invalid_value(de::Unexpected::Float(value), &self))
        }
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Rational, E> {
        if text.len() > limits::NUMBER_BITS {
            return Err(E::custom(format!("a number passes {} digits", limits::NUMBER_BITS)));
        }
        let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
        match (numerator.trim().parse(), denominator.trim().parse::<dashu_int::UBig>()) {
            (Ok(numerator), Ok(denominator)) if !denominator.is_zero() => {
                Ok(Rational::from_parts(numerator, denominator))
            }
            _ => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }
}

/// The rows of one factor, refused as soon as they pass a limit.
struct Rows<E: Entry>(Vec<Row<E>>);

impl<'de, E: Entry> Deserialize<'de> for Rows<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de, E: Entry> Visitor<'de> for Rows<E> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut rows: A) -> Result<Self, A::Error> {
        let mut arithmetic = Arithmetic::default();
        while let Some(row) = rows.next_element::<Row<E>>()? {
            // Each of the three factors has its share of the limit.
            arithmetic.store(3 * row.form.len()).map_err(de::Error::custom)?;
            check_rank(self.0.len() + 1).map_err(de::Error::custom)?;
            self.0.push(row);
        }
        Ok(self)
    }
}

/// A dense row, made sparse while it is read so that zeros never take memory.
struct Row<E: Entry> {
    form: Form<E::Value>,
    len: usize,
}

impl<'de, E: Entry> Deserialize<'de> for Row<E> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(RowVisitor(PhantomData))
    }
}

struct RowVisitor<E>(PhantomData<E>);

impl<'de, E: Entry> Visitor<'de> for RowVisitor<E> {
    type Value = Row<E>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a row of coefficients")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<Row<E>, A::Error> {
        let (mut terms, mut len) = (Vec::new(), 0);
        while let Some(value) = entries.next_element::<E>()?.map(E::value) {
            if len == limits::ENTRIES {
                return Err(de::Error::custom(ProblemError::TooManyEntries));
            }
            if !value.is_zero() {
                terms.push((len, value));
            }
            len += 1;
        }
        Ok(Row { form: terms.into_iter().collect(), len })
    }
}
