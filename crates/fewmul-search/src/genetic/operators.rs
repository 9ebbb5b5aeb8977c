//! The paper's three crossovers and three mutations, on strings of real genes.

use fewmul_driver::Rng;
use itertools::izip;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::island::Genome;
use super::paper::Settings;
use super::population::Individual;

/// Values in each table of spreads. Five indices fit in one random word.
const SPREADS: usize = 1 << INDEX_BITS;
const INDEX_BITS: usize = 12;
const INDICES_PER_WORD: usize = 64 / INDEX_BITS;

/// The two blends put each gene at the parents' mean plus a spread times half their gap. Drawing
/// a spread for every gene would cost as much as the fitness, so they are looked up in tables.
pub struct Crossovers {
    /// Standard normal values for the Gaussian blend, and evenly spaced ones in (-1, 1).
    spreads: Box<[[f64; SPREADS]; 2]>,
}

impl Crossovers {
    pub fn new(rng: &mut Rng) -> Self {
        let normal = [(); SPREADS].map(|()| rng.sample(StandardNormal));
        let uniform = std::array::from_fn(|at| (2 * at + 1) as f64 / SPREADS as f64 - 1.0);
        Self { spreads: Box::new([normal, uniform]) }
    }

    /// Fills two children by a crossover drawn at random.
    #[inline(always)]
    pub fn cross(
        &self,
        settings: &Settings,
        [father, mother]: [&Individual<Genome>; 2],
        [son, daughter]: &mut [Genome; 2],
        rng: &mut Rng,
    ) {
        if let Some(spreads) = self.spreads.get(draw(settings.crossover_weights(), rng)) {
            let mut fill = |genes: &mut [f64]| {
                let word = rng.random::<u64>();
                for (at, gene) in genes.iter_mut().enumerate() {
                    *gene = spreads[(word >> (INDEX_BITS * at)) as usize % SPREADS];
                }
            };
            let (groups, rest) = son.as_chunks_mut::<INDICES_PER_WORD>();
            groups.iter_mut().for_each(|group| fill(group));
            fill(rest);
            for (son, daughter, father, mother) in
                izip!(son, daughter, &father.genes, &mother.genes)
            {
                let (mean, offset) = (0.5 * (father + mother), 0.5 * (father - mother) * *son);
                (*son, *daughter) = (mean + offset, mean - offset);
            }
        } else {
            let granularity = rng.random_range(settings.momentum_min..=settings.momentum_max);
            let towards_fitter = if father.cost < mother.cost { granularity } else { -granularity };
            for (son, daughter, father, mother) in
                izip!(son, daughter, &father.genes, &mother.genes)
            {
                let shift = towards_fitter * (father - mother);
                (*son, *daughter) = (father + shift, mother + shift);
            }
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

#[cfg(test)]
mod tests {
    use fewmul_driver::Seed;
    use fewmul_driver::settings::Overrides;

    use super::*;

    fn settings(values: &[&str]) -> Settings {
        Settings::read(&Overrides::parse(values).unwrap()).unwrap()
    }

    /// The children of a fit father with all genes at 3 and a mother with all genes at 1.
    fn children(values: &[&str]) -> [Genome; 2] {
        let [father, mother] = [(3.0, 0.0), (1.0, 5.0)]
            .map(|(gene, cost)| Individual { genes: vec![gene; 9999], cost });
        let (mut children, rng) = ([vec![0.0; 9999], vec![0.0; 9999]], &mut Seed(1).rng());
        Crossovers::new(rng).cross(&settings(values), [&father, &mother], &mut children, rng);
        children
    }

    #[test]
    fn the_blends_have_the_papers_distributions() {
        for (excluded, variance) in [("real-blend=0", 1.0), ("gaussian-blend=0", 1.0 / 3.0)] {
            for genes in children(&[excluded, "quasi-momentum=0"]) {
                let moment =
                    |power| genes.iter().map(|gene| (gene - 2.0).powi(power)).sum::<f64>() / 9999.0;
                assert!(
                    moment(1).abs() < 0.06 && (moment(2) / variance - 1.0).abs() < 0.08,
                    "{excluded}"
                );
            }
        }
    }

    #[test]
    fn quasi_momentum_moves_both_parents_towards_the_fitter() {
        let [son, daughter] = children(&["real-blend=0", "gaussian-blend=0"]);
        assert!((3.2..=4.0).contains(&son[0]) && (son[0] - daughter[0] - 2.0).abs() < 1e-12);
    }

    #[test]
    fn a_mutation_changes_one_gene_or_swaps_two() {
        let before: Genome = (0..50).map(f64::from).collect();
        let changed = |values: &[&str]| {
            let mut genes = before.clone();
            mutate(&settings(values), 1e-3, &mut genes, &mut Seed(1).rng());
            genes
                .iter()
                .zip(&before)
                .map(|(new, old)| new - old)
                .filter(|gap| *gap != 0.0)
                .collect::<Vec<_>>()
        };
        assert!(
            matches!(changed(&["simple-mutation=0", "permutation-mutation=0"])[..], [gap] if gap.abs() < 0.01)
        );
        assert!(
            matches!(changed(&["gaussian-mutation=0", "permutation-mutation=0"])[..], [gap] if gap.abs() <= 10.0)
        );
        assert!(
            matches!(changed(&["gaussian-mutation=0", "simple-mutation=0"])[..], [x, y] if x == -y)
        );
    }

    #[test]
    fn the_step_follows_the_curvature_of_progress() {
        let steps = [[0.25, 0.5, 0.625], [0.25, 0.5, 0.75], [0.25, 0.5, 1.0]]
            .map(|history| adapted(&settings(&[]), 1.0, history));
        assert_eq!(steps, [0.9, 1.0, 1.1]);
    }
}
