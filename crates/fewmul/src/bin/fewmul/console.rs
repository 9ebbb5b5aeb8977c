//! Standard output, standard error and the exit status.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use fewmul::Error;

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

/// Says where a result went, and if that is not where it was `asked` to go, the `reason`.
pub fn saved(path: &Path, asked: &Path, reason: &str) {
    let why = format!(", because {} {reason}", asked.display());
    note(format_args!("saved to {}{}", path.display(), if path == asked { "" } else { &why }));
}

pub fn refuse(error: &Error) -> Exit {
    note(format_args!("error: {error}"));
    if let Error::Invalid(_) = error { Exit::Negative } else { Exit::BadInput }
}
