//! The worker that trains an ensemble, graduates the networks that learn and replaces the rest.

use fewmul_core::{Rational, Ring, SOLVED_ERROR, Solution};
use fewmul_driver::{Executor, Report, Rng, Worker};
use itertools::Itertools;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::ensemble::{self, Ensemble, Network, Pace};
use super::examples::Example;
use super::{Course, Settings, Trainer};
use crate::float::Factors;
use crate::float::marquardt::{self, Fit};
use crate::rounding::Rounder;
use crate::{Find, textbook};

/// Examples between two looks at the networks.
const EXAMPLES_PER_LOOK: usize = 200;
/// Conservative learning is first judged after this many examples per weight, and then whenever
/// its age has doubled.
const GRACE_PER_WEIGHT: u64 = 100;
/// A network is hopeless if doubling its age left more than this share of its loss.
const LEAST_PROGRESS: f64 = 0.7;
/// Levenberg-Marquardt may take over below this error in the Brent equations.
const NEARLY_RIGHT: f64 = 0.05;
/// Unaided, a network must come this close before it is rounded.
const RIGHT: f64 = 1e-6;
/// A network in training is reported when it has cut the least error to this share.
const WORTH_SHOWING: f64 = 0.9;

#[derive(Serialize, Deserialize)]
pub struct School {
    rng: Rng,
    /// The number of the next training example.
    cursor: u64,
    pupils: Vec<Pupil>,
    rounder: Rounder,
    /// The least error that has been reported.
    shown: f64,
}

#[derive(Serialize, Deserialize)]
struct Pupil {
    network: Network,
    /// Examples seen.
    age: u64,
    /// The mean loss over the last look.
    loss: f64,
    /// The age of the next judgement, and the loss at the last.
    judgement: (u64, f64),
    /// The loss below which the network is next examined.
    exam_below: f64,
}

pub struct Classroom {
    ensemble: Box<dyn Ensemble>,
    lesson: Vec<Example>,
}

impl Pupil {
    fn new(course: &Course, rng: &mut Rng) -> Self {
        let mut weights = Factors::zeros(course.tensor.dims(), course.rank);
        weights.values.fill_with(|| rng.random_range(-1.0..1.0));
        let len = weights.values.len();
        // On operands of unit length, the loss is the error over the number of equations.
        let equations: usize = course.tensor.dims().iter().product();
        Self {
            network: Network { weights, velocity: vec![0.0; len] },
            age: 0,
            loss: f64::MAX,
            judgement: (GRACE_PER_WEIGHT * len as u64, f64::MAX),
            exam_below: NEARLY_RIGHT / equations as f64,
        }
    }

    fn pace(&self, settings: &Settings) -> Pace {
        let quantised = settings.trainer == Trainer::Ternary
            && self.age >= settings.epochs * settings.training_set;
        Pace { quantised, rate: if quantised { settings.quantised_rate } else { settings.rate } }
    }

    /// Whether training has run its course, or has stopped paying.
    fn is_done(&mut self, settings: &Settings) -> bool {
        if settings.trainer == Trainer::Ternary {
            return self.age
                >= (settings.epochs + settings.quantised_epochs) * settings.training_set;
        }
        let (due, earlier_loss) = self.judgement;
        if self.age >= due {
            self.judgement = (2 * self.age, self.loss);
        }
        self.age >= due && self.loss >= LEAST_PROGRESS * earlier_loss
    }
}

impl School {
    pub fn new(mut rng: Rng) -> Self {
        let cursor = rng.random::<u32>().into();
        Self { rng, cursor, pupils: Vec::new(), rounder: Rounder::default(), shown: f64::MAX }
    }

    /// The trained network with the least loss.
    fn best_lane(&self) -> Option<usize> {
        let trained = self.pupils.iter().enumerate().filter(|(_, pupil)| pupil.age > 0);
        trained.min_by(|(_, a), (_, b)| a.loss.total_cmp(&b.loss)).map(|(lane, _)| lane)
    }

    /// Examines one network after a lesson, and replaces it if it is finished either way.
    fn attend(
        &mut self,
        course: &Course,
        ensemble: &mut dyn Ensemble,
        lane: usize,
        executor: &Executor,
        report: &mut Report<Find>,
    ) {
        let (settings, pupil) = (&course.settings, &mut self.pupils[lane]);
        let is_done = pupil.is_done(settings);
        let is_close = settings.trainer == Trainer::Conservative && pupil.loss < pupil.exam_below;
        let leaves = if !pupil.loss.is_finite() {
            report.work.count("diverged", 1);
            true
        } else if is_done || is_close {
            pupil.exam_below = pupil.loss / 4.0;
            self.examine(course, ensemble, lane, executor, report) || is_done
        } else {
            false
        };
        if leaves {
            report.work.count("networks", 1);
            self.pupils[lane] = Pupil::new(course, &mut self.rng);
            ensemble.load(lane, &self.pupils[lane].network, self.pupils[lane].pace(settings));
        }
    }

