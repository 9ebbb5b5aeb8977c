//! Annealing from one start: of the program alone, or of the scheme and the program together.

use fewmul_core::program::{Linear, Program};
use fewmul_driver::{Rng, Work};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::constants::{ADDITION, Constants};
use super::exchange::{Exchanger, tolerance};
use super::fingerprint::Arithmetic;
use super::flips::{Excursion, Reach};
use super::graph::{Graph, Value};
use super::layout::{Layout, Touched};
use super::{Freedom, Plan};
use crate::symmetry;

/// A precomputed side is minimised too, but counts this many times less than the others.
const FIXED_DISCOUNT: i64 = 64;
/// Effort to copy one node of a graph.
const COPY_EFFORT: u64 = 30;
/// The temperatures, in additions, of exchanges and of moves of the scheme.
const EXCHANGE_TEMPERATURE: f64 = 0.2;
const MOVE_TEMPERATURE: f64 = 0.35;
/// Turns without a gain after which a walk ends: with the scheme kept, and else for each node.
const POLISH_PATIENCE: u64 = 300;
const MOVE_PATIENCE: u64 = 3;
/// Beside each move of the scheme, one exchange is tried for this many nodes.
const NODES_PER_EXCHANGE: usize = 10;
/// The stages of polish that a move may get to make up for its cost. Each is twice as long as the
/// last, and is granted only if the gap is an addition narrower.
const STAGES: i64 = 3;
/// The share of moves that each kind gets, of those left by the kinds before it.
const MOVE_SHARE: f64 = 0.3;

#[derive(Serialize, Deserialize)]
pub struct Walk {
    constants: Constants,
    current: Layout,
    best: Layout,
    best_cost: i64,
    turns: u64,
    best_turn: u64,
}

impl Walk {
    /// A walk from programs for U, V and the transpose of W. `None` if one is too large.
    pub fn new(plan: &Plan, sides: &[Linear; 3], rng: &mut Rng) -> Option<Self> {
        let holds = plan.start.holds();
        let constants = Constants::new(sides, holds, &plan.prices)?;
        let mut current = Layout::new(sides, Arithmetic::of(holds.field()), &constants, rng)?;
        let mut exchanger = Exchanger::new(&constants, rng);
        current.graphs.iter_mut().for_each(|graph| exchanger.prune(graph));
        let (best, best_cost) = (current.clone(), cost(plan, &current));
        Some(Self { constants, current, best, best_cost, turns: 0, best_turn: 0 })
    }

    /// The best program so far.
    pub fn program(&self, plan: &Plan) -> Program {
        plan.assemble(self.best.sides(&self.constants))
    }

    pub fn cost(&self) -> i64 {
        self.best_cost
    }

    pub fn side_costs(&self) -> [i64; 3] {
        self.best.graphs.each_ref().map(|graph| graph.cost)
    }

    /// Takes a turn, and says whether the walk is worth going on with.
    pub fn turn(&mut self, plan: &Plan, rng: &mut Rng, work: &mut Work) -> bool {
        self.turns += 1;
        let mut exchanger = Exchanger::new(&self.constants, rng);
        let size = self.current.graphs.iter().map(Graph::len).sum::<usize>() as u64;
        let patience = if plan.freedom == Freedom::Program {
            for mode in 0..3 {
                for _ in 0..self.current.graphs[mode].len() {
                    exchanger.exchange(&mut self.current.graphs[mode], EXCHANGE_TEMPERATURE);
                    if self.current.graphs[mode].cost < self.best.graphs[mode].cost {
                        work.effort += COPY_EFFORT * size / 3;
                        self.best.adopt(mode, &self.current);
                        self.best_turn = self.turns;
                    }
                }
            }
            POLISH_PATIENCE
        } else {
            work.effort += COPY_EFFORT * size + self.current.take_effort();
            if let Some(moved) = moved(plan, &self.current, &mut exchanger, work) {
                work.count("moves", 1);
                self.current = moved;
            }
            for graph in &mut self.current.graphs {
                for _ in 0..graph.len().div_ceil(NODES_PER_EXCHANGE) {
                    exchanger.exchange(graph, EXCHANGE_TEMPERATURE / 2.0);
                }
            }
            if cost(plan, &self.current) < self.best_cost {
                (self.best, self.best_turn) = (self.current.clone(), self.turns);
            }
            MOVE_PATIENCE * size
        };
        self.best_cost = cost(plan, &self.best);
        work.effort += self.current.take_effort();
        work.steps += exchanger.count;
        work.count("exchanges", exchanger.count);
        self.turns - self.best_turn < patience.max(self.best_turn)
    }
}

