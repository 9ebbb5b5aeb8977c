//! Evaluation and interpolation: Toom-Cook at points and, in a field with too few of them, Chinese
//! remainders at repeated points and at irreducible polynomials.

use fewmul_core::linear::Span;
use fewmul_core::polynomial::{Polynomials, degree};
use fewmul_core::{Form, Problem, Rational, Ring, Scheme};
use itertools::{Itertools, iproduct};

use super::{Builder, Built, SHORT};

/// The highest degree of a modulus at one place, unless the field has too few of those.
const LOCAL_DEGREE: u32 = 5;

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

    /// The polynomial that vanishes at the place's power, or 1 for infinity.
    fn modulus(&self, field: Polynomials, power: usize) -> Form {
        let Self::Finite(base) = self else { return Form::unit(0) };
        (0..power).fold(Form::unit(0), |all, _| field.multiply(&all, base))
    }

    /// The modulus in which the place's power is multiplied. All points share one.
    fn local_modulus(&self, field: Polynomials, power: usize) -> Form {
        if self.degree() > 1 { self.modulus(field, power) } else { Form::unit(power) }
    }

    /// The image at the place's power of each of a polynomial's `len` terms.
    fn powers(&self, field: Polynomials, power: usize, len: usize) -> Vec<Form> {
        let local = self.local_modulus(field, power);
        let x = match self {
            Self::Infinity => {
                let term = |below| if below < power { Form::unit(below) } else { Form::default() };
                return (0..len).rev().map(term).collect();
            }
            // At the point c, the local variable is x - c.
            Self::Finite(base) if degree(base) == 1 => {
                field.add(&Form::unit(1).scaled(&2.into()), -1, base)
            }
            Self::Finite(_) => Form::unit(1),
        };
        let next = |power: &Form| Some(field.multiply_mod(power, &x, &local));
        std::iter::successors(Some(Form::unit(0)), next).take(len).collect()
    }
}

/// The product from its images at these powers of places, whose degrees add up to its length.
pub fn recombined(builder: &mut Builder, places: &[(Place, usize)], dims: [usize; 3]) -> Scheme {
    let field = Polynomials::over(builder.ring);
    let moduli = places.iter().map(|(place, power)| place.modulus(field, *power)).collect_vec();
    let whole = moduli.iter().fold(Form::unit(0), |all, next| field.multiply(&all, next));
    let mut products = Vec::new();
    for ((place, power), modulus) in places.iter().zip(&moduli) {
        let powers = dims.map(|len| place.powers(field, *power, len));
        // These vanish at every other place, and their sums take every value at this one.
        let (others, len) = (field.divide(&whole, modulus).0, power * place.degree());
        let multiples = (0..len).map(|k| others.reindexed(|at| Some(at + k))).collect_vec();
        let mut values = Span::new(builder.ring);
        multiples.iter().for_each(|multiple| _ = values.insert(&multiple.substituted(&powers[2])));
        let unit = |k| values.express(&Form::unit(k)).expect("the places are coprime");
        let mut units =
            (0..len).map(|k| field.reduced(&unit(k).substituted(&multiples))).collect_vec();
        // As a problem, the product modulo a long polynomial is dense and may pass the limits.
        let inner = if place.degree() > SHORT {
            let terms = place.powers(field, *power, 2 * len - 1);
            units = terms.iter().map(|term| field.reduced(&term.substituted(&units))).collect();
            builder.polynomial([len; 2])
        } else {
            builder.modular(place.local_modulus(field, *power))
        };
        let images = [Form::transpose(&powers[0], len), Form::transpose(&powers[1], len), units];
        let outer =
            |inner: &[Form; 3]| [0, 1, 2].map(|mode| inner[mode].substituted(&images[mode]));
        products.extend(inner.scheme.products.iter().map(outer));
    }
    Scheme { products }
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
    let count = match ring {
        // Interpolation at a fourth point would have to divide.
        Ring::Z => 3,
        Ring::Gf(prime) => prime.get().saturating_add(1).min(most as u64) as usize,
        Ring::Q | Ring::R => most,
    };
    [Place::Infinity].into_iter().chain(roots).take(count).collect()
}

/// The product of polynomials from its images at the cheapest set of places that determine it.
pub fn interpolated(builder: &mut Builder, problem: &Problem) -> Option<Built> {
    let [a_len, b_len, needed] = problem.dims();
    if !builder.interpolates([a_len, b_len]) {
        return None;
    }
    let (field, mut places) = (Polynomials::over(builder.ring), points(builder.ring, needed));
    let mut highest = 1;
    if let Ring::Gf(prime) = builder.ring
        && places.len() < needed
    {
        // The degrees of the places up to degree d add up to more than p^d.
        let enough = (needed as u64).ilog(prime.get()) + 1;
        highest = (LOCAL_DEGREE.max(enough) as usize).min(a_len.min(b_len) - 1);
        for degree in 2..=highest.min(enough as usize + 1) {
            let first = prime.get().pow(degree as u32);
            let monic = (first..2 * first).map(|number| field.numbered(number));
            let irreducible = monic.filter(|candidate| field.is_irreducible(candidate));
            places.extend(irreducible.take(needed / degree).map(Place::Finite));
        }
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
                if let Some(slot) = cheapest.get_mut(reached + power * place.degree())
                    && slot.as_ref().is_none_or(|(least, _)| spent + cost < *least)
                {
                    *slot = Some((spent + cost, [&chosen[..], &[(number, power)]].concat()));
                }
            }
        }
    }
    let (rank, chosen) = cheapest.pop()??;
    let chosen =
        chosen.iter().map(|&(number, power)| (places[number].clone(), power)).collect_vec();
    let origin = match rank == needed {
        true => format!("evaluation at {needed} points and interpolation"),
        false => format!("Chinese remainders at {} places", chosen.len()),
    };
    Some(Built::new(recombined(builder, &chosen, problem.dims()), origin))
}
