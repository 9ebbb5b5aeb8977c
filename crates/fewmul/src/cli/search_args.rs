//! The options of every command that searches.

use std::num::NonZeroUsize;
use std::time::Duration;

use crate::Cancel;

#[derive(clap::Args)]
pub struct SearchArguments {
    /// Time allowed, such as 90, 0.5s or 5m
    #[arg(long, value_parser = duration)]
    pub time: Option<Duration>,
    /// Steps allowed, in the method's unit
    #[arg(long, value_name = "N")]
    pub steps: Option<u64>,
    /// Seed of all random choices [default: drawn and printed]
    #[arg(long, value_name = "S")]
    pub seed: Option<u64>,
    /// Threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
}

fn duration(text: &str) -> Result<Duration, String> {
    match text.parse() {
        Ok(seconds) => {
            Duration::try_from_secs_f64(seconds).map_err(|_| "that is no length of time".into())
        }
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string()),
    }
}

/// Makes Ctrl-C and termination end the search, which then keeps its best result.
pub fn cancel_on_signal() -> Cancel {
    let cancel = Cancel::default();
    let requester = cancel.clone();
    if let Err(error) = ctrlc::set_handler(move || requester.cancel()) {
        super::console::note(format_args!("warning: Ctrl-C will not keep the result: {error}"));
    }
    cancel
}
