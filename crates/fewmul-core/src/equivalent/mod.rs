//! A user's map as a smaller or a built-in one of the same rank, and the way back.
//!
//! ```
//! use fewmul_core::formats::Source;
//! use fewmul_core::{Ring, Scheme, equivalent, prove};
//!
//! let text = b"u = q*y - p*x; v = p*y + q*x; twice_v = 2*(p*y + q*x)";
//! let typed = Source::new("typed", text).problem()?;
//! let simpler = equivalent::simplest(&typed, Ring::Z).unwrap();
//! assert_eq!(simpler.problem().to_string(), "complex");
//! let scheme = simpler.carry_back(&Scheme::schoolbook(simpler.problem()));
//! assert!(prove(&typed, Ring::Z, scheme).is_ok());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod matching;
mod recognise;
mod reduce;
mod untangle;

use std::ops::Mul;

use self::recognise::recognise;
use self::reduce::reduce;
use self::untangle::untangle;
use crate::{Form, Problem, Rational, Ring, Scalar, Scheme};

/// A problem that stands in for another, the original.
#[derive(Clone, Debug)]
pub struct Equivalent {
    problem: Problem,
    /// For a, b and c of the original, which of the stand-in's three takes its part.
    modes: [usize; 3],
    /// For a, b and c of the original, each entry of that part as a form over the original's.
    images: [Vec<Form>; 3],
}

/// A user's map without its dependent entries and with small coefficients. `None` if it is so.
pub fn simplified(problem: &Problem, ring: Ring) -> Option<Equivalent> {
    chain(problem, |problem| reduce(problem, ring), |problem| untangle(problem, ring))
}

/// The same, but as the built-in problem that it equals, if there is one.
pub fn simplest(problem: &Problem, ring: Ring) -> Option<Equivalent> {
    // A modulus is only recognised in its own basis, where its coefficients may well be large.
    let untangled = |problem: &Problem| {
        let untangled = untangle(problem, ring)?;
        chain(problem, |_| Some(untangled), recognise)
    };
    let known = |problem: &Problem| recognise(problem).or_else(|| untangled(problem));
    problem.simplest_or(ring, || chain(problem, |problem| reduce(problem, ring), known))
}

/// One step and then another, as far as each applies.
fn chain(
    problem: &Problem,
    first: impl FnOnce(&Problem) -> Option<Equivalent>,
    second: impl FnOnce(&Problem) -> Option<Equivalent>,
) -> Option<Equivalent> {
    let Some(first) = first(problem) else { return second(problem) };
    Some(second(&first.problem).map(|second| first.then(second)).unwrap_or(first))
}

impl Equivalent {
    /// The problem to solve instead.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// A scheme for the original, of the same rank, from one for [`Self::problem`]. It is still to
    /// be proven.
    pub fn carry_back(&self, scheme: &Scheme) -> Scheme {
        self.carry(scheme, Rational::clone)
    }

    /// The same in floating point.
    pub fn carry_back_floats(&self, scheme: &Scheme<f64>) -> Scheme<f64> {
        self.carry(scheme, |value| value.to_f64().value())
    }

    fn carry<C: Scalar + Mul<Output = C>>(
        &self,
        scheme: &Scheme<C>,
        convert: fn(&Rational) -> C,
    ) -> Scheme<C> {
        let carried = |form: &Form<C>, images: &[Form]| {
            let terms = form.terms().iter().flat_map(|(at, x)| {
                images[*at].terms().iter().map(|(index, y)| (*index, x.clone() * convert(y)))
            });
            terms.collect()
        };
        let product = |forms: &[Form<C>; 3]| {
            [0, 1, 2].map(|mode| carried(&forms[self.modes[mode]], &self.images[mode]))
        };
        scheme.products.iter().map(product).collect()
    }