    /// Tries to make a scheme of one network, and says whether it had become a solution.
    fn examine(
        &mut self,
        course: &Course,
        ensemble: &mut dyn Ensemble,
        lane: usize,
        executor: &Executor,
        report: &mut Report<Find>,
    ) -> bool {
        let Course { tensor, ring, settings, .. } = course;
        let first_find = report.finds.len();
        let mut weights = ensemble.effective(lane);
        let mut error = marquardt::squared_error(tensor, &weights, &mut report.work.effort);
        let mut origin = format!("network, {} trainer", settings.trainer);
        let signs = tensor.scheme(&weights).map(|weight| Rational::from(weight.signum() as i8));
        let is_ternary = self.pupils[lane].pace(settings).quantised;
        let enough = if *ring == Ring::R { SOLVED_ERROR } else { RIGHT };

        let solved = if is_ternary
            && let Some(proven) = textbook::prove(&tensor.problem, *ring, &signs)
        {
            report.work.count("solutions", 1);
            report.finds.push(Find::new(Solution::Exact(proven), origin + ", with no rounding"));
            true
        } else {
            if settings.finish && enough < error && error < NEARLY_RIGHT {
                weights.balance();
                error =
                    marquardt::minimise(tensor, &mut weights, &Fit::SOLVE, &mut report.work.effort);
                origin += ", finished by Levenberg-Marquardt";
            }
            if error < self.shown {
                self.shown = error;
                report.finds.extend(tensor.approximate(&weights, &origin));
            }
            if settings.round && error <= enough {
                self.rounder.finish(
                    (tensor, *ring, &weights),
                    &origin,
                    &mut self.rng,
                    executor,
                    report,
                );
            }
            error <= enough
        };
        self.add_losses(course, ensemble, lane, &mut report.finds[first_find..]);
        solved
    }

    /// The loss of one network over its last lesson, and over the test set.
    fn losses(
        &self,
        course: &Course,
        ensemble: &mut dyn Ensemble,
        lane: usize,
    ) -> [(&'static str, f64); 2] {
        let mut total = 0.0;
        for examples in &course.test_set().chunks(EXAMPLES_PER_LOOK) {
            let examples = examples.collect_vec();
            total += ensemble.evaluate(&examples)[lane] * examples.len() as f64;
        }
        [
            ("training_loss", self.pupils[lane].loss),
            ("test_loss", total / course.settings.test_set as f64),
        ]
    }

    fn add_losses(
        &self,
        course: &Course,
        ensemble: &mut dyn Ensemble,
        lane: usize,
        finds: &mut [Find],
    ) {
        if finds.is_empty() {
            return;
        }
        let finite =
            self.losses(course, ensemble, lane).into_iter().filter(|(_, loss)| loss.is_finite());
        for find in finds {
            find.measures.extend(finite.clone().map(|(name, loss)| (name.to_owned(), loss)));
        }
    }
}

impl Worker for School {
    type Shared = Course;
    type Workspace = Classroom;
    type Offer = ();
    type Find = Find;

    fn workspace(course: &Course) -> Classroom {
        let Settings { batch, training_set, .. } = course.settings;
        let len = EXAMPLES_PER_LOOK.min(training_set as usize).next_multiple_of(batch);
        Classroom {
            ensemble: ensemble::new(course.tensor.dims(), course.rank),
            lesson: vec![Example::default(); len],
        }
    }

    fn advance(
        &mut self,
        course: &Course,
        Classroom { ensemble, lesson }: &mut Classroom,
        executor: &Executor,
        effort: u64,
    ) -> Report<Find> {
        let (settings, lanes) = (&course.settings, ensemble.lanes());
        self.pupils.resize_with(lanes, || Pupil::new(course, &mut self.rng));
        for (lane, pupil) in self.pupils.iter().enumerate() {
            ensemble.load(lane, &pupil.network, pupil.pace(settings));
        }

        let mut report = Report::default();
        let examples = (lesson.len() * lanes) as u64;
        let example_effort = self.pupils[0].network.velocity.len() as u64 / 8 + 10;
        while report.work.effort < effort
            && !Find::any_answers(&report, course.ring)
            && !executor.is_ending()
        {
            course.fill_lesson(self.cursor, lesson);
            self.cursor += lesson.len() as u64;
            let losses = match settings.trainer {
                Trainer::Conservative => ensemble.learn_conservatively(lesson),
                Trainer::Ternary => ensemble.descend(lesson, settings.batch, settings.momentum),
            };
            report.work.steps += examples;
            report.work.effort += examples * example_effort;
            for (lane, loss) in losses.into_iter().enumerate() {
                let pupil = &mut self.pupils[lane];
                let was_quantised = pupil.pace(settings).quantised;
                (pupil.age, pupil.loss) = (pupil.age + lesson.len() as u64, loss);
                if pupil.pace(settings).quantised != was_quantised {
                    ensemble.store(lane, &mut pupil.network);
                    ensemble.load(lane, &pupil.network, pupil.pace(settings));
                }
                if !Find::any_answers(&report, course.ring) {
                    self.attend(course, ensemble.as_mut(), lane, executor, &mut report);
                }
            }
        }
        report.work.count("examples", report.work.steps);

        for (lane, pupil) in self.pupils.iter_mut().enumerate() {
            ensemble.store(lane, &mut pupil.network);
        }
        // A network still in training may be the best there is.
        if let Some(lane) = self.best_lane().filter(|_| !Find::any_answers(&report, course.ring)) {
            let weights = ensemble.effective(lane);
            let error = marquardt::squared_error(&course.tensor, &weights, &mut report.work.effort);
            if error < WORTH_SHOWING * self.shown {
                self.shown = error;
                let mut find = course.tensor.approximate(&weights, "network");
                self.add_losses(course, ensemble.as_mut(), lane, find.as_mut_slice());
                report.finds.extend(find);
            }
        }
        report
    }

    fn readings(&self, course: &Course) -> Vec<(&'static str, f64)> {
        let mut ensemble = ensemble::new(course.tensor.dims(), course.rank);
        let Some(lane) = self.best_lane().filter(|&lane| lane < ensemble.lanes()) else {
            return Vec::new();
        };
        ensemble.load(lane, &self.pupils[lane].network, self.pupils[lane].pace(&course.settings));
        self.losses(course, ensemble.as_mut(), lane).into()
    }
}
