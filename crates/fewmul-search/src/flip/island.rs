//! A worker: it walks, keeps pools, lifts, and passes its improvements to the next worker.

use fewmul_core::{Problem, Ring};
use fewmul_driver::{Executor, Report, Rng, Worker};
use serde::{Deserialize, Serialize};

use super::answers::{Answers, Candidate};
use super::atlas::{Atlas, HOME};
use super::crowd::Crowd;
use super::family::Shape;
use super::trip::Trip;
use super::twins::Tables;
use crate::Find;
use crate::device::{Shares, Walkers};
use crate::packed::{Field, Packed};

/// The most steps between two looks at whether the run is ending.
const LONGEST_LEG: u64 = 1 << 20;

/// What every worker is asked.
pub struct Brief {
    pub problem: Problem,
    pub ring: Ring,
    /// The rank that ends the run.
    pub goal: usize,
    /// Finds that need no search, which the first worker reports.
    pub opening: Vec<Find>,
    pub walkers: Option<Shares<dyn Walkers>>,
}

/// A worker's whole state.
#[derive(Clone, Serialize, Deserialize)]
pub struct Island {
    pub(super) rng: Rng,
    opens: bool,
    /// One for each field, and then the crowd's.
    pub(super) atlases: Vec<Atlas>,
    /// The walk under way, and the number of its atlas.
    trip: Option<(usize, Trip)>,
    pub(super) crowd: Option<Crowd>,
    answers: Answers,
    /// Effort that went into walks.
    pub(super) walked: u64,
    news: Vec<Migrant>,
}

/// A scheme that lowered the rank of its pool.
#[derive(Clone, Serialize, Deserialize)]
pub struct Migrant {
    field: Field,
    shape: Shape,
    scheme: Packed,
}

/// Nominal nanoseconds for one step.
fn step_effort(field: Field) -> u64 {
    match field {
        Field::Two => 26,
        Field::Three => 32,
    }
}

impl Island {
    pub fn new(rng: Rng, opens: bool, atlases: Vec<Atlas>, answers: Answers) -> Self {
        Self { rng, opens, atlases, trip: None, crowd: None, answers, walked: 0, news: Vec::new() }
    }

    /// The field that is furthest behind. One whose rank is above another's gets less.
    fn next_atlas(&self) -> usize {
        const LAGGARD_DIVISOR: u64 = 4;
        let homes = || {
            self.atlases
                .iter()
                .filter(|atlas| atlas.crowd.is_none())
                .map(|atlas| &atlas.sites[HOME])
        };
        let lowest = homes().map(|home| home.pool.rank()).min();
        let lag = homes().map(|home| {
            home.spent * if Some(home.pool.rank()) == lowest { 1 } else { LAGGARD_DIVISOR }
        });
        (0..).zip(lag).min_by_key(|&(_, lag)| lag).map_or(0, |(number, _)| number)
    }

    /// Takes the walk under way, or a new one, one leg further.
    pub(super) fn walk(&mut self, tables: &mut Tables, effort: u64, report: &mut Report<Find>) {
        let (number, mut trip) = self.trip.take().unwrap_or_else(|| {
            let number = self.next_atlas();
            (number, Trip::new(&mut self.atlases[number], &mut self.rng))
        });
        let wanted = self.wanted(&self.atlases[number], &trip);
        let atlas = &mut self.atlases[number];
        let (field, rank_before) = (atlas.field, trip.rank());
        let steps = effort.div_ceil(step_effort(field)).min(LONGEST_LEG);
        let leg = trip.advance(atlas, tables, &mut self.rng, steps, wanted);
        self.walked += leg.steps * step_effort(field);
        report.work.effort += leg.steps * step_effort(field);
        report.work.steps += leg.steps;
        report.work.count("flips", leg.flips);
        self.trip = self.review(number, trip, rank_before).map(|trip| (number, trip));
    }

    /// The rank at which a leg of this walk ends.
    pub(super) fn wanted(&self, atlas: &Atlas, trip: &Trip) -> usize {
        let (site, _) = trip.stage();
        // Once a lift has failed, each rank on the way down may be the last one that lifts.
        let is_wary = site == HOME && self.answers.has_failed();
        atlas.sites[site].goal.max(if is_wary { self.answers.rank - 1 } else { 0 })
    }

    /// Passes on what a leg has reached, and gives the walk back unless it is over.
    pub(super) fn review(
        &mut self,
        number: usize,
        mut trip: Trip,
        rank_before: usize,
    ) -> Option<Trip> {
        let atlas = &mut self.atlases[number];
        let (field, (site, route)) = (atlas.field, trip.stage());
        let is_over = trip.concludes(atlas);
        if is_over || trip.rank() < rank_before {
            let (scheme, shape) = (trip.best(), atlas.sites[site].shape);
            if site == HOME {
                let origin = atlas.sites[site].routes[route].recipe.origin();
                let origin = origin + if atlas.crowd.is_some() { " on the GPU" } else { "" };
                self.answers.offer(Candidate {
                    field,
                    scheme: scheme.clone(),
                    origin: Some(origin),
                });
            }
            if is_over || scheme.len() < atlas.sites[site].pool.rank() {
                self.deposit(Migrant { field, shape, scheme });
            }
        }
        (!is_over).then_some(trip)
    }

    /// Adds a scheme to its pool, and to the news if it lowers the rank there.
    fn deposit(&mut self, migrant: Migrant) {
        let mut is_lower = false;
        for atlas in self.atlases.iter_mut().filter(|atlas| atlas.field == migrant.field) {
            let site = atlas.site(migrant.shape);
            is_lower |= site.is_some_and(|site| atlas.sites[site].pool.add(&migrant.scheme));
        }
        if is_lower {
            self.news.retain(|old| (old.field, old.shape) != (migrant.field, migrant.shape));
            self.news.push(migrant);
        }
    }
}

impl Worker for Island {
    type Shared = Brief;
    type Workspace = (Tables, Option<Box<dyn Walkers>>);
    /// The rank of the best answer, and the news.
    type Offer = (usize, Vec<Migrant>);
    type Find = Find;

    fn workspace(brief: &Brief) -> Self::Workspace {
        (Tables::default(), brief.walkers.as_ref().map(|share| share()))
    }

    fn advance(
        &mut self,
        brief: &Brief,
        (tables, walkers): &mut Self::Workspace,
        executor: &Executor,
        effort: u64,
    ) -> Report<Find> {
        let mut report = Report::default();
        report.work.count("flips", 0);
        if std::mem::take(&mut self.opens) {
            report.finds.clone_from(&brief.opening);
        }
        let was_done = self.answers.rank <= brief.goal;
        loop {
            if let Some(candidate) = self.answers.next_due(brief.goal, self.walked) {
                report.absorb(self.answers.settle(brief, candidate, &mut self.rng));
            } else if report.work.effort >= effort {
                return report;
            } else if let Some(walkers) = walkers {
                self.march(walkers.as_mut(), tables, &mut report);
            } else {
                self.walk(tables, effort - report.work.effort, &mut report);
            }
            if executor.is_ending() || self.answers.rank <= brief.goal && !was_done {
                return report;
            }
        }
    }

    fn offer(&mut self, _: &Brief) -> Option<Self::Offer> {
        let news = std::mem::take(&mut self.news);
        (!news.is_empty()).then_some((self.answers.rank, news))
    }

    fn accept(&mut self, _: &Brief, (rank, news): Self::Offer) {
        self.answers.lower_to(rank);
        news.into_iter().for_each(|migrant| self.deposit(migrant));
    }
}
