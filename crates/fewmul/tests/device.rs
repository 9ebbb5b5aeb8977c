//! `--device gpu` through the real program.

use std::process::{Command, Output};

fn command(arguments: &str, is_software: bool) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fewmul"));
    command.args("find --seed 1 --threads 2 --json".split(' ')).args(arguments.split(' '));
    // These hide any real card.
    command.env("CUDA_VISIBLE_DEVICES", "").env_remove("FEWMUL_SOFTWARE_GPU");
    match is_software {
        true => command.env("FEWMUL_SOFTWARE_GPU", "1"),
        false => command.env("VK_DRIVER_FILES", "absent.json"),
    };
    command
}

fn find(arguments: &str, is_software: bool) -> Output {
    command(arguments, is_software).output().unwrap()
}

#[track_caller]
fn assert_refused(output: &Output, reason: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(message.contains(reason) && output.stdout.is_empty(), "{message}");
}

#[test]
fn an_unknown_device_is_refused() {
    assert_refused(&find("2x2x2 --device tpu", false), "invalid value 'tpu'");
}

#[test]
#[cfg(any(target_os = "linux", not(feature = "gpu")))]
fn a_missing_card_or_feature_is_named() {
    let reason = if cfg!(feature = "cuda") { "for CUDA, " } else { "lacks the feature `gpu`" };
    assert_refused(&find("2x2x2 --device gpu", false), reason);
}

#[cfg(feature = "gpu")]
mod on_a_software_driver {
    use std::process::{Command, Stdio};
    use std::time::Duration;

    use serde_json::Value;

    use super::{assert_refused, command, find};

    fn is_present() -> bool {
        let device = fewmul_gpu::open_software();
        // Where the variable is set, the driver is meant to be there.
        assert!(device.is_ok() || std::env::var_os(fewmul_gpu::SOFTWARE_VARIABLE).is_none());
        device.inspect_err(|error| eprintln!("skipped: {error}")).is_ok()
    }

    fn result(arguments: &str) -> Value {
        let output = find(arguments, true);
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
    }

    #[test]
    fn strassen_is_found_and_proven() {
        if !is_present() {
            return;
        }
        for (method, count) in [("flip", "gpu_flips"), ("genetic", "sweeps")] {
            let found = result(&format!("2x2x2 --rank 7 --method {method} --device gpu"));
            assert_eq!((&found["status"], &found["rank"]), (&"exact".into(), &7.into()));
            assert!(found["counts"][count].as_u64() > Some(0), "{found}");
        }
    }

    #[test]
    fn a_run_moves_between_the_devices() {
        if !is_present() {
            return;
        }
        // Neither rank is reached, so each invocation ends on its steps.
        for (search, steps) in [
            ("2x2x3 --rank 10 --method genetic", 2000),
            ("3x3x3 --rank 22 --ring gf2 --method flip", 50_000),
        ] {
            let directory = tempfile::tempdir().unwrap();
            let (run, mut done) = (directory.path().display(), 0);
            for device in ["cpu", "gpu", "cpu", "gpu"] {
                let budget = done + steps;
                let missed =
                    result(&format!("{search} --run {run} --steps {budget} --device {device}"));
                done = missed["steps"].as_u64().unwrap();
                assert!((budget..budget + 20 * steps).contains(&done), "{missed}");
            }
        }
    }

    #[test]
    #[cfg(unix)]
    fn an_interruption_keeps_the_best_result() {
        if !is_present() {
            return;
        }
        let directory = tempfile::tempdir().unwrap();
        let search = "2x2x3 --rank 10 --ring gf2 --method flip --device gpu --time 1h --run";
        let saved = directory.path().join("rank-11-gf2.json");
        let mut command = command(search, true);
        let mut child = command.arg(directory.path()).stdout(Stdio::piped()).spawn().unwrap();
        while !saved.exists() {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(10));
        }
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        let output = child.wait_with_output().unwrap();
        let missed: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &missed["rank"]), (Some(1), &11.into()));
        assert!(directory.path().join("checkpoint-0-of-1.bin").exists());
    }

    #[test]
    fn what_does_not_fit_is_refused() {
        if !is_present() {
            return;
        }
        for (arguments, reason) in [
            ("7x7x7", "345 products"),
            ("6x6x6 --rank 153 --method numeric", "153 products"),
            ("2x2x2 --ring gf3 --method flip", "modulo 3"),
            ("2x2x2 --method genetic --preset paper", "without a preset"),
            ("2x2x2 --method network", "have kernels"),
        ] {
            assert_refused(&find(&format!("{arguments} --device gpu"), true), reason);
        }
    }
}
