//! Writing a scheme again: as the native file, in another format, or repaired.

use std::path::Path;

use fewmul_core::formats::{Coefficients, Format, Subject, Written};
use fewmul_core::repair::{Repair, Unrepaired, repair};
use fewmul_core::{Solution, Symbol};
use serde_json::json;

use crate::destination::Destination;
use crate::{Checked, Error, Output, Saved, Verdict};

impl Checked {
    /// The scheme in `format`, for a file called `name`. An invalid one is [`Error::Invalid`].
    pub fn convert(&self, format: Format, name: &str) -> Result<Written, Error> {
        let written = match (&self.verdict, &self.claim.coefficients) {
            (Verdict::Symbolic(symbol, _), Coefficients::Symbolic(symbolic))
                if *symbol != Symbol::Constant || format == Format::Text =>
            {
                format
                    .write(Subject::Symbolic(&self.claim.problem, self.claim.ring, symbolic), name)
            }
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
        let destinations = written.files.iter().map(|(name, _)| self.destination(&place(name)));
        let destinations: Vec<_> = destinations.collect::<Result<_, _>>()?;
        for (destination, (name, contents)) in destinations.iter().zip(&mut written.files) {
            destination.replace(contents)?;
            *name = place(name).display().to_string();
        }
        Ok(written)
    }

    /// For an invalid scheme, the changes that repair it and the scheme after them, or why there are
    /// none. `None` if it is not invalid.
    pub fn repair(&self) -> Option<Result<(Repair, Self), Unrepaired>> {
        let with_scheme = |repair: Repair| {
            let mut repaired = Self::from(Solution::Exact(repair.proven.clone()));
            repaired.path = self.path.clone();
            repaired.provenance.insert("repaired".to_owned(), json!(repair.changes));
            (repair, repaired)
        };
        matches!(self.verdict, Verdict::Invalid(_)).then(|| repair(&self.claim).map(with_scheme))
    }

    /// Saves the scheme as the native file, or beside it if that holds a better one.
    pub fn save(&self, path: &Path) -> Result<Saved, Error> {
        let mut destination = self.destination(path)?.judging_by(self.aim);
        let solution = self.solution()?;
        destination.save(&solution, !solution.answers(solution.ring()), &self.provenance)
    }

    fn destination(&self, path: &Path) -> Result<Destination, Error> {
        Output::new(path).sparing(&self.path).apart()
    }
}
