//! Reading problems and schemes from files. The path `-` is standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use fewmul_core::formats::{Claim, FormatError, Reading, Source};
use fewmul_core::problem::ProblemError;
use fewmul_core::{Problem, Proven, Ring, Solution, limits};

use crate::{Checked, Error};

/// A built-in problem such as `poly:3`, or else the one in the file of that name.
pub fn load_problem(text: &str) -> Result<Problem, Error> {
    let path = Path::new(text);
    let looks_like_path = text == "-" || !text.contains(':') && text.contains(['.', '/']);
    match text.parse() {
        Err(ProblemError::Unknown { .. }) if looks_like_path => read(path, |file| file.problem()),
        Err(_) if path.exists() => read(path, |file| file.problem()),
        parsed => Ok(parsed?),
    }
}

/// Every scheme in a file, or the member that `reading` chooses. There is at least one.
pub fn load_all(path: &Path, reading: &Reading) -> Result<Vec<Claim>, Error> {
    read(path, |file| reading.read(file))
}

/// The one scheme in a file, or the member that `reading` chooses.
pub fn load(path: &Path, reading: &Reading) -> Result<Claim, Error> {
    let mut claims = load_all(path, reading)?;
    if let [first, _, ..] = claims.as_slice() {
        return Err(Error::Request(format!(
            "{} holds {} schemes; choose one, as in --member {}",
            path.display(),
            claims.len(),
            first.member.as_deref().unwrap_or_default()
        )));
    }
    Ok(claims.remove(0))
}

/// That scheme proven, with the file's own program if it shares any sum; or if it is in floating
/// point, measured. An invalid scheme is [`Error::Invalid`].
pub fn load_solution(path: &Path, reading: &Reading) -> Result<Solution, Error> {
    Checked::new(path, load(path, reading)?).solution()
}

/// Every scheme in a file, or one member, proven for `problem` so that a search can start from it.
/// One that fails in the ring that the file states may still hold in `ring`.
pub fn load_starts(
    path: &Path,
    member: Option<String>,
    problem: &Problem,
    ring: Ring,
) -> Result<Vec<Proven>, Error> {
    let reading = Reading { problem: Some(problem.clone()), ring: None, member };
    let prove = |claim: Claim| {
        let in_ring = Checked::new(path, Claim { ring, ..claim.clone() });
        let checked = if in_ring.verdict.is_valid() { in_ring } else { Checked::new(path, claim) };
        match checked.solution()? {
            Solution::Exact(proven) => Ok(proven),
            Solution::Approximate(_) => Err(Error::Request(format!(
                "{} is in floating point, and a search starts from an exact scheme; try \
                 `fewmul verify --repair`",
                path.display()
            ))),
        }
    };
    load_all(path, &reading)?.into_iter().map(prove).collect()
}

fn read<T>(path: &Path, parse: impl FnOnce(&Source) -> Result<T, FormatError>) -> Result<T, Error> {
    let bytes = bytes(path).map_err(|source| Error::Read { path: path.to_owned(), source })?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let beside = |name: &str| self::bytes(&path.with_file_name(name));
    parse(&Source { name: &name, bytes: &bytes, beside: &beside })
        .map_err(|source| Error::Format { path: path.to_owned(), source })
}

fn bytes(path: &Path) -> io::Result<Vec<u8>> {
    let too_long =
        || io::Error::other(format!("it is past the limit of {} MiB", limits::BYTES >> 20));
    let (source, len): (Box<dyn Read>, _) = if path == Path::new("-") {
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let len = file.metadata()?.len();
        (Box::new(file), len)
    };
    if len > limits::BYTES as u64 {
        return Err(too_long());
    }
    let mut bytes = Vec::with_capacity(len as usize);
    source.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > limits::BYTES { Err(too_long()) } else { Ok(bytes) }
}
