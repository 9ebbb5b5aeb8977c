//! Matrices as nested lists: Mathematica, Maple, and the NumPy literals of AlphaEvolve's notebook.

use super::arithmetic::Arithmetic;
use super::draft::{Draft, check_rank};
use super::error::{Result, refuse};
use crate::expr::Cursor;
use crate::problem::check_dims;
use crate::{Form, Number, Scalar, Symbol};

const BRACES: [&str; 2] = ["{", "}"];
const SQUARE: [&str; 2] = ["[", "]"];

/// Reads `text`, if it is in one of these formats.
pub(super) fn read(text: &str) -> Option<Result<Draft>> {
    let reader = |at: usize| Reader {
        cursor: Cursor::new(&text[at..], at),
        arithmetic: Arithmetic::default(),
    };
    let mut start = reader(0).cursor;
    while start.rest().starts_with("(*") {
        start.skip(start.rest().find("*)")? + 2);
    }
    let _ = start.name().is_some() && start.eat_any(&["=", ":="]);
    let at = start.at();
    if start.eat("{") && start.eat("{") {
        Some(reader(at).mathematica())
    } else if let Some(at) = text.find("TriadSet(") {
        Some(reader(at).maple())
    } else {
        text.find("array([").map(|at| reader(at).arrays())
    }
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    arithmetic: Arithmetic,
}

struct Matrix {
    rows: Vec<Form<Number>>,
    columns: usize,
}

impl Reader<'_> {
    /// Items between brackets, with commas. Gives their number.
    fn list(
        &mut self,
        [open, close]: [&str; 2],
        mut item: impl FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<usize> {
        self.cursor.expect(open)?;
        let mut count = 0;
        while !self.cursor.eat(close) {
            let at = self.cursor.at();
            item(self, count).map_err(|error| error.or_at(at))?;
            count += 1;
            if !self.cursor.eat(",") && !self.cursor.rest().starts_with(close) {
                return Err(self.cursor.expected(&format!("`,` or `{close}`")).into());
            }
        }
        Ok(count)
    }

    fn entry(&mut self) -> Result<Number> {
        match self.cursor.plain_integer(b",]}") {
            Some(value) => Ok(value.into()),
            None => {
                let imaginary = |name: &str| matches!(name, "I" | "j").then_some((Symbol::I, 1));
                self.arithmetic.constant(&self.cursor.sum()?, imaginary)
            }
        }
    }

    fn matrix(&mut self, brackets: [&str; 2]) -> Result<Matrix> {
        let mut matrix = Matrix { rows: Vec::new(), columns: 0 };
        self.list(brackets, |reader, row| {
            let mut terms = Vec::new();
            let columns = reader.list(brackets, |reader, column| {
                check_rank(column + 1)?;
                terms.extend(Some((column, reader.entry()?)).filter(|term| !term.1.is_zero()));
                Ok(())
            })?;
            if row > 0 && columns != matrix.columns {
                refuse!(
                    "this row has {columns} entries, and the one before has {}",
                    matrix.columns
                );
            }
            check_dims(&[row + 1])?;
            matrix.columns = columns;
            matrix.rows.push(reader.arithmetic.form(terms)?);
            Ok(())
        })?;
        Ok(matrix)
    }

    /// A list of products, each a list of three matrices. Maple puts `Triad(...)` around each
    /// product and `Matrix(...)` around each matrix.
    fn triads(&mut self, is_maple: bool) -> Result<Draft> {
        let brackets = if is_maple { SQUARE } else { BRACES };
        let (mut rows, mut shapes) = ([const { Vec::new() }; 3], [[0; 2]; 3]);
        let call = |reader: &mut Self, tokens: &[&str]| {
            tokens.iter().filter(|_| is_maple).try_for_each(|token| reader.cursor.expect(token))
        };
        self.list(brackets, |reader, product| {
            check_rank(product + 1)?;
            call(reader, &["Triad", "("])?;
            let count = reader.list(brackets, |reader, mode| {
                call(reader, &["Matrix", "("])?;
                while is_maple && reader.cursor.plain_integer(b", ").is_some() {
                    reader.cursor.expect(",")?;
                }
                let Matrix { rows: parts, columns } = reader.matrix(brackets)?;
                let shape = [parts.len(), columns];
                match shapes.get_mut(mode) {
                    None => refuse!("a product has more than three matrices"),
                    Some([n, m]) if product > 0 && [*n, *m] != shape => {
                        refuse!(
                            "this matrix is {}x{columns}, and the first product's is {n}x{m}",
                            shape[0]
                        )
                    }
                    Some(expected) => *expected = shape,
                }
                check_dims(&[shape[0] * columns])?;
                let terms = parts.iter().enumerate().flat_map(|(row, form)| {
                    form.terms().iter().map(move |(column, x)| (row * columns + column, x.clone()))
                });
                rows[mode].push(terms.collect());
                Ok(call(reader, &[")"])?)
            })?;
            if count < 3 {
                refuse!("a product has fewer than three matrices");
            }
            Ok(call(reader, &[")"])?)
        })?;
        let [[n, m], [also_m, p], [also_p, also_n]] = shapes;
        if [n, m, p] != [also_n, also_m, also_p] {
            refuse!(
                "the matrices are {n}x{m}, {also_m}x{p} and {also_p}x{also_n}; the third must have \
                 the shape of the transposed product"
            );
        }
        Draft::from_rows([n * m, m * p, p * n], rows, &self.arithmetic)?.into_transposed_matmul()
    }

    fn mathematica(mut self) -> Result<Draft> {
        let draft = self.triads(false)?;
        self.cursor.eat(";");
        if !self.cursor.rest().is_empty() && !self.cursor.rest().starts_with("(*") {
            return Err(self.cursor.expected("the end of the file").into());
        }
        Ok(draft)
    }

    /// Only the `TriadSet`: the declarations before it and the self-check after add nothing.
    fn maple(mut self) -> Result<Draft> {
        self.cursor.expect("TriadSet(")?;
        self.triads(true)
    }

    fn arrays(mut self) -> Result<Draft> {
        let (mut rows, mut dims) = ([const { Vec::new() }; 3], [0; 3]);
        for mode in 0..3 {
            let Some(gap) = self.cursor.rest().find("array(") else {
                return Err(self.cursor.expected("three arrays").into());
            };
            self.cursor.skip(gap + "array(".len());
            let matrix = self.matrix(SQUARE)?;
            (dims[mode], rows[mode]) =
                (matrix.rows.len(), Form::transpose(&matrix.rows, matrix.columns));
        }
        if let Some(gap) = self.cursor.rest().find("array([") {
            refuse!(at self.cursor.at() + gap, "a scheme has three arrays, and this is a fourth");
        }
        Draft::from_rows(dims, rows, &self.arithmetic)?.into_transposed_matmul()
    }
}
