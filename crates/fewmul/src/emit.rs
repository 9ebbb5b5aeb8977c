//! Asking for a scheme's code.

use std::num::NonZeroUsize;

use crate::{Costs, Error, Extras, Freedom, Language, Operand, Optimization, Proven};

/// The steps that a scheme gets on its way to code, in all and for each product.
const BRIEF_STEPS: (u64, u64) = (400_000, 5000);

/// The source code of the scheme, which is minimised briefly if it has no program.
pub fn emit(scheme: Proven, language: Language, extras: Extras) -> Result<String, Error> {
    // A circuit is laid out from the scheme alone.
    let is_ready = scheme.program().is_some() || language == Language::Qasm;
    let scheme = if is_ready { scheme } else { briefly(Optimization::new(scheme))? };
    Ok(fewmul_code::emit(&scheme, language, extras)?)
}

/// The scheme minimised briefly for these prices and this fixed operand, if either is given.
pub fn repriced(
    scheme: Proven,
    costs: Option<Costs>,
    fixed: Option<Operand>,
) -> Result<Proven, Error> {
    match (costs, fixed) {
        (None, None) => Ok(scheme),
        _ => briefly(Optimization::new(scheme).at_costs(costs, fixed)),
    }
}

/// The result is the same on every run. The scheme moves only to exploit a fixed operand.
fn briefly(request: Optimization) -> Result<Proven, Error> {
    let steps = Some(BRIEF_STEPS.0.min(BRIEF_STEPS.1 * request.scheme.rank() as u64));
    let freedom =
        if request.aim.costs.fixed.is_some() { Freedom::Scheme } else { Freedom::Program };
    let (seed, threads) = (Some(0), Some(NonZeroUsize::MIN));
    Ok(Optimization { freedom, steps, seed, threads, ..request }.optimize()?.best)
}
