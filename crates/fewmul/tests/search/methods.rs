//! Each method finds what it should, from several seeds.

use itertools::iproduct;

use crate::find;

#[track_caller]
fn assert_proves(words: &str, rank: usize) {
    let result = find(words);
    assert_eq!((&result["status"], &result["rank"]), (&"exact".into(), &rank.into()), "{words}");
}

#[test]
fn least_squares_methods_prove_the_classic_schemes() {
    let cases = [
        ("poly:2", 3),
        ("2x2x2", 7),
        ("3x3x3", 23),
        ("poly:3 --ring q", 5),
        ("quaternion --ring q", 8),
        ("poly:3 --ring gf7", 5),
        ("mod:x^2-11", 3),
    ];
    for ((problem, rank), method, seed) in iproduct!(cases, ["genetic", "numeric"], 1..=3) {
        assert_proves(
            &format!("{problem} --rank {rank} --method {method} --seed {seed} --steps 1000000"),
            rank,
        );
    }
}

#[test]
fn genetic_rounds_a_scheme_that_needs_fractions() {
    assert_proves("2x4x5 --rank 32 --ring q --method genetic --seed 1 --steps 20000000", 32);
}

#[test]
fn without_a_rank_a_method_goes_down_to_the_best_known() {
    for method in ["genetic", "numeric", "network"] {
        assert_proves(&format!("2x2x3 --method {method} --seed 1"), 11);
    }
}

#[test]
fn the_papers_algorithm_and_its_baselines_find_karatsuba() {
    for preset in ["paper", "kolen-bruce", "oh-moon"] {
        assert_proves(
            &format!(
                "poly:2 --rank 3 --method genetic --preset {preset} --set islands=4 --seed 1 --steps 50000000"
            ),
            3,
        );
    }
}

#[test]
fn below_the_exact_rank_the_error_falls_as_coefficients_grow() {
    let result = find("2x2x3 --rank 10 --ring r --method genetic --seed 1 --steps 3000000");
    assert_eq!(result["status"], "approximate");
    assert!(
        result["fitness"].as_f64() > Some(0.9999)
            && result["largest_coefficient"].as_f64() > Some(3.0),
        "{result}"
    );
}

#[test]
fn auto_constructs_from_the_parts_that_it_finds() {
    let result = find("8x8x8 --seed 1");
    assert!(
        result["rank"] == 343 && result["origin"].as_str().unwrap().contains("2x2x2:7"),
        "{result}"
    );
    for shape in ["2x5x7", "7x5x2", "5x2x7"] {
        let result = find(&format!("{shape} --rank 61 --seed 1 --steps 20000000"));
        assert_eq!(result["status"], "exact", "{result}");
    }
    assert_proves("poly:8 --ring gf2 --seed 1", 26);
    assert_proves("mod:x^3-2 --ring q --seed 1", 5);
}
