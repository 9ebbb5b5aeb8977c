//! Methods, presets and settings, each over the same seeds at the same budget.

mod standing;
mod variant;

use std::collections::HashMap;
use std::fmt;
use std::fs::File;
use std::path::Path;

use fewmul_core::formats::json;
use fewmul_core::{Ring, Solution};
use fewmul_driver::{Cancel, StopReason, history};
use fewmul_search::Method;
use itertools::{Itertools, iproduct};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::standing::csv;
pub use self::standing::{Standing, standings, table};
use self::variant::Variant;
use crate::folder::{Folder, Manifest};
use crate::run_directory::{BEST, best_in};
use crate::{Checked, DEFAULT_TIME, Error, Outcome, Output, Request};

/// The number of seeds that the command line and Python compare by default.
pub const DEFAULT_SEEDS: u64 = 20;
const TRIALS: &str = "trials.csv";
const SUMMARY: &str = "summary.csv";
/// The most searches in one comparison.
const TRIAL_LIMIT: u64 = 1_000_000;

/// What to compare.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The problem, target and budget of every search. Its seed is the first one, or else 1; its
    /// run directory keeps the comparison, and its output gets the table as CSV. Its method,
    /// preset and settings are not used.
    pub base: Request,
    /// The methods.
    pub methods: Vec<Method>,
    /// Presets, each for the methods that have it. `default` stands for none.
    pub presets: Vec<String>,
    /// Settings as `KEY=V1,V2`, each for the methods that have it.
    pub settings: Vec<String>,
    /// The number of seeds.
    pub seeds: u64,
}

/// One finished search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The method, preset and settings.
    pub variant: String,
    /// The seed.
    pub seed: u64,
    /// Whether it reached the target.
    pub solved: bool,
    /// The time that it took, solved or not.
    pub seconds: f64,
    /// The steps that it took.
    pub steps: u64,
    /// The rank of its best result.
    pub rank: Option<usize>,
    /// The fitness of its best result, or 0 if that has more products than the target.
    pub fitness: f64,
}

/// What a listener hears as a comparison goes on. It displays as a line of progress.
#[derive(Clone, Debug)]
pub struct Advance {
    /// The search that has just ended, or `None` at the start of a comparison that resumes.
    pub trial: Option<Trial>,
    /// The searches that are done.
    pub done: u64,
    /// The searches in all.
    pub total: u64,
}

impl fmt::Display for Advance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { trial, done, total } = self;
        let Some(Trial { variant, seed, solved, seconds, .. }) = trial else {
            return write!(f, "resuming after {done} of {total} searches");
        };
        let verdict = if *solved { "solved" } else { "missed" };
        write!(f, "{done}/{total}: {variant}, seed {seed}: {verdict} in {seconds:.3} s")
    }
}

/// A comparison that has ended or was cancelled.
#[derive(Debug)]
pub struct Compared {
    /// The searches that are done, with those of earlier invocations.
    pub trials: Vec<Trial>,
    /// The best result of any.
    pub best: Option<Checked>,
    /// Why the table could not be written.
    pub failure: Option<Error>,
}

/// What a comparison's directory is for.
#[derive(Serialize, Deserialize)]
pub(crate) struct ComparisonSettings {
    pub problem: Value,
    pub ring: Ring,
    pub rank: Option<usize>,
    pub time: f64,
    pub steps: Option<u64>,
    pub threads: usize,
    /// The rest is as in the latest invocation.
    pub methods: Vec<String>,
    pub presets: Vec<String>,
    pub settings: Vec<String>,
    pub first_seed: u64,
    pub seeds: u64,
}

impl Manifest for ComparisonSettings {
    const FILE: &str = "comparison.json";
    const FORMAT: &str = "fewmul-comparison/1";
    const FREE_KEYS: &[&str] = &["methods", "presets", "settings", "first_seed", "seeds"];
    const CONTENTS: &[&str] = &[BEST, TRIALS, SUMMARY];
}

/// The trials that a comparison's directory holds.
pub(crate) fn trials_in(folder: &Path) -> Result<Vec<Trial>, Error> {
    let path = folder.join(TRIALS);
    if path.exists() {
        history::read(&path).map_err(|source| Error::Read { path, source })
    } else {
        Ok(Vec::new())
    }
}

/// A comparison's directory while it runs.
struct Ledger {
    folder: Folder,
    file: File,
    earlier: Vec<Trial>,
}

