//! The genetic algorithm of Joó, Ekárt and Neirotti, with no local solver.
//!
//! `docs/methods.md` lists the places where their text had to be interpreted.

use fearless_simd::dispatch;
use fewmul_driver::Work;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::island::{self, Deme, Layout, Nursery, Rules, World};
use super::judge::SINGLE_ABOVE;
use super::operators::{self, Crossovers};
use super::population::{Admission, Individual};
use crate::{BoxedSearch, Task, TaskError, simd};

fewmul_driver::settings! {
    /// The paper's parameters.
    pub struct Settings {
        /// Islands on the ring.
        islands: usize = 64, 1..=4096;
        /// Individuals on each island (the paper used 20 to 300).
        population: usize = 60, 2..=100000;
        /// Pairs of offspring in each generation.
        pairs: usize = 8, 1..=10000;
        /// Genes start uniform between this and its opposite.
        allele: f64 = 50.0, 0.001..=1000000.0;
        /// Probability that a pair of offspring comes from a crossover.
        crossover_rate: f64 = 0.9, 0.0..=1.0;
        /// Weight of the Gaussian blend among the crossovers.
        gaussian_blend: u32 = 1, 0..=1000;
        /// Weight of the real blend among the crossovers.
        real_blend: u32 = 1, 0..=1000;
        /// Weight of quasi momentum among the crossovers.
        quasi_momentum: u32 = 1, 0..=1000;
        /// Least granularity of quasi momentum.
        momentum_min: f64 = 0.1, 0.0..=10.0;
        /// Greatest granularity of quasi momentum.
        momentum_max: f64 = 0.5, 0.0..=10.0;
        /// Probability that an offspring is mutated.
        mutation_rate: f64 = 0.05, 0.0..=1.0;
        /// Genes that one mutation changes.
        mutated_genes: usize = 1, 1..=100000;
        /// Weight of the Gaussian mutation among the mutations.
        gaussian_mutation: u32 = 1, 0..=1000;
        /// Weight of the simple mutation among the mutations.
        simple_mutation: u32 = 1, 0..=1000;
        /// Weight of the permutation among the mutations.
        permutation_mutation: u32 = 1, 0..=1000;
        /// The simple mutation adds a value between this and its opposite.
        jump: f64 = 10.0, 0.0..=1000000.0;
        /// First step of the Gaussian mutation.
        step: f64 = 1.0, 0.0..=1000000.0;
        /// Share by which the step adapts.
        step_change: f64 = 0.1, 0.0..=0.99;
        /// Generations between adaptations of the step.
        step_interval: u64 = 100, 1..=1000000000;
        /// Keeps the step above this times the root of the error (not in the paper).
        step_floor: f64 = 0.0, 0.0..=1000000.0;
        /// Generations between migrations; 0 means never.
        migration_interval: u64 = 5000, 0..=1000000000;
        /// Random individuals that migrate with the best (the paper used 5 to 50).
        migrants: usize = 5, 0..=100000;
        /// Errors that differ by less than this share count as the same fitness.
        twin_gap: f64 = 0.0001, 0.0..=1.0;
        /// Whether every fitness is computed in double precision, not only the small errors.
        all_double: bool = false, false..=true;
        /// An island has a solution at fitness 1 minus this.
        stop: f64 = 1e-10, 1e-13..=1e-2;
    }
}

impl Settings {
    pub fn crossover_weights(&self) -> [u32; 3] {
        [self.gaussian_blend, self.real_blend, self.quasi_momentum]
    }

    pub fn mutation_weights(&self) -> [u32; 3] {
        [self.gaussian_mutation, self.simple_mutation, self.permutation_mutation]
    }

    fn check(&self) -> Result<(), TaskError> {
        let reason = if self.crossover_weights() == [0; 3] || self.mutation_weights() == [0; 3] {
            "at least one crossover and one mutation need a weight above 0"
        } else if self.crossover_rate + self.mutation_rate < 0.001 {
            "crossover-rate and mutation-rate cannot both be near 0"
        } else if self.momentum_min > self.momentum_max {
            "momentum-min cannot be above momentum-max"
        } else {
            return Ok(());
        };
        Err(TaskError::Unsupported(reason.to_owned()))
    }
}

