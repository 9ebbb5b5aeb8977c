//! Saving a search's results as they come, so that a kill loses none.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use crate::destination::Destination;
use crate::{Error, Find, Outcome, Request, Saved, Update};

/// Approximations improve many times a second, so they are saved no more often than this.
const APPROXIMATION_INTERVAL: Duration = Duration::from_secs(1);

/// Says when the best result is to be saved: a finished one at once, and an approximate one soon.
#[derive(Default)]
pub struct Pace {
    is_unsaved: bool,
    saved_at: Duration,
}

impl Pace {
    pub fn due<'a>(&mut self, update: &Update<'a>) -> Option<&'a Find> {
        self.is_unsaved |= update.improved;
        let is_late = update.progress.elapsed > self.saved_at + APPROXIMATION_INTERVAL;
        let is_due = |best: &&Find| is_late || best.solution.answers(best.solution.ring());
        let best = update.best.filter(|best| self.is_unsaved && is_due(best))?;
        *self = Self { is_unsaved: false, saved_at: update.progress.elapsed };
        Some(best)
    }
}

/// The file of [`Request::out`], and the one beside it for a lower rank modulo a prime.
pub struct OutFiles {
    request: Request,
    best: Destination,
    pace: Pace,
    modular: Option<ModularFile>,
}

struct ModularFile {
    destination: Destination,
    path: PathBuf,
    rank: usize,
}

impl OutFiles {
    pub fn new(best: Destination, request: &Request) -> Self {
        let (best, request) = (best.judging_by(request.aim()), request.clone());
        Self { request, best, pace: Pace::default(), modular: None }
    }

    /// A failure does not end the search. If it lasts, [`OutFiles::finish`] reports it.
    pub fn update(&mut self, update: &Update) {
        let _ = self.keep_modular(update.modular);
        if let Some(best) = self.pace.due(update) {
            let _ = self.save(best);
        }
    }

    /// Saves the final results, and says in `outcome` where they are.
    pub fn finish(mut self, outcome: &mut Outcome) {
        let is_kept = self.keep_modular(outcome.modular.as_ref()).is_ok();
        match outcome.best.as_ref().map(|best| self.save(best)).transpose() {
            Ok(saved) => outcome.saved = saved,
            Err(error) => outcome.failure = Some(error),
        }
        outcome.modular_file = self.modular.filter(|_| is_kept).map(|file| file.path);
    }

    fn save(&mut self, find: &Find) -> Result<Saved, Error> {
        let is_miss = !self.request.is_met_by(find);
        self.best.save(&find.solution, is_miss, &self.request.provenance(find))
    }

    /// Makes the modular file hold `find`, or removes it once an answer has caught up.
    fn keep_modular(&mut self, find: Option<&Find>) -> Result<(), Error> {
        if self.modular.as_ref().map(|file| file.rank) == find.map(|find| find.solution.rank()) {
            return Ok(());
        }
        let file = find.map(|find| self.save_modular(find)).transpose()?;
        if let Some(superseded) = std::mem::replace(&mut self.modular, file) {
            let _ = fs::remove_file(superseded.path);
        }
        Ok(())
    }

    fn save_modular(&mut self, find: &Find) -> Result<ModularFile, Error> {
        let asked = self.best.path().with_extension(format!("{}.json", find.solution.ring()));
        let fresh = Destination::new(&asked)?;
        let earlier = self.modular.take_if(|file| file.destination.path() == fresh.path());
        let mut destination = earlier.map_or(fresh, |file| file.destination);
        let path = destination.save(&find.solution, true, &self.request.provenance(find))?.path;
        Ok(ModularFile { destination, path, rank: find.solution.rank() })
    }
}
