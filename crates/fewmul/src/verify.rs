//! Checking what a file claims.

use std::fmt;
use std::path::{Path, PathBuf};

use fewmul_core::diagnosis::Diagnosis;
use fewmul_core::formats::{Claim, Coefficients, json};
use fewmul_core::program::Program;
use fewmul_core::{
    Approximation, Proven, ProvenSymbolic, Refutation, Ring, Solution, Symbol, constant, prove,
    prove_symbolic,
};
use serde_json::{Map, Value, json};

use crate::describe::{headline, subject};
use crate::error::prefix;
use crate::optimize::exact;
use crate::{Aim, Error};

/// What the checker made of a claim.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// Proven, or for floating point, measured.
    Checked(Solution),
    /// Proven with this symbol in its coefficients; for a border parameter, in the limit.
    Symbolic(Symbol, ProvenSymbolic),
    /// It does not compute its problem in its ring.
    Invalid(Diagnosis),
}

impl Verdict {
    /// Whether the scheme is proven, or is a floating-point one at fitness 1 - 1e-10.
    pub fn is_valid(&self) -> bool {
        match self {
            Self::Checked(solution) => solution.answers(solution.ring()),
            Self::Symbolic(..) => true,
            Self::Invalid(_) => false,
        }
    }
}

fn verify(claim: &Claim) -> Verdict {
    let Claim { problem, ring, coefficients, .. } = claim;
    let exact_ring = ring.exact();
    let measure = |scheme| Approximation::measure(problem, scheme).map(Solution::Approximate);
    let verdict = match coefficients {
        Coefficients::Float(scheme) => measure(scheme.clone()).map(Verdict::Checked),
        Coefficients::Exact(scheme) => match prove(problem, exact_ring, scheme.clone()) {
            Err(_) if *ring == Ring::R => measure(scheme.to_floats()).map(Verdict::Checked),
            proof => proof.map(|proven| Verdict::Checked(Solution::Exact(proven))),
        },
        Coefficients::Symbolic(symbolic) => prove_symbolic(problem, exact_ring, symbolic)
            .map(|proven| Verdict::Symbolic(symbolic.symbol, proven)),
        // The diagnosis finds which outputs.
        Coefficients::Mixed(_) => Err(Refutation::Wrong(Vec::new())),
    };
    verdict.unwrap_or_else(|refutation| Verdict::Invalid(Diagnosis::new(claim, refutation)))
}

/// A scheme, and the verdict on it. It displays as `verify` prints it.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The file that it came from, or an empty path.
    pub path: PathBuf,
    /// What it says.
    pub claim: Claim,
    /// Whether that is so.
    pub verdict: Verdict,
    /// The keys of its file that say how it came about.
    pub(crate) provenance: Map<String, Value>,
    /// What its program was made for.
    pub(crate) aim: Option<Aim>,
}

/// The keys of a scheme file that say how it came about: the version, and the `entries` with a value.
pub(crate) fn provenance<const N: usize>(entries: [(&str, Value); N]) -> Map<String, Value> {
    let entries = entries.into_iter().chain([("version", json!(env!("CARGO_PKG_VERSION")))]);
    entries.filter(|entry| !entry.1.is_null()).map(|(key, value)| (key.to_owned(), value)).collect()
}

impl From<Solution> for Checked {
    fn from(solution: Solution) -> Self {
        let (coefficients, program) = match &solution {
            Solution::Exact(proven) => {
                (Coefficients::Exact(proven.scheme().clone()), proven.program().cloned())
            }
            Solution::Approximate(near) => (Coefficients::Float(near.scheme().clone()), None),
        };
        let claim = Claim::new(solution.problem().clone(), solution.ring(), coefficients);
        Self::judged(Path::new(""), Claim { program, ..claim }, Verdict::Checked(solution))
    }
}

impl Checked {
    /// Checks a claim exactly. In the ring `r`, what is not exact is measured.
    pub fn new(claim: Claim) -> Self {
        Self::at(Path::new(""), claim)
    }

    pub(crate) fn at(path: &Path, mut claim: Claim) -> Self {
        let verdict = verify(&claim);
        if let (Verdict::Checked(Solution::Exact(proven)), Some(program)) =
            (&verdict, &claim.program)
            && let Err(error) = proven.clone().with_program(program.clone())
        {
            claim.notes.push(format!("{error}, so it is ignored"));
            claim.program = None;
        }
        Self::judged(path, claim, verdict)
    }

    fn judged(path: &Path, claim: Claim, verdict: Verdict) -> Self {
        Self { path: path.to_owned(), claim, verdict, provenance: provenance([]), aim: None }
    }

    /// The proven scheme, for what needs one. An invalid scheme is [`Error::Invalid`].
    pub fn proven(&self) -> Result<Proven, Error> {
        exact(self.solution()?)
    }

