//! The exact checker. It shares no code with any search, and only it can make a [`Proven`].

use std::fmt;

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};
use itertools::Itertools;

use crate::form::common_denominator;
use crate::program::{Program, ProgramError};
use crate::{Prime, Problem, Rational, Ring, Scheme};

/// A scheme that satisfies every Brent equation of its problem, in exact arithmetic.
#[derive(Clone, Debug)]
pub struct Proven {
    problem: Problem,
    ring: Ring,
    scheme: Scheme,
    holds: Holds,
    program: Option<Box<Program>>,
}

impl Proven {
    /// The problem that the scheme solves.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The ring in which it was checked.
    pub fn ring(&self) -> Ring {
        self.ring
    }

    /// The scheme, with its coefficients spelled as in its ring.
    pub fn scheme(&self) -> &Scheme {
        &self.scheme
    }

    /// The number of multiplications.
    pub fn rank(&self) -> usize {
        self.scheme.rank()
    }

    /// Where the scheme is valid as written, which may be more than its ring.
    pub fn holds(&self) -> &Holds {
        &self.holds
    }

    /// The straight-line program that was checked against the scheme, if there is one.
    pub fn program(&self) -> Option<&Program> {
        self.program.as_deref()
    }

    /// Attaches `program`, if it computes exactly this scheme wherever the scheme holds.
    pub fn with_program(self, program: Program) -> Result<Self, ProgramError> {
        program.check(&self)?;
        Ok(Self { program: Some(program.into()), ..self })
    }
}

/// Where a proven scheme is valid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holds {
    /// In every ring.
    Everywhere,
    /// Wherever these numbers, the factors of its denominators, are invertible.
    Inverting(Vec<UBig>),
    /// Modulo this prime, and not over the rationals.
    Modulo(Prime),
}

impl fmt::Display for Holds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Everywhere => f.write_str("in any ring"),
            Self::Modulo(prime) => write!(f, "only modulo {}", prime.get()),
            Self::Inverting(numbers) => match numbers.as_slice() {
                [rest @ .., last] if !rest.is_empty() => {
                    write!(f, "wherever {} and {last} are invertible", rest.iter().format(", "))
                }
                _ => write!(f, "wherever {} is invertible", numbers.iter().format("")),
            },
        }
    }
}

/// Why a scheme was not proven.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refutation {
    /// An index lies outside the problem.
    #[error("the scheme uses more entries than the problem has")]
    Shape,
    /// The scheme or the problem has a coefficient that the ring lacks.
    #[error("a coefficient has a denominator that is not invertible in {}", .0.title())]
    OutsideRing(Ring),
    /// These outputs, in order, differ from the problem's.
    #[error("{} of the outputs are wrong", .0.len())]
    Wrong(Vec<usize>),
}

/// Checks every Brent equation of `problem` for `scheme`, exactly, in `ring`.
pub fn prove(problem: &Problem, ring: Ring, scheme: Scheme) -> Result<Proven, Refutation> {
    if !scheme.fits(problem.dims()) {
        return Err(Refutation::Shape);
    }
    let scheme = match ring {
        Ring::Q | Ring::R => Some(scheme),
        _ if !problem.is_defined_over(ring) => None,
        _ => scheme.try_map(|value| ring.element(value)),
    };
    let scheme = scheme.ok_or(Refutation::OutsideRing(ring))?;
    let modulus = if let Ring::Gf(prime) = ring { Some(prime) } else { None };

    let denominators = [0, 1, 2]
        .map(|mode| common_denominator(scheme.factor(mode).flat_map(|form| form.values())));
    let target_denominator = common_denominator(problem.terms().iter().map(|t| &t.coefficient));
    let [u, v, w] = &denominators;
    let scales = Scales {
        factors: [u.clone(), v.clone(), w * &target_denominator],
        target: u * v * w * &target_denominator,
    };
    let verdict = check::<i64>(problem, &scheme, &scales, modulus)
        .or_else(|| check::<IBig>(problem, &scheme, &scales, modulus))
        .expect("big integers do not overflow");

    let wrong: Vec<usize> = verdict.wrong.iter().positions(|&wrong| wrong).collect();
    if !wrong.is_empty() {
        return Err(Refutation::Wrong(wrong));
    }
    let holds = match modulus {
        Some(prime) if !verdict.holds_over_q => Holds::Modulo(prime),
        _ if scales.target.is_one() => Holds::Everywhere,
        _ => Holds::Inverting(small_factors(scales.target)),
    };
    Ok(Proven { problem: problem.clone(), ring, scheme, holds, program: None })
}

