//! A run directory's settings and schemes. Its checkpoints and history are the driver's.

use std::num::NonZeroUsize;
use std::path::Path;

use fewmul_core::formats::json;
use fewmul_core::{Ring, Solution};
use fewmul_search::Find;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::folder::{Folder, Manifest, refusal};
use crate::saving::Pace;
use crate::{Error, Request, Update};

pub const BEST: &str = "best.json";
/// The best program, in a run with costs.
pub const CHEAPEST: &str = "cheapest.json";

/// What a run is.
#[derive(Serialize, Deserialize)]
pub struct RunSettings {
    pub problem: Value,
    pub ring: Ring,
    pub rank: Option<usize>,
    pub method: String,
    pub preset: Option<String>,
    pub settings: Vec<String>,
    pub seed: u64,
    /// The threads and the version of the latest invocation.
    pub threads: NonZeroUsize,
    pub version: String,
    /// Further options that it had, as they are typed.
    pub options: Vec<String>,
}

impl Manifest for RunSettings {
    const FILE: &str = "run.json";
    const FORMAT: &str = "fewmul-run/1";
    const FREE_KEYS: &[&str] = &["threads", "version", "options"];
    const CONTENTS: &[&str] = &[BEST, CHEAPEST, "rank-", "history.csv", "history-", "checkpoint-"];
}

pub struct RunDirectory {
    folder: Folder,
    request: Request,
    pace: Pace,
}

impl RunDirectory {
    pub fn open(
        path: &Path,
        request: &Request,
        seed: u64,
        threads: NonZeroUsize,
    ) -> Result<Self, Error> {
        let key = |setting: &&String| setting.split('=').next().map(str::to_owned);
        let start = request.start.as_ref();
        let options = [
            request.costs.map(|costs| format!("--cost={costs}")),
            request.fixed.map(|fixed| format!("--fixed={fixed}")),
            start.map(|start| format!("--start={}", start.file.display())),
            start.and_then(|start| start.member.as_ref()).map(|name| format!("--member={name}")),
            (request.device != Default::default()).then(|| "--device=gpu".to_owned()),
        ];
        let settings = RunSettings {
            options: options.into_iter().flatten().collect(),
            problem: json::problem_value(&request.problem),
            ring: request.ring,
            rank: request.rank,
            method: request.method.to_string(),
            preset: request.preset.clone(),
            settings: request.settings.iter().sorted_by_key(key).cloned().collect(),
            seed,
            threads,
            version: env!("CARGO_PKG_VERSION").to_owned(),
        };
        let folder = Folder::claim(path, &settings)?;
        Ok(Self { folder, request: request.clone(), pace: Pace::default() })
    }

    /// The best scheme saved so far, which after a kill may be newer than the checkpoint.
    pub fn best(&self) -> Result<Option<Find>, Error> {
        let best = best_in(self.folder.path())?;
        if best.as_ref().is_some_and(|best| !best.problem().is_same_map(&self.request.problem)) {
            return Err(refusal(
                self.folder.path(),
                format!("{BEST} is a scheme for another problem"),
            ));
        }
        Ok(best.map(|solution| Find::new(solution, "an earlier invocation")))
    }

    pub fn update(&mut self, update: &Update) -> Result<(), Error> {
        self.pace.due(update).map_or(Ok(()), |best| self.save(best))
    }

    pub fn save(&self, best: &Find) -> Result<(), Error> {
        let contents = json::write(&best.solution, &self.request.provenance(best));
        self.folder.write(BEST, contents.as_bytes())?;
        match &best.solution {
            Solution::Exact(proven) => self.folder.write(
                &format!("rank-{}-{}.json", proven.rank(), proven.ring()),
                contents.as_bytes(),
            ),
            Solution::Approximate(_) => Ok(()),
        }
    }
}

/// The best scheme in a run directory, checked anew.
pub fn best_in(folder: &Path) -> Result<Option<Solution>, Error> {
    let path = folder.join(BEST);
    path.exists().then(|| crate::load(&path, &Default::default())?.solution()).transpose()
}
