//! From a proven scheme to the cheapest program, and from that to source code.

mod accuracy;
mod costs;
mod emit;
mod listing;
pub mod minimise;
mod signs;
mod symmetry;

use std::borrow::Cow;

use fewmul_core::Proven;
use fewmul_core::program::Program;

pub use accuracy::{Accuracy, Errors, Steadiest};
pub use costs::{CostError, Costs, Counts, Operand};
pub use emit::{EmitError, Extras, Language, emit, formulas};

/// The scheme's program, or without one, its rows summed one by one.
fn program_of(proven: &Proven) -> Cow<'_, Program> {
    let plain = || Cow::Owned(Program::plain(proven.scheme(), proven.problem().dims()));
    proven.program().map_or_else(plain, Cow::Borrowed)
}
