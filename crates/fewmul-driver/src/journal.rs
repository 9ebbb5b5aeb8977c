//! A run's checkpoints and history, in a folder that the caller has locked.
//!
//! Each process keeps its own files. Those of another number of processes are read on resuming,
//! and removed once a whole new set exists.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::checkpoint::Checkpoint;
use crate::history::{self, Row};
use crate::{Goal, Place, Progress, Reading, Search, Work};

/// The least time between two checkpoints, and so about the most work that a kill can undo.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(2);
/// Checkpoints and samples each wait this many times as long as the last one took.
const COST_RATIO: u32 = 150;
/// Samples are this fraction of the run's age apart, so the history grows with its logarithm.
const SAMPLE_DIVISOR: u32 = 100;
/// The workers of a whole run whose figures are kept.
const WORKERS_IN_HISTORY: usize = 64;

/// Why a journal cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub enum JournalError {
    /// The system refused.
    #[error("cannot use {}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// A checkpoint is not one.
    #[error(
        "the checkpoint {} is damaged: {reason}. Nothing was changed, and the saved schemes do \
         not depend on it; remove it to search afresh and keep them",
        path.display()
    )]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
}

impl JournalError {
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

/// One process's files.
#[derive(Debug)]
pub struct Journal {
    folder: PathBuf,
    place: Place,
    resumed: Progress,
    history: Option<File>,
    /// The goal's figures at the last sample.
    recorded: Vec<Reading>,
    /// When the next checkpoint and the next sample are due, in this invocation's time.
    next_checkpoint: Duration,
    next_sample: Duration,
}

impl Journal {
    /// Opens the journal, and brings `search` and `goal` to its checkpoint if it has one.
    pub fn open<F>(
        folder: &Path,
        place: Place,
        search: &mut dyn Search<Find = F>,
        goal: &mut impl Goal<F>,
    ) -> Result<Self, JournalError> {
        let mut journal = Self {
            folder: folder.to_owned(),
            place,
            resumed: Progress::default(),
            history: None,
            recorded: Vec::new(),
            next_checkpoint: CHECKPOINT_INTERVAL,
            next_sample: Duration::ZERO,
        };
        let saved = journal.saved_places()?;
        let is_whole = |size: &usize| (0..*size).all(|rank| saved.contains(&(*size, rank)));
        let size =
            [place.size].into_iter().chain(saved.iter().map(|&(size, _)| size)).find(is_whole);
        let places: Vec<_> = match size {
            Some(size) if size != place.size => {
                (0..size).map(|rank| Place { rank, size }).collect()
            }
            _ if saved.contains(&(place.size, place.rank)) => vec![place],
            _ => return Ok(journal),
        };

        let (mut work, mut snapshots) = (Work::default(), Vec::new());
        for &place in &places {
            let checkpoint = Checkpoint::read(&journal.checkpoint_path(place))?;
            checkpoint.goal.inspect(|best| _ = goal.merge(best));
            work.add(&checkpoint.progress.work);
            snapshots.push(checkpoint.search);
            journal.resumed = checkpoint.progress;
        }
        let restored = if places == [place] {
            search.restore(&snapshots[0])
        } else {
            journal.resumed.work = work.share(place);
            journal.resumed.effort_at_best = journal.resumed.work.effort;
            search.inherit(&snapshots, place)
        };
        let path = journal.checkpoint_path(places[0]);
        restored.map_err(|error| JournalError::Damaged { path, reason: error.to_string() })?;
        journal.resumed.earlier += std::mem::take(&mut journal.resumed.elapsed);
        Ok(journal)
    }

    /// How far earlier invocations came.
    pub fn resumed(&self) -> Progress {
        self.resumed.clone()
    }

    /// The file with the history of the process `rank`.
    pub fn history_path(folder: &Path, rank: usize) -> PathBuf {
        folder.join(if rank == 0 {
            "history.csv".to_owned()
        } else {
            format!("history-{rank}.csv")
        })
    }

    /// Writes a sample and a checkpoint, each if it is due or this is the `last` chance.
    pub(crate) fn keep<F>(
        &mut self,
        search: &dyn Search<Find = F>,
        goal: &impl Goal<F>,
        progress: &Progress,
        last: bool,
    ) -> Result<(), JournalError> {
        if last || progress.elapsed >= self.next_sample {
            let started = Instant::now();
            let path = Self::history_path(&self.folder, self.place.rank);
            self.sample(&path, search.readings(), goal.readings(), progress)
                .map_err(JournalError::at(&path))?;
            let age = progress.earlier + progress.elapsed;
            self.next_sample =
                progress.elapsed + (age / SAMPLE_DIVISOR).max(started.elapsed() * COST_RATIO);
        }
        if last || progress.elapsed >= self.next_checkpoint {
            let started = Instant::now();
            let checkpoint =
                Checkpoint { progress: progress.clone(), goal: goal.save(), search: search.save() };
            checkpoint.write(&self.checkpoint_path(self.place))?;
            self.remove_superseded()?;
            self.next_checkpoint =
                progress.elapsed + CHECKPOINT_INTERVAL.max(started.elapsed() * COST_RATIO);
        }
        Ok(())
    }

    fn sample(
        &mut self,
        path: &Path,
        mut readings: Vec<Reading>,
        best: Vec<Reading>,
        progress: &Progress,
    ) -> io::Result<()> {
        let workers = self.place.share(WORKERS_IN_HISTORY).len();
        if workers == 0 {
            return Ok(());
        }
        readings.retain(|reading| reading.worker < workers);
        if self.place.rank == 0 && best != self.recorded {
            readings.extend_from_slice(&best);
            self.recorded = best;
        }
        let seconds = (progress.earlier + progress.elapsed).as_micros() as f64 / 1e6;
        readings.push(Reading { series: "effort", worker: 0, value: progress.work.effort as f64 });
        let row = |Reading { series, worker, value }| Row {
            seconds,
            steps: progress.work.steps,
            series: series.to_owned(),
            worker,
            value,
        };
        let file = match &mut self.history {
            Some(file) => file,
            closed => closed.insert(history::open_for_appending(path)?),
        };
        history::append(file, readings.into_iter().map(row))
    }

    fn checkpoint_path(&self, Place { rank, size }: Place) -> PathBuf {
        self.folder.join(format!("checkpoint-{rank}-of-{size}.bin"))
    }

    /// The size and rank of every checkpoint in the folder.
    fn saved_places(&self) -> Result<BTreeSet<(usize, usize)>, JournalError> {
        let place = |entry: io::Result<fs::DirEntry>| {
            let name = entry.ok()?.file_name().into_string().ok()?;
            let (rank, size) =
                name.strip_prefix("checkpoint-")?.strip_suffix(".bin")?.split_once("-of-")?;
            Some((size.parse().ok()?, rank.parse().ok()?)).filter(|(size, rank)| rank < size)
        };
        Ok(fs::read_dir(&self.folder)
            .map_err(JournalError::at(&self.folder))?
            .filter_map(place)
            .collect())
    }

    /// Every process tries, since any may be the one that completes the set.
    fn remove_superseded(&self) -> Result<(), JournalError> {
        let (ours, others): (Vec<_>, Vec<_>) =
            self.saved_places()?.into_iter().partition(|saved| saved.0 == self.place.size);
        for (size, rank) in others.into_iter().filter(|_| ours.len() == self.place.size) {
            let _ = fs::remove_file(self.checkpoint_path(Place { rank, size }));
        }
        Ok(())
    }
}
