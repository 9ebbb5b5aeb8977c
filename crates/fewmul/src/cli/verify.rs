//! `fewmul verify`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::console::{self, Exit};
use super::input::InputArguments;
use crate::{Error, Output, Reading, Verdict};

const EXAMPLES: &str = "\
Examples:
  fewmul verify pasted.txt --repair --out fixed.json
  fewmul verify cubic.txt --as 'mod:x^3-xi'
  fewmul verify schemes/*.exp --ring gf2";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Scheme files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Find the wrong sign, coefficient or index, or solve the outputs anew; FILE is not changed
    #[arg(long)]
    repair: bool,
    /// Save the valid or repaired scheme as JSON
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: InputArguments,
}

pub fn run(arguments: &Arguments, as_json: bool) -> Result<Exit, Error> {
    let reading = arguments.input.reading()?;
    if arguments.out.is_some() && arguments.files.len() > 1 {
        return Err(Error::Request("--out saves one scheme; give one FILE".to_owned()));
    }
    let exit = |path: &PathBuf| {
        check(path, &reading, arguments, as_json).unwrap_or_else(|e| console::refuse(&e, as_json))
    };
    Ok(arguments.files.iter().map(exit).max().unwrap_or(Exit::Done))
}

fn check(
    path: &Path,
    reading: &Reading,
    arguments: &Arguments,
    as_json: bool,
) -> Result<Exit, Error> {
    let schemes = match &arguments.out {
        Some(out) => {
            Output::new(out).sparing(path).check()?;
            vec![crate::load(path, reading)?]
        }
        None => crate::load_all(path, reading)?,
    };
    let mut exit = Exit::Done;
    for checked in schemes {
        let attempt = arguments.repair.then(|| checked.repair()).flatten();
        let (mut object, mut text) = (checked.to_json(), checked.to_string());
        match &attempt {
            Some(Ok((repair, repaired))) => {
                (object["repaired"], object["changes"]) = (json!(true), json!(repair.changes));
                text += &format!("\n{repair}\nafter that, {}", repaired.summary());
            }
            Some(Err(reason)) => {
                object["repaired"] = json!(false);
                text += &format!("\nnot repaired: {reason}");
            }
            None => {}
        }
        console::print(if as_json { object.to_string() } else { text })?;
        let result = attempt.and_then(Result::ok).map_or(checked, |(_, repaired)| repaired);
        exit = exit.max(Exit::from_success(result.verdict.is_valid()));
        if let Some(out) = &arguments.out
            && !matches!(result.verdict, Verdict::Invalid(_))
        {
            console::note(result.save(out)?);
        }
    }
    Ok(exit)
}
