//! Flip walks on the card. Each launch takes the walks there and brings them back.

mod kernel;
mod packing;
mod scheme;

use cubecl::prelude::*;
use fewmul_search::device::{BitScheme, DeviceError, Shares, Walk, Walkers};
use rand::Rng as _;

use self::kernel::field;
use self::packing::Packing;
use self::scheme::{Layout, SCAN, SLOTS};
use crate::card::{Buffer, Card};

/// The most walks in a cube. More would each be slower, and depth counts for more than number.
const MOST_UNITS: usize = 384;
/// The most and the fewest units that are interleaved.
const GROUPS: [usize; 4] = [32, 16, 8, 4];
/// The nominal nanoseconds of a launch, which is long enough to pay for its transfers.
const LEG_TIME: u64 = 40_000_000;
/// The same on a software driver, which ends a kernel's loops after 65,535 turns in all.
const SOFTWARE_LEG_TIME: u64 = 800_000;
/// Cubes for each multiprocessor. The second fills in while a thread reviews its walks.
const WAVES: usize = 2;
/// The nominal nanoseconds of a step, and of each slot that it scans, waiting included.
const STEP_TIME: [u64; 2] = [600, 18];
/// The most steps that a counter holds, leaving room for a leg.
const MOST_STEPS: u64 = 1 << 30;

pub fn shares<R: Runtime>(
    card: Card<R>,
    entries: usize,
    products: usize,
    workers: usize,
) -> Result<Shares<dyn Walkers>, DeviceError> {
    let hardware = card.hardware();
    let (words, memory) =
        (entries.div_ceil(32), hardware.max_shared_memory_size / size_of::<u32>());
    let layouts = GROUPS.map(|group| Layout { words, group, memory });
    let fits = |layout: &Layout, stride| 3 * stride <= SLOTS && layout.group_len(stride) <= memory;
    let Some(&layout) = layouts.iter().find(|layout| fits(layout, products.next_multiple_of(SCAN)))
    else {
        let strides = (0..SLOTS).step_by(SCAN);
        let limit =
            strides.filter(|&stride| layouts.iter().any(|layout| fits(layout, stride))).max();
        return Err(DeviceError::Unfit(format!(
            "its walks reach {products} products, and the limit is {}",
            limit.unwrap_or(0)
        )));
    };
    let units = MOST_UNITS.min(hardware.max_cube_dim.0 as usize) / layout.group * layout.group;
    let units = if card.is_software { GROUPS[0] } else { units };
    // A cube takes all the shared memory, and so has a multiprocessor to itself.
    let waves = if card.is_software { 1 } else { WAVES };
    let cubes = (waves * card.multiprocessors() / workers).max(1);
    Ok(Box::new(move || {
        Box::new(Launcher { card: card.with_own_stream(), layout, units, cubes, flight: None })
    }))
}

struct Launcher<R: Runtime> {
    card: Card<R>,
    layout: Layout,
    units: usize,
    cubes: usize,
    /// The launch under way.
    flight: Option<(Packing, Buffer)>,
}

/// The most products that a walk can have during a leg.
fn reach(walk: &Walk) -> usize {
    walk.current.len().max(walk.best.len() + walk.margin)
}

fn stride(walk: &Walk) -> usize {
    reach(walk).next_multiple_of(SCAN)
}

/// Where the header of the walk in this seat begins.
fn header_at(packing: &Packing, seat: usize) -> usize {
    packing.starts.len() + seat * field::COUNT
}

impl<R: Runtime> Launcher<R> {
    /// Appends a scheme. If the walk mirrors, each word has 16 entries from the start in its low
    /// half and 16 from the end in its high half, so that swapping the halves reverses a factor.
    fn encode(&self, walk: &Walk, scheme: &BitScheme, buffer: &mut Vec<u32>) {
        for (&bits, len) in scheme.iter().flat_map(|product| product.iter().zip(walk.dims)) {
            let words = 0..self.layout.words;
            if walk.mirrors {
                let half = (1 << len.div_ceil(2)) - 1;
                let halves = [bits, bits.reverse_bits() >> (128 - len)].map(|end| end & half);
                let part = |end: usize, word: usize| u32::from((halves[end] >> (16 * word)) as u16);
                buffer.extend(words.map(|word| part(0, word) | part(1, word) << 16));
            } else {
                buffer.extend(words.map(|word| (bits >> (32 * word)) as u32));
            }
        }
    }

    fn decode(&self, walk: &Walk, buffer: &[u32], products: usize) -> BitScheme {
        let factor = |words: &[u32], len: usize| {
            let joined = |shift: u32, mask: u32| {
                let parts = words.iter().rev().map(|word| u128::from(word >> shift & mask));
                parts.fold(0, |bits: u128, part| bits << mask.count_ones() | part)
            };
            match walk.mirrors {
                true => joined(0, 0xffff) | joined(16, 0xffff).reverse_bits() >> (128 - len),
                false => joined(0, u32::MAX),
            }
        };
        let words = self.layout.words;
        let product = |product: &[u32]| {
            [0, 1, 2].map(|mode| factor(&product[mode * words..][..words], walk.dims[mode]))
        };
        buffer.chunks_exact(3 * words).take(products).map(product).collect()
    }
}

impl<R: Runtime> Walkers for Launcher<R> {
    fn capacity(&self) -> usize {
        self.cubes * self.units
    }

