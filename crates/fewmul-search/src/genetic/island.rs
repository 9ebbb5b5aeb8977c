//! The ring of islands on which the paper's algorithm and its two baselines evolve.

use fewmul_core::Ring;
use fewmul_driver::{Executor, Report, Rng, Team, Work, Worker};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::judge::Judge;
use super::population::{Admission, Individual, Population};
use crate::float::{Factors, Tensor, batch};
use crate::rounding::Rounder;
use crate::{BoxedSearch, Find, Task, TaskError};

/// The entries of U, then those of V.
pub type Genome = Vec<f64>;

/// The most bytes that a process's genes may take.
const GENE_BYTES_LIMIT: usize = 2 << 30;

/// What one algorithm does on an island.
pub trait Rules: Sized + Send + Sync + 'static {
    /// What an island remembers besides its population.
    type Memory: Default + Send + Serialize + DeserializeOwned;
    /// The origin of its finds.
    const NAME: &str;

    fn layout(&self) -> Layout;

    /// Who is let in, given a newcomer's cost.
    fn admission(&self, cost: f64) -> Admission;

    /// Runs one generation, and counts its evaluations as steps.
    fn generation(
        world: &World<Self>,
        deme: &mut Deme<Self::Memory>,
        nursery: &mut Nursery,
        work: &mut Work,
    );

    /// The fitness that belongs to an error.
    fn fitness(_: &World<Self>, error: f64) -> f64 {
        1.0 / (1.0 + error)
    }
}

/// The shape of the ring.
#[derive(Clone, Copy)]
pub struct Layout {
    pub islands: usize,
    /// The most individuals alive on one island.
    pub individuals: usize,
    /// Generations between migrations; 0 means never.
    pub migration_interval: u64,
    /// Random individuals that migrate with the best.
    pub migrants: usize,
    /// The error at which an island has a solution.
    pub stop: f64,
}

/// What all islands share.
pub struct World<R> {
    pub rules: R,
    pub tensor: Tensor,
    pub rank: usize,
    pub genome_len: usize,
    ring: Ring,
}

impl<R> World<R> {
    /// The effort of breeding and scoring one genome.
    pub fn evaluation_effort(&self) -> u64 {
        batch::sweep_effort(&self.tensor, self.rank) * 2 / 3 + 50
    }
}

/// The living part of an island.
#[derive(Serialize, Deserialize)]
pub struct Deme<M> {
    pub rng: Rng,
    pub population: Population<Genome>,
    pub generation: u64,
    pub memory: M,
    /// The genome with the least error so far, whatever penalties its cost had.
    champion: Individual<Genome>,
}

impl<M: Default> Deme<M> {
    fn new(rng: Rng) -> Self {
        let champion = Individual { genes: Vec::new(), cost: f64::MAX };
        Self {
            rng,
            population: Population::default(),
            generation: 0,
            memory: M::default(),
            champion,
        }
    }

    /// Notes a genome's error, which makes it the champion if it is the least so far.
    pub fn note(&mut self, genes: &Genome, error: f64) {
        if error < self.champion.cost {
            self.champion.genes.clone_from(genes);
            self.champion.cost = error;
        }
    }
}

/// An island's scratch memory.
pub struct Nursery {
    pub judge: Judge,
    /// Offspring that wait for their fitness.
    pub brood: Vec<Genome>,
    /// Genomes of the dead, whose memory the next offspring reuse.
    pub spare: Vec<Genome>,
}

