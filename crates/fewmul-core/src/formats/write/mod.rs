//! Schemes in the formats of other tools, each with its own convention for C.

mod matrices;
mod npz;
mod programs;

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde_json::Map;

use super::error::{Result, refuse};
use super::plinopt::{PARTS, split_name};
use super::{FormatError, Reading, Source, json, text};
use crate::program::Program;
use crate::{Holds, Number, Problem, Ring, Solution, Symbol, Symbolic};
use matrices::Table;

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The native file.
    Json,
    /// Formulas.
    Text,
    /// Kauers and Moosbauer's products of three forms.
    Exp,
    /// Nested lists.
    Mathematica,
    /// The `TriadSet` of Sedoglavic's catalogue.
    Maple,
    /// Perminov's dense rows.
    PerminovJson,
    /// Perminov's JSON with shared sums.
    PerminovReduced,
    /// Perminov's plain numbers.
    PerminovTxt,
    /// Benson and Ballard's three tables.
    BensonBallard,
    /// PLinOpt's three sparse matrices.
    Sms,
    /// PLinOpt's three linear programs.
    Slp,
    /// AlphaTensor's archive.
    Npz,
}

/// What is to be written.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// A proven scheme or a measured one.
    Solution(&'a Solution),
    /// A scheme with a symbol, and the problem and ring that it was proven for.
    Symbolic(&'a Problem, Ring, &'a Symbolic),
}

/// A scheme as one file or as three.
#[derive(Clone, Debug)]
pub struct Written {
    /// The name and the content of each.
    pub files: Vec<(String, Vec<u8>)>,
    /// The options that reading them back needs, for what the format has no place to say.
    pub options: Vec<String>,
}

impl Format {
    /// Every format, with its name.
    pub const ALL: [(Self, &str); 12] = [
        (Self::Json, "json"),
        (Self::Text, "text"),
        (Self::Exp, "exp"),
        (Self::Mathematica, "mathematica"),
        (Self::Maple, "maple"),
        (Self::PerminovJson, "perminov-json"),
        (Self::PerminovReduced, "perminov-reduced"),
        (Self::PerminovTxt, "perminov-txt"),
        (Self::BensonBallard, "benson-ballard"),
        (Self::Sms, "sms"),
        (Self::Slp, "slp"),
        (Self::Npz, "npz"),
    ];

    /// Whether a scheme takes three files.
    pub fn is_triple(self) -> bool {
        matches!(self, Self::Sms | Self::Slp)
    }

    /// Writes `subject` for a file called `name`, or refuses what the format cannot hold.
    pub fn write(self, subject: Subject, name: &str) -> Result<Written> {
        let contents = self
            .contents(subject)
            .map_err(|reason| FormatError::new(format!("{self} cannot hold {reason}")))?;
        let names = if self.is_triple() {
            let suffix = format!(".{self}");
            let stem = split_name(name).map_or(name.trim_end_matches(&suffix), |parts| parts.0);
            PARTS.iter().map(|part| format!("{stem}{part}{suffix}")).collect()
        } else {
            vec![name.to_owned()]
        };
        let files = names.into_iter().zip(contents).collect_vec();
        let options = if matches!(self, Self::Json | Self::Text) {
            Vec::new()
        } else {
            options(subject, &files)
        };
        Ok(Written { files, options })
    }

