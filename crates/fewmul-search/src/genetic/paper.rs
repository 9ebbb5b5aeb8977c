//! The genetic algorithm of Joó, Ekárt and Neirotti, with no local solver.
//!
//! `docs/methods.md` lists the places where their text had to be interpreted.

use fearless_simd::dispatch;
use fewmul_core::{Ring, SOLVED_ERROR};
use fewmul_driver::{Executor, Report, Rng, Team, Worker};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::judge::Judge;
use super::operators::{self, Crossovers, Genome};
use super::population::{Admission, Individual, Population};
use crate::float::batch;
use crate::float::{Factors, Tensor};
use crate::rounding::Rounder;
use crate::{BoxedSearch, Find, Task, TaskError, simd};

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
        /// Errors above this are computed in single precision, where it suffices.
        single_above: f64 = 1.0, 0.01..=1e300;
        /// An island has a solution at fitness 1 minus this.
        stop: f64 = 1e-10, 1e-13..=1e-2;
    }
}

/// The most bytes that all the islands' genes may take.
const GENE_BYTES_LIMIT: usize = 2 << 30;
const ORIGIN: &str = "genetic, preset paper";

impl Settings {
    pub fn crossover_weights(&self) -> [u32; 3] {
        [self.gaussian_blend, self.real_blend, self.quasi_momentum]
    }

    pub fn mutation_weights(&self) -> [u32; 3] {
        [self.gaussian_mutation, self.simple_mutation, self.permutation_mutation]
    }

    /// Equal genotypes have equal fitness, so refusing equal fitness refuses both.
    fn admission(&self, cost: f64) -> Admission {
        Admission { capacity: self.population, twin_gap: self.twin_gap * cost.min(f64::MAX) }
    }

    fn check(&self, genome_len: usize) -> Result<(), TaskError> {
        let individuals = self.islands * (self.population + 2 * self.pairs);
        let reason = if self.crossover_weights() == [0; 3] || self.mutation_weights() == [0; 3] {
            "at least one crossover and one mutation need a weight above 0"
        } else if self.crossover_rate + self.mutation_rate < 0.001 {
            "crossover-rate and mutation-rate cannot both be near 0"
        } else if self.momentum_min > self.momentum_max {
            "momentum-min cannot be above momentum-max"
        } else if individuals * genome_len * size_of::<f64>() > GENE_BYTES_LIMIT {
            "the genes would take more than 2 GiB; set fewer islands or a smaller population"
        } else {
            return Ok(());
        };
        Err(TaskError::Unsupported(reason.to_owned()))
    }
}

pub fn start(task: &Task, rank: usize) -> Result<BoxedSearch, TaskError> {
    let settings = Settings::read(&task.overrides)?;
    let tensor = Tensor::unscaled(&task.problem, rank)?;
    let genome_len = rank * (tensor.dims()[0] + tensor.dims()[1]);
    settings.check(genome_len)?;
    let islands: Vec<_> = (0..settings.islands)
        .map(|index| Island::new(&settings, task.seed.child(index).rng()))
        .collect();
    let crossovers = Crossovers::new(&mut task.seed.rng());
    let world = World { tensor, rank, genome_len, ring: task.ring, crossovers, settings };
    Ok(Box::new(Team::new(world, islands)))
}

struct World {
    tensor: Tensor,
    rank: usize,
    genome_len: usize,
    ring: Ring,
    crossovers: Crossovers,
    settings: Settings,
}

#[derive(Serialize, Deserialize)]
struct Island {
    rng: Rng,
    population: Population<Genome>,
    generation: u64,
    last_migration: u64,
    step: f64,
    /// Whether single precision has stopped being worth a try.
    precise: bool,
    /// The best fitness at the last adaptations of the step, oldest first.
    fitness_history: Vec<f64>,
    /// The least error that has been reported.
    shown: f64,
    rounder: Rounder,
}

struct Nursery {
    judge: Judge,
    /// Offspring that wait for their fitness.
    brood: Vec<Genome>,
    /// Genomes of the dead, whose memory the next offspring reuse.
    spare: Vec<Genome>,
}

impl Island {
    fn new(settings: &Settings, rng: Rng) -> Self {
        Self {
            rng,
            population: Population::default(),
            generation: 0,
            last_migration: 0,
            step: settings.step,
            precise: false,
            fitness_history: Vec::new(),
            shown: f64::MAX,
            rounder: Rounder::default(),
        }
    }

