//! `compare`.

use std::fs;

use crate::{run, scratch};

const COMPARE: &str = "compare 2x2x2 --rank 7 --threads 1 --steps 100000";

#[test]
fn presets_and_settings_apply_to_the_methods_that_have_them() {
    let folder = scratch();
    let words = "--method genetic,numeric --preset default,paper --set population=4 --set population=4,8 --seeds 2 --out t.csv";
    let ran = run(folder.path(), &format!("{COMPARE} {words}"));
    let csv = fs::read_to_string(folder.path().join("t.csv")).unwrap();
    let rows: Vec<_> =
        csv.lines().map(|row| row.split(',').take(3).collect::<Vec<_>>().join(",")).collect();
    let expected = [
        "variant,runs,solved",
        "genetic population=4,2,2",
        "genetic population=8,2,2",
        "genetic paper population=4,2,0",
        "genetic paper population=8,2,0",
        "numeric,2,2",
    ];
    assert_eq!(
        (ran.code, ran.out.lines().count(), rows),
        (0, 6, expected.map(String::from).to_vec())
    );
    run(folder.path(), &format!("{COMPARE} --method numeric --preset paper"))
        .assert_refused("preset `paper`");
    run(folder.path(), &format!("{COMPARE} --method numeric --set population=4"))
        .assert_refused("no setting");
    run(folder.path(), &format!("{COMPARE} --method genetic --set population=4,0"))
        .assert_refused("population must be");
}

#[test]
fn a_comparison_resumes_after_its_last_whole_trial() {
    let folder = scratch();
    let compare = |words: &str| {
        run(folder.path(), &format!("{COMPARE} --method numeric --json --run c {words}"))
    };
    let path = folder.path().join("c/trials.csv");
    compare("--seeds 2");
    let before = fs::read_to_string(&path).unwrap();
    fs::write(&path, format!("{before}numeric,3,tr")).unwrap();
    assert_eq!(compare("--seeds 4").json()["solved"], 4);
    let after = fs::read_to_string(&path).unwrap();
    assert!(after.starts_with(&before) && after.lines().count() == 5, "{after}");
    assert_eq!(run(folder.path(), "verify c/best.json").code, 0);
    compare("--seeds 4 --time 1").assert_refused("another time");
}
