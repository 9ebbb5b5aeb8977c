//! The driver on a toy search, in which workers draw numbers and pass on the largest.

use std::num::NonZeroUsize;
use std::path::Path;

use fewmul_driver::{
    Budget, Cancel, Executor, Goal, Journal, Link, Place, Report, Rng, Runner, Search, Seed,
    Snapshot, StopReason, Summary, Team, Worker,
};
use rand::RngExt;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize)]
struct Drawer {
    rng: Rng,
    largest: u64,
}

impl Worker for Drawer {
    type Shared = ();
    type Workspace = ();
    type Offer = u64;
    type Find = u64;

    fn workspace((): &()) {}

    fn advance(&mut self, (): &(), (): &mut (), _: &Executor, effort: u64) -> Report<u64> {
        let mut report = Report::default();
        (report.work.steps, report.work.effort) = (effort / 10_000, effort);
        let draws = (0..report.work.steps).map(|_| self.rng.random_range(0..1_000_000));
        self.largest = draws.fold(self.largest, u64::max);
        report.finds.push(self.largest);
        report
    }

    fn offer(&mut self, (): &()) -> Option<u64> {
        Some(self.largest)
    }

    fn accept(&mut self, (): &(), offer: u64) {
        self.largest = self.largest.max(offer);
    }
}

struct Largest {
    best: u64,
    enough: u64,
}

impl Goal<u64> for Largest {
    fn offer(&mut self, find: u64) -> bool {
        let better = find > self.best;
        self.best = self.best.max(find);
        better
    }

    fn is_reached(&self) -> bool {
        self.best >= self.enough
    }

    fn save(&self) -> Option<Snapshot> {
        Some(Snapshot::of(&self.best))
    }

    fn merge(&mut self, saved: &Snapshot) -> bool {
        self.offer(saved.state().unwrap())
    }
}

fn team(seed: u64, largest: &[u64]) -> Team<Drawer> {
    let drawer = |(index, &largest)| Drawer { rng: Seed(seed).child(index).rng(), largest };
    Team::new((), largest.iter().enumerate().map(drawer))
}

fn held(team: &Team<Drawer>) -> Vec<u64> {
    team.save().state::<Vec<Drawer>>().unwrap().iter().map(|drawer| drawer.largest).collect()
}

/// One process's invocation: its summary, its best find and its final state.
fn invoke(
    steps: Option<u64>,
    enough: u64,
    folder: Option<&Path>,
    mut link: Option<Link>,
) -> (Summary, u64, Snapshot) {
    let place = link.as_ref().map_or(Place::ALONE, Link::place);
    let (mut search, mut goal) = (team(place.rank as u64, &[0; 2]), Largest { best: 0, enough });
    let mut journal =
        folder.map(|folder| Journal::open(folder, place, &mut search, &mut goal).unwrap());
    let runner =
        Runner::new(Budget { steps, ..Budget::default() }, NonZeroUsize::MIN, Cancel::default())
            .unwrap();
    let summary = runner.run_with(&mut search, &mut goal, journal.as_mut(), link.as_mut(), |_| {});
    (summary, goal.best, search.save())
}

fn cluster(
    size: usize,
    steps: Option<u64>,
    enough: u64,
    folder: Option<&Path>,
) -> Vec<(Summary, u64, Snapshot)> {
    std::thread::scope(|scope| {
        let start = |link| scope.spawn(move || invoke(steps, enough, folder, Some(link)));
        let processes: Vec<_> = Link::local(size).into_iter().map(start).collect();
        processes.into_iter().map(|process| process.join().unwrap()).collect()
    })
}

#[test]
fn offers_go_one_step_along_the_ring_in_each_round() {
    let mut ring = team(1, &[0, 0, 7, 0]);
    ring.round(&Executor::default(), 0);
    assert_eq!(held(&ring), [0, 0, 7, 7]);
    ring.round(&Executor::default(), 0);
    assert_eq!(held(&ring), [7, 0, 7, 7]);
}

#[test]
fn a_resumed_run_ends_as_an_unbroken_one() {
    let folder = tempfile::tempdir().unwrap();
    let (whole, best, state) = invoke(Some(5000), u64::MAX, None, None);
    for steps in [1, 700, 700, 100] {
        invoke(Some(steps), u64::MAX, Some(folder.path()), None);
    }
    let resumed = invoke(Some(5000), u64::MAX, Some(folder.path()), None);
    assert_eq!(
        (resumed.0.stop, resumed.0.progress.work, resumed.1, resumed.2),
        (StopReason::Steps, whole.progress.work, best, state)
    );
}

#[test]
fn all_processes_stop_when_one_succeeds_and_the_first_has_the_result() {
    let ends = cluster(8, None, 999_990, None);
    assert_eq!(ends[0].0.stop, StopReason::Reached);
    assert_eq!(Some(ends[0].1), ends.iter().map(|end| end.1).max());
}

#[test]
fn a_process_that_leaves_early_does_not_hang_the_others() {
    let mut links = Link::local(3);
    links.pop();
    let other = links.pop();
    let follower = std::thread::spawn(move || invoke(None, u64::MAX, None, other).0.stop);
    assert_eq!(invoke(None, u64::MAX, None, links.pop()).0.stop, StopReason::Cancelled);
    assert_eq!(follower.join().unwrap(), StopReason::Cancelled);

    let mut links = Link::local(2);
    links.remove(0);
    assert_eq!(links[0].await_start(), None);
}

#[test]
fn another_number_of_processes_inherits_every_worker_and_the_steps() {
    let folder = tempfile::tempdir().unwrap();
    let before = cluster(4, Some(4000), u64::MAX, Some(folder.path()));
    let after = invoke(Some(4000), u64::MAX, Some(folder.path()), None);
    assert_eq!(
        (after.0.progress.work.steps, after.1),
        (before[0].0.progress.work.steps, before[0].1)
    );
    assert_eq!(after.2.state::<Vec<Drawer>>().unwrap().len(), 8);
    assert!(!folder.path().join("checkpoint-0-of-4.bin").exists());
    let again = cluster(3, Some(9000), u64::MAX, Some(folder.path()));
    assert_eq!(
        again.iter().map(|end| end.2.state::<Vec<Drawer>>().unwrap().len()).collect::<Vec<_>>(),
        [3, 3, 2]
    );
    assert!(again[0].0.progress.work.steps >= 9000);
}
