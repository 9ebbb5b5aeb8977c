//! Saving results so that neither they nor what was there before can be lost.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use fewmul_core::formats::json;
use fewmul_core::{Proven, Ring, Solution};
use serde_json::{Map, Value};
use tempfile::NamedTempFile;

use crate::compare::ComparisonSettings;
use crate::folder::Manifest;
use crate::run_directory::RunSettings;
use crate::{Aim, Error, Reading, load};

/// A file for a result. It is written atomically, and never over a better scheme.
#[derive(Clone, Debug)]
pub struct Output {
    /// The file.
    pub path: PathBuf,
    /// The files that the result comes from. Only a native scheme file among them may be replaced.
    pub inputs: Vec<PathBuf>,
}

/// Where a scheme went. It displays as a sentence.
#[derive(Clone, Debug)]
pub struct Saved {
    /// The file that holds it.
    pub path: PathBuf,
    /// The file that was asked for, and why it was left alone, if it was.
    pub instead_of: Option<(PathBuf, &'static str)>,
}

impl fmt::Display for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "saved to {}", self.path.display())?;
        let explain =
            |(asked, reason): &(PathBuf, _)| write!(f, ", because {} {reason}", asked.display());
        self.instead_of.iter().try_for_each(explain)
    }
}

impl Output {
    /// The file at `path`, for a result that comes from no other.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), inputs: Vec::new() }
    }

    /// Adds a file that the result comes from.
    pub fn sparing(mut self, input: impl Into<PathBuf>) -> Self {
        self.inputs.push(input.into());
        self
    }

    /// Checks that the file can be written and is none of the inputs, and changes nothing.
    pub fn check(&self) -> Result<(), Error> {
        self.apart().map(drop)
    }

    /// Writes something that is not a scheme, such as code, and so must not replace one.
    pub fn write(&self, text: &str) -> Result<(), Error> {
        self.for_text()?.replace(text.as_bytes())
    }

    pub(crate) fn for_text(&self) -> Result<Destination, Error> {
        let destination = self.apart()?;
        if is_native(&self.path) {
            return Err(Error::Request(format!(
                "{} holds a scheme; give --out another name",
                self.path.display()
            )));
        }
        Ok(destination)
    }

    /// For a scheme that may replace its input, unless somebody typed that.
    pub(crate) fn for_scheme(&self) -> Result<Destination, Error> {
        if is_native(&self.path) { self.outside_runs() } else { self.apart() }
    }

    /// For a result that replaces no input at all.
    pub(crate) fn apart(&self) -> Result<Destination, Error> {
        let own = self.path.canonicalize().ok();
        match self.inputs.iter().find(|input| own.is_some() && input.canonicalize().ok() == own) {
            Some(input) => Err(Error::Request(format!(
                "{} is the input, which is never changed; give --out another name",
                input.display()
            ))),
            None => self.outside_runs(),
        }
    }

    /// The file, unless a run or a comparison keeps its own state under that name.
    fn outside_runs(&self) -> Result<Destination, Error> {
        let destination = Destination::new(&self.path)?;
        RunSettings::spare(destination.path())?;
        ComparisonSettings::spare(destination.path())?;
        Ok(destination)
    }
}

/// A path that was found to be writable, and the file written for it so far.
#[derive(Debug)]
pub(crate) struct Destination {
    path: PathBuf,
    written: Option<PathBuf>,
    aim: Option<Aim>,
}

