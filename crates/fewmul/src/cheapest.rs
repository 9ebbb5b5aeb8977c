//! `find` with costs: searches supply schemes of several ranks, and the minimiser prices them.

use std::collections::BTreeMap;
use std::time::Duration;

use fewmul_code::minimise::Freedom;
use fewmul_code::{Costs, Operand};
use fewmul_core::{Form, Problem, Proven, Ring, Scheme, Solution, prove};
use fewmul_driver::{Cancel, Progress, StopReason};
use fewmul_search::Find;
use itertools::Itertools;

use crate::describe::{describe, describe_program};
use crate::destination::Destination;
use crate::optimize::{after, exact};
use crate::run_directory::CHEAPEST;
use crate::{Aim, DEFAULT_TIME, Error, Optimization, Outcome, Prepared, Request, Update};

/// What a search for schemes, or the pricing of one, takes at most if no time was set.
const STAGE_TIME: Duration = Duration::from_secs(4);
/// The most schemes that are priced besides schoolbook: those of the lowest ranks.
const CONTESTANTS: usize = 6;

type Listener<'a> = &'a mut (dyn FnMut(Update<'_>) + Send);

struct Contest<'a> {
    request: &'a Request,
    aim: Aim,
    cancel: &'a Cancel,
    listener: Listener<'a>,
    progress: Progress,
    stop: StopReason,
    best: Option<Find>,
}

impl Request {
    /// What the result's program is judged by, if it is to have one.
    pub(crate) fn aim(&self) -> Option<Aim> {
        let costs = Costs { fixed: self.fixed, ..self.costs.unwrap_or_default() };
        (self.costs.is_some() || self.fixed.is_some()).then_some(Aim { costs, accuracy: false })
    }

    /// Whether every rank competes, and not only the lowest or the one asked for.
    fn is_open(&self) -> bool {
        self.costs.is_some() && self.rank.is_none()
    }
}

impl Outcome {
    /// The best scheme, if it has a program.
    pub(crate) fn priced(&self) -> Option<&Proven> {
        match &self.best.as_ref()?.solution {
            Solution::Exact(proven) => proven.program().map(|_| proven),
            Solution::Approximate(_) => None,
        }
    }

    /// The best result as formulas, after comments that say what it is and how it compares.
    pub fn describe(&self) -> Option<String> {
        let Some(proven) = self.priced() else {
            return Some(describe(&self.best.as_ref()?.solution));
        };
        let text = describe_program(proven, self.request.costs.as_ref());
        let is_schoolbook = proven.rank() >= proven.problem().schoolbook_rank();
        let verdict =
            "# At these costs schoolbook is the cheapest: nothing found saves by fewer products.\n";
        Some(if is_schoolbook && self.request.is_open() {
            verdict.to_owned() + &text
        } else {
            text
        })
    }
}

/// Carries out a request that has an aim. Its own search comes first.
pub(crate) fn run(
    request: Request,
    aim: Aim,
    own: Prepared,
    cancel: &Cancel,
    listener: Listener<'_>,
) -> Result<Outcome, Error> {
    let path = request.run.as_ref().map(|folder| folder.join(CHEAPEST));
    let mut kept =
        path.as_deref().map(Destination::new).transpose()?.map(|file| file.judging_by(Some(aim)));
    let mut failure = None;
    let listener = &mut |update: Update<'_>| {
        if let (true, Some(best), Some(file)) = (update.improved, update.best, &mut kept)
            && matches!(&best.solution, Solution::Exact(proven) if proven.program().is_some())
        {
            failure = file.save(&best.solution, false, &request.provenance(best)).err();
        }
        listener(update);
    };
    let mut contest = Contest {
        request: &request,
        aim,
        cancel,
        listener,
        progress: Progress::default(),
        stop: StopReason::Stalled,
        best: None,
    };
    let (mut outcome, mut field) = contest.search(own)?;
    if request.is_open() {
        // Fractions and large residues buy a lower rank with constants that may not pay.
        let has_more_than_signs = ![Ring::Z, Ring::GF2, Ring::GF3].contains(&request.ring);
        if has_more_than_signs && request.problem.is_defined_over(Ring::Z) {
            let plain = Request { run: None, out: None, ..request.clone() };
            let whole = Request { ring: Ring::Z, starts: Vec::new(), start: None, ..plain };
            field.extend(contest.search(whole.prepare()?)?.1);
        }
        field.sort_by_key(|find| find.solution.rank());
        field.truncate(CONTESTANTS);
        let direct = [
            Some(Scheme::schoolbook(&request.problem)),
            request.fixed.map(|fixed| by_matrix(&request.problem, fixed)),
        ];
        field.splice(
            ..0,
            direct.iter().flatten().filter_map(|scheme| contest.entrant(scheme, "schoolbook")),
        );
    } else {
        field = outcome.best.iter().filter(|_| outcome.is_success()).cloned().collect();
    }
    // The final gets as much time and as many steps as all the heats together.
    for (heat, find) in field.iter().enumerate().filter(|_| field.len() > 1) {
        contest.price(find, 2 * field.len() - heat)?;
    }
    if let Some(winner) = contest.best.clone().or(field.pop()) {
        contest.price(&winner, 1)?;
        (outcome.best, outcome.stop) = (contest.best, contest.stop);
    }
    let progress = contest.progress;
    Ok(Outcome { progress, failure: outcome.failure.or(failure), ..outcome })
}

