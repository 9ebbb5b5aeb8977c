//! The worker that keeps a batch's lanes busy with descents, whoever supplies the candidates.

use fewmul_driver::{Executor, Report, Rng, Team, Worker};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::batch::{self, Batch, Precision, Score};
use super::descent::{DescentSettings, SWEEPS_PER_LOOK, Stage, Verdict};
use super::marquardt::{self, Fit};
use super::polish::Polisher;
use super::{Factors, Tensor};
use crate::rounding::Rounder;
use crate::{BoxedSearch, Find, Task, TaskError};

/// A source of candidates that learns how they fared.
pub trait Breeder: Default + Send + Serialize + DeserializeOwned + 'static {
    /// Its settings.
    type Settings: Send + Sync;
    /// What it passes to the next worker on the ring.
    type Migrants: Serialize + DeserializeOwned;
    /// The origin of its finds.
    const NAME: &str;

    /// The next candidate to descend.
    fn spawn(&mut self, site: &Site<Self::Settings>, rng: &mut Rng) -> Factors;

    /// Counts the times that the breeder has started afresh. Older candidates are dropped.
    fn era(&self) -> u64 {
        0
    }

    /// The penalised error that a candidate has to beat to be of use.
    fn bar(&self) -> Option<f64> {
        None
    }

    /// Takes a settled candidate and its penalised error; says whether it is new.
    fn settle(&mut self, _: &Self::Settings, _: &Factors, _cost: f64) -> bool {
        true
    }

    /// Migrants, if it is time for them.
    fn emigrate(&mut self, _: &Self::Settings, _: &mut Rng) -> Option<Self::Migrants> {
        None
    }

    /// Takes in migrants.
    fn immigrate(&mut self, _: &Self::Settings, _: Self::Migrants) {}
}

/// What all climbers of a search share.
pub struct Site<S> {
    pub tensor: Tensor,
    pub rank: usize,
    pub descent: DescentSettings,
    pub settings: S,
    ring: fewmul_core::Ring,
}

impl<S> Site<S> {
    /// A candidate drawn from nothing.
    pub fn random(&self, rng: &mut Rng) -> Factors {
        Factors::random(self.tensor.dims(), self.rank, self.descent.deviation, rng)
    }
}

/// Starts a ring of `workers` climbers.
pub fn start<B: Breeder>(
    task: &Task,
    rank: usize,
    settings: B::Settings,
    workers: usize,
) -> Result<BoxedSearch, TaskError> {
    let tensor = Tensor::scaled(&task.problem, rank)?;
    let descent = DescentSettings::read(&task.overrides)?;
    let climber = |index| Climber {
        rng: task.seed.child(index).rng(),
        breeder: B::default(),
        lanes: Vec::new(),
        rounder: Rounder::default(),
        polisher: Polisher::default(),
    };
    let site = Site { tensor, rank, descent, settings, ring: task.ring };
    Ok(Box::new(Team::new(site, (0..workers).map(climber))))
}

#[derive(Serialize, Deserialize)]
struct Climber<B> {
    rng: Rng,
    breeder: B,
    lanes: Vec<Lane>,
    rounder: Rounder,
    polisher: Polisher,
}

/// A descent in flight. During an advance its factors live in the batch.
#[derive(Serialize, Deserialize)]
struct Lane {
    factors: Factors,
    stage: Stage,
    era: u64,
}

impl<B: Breeder> Climber<B> {
    fn spawn(&mut self, site: &Site<B::Settings>) -> Lane {
        let factors = self.breeder.spawn(site, &mut self.rng);
        Lane { factors, stage: Stage::FRESH, era: self.breeder.era() }
    }

