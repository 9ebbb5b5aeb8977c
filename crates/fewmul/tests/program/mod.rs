//! Runs the real program.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

/// The program in `folder`, with these words as its arguments.
pub fn command(folder: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fewmul"));
    command.current_dir(folder).args(words.split_whitespace());
    command
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap_or(-1), out, err }
    }
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.err))
    }

    #[track_caller]
    pub fn assert_refused(&self, reason: &str) {
        assert_eq!((self.code, self.out.as_str()), (2, ""), "{}", self.err);
        assert!(self.err.contains(reason) && !self.err.contains("searching"), "{}", self.err);
    }
}

pub fn run(folder: &Path, words: &str) -> Ran {
    command(folder, words).output().unwrap().into()
}

pub fn scratch() -> tempfile::TempDir {
    tempfile::tempdir().unwrap()
}
