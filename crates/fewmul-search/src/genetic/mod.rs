//! The island genetic algorithm: as its paper has it, its paper's two baselines, and at its best.

mod island;
mod judge;
pub mod kolen_bruce;
pub mod memetic;
pub mod oh_moon;
mod operators;
pub mod paper;
mod population;
mod symmetry;
mod ternary;
