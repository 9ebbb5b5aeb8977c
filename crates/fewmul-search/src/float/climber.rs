//! The worker that keeps a batch's lanes busy with descents, whoever supplies the candidates.

use fewmul_core::{Holds, Ring, SOLVED_ERROR};
use fewmul_driver::{Executor, Report, Rng, Team, Worker};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::batch::{self, Score, Sweeper};
use super::descent::{DescentSettings, SWEEPS_PER_LOOK, Stage, Verdict};
use super::marquardt::{self, Fit};
use super::polish::Polisher;
use super::{Factors, Tensor};
use crate::device::Shares;
use crate::rounding::Rounder;
use crate::{BoxedSearch, Find, Task, TaskError};

/// A wider batch is split among several breeders, so that offspring have recent parents.
const LANES_PER_BREEDER: usize = 16;

/// A source of candidates that learns how they fared.
pub trait Breeder: Default + Send + Serialize + DeserializeOwned + 'static {
    /// Its settings.
    type Settings: Send + Sync;
    /// What it remembers about a candidate besides its factors.
    type Plan: Send + Serialize + DeserializeOwned;
    /// What it passes to the next worker on the ring.
    type Migrants: Serialize + DeserializeOwned;
    /// The name of its method.
    const NAME: &str;

    /// The next candidate to descend.
    fn spawn(&mut self, site: &Site<Self::Settings>, rng: &mut Rng) -> (Factors, Self::Plan);

    /// What keeps a candidate to its plan while it settles, if anything has to.
    fn constraint(&self, _: &Self::Plan) -> Option<impl Fn(&mut Factors)> {
        None::<fn(&mut Factors)>
    }

    /// Where a find came from.
    fn origin(_: &Self::Plan) -> String {
        Self::NAME.to_owned()
    }

    /// Counts the times that the breeder has started afresh. Older candidates are dropped.
    fn era(&self) -> u64 {
        0
    }

    /// The penalised error that a candidate has to beat to be of use.
    fn bar(&self) -> Option<f64> {
        None
    }

    /// Takes a settled candidate and its penalised error; says whether it is new.
    fn settle(&mut self, _: &Self::Settings, _: (&Factors, &Self::Plan), _cost: f64) -> bool {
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
    /// The task's schemes to continue from.
    pub starts: Vec<Factors>,
    ring: Ring,
    sweepers: Option<Shares<dyn Sweeper>>,
    /// A device stands idle while any worker polishes, so they all share one worker's allowance.
    polishers: u64,
}

impl<S> Site<S> {
    /// Whether lanes can be constrained. Fetching all of a device's at every look is too slow.
    pub fn allows_constraints(&self) -> bool {
        self.sweepers.is_none()
    }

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
        breeders: vec![B::default()],
        lanes: Vec::new(),
        rounder: Rounder::default(),
        polisher: Polisher::default(),
    };
    let sweepers = task.device.as_ref().map(|device| device.sweepers(&tensor, rank, workers));
    let sweepers = sweepers.transpose()?;
    let polishers = if sweepers.is_some() { workers as u64 } else { 1 };
    // The residues of a scheme that only holds modulo a prime are no guide over the reals.
    let real = task.starts.iter().filter(|start| !matches!(start.holds(), Holds::Modulo(_)));
    let starts = real.map(|start| tensor.factors(start.scheme())).collect();
    let site =
        Site { starts, tensor, rank, descent, settings, ring: task.ring, sweepers, polishers };
    Ok(Box::new(Team::new(site, (0..workers).map(climber))))
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Climber<B: Breeder> {
    rng: Rng,
    breeders: Vec<B>,
    lanes: Vec<Lane<B::Plan>>,
    rounder: Rounder,
    polisher: Polisher,
}

/// A descent in flight. During an advance its factors live in the batch.
#[derive(Serialize, Deserialize)]
struct Lane<P> {
    factors: Factors,
    plan: P,
    stage: Stage,
    era: u64,
}

