//! Towers of finite fields. Over a subfield K, an element is a short polynomial, and K has more
//! points to evaluate it at than the prime field has.

use fewmul_core::linear::Span;
use fewmul_core::polynomial::{Polynomials, degree};
use fewmul_core::{Form, Problem, Rational, Ring};
use itertools::{Itertools, iproduct};

use super::{Builder, Built};

/// Elements tried in the search for one that generates the subfield.
const GENERATOR_TRIALS: u64 = 256;

/// One scheme for each proper subfield, if the modulus gives a field.
pub fn constructions(builder: &mut Builder, problem: &Problem, modulus: &Form) -> Vec<Built> {
    let (field, len) = (Polynomials::over(builder.ring), degree(modulus));
    let Ring::Gf(prime) = builder.ring else { return Vec::new() };
    // With enough points in the prime field, plain interpolation is already optimal.
    if prime.get() >= 2 * len as u64 - 2 || !field.is_irreducible(modulus) {
        return Vec::new();
    }
    let build = |subdegree| {
        let tower = Tower::new(builder.ring, prime.get(), modulus, subdegree)?;
        let inner = builder.modular(tower.minimal.clone());
        let multiply = |weights: &Vec<Form>| {
            let image = tower.image(weights);
            Builder::on_images(&inner.scheme, [&image, &image])
        };
        let products = tower.evaluations()?.iter().flat_map(multiply).collect();
        builder.solved(problem, products, format!("a tower over GF({}^{subdegree})", prime.get()))
    };
    (2..len).filter(|&subdegree| len.is_multiple_of(subdegree)).filter_map(build).collect()
}

/// The field as polynomials in x of `height` terms over K, whose elements are polynomials in a
/// generator modulo `minimal`.
struct Tower {
    field: Polynomials,
    minimal: Form,
    subfield_size: u64,
    height: usize,
    /// For each power of x below the field's degree, its coefficients in K.
    digits: Vec<Vec<Form>>,
}

impl Tower {
    fn new(ring: Ring, prime: u64, modulus: &Form, subdegree: usize) -> Option<Self> {
        let (field, len) = (Polynomials::over(ring), degree(modulus));
        let (height, subfield_size) = (len / subdegree, prime.checked_pow(subdegree as u32)?);
        let times = |left: &Form, right: &Form| field.multiply_mod(left, right, modulus);
        (prime..prime + GENERATOR_TRIALS).find_map(|number| {
            // The norm of any element lies in K.
            let conjugates = std::iter::successors(Some(field.numbered(number)), |element| {
                Some(field.power_mod(element, subfield_size, modulus))
            });
            let generator =
                conjugates.take(height).fold(Form::unit(0), |norm, next| times(&norm, &next));
            let powers = (0..=subdegree)
                .map(|k| field.power_mod(&generator, k as u64, modulus))
                .collect_vec();
            let mut basis = Span::new(ring);
            let mut elements = iproduct!(0..height, &powers[..subdegree]);
            elements.all(|(j, power)| basis.insert(&times(&Form::unit(j), power))).then_some(())?;

            let minimal =
                field.add(&Form::unit(subdegree), -1, &basis.express(&powers[subdegree])?);
            let digits_of = |i: usize| {
                let all = basis.express(&Form::unit(i))?;
                Some(
                    (0..height)
                        .map(|j| {
                            all.reindexed(|at| (at / subdegree == j).then_some(at % subdegree))
                        })
                        .collect(),
                )
            };
            let digits = (0..len).map(digits_of).collect::<Option<_>>()?;
            Some(Self { field, minimal, subfield_size, height, digits })
        })
    }

    fn times(&self, left: &Form, right: &Form) -> Form {
        self.field.multiply_mod(left, right, &self.minimal)
    }

    /// The coordinates in K of an operand's digits summed with `weights`, as forms in its entries.
    fn image(&self, weights: &[Form]) -> Vec<Form> {
        let weighted = |digits: &Vec<Form>| {
            let terms = digits.iter().zip(weights).map(|(digit, weight)| self.times(digit, weight));
            terms.fold(Form::default(), |sum, term| self.field.add(&sum, 1, &term))
        };
        Form::transpose(&self.digits.iter().map(weighted).collect_vec(), degree(&self.minimal))
    }

    /// The weights of each multiplication in K: one at each point, and if those are too few, three
    /// at each of some irreducible quadratics.
    fn evaluations(&self) -> Option<Vec<Vec<Form>>> {
        let (one, zero, needed) = (Form::unit(0), Form::default(), 2 * self.height - 1);
        let quadratics = needed.saturating_sub(self.subfield_size as usize + 1).div_ceil(2);
        let elements = || (0..self.subfield_size).map(|number| self.field.numbered(number));
        let at_point = |point: Form| {
            let powers =
                std::iter::successors(Some(one.clone()), |power| Some(self.times(power, &point)));
            powers.take(self.height).collect_vec()
        };
        let at_infinity = at_point(zero.clone()).into_iter().rev().collect();
        let points = [at_infinity].into_iter().chain(elements().map(at_point));
        let mut evaluations = points.take(needed - 2 * quadratics).collect_vec();

        // Modulo y^2 - s y - t, the remainder (low, high) of a power of y steps as below.
        let step = |(low, high): &(Form, Form), s: &Form, t: &Form| {
            (self.times(high, t), self.field.add(low, 1, &self.times(high, s)))
        };
        let has_no_root = |(s, t): &(Form, Form)| {
            elements().all(|y| self.times(&y, &self.field.add(&y, Rational::NEG_ONE, s)) != *t)
        };
        let pairs = elements().flat_map(|s| elements().map(move |t| (s.clone(), t)));
        for (s, t) in pairs.filter(has_no_root).take(quadratics) {
            let powers = std::iter::successors(Some((one.clone(), zero.clone())), |power| {
                Some(step(power, &s, &t))
            });
            let (low, high): (Vec<_>, Vec<_>) = powers.take(self.height).unzip();
            let sum =
                low.iter().zip(&high).map(|(low, high)| self.field.add(low, 1, high)).collect();
            evaluations.extend([low, high, sum]);
        }
        (evaluations.len() == needed + quadratics).then_some(evaluations)
    }
}
