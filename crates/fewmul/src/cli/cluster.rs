//! Notices that the program was launched as one of several MPI processes.

use crate::{Error, Link};

/// What Open MPI, MPICH and Slurm set in the processes that they launch.
const LAUNCHER_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK"];

/// The link to the other processes, if there are any.
pub fn join() -> Result<Option<Link>, Error> {
    if !LAUNCHER_VARIABLES.iter().any(|name| std::env::var_os(name).is_some()) {
        return Ok(None);
    }
    #[cfg(feature = "mpi")]
    {
        let link =
            Link::over_mpi().ok_or_else(|| Error::Request("MPI did not start".to_owned()))?;
        Ok((link.place().size > 1).then_some(link))
    }
    #[cfg(not(feature = "mpi"))]
    {
        super::console::note(
            "warning: this build lacks the feature `mpi`, so each process searches alone",
        );
        Ok(None)
    }
}
