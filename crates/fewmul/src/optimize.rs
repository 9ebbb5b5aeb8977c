//! Asking for the cheapest program for a scheme.

use std::num::NonZeroUsize;
use std::time::Duration;

use fewmul_code::minimise::{Cheapest, Freedom, Plan};
use fewmul_code::{Accuracy, Costs, Counts, Operand, Steadiest};
use fewmul_core::formats::json::problem_value;
use fewmul_core::{Proven, Ring, Solution};
use fewmul_driver::{Budget, Cancel, Progress, Runner, Seed, StopReason};
use serde_json::{Map, Value, json};

use crate::describe::describe_program;
use crate::find::seed_and_threads;
use crate::verify::provenance;
use crate::{Checked, Error, Output, Saved};

/// The time that [`Optimization::run`] takes at most, unless it is told otherwise.
pub const OPTIMIZING_TIME: Duration = Duration::from_secs(10);
/// Effort without a gain after which a run with no set time has stalled, for the square of the rank.
const PATIENCE: u64 = 6_000_000;

/// What makes one program better than another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aim {
    /// The prices, and the operand that is free.
    pub costs: Costs,
    /// Whether a lower growth factor comes before a lower cost.
    pub accuracy: bool,
}

impl Aim {
    /// The costs, unless every operation counts the same.
    pub(crate) fn prices(&self) -> Option<&Costs> {
        (Costs { fixed: None, ..self.costs } != Costs::default()).then_some(&self.costs)
    }

    /// Whether `first` is strictly better than `second`.
    pub(crate) fn prefers(&self, first: &Proven, second: &Proven) -> bool {
        let is_steadier = |first, second| self.accuracy && Steadiest::prefers(first, second);
        is_steadier(first, second)
            || !is_steadier(second, first) && self.costs.prefers(first, second)
    }
}

/// A scheme to find a better program for, and how.
#[derive(Clone, Debug)]
pub struct Optimization {
    /// The scheme, with its own program if it has one. The result is never worse.
    pub scheme: Proven,
    /// What to minimise.
    pub aim: Aim,
    /// What may change.
    pub freedom: Freedom,
    /// Whether, for accuracy, the result may divide by 2 although the scheme does not.
    pub may_halve: bool,
    /// The time allowed. If unset, [`OPTIMIZING_TIME`] or until the search stalls.
    pub time: Option<Duration>,
    /// The steps allowed. A step is one exchange of values, or for accuracy, one move.
    pub steps: Option<u64>,
    /// The seed; drawn at random if unset.
    pub seed: Option<u64>,
    /// The number of threads; all cores if unset.
    pub threads: Option<NonZeroUsize>,
    /// A file for the best program, which is saved whenever it improves.
    pub out: Option<Output>,
}

/// A finished optimization.
#[derive(Debug)]
pub struct Optimized {
    /// What was asked.
    pub request: Optimization,
    /// The best scheme, with its program.
    pub best: Proven,
    /// Why the search ended.
    pub stop: StopReason,
    /// The time and work that it took.
    pub progress: Progress,
    /// Where the result is, if [`Optimization::out`] was set.
    pub saved: Option<Saved>,
    /// Why it could not be saved.
    pub failure: Option<Error>,
}

/// The proven scheme of a solution, for the commands that need one.
pub(crate) fn exact(solution: Solution) -> Result<Proven, Error> {
    match solution {
        Solution::Exact(proven) => Ok(proven),
        Solution::Approximate(_) => Err(Error::Request(
            "the scheme is approximate, and programs are made from proven schemes only".into(),
        )),
    }
}

impl Optimization {
    /// The fewest operations at the scheme's rank, with the operand that it has fixed.
    pub fn new(scheme: Proven) -> Self {
        let costs = Costs { fixed: Operand::fixed_in(&scheme), ..Costs::default() };
        Self {
            scheme,
            aim: Aim { costs, accuracy: false },
            freedom: Freedom::Scheme,
            may_halve: false,
            time: None,
            steps: None,
            seed: None,
            threads: None,
            out: None,
        }
    }

