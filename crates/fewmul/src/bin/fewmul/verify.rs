//! `fewmul verify`.

use std::path::{Path, PathBuf};

use fewmul::formats::{Coefficients, json};
use fewmul::{Claim, Error, Verdict};
use fewmul_core::Refutation;
use itertools::Itertools;

use crate::console::{self, Exit};
use crate::input::InputArguments;

#[derive(clap::Args)]
pub struct Arguments {
    /// Scheme files; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    input: InputArguments,
}

pub fn run(arguments: &Arguments, as_json: bool) -> Result<Exit, Error> {
    let check = |path: &PathBuf| {
        let claim = arguments.input.load(path)?;
        report(path, &claim, &fewmul::verify(&claim), as_json)
    };
    let exits =
        arguments.files.iter().map(|path| check(path).unwrap_or_else(|e| console::refuse(&e)));
    Ok(exits.max().unwrap_or(Exit::Done))
}

pub fn report(path: &Path, claim: &Claim, verdict: &Verdict, as_json: bool) -> Result<Exit, Error> {
    let [_, _, outputs] = claim.problem.names();
    let wrong = match verdict {
        Verdict::Invalid { refutation: Refutation::Wrong(wrong), .. } => {
            wrong.iter().map(|&k| outputs[k].as_str()).collect()
        }
        _ => Vec::new(),
    };
    let summary = match verdict {
        Verdict::Checked(solution) => fewmul::headline(solution),
        Verdict::Invalid { refutation, holds_in } => {
            let cause = if wrong.is_empty() {
                refutation.to_string()
            } else {
                format!("wrong: {}", wrong.join(", "))
            };
            let hints =
                holds_in.iter().map(|ring| format!("; it would hold with --ring {ring}")).join("");
            format!("invalid as {} over {}; {cause}{hints}", claim.problem, claim.ring.title())
        }
    };
    if as_json {
        console::print(serde_json::json!({
            "file": path.to_string_lossy(),
            "valid": verdict.is_valid(),
            "problem": json::problem_value(&claim.problem),
            "rank": match &claim.coefficients {
                Coefficients::Exact(scheme) => scheme.rank(),
                Coefficients::Float(scheme) => scheme.rank(),
            },
            "ring": claim.ring,
            "wrong": wrong,
            "summary": summary,
        }))?;
    } else {
        console::print(format_args!("{}: {summary}", path.display()))?;
    }
    Ok(Exit::from_success(verdict.is_valid()))
}