    /// Acts on one lane's score, and refills the lane if its descent is over.
    fn attend(
        &mut self,
        site: &Site<B::Settings>,
        batch: &mut dyn Batch,
        (index, score): (usize, Score),
        executor: &Executor,
        report: &mut Report<Find>,
    ) {
        let Lane { factors, stage, era } = &mut self.lanes[index];
        let verdict = match stage {
            Stage::Settling(_) if *era != self.breeder.era() => Verdict::Lost,
            _ => stage.look(&site.descent, score, self.breeder.bar()),
        };
        match verdict {
            Verdict::Continue => return,
            Verdict::Lowered => return batch.control(index, &stage.controls(&site.descent)),
            _ => batch.store(index, factors),
        }
        match verdict {
            Verdict::Settled(cost) => {
                report.work.count("evaluations", 1);
                let is_new = self.breeder.settle(&site.settings, factors, cost);
                if is_new && let Some(next) = Stage::finishing(&site.descent, score.error) {
                    *stage = next;
                    return batch.control(index, &stage.controls(&site.descent));
                }
                self.polisher.consider(factors, score.error);
            }
            Verdict::Close => {
                let effort = &mut report.work.effort;
                let error = marquardt::minimise(&site.tensor, factors, &Fit::FINISH, effort);
                self.polisher.consider(factors, error);
                if error <= fewmul_core::SOLVED_ERROR {
                    let job = (&site.tensor, site.ring, &*factors);
                    self.rounder.finish(job, B::NAME, &mut self.rng, executor, report);
                }
            }
            Verdict::Stuck => self.polisher.consider(factors, score.error),
            Verdict::Continue | Verdict::Lowered | Verdict::Lost => {}
        }
        self.lanes[index] = self.spawn(site);
        self.lanes[index].enter(index, site, batch);
    }
}

impl Lane {
    fn enter<S>(&self, index: usize, site: &Site<S>, batch: &mut dyn Batch) {
        batch.load(index, &self.factors.values);
        batch.control(index, &self.stage.controls(&site.descent));
    }
}

impl<B: Breeder> Worker for Climber<B> {
    type Shared = Site<B::Settings>;
    type Workspace = Box<dyn Batch>;
    type Offer = B::Migrants;
    type Find = Find;

    fn workspace(site: &Self::Shared) -> Box<dyn Batch> {
        batch::new(&site.tensor, site.rank, Precision::Single)
    }

    fn advance(
        &mut self,
        site: &Self::Shared,
        batch: &mut Box<dyn Batch>,
        executor: &Executor,
        effort: u64,
    ) -> Report<Find> {
        // A run may have been saved on a processor with another number of lanes.
        self.lanes.truncate(batch.lanes());
        while self.lanes.len() < batch.lanes() {
            let lane = self.spawn(site);
            self.lanes.push(lane);
        }
        for (index, lane) in self.lanes.iter().enumerate() {
            lane.enter(index, site, batch.as_mut());
        }

        let mut report = Report::default();
        let sweeps = (SWEEPS_PER_LOOK * batch.lanes()) as u64;
        let answered = |report: &Report<Find>| Find::any_answers(report, site.ring);
        let mut scores = Vec::new();
        while report.work.effort < effort && !answered(&report) && !executor.is_ending() {
            scores = batch.sweep(SWEEPS_PER_LOOK).to_vec();
            report.work.steps += sweeps;
            report.work.effort += sweeps * batch::sweep_effort(&site.tensor, site.rank);
            for scored in scores.iter().copied().enumerate() {
                if !answered(&report) {
                    self.attend(site, batch.as_mut(), scored, executor, &mut report);
                }
            }
            self.polisher.advance(
                &site.tensor,
                B::NAME,
                sweeps * batch::sweep_effort(&site.tensor, site.rank),
                &mut report,
            );
        }
        report.work.count("sweeps", report.work.steps);

        for (index, lane) in self.lanes.iter_mut().enumerate() {
            batch.store(index, &mut lane.factors);
        }
        // Until a descent has ended, one in flight is the best there is.
        if let Some(score) = scores.first() {
            self.polisher.show(
                &site.tensor,
                B::NAME,
                &self.lanes[0].factors,
                score.error,
                &mut report,
            );
        }
        report
    }

    fn offer(&mut self, site: &Self::Shared) -> Option<B::Migrants> {
        self.breeder.emigrate(&site.settings, &mut self.rng)
    }

    fn readings(&self, _: &Self::Shared) -> Vec<(&'static str, f64)> {
        self.breeder.bar().map(|cost| ("penalised_error", cost)).into_iter().collect()
    }

    fn accept(&mut self, site: &Self::Shared, migrants: B::Migrants) {
        self.breeder.immigrate(&site.settings, migrants);
    }
}
