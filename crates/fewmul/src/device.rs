//! Where a search's inner loops run.

use std::str::FromStr;
use std::sync::Arc;

use fewmul_search::device::{self, DeviceError};

use crate::Error;

/// The hardware to search on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    /// The processor alone.
    #[default]
    Cpu,
    /// A graphics card, with the processor. It needs the cargo feature `gpu`.
    Gpu,
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "cpu" => Ok(Self::Cpu),
            "gpu" => Ok(Self::Gpu),
            _ => Err(Error::Request(format!("unknown device `{name}`; use cpu or gpu"))),
        }
    }
}

impl Device {
    /// The card, or `None` for the processor.
    pub(crate) fn open(self) -> Result<Option<Arc<dyn device::Device>>, DeviceError> {
        match self {
            Self::Cpu => Ok(None),
            #[cfg(feature = "cuda")]
            Self::Gpu => fewmul_gpu::open().map(Some),
            #[cfg(not(feature = "cuda"))]
            Self::Gpu => Err(DeviceError::Absent(
                "this build lacks the feature `gpu`; build with `--features gpu`".to_owned(),
            )),
        }
    }
}
