//! Asking for a scheme.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use fewmul_code::{Costs, Operand};
use fewmul_core::{Problem, Proven, Ring, Solution, bounds, limits, records};
use fewmul_driver::settings::Overrides;
use fewmul_driver::{Budget, Cancel, Goal, Journal, Link, Place, Progress, Runner, Seed};
use fewmul_search::{BoxedSearch, Find, Method, Task, TaskError, device};

use crate::describe::{reached, work_done};
use crate::folder::Manifest;
use crate::keeper::Keeper;
use crate::run_directory::{RunDirectory, RunSettings};
use crate::saving::OutFiles;
use crate::{Device, Error, Outcome, Output, cheapest, load};

/// The time that a search gets unless the request says otherwise.
pub const DEFAULT_TIME: Duration = Duration::from_secs(60);
/// Effort per thread without a lower rank after which an open-ended search has stalled.
const PATIENCE: u64 = 10_000_000_000;
/// The same when a lower rank is known to exist.
const PATIENCE_FOR_A_RECORD: u64 = 40_000_000_000;
const THREAD_LIMIT: usize = 4096;

/// What to search for, and how.
#[derive(Clone, Debug)]
pub struct Request {
    /// The map to compute.
    pub problem: Problem,
    /// The most products allowed. Without it, the search goes as low as it can.
    pub rank: Option<usize>,
    /// Where the coefficients must lie.
    pub ring: Ring,
    /// Schemes for the problem to continue from.
    pub starts: Vec<Proven>,
    /// A file with more of them.
    pub start: Option<Start>,
    /// Prices. With them and no rank, the result is the cheapest program among all ranks.
    pub costs: Option<Costs>,
    /// An operand that is known beforehand. The result then has a program that exploits it.
    pub fixed: Option<Operand>,
    /// How to search.
    pub method: Method,
    /// A variant of the method.
    pub preset: Option<String>,
    /// The method's settings, each as `KEY=VALUE`.
    pub settings: Vec<String>,
    /// The time allowed; [`DEFAULT_TIME`] if unset.
    pub time: Option<Duration>,
    /// The steps allowed, in the method's unit.
    pub steps: Option<u64>,
    /// The seed; drawn at random if unset.
    pub seed: Option<u64>,
    /// The number of threads; all cores if unset.
    pub threads: Option<NonZeroUsize>,
    /// The hardware to search on.
    pub device: Device,
    /// A directory that keeps the run's checkpoints, schemes and history, and resumes it.
    pub run: Option<PathBuf>,
    /// A file for the best result, which is saved whenever it improves.
    pub out: Option<Output>,
}

/// A file of schemes to continue from, or to lift to the ring.
#[derive(Clone, Debug)]
pub struct Start {
    /// The file.
    pub file: PathBuf,
    /// The one scheme to take: its name in an archive, or else its number, from 0.
    pub member: Option<String>,
}

/// A request that has passed every check, with its seed and threads settled.
pub struct Prepared {
    request: Request,
    seed: u64,
    threads: NonZeroUsize,
    search: BoxedSearch,
    device: Option<Arc<dyn device::Device>>,
    keeper: Keeper,
    directory: Option<RunDirectory>,
    out: Option<OutFiles>,
    journal: Option<Journal>,
    link: Option<Link>,
}

/// What a listener hears as the search goes on. It displays as a line of progress.
#[derive(Debug)]
pub struct Update<'a> {
    /// Time and work so far.
    pub progress: &'a Progress,
    /// The best result so far.
    pub best: Option<&'a Find>,
    /// Whether that result is new.
    pub improved: bool,
    /// See [`Outcome::modular`].
    pub modular: Option<&'a Find>,
}

impl Request {
    /// The lowest rank over Z, with every default.
    pub fn new(problem: Problem) -> Self {
        Self {
            problem,
            rank: None,
            ring: Ring::Z,
            starts: Vec::new(),
            start: None,
            costs: None,
            fixed: None,
            method: Method::default(),
            preset: None,
            settings: Vec::new(),
            time: None,
            steps: None,
            seed: None,
            threads: None,
            device: Device::default(),
            run: None,
            out: None,
        }
    }

    /// Searches, with nobody listening.
    pub fn find(self) -> Result<Outcome, Error> {
        self.prepare()?.run(&Cancel::default(), |_| {})
    }

    /// Checks the request and builds its search, without starting it.
    pub fn prepare(self) -> Result<Prepared, Error> {
        self.prepare_in(None)
    }

