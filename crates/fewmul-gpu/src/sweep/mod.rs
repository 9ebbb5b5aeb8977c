//! A batch of least-squares candidates that stays on the card. Only scores, new candidates and
//! finished ones cross the bus.

mod kernel;
mod row;

use cubecl::bytes::Bytes;
use cubecl::prelude::*;
use fewmul_search::device::{Controls, DeviceError, Score, Shares, Sweeper, Tensor, sweep_effort};

use self::kernel::{ORDER_LEN, SOURCE, Shape};
use crate::card::{Buffer, Card};

/// The highest rank. A row of the normal equations has to stay near the size of the registers.
const RANK_LIMIT: usize = 128;
/// The most nonzeros, since each is compiled into the kernel.
const TERM_LIMIT: usize = 2048;
/// The nominal nanoseconds in which a multiprocessor sweeps all its lanes once. More lanes would
/// hide the launches better, but each descent would take longer.
const SWEEP_TIME: u64 = 320_000;
/// The fewest lanes for each multiprocessor.
const FEWEST_LANES: u64 = 8;
/// The most lanes for one worker, whose thread has to keep up with them.
const MOST_LANES: usize = 4096;
/// A worker's lanes on a software driver.
const SOFTWARE_LANES: usize = 32;
const GATHER_UNITS: u32 = 128;

pub fn shares<R: Runtime>(
    card: Card<R>,
    tensor: &Tensor,
    rank: usize,
    workers: usize,
) -> Result<Shares<dyn Sweeper>, DeviceError> {
    let terms = tensor.terms.iter().map(|&(index, value)| (index, (value as f32).to_bits()));
    let shape = Shape { dims: tensor.dims(), rank, terms: terms.collect() };
    let hardware = card.hardware();
    for (what, needed, limit) in [
        ("products", rank, RANK_LIMIT.min(hardware.max_cube_dim.0 as usize)),
        ("terms", shape.terms.len(), TERM_LIMIT),
        ("bytes of shared memory", shape.shared_bytes(), hardware.max_shared_memory_size),
    ] {
        if needed > limit {
            let reason =
                format!("its least squares need {needed} {what}, and the limit is {limit}");
            return Err(DeviceError::Unfit(reason));
        }
    }
    let each = (SWEEP_TIME / sweep_effort(tensor, rank)).max(FEWEST_LANES) as usize;
    let most = if card.is_software { SOFTWARE_LANES } else { MOST_LANES };
    let lanes = (each * card.multiprocessors()).div_ceil(workers).min(most);
    // A multiprocessor sweeps about as fast as a nominal core.
    let cores = card.multiprocessors() as f64 / workers as f64;
    let norm_squared = tensor.norm_squared();
    Ok(Box::new(move || {
        let card = card.with_own_stream();
        Box::new(Batch {
            lanes: card.allocate(lanes * shape.len()),
            orders: vec![0.0; lanes * ORDER_LEN],
            scores: Vec::new(),
            fetched: None,
            places: vec![0; lanes],
            shape: shape.clone(),
            norm_squared,
            cores,
            card,
        })
    }))
}

struct Batch<R: Runtime> {
    card: Card<R>,
    shape: Shape,
    norm_squared: f64,
    cores: f64,
    lanes: Buffer,
    /// Each lane's order, and then the candidates loaded since the last sweep.
    orders: Vec<f32>,
    scores: Vec<Score>,
    /// The lanes of the last fetch, and each one's place among them.
    fetched: Option<Bytes>,
    places: Vec<usize>,
}

impl<R: Runtime> Sweeper for Batch<R> {
    fn lanes(&self) -> usize {
        self.places.len()
    }

    fn load(&mut self, lane: usize, values: &[f64]) {
        assert_eq!(values.len(), self.shape.len(), "a card takes whole candidates");
        self.orders.extend(values.iter().map(|&value| value as f32));
        let loaded = (self.orders.len() - self.lanes() * ORDER_LEN) / values.len();
        self.orders[lane * ORDER_LEN + SOURCE] = loaded as f32;
    }

    fn fetch(&mut self, lanes: &[usize]) {
        if lanes.is_empty() {
            return;
        }
        lanes.iter().enumerate().for_each(|(place, &lane)| self.places[lane] = place);
        let chosen = self.card.upload(lanes.iter().map(|&lane| lane as u32).collect());
        let copies = self.card.allocate(lanes.len() * self.shape.len());
        kernel::gather::launch(
            &self.card.client,
            CubeCount::new_1d(lanes.len() as u32),
            CubeDim::new_1d(GATHER_UNITS),
            self.lanes.argument(),
            chosen.argument(),
            copies.argument(),
            self.shape.len() as u32,
        );
        self.fetched = self.card.download(&copies);
    }

    fn store(&self, lane: usize, values: &mut [f64]) {
        let copy = match (self.orders[lane * ORDER_LEN + SOURCE] as usize, &self.fetched) {
            (0, None) => return,
            (0, Some(fetched)) => &f32::from_bytes(fetched)[self.places[lane] * values.len()..],
            (source, _) => &self.orders[self.lanes() * ORDER_LEN + (source - 1) * values.len()..],
        };
        values.iter_mut().zip(copy).for_each(|(value, &single)| *value = single.into());
    }

    fn control(&mut self, lane: usize, controls: &Controls) {
        assert_eq!(controls.snap, Controls::PLAIN.snap, "rounding stays on the processor");
        let order = [controls.ridge, controls.pull, controls.relaxation].map(|value| value as f32);
        self.orders[lane * ORDER_LEN..][..SOURCE].copy_from_slice(&order);
    }

    #[allow(unsafe_code)]
    fn sweep(&mut self, count: usize) -> &[Score] {
        let lanes = self.lanes();
        let mut standing = Vec::with_capacity(self.orders.len());
        standing.extend_from_slice(&self.orders[..lanes * ORDER_LEN]);
        standing.chunks_exact_mut(ORDER_LEN).for_each(|order| order[SOURCE] = 0.0);
        let orders = self.card.upload(std::mem::replace(&mut self.orders, standing));
        // A launch that fails without a word leaves these sizes negative.
        let scores = self.card.upload(vec![-1.0_f32; 2 * lanes]);
        // SAFETY: the buffers hold this many lanes, and `load` wrote every source that is named.
        unsafe {
            kernel::sweep::launch_unchecked(
                &self.card.client,
                CubeCount::new_1d(lanes as u32),
                CubeDim::new_1d(self.shape.rank as u32),
                self.lanes.argument(),
                orders.argument(),
                scores.argument(),
                count as u32,
                self.shape.clone(),
            );
        }
        self.scores.clear();
        if let Some(bytes) = self.card.download(&scores) {
            self.scores.extend(f32::from_bytes(&bytes).chunks_exact(2).map(|pair| Score {
                error: (self.norm_squared + f64::from(pair[0])).abs(),
                size: pair[1].into(),
            }));
        }
        if self.scores.iter().any(|score| score.size < 0.0) {
            self.card.fail("a launch of least squares did not run");
            self.scores.clear();
        }
        &self.scores
    }

    fn cores(&self) -> f64 {
        self.cores
    }
}
