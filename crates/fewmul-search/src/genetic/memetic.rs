//! The default genetic method: offspring descend by least squares, and genes are whole products.

use fewmul_driver::Rng;
use rand::RngExt;
use rand::seq::index;
use serde::{Deserialize, Serialize};

use super::population::{Admission, Individual, Population};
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
        crossover_rate: f64 = 0.0, 0.0..=1.0;
        /// Offspring without a gain after which an island starts afresh.
        restart_after: u64 = 100, 1..=1000000000;
        /// Offspring between migrations of an island's best; 0 means never.
        migration_interval: u64 = 0, 0..=1000000000;
    }
}

/// Settled candidates whose penalised errors are this close are the same local minimum.
const TWIN_GAP: f64 = 0.002;
/// A smaller fall of the best penalised error does not put off a restart.
const LEAST_GAIN: f64 = 0.01;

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

#[derive(Default, Serialize, Deserialize)]
struct Island {
    population: Population<Factors>,
    /// The best cost when it last fell by a real gain.
    record: Option<f64>,
    restarts: u64,
    since_gain: u64,
    since_migration: u64,
}

impl Breeder for Island {
    type Settings = Settings;
    type Migrants = Vec<Individual<Factors>>;
    const NAME: &str = "genetic";

    fn spawn(&mut self, site: &Site<Settings>, rng: &mut Rng) -> Factors {
        let settings = &site.settings;
        if self.population.best().is_none() {
            return site.random(rng);
        }
        let mut child = self.population.tournament(settings.tournament, rng).genes.clone();
        let count = rng.random_range(settings.reseed.div_ceil(2)..=settings.reseed * 3 / 2);
        let mate = rng
            .random_bool(settings.crossover_rate)
            .then(|| self.population.tournament(settings.tournament, rng));
        let products = index::sample(rng, site.rank, count.min(site.rank));
        for (number, product) in products.into_iter().enumerate() {
            match mate {
                Some(mate) if number % 2 == 0 => adopt(&mut child, &mate.genes, rng),
                _ => child.reseed(product, site.descent.deviation, rng),
            }
        }
        child
    }

    fn era(&self) -> u64 {
        self.restarts
    }

    fn bar(&self) -> Option<f64> {
        self.population.best().map(|best| best.cost)
    }

    fn settle(&mut self, settings: &Settings, genes: &Factors, cost: f64) -> bool {
        let twin = self.population.twin(cost, settings.admission());
        self.population.admit(Individual { genes: genes.clone(), cost }, settings.admission());
        self.since_migration += 1;
        self.since_gain += 1;
        if self.record.is_none_or(|record| cost < record - LEAST_GAIN) {
            (self.record, self.since_gain) = (Some(cost), 0);
        } else if self.since_gain >= settings.restart_after {
            *self = Self { restarts: self.restarts + 1, ..Self::default() };
        }
        twin.is_none()
    }

    fn emigrate(&mut self, settings: &Settings, rng: &mut Rng) -> Option<Self::Migrants> {
        let due = (1..=self.since_migration).contains(&settings.migration_interval);
        due.then(|| {
            self.since_migration = 0;
            self.population.emigrants(0, rng)
        })
    }

    fn immigrate(&mut self, settings: &Settings, migrants: Self::Migrants) {
        for migrant in migrants {
            self.population.admit(migrant, settings.admission());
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
    (0..3).for_each(|mode| child.row_mut(mode, nearest).copy_from_slice(mate.row(mode, gift)));
}
