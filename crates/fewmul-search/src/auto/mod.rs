//! The default method: it constructs what it can, and shares its rounds among searches for the
//! problem and for the parts of a better construction.

mod arm;
mod weights;

use std::iter::successors;

use fewmul_core::{Problem, Ring, Scheme, Solution, limits, records};
use fewmul_driver::settings::Overrides;
use fewmul_driver::{Executor, Report, Search, Seed, Snapshot, SnapshotError};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use self::arm::{Arm, Basis, Orders};
use crate::construct::{self, Built, Library};
use crate::{BoxedSearch, Find, Method, Task, TaskError, textbook};

pub fn start(task: &Task) -> Result<BoxedSearch, TaskError> {
    if task.problem.schoolbook_rank() > limits::RANK {
        let reason = format!("auto takes problems of up to {} schoolbook products", limits::RANK);
        return Err(TaskError::Unsupported(reason));
    }
    let (subjects, on_device) = (Vec::new(), methods_on_device(task)?);
    Ok(Box::new(Auto {
        task: task.clone(),
        subjects,
        chain: 0,
        on_device,
        state: State::default(),
    }))
}

/// Those of the main methods that fit the task's device. A device that takes none is an error.
fn methods_on_device(task: &Task) -> Result<Vec<Method>, TaskError> {
    if task.device.is_none() {
        return Ok(Vec::new());
    }
    let task = Task { rank: Some(task.goal().max(1)), ..task.clone() };
    let fit = |method| crate::start(method, None, &task).map(|_| method);
    match [Method::Flip, Method::Genetic].map(fit) {
        [Err(refusal), Err(_)] => Err(refusal),
        fits => Ok(fits.into_iter().flatten().collect()),
    }
}

struct Auto {
    task: Task,
    /// The problem, ever narrower ones, and then its parts, each with the rank at which it is done.
    subjects: Vec<(Problem, usize)>,
    /// How many of those come before the parts.
    chain: usize,
    /// The methods that search for the problem itself on the device.
    on_device: Vec<Method>,
    state: State,
}

#[derive(Default, Serialize, Deserialize)]
struct State {
    /// The lowest rank reached for each subject.
    ranks: Vec<usize>,
    library: Library,
    arms: Vec<Arm>,
    /// Arms made so far, which numbers their seeds.
    arms_made: usize,
}

impl Auto {
    fn choose_subjects(&mut self) {
        let Task { problem, ring, .. } = &self.task;
        let chain = successors(Some(problem.clone()), construct::narrower).collect_vec();
        let mut parts = construct::parts(problem, *ring, self.task.goal());
        parts.retain(|part| !chain.contains(part));
        self.chain = chain.len();
        let subject = |(number, problem): (usize, Problem)| {
            let (rank, ring) = (self.task.rank.filter(|_| number == 0), self.ring_of(number));
            let goal = Task { problem: problem.clone(), rank, ring, ..self.task.clone() }.goal();
            (problem, goal)
        };
        self.subjects = chain.into_iter().chain(parts).enumerate().map(subject).collect();
    }

    /// The narrower problems are solved over Z, where flips and least squares can pass schemes to
    /// each other.
    fn ring_of(&self, subject: usize) -> Ring {
        if (1..self.chain).contains(&subject) { Ring::Z } else { self.task.ring }
    }

    fn open(&mut self, report: &mut Report<Find>) {
        self.choose_subjects();
        self.state.ranks =
            self.subjects.iter().map(|(problem, _)| problem.schoolbook_rank()).collect();
        self.state.ranks[0] = usize::MAX;
        for (subject, (problem, _)) in self.subjects.clone().iter().enumerate() {
            let ring = self.ring_of(subject);
            let share = if subject < self.chain {
                weights::direct(problem, ring)
            } else {
                weights::parts(&self.task.problem) / (self.subjects.len() - self.chain) as f64
            };
            let genetic = weights::genetic(problem, ring);
            let outsiders = [Method::Numeric, Method::Network]
                .map(|method| (method, genetic * weights::OUTSIDERS));
            let methods = [(Method::Flip, 1.0), (Method::Genetic, genetic)].into_iter();
            for (method, weight) in methods.chain(outsiders.into_iter().filter(|_| subject == 0)) {
                self.add_arm(Orders { subject, method, rank: None, start: None }, weight * share);
            }
        }
        self.construct(report);
        if let Some(built) = construct::fallback(&self.task.problem) {
            self.offer(&built, report);
        }
    }

    /// Lets a method continue from a scheme, in place of its last one of this basis.
    fn continue_from(
        &mut self,
        subject: usize,
        start: (Basis, Scheme),
        method: Method,
        weight: f64,
    ) {
        let is_outdated = |arm: &&mut Arm| {
            let basis = arm.orders.start.as_ref().map(|old| old.0);
            (arm.orders.subject, arm.orders.method, basis) == (subject, method, Some(start.0))
        };
        match self.state.arms.iter_mut().find(is_outdated) {
            Some(arm) => {
                arm.reset();
                arm.orders.start = Some(start);
            }
            None => {
                self.add_arm(Orders { subject, method, rank: None, start: Some(start) }, weight)
            }
        }
    }

