//! `fewmul show`.

use std::path::PathBuf;

use fewmul::{Error, Verdict};

use crate::console::{self, Exit};
use crate::input::InputArguments;

#[derive(clap::Args)]
pub struct Arguments {
    /// A scheme file; - is standard input
    file: PathBuf,
    #[command(flatten)]
    input: InputArguments,
}

pub fn run(arguments: &Arguments, as_json: bool) -> Result<Exit, Error> {
    let claim = arguments.input.load(&arguments.file)?;
    match fewmul::verify(&claim) {
        Verdict::Checked(solution) if !as_json => {
            console::print(fewmul::describe(&solution)).map(|()| Exit::Done)
        }
        verdict => crate::verify::report(&arguments.file, &claim, &verdict, as_json),
    }
}
