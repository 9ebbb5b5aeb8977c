//! The search for the cheapest program.
//!
//! Greedy elimination gives a first program. Exchanges of its values then improve it, with
//! cancellation, and flips, scalings and changes of basis move the scheme and the program together.

mod constants;
mod drift;
mod exchange;
mod fingerprint;
mod flips;
mod graph;
mod greedy;
mod layout;
mod walk;
mod walker;

use fewmul_core::program::{Linear, Program};
use fewmul_core::{Proven, Rational};
use fewmul_driver::{Goal, Search, Seed, Team};

use crate::{Costs, signs};
pub(crate) use constants::Prices;
use walker::Walker;

/// What the minimiser may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freedom {
    /// Only the program: U, V and W stay as they are.
    Program,
    /// The scheme too, but not its rank.
    Scheme,
    /// The rank too.
    Rank,
}

/// What to minimise.
#[derive(Clone, Debug)]
pub struct Plan {
    start: Proven,
    costs: Costs,
    freedom: Freedom,
    prices: Prices,
}

impl Plan {
    /// The cheapest program at `costs` within reach of `start`, and of its program if it has one.
    pub fn new(start: Proven, costs: Costs, freedom: Freedom) -> Self {
        Self { start, costs, freedom, prices: Prices::new(&costs) }
    }

    /// The search, whose steps are exchanges. Its finds are unchecked, and meant for [`Cheapest`].
    pub fn search(&self, seed: Seed, workers: usize) -> impl Search<Find = Program> + use<> {
        let walkers = (0..workers).map(|index| Walker::new(seed.child(index).rng(), index));
        Team::new(self.clone(), walkers)
    }

    /// The program with these sides for U, V and the transpose of W, in the scheme's own ring.
    fn assemble(&self, [a, b, transposed]: [Linear; 3]) -> Program {
        let field = self.start.holds().field();
        let element = |value: &Rational| field.element(value).unwrap_or_else(|| value.clone());
        let [a, b, c] = [a, b, transposed.transposed()].map(|x| self.prices.lowered(&x, element));
        Program { a, b, c }
    }
}

/// Keeps the cheapest program that passes its proof. It is never worse than the plan's start.
#[derive(Clone, Debug)]
pub struct Cheapest {
    plan: Plan,
    best: Proven,
}

impl Cheapest {
    /// Starts from the scheme's own program, or else from its rows summed one by one.
    pub fn new(plan: &Plan) -> Self {
        let plain = crate::program_of(&plan.start).into_owned();
        let best = plan.start.clone().with_program(plan.costs.marked(plain));
        Self { plan: plan.clone(), best: best.unwrap_or_else(|_| plan.start.clone()) }
    }

    /// The best scheme so far, with its program.
    pub fn best(&self) -> &Proven {
        &self.best
    }
}

impl Goal<Program> for Cheapest {
    fn offer(&mut self, mut program: Program) -> bool {
        let Plan { start, costs, freedom, .. } = &self.plan;
        let held = crate::program_of(&self.best);
        // Proving a large program takes longer than finding it.
        let is_dearer = |(side, held)| costs.of_side(side) > costs.of_side(held);
        if program.rank() >= held.rank()
            && program.sides().into_iter().zip(held.sides()).all(is_dearer)
        {
            return false;
        }
        let proven = if *freedom == Freedom::Program {
            let offered = [&mut program.a, &mut program.b, &mut program.c];
            for (side, held) in offered.into_iter().zip(held.sides()) {
                if costs.of_side(held) <= costs.of_side(side) {
                    side.clone_from(held);
                }
            }
            start.clone().with_program(costs.marked(program)).ok()
        } else {
            signs::settled(start, &costs.marked(program))
        };
        let better = proven.filter(|proven| costs.prefers(proven, &self.best));
        better.map(|proven| self.best = proven).is_some()
    }

    fn is_reached(&self) -> bool {
        let program = crate::program_of(&self.best);
        self.plan.freedom != Freedom::Rank && program.additions() + program.scalings() == 0
    }
}
