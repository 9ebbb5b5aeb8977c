//! Slips that are made on purpose, and must be found.

use fewmul_core::Rational;
use fewmul_core::repair::{Remedy, Unrepaired, repair};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn a_slip_is_found_in_the_users_own_words() {
    for (text, right, wrong, remedy, expected) in [
        (
            STRASSEN,
            "a11 - a21",
            "a11 + a21",
            Remedy::Sign,
            "in p7, (a11 + a21) should be (a11 - a21)",
        ),
        (
            STRASSEN,
            "- p7",
            "+ p7",
            Remedy::Sign,
            "in c22, (p5 + p1 - p3 + p7) should be (p5 + p1 - p3 - p7)",
        ),
        (STRASSEN, "b21 - b11", "b11 - b21", Remedy::Sign, "in p4, (a22) should be (-a22)"),
        (
            STRASSEN,
            "a21 + a22",
            "a21 + a21",
            Remedy::Index,
            "in p3, (a21 + a21) should be (a22 + a21)",
        ),
        (STRASSEN, "+ p6", "+ p7", Remedy::Index, "(p5 + p4 - p2 + p6)"),
        (STRASSEN, ")*b22", ")*b12", Remedy::Index, "in p2, (b12) should be (b22)"),
        (
            STRASSEN,
            "b21 + b22",
            "b21 + 2/3 b22",
            Remedy::Coefficient,
            "(b21 + 2*b22/3) should be (b21 + b22)",
        ),
        (STRASSEN, "p1 + p2", "p1", Remedy::Term, "in c12, (p1) should be (p1 + p2)"),
        (STRASSEN, "p1 + p2", "p3 - p6", Remedy::Outputs, "in c12, (p3 - p6) should be (p1 + p2)"),
        (WINOGRAD, "s1 - a11", "s1 + a11", Remedy::Sign, "in s2, (s1 + a11) should be (s1 - a11)"),
        (WINOGRAD, "s4*b22", "s3*b22", Remedy::Index, "in p3, (s3) should be (s4)"),
        (WINOGRAD, "p1 + p6", "p1 - p6", Remedy::Sign, "in u2, (p1 - p6) should be (p1 + p6)"),
        (
            "c0 = a0 b0; c2 = a1 b1; c1 = (a0 + a1)(b0 + b1) - c0 - c2",
            "- c2",
            "+ c2",
            Remedy::Sign,
            "should be ((a0 + a1)*(b0 + b1) - c0 - c2)",
        ),
    ] {
        let found = repair(&read(&text.replace(right, wrong))).unwrap();
        assert!(
            found.remedy == remedy && found.to_string().ends_with(expected),
            "{wrong}: {found}"
        );
        assert_eq!(found.proven.rank(), read(text).rank());
    }
    let hopeless = STRASSEN.replace("a11 - a21", "a11 + a21").replace("b21 + b22", "b21 - b22");
    assert_eq!(repair(&read(&hopeless)).unwrap_err(), Unrepaired::NotFound);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(60) })]

    #[test]
    fn any_one_changed_coefficient_is_repaired(
        ring in prop::sample::select(vec![Ring::Q, Ring::Z, Ring::GF2, Ring::GF3]),
        (product, mode, index) in (0..23usize, 0..3usize, 0..6usize),
        change in prop::sample::select(vec![-1, 1, 5]),
    ) {
        let original = rectangular("1");
        let mut changed = original.scheme().clone();
        let form = &mut changed.products[product][mode];
        *form = form.plus_scaled(&Rational::from(change), &Form::unit(index));
        let found = repair(&Claim::new(original.problem().clone(), ring, Coefficients::Exact(changed))).unwrap();
        prop_assert!(found.remedy < Remedy::Outputs && found.changes.len() == 1, "{}", found);
    }
}
