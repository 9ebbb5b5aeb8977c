//! Searches, through the library and the real program. Budgets are steps, never time.

mod comparison;
mod find;
mod methods;
#[cfg(feature = "mpi")]
mod mpi;
mod network;
mod report;
mod runs;

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

/// The program in `folder`, with these words as its arguments.
fn command(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fewmul"));
    command.current_dir(folder).args(words.split_whitespace());
    command
}

struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap_or(-1), out, err }
    }
}

impl Ran {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.err))
    }

    #[track_caller]
    fn assert_refused(&self, reason: &str) {
        assert_eq!((self.code, self.out.as_str()), (2, ""), "{}", self.err);
        assert!(self.err.contains(reason) && !self.err.contains("searching"), "{}", self.err);
    }
}

fn run(folder: &Path, words: &str) -> Ran {
    command(folder, words).output().unwrap().into()
}

fn scratch() -> tempfile::TempDir {
    tempfile::tempdir().unwrap()
}

/// The JSON result of `find` with these words, on one thread and with all the time it needs.
fn find(words: &str) -> Value {
    run(Path::new("."), &format!("find {words} --threads 1 --time 1h --json")).json()
}
