//! Checking what a file claims.

use std::fmt;
use std::path::{Path, PathBuf};

use fewmul_core::diagnosis::Diagnosis;
use fewmul_core::formats::{Claim, Coefficients, json};
use fewmul_core::program::Program;
use fewmul_core::{
    Approximation, Proven, ProvenSymbolic, Refutation, Ring, Solution, Symbol, prove,
    prove_symbolic,
};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::{Error, headline};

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

/// Checks a claim exactly. In the ring `r`, what is not exact is measured.
pub fn verify(claim: &Claim) -> Verdict {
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

/// One scheme of a file, and the verdict on it. It displays as `verify` prints it.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The file.
    pub path: PathBuf,
    /// What it says.
    pub claim: Claim,
    /// Whether that is so.
    pub verdict: Verdict,
}

impl Checked {
    /// Checks a claim that was read from `path`.
    pub fn new(path: &Path, mut claim: Claim) -> Self {
        let verdict = verify(&claim);
        if let (Verdict::Checked(Solution::Exact(proven)), Some(program)) =
            (&verdict, &claim.program)
            && let Err(error) = proven.clone().with_program(program.clone())
        {
            claim.notes.push(format!("{error}, so it is ignored"));
            claim.program = None;
        }
        Self { path: path.to_owned(), verdict, claim }
    }

    /// Checks every claim of a file, on all cores.
    pub fn all(path: &Path, claims: Vec<Claim>) -> Vec<Self> {
        let check = |claim| Self::new(path, claim);
        // One scheme is not worth starting the threads for.
        if claims.len() == 1 {
            claims.into_iter().map(check).collect()
        } else {
            claims.into_par_iter().map(check).collect()
        }
    }

    /// The solution, with the file's own program if that is shorter than the plain sums.
    pub fn solution(&self) -> Result<Solution, Error> {
        match &self.verdict {
            Verdict::Checked(Solution::Exact(proven)) => {
                Ok(Solution::Exact(self.with_own_program(proven).unwrap_or_else(|| proven.clone())))
            }
            Verdict::Checked(solution) => Ok(solution.clone()),
            Verdict::Symbolic(symbol, _) => Err(Error::Request(format!(
                "{} has {symbol} in its coefficients, and this needs integers or fractions",
                self.path.display()
            ))),
            Verdict::Invalid(_) => Err(Error::Invalid(self.to_string())),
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
        let start = || format!("{problem} with {} multiplications", self.claim.rank());
        let field = ring.exact().title();
        match &self.verdict {
            Verdict::Checked(solution) => headline(solution),
            Verdict::Symbolic(symbol @ Symbol::Border, _) => format!(
                "{}: a border scheme, proven over {field} to give the product only in the limit as \
                 {symbol} goes to 0",
                start()
            ),
            Verdict::Symbolic(symbol, proven) => format!(
                "{}: exact, proven over {field}({symbol}), holds given {symbol} {}",
                start(),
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
                Coefficients::Symbolic(symbolic) => json!(format!("{ring}({})", symbolic.symbol)),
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
        if let Verdict::Invalid(Diagnosis { wrong, differences, hints, .. }) = &self.verdict {
            object["wrong"] = json!(wrong);
            object["differences"] = json!(differences);
            object["hints"] = hints.iter().map(ToString::to_string).collect();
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
        write!(f, "{}{member}: {}", self.path.display(), self.summary())?;
        self.claim.notes.iter().try_for_each(|note| write!(f, "\n  note: {note}"))
    }
}