/// Starts this process's share of the islands.
pub fn start<R: Rules>(task: &Task, rank: usize, rules: R) -> Result<BoxedSearch, TaskError> {
    let tensor = Tensor::unscaled(&task.problem, rank)?;
    let genome_len = rank * (tensor.dims()[0] + tensor.dims()[1]);
    let islands = task.place.share(rules.layout().islands).len().max(1);
    if islands * rules.layout().individuals * genome_len * size_of::<f64>() > GENE_BYTES_LIMIT {
        let reason =
            "the genes would take more than 2 GiB; set fewer islands or a smaller population";
        return Err(TaskError::Unsupported(reason.to_owned()));
    }
    let island = |index| Island::<R> {
        deme: Deme::new(task.seed.child(index).rng()),
        last_migration: 0,
        shown: f64::MAX,
        rounder: Rounder::default(),
    };
    let world = World { rules, tensor, rank, genome_len, ring: task.ring };
    Ok(Box::new(Team::new(world, (0..islands).map(island))))
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
struct Island<R: Rules> {
    deme: Deme<R::Memory>,
    last_migration: u64,
    /// The least error that has been reported.
    shown: f64,
    rounder: Rounder,
}

impl<R: Rules> Island<R> {
    /// Reports the champion, with W by projection, if it has improved.
    fn show_champion(
        &mut self,
        world: &World<R>,
        judge: &mut Judge,
        executor: &Executor,
        report: &mut Report<Find>,
    ) {
        let Individual { genes, cost: error } = &self.deme.champion;
        if *error >= self.shown {
            return;
        }
        self.shown = *error;
        let mut factors = Factors::zeros(world.tensor.dims(), world.rank);
        factors.values[..world.genome_len].copy_from_slice(&genes[..world.genome_len]);
        judge.fit_outputs(&mut factors);
        factors.balance();
        report.finds.extend(world.tensor.approximate(&factors, R::NAME));
        if *error <= world.rules.layout().stop && world.ring != Ring::R {
            let job = (&world.tensor, world.ring, &factors);
            self.rounder.finish(job, R::NAME, &mut self.deme.rng, executor, report);
            // If that did not round, more of the same solution would not either.
            (self.deme, self.last_migration, self.shown) =
                (Deme::new(self.deme.rng.clone()), 0, f64::MAX);
        }
    }

    fn is_migrating(&self, layout: Layout) -> bool {
        (1..=self.deme.generation - self.last_migration).contains(&layout.migration_interval)
    }
}

impl<R: Rules> Worker for Island<R> {
    type Shared = World<R>;
    type Workspace = Nursery;
    type Offer = Vec<Individual<Genome>>;
    type Find = Find;

    fn workspace(world: &World<R>) -> Nursery {
        Nursery {
            judge: Judge::new(&world.tensor, world.rank),
            brood: Vec::new(),
            spare: Vec::new(),
        }
    }

    fn advance(
        &mut self,
        world: &World<R>,
        nursery: &mut Nursery,
        executor: &Executor,
        effort: u64,
    ) -> Report<Find> {
        let (layout, mut report) = (world.rules.layout(), Report::default());
        if executor.is_ending() {
            return report;
        }
        while report.work.effort < effort {
            R::generation(world, &mut self.deme, nursery, &mut report.work);
            self.deme.generation += 1;
            let error = self.deme.champion.cost;
            if (error <= layout.stop && error < self.shown) || self.is_migrating(layout) {
                break;
            }
        }
        report.work.count("evaluations", report.work.steps);
        self.show_champion(world, &mut nursery.judge, executor, &mut report);
        report
    }

    fn offer(&mut self, world: &World<R>) -> Option<Self::Offer> {
        let layout = world.rules.layout();
        self.is_migrating(layout).then(|| {
            self.last_migration = self.deme.generation;
            self.deme.population.emigrants(layout.migrants, &mut self.deme.rng)
        })
    }

    fn accept(&mut self, world: &World<R>, migrants: Self::Offer) {
        for migrant in migrants {
            let rules = world.rules.admission(migrant.cost);
            self.deme.population.admit(migrant, rules);
        }
    }

    fn readings(&self, world: &World<R>) -> Vec<(&'static str, f64)> {
        let best = self.deme.population.best().map(|best| best.cost.min(self.deme.champion.cost));
        best.map(|error| ("fitness", R::fitness(world, error))).into_iter().collect()
    }
}
