//! The options of every command that prices a program.

use super::choices::one_of;
use crate::{Costs, Operand};

#[derive(clap::Args)]
pub struct CostArguments {
    /// Prices of a product, an addition and a multiplication by a constant, such as
    /// mul=10,add=1,const=2; one that is left out is 1
    #[arg(long = "cost", value_name = "COSTS")]
    pub costs: Option<Costs>,
    /// The operand that is known beforehand, so that work on it alone is precomputed and free
    #[arg(long, value_name = "OPERAND", ignore_case = true)]
    #[arg(value_parser = one_of::<Operand>([Operand::A, Operand::B]))]
    pub fixed: Option<Operand>,
}
