//! The choice of the next group. A scheme that has a symmetry has its subgroups too, so the
//! relatives of a group that did well are likely to do well.

use fewmul_driver::Rng;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::group::{Element, Group, ORDER_LIMIT, Signature};

/// The most groups remembered.
const MEMORY: usize = 1000;
/// Groups that are drawn from nothing before any has relatives.
const FOUNDERS: usize = 12;
/// After those, the chances of trying a known group again, and of starting from one.
const REPEAT_CHANCE: f64 = 0.1;
const RELATIVE_CHANCE: f64 = 0.7;
/// The chance that a relative extends a subgroup, and not the whole group.
const SIBLING_CHANCE: f64 = 0.6;
/// What a doubled order is worth in penalised error, since it makes the search so much shorter.
const ORDER_BONUS: f64 = 0.3;
/// Attempts at a group that is worth trying, and at each of its extensions.
const ATTEMPTS: usize = 40;
const EXTENSION_ATTEMPTS: usize = 20;

/// The groups that an island has tried, the most promising first.
#[derive(Default, Serialize, Deserialize)]
pub struct Scout {
    trials: Vec<Trial>,
    /// The least penalised error under any of them.
    pub record: Option<f64>,
}

#[derive(Serialize, Deserialize)]
struct Trial {
    generators: Vec<Element>,
    signature: Signature,
    /// The least penalised error reached.
    cost: f64,
    count: u32,
}

impl Scout {
    /// A group for schemes of this rank, if one turns up.
    pub fn propose(&self, shape: [usize; 3], rank: usize, rng: &mut Rng) -> Option<Group> {
        let is_founded = self.trials.len() >= FOUNDERS;
        if is_founded && rng.random_bool(REPEAT_CHANCE) {
            return self.favourite(shape, rng);
        }
        let largest = ORDER_LIMIT.min(rank / 2);
        // With a side of 1, nothing beats the schoolbook scheme.
        (largest >= 2 && !shape.contains(&1)).then_some(())?;
        (0..ATTEMPTS).find_map(|_| {
            let (mut group, least);
            if is_founded && rng.random_bool(RELATIVE_CHANCE) {
                group = self.favourite(shape, rng)?;
                if rng.random_bool(SIBLING_CHANCE) {
                    group = group.shrunk(rng)?;
                }
                least = group.order() + 1;
            } else {
                group = Group::generated(shape, Vec::new())?;
                least = 1 + (largest as f64 / 2.0).powf(rng.random()) as usize;
            }
            while group.order() < least.max(2) {
                group = (0..EXTENSION_ATTEMPTS).find_map(|_| group.extended(rng))?;
            }
            (group.order() <= largest && rng.random_bool(self.appeal(&group))).then_some(group)
        })
    }

    /// A known group. The first is as likely as the next two together, or the four after those.
    fn favourite(&self, shape: [usize; 3], rng: &mut Rng) -> Option<Group> {
        let place = (self.trials.len() as f64).powf(rng.random()) as usize - 1;
        Group::generated(shape, self.trials[place].generators.clone())
    }

    /// The chance that a group is tried: 1 if it is new.
    fn appeal(&self, group: &Group) -> f64 {
        let signature = group.signature();
        let known = self.trials.iter().find(|trial| trial.signature == signature);
        let chance = |(trial, record): (&Trial, f64)| {
            (record - trial.cost).exp() / f64::from(trial.count).sqrt()
        };
        known.zip(self.record).map_or(1.0, chance)
    }

    /// Notes the least penalised error that a search under `group` reached.
    pub fn note(&mut self, group: Group, cost: f64) {
        self.record = Some(self.record.map_or(cost, |record| record.min(cost)));
        let mut new =
            Trial { signature: group.signature(), generators: group.generators, cost, count: 1 };
        if let Some(at) = self.trials.iter().position(|trial| trial.signature == new.signature) {
            let old = self.trials.remove(at);
            new = Trial { count: old.count + 1, ..if old.cost < cost { old } else { new } };
        }
        let at = self.trials.partition_point(|trial| trial.merit() < new.merit());
        self.trials.insert(at, new);
        self.trials.truncate(MEMORY);
    }
}

impl Trial {
    /// Lower is better.
    fn merit(&self) -> f64 {
        self.cost - ORDER_BONUS * (self.signature.len() as f64).log2()
    }
}
