//! `fewmul find`.

use std::fmt::Write;
use std::path::PathBuf;
use std::time::Duration;

use fewmul::formats::json;
use fewmul::{
    CATALOGUE, DEFAULT_TIME, Destination, Error, Find, Link, Outcome, Progress, Request, Solution,
    StopReason, Update,
};
use itertools::Itertools;

use crate::cluster;
use crate::console::{self, Exit};
use crate::cost_args::CostArguments;
use crate::modular::ModularFile;
use crate::progress::Meter;
use crate::search_args::{SearchArguments, cancel_on_signal};

/// Approximations improve many times a second, so they are saved no more often than this.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(after_long_help = reference(), after_help = "Problems and settings: fewmul find --help")]
pub struct Arguments {
    /// What to multiply, such as matmul:3x3x3, poly:4, mod:x^4-11, or a file of equations
    problem: String,
    /// Most multiplications allowed [default: as few as possible]
    #[arg(long, value_name = "R")]
    rank: Option<usize>,
    /// z, q, gfP for a prime P, or r for floating point
    #[arg(long, default_value = "z")]
    ring: String,
    /// How to search
    #[arg(long, default_value = "auto")]
    method: String,
    /// A variant of the method
    #[arg(long, value_name = "NAME")]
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
    /// cpu, or gpu in a build with that feature
    #[arg(long, default_value = "cpu")]
    device: String,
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
    for (_, example, meaning) in fewmul::problem::SYNTAX {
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
    text + "\nThe default time is 60 s. Example:\n  fewmul find matmul:3x3x3 --rank 23 --out 333.json"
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
    let mut request = Request {
        problem: fewmul::load_problem(&arguments.problem)?,
        rank: arguments.rank,
        ring: arguments.ring.parse()?,
        starts: Vec::new(),
        costs: arguments.costs.costs,
        fixed: arguments.costs.fixed,
        method: arguments.method.parse()?,
        preset: arguments.preset,
        settings: arguments.settings,
        time,
        steps,
        seed,
        threads,
        device: arguments.device.parse()?,
        run: arguments.run,
    };
    if let Some(path) = &arguments.start {
        request.starts =
            fewmul::load_starts(path, arguments.member, &request.problem, request.ring)?;
    }
    if is_follower {
        let outcome = request.prepare_in(link)?.run(&cancel_on_signal(), |_| {})?;
        return outcome.failure.map_or(Ok(Exit::Done), Err);
    }
    let cancel = cancel_on_signal();
    let open = |out| Destination::sparing_typed(arguments.problem.as_ref(), out);
    let destination = arguments.out.as_deref().map(open).transpose()?;
    let mut destination = destination.map(|destination| destination.judging_by(request.aim()));
    let prepared = match request.clone().prepare_in(link) {
        Err(error @ Error::BelowBound { .. }) => return impossible(&request, &error, as_json),
        other => other?,
    };
    let (seed, threads) = (prepared.seed(), prepared.threads());
    let contents =
        |find: &Find| json::write(&find.solution, &request.provenance(find, seed, threads));
    let save = |destination: &mut Destination, find: &Find| {
        destination
            .save(&find.solution, !request.is_met_by(find), &contents(find))
            .map(PathBuf::from)
    };

    console::note(format_args!(
        "searching {} with --seed {seed} --threads {threads}",
        request.problem
    ));
    if let Some(card) = prepared.card() {
        console::note(format_args!("on {card}"));
    }
    if prepared.resumed_steps() > 0 {
        console::note(format_args!("resuming after {} steps", prepared.resumed_steps()));
    }
    let mut meter = Meter::new(time.unwrap_or(DEFAULT_TIME));
    let (mut unsaved, mut saved_at) = (false, Duration::ZERO);
    let mut modular_file = ModularFile::default();
    let outcome = prepared.run(&cancel, |Update { progress, best, improved, modular }| {
        meter.update(progress.elapsed, || state(best, progress));
        // If this fails, the scheme is written out at the end instead.
        let _ = modular_file.update(arguments.out.as_deref(), modular, contents);
        unsaved |= improved;
        if let (true, Some(best), Some(destination)) = (unsaved, best, &mut destination)
            && (matches!(best.solution, Solution::Exact(_))
                || progress.elapsed > saved_at + SAVE_INTERVAL)
        {
            // A failure here shows in the last save, after the result has been printed.
            let _ = save(destination, best);
            (unsaved, saved_at) = (false, progress.elapsed);
        }
    })?;
    drop(meter);
    let _ = modular_file.update(arguments.out.as_deref(), outcome.modular.as_ref(), contents);

    let saved = destination.as_mut().zip(outcome.best.as_ref()).map(|(to, best)| save(to, best));
    let formulas = outcome.describe();
    match (as_json, &formulas) {
        (true, _) => console::print(outcome.to_json())?,
        (false, Some(formulas)) => console::print(formulas)?,
        (false, None) => {}
    }
    for (name, value) in outcome.best.iter().flat_map(|best| &best.measures) {
        console::note(format_args!("{}: {value:.3e}", name.replace('_', " ")));
    }
    outcome.modular.iter().for_each(|modular| modular_file.mention(modular));
    console::note(conclusion(&outcome));
    match saved.zip(destination) {
        Some((Ok(path), asked)) => {
            let is_success = outcome.is_success();
            let reason = if is_success {
                "holds a better scheme, by rank or by cost"
            } else {
                "exists and this is a miss"
            };
            console::saved(&path, asked.path(), reason);
        }
        Some((Err(error), _)) => {
            formulas.filter(|_| as_json).into_iter().for_each(console::note);
            return Err(error);
        }
        None => {}
    }
    let exit = Exit::from_success(outcome.is_success());
    outcome.failure.map_or(Ok(exit), Err)
}

pub fn impossible(request: &Request, error: &Error, as_json: bool) -> Result<Exit, Error> {
    console::note(format_args!("impossible: {error}"));
    if as_json {
        console::print(serde_json::json!({
            "status": "not_found",
            "problem": json::problem_value(&request.problem),
            "rank": null,
            "ring": request.ring,
            "fitness": null,
            "method": request.method.to_string(),
            "seed": request.seed,
            "seconds": 0.0,
            "counts": {},
            "impossible": error.to_string(),
        }))?;
    }
    Ok(Exit::Negative)
}

fn state(best: Option<&Find>, progress: &Progress) -> String {
    format!("{}; {}", reached(best), counts(progress))
}

fn reached(best: Option<&Find>) -> String {
    match best.map(|best| &best.solution) {
        None => "no candidate".to_owned(),
        Some(Solution::Exact(proven)) => {
            format!("rank {} over {}", proven.rank(), proven.ring().title())
        }
        Some(near) => format!("fitness {:.6} at rank {}", near.fitness(), near.rank()),
    }
}

fn counts(progress: &Progress) -> String {
    progress.work.counts.iter().map(|(name, count)| format!("{name} {count}")).join(", ")
}

fn conclusion(outcome: &Outcome) -> String {
    let seconds = outcome.progress.elapsed.as_secs_f64();
    let effort = match counts(&outcome.progress).as_str() {
        "" => format!("{seconds:.3} s"),
        counts => format!("{seconds:.3} s ({counts})"),
    };
    let cause = match outcome.stop {
        StopReason::Reached => "",
        StopReason::Time => "; the time ran out",
        StopReason::Steps => "; the steps ran out",
        StopReason::Stalled => "; the search stalled",
        StopReason::Cancelled => "; interrupted",
    };
    match &outcome.best {
        Some(best) if outcome.is_success() => {
            format!("found by {} in {effort}{cause}", best.origin)
        }
        best => format!(
            "not found in {effort}{cause}; reached {}. That does not make it impossible: try more \
             --time, another --method or --ring, or a higher --rank",
            reached(best.as_ref())
        ),
    }
}