    /// Sets the prices and the fixed operand that are given. One that the scheme has fixed stays so.
    pub fn at_costs(mut self, costs: Option<Costs>, fixed: Option<Operand>) -> Self {
        let fixed = fixed.or(costs.and_then(|costs| costs.fixed)).or(self.aim.costs.fixed);
        self.aim.costs = Costs { fixed, ..costs.unwrap_or(self.aim.costs) };
        self
    }

    /// Searches, with nobody listening.
    pub fn optimize(self) -> Result<Optimized, Error> {
        self.run(&Cancel::default(), |_, _, _| {})
    }

    /// Checks the request, and draws its seed and counts its threads if they are unset.
    pub fn settled(self) -> Result<Self, Error> {
        let refuse = |reason: &str| Err(Error::Request(reason.into()));
        if self.aim.accuracy && self.freedom == Freedom::Program {
            return refuse("the growth factor is the scheme's, so it cannot fall if that is kept");
        }
        if self.aim.accuracy && matches!(self.scheme.ring(), Ring::Gf(_)) {
            return refuse("a scheme over a finite field has no rounding errors to reduce");
        }
        if self.may_halve && !self.aim.accuracy {
            return refuse("halves are brought in for accuracy only");
        }
        self.out.as_ref().map(Output::for_scheme).transpose()?;
        let (seed, threads) = seed_and_threads(self.seed, self.threads)?;
        Ok(Self { seed: Some(seed), threads: Some(threads), ..self })
    }

    /// Searches until a budget or `cancel` ends it. After each round, `listener` hears the progress,
    /// the best scheme, and whether that is new.
    pub fn run(
        self,
        cancel: &Cancel,
        mut listener: impl FnMut(&Progress, &Proven, bool) + Send,
    ) -> Result<Optimized, Error> {
        let request = self.settled()?;
        let out = request.out.as_ref().map(Output::for_scheme).transpose()?;
        let mut out = out.map(|out| out.judging_by(Some(request.aim)));
        let provenance = request.provenance();
        let mut save = |best: &Proven| {
            let out = out.as_mut();
            out.map(|out| out.save(&Solution::Exact(best.clone()), false, &provenance)).transpose()
        };
        let may_stall = request.time.is_none() && request.steps.is_none();
        let optimized = request.run_until(may_stall, cancel, |progress, best, improved| {
            // A failure does not end the search. If it lasts, the last save reports it.
            let _ = improved.then(|| save(best));
            listener(progress, best, improved);
        })?;
        Ok(match save(&optimized.best) {
            Ok(saved) => Optimized { saved, ..optimized },
            Err(error) => Optimized { failure: Some(error), ..optimized },
        })
    }

    /// The search itself, for a request that [`Optimization::settled`] would pass. It saves nothing.
    pub(crate) fn run_until(
        self,
        may_stall: bool,
        cancel: &Cancel,
        mut listener: impl FnMut(&Progress, &Proven, bool) + Send,
    ) -> Result<Optimized, Error> {
        let (seed, threads) = seed_and_threads(self.seed, self.threads)?;
        let time = self.time.unwrap_or(OPTIMIZING_TIME);
        let patience = may_stall.then(|| PATIENCE * (self.scheme.rank() as u64 + 1).pow(2));
        let runner = |time, steps| {
            let budget = Budget { time: Some(time), steps, patience };
            Runner::new(budget, threads, cancel.clone()).map_err(Error::Threads)
        };

        let (mut scheme, mut freedom) = (self.scheme.clone(), self.freedom);
        let mut earlier = Progress::default();
        if self.aim.accuracy {
            let mut steadiest = Steadiest::new(scheme, self.may_halve);
            let mut search = steadiest.search(Seed(seed).child(1), threads.get());
            let runner = runner(time / 2, self.steps.map(|steps| steps / 2))?;
            let summary = runner.run(&mut search, &mut steadiest, |event| {
                listener(event.progress, event.goal.best(), event.improved);
            });
            (scheme, freedom, earlier) =
                (steadiest.best().clone(), Freedom::Program, summary.progress);
        }
        let plan = Plan::new(scheme, self.aim.costs, freedom);
        let (mut search, mut cheapest) =
            (plan.search(Seed(seed), threads.get()), Cheapest::new(&plan));
        let steps = self.steps.map(|steps| steps.saturating_sub(earlier.work.steps));
        let summary = runner(time.saturating_sub(earlier.elapsed), steps)?.run(
            &mut search,
            &mut cheapest,
            |event| {
                listener(&after(&earlier, event.progress), event.goal.best(), event.improved);
            },
        );
        let (best, progress) = (cheapest.best().clone(), after(&earlier, &summary.progress));
        Ok(Optimized {
            request: self,
            best,
            stop: summary.stop,
            progress,
            saved: None,
            failure: None,
        })
    }

