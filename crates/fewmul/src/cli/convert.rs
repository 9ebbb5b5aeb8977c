//! `fewmul convert`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use itertools::Itertools;

use super::choices::one_of;
use super::console::{self, Exit};
use super::input::InputArguments;
use crate::Error;
use crate::formats::{Format, json};

const EXAMPLES: &str = "\
Examples:
  fewmul convert 333.json --to maple --out 3x3x3_tensor.mpl
  fewmul convert factorizations_r.npz --member 3,4,5 --to text";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A scheme file; - is standard input
    file: PathBuf,
    /// The format to write
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    #[arg(value_parser = one_of::<Format>(Format::ALL.map(|(_, name)| name)))]
    to: Format,
    /// Where to write it; sms and slp write FILE_L, FILE_R and FILE_P [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: InputArguments,
}

pub fn run(Arguments { file, to, out, input }: &Arguments, as_json: bool) -> Result<Exit, Error> {
    let is_unprintable = *to == Format::Npz && (as_json || io::stdout().is_terminal());
    if out.is_none() && (to.is_triple() || is_unprintable) {
        let what = if to.is_triple() { "three files" } else { "not text" };
        return Err(Error::Request(format!("{to} is {what}; say where with --out")));
    }
    let checked = crate::load(file, &input.reading()?)?;
    let written = match out {
        Some(path) => checked.convert_to(*to, path)?,
        None => checked.convert(*to, "")?,
    };
    let (names, contents) = (written.files.iter().map(|file| &file.0), &written.files[0].1);
    if as_json {
        console::print(serde_json::json!({
            "format": to.to_string(),
            "problem": json::problem_value(&checked.claim.problem),
            "rank": checked.claim.rank(),
            "files": out.is_some().then(|| names.collect_vec()),
            "text": out.is_none().then(|| String::from_utf8_lossy(contents)),
        }))?;
    } else if out.is_some() {
        console::note(format_args!("saved to {}", names.format(", ")));
    } else {
        console::write(contents)?;
    }
    if !written.options.is_empty() {
        let options = written.options.join(" ");
        console::note(format_args!("note: {to} has no place to say so, so read it with {options}"));
    }
    Ok(Exit::Done)
}