    /// Fills the brood. Plain copies of a parent are left out: they could never be admitted.
    fn breed(&mut self, world: &World, Nursery { brood, spare, .. }: &mut Nursery) {
        let (settings, rng) = (&world.settings, &mut self.rng);
        let founded = (self.generation as usize).saturating_mul(2 * settings.pairs);
        while brood.len() < 2 * settings.pairs {
            let mut children =
                [(); 2].map(|()| spare.pop().unwrap_or_else(|| vec![0.0; world.genome_len]));
            if founded < settings.population {
                let genes = children.iter_mut().flatten();
                genes.for_each(|gene| *gene = rng.random_range(-settings.allele..=settings.allele));
                brood.extend(children);
                continue;
            }
            let parents = [(); 2].map(|()| self.population.roulette(rng));
            let crossed = rng.random_bool(settings.crossover_rate);
            if crossed {
                dispatch!(simd::level(), _ => world.crossovers.cross(settings, parents, &mut children, rng));
            }
            for (mut child, parent) in children.into_iter().zip(parents) {
                let mutated = rng.random_bool(settings.mutation_rate);
                if mutated {
                    if !crossed {
                        child.copy_from_slice(&parent.genes);
                    }
                    operators::mutate(settings, self.step, &mut child, rng);
                }
                let wanted = (crossed || mutated) && brood.len() < 2 * settings.pairs;
                if wanted { brood.push(child) } else { spare.push(child) }
            }
        }
    }

    /// Scores the brood, and lets each take the place of a worse member.
    fn select(&mut self, settings: &Settings, Nursery { judge, brood, spare }: &mut Nursery) {
        let errors = judge.errors(brood, self.precise, settings.single_above);
        for (genes, &cost) in brood.drain(..).zip(errors) {
            let dead = self.population.admit(Individual { genes, cost }, settings.admission(cost));
            spare.extend(dead.map(|individual| individual.genes));
        }
    }

    fn adapt_step(&mut self, settings: &Settings) {
        let Some(best) = self.population.best() else { return };
        self.fitness_history.push(best.fitness());
        if let Ok(history) = self.fitness_history[..].try_into() {
            let floor = settings.step_floor * best.cost.min(f64::MAX).sqrt();
            self.step = operators::adapted(settings, self.step, history).max(floor);
            self.fitness_history.remove(0);
        }
    }

    /// Reports the best individual, with W by projection, if it has improved.
    fn show_best(
        &mut self,
        world: &World,
        judge: &mut Judge,
        executor: &Executor,
        report: &mut Report<Find>,
    ) {
        let Some(best) = self.population.best().filter(|best| best.cost < self.shown) else {
            return;
        };
        let mut factors = Factors::zeros(world.tensor.dims(), world.rank);
        factors.values[..world.genome_len].copy_from_slice(&best.genes);
        judge.fit_outputs(&mut factors);
        factors.balance();
        self.shown = best.cost;
        let Some(find) = world.tensor.approximate(&factors, ORIGIN) else { return };
        let stopped = 1.0 - find.solution.fitness() <= world.settings.stop;
        report.finds.push(find);
        if stopped && world.ring != Ring::R {
            let job = (&world.tensor, world.ring, &factors);
            self.rounder.finish(job, ORIGIN, &mut self.rng, executor, report);
            // If that did not round, more of the same solution would not either.
            (self.population, self.generation, self.last_migration) = Default::default();
            (self.step, self.shown) = (world.settings.step, f64::MAX);
        }
    }
}

impl Worker for Island {
    type Shared = World;
    type Workspace = Nursery;
    type Offer = Vec<Individual<Genome>>;
    type Find = Find;

    fn workspace(world: &World) -> Nursery {
        Nursery {
            judge: Judge::new(&world.tensor, world.rank),
            brood: Vec::new(),
            spare: Vec::new(),
        }
    }

    fn advance(
        &mut self,
        world: &World,
        nursery: &mut Nursery,
        executor: &Executor,
        effort: u64,
    ) -> Report<Find> {
        let settings = &world.settings;
        let mut report = Report::default();
        if executor.is_ending() {
            return report;
        }
        let evaluation_effort = batch::sweep_effort(&world.tensor, world.rank) * 2 / 3 + 50;
        let enough = settings.stop.min(SOLVED_ERROR);
        while report.work.effort < effort {
            self.breed(world, nursery);
            report.work.steps += nursery.brood.len() as u64;
            report.work.effort = report.work.steps * evaluation_effort;
            self.select(settings, nursery);
            self.generation += 1;
            if self.generation.is_multiple_of(settings.step_interval) {
                self.adapt_step(settings);
                let best = self.population.best().map(|best| &best.genes);
                self.precise = best
                    .is_some_and(|best| nursery.judge.needs_double(best, settings.single_above));
            }
            let solved = self.population.best().is_some_and(|best| best.cost < enough);
            if solved || self.generation - self.last_migration == settings.migration_interval {
                break;
            }
        }
        report.work.count("evaluations", report.work.steps);
        self.show_best(world, &mut nursery.judge, executor, &mut report);
        report
    }

    fn offer(&mut self, World { settings, .. }: &World) -> Option<Self::Offer> {
        let due =
            (1..=self.generation - self.last_migration).contains(&settings.migration_interval);
        due.then(|| {
            self.last_migration = self.generation;
            self.population.emigrants(settings.migrants, &mut self.rng)
        })
    }

    fn accept(&mut self, world: &World, migrants: Self::Offer) {
        for migrant in migrants {
            let rules = world.settings.admission(migrant.cost);
            self.population.admit(migrant, rules);
        }
    }
}
