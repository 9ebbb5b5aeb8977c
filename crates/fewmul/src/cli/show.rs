//! `fewmul show`.

use std::path::PathBuf;

use super::console::{self, Exit};
use super::input::InputArguments;
use crate::{Error, Verdict};

const EXAMPLES: &str = "\
Examples:
  fewmul show 333.json
  fewmul show factorizations_r.npz --member 2,2,2";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A scheme file; - is standard input
    file: PathBuf,
    #[command(flatten)]
    input: InputArguments,
}

pub fn run(arguments: &Arguments, as_json: bool) -> Result<Exit, Error> {
    let mut exit = Exit::Done;
    for checked in crate::load_all(&arguments.file, &arguments.input.reading()?)? {
        console::print(if as_json { checked.show_json().to_string() } else { checked.show() })?;
        exit = exit.max(Exit::from_success(!matches!(checked.verdict, Verdict::Invalid(_))));
    }
    Ok(exit)
}
