//! Sum-product networks against their paper.

use dashu_int::{IBig, UBig};
use fewmul::{Approximation, Method, Request, Ring, Scheme, Solution};
use fewmul_core::{Form, Rational, prove};
use itertools::iproduct;
use rand::Rng;

use crate::{find, run, scratch};

#[test]
fn every_preset_learns_karatsuba_as_textbooks_write_it() {
    let textbook = "m1 = a0 * b0\nm2 = a1 * b1\nm3 = (a0 + a1) * (b0 + b1)\n\nc0 = m1\nc1 = m3 - m1 - m2\nc2 = m2\n";
    for (preset, seed) in iproduct!(["", "--preset paper", "--preset whole-product"], 1..=5) {
        let ran = run(
            scratch().path(),
            &format!("find int:2 --rank 3 --method network {preset} --seed {seed} --threads 1"),
        );
        assert!(
            ran.out.contains(textbook) && ran.out.contains("c2*B^2 + c1*B + c0"),
            "{preset}, seed {seed}: {}",
            ran.out
        );
        assert!(ran.err.contains("training loss") && ran.err.contains("test loss"));
        assert!(preset.is_empty() || !ran.err.contains("Levenberg"));
    }
}

#[test]
fn both_trainers_learn_strassen() {
    for (preset, origin) in [("", "conservative"), ("--preset paper", "with no rounding")] {
        let result =
            find(&format!("2x2x2 --rank 7 --method network {preset} --seed 1 --steps 1000000000"));
        assert!(
            result["status"] == "exact" && result["origin"].as_str().unwrap().contains(origin),
            "{result}"
        );
    }
}

#[test]
fn the_examples_follow_their_own_seed() {
    let loss = |data| {
        let words = "3x3x3 --rank 19 --method network --seed 1 --steps 1";
        find(&format!("{words} --set data-seed={data}"))["test_loss"].as_f64().unwrap()
    };
    assert_eq!(loss(7), loss(7));
    assert_ne!(loss(7), loss(8));
}

#[test]
fn a_fixed_base_does_not_teach_the_limbs() {
    let result = find(
        "int:2 --rank 3 --method network --preset whole-product --set vary-base=false --set base=100 --seed 1 --steps 2000000",
    );
    assert!(
        result["status"] == "approximate" && result["test_loss"].as_f64() < Some(1e-4),
        "{result}"
    );
}

#[test]
fn a_low_rank_or_a_wild_rate_ends_in_a_plain_miss() {
    for words in ["3x3x3 --rank 19", "int:2 --rank 3 --preset paper --set rate=1000"] {
        let ran = run(
            scratch().path(),
            &format!("find {words} --method network --seed 1 --steps 300000"),
        );
        assert!(
            ran.code == 1 && ran.err.contains("not found") && ran.err.contains("reached"),
            "{}",
            ran.err
        );
        assert!(
            ![&ran.out, &ran.err].iter().any(|text| text.contains("NaN") || text.contains("inf"))
        );
    }
}

/// Multiplies by halves, with the scheme's three products, down to single words.
fn multiply(scheme: &Scheme, operands: [IBig; 2], bits: usize) -> IBig {
    if bits <= 32 {
        return &operands[0] * &operands[1];
    }
    let half = bits / 2;
    let limbs = operands.map(|whole| [&whole - (&whole >> half << half), whole >> half]);
    let sum = |form: &Form, values: &[IBig]| {
        form.terms().iter().map(|(at, weight)| weight.numerator() * &values[*at]).sum::<IBig>()
    };
    let places = [0, half, 2 * half].map(|shift| IBig::ONE << shift);
    let products = scheme.products.iter();
    products
        .map(|[u, v, w]| {
            multiply(scheme, [sum(u, &limbs[0]), sum(v, &limbs[1])], half) * sum(w, &places)
        })
        .sum()
}

#[test]
fn a_learned_scheme_multiplies_large_integers_recursively() {
    let request = Request {
        rank: Some(3),
        method: Method::Network,
        seed: Some(7),
        ..Request::new("int:2".parse().unwrap())
    };
    let Solution::Exact(learned) = request.find().unwrap().best.unwrap().solution else {
        panic!("not exact")
    };
    let mut rng = fewmul_driver::Seed(1).rng();
    for signs in iproduct!([1, -1], [1, -1]) {
        let [a, b]: [IBig; 2] = [signs.0, signs.1].map(|sign| {
            let mut bytes = [0; 512];
            rng.fill_bytes(&mut bytes);
            IBig::from(UBig::from_le_bytes(&bytes)) * sign
        });
        assert_eq!(multiply(learned.scheme(), [a.clone(), b.clone()], 4096), a * b);
    }
}

#[test]
fn the_papers_matrices_7_and_8_are_no_scheme() {
    let (u, v): (&[&[i64]], &[&[i64]]) =
        (&[&[0, 1], &[1, 0], &[-1, 0]], &[&[-1, 0], &[0, -1], &[1, 0]]);
    let as_printed: &[&[i64]] = &[&[0, 0, -1], &[0, 0, 0], &[-1, -1, 0]];
    let transposed: &[&[i64]] = &[&[0, 0, -1], &[0, 0, -1], &[-1, 0, 0]];
    let problem = "int:2".parse().unwrap();
    for w in [as_printed, transposed] {
        let signs = Scheme::from_integers(u, v, w);
        assert!(prove(&problem, Ring::Q, signs.clone()).is_err());
        // No third matrix could repair it, in any order of the outputs: a1 * b1 is in no product.
        assert!(fewmul_core::linear::solve_outputs(&problem, Ring::Q, &signs).is_none());
        let scale = (1.0059828f64 * 0.8199405 * 1.1838703).cbrt();
        let weights = signs.map(|sign: &Rational| sign.to_f64().value() * scale);
        assert!(Approximation::measure(&problem, weights).unwrap().error() >= 1.0);
    }
}
