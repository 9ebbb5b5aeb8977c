//! One problem over one field: the task's own, or a smaller or larger one that helps with it.

use fewmul_core::{Problem, Scheme};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::family::{Family, Shape};
use super::pool::Pool;
use super::route::{Recipe, Route};
use super::squares::SquareWalk;
use super::symmetry::Symmetry;
use crate::packed::{Field, Packed};

/// The claim of a walk from the schoolbook scheme, against extension.
const SCHOOLBOOK_PRIOR: f64 = 0.15;
/// The claim of a walk from the pool.
const POOL_PRIOR: f64 = 0.15;
/// The claim of projection, which must first solve a harder problem.
const PROJECTION_PRIOR: f64 = 0.05;
/// The patience of the first walks, in steps for each pair of products.
const LEAST_PATIENCE: f64 = 100.0;
/// What is left of the patience for each move that a walk is above the best.
const GAP_DISCOUNT: f64 = 0.7;
/// The gap past which the patience falls no further.
const WIDEST_GAP: f64 = 2.0;
/// The patience grows as this power of the steps taken.
const PATIENCE_GROWTH: f64 = 0.33;
/// The claim of the walk among squares, which is the strongest wherever it applies.
const SQUARES_PRIOR: f64 = 8.0;
/// The claim of the rotation of a truncated or cyclic product, which overtakes it at about 10 terms.
const ROTATION_PRIOR: f64 = 6.0;
/// Walks under the mirror as well are quick to reach what little they can: they get a head start,
/// and a smaller claim after it.
const MIRROR_HEAD_START: f64 = 40.0;
const MIRROR_DISCOUNT: f64 = 0.15;
/// The claim of merging two halves.
const HALVING_PRIOR: f64 = 0.15;
/// What is left of a claim if the cut is across a shorter side.
const SHORT_SIDE_DISCOUNT: f64 = 0.3;
/// The claim of a symmetry of order 3 that fixes one product.
const SYMMETRY_PRIOR: f64 = 2.0;
/// What is left of it if no number of orbits adds up to the goal.
const MISFIT_DISCOUNT: f64 = 0.02;

/// A problem with its best schemes and its routes to better ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub shape: Shape,
    pub dims: [usize; 3],
    pub schoolbook: Packed,
    /// The rank that is low enough.
    pub goal: usize,
    pub pool: Pool,
    pub routes: Vec<Route>,
    /// Steps taken by its own walks.
    pub spent: u64,
    /// How many walks share those steps at a time.
    pub abreast: u64,
}

impl Site {
    /// `None` if the problem has a fraction that the field lacks.
    pub fn new(problem: &Problem, field: Field, goal: usize) -> Option<Self> {
        let schoolbook = field.pack(&Scheme::schoolbook(problem))?;
        let (dims, family) = (problem.dims(), Family::of(problem));
        let mut routes = Vec::new();
        if SquareWalk::suits(field, &schoolbook, dims) {
            routes.push(Route::new(Recipe::Squares, SQUARES_PRIOR));
        }
        if let Some((family, shape)) = family {
            routes.extend(merges(family, shape));
        }
        if let Ok(&side) = problem.matrix_shape().iter().flatten().all_equal_value() {
            routes.extend(symmetric(Symmetry::of_square_matrices(side), goal));
        }
        // Over GF(3), walks under this rotation end higher than those without it.
        let rotation = Symmetry::of_polynomials(&schoolbook, dims).filter(|_| field == Field::Two);
        routes.extend(rotation.map(|found| Route::new(Recipe::Symmetric(found), ROTATION_PRIOR)));
        let alone = routes.is_empty();
        routes.push(Route::new(Recipe::Schoolbook, if alone { 1.0 } else { SCHOOLBOOK_PRIOR }));
        routes.push(Route::new(Recipe::Pool, POOL_PRIOR));
        let (shape, pool) = (family.map_or([0; 3], |pair| pair.1), Pool::new(schoolbook.clone()));
        Some(Self { shape, dims, schoolbook, goal, pool, routes, spent: 0, abreast: 1 })
    }

    /// Adds the routes from larger shapes, which only the task's own problem can afford.
    pub fn add_projections(&mut self, family: Family) {
        let recipes = distinct_axes(family, self.shape).map(|axis| Recipe::Project { axis });
        let fits = |recipe: &Recipe| family.problem(recipe.ingredients(self.shape)[0]).is_some();
        let routes =
            recipes.filter(fits).map(|recipe| Route::new(recipe, PROJECTION_PRIOR)).collect_vec();
        self.routes.extend(routes);
    }

    /// The patience of the first walks.
    pub fn least_patience(&self) -> u64 {
        1 + (LEAST_PATIENCE * (self.pool.rank().max(self.goal) as f64).powi(2)) as u64
    }

    /// Steps without progress after which a walk ends, if it has come down to `rank` in moves of
    /// `order` products. Walks grow longer as the run does, and so do their number.
    pub fn patience(&self, rank: usize, order: usize) -> u64 {
        let least = self.least_patience() as f64 * (order as f64).sqrt();
        let growth = (1.0 + (self.spent / self.abreast) as f64 / least).powf(PATIENCE_GROWTH);
        let gap = rank.saturating_sub(self.pool.rank()) as f64 / order as f64;
        (least * growth * GAP_DISCOUNT.powf(gap.min(WIDEST_GAP))).ceil() as u64
    }
}

/// One axis for each length of side.
fn distinct_axes(family: Family, shape: Shape) -> impl Iterator<Item = usize> {
    (0..family.axes()).unique_by(move |&axis| shape[axis])
}

fn merges(family: Family, shape: Shape) -> Vec<Route> {
    let longest = shape.into_iter().max().unwrap_or(0);
    let along = |axis: usize| {
        let widths = [1, shape[axis] / 2].into_iter().dedup();
        widths.filter(move |&width| 0 < width && width < shape[axis]).map(move |width| {
            let prior = if width == 1 { 1.0 } else { HALVING_PRIOR };
            Route::new(
                Recipe::Merge { axis, width },
                prior * if shape[axis] == longest { 1.0 } else { SHORT_SIDE_DISCOUNT },
            )
        })
    };
    distinct_axes(family, shape).flat_map(along).collect()
}

/// The routes under these symmetries. Those whose orbits can add up to `goal` come first.
fn symmetric(symmetries: Vec<Symmetry>, goal: usize) -> impl Iterator<Item = Route> {
    symmetries.into_iter().map(move |symmetry| {
        let fits = symmetry.rank(symmetry.orbits_within(goal)) == goal;
        let mut route = Route::new(
            Recipe::Symmetric(symmetry.clone()),
            SYMMETRY_PRIOR / symmetry.rank(0) as f64,
        );
        if symmetry.group.mirrors {
            route.prior *= MIRROR_DISCOUNT;
            route.head_start = if fits { MIRROR_HEAD_START } else { 0.0 };
        }
        route.prior *= if fits { 1.0 } else { MISFIT_DISCOUNT };
        route
    })
}
