//! Puts a scheme in the form in which people know it, and has it proven.

use dashu_base::Sign;
use fewmul_core::{Form, Holds, Problem, Proven, Rational, Ring, Scheme};

/// Modulo a larger prime, a fraction is easier to read and to price than its residue.
const SMALL_PRIME: u64 = 256;

/// Normalises the signs, scales and order of `scheme` and proves it, exactly also for ring `r`.
/// For a large prime, a scheme that holds over Q keeps its fractions.
pub fn prove(problem: &Problem, ring: Ring, scheme: &Scheme) -> Option<Proven> {
    let proven = prove_in(problem, ring.exact(), scheme)?;
    let has_more_than_residues =
        || scheme.coefficients().any(|x| ring.element(x).as_ref() != Some(x));
    match proven.holds() {
        modulo @ Holds::Modulo(prime) if prime.get() > SMALL_PRIME && has_more_than_residues() => {
            let rational = prove_in(problem, Ring::Q, scheme);
            rational.filter(|rational| rational.holds().covers(modulo)).or(Some(proven))
        }
        _ => Some(proven),
    }
}

fn prove_in(problem: &Problem, ring: Ring, scheme: &Scheme) -> Option<Proven> {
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
