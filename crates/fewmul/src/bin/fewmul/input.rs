//! The options of every command that reads a scheme.

use std::path::Path;

use fewmul::{Claim, Error};

#[derive(clap::Args)]
pub struct InputArguments {
    /// The problem to check against [default: the file's]
    #[arg(long = "as", value_name = "PROBLEM")]
    problem: Option<String>,
    /// The ring to check in [default: the file's, or else q]
    #[arg(long)]
    ring: Option<String>,
}

impl InputArguments {
    pub fn load(&self, path: &Path) -> Result<Claim, Error> {
        let problem = self.problem.as_deref().map(str::parse).transpose()?;
        let ring = self.ring.as_deref().map(str::parse).transpose()?;
        let claim = fewmul::load(path)?;
        Ok(Claim {
            problem: problem.unwrap_or(claim.problem),
            ring: ring.unwrap_or(claim.ring),
            ..claim
        })
    }
}
