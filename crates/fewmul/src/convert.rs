//! Writing a file's scheme again: in another format, or repaired.

use std::path::{Path, PathBuf};

use fewmul_core::Solution;
use fewmul_core::formats::{Coefficients, Format, Subject, Written, json};
use fewmul_core::repair::{Repair, Unrepaired, repair};
use serde_json::{Map, json};

use crate::{Checked, Destination, Error, Verdict};

impl Destination {
    /// Like [`Destination::new`], for a result that must not replace the file that it came from.
    pub fn other_than(input: &Path, path: &Path) -> Result<Self, Error> {
        match path.canonicalize() {
            Ok(path) if input.canonicalize().is_ok_and(|input| input == path) => {
                Err(Error::Request(format!(
                    "{} is the input, which is never changed; give --out another name",
                    input.display()
                )))
            }
            _ => Self::new(path),
        }
    }
}

impl Checked {
    /// The scheme in `format`, for a file called `name`. An invalid one is [`Error::Invalid`].
    pub fn convert(&self, format: Format, name: &str) -> Result<Written, Error> {
        let written = match (&self.verdict, &self.claim.coefficients) {
            (Verdict::Symbolic(..), Coefficients::Symbolic(symbolic)) => format
                .write(Subject::Symbolic(&self.claim.problem, self.claim.ring, symbolic), name),
            _ => format.write(Subject::Solution(&self.solution()?), name),
        };
        written.map_err(|source| Error::Format { path: self.path.clone(), source })
    }

    /// Converts the scheme and saves it at `path`, or for a format of three files, beside it. The
    /// files' names in the result are their paths.
    pub fn convert_to(&self, format: Format, path: &Path) -> Result<Written, Error> {
        let destination = Destination::new(path)?;
        if self.solution().is_ok_and(|solution| destination.holds_better_than(&solution)) {
            return Err(Error::Request(format!(
                "{} holds a better scheme; give --out another name",
                path.display()
            )));
        }
        let mut written =
            self.convert(format, &path.file_name().unwrap_or_default().to_string_lossy())?;
        let place = |name: &String| {
            if format.is_triple() { path.with_file_name(name) } else { path.to_owned() }
        };
        let destinations =
            written.files.iter().map(|(name, _)| Destination::other_than(&self.path, &place(name)));
        let destinations: Vec<_> = destinations.collect::<Result<_, _>>()?;
        for (destination, (name, contents)) in destinations.iter().zip(&mut written.files) {
            destination.replace(contents)?;
            *name = place(name).display().to_string();
        }
        Ok(written)
    }

    /// The repair of an invalid scheme, or why there is none. `None` if it is not invalid.
    pub fn repair(&self) -> Option<Result<Repair, Unrepaired>> {
        matches!(self.verdict, Verdict::Invalid(_)).then(|| repair(&self.claim))
    }

    /// Saves the scheme, or its `repair`, as the native file, and says where.
    pub fn save(
        &self,
        repair: Option<&Repair>,
        destination: &mut Destination,
    ) -> Result<PathBuf, Error> {
        let mut provenance =
            Map::from_iter([("version".to_owned(), json!(env!("CARGO_PKG_VERSION")))]);
        let solution = match repair {
            Some(Repair { proven, changes, .. }) => {
                provenance.insert("repaired".to_owned(), json!(changes));
                Solution::Exact(proven.clone())
            }
            None => self.solution()?,
        };
        let is_miss = !solution.answers(solution.ring());
        destination
            .save(&solution, is_miss, &json::write(&solution, &provenance))
            .map(PathBuf::from)
    }
}
