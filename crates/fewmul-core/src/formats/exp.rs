//! Kauers and Moosbauer's `.exp`: a product of three linear forms on each line, with C transposed.

use itertools::Itertools;

use super::arithmetic::Arithmetic;
use super::draft::{Draft, check_rank};
use super::error::{Result, refuse};
use super::formula::lines::lines;
use crate::expr::{Cursor, Expr, Name, has_equals};
use crate::{Form, Number};

/// Indices are single digits, so until the shape is known an entry's place is its two digits.
const STRIDE: usize = 10;

pub(super) fn recognises(text: &str) -> bool {
    let is_entry = |name: &[u8]| name[0] == b'c' && name[1..].iter().all(u8::is_ascii_digit);
    !has_equals(text) && text.as_bytes().windows(3).any(is_entry)
}

pub(super) fn read(text: &str) -> Result<Draft> {
    check_rank(lines(text).count())?;
    let (mut reader, mut cursor) = (Reader::default(), Cursor::new("", 0));
    let mut products = Vec::new();
    for (at, line) in lines(text) {
        cursor.jump(line, at);
        products.push(reader.product(&cursor.whole()?).map_err(|error| error.or_at(at))?);
    }
    let sides = reader.sides;
    let columns = |mode: usize| sides[(mode + 1) % 3];
    let flat = |mode: usize, form: &Form<Number>| {
        form.reindexed(|at| Some(at / STRIDE * columns(mode) + at % STRIDE))
    };
    let rows =
        [0, 1, 2].map(|mode| products.iter().map(|forms| flat(mode, &forms[mode])).collect());
    let dims = [0, 1, 2].map(|mode| sides[mode] * columns(mode));
    Draft::from_rows(dims, rows, &reader.arithmetic)?.into_transposed_matmul()
}

#[derive(Default)]
struct Reader {
    arithmetic: Arithmetic,
    /// The largest indices so far, which are n, m and p.
    sides: [usize; 3],
}

/// The letters of the variables in `expr`.
fn letters(expr: &Expr) -> Vec<char> {
    let variables = expr.names().filter(|name| name.radicand().is_none());
    variables.flat_map(|name| name.chars().filter(|c| c.is_alphabetic())).sorted().dedup().collect()
}

impl Reader {
    fn product(&mut self, expr: &Expr) -> Result<[Form<Number>; 3]> {
        let (mut scale, mut factors) = (Number::ONE, Vec::new());
        self.split(expr, &mut scale, &mut factors)?;
        factors.sort_by_key(|factor| factor.0);
        let Some([('a', u), ('b', v), ('c', w)]) = factors.into_iter().collect_array() else {
            refuse!("expected a product of three factors, one each in a, b and c");
        };
        let mut forms = [const { Vec::new() }; 3];
        for (mode, (factor, scale)) in
            [(u, Number::ONE), (v, Number::ONE), (w, scale)].iter().enumerate()
        {
            self.linear(factor, scale, mode, &mut forms[mode])?;
        }
        let [u, v, w] = forms.map(|terms| self.arithmetic.form(terms));
        Ok([u?, v?, w?])
    }

    /// Takes a product apart until each factor has variables of one letter.
    fn split(
        &mut self,
        expr: &Expr,
        scale: &mut Number,
        factors: &mut Vec<(char, Expr)>,
    ) -> Result<()> {
        match (letters(expr).as_slice(), expr) {
            ([], _) => {
                let value = self.arithmetic.constant(expr, |_| None)?;
                *scale = self.arithmetic.multiply(scale, &value)?;
            }
            (&[letter], _) => factors.push((letter, expr.clone())),
            (_, Expr::Negation(inner)) => {
                *scale = -scale.clone();
                self.split(inner, scale, factors)?;
            }
            (_, Expr::Product(parts)) => {
                parts.iter().try_for_each(|part| self.split(part, scale, factors))?;
            }
            (_, Expr::Name(name)) if name.pieces(false).len() > 1 => {
                let pieces = name.pieces(false).into_iter().map(Expr::Name).collect();
                self.split(&Expr::Product(pieces), scale, factors)?;
            }
            _ => refuse!("expected a product of three factors, one each in a, b and c"),
        }
        Ok(())
    }

    fn linear(
        &mut self,
        expr: &Expr,
        scale: &Number,
        mode: usize,
        terms: &mut Vec<(usize, Number)>,
    ) -> Result<()> {
        match expr {
            Expr::Name(name) => terms.push((self.place(name, mode)?, scale.clone())),
            Expr::Negation(inner) => self.linear(inner, &-scale.clone(), mode, terms)?,
            Expr::Sum(parts) => {
                parts.iter().try_for_each(|part| self.linear(part, scale, mode, terms))?
            }
            Expr::Product(parts) => {
                let (mut scale, mut factors) = (scale.clone(), Vec::new());
                parts.iter().try_for_each(|part| self.split(part, &mut scale, &mut factors))?;
                let [(_, factor)] = factors.as_slice() else { refuse!("a factor is not linear") };
                self.linear(factor, &scale, mode, terms)?;
            }
            _ => refuse!("a factor is not linear"),
        }
        Ok(())
    }

    fn place(&mut self, name: &Name, mode: usize) -> Result<usize> {
        let Some([row @ 1..STRIDE, column @ 1..STRIDE]) = name.matrix_index() else {
            refuse!(at name.at, "`{name}` needs two indices from 1 to 9, as in a12");
        };
        for (side, index) in [(mode, row), ((mode + 1) % 3, column)] {
            self.sides[side] = self.sides[side].max(index);
        }
        Ok((row - 1) * STRIDE + column - 1)
    }
}
