//! Run directories: resuming, kills, and everything that can go wrong with them.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use crate::{Ran, command, run, scratch};

/// A search that never succeeds.
const ENDLESS: &str = "find 3x3x3 --rank 19 --time 1h --seed 1 --threads 2 --json";

/// Starts the program and waits until its search has begun.
fn searching(folder: &Path, words: &str) -> Child {
    let mut child =
        command(folder, words).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(line.starts_with("searching"), "{line}");
    child
}

#[test]
fn a_run_stopped_and_resumed_by_steps_ends_exactly_as_an_unbroken_one() {
    for (words, steps) in [
        (
            "3x3x3 --rank 21 --method genetic --set migration-interval=3 --set crossover-rate=0.5",
            200_000,
        ),
        ("3x3x3 --rank 21 --method genetic --set restart-after=5", 500_000),
        ("3x3x3 --rank 21 --method numeric", 20_000),
        ("3x3x4 --method genetic", 10_000),
        (
            "3x3x3 --rank 21 --method genetic --preset paper --set islands=3 --set migration-interval=50",
            30_000,
        ),
        ("3x3x3 --rank 21 --method genetic --preset kolen-bruce --set islands=3", 30_000),
        ("3x3x3 --rank 21 --method genetic --preset oh-moon --set islands=3", 300_000),
        ("3x3x3 --rank 21 --method network", 300_000),
        ("3x3x3 --rank 21 --method network --preset paper --set training-set=3000", 200_000),
        ("4x4x5 --rank 55 --method flip", 3_000_000),
        ("5x6x7 --rank 100", 300_000),
    ] {
        let folder = scratch();
        let find = |name: &str, steps: u64| {
            let words = format!(
                "find {words} --seed 1 --threads 2 --time 1h --json --steps {steps} --run {name}"
            );
            let mut result = run(folder.path(), &words).json();
            result.as_object_mut().unwrap().retain(|key, _| !key.ends_with("seconds"));
            (result, fs::read_to_string(folder.path().join(name).join("best.json")).ok())
        };
        for part in [1, steps / 5, steps / 2] {
            find("broken", part);
        }
        assert_eq!(find("broken", steps), find("whole", steps), "{words}");
    }
}

#[test]
fn a_directory_is_refused_to_another_run_and_when_damaged() {
    let folder = scratch();
    let find = |words: &str| run(folder.path(), &format!("find {words} --steps 1000 --run r"));
    let seed = find("3x3x3 --rank 19 --json").json()["seed"].clone();
    let files = || {
        ["run.json", "best.json", "history.csv"]
            .map(|name| fs::read(folder.path().join("r").join(name)).unwrap())
    };
    assert_eq!(find("3x3x3 --rank 19 --json").json()["seed"], seed);
    let before = files();
    find("3x3x4 --rank 19").assert_refused("another problem");
    find("3x3x3 --rank 19 --method flip").assert_refused("another method");

    let checkpoint = folder.path().join("r/checkpoint-0-of-1.bin");
    let mut bytes = fs::read(&checkpoint).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    for damaged in [&bytes[..], &bytes[..10], &[]] {
        fs::write(&checkpoint, damaged).unwrap();
        find("3x3x3 --rank 19").assert_refused("is damaged");
        assert_eq!((fs::read(&checkpoint).unwrap().as_slice(), &files()), (damaged, &before));
    }
    fs::remove_file(checkpoint).unwrap();
    assert_eq!(find("3x3x3 --rank 19").code, 1);

    fs::write(folder.path().join("notes.txt"), "mine").unwrap();
    run(folder.path(), "find 2x2x2 --run .").assert_refused("other files");
}

#[cfg(unix)]
#[test]
fn signals_end_a_run_cleanly_and_a_second_process_is_kept_out() {
    for signal in ["-INT", "-TERM"] {
        let folder = scratch();
        let child = searching(folder.path(), &format!("{ENDLESS} --run r --out kept.json"));
        run(folder.path(), &format!("{ENDLESS} --run r")).assert_refused("another process");
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill {signal} {}", child.id())])
                .status()
                .unwrap()
                .success()
        );
        let stopped = Ran::from(child.wait_with_output().unwrap());
        assert!(stopped.code == 1 && stopped.err.contains("interrupted"), "{}", stopped.err);
        assert_eq!(run(folder.path(), "verify kept.json r/best.json").code, 0);
        assert_eq!(
            run(folder.path(), &format!("{ENDLESS} --run r --steps 1")).json()["steps"],
            stopped.json()["steps"]
        );
    }
}

#[test]
fn a_kill_loses_no_saved_scheme() {
    let folder = scratch();
    let mut child = searching(folder.path(), &format!("{ENDLESS} --run r"));
    while !folder.path().join("r/rank-23-z.json").exists() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(run(folder.path(), &format!("{ENDLESS} --run r --steps 1")).json()["rank"], 23);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_reported_and_leaves_the_last_checkpoint_whole() {
    let folder = scratch();
    let find = |steps: u64| run(folder.path(), &format!("{ENDLESS} --run r --steps {steps}"));
    let checkpoint = folder.path().join("r/checkpoint-0-of-1.bin");
    find(1000);
    let before = fs::read(&checkpoint).unwrap();
    std::os::unix::fs::symlink("/dev/full", checkpoint.with_added_extension("tmp")).unwrap();
    let full = find(20_000);
    assert!(
        full.code == 2 && full.err.contains("No space left") && full.json()["rank"].is_u64(),
        "{}",
        full.err
    );
    assert_eq!(fs::read(&checkpoint).unwrap(), before);
    assert_eq!(find(20_000).code, 1);
}
