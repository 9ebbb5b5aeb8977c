//! Independent random streams from one seed.

use rand::{Rng as _, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};
use serde::{Deserialize, Serialize};

/// The generator behind every stream. Its output and its saved form are stable.
pub type Rng = Xoshiro256PlusPlus;

/// A node in a tree of random streams: a run, a smaller run inside it, one of its workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seed(pub u64);

impl Seed {
    /// The seed of the part numbered `index`.
    pub fn child(self, index: usize) -> Self {
        let mix = |value| SplitMix64::seed_from_u64(value).next_u64();
        Self(mix(mix(self.0).wrapping_add(index as u64)))
    }

    /// This seed's stream.
    pub fn rng(self) -> Rng {
        Rng::seed_from_u64(self.0)
    }
}
