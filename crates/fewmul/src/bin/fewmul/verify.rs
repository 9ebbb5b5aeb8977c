//! `fewmul verify`.

use std::path::PathBuf;

use fewmul::{Checked, Error};

use crate::console::{self, Exit};
use crate::input::InputArguments;

#[derive(clap::Args)]
pub struct Arguments {
    /// Scheme files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    input: InputArguments,
}

pub fn run(arguments: &Arguments, as_json: bool) -> Result<Exit, Error> {
    let reading = arguments.input.reading()?;
    let check = |path: &PathBuf| {
        let mut exit = Exit::Done;
        for claim in fewmul::load_all(path, &reading)? {
            let checked = Checked::new(path, claim);
            console::print(if as_json {
                checked.to_json().to_string()
            } else {
                checked.to_string()
            })?;
            exit = exit.max(Exit::from_success(checked.verdict.is_valid()));
        }
        Ok(exit)
    };
    let exits =
        arguments.files.iter().map(|path| check(path).unwrap_or_else(|e| console::refuse(&e)));
    Ok(exits.max().unwrap_or(Exit::Done))
}
