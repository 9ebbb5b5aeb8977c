//! The `fewmul` command.

use std::process::ExitCode;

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
    fewmul::cli::run(std::env::args_os()).into()
}
