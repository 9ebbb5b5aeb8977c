//! `fewmul find`.

use std::fmt::Write;
use std::path::PathBuf;

use super::choices::{methods, one_of, presets};
use super::cluster;
use super::console::{self, Exit};
use super::cost_args::CostArguments;
use super::progress::Meter;
use super::search_args::{SearchArguments, cancel_on_signal};
use crate::{
    CATALOGUE, DEFAULT_TIME, Device, Error, Link, Method, Outcome, Output, Request, Start,
};

const EXAMPLES: &str = "\
The default time is 60 s.

Examples:
  fewmul find matmul:3x3x3 --rank 23 --method genetic --out 333.json
  fewmul find 'mod:x^4-11' --ring gf2013265921 --cost mul=10,add=1,const=3
  fewmul find 're = a*c - b*d; im = a*d + b*c'
  fewmul find matmul:4x4x5 --rank 61 --time 8h --run long";

#[derive(clap::Args)]
#[command(after_long_help = reference())]
#[command(after_help = format!("--help lists the problems and every method's settings. {EXAMPLES}"))]
pub struct Arguments {
    /// What to multiply, such as matmul:3x3x3, poly:4, mod:x^4-11, equations, or a file of them
    problem: String,
    /// Most multiplications allowed [default: as few as possible]
    #[arg(long, value_name = "R")]
    rank: Option<usize>,
    /// z, q, gfP for a prime P, or r for floating point
    #[arg(long, default_value = "z")]
    ring: String,
    /// How to search
    #[arg(long, default_value = "auto", ignore_case = true, value_parser = methods())]
    method: Method,
    /// A variant of the method
    #[arg(long, value_name = "NAME", value_parser = one_of::<String>(presets()))]
    preset: Option<String>,
    /// Change one of the method's settings
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// Continue from the schemes in this file, or lift them to the ring
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Start from one scheme of several: its name in an archive, or else its number, from 0
    #[arg(long, value_name = "NAME", requires = "start")]
    member: Option<String>,
    #[command(flatten)]
    costs: CostArguments,
    #[command(flatten)]
    search: SearchArguments,
    /// The hardware; gpu needs a build with that feature
    #[arg(long, default_value = "cpu", ignore_case = true)]
    #[arg(value_parser = one_of::<Device>(["cpu", "gpu"]))]
    device: Device,
    /// Save the best result as JSON
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Keep checkpoints, schemes and history here; the same command resumes
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
}

/// The problems, and every method with its settings.
fn reference() -> String {
    let mut text = "Problems:\n".to_owned();
    for (_, example, meaning) in crate::problem::SYNTAX {
        let _ = writeln!(text, "  {example:<14}{meaning}");
    }
    for entry in CATALOGUE {
        let preset = entry.preset.map(|name| format!(" --preset {name}")).unwrap_or_default();
        let _ = writeln!(text, "\n--method {}{preset}: {}.", entry.method, entry.summary);
        let _ = writeln!(text, "  A step is one {}.", entry.step);
        if !entry.values.is_empty() {
            let _ = writeln!(text, "  It sets {}.", entry.values.join(", "));
            continue;
        }
        for setting in entry.settings.iter().copied().flatten() {
            let assignment = format!("{}={}", setting.key(), setting.default.to_lowercase());
            let _ = writeln!(text, "  {assignment:<26}{}", setting.meaning);
        }
    }
    text + "\n" + EXAMPLES
}

pub fn run(arguments: Arguments, as_json: bool) -> Result<Exit, Error> {
    let SearchArguments { time, steps, mut seed, threads } = arguments.search;
    let mut link = cluster::join()?;
    let is_follower = link.as_ref().is_some_and(|link| link.place().rank > 0);
    if is_follower {
        seed = link.as_mut().and_then(Link::await_start);
        if seed.is_none() {
            return Ok(Exit::Done);
        }
    }
    let request = Request {
        problem: crate::load_problem(&arguments.problem)?,
        rank: arguments.rank,
        ring: arguments.ring.parse()?,
        starts: Vec::new(),
        start: arguments.start.map(|file| Start { file, member: arguments.member }),
        costs: arguments.costs.costs,
        fixed: arguments.costs.fixed,
        method: arguments.method,
        preset: arguments.preset,
        settings: arguments.settings,
        time,
        steps,
        seed,
        threads,
        device: arguments.device,
        run: arguments.run,
        out: arguments.out.map(|path| Output::new(path).sparing(&arguments.problem)),
    };
    let prepared = match request.clone().prepare_in(link) {
        Err(error @ Error::BelowBound { .. }) => return impossible(&request, &error, as_json),
        other => other?,
    };
    let cancel = cancel_on_signal();
    if is_follower {
        return prepared.run(&cancel, |_| {})?.failure.map_or(Ok(Exit::Done), Err);
    }
    console::note(format_args!(
        "searching {} with --seed {} --threads {}",
        request.problem,
        prepared.seed(),
        prepared.threads()
    ));
    if let Some(card) = prepared.card() {
        console::note(format_args!("on {card}"));
    }
    if prepared.resumed_steps() > 0 {
        console::note(format_args!("resuming after {} steps", prepared.resumed_steps()));
    }
    let mut meter = Meter::new(time.unwrap_or(DEFAULT_TIME));
    let outcome = prepared.run(&cancel, move |update| {
        meter.update(update.progress.elapsed, || update.to_string());
    })?;
    conclude(outcome, as_json)
}

fn conclude(outcome: Outcome, as_json: bool) -> Result<Exit, Error> {
    match (as_json, outcome.describe()) {
        (true, formulas) => {
            console::print(outcome.to_json())?;
            // A scheme that may be in no file must at least be on the screen.
            formulas.filter(|_| outcome.failure.is_some()).into_iter().for_each(console::note);
        }
        (false, formulas) => formulas.into_iter().try_for_each(console::print)?,
    }
    for (name, value) in outcome.best.iter().flat_map(|best| &best.measures) {
        console::note(format_args!("{}: {value:.3e}", name.replace('_', " ")));
    }
    if let Some(modular) = outcome.modular.as_ref().map(|find| &find.solution) {
        let (rank, field) = (modular.rank(), modular.ring().title());
        let news =
            format!("also found: rank {rank} that holds only over {field}, and was not lifted");
        console::note(match &outcome.modular_file {
            Some(path) => format!("{news}; saved to {}", path.display()),
            None => format!("{}\n{news}; it is above", crate::describe(modular)),
        });
    }
    console::note(outcome.conclusion());
    outcome.saved.iter().for_each(console::note);
    let exit = Exit::from_success(outcome.is_success());
    outcome.failure.map_or(Ok(exit), Err)
}

pub fn impossible(request: &Request, error: &Error, as_json: bool) -> Result<Exit, Error> {
    console::note(format_args!("impossible: {error}"));
    as_json.then(|| console::print(request.impossible_json(error))).transpose()?;
    Ok(Exit::Negative)
}
