//! Oh and Moon's algorithm, as the first paper describes it: ternary genes, and a mutation that
//! searches all replacements of one product.
//!
//! The error is the number of dimensions of the outputs that the products do not span.

use fewmul_driver::{Rng, Work};
use itertools::{Itertools, iproduct};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::island::{self, Deme, Genome, Layout, Nursery, Rules, World};
use super::population::{Admission, Individual};
use super::ternary;
use crate::float::Tensor;
use crate::float::factors::{dot, norm, scale};
use crate::{BoxedSearch, Task, TaskError};

fewmul_driver::settings! {
    /// The baseline's parameters.
    pub struct Settings {
        /// Islands on the ring.
        islands: usize = 64, 1..=4096;
        /// Individuals on each island.
        population: usize = 30, 2..=100000;
        /// Probability that an offspring takes each product from either of two parents.
        crossover_rate: f64 = 0.5, 0.0..=1.0;
        /// Replacements that the local search tries: all if they are no more, else random ones.
        cases: usize = 1600, 1..=1000000;
        /// Generations, of one offspring each, between migrations; 0 means never.
        migration_interval: u64 = 5000, 0..=1000000000;
        /// Individuals that migrate, the best among them.
        migrants: usize = 6, 1..=100000;
    }
}

/// Sums of ternary products are either zero or far above this.
const ZERO: f64 = 1e-9;

struct OhMoon {
    settings: Settings,
    /// Every nonzero ternary form in a and in b, up to sign, if there are few enough pairs.
    forms: Option<[Vec<Genome>; 2]>,
    /// Each output's coefficients on the pairs `a[i] * b[j]`.
    outputs: Vec<Vec<f64>>,
}

pub fn start(task: &Task, rank: usize) -> Result<BoxedSearch, TaskError> {
    let settings = Settings::read(&task.overrides)?;
    let tensor = Tensor::scaled(&task.problem, rank)?;
    let [a_len, b_len, c_len] = tensor.dims();
    let mut outputs = vec![vec![0.0; a_len * b_len]; c_len];
    tensor.terms.iter().for_each(|([i, j, k], value)| outputs[*k][i * b_len + j] = *value);
    let count = |len: usize| (3f64.powi(len as i32) - 1.0) / 2.0;
    let all_forms = |len: usize| {
        let forms = (0..len).map(|_| [-1.0, 0.0, 1.0]).multi_cartesian_product();
        forms.filter(|form| form.iter().find(|&&gene| gene != 0.0) == Some(&1.0)).collect()
    };
    let forms = (count(a_len) * count(b_len) <= settings.cases as f64)
        .then(|| [a_len, b_len].map(all_forms));
    island::start(task, rank, OhMoon { settings, forms, outputs })
}

impl Rules for OhMoon {
    type Memory = ();
    const NAME: &str = "genetic, preset oh-moon";

    fn layout(&self) -> Layout {
        let Settings { islands, population, migration_interval, migrants, .. } = self.settings;
        Layout {
            islands,
            individuals: population,
            migration_interval,
            migrants: migrants - 1,
            stop: 0.0,
        }
    }

    fn admission(&self, _: f64) -> Admission {
        Admission::with_twins(self.settings.population)
    }

    fn generation(world: &World<Self>, deme: &mut Deme<()>, _: &mut Nursery, work: &mut Work) {
        let (settings, rng) = (&world.rules.settings, &mut deme.rng);
        let [a_len, b_len, c_len] = world.tensor.dims();
        let founding = deme.generation < settings.population as u64;
        let mut genes = if founding {
            ternary::random(world.genome_len, rng)
        } else {
            deme.population.roulette(rng).genes.clone()
        };
        if !founding && rng.random_bool(settings.crossover_rate) {
            let mate = &deme.population.roulette(rng).genes;
            for rows in
                (0..world.rank).filter(|_| rng.random()).flat_map(|product| rows(world, product))
            {
                genes[rows.clone()].copy_from_slice(&mate[rows]);
            }
        }
        let (cost, cases) = search_locally(world, &mut genes, rng);
        work.steps += cases as u64;
        let case_effort = if world.rules.forms.is_some() { 4 } else { a_len * b_len + 100 };
        work.effort += (cases * case_effort + (world.rank + c_len).pow(2) * a_len * b_len) as u64;
        deme.note(&genes, cost);
        deme.population.admit(Individual { genes, cost }, world.rules.admission(cost));
    }

