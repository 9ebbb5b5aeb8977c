//! The paper's three crossovers and three mutations, on strings of real genes.

use fewmul_driver::Rng;
use itertools::izip;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::paper::Settings;
use super::population::Individual;

/// The entries of U, then those of V.
pub type Genome = Vec<f64>;

/// Fills two children by a crossover drawn at random.
pub fn cross(
    settings: &Settings,
    [father, mother]: [&Individual<Genome>; 2],
    children: &mut [Genome; 2],
    rng: &mut Rng,
) {
    let [son, daughter] = children;
    let genes = izip!(son, daughter, &father.genes, &mother.genes);
    match draw(settings.crossover_weights(), rng) {
        0 => genes.for_each(|(son, daughter, father, mother)| {
            let (middle, half_gap) = (0.5 * (father + mother), 0.5 * (father - mother));
            let offset = half_gap * rng.sample::<f64, _>(StandardNormal);
            (*son, *daughter) = (middle + offset, middle - offset);
        }),
        1 => genes.for_each(|(son, daughter, father, mother)| {
            let offset = (mother - father) * rng.random::<f64>();
            (*son, *daughter) = (father + offset, mother - offset);
        }),
        _ => {
            let granularity = rng.random_range(settings.momentum_min..=settings.momentum_max);
            let towards_fitter = if father.cost < mother.cost { granularity } else { -granularity };
            genes.for_each(|(son, daughter, father, mother)| {
                let shift = towards_fitter * (father - mother);
                (*son, *daughter) = (father + shift, mother + shift);
            });
        }
    }
}

/// Applies a mutation drawn at random. `step` is the deviation of the Gaussian one.
pub fn mutate(settings: &Settings, step: f64, genes: &mut Genome, rng: &mut Rng) {
    let kind = draw(settings.mutation_weights(), rng);
    for _ in 0..settings.mutated_genes {
        let gene = rng.random_range(0..genes.len());
        match kind {
            0 => genes[gene] += step * rng.sample::<f64, _>(StandardNormal),
            1 => genes[gene] += rng.random_range(-settings.jump..=settings.jump),
            _ => {
                let other = rng.random_range(0..genes.len());
                genes.swap(gene, other);
            }
        }
    }
}

/// The paper's rule: the step shrinks while progress slows, and grows while it quickens.
pub fn adapted(settings: &Settings, step: f64, [first, second, third]: [f64; 3]) -> f64 {
    let slowing = (second - first) - (third - second);
    if slowing == 0.0 { step } else { step * (1.0 - settings.step_change * slowing.signum()) }
}

fn draw(weights: [u32; 3], rng: &mut Rng) -> usize {
    let ticket = rng.random_range(0..weights.iter().sum());
    usize::from(ticket >= weights[0]) + usize::from(ticket >= weights[0] + weights[1])
}
