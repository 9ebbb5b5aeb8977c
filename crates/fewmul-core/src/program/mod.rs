//! Straight-line programs: a scheme with its shared subexpressions spelled out.
//!
//! ```
//! use fewmul_core::program::{Linear, Program};
//! use fewmul_core::{Form, Ring, prove};
//!
//! let form = |row: &[i64]| Form::from_dense(row.iter().map(|&x| x.into()));
//! let operand = Linear::from_forms(2, &[], &[form(&[1]), form(&[1, 1]), form(&[0, 1])])?;
//! // The three products are values 0 to 2, so the temporary m1 + m3 is value 3.
//! let outputs = [form(&[1]), form(&[0, 1, 0, -1]), form(&[0, 0, 1])];
//! let result = Linear::from_forms(3, &[form(&[1, 0, 1])], &outputs)?;
//! let program = Program { a: operand.clone(), b: operand, c: result };
//!
//! let proven = prove(&"poly:2".parse()?, Ring::Z, program.scheme(Ring::Z)?)?;
//! assert_eq!(proven.with_program(program)?.program().unwrap().additions(), 4);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod linear;

use dashu_int::UBig;
use itertools::izip;
use serde::{Deserialize, Serialize};

pub use builder::{Builder, Signed};
pub use linear::{Linear, Step};

use crate::{Form, Holds, Proven, Ring, Scheme, limits};

/// Three linear programs around the products. It claims nothing until
/// [`Proven::with_program`] has checked it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    /// From the entries of a to the left factor of each product.
    pub a: Linear,
    /// From the entries of b to the right factor of each product.
    pub b: Linear,
    /// From the products to the entries of c.
    pub c: Linear,
}

/// Why a program was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProgramError {
    /// A step or an output reads a value that does not exist yet.
    #[error("the program reads a value before it is computed")]
    Undefined,
    /// Its inputs and outputs do not fit one another, or the problem.
    #[error("the program's numbers of inputs and outputs do not fit the scheme")]
    Shape,
    /// Its values are too large to expand.
    #[error("the program's values pass {} bits or {EXPANDED_TERMS} terms", limits::NUMBER_BITS)]
    TooLarge,
    /// It computes something else.
    #[error("the program does not compute the scheme")]
    Different,
    /// It divides by a number that the scheme does not need to be invertible.
    #[error("the program divides where the scheme does not")]
    Divides,
}

/// The most terms that the values of one linear program may hold together.
const EXPANDED_TERMS: usize = 1 << 24;

impl Program {
    /// Each row of `scheme` summed by itself, for operands and a result of these sizes.
    pub fn plain(scheme: &Scheme, dims: [usize; 3]) -> Self {
        let outputs = Form::transpose(scheme.factor(2), dims[2]);
        Self {
            a: Linear::plain(dims[0], scheme.factor(0)),
            b: Linear::plain(dims[1], scheme.factor(1)),
            c: Linear::plain(scheme.rank(), &outputs),
        }
    }

    /// The programs for a, b and c.
    pub fn sides(&self) -> [&Linear; 3] {
        [&self.a, &self.b, &self.c]
    }

    /// The number of products.
    pub fn rank(&self) -> usize {
        self.c.inputs
    }

    /// Additions and subtractions. As in the literature, a change of sign is not one.
    pub fn additions(&self) -> usize {
        self.sides().into_iter().map(Linear::additions).sum()
    }

    /// Multiplications by a constant.
    pub fn scalings(&self) -> usize {
        self.sides().into_iter().map(Linear::scalings).sum()
    }

    /// The scheme that the program computes, with arithmetic in the field of `ring`.
    pub fn scheme(&self, ring: Ring) -> Result<Scheme, ProgramError> {
        if [&self.a, &self.b].iter().any(|side| side.outputs.len() != self.rank()) {
            return Err(ProgramError::Shape);
        }
        let w = Form::transpose(&self.c.forms(ring)?, self.rank());
        Ok(izip!(self.a.forms(ring)?, self.b.forms(ring)?, w).map(Into::into).collect())
    }