/// What clears the denominators of each factor and of the problem, keeping the equations true.
struct Scales {
    factors: [UBig; 3],
    target: UBig,
}

struct Verdict {
    /// For each output, whether it is wrong in the ring.
    wrong: Vec<bool>,
    holds_over_q: bool,
}

/// Exact numbers whose arithmetic reports an overflow instead of hiding it.
trait Exact: Clone + Default + PartialEq {
    fn from_integer(value: IBig) -> Option<Self>;
    fn add_product(&mut self, left: &Self, right: &Self) -> Option<()>;
    fn is_multiple_of(&self, prime: Prime) -> bool;

    fn cleared(value: &Rational, scale: &UBig) -> Option<Self> {
        Self::from_integer(value.numerator() * (scale / value.denominator()))
    }
}

impl Exact for i64 {
    fn from_integer(value: IBig) -> Option<Self> {
        value.try_into().ok()
    }

    fn add_product(&mut self, left: &Self, right: &Self) -> Option<()> {
        *self = self.checked_add(left.checked_mul(*right)?)?;
        Some(())
    }

    fn is_multiple_of(&self, prime: Prime) -> bool {
        self.unsigned_abs().is_multiple_of(prime.get())
    }
}

impl Exact for IBig {
    fn from_integer(value: IBig) -> Option<Self> {
        Some(value)
    }

    fn add_product(&mut self, left: &Self, right: &Self) -> Option<()> {
        *self += left * right;
        Some(())
    }

    fn is_multiple_of(&self, prime: Prime) -> bool {
        (self % IBig::from(prime.get())).is_zero()
    }
}

/// Sums scheme minus problem, one pair `a[i] * b[j]` at a time. `None` means an overflow.
fn check<C: Exact>(
    problem: &Problem,
    scheme: &Scheme,
    scales: &Scales,
    modulus: Option<Prime>,
) -> Option<Verdict> {
    let [a_len, b_len, c_len] = problem.dims();
    let rows = |mode: usize| -> Option<Vec<Vec<(usize, C)>>> {
        let clear =
            |(at, x): &(usize, Rational)| Some((*at, C::cleared(x, &scales.factors[mode])?));
        scheme.factor(mode).map(|form| form.terms().iter().map(clear).collect()).collect()
    };
    let (v, w) = (rows(1)?, rows(2)?);
    let mut products_using_a = vec![Vec::new(); a_len];
    for (product, row) in rows(0)?.into_iter().enumerate() {
        for (i, value) in row {
            products_using_a[i].push((product, value));
        }
    }

    let minus_one = C::from_integer(IBig::NEG_ONE)?;
    let mut targets = problem.terms().iter().peekable();
    let mut products_using_pair = vec![Vec::new(); b_len];
    let mut sums = vec![C::default(); c_len];
    let mut touched = Vec::new();
    let mut verdict = Verdict { wrong: vec![false; c_len], holds_over_q: true };
    for (i, products) in products_using_a.iter().enumerate() {
        for (product, u_value) in products {
            for (j, v_value) in &v[*product] {
                let mut weight = C::default();
                weight.add_product(u_value, v_value)?;
                products_using_pair[*j].push((*product, weight));
            }
        }
        for (j, products) in products_using_pair.iter_mut().enumerate() {
            for (product, weight) in products.drain(..) {
                for (k, w_value) in &w[product] {
                    sums[*k].add_product(&weight, w_value)?;
                    touched.push(*k);
                }
            }
            while let Some(term) = targets.next_if(|term| term.index[..2] == [i, j]) {
                let k = term.index[2];
                sums[k].add_product(&minus_one, &C::cleared(&term.coefficient, &scales.target)?)?;
                touched.push(k);
            }
            for k in touched.drain(..) {
                let difference = std::mem::take(&mut sums[k]);
                if difference != C::default() {
                    verdict.holds_over_q = false;
                    verdict.wrong[k] |= !modulus.is_some_and(|p| difference.is_multiple_of(p));
                }
            }
        }
    }
    assert!(targets.next().is_none(), "a problem's terms are in order and inside its sizes");
    Some(verdict)
}

/// The primes below 2^16 that divide `number`, and then whatever is left of it.
fn small_factors(mut number: UBig) -> Vec<UBig> {
    let mut factors = Vec::new();
    for divisor in (2..1u32 << 16).map(UBig::from) {
        if number.bit_len() <= 1 {
            return factors;
        }
        if number.remove(&divisor).is_some_and(|power| power > 0) {
            factors.push(divisor);
        }
    }
    factors.extend((!number.is_one()).then_some(number));
    factors
}