    /// Lets the genetic method continue from the problem's best scheme, where that pays.
    fn descend_from(&mut self, start: (Basis, Scheme)) {
        if let Some(weight) = weights::descent_from_best(&self.task.problem, self.task.ring) {
            self.continue_from(0, start, Method::Genetic, weight);
        }
    }

    /// Acts on the progress of the arm with this seed.
    fn credit(&mut self, subject: usize, method: Method, seed: Seed) {
        let supplies = self.is_supplier(subject) && self.is_done(subject);
        let finder = self.state.arms.iter_mut().filter(|arm| arm.seed == seed);
        if supplies {
            let effort = weights::rest(&self.subjects[subject].0);
            finder.for_each(|arm| arm.rest(effort));
            self.extend(subject, method);
        } else {
            finder.for_each(Arm::reward);
        }
    }

    /// Passes a solved subject's new scheme on to the next wider one. Flips after an extension keep
    /// finding one family of schemes, which the genetic method extends further and they do not.
    fn extend(&mut self, narrower: usize, finder: Method) {
        let wider = narrower - 1;
        let Some(scheme) = construct::extended(&self.subjects[wider].0, &self.state.library) else {
            return;
        };
        let start = (Basis::Extension, scheme);
        if finder != Method::Flip || narrower + 1 == self.chain {
            self.continue_from(wider, start.clone(), Method::Flip, weights::FLIP_EXTENSION);
        }
        self.continue_from(wider, start, Method::Genetic, weights::GENETIC_EXTENSION);
    }

    /// Whether a subject is searched on after it is done, for the sake of a wider one.
    fn is_supplier(&self, subject: usize) -> bool {
        (1..self.chain).contains(&subject) && !self.is_done(0)
    }

    fn is_done(&self, subject: usize) -> bool {
        self.state.ranks[subject] <= self.subjects[subject].1
    }

    fn add_arm(&mut self, orders: Orders, weight: f64) {
        self.state.arms_made += 1;
        self.state.arms.push(Arm::new(orders, weight, self.task.seed.child(self.state.arms_made)));
    }

    /// Reports the best construction if it is the best so far, and lets searches continue from it.
    fn construct(&mut self, report: &mut Report<Find>) {
        let Task { problem, ring, .. } = &self.task;
        let built = construct::best(problem, *ring, &self.state.library);
        let rank = built.scheme.rank();
        report.work.effort += 1000 * built.scheme.coefficients().count() as u64;
        if rank >= self.state.ranks[0] || !self.offer(&built, report) {
            return;
        }
        let is_new_ground = rank < problem.schoolbook_rank();
        self.state.ranks[0] = rank;
        if is_new_ground {
            let weight = weights::parts(problem).min(1.0);
            let start = (Basis::Construction, built.scheme);
            self.continue_from(0, start.clone(), Method::Flip, weight);
            self.descend_from(start);
        }
    }

    /// Reports a construction, and says whether it is exact.
    fn offer(&self, built: &Built, report: &mut Report<Find>) -> bool {
        let Task { problem, ring, rank, .. } = &self.task;
        let Some(proven) = textbook::prove(problem, *ring, &built.scheme) else { return false };
        // In floating point an approximation of the rank asked for is worth more than this.
        if *ring != Ring::R || rank.is_none_or(|wanted| proven.rank() <= wanted) {
            report.finds.push(Find::new(Solution::Exact(proven), &built.origin));
        }
        true
    }

    /// The task that an arm's orders stand for.
    fn task(&self, orders: &Orders) -> Task {
        let problem = self.subjects[orders.subject].0.clone();
        let is_extension = matches!(orders.start, Some((Basis::Extension, _)));
        let ring = if is_extension { Ring::Z } else { self.ring_of(orders.subject) };
        let starts = match &orders.start {
            Some((_, scheme)) => textbook::prove(&problem, ring, scheme).into_iter().collect(),
            None if orders.subject == 0 => self.task.starts.clone(),
            None => Vec::new(),
        };
        let is_on_device = orders.subject == 0 && self.on_device.contains(&orders.method);
        let device = self.task.device.clone().filter(|_| is_on_device);
        // The flip method's own extensions would only repeat the work of the narrower subjects.
        let is_plain = is_extension && orders.method == Method::Flip;
        let overrides = Overrides::parse(is_plain.then_some("plain=true")).unwrap_or_default();
        Task { problem, ring, rank: orders.rank, starts, device, overrides, ..self.task.clone() }
    }

