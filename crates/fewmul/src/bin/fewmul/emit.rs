//! `fewmul emit`.

use std::path::PathBuf;

use fewmul::{Destination, Error, Extras, Language};
use serde_json::json;

use crate::console::{self, Exit};
use crate::cost_args::CostArguments;
use crate::input::InputArguments;

#[derive(clap::Args)]
#[command(after_help = "The file's own program is used. If it has none, or if costs are given, \
                        the scheme is minimised briefly first.")]
pub struct Arguments {
    /// A scheme file; - is standard input
    file: PathBuf,
    /// rust, c, python, latex or qasm
    #[arg(long = "lang", value_name = "LANGUAGE")]
    language: Language,
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten)]
    costs: CostArguments,
    /// Add a test against the direct formula
    #[arg(long)]
    test: bool,
    /// Add a benchmark against schoolbook
    #[arg(long, alias = "bench")]
    benchmark: bool,
    /// For matmul and int, add a recursive driver that has a cutoff and takes any size
    #[arg(long, alias = "recursive")]
    driver: bool,
    /// Write the code to a file [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, as_json: bool) -> Result<Exit, Error> {
    let &Arguments { language, test, benchmark, driver, .. } = arguments;
    let destination = arguments.out.as_deref().map(Destination::sparing_schemes).transpose()?;
    let input = arguments.file.canonicalize().ok();
    if input.is_some() && input == arguments.out.as_ref().and_then(|out| out.canonicalize().ok()) {
        return Err(Error::Request(
            "the code would overwrite its scheme; choose another --out".into(),
        ));
    }
    let mut scheme =
        fewmul::exact(fewmul::load_solution(&arguments.file, &arguments.input.reading()?)?)?;
    if let Some(costs) = arguments.costs.for_scheme(&scheme) {
        scheme = fewmul::with_program(scheme, Some(costs))?;
    }
    let (rank, holds) = (scheme.rank(), scheme.holds().to_string());
    let code = fewmul::emit(scheme, language, Extras { test, benchmark, driver })?;
    if let Some(destination) = &destination {
        destination.replace(code.as_bytes())?;
        console::note(format_args!("saved to {}", destination.path().display()));
    }
    if as_json {
        console::print(
            json!({"language": language.to_string(), "rank": rank, "holds": holds, "code": code}),
        )?;
    } else if destination.is_none() {
        console::print(code)?;
    }
    Ok(Exit::Done)
}
