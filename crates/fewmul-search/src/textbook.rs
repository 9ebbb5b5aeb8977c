//! Puts a scheme in the form in which people know it, and has it proven.

use dashu_base::Sign;
use fewmul_core::{Form, Problem, Proven, Rational, Ring, Scheme};

/// Normalises the signs, scales and order of `scheme` and proves it, exactly also for ring `r`.
pub fn prove(problem: &Problem, ring: Ring, scheme: &Scheme) -> Option<Proven> {
    let ring = ring.exact();
    let mut tidy = scheme.tidied(ring)?;
    // Replacing x by -x keeps a product of polynomials, and turns Karatsuba's differences into sums.
    if problem.polynomial_lengths().is_some() {
        let mirrored: Scheme =
            tidy.products.iter().map(|product| product.each_ref().map(mirror)).collect();
        tidy = std::cmp::min_by_key(tidy, mirrored.tidied(ring)?, subtractions);
    }
    fewmul_core::prove(problem, ring, tidy).ok()
}

fn mirror(form: &Form) -> Form {
    let term = |(power, value): &(usize, Rational)| {
        (*power, if power % 2 == 1 { -value } else { value.clone() })
    };
    form.terms().iter().map(term).collect()
}

fn subtractions(scheme: &Scheme) -> usize {
    let inputs = scheme.factor(0).chain(scheme.factor(1)).flat_map(Form::values);
    inputs.filter(|value| value.sign() == Sign::Negative).count()
}
