//! Kolen and Bruce's algorithm, as the first paper describes it: the same fitness on ternary genes.
//!
//! An offspring is as old as its older parent. Age then belongs to a line of descent, and a line
//! that has stopped improving gives way to one founded by immigrants. The generation in which the
//! line began is kept after the genes.

use fewmul_core::SOLVED_ERROR;
use fewmul_driver::Work;
use rand::RngExt;

use super::island::{self, Deme, Layout, Nursery, Rules, World};
use super::judge::SINGLE_ABOVE;
use super::population::{Admission, Individual};
use super::ternary;
use crate::{BoxedSearch, Task, TaskError};

fewmul_driver::settings! {
    /// The baseline's parameters.
    pub struct Settings {
        /// Islands on the ring.
        islands: usize = 64, 1..=4096;
        /// Individuals on each island.
        population: usize = 300, 2..=100000;
        /// Offspring in each generation.
        offspring: usize = 150, 1..=100000;
        /// Random individuals introduced in each generation.
        immigrants: usize = 10, 0..=100000;
        /// Probability that an offspring has one gene changed.
        mutation_rate: f64 = 0.7, 0.0..=1.0;
        /// Added to the error, times the share of zeros in the matrix of products.
        sparsity_penalty: f64 = 0.1, 0.0..=1000.0;
        /// Added to the error for each generation since an individual's line began.
        age_penalty: f64 = 0.003, 0.0..=1000.0;
        /// Generations between migrations; 0 means never.
        migration_interval: u64 = 10, 0..=1000000000;
        /// Individuals that migrate, the best among them.
        migrants: usize = 10, 1..=100000;
    }
}

pub fn start(task: &Task, rank: usize) -> Result<BoxedSearch, TaskError> {
    island::start(task, rank, Settings::read(&task.overrides)?)
}

impl Rules for Settings {
    type Memory = ();
    const NAME: &str = "genetic, preset kolen-bruce";

    fn layout(&self) -> Layout {
        Layout {
            islands: self.islands,
            individuals: 2 * self.population + self.offspring + self.immigrants,
            migration_interval: self.migration_interval,
            migrants: self.migrants - 1,
            stop: SOLVED_ERROR,
        }
    }

    fn admission(&self, _: f64) -> Admission {
        Admission::with_twins(self.population)
    }

    fn generation(
        world: &World<Self>,
        deme: &mut Deme<()>,
        nursery: &mut Nursery,
        work: &mut Work,
    ) {
        let (settings, rng) = (&world.rules, &mut deme.rng);
        let Nursery { judge, brood, .. } = nursery;
        let founding = deme.generation == 0;
        let strangers = if founding { settings.population } else { settings.immigrants };
        let (len, now) = (world.genome_len, deme.generation as f64);
        brood.extend((0..strangers).map(|_| [ternary::random(len, rng), vec![now]].concat()));
        for _ in 0..if founding { 0 } else { settings.offspring } {
            let parents = [(); 2].map(|()| &deme.population.roulette(rng).genes);
            let mut child = ternary::uniform_crossover(parents, rng);
            if rng.random_bool(settings.mutation_rate) {
                ternary::mutate(&mut child[..len], rng);
            }
            child[len] = parents[0][len].min(parents[1][len]);
            brood.push(child);
        }
        work.steps += brood.len() as u64;
        work.effort += brood.len() as u64 * 2 * world.evaluation_effort();

        deme.population.add_to_costs(settings.age_penalty);
        let errors = judge.errors(brood, false, SINGLE_ABOVE / 10.0);
        for (genes, &error) in brood.drain(..).zip(errors) {
            deme.note(&genes, error);
            let age = (now - genes[len]).max(0.0);
            let cost = error
                + settings.sparsity_penalty * sparsity(world, &genes[..len])
                + settings.age_penalty * age;
            deme.population.admit(Individual { genes, cost }, settings.admission(cost));
        }
    }
}

/// The share of zeros in the matrix whose columns are the Kronecker products of U's and V's rows.
fn sparsity(world: &World<Settings>, genes: &[f64]) -> f64 {
    let [a_len, b_len, _] = world.tensor.dims();
    let (u, v) = genes.split_at(world.rank * a_len);
    let nonzeros = |row: &[f64]| row.iter().map(|gene| gene * gene).sum::<f64>();
    let filled: f64 =
        u.chunks(a_len).zip(v.chunks(b_len)).map(|(u, v)| nonzeros(u) * nonzeros(v)).sum();
    1.0 - filled / (world.rank * a_len * b_len) as f64
}
