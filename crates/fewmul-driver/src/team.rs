//! A search made of workers on a one-way ring.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Executor, Report, Search, Snapshot, SnapshotError};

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
}

/// Workers that advance side by side and then pass their offers along the ring.
pub struct Team<W: Worker> {
    shared: W::Shared,
    /// A workspace is made on the worker's first advance, by the thread that will use it.
    members: Vec<(W, Option<W::Workspace>)>,
}

impl<W: Worker> Team<W> {
    /// A ring of `workers`, in this order.
    pub fn new(shared: W::Shared, workers: impl IntoIterator<Item = W>) -> Self {
        Self { shared, members: workers.into_iter().map(|worker| (worker, None)).collect() }
    }
}

impl<W: Worker> Search for Team<W> {
    type Find = W::Find;

    fn round(&mut self, executor: &Executor, effort: u64) -> Report<W::Find> {
        let (shared, size) = (&self.shared, self.members.len());
        let mut report = Report::default();
        let advance = |(worker, workspace): &mut (W, Option<W::Workspace>)| {
            let workspace = workspace.get_or_insert_with(|| W::workspace(shared));
            worker.advance(shared, workspace, executor, effort.div_ceil(size as u64))
        };
        executor.map(&mut self.members, advance).into_iter().for_each(|part| report.absorb(part));

        let offers: Vec<_> = self.members.iter_mut().map(|member| member.0.offer(shared)).collect();
        for (sender, offer) in offers.into_iter().enumerate() {
            if let Some(offer) = offer.filter(|_| size > 1) {
                self.members[(sender + 1) % size].0.accept(shared, offer);
                report.work.count("migrations", 1);
            }
        }
        report
    }

    fn save(&self) -> Snapshot {
        Snapshot::of(&self.members.iter().map(|member| &member.0).collect::<Vec<_>>())
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        self.members = snapshot.state::<Vec<W>>()?.into_iter().map(|w| (w, None)).collect();
        Ok(())
    }
}
