//! Searches for schemes with few products.
//!
//! [`start`] turns a [`Task`] into a search that [`fewmul_driver::Runner`] can run. Searches only
//! guess: whatever they call exact has been through [`fewmul_core::prove`].

mod auto;
mod catalogue;
mod construct;
pub mod device;
mod echelon;
mod flip;
mod float;
mod genetic;
mod ladder;
mod lifting;
mod network;
mod numeric;
mod packed;
mod rounding;
mod simd;
mod stand_in;
mod task;
mod textbook;

pub use catalogue::{CATALOGUE, Entry, Method, start};
pub use task::{BoxedSearch, Find, Task, TaskError};
