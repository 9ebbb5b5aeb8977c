//! One run in several processes. None ever waits for another, except at the start and the end.
//!
//! Offers travel along a ring. Best finds travel up a binary tree to the first process, and a stop
//! spreads along the same tree, so that no process has more than five neighbours.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use serde::{Deserialize, Serialize};

use crate::{Goal, Snapshot, StopReason, Work};

/// Offers kept for one search that has not collected them. Older ones are dropped.
const WAITING_OFFERS: usize = 8;

/// A process's position in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// Its number, from 0.
    pub rank: usize,
    /// How many processes there are.
    pub size: usize,
}

impl Place {
    /// The only process.
    pub const ALONE: Self = Self { rank: 0, size: 1 };

    /// This process's part of `total` things.
    pub fn share(self, total: usize) -> Range<usize> {
        (total * self.rank).div_ceil(self.size)..(total * (self.rank + 1)).div_ceil(self.size)
    }

    fn parent(self) -> Option<usize> {
        self.rank.checked_sub(1).map(|previous| previous / 2)
    }

    fn neighbours(self) -> impl Iterator<Item = usize> {
        self.children().chain(self.parent())
    }

    fn children(self) -> Range<usize> {
        (2 * self.rank + 1).min(self.size)..(2 * self.rank + 3).min(self.size)
    }
}

#[derive(Serialize, Deserialize)]
enum Message {
    /// The run begins, with this seed.
    Start(u64),
    /// The process of this rank has left without taking part.
    Gone(usize),
    Offer(String, Snapshot),
    Best(Snapshot),
    Stop,
    /// A process and all below it have ended, with this work.
    Done(Work),
}

/// A process's connection to the others. Sending never blocks.
#[derive(Debug)]
pub struct Link {
    place: Place,
    outgoing: Option<Sender<(usize, Vec<u8>)>>,
    incoming: Receiver<Vec<u8>>,
    /// The thread that carries the messages, which ends once `outgoing` is closed.
    carrier: Option<JoinHandle<()>>,
    /// Messages that overtook the start.
    early: VecDeque<Vec<u8>>,
    finished: bool,
}

impl Link {
    pub(crate) fn new(
        place: Place,
        outgoing: Sender<(usize, Vec<u8>)>,
        incoming: Receiver<Vec<u8>>,
        carrier: JoinHandle<()>,
    ) -> Self {
        let (outgoing, carrier) = (Some(outgoing), Some(carrier));
        Self { place, outgoing, incoming, carrier, early: VecDeque::new(), finished: false }
    }

    /// Links among `size` threads of this process, which behave like a cluster's.
    pub fn local(size: usize) -> Vec<Self> {
        let (inboxes, receivers): (Vec<Sender<_>>, Vec<_>) =
            (0..size).map(|_| mpsc::channel()).unzip();
        let link = |(rank, incoming)| {
            let ((outgoing, queue), inboxes) =
                (mpsc::channel::<(usize, Vec<u8>)>(), inboxes.clone());
            let carry =
                move || queue.into_iter().for_each(|(to, bytes)| drop(inboxes[to].send(bytes)));
            Self::new(Place { rank, size }, outgoing, incoming, std::thread::spawn(carry))
        };
        receivers.into_iter().enumerate().map(link).collect()
    }

    /// This process's position.
    pub fn place(&self) -> Place {
        self.place
    }

    /// Lets the processes below this one begin, with the run's seed.
    pub fn announce_start(&self, seed: u64) {
        self.send(self.place.children(), &Message::Start(seed));
    }

    /// Waits until the process above has checked the request; `None` if it gave up.
    pub fn await_start(&mut self) -> Option<u64> {
        let parent = self.place.parent()?;
        loop {
            let bytes = self.incoming.recv().ok()?;
            match postcard::from_bytes(&bytes) {
                Ok(Message::Start(seed)) => return Some(seed),
                Ok(Message::Gone(rank)) if rank == parent => return None,
                _ => self.early.push_back(bytes),
            }
        }
    }

    /// Sends one message to each of `ranks`, and gives the bytes sent.
    fn send(&self, ranks: impl IntoIterator<Item = usize>, message: &Message) -> u64 {
        let Snapshot(bytes) = Snapshot::of(message);
        let sent = ranks
            .into_iter()
            .filter_map(|to| self.outgoing.as_ref()?.send((to, bytes.clone())).ok());
        (sent.count() * bytes.len()) as u64
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if !self.finished {
            self.send(self.place.neighbours(), &Message::Gone(self.place.rank));
        }
        self.outgoing = None;
        if let Some(carrier) = self.carrier.take() {
            let _ = carrier.join();
        }
    }
}

