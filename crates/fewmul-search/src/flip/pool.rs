//! The latest schemes of the lowest rank.

use std::collections::VecDeque;

use fewmul_driver::Rng;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::packed::Packed;

/// The most schemes in a pool. A small one forgets a dead end soon.
const SCHEME_LIMIT: usize = 16;
/// The most products in a pool with more than one scheme, which bounds the memory.
pub const PRODUCT_LIMIT: usize = 2000;

/// Schemes of one rank. It is never empty.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pool(VecDeque<Packed>);

impl Pool {
    pub fn new(scheme: Packed) -> Self {
        Self([scheme].into())
    }

    pub fn rank(&self) -> usize {
        self.0[0].len()
    }

    pub fn draw(&self, rng: &mut Rng) -> &Packed {
        &self.0[rng.random_range(0..self.0.len())]
    }

    /// Keeps the scheme unless its rank is higher, and says whether it is lower.
    pub fn add(&mut self, scheme: &Packed) -> bool {
        let is_lower = scheme.len() < self.rank();
        if is_lower {
            *self = Self::new(scheme.clone());
        } else if scheme.len() == self.rank() {
            self.0.push_back(scheme.clone());
            if self.0.len() > SCHEME_LIMIT || self.0.len() * scheme.len() > PRODUCT_LIMIT {
                self.0.pop_front();
            }
        }
        is_lower
    }
}
