//! What `find` refuses, prints and saves.

use std::fs;

use crate::{run, scratch};

#[test]
fn bad_requests_are_refused_before_any_search() {
    let folder = scratch();
    for (words, reason) in [
        ("matmull:3", "did you mean `matmul`"),
        ("matmul:3x3", "write it like matmul:2x3x4"),
        ("poly:0", "at least 1"),
        ("matmul:99999999999999999999", "4096 entries"),
        ("mod:2*x^2+1", "monic"),
        ("3x3x3 --ring gf6", "not a prime"),
        ("3x3x3 --rank 0", "from 1 to"),
        ("9x9x9 --rank 500 --method genetic", "up to 64 entries"),
        ("3x3x3 --method genetik", "a similar value exists: 'genetic'"),
        ("3x3x3 --method numeric --preset paper", "no preset"),
        ("3x3x3 --method genetic --set populaton=3", "did you mean `population`"),
        ("3x3x3 --method genetic --set ridge=nan", "ridge must be"),
        ("3x3x3 --method network --preset whole-product", "whole product"),
        ("mod:x^2-1/2", "use the ring q"),
        ("3x3x3 --out missing/x.json", "cannot write"),
        ("3x3x3 --out .", "cannot write"),
    ] {
        run(folder.path(), &format!("find {words}")).assert_refused(reason);
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn only_a_rank_below_a_bound_is_called_impossible() {
    let folder = scratch();
    for (words, reason) in [
        ("2x2x2 --rank 6", "Winograd"),
        ("3x3x3 --rank 18", "Bläser"),
        ("poly:3 --rank 4 --ring q", "5 linearly"),
    ] {
        let ran = run(folder.path(), &format!("find {words} --json"));
        assert!(
            ran.code == 1 && ran.err.starts_with("impossible") && ran.err.contains(reason),
            "{}",
            ran.err
        );
        assert_eq!(ran.json()["status"], "not_found");
    }
    let floats = run(folder.path(), "find 2x2x2 --rank 6 --ring r --steps 2000 --seed 1 --json");
    assert_eq!((floats.code, &floats.json()["status"]), (1, &"approximate".into()));
    assert!(
        floats.err.contains("not found")
            && floats.json()["bard_error"]["mean"].as_f64() > Some(0.0)
    );
}

#[test]
fn printed_and_saved_results_both_verify() {
    let folder = scratch();
    for words in [
        "2x2x3",
        "poly:3 --ring q",
        "poly:3 --ring gf2",
        "2x2x2 --rank 7 --ring r --method numeric",
    ] {
        let found = run(folder.path(), &format!("find {words} --seed 1 --out saved.json"));
        fs::write(folder.path().join("printed.txt"), found.out).unwrap();
        let verified = run(folder.path(), "verify printed.txt saved.json");
        assert_eq!(
            (found.code, verified.code),
            (0, 0),
            "{words}: {}{}",
            verified.out,
            verified.err
        );
        fs::remove_file(folder.path().join("saved.json")).unwrap();
    }
}

#[test]
fn neither_a_miss_nor_a_worse_scheme_replaces_a_file() {
    let folder = scratch();
    let rank =
        |name: &str| run(folder.path(), &format!("verify {name} --json")).json()["rank"].clone();
    let find = |words: &str| run(folder.path(), &format!("find {words} --seed 1 --out s.json"));
    find("2x2x2 --rank 8");
    assert_eq!(rank("s.json"), 8);
    find("2x2x2");
    assert_eq!(rank("s.json"), 7);
    assert!(find("2x2x2 --rank 8").err.contains("s.1.json, because s.json holds a better scheme"));
    assert!(find("3x3x3 --rank 20 --method numeric --steps 100").err.contains("s.2.json"));
    assert_eq!(["s.json", "s.1.json", "s.2.json"].map(rank), [7, 8, 20]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

#[test]
fn the_help_lists_every_setting() {
    let help = run(scratch().path(), "find --help").out;
    let help = help.split_whitespace().collect::<Vec<_>>().join(" ");
    for setting in fewmul::CATALOGUE.iter().flat_map(|entry| entry.settings).copied().flatten() {
        assert!(
            help.contains(&format!("{}=", setting.key())) && help.contains(setting.meaning),
            "{}",
            setting.name
        );
    }
}

#[test]
fn outputs_spare_typed_input_and_saved_schemes() {
    let folder = scratch();
    fs::write(folder.path().join("map.txt"), "c0 = a0*b0 - a1*b1\nc1 = a0*b1 + a1*b0\n").unwrap();
    run(folder.path(), "find map.txt --out map.txt").assert_refused("is the input");
    run(folder.path(), "find 2x2x2 --rank 8 --out eight.json");
    run(folder.path(), "find 2x2x2 --out seven.json");
    for words in
        ["convert eight.json --to json", "emit eight.json --lang c", "compare 2x2x2 --rank 7"]
    {
        run(folder.path(), &format!("{words} --out seven.json"))
            .assert_refused("scheme; give --out another name");
    }
    assert_eq!(run(folder.path(), "verify seven.json --json").json()["rank"], 7);
}

#[test]
fn a_run_with_costs_keeps_its_cheapest_program() {
    let folder = scratch();
    let found =
        run(folder.path(), "find 2x2x2 --cost mul=1,add=1 --steps 20000 --seed 1 --run r --json");
    let rank =
        |name: &str| run(folder.path(), &format!("verify r/{name} --json")).json()["rank"].clone();
    assert_eq!([found.json()["rank"].clone(), rank("cheapest.json"), rank("best.json")], [8, 8, 7]);
}