/// What the layout's program costs, but for a constant. Transposing W adds an addition per product.
fn cost(plan: &Plan, layout: &Layout) -> i64 {
    let side = |mode: usize| match plan.costs.fixed {
        Some(operand) if operand.mode() == mode => layout.graphs[mode].cost / FIXED_DISCOUNT,
        _ => layout.graphs[mode].cost,
    };
    (0..3).map(side).sum::<i64>() + layout.products.len() as i64 * (plan.prices.product + ADDITION)
}

/// The layout of a neighbouring scheme, if a short polish makes it about as cheap as `layout`.
fn moved(
    plan: &Plan,
    layout: &Layout,
    exchanger: &mut Exchanger,
    work: &mut Work,
) -> Option<Layout> {
    let (mut next, touched) = neighbour(plan, layout, exchanger, work)?;
    let limit = cost(plan, layout) + tolerance(MOVE_TEMPERATURE, exchanger.rng);
    let modes = || (0..3).filter(|&mode| touched[mode]);
    modes().for_each(|mode| exchanger.prune(&mut next.graphs[mode]));
    for stage in 0..STAGES {
        if !(1..=(STAGES - stage) * ADDITION).contains(&(cost(plan, &next) - limit)) {
            break;
        }
        for mode in modes() {
            let graph = &mut next.graphs[mode];
            (0..graph.len() << stage >> (STAGES - 1)).for_each(|_| exchanger.exchange(graph, 0.0));
        }
    }
    work.effort += next.take_effort();
    (cost(plan, &next) <= limit).then_some(next)
}

/// The layout after a scaling, a change of basis, or a few flips.
fn neighbour(
    plan: &Plan,
    layout: &Layout,
    exchanger: &mut Exchanger,
    work: &mut Work,
) -> Option<(Layout, Touched)> {
    let (constants, rng) = (exchanger.constants, &mut *exchanger.rng);
    let has_constants = !constants.all().is_empty();
    if has_constants && !layout.products.is_empty() && rng.random_bool(MOVE_SHARE) {
        let mut next = layout.clone();
        return next.rescale(constants, rng).map(|touched| (next, touched));
    }
    if rng.random_bool(MOVE_SHARE) {
        let stretch = has_constants && rng.random_bool(MOVE_SHARE);
        let steps = symmetry::random(plan.start.problem(), stretch, rng);
        let mut next = (!steps.is_empty()).then(|| layout.clone())?;
        let touched = next.substitute(&steps, rng.random(), constants);
        work.effort += next.take_effort();
        return touched.map(|touched| (next, touched));
    }

    let prints = |product: &[Value; 3]| [0, 1, 2].map(|at| layout.graphs[at].print(product[at]));
    let (arithmetic, reach) = (layout.graphs[0].arithmetic, Reach::Near(&layout.graphs));
    let mut excursion = Excursion::new(arithmetic, reach, layout.products.iter().map(prints));
    let signature = excursion.signature();
    let is_free = plan.freedom == Freedom::Rank;
    if is_free && rng.random_bool(MOVE_SHARE) {
        excursion.split(rng);
    }
    while excursion.flip(rng) && rng.random() {}
    work.effort += excursion.effort;
    if excursion.signature() == signature || !(is_free || excursion.rank() == layout.products.len())
    {
        return None;
    }
    let (products, routes) = excursion.finish();
    let mut next = layout.clone();
    next.retarget(&products, &routes, constants).map(|touched| (next, touched))
}
