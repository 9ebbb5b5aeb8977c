//! The command line: it parses arguments, calls the library and prints.

mod choices;
mod cluster;
mod compare;
mod console;
mod convert;
mod cost_args;
mod emit;
mod find;
mod input;
mod optimize;
mod progress;
mod report;
mod search_args;
mod show;
mod verify;

use std::ffi::OsString;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use self::console::Exit;
use crate::Error;

const EXAMPLES: &str = "\
Examples:
  fewmul find matmul:3x3x3 --out 333.json      23 multiplications instead of 27
  fewmul optimize 333.json --out 333.json      fewer additions for them
  fewmul emit 333.json --lang rust --test      the code, with its test
  fewmul verify pasted.txt --repair            the slip in a formula

Each command has its own examples under --help. The exit status is 0 for success, 1 for a missed
target or an invalid scheme, and 2 for bad input.";

const COMPLETION_EXAMPLES: &str = "\
Examples:
  source <(fewmul completions bash)
  fewmul completions zsh > ~/.zfunc/_fewmul
  fewmul completions fish > ~/.config/fish/completions/fewmul.fish";

/// Discover how to multiply with fewer multiplications, and prove it.
#[derive(Parser)]
#[command(name = "fewmul", version, max_term_width = 100, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object per result, and nothing else, on standard output
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Search for a scheme with few multiplications
    Find(find::Arguments),
    /// Check schemes exactly
    Verify(verify::Arguments),
    /// Print a scheme as formulas
    Show(show::Arguments),
    /// Write a scheme in another format
    Convert(convert::Arguments),
    /// Find a program with fewer additions, a lower cost or smaller rounding errors
    Optimize(optimize::Arguments),
    /// Write a scheme as Rust, C, Python, LaTeX or OpenQASM
    Emit(emit::Arguments),
    /// Run methods and settings over many seeds at an equal budget
    Compare(compare::Arguments),
    /// Write one HTML page with the plots of runs and comparisons
    Report(report::Arguments),
    /// Print the script that completes these commands in a shell
    #[command(after_help = COMPLETION_EXAMPLES)]
    Completions {
        /// The shell
        shell: Shell,
    },
}

/// Runs the command line `words`, which start with the program's name, and gives its exit status.
/// It takes over the handlers of Ctrl-C and termination, so it is for a program's `main`.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let Arguments { command, json } = match Arguments::try_parse_from(words) {
        Ok(arguments) => arguments,
        Err(help_or_usage) => {
            let _ = help_or_usage.print();
            return help_or_usage.exit_code() as u8;
        }
    };
    let result = match command {
        Command::Find(arguments) => find::run(arguments, json),
        Command::Verify(arguments) => verify::run(&arguments, json),
        Command::Show(arguments) => show::run(&arguments, json),
        Command::Convert(arguments) => convert::run(&arguments, json),
        Command::Optimize(arguments) => optimize::run(arguments, json),
        Command::Emit(arguments) => emit::run(&arguments, json),
        Command::Compare(arguments) => compare::run(arguments, json),
        Command::Report(arguments) => report::run(&arguments, json),
        Command::Completions { shell } => complete(shell, json),
    };
    result.unwrap_or_else(|error| console::refuse(&error, json)) as u8
}

fn complete(shell: Shell, as_json: bool) -> Result<Exit, Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "fewmul", &mut script);
    let script = String::from_utf8_lossy(&script);
    let object = serde_json::json!({"shell": shell.to_string(), "script": script});
    console::print(if as_json { object.to_string() } else { script.into_owned() })?;
    Ok(Exit::Done)
}
