//! Problems: the bilinear maps to be computed.

mod families;
mod modulus;
mod named;
mod spec;
mod tensors;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use itertools::Itertools;

pub(crate) use families::{families, matrix_shape};
pub use modulus::Modulus;
pub use named::{Fold, NamedModulus};
pub use spec::SYNTAX;

use crate::equivalent::Equivalent;
use crate::{Form, Rational, Ring, limits};

/// A bilinear map `c[k] = sum T[i][j][k] a[i] b[j]`. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Problem(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    kind: Kind,
    dims: [usize; 3],
    /// Built on first use, so that a problem too large for a method is refused at no cost.
    terms: OnceLock<Vec<Term>>,
    /// Kept for each ring, since the search, the records and the bounds all ask for it.
    simplest: Mutex<HashMap<Ring, Option<Equivalent>>>,
}

/// One nonzero coefficient of a problem's tensor.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Term {
    /// The entries `[i, j, k]` of a, b and c.
    pub index: [usize; 3],
    /// The weight of `a[i] * b[j]` in `c[k]`.
    pub coefficient: Rational,
}

/// The families of problems.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// An n x m matrix times an m x p one, each flattened row by row.
    Matmul([usize; 3]),
    /// Polynomials with these numbers of terms, constant term first.
    Poly([usize; 2]),
    /// Integers with these numbers of limbs, lowest first, before carries.
    Int([usize; 2]),
    /// Polynomials modulo a monic one.
    Mod(Modulus),
    /// The same with a named constant. The tensor is that of the whole product, before reduction.
    NamedMod(NamedModulus),
    /// Complex numbers.
    Complex,
    /// Quaternions.
    Quaternion,
    /// Octonions, as pairs of quaternions by the Cayley-Dickson construction.
    Octonion,
    /// `c[i] = sum a[i + j] b[j]`.
    Fir {
        /// The number of outputs.
        outputs: usize,
        /// The length of the filter b.
        taps: usize,
    },
    /// A user's own map.
    Custom(CustomMap),
}

/// A user's own map, with its names.
#[derive(Clone, Debug, PartialEq)]
pub struct CustomMap {
    names: [Vec<String>; 3],
    terms: Vec<Term>,
}

/// Why there is no such problem.
#[derive(Debug, thiserror::Error)]
pub enum ProblemError {
    /// The family's name is unknown.
    #[error("unknown problem `{text}`; {advice}")]
    Unknown {
        /// What was typed.
        text: String,
        /// The nearest name, or the list of them.
        advice: String,
    },
    /// The family is known and the rest is not.
    #[error("cannot read the problem `{text}`: {reason}")]
    Malformed {
        /// What was typed.
        text: String,
        /// What is wrong with it.
        reason: String,
    },
    /// A size is zero.
    #[error("a problem's sizes must be at least 1")]
    Empty,
    /// An operand or the result is past [`limits::ENTRIES`].
    #[error("an operand or the result has more than {} entries, the limit", limits::ENTRIES)]
    TooManyEntries,
    /// The tensor is past [`limits::TERMS`].
    #[error("the problem has more than {} nonzero terms, the limit", limits::TERMS)]
    TooManyTerms,
    /// A term's index has no name.
    #[error("the term {0:?} refers to an entry that has no name")]
    TermOutside([usize; 3]),
    /// A name is repeated or cannot be printed in a formula.
    #[error("the name {0:?} is empty, is used twice, or holds a control character")]
    BadName(String),
}

/// Refuses a number of entries that is zero or past the limit.
pub(crate) fn check_dims(dims: &[usize]) -> Result<(), ProblemError> {
    if dims.contains(&0) {
        Err(ProblemError::Empty)
    } else if dims.iter().any(|&len| len > limits::ENTRIES) {
        Err(ProblemError::TooManyEntries)
    } else {
        Ok(())
    }
}

impl Problem {
    /// The problem of this kind, if it is within the limits.
    pub fn new(kind: Kind) -> Result<Self, ProblemError> {
        let (dims, terms) = tensors::sizes(&kind);
        check_dims(&dims)?;
        if terms > limits::TERMS {
            return Err(ProblemError::TooManyTerms);
        }
        Ok(Self(Arc::new(Inner { kind, dims, terms: OnceLock::new(), simplest: Mutex::default() })))
    }

    /// A user's own map, from the names of a, b and c and its terms. Repeated terms are summed.
    pub fn custom(names: [Vec<String>; 3], mut terms: Vec<Term>) -> Result<Self, ProblemError> {
        let all_names = || names.iter().flatten();
        let unprintable = |name: &&String| name.is_empty() || name.contains(char::is_control);
        if let Some(name) = all_names().duplicates().chain(all_names().filter(unprintable)).next() {
            return Err(ProblemError::BadName(name.clone()));
        }
        let outside = |term: &&Term| (0..3).any(|mode| term.index[mode] >= names[mode].len());
        if let Some(term) = terms.iter().find(outside) {
            return Err(ProblemError::TermOutside(term.index));
        }
        terms.sort_by_key(|term| term.index);
        let sum = |same: &[Term]| Term {
            index: same[0].index,
            coefficient: same.iter().fold(Rational::ZERO, |sum, term| sum + &term.coefficient),
        };
        let sums = terms.chunk_by(|left, right| left.index == right.index).map(sum);
        let terms = sums.filter(|term| !term.coefficient.is_zero()).collect();
        Self::new(Kind::Custom(CustomMap { names, terms }))
    }