    fn effort(&self) -> u64 {
        if self.card.is_software { SOFTWARE_LEG_TIME } else { LEG_TIME }
    }

    #[allow(unsafe_code)]
    fn launch(&mut self, walks: &[Walk], rng: &mut fewmul_driver::Rng) -> usize {
        let kinds: Vec<_> =
            walks.iter().map(|walk| ([walk.rotates, walk.mirrors], stride(walk))).collect();
        let packing = Packing::of_longest_prefix(&kinds, self.layout, self.units, self.cubes);
        let mut buffer: Vec<u32> = packing.starts.iter().map(|&start| start as u32).collect();
        buffer.resize(header_at(&packing, packing.seats.len()), 0);
        for (seat, &(number, base)) in packing.seats.iter().enumerate() {
            let walk = &walks[number];
            let current_at = buffer.len();
            let best_at = current_at + 3 * self.layout.words * reach(walk);
            self.encode(walk, &walk.current, &mut buffer);
            buffer.resize(best_at, 0);
            self.encode(walk, &walk.best, &mut buffer);

            let scanned = stride(walk) as u64 * if walk.rotates { 3 } else { 1 };
            let header = &mut buffer[header_at(&packing, seat)..];
            for (place, value) in [
                (field::BASE, base as u64),
                (field::STRIDE, stride(walk) as u64),
                (field::ROTATES, walk.rotates.into()),
                (field::TURN, if walk.mirrors { 16 } else { 0 }),
                (field::PLUS_AFTER, walk.plus_after.max(1)),
                (field::MARGIN, walk.margin as u64),
                (field::LEASH, walk.leash * walk.plus_after),
                (field::PATIENCE, walk.patience),
                (field::WANTED, walk.wanted as u64),
                (field::CURRENT_AT, current_at as u64),
                (field::BEST_AT, best_at as u64),
                (field::CURRENT, walk.current.len() as u64),
                (field::BEST, walk.best.len() as u64),
                (field::IDLE, walk.idle),
                (field::LEVEL_STEPS, walk.level_steps),
                (field::STEPS, self.effort() / (STEP_TIME[0] + STEP_TIME[1] * scanned)),
            ] {
                header[place] = value.min(MOST_STEPS) as u32;
            }
            header[field::SEED] = rng.next_u32();
        }

        let (buffer, taken) = (self.card.upload(buffer), packing.seats.len());
        if taken > 0 {
            // SAFETY: the packing keeps every scheme inside shared memory, and the buffer has room
            // for as many products as each walk can reach.
            unsafe {
                kernel::walk::launch_unchecked(
                    &self.card.client,
                    CubeCount::new_1d(packing.starts.len() as u32 - 1),
                    CubeDim::new_1d(self.units as u32),
                    buffer.argument(),
                    self.layout,
                );
            }
        }
        // Launches wait in a queue until something asks for a result.
        if let Err(error) = self.card.client.flush() {
            self.card.fail(error);
        }
        self.flight = Some((packing, buffer));
        taken
    }

    fn collect(&mut self, walks: &mut [Walk]) -> bool {
        let Some((packing, buffer)) = self.flight.take() else { return false };
        let Some(bytes) = self.card.download(&buffer) else { return false };
        let buffer = u32::from_bytes(&bytes);
        for (seat, &(number, _)) in packing.seats.iter().enumerate() {
            let (walk, header) = (&mut walks[number], &buffer[header_at(&packing, seat)..]);
            if header[field::IS_DONE] != 1 {
                self.card.fail("a launch of flip walks did not run to its end");
                return false;
            }
            let scheme = |at: usize, len: usize| {
                self.decode(walk, &buffer[header[at] as usize..], header[len] as usize)
            };
            (walk.current, walk.best) =
                (scheme(field::CURRENT_AT, field::CURRENT), scheme(field::BEST_AT, field::BEST));
            [walk.idle, walk.level_steps, walk.steps, walk.flips] =
                [field::IDLE, field::LEVEL_STEPS, field::STEPS, field::FLIPS]
                    .map(|place| header[place].into());
            // Patience grows with all the walks' steps, so it would stay just ahead for ever.
            if walk.idle >= walk.patience.min(MOST_STEPS) {
                walk.idle = u64::MAX;
            }
        }
        true
    }
}

#[cfg(all(test, feature = "wgpu"))]
mod tests {
    use cubecl::wgpu::{WgpuDevice, WgpuRuntime};
    use fewmul_search::device::Device;

    use super::*;

    #[test]
    fn a_failed_launch_is_an_error() {
        if let Err(error) = crate::open_software() {
            return eprintln!("skipped: {error}");
        }
        let card = Card::new(WgpuRuntime::client(&WgpuDevice::Cpu), String::new(), true);
        let too_much = card.hardware().max_shared_memory_size;
        let layout = Layout { words: 1, group: 4, memory: too_much };
        let mut launcher =
            Launcher { card: card.clone(), layout, units: 4, cubes: 1, flight: None };
        let mut walks = [Walk { dims: [1; 3], current: vec![[1; 3]], ..Walk::default() }];
        launcher.launch(&walks, &mut fewmul_driver::Seed(1).rng());
        assert!(!launcher.collect(&mut walks));
        assert!(matches!(card.failure(), Some(DeviceError::Failed(_))));
    }
}
