//! `fewmul report`.

use std::path::PathBuf;

use fewmul::report::Report;
use fewmul::{Destination, Error};

use crate::console::{self, Exit};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  fewmul report run1 run2 --out report.html --svg plots")]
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
    let page = Destination::sparing_schemes(&arguments.out)?;
    let report = Report::new(&arguments.folders)?;
    page.replace(report.html.as_bytes())?;
    let mut plots = Vec::new();
    if let Some(folder) = &arguments.svg {
        std::fs::create_dir_all(folder)
            .map_err(|source| Error::Write { path: folder.clone(), source })?;
        for (name, svg) in &report.plots {
            Destination::new(&folder.join(name))?.replace(svg.as_bytes())?;
            plots.push(folder.join(name).display().to_string());
        }
    }
    if as_json {
        console::print(
            serde_json::json!({"page": arguments.out.to_string_lossy(), "plots": plots}),
        )?;
    } else {
        console::note(format_args!("wrote {}", arguments.out.display()));
    }
    Ok(Exit::Done)
}
