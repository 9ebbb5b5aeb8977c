//! Progress on standard error: a live bar on a terminal, and occasional lines otherwise.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::console;

const BAR_INTERVAL: Duration = Duration::from_millis(100);
const LINE_INTERVAL: Duration = Duration::from_secs(5);

pub struct Meter {
    bar: ProgressBar,
    last: Duration,
}

impl Meter {
    pub fn new(allowed: Duration) -> Self {
        let style = ProgressStyle::with_template("{elapsed:>4} [{bar:20}] {wide_msg}");
        let style = style.expect("the template is valid").progress_chars("=> ");
        let bar = ProgressBar::new(allowed.as_millis() as u64).with_style(style);
        Self { bar, last: Duration::ZERO }
    }

    /// Shows `state` if it is time to.
    pub fn update(&mut self, elapsed: Duration, state: impl FnOnce() -> String) {
        let interval = if self.bar.is_hidden() { LINE_INTERVAL } else { BAR_INTERVAL };
        if elapsed < self.last + interval {
            return;
        }
        self.last = elapsed;
        if self.bar.is_hidden() {
            console::note(format_args!("{:.0} s: {}", elapsed.as_secs_f64(), state()));
        } else {
            self.bar.set_message(state());
            self.bar.set_position(elapsed.as_millis() as u64);
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
