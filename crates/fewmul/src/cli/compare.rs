//! `fewmul compare`.

use std::path::PathBuf;

use super::choices::{methods, one_of, presets};
use super::console::{self, Exit};
use super::search_args::{SearchArguments, cancel_on_signal};
use crate::compare::{self, Comparison};
use crate::{Error, Method, Output, Request};

const EXAMPLES: &str = "\
--time (default 60 s) and --steps are each search's budget.

Examples:
  fewmul compare 3x3x3 --rank 23 --method genetic,numeric,flip --seeds 20 --time 5 --run cmp
  fewmul compare 3x4x4 --rank 38 --method genetic --set population=4,16 --time 5 --out table.csv";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("seed", |seed| seed.help("The first seed [default: 1]")))]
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
    #[arg(ignore_case = true, value_parser = methods())]
    methods: Vec<Method>,
    /// Presets, each for the methods that have it; `default` stands for none
    #[arg(long = "preset", value_name = "P1,P2", value_delimiter = ',')]
    #[arg(value_parser = one_of::<String>(presets().chain(["default"])))]
    presets: Vec<String>,
    /// Values of a setting, for the methods that have it
    #[arg(long = "set", value_name = "KEY=V1,V2")]
    settings: Vec<String>,
    /// The number of seeds
    #[arg(long, value_name = "N", default_value_t = compare::DEFAULT_SEEDS)]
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
    let problem = crate::load_problem(&arguments.problem)?;
    let out = arguments.out.map(|path| Output::new(path).sparing(&arguments.problem));
    let comparison = Comparison {
        base: Request { rank, ring, time, steps, seed, threads, run, out, ..Request::new(problem) },
        methods: arguments.methods,
        presets: arguments.presets,
        settings: arguments.settings,
        seeds: arguments.seeds,
    };
    let cancel = cancel_on_signal();
    let compared = match comparison.run(&cancel, console::note) {
        Err(error @ Error::BelowBound { .. }) => {
            return super::find::impossible(&comparison.base, &error, as_json);
        }
        other => other?,
    };
    let standings = compare::standings(&compared.trials);
    if as_json {
        standings.iter().try_for_each(|standing| console::print(serde_json::json!(standing)))?;
    } else {
        console::print(compare::table(&standings))?;
    }
    if cancel.is_cancelled() {
        console::note("interrupted; with --run, the same command resumes");
    }
    compared.failure.map_or(Ok(Exit::from_success(!cancel.is_cancelled())), Err)
}
