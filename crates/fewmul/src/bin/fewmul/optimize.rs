//! `fewmul optimize`.

use std::path::PathBuf;

use fewmul::formats::json;
use fewmul::{
    Aim, Counts, Destination, Error, Freedom, OPTIMIZING_TIME, Optimization, Proven, Solution,
};

use crate::console::{self, Exit};
use crate::cost_args::CostArguments;
use crate::input::InputArguments;
use crate::progress::Meter;
use crate::search_args::{SearchArguments, cancel_on_signal};

#[derive(clap::Args)]
#[command(after_help = "The default time is 10 s, or until the search stalls. A step is one \
                        exchange of intermediate values.")]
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

pub fn run(arguments: &Arguments, as_json: bool) -> Result<Exit, Error> {
    let open = |out| Destination::sparing_typed(&arguments.file, out);
    let destination = arguments.out.as_deref().map(open).transpose()?;
    let scheme =
        fewmul::exact(fewmul::load_solution(&arguments.file, &arguments.input.reading()?)?)?;
    let (given, usual) = (arguments.costs.for_scheme(&scheme), Optimization::new(scheme));
    let aim = Aim { costs: given.unwrap_or(usual.aim.costs), accuracy: arguments.accuracy };
    let SearchArguments { time, steps, seed, threads } = arguments.search;
    let freedom = if arguments.keep_scheme { Freedom::Program } else { Freedom::Scheme };
    let may_halve = arguments.halves;
    let request =
        Optimization { aim, freedom, may_halve, time, steps, seed, threads, ..usual }.settled()?;

    let mut destination = destination.map(|destination| destination.judging_by(Some(aim)));
    let provenance = request.provenance();
    let save = |destination: &mut Destination, best: &Proven| {
        let solution = Solution::Exact(best.clone());
        destination.save(&solution, false, &json::write(&solution, &provenance)).map(PathBuf::from)
    };
    let cancel = cancel_on_signal();
    console::note(format_args!(
        "optimizing {} with --seed {} --threads {}",
        request.scheme.problem(),
        provenance["seed"],
        provenance["threads"]
    ));
    let mut meter = Meter::new(time.unwrap_or(OPTIMIZING_TIME));
    let optimized = request.run(&cancel, |progress, best, improved| {
        meter.update(progress.elapsed, || Counts::of(best, aim.costs.fixed).to_string());
        if let (true, Some(destination)) = (improved, &mut destination) {
            // A failure here shows in the last save, after the result has been printed.
            let _ = save(destination, best);
        }
    })?;
    drop(meter);

    let saved = destination.as_mut().map(|destination| save(destination, &optimized.best));
    let formulas = fewmul::describe_program(&optimized.best, arguments.costs.costs.as_ref());
    console::print(if as_json { optimized.to_json().to_string() } else { formulas.clone() })?;
    let (before, now) = (optimized.counts_before(), Counts::of(&optimized.best, aim.costs.fixed));
    console::note(format_args!(
        "additions {} -> {}, constants {} -> {}, in {:.3} s{}",
        before.additions,
        now.additions,
        before.scalings,
        now.scalings,
        optimized.progress.elapsed.as_secs_f64(),
        if cancel.is_cancelled() { "; interrupted" } else { "" }
    ));
    match saved.zip(destination) {
        Some((Ok(path), asked)) => console::saved(&path, asked.path(), "holds a better result"),
        Some((Err(error), _)) => {
            as_json.then(|| console::note(formulas));
            return Err(error);
        }
        None => {}
    }
    Ok(Exit::Done)
}
