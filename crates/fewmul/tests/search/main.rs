//! Searches, through the library and the real program. Budgets are steps, never time.

mod comparison;
mod find;
mod flip;
mod methods;
mod network;
#[path = "../program/mod.rs"]
mod program;
mod report;
mod runs;
mod stored;

use std::path::Path;

use serde_json::Value;

use crate::program::{Ran, command, run, scratch};

/// The JSON result of `find` with these words, on one thread and with all the time it needs.
fn find(words: &str) -> Value {
    run(Path::new("."), &format!("find {words} --threads 1 --time 1h --json")).json()
}
