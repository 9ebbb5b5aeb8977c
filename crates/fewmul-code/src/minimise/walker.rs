//! One worker of the minimiser: it starts greedily, walks until it stalls, and starts again.

use dashu_base::Abs;
use fewmul_core::program::{Linear, Program};
use fewmul_core::{Form, Rational, Scheme};
use fewmul_driver::{Executor, Report, Rng, Work, Worker};
use itertools::Itertools;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::constants::lifted;
use super::exchange::tolerance;
use super::walk::Walk;
use super::{Freedom, Plan, drift, greedy};

/// One start in this many is from the program that came with the scheme.
const OWN_PROGRAM_PERIOD: usize = 4;
/// The temperature, in additions, at which the scheme of a dearer walk becomes the anchor.
const ANCHOR_TEMPERATURE: f64 = 0.8;
/// A matrix and its transpose are both tried up to this many pairs, and else the one with fewer.
const FEW_PAIRS: usize = 30_000;
/// Effort to handle one product in exact arithmetic, at a start.
const PRODUCT_EFFORT: u64 = 15_000;

#[derive(Serialize, Deserialize)]
pub struct Walker {
    rng: Rng,
    /// The number of times that it has started afresh.
    starts: usize,
    walk: Option<Walk>,
    /// The scheme that the next start drifts from, and the cost of its program.
    anchor: Option<(Scheme, i64)>,
    /// The lowest costs that it has reported.
    reported: [i64; 3],
    /// Effort spent beyond what earlier rounds allowed.
    debt: u64,
}

impl Walker {
    /// The worker numbered `index`, which decides how it first starts.
    pub fn new(rng: Rng, index: usize) -> Self {
        Self { rng, starts: index, walk: None, anchor: None, reported: [i64::MAX; 3], debt: 0 }
    }

    /// Starts a walk, unless the program is too large for one: then it is the find.
    fn start(&mut self, plan: &Plan, executor: &Executor, report: &mut Report<Program>) {
        let sides = self.first_sides(plan, executor, &mut report.work);
        self.starts += 1;
        report.work.steps += 1;
        report.work.count("starts", 1);
        report.work.effort += PRODUCT_EFFORT * (plan.start.rank() as u64 + 1);
        self.walk = Walk::new(plan, &sides, &mut self.rng);
        if self.walk.is_none() {
            report.finds.push(plan.assemble(sides));
        }
    }

    /// Programs for U, V and the transpose of W.
    fn first_sides(&mut self, plan: &Plan, executor: &Executor, work: &mut Work) -> [Linear; 3] {
        let (start, rng) = (&plan.start, &mut self.rng);
        let (field, dims) = (start.holds().field(), start.problem().dims());
        let lift = |value: &Rational| lifted(value, field);
        let lower = |side: &Linear| plan.prices.lowered(side, lift);
        let anchor = self.anchor.as_ref();
        let drifted = anchor.and_then(|anchor| drift::drifted(&anchor.0, dims, field, rng, work));
        if let Some(own) = start.program()
            && drifted.is_none()
            && self.starts.is_multiple_of(OWN_PROGRAM_PERIOD)
        {
            return [lower(&own.a), lower(&own.b), lower(&own.c.transposed())];
        }
        let mut scheme = drifted.as_ref().unwrap_or(start.scheme()).map(lift);
        if plan.freedom != Freedom::Program && (plan.costs.fixed.is_some() || rng.random()) {
            let free = plan.costs.fixed.map(|operand| operand.mode());
            gather_scales(&mut scheme, free.unwrap_or_else(|| rng.random_range(0..3)));
        }
        [0, 1, 2].map(|mode| {
            let rows = scheme.factor(mode).cloned().collect_vec();
            let columns = Form::transpose(&rows, dims[mode]);
            let pairs = [&rows, &columns].map(|forms| greedy::pairs(forms));
            let affordable = FEW_PAIRS.max(pairs[0].min(pairs[1]));
            let mut eliminate = |inputs: usize, forms: &[Form]| {
                let (program, effort) = greedy::eliminate(inputs, forms, rng, executor);
                work.effort += effort;
                program
            };
            let forward = (pairs[0] <= affordable).then(|| eliminate(dims[mode], &rows));
            let backward =
                (pairs[1] <= affordable).then(|| eliminate(rows.len(), &columns).transposed());
            let programs = forward.iter().chain(&backward).map(lower);
            let cost = |side: &Linear| plan.costs.of_side(side);
            let cheapest = programs.reduce(|x, y| if cost(&y) < cost(&x) { y } else { x });
            cheapest.expect("one of the two is affordable")
        })
    }

    /// Anchors the next start at the best scheme of a walk, if it is about as cheap as the last.
    fn anchor_at(&mut self, walk: &Walk, plan: &Plan) {
        let limit = |anchor: &(_, i64)| anchor.1 + tolerance(ANCHOR_TEMPERATURE, &mut self.rng);
        let is_dearer = self.anchor.as_ref().map(limit).is_some_and(|limit| walk.cost() > limit);
        if plan.freedom != Freedom::Program
            && !is_dearer
            && let Ok(scheme) = walk.program(plan).scheme(plan.start.holds().field())
            && scheme.is_ternary()
        {
            self.anchor = Some((scheme, walk.cost()));
        }
    }

    fn report(&mut self, plan: &Plan, report: &mut Report<Program>) {
        let Some(walk) = &self.walk else { return };
        // With the scheme kept, a walk that is dearer in all may still have the best of one side.
        let is_kept = plan.freedom == Freedom::Program;
        let costs = if is_kept { walk.side_costs() } else { [walk.cost(); 3] };
        if (0..3).any(|mode| costs[mode] < self.reported[mode]) {
            self.reported = [0, 1, 2].map(|mode| costs[mode].min(self.reported[mode]));
            report.finds.push(walk.program(plan));
        }
    }
}

/// Makes the rows of two modes coprime integers, and leaves their scales to the third.
fn gather_scales(scheme: &mut Scheme, keeper: usize) {
    for product in &mut scheme.products {
        for mode in (0..3).filter(|&mode| mode != keeper) {
            let content = product[mode].content().abs();
            product[mode] = product[mode].scaled(&(Rational::ONE / &content));
            product[keeper] = product[keeper].scaled(&content);
        }
    }
}

impl Worker for Walker {
    type Shared = Plan;
    type Workspace = ();
    type Offer = ();
    type Find = Program;

    fn workspace(_: &Plan) {}

    fn advance(
        &mut self,
        plan: &Plan,
        (): &mut (),
        executor: &Executor,
        effort: u64,
    ) -> Report<Program> {
        let mut report = Report::default();
        while self.debt + report.work.effort < effort {
            match self.walk.as_mut().map(|walk| walk.turn(plan, &mut self.rng, &mut report.work)) {
                None => self.start(plan, executor, &mut report),
                Some(true) => {}
                Some(false) => {
                    self.report(plan, &mut report);
                    self.walk.take().inspect(|walk| self.anchor_at(walk, plan));
                }
            }
            if executor.is_ending() {
                break;
            }
        }
        self.report(plan, &mut report);
        self.debt = (self.debt + report.work.effort).saturating_sub(effort);
        report
    }
}
