//! `fewmul verify`.

use std::path::{Path, PathBuf};

use fewmul::{Checked, Destination, Error, Reading, Solution, Verdict};
use serde_json::json;

use crate::console::{self, Exit};
use crate::input::InputArguments;

#[derive(clap::Args)]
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
        check(path, &reading, arguments, as_json).unwrap_or_else(|e| console::refuse(&e))
    };
    Ok(arguments.files.iter().map(exit).max().unwrap_or(Exit::Done))
}

fn check(
    path: &Path,
    reading: &Reading,
    arguments: &Arguments,
    as_json: bool,
) -> Result<Exit, Error> {
    let mut destination =
        arguments.out.as_ref().map(|out| Destination::other_than(path, out)).transpose()?;
    let claims = match destination {
        Some(_) => vec![fewmul::load(path, reading)?],
        None => fewmul::load_all(path, reading)?,
    };
    let mut exit = Exit::Done;
    for checked in Checked::all(path, claims) {
        let attempt = arguments.repair.then(|| checked.repair()).flatten();
        let (mut object, mut text) = (checked.to_json(), checked.to_string());
        match &attempt {
            Some(Ok(repair)) => {
                (object["repaired"], object["changes"]) = (json!(true), json!(repair.changes));
                let headline = fewmul::headline(&Solution::Exact(repair.proven.clone()));
                text += &format!("\n{repair}\nafter that, {headline}");
            }
            Some(Err(reason)) => {
                object["repaired"] = json!(false);
                text += &format!("\nnot repaired: {reason}");
            }
            None => {}
        }
        console::print(if as_json { object.to_string() } else { text })?;
        let repair = attempt.and_then(Result::ok);
        exit = exit.max(Exit::from_success(checked.verdict.is_valid() || repair.is_some()));
        let has_scheme = repair.is_some() || !matches!(checked.verdict, Verdict::Invalid(_));
        if let Some(destination) = destination.as_mut().filter(|_| has_scheme) {
            let saved = checked.save(repair.as_ref(), destination)?;
            let is_beside = saved != destination.path();
            let why = if is_beside { ", so as not to replace a better scheme" } else { "" };
            console::note(format_args!("saved to {}{why}", saved.display()));
        }
    }
    Ok(exit)
}
