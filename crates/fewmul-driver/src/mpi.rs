//! Carries a [`Link`]'s messages over MPI, on a thread of its own that makes every MPI call.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use mpi::request::{Request, Scope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, MatchedReceiveVec, Source};

use crate::{Link, Place};

/// MPI's own waits spin, which would take a core from the search.
const NAP: Duration = Duration::from_millis(2);

impl Link {
    /// Joins the processes that were launched together. `None` if MPI cannot be started.
    pub fn over_mpi() -> Option<Self> {
        let (outgoing, queue) = mpsc::channel();
        let (inbox, incoming) = mpsc::channel();
        let (announce, announced) = mpsc::channel();
        let carrier = std::thread::spawn(move || {
            let Some((universe, _)) = mpi::initialize_with_threading(mpi::Threading::Funneled)
            else {
                return;
            };
            let world = universe.world();
            let _ =
                announce.send(Place { rank: world.rank() as usize, size: world.size() as usize });
            Carrier { world, inbox }.carry(&queue);
        });
        Some(Self::new(announced.recv().ok()?, outgoing, incoming, carrier))
    }
}

struct Carrier {
    world: SimpleCommunicator,
    inbox: Sender<Vec<u8>>,
}

impl Carrier {
    /// A synchronous send ends only once it is received. So when every process has passed the
    /// barrier, no message is left in flight and MPI can shut down.
    fn carry(&self, queue: &Receiver<(usize, Vec<u8>)>) {
        loop {
            match queue.recv_timeout(NAP) {
                Ok((to, bytes)) => mpi::request::scope(|scope| {
                    let receiver = self.world.process_at_rank(to as i32);
                    self.complete(receiver.immediate_synchronous_send(scope, &bytes[..]));
                }),
                Err(RecvTimeoutError::Timeout) => self.receive(),
                Err(RecvTimeoutError::Disconnected) => {
                    return self.complete(self.world.immediate_barrier());
                }
            }
        }
    }

    fn complete<'a, D: ?Sized, S: Scope<'a>>(&self, mut request: Request<'a, D, S>) {
        self.receive();
        while let Err(pending) = request.test() {
            request = pending;
            std::thread::sleep(NAP);
            self.receive();
        }
    }

    fn receive(&self) {
        while let Some(message) = self.world.any_process().immediate_matched_probe() {
            let _ = self.inbox.send(message.matched_receive_vec().0);
        }
    }
}
