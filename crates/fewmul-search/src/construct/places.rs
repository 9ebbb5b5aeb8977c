//! Evaluation and interpolation: Toom-Cook at points and, in a field with too few of them, Chinese
//! remainders at repeated points and at irreducible polynomials.

use fewmul_core::polynomial::{Polynomials, degree};
use fewmul_core::{Form, Problem, Rational, Ring};
use itertools::{Itertools, iproduct};

use super::{Builder, Built, ELIMINATION_ENTRIES};

/// The highest degree of a modulus at one place.
const LOCAL_DEGREE: usize = 5;
/// The most candidates tested for irreducibility in each degree.
const CANDIDATES: u64 = 64;

/// Where a polynomial can be evaluated.
#[derive(Clone)]
pub enum Place {
    /// At its leading coefficients.
    Infinity,
    /// Modulo this monic irreducible polynomial.
    Finite(Form),
}

impl Place {
    fn degree(&self) -> usize {
        if let Self::Finite(polynomial) = self { degree(polynomial) } else { 1 }
    }

    /// The modulus in which the place's power is multiplied. All points share one.
    fn local_modulus(&self, field: Polynomials, power: usize) -> Form {
        match self {
            Self::Finite(base) if degree(base) > 1 => {
                (0..power).fold(Form::unit(0), |all, _| field.multiply(&all, base))
            }
            _ => Form::unit(power),
        }
    }

    /// The coordinates, as forms in an operand's `len` terms, of its image at the place's power.
    fn image(&self, field: Polynomials, power: usize, len: usize) -> Vec<Form> {
        let local = self.local_modulus(field, power);
        let x = match self {
            Self::Infinity => {
                let term =
                    |below: usize| len.checked_sub(below + 1).map(Form::unit).unwrap_or_default();
                return (0..power).map(term).collect();
            }
            // At the point c, the local variable is x - c.
            Self::Finite(base) if degree(base) == 1 => {
                field.add(&Form::unit(1).scaled(&2.into()), -1, base)
            }
            Self::Finite(_) => Form::unit(1),
        };
        powers_modulo(field, &x, &local, len)
    }

    /// The products that multiply two operands at the place's power.
    pub fn products(
        &self,
        builder: &mut Builder,
        power: usize,
        lengths: [usize; 2],
    ) -> Vec<[Form; 2]> {
        let field = Polynomials::over(builder.ring);
        let inner = builder.modular(self.local_modulus(field, power));
        let [a, b] = lengths.map(|len| self.image(field, power, len));
        Builder::on_images(&inner.scheme, [&a, &b])
    }
}

/// The coordinates of `sum a[i] x^i` modulo `modulus`, as forms in the `len` entries of a.
fn powers_modulo(field: Polynomials, x: &Form, modulus: &Form, len: usize) -> Vec<Form> {
    let powers = std::iter::successors(Some(Form::unit(0)), |power| {
        Some(field.multiply_mod(power, x, modulus))
    });
    Form::transpose(&powers.take(len).collect_vec(), degree(modulus))
}

/// The points of the ring with the smallest coefficients first: infinity, 0, 1, -1, 2, -2, 1/2...
pub fn points(ring: Ring, most: usize) -> Vec<Place> {
    let fractions = (1..=most as i64).flat_map(|height| {
        let pairs = (1..=height).flat_map(move |lower| [(height, lower), (lower, height)]);
        iproduct!(pairs, [1, -1])
            .map(|((top, bottom), sign)| Rational::from(sign * top) / Rational::from(bottom))
    });
    let values =
        [Rational::ZERO].into_iter().chain(fractions).filter_map(|value| ring.element(&value));
    let roots = values.unique().map(|root| Place::Finite(Form::from_dense([-root, Rational::ONE])));
    // Over Z, interpolation at a fourth point would have to divide.
    [Place::Infinity]
        .into_iter()
        .chain(roots)
        .take(if ring == Ring::Z { 3 } else { most })
        .collect()
}

/// The product of polynomials from its images at the cheapest set of places that determine it.
pub fn interpolated(builder: &mut Builder, problem: &Problem) -> Option<Built> {
    let [a_len, b_len, needed] = problem.dims();
    if a_len.max(b_len) > ELIMINATION_ENTRIES {
        return None;
    }
    let (field, mut places) = (Polynomials::over(builder.ring), points(builder.ring, needed));
    let mut highest = 1;
    if let Ring::Gf(prime) = builder.ring
        && places.len() < needed
    {
        highest = LOCAL_DEGREE.min(a_len.min(b_len) - 1);
        let monic = |power| {
            (0..CANDIDATES.min(prime.get().pow(power))).map(move |low| prime.get().pow(power) + low)
        };
        let candidates = (2..=highest as u32).flat_map(monic).map(|number| field.numbered(number));
        places.extend(
            candidates
                .filter(|candidate| field.is_irreducible(candidate))
                .take(needed)
                .map(Place::Finite),
        );
    }

    // A knapsack: for each total degree, the least cost and the power of each place so far.
    let mut cheapest = vec![None; needed + 1];
    cheapest[0] = Some((0, Vec::new()));
    for (number, place) in places.iter().enumerate() {
        let before = cheapest.clone();
        for power in 1..=highest / place.degree() {
            let cost = builder.modular(place.local_modulus(field, power)).scheme.rank();
            for (reached, (spent, chosen)) in
                before.iter().enumerate().filter_map(|(at, x)| Some((at, x.as_ref()?)))
            {
                let slot = &mut cheapest[needed.min(reached + power * place.degree())];
                if slot.as_ref().is_none_or(|(least, _)| spent + cost < *least) {
                    *slot = Some((spent + cost, [&chosen[..], &[(number, power)]].concat()));
                }
            }
        }
    }
    let (rank, chosen) = cheapest.pop()??;
    let products = chosen
        .iter()
        .flat_map(|&(number, power)| places[number].products(builder, power, [a_len, b_len]));
    let products = products.collect();
    let origin = match rank == needed {
        true => format!("evaluation at {needed} points and interpolation"),
        false => format!("Chinese remainders at {} places", chosen.len()),
    };
    builder.solved(problem, products, origin)
}
