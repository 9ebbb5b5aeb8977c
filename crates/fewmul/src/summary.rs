//! A file's scheme as formulas, with the figures by which schemes are compared.

use std::fmt::Write;

use fewmul_core::formats::{Coefficients, text};
use fewmul_core::{Ring, Solution, Symbol, records};
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use crate::describe::{describe, describe_program};
use crate::{Aim, Checked, Extras, Language, Verdict};

/// Longer formulas are left out of a page or a notebook.
pub(crate) const SHOWN_BYTES: usize = 1 << 20;
/// A notebook takes long to typeset more products.
const TYPESET_RANK: usize = 100;

#[derive(Serialize)]
struct Figures {
    schoolbook: usize,
    best_known: Option<usize>,
    /// In the file's own program, where it has one.
    additions: usize,
    plain_additions: usize,
    /// Of the matrix product that comes from using the scheme recursively.
    exponent: Option<f64>,
    growth_factor: Option<f64>,
}

impl Checked {
    /// The formulas, after comments that say what the scheme is and how it compares. An invalid
    /// scheme has only its verdict.
    pub fn show(&self) -> String {
        let Some((figures, formulas)) = self.figures().zip(self.formulas()) else {
            return self.to_string();
        };
        let Figures { additions, plain_additions, exponent, growth_factor, .. } = figures;
        let mut lines = format!("# additions: {additions}");
        if additions != plain_additions {
            let _ = write!(lines, " in the file's own program, {plain_additions} as written below");
        }
        if let Some(exponent) = exponent {
            let _ = write!(lines, "\n# exponent: {exponent:.4}");
        }
        if let Some(growth) = growth_factor {
            let _ = write!(lines, "; growth factor: {growth:.2}");
        }
        for remark in self
            .claim
            .member
            .iter()
            .map(|name| format!("member {name}"))
            .chain(self.claim.notes.clone())
        {
            let _ = write!(lines, "\n# {remark}");
        }
        let comments: usize = formulas
            .lines()
            .take_while(|line| line.starts_with('#'))
            .map(|line| line.len() + 1)
            .sum();
        format!("{}{lines}\n{}", &formulas[..comments], &formulas[comments..])
    }

    /// The optimised program if there is one, and else what [`Checked::show`] gives.
    pub fn describe(&self) -> String {
        match self.claim.program.as_ref().and_then(|_| self.proven().ok()) {
            Some(proven) => describe_program(&proven, self.aim.as_ref().and_then(Aim::prices)),
            None => self.show(),
        }
    }

    /// The same for a web page or a notebook. Every name in it is escaped.
    pub fn to_html(&self) -> String {
        let text = Some(self.describe()).filter(|text| text.len() < SHOWN_BYTES);
        let text = text.unwrap_or_else(|| self.to_string());
        maud::html! { pre style="max-height: 40em; overflow: auto" { (text) } }.into_string()
    }

    /// A small proven scheme, as it stands, in an `align*` environment.
    pub fn to_latex(&self) -> Option<String> {
        let proven = (self.claim.rank() <= TYPESET_RANK).then(|| self.proven())?.ok()?;
        let source = fewmul_code::emit(&proven, Language::Latex, Extras::default()).ok()?;
        Some(source.lines().filter(|line| !line.starts_with('%')).join("\n"))
    }

    /// The verdict, the figures and the formulas as one JSON object.
    pub fn show_json(&self) -> Value {
        let mut object = self.to_json();
        if let Value::Object(figures) = json!(self.figures()) {
            figures.into_iter().for_each(|(key, value)| object[key] = value);
            object["formulas"] = json!(self.formulas());
        }
        object
    }

    fn formulas(&self) -> Option<String> {
        let (problem, ring) = (&self.claim.problem, self.claim.ring);
        match (&self.verdict, &self.claim.coefficients) {
            (Verdict::Checked(solution), _) => Some(describe(solution)),
            (Verdict::Symbolic(..), Coefficients::Symbolic(symbolic)) => {
                let mut text =
                    format!("# {}\n# schoolbook: {}", self.summary(), problem.schoolbook_rank());
                let record = records::best_known(problem, ring);
                if let Some(record) = record.filter(|_| symbolic.symbol != Symbol::Constant) {
                    let _ = write!(
                        text,
                        "; best known rank without {}: {} ({})",
                        symbolic.symbol, record.rank, record.source
                    );
                }
                Some(text + "\n" + &text::write_symbolic(problem, ring, symbolic))
            }
            _ => None,
        }
    }

    fn figures(&self) -> Option<Figures> {
        let (problem, ring) = (&self.claim.problem, self.claim.ring);
        let outputs = problem.dims()[2];
        let (plain_additions, sizes) = match (&self.verdict, &self.claim.coefficients) {
            (Verdict::Checked(Solution::Exact(proven)), _) => {
                let has_sizes = !matches!(ring, Ring::Gf(_));
                (
                    proven.scheme().plain_additions(outputs),
                    has_sizes.then(|| proven.scheme().to_floats()),
                )
            }
            (Verdict::Checked(Solution::Approximate(near)), _) => {
                (near.scheme().plain_additions(outputs), Some(near.scheme().clone()))
            }
            (Verdict::Symbolic(..), Coefficients::Symbolic(symbolic)) => {
                (symbolic.scheme.plain_additions(outputs), symbolic.magnitudes())
            }
            _ => return None,
        };
        let own = match self.solution() {
            Ok(Solution::Exact(proven)) => proven.program().map(|program| program.additions()),
            _ => None,
        };
        // An approximation says nothing about the exponent, though a border scheme does.
        let is_proven =
            matches!(self.verdict, Verdict::Checked(Solution::Exact(_)) | Verdict::Symbolic(..));
        let volume = problem.matrix_shape().map(|shape| shape.iter().product::<usize>() as f64);
        let exponent = volume
            .filter(|&volume| is_proven && volume > 1.0)
            .map(|volume| 3.0 * (self.claim.rank() as f64).log(volume));
        Some(Figures {
            schoolbook: problem.schoolbook_rank(),
            best_known: records::best_known(problem, ring).map(|record| record.rank),
            additions: own.unwrap_or(plain_additions),
            plain_additions,
            exponent,
            growth_factor: exponent.and(sizes).map(|sizes| sizes.growth_factor()),
        })
    }
}
