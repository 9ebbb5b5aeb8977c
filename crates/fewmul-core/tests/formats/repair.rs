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

const CUBIC: &str = "\
problem: mod:x^3-xi
p0 = a0 b0; p1 = a1 b1; p2 = a2 b2
c0 = p0 + xi ((a1 + a2)(b1 + b2) - p1 - p2)
c1 = (a0 + a1)(b0 + b1) - p0 - p1 + xi p2
c2 = (a0 + a2)(b0 + b2) - p0 + p1 - p2";

#[test]
fn formulas_with_a_named_constant_are_checked_for_every_value_of_it() {
    let on_an_operand = "problem: mod:x^2-β\nc0 = a0 b0 + (β a1) b1; c1 = a0 b1 + a1 b0";
    let squared = "problem: mod:x^3-k*x^2\np4 = a2 b2; c0 = a0 b0; c1 = a0 b1 + a1 b0\n\
                   c2 = a0 b2 + a1 b1 + a2 b0 + k (a1 b2 + a2 b1) + k^2 p4";
    for text in [CUBIC, on_an_operand, squared] {
        let claim = read(text);
        let Coefficients::Symbolic(symbolic) = &claim.coefficients else { panic!("{text}") };
        let written =
            fewmul_core::formats::text::write_symbolic(&claim.problem, claim.ring, symbolic);
        assert!(diagnosis(&claim).or(diagnosis(&read(&written))).is_none(), "{written}");
        let whole = fewmul_core::constant::unreduced(&claim.problem, claim.ring, symbolic);
        assert_eq!(
            whole.map(|proven| proven.rank()),
            (text != on_an_operand).then(|| claim.rank())
        );
    }
    // Right at xi = 0 and xi = 1, and at the number that repairs put in its place.
    for wrong in ["xi^2 p2", "2^128 p2"] {
        assert_eq!(diagnosis(&read(&CUBIC.replace("xi p2", wrong))).unwrap().wrong, ["c1"]);
    }
    assert!(try_read(&CUBIC.replace("xi p2", "p2/xi")).is_err());
    let unnamed = try_read(&CUBIC.replace("problem:", "#").replace(" b", "b")).unwrap_err();
    assert!(unnamed.to_string().contains("--as mod:x^3-xi"), "{unnamed}");
}

#[test]
fn a_slip_beside_a_named_constant_is_repaired_in_its_terms() {
    for (right, wrong, expected) in [
        ("+ xi p2", "- xi p2", "- p1 - xi*p2) should be ((a0 + a1)*(b0 + b1) - p0 - p1 + xi*p2)"),
        ("+ xi p2", "+ p2", "- p1 + p2) should be ((a0 + a1)*(b0 + b1) - p0 - p1 + xi*p2)"),
        ("(b1 + b2)", "(b1 + b0)", "in c0, (b1 + b0) should be (b1 + b2)"),
    ] {
        let repair = repair(&read(&CUBIC.replace(right, wrong))).unwrap();
        assert!(repair.to_string().ends_with(expected) && repair.proven.rank() == 6, "{repair}");
    }
}
