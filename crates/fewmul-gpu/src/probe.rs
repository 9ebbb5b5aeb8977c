//! Finds a card, or says why there is none. CubeCL itself would panic.

use std::sync::Arc;

use cubecl::Runtime;
use cubecl::cuda::{CudaDevice, CudaRuntime};
use cudarc::driver::result as driver;
use fewmul_search::device::{Device, DeviceError};

use crate::card::Card;

/// If this environment variable is set, [`open`] gives [`open_software`].
pub const SOFTWARE_VARIABLE: &str = "FEWMUL_SOFTWARE_GPU";

/// The first NVIDIA card that CUDA can drive, or else the best card that wgpu finds.
pub fn open() -> Result<Arc<dyn Device>, DeviceError> {
    if std::env::var_os(SOFTWARE_VARIABLE).is_some() {
        return open_software();
    }
    cuda().or_else(|without_cuda| {
        portable(false).map_err(|without_wgpu| {
            DeviceError::Absent(format!("for CUDA, {without_cuda}; for wgpu, {without_wgpu}"))
        })
    })
}

/// A driver that runs the kernels on the processor, such as Mesa's. It is only good for tests.
pub fn open_software() -> Result<Arc<dyn Device>, DeviceError> {
    portable(true).map_err(|reason| DeviceError::Absent(format!("for wgpu, {reason}")))
}

fn cuda() -> Result<Arc<dyn Device>, String> {
    // SAFETY: these only load NVIDIA's own libraries, whose initialisers ask nothing of the caller.
    #[allow(unsafe_code)]
    let (has_driver, has_compiler) = unsafe {
        (cudarc::driver::sys::is_culib_present(), cudarc::nvrtc::sys::is_culib_present())
    };
    if !has_driver {
        return Err("no NVIDIA driver is installed".to_owned());
    }
    let name = driver::init().and_then(|()| driver::device::get_name(driver::device::get(0)?));
    let name = name.map_err(|error| format!("the driver finds no card ({:?})", error.0))?;
    if !has_compiler || cubecl::cuda::install::cuda_path().is_none() {
        return Err(format!("{name} needs the CUDA toolkit, with NVRTC on the library path"));
    }
    let client = CudaRuntime::client(&CudaDevice::default());
    Ok(Arc::new(Card::new(client, format!("{name} (CUDA)"), false)))
}

#[cfg(not(feature = "wgpu"))]
fn portable(_is_software: bool) -> Result<Arc<dyn Device>, String> {
    Err("this build has the feature `cuda` but not `gpu`".to_owned())
}

#[cfg(feature = "wgpu")]
fn portable(is_software: bool) -> Result<Arc<dyn Device>, String> {
    use cubecl::device::Device as _;
    use cubecl::wgpu::{AutoGraphicsApi, GraphicsApi, WgpuDevice, WgpuRuntime};

    let backend = AutoGraphicsApi::backend();
    let found = WgpuRuntime::enumerate_all_devices(&backend);
    let has = |device: &WgpuDevice| found.iter().any(|id| id.type_id == device.to_id().type_id);
    let cards =
        [WgpuDevice::DiscreteGpu(0), WgpuDevice::IntegratedGpu(0), WgpuDevice::VirtualGpu(0)];
    let wanted = if is_software { &[WgpuDevice::Cpu][..] } else { &cards };
    let Some(device) = wanted.iter().find(|device| has(device)) else {
        return Err(match (is_software, has(&WgpuDevice::Cpu)) {
            (true, _) => format!("no software {backend} driver is installed"),
            (false, true) => format!("the only {backend} driver runs on the processor"),
            (false, false) => format!("no {backend} driver finds a card"),
        });
    };
    let name = format!("{device:?} (wgpu on {backend})");
    Ok(Arc::new(Card::new(WgpuRuntime::client(device), name, is_software)))
}
