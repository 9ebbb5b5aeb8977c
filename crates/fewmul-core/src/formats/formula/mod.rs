//! Equations as people type and paste them: a map of their own, or a scheme for one.

mod entries;
pub(super) mod graph;
pub(super) mod lines;
mod operands;

use std::collections::HashSet;

use itertools::{Itertools, iproduct};

use super::draft::Draft;
use super::error::{Result, refuse};
use super::{Coefficients, FormatError};
use crate::expr::Name;
use crate::problem::{Kind, Modulus, ProblemError, check_dims};
use crate::{Form, Problem, Symbol, Term, limits};
use entries::{Entries, fixed};
use graph::{Dialect, Graph};
use lines::{Equation, Sheet, TIMES};

/// Names that are taken as constants, but only if the text is not bilinear with them as variables.
const CONSTANTS: [(&[&str], Option<Symbol>); 4] = [
    (&[], None),
    (&["i", "I", "j"], Some(Symbol::I)),
    (&["eps", "epsilon", "varepsilon", "ε", "ϵ", "lambda", "λ"], Some(Symbol::Border)),
    (&[TIMES], None),
];
/// Names listed in a message.
const LISTED: usize = 20;

/// Reads the plainest way in which the equations are bilinear. If there is none, the error is that
/// of the way that got furthest.
fn interpret<'a>(
    equations: &'a [Equation],
    is_scheme: bool,
    named: Option<&'a str>,
    Sheet { declared: [.., outputs], x_may_be_times, .. }: &Sheet,
) -> Result<(Graph<'a>, Vec<Vec<usize>>)> {
    if equations.is_empty() {
        refuse!("there is no equation, such as `c0 = a0*b0 - a1*b1`");
    }
    let attempt = |dialect| {
        let graph = Graph::new(equations, dialect, 2 * limits::ENTRIES)?;
        let declared = |name: &Name| match graph.last_definition(&name.key()) {
            Some(equation) => graph.check_output(equation),
            None => refuse!(at name.at, "no equation defines the output `{name}`"),
        };
        let sets = match outputs[..] {
            [] => graph.outputs(is_scheme)?,
            _ => vec![outputs.iter().map(declared).collect::<Result<_>>()?],
        };
        Ok((graph, sets))
    };
    let mut furthest: FormatError = match attempt(Dialect { named, ..Dialect::default() }) {
        Err(error) => error,
        read => return read,
    };
    let names = equations.iter().flat_map(|equation| equation.value.names()).map(|name| &**name);
    let names: HashSet<&str> = names.filter(|&name| *x_may_be_times || name != TIMES).collect();
    let equation_of =
        |error: &FormatError| equations.partition_point(|e| Some(e.target.at) <= error.offset());
    let splits = |&bare_letters: &bool| {
        names.iter().any(|name| Name::new(name, 0).pieces(bare_letters).len() > 1)
    };
    let splittings = [None].into_iter().chain([false, true].into_iter().filter(splits).map(Some));
    for (side_by_side, constants) in iproduct!(splittings, CONSTANTS).skip(1) {
        let is_used = constants.0.is_empty() || constants.0.iter().any(|name| names.contains(name));
        // `a0b1` is all but surely a product, so that way wins a tie.
        let lead = usize::from(side_by_side == Some(false) && constants.0.is_empty());
        match is_used.then(|| attempt(Dialect { side_by_side, constants, named })) {
            Some(Err(error)) if equation_of(&error) + lead > equation_of(&furthest) => {
                furthest = error
            }
            Some(Ok(read)) => return Ok(read),
            _ => {}
        }
    }
    Err(furthest)
}

/// The map that a text defines: its `problem:` lines, or else its equations.
pub(super) fn problem(sheet: &Sheet) -> Result<Problem> {
    match (&sheet.problem, sheet.definition.as_slice()) {
        (Some(problem), _) => Ok(problem.clone()),
        (_, []) => map(&sheet.equations, sheet),
        (_, definition) => map(definition, sheet),
    }
}