pub fn start(task: &Task, rank: usize) -> Result<BoxedSearch, TaskError> {
    let settings = Settings::read(&task.overrides)?;
    settings.check()?;
    island::start(task, rank, Paper { settings, crossovers: Crossovers::new(&mut task.seed.rng()) })
}

struct Paper {
    settings: Settings,
    crossovers: Crossovers,
}

#[derive(Default, Serialize, Deserialize)]
struct Memory {
    /// The step of the Gaussian mutation.
    step: f64,
    /// The best fitness at the last adaptations of the step, oldest first.
    fitness_history: Vec<f64>,
    /// Whether single precision has stopped being worth a try.
    precise: bool,
}

impl Rules for Paper {
    type Memory = Memory;
    const NAME: &str = "genetic, preset paper";

    fn layout(&self) -> Layout {
        let Settings { islands, population, pairs, migration_interval, migrants, stop, .. } =
            self.settings;
        Layout { islands, individuals: population + 2 * pairs, migration_interval, migrants, stop }
    }

    /// Equal genotypes have equal fitness, so refusing equal fitness refuses both.
    fn admission(&self, cost: f64) -> Admission {
        Admission {
            capacity: self.settings.population,
            twin_gap: self.settings.twin_gap * cost.min(f64::MAX),
        }
    }

    fn generation(
        world: &World<Self>,
        deme: &mut Deme<Memory>,
        nursery: &mut Nursery,
        work: &mut Work,
    ) {
        let settings = &world.rules.settings;
        if deme.generation == 0 {
            deme.memory.step = settings.step;
        }
        breed(world, deme, nursery);
        let Nursery { judge, brood, spare } = nursery;
        work.steps += brood.len() as u64;
        work.effort += brood.len() as u64 * world.evaluation_effort();

        let errors = judge.errors(brood, settings.all_double || deme.memory.precise, SINGLE_ABOVE);
        for (genes, &cost) in brood.drain(..).zip(errors) {
            deme.note(&genes, cost);
            let dead =
                deme.population.admit(Individual { genes, cost }, world.rules.admission(cost));
            spare.extend(dead.map(|individual| individual.genes));
        }
        if (deme.generation + 1).is_multiple_of(settings.step_interval)
            && let Some(best) = deme.population.best()
        {
            deme.memory.adapt_step(settings, best);
            deme.memory.precise = judge.needs_double(&best.genes);
        }
    }
}

/// Fills the brood. Plain copies of a parent are left out: they could never be admitted.
fn breed(
    world: &World<Paper>,
    deme: &mut Deme<Memory>,
    Nursery { brood, spare, .. }: &mut Nursery,
) {
    let (Paper { settings, crossovers }, rng) = (&world.rules, &mut deme.rng);
    let founded = (deme.generation as usize).saturating_mul(2 * settings.pairs);
    while brood.len() < 2 * settings.pairs {
        let mut children =
            [(); 2].map(|()| spare.pop().unwrap_or_else(|| vec![0.0; world.genome_len]));
        if founded < settings.population {
            let genes = children.iter_mut().flatten();
            genes.for_each(|gene| *gene = rng.random_range(-settings.allele..=settings.allele));
            brood.extend(children);
            continue;
        }
        let parents = [(); 2].map(|()| deme.population.roulette(rng));
        let crossed = rng.random_bool(settings.crossover_rate);
        if crossed {
            dispatch!(simd::level(), _ => crossovers.cross(settings, parents, &mut children, rng));
        }
        for (mut child, parent) in children.into_iter().zip(parents) {
            let mutated = rng.random_bool(settings.mutation_rate);
            if mutated {
                if !crossed {
                    child.copy_from_slice(&parent.genes);
                }
                operators::mutate(settings, deme.memory.step, &mut child, rng);
            }
            let wanted = (crossed || mutated) && brood.len() < 2 * settings.pairs;
            if wanted { brood.push(child) } else { spare.push(child) }
        }
    }
}

impl Memory {
    fn adapt_step<G>(&mut self, settings: &Settings, best: &Individual<G>) {
        self.fitness_history.push(best.fitness());
        if let Ok(history) = self.fitness_history[..].try_into() {
            let floor = settings.step_floor * best.cost.min(f64::MAX).sqrt();
            self.step = operators::adapted(settings, self.step, history).max(floor);
            self.fitness_history.remove(0);
        }
    }
}
