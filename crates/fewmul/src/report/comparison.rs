//! The section about one comparison.

use std::path::Path;

use itertools::Itertools;
use maud::html;

use super::chart::{self, Axis, Line};
use super::{Figure, Section, options, problem_in};
use crate::Error;
use crate::compare::{self, ComparisonSettings, Standing};

pub fn section(folder: &Path, settings: &ComparisonSettings) -> Result<Section, Error> {
    let trials = compare::trials_in(folder)?;
    let standings = compare::standings(&trials);
    let (first, last) =
        trials.iter().map(|trial| trial.seconds).minmax().into_option().unwrap_or_default();
    let line = |(colour, standing): (usize, &Standing)| {
        let solved =
            trials.iter().filter(|trial| trial.solved && trial.variant == standing.variant);
        let times = [first / 2.0]
            .into_iter()
            .chain(solved.map(|trial| trial.seconds).sorted_by(f64::total_cmp));
        let points = times
            .enumerate()
            .map(|(count, time)| (time, count as f64 / standing.runs as f64))
            .collect_vec();
        Line {
            label: Some(standing.variant.clone()),
            colour,
            points: chart::staircase(&points, 2.0 * last),
            marks: Vec::new(),
        }
    };
    let axes = [Axis::Logarithmic("seconds"), Axis::Linear("share solved")];
    let svg = chart::draw(axes, &standings.iter().enumerate().map(line).collect_vec());
    let caption = "The share of the seeds that had reached the target by each time.";

    let (problem, argument) = problem_in(folder, &settings.problem)?;
    let joined = |values: &[String]| (!values.is_empty()).then(|| values.join(","));
    let command = [
        vec!["compare".to_owned(), argument],
        options("rank", settings.rank),
        options("ring", [settings.ring]),
        options("method", joined(&settings.methods)),
        options("preset", joined(&settings.presets)),
        options("set", &settings.settings),
        options("seed", [settings.first_seed]),
        options("seeds", [settings.seeds]),
        options("threads", [settings.threads]),
        options("steps", settings.steps),
        options("time", [settings.time]),
    ];
    let table = html! {
        table {
            tr { @for column in Standing::COLUMNS { th { (column) } } }
            @for standing in &standings { tr { @for cell in standing.cells() { td { (cell) } } } }
        }
    };
    Ok(Section {
        title: format!("Comparison on {problem}"),
        command: command.concat(),
        table,
        figures: svg.map(|svg| Figure { name: "solved", caption, svg }).into_iter().collect(),
    })
}
