//! The text formats that spell out U, V and W. An error names what the format cannot hold.

use std::fmt::Write;

use itertools::Itertools;

use crate::form::common_denominator;
use crate::formats::error::{Result, refuse};
use crate::formats::json::exact_value;
use crate::formats::text::{exact_term, joined};
use crate::formats::transposed;
use crate::{Form, Number, Problem, Rational, Ring, Scheme, Symbol};

/// A scheme whose symbol, if it has one, the format can hold.
pub(super) struct Table<'a> {
    pub problem: &'a Problem,
    pub ring: Ring,
    pub symbol: Option<Symbol>,
    pub scheme: Scheme<Number>,
}

/// Every entry of a row, zeros too.
fn dense(form: &Form<Number>, len: usize, spell: impl Fn(&Number) -> String) -> Vec<String> {
    let mut entries = vec!["0".to_owned(); len];
    form.terms().iter().for_each(|(at, value)| entries[*at] = spell(value));
    entries
}

/// A number as a sum, with `root` for its symbol.
fn with_root(number: &Number, root: &str) -> String {
    let term = |(power, weight): (i32, &Rational)| match power {
        0 => weight.to_string(),
        _ => format!("{weight}*{root}"),
    };
    number.terms().map(term).join("+").replace("+-", "-")
}

