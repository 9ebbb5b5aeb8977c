//! `fewmul optimize`.

use std::path::PathBuf;

use super::console::{self, Exit};
use super::cost_args::CostArguments;
use super::input::InputArguments;
use super::progress::Meter;
use super::search_args::{SearchArguments, cancel_on_signal};
use crate::{Aim, Counts, Error, Freedom, OPTIMIZING_TIME, Optimization, Output};

const EXAMPLES: &str = "\
The default time is 10 s, or until the search stalls. A step is one exchange of intermediate values.

Examples:
  fewmul optimize 333.json --out 333.json
  fewmul optimize toom.txt --keep-scheme --cost add=1,const=4 --time 30";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A scheme file; - is standard input
    file: PathBuf,
    #[command(flatten)]
    input: InputArguments,
    #[command(flatten)]
    costs: CostArguments,
    /// Leave U, V and W exactly as they are
    #[arg(long)]
    keep_scheme: bool,
    /// Lower the growth factor of rounding errors first, and the cost second
    #[arg(long, conflicts_with = "keep_scheme")]
    accuracy: bool,
    /// For accuracy, let the result divide by 2 although the scheme does not
    #[arg(long, requires = "accuracy")]
    halves: bool,
    #[command(flatten)]
    search: SearchArguments,
    /// Save the scheme and its program as JSON
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(arguments: Arguments, as_json: bool) -> Result<Exit, Error> {
    let scheme = crate::load(&arguments.file, &arguments.input.reading()?)?.proven()?;
    let priced = Optimization::new(scheme).at_costs(arguments.costs.costs, arguments.costs.fixed);
    let SearchArguments { time, steps, seed, threads } = arguments.search;
    let request = Optimization {
        aim: Aim { accuracy: arguments.accuracy, ..priced.aim },
        freedom: if arguments.keep_scheme { Freedom::Program } else { Freedom::Scheme },
        may_halve: arguments.halves,
        time,
        steps,
        seed,
        threads,
        out: arguments.out.map(|path| Output::new(path).sparing(arguments.file)),
        ..priced
    };
    let (request, cancel) = (request.settled()?, cancel_on_signal());
    if let Some((seed, threads)) = request.seed.zip(request.threads) {
        let problem = request.scheme.problem();
        console::note(format_args!("optimizing {problem} with --seed {seed} --threads {threads}"));
    }
    let (mut meter, fixed) = (Meter::new(time.unwrap_or(OPTIMIZING_TIME)), request.aim.costs.fixed);
    let optimized = request.run(&cancel, move |progress, best, _| {
        meter.update(progress.elapsed, || Counts::of(best, fixed).to_string());
    })?;

    console::print(if as_json { optimized.to_json().to_string() } else { optimized.describe() })?;
    if as_json && optimized.failure.is_some() {
        // A program that is in no file must at least be on the screen.
        console::note(optimized.describe());
    }
    console::note(optimized.conclusion());
    optimized.saved.iter().for_each(console::note);
    optimized.failure.map_or(Ok(Exit::Done), Err)
}
