//! The sites that a worker knows over one field, and the choice of the next walk among them.

use fewmul_core::{Problem, Ring, Scheme, records};
use fewmul_driver::Rng;
use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::crowd;
use super::family::{Family, Shape};
use super::pool;
use super::route::{self, Recipe, Route};
use super::site::Site;
use crate::packed::{Field, Packed};

/// The share of a route's steps for an ingredient that has reached its goal.
const SOLVED_SHARE: f64 = 0.2;
/// The share for one that has not.
const UNSOLVED_SHARE: f64 = 0.7;
/// The chance that two equal halves are copies of one scheme.
const DOUBLING_CHANCE: f64 = 0.5;

/// The most products that all sites together may come to hold, about 40 MB.
const PRODUCT_LIMIT: usize = 400_000;

/// The number of the site that holds the task's own problem.
pub const HOME: usize = 0;

/// A site and one of its routes, by number.
pub type Stage = (usize, usize);

/// The task's problem over one field, and the other shapes that have been needed for it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Atlas {
    pub field: Field,
    /// The ring whose best known ranks are low enough for the other shapes.
    ring: Ring,
    family: Option<Family>,
    /// The schemes that the task came with.
    given: Vec<Packed>,
    pub sites: Vec<Site>,
    /// If its walks are on a device, how many that takes at once.
    pub crowd: Option<u64>,
}

impl Atlas {
    /// `None` if the problem has a fraction that the field lacks.
    pub fn new(
        problem: &Problem,
        field: Field,
        ring: Ring,
        goal: usize,
        given: Vec<Packed>,
    ) -> Option<Self> {
        let mut home = Site::new(problem, field, goal)?;
        let family = Family::of(problem).map(|(family, _)| family);
        family.into_iter().for_each(|family| home.add_projections(family));
        if !given.is_empty() {
            // Together with the pool, the given schemes get most of the budget.
            let others: f64 = home.routes.iter().map(|route| route.prior).sum();
            home.routes
                .iter_mut()
                .filter(|route| route.recipe == Recipe::Pool)
                .for_each(|pool| pool.prior = others);
            home.routes.insert(0, Route::new(Recipe::Given, others));
            given.iter().for_each(|scheme| _ = home.pool.add(scheme));
        }
        let ring = if ring == field.ring() { ring } else { Ring::Z };
        Some(Self { field, ring, family, given, sites: vec![home], crowd: None })
    }

    /// The most products that a walk starts with, unless it is for a larger shape.
    pub fn longest_start(&self) -> usize {
        self.given.iter().map(Vec::len).fold(self.sites[HOME].schoolbook.len(), usize::max)
    }

    /// The number of the site with these sides in any order, which is added if it is new and
    /// there is room.
    pub fn site(&mut self, shape: Shape) -> Option<usize> {
        let Some(family) = self.family else { return Some(HOME) };
        let shape = family.sorted(shape);
        let known = self.sites.iter().position(|site| family.sorted(site.shape) == shape);
        known.or_else(|| {
            let products = |site: &Site| site.schoolbook.len() + pool::PRODUCT_LIMIT;
            if self.sites.iter().map(products).sum::<usize>() > PRODUCT_LIMIT {
                return None;
            }
            let problem = family.problem(shape).expect("routes lead only to shapes that fit");
            let thin = shape[0] == 1;
            let record =
                || records::best_known(&problem, self.ring).map_or(0, |record| record.rank);
            let goal = if thin { problem.schoolbook_rank() } else { record() };
            let mut site = Site::new(&problem, self.field, goal);
            site.iter_mut().zip(self.crowd).for_each(|(site, walks)| crowd::adapt(site, walks));
            self.sites.extend(site);
            Some(self.sites.len() - 1)
        })
    }

    /// The stages from home to the next walk: each but the last wants an ingredient from the next.
    pub fn plan(&mut self) -> Vec<Stage> {
        let mut stages: Vec<Stage> = Vec::new();
        let mut next = Some(HOME);
        while let Some(number) = next {
            let site = &self.sites[number];
            let chosen = route::choose(
                &site.routes,
                site.pool.rank(),
                site.patience(0, 1),
                site.least_patience(),
            );
            stages.push((number, chosen));
            let (spent, shapes) =
                (site.routes[chosen].spent, site.routes[chosen].recipe.ingredients(site.shape));
            next = shapes.into_iter().find_map(|shape| {
                let source = self.site(shape)?;
                let is_new = stages.iter().all(|stage| stage.0 != source);
                (is_new && self.is_due(source, spent)).then_some(source)
            });
        }
        stages
    }

    /// Whether a route that has taken `spent` steps should first work on this ingredient.
    fn is_due(&self, source: usize, spent: u64) -> bool {
        let site = &self.sites[source];
        // A solved site still gets a little, since some of its schemes extend better than others.
        let share = match site.pool.rank() <= site.goal {
            true if site.schoolbook.len() <= site.goal => return false,
            true => SOLVED_SHARE,
            false => UNSOLVED_SHARE,
        };
        site.spent as f64 <= share * spent as f64
    }

    /// The first scheme of a walk by the route of `stage`.
    pub fn first_scheme(&mut self, (number, route): Stage, rng: &mut Rng) -> Packed {
        let site = &self.sites[number];
        let (shape, recipe) = (site.shape, site.routes[route].recipe.clone());
        let parts = recipe.ingredients(shape);
        match (recipe, self.family) {
            (Recipe::Given, _) => self.given.choose(rng).cloned().unwrap_or_default(),
            (Recipe::Pool, _) => site.pool.draw(rng).clone(),
            (Recipe::Symmetric(symmetry), _) => {
                symmetry.orbits(self.field, &site.schoolbook, site.dims)
            }
            (Recipe::Merge { axis, .. }, Some(family)) => {
                let left = self.ingredient(family, parts[0], rng);
                // Two copies of one scheme share a factor in every pair of products.
                let doubled = parts[0] == parts[1] && rng.random_bool(DOUBLING_CHANCE);
                let right =
                    if doubled { left.clone() } else { self.ingredient(family, parts[1], rng) };
                let right = family.shift(&right, parts[1], shape, axis, parts[0][axis] as isize);
                [family.shift(&left, parts[0], shape, axis, 0), right].concat()
            }
            (Recipe::Project { axis }, Some(family)) => {
                let larger = self.ingredient(family, parts[0], rng);
                family.shift(&larger, parts[0], shape, axis, -isize::from(rng.random::<bool>()))
            }
            _ => site.schoolbook.clone(),
        }
    }

    fn ingredient(&mut self, family: Family, shape: Shape, rng: &mut Rng) -> Packed {
        let Some(source) = self.site(shape) else {
            let schoolbook = family.problem(shape).map(|problem| Scheme::schoolbook(&problem));
            return schoolbook.and_then(|scheme| self.field.pack(&scheme)).expect("the shape fits");
        };
        let site = &self.sites[source];
        family.turn(site.pool.draw(rng), site.shape, shape, rng)
    }

    /// Books steps of a walk to its site, and to every route that led to it.
    pub fn charge(&mut self, stages: &[Stage], steps: u64) {
        for &(site, route) in stages {
            self.sites[site].spent += steps;
            self.sites[site].routes[route].spent += steps;
        }
    }
}
