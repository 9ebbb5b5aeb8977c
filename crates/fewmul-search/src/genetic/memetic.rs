//! The default genetic method: offspring descend by least squares, and genes are whole products.

use fewmul_driver::Rng;
use rand::RngExt;
use rand::seq::{IndexedRandom, index};
use serde::{Deserialize, Serialize};

use super::population::{Admission, Individual, Population};
use super::symmetry::{Group, Orbit, Scout};
use crate::float::Factors;
use crate::float::climber::{self, Breeder, Site};
use crate::float::factors::dot;
use crate::{BoxedSearch, Task, TaskError};

fewmul_driver::settings! {
    /// How the islands breed.
    pub struct Settings {
        /// Islands on the ring; 0 means one per thread.
        islands: usize = 0, 0..=4096;
        /// Individuals on each island.
        population: usize = 8, 1..=1000;
        /// Members drawn for each tournament.
        tournament: usize = 2, 1..=1000;
        /// Products that a mutation draws anew, on average.
        reseed: usize = 6, 1..=256;
        /// Probability that an offspring takes products from a second parent.
        crossover_rate: f64 = 0.5, 0.0..=1.0;
        /// Offspring without a gain after which an island starts afresh.
        restart_after: u64 = 200, 1..=1000000000;
        /// Share of the offspring that are bred under a symmetry, for matrices.
        symmetry: f64 = 0.8, 0.0..=1.0;
        /// Offspring between migrations of an island's best; 0 means never.
        migration_interval: u64 = 0, 0..=1000000000;
    }
}

/// Settled candidates whose penalised errors are this close are the same local minimum.
const TWIN_GAP: f64 = 0.002;
/// A smaller fall of the best penalised error does not put off a restart.
const LEAST_GAIN: f64 = 0.01;
/// Offspring before the first symmetry. Most small problems are solved sooner.
const HEAD_START: f64 = 1000.0;
/// Under a symmetry, descents are cut short from this far above the best under any group.
const HOPELESS_GAP: f64 = 2.0;
/// The patience with a group is divided by one plus this times its distance from that best.
const IMPATIENCE: f64 = 2.0;
/// Offspring that even the worst group gets after its last gain.
const LEAST_PATIENCE: f64 = 8.0;
/// A group's best individual goes on without the symmetry if it is this near to that best.
const RELAXING_GAP: f64 = 0.2;

impl Settings {
    fn admission(&self) -> Admission {
        Admission { capacity: self.population, twin_gap: TWIN_GAP }
    }
}

pub fn start(task: &Task, rank: usize) -> Result<BoxedSearch, TaskError> {
    let settings = Settings::read(&task.overrides)?;
    let islands = if settings.islands == 0 {
        task.threads
    } else {
        task.place.share(settings.islands).len().max(1)
    };
    climber::start::<Island>(task, rank, settings, islands)
}

/// A candidate's orbits, if it is under a symmetry, and the order of its or its ancestors' group.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Plan {
    orbits: Vec<Orbit>,
    order: usize,
    /// Whether it descends from one of the task's schemes.
    is_given: bool,
}

type Genes = (Factors, Plan);

#[derive(Default, Serialize, Deserialize)]
struct Island {
    era: Era,
    restarts: u64,
    scout: Scout,
    /// Offspring so far, without a symmetry and under one.
    offspring: [u64; 2],
}

/// The life of one population.
#[derive(Default, Serialize, Deserialize)]
struct Era {
    has_begun: bool,
    group: Option<Group>,
    population: Population<Genes>,
    /// The best cost when it last fell by a real gain.
    record: Option<f64>,
    since_gain: u64,
    since_migration: u64,
}

impl Island {
    /// Gives a new era a scheme to start from, or else a group if those are behind their share.
    fn begin(&mut self, site: &Site<Settings>, rng: &mut Rng) {
        let [plain, symmetric] = self.offspring.map(|count| count as f64);
        if let Some(start) = site.starts.choose(rng) {
            let plan = Plan { is_given: true, ..Plan::default() };
            let genes = (start.resized(site.rank, site.descent.deviation, rng), plan);
            // It has not been scored, and counts as no better than an empty scheme.
            let cost = site.tensor.norm_squared();
            self.era.population.admit(Individual { genes, cost }, site.settings.admission());
        } else if let Some(shape) = site.tensor.problem.matrix_shape()
            && symmetric < site.settings.symmetry * (plain + symmetric - HEAD_START)
            && site.allows_constraints()
        {
            self.era.group = self.scout.propose(shape, site.rank, rng);
        }
        self.era.has_begun = true;
    }

    /// How far this era's group is behind the best one.
    fn lag(&self) -> f64 {
        let records = self.era.record.zip(self.scout.record).filter(|_| self.era.group.is_some());
        records.map_or(0.0, |(ours, best)| (ours - best).max(0.0))
    }

    fn has_stalled(&self, settings: &Settings) -> bool {
        let full = settings.restart_after as f64;
        let patience = LEAST_PATIENCE + full / (1.0 + IMPATIENCE * self.lag());
        self.era.since_gain as f64 >= patience.min(full)
    }

