//! Products modulo a polynomial.

use fewmul_core::polynomial::{Polynomials, degree};
use fewmul_core::problem::Modulus;
use fewmul_core::{Form, Problem, Scheme};
use itertools::Itertools;

use super::places::{self, Place};
use super::{Builder, Built, SHORT, tower};

pub fn constructions(builder: &mut Builder, problem: &Problem, modulus: &Modulus) -> Vec<Built> {
    let len = modulus.degree();
    let polynomial = Polynomials::over(builder.ring).reduced(modulus.polynomial());
    let factored = by_factors(builder, &polynomial);
    // In a field with enough points nothing else comes as low, and the rest is dear to build.
    if len > SHORT && factored.as_ref().is_some_and(|built| built.scheme.rank() < 2 * len - 1) {
        return factored.into_iter().collect();
    }
    // These win a tie: copies of one scheme share factors, and so flips often shorten them.
    let mut built =
        [false, true].into_iter().flat_map(|trims| by_power(builder, modulus, trims)).collect_vec();
    built.push(reduced(builder, modulus));
    built.extend(factored);
    if (2..=SHORT).contains(&len) {
        built.extend(tower::constructions(builder, problem, &polynomial));
    }
    built
}

fn reduced(builder: &mut Builder, modulus: &Modulus) -> Built {
    let product = builder.polynomial([modulus.degree(); 2]);
    let origin = format!("reducing a product of polynomials ({})", product.origin);
    Built::new(folded(&product.scheme, modulus), origin)
}

/// The scheme with its outputs' high terms folded back.
fn folded(product: &Scheme, modulus: &Modulus) -> Scheme {
    let powers =
        (0..2 * modulus.degree() - 1).map(|power| modulus.power(power).clone()).collect_vec();
    product
        .products
        .iter()
        .map(|[u, v, w]| [u.clone(), v.clone(), w.substituted(&powers)])
        .collect()
}

/// Modulo `g(x^k)`, a product of polynomials of k terms, each of which is a polynomial modulo g.
/// Modulo any power of x, k is 2. If `trims`, those products then stop where the outputs do.
fn by_power(builder: &mut Builder, modulus: &Modulus, trims: bool) -> Option<Built> {
    let (polynomial, len) = (modulus.polynomial(), modulus.degree());
    let is_power = polynomial.len() == 1;
    let divides = |k: &usize| polynomial.terms().iter().all(|(power, _)| power % k == 0);
    let k = (2..len).find(|k| is_power || divides(k)).filter(|_| is_power || !trims)?;
    let mut products = Vec::new();
    for low in &builder.polynomial([k; 2]).scheme.products {
        let unused = if trims { low[2].terms()[0].0 } else { 0 };
        let inner =
            builder.modular(polynomial.reindexed(|power| Some((power - unused).div_ceil(k))));
        products.extend(inner.scheme.products.iter().map(|high| {
            [0, 1, 2].map(|mode| {
                let terms = low[mode].outer_product(&high[mode], |i, j| i + k * j);
                terms.filter(|(power, _)| mode == 2 || *power < len).collect()
            })
        }));
    }
    let origin = format!("splitting the powers of x modulo {k}");
    Some(Built::new(folded(&Scheme { products }, modulus), origin))
}

/// One product modulo each coprime factor.
fn by_factors(builder: &mut Builder, modulus: &Form) -> Option<Built> {
    let (field, len) = (Polynomials::over(builder.ring), degree(modulus));
    if len < 2 || !builder.interpolates([len; 2]) {
        return None;
    }
    let factors = field.coprime_factors(modulus);
    let points = places::points(builder.ring, SHORT);
    // A power of x - c is a power of x after a shift.
    let as_place = |factor: &Form| {
        let is_root = |place: &&Place| match place {
            Place::Finite(linear) => {
                field.power_mod(linear, degree(factor) as u64, factor).is_empty()
            }
            Place::Infinity => false,
        };
        let point = points.iter().find(is_root).cloned();
        point.map_or((Place::Finite(factor.clone()), 1), |point| (point, degree(factor)))
    };
    let places = factors.iter().map(as_place).collect_vec();
    let is_progress = factors.len() > 1 || (places[0].1 > 1 && modulus.len() > 1);
    let in_ring = |factor: &Form| factor.in_ring(builder.ring).is_some();
    if !is_progress || !factors.iter().all(in_ring) {
        return None;
    }
    let degrees = factors.iter().map(degree).sorted().dedup_with_count();
    let degrees = degrees.map(|(count, degree)| format!("{count} of degree {degree}")).join(", ");
    let origin = format!("Chinese remainders for the modulus's factors ({degrees})");
    Some(Built::new(places::recombined(builder, &places, [len; 3]), origin))
}
