//! The island genetic algorithm, as its paper has it and at its best.

mod judge;
pub mod memetic;
mod operators;
pub mod paper;
mod population;
