//! The exact checker and the built-in problems, against their plain definitions.

use fewmul_core::{
    Approximation, Form, Holds, Problem, Rational, Refutation, Ring, Scheme, Term, bounds, prove,
    records,
};
use itertools::{Itertools, iproduct};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const DIMS: [usize; 3] = [2, 3, 2];

fn problem(text: &str) -> Problem {
    text.parse().unwrap()
}

/// The tensor that a scheme computes, entry by entry.
fn dense(scheme: &Scheme) -> Vec<Term> {
    let entry = |form: &Form, at| form.get(at).cloned().unwrap_or_default();
    let term = |(i, j, k)| {
        let products =
            scheme.products.iter().map(|[u, v, w]| entry(u, i) * entry(v, j) * entry(w, k));
        Term {
            index: [i, j, k],
            coefficient: products.fold(Rational::ZERO, |sum, next| sum + next),
        }
    };
    iproduct!(0..DIMS[0], 0..DIMS[1], 0..DIMS[2]).map(term).collect()
}

/// Small integers, fractions with denominator 5, and integers whose products overflow 64 or 128 bits.
fn coefficient() -> impl Strategy<Value = Rational> {
    prop_oneof![
        8 => (-2..=2).prop_map(Rational::from),
        1 => (-7..=7).prop_map(|top| Rational::from(top) / Rational::from(5)),
        1 => (-2i64..=2).prop_map(|top| Rational::from(top << 32)),
        1 => (-2i128..=2).prop_map(|top| Rational::from(top << 64)),
    ]
}

fn scheme() -> impl Strategy<Value = Scheme> {
    let product =
        DIMS.map(|len| prop::collection::vec(coefficient(), len).prop_map(Form::from_dense));
    prop::collection::vec(product, 0..4).prop_map(|products| Scheme { products })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_verdict_is_that_of_the_dense_equations(base in scheme(), slip in scheme(), ring in prop::sample::select(vec![Ring::Q, Ring::GF2, Ring::GF3])) {
        let names = [0, 1, 2].map(|mode| (0..DIMS[mode]).map(|at| format!("x{mode}_{at}")).collect());
        let problem = Problem::custom(names, dense(&base)).unwrap();
        let differs = |term: &Term| !ring.element(&term.coefficient).unwrap().is_zero();
        let wrong = dense(&slip).into_iter().filter(differs).map(|term| term.index[2]).sorted().dedup().collect_vec();
        let verdict = prove(&problem, ring, base.products.into_iter().chain(slip.products).collect());
        prop_assert_eq!(verdict.err(), (!wrong.is_empty()).then_some(Refutation::Wrong(wrong)));
    }
}

#[test]
fn an_error_that_wraps_to_zero_in_64_bits_is_still_an_error() {
    let scheme = Scheme::from_integers(&[&[1], &[1 << 32]], &[&[1], &[1 << 32]], &[&[1], &[1]]);
    assert_eq!(prove(&problem("poly:1"), Ring::Z, scheme).unwrap_err(), Refutation::Wrong(vec![0]));
}

#[test]
fn a_proof_says_where_it_holds() {
    let line = problem("poly:1");
    let times = |w: i64| Scheme::from_integers(&[&[2]], &[&[3]], &[&[w]]);
    let mut sixth = times(1);
    sixth.products[0][2] = Form::from_dense(["1/6".parse().unwrap()]);
    assert_eq!(
        prove(&line, Ring::Q, sixth.clone()).unwrap().holds().to_string(),
        "wherever 2 and 3 are invertible"
    );
    assert_eq!(prove(&line, Ring::Z, sixth).unwrap_err(), Refutation::OutsideRing(Ring::Z));
    assert_eq!(
        prove(&line, "gf11".parse().unwrap(), times(2)).unwrap().holds().to_string(),
        "only modulo 11"
    );
    assert_eq!(
        *prove(&line, Ring::GF2, Scheme::schoolbook(&line)).unwrap().holds(),
        Holds::Everywhere
    );
}

#[test]
fn a_denominator_of_the_problem_is_named_once() {
    let problem = problem("mod:x^2-1/2147483647");
    let proven = prove(&problem, Ring::Q, Scheme::schoolbook(&problem)).unwrap();
    assert_eq!(proven.holds().to_string(), "wherever 2147483647 is invertible");
}

