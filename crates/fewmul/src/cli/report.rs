//! `fewmul report`.

use std::path::PathBuf;

use itertools::Itertools;

use super::console::{self, Exit};
use crate::Error;
use crate::report::Report;

const EXAMPLES: &str = "\
Examples:
  fewmul report cmp
  fewmul report run1 run2 --out runs.html --svg plots";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Directories that find or compare wrote with --run
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The page to write
    #[arg(long, value_name = "FILE", default_value = "report.html")]
    out: PathBuf,
    /// Also save each plot in this directory
    #[arg(long, value_name = "DIR")]
    svg: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, as_json: bool) -> Result<Exit, Error> {
    let plots = Report::new(&arguments.folders)?.save(&arguments.out, arguments.svg.as_deref())?;
    let plots = plots.iter().map(|path| path.to_string_lossy()).collect_vec();
    if as_json {
        console::print(
            serde_json::json!({"page": arguments.out.to_string_lossy(), "plots": plots}),
        )?;
    } else {
        let page = arguments.out.to_string_lossy();
        console::note(format_args!("wrote {}", [page].iter().chain(&plots).format(", ")));
    }
    Ok(Exit::Done)
}
