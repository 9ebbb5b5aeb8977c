//! Files that an earlier build wrote: the results folder, and a run directory for every method.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{run, scratch};

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn every_result_is_exact_at_the_rank_in_its_name_and_has_its_command() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../results");
    let index = fs::read_to_string(folder.join("README.md")).unwrap();
    let mut schemes = entries(&folder);
    schemes.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    assert!(!schemes.is_empty());
    for path in schemes {
        let name = path.file_name().unwrap().to_str().unwrap();
        let checked = fewmul::load(&path, &fewmul::Reading::default()).unwrap();
        let proven = checked.proven().unwrap();
        let mut expected = format!("-{}-{}", proven.rank(), proven.ring());
        expected.extend(proven.program().map(|program| format!("-{}", program.additions())));
        assert!(name.ends_with(&format!("{expected}.json")), "{name} is {expected}");
        assert!(index.contains(name), "{name} is not listed");
    }
}

/// If this fails, a worker's fields have changed, and the checkpoints need a version and a
/// migration. The stored directories stay as they are.
#[test]
fn run_directories_of_the_first_format_resume() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/search/stored");
    let commands = fs::read_to_string(stored.join("commands.txt")).unwrap();
    assert_eq!(commands.lines().count(), entries(&stored).len() - 1);
    for line in commands.lines() {
        let (words, name) = line.rsplit_once(" --run ").unwrap();
        let folder = scratch();
        for path in entries(&stored.join(name)) {
            fs::copy(&path, folder.path().join(path.file_name().unwrap())).unwrap();
        }
        let (search, steps) = words.rsplit_once(" --steps ").unwrap();
        let steps: u64 = steps.parse().unwrap();
        let resume =
            |steps| run(folder.path(), &format!("{search} --steps {steps} --run . --json"));
        let opened = resume(1).json();
        let saved = opened["steps"].as_u64().unwrap();
        assert!(saved >= steps, "{line}: {opened}");
        assert!(resume(saved + 1).json()["steps"].as_u64() > Some(saved), "{line}");
    }
}
