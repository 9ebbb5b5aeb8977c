//! Clusters, under Open MPI's launcher on this machine.

#![cfg(feature = "mpi")]

mod program;

use std::path::Path;
use std::process::Command;

use crate::program::{Ran, run, scratch};

fn mpirun(folder: &Path, ranks: usize, words: &str) -> Ran {
    let mut launcher = Command::new("mpirun");
    launcher.envs([("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")]);
    launcher.args(["--oversubscribe", "-n", &ranks.to_string(), env!("CARGO_BIN_EXE_fewmul")]);
    launcher.args(words.split_whitespace()).args(["--threads", "1", "--time", "1h", "--json"]);
    launcher.current_dir(folder).output().unwrap().into()
}

#[test]
fn eight_ranks_stop_together_and_print_one_result() {
    let folder = scratch();
    for method in ["genetic", "flip", "auto"] {
        let ran = mpirun(
            folder.path(),
            8,
            &format!("find 2x2x3 --rank 11 --method {method} --seed 1 --out s.json"),
        );
        assert_eq!((ran.code, &ran.json()["status"]), (0, &"exact".into()), "{}", ran.err);
        assert_eq!(ran.err.matches("searching").count(), 1);
        assert_eq!(run(folder.path(), "verify s.json").code, 0);
    }
}

#[test]
fn migrants_cross_ranks_and_a_run_resumes_on_another_number() {
    let folder = scratch();
    let words = "find 2x2x2 --rank 6 --ring r --method genetic --preset paper --set islands=6 --set migration-interval=20 --run r";
    let first = mpirun(folder.path(), 3, &format!("{words} --steps 20000")).json();
    assert!(first["counts"]["offers_sent"].as_u64() > Some(0), "{first}");
    let second = mpirun(folder.path(), 2, &format!("{words} --steps 30000")).json();
    let alone = run(folder.path(), &format!("{words} --steps 1 --json")).json();
    assert_eq!(
        (&alone["seed"], &alone["steps"], &alone["fitness"]),
        (&first["seed"], &second["steps"], &second["fitness"])
    );
    assert!(
        second["fitness"].as_f64() >= first["fitness"].as_f64()
            && second["steps"].as_u64() < Some(40_000)
    );
}

#[test]
fn a_refusal_is_printed_once_and_hangs_nobody() {
    let ran = mpirun(scratch().path(), 4, "find 3x3x3 --out missing/s.json");
    ran.assert_refused("cannot write");
    assert_eq!(ran.err.matches("cannot write").count(), 1);
}

#[test]
#[cfg(feature = "gpu")]
fn each_rank_can_search_on_a_device() {
    if std::env::var_os(fewmul_gpu::SOFTWARE_VARIABLE).is_none() {
        return eprintln!("skipped: {} is not set", fewmul_gpu::SOFTWARE_VARIABLE);
    }
    let words =
        "find 2x2x3 --rank 10 --ring gf2 --method flip --device gpu --steps 200000 --seed 1";
    let missed = mpirun(scratch().path(), 2, words).json();
    assert!(missed["rank"] == 11 && missed["counts"]["gpu_flips"].as_u64() > Some(0), "{missed}");
}
