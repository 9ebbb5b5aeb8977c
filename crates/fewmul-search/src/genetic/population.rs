//! One island's individuals: steady-state, elitist, and free of twins.

use fewmul_driver::Rng;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Individual<G> {
    pub genes: G,
    /// The error, with any penalty. Lower is better.
    pub cost: f64,
}

impl<G> Individual<G> {
    pub fn fitness(&self) -> f64 {
        1.0 / (1.0 + self.cost)
    }
}

/// Who is let in.
#[derive(Clone, Copy)]
pub struct Admission {
    /// The size of a full population.
    pub capacity: usize,
    /// Two individuals are twins if their costs differ by no more than this.
    pub twin_gap: f64,
}

impl Admission {
    /// Lets twins in. A newcomer goes ahead of its equals, so a plateau keeps drifting.
    pub fn with_twins(capacity: usize) -> Self {
        Self { capacity, twin_gap: f64::NEG_INFINITY }
    }
}

/// Individuals in order of cost, best first.
#[derive(Debug, Serialize, Deserialize)]
pub struct Population<G>(Vec<Individual<G>>);

impl<G> Default for Population<G> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<G: Clone> Population<G> {
    pub fn best(&self) -> Option<&Individual<G>> {
        self.0.first()
    }

    /// The position of a member with about this cost.
    pub fn twin(&self, cost: f64, rules: Admission) -> Option<usize> {
        let at = self.0.partition_point(|member| member.cost < cost - rules.twin_gap);
        self.0.get(at).filter(|member| member.cost <= cost + rules.twin_gap).map(|_| at)
    }

    /// Admits a newcomer in place of its twin or else of the worst member, if it is the better of
    /// the two. Gives back whoever is left out.
    pub fn admit(&mut self, newcomer: Individual<G>, rules: Admission) -> Option<Individual<G>> {
        match self.twin(newcomer.cost, rules) {
            Some(twin) if self.0[twin].cost <= newcomer.cost => Some(newcomer),
            Some(twin) => Some(std::mem::replace(&mut self.0[twin], newcomer)),
            None => {
                let at = self.0.partition_point(|member| member.cost < newcomer.cost);
                self.0.insert(at, newcomer);
                if self.0.len() > rules.capacity { self.0.pop() } else { None }
            }
        }
    }

    pub fn add_to_costs(&mut self, penalty: f64) {
        self.0.iter_mut().for_each(|member| member.cost += penalty);
    }

    /// A member with probability in proportion to its fitness, by rejection.
    pub fn roulette(&self, rng: &mut Rng) -> &Individual<G> {
        let least = 1.0 + self.0[0].cost;
        loop {
            let member = &self.0[rng.random_range(0..self.0.len())];
            if least.is_infinite() || rng.random::<f64>() * (1.0 + member.cost) < least {
                return member;
            }
        }
    }

    /// The best of `size` members drawn at random.
    pub fn tournament(&self, size: usize, rng: &mut Rng) -> &Individual<G> {
        &self.0[(0..size).map(|_| rng.random_range(0..self.0.len())).min().unwrap_or(0)]
    }

    /// Copies of the best member and of `others` more, drawn at random.
    pub fn emigrants(&self, others: usize, rng: &mut Rng) -> Vec<Individual<G>> {
        let Some((best, rest)) = self.0.split_first() else { return Vec::new() };
        [best].into_iter().chain(rest.sample(rng, others)).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use fewmul_driver::Seed;

    use super::*;

    fn population(costs: &[f64], rules: Admission) -> Population<usize> {
        let mut population = Population::default();
        for (genes, &cost) in costs.iter().enumerate() {
            population.admit(Individual { genes, cost }, rules);
        }
        population
    }

    fn genes(members: &[Individual<usize>]) -> Vec<usize> {
        members.iter().map(|member| member.genes).collect()
    }

    #[test]
    fn the_best_stay_and_only_the_better_of_two_twins() {
        let costs = [3.0, 1.0, 1.0, 2.0, 1.95, 0.5, 9.0];
        assert_eq!(
            genes(&population(&costs, Admission { capacity: 3, twin_gap: 0.1 }).0),
            [5, 1, 4]
        );
        assert_eq!(genes(&population(&costs, Admission::with_twins(3)).0), [5, 2, 1]);
    }

    #[test]
    fn the_roulette_follows_fitness_and_the_best_leads_the_emigrants() {
        let (members, rng) =
            (population(&[3.0, 0.0], Admission::with_twins(2)), &mut Seed(1).rng());
        let fitter = (0..10_000).filter(|_| members.roulette(rng).genes == 1).count();
        assert!((7800..8200).contains(&fitter), "{fitter}");
        assert_eq!(genes(&members.emigrants(5, rng)), [1, 0]);
    }
}
