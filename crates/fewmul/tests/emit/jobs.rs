//! Whole jobs on the command line, from a problem to code that runs.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::cases::{has, run};
use crate::{CC, simulate};

/// Runs fewmul, and gives its standard output.
fn fewmul(folder: &Path, arguments: &str) -> String {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_fewmul"));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn find(folder: &Path, arguments: &str) -> Value {
    let line = format!("find {arguments} --seed 1 --threads 1 --time 1h --json --out scheme.json");
    serde_json::from_str(&fewmul(folder, &line)).unwrap()
}

#[test]
fn extension_fields_at_given_costs_as_tested_rust() {
    let jobs = [
        ("mod:x^4-11 --ring gf2013265921 --cost mul=10,add=1,const=3", 9),
        ("mod:x^4-11 --ring gf2013265921 --cost mul=100,add=1,const=3", 7),
        ("mod:x^3-xi --cost mul=10,add=1,const=2", 6),
    ];
    for (arguments, rank) in jobs {
        let folder = tempfile::tempdir().unwrap();
        let found = find(folder.path(), &format!("{arguments} --steps 200000"));
        assert_eq!(found["rank"], rank, "{arguments}");
        assert!(found["cost"].as_f64().unwrap() < found["schoolbook"]["cost"].as_f64().unwrap());
        fewmul(folder.path(), "emit scheme.json --lang rust --test --out field.rs");
        run(folder.path(), "rustc --edition 2021 -D warnings --test field.rs");
        assert!(run(folder.path(), "./field").contains("1 passed"));
    }
}

#[test]
fn the_field_of_256_elements_with_24_toffoli_gates() {
    let (folder, problem) = (tempfile::tempdir().unwrap(), "mod:x^8+x^4+x^3+x+1");
    find(folder.path(), &format!("{problem} --ring gf2 --rank 24"));
    let circuit = fewmul(folder.path(), "emit scheme.json --lang qasm");
    assert_eq!(simulate(&circuit, &problem.parse().unwrap()), 24);
}

#[test]
fn a_fixed_filter_as_c_with_its_rounding_error() {
    let folder = tempfile::tempdir().unwrap();
    let found = find(folder.path(), "fir:4,3 --ring q --fixed b --steps 100000");
    assert_eq!(found["rank"], 6);
    assert!(found["precomputed"].as_u64().unwrap() > 0);
    for (precision, unit) in [("f32", f64::from(f32::EPSILON)), ("f64", f64::EPSILON)] {
        let error = |of: &str| found["accuracy"][precision][of].as_f64().unwrap() / unit;
        assert!(
            0.1 < error("direct") && error("direct") < error("program") && error("program") < 100.0
        );
    }
    fewmul(folder.path(), "emit scheme.json --lang c --test --benchmark --out fir.c");
    let code = fs::read_to_string(folder.path().join("fir.c")).unwrap();
    assert!(code.contains("Rounding error: f32") && code.contains("void prepare("));
    if has("cc") {
        run(folder.path(), &format!("{CC} -O2 -DFM_T=float -DFM_FLOATING fir.c -o fir"));
        let output = run(folder.path(), "./fir");
        assert!(output.contains("test passed") && output.contains("schoolbook"), "{output}");
    }
}

#[test]
fn cheap_products_make_schoolbook_the_answer() {
    let folder = tempfile::tempdir().unwrap();
    let line = "find matmul:2x2x2 --cost mul=2,add=1 --steps 100000 --seed 1";
    let text = fewmul(folder.path(), line);
    assert!(
        text.contains("schoolbook is the cheapest") && text.contains("8 products, 4 additions")
    );
}

#[test]
fn a_worse_program_never_replaces_a_better_one() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let saved = || fs::read_to_string(folder.join("scheme.json")).unwrap();
    find(folder, "matmul:2x2x2");
    fs::copy(folder.join("scheme.json"), folder.join("plain.json")).unwrap();
    let program = fewmul(folder, "optimize scheme.json --steps 100000 --seed 1 --out scheme.json");
    assert!(program.contains("7 products, 15 additions"));
    let best = saved();

    find(folder, "matmul:2x2x2");
    fewmul(folder, "optimize plain.json --accuracy --steps 5000 --seed 1 --out steady.json");
    fewmul(folder, "optimize steady.json --keep-scheme --steps 5000 --seed 1 --out scheme.json");
    assert_eq!(saved(), best);
    assert!(folder.join("scheme.2.json").exists());

    // Both the file and the printed formulas hold the program.
    fs::write(folder.join("printed.txt"), program).unwrap();
    for file in ["scheme.json", "printed.txt"] {
        let again = fewmul(folder, &format!("optimize {file} --steps 0 --json"));
        assert_eq!(serde_json::from_str::<Value>(&again).unwrap()["additions_before"], 15);
    }
}
