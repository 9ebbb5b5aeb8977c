//! `fewmul emit`.

use std::path::PathBuf;

use serde_json::json;

use super::choices::one_of;
use super::console::{self, Exit};
use super::cost_args::CostArguments;
use super::input::InputArguments;
use crate::{Error, Extras, Language, Output};

const EXAMPLES: &str = "\
The file's own program is used. If it has none, or if costs are given, the scheme is minimised
briefly first.

Examples:
  fewmul emit 333.json --lang rust --test --out matmul.rs
  fewmul find poly:3 | fewmul emit - --lang latex";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A scheme file; - is standard input
    file: PathBuf,
    /// What to write
    #[arg(long = "lang", value_name = "LANGUAGE", ignore_case = true)]
    #[arg(value_parser = one_of::<Language>(Language::ALL))]
    language: Language,
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten)]
    costs: CostArguments,
    /// Add a test against the direct formula
    #[arg(long)]
    test: bool,
    /// Add a benchmark against schoolbook
    #[arg(long)]
    benchmark: bool,
    /// For matmul and int, add a recursive driver that has a cutoff and takes any size
    #[arg(long)]
    driver: bool,
    /// Write the code to a file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, as_json: bool) -> Result<Exit, Error> {
    let &Arguments { language, test, benchmark, driver, .. } = arguments;
    let CostArguments { costs, fixed } = arguments.costs;
    let scheme = crate::load(&arguments.file, &arguments.input.reading()?)?.proven()?;
    let scheme = crate::repriced(scheme, costs, fixed)?;
    let (rank, holds) = (scheme.rank(), scheme.holds().to_string());
    let code = crate::emit(scheme, language, Extras { test, benchmark, driver })?;
    if let Some(path) = &arguments.out {
        Output::new(path).sparing(&arguments.file).write(&code)?;
        console::note(format_args!("saved to {}", path.display()));
    }
    if as_json {
        console::print(
            json!({"language": language.to_string(), "rank": rank, "holds": holds, "code": code}),
        )?;
    } else if arguments.out.is_none() {
        console::print(code)?;
    }
    Ok(Exit::Done)
}