/// The direct formula as a matrix times a vector, where the fixed operand makes the matrix.
fn by_matrix(problem: &Problem, fixed: Operand) -> Scheme {
    let (free, known) = (1 - fixed.mode(), fixed.mode());
    let terms = problem.terms().iter().sorted_by_key(|term| (term.index[free], term.index[2]));
    let cells = terms.chunk_by(|term| (term.index[free], term.index[2]));
    let products = cells.into_iter().map(|((entry, output), terms)| {
        let mut product = [Form::unit(entry), Form::unit(entry), Form::unit(output)];
        product[known] = terms.map(|term| (term.index[known], term.coefficient.clone())).collect();
        product
    });
    products.collect()
}

impl Contest<'_> {
    /// One of `parts` equal shares of the time and of the steps that are left.
    fn share(&self, parts: usize) -> (Duration, Option<u64>) {
        let left = self.request.time.unwrap_or(DEFAULT_TIME).saturating_sub(self.progress.elapsed);
        let steps = self.request.steps.map(|steps| steps.saturating_sub(self.progress.work.steps));
        let is_capped = self.request.time.is_none() && steps.is_none();
        let time = left / parts as u32;
        (
            if is_capped { time.min(STAGE_TIME) } else { time },
            steps.map(|steps| steps / parts as u64),
        )
    }

    /// A scheme in the request's own ring.
    fn entrant(&self, scheme: &Scheme, origin: &str) -> Option<Find> {
        let Request { problem, ring, .. } = self.request;
        let proven = prove(problem, *ring, scheme.tidied(*ring)?).ok()?;
        Some(Find::new(Solution::Exact(proven), origin))
    }

    /// Runs a search, and gives a scheme for each rank that it passed through.
    fn search(&mut self, prepared: Prepared) -> Result<(Outcome, Vec<Find>), Error> {
        let (time, steps) = match self.share(4) {
            (time, steps) if self.request.is_open() => (Some(time), steps),
            // The rank comes first, and what is left of the budget is for the program.
            _ => (
                self.request.time.map(|time| time / 4 * 3),
                self.request.steps.map(|steps| steps / 4 * 3),
            ),
        };
        let mut passed = BTreeMap::new();
        let entry = |find: &Find| (find.solution.rank(), find.clone());
        let outcome = prepared.search(time, steps, self.cancel, &mut |update| {
            passed.extend(update.best.filter(|_| update.improved).map(entry));
            // A scheme must not be saved as the result before it is known to be the cheapest.
            let best = update.best.filter(|_| !self.request.is_open());
            let improved = update.improved && best.is_some();
            let progress = &after(&self.progress, update.progress);
            (self.listener)(Update { progress, best, improved, ..update });
        })?;
        self.progress = after(&self.progress, &outcome.progress);
        // A resumed search may have nothing left to pass through.
        passed.extend(outcome.best.as_ref().map(entry));
        let shorter = passed.range(..self.request.problem.schoolbook_rank());
        let field = shorter.filter_map(|(_, find)| match &find.solution {
            // Fractions that serve a prime field would turn into residues there.
            exact if exact.ring() == Ring::Q && exact.answers(self.request.ring) => {
                Some(find.clone())
            }
            Solution::Exact(proven) => self.entrant(proven.scheme(), &find.origin),
            Solution::Approximate(_) => None,
        });
        Ok((outcome, field.collect()))
    }

    /// Minimises a scheme with one of `parts` shares of what is left, and keeps it if it is best.
    fn price(&mut self, find: &Find, parts: usize) -> Result<(), Error> {
        let is_late = self.request.time.is_some_and(|time| self.progress.elapsed >= time);
        if self.best.is_some() && (is_late || self.cancel.is_cancelled()) {
            return Ok(());
        }
        let (time, steps) = self.share(parts);
        let optimization = Optimization {
            aim: self.aim,
            freedom: if self.request.is_open() { Freedom::Rank } else { Freedom::Scheme },
            // A search that used up the default time still leaves some for the program.
            time: Some(if self.request.time.is_none() { time.max(STAGE_TIME / 8) } else { time }),
            steps,
            seed: self.request.seed.map(|seed| seed.wrapping_add(parts as u64)),
            threads: self.request.threads,
            ..Optimization::new(exact(find.solution.clone())?)
        };
        let (may_stall, mut is_first) = (self.request.time.is_none() && steps.is_none(), true);
        let optimized =
            optimization.run_until(may_stall, self.cancel, |progress, proven, improved| {
                let is_new = std::mem::take(&mut is_first) || improved;
                let improved = is_new
                    && match self.best.as_ref().map(|best| &best.solution) {
                        Some(Solution::Exact(best)) => self.aim.prefers(proven, best),
                        _ => true,
                    };
                if improved {
                    let is_moved = proven.rank() != find.solution.rank()
                        && !find.origin.starts_with("flips from");
                    let origin = if is_moved {
                        format!("flips from {}", find.origin)
                    } else {
                        find.origin.clone()
                    };
                    self.best = Some(Find::new(Solution::Exact(proven.clone()), origin));
                }
                let progress = &after(&self.progress, progress);
                (self.listener)(Update {
                    progress,
                    best: self.best.as_ref(),
                    improved,
                    modular: None,
                });
            })?;
        (self.progress, self.stop) = (after(&self.progress, &optimized.progress), optimized.stop);
        Ok(())
    }
}
