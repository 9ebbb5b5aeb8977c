//! Operators on genes that are -1, 0 or 1, for the two baselines.

use fewmul_driver::Rng;
use rand::RngExt;

use super::island::Genome;

pub fn random(len: usize, rng: &mut Rng) -> Genome {
    (0..len).map(|_| f64::from(rng.random_range(-1..=1))).collect()
}

/// Takes each gene from either parent.
pub fn uniform_crossover([father, mother]: [&Genome; 2], rng: &mut Rng) -> Genome {
    let mut child = father.clone();
    for (child, mother) in
        child.chunks_mut(u64::BITS as usize).zip(mother.chunks(u64::BITS as usize))
    {
        let coins: u64 = rng.random();
        for (at, (gene, other)) in child.iter_mut().zip(mother).enumerate() {
            *gene = [*gene, *other][(coins >> at & 1) as usize];
        }
    }
    child
}

/// Gives one gene one of its two other values.
pub fn mutate(genes: &mut [f64], rng: &mut Rng) {
    let at = rng.random_range(0..genes.len());
    genes[at] = (genes[at] + f64::from(rng.random_range(2..=3))) % 3.0 - 1.0;
}