impl Comparison {
    /// Runs the searches that are still due, seed by seed, so that a stop leaves the variants
    /// level.
    pub fn run(
        &self,
        cancel: &Cancel,
        mut listener: impl FnMut(Advance),
    ) -> Result<Compared, Error> {
        let variants = Variant::all(self)?;
        let first = self.base.seed.unwrap_or(1);
        let total = self.seeds.saturating_mul(variants.len() as u64);
        if !(1..=TRIAL_LIMIT).contains(&total) || first.checked_add(self.seeds).is_none() {
            return Err(Error::Request(format!(
                "a comparison has from 1 to {TRIAL_LIMIT} searches"
            )));
        }
        let mut threads = 0;
        for variant in &variants {
            threads = variant.request(&self.base, first).prepare()?.threads().get();
        }
        let (run, out) = (self.base.run.as_deref(), self.base.out.as_ref());
        if let Some((run, out)) = run.zip(out) {
            ComparisonSettings::make_room(run, &out.path)?;
        }
        let out = out.map(Output::for_text).transpose()?;
        let mut ledger = run.map(|path| self.open(path, first, threads)).transpose()?;
        let mut best: Option<Checked> = run.map(best_in).transpose()?.flatten().map(Into::into);

        let earlier = ledger.iter().flat_map(|ledger| &ledger.earlier);
        let earlier: HashMap<_, _> =
            earlier.map(|trial| ((trial.seed, &trial.variant), trial)).collect();
        let plan = || iproduct!(first..first + self.seeds, &variants);
        let recall = |(seed, variant): (u64, &Variant)| {
            earlier.get(&(seed, &variant.to_string())).copied().cloned()
        };
        let mut trials = plan().map(recall).collect_vec();
        let done = trials.iter().flatten().count() as u64;
        if done > 0 {
            listener(Advance { trial: None, done, total });
        }
        let due = plan().zip(&mut trials).filter(|(_, slot)| slot.is_none());
        for (done, ((seed, variant), slot)) in (done + 1..).zip(due) {
            let outcome = variant.request(&self.base, seed).prepare()?.run(cancel, |_| {})?;
            let held = best.as_ref().map(Checked::solution).transpose()?;
            let is_better = |found: &Solution| {
                held.is_none_or(|held| found.is_better_than(&held, self.base.ring))
            };
            if outcome.best.as_ref().map(|found| &found.solution).is_some_and(is_better) {
                best = outcome.checked();
                ledger.iter().zip(&best).try_for_each(|(ledger, best)| ledger.keep_best(best))?;
            }
            if outcome.stop == StopReason::Cancelled {
                break;
            }
            let trial = slot.insert(Trial::new(variant.to_string(), &outcome));
            ledger.as_mut().map(|ledger| ledger.add(trial)).transpose()?;
            listener(Advance { trial: Some(trial.clone()), done, total });
        }
        let trials = trials.into_iter().flatten().collect_vec();
        let summed = ledger.map_or(Ok(()), |ledger| ledger.summarise());
        let written = out.map_or(Ok(()), |out| out.replace(csv(&standings(&trials)).as_bytes()));
        Ok(Compared { trials, best, failure: summed.and(written).err() })
    }

    fn open(&self, path: &Path, first_seed: u64, threads: usize) -> Result<Ledger, Error> {
        let settings = ComparisonSettings {
            problem: json::problem_value(&self.base.problem),
            ring: self.base.ring,
            rank: self.base.rank,
            time: self.base.time.unwrap_or(DEFAULT_TIME).as_secs_f64(),
            steps: self.base.steps,
            threads,
            methods: self.methods.iter().map(Method::to_string).collect(),
            presets: self.presets.clone(),
            settings: self.settings.clone(),
            first_seed,
            seeds: self.seeds,
        };
        let folder = Folder::claim(path, &settings)?;
        let earlier = trials_in(path)?;
        let file = history::open_for_appending(&path.join(TRIALS));
        let file = file.map_err(|source| Error::Write { path: path.join(TRIALS), source })?;
        Ok(Ledger { folder, file, earlier })
    }
}

impl Trial {
    fn new(variant: String, outcome: &Outcome) -> Self {
        let best = outcome.best.as_ref().map(|best| &best.solution);
        let on_target =
            best.filter(|best| outcome.request.rank.is_none_or(|rank| best.rank() <= rank));
        Self {
            variant,
            seed: outcome.seed,
            solved: outcome.is_success(),
            seconds: outcome.progress.elapsed.as_micros() as f64 / 1e6,
            steps: outcome.progress.work.steps,
            rank: best.map(|best| best.rank()),
            fitness: on_target.map_or(0.0, |best| best.fitness()),
        }
    }
}

impl Ledger {
    fn add(&mut self, trial: &Trial) -> Result<(), Error> {
        history::append(&mut self.file, [trial])
            .map_err(|source| Error::Write { path: self.folder.path().join(TRIALS), source })
    }

    fn keep_best(&self, best: &Checked) -> Result<(), Error> {
        self.folder.write(BEST, json::write(&best.solution()?, &best.provenance).as_bytes())
    }

    fn summarise(&self) -> Result<(), Error> {
        self.folder.write(SUMMARY, csv(&standings(&trials_in(self.folder.path())?)).as_bytes())
    }
}