    /// Like [`Request::prepare`], as one process of a cluster. Every process but the first must
    /// take its seed from [`Link::await_start`].
    pub fn prepare_in(mut self, link: Option<Link>) -> Result<Prepared, Error> {
        let place = link.as_ref().map_or(Place::ALONE, Link::place);
        let (problem, ring, rank) = (self.problem.clone(), self.ring, self.rank);
        if let Some(start) = &self.start {
            self.starts.extend(load::starts(start, &problem, ring)?);
            self.out = self.out.map(|out| out.sparing(&start.file));
        }
        self.check(place)?;
        let earlier = self.run.as_deref().map(RunSettings::read).transpose()?.flatten();
        let (seed, threads) =
            seed_and_threads(self.seed.or(earlier.map(|run| run.seed)), self.threads)?;
        (self.seed, self.threads) = (Some(seed), Some(threads));
        let overrides = Overrides::parse(&self.settings).map_err(TaskError::from)?;
        let device = self.device.open().map_err(TaskError::from)?;
        let task = Task {
            problem,
            ring,
            rank,
            starts: self.starts.clone(),
            seed: if place == Place::ALONE {
                Seed(seed)
            } else {
                Seed(seed).child(place.size).child(place.rank)
            },
            place,
            threads: threads.get(),
            device: device.clone(),
            overrides,
        };
        let mut search = fewmul_search::start(self.method, self.preset.as_deref(), &task)?;

        let (last_rank, problem) = (task.goal(), task.problem);
        if !problem.is_defined_over(ring) {
            return Err(Error::Request(format!(
                "{problem} has a fraction that {} lacks; use the ring q",
                ring.title()
            )));
        }
        if let Some(rank) = rank
            && let Some(bound) = bounds::lower_bound(&problem, ring).filter(|b| rank < b.rank)
        {
            return Err(Error::BelowBound { problem, rank, ring, bound });
        }

        let mut keeper = Keeper::new(problem, ring, last_rank);
        // In floating point an approximation of the rank asked for is worth more than a longer start.
        let counts =
            |start: &&Proven| ring != Ring::R || rank.is_none_or(|rank| start.rank() <= rank);
        for start in self.starts.iter().filter(counts) {
            keeper.offer(Find::new(Solution::Exact(start.clone()), "the given scheme"));
        }
        let mut out = None;
        if let Some(output) = self.out.as_ref().filter(|_| place.rank == 0) {
            self.run.iter().try_for_each(|run| RunSettings::make_room(run, &output.path))?;
            out = Some(OutFiles::new(output.for_scheme()?, &self));
        }
        let (mut directory, mut journal) = (None, None);
        if let Some(path) = &self.run {
            if place.rank == 0 {
                directory = Some(RunDirectory::open(path, &self, seed, threads)?);
            }
            journal = Some(Journal::open(path, place, search.as_mut(), &mut keeper)?);
        }
        if let Some(saved) = directory.as_ref().map(RunDirectory::best).transpose()?.flatten() {
            keeper.offer(saved);
        }
        link.iter().for_each(|link| link.announce_start(seed));
        Ok(Prepared {
            request: self,
            seed,
            threads,
            search,
            device,
            keeper,
            directory,
            out,
            journal,
            link,
        })
    }

    /// Refuses options that do not go together.
    fn check(&self, place: Place) -> Result<(), Error> {
        let refuse = |reason: &str| Err(Error::Request(reason.into()));
        if self.rank.is_some_and(|rank| !(1..=limits::RANK).contains(&rank)) {
            return refuse(&format!("the rank must be from 1 to {}", limits::RANK));
        }
        if self.starts.iter().any(|start| !start.problem().is_same_map(&self.problem)) {
            return refuse(&format!("the scheme to start from is not for {}", self.problem));
        }
        if !self.starts.is_empty()
            && (matches!(self.method, Method::Network | Method::Numeric) || self.preset.is_some())
        {
            return refuse("only auto, flip and genetic start from a scheme, and without a preset");
        }
        match self.aim() {
            Some(_) if self.ring == Ring::R => {
                refuse("costs and a fixed operand are for proven schemes; use the ring q")
            }
            Some(_) if place != Place::ALONE => refuse(
                "costs and a fixed operand are for one process; optimize the cluster's result",
            ),
            _ => Ok(()),
        }
    }