fn map(equations: &[Equation], sheet: &Sheet) -> Result<Problem> {
    let (mut graph, outputs) = interpret(equations, false, None, sheet)?;
    let listed = [0, 1].map(|side| graph.listed(&sheet.declared[side]));
    let sides = graph.sides(&fixed(&listed)).map_err(|at| {
        FormatError::at(at, "this is not bilinear: no split into two operands puts one on each side of every product")
    })?;
    let operands = graph.operands(&sides, listed)?;
    let names = graph.names(&operands, &outputs[0]);
    check_dims(&names.each_ref().map(Vec::len))?;
    let ([a, b, c], _) = graph.listing(&operands, Some(&sides), &outputs[0]);
    let arithmetic = &mut graph.arithmetic;
    let (u, v) = (arithmetic.expand(&a)?, arithmetic.expand(&b)?);
    let w = Form::transpose(&arithmetic.expand(&c)?, c.inputs);
    let rows = || itertools::izip!(&u, &v, &w);
    let count =
        rows().fold(0usize, |sum, (u, v, w)| sum.saturating_add(u.len() * v.len() * w.len()));
    if count > limits::TERMS {
        return Err(ProblemError::TooManyTerms.into());
    }
    let mut terms = Vec::with_capacity(count);
    for ((i, x), (j, y), (k, z)) in
        rows().flat_map(|(u, v, w)| iproduct!(u.terms(), v.terms(), w.terms()))
    {
        let weight =
            arithmetic.multiply(x, y).and_then(|weight| arithmetic.multiply(&weight, z))?;
        let Some(coefficient) = weight.rational().cloned() else {
            let symbol = arithmetic.symbol.unwrap_or(Symbol::I);
            refuse!(
                "a problem's coefficients must be integers or fractions, and this has {symbol}"
            );
        };
        terms.push(Term { index: [*i, *j, *k], coefficient });
    }
    super::problem_from_terms(names.each_ref().map(Vec::len), Some(names), terms)
}

