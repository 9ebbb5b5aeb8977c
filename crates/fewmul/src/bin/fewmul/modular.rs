//! Keeping and mentioning a lower rank that held only modulo 2 or 3.

use std::path::{Path, PathBuf};

use fewmul::{Destination, Error, Find};

use crate::console;

/// The file beside `--out` for such a scheme, and the rank that it holds.
#[derive(Default)]
pub struct ModularFile(Option<(Destination, PathBuf, usize)>);

impl ModularFile {
    /// Makes the file hold `find`, or removes it once an answer has caught up.
    pub fn update(
        &mut self,
        out: Option<&Path>,
        find: Option<&Find>,
        contents: impl Fn(&Find) -> String,
    ) -> Result<(), Error> {
        if self.0.as_ref().map(|saved| saved.2) == find.map(|find| find.solution.rank()) {
            return Ok(());
        }
        let mut saved = None;
        if let Some((out, find)) = out.zip(find) {
            let mut destination =
                Destination::new(&out.with_extension(format!("{}.json", find.solution.ring())))?;
            if let Some((earlier, ..)) = self.0.take_if(|old| old.0.path() == destination.path()) {
                destination = earlier;
            }
            let path = destination.save(&find.solution, true, &contents(find))?.to_owned();
            saved = Some((destination, path, find.solution.rank()));
        }
        if let Some((_, superseded, _)) = std::mem::replace(&mut self.0, saved) {
            let _ = std::fs::remove_file(superseded);
        }
        Ok(())
    }

    /// Says that `find` is no answer, and where it is. With no file it is written out.
    pub fn mention(&self, find: &Find) {
        let (rank, field) = (find.solution.rank(), find.solution.ring().title());
        let news =
            format!("also found: rank {rank} that holds only over {field}, and was not lifted");
        match &self.0 {
            Some((_, path, _)) => {
                console::note(format_args!("{news}; saved to {}", path.display()))
            }
            None => console::note(format_args!(
                "{}\n{news}; it is above",
                fewmul::describe(&find.solution)
            )),
        }
    }
}
