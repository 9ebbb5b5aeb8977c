//! Standard output, standard error and the exit status.

use std::fmt::Display;
use std::io::{self, Write};

use crate::Error;

/// The exit status. With several results, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done = 0,
    /// A target was missed, or a scheme is invalid.
    Negative = 1,
    BadInput = 2,
}

impl Exit {
    pub fn from_success(success: bool) -> Self {
        if success { Self::Done } else { Self::Negative }
    }
}

/// Prints a result and a newline. A reader that has gone away is no error.
pub fn print(result: impl Display) -> Result<(), Error> {
    write(format!("{}\n", result.to_string().trim_end()).as_bytes())
}

/// Prints a file's content as it is.
pub fn write(bytes: &[u8]) -> Result<(), Error> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(source) if source.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Write { path: "standard output".into(), source })
        }
        _ => Ok(()),
    }
}

/// Tells the user something that is not a result.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Says why a command ended early. With JSON, the verdict on an invalid scheme is its result.
pub fn refuse(error: &Error, as_json: bool) -> Exit {
    note(format_args!("error: {error}"));
    let Error::Invalid(checked) = error else { return Exit::BadInput };
    let _ = as_json.then(|| print(checked.to_json()));
    Exit::Negative
}