    fn patience(&self) -> u64 {
        records::best_known(&self.problem, self.ring).map_or(PATIENCE, |_| PATIENCE_FOR_A_RECORD)
    }

    /// Whether `find` is what was asked for.
    pub(crate) fn is_met_by(&self, find: &Find) -> bool {
        find.solution.answers(self.ring)
            && self.rank.is_none_or(|rank| find.solution.rank() <= rank)
    }
}

/// The seed, drawn if unset, and the number of threads, all cores if unset.
pub(crate) fn seed_and_threads(
    seed: Option<u64>,
    threads: Option<NonZeroUsize>,
) -> Result<(u64, NonZeroUsize), Error> {
    let all_cores = || std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
    let threads = threads.unwrap_or_else(all_cores);
    if threads.get() > THREAD_LIMIT {
        return Err(Error::Request(format!("the limit on threads is {THREAD_LIMIT}")));
    }
    // A drawn seed is short enough to retype, and to survive a reader that holds it as a float.
    Ok((seed.unwrap_or_else(|| rand::random::<u32>().into()), threads))
}

impl Prepared {
    /// The seed that the search will use.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The number of threads that the search will use.
    pub fn threads(&self) -> NonZeroUsize {
        self.threads
    }

    /// The name of the graphics card that the search will use, if any.
    pub fn card(&self) -> Option<&str> {
        self.device.as_deref().map(device::Device::name)
    }

    /// The steps that earlier invocations of this run have taken in this process.
    pub fn resumed_steps(&self) -> u64 {
        self.journal.as_ref().map_or(0, |journal| journal.resumed().work.steps)
    }

    /// Searches until the goal, a budget or `cancel` ends it. The best result is always kept.
    ///
    /// `listener` is called after each round of work, at most a tenth of a second apart on
    /// problems of usual size, and the search waits for it.
    pub fn run(
        mut self,
        cancel: &Cancel,
        mut listener: impl FnMut(Update<'_>) + Send,
    ) -> Result<Outcome, Error> {
        let (request, mut out) = (self.request.clone(), self.out.take());
        let listener = &mut |update: Update<'_>| {
            out.iter_mut().for_each(|out| out.update(&update));
            listener(update);
        };
        let mut outcome = match request.aim() {
            Some(aim) => cheapest::run(request, aim, self, cancel, listener),
            None => self.search(request.time, request.steps, cancel, listener),
        }?;
        out.into_iter().for_each(|out| out.finish(&mut outcome));
        Ok(outcome)
    }

    /// The search for a scheme alone, within this budget.
    pub(crate) fn search(
        mut self,
        time: Option<Duration>,
        steps: Option<u64>,
        cancel: &Cancel,
        listener: &mut (dyn FnMut(Update<'_>) + Send),
    ) -> Result<Outcome, Error> {
        let request = self.request;
        let open_ended = request.rank.is_none() && time.is_none();
        let budget = Budget {
            time: Some(time.unwrap_or(DEFAULT_TIME)),
            steps,
            patience: open_ended.then(|| request.patience() * self.threads.get() as u64),
        };
        let runner = Runner::new(budget, self.threads, cancel.clone()).map_err(Error::Threads)?;
        let (search, journal, link) =
            (self.search.as_mut(), self.journal.as_mut(), self.link.as_mut());
        let mut failure = None;
        let summary = runner.run_with(search, &mut self.keeper, journal, link, |event| {
            let update = Update {
                progress: event.progress,
                best: event.goal.best(),
                improved: event.improved,
                modular: event.goal.modular(),
            };
            if let Some(Err(error)) =
                self.directory.as_mut().map(|directory| directory.update(&update))
            {
                failure = Some(error);
                cancel.cancel();
            }
            if let Some(error) = self.device.as_ref().and_then(|device| device.failure()) {
                failure = Some(TaskError::from(error).into());
                cancel.cancel();
            }
            listener(update);
        });
        let best = self.keeper.best().cloned();
        let saved = self.directory.zip(best.as_ref()).map(|(directory, best)| directory.save(best));
        let failure = summary.failure.map(Error::from).or(failure).or(saved.and_then(Result::err));
        Ok(Outcome {
            modular: self.keeper.modular().cloned(),
            request,
            seed: self.seed,
            threads: self.threads,
            best,
            stop: summary.stop,
            progress: summary.progress,
            saved: None,
            modular_file: None,
            failure,
        })
    }
}

impl fmt::Display for Update<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", reached(self.best), work_done(self.progress))
    }
}
