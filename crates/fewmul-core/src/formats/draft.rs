//! What a reader has found, before its problem and ring are settled.

use dashu_base::BitTest;
use dashu_int::UBig;
use itertools::izip;

use super::arithmetic::Arithmetic;
use super::error::{Result, refuse};
use super::{Claim, Coefficients, Reading, file_name, implied, transposed};
use crate::form::common_denominator;
use crate::listing::{Listing, Side};
use crate::problem::{Kind, check_dims, matrix_shape};
use crate::program::Program;
use crate::{
    Form, Number, Problem, Product, Rational, Ring, Scheme, Symbol, Symbolic, constant, limits,
};

pub(super) struct Draft {
    /// The problem, if the content names one.
    pub problem: Option<Problem>,
    /// The ring, if the content names one.
    pub ring: Option<Ring>,
    pub dims: [usize; 3],
    pub coefficients: Coefficients,
    pub listing: Option<Listing>,
    pub program: Option<Program>,
    pub names: Option<[Vec<String>; 3]>,
    pub member: Option<String>,
    pub notes: Vec<String>,
}

pub(super) fn check_rank(rank: usize) -> Result<()> {
    if rank > limits::RANK {
        refuse!("the rank is above {}, the limit", limits::RANK);
    }
    Ok(())
}

impl Draft {
    /// What a scheme costs in memory before its products, in coefficients.
    pub const SIZE: usize = 32;

    pub fn new(dims: [usize; 3], coefficients: Coefficients) -> Self {
        Self {
            problem: None,
            ring: None,
            dims,
            coefficients,
            listing: None,
            program: None,
            names: None,
            member: None,
            notes: Vec::new(),
        }
    }

    /// From the rows of U, V and W.
    pub fn from_rows(
        dims: [usize; 3],
        rows: [Vec<Form<Number>>; 3],
        arithmetic: &Arithmetic,
    ) -> Result<Self> {
        let [u, v, w] = rows;
        if v.len() != u.len() || w.len() != u.len() {
            refuse!("the three factors have {}, {} and {} products", u.len(), v.len(), w.len());
        }
        check_rank(u.len())?;
        check_dims(&dims)?;
        let scheme: Scheme<Number> = izip!(u, v, w).map(Into::into).collect();
        let is_symbolic = || scheme.coefficients().any(|value| value.rational().is_none());
        let coefficients =
            match arithmetic.symbol.filter(|&symbol| symbol == Symbol::Constant || is_symbolic()) {
                Some(symbol) => Coefficients::Symbolic(Symbolic { symbol, scheme }),
                None => {
                    let plain = |rows: Product<Number>| rows.map(|form| form.map(Number::plain));
                    Coefficients::Exact(scheme.products.into_iter().map(plain).collect())
                }
            };
        Ok(Self::new(dims, coefficients))
    }

    /// From the sums as the file writes them.
    pub fn from_sides(sides: [Side<Number>; 3], arithmetic: &mut Arithmetic) -> Result<Self> {
        let [a, b, c] = &sides;
        let dims = [a.inputs, b.inputs, c.outputs];
        check_rank(c.inputs)?;
        check_dims(&dims)?;
        let w = Form::transpose(&arithmetic.expand(c)?, c.inputs);
        let rows = [arithmetic.expand(a)?, arithmetic.expand(b)?, w];
        let draft = Self::from_rows(dims, rows, arithmetic)?;
        let plain = |x: Number| match arithmetic.symbol {
            Some(Symbol::Constant) => Some(constant::evaluated(&x)),
            _ => x.rational().cloned(),
        };
        let listing = match sides.map(|side| side.try_map(plain)) {
            [Some(a), Some(b), Some(c)] => Some(Listing([a, b, c])),
            _ => None,
        };
        Ok(Self { listing, ..draft })
    }

