//! The options of every command that reads a scheme.

use crate::{Error, Reading};

#[derive(clap::Args)]
pub struct InputArguments {
    /// The problem to check against: a name such as poly:3, equations, or a file [default: the scheme's own]
    #[arg(long = "as", value_name = "PROBLEM")]
    problem: Option<String>,
    /// The ring to check in [default: what the file or its name says, or else q]
    #[arg(long)]
    ring: Option<String>,
    /// One scheme of several: its name in an archive, or else its number, from 0
    #[arg(long, value_name = "NAME")]
    member: Option<String>,
}

impl InputArguments {
    pub fn reading(&self) -> Result<Reading, Error> {
        Ok(Reading {
            problem: self.problem.as_deref().map(crate::load_problem).transpose()?,
            ring: self.ring.as_deref().map(str::parse).transpose()?,
            member: self.member.clone(),
        })
    }
}
