//! A search made of workers on a one-way ring.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Executor, Place, Reading, Report, Search, Snapshot, SnapshotError};

/// A logical worker: plain data, with its own random stream, that any thread can advance.
pub trait Worker: Send + Serialize + DeserializeOwned {
    /// What all workers read and none changes: the problem and the settings.
    type Shared: Send + Sync;
    /// Scratch memory, which holds nothing that matters between two advances.
    type Workspace: Send;
    /// The candidates that one worker passes to the next.
    type Offer: Serialize + DeserializeOwned;
    /// What the worker finds.
    type Find: Send;

    /// Allocates scratch memory.
    fn workspace(shared: &Self::Shared) -> Self::Workspace;

    /// Spends about `effort`, or less if it has a find that may end the run.
    fn advance(
        &mut self,
        shared: &Self::Shared,
        workspace: &mut Self::Workspace,
        executor: &Executor,
        effort: u64,
    ) -> Report<Self::Find>;

    /// Candidates for the next worker on the ring, if a migration is due.
    fn offer(&mut self, _shared: &Self::Shared) -> Option<Self::Offer> {
        None
    }

    /// Takes in the candidates of the previous worker on the ring.
    fn accept(&mut self, _shared: &Self::Shared, _offer: Self::Offer) {}

    /// Named figures that show how the worker is doing.
    fn readings(&self, _shared: &Self::Shared) -> Vec<(&'static str, f64)> {
        Vec::new()
    }
}

/// Workers that advance side by side and then pass their offers along the ring.
pub struct Team<W: Worker> {
    shared: W::Shared,
    members: Vec<Member<W>>,
}

struct Member<W: Worker> {
    worker: W,
    /// Made on the worker's first advance, by the thread that will use it.
    workspace: Option<W::Workspace>,
    /// Offers accepted in this invocation.
    arrivals: u64,
}

impl<W: Worker> Team<W> {
    /// A ring of `workers`, in this order.
    pub fn new(shared: W::Shared, workers: impl IntoIterator<Item = W>) -> Self {
        let mut team = Self { shared, members: Vec::new() };
        team.seat(workers);
        team
    }

    /// Puts `workers` in place of the first members. Any further members start afresh.
    fn seat(&mut self, workers: impl IntoIterator<Item = W>) {
        let members =
            workers.into_iter().map(|worker| Member { worker, workspace: None, arrivals: 0 });
        let members: Vec<_> = members.collect();
        self.members.splice(..members.len().min(self.members.len()), members);
    }

    /// Passes each offer to the next worker, which for the last may be in the next process.
    fn migrate(&mut self, executor: &Executor, report: &mut Report<W::Find>) {
        let shared = &self.shared;
        let mut offers: Vec<_> =
            self.members.iter_mut().map(|member| member.worker.offer(shared)).collect();
        offers.rotate_right(1);
        let mut arriving: Vec<_> =
            offers.into_iter().enumerate().filter_map(|(to, offer)| Some((to, offer?))).collect();
        if let Some(mailbox) = &executor.mailbox {
            let mut mailbox = mailbox.lock().expect("no thread panics while it holds the mailbox");
            for (_, leaving) in arriving.extract_if(.., |(to, _)| *to == 0) {
                mailbox.post(&executor.channel, Snapshot::of(&leaving));
            }
            let received =
                mailbox.collect(&executor.channel).filter_map(|offer| offer.state().ok());
            arriving.extend(received.map(|offer| (0, offer)));
        } else if self.members.len() == 1 {
            return;
        }
        for (to, offer) in arriving {
            self.members[to].worker.accept(shared, offer);
            self.members[to].arrivals += 1;
            report.work.count("migrations", 1);
        }
    }
}

impl<W: Worker> Search for Team<W> {
    type Find = W::Find;

    fn round(&mut self, executor: &Executor, effort: u64) -> Report<W::Find> {
        let (shared, effort) = (&self.shared, effort.div_ceil(self.members.len() as u64));
        let mut report = Report::default();
        let advance = |member: &mut Member<W>| {
            let workspace = member.workspace.get_or_insert_with(|| W::workspace(shared));
            member.worker.advance(shared, workspace, executor, effort)
        };
        executor.map(&mut self.members, advance).into_iter().for_each(|part| report.absorb(part));
        self.migrate(executor, &mut report);
        report
    }

    fn readings(&self) -> Vec<Reading> {
        let of_member = |(worker, member): (usize, &Member<W>)| {
            let mut figures = member.worker.readings(&self.shared);
            if member.arrivals > 0 && !figures.is_empty() {
                figures.push(("arrivals", member.arrivals as f64));
            }
            figures.into_iter().map(move |(series, value)| Reading { series, worker, value })
        };
        self.members.iter().enumerate().flat_map(of_member).collect()
    }

    fn save(&self) -> Snapshot {
        Snapshot::of(&self.members.iter().map(|member| &member.worker).collect::<Vec<_>>())
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        snapshot.state::<Vec<W>>().map(|workers| self.seat(workers))
    }

    fn inherit(&mut self, snapshots: &[Snapshot], place: Place) -> Result<(), SnapshotError> {
        let saved = snapshots.iter().map(Snapshot::state).collect::<Result<Vec<Vec<W>>, _>>()?;
        let share = place.share(saved.iter().map(Vec::len).sum());
        self.seat(saved.into_iter().flatten().skip(share.start).take(share.len()));
        Ok(())
    }
}