impl Destination {
    /// Checks that a file can be written at `path`, and changes nothing there.
    pub fn new(path: &Path) -> Result<Self, Error> {
        let resolve = || {
            let is_link = path.is_symlink() && path.exists();
            let path = if is_link { path.canonicalize()? } else { path.to_owned() };
            let names_folder =
                path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
            match fs::metadata(&path) {
                _ if names_folder || path.file_name().is_none() || path == Path::new("-") => {
                    return Err(io::Error::other("it is not a file's name"));
                }
                Ok(existing) if !existing.is_file() => {
                    return Err(io::Error::other("it is not a regular file"));
                }
                Ok(_) => drop(File::options().append(true).open(&path)?),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
            staged(&path, b"").map(|_| path)
        };
        let path = resolve().map_err(|source| Error::Write { path: path.to_owned(), source })?;
        Ok(Self { path, written: None, aim: None })
    }

    /// Judges the program that is there, against what is saved, by `aim`.
    pub fn judging_by(self, aim: Option<Aim>) -> Self {
        Self { aim, ..self }
    }

    /// The path that was asked for, with a link resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes `contents` at the path, atomically, whatever is there.
    pub fn replace(&self, contents: &[u8]) -> Result<(), Error> {
        let write = || Ok(staged(&self.path, contents)?.persist(&self.path)?);
        write().map(drop).map_err(|source| Error::Write { path: self.path.clone(), source })
    }

    /// Saves `solution` in place of this destination's earlier save. A miss never replaces another's
    /// file, and nothing replaces a better scheme: both go to a new name beside it.
    pub fn save(
        &mut self,
        solution: &Solution,
        is_miss: bool,
        provenance: &Map<String, Value>,
    ) -> Result<Saved, Error> {
        let contents = json::write(solution, provenance);
        let is_ours = self.written.as_ref() == Some(&self.path);
        let may_replace = is_ours || !(is_miss || self.holds_better_than(solution));
        let write = || {
            let mut file = staged(&self.path, contents.as_bytes())?;
            if let Some(target) = may_replace.then_some(&self.path).or(self.written.as_ref()) {
                file.persist(target)?;
                return Ok(target.clone());
            }
            for target in (0..).map(|number| beside(&self.path, number)) {
                match file.persist_noclobber(&target) {
                    Ok(_) => return Ok(target),
                    Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                        file = taken.file
                    }
                    Err(failure) => return Err(failure.error),
                }
            }
            unreachable!("some name is free")
        };
        let target = write().map_err(|source| Error::Write { path: self.path.clone(), source })?;
        if let Some(superseded) = self.written.replace(target.clone()).filter(|old| *old != target)
        {
            let _ = fs::remove_file(superseded);
        }
        let reason = if is_miss {
            "exists and this is a miss"
        } else {
            "holds a better scheme, by rank or by cost"
        };
        let instead_of = (target != self.path).then(|| (self.path.clone(), reason));
        Ok(Saved { path: target, instead_of })
    }

    pub fn holds_better_than(&self, solution: &Solution) -> bool {
        let Ok(old) = load(&self.path, &Reading::default()).and_then(|old| old.solution()) else {
            return false;
        };
        let has_programs = |pair: [&Proven; 2]| pair.iter().any(|one| one.program().is_some());
        match (&old, solution) {
            _ if !old.problem().is_same_map(solution.problem()) => false,
            // A scheme over Q may be the answer to a request for the held one's prime.
            _ if solution.ring() == Ring::Q
                && solution.answers(old.ring())
                && old.ring() != Ring::R
                && old.rank() < solution.rank() =>
            {
                true
            }
            (Solution::Exact(held), Solution::Exact(new))
                if old.answers(new.ring()) && has_programs([held, new]) =>
            {
                // With no aim of its own, a search is after a lower rank and nothing else.
                let is_cheaper = match self.aim {
                    Some(aim) => aim.prefers(held, new),
                    None => held.rank() == new.rank() && held.program().is_some(),
                };
                held.rank() < new.rank() || is_cheaper
            }
            _ => old.is_better_than(solution, solution.ring()),
        }
    }
}

/// Whether the file starts as the native ones that we write do.
fn is_native(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    start.starts_with(b"{") && String::from_utf8_lossy(&start).contains(json::FORMAT)
}

/// A temporary file with `contents` on the disk, in the folder of `path`.
fn staged(path: &Path, contents: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|parent| !parent.as_os_str().is_empty());
    // Made by hand so that it gets the usual permissions, not a temporary file's private ones.
    let create = |name: &Path| File::create_new(name);
    let mut file = tempfile::Builder::new().make_in(folder.unwrap_or(Path::new(".")), create)?;
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// `best.json`, then `best.1.json`, `best.2.json` and so on.
fn beside(path: &Path, number: usize) -> PathBuf {
    match path.extension() {
        _ if number == 0 => path.to_owned(),
        Some(extension) => path.with_extension(number.to_string()).with_added_extension(extension),
        None => path.with_extension(number.to_string()),
    }
}