    fn restart(&mut self, settings: &Settings) {
        let is_promising = self.scout.record.is_some() && self.lag() < RELAXING_GAP;
        let Era { group, population, .. } = std::mem::take(&mut self.era);
        self.restarts += 1;
        let Some((group, best)) = group.zip(population.best()) else { return };
        self.scout.note(group, best.cost);
        if is_promising {
            let genes = (best.genes.0.clone(), Plan { orbits: Vec::new(), ..best.genes.1 });
            self.era.population.admit(Individual { genes, cost: best.cost }, settings.admission());
            self.era.has_begun = true;
        }
    }
}

impl Breeder for Island {
    type Settings = Settings;
    type Plan = Plan;
    type Migrants = Vec<Individual<Genes>>;
    const NAME: &str = "genetic";

    fn spawn(&mut self, site: &Site<Settings>, rng: &mut Rng) -> Genes {
        if !self.era.has_begun {
            self.begin(site, rng);
        }
        let (Era { group, population, .. }, settings) = (&self.era, &site.settings);
        let parent = |rng: &mut Rng| {
            population.best().map(|_| &population.tournament(settings.tournament, rng).genes)
        };
        let count = rng.random_range(settings.reseed.div_ceil(2)..=settings.reseed * 3 / 2);
        if let Some(group) = group {
            let nobody = (Factors::zeros(site.tensor.dims(), site.rank), Plan::default());
            let (factors, plan) = parent(rng).unwrap_or(&nobody);
            let (child, orbits) =
                group.mutated((factors, &plan.orbits), count, site.descent.deviation, rng);
            return (child, Plan { orbits, order: group.order(), is_given: false });
        }
        let Some((mut child, plan)) = parent(rng).cloned() else {
            return (site.random(rng), Plan::default());
        };
        let mate = rng.random_bool(settings.crossover_rate).then(|| parent(rng)).flatten();
        let products = index::sample(rng, site.rank, count.min(site.rank));
        for (number, product) in products.into_iter().enumerate() {
            match mate {
                Some((mate, _)) if number % 2 == 0 => adopt(&mut child, mate, rng),
                _ => child.reseed(product, site.descent.deviation, rng),
            }
        }
        (child, plan)
    }

    fn constraint(&self, plan: &Plan) -> Option<impl Fn(&mut Factors)> {
        let group = self.era.group.as_ref()?;
        Some(move |factors: &mut Factors| group.impose(&plan.orbits, factors))
    }

    fn origin(plan: &Plan) -> String {
        let when = if plan.orbits.is_empty() { "after" } else { "under" };
        match plan.order {
            0 if plan.is_given => format!("{} from the given scheme", Self::NAME),
            0 => Self::NAME.to_owned(),
            order => format!("{} {when} a symmetry of order {order}", Self::NAME),
        }
    }

    fn era(&self) -> u64 {
        self.restarts
    }

    fn bar(&self) -> Option<f64> {
        let best = self.era.population.best()?.cost;
        Some(best - (self.lag() - HOPELESS_GAP).max(0.0))
    }

    fn settle(&mut self, settings: &Settings, genes: (&Factors, &Plan), cost: f64) -> bool {
        let (era, genes) = (&mut self.era, (genes.0.clone(), genes.1.clone()));
        self.offspring[usize::from(era.group.is_some())] += 1;
        let twin = era.population.twin(cost, settings.admission());
        era.population.admit(Individual { genes, cost }, settings.admission());
        era.since_migration += 1;
        era.since_gain += 1;
        if era.record.is_none_or(|record| cost < record - LEAST_GAIN) {
            (era.record, era.since_gain) = (Some(cost), 0);
        } else if self.has_stalled(settings) {
            self.restart(settings);
        }
        twin.is_none()
    }

    /// Individuals under a symmetry neither leave nor have others join them.
    fn emigrate(&mut self, settings: &Settings, rng: &mut Rng) -> Option<Self::Migrants> {
        let era = &mut self.era;
        let is_due = (1..=era.since_migration).contains(&settings.migration_interval);
        (is_due && era.group.is_none()).then(|| {
            era.since_migration = 0;
            era.population.emigrants(0, rng)
        })
    }

    fn immigrate(&mut self, settings: &Settings, migrants: Self::Migrants) {
        let Era { has_begun: true, group: None, population, .. } = &mut self.era else { return };
        for migrant in migrants {
            population.admit(migrant, settings.admission());
        }
    }
}

/// Copies one of the mate's products over the child's that is most like it. Members
/// of an island share their ancestry, and so their bases are already nearly aligned.
fn adopt(child: &mut Factors, mate: &Factors, rng: &mut Rng) {
    let gift = rng.random_range(0..mate.rank);
    let likeness = |product: &usize| {
        let overlap: f64 =
            (0..3).map(|mode| dot(child.row(mode, *product), mate.row(mode, gift))).product();
        overlap / child.weight(*product).max(f64::MIN_POSITIVE)
    };
    let nearest = (0..child.rank).max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or(0);
    child.copy_product(nearest, mate, gift);
}
