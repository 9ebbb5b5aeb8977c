//! One card under either runtime: its sizes, its transfers and its first failure.

use std::fmt;
use std::sync::{Arc, OnceLock};

use cubecl::bytes::Bytes;
use cubecl::ir::HardwareProperties;
use cubecl::prelude::*;
use cubecl::server::Handle;
use cubecl::stream_id::StreamId;
use fewmul_search::device::{Device, DeviceError, Shares, Sweeper, Tensor, Walkers};

use crate::{sweep, walk};

/// wgpu does not say how many multiprocessors a card has. This suits a middling one.
const ASSUMED_MULTIPROCESSORS: usize = 16;

#[derive(Clone)]
pub struct Card<R: Runtime> {
    pub client: ComputeClient<R>,
    /// Whether the processor stands in for a card, so that launches must be tiny.
    pub is_software: bool,
    name: String,
    failure: Arc<OnceLock<String>>,
}

/// Device memory that holds `len` numbers of 32 bits.
#[derive(Clone)]
pub struct Buffer {
    handle: Handle,
    len: usize,
}

impl Buffer {
    #[allow(unsafe_code)]
    pub fn argument<R: Runtime>(&self) -> ArrayArg<R> {
        // SAFETY: `len` is the length that the memory was allocated with.
        unsafe { ArrayArg::from_raw_parts(self.handle.clone(), self.len) }
    }
}

impl<R: Runtime> Card<R> {
    pub fn new(client: ComputeClient<R>, name: String, is_software: bool) -> Self {
        Self { client, is_software, name, failure: Arc::default() }
    }

    pub fn hardware(&self) -> &HardwareProperties {
        &self.client.properties().hardware
    }

    pub fn multiprocessors(&self) -> usize {
        let assumed = if self.is_software { 1 } else { ASSUMED_MULTIPROCESSORS };
        self.hardware().num_streaming_multiprocessors.map_or(assumed, |count| count as usize)
    }

    /// The same card, with launches that stay in order whichever thread makes them.
    #[allow(unsafe_code)]
    pub fn with_own_stream(&self) -> Self {
        static STREAMS: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
        let value = STREAMS.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        let mut card = self.clone();
        // SAFETY: the copy's buffers are made, used and read on this stream alone.
        unsafe { card.client.set_stream(StreamId { value }) };
        card
    }

    pub fn allocate(&self, len: usize) -> Buffer {
        Buffer { handle: self.client.empty(len * size_of::<u32>()), len }
    }

    pub fn upload<T: CubeElement>(&self, values: Vec<T>) -> Buffer {
        Buffer { len: values.len(), handle: self.client.create(Bytes::from_elems(values)) }
    }

    /// Waits for the launches so far and reads a buffer, unless anything has failed.
    pub fn download(&self, buffer: &Buffer) -> Option<Bytes> {
        let bytes = self.client.read_one(buffer.handle.clone()).map_err(|error| self.fail(error));
        bytes.ok().filter(|_| self.failure.get().is_none())
    }

    pub fn fail(&self, reason: impl fmt::Display) {
        self.failure.get_or_init(|| reason.to_string());
    }
}

impl<R: Runtime> fmt::Debug for Card<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

impl<R: Runtime> Device for Card<R> {
    fn name(&self) -> &str {
        &self.name
    }

    fn sweepers(
        &self,
        tensor: &Tensor,
        rank: usize,
        workers: usize,
    ) -> Result<Shares<dyn Sweeper>, DeviceError> {
        sweep::shares(self.clone(), tensor, rank, workers)
    }

    fn walkers(
        &self,
        entries: usize,
        products: usize,
        workers: usize,
    ) -> Result<Shares<dyn Walkers>, DeviceError> {
        walk::shares(self.clone(), entries, products, workers)
    }

    fn failure(&self) -> Option<DeviceError> {
        self.failure.get().cloned().map(DeviceError::Failed)
    }
}