    /// The keys of a scheme file that say how its program came about.
    fn provenance(&self) -> Map<String, Value> {
        provenance([
            ("method", json!(if self.aim.accuracy { "optimize for accuracy" } else { "optimize" })),
            ("costs", json!(self.aim.costs)),
            ("seed", json!(self.seed)),
            ("threads", json!(self.threads)),
        ])
    }
}

/// The progress of a stage, counted on from that of the stages before it.
pub(crate) fn after(earlier: &Progress, stage: &Progress) -> Progress {
    let mut total = earlier.clone();
    total.elapsed += stage.elapsed;
    total.work.add(&stage.work);
    total
}

impl Optimized {
    /// The counts of the program that the scheme came with.
    fn counts_before(&self) -> Counts {
        Counts::of(&self.request.scheme, self.request.aim.costs.fixed)
    }

    /// The result, ready to be saved or converted.
    pub fn checked(&self) -> Checked {
        let (provenance, aim) = (self.request.provenance(), Some(self.request.aim));
        Checked { provenance, aim, ..Solution::Exact(self.best.clone()).into() }
    }

    /// The program as formulas, after comments that set it beside schoolbook.
    pub fn describe(&self) -> String {
        describe_program(&self.best, self.request.aim.prices())
    }

    /// A sentence on what was gained.
    pub fn conclusion(&self) -> String {
        let (before, now) =
            (self.counts_before(), Counts::of(&self.best, self.request.aim.costs.fixed));
        format!(
            "additions {} -> {}, constants {} -> {}, in {:.3} s{}",
            before.additions,
            now.additions,
            before.scalings,
            now.scalings,
            self.progress.elapsed.as_secs_f64(),
            if self.stop == StopReason::Cancelled { "; interrupted" } else { "" }
        )
    }

    /// The outcome as one JSON object.
    pub fn to_json(&self) -> Value {
        let mut object = json!({
            "problem": problem_value(self.best.problem()),
            "rank": self.best.rank(),
            "ring": self.best.ring(),
            "holds": self.best.holds().to_string(),
            "additions_before": self.counts_before().additions,
            "scalings_before": self.counts_before().scalings,
            "seed": self.request.seed,
            "threads": self.request.threads,
            "seconds": self.progress.elapsed.as_secs_f64(),
            "steps": self.progress.work.steps,
            "counts": self.progress.work.counts,
        });
        add_figures(&mut object, &self.best, Some(&self.request.aim.costs));
        object
    }
}

/// Adds a program's counts, its rounding errors and schoolbook's counts to a JSON object.
pub(crate) fn add_figures(object: &mut Value, proven: &Proven, costs: Option<&Costs>) {
    let figures = |counts: Counts| {
        let mut figures = json!(counts);
        if let Some(costs) = costs {
            figures["cost"] = json!(costs.total(&counts));
        }
        figures
    };
    if let Value::Object(own) = figures(Counts::of(proven, Operand::fixed_in(proven))) {
        own.into_iter().for_each(|(key, value)| object[key] = value);
    }
    object["schoolbook"] = figures(Counts::schoolbook(proven, &costs.copied().unwrap_or_default()));
    object["accuracy"] = json!(Accuracy::measure(proven));
}
