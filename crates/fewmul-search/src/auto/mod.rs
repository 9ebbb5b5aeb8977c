//! The default method: it constructs what it can, and shares its rounds among searches for the
//! problem and for the parts of a better construction.

mod arm;

use fewmul_core::{Problem, Ring, Solution, limits};
use fewmul_driver::{Executor, Report, Search, Snapshot, SnapshotError};
use serde::{Deserialize, Serialize};

use self::arm::{Arm, Orders};
use crate::construct::{self, Library};
use crate::{BoxedSearch, Find, Method, Task, TaskError, textbook};

/// Up to this many schoolbook products, a direct search usually beats what parts can give.
const DIRECT_PRODUCTS: usize = 216;
/// Restarts and networks rarely beat the genetic method, so they get this share of its weight.
const OUTSIDER_SHARE: f64 = 1.0 / 32.0;

pub fn start(task: &Task) -> Result<BoxedSearch, TaskError> {
    if task.problem.schoolbook_rank() > limits::RANK {
        let reason = format!("auto takes problems of up to {} schoolbook products", limits::RANK);
        return Err(TaskError::Unsupported(reason));
    }
    let (subjects, on_device) = (Vec::new(), methods_on_device(task)?);
    Ok(Box::new(Auto { task: task.clone(), subjects, on_device, state: State::default() }))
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
    /// The problem and then its parts, each with the rank at which it is done.
    subjects: Vec<(Problem, usize)>,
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

/// How well the genetic method suits a problem, against 1 for flips.
fn genetic_weight(problem: &Problem, ring: Ring) -> f64 {
    let is_walkable = matches!(ring, Ring::GF2 | Ring::GF3);
    match (problem.matrix_shape(), problem.schoolbook_rank()) {
        _ if ring == Ring::R => 8.0,
        (Some(_), ..=60) if is_walkable => 0.3,
        (Some(_), ..=60) => 1.0,
        (Some(_), ..=100) if !is_walkable => 0.25,
        (Some(_), _) => 0.03,
        // Real solutions of these mostly need fractions, and walks are best where none are wanted.
        (None, _) if is_walkable => 0.03,
        (None, _) if ring == Ring::Z => 0.25,
        (None, _) => 1.0,
    }
}

impl Auto {
    fn choose_subjects(&mut self) {
        let Task { problem, ring, .. } = &self.task;
        let goal = self.task.goal();
        let part = |problem: Problem| {
            let goal = Task { problem: problem.clone(), rank: None, ..self.task.clone() }.goal();
            (problem, goal)
        };
        let parts = construct::parts(problem, *ring, goal).into_iter().map(part);
        self.subjects = [(problem.clone(), goal)].into_iter().chain(parts).collect();
    }

    fn open(&mut self, report: &mut Report<Find>) {
        self.choose_subjects();
        self.state.ranks =
            self.subjects.iter().map(|(problem, _)| problem.schoolbook_rank()).collect();
        self.state.ranks[0] = usize::MAX;
        for (subject, (problem, _)) in self.subjects.clone().iter().enumerate() {
            let share = if subject == 0 {
                1.0
            } else {
                self.construction_weight() / (self.subjects.len() - 1) as f64
            };
            let genetic = genetic_weight(problem, self.task.ring);
            let outsiders =
                [Method::Numeric, Method::Network].map(|method| (method, genetic * OUTSIDER_SHARE));
            let methods = [(Method::Flip, 1.0), (Method::Genetic, genetic)].into_iter();
            for (method, weight) in methods.chain(outsiders.into_iter().filter(|_| subject == 0)) {
                self.add_arm(Orders { subject, method, rank: None, start: None }, weight * share);
            }
        }
        self.construct(report);
    }

    /// The weight of all the parts together, and of improving a construction, against 1 for flips.
    fn construction_weight(&self) -> f64 {
        match (self.task.problem.matrix_shape(), self.task.problem.schoolbook_rank()) {
            (Some(_), ..=DIRECT_PRODUCTS) => 0.15,
            (None, ..=DIRECT_PRODUCTS) => 0.5,
            _ => 3.0,
        }
    }

    fn add_arm(&mut self, orders: Orders, weight: f64) {
        self.state.arms_made += 1;
        self.state.arms.push(Arm::new(orders, weight, self.task.seed.child(self.state.arms_made)));
    }

    /// Reports the best construction if it is the best so far, and lets a walk continue from it.
    fn construct(&mut self, report: &mut Report<Find>) {
        let Task { problem, ring, .. } = &self.task;
        let built = construct::best(problem, *ring, &self.state.library);
        let rank = built.scheme.rank();
        report.work.effort += 1000 * built.scheme.coefficients().count() as u64;
        if rank >= self.state.ranks[0] {
            return;
        }
        let Some(proven) = textbook::prove(problem, *ring, &built.scheme) else { return };
        let is_new_ground = rank < problem.schoolbook_rank();
        self.state.ranks[0] = rank;
        // In floating point an approximation of the rank asked for is worth more than this.
        if *ring != Ring::R || self.task.rank.is_none_or(|wanted| rank <= wanted) {
            report.finds.push(Find::new(Solution::Exact(proven), built.origin));
        }
        if is_new_ground {
            self.state.arms.retain(|arm| arm.orders.start.is_none());
            self.add_arm(
                Orders { subject: 0, method: Method::Flip, rank: None, start: Some(built.scheme) },
                self.construction_weight().min(1.0),
            );
        }
    }

    /// The task that an arm's orders stand for.
    fn task(&self, orders: &Orders) -> Task {
        let (problem, ring) = (self.subjects[orders.subject].0.clone(), self.task.ring);
        let starts = match &orders.start {
            Some(scheme) => textbook::prove(&problem, ring, scheme).into_iter().collect(),
            None if orders.subject == 0 => self.task.starts.clone(),
            None => Vec::new(),
        };
        let is_on_device = orders.subject == 0 && self.on_device.contains(&orders.method);
        let device = self.task.device.clone().filter(|_| is_on_device);
        Task { problem, rank: orders.rank, starts, device, ..self.task.clone() }
    }

    /// The rank for an arm to search at. Flips go down by themselves; the others aim at the goal
    /// if it is known to be reachable or was asked for, and else one below the best so far.
    fn aim(&self, Orders { subject, method, .. }: &Orders) -> usize {
        let (problem, goal) = &self.subjects[*subject];
        let is_set = self.task.rank.is_some()
            || fewmul_core::records::best_known(problem, self.task.ring).is_some();
        if is_set || *method == Method::Flip {
            *goal
        } else {
            self.state.ranks[*subject].saturating_sub(1)
        }
    }

    /// Takes in an arm's finds, and says whether they lowered its subject's rank.
    fn collect(&mut self, subject: usize, report: &mut Report<Find>) -> bool {
        let ring = self.task.ring;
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
        let lowest = lowest.filter(|lowest| lowest.rank() < self.state.ranks[subject]).cloned();
        if subject > 0 {
            report.finds.clear();
        } else if ring == Ring::R
            && let Some(wanted) = self.task.rank
        {
            report.finds.retain(|find| find.solution.rank() <= wanted);
        }
        let Some(lowest) = lowest else { return false };
        self.state.ranks[subject] = lowest.rank();
        if let (1.., Solution::Exact(proven)) = (subject, lowest) {
            self.state.library.insert(proven.problem().to_string(), proven.scheme().clone());
            self.construct(report);
        }
        true
    }

    /// Drops the arms whose subject is done, and re-aims those whose rank has been reached.
    fn tidy_arms(&mut self) {
        let State { arms, ranks, .. } = &mut self.state;
        arms.retain(|arm| ranks[arm.orders.subject] > self.subjects[arm.orders.subject].1);
        let passed =
            |arm: &&mut Arm| arm.orders.rank.is_some_and(|rank| rank >= ranks[arm.orders.subject]);
        arms.iter_mut().filter(passed).for_each(Arm::reset);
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
                let (subject, number) = (arm.orders.subject, arm.seed);
                if !arm.is_exhausted() {
                    self.state.arms.insert(next, arm);
                }
                if self.collect(subject, &mut report) {
                    self.state
                        .arms
                        .iter_mut()
                        .filter(|arm| arm.seed == number)
                        .for_each(Arm::reward);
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
