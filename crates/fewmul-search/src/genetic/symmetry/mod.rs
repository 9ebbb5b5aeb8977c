//! Symmetries that the genetic method imposes on a matrix product's candidates.
//!
//! `(A, B) -> (P A Q^T, Q B R^T)` keeps the product for any orthogonal P, Q and R. A scheme that a
//! [`group`] of these keeps consists of a few [`orbit`]s, and so has few unknowns. Most groups admit
//! no good scheme, so the [`scout`] evolves the groups too.

mod group;
mod orbit;
mod permutation;
mod scout;

pub use group::Group;
pub use orbit::Orbit;
pub use scout::Scout;