fn multiply(name: &str, a: &[i64], b: &[i64]) -> Vec<i64> {
    let problem = problem(name);
    assert_eq!(problem.dims()[..2], [a.len(), b.len()]);
    let mut c = vec![0; problem.dims()[2]];
    for Term { index: [i, j, k], coefficient } in problem.terms() {
        c[*k] += i64::try_from(coefficient.numerator()).unwrap() * a[*i] * b[*j];
    }
    c
}

#[test]
fn the_built_in_problems_multiply_as_defined() {
    assert_eq!(multiply("matmul:1x2x3", &[1, 2], &[1, 2, 3, 4, 5, 6]), [9, 12, 15]);
    assert_eq!(multiply("poly:2x3", &[1, 2], &[3, 4, 5]), [3, 10, 13, 10]);
    assert_eq!(multiply("int:2", &[1, 2], &[3, 4]), [3, 10, 8]);
    assert_eq!(multiply("mod:x^3-x-2", &[0, 0, 1], &[0, 1, 1]), [2, 3, 1]);
    assert_eq!(multiply("fir:2,3", &[1, 2, 3, 4], &[1, 10, 100]), [321, 432]);
    assert_eq!(multiply("complex", &[1, 2], &[3, 4]), [-5, 10]);
    assert_eq!(multiply("quaternion", &[1, 2, 3, 4], &[5, 6, 7, 8]), [-60, 12, 30, 24]);
    let (a, b) = ([3, 1, -4, 1, 5, -9, 2, 6], [2, -7, 1, 8, 2, 8, -1, 8]);
    let norm = |x: &[i64]| x.iter().map(|entry| entry * entry).sum::<i64>();
    assert_eq!(norm(&multiply("octonion", &a, &b)), norm(&a) * norm(&b));
}

#[test]
fn bards_error_is_the_mean_row_norm_over_basis_pairs() {
    let matrices = problem("matmul:1x1x2");
    let mut scheme = Scheme::schoolbook(&matrices).to_floats();
    scheme.products[0][2] = Form::from_dense([1.25, -0.25]);
    let measured = Approximation::measure(&matrices, scheme).unwrap();
    assert_eq!((measured.error(), measured.largest_coefficient()), (0.125, 1.25));
    assert_eq!((measured.bard_error().mean, measured.bard_error().deviation), (0.25, 0.25));
}

#[test]
fn records_and_bounds_follow_the_ring_and_never_cross() {
    let record = |name, ring: &str| {
        records::best_known(&problem(name), ring.parse().unwrap()).map(|found| found.rank)
    };
    assert_eq!(["z", "q", "gf2"].map(|ring| record("4x4x4", ring)), [49, 48, 47].map(Some));
    assert_eq!(["q", "gf3", "gf3329"].map(|ring| record("5x2x4", ring)), [32, 33, 32].map(Some));
    assert_eq!(record("16x16x16", "gf2"), Some(47 * 47));
    assert_eq!(record("mod:x^8+x^4+x^3+x+1", "gf2"), Some(24));
    assert_eq!(record("mod:x^8+x^4+x^3+x", "gf2"), None);
    let names = (1..=11).flat_map(|n| {
        ["poly:N", "mod:x^N", "mod:x^N-1", "mod:x^N+x+1", "Nx3x3"]
            .map(|name| name.replace('N', &n.to_string()))
    });
    for (name, ring) in iproduct!(names.skip(5), [Ring::Z, Ring::Q, Ring::GF2, Ring::GF3]) {
        let (problem, bound) =
            (problem(&name), bounds::lower_bound(&problem(&name), ring).unwrap());
        let reachable = records::best_known(&problem, ring)
            .map_or(problem.schoolbook_rank(), |found| found.rank);
        assert!(bound.rank <= reachable, "{name} over {ring}");
    }
    assert_eq!(bounds::lower_bound(&problem("3x3x3"), Ring::GF2).unwrap().rank, 19);
    assert_eq!(bounds::lower_bound(&problem("3x3x3"), Ring::R), None);
}
