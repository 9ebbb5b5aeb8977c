//! How `auto` shares its rounds. A flip search for the problem itself usually has the weight 1.

use fewmul_core::problem::Kind;
use fewmul_core::{Problem, Ring, records};

use crate::construct;

/// Up to this many schoolbook products, the genetic method does as well as flips on matrices.
const GENETIC_PRODUCTS: usize = 60;
/// Up to this many, a direct search usually beats what parts can give.
const DIRECT_PRODUCTS: usize = 216;
/// Restarts and networks rarely beat the genetic method, so they get this share of its weight.
pub const OUTSIDERS: f64 = 1.0 / 32.0;
/// Flips and the genetic method from a narrower problem's scheme, padded.
pub const FLIP_EXTENSION: f64 = 3.0;
pub const GENETIC_EXTENSION: f64 = 1.5;

/// The effort for which a search for a narrower problem rests after each scheme, for each unit of
/// its weight. Some schemes extend at once and others never, so it goes on to find more. They are
/// dearer, and get longer, if the problem is itself extended from a narrower one.
pub fn rest(problem: &Problem) -> f64 {
    if construct::narrower(problem).is_some() { 1.5e9 } else { 4e8 }
}

/// The searches for a problem from nothing. Extending a narrower one does better, but
/// over GF(2) the flip method's own extensions are about as good.
pub fn direct(problem: &Problem, ring: Ring) -> f64 {
    match (construct::narrower(problem), ring) {
        (Some(_), Ring::GF2) => 3.0,
        (Some(_), _) => 0.3,
        (None, _) => 1.0,
    }
}

/// All the parts of a construction together, and improving the construction.
pub fn parts(problem: &Problem) -> f64 {
    match (problem.matrix_shape(), problem.schoolbook_rank()) {
        (Some(_), ..=DIRECT_PRODUCTS) => 0.15,
        (None, ..=DIRECT_PRODUCTS) => 0.5,
        _ => 3.0,
    }
}

/// The genetic method, for each unit of the weight of flips.
pub fn genetic(problem: &Problem, ring: Ring) -> f64 {
    let is_walkable = matches!(ring, Ring::GF2 | Ring::GF3);
    match (problem.matrix_shape(), problem.schoolbook_rank()) {
        _ if ring == Ring::R => 8.0,
        // Walks seldom get below Hopcroft and Kerr's rank, and are slow to reach it.
        (Some(shape), 33..=125) if shape.iter().min() == Some(&2) => 8.0,
        (Some(_), ..=GENETIC_PRODUCTS) if is_walkable => 0.3,
        (Some(_), ..=100) if needs_fractions(problem, ring) => 4.0,
        (Some(_), ..=GENETIC_PRODUCTS) => 1.0,
        (Some(_), ..=100) if !is_walkable => 0.25,
        (Some(_), _) => 0.03,
        // Real solutions of these mostly need fractions, and walks are best where none are wanted.
        (None, _) if is_walkable => 0.03,
        // A walk takes long to thin out a dense map, whose real solution is mostly unique.
        (None, _) if is_dense(problem) => 8.0,
        (None, _) if ring == Ring::Z => 0.25,
        (None, _) => 1.0,
    }
}

/// The genetic method from the best scheme so far, where it is slow to succeed from nothing.
pub fn descent_from_best(problem: &Problem, ring: Ring) -> Option<f64> {
    let suits = problem.matrix_shape().is_some() && problem.schoolbook_rank() > GENETIC_PRODUCTS;
    let weight = genetic(problem, ring).min(1.0);
    (suits && !matches!(ring, Ring::Gf(_))).then_some(weight)
}

/// Whether the ring has fractions, and the best known rank has only been reached with them.
fn needs_fractions(problem: &Problem, ring: Ring) -> bool {
    ring != Ring::GF2 && records::is_lower_than_over_z(problem, ring)
}

/// Whether a user's map has a coefficient for most choices of three entries.
fn is_dense(problem: &Problem) -> bool {
    matches!(problem.kind(), Kind::Custom(_))
        && 2 * problem.terms().len() > problem.dims().iter().product()
}
