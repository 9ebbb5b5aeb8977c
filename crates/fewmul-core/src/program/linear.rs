//! Programs for linear maps.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Builder, EXPANDED_TERMS, ProgramError, Signed};
use crate::formats::json::Exact;
use crate::{Form, Rational, Ring, limits};

/// A program for a linear map. Its values are numbered: the inputs, and then one for each step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Linear {
    /// The number of inputs.
    pub inputs: usize,
    /// The operations, in order.
    pub steps: Vec<Step>,
    /// The value that each output is, or `None` for zero.
    pub outputs: Vec<Option<usize>>,
    /// Whether it is meant to run once, on an operand that is known beforehand.
    #[serde(default)]
    pub precomputed: bool,
}

/// One operation on earlier values.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    /// The sum of two values.
    Add(usize, usize),
    /// The first value minus the second.
    Sub(usize, usize),
    /// The opposite of a value.
    Neg(usize),
    /// A value times a constant.
    Scale(usize, #[serde(serialize_with = "spell", deserialize_with = "read")] Rational),
}

fn spell<S: Serializer>(value: &Rational, serializer: S) -> Result<S::Ok, S::Error> {
    Exact(value.clone()).serialize(serializer)
}

fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rational, D::Error> {
    Exact::deserialize(deserializer).map(|exact| exact.0)
}

impl Step {
    /// The values that the step reads, each with its weight in the step's own value.
    pub fn terms(&self) -> impl Iterator<Item = (usize, Rational)> + use<> {
        let (first, second) = match self {
            &Self::Add(x, y) => ((x, Rational::ONE), Some((y, Rational::ONE))),
            &Self::Sub(x, y) => ((x, Rational::ONE), Some((y, Rational::NEG_ONE))),
            &Self::Neg(x) => ((x, Rational::NEG_ONE), None),
            Self::Scale(x, factor) => ((*x, factor.clone()), None),
        };
        [first].into_iter().chain(second)
    }
}

impl Linear {
    /// The program with these temporaries and outputs. Forms are over the inputs and then the
    /// temporaries: temporary `t` has index `inputs + t`, and may use only those before it.
    pub fn from_forms(
        inputs: usize,
        temporaries: &[Form],
        outputs: &[Form],
    ) -> Result<Self, ProgramError> {
        let mut builder = Builder::new(inputs);
        let mut values = builder.inputs();
        let mut sum = |form: &Form, values: &[Signed]| match form.terms().last() {
            Some((last, _)) if *last >= values.len() => Err(ProgramError::Undefined),
            _ => Ok(builder.combine(form.terms().iter().map(|(at, x)| (values[*at], x.clone())))),
        };
        for form in temporaries {
            values.push(sum(form, &values)?);
        }
        let outputs: Result<Vec<_>, _> = outputs.iter().map(|form| sum(form, &values)).collect();
        Ok(builder.finish(&outputs?))
    }

    /// Each of `forms`, which lie over `inputs` variables, summed by itself.
    pub fn plain<'a>(inputs: usize, forms: impl IntoIterator<Item = &'a Form>) -> Self {
        let forms: Vec<Form> = forms.into_iter().cloned().collect();
        Self::from_forms(inputs, &[], &forms).expect("the forms lie over the inputs")
    }

    /// Additions and subtractions.
    pub fn additions(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step, Step::Add(..) | Step::Sub(..))).count()
    }

    /// Multiplications by a constant.
    pub fn scalings(&self) -> usize {
        self.constants().count()
    }

    /// The constant of each scaling.
    pub fn constants(&self) -> impl Iterator<Item = &Rational> {
        self.steps.iter().filter_map(|step| match step {
            Step::Scale(_, factor) => Some(factor),
            _ => None,
        })
    }

    /// The outputs as forms over the inputs, with arithmetic in the field of `ring`.
    pub fn forms(&self, ring: Ring) -> Result<Vec<Form>, ProgramError> {
        if self.inputs > limits::RANK {
            return Err(ProgramError::Shape);
        }
        let mut values: Vec<Form> = (0..self.inputs).map(Form::unit).collect();
        let mut size = 0;
        for step in &self.steps {
            let mut value = Form::default();
            for (at, weight) in step.terms() {
                value = value.plus_scaled(&weight, values.get(at).ok_or(ProgramError::Undefined)?);
            }
            if let Ring::Gf(_) = ring {
                value = value.in_ring(ring).ok_or(ProgramError::Divides)?;
            }
            for x in value.values() {
                let bits = limits::bits(x);
                size += 1 + bits / 128;
                if bits > limits::NUMBER_BITS || size > EXPANDED_TERMS {
                    return Err(ProgramError::TooLarge);
                }
            }
            values.push(value);
        }
        let output = |output: &Option<usize>| {
            let Some(at) = output else { return Ok(Form::default()) };
            let value = values.get(*at).ok_or(ProgramError::Undefined)?;
            size += value.len();
            if size > EXPANDED_TERMS { Err(ProgramError::TooLarge) } else { Ok(value.clone()) }
        };
        self.outputs.iter().map(output).collect()
    }

    /// The program run backwards, which computes the transposed map with the same scalings. With
    /// no idle input or zero output, it has as many more additions as it has more inputs.
    pub fn transposed(&self) -> Self {
        let mut builder = Builder::new(self.outputs.len());
        let mut shares = vec![Signed::ZERO; self.inputs + self.steps.len()];
        for (output, share) in self.outputs.iter().zip(builder.inputs()) {
            if let Some(at) = *output {
                shares[at] = builder.add(shares[at], share);
            }
        }
        for (number, step) in self.steps.iter().enumerate().rev() {
            for (at, weight) in step.terms() {
                let share = builder.scale(shares[self.inputs + number], &weight);
                shares[at] = builder.add(shares[at], share);
            }
        }
        builder.finish(&shares[..self.inputs])
    }
}