    /// The family and its parameters.
    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    /// The numbers of entries of a, b and c.
    pub fn dims(&self) -> [usize; 3] {
        self.0.dims
    }

    /// `[n, m, p]`, for a matrix product.
    pub fn matrix_shape(&self) -> Option<[usize; 3]> {
        if let Kind::Matmul(shape) = self.kind() { Some(*shape) } else { None }
    }

    /// The numbers of terms of a and b, if the tensor is that of a whole product of polynomials.
    pub fn polynomial_lengths(&self) -> Option<[usize; 2]> {
        match self.kind() {
            Kind::Poly(lengths) | Kind::Int(lengths) => Some(*lengths),
            Kind::NamedMod(modulus) => Some([modulus.degree(); 2]),
            _ => None,
        }
    }

    /// The tensor's nonzero coefficients, in order of index.
    pub fn terms(&self) -> &[Term] {
        match self.kind() {
            Kind::Custom(map) => &map.terms,
            kind => self.0.terms.get_or_init(|| tensors::terms(kind)),
        }
    }

    /// The terms, grouped by the pair `a[i] * b[j]` that they weigh.
    pub(crate) fn terms_by_pair(&self) -> impl Iterator<Item = &[Term]> {
        self.terms().chunk_by(|left, right| left.index[..2] == right.index[..2])
    }

    /// The number of multiplications in the direct formula.
    pub fn schoolbook_rank(&self) -> usize {
        match self.kind() {
            // Counted without building the tensor, so that a large one can be refused at once.
            kind @ (Kind::Matmul(_) | Kind::Poly(_) | Kind::Int(_) | Kind::Fir { .. }) => {
                tensors::sizes(kind).1
            }
            _ => self.terms_by_pair().count(),
        }
    }

    /// For each entry of a, b or c (`mode` 0, 1 or 2), its matrix of coefficients, row by row.
    pub(crate) fn slices(&self, mode: usize) -> Vec<Form> {
        let [row, column] = [[1, 2], [0, 2], [0, 1]][mode];
        let mut slices = vec![Vec::new(); self.dims()[mode]];
        for Term { index, coefficient } in self.terms() {
            let place = index[row] * self.dims()[column] + index[column];
            slices[index[mode]].push((place, coefficient.clone()));
        }
        slices.into_iter().map(Form::from_iter).collect()
    }

    /// Whether all the problem's coefficients lie in `ring`.
    pub fn is_defined_over(&self, ring: Ring) -> bool {
        let mut values = self.terms().iter().map(|term| &term.coefficient);
        values.all(|value| value.is_int() || ring.element(value).is_some())
    }

    /// The names of the entries of a, b and c.
    pub fn names(&self) -> [Vec<String>; 3] {
        [0, 1, 2].map(|mode| {
            let is_unreduced = matches!(self.kind(), Kind::NamedMod(_));
            let letter = ['a', 'b', if is_unreduced { 'p' } else { 'c' }][mode];
            match self.kind() {
                Kind::Custom(map) => map.names[mode].clone(),
                &Kind::Matmul(shape @ [n, m, p]) => {
                    let [rows, columns] = [[n, m], [m, p], [n, p]][mode];
                    let gap = if shape.iter().any(|&side| side > 9) { "_" } else { "" };
                    let places = (1..=rows).cartesian_product(1..=columns);
                    places.map(|(row, column)| format!("{letter}{row}{gap}{column}")).collect()
                }
                _ => (0..self.dims()[mode]).map(|entry| format!("{letter}{entry}")).collect(),
            }
        })
    }

    /// `a0`, `a1` and so on, for operands and a result of these sizes.
    pub(crate) fn numbered_names(dims: [usize; 3]) -> [Vec<String>; 3] {
        [0, 1, 2].map(|mode| {
            (0..dims[mode]).map(|at| format!("{}{at}", ['a', 'b', 'c'][mode])).collect()
        })
    }

    /// The simplest equivalent in `ring`, for which `find` is called only the first time.
    pub(crate) fn simplest_or(
        &self,
        ring: Ring,
        find: impl FnOnce() -> Option<Equivalent>,
    ) -> Option<Equivalent> {
        let mut found = self.0.simplest.lock().unwrap_or_else(PoisonError::into_inner);
        found.entry(ring).or_insert_with(find).clone()
    }

    /// Whether the two compute the same map, whatever their names.
    pub fn is_same_map(&self, other: &Self) -> bool {
        self.dims() == other.dims() && self.terms() == other.terms()
    }
}

impl PartialEq for Problem {
    fn eq(&self, other: &Self) -> bool {
        self.kind() == other.kind()
    }
}