    fn contents(self, subject: Subject) -> Result<Vec<Vec<u8>>> {
        let one = |text: String| Ok(vec![text.into_bytes()]);
        let (table, program) = match (self, subject) {
            (Self::Json, Subject::Solution(solution)) => {
                return one(json::write(solution, &Map::new()));
            }
            (Self::Text, Subject::Solution(solution)) => return one(text::write(solution)),
            (Self::Text, Subject::Symbolic(problem, ring, symbolic)) => {
                return one(text::write_symbolic(problem, ring, symbolic));
            }
            (_, Subject::Solution(Solution::Approximate(_))) => {
                refuse!("a floating-point scheme; json and text can")
            }
            (_, Subject::Solution(Solution::Exact(proven))) => {
                match (self, proven.holds()) {
                    (Self::PerminovJson | Self::PerminovReduced, Holds::Modulo(prime))
                        if prime.get() == 2 => {}
                    (
                        Self::PerminovJson
                        | Self::PerminovReduced
                        | Self::Maple
                        | Self::BensonBallard,
                        holds @ Holds::Modulo(_),
                    ) => {
                        refuse!("a scheme that holds {holds}; json and text can")
                    }
                    _ => {}
                }
                let scheme = proven.scheme().map(|value| Number::from(value.clone()));
                let plain = || Program::plain(proven.scheme(), proven.problem().dims());
                let program = matches!(self, Self::PerminovReduced | Self::Slp)
                    .then(|| proven.program().cloned().unwrap_or_else(plain));
                (
                    Table { problem: proven.problem(), ring: proven.ring(), symbol: None, scheme },
                    program,
                )
            }
            (_, Subject::Symbolic(problem, ring, Symbolic { symbol, scheme })) => {
                match (self, symbol) {
                    (Self::Mathematica | Self::Maple, Symbol::Root(_))
                    | (Self::Sms, Symbol::Root(3))
                    | (Self::BensonBallard, Symbol::Border) => {}
                    (_, Symbol::Root(_)) => {
                        refuse!("a scheme with {symbol}; mathematica, maple and text can")
                    }
                    (_, Symbol::Border) => refuse!("a border scheme; benson-ballard and text can"),
                    (_, Symbol::Constant) => refuse!("a scheme with {symbol}; text can"),
                }
                (Table { problem, ring, symbol: Some(*symbol), scheme: scheme.clone() }, None)
            }
        };
        match (self, program) {
            (Self::Slp, Some(program)) => {
                Ok(programs::slp(&program).map(String::into_bytes).into())
            }
            (_, Some(program)) => one(programs::perminov_reduced(&table, &program)?),
            (Self::Exp, _) => one(table.exp()?),
            (Self::Mathematica, _) => one(table.mathematica()?),
            (Self::Maple, _) => one(table.maple()?),
            (Self::PerminovJson, _) => one(table.perminov_json()?),
            (Self::PerminovTxt, _) => one(table.perminov_txt()?),
            (Self::BensonBallard, _) => one(table.benson_ballard()?),
            (Self::Sms, _) => Ok(table.sms().map(String::into_bytes).into()),
            _ => Ok(vec![npz::archive(&table)?]),
        }
    }
}

/// Reads the files back, to see what they fail to say.
fn options(subject: Subject, files: &[(String, Vec<u8>)]) -> Vec<String> {
    let (problem, ring) = match subject {
        Subject::Solution(solution) => (solution.problem(), solution.ring()),
        Subject::Symbolic(problem, ring, _) => (problem, ring),
    };
    let beside = |name: &str| {
        Ok(files.iter().find(|file| file.0 == name).map(|file| file.1.clone()).unwrap_or_default())
    };
    let source = Source { name: &files[0].0, bytes: &files[0].1, beside: &beside };
    let read = |problem| Reading { problem, ..Reading::default() }.read(&source).ok()?.pop();
    let mut options = Vec::new();
    let claim = read(None).filter(|claim| claim.problem.is_same_map(problem)).or_else(|| {
        let is_custom = matches!(problem.kind(), crate::problem::Kind::Custom(_));
        options.push(if is_custom { "--as FILE".to_owned() } else { format!("--as '{problem}'") });
        read(Some(problem.clone()))
    });
    if claim.is_some_and(|claim| claim.ring.field() != ring.field()) {
        options.push(format!("--ring {ring}"));
    }
    options
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Self::ALL.iter().filter(|entry| entry.0 == *self).try_for_each(|entry| f.write_str(entry.1))
    }
}

impl FromStr for Format {
    type Err = FormatError;

    fn from_str(text: &str) -> Result<Self> {
        match Self::ALL.iter().find(|entry| entry.1.eq_ignore_ascii_case(text)) {
            Some(entry) => Ok(entry.0),
            None => refuse!(
                "unknown format `{text}`; use one of {}",
                Self::ALL.iter().map(|entry| entry.1).format(", ")
            ),
        }
    }
}