/// Offers on their way between a search and the ring.
#[derive(Debug, Default)]
pub(crate) struct Mailbox {
    leaving: Vec<(String, Snapshot)>,
    arrived: HashMap<String, VecDeque<Snapshot>>,
}

impl Mailbox {
    pub(crate) fn post(&mut self, channel: &str, offer: Snapshot) {
        self.leaving.push((channel.to_owned(), offer));
    }

    pub(crate) fn collect(&mut self, channel: &str) -> impl Iterator<Item = Snapshot> + use<> {
        self.arrived.remove(channel).into_iter().flatten()
    }
}

/// A process's side of the protocol during one run.
pub(crate) struct Node<'a> {
    link: &'a mut Link,
    mailbox: Arc<Mutex<Mailbox>>,
    stopping: bool,
    /// The work of each child that has ended.
    done: Vec<Work>,
}

impl<'a> Node<'a> {
    pub(crate) fn new(link: &'a mut Link) -> Self {
        Self { link, mailbox: Arc::default(), stopping: false, done: Vec::new() }
    }

    pub(crate) fn place(&self) -> Place {
        self.link.place
    }

    pub(crate) fn mailbox(&self) -> Arc<Mutex<Mailbox>> {
        self.mailbox.clone()
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.stopping
    }

    /// Sends and receives what is due after a round; says whether the best find has improved.
    pub(crate) fn exchange<F>(
        &mut self,
        goal: &mut impl Goal<F>,
        mut improved: bool,
        work: &mut Work,
    ) -> bool {
        while let Some(bytes) =
            self.link.early.pop_front().or_else(|| self.link.incoming.try_recv().ok())
        {
            improved |= self.receive(goal, &bytes);
        }
        let Place { rank, size } = self.place();
        let leaving = std::mem::take(&mut self.mailbox.lock().expect("the round is over").leaving);
        for (channel, offer) in leaving {
            work.count("offers_sent", 1);
            work.count(
                "offer_bytes",
                self.link.send([(rank + 1) % size], &Message::Offer(channel, offer)),
            );
        }
        if improved && let Some(best) = self.place().parent().and_then(|_| goal.save()) {
            work.count("result_bytes", self.link.send(self.place().parent(), &Message::Best(best)));
        }
        improved
    }

    /// Stops the others if `stop` concerns them all, waits for the children, and reports upward.
    pub(crate) fn finish<F>(mut self, goal: &mut impl Goal<F>, stop: StopReason, work: &mut Work) {
        if matches!(stop, StopReason::Reached | StopReason::Cancelled) {
            self.spread_stop();
        }
        while self.done.len() < self.place().children().len() {
            let Some(bytes) =
                self.link.early.pop_front().or_else(|| self.link.incoming.recv().ok())
            else {
                break;
            };
            self.receive(goal, &bytes);
        }
        self.done.iter().for_each(|below| work.add(below));
        if let Some(best) = goal.save() {
            self.link.send(self.place().parent(), &Message::Best(best));
        }
        self.link.send(self.place().parent(), &Message::Done(work.clone()));
        self.link.finished = true;
    }

    fn receive<F>(&mut self, goal: &mut impl Goal<F>, bytes: &[u8]) -> bool {
        match postcard::from_bytes(bytes) {
            Ok(Message::Best(best)) => return goal.merge(&best),
            Ok(Message::Offer(channel, offer)) => {
                let mut mailbox = self.mailbox.lock().expect("the round is over");
                let waiting = mailbox.arrived.entry(channel).or_default();
                waiting.push_back(offer);
                waiting.drain(..waiting.len().saturating_sub(WAITING_OFFERS));
            }
            Ok(Message::Stop) => self.spread_stop(),
            Ok(Message::Done(work)) => self.done.push(work),
            Ok(Message::Gone(rank)) => {
                self.done.extend(self.place().children().contains(&rank).then(Work::default));
                self.spread_stop();
            }
            Ok(Message::Start(_)) | Err(_) => {}
        }
        false
    }

    fn spread_stop(&mut self) {
        if !std::mem::replace(&mut self.stopping, true) {
            self.link.send(self.place().neighbours(), &Message::Stop);
        }
    }
}
