//! The flip method: its rings, its starts, and what it does with a rank that does not lift.

use std::fs;

use crate::{find, run, scratch};

const BUDGET: &str = "--method flip --seed 1 --steps 200000000";

#[test]
fn walks_reach_known_ranks_in_every_kind_of_ring() {
    for (words, rank) in [
        ("3x3x3 --ring gf2", 23),
        ("3x3x3 --ring gf3", 23),
        ("3x3x3 --set plain=true", 23),
        ("2x3x4", 20),
        ("4x4x4", 49),
        ("2x2x3 --ring q", 11),
        ("2x2x2 --ring gf101", 7),
        ("poly:5", 13),
        ("poly:7 --ring gf2", 22),
        ("poly:5 --ring gf3", 12),
        ("fir:2,2", 3),
        ("complex", 3),
    ] {
        let result = find(&format!("{words} --rank {rank} {BUDGET}"));
        assert_eq!(
            (&result["status"], &result["rank"]),
            (&"exact".into(), &rank.into()),
            "{words}"
        );
    }
}

#[test]
fn a_scheme_that_needs_halves_comes_from_gf3() {
    let result = find(&format!("poly:2x3 --rank 4 --ring q {BUDGET}"));
    assert_eq!(result["holds"], "wherever 2 is invertible");
    assert!(result["origin"].as_str().unwrap().ends_with("lifted from GF(3)"), "{result}");
}

#[test]
fn a_start_is_lifted_or_improved() {
    let folder = scratch();
    let fewmul = |words: &str| run(folder.path(), &format!("{words} --threads 1 --json"));
    fewmul(&format!("find 3x3x3 --rank 23 --ring gf2 --out two.json {BUDGET}"));
    let lifted = fewmul(&format!("find 3x3x3 --start two.json {BUDGET}")).json();
    assert_eq!(lifted["origin"], "the given scheme, lifted from GF(2)");
    assert_eq!((&lifted["holds"], &lifted["steps"]), (&"in any ring".into(), &0.into()));

    fewmul(&format!("find 2x2x3 --rank 12 --out plain.json {BUDGET}"));
    let improved = fewmul(&format!("find 2x2x3 --start plain.json {BUDGET}")).json();
    assert_eq!(improved["rank"], 11);
    assert_eq!(improved["origin"], "flip from the given scheme, lifted from GF(2)");

    fewmul("find 3x3x3 --start two.json --method numeric")
        .assert_refused("only auto, flip and genetic");
    fewmul("find 3x3x3 --start two.json --method flip --ring gf3").assert_refused("does not hold");
    assert_ne!(fewmul("find 2x2x2 --start two.json").code, 0);
}

#[test]
fn a_rank_that_holds_only_modulo_two_is_kept_and_is_no_answer() {
    let folder = scratch();
    // Over Z this needs four products, and modulo 2 only three.
    let map = "c0 = a0*b0 + 2*a2*b2\nc1 = a0*b1 + a1*b0\nc2 = a1*b1";
    fs::write(folder.path().join("map.txt"), map).unwrap();
    let ran = run(
        folder.path(),
        "find map.txt --method flip --seed 1 --threads 1 --steps 2000000 --out best.json --json",
    );
    let result = ran.json();
    assert_eq!(result["holds"], "in any ring");
    assert!(result["modular"]["rank"].as_u64().unwrap() < result["rank"].as_u64().unwrap());
    let kept = format!("best.{}.json", result["modular"]["ring"].as_str().unwrap());
    assert!(ran.err.contains("holds only over GF") && ran.err.contains(&kept), "{}", ran.err);
    let verdict = run(folder.path(), &format!("verify {kept} --json")).json();
    assert_eq!((&verdict["valid"], &verdict["rank"]), (&true.into(), &result["modular"]["rank"]));
}

#[test]
fn operands_past_the_limit_are_refused() {
    run(scratch().path(), "find 12x12x12 --method flip").assert_refused("up to 128 entries");
}
