//! Each method finds what it should, from several seeds.

use itertools::{Itertools, iproduct};
use rand::RngExt;

use crate::{find, run, scratch};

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
fn genetic_finds_schemes_under_a_symmetry() {
    let origin = |seed| {
        let settings = "--set symmetry=1 --set restart-after=8 --ring r --steps 5000000";
        let result = find(&format!("3x3x5 --rank 36 --method genetic {settings} --seed {seed}"));
        assert!(result["error"].as_f64() < Some(1e-10), "{result}");
        result["origin"].to_string()
    };
    assert!((1..=3).map(origin).any(|origin| origin.contains("a symmetry of order")));
}

#[test]
fn a_planted_dense_map_is_solved_over_z_and_in_floating_point() {
    let mut rng = fewmul_driver::Seed(1).rng();
    let mut form = |letter: char| {
        (0..6).map(|at| format!("{:+}*{letter}{at}", rng.random_range(-5..=5))).join(" ")
    };
    let products = (0..8).map(|t| format!("m{t} = ({}) * ({})", form('a'), form('b'))).join("\n");
    let mut sum = || (0..8).map(|t| format!("{:+}*m{t}", rng.random_range(-5..=5))).join(" ");
    let outputs = (0..6).map(|k| format!("c{k} = {}", sum())).join("\n");
    let folder = scratch();
    std::fs::write(folder.path().join("map.txt"), format!("{products}\n{outputs}")).unwrap();
    for ring in ["z", "r"] {
        let words = format!("find map.txt --rank 8 --ring {ring} --method genetic --seed 1");
        let ran = run(folder.path(), &format!("{words} --threads 1 --steps 20000"));
        assert_eq!(ran.code, 0, "{}", ran.err);
    }
}

#[test]
fn genetic_continues_from_a_scheme_of_higher_rank() {
    let folder = scratch();
    let find = |words: &str| {
        let words = format!("find 2x2x3 {words} --method genetic --seed 1 --threads 1 --json");
        run(folder.path(), &words).json()
    };
    assert_eq!(
        run(folder.path(), "find 2x2x3 --rank 12 --json --out twelve.json").json()["rank"],
        12
    );
    let lower = find("--rank 11 --start twelve.json --steps 1000000");
    assert!(lower["rank"] == 11 && lower["origin"] == "genetic from the given scheme", "{lower}");
    let near = find("--rank 9 --ring r --start twelve.json --steps 2000");
    assert!(near["rank"] == 9 && near["status"] == "approximate", "{near}");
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
    let result = find("4x4x4 --ring q --seed 1 --steps 100000");
    assert!(
        result["rank"] == 49 && result["origin"].as_str().unwrap().ends_with("2x2x2:7 from search"),
        "{result}"
    );
    for shape in ["2x3x11", "11x3x2", "3x2x11"] {
        assert_proves(&format!("{shape} --seed 1"), 55);
    }
    assert_proves("4x6x6 --seed 1", 105);
    assert_proves("octonion --rank 32 --seed 1", 32);
    assert_proves("3x3x7 --ring gf3 --steps 1", 51);
    assert_proves("7x7x7 --seed 1", 235);
    assert_proves("mod:x^11-1 --ring gf3 --seed 1", 23);
    assert_proves("mod:x^11 --ring gf3 --seed 1", 33);
    assert_proves("poly:8 --ring gf2 --seed 1", 26);
    assert_proves("mod:x^3-2 --ring q --seed 1", 5);
}

#[test]
fn an_extension_over_z_answers_in_the_ring_that_was_asked_for() {
    let result = find("3x4x5 --ring gf3 --seed 1");
    assert_eq!((&result["rank"], &result["ring"]), (&47.into(), &"gf3".into()));
    assert!(result["origin"].as_str().unwrap().contains("from an extension"), "{result}");
}
