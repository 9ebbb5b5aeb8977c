//! Removing the inputs and outputs that are unused or depend linearly on the others.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::Equivalent;
use crate::linear::Span;
use crate::problem::Kind;
use crate::{Form, Problem, Rational, Ring, Term};

/// The most terms for which dependence is sought, since elimination is cubic and its numbers grow.
/// In a larger map only the unused entries are removed.
const ELIMINATION_TERMS: usize = 4096;

/// A user's map without its unused and linearly dependent entries, which has the same rank in
/// `ring`. `None` if it has no such entry, or is zero.
pub fn reduce(problem: &Problem, ring: Ring) -> Option<Equivalent> {
    let Kind::Custom(_) = problem.kind() else { return None };
    let mut reduced = problem.clone();
    let mut images = [const { Vec::new() }; 3];
    for mode in 0..3 {
        let slices: Vec<_> =
            reduced.slices(mode).iter().map(|slice| slice.in_ring(ring)).collect::<Option<_>>()?;
        let (basis, recipes) = if reduced.terms().len() > ELIMINATION_TERMS {
            used(&slices)
        } else {
            independent(&slices, ring)
        };
        images[mode] = Form::transpose(&recipes, basis.len());
        let mut dims = reduced.dims();
        dims[mode] = basis.len();
        let [row, column] = [[1, 2], [0, 2], [0, 1]][mode];
        let term = |at: usize, (place, coefficient): &(usize, Rational)| {
            let mut index = [at; 3];
            (index[row], index[column]) = (place / dims[column], place % dims[column]);
            Term { index, coefficient: coefficient.clone() }
        };
        let terms = basis
            .iter()
            .enumerate()
            .flat_map(|(at, slice)| slice.terms().iter().map(move |x| term(at, x)));
        reduced = Problem::custom(Problem::numbered_names(dims), terms.collect()).ok()?;
    }
    (reduced.dims() != problem.dims()).then_some(Equivalent {
        problem: reduced,
        modes: [0, 1, 2],
        images,
    })
}

/// The nonzero slices, and each slice as a form over those.
fn used(slices: &[Form]) -> (Vec<Form>, Vec<Form>) {
    let mut basis = Vec::new();
    let mut recipe = |slice: &Form| {
        basis.extend((!slice.is_empty()).then(|| slice.clone()));
        if slice.is_empty() { Form::default() } else { Form::unit(basis.len() - 1) }
    };
    let recipes = slices.iter().map(&mut recipe).collect();
    (basis, recipes)
}

/// A basis of the slices over `ring`, and each slice as a form over it. Where it can be, the basis
/// is the simplest of the slices themselves, in their order.
fn independent(slices: &[Form], ring: Ring) -> (Vec<Form>, Vec<Form>) {
    let recipes = |basis: &[Form]| {
        let mut span = Span::new(ring);
        basis.iter().for_each(|form| _ = span.insert(form));
        slices.iter().map(|slice| span.express(slice)?.in_ring(ring)).collect::<Option<Vec<_>>>()
    };
    let size = |slice: &Form| (slice.len(), slice.values().filter(|x| !x.sqr().is_one()).count());
    let mut span = Span::new(ring);
    let simplest = (0..slices.len()).sorted_by_key(|&at| size(&slices[at]));
    let chosen = simplest.filter(|&at| span.insert(&slices[at])).sorted();
    let basis = chosen.map(|at| slices[at].clone()).collect_vec();
    if let Some(recipes) = recipes(&basis) {
        return (basis, recipes);
    }
    let basis = lattice_basis(slices);
    let recipes =
        recipes(&basis).expect("a lattice's basis gives its members with integer weights");
    (basis, recipes)
}

/// An echelon basis of the integer combinations of `forms`, by Euclid's algorithm.
fn lattice_basis(forms: &[Form]) -> Vec<Form> {
    let mut rows = BTreeMap::<usize, Form>::new();
    for mut form in forms.iter().cloned() {
        while let Some((first, leading)) = form.terms().first().cloned() {
            let row = rows.entry(first).or_default();
            if let Some(pivot) = row.get(first) {
                form = form.plus_scaled(&-Rational::from((leading / pivot).trunc()), row);
            }
            if form.get(first).is_some() {
                std::mem::swap(&mut form, row);
            }
        }
    }
    rows.into_values().collect()
}