    /// Checks that the program computes the very rows of `proven`, wherever those hold.
    pub(crate) fn check(&self, proven: &Proven) -> Result<(), ProgramError> {
        let sizes = [self.a.inputs, self.b.inputs, self.c.outputs.len()];
        if sizes != proven.problem().dims() || self.rank() != proven.rank() {
            return Err(ProgramError::Shape);
        }
        let mut constants = self.sides().into_iter().flat_map(Linear::constants);
        if !constants.all(|constant| proven.holds().inverts(constant.denominator())) {
            return Err(ProgramError::Divides);
        }
        if self.scheme(proven.holds().field())? != *proven.scheme() {
            return Err(ProgramError::Different);
        }
        Ok(())
    }
}

impl Holds {
    /// The field in which rewriting a scheme keeps it valid wherever it was.
    pub fn field(&self) -> Ring {
        match self {
            Self::Modulo(prime) => Ring::Gf(*prime),
            _ => Ring::Q,
        }
    }

    /// Whether a scheme that holds here holds in every ring of `other`.
    pub fn covers(&self, other: &Self) -> bool {
        match self {
            Self::Everywhere => true,
            Self::Inverting(numbers) => numbers.iter().all(|number| other.inverts(number)),
            Self::Modulo(_) => self == other,
        }
    }

    /// Whether `number` is invertible wherever the scheme holds.
    pub fn inverts(&self, number: &UBig) -> bool {
        match self {
            Self::Everywhere => number.is_one(),
            Self::Modulo(prime) => number % prime.get() != 0,
            Self::Inverting(_) if number.is_zero() => false,
            Self::Inverting(units) => {
                let (units, mut rest) = (units.iter().product::<UBig>(), number.clone());
                loop {
                    let common = dashu_base::Gcd::gcd(&rest, &units);
                    if common.is_one() {
                        return rest.is_one();
                    }
                    rest /= common;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Rational, prove};

    fn schoolbook() -> (Proven, Program) {
        let problem = "poly:2".parse().unwrap();
        let scheme = Scheme::schoolbook(&problem);
        let program = Program::plain(&scheme, problem.dims());
        (prove(&problem, Ring::Z, scheme).unwrap(), program)
    }

    #[test]
    fn a_program_must_compute_its_scheme_without_new_divisions() {
        let (proven, program) = schoolbook();
        let verdict = |change: fn(&mut Program)| {
            let mut changed = program.clone();
            change(&mut changed);
            proven.clone().with_program(changed).err()
        };
        assert_eq!(verdict(|_| {}), None);
        assert_eq!(verdict(|p| p.c.steps[0] = Step::Sub(1, 2)), Some(ProgramError::Different));
        assert_eq!(verdict(|p| p.c.steps[0] = Step::Add(1, 4)), Some(ProgramError::Undefined));
        assert_eq!(verdict(|p| p.a.outputs[0] = Some(9)), Some(ProgramError::Undefined));
        assert_eq!(verdict(|p| p.b.outputs.clear()), Some(ProgramError::Shape));
        assert_eq!(verdict(|p| p.a.inputs = usize::MAX), Some(ProgramError::Shape));
        let halve = |p: &mut Program| p.a.steps.push(Step::Scale(0, "1/2".parse().unwrap()));
        assert_eq!(verdict(halve), Some(ProgramError::Divides));
        let grow = |p: &mut Program| p.a.steps.extend((1..20_000).map(|x| Step::Add(x, x)));
        assert_eq!(verdict(grow), Some(ProgramError::TooLarge));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::with_cases(64)
        })]

        #[test]
        fn plain_and_transposed_programs_compute_their_matrices(
            rows in prop::collection::vec(prop::collection::vec(-4i64..=4, 5), 0..6),
        ) {
            let half = |x: &i64| Rational::from(*x) / Rational::from(2);
            let forms: Vec<_> =
                rows.iter().map(|row| Form::from_dense(row.iter().map(half))).collect();
            let linear = Linear::plain(5, &forms);
            prop_assert_eq!(&linear.forms(Ring::Q).unwrap(), &forms);
            let transposed = linear.transposed().forms(Ring::Q).unwrap();
            prop_assert_eq!(transposed, Form::transpose(&forms, 5));
            let stored = serde_json::to_string(&linear).unwrap();
            prop_assert_eq!(serde_json::from_str::<Linear>(&stored).unwrap(), linear);
        }
    }
}
