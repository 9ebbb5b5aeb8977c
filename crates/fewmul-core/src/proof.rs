//! The exact checker. It shares no code with any search, and only it can make a [`Proven`].

use std::borrow::Cow;
use std::fmt;

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};
use itertools::{Itertools, iproduct};

use crate::form::common_denominator;
use crate::program::{Program, ProgramError};
use crate::{
    Form, Number, Prime, Problem, Rational, Ring, Scheme, Symbol, Symbolic, Term, constant,
};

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
    let scheme = spelled_in(ring, scheme)?;
    let holds = compare(problem.dims(), problem.terms(), ring, &scheme)?.holds(problem)?;
    Ok(Proven { problem: problem.clone(), ring, scheme, holds, program: None })
}

/// A scheme with a root or a named constant that is exact, or one with a border parameter whose
/// limit is the problem. It is no [`Proven`], so no code is written from it.
#[derive(Clone, Debug)]
pub struct ProvenSymbolic(Holds);

impl ProvenSymbolic {
    /// Where it is valid, given that the symbol exists there.
    pub fn holds(&self) -> &Holds {
        &self.0
    }
}

/// Checks the Brent equations for each power of the symbol, exactly, in `ring`.
pub fn prove_symbolic(
    problem: &Problem,
    ring: Ring,
    symbolic: &Symbolic,
) -> Result<ProvenSymbolic, Refutation> {
    let ByPower { dims, terms, scheme } = by_power(problem, symbolic)?;
    let scheme = spelled_in(ring, scheme)?;
    compare(dims, &terms, ring, &scheme)?.holds(problem).map(ProvenSymbolic)
}

/// A rational scheme, and the tensor that it must equal.
pub(crate) struct ByPower<'a> {
    pub dims: [usize; 3],
    pub terms: Cow<'a, [Term]>,
    pub scheme: Scheme,
}

/// The rational scheme whose outputs are the constant terms of the symbolic one's, and then the
/// terms of the root, of each negative power of the border parameter, or of each power of the
/// named constant.
pub(crate) fn by_power<'a>(
    problem: &'a Problem,
    Symbolic { symbol, scheme }: &Symbolic,
) -> Result<ByPower<'a>, Refutation> {
    let dims @ [a_len, b_len, c_len] = problem.dims();
    let terms: Cow<[Term]> = match symbol {
        Symbol::Constant => constant::terms_by_power(problem).ok_or(Refutation::Shape)?.into(),
        _ => problem.terms().into(),
    };
    if !scheme.fits(dims) {
        return Err(Refutation::Shape);
    }
    let split = |form: &Form<Number>| {
        let terms = form.terms().iter().flat_map(|(at, number)| {
            number.terms().map(|(power, weight)| (power, (*at, weight.clone())))
        });
        let parts = terms.into_group_map().into_iter().sorted_by_key(|part| part.0);
        parts.map(|(power, terms)| (power, Form::from_iter(terms))).collect_vec()
    };
    let mut products = Vec::new();
    let mut copies = 1 + terms.iter().map(|term| term.index[2] / c_len).max().unwrap_or(0);
    for [u, v, w] in scheme.products.iter().map(|product| product.each_ref().map(split)) {
        for ((u_power, u), (v_power, v)) in iproduct!(&u, &v) {
            let mut weights = Vec::new();
            for (w_power, w) in &w {
                let (copy, scale) = match (*symbol, u_power + v_power + w_power) {
                    (Symbol::Border, 1..) => continue,
                    (Symbol::Constant, ..0) => return Err(Refutation::Shape),
                    (Symbol::Border | Symbol::Constant, power) => {
                        (power.unsigned_abs(), Rational::ONE)
                    }
                    (Symbol::Root(square), power) => {
                        let scale = Rational::from(square).pow(power.div_euclid(2) as isize);
                        (power.unsigned_abs() % 2, scale)
                    }
                };
                copies = copies.max(copy as usize + 1);
                let shifted =
                    w.terms().iter().map(|(k, x)| (copy as usize * c_len + k, x * &scale));
                weights.extend(shifted);
            }
            products.push([u.clone(), v.clone(), weights.into_iter().collect()]);
        }
    }
    Ok(ByPower { dims: [a_len, b_len, copies * c_len], terms, scheme: Scheme { products } })
}

/// The scheme with its coefficients spelled as in `ring`.
pub(crate) fn spelled_in(ring: Ring, scheme: Scheme) -> Result<Scheme, Refutation> {
    match ring {
        Ring::Q | Ring::R => Ok(scheme),
        _ => scheme.try_map(|value| ring.element(value)).ok_or(Refutation::OutsideRing(ring)),
    }
}

