//! The section about one run.

use std::collections::BTreeMap;
use std::path::Path;

use fewmul_driver::Journal;
use fewmul_driver::history::{self, Row};
use itertools::Itertools;
use maud::html;

use super::chart::{self, Axis, Line, Point};
use super::{Figure, Section, options, problem_in};
use crate::Error;
use crate::run_directory::RunSettings;

const TIME: Axis = Axis::Linear("seconds");
/// The most dots on one island's line.
const MARKS: usize = 25;

/// For each series, and each process and worker in it, its values over time.
struct History(BTreeMap<String, BTreeMap<(usize, usize), Vec<Point>>>);

pub fn section(folder: &Path, settings: &RunSettings) -> Result<Section, Error> {
    let mut history = History(BTreeMap::new());
    let mut last = None;
    let paths =
        (0..).map(|rank| Journal::history_path(folder, rank)).take_while(|path| path.exists());
    for (rank, path) in paths.enumerate() {
        let rows: Vec<Row> = history::read(&path).map_err(|source| Error::Read { path, source })?;
        last = last.or(rows.last().cloned());
        for row in rows {
            let points =
                history.0.entry(row.series).or_default().entry((rank, row.worker)).or_default();
            // After a kill, a run goes back to its checkpoint and lives that time again.
            points.truncate(points.partition_point(|point| point.0 <= row.seconds));
            points.push((row.seconds, row.value));
        }
    }
    let end = last.as_ref().map_or(0.0, |row| row.seconds);
    let figure = |name, caption, y_axis, lines: Vec<Line>| {
        Some(Figure { name, caption, svg: chart::draw([TIME, y_axis], &lines)? })
    };
    let best = |series| {
        history
            .lines(series)
            .map(|line| Line {
                points: chart::staircase(&line.points, end),
                marks: line.points,
                ..line
            })
            .collect()
    };
    let losses = [("training_loss", "training"), ("test_loss", "test")]
        .into_iter()
        .enumerate()
        .flat_map(|(colour, (series, label))| {
            history.lines(series).take(1).map(move |line| Line {
                label: Some(label.to_owned()),
                colour,
                ..line
            })
        });
    let figures = [
        figure(
            "islands",
            "The best fitness on each island. A dot marks the arrival of migrants.",
            Axis::Linear("fitness"),
            history.islands("fitness"),
        ),
        figure(
            "islands",
            "The best penalised error on each island; a jump up is a restart. A dot marks the arrival of migrants.",
            Axis::Logarithmic("error plus ridge penalty"),
            history.islands("penalised_error"),
        ),
        figure(
            "loss",
            "The loss of the first thread's best network.",
            Axis::Logarithmic("mean squared error"),
            losses.collect(),
        ),
        figure(
            "error",
            "The least error of any candidate.",
            Axis::Logarithmic("squared error"),
            best("best_error"),
        ),
        figure("rank", "The lowest rank proven.", Axis::Linear("rank"), best("rank")),
    ];

    let (problem, argument) = problem_in(folder, &settings.problem)?;
    let command = [
        vec!["find".to_owned(), argument],
        options("rank", settings.rank),
        options("ring", [settings.ring]),
        options("method", [&settings.method]),
        options("preset", &settings.preset),
        options("set", &settings.settings),
        settings.options.clone(),
        options("seed", [settings.seed]),
        options("threads", [settings.threads]),
        options("steps", last.as_ref().map(|row| row.steps)),
        options("time", [(2.0 * end).ceil().max(60.0)]),
    ];
    let method = [&settings.method].into_iter().chain(&settings.preset).join(", preset ");
    Ok(Section {
        title: format!("{problem} by {method}"),
        command: command.concat(),
        table: html! { @if let Some(row) = last { p { (format!("{} steps in {end:.3} seconds.", row.steps)) } } },
        figures: figures.into_iter().flatten().collect(),
    })
}

impl History {
    fn lines(&self, series: &str) -> impl Iterator<Item = Line> {
        let workers = self.0.get(series).into_iter().flat_map(BTreeMap::values).enumerate();
        workers.map(|(colour, points)| Line { colour, points: points.clone(), ..Line::default() })
    }

    /// One line for each island, with a mark wherever its count of arrivals changed.
    fn islands(&self, series: &str) -> Vec<Line> {
        let workers = self.0.get(series).into_iter().flat_map(BTreeMap::keys);
        let mark = |(line, worker): (Line, &(usize, usize))| {
            let counts = self
                .0
                .get("arrivals")
                .and_then(|arrivals| arrivals.get(worker))
                .into_iter()
                .flatten();
            let changes = counts.dedup_by(|before, after| before.1 == after.1);
            let marks = changes
                .filter_map(|change| line.points.iter().find(|point| point.0 == change.0))
                .collect_vec();
            let marks = marks
                .iter()
                .step_by(marks.len().div_ceil(MARKS).max(1))
                .map(|point| **point)
                .collect();
            Line { marks, ..line }
        };
        self.lines(series).zip(workers).map(mark).collect()
    }
}
