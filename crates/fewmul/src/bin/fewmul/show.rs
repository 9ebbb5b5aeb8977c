//! `fewmul show`.

use std::path::PathBuf;

use fewmul::{Checked, Error, Verdict};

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
    let mut exit = Exit::Done;
    let claims = fewmul::load_all(&arguments.file, &arguments.input.reading()?)?;
    for checked in Checked::all(&arguments.file, claims) {
        console::print(if as_json { checked.show_json().to_string() } else { checked.show() })?;
        exit = exit.max(Exit::from_success(!matches!(checked.verdict, Verdict::Invalid(_))));
    }
    Ok(exit)
}
