//! A run's history: figures over time, as CSV.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// One figure at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// Seconds since the run began, over all its invocations.
    pub seconds: f64,
    /// Steps of this process since the run began.
    pub steps: u64,
    /// What the figure is.
    pub series: String,
    /// The worker's number in its process.
    pub worker: usize,
    /// The figure.
    pub value: f64,
}

/// The whole rows of a CSV file. A kill may have cut the last one short.
pub fn read<R: DeserializeOwned>(path: &Path) -> io::Result<Vec<R>> {
    let text = fs::read(path)?;
    let rows = csv::Reader::from_reader(whole_lines(&text)).into_deserialize();
    Ok(rows.collect::<Result<_, _>>()?)
}

/// Opens a CSV file for more rows, after dropping a last row that was cut short.
pub fn open_for_appending(path: &Path) -> io::Result<File> {
    let file = File::options().create(true).append(true).open(path)?;
    file.set_len(whole_lines(&fs::read(path)?).len() as u64)?;
    Ok(file)
}

/// Appends rows to a CSV file in one write, after a header if the file is empty.
pub fn append<R: Serialize>(file: &mut File, rows: impl IntoIterator<Item = R>) -> io::Result<()> {
    let is_new = file.metadata()?.len() == 0;
    let mut writer = csv::WriterBuilder::new().has_headers(is_new).from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| writer.serialize(row))?;
    file.write_all(&writer.into_inner().map_err(|error| error.into_error())?)
}

fn whole_lines(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1)]
}