impl<B: Breeder> Climber<B> {
    fn spawn(&mut self, site: &Site<B::Settings>, index: usize) -> Lane<B::Plan> {
        let breeder = &mut self.breeders[index / LANES_PER_BREEDER];
        let (factors, plan) = breeder.spawn(site, &mut self.rng);
        Lane { factors, plan, stage: Stage::FRESH, era: breeder.era() }
    }

    /// Fills a new batch. The run may have been saved on hardware with another number of lanes.
    fn board(&mut self, site: &Site<B::Settings>, batch: &mut dyn Sweeper) {
        let breeders = batch.lanes().div_ceil(LANES_PER_BREEDER);
        if breeders < self.breeders.len() {
            let bar = |breeder: &B| breeder.bar().unwrap_or(f64::MAX);
            self.breeders.sort_by(|left, right| bar(left).total_cmp(&bar(right)));
        }
        self.breeders.resize_with(breeders, B::default);
        self.lanes.truncate(batch.lanes());
        for index in self.lanes.len()..batch.lanes() {
            let lane = self.spawn(site, index);
            self.lanes.push(lane);
        }
        for (index, lane) in self.lanes.iter().enumerate() {
            lane.enter(index, site, batch);
        }
    }

    /// Looks at every lane's score, and fetches the lanes whose stage has ended.
    fn look(
        &mut self,
        site: &Site<B::Settings>,
        batch: &mut dyn Sweeper,
        scores: &[Score],
    ) -> Vec<(usize, Verdict)> {
        let mut ended = Vec::new();
        for (index, (Lane { factors, plan, stage, era }, &score)) in
            self.lanes.iter_mut().zip(scores).enumerate()
        {
            let breeder = &self.breeders[index / LANES_PER_BREEDER];
            let verdict = match stage {
                Stage::Settling(_) if *era != breeder.era() => Verdict::Lost,
                _ => stage.look(&site.descent, score, breeder.bar()),
            };
            match verdict {
                Verdict::Continue => {
                    if let Stage::Settling(_) = stage
                        && site.allows_constraints()
                        && let Some(constrain) = breeder.constraint(plan)
                    {
                        batch.store(index, &mut factors.values);
                        constrain(factors);
                        batch.load(index, &factors.values);
                    }
                }
                Verdict::Lowered => batch.control(index, &stage.controls(&site.descent)),
                _ => ended.push((index, verdict)),
            }
        }
        let kept = ended.iter().filter(|(_, verdict)| !matches!(verdict, Verdict::Lost));
        batch.fetch(&kept.map(|&(index, _)| index).collect::<Vec<_>>());
        ended
    }

    /// Acts on the end of a lane's stage, and refills the lane if its descent is over.
    fn attend(
        &mut self,
        site: &Site<B::Settings>,
        batch: &mut dyn Sweeper,
        (index, verdict, score): (usize, Verdict, Score),
        executor: &Executor,
        report: &mut Report<Find>,
    ) {
        let Lane { factors, plan, stage, era } = &mut self.lanes[index];
        let breeder = &mut self.breeders[index / LANES_PER_BREEDER];
        if !matches!(verdict, Verdict::Lost) {
            batch.store(index, &mut factors.values);
        }
        match verdict {
            // Another lane may just have made the breeder start afresh.
            Verdict::Settled(cost) if *era == breeder.era() => {
                report.work.count("evaluations", 1);
                let is_new = breeder.settle(&site.settings, (factors, plan), cost);
                if is_new && let Some(next) = Stage::finishing(&site.descent, score.error) {
                    *stage = next;
                    return batch.control(index, &stage.controls(&site.descent));
                }
                self.polisher.consider(factors, score.error);
            }
            Verdict::Close => {
                let effort = &mut report.work.effort;
                // A matrix product's solution has yet to move along its family. Others may be rigid,
                // and then need every digit to be read as fractions or to bear their scales.
                let is_matrix = site.tensor.problem.matrix_shape().is_some();
                let fit = if is_matrix { Fit::SOLVE } else { Fit::FINISH };
                let error = marquardt::minimise(&site.tensor, factors, &fit, effort);
                self.polisher.consider(factors, error);
                if error <= SOLVED_ERROR {
                    let job = (&site.tensor, site.ring, &*factors);
                    self.rounder.finish(job, &B::origin(plan), &mut self.rng, executor, report);
                }
            }
            Verdict::Stuck => self.polisher.consider(factors, score.error),
            Verdict::Settled(_) | Verdict::Continue | Verdict::Lowered | Verdict::Lost => {}
        }
        self.lanes[index] = self.spawn(site, index);
        self.lanes[index].enter(index, site, batch);
    }
}