    /// The solution, with the file's own program if that is shorter than the plain sums.
    pub fn solution(&self) -> Result<Solution, Error> {
        match &self.verdict {
            Verdict::Checked(Solution::Exact(proven)) => {
                Ok(Solution::Exact(self.with_own_program(proven).unwrap_or_else(|| proven.clone())))
            }
            Verdict::Checked(solution) => Ok(solution.clone()),
            Verdict::Symbolic(symbol, _) => {
                let Claim { problem, ring, coefficients, .. } = &self.claim;
                let whole = match coefficients {
                    Coefficients::Symbolic(symbolic) if *symbol == Symbol::Constant => {
                        constant::unreduced(problem, *ring, symbolic)
                    }
                    _ => None,
                };
                whole.map(Solution::Exact).ok_or_else(|| {
                    Error::Request(format!(
                        "{}the scheme has {} in its {}, and this needs integers or fractions",
                        prefix(&self.path),
                        symbol.spelled_for(problem),
                        if *symbol == Symbol::Constant { "factors" } else { "coefficients" }
                    ))
                })
            }
            Verdict::Invalid(_) => Err(Error::Invalid(self.clone().into())),
        }
    }

    fn with_own_program(&self, proven: &Proven) -> Option<Proven> {
        if let Some(program) = &self.claim.program {
            return proven.clone().with_program(program.clone()).ok();
        }
        let size = |program: &Program| (program.additions(), program.scalings());
        let own = self.claim.listing.as_ref()?.program().ok()?;
        let plain = Program::plain(proven.scheme(), proven.problem().dims());
        let is_shorter = size(&own).0 < size(&plain).0 || size(&own).1 < size(&plain).1;
        is_shorter.then(|| proven.clone().with_program(own).ok())?
    }

    /// What the scheme is and where it holds; or what is wrong with it, over several lines.
    pub fn summary(&self) -> String {
        let Claim { problem, ring, .. } = &self.claim;
        let start = subject(problem, self.claim.rank());
        let field = ring.exact().title();
        match &self.verdict {
            Verdict::Checked(solution) => headline(solution),
            Verdict::Symbolic(symbol @ Symbol::Border, _) => format!(
                "{start}: a border scheme, proven over {field} to give the product only in the limit as \
                 {symbol} goes to 0"
            ),
            Verdict::Symbolic(symbol @ Symbol::Constant, proven) => format!(
                "{start}: exact for every {}, proven over {field}, holds {}",
                symbol.spelled_for(problem),
                proven.holds()
            ),
            Verdict::Symbolic(symbol, proven) => format!(
                "{start}: exact, proven over {field}({symbol}), holds given {symbol} {}",
                proven.holds()
            ),
            Verdict::Invalid(diagnosis) => {
                format!("invalid as {problem} over {field}; {diagnosis}")
            }
        }
    }

    /// The verdict as one JSON object.
    pub fn to_json(&self) -> Value {
        let Claim { problem, ring, member, notes, coefficients, .. } = &self.claim;
        let mut object = json!({
            "file": self.path.to_string_lossy(),
            "valid": self.verdict.is_valid(),
            "problem": json::problem_value(problem),
            "rank": self.claim.rank(),
            "ring": match coefficients {
                Coefficients::Symbolic(symbolic) if symbolic.symbol == Symbol::Border => json!("border"),
                Coefficients::Symbolic(symbolic) if symbolic.symbol != Symbol::Constant => json!(format!("{ring}({})", symbolic.symbol)),
                _ => json!(ring),
            },
            "status": match self.verdict {
                Verdict::Checked(Solution::Approximate(_)) => "approximate",
                Verdict::Symbolic(Symbol::Border, _) => "border",
                Verdict::Checked(_) | Verdict::Symbolic(..) => "exact",
                Verdict::Invalid(_) => "invalid",
            },
            "wrong": [],
            "summary": self.summary().lines().next(),
        });
        match &self.verdict {
            Verdict::Invalid(Diagnosis { wrong, differences, hints, .. }) => {
                object["wrong"] = json!(wrong);
                object["differences"] = json!(differences);
                object["hints"] = hints.iter().map(ToString::to_string).collect();
            }
            Verdict::Checked(Solution::Exact(proven)) => {
                object["holds"] = json!(proven.holds().to_string())
            }
            Verdict::Symbolic(Symbol::Constant, proven) => {
                object["holds"] = json!(proven.holds().to_string())
            }
            Verdict::Checked(near) => object["fitness"] = json!(near.fitness()),
            Verdict::Symbolic(..) => {}
        }
        if let Some(member) = member {
            object["member"] = json!(member);
        }
        if !notes.is_empty() {
            object["notes"] = json!(notes);
        }
        object
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let member =
            self.claim.member.as_ref().map(|name| format!(" [{name}]")).unwrap_or_default();
        let source = format!("{}{member}", self.path.display());
        write!(f, "{}{}", prefix(source.trim_start().as_ref()), self.summary())?;
        self.claim.notes.iter().try_for_each(|note| write!(f, "\n  note: {note}"))
    }
}
