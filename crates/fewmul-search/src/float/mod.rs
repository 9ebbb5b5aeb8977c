//! The floating-point machinery that the genetic and numeric methods share.

pub mod batch;
pub mod climber;
pub mod descent;
pub mod factors;
mod kernel;
pub mod marquardt;
mod polish;
mod tensor;
mod tiles;

pub use factors::Factors;
pub use kernel::Real;
pub use tensor::Tensor;
