//! The checkpoint file: a line that names its format, a checksum, and the state.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{JournalError, Progress, Snapshot};

const FORMAT: &[u8] = b"fewmul-checkpoint/1\n";

/// One process's part of a run, between two rounds.
#[derive(Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub progress: Progress,
    pub goal: Option<Snapshot>,
    pub search: Snapshot,
}

impl Checkpoint {
    pub fn read(path: &Path) -> Result<Self, JournalError> {
        let bytes = fs::read(path).map_err(JournalError::at(path))?;
        let damaged = |reason: &str| JournalError::Damaged {
            path: path.to_owned(),
            reason: reason.to_owned(),
        };
        let parts = bytes.strip_prefix(FORMAT).and_then(<[u8]>::split_first_chunk);
        let (checksum, state) =
            parts.ok_or_else(|| damaged("it does not start as this version's checkpoints do"))?;
        if crc32fast::hash(state) != u32::from_le_bytes(*checksum) {
            return Err(damaged("its checksum is wrong"));
        }
        postcard::from_bytes(state).map_err(|error| damaged(&error.to_string()))
    }

    pub fn write(&self, path: &Path) -> Result<(), JournalError> {
        let Snapshot(state) = Snapshot::of(self);
        let bytes = [FORMAT, &crc32fast::hash(&state).to_le_bytes(), &state].concat();
        write_atomically(path, &bytes).map_err(JournalError::at(path))
    }
}

/// Replaces a file so that a kill or a full disk leaves either the old contents or the new.
///
/// The temporary name is fixed, so kills leave no growing litter; only one writer may use a path.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let temporary = path.with_added_extension("tmp");
    let write = || {
        let mut file = File::create(&temporary)?;
        file.write_all(contents)?;
        file.sync_data()?;
        fs::rename(&temporary, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&temporary)))
}
