//! `fewmul compare`.

use std::path::PathBuf;

use fewmul::compare::{self, Comparison};
use fewmul::{Destination, Error, Request};

use crate::console::{self, Exit};
use crate::search_args::{SearchArguments, cancel_on_signal};

#[derive(clap::Args)]
#[command(
    after_help = "--time (default 60 s) and --steps are each search's budget; --seed is the first seed (default 1).\n\nExample:\n  \
    fewmul compare 3x3x3 --rank 23 --method genetic,numeric,flip --seeds 20 --time 5 --run cmp"
)]
pub struct Arguments {
    /// What to multiply, as for find
    problem: String,
    /// The target: the most multiplications allowed
    #[arg(long, value_name = "R")]
    rank: usize,
    /// z, q, gfP for a prime P, or r for floating point
    #[arg(long, default_value = "z")]
    ring: String,
    /// The methods to compare
    #[arg(long = "method", value_name = "M1,M2", value_delimiter = ',', default_value = "auto")]
    methods: Vec<String>,
    /// Presets, each for the methods that have it; `default` stands for none
    #[arg(long = "preset", value_name = "P1,P2", value_delimiter = ',')]
    presets: Vec<String>,
    /// Values of a setting, for the methods that have it
    #[arg(long = "set", value_name = "KEY=V1,V2")]
    settings: Vec<String>,
    /// The number of seeds
    #[arg(long, value_name = "N", default_value_t = 20)]
    seeds: u64,
    #[command(flatten)]
    search: SearchArguments,
    /// Keep every trial and the best scheme here; the same command resumes
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    /// Also write the table as CSV
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(arguments: Arguments, as_json: bool) -> Result<Exit, Error> {
    let SearchArguments { time, steps, seed, threads } = arguments.search;
    let (rank, ring, run) = (Some(arguments.rank), arguments.ring.parse()?, arguments.run);
    let problem = fewmul::load_problem(&arguments.problem)?;
    let comparison = Comparison {
        base: Request { rank, ring, time, steps, seed, threads, run, ..Request::new(problem) },
        methods: arguments
            .methods
            .iter()
            .map(|name| name.trim().parse())
            .collect::<Result<_, _>>()?,
        presets: arguments.presets,
        settings: arguments.settings,
        seeds: arguments.seeds,
    };
    let destination = arguments.out.as_deref().map(Destination::sparing_schemes).transpose()?;
    let is_in_run = |out: &Destination| {
        let folders = [out.path().parent(), comparison.base.run.as_deref()]
            .map(|path| path?.canonicalize().ok());
        folders[0].is_some() && folders[0] == folders[1]
    };
    if destination.as_ref().is_some_and(is_in_run) {
        return Err(Error::Request(
            "the run directory gets summary.csv anyway; give --out another place".into(),
        ));
    }
    let (cancel, mut done) = (cancel_on_signal(), 0);
    let trials = comparison.run(&cancel, |trial, total| {
        done += 1;
        let verdict = if trial.solved { "solved" } else { "missed" };
        console::note(format_args!(
            "{done}/{total}: {}, seed {}: {verdict} in {:.3} s",
            trial.variant, trial.seed, trial.seconds
        ));
    });
    let standings = match trials {
        Err(error @ Error::BelowBound { .. }) => {
            return crate::find::impossible(&comparison.base, &error, as_json);
        }
        trials => compare::standings(&trials?),
    };
    if as_json {
        standings.iter().try_for_each(|standing| console::print(serde_json::json!(standing)))?;
    } else {
        console::print(compare::table(&standings))?;
    }
    destination.map(|to| to.replace(compare::csv(&standings).as_bytes())).transpose()?;
    if cancel.is_cancelled() {
        console::note("interrupted; with --run, the same command resumes");
    }
    Ok(Exit::from_success(!cancel.is_cancelled()))
}
