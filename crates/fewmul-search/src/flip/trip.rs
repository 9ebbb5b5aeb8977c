//! One walk, from its first scheme until it has made no progress for too long.

use fewmul_driver::Rng;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::atlas::{Atlas, Stage};
use super::route::Recipe;
use super::squares::SquareWalk;
use super::symmetry::Symmetry;
use super::twins::Tables;
use super::walker::{Leg, Limits, Rules, Walk};
use crate::packed::Packed;

/// The typical steps between plus moves.
const PLUS_AFTER: f64 = 1500.0;
/// Each walk draws its own number, within this factor of that.
const PLUS_SPREAD: f64 = 3.0;
/// See [`Rules::margin`].
pub const MARGIN: usize = 2;
/// See [`Rules::leash`].
const LEASH: u64 = 10;
/// The patience is divided by this once a walk has given up part of its symmetry.
const RELAXED_HASTE: u64 = 6;
/// A stalled walk waits this many times as long as a fresh one by its route takes to come down.
const DESCENTS_OF_PATIENCE: u64 = 3;
/// The chance that a walk waits for as long as its site allows instead, in case that pays.
const LINGERING_CHANCE: f64 = 0.05;

/// A walk with what the policy knows about it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trip {
    /// The routes that it serves. The last is its own.
    stages: Vec<Stage>,
    first_rank: usize,
    /// Steps taken on the processor.
    steps: u64,
    /// The most patience that its route's record justifies.
    route_patience: u64,
    is_relaxed: bool,
    gait: Gait,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Gait {
    Flips(Symmetry, Walk),
    Squares(SquareWalk),
}

impl Trip {
    /// The walk that the atlas wants next.
    pub fn new(atlas: &mut Atlas, rng: &mut Rng) -> Self {
        let stages = atlas.plan();
        let stage @ (site, route) = stages[stages.len() - 1];
        let start = atlas.first_scheme(stage, rng);
        let (field, site) = (atlas.field, &atlas.sites[site]);
        let mut flips = |symmetry: Symmetry, start| {
            let plus_after = (PLUS_AFTER * PLUS_SPREAD.powf(rng.random_range(-1.0..1.0))) as u64;
            let (group, dims) = (symmetry.group, site.dims);
            let rules = Rules { field, group, dims, plus_after, margin: MARGIN, leash: LEASH };
            Gait::Flips(symmetry, Walk::new(rules, start))
        };
        let gait = match &site.routes[route].recipe {
            Recipe::Symmetric(symmetry) => flips(symmetry.clone(), start),
            Recipe::Squares => Gait::Squares(SquareWalk::new(field, &start, site.dims)),
            _ => flips(Symmetry::default(), start),
        };
        let descent = site.routes[route]
            .descent()
            .filter(|_| site.abreast == 1 && !rng.random_bool(LINGERING_CHANCE));
        let route_patience = descent
            .map_or(u64::MAX, |steps| site.least_patience().max(DESCENTS_OF_PATIENCE * steps));
        Self { stages, first_rank: gait.rank(), steps: 0, route_patience, is_relaxed: false, gait }
    }

    /// The site and the route of the walk.
    pub fn stage(&self) -> Stage {
        self.stages[self.stages.len() - 1]
    }

    /// The fewest products so far.
    pub fn rank(&self) -> usize {
        self.gait.rank()
    }

    /// The latest scheme with the fewest products.
    pub fn best(&self) -> Packed {
        match &self.gait {
            Gait::Flips(symmetry, walk) => symmetry.expand(&walk.best, walk.rules.dims),
            Gait::Squares(walk) => walk.best.clone(),
        }
    }

    /// Walks for up to `steps`, or until the rank falls to `wanted` or below.
    pub fn advance(
        &mut self,
        atlas: &mut Atlas,
        tables: &mut Tables,
        rng: &mut Rng,
        steps: u64,
        wanted: usize,
    ) -> Leg {
        let limits = Limits { steps, patience: self.patience(atlas), products: wanted };
        let leg = match &mut self.gait {
            Gait::Flips(symmetry, walk) => walk.advance(
                tables,
                rng,
                Limits { products: symmetry.orbits_within(wanted), ..limits },
            ),
            Gait::Squares(walk) => walk.advance(rng, limits),
        };
        self.steps += leg.steps;
        self.charge(atlas, leg.steps);
        leg
    }

    /// The walk and the limits of its next leg, for a device to take. Squares have no kernel.
    pub fn flip_walk(&mut self, atlas: &Atlas, wanted: usize) -> Option<(&mut Walk, Limits)> {
        let patience = self.patience(atlas);
        let Gait::Flips(symmetry, walk) = &mut self.gait else { return None };
        Some((walk, Limits { steps: u64::MAX, patience, products: symmetry.orbits_within(wanted) }))
    }

    /// Books steps to the routes that the walk serves.
    pub fn charge(&self, atlas: &mut Atlas, steps: u64) {
        atlas.charge(&self.stages, steps);
    }

    fn patience(&self, atlas: &Atlas) -> u64 {
        let order = match &self.gait {
            Gait::Flips(symmetry, _) => symmetry.group.order(),
            Gait::Squares(_) => 1,
        };
        let patience =
            atlas.sites[self.stage().0].patience(self.rank(), order).min(self.route_patience);
        if self.is_relaxed { patience / RELAXED_HASTE } else { patience }
    }

    /// Whether the walk is over. One that has stalled under a symmetry goes on under a smaller one,
    /// where products that the symmetry kept apart often merge at once.
    pub fn concludes(&mut self, atlas: &mut Atlas) -> bool {
        let idle = match &self.gait {
            Gait::Flips(_, walk) => walk.idle,
            Gait::Squares(walk) => walk.idle,
        };
        let ((site, route), rank) = (self.stage(), self.rank());
        let arrived = rank <= atlas.sites[site].goal && rank < self.first_rank;
        if !arrived && idle < self.patience(atlas) {
            return false;
        }
        if self.rank() < self.first_rank && !self.is_relaxed {
            atlas.sites[site].routes[route].record(rank, self.steps.saturating_sub(idle));
        }
        if let (false, Gait::Flips(symmetry, walk)) = (arrived, &self.gait)
            && let Some((smaller, orbits)) = symmetry.relax(&walk.best, walk.rules.dims)
        {
            let walk = Walk::new(Rules { group: smaller.group, ..walk.rules }, orbits);
            (self.gait, self.is_relaxed) = (Gait::Flips(smaller, walk), true);
            return false;
        }
        true
    }
}

impl Gait {
    fn rank(&self) -> usize {
        match self {
            Self::Flips(symmetry, walk) => symmetry.rank(walk.best.len()),
            Self::Squares(walk) => walk.best.len(),
        }
    }
}
