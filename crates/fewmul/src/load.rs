//! Reading problems and schemes from files. The path `-` is standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use fewmul_core::expr::has_equals;
use fewmul_core::formats::{Claim, FormatError, Reading, Source};
use fewmul_core::problem::ProblemError;
use fewmul_core::{Problem, Proven, Ring, Solution, limits};
use rayon::prelude::*;

use crate::{Checked, Error, Start};

/// A built-in problem such as `poly:3`, the one in the file of that name, or the equations that
/// `text` is, such as `re = a*c - b*d; im = a*d + b*c`.
pub fn load_problem(text: &str) -> Result<Problem, Error> {
    let path = Path::new(text);
    let looks_like_path = text == "-" || !text.contains(':') && text.contains(['.', '/']);
    match text.parse() {
        Err(_) if path.exists() => read(path, |file| file.problem()),
        Err(_) if has_equals(text) => typed(text, |typed| typed.problem()),
        Err(ProblemError::Unknown { .. }) if looks_like_path => read(path, |file| file.problem()),
        parsed => Ok(parsed?),
    }
}

/// Checks every scheme in a file, or the member that `reading` chooses. There is at least one.
pub fn load_all(path: &Path, reading: &Reading) -> Result<Vec<Checked>, Error> {
    let claims = read(path, |file| reading.read(file))?;
    let check = |claim| Checked::at(path, claim);
    if claims.len() == 1 {
        return Ok(claims.into_iter().map(check).collect());
    }
    // The global pool would be left without threads in a process that is forked later.
    let pool = rayon::ThreadPoolBuilder::new().build();
    let pool = pool.map_err(|error| Error::Threads(io::Error::other(error)))?;
    Ok(pool.install(|| claims.into_par_iter().map(check).collect()))
}

/// Checks the one scheme in a file, or the member that `reading` chooses.
pub fn load(path: &Path, reading: &Reading) -> Result<Checked, Error> {
    only(path, read(path, |file| reading.read(file))?)
}

/// Checks the scheme in a text: formulas, or what a file in any text format would hold.
pub fn parse(text: &str, reading: &Reading) -> Result<Checked, Error> {
    only(Path::new(""), typed(text, |typed| reading.read(typed))?)
}

fn only(path: &Path, mut claims: Vec<Claim>) -> Result<Checked, Error> {
    if let [first, _, ..] = claims.as_slice() {
        return Err(Error::Request(format!(
            "{}it holds {} schemes; choose one, as in --member {}",
            crate::error::prefix(path),
            claims.len(),
            first.member.as_deref().unwrap_or_default()
        )));
    }
    Ok(Checked::at(path, claims.remove(0)))
}

/// The schemes of a file, proven for `problem` so that a search can start from them. One that
/// fails in the ring that the file states may still hold in `ring`.
pub(crate) fn starts(
    Start { file, member }: &Start,
    problem: &Problem,
    ring: Ring,
) -> Result<Vec<Proven>, Error> {
    let refuse = |reason| Error::Request(format!("{} {reason}", file.display()));
    let prove = |claim: Claim| {
        let in_ring = Checked::at(file, Claim { ring, ..claim.clone() });
        let checked = if in_ring.verdict.is_valid() { in_ring } else { Checked::at(file, claim) };
        match checked.solution()? {
            Solution::Exact(proven) => Ok(proven),
            Solution::Approximate(_) => Err(refuse(
                "is in floating point, and a search starts from an exact scheme; without --start, \
                 --method genetic --ring q rounds what it finds"
                    .to_owned(),
            )),
        }
    };
    let own = Reading { member: member.clone(), ..Reading::default() };
    let asked = Reading { problem: Some(problem.clone()), ..own.clone() };
    read(file, |source| {
        let claims =
            asked.read(source).map_err(|source| Error::Format { path: file.clone(), source });
        let starts = claims.and_then(|claims| claims.into_iter().map(prove).collect());
        Ok(starts.map_err(|error| match own.read(source).as_deref() {
            Ok([claim, ..]) if !claim.problem.is_same_map(problem) => {
                refuse(format!("holds a scheme for {}, not for {problem}", claim.problem))
            }
            _ => error,
        }))
    })?
}

fn typed<T>(text: &str, parse: impl FnOnce(&Source) -> Result<T, FormatError>) -> Result<T, Error> {
    Ok(parse(&Source::new("", text.as_bytes()))?)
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
