//! A scheme as its file writes it, with every intermediate sum.

use itertools::Itertools;

use crate::formats::text;
use crate::program::{Linear, Program, ProgramError};
use crate::{Form, Rational, Scheme};

/// The sums that lead to the left factors, to the right factors, and from the products to c.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing(pub [Side; 3]);

/// Sums of earlier values. Values are numbered: the inputs, and then one for each sum.
#[derive(Clone, Debug, PartialEq)]
pub struct Side<C = Rational> {
    /// The number of inputs.
    pub inputs: usize,
    /// The sums, each with its terms as written. The outputs come last, in order.
    pub sums: Vec<Vec<(usize, C)>>,
    /// The number of outputs.
    pub outputs: usize,
    /// What the file calls each value. It is empty if the file names nothing.
    pub labels: Vec<Label>,
}

/// Where a value stands in its file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    /// The name that its equation defines.
    pub equation: String,
    /// Whether the value is that name, and not a bracket on its right.
    pub is_whole: bool,
}

impl Label {
    pub(crate) fn whole(name: impl Into<String>) -> Self {
        Self { equation: name.into(), is_whole: true }
    }
}

impl<C> Side<C> {
    /// The number of the first value that is an output.
    pub(crate) fn first_output(&self) -> usize {
        self.inputs + self.sums.len() - self.outputs
    }

    pub(crate) fn try_map<D>(self, image: impl Fn(C) -> Option<D>) -> Option<Side<D>> {
        let sum = |sum: Vec<_>| sum.into_iter().map(|(at, x)| Some((at, image(x)?))).collect();
        let sums = self.sums.into_iter().map(sum).collect::<Option<_>>()?;
        Some(Side { inputs: self.inputs, sums, outputs: self.outputs, labels: self.labels })
    }
}

impl Side {
    fn plain<'a>(inputs: usize, forms: impl IntoIterator<Item = &'a Form>) -> Self {
        let sums = forms.into_iter().map(|form| form.terms().to_vec()).collect_vec();
        Self { inputs, outputs: sums.len(), sums, labels: Vec::new() }
    }

    fn linear(&self) -> Result<Linear, ProgramError> {
        let forms = self.sums.iter().map(|sum| sum.iter().cloned().collect()).collect_vec();
        let (temporaries, outputs) = forms.split_at(self.sums.len() - self.outputs);
        Linear::from_forms(self.inputs, temporaries, outputs)
    }
}

impl Listing {
    /// Each row of `scheme` summed by itself.
    pub(crate) fn plain(scheme: &Scheme, dims: [usize; 3]) -> Self {
        Self([
            Side::plain(dims[0], scheme.factor(0)),
            Side::plain(dims[1], scheme.factor(1)),
            Side::plain(scheme.rank(), &Form::transpose(scheme.factor(2), dims[2])),
        ])
    }

    /// The same sums as a straight-line program.
    pub fn program(&self) -> Result<Program, ProgramError> {
        let [a, b, c] = &self.0;
        Ok(Program { a: a.linear()?, b: b.linear()?, c: c.linear()? })
    }

    /// Labels the sides that have no labels, with the names that [`text`] would print.
    pub(crate) fn label(&mut self, names: &[Vec<String>; 3]) {
        let products = text::product_names(names, self.0[2].inputs);
        let sides = self.0.iter_mut().enumerate().filter(|(_, side)| side.labels.is_empty());
        for (mode, side) in sides {
            let (inputs, outputs) =
                if mode < 2 { (&names[mode], &products) } else { (&products, &names[2]) };
            let letter = ["u", "v", "w"][mode];
            let temporaries = (1..=side.sums.len() - side.outputs).map(|t| format!("{letter}{t}"));
            side.labels.extend(inputs.iter().cloned().chain(temporaries).map(Label::whole));
            let output = |name: &String| Label { equation: name.clone(), is_whole: mode == 2 };
            side.labels.extend(outputs.iter().map(output));
        }
    }
}