    fn fitness(world: &World<Self>, error: f64) -> f64 {
        1.0 - error / world.tensor.dims()[2] as f64
    }
}

/// Where a product's rows of U and V lie in a genome.
fn rows(world: &World<OhMoon>, product: usize) -> [std::ops::Range<usize>; 2] {
    let [a_len, b_len, _] = world.tensor.dims();
    let (u, v) = (product * a_len, world.rank * a_len + product * b_len);
    [u..u + a_len, v..v + b_len]
}

/// Replaces one product by one of the best cases; gives the new error and the number of cases.
fn search_locally(world: &World<OhMoon>, genes: &mut Genome, rng: &mut Rng) -> (f64, usize) {
    let [a_len, b_len, _] = world.tensor.dims();
    let replaced = rng.random_range(0..world.rank);
    let mut span = Orthonormal::default();
    for [u, v] in (0..world.rank).filter(|&t| t != replaced).map(|product| rows(world, product)) {
        span.insert(iproduct!(&genes[u], &genes[v]).map(|(x, y)| x * y).collect());
    }
    // A product lies in a span exactly when a random vector at right angles to it annihilates it.
    let mut probe =
        |span: &Orthonormal| span.residual((0..a_len * b_len).map(|_| rng.random()).collect());
    let off_products = probe(&span);
    let missing = world.rules.outputs.iter().filter(|&output| span.insert(output.clone())).count();
    let off_both = probe(&span);

    let drawn;
    let cases: Vec<(&Genome, &Genome)> = match &world.rules.forms {
        Some([us, vs]) => iproduct!(us, vs).collect(),
        None => {
            let draw = |_| [a_len, b_len].map(|len| ternary::random(len, rng));
            drawn = (0..world.rules.settings.cases).map(draw).collect_vec();
            drawn.iter().map(|[u, v]| (u, v)).collect()
        }
    };
    let vanishes = |probe: &[f64], (u, v): (&Genome, &Genome)| {
        probe.chunks(b_len).zip(u).map(|(row, x)| x * dot(row, v)).sum::<f64>().abs() < ZERO
    };
    let helpful =
        cases.iter().filter(|&&case| vanishes(&off_both, case) && !vanishes(&off_products, case));
    let helpful = helpful.copied().collect_vec();
    if let Some((u, v)) = helpful.choose(rng).or_else(|| cases.choose(rng)) {
        let [u_rows, v_rows] = rows(world, replaced);
        genes[u_rows].copy_from_slice(u);
        genes[v_rows].copy_from_slice(v);
    }
    (missing.saturating_sub(usize::from(!helpful.is_empty())) as f64, cases.len())
}

#[derive(Default)]
struct Orthonormal(Vec<Vec<f64>>);

impl Orthonormal {
    /// What is left of `vector` at right angles to the span.
    fn residual(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for basis in &self.0 {
            let overlap = dot(basis, &vector);
            vector.iter_mut().zip(basis).for_each(|(value, along)| *value -= overlap * along);
        }
        vector
    }

    /// Adds `vector` to the span, and says whether it grew.
    fn insert(&mut self, vector: Vec<f64>) -> bool {
        let mut rest = self.residual(vector);
        let length = norm(&rest);
        if length > ZERO {
            scale(&mut rest, 1.0 / length);
            self.0.push(rest);
        }
        length > ZERO
    }
}
