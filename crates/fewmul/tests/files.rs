//! What `verify` and `convert` do to files, and their exit status.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

const SLIP: &str = "c0 = a0 b0; c2 = a1 b1; c1 = (a0 + a1)(b0 - b1) - c0 - c2";

/// The exit status, and the first object printed.
fn run(folder: &Path, arguments: &str) -> (i32, Value) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fewmul"));
    let output =
        command.current_dir(folder).args(arguments.split(' ')).arg("--json").output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap_or_default())
}

#[test]
fn a_repair_is_saved_and_converted_and_the_input_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, input) = (folder.path(), folder.path().join("slip.txt"));
    fs::write(&input, SLIP).unwrap();

    let (status, verdict) = run(folder, "verify slip.txt --out fixed.json");
    assert_eq!((status, &verdict["wrong"][0]), (1, &"c1".into()));
    assert_eq!(run(folder, "convert slip.txt --to json --out fixed.json").0, 1);
    assert_eq!(run(folder, "verify slip.txt --repair --out ./slip.txt").0, 2);
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);

    let (status, verdict) = run(folder, "verify slip.txt --repair --out fixed.json");
    assert_eq!((status, &verdict["changes"][0]["after"]), (0, &"(b0 + b1)".into()));
    assert_eq!(fs::read_to_string(&input).unwrap(), SLIP);

    assert_eq!(run(folder, "convert fixed.json --to sms").0, 2);
    assert_eq!(run(folder, "convert fixed.json --to maple --out k.mpl").0, 2);
    assert_eq!(run(folder, "convert fixed.json --to sms --out k.sms").0, 0);
    let (status, verdict) = run(folder, "show k_R.sms");
    assert_eq!(
        (status, &verdict["problem"], &verdict["additions"]),
        (0, &"poly:2".into(), &4.into())
    );
    assert_eq!(run(folder, "verify k_L.sms slip.txt").0, 1);
    fs::remove_file(folder.join("k_P.sms")).unwrap();
    assert_eq!(run(folder, "verify k_L.sms slip.txt").0, 2);
}