    /// Follows this with `next`, which stands in for this one's problem.
    fn then(&self, next: Self) -> Self {
        let images = [0, 1, 2].map(|mode| {
            next.images[self.modes[mode]]
                .iter()
                .map(|form| form.substituted(&self.images[mode]))
                .collect()
        });
        Self { modes: self.modes.map(|mode| next.modes[mode]), problem: next.problem, images }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::formats::Source;
    use crate::{Term, bounds, prove, records};

    fn typed(text: &str) -> Problem {
        Source::new("", text.as_bytes()).problem().unwrap()
    }

    fn carries_back(problem: &Problem, ring: Ring, simpler: &Equivalent) -> bool {
        prove(problem, ring, simpler.carry_back(&Scheme::schoolbook(simpler.problem()))).is_ok()
    }

    #[test]
    fn other_maps_are_not_mistaken_for_built_in_ones() {
        assert!(
            recognise(&typed("x = py*qz - pz*qy; y = pz*qx - px*qz; z = px*qy - py*qx")).is_none()
        );
        assert!(recognise(&typed("c0 = a0*b0; c1 = a0*b1 + 2*a1*b0; c2 = a1*b1")).is_none());
        let split = recognise(&typed("c0 = a0*b0 + a1*b1; c1 = a0*b1 + a1*b0")).unwrap();
        assert_eq!(split.problem().to_string(), "mod:x^2-1");
    }

    #[test]
    fn dependence_follows_the_ring() {
        let problem =
            typed("a: a0 a1 idle\nc0 = 2*a0*b0 + 2*a1*b1; c1 = 3*a0*b0 + 3*a1*b1; c2 = 0");
        for ring in [Ring::Z, Ring::Q, Ring::GF2, Ring::GF3] {
            let reduced = reduce(&problem, ring).unwrap();
            assert_eq!(reduced.problem().dims(), [2, 2, 1]);
            assert!(carries_back(&problem, ring, &reduced), "{ring}");
        }
        let problem = typed("c0 = a0*b0 + a1*b1; c1 = a0*b0 - a1*b1");
        let dims = |ring| simplest(&problem, ring).map(|simpler| simpler.problem().dims());
        assert_eq!([Ring::Q, Ring::GF2, Ring::Q].map(dims), [None, Some([2, 2, 1]), None]);
    }

    #[test]
    fn a_sparse_map_with_large_coefficients_keeps_its_basis() {
        for text in [
            "u = a*x; v = a*y + 7*b*x + 10*a*x; w = b*y",
            "u = a*x + 10*b*y; v = 100*a*x + 3*a*y; w = b*x",
        ] {
            assert!(simplest(&typed(text), Ring::Z).is_none(), "{text}");
        }
    }

    #[test]
    fn records_and_bounds_see_through_names() {
        let problem =
            typed("r = e*a + g*b; s = f*a + h*b; t = e*c + g*d; u = f*c + h*d; again = e*a + g*b");
        assert_eq!(records::best_known(&problem, Ring::Z).unwrap().rank, 7);
        assert_eq!(bounds::lower_bound(&problem, Ring::Z).unwrap().rank, 7);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(96) })]

        #[test]
        fn changes_of_basis_are_undone(
            name in prop::sample::select(vec!["2x2x2", "2x3x4", "3x3x3", "poly:4", "quaternion"]),
            shears in prop::collection::vec((0..3usize, 0..99usize, 1..99usize, any::<bool>()), 40),
        ) {
            let original: Problem = name.parse().unwrap();
            let (dims, mut problem) = (original.dims(), original.clone());
            for (mode, from, step, is_negative) in shears {
                let (from, to) = (from % dims[mode], (from + 1 + step % (dims[mode] - 1)) % dims[mode]);
                let added = problem.terms().iter().filter(|term| term.index[mode] == from).map(|term| {
                    let mut moved = term.clone();
                    moved.index[mode] = to;
                    moved.coefficient *= Rational::from(1 - 2 * i8::from(is_negative));
                    moved
                });
                let terms = problem.terms().iter().cloned().chain(added).collect();
                problem = Problem::custom(Problem::numbered_names(dims), terms).unwrap();
            }
            let simpler = simplest(&problem, Ring::Z);
            prop_assume!(simpler.is_some() || original.matrix_shape().is_some());
            let simpler = simpler.unwrap();
            prop_assert!(carries_back(&problem, Ring::Z, &simpler));
            // The others have bases that are not their best and that no single step improves.
            prop_assert!(original.matrix_shape().is_none() || simpler.problem().matrix_shape().is_some());
        }

        #[test]
        fn shuffled_and_swapped_problems_are_recognised(
            name in prop::sample::select(vec![
                "2x3x4", "4x4x4", "poly:5", "poly:2x4", "fir:4,3", "complex", "quaternion", "octonion",
                "mod:x^4-11", "mod:x^5-1", "mod:x^4", "mod:x^8+x^4+x^3+x+1",
            ]),
            keys in prop::collection::vec(any::<u32>(), 48),
            swap in any::<bool>(),
        ) {
            let original: Problem = name.parse().unwrap();
            let modes = if swap { [1, 0, 2] } else { [0, 1, 2] };
            let dims = modes.map(|mode| original.dims()[mode]);
            let places = [0, 1, 2].map(|mode| (0..dims[mode]).sorted_by_key(|at| keys[16 * mode + at]).collect_vec());
            let moved = |term: &Term| {
                let index = [0, 1, 2].map(|mode| places[mode][term.index[modes[mode]]]);
                let is_negated = !name.starts_with("mod") && (keys[index[0]] ^ keys[32 + index[2]]) % 2 == 1;
                Term { index, coefficient: &term.coefficient * Rational::from(1 - 2 * i8::from(is_negated)) }
            };
            let terms = original.terms().iter().map(moved).collect();
            let problem = Problem::custom(Problem::numbered_names(dims), terms).unwrap();
            let known = recognise(&problem).unwrap();
            prop_assert!(carries_back(&problem, Ring::Z, &known));
            let rank = |problem| records::best_known(problem, Ring::Q).map(|record| record.rank);
            prop_assert_eq!(rank(&problem), rank(&original));
        }
    }
}
