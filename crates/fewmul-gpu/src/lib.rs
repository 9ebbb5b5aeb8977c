//! Flip walks and least squares on graphics cards, for fewmul's searches.
//!
//! Each kernel is written once, on CubeCL, and compiled when it is first launched: by CUDA for
//! NVIDIA's cards and by wgpu for all others.

mod card;
mod probe;
mod sweep;
mod walk;

pub use probe::{SOFTWARE_VARIABLE, open, open_software};