impl<P> Lane<P> {
    fn enter<S>(&self, index: usize, site: &Site<S>, batch: &mut dyn Sweeper) {
        batch.load(index, &self.factors.values);
        batch.control(index, &self.stage.controls(&site.descent));
    }
}

impl<B: Breeder> Worker for Climber<B> {
    type Shared = Site<B::Settings>;
    /// A batch that holds a copy of the lanes, from the first advance on.
    type Workspace = Option<Box<dyn Sweeper>>;
    type Offer = B::Migrants;
    type Find = Find;

    fn workspace(_: &Self::Shared) -> Self::Workspace {
        None
    }

    fn advance(
        &mut self,
        site: &Self::Shared,
        workspace: &mut Self::Workspace,
        executor: &Executor,
        effort: u64,
    ) -> Report<Find> {
        let batch = workspace.get_or_insert_with(|| {
            let on_processor = || batch::on_processor(&site.tensor, site.rank);
            let mut batch = site.sweepers.as_ref().map_or_else(on_processor, |share| share());
            self.board(site, batch.as_mut());
            batch
        });

        let mut report = Report::default();
        let sweeps = (SWEEPS_PER_LOOK * batch.lanes()) as u64;
        let work = sweeps * batch::sweep_effort(&site.tensor, site.rank);
        let look_effort = (work as f64 / batch.cores()) as u64;
        let answered = |report: &Report<Find>| Find::any_answers(report, site.ring);
        let mut scores = Vec::new();
        while report.work.effort < effort && !answered(&report) && !executor.is_ending() {
            scores = batch.sweep(SWEEPS_PER_LOOK).to_vec();
            if scores.is_empty() {
                return report;
            }
            report.work.steps += sweeps;
            report.work.effort += look_effort;
            for (index, verdict) in self.look(site, batch.as_mut(), &scores) {
                let is_slow = matches!(verdict, Verdict::Close);
                if !(answered(&report) || is_slow && executor.is_ending()) {
                    let ended = (index, verdict, scores[index]);
                    self.attend(site, batch.as_mut(), ended, executor, &mut report);
                }
            }
            self.polisher.advance(&site.tensor, B::NAME, look_effort / site.polishers, &mut report);
        }
        report.work.count("sweeps", report.work.steps);

        batch.fetch(&(0..self.lanes.len()).collect::<Vec<_>>());
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            batch.store(index, &mut lane.factors.values);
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

    /// The ring passes through each of the worker's breeders in turn.
    fn offer(&mut self, site: &Self::Shared) -> Option<B::Migrants> {
        self.breeders.iter_mut().fold(None, |arriving, breeder| {
            let leaving = breeder.emigrate(&site.settings, &mut self.rng);
            arriving.into_iter().for_each(|migrants| breeder.immigrate(&site.settings, migrants));
            leaving
        })
    }

    fn readings(&self, _: &Self::Shared) -> Vec<(&'static str, f64)> {
        let least = self.breeders.iter().filter_map(B::bar).reduce(f64::min);
        least.map(|cost| ("penalised_error", cost)).into_iter().collect()
    }

    fn accept(&mut self, site: &Self::Shared, migrants: B::Migrants) {
        self.breeders[0].immigrate(&site.settings, migrants);
    }
}
