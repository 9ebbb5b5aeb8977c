//! The options of every command that prices a program.

use fewmul::{Costs, Operand, Proven};

#[derive(clap::Args)]
pub struct CostArguments {
    /// Prices of a product, an addition and a multiplication by a constant, such as
    /// mul=10,add=1,const=2; one that is left out is 1
    #[arg(long = "cost", value_name = "COSTS")]
    pub costs: Option<Costs>,
    /// The operand that is known beforehand, so that work on it alone is precomputed and free
    #[arg(long, value_name = "a|b")]
    pub fixed: Option<Operand>,
}

impl CostArguments {
    /// The costs, if any option was given. An operand that the scheme has fixed stays so.
    pub fn for_scheme(&self, scheme: &Proven) -> Option<Costs> {
        let fixed = self.fixed.or(Operand::fixed_in(scheme));
        let is_given = self.costs.is_some() || self.fixed.is_some();
        is_given.then(|| Costs { fixed, ..self.costs.unwrap_or_default() })
    }
}