    /// As the matrix product that its sizes imply.
    pub fn into_matmul(self) -> Result<Self> {
        let Some(shape) = matrix_shape(self.dims) else {
            let [a, b, c] = self.dims;
            refuse!("no matrix product has operands of {a} and {b} entries and a result of {c}");
        };
        Ok(Self { problem: Some(Problem::new(Kind::Matmul(shape))?), ..self })
    }

    /// As that matrix product, from a format whose third factor is the transpose of C.
    pub fn into_transposed_matmul(self) -> Result<Self> {
        let mut draft = self.into_matmul()?;
        let [n, _, p] = matrix_shape(draft.dims).expect("it was just found");
        draft.coefficients = match draft.coefficients {
            Coefficients::Exact(scheme) => Coefficients::Exact(transposed(scheme, [p, n])),
            Coefficients::Symbolic(Symbolic { symbol, scheme }) => {
                Coefficients::Symbolic(Symbolic { symbol, scheme: transposed(scheme, [p, n]) })
            }
            other => other,
        };
        if let Some(Listing([.., c])) = &mut draft.listing {
            let outputs = c.sums.split_off(c.sums.len() - c.outputs);
            c.sums.extend((0..n * p).map(|at| outputs[at % p * n + at / p].clone()));
        }
        Ok(draft)
    }

    /// Settles the problem and the ring: by the options, else the content, else the file's name.
    pub fn settle(self, file: &str, reading: &Reading) -> Result<Claim> {
        let Self { dims, coefficients, listing, program, names, member, notes, .. } = self;
        let is_integral = || match &coefficients {
            Coefficients::Exact(scheme) => scheme.coefficients().all(Rational::is_int),
            _ => false,
        };
        let named_ring = || file_name::ring(file).filter(|ring| *ring != Ring::Z || is_integral());
        let ring = reading.ring.or(self.ring).or_else(named_ring).unwrap_or(Ring::Q);
        let coefficients = match coefficients {
            Coefficients::Exact(scheme) if ring == Ring::R && self.ring == Some(Ring::R) => {
                Coefficients::Float(scheme.to_floats())
            }
            Coefficients::Float(scheme) if ring != Ring::R => {
                Coefficients::Exact(scheme.map(|&x| Rational::try_from(x).unwrap_or_default()))
            }
            other => other,
        };
        check_denominators(&coefficients)?;
        let named = || file_name::problem(file).filter(|problem| problem.dims() == dims);
        let problem = match reading.problem.clone().or(self.problem).or_else(named) {
            Some(problem) => problem,
            None => implied::problem(dims, ring, &coefficients)?,
        };
        let fits = problem.dims() == dims;
        let (listing, names) = (listing.filter(|_| fits), names.filter(|_| fits));
        Ok(Claim { problem, ring, coefficients, listing, program, names, member, notes })
    }
}

/// The checker clears denominators, so their least common multiple must stay within the limit.
pub(super) fn check_denominators(coefficients: &Coefficients) -> Result<()> {
    let values: Box<dyn Iterator<Item = &Rational>> = match coefficients {
        Coefficients::Exact(scheme) | Coefficients::Mixed(scheme) => {
            Box::new(scheme.coefficients())
        }
        Coefficients::Symbolic(Symbolic { scheme, .. }) => {
            Box::new(scheme.coefficients().flat_map(Number::terms).map(|term| term.1))
        }
        Coefficients::Float(_) => return Ok(()),
    };
    check_common_denominator(values)
}

pub(super) fn check_common_denominator<'a>(
    values: impl Iterator<Item = &'a Rational>,
) -> Result<()> {
    let mut common = UBig::ONE;
    for value in values.filter(|value| !value.is_int()) {
        if !(&common % value.denominator()).is_zero() {
            common = common_denominator([value, &Rational::from_parts(1.into(), common)]);
        }
        if common.bit_len() > limits::NUMBER_BITS {
            refuse!("the common denominator passes {} bits, the limit", limits::NUMBER_BITS);
        }
    }
    Ok(())
}
