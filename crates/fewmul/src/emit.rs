//! Asking for a scheme's code.

use std::num::NonZeroUsize;

use crate::{Costs, Error, Extras, Freedom, Language, Operand, Optimization, Proven};

/// The steps that a scheme gets on its way to code, for each product.
const STEPS_PER_PRODUCT: u64 = 5000;
/// The most steps times products, since a step takes time in proportion to the rank.
const BRIEF_WORK: u64 = 32_000_000;
/// Past this rank a scheme gets its first program alone, since each further step may be a new start.
const WALKED_RANK: u64 = 1000;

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
    let rank = request.scheme.rank().max(1) as u64;
    let steps = Some(if rank > WALKED_RANK {
        1
    } else {
        (STEPS_PER_PRODUCT * rank).min(BRIEF_WORK / rank)
    });
    let freedom =
        if request.aim.costs.fixed.is_some() { Freedom::Scheme } else { Freedom::Program };
    let (seed, threads) = (Some(0), Some(NonZeroUsize::MIN));
    Ok(Optimization { freedom, steps, seed, threads, ..request }.optimize()?.best)
}
