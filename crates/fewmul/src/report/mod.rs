//! One self-contained HTML page about runs and comparisons.

mod chart;
mod comparison;
mod picture;
mod run;

use std::fs;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use fewmul_core::formats::{json, text};
use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::Value;

use crate::compare::ComparisonSettings;
use crate::describe::{describe, headline};
use crate::folder::{Manifest, refusal};
use crate::run_directory::{RunSettings, best_in};
use crate::summary::SHOWN_BYTES;
use crate::{Error, Output, Problem};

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

    /// Writes the page, and each plot in the directory `svg`. It gives the plots' paths.
    pub fn save(&self, page: &Path, svg: Option<&Path>) -> Result<Vec<PathBuf>, Error> {
        Output::new(page).write(&self.html)?;
        let Some(folder) = svg else { return Ok(Vec::new()) };
        fs::create_dir_all(folder)
            .map_err(|source| Error::Write { path: folder.to_owned(), source })?;
        let write = |(name, svg): &(String, String)| {
            let file = Output::new(folder.join(name));
            file.write(svg).map(|()| file.path)
        };
        self.plots.iter().map(write).collect()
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
                @if let Some(formulas) = best.as_ref().map(describe).filter(|text| text.len() < SHOWN_BYTES) {
                    h3 { "Formulas" }
                    pre.formulas { (formulas) }
                }
                h3 { "To repeat it" }
                pre.command { "fewmul " (words) }
            }
        })
    }
}

/// The problem that a directory's settings hold, and the argument that stands for it.
fn problem_in(folder: &Path, value: &Value) -> Result<(Problem, String), Error> {
    let problem = json::read_problem(&value.to_string());
    let problem = problem.map_err(|error| refusal(folder, error.to_string()))?;
    let argument = text::write_problem(&problem);
    Ok((problem, argument))
}

/// `--name value` for each value.
fn options(name: &str, values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().flat_map(|value| [format!("--{name}"), value.to_string()]).collect()
}