/// The scheme that a text's equations are, for the problem `asked` or the one that it implies.
pub(super) fn scheme(sheet: &Sheet, asked: Option<&Problem>) -> Result<Draft> {
    let is_stated = sheet.problem.is_some() || !sheet.definition.is_empty();
    let mut problem = match asked {
        None if is_stated => Some(problem(sheet)?),
        asked => asked.cloned(),
    };
    let named = match problem.as_ref().map(Problem::kind) {
        Some(Kind::NamedMod(modulus)) => Some(Name::new(modulus.name(), 0).key()),
        _ => None,
    };
    let (mut graph, mut outputs) = interpret(&sheet.equations, true, named.as_deref(), sheet)?;
    // Formulas that use the named constant end in the reduced product, as for any other modulus.
    let unreduced = problem.take_if(|_| graph.arithmetic.symbol == Some(Symbol::Constant));
    if let Some(Kind::NamedMod(modulus)) = unreduced.as_ref().map(Problem::kind) {
        if modulus.remainders().is_none() {
            refuse!("the reduction modulo {modulus} passes the limit on powers or on terms");
        }
        let alike = Modulus::new(Form::unit(modulus.degree())).map_err(FormatError::new)?;
        problem = Some(Problem::new(Kind::Mod(alike))?);
    }
    let mut listed = [0, 1].map(|side| graph.listed(&sheet.declared[side]));
    if let Some((operands, named)) = problem.as_ref().and_then(|problem| graph.by_name(problem)) {
        listed = operands;
        outputs = named.map_or(outputs, |named| vec![named]);
    }
    let is_listed = listed.each_ref().map(|entries| !entries.is_empty());
    let matrices = |operands: &[Entries; 2]| {
        graph.as_matrices(operands).filter(|(matmul, _)| {
            problem.as_ref().is_none_or(|asked| asked == matmul)
                && outputs.iter().any(|set| set.len() == matmul.dims()[2])
        })
    };
    // Winograd's inner product mixes two matrices, and yet its variables split in two another way.
    let by_initial =
        graph.sides_by_initial().and_then(|sides| graph.operands(&sides, listed.clone()).ok());
    let (mut operands, mut sides) = match (graph.sides(&fixed(&listed)), by_initial) {
        (Ok(sides), by_initial) => {
            let operands = graph.operands(&sides, listed)?;
            match by_initial
                .filter(|other| matrices(&operands).is_none() && matrices(other).is_some())
            {
                Some(other) => (other.clone(), graph.sides(&fixed(&other)).ok()),
                None => (operands, Some(sides)),
            }
        }
        (Err(_), _) if is_listed == [true; 2] => (graph.operands(&[], listed)?, None),
        (Err(_), Some(operands)) => (operands, None),
        (Err(at), None) => {
            refuse!(at at, "this mixes the two operands; list each on a line, as in `a: x1 x2`")
        }
    };
    if is_listed == [false; 2]
        && let Some((matmul, placed)) = matrices(&operands)
    {
        (problem, operands) = (Some(matmul), placed);
    }
    let expected = |set: &&Vec<usize>| problem.as_ref().is_some_and(|p| p.dims()[2] == set.len());
    let mut outputs = outputs.iter().find(expected).unwrap_or(&outputs[0]).clone();
    if !is_stated
        && sheet.declared.iter().all(Vec::is_empty)
        && !matches!(problem.as_ref().map(Problem::kind), Some(Kind::Custom(_)))
    {
        let [a, b, c] = graph.names(&operands, &outputs).map(|names| is_imaginary_first(&names));
        operands.iter_mut().zip([a, b]).filter(|pair| pair.1).for_each(|pair| pair.0.reverse());
        outputs.rotate_left(usize::from(c));
    }
    let [a_len, b_len, c_len] = [operands[0].len(), operands[1].len(), outputs.len()];
    let is_swapped = match &problem {
        Some(problem) => a_len != b_len && problem.dims()[..2] == [b_len, a_len],
        // A filter written before its signal.
        None => a_len > 1 && c_len > 1 && b_len == a_len + c_len - 1,
    };
    if is_swapped {
        operands.reverse();
        sides.iter_mut().flatten().flatten().for_each(|side| *side ^= 1);
    }
    let mut names = graph.names(&operands, &outputs);
    let dims = names.each_ref().map(Vec::len);
    check_dims(&dims)?;
    if let Some(problem) = &problem {
        check_sizes(unreduced.as_ref().unwrap_or(problem), problem.dims(), &names)?;
    }

    let (listing, reversed) = graph.listing(&operands, sides.as_deref(), &outputs);
    let mut draft = Draft::from_sides(listing, &mut graph.arithmetic)?;
    if sides.is_none() {
        let Coefficients::Exact(scheme) = draft.coefficients else {
            refuse!("a product mixes the two operands, which a scheme with a symbol may not");
        };
        draft = Draft::new(dims, Coefficients::Mixed(scheme));
    }
    if let Some(unreduced) = unreduced {
        let [.., outputs] = unreduced.names();
        names[2].extend(outputs.into_iter().skip(dims[2]));
        (draft.dims, problem) = (unreduced.dims(), Some(unreduced));
    }
    let notes = reversed.map(|name| {
        format!(
            "{name} has its factors in the other order, so as written it holds only if \
             multiplication commutes; they were read swapped"
        )
    });
    Ok(Draft {
        problem,
        ring: sheet.ring,
        names: Some(names),
        notes: Vec::from_iter(notes),
        ..draft
    })
}

/// Whether the names are the parts of a complex number, such as `im` and `re` or `xi` and `xr`.
fn is_imaginary_first(names: &[String]) -> bool {
    let [first, second] = names else { return false };
    let parts = [("imag", "real"), ("im", "re"), ("i", "r")];
    parts.iter().any(|(im, re)| {
        first.to_lowercase().replacen(im, re, 1) == second.to_lowercase()
            && first.to_lowercase().contains(im)
    })
}

fn check_sizes(problem: &Problem, dims: [usize; 3], names: &[Vec<String>; 3]) -> Result<()> {
    for (what, names, len) in
        itertools::izip!(["first operand", "second operand", "result"], names, dims)
    {
        if names.len() != len {
            let more = if names.len() > LISTED { ", ..." } else { "" };
            refuse!(
                "the {what} of {problem} has {len} entries, but the formulas have {}: {}{more}",
                names.len(),
                names.iter().take(LISTED).format(", ")
            );
        }
    }
    Ok(())
}
