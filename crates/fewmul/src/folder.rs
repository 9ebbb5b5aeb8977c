//! A folder that belongs to one run or comparison, and to one process at a time.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use fewmul_driver::write_atomically;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Error;

const LOCK: &str = "lock";

/// The file that says what a folder is for.
pub trait Manifest: Serialize + DeserializeOwned {
    const FILE: &str;
    const FORMAT: &str;
    /// The keys that may differ from one invocation to the next.
    const FREE_KEYS: &[&str];
    /// How the names of the folder's other files start.
    const CONTENTS: &[&str];

    /// Makes `folder`, so that `out` may lie in it, unless `out` is one of its own files.
    fn make_room(folder: &Path, out: &Path) -> Result<(), Error> {
        let made = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
        let made = made.map_err(|source| Error::Write { path: folder.to_owned(), source })?;
        let is_inside = out.with_file_name(".").canonicalize().is_ok_and(|parent| parent == made);
        if is_inside { Self::check_name(folder, out) } else { Ok(()) }
    }

    /// Refuses `out` if it is one of the own files of such a folder that is already there.
    fn spare(out: &Path) -> Result<(), Error> {
        let folder = out.parent().unwrap_or(out);
        Self::read(folder).ok().flatten().map_or(Ok(()), |_| Self::check_name(folder, out))
    }

    fn check_name(folder: &Path, out: &Path) -> Result<(), Error> {
        let name = out.file_name().unwrap_or_default().to_string_lossy();
        let mut own = [Self::FILE].iter().chain(Self::CONTENTS);
        if name == LOCK || own.any(|own| name.starts_with(own)) {
            return Err(refusal(
                folder,
                format!("{name} is a name for the run's own files; give --out another"),
            ));
        }
        Ok(())
    }

    /// The manifest in `folder`, if there is one.
    fn read(folder: &Path) -> Result<Option<Self>, Error> {
        let path = folder.join(Self::FILE);
        let text = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other.map_err(|source| Error::Read { path, source })?,
        };
        let damaged = |error| refusal(folder, format!("{} is damaged: {error}", Self::FILE));
        let value: Value = serde_json::from_slice(&text).map_err(damaged)?;
        if value["format"] != Self::FORMAT {
            return Err(refusal(
                folder,
                format!(
                    "its format is {}, and this version reads {}",
                    value["format"],
                    Self::FORMAT
                ),
            ));
        }
        serde_json::from_value(value).map_err(damaged)
    }
}

/// A locked folder. The system releases the lock however the process ends.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    _lock: File,
}

pub fn refusal(path: &Path, reason: impl Into<String>) -> Error {
    Error::Folder { path: path.to_owned(), reason: reason.into() }
}

impl Folder {
    /// Makes or locks the folder, unless it holds anything but what `manifest` describes.
    pub fn claim<M: Manifest>(path: &Path, manifest: &M) -> Result<Self, Error> {
        let unwritable = |source| Error::Write { path: path.to_owned(), source };
        fs::create_dir_all(path).map_err(unwritable)?;
        let is_foreign = |entry: &fs::DirEntry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            !(name == LOCK || name.starts_with('.') || name.starts_with(M::FILE))
        };
        if !path.join(M::FILE).exists()
            && fs::read_dir(path).map_err(unwritable)?.flatten().any(|entry| is_foreign(&entry))
        {
            return Err(refusal(
                path,
                format!("it has other files and no {}; choose a new or empty directory", M::FILE),
            ));
        }
        let lock =
            File::options().create(true).append(true).open(path.join(LOCK)).map_err(unwritable)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                return Err(refusal(path, "another process is using this directory"));
            }
            other => other.map_err(|error| unwritable(error.into()))?,
        }

        let mut ours = serde_json::json!(manifest);
        if let Some(Value::Object(theirs)) =
            M::read(path)?.map(|earlier| serde_json::json!(earlier))
            && let Some((key, value)) = theirs
                .iter()
                .find(|(key, value)| ours[key] != **value && !M::FREE_KEYS.contains(&key.as_str()))
        {
            let brief = |value: &Value| {
                if value.is_object() { "a map of the user's".to_owned() } else { value.to_string() }
            };
            let (was, is) = (brief(value), brief(&ours[key]));
            return Err(refusal(
                path,
                format!(
                    "it holds a run with another {key} ({was}, not {is}); choose another directory"
                ),
            ));
        }
        ours["format"] = M::FORMAT.into();
        let folder = Self { path: path.to_owned(), _lock: lock };
        folder.write(M::FILE, format!("{ours:#}\n").as_bytes())?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes a file in the folder, atomically.
    pub fn write(&self, name: &str, contents: &[u8]) -> Result<(), Error> {
        let path = self.path.join(name);
        write_atomically(&path, contents).map_err(|source| Error::Write { path, source })
    }
}