/// How a scheme differs from a tensor with these sizes and terms, in `ring`.
pub(crate) fn compare(
    dims: [usize; 3],
    terms: &[Term],
    ring: Ring,
    scheme: &Scheme,
) -> Result<Comparison, Refutation> {
    if !scheme.fits(dims) {
        return Err(Refutation::Shape);
    }
    let targets = || terms.iter().map(|term| &term.coefficient);
    if targets().any(|value| !value.is_int() && ring.element(value).is_none()) {
        return Err(Refutation::OutsideRing(ring));
    }
    let modulus = if let Ring::Gf(prime) = ring { Some(prime) } else { None };
    let values = |mode| scheme.factor(mode).flat_map(Form::values);
    let [u, v] = [0, 1].map(|mode| common_denominator(values(mode)));
    let w = common_denominator(values(2).chain(targets()));
    let scales = Scales { target: &u * &v * &w, factors: [u, v, w] };
    Ok(check::<i64>(dims, terms, scheme, &scales, modulus)
        .or_else(|| check::<i128>(dims, terms, scheme, &scales, modulus))
        .or_else(|| check::<IBig>(dims, terms, scheme, &scales, modulus))
        .expect("big integers do not overflow"))
}

/// A scheme minus its problem.
pub(crate) struct Comparison {
    /// For each output, what is left in the ring.
    pub excess: Vec<Excess>,
    /// The modulus, if something is left over the rationals.
    only_modulo: Option<Prime>,
    denominator: UBig,
}

/// What a scheme's output has and the problem's has not.
#[derive(Clone, Debug, Default)]
pub(crate) struct Excess {
    /// The number of terms.
    pub count: usize,
    /// The first few: entries of a and b, and their weight.
    pub terms: Vec<([usize; 2], Rational)>,
}

impl Excess {
    const KEPT: usize = 8;
}

impl Comparison {
    fn holds(self, problem: &Problem) -> Result<Holds, Refutation> {
        let wrong = self.excess.iter().positions(|excess| excess.count > 0);
        let wrong = wrong.map(|k| k % problem.dims()[2]).sorted().dedup().collect_vec();
        match self.only_modulo {
            _ if !wrong.is_empty() => Err(Refutation::Wrong(wrong)),
            Some(prime) => Ok(Holds::Modulo(prime)),
            None if self.denominator.is_one() => Ok(Holds::Everywhere),
            None => Ok(Holds::Inverting(small_factors(self.denominator))),
        }
    }
}

/// What clears the denominators of each factor and of the problem, keeping the equations true.
struct Scales {
    factors: [UBig; 3],
    target: UBig,
}

/// Exact numbers whose arithmetic reports an overflow instead of hiding it.
trait Exact: Clone + Default + PartialEq + Into<IBig> {
    fn from_integer(value: IBig) -> Option<Self>;
    fn add_product(&mut self, left: &Self, right: &Self) -> Option<()>;
    fn is_multiple_of(&self, prime: Prime) -> bool;

    fn cleared(value: &Rational, scale: &UBig) -> Option<Self> {
        Self::from_integer(value.numerator() * (scale / value.denominator()))
    }
}

macro_rules! machine_integers {
    ($($type:ty),*) => {$(
        impl Exact for $type {
            fn from_integer(value: IBig) -> Option<Self> {
                value.try_into().ok()
            }

            fn add_product(&mut self, left: &Self, right: &Self) -> Option<()> {
                *self = self.checked_add(left.checked_mul(*right)?)?;
                Some(())
            }

            fn is_multiple_of(&self, prime: Prime) -> bool {
                self.unsigned_abs().is_multiple_of(prime.get().into())
            }
        }
    )*};
}
machine_integers!(i64, i128);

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
    [a_len, b_len, c_len]: [usize; 3],
    terms: &[Term],
    scheme: &Scheme,
    scales: &Scales,
    modulus: Option<Prime>,
) -> Option<Comparison> {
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
    let mut targets = terms.iter().peekable();
    let mut products_using_pair = vec![Vec::new(); b_len];
    let mut sums = vec![C::default(); c_len];
    let mut touched = Vec::new();
    let (mut excess, mut only_modulo) = (vec![Excess::default(); c_len], None);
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
                }
                if touched.len() < c_len {
                    touched.extend(w[product].iter().map(|(k, _)| *k));
                }
            }
            while let Some(term) = targets.next_if(|term| term.index[..2] == [i, j]) {
                let k = term.index[2];
                sums[k].add_product(&minus_one, &C::cleared(&term.coefficient, &scales.target)?)?;
                touched.push(k);
            }
            // A list that has grown this long is incomplete, and no shorter than all the outputs.
            if touched.len() >= c_len {
                touched.splice(.., 0..c_len);
            }
            for k in touched.drain(..) {
                let difference = std::mem::take(&mut sums[k]);
                if difference == C::default() {
                    continue;
                }
                only_modulo = modulus;
                if !modulus.is_some_and(|prime| difference.is_multiple_of(prime)) {
                    excess[k].count += 1;
                    if excess[k].count <= Excess::KEPT {
                        let weight = Rational::from_parts(difference.into(), scales.target.clone());
                        excess[k].terms.push(([i, j], weight));
                    }
                }
            }
        }
    }
    assert!(targets.next().is_none(), "a problem's terms are in order and inside its sizes");
    Some(Comparison { excess, only_modulo, denominator: scales.target.clone() })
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
