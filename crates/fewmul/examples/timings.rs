//! Does one of the jobs in `bench/commands.py` through the library, and prints its seconds.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use fewmul::compare::{Comparison, DEFAULT_SEEDS};
use fewmul::report::Report;
use fewmul::{Cancel, Extras, Language, Optimization, Reading, Request};

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let (seed, job) = words.split_first().ok_or("give a seed and a job")?;
    let seed = Some(seed.parse()?);
    let request = |problem: &str, rank: &str, method: &str| -> Result<Request, Box<dyn Error>> {
        let (rank, method) = (Some(rank.parse()?), method.parse()?);
        Ok(Request { rank, method, seed, ..Request::new(fewmul::load_problem(problem)?) })
    };
    let load = |path: &str| fewmul::load(Path::new(path), &Reading::default());

    let started = Instant::now();
    match *job {
        ["find", problem, rank, method] => _ = request(problem, rank, method)?.find()?.proven()?,
        ["compare", problem, rank, method] => {
            let base = request(problem, rank, method)?;
            let (methods, presets, settings) = (vec![base.method], Vec::new(), Vec::new());
            let comparison = Comparison { base, methods, presets, settings, seeds: DEFAULT_SEEDS };
            comparison.run(&Cancel::default(), |_| {})?;
        }
        ["verify", path] => _ = load(path)?.proven()?,
        ["show", path] => _ = fewmul::describe(&load(path)?.solution()?),
        ["convert", path] => _ = load(path)?.convert("text".parse()?, path)?,
        ["optimize", path] => {
            let scheme = load(path)?.proven()?;
            Optimization { steps: Some(1), seed, ..Optimization::new(scheme) }.optimize()?;
        }
        ["emit", path] => {
            fewmul::emit(load(path)?.proven()?, Language::Rust, Extras::default())?;
        }
        ["report", folder] => {
            Report::new(&[folder.into()])?.save(Path::new("report.html"), None)?;
        }
        _ => return Err(format!("unknown job {job:?}").into()),
    }
    println!("{}", started.elapsed().as_secs_f64());
    Ok(())
}