impl Table<'_> {
    pub fn shape(&self) -> Result<[usize; 3]> {
        match self.problem.matrix_shape() {
            Some(shape) => Ok(shape),
            None => refuse!("{}, only matrix products; json, text and sms can", self.problem),
        }
    }

    /// The scheme with C transposed, and the rows and columns of its three matrices.
    pub fn triads(&self) -> Result<(Scheme<Number>, [[usize; 2]; 3])> {
        let [n, m, p] = self.shape()?;
        Ok((transposed(self.scheme.clone(), [n, p]), [[n, m], [m, p], [p, n]]))
    }

    pub fn exp(&self) -> Result<String> {
        let (scheme, shapes) = self.triads()?;
        if shapes.as_flattened().iter().any(|&side| side > 9) {
            refuse!("{}, since its indices are single digits", self.problem);
        }
        let mut text = String::new();
        for product in &scheme.map(Number::plain).products {
            let scales =
                product.each_ref().map(|form| Rational::from(common_denominator(form.values())));
            let factor = |mode: usize| {
                let (letter, columns) = (['a', 'b', 'c'][mode], shapes[mode][1]);
                let name = |at: usize| format!("{letter}{}{}", at / columns + 1, at % columns + 1);
                let terms = product[mode]
                    .terms()
                    .iter()
                    .map(|(at, x)| exact_term(&(x * &scales[mode]), &name(*at)));
                if product[mode].is_empty() {
                    format!("(0*{})", name(0))
                } else {
                    format!("({})", joined(terms).replace(' ', ""))
                }
            };
            text += &(0..3).map(factor).join("*");
            let divisor = &scales[0] * &scales[1] * &scales[2];
            text += &if divisor.is_one() { "\n".to_owned() } else { format!("/{divisor}\n") };
        }
        Ok(text)
    }

    /// Each product's three matrices as nested lists, each passed through `wrap` with its shape.
    fn nested(
        &self,
        [open, close]: [char; 2],
        root: impl Fn(i32) -> String,
        wrap: impl Fn([usize; 2], String) -> String,
    ) -> Result<Vec<String>> {
        let (scheme, shapes) = self.triads()?;
        let root = match self.symbol {
            Some(Symbol::Root(square)) if square != -1 => root(square),
            _ => "I".to_owned(),
        };
        let list = |items: String| format!("{open}{items}{close}");
        let matrix = |(form, shape @ [rows, columns]): (&Form<Number>, [usize; 2])| {
            let entries = dense(form, rows * columns, |number| with_root(number, &root));
            wrap(shape, list(entries.chunks(columns).map(|row| list(row.join(", "))).join(", ")))
        };
        Ok(scheme
            .products
            .iter()
            .map(|forms| list(forms.iter().zip(shapes).map(matrix).join(", ")))
            .collect())
    }

    pub fn mathematica(&self) -> Result<String> {
        let products =
            self.nested(['{', '}'], |square| format!("Sqrt[{square}]"), |_, matrix| matrix)?;
        Ok(format!("{{\n  {}\n}}\n", products.join(",\n  ")))
    }

    pub fn maple(&self) -> Result<String> {
        let matrix = |[rows, columns]: [usize; 2], entries: String| {
            format!("Matrix({rows}, {columns}, {entries})")
        };
        let products = self.nested(['[', ']'], |square| format!("sqrt({square})"), matrix)?;
        let ([n, m, p], mut text) = (self.shape()?, String::new());
        for (letter, shape @ [rows, columns]) in [('A', [n, m]), ('B', [m, p]), ('C', [p, n])] {
            let row =
                |i| format!("[{}]", (1..=columns).map(|j| format!("{letter}_{i}_{j}")).join(","));
            let _ = writeln!(
                text,
                "{letter}:={}:",
                matrix(shape, format!("[{}]", (1..=rows).map(row).join(",")))
            );
        }
        let triads = products.iter().map(|product| format!("Triad({product})"));
        Ok(format!("{text}Tensor:=TriadSet([{}]):\n", triads.format(", ")))
    }

    /// The keys that both of Perminov's JSON formats start with.
    pub fn perminov_header(&self) -> Result<String> {
        let (shape, rank, z2) = (self.shape()?, self.scheme.rank(), self.ring == Ring::GF2);
        Ok(format!("{{\n    \"n\": {shape:?},\n    \"m\": {rank},\n    \"z2\": {z2}"))
    }

    pub fn perminov_json(&self) -> Result<String> {
        let (mut text, (scheme, _)) = (self.perminov_header()?, self.triads()?);
        for (mode, key) in ['u', 'v', 'w'].into_iter().enumerate() {
            let row = |form| {
                dense(form, self.problem.dims()[mode], |x| exact_value(&x.plain()).to_string())
                    .join(", ")
            };
            let rows = scheme.factor(mode).map(row).format("],\n        [");
            let _ = write!(text, ",\n    \"{key}\": [\n        [{rows}]\n    ]");
        }
        Ok(text + "\n}\n")
    }

    pub fn perminov_txt(&self) -> Result<String> {
        let (scheme, _) = self.triads()?;
        if !scheme.coefficients().all(|value| value.plain().is_int()) {
            refuse!("fractions; perminov-json can");
        }
        let line = |mode: usize| {
            let row = |form| dense(form, self.problem.dims()[mode], |x| x.plain().to_string());
            scheme.factor(mode).flat_map(row).join(" ")
        };
        Ok(format!(
            "{} {}\n{}\n",
            self.shape()?.iter().format(" "),
            scheme.rank(),
            (0..3).map(line).format("\n")
        ))
    }

    pub fn benson_ballard(&self) -> Result<String> {
        self.shape()?;
        let term = |(power, weight): (i32, &Rational)| {
            let weight = weight.to_string();
            let weight = match weight.as_str() {
                "1" | "-1" if power != 0 => weight.trim_end_matches('1'),
                weight => weight,
            };
            match power {
                0 => weight.to_owned(),
                1 => format!("{weight}x"),
                -1 => format!("{weight}xi"),
                2.. => format!("{weight}x{power}"),
                _ => format!("{weight}x{}i", -power),
            }
        };
        let entry = |number: &Number| match number.terms().count() {
            1 => number.terms().map(term).collect(),
            _ => format!("({})", number.terms().map(term).format("+")),
        };
        let block = |mode: usize| {
            let rows = Form::transpose(self.scheme.factor(mode), self.problem.dims()[mode]);
            rows.iter().map(|row| dense(row, self.scheme.rank(), entry).join(" ")).join("\n")
        };
        Ok((0..3).map(block).join("\n#\n") + "\n")
    }

    pub fn sms(&self) -> [String; 3] {
        let dims = self.problem.dims();
        let matrix = |rows: Vec<&Form<Number>>, columns: usize| {
            let mut text = self.symbol.map(|root| format!("# X is {root}\n")).unwrap_or_default();
            let _ = writeln!(text, "{} {columns} R", rows.len());
            for (row, form) in rows.iter().enumerate() {
                for (column, value) in form.terms() {
                    let _ = writeln!(text, "{} {} {}", row + 1, column + 1, with_root(value, "X"));
                }
            }
            text + "0 0 0\n"
        };
        let outputs = Form::transpose(self.scheme.factor(2), dims[2]);
        let [left, right] =
            [0, 1].map(|mode| matrix(self.scheme.factor(mode).collect(), dims[mode]));
        [left, right, matrix(outputs.iter().collect(), self.scheme.rank())]
    }
}
