//! Methods, presets and settings, each over the same seeds at the same budget.

mod standing;
mod variant;

use std::fs::File;
use std::path::Path;

use fewmul_core::Ring;
use fewmul_core::formats::json;
use fewmul_driver::{Cancel, StopReason, history};
use fewmul_search::Method;
use itertools::iproduct;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::standing::{Standing, csv, standings, table};
use self::variant::Variant;
use crate::folder::{Folder, Manifest};
use crate::{DEFAULT_TIME, Error, Find, Request};

const TRIALS: &str = "trials.csv";
/// The most searches in one comparison.
const TRIAL_LIMIT: u64 = 1_000_000;

/// What to compare.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The problem, target and budget of every search. Its seed is the first one, or else 1, and
    /// its run directory keeps the comparison. Its method, preset and settings are not used.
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
    best: Option<fewmul_core::Solution>,
}

impl Comparison {
    /// Runs the searches that are still due, seed by seed, so that a stop leaves the variants
    /// level. The listener hears of each trial, and of the number in all.
    pub fn run(
        &self,
        cancel: &Cancel,
        mut listener: impl FnMut(&Trial, u64),
    ) -> Result<Vec<Trial>, Error> {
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
        let mut ledger =
            self.base.run.as_deref().map(|path| self.open(path, first, threads)).transpose()?;

        let mut trials = Vec::new();
        for (seed, variant) in iproduct!(first..first + self.seeds, &variants) {
            let label = variant.to_string();
            let mut earlier = ledger.iter().flat_map(|ledger| &ledger.earlier);
            let trial = match earlier.find(|trial| trial.seed == seed && trial.variant == label) {
                Some(trial) => trial.clone(),
                None => {
                    let outcome =
                        variant.request(&self.base, seed).prepare()?.run(cancel, |_| {})?;
                    if let Some((ledger, best)) = ledger.as_mut().zip(outcome.best.as_ref()) {
                        ledger.keep_best(best, &outcome)?;
                    }
                    if outcome.stop == StopReason::Cancelled {
                        break;
                    }
                    let trial = Trial::new(label, &outcome);
                    ledger.as_mut().map(|ledger| ledger.add(&trial)).transpose()?;
                    trial
                }
            };
            listener(&trial, total);
            trials.push(trial);
        }
        if let Some(ledger) = ledger {
            ledger.folder.write(
                "summary.csv",
                csv(&standings(&trials_in(ledger.folder.path())?)).as_bytes(),
            )?;
        }
        Ok(trials)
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
        let (earlier, best) = (trials_in(path)?, crate::run_directory::best_in(path)?);
        let file = history::open_for_appending(&path.join(TRIALS));
        let file = file.map_err(|source| Error::Write { path: path.join(TRIALS), source })?;
        Ok(Ledger { folder, file, earlier, best })
    }
}

impl Trial {
    fn new(variant: String, outcome: &crate::Outcome) -> Self {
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

    fn keep_best(&mut self, find: &Find, outcome: &crate::Outcome) -> Result<(), Error> {
        if self
            .best
            .as_ref()
            .is_none_or(|best| find.solution.is_better_than(best, outcome.request.ring))
        {
            let provenance = outcome.request.provenance(find, outcome.seed, outcome.threads);
            self.folder.write(
                crate::run_directory::BEST,
                json::write(&find.solution, &provenance).as_bytes(),
            )?;
            self.best = Some(find.solution.clone());
        }
        Ok(())
    }
}
