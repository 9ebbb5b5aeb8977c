//! One self-contained HTML page about runs and comparisons.

mod chart;
mod comparison;
mod picture;
mod run;

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::Value;

use crate::compare::ComparisonSettings;
use crate::folder::{Manifest, refusal};
use crate::run_directory::{RunSettings, best_in};
use crate::{Error, describe, headline};

/// Longer formulas are left to the scheme's file.
const FORMULA_BYTES: usize = 1 << 20;

/// A page, and the plots in it.
#[derive(Debug, Default)]
pub struct Report {
    /// The page. It loads nothing and runs no script.
    pub html: String,
    /// Each plot's file name and SVG.
    pub plots: Vec<(String, String)>,
}

/// What the page says about one directory.
struct Section {
    title: String,
    /// The arguments of `fewmul` that repeat it.
    command: Vec<String>,
    table: Markup,
    figures: Vec<Figure>,
}

struct Figure {
    name: &'static str,
    caption: &'static str,
    svg: String,
}

impl Report {
    /// Reads the directories, which may still be in use.
    pub fn new(folders: &[PathBuf]) -> Result<Self, Error> {
        let mut report = Self::default();
        let sections = (1..).zip(folders).map(|(number, folder)| report.section(number, folder));
        let sections: Vec<Markup> = sections.try_collect()?;
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "fewmul report" }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body { h1 { "fewmul report" } @for section in sections { (section) } }
            }
        };
        Ok(Self { html: page.into_string(), ..report })
    }

    fn section(&mut self, number: usize, folder: &Path) -> Result<Markup, Error> {
        let mut section = match (RunSettings::read(folder)?, ComparisonSettings::read(folder)?) {
            (Some(settings), _) => run::section(folder, &settings)?,
            (_, Some(settings)) => comparison::section(folder, &settings)?,
            _ => return Err(refusal(folder, "it holds no run; make one with --run")),
        };
        let best = best_in(folder)?;
        section.figures.extend(best.as_ref().and_then(picture::figure));
        let file_name = |figure: &Figure| format!("{number}-{}.svg", figure.name);
        self.plots
            .extend(section.figures.iter().map(|figure| (file_name(figure), figure.svg.clone())));
        let words =
            section.command.iter().map(|word| shlex::try_quote(word).unwrap_or_default()).join(" ");
        Ok(html! {
            section {
                h2 { (section.title) }
                p.folder { (folder.display()) }
                p.result { (best.as_ref().map_or("No result yet.".to_owned(), headline)) }
                (section.table)
                @for figure in &section.figures {
                    figure {
                        (PreEscaped(&figure.svg))
                        figcaption {
                            (figure.caption) " "
                            a download=(file_name(figure)) href={ "data:image/svg+xml;base64," (BASE64_STANDARD.encode(&figure.svg)) } { "Save as SVG" }
                        }
                    }
                }
                @if let Some(formulas) = best.as_ref().map(describe).filter(|text| text.len() < FORMULA_BYTES) {
                    h3 { "Formulas" }
                    pre.formulas { (formulas) }
                }
                h3 { "To repeat it" }
                pre.command { "fewmul " (words) }
            }
        })
    }
}

/// A problem as it is typed. A user's own map is in the file that they gave.
fn problem_argument(problem: &Value) -> String {
    problem.as_str().unwrap_or("YOUR-EQUATIONS.txt").to_owned()
}

/// `--name value` for each value.
fn options(name: &str, values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().flat_map(|value| [format!("--{name}"), value.to_string()]).collect()
}
