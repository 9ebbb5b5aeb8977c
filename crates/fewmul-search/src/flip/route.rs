//! The ways to start a walk, and the record by which they share the budget.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::family::Shape;
use super::symmetry::Symmetry;

/// What an arrival counts for, against one that has a product less.
const RANK_DISCOUNT: f64 = 0.4;
/// Walks after which half the trust in a route has to be earned.
const TRUSTED_WALKS: f64 = 2.0;
/// The claim that a route keeps however badly it does.
const LEAST_STANDING: f64 = 0.03;

/// Walks after which half of a head start is gone.
const HEAD_START_WALKS: f64 = 15.0;
/// Arrivals from which their mean length is trusted.
const TELLING_ARRIVALS: u32 = 3;

/// Where a walk's first scheme comes from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Recipe {
    /// A scheme that the task came with.
    Given,
    /// One of the best schemes so far.
    Pool,
    Schoolbook,
    /// Schemes for two smaller shapes, side by side, where the second is `width` wide along
    /// `axis`. With a width of 1 that is extension by schoolbook products.
    Merge {
        axis: usize,
        width: usize,
    },
    /// A scheme for the shape that is one wider along `axis`, cut down.
    Project {
        axis: usize,
    },
    /// The schoolbook scheme, with a symmetry that the walk keeps.
    Symmetric(Symmetry),
    /// The walk among squares.
    Squares,
}

impl Recipe {
    /// The shapes whose schemes it needs, to make one for `shape`.
    pub fn ingredients(&self, shape: Shape) -> Vec<Shape> {
        let resized = |axis: usize, side: usize| {
            let mut resized = shape;
            resized[axis] = side;
            resized
        };
        match *self {
            Self::Merge { axis, width } => {
                vec![resized(axis, shape[axis] - width), resized(axis, width)]
            }
            Self::Project { axis } => vec![resized(axis, shape[axis] + 1)],
            _ => Vec::new(),
        }
    }

    /// What a scheme came from, in a few words.
    pub fn origin(&self) -> String {
        match self {
            Self::Given => "flip from the given scheme".to_owned(),
            Self::Pool | Self::Schoolbook => "flip".to_owned(),
            Self::Merge { width: 1, .. } => "flip after extension".to_owned(),
            Self::Merge { .. } => "flip after merging".to_owned(),
            Self::Project { .. } => "flip after projection".to_owned(),
            Self::Symmetric(symmetry) => {
                format!("flip under a symmetry of order {}", symmetry.group.order())
            }
            Self::Squares => "flip under exchange of the operands".to_owned(),
        }
    }
}

/// A recipe, and how it has fared.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Route {
    pub recipe: Recipe,
    /// Its claim on the budget before anything is known.
    pub prior: f64,
    /// Multiplies that claim during its first few walks, unless its record does more.
    pub head_start: f64,
    /// Steps taken, with those that went into its ingredients.
    pub spent: u64,
    /// How many of its walks made progress and ended at each rank.
    pub arrivals: BTreeMap<usize, u32>,
    /// The steps that those walks took to come down, in all.
    descents: u64,
}

impl Route {
    pub fn new(recipe: Recipe, prior: f64) -> Self {
        Self { recipe, prior, head_start: 0.0, spent: 0, arrivals: BTreeMap::new(), descents: 0 }
    }

    /// Notes a walk that came down to `rank` in `steps`, and no further.
    pub fn record(&mut self, rank: usize, steps: u64) {
        *self.arrivals.entry(rank).or_default() += 1;
        self.descents += steps;
    }

    /// The mean steps in which its walks come down, once there are enough to tell.
    pub fn descent(&self) -> Option<u64> {
        let count: u32 = self.arrivals.values().sum();
        (count >= TELLING_ARRIVALS).then(|| self.descents / u64::from(count))
    }

    /// Arrivals at the rank `best` for each step, where those above it count for less. So do
    /// repeats: a route that keeps ending at one rank has found a trap.
    fn merit(&self, best: usize) -> f64 {
        let worth = |(rank, count): (&usize, &u32)| {
            f64::from(*count).ln_1p() * RANK_DISCOUNT.powi(rank.saturating_sub(best) as i32)
        };
        self.prior * self.arrivals.iter().map(worth).sum::<f64>() / (self.spent + 1) as f64
    }
}

/// The route that is furthest behind its share of the budget. A walk takes about `walk_steps`,
/// and took `first_steps` when the run began.
pub fn choose(routes: &[Route], best: usize, walk_steps: u64, first_steps: u64) -> usize {
    // A walk from the pool starts at the best rank, so its arrivals say nothing of the others.
    let competes = |route: &&Route| !matches!(route.recipe, Recipe::Pool | Recipe::Given);
    let merits = routes.iter().filter(competes).map(|route| route.merit(best));
    let top = merits.fold(f64::MIN_POSITIVE, f64::max);
    let lag = |route: &Route| {
        // A route is trusted until it has had time to show what it can do.
        let trust = 1.0 / (1.0 + route.spent as f64 / (TRUSTED_WALKS * walk_steps as f64));
        let walks = route.spent as f64 / first_steps as f64;
        let trust = trust.max(route.head_start / (1.0 + (walks / HEAD_START_WALKS).powi(2)));
        let standing = if competes(&route) { route.merit(best) / top } else { 1.0 };
        (route.spent + walk_steps) as f64 / (route.prior * (LEAST_STANDING + standing.max(trust)))
    };
    let lags = routes.iter().map(lag).enumerate();
    lags.min_by(|left, right| left.1.total_cmp(&right.1)).map_or(0, |(route, _)| route)
}
