//! PLinOpt's triples `NAME_L`, `NAME_R` and `NAME_P`, as sparse matrices or as linear programs.

use itertools::Itertools;

use super::arithmetic::Arithmetic;
use super::draft::{Draft, check_rank};
use super::error::{Result, refuse};
use super::formula::graph::{Dialect, Graph, Value};
use super::formula::lines::{Sheet, undecorated};
use super::{FormatError, Source, table, with_text};
use crate::listing::{Label, Side};
use crate::problem::check_dims;
use crate::{Number, Rational, Scalar, Symbol, limits};

pub(super) const PARTS: [&str; 3] = ["_L", "_R", "_P"];
const ROOT: Symbol = Symbol::Root(3);
/// The integer that some files write for the root of 3, saying so in a comment.
const PLACEHOLDER: u16 = 1013;

/// What comes before and after the `_L`, `_R` or `_P` in a name.
pub(super) fn split_name(name: &str) -> Option<(&str, &str)> {
    let (stem, suffix) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    PARTS.iter().find_map(|part| Some((stem.strip_suffix(part)?, suffix)))
}

/// Reads the triple that `source` belongs to, if its text, with this first line, is part of one.
pub(super) fn read(source: &Source, text: &str, first: &str) -> Option<Result<Draft>> {
    let is_matrix = matches!(first.split_whitespace().collect_array(), Some([rows, _, "R" | "M"]) if rows.parse::<u64>().is_ok());
    let is_program = || first.contains(":=") && text.contains("o0") && text.contains("i0");
    match split_name(source.name) {
        Some(name) if is_matrix => Some(triple(source, name, matrix)),
        Some(name) if is_program() => Some(triple(source, name, program)),
        None if is_matrix => Some(Err(FormatError::new(
            "this is one matrix of three, which must be named NAME_L, NAME_R and NAME_P",
        ))),
        _ => None,
    }
}

fn triple(
    source: &Source,
    (stem, suffix): (&str, &str),
    read: fn(&str, &mut Arithmetic) -> Result<Side<Number>>,
) -> Result<Draft> {
    let mut arithmetic = Arithmetic::default();
    let mut part = |part: &str| {
        let name = format!("{stem}{part}{suffix}");
        let bytes = (source.beside)(&name)
            .map_err(|error| FormatError::new(format!("a scheme needs this file too: {error}")));
        bytes
            .and_then(|bytes| with_text(&bytes, |text| read(text, &mut arithmetic)))
            .map_err(|error| error.within(&name))
    };
    let [left, right, mut post] = [part(PARTS[0])?, part(PARTS[1])?, part(PARTS[2])?];
    // A program does not mention the products that it has no use for.
    if let Some(idle @ 1..) =
        left.outputs.checked_sub(post.inputs).filter(|_| !post.labels.is_empty())
    {
        for (at, _) in post.sums.iter_mut().flatten().filter(|term| term.0 >= post.inputs) {
            *at += idle;
        }
        post.labels.splice(post.inputs..post.inputs, vec![Label::default(); idle]);
        post.inputs += idle;
    }
    Draft::from_sides([left, right, post], &mut arithmetic)
}

fn matrix(text: &str, arithmetic: &mut Arithmetic) -> Result<Side<Number>> {
    let has_placeholder = text.lines().any(|line| {
        line.starts_with('#') && line.contains(&PLACEHOLDER.to_string()) && line.contains("sqrt(3)")
    });
    let mut lines = table::data(text).map(|line| match table::words(line).collect_array() {
        Some([row, column, last]) => Ok((table::count(row)?, table::count(column)?, last)),
        None => refuse!(at line.0, "expected a row, a column and a value"),
    });
    let Some((rows, columns, _)) = lines.next().transpose()? else { refuse!("it is empty") };
    check_rank(rows.max(columns))?;
    check_dims(&[rows.min(columns)])?;
    let mut sums = vec![Vec::new(); rows];
    for line in lines {
        let (row, column, word) = line?;
        if (row, column) == (0, 0) {
            return Ok(Side { inputs: columns, sums, outputs: rows, labels: Vec::new() });
        } else if !(1..=rows).contains(&row) || !(1..=columns).contains(&column) {
            refuse!(at word.0, "this entry lies outside the matrix, which is {rows}x{columns}");
        }
        let mut value = table::number(word, arithmetic, |name| (name == "X").then_some((ROOT, 1)))?;
        if let Some(plain) = value.rational().filter(|_| has_placeholder && !value.is_zero()) {
            let power = i32::from(plain.numerator() % PLACEHOLDER == 0)
                - i32::from(plain.denominator() % PLACEHOLDER == 0);
            let rest = plain / Rational::from(PLACEHOLDER).pow(power as isize);
            let root = arithmetic.symbol(ROOT, power.abs())?;
            let root = if power < 0 { arithmetic.reciprocal(&root)? } else { root };
            value = arithmetic.multiply(&rest.into(), &root)?;
        }
        arithmetic.store(1)?;
        sums[row - 1].push((column - 1, value));
    }
    refuse!(at text.trim_end().len(), "the file ends before its last line, `0 0 0`")
}

/// From the inputs `i0`, `i1`, ... to the outputs `o0`, `o1`, ...
fn program(text: &str, arithmetic: &mut Arithmetic) -> Result<Side<Number>> {
    let sheet = Sheet::read(undecorated(text))?;
    let graph = Graph::new(
        &sheet.equations,
        Dialect { constants: (&["X"], Some(ROOT)), ..Dialect::default() },
        limits::RANK,
    )?;
    if let Some(node) = graph.nodes.iter().find(|node| node.is_quadratic) {
        refuse!(at node.at, "a linear program cannot multiply two variables");
    }
    graph.arithmetic.symbol.map(|symbol| arithmetic.symbol(symbol, 1)).transpose()?;
    let number = |key: &str, letter: char| key.strip_prefix(letter)?.parse::<usize>().ok();
    let mut inputs = Vec::new();
    for (key, &node) in graph.inputs.iter().sorted_by_key(|input| input.1) {
        let name = graph.input_name(node);
        let Some(place) = number(key, 'i').filter(|place| *key == format!("i{place}")) else {
            refuse!(at name.at, "`{name}` is neither an input nor defined");
        };
        check_rank(place.saturating_add(1))?;
        inputs.resize(inputs.len().max(place + 1), None);
        inputs[place] = Some(node);
    }
    let last = graph.definitions.keys().filter_map(|key| number(key, 'o')).max().unwrap_or(0);
    let output = |place: usize| {
        let name = format!("o{place}");
        match graph.last_definition(&name).map(|equation| &graph.values[equation]) {
            Some(Value::Multiple(term)) => Ok((Some(term.clone()), Label::whole(name))),
            Some(Value::Constant(value)) if value.is_zero() => Ok((None, Label::whole(name))),
            _ => refuse!("the output {name} is not defined as a sum of inputs"),
        }
    };
    Ok(graph.side(&inputs, (0..=last).map(output).collect::<Result<_>>()?))
}
