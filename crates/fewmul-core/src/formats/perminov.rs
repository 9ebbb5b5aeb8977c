//! Perminov's formats: full JSON, JSON with shared sums, and plain numbers. All transpose C.

use itertools::Itertools;
use serde::Deserialize;

use super::arithmetic::Arithmetic;
use super::draft::{Draft, check_rank};
use super::error::{Result, refuse};
use super::json::{self, Exact, JsonError};
use super::{Coefficients, FormatError, table};
use crate::listing::Side;
use crate::problem::Kind;
use crate::{Problem, Ring, Scalar};

pub(super) fn is_json(text: &str) -> bool {
    text.contains("\"n\"") && !text.contains("fewmul-scheme")
}

fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    Ok(serde_json::from_str(text).map_err(JsonError::from)?)
}

/// A size or an index, which another tool may have saved as `2.0` or `"2"`.
#[derive(Deserialize)]
#[serde(try_from = "Exact")]
struct Count(usize);

impl TryFrom<Exact> for Count {
    type Error = FormatError;

    fn try_from(Exact(value): Exact) -> Result<Self> {
        match value.numerator().try_into() {
            Ok(count) if value.is_int() => Ok(Self(count)),
            _ => refuse!("{value} is no size or index"),
        }
    }
}

pub(super) fn read_json(text: &str) -> Result<Draft> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "`n` must be three sizes, such as [2, 3, 4]")]
    enum Shape {
        Square(Count),
        Sides([Count; 3]),
    }
    #[derive(Deserialize)]
    struct Header {
        n: Shape,
        m: Count,
        #[serde(default)]
        z2: bool,
    }
    let Header { n, m: Count(rank), z2 } = parse(text)?;
    check_rank(rank)?;
    let problem = Problem::new(Kind::Matmul(match n {
        Shape::Square(Count(side)) => [side; 3],
        Shape::Sides(sides) => sides.map(|side| side.0),
    }))?;
    let draft = if text.contains("\"index\"") {
        reduced(text, problem.dims(), rank)?
    } else {
        let scheme = json::read_rows::<Exact>(text, &problem)?;
        if scheme.rank() != rank {
            refuse!("`m` says that the rank is {rank}, but u has {} rows", scheme.rank());
        }
        Draft::new(problem.dims(), Coefficients::Exact(scheme))
    };
    Ok(Draft { ring: z2.then_some(Ring::GF2), ..draft.into_transposed_matmul()? })
}

fn reduced(text: &str, [a_len, b_len, c_len]: [usize; 3], rank: usize) -> Result<Draft> {
    #[derive(Deserialize)]
    struct Entry {
        index: Count,
        value: Exact,
    }
    type Sums = Vec<Vec<Entry>>;
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Reduced {
        u_fresh: Sums,
        v_fresh: Sums,
        w_fresh: Sums,
        u: Sums,
        v: Sums,
        w: Sums,
    }
    if text.bytes().filter(|byte| b"[{".contains(byte)).count() > crate::limits::SYMBOLS {
        refuse!("there are more than {} terms, the limit", crate::limits::SYMBOLS);
    }
    let Reduced { u_fresh, v_fresh, w_fresh, u, v, w } = parse(text)?;
    let side = |key: &str, inputs, fresh: Sums, sums: Sums, outputs| {
        if sums.len() != outputs {
            refuse!("`{key}` has {} forms, but the header calls for {outputs}", sums.len());
        }
        let terms = |sum: Vec<Entry>| {
            sum.into_iter().map(|term| (term.index.0, term.value.0.into())).collect()
        };
        Ok(Side {
            inputs,
            sums: fresh.into_iter().chain(sums).map(terms).collect(),
            outputs,
            labels: Vec::new(),
        })
    };
    let sides = [
        side("u", a_len, u_fresh, u, rank)?,
        side("v", b_len, v_fresh, v, rank)?,
        side("w", rank, w_fresh, w, c_len)?,
    ];
    Draft::from_sides(sides, &mut Arithmetic::default())
}

/// `n m p r` and then U, V and W; or a count, and that many of those.
pub(super) fn read_text(text: &str) -> Result<Vec<Draft>> {
    let mut words = table::data(text).flat_map(table::words);
    let mut next = || {
        words.next().ok_or_else(|| {
            FormatError::at(text.trim_end().len(), "the file ends before its scheme does")
        })
    };
    let is_multiple = table::data(text).next().is_some_and(|line| table::words(line).count() == 1);
    let count = if is_multiple { table::count(next()?)? } else { 1 };
    let (mut arithmetic, mut drafts) = (Arithmetic::default(), Vec::new());
    for _ in 0..count {
        let header: Vec<_> = (0..4).map(|_| table::count(next()?)).try_collect()?;
        let (problem, rank) =
            (Problem::new(Kind::Matmul([header[0], header[1], header[2]]))?, header[3]);
        check_rank(rank)?;
        arithmetic.store(Draft::SIZE + 3 * rank)?;
        let mut rows = [const { Vec::new() }; 3];
        for (rows, len) in rows.iter_mut().zip(problem.dims()) {
            for _ in 0..rank {
                let mut terms = Vec::new();
                for index in 0..len {
                    let value = table::number(next()?, &mut arithmetic, |_| None)?;
                    terms.extend((!value.is_zero()).then_some((index, value)));
                }
                rows.push(arithmetic.form(terms)?);
            }
        }
        drafts.push(Draft::from_rows(problem.dims(), rows, &arithmetic)?.into_transposed_matmul()?);
    }
    match words.next() {
        Some((at, _)) => refuse!(at at, "there are more numbers than the header calls for"),
        None => Ok(drafts),
    }
}
