//! The command line: it parses arguments, calls the library and prints.

mod cluster;
mod compare;
mod console;
mod convert;
mod cost_args;
mod emit;
mod find;
mod input;
mod modular;
mod optimize;
mod progress;
mod report;
mod search_args;
mod show;
mod verify;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Discover how to multiply with fewer multiplications, and prove it.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object per result, and nothing else, on standard output
    #[arg(long, global = true)]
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
}

/// Each thread launches its own kernels, and by default CUDA has queues for only eight at once.
#[allow(unsafe_code)]
fn widen_cuda_queues() {
    const VARIABLE: &str = "CUDA_DEVICE_MAX_CONNECTIONS";
    if cfg!(feature = "cuda") && std::env::var_os(VARIABLE).is_none() {
        // SAFETY: `main` calls this first, while no other thread can read the environment.
        unsafe { std::env::set_var(VARIABLE, "32") };
    }
}

fn main() -> ExitCode {
    widen_cuda_queues();
    let Arguments { command, json } = Arguments::parse();
    let result = match command {
        Command::Find(arguments) => find::run(arguments, json),
        Command::Verify(arguments) => verify::run(&arguments, json),
        Command::Show(arguments) => show::run(&arguments, json),
        Command::Convert(arguments) => convert::run(&arguments, json),
        Command::Optimize(arguments) => optimize::run(&arguments, json),
        Command::Emit(arguments) => emit::run(&arguments, json),
        Command::Compare(arguments) => compare::run(arguments, json),
        Command::Report(arguments) => report::run(&arguments, json),
    };
    ExitCode::from(result.unwrap_or_else(|error| console::refuse(&error)) as u8)
}
