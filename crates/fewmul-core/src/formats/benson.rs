//! Benson and Ballard's tables: U, V and W with a column for each product, between `#` lines.

use itertools::Itertools;

use super::arithmetic::Arithmetic;
use super::draft::{Draft, check_rank};
use super::error::{Result, refuse};
use super::formula::lines::lines;
use super::table::{self, Word};
use crate::listing::Side;
use crate::problem::ProblemError;
use crate::{Form, Number, Scalar, Symbol, limits};

/// `x`, `x2`, `xi` and `x2i` are the border parameter, its square, and their reciprocals.
fn parameter(name: &str) -> Option<(Symbol, i32)> {
    let rest = name.strip_prefix('x')?;
    let (digits, sign) = rest.strip_suffix('i').map_or((rest, 1), |digits| (digits, -1));
    let power = if digits.is_empty() { 1 } else { digits.parse::<u16>().ok()? };
    Some((Symbol::Border, sign * i32::from(power)))
}

/// Whether the text starts with a row of numbers, and a `#` line comes between two of its rows.
pub(super) fn recognises(text: &str) -> bool {
    let is_comment = |(_, line): &Word| line.starts_with('#');
    let mut rest = lines(text).skip_while(is_comment).peekable();
    let is_row =
        |(_, line): &Word| line.bytes().all(|byte| b"0123456789 \t+-/.()xie".contains(&byte));
    rest.peek().is_some_and(is_row)
        && rest.any(|line| is_comment(&line))
        && rest.any(|line| !is_comment(&line))
}

#[derive(Default)]
struct Block {
    rows: Vec<Form<Number>>,
    columns: usize,
}

pub(super) fn read(text: &str) -> Result<Draft> {
    let mut arithmetic = Arithmetic::default();
    let mut blocks = vec![Block::default()];
    for line @ (at, content) in lines(text) {
        let (number, block) = (blocks.len(), blocks.last_mut().expect("there is a first"));
        if content.starts_with('#') {
            // The three blocks of temporaries may be empty, and the three before them may not.
            if (number > 3 || !block.rows.is_empty()) && number <= 6 {
                blocks.push(Block::default());
            }
            continue;
        } else if number > 6 {
            refuse!(at at, "there are more than six blocks");
        }
        let (mut terms, mut columns) = (Vec::new(), 0);
        for word in table::words(line) {
            let value = table::number(word, &mut arithmetic, parameter)?;
            terms.extend((!value.is_zero()).then_some((columns, value)));
            columns += 1;
            check_rank(columns)?;
        }
        if number <= 3 && !block.rows.is_empty() && columns != block.columns {
            refuse!(at at, "this row has {columns} entries, and the one before has {}", block.columns);
        } else if block.rows.len() == limits::RANK {
            return Err(ProblemError::TooManyEntries.into());
        }
        block.columns = columns;
        block.rows.push(arithmetic.form(terms)?);
    }
    blocks.resize_with(6, Block::default);
    let [u, v, w, of_a, of_b, of_products] = blocks.into_iter().collect_array().expect("six");
    let rank = u.columns;
    if w.rows.is_empty() || v.columns != rank || w.columns != rank + of_products.rows.len() {
        refuse!(
            "expected three blocks with one column for each product, but they have {rank}, {} and {}",
            v.columns,
            w.columns
        );
    }
    let side = |inputs, temporaries: Block, outputs: Vec<Form<Number>>| {
        let sums = temporaries.rows.iter().chain(&outputs).map(|form| form.terms().to_vec());
        Side { inputs, sums: sums.collect(), outputs: outputs.len(), labels: Vec::new() }
    };
    let operand = |factor: Block, temporaries: Block| {
        let inputs = factor.rows.len().saturating_sub(temporaries.rows.len());
        side(inputs, temporaries, Form::transpose(&factor.rows, rank))
    };
    let sides = [operand(u, of_a), operand(v, of_b), side(rank, of_products, w.rows)];
    Draft::from_sides(sides, &mut arithmetic)?.into_matmul()
}