    /// The rank for an arm to search at. Flips go down by themselves; the others aim at the goal
    /// if it is known to be reachable or was asked for, and else one below the best so far. On the
    /// way to a matrix's best known rank they take that of integer schemes, which is far easier.
    fn aim(&self, Orders { subject, method, .. }: &Orders) -> usize {
        let (problem, goal) = &self.subjects[*subject];
        let reached = self.state.ranks[*subject];
        let known = |ring| records::best_known(problem, ring).map(|record| record.rank);
        if self.task.rank.is_some() || *method == Method::Flip {
            *goal
        } else if known(self.task.ring).is_some() {
            let integer = problem.matrix_shape().and_then(|_| known(Ring::Z));
            integer.filter(|&rank| rank < reached).unwrap_or(*goal)
        } else {
            reached.saturating_sub(1)
        }
    }

    /// Takes in an arm's finds, and says whether they lowered its subject's rank or renewed its scheme.
    fn collect(&mut self, subject: usize, report: &mut Report<Find>) -> bool {
        let ring = self.ring_of(subject);
        // An extension is over Z, whatever ring was asked for.
        for find in report.finds.iter_mut().filter(|_| ring != Ring::Z) {
            if let Solution::Exact(proven) = &mut find.solution
                && proven.ring() == Ring::Z
                && let Some(own) = textbook::prove(proven.problem(), ring, proven.scheme())
            {
                *proven = own;
            }
        }
        let counts = |find: &&Find| {
            find.solution.answers(ring)
                && (subject == 0 || matches!(find.solution, Solution::Exact(_)))
        };
        let lowest = report
            .finds
            .iter()
            .filter(counts)
            .map(|find| &find.solution)
            .min_by_key(|found| found.rank());
        let is_renewed = self.is_supplier(subject) && self.is_done(subject);
        let bar = self.state.ranks[subject].saturating_add(is_renewed.into());
        let lowest = lowest.filter(|lowest| lowest.rank() < bar).cloned();
        if subject > 0 {
            report.finds.clear();
        } else if ring == Ring::R
            && let Some(wanted) = self.task.rank
        {
            report.finds.retain(|find| find.solution.rank() <= wanted);
        }
        let Some(lowest) = lowest else { return false };
        self.state.ranks[subject] = lowest.rank();
        let Solution::Exact(proven) = lowest else { return true };
        if subject > 0 {
            self.state.library.insert(proven.problem().to_string(), proven.scheme().clone());
            self.construct(report);
        } else {
            self.descend_from((Basis::Search, proven.scheme().clone()));
        }
        true
    }

    /// Drops the arms whose subject is done, and re-aims those whose rank has been reached.
    fn tidy_arms(&mut self) {
        let mut arms = std::mem::take(&mut self.state.arms);
        arms.retain(|arm| {
            !self.is_done(arm.orders.subject) || self.is_supplier(arm.orders.subject)
        });
        for arm in arms.iter_mut().filter(|arm| !self.is_done(arm.orders.subject)) {
            if arm.orders.rank.is_some_and(|rank| rank >= self.state.ranks[arm.orders.subject]) {
                arm.reset();
            }
        }
        self.state.arms = arms;
    }
}

impl Search for Auto {
    type Find = Find;

    fn round(&mut self, executor: &Executor, effort: u64) -> Report<Find> {
        let mut report = Report::default();
        let arms = &self.state.arms;
        if self.subjects.is_empty() {
            self.open(&mut report);
        } else if let Some(next) =
            (0..arms.len()).min_by(|&a, &b| arms[a].debt().total_cmp(&arms[b].debt()))
        {
            let mut arm = self.state.arms.remove(next);
            if arm.orders.rank.is_none() {
                arm.orders.rank = Some(self.aim(&arm.orders));
            }
            // A method that cannot take this subject simply has no arm from now on.
            if arm.engage(|orders| self.task(orders)).is_ok() {
                report = arm.round(executor, effort);
                let (subject, method, number) = (arm.orders.subject, arm.orders.method, arm.seed);
                if !arm.is_exhausted() {
                    self.state.arms.insert(next, arm);
                }
                if self.collect(subject, &mut report) {
                    self.credit(subject, method, number);
                }
            }
        }
        self.tidy_arms();
        // The methods' own steps do not compare.
        report.work.steps = report.work.effort.div_ceil(1000);
        report
    }

    fn is_exhausted(&self) -> bool {
        self.state.arms.is_empty()
    }

    fn save(&self) -> Snapshot {
        Snapshot::of(&(&self.state, self.state.arms.iter().map(Arm::save).collect::<Vec<_>>()))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        let (mut state, searches): (State, Vec<Option<Snapshot>>) = snapshot.state()?;
        self.choose_subjects();
        if state.ranks.len() != self.subjects.len() {
            return Err(SnapshotError("it has other parts".to_owned()));
        }
        for (arm, saved) in state.arms.iter_mut().zip(searches) {
            if let Some(saved) = saved {
                let search = arm.engage(|orders| self.task(orders));
                search.map_err(|error| SnapshotError(error.to_string()))?.restore(&saved)?;
            }
        }
        self.state = state;
        Ok(())
    }
}
