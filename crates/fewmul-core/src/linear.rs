//! Exact linear algebra on sparse forms, over Q or GF(p).

use std::collections::BTreeMap;

use crate::{Form, Problem, Rational, Ring, Scheme};

/// The span of a growing list of forms, kept in echelon form.
#[derive(Clone, Debug)]
pub struct Span {
    field: Ring,
    /// By first index: a form that starts with 1, and how the inserted forms combine to it.
    rows: BTreeMap<usize, (Form, Form)>,
    inserted: usize,
}

impl Span {
    /// The empty span over the field of `ring`. Forms given to it must lie in that field.
    pub fn new(ring: Ring) -> Self {
        Self { field: ring.field(), rows: BTreeMap::new(), inserted: 0 }
    }

    /// Appends `form` to the list, and says whether the span grew.
    pub fn insert(&mut self, form: &Form) -> bool {
        let (rest, taken) = self.eliminate(form);
        let recipe = Form::unit(self.inserted).plus_scaled(&Rational::NEG_ONE, &taken);
        self.inserted += 1;
        let Some((first, leading)) = rest.terms().first() else { return false };
        let inverse = Rational::ONE / leading;
        let row = (self.reduced(rest.scaled(&inverse)), self.reduced(recipe.scaled(&inverse)));
        self.rows.insert(*first, row);
        true
    }

    /// Weights on the list that sum to `form`, if it lies in the span. Dependent forms get none.
    pub fn express(&self, form: &Form) -> Option<Form> {
        let (rest, taken) = self.eliminate(form);
        rest.is_empty().then_some(taken)
    }

    /// Subtracts rows while one starts where `form` does; gives the rest and what was taken.
    fn eliminate(&self, form: &Form) -> (Form, Form) {
        let (mut rest, mut taken) = (self.reduced(form.clone()), Form::default());
        while let Some((first, leading)) = rest.terms().first()
            && let Some((row, recipe)) = self.rows.get(first)
        {
            taken = self.reduced(taken.plus_scaled(leading, recipe));
            rest = self.reduced(rest.plus_scaled(&-leading, row));
        }
        (rest, taken)
    }

    fn reduced(&self, form: Form) -> Form {
        match self.field {
            Ring::Q => form,
            field => form.in_ring(field).expect("the forms lie in the span's field"),
        }
    }
}

/// Replaces W by weights that compute `problem` from the scheme's products, in the field of
/// `ring`. `None` if the products do not suffice. Products that are not needed get zero weights.
pub fn solve_outputs(problem: &Problem, ring: Ring, scheme: &Scheme) -> Option<Scheme> {
    let b_len = problem.dims()[1];
    let field = ring.field();
    let mut span = Span::new(field);
    for [u, v, _] in &scheme.products {
        let expanded: Form = u.outer_product(v, |i, j| i * b_len + j).collect();
        span.insert(&expanded.in_ring(field)?);
    }
    let express = |output: &Form| span.express(&output.in_ring(field)?);
    let weights = problem.slices(2).iter().map(express).collect::<Option<Vec<_>>>()?;
    let rows = Form::transpose(&weights, scheme.rank());
    Some(scheme.products.iter().zip(rows).map(|([u, v, _], w)| [u.clone(), v.clone(), w]).collect())
}
