//! A candidate scheme in dense floating point.

use std::ops::Range;

use fewmul_driver::Rng;
use rand::RngExt;
use rand::seq::index;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

/// U, V and W one after another, each with one row per product.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Factors {
    pub dims: [usize; 3],
    pub rank: usize,
    pub values: Vec<f64>,
}

impl Factors {
    pub fn zeros(dims: [usize; 3], rank: usize) -> Self {
        Self { dims, rank, values: vec![0.0; rank * dims.iter().sum::<usize>()] }
    }

    /// Entries drawn from a normal distribution with this deviation.
    pub fn random(dims: [usize; 3], rank: usize, deviation: f64, rng: &mut Rng) -> Self {
        let mut factors = Self::zeros(dims, rank);
        (0..rank).for_each(|product| factors.reseed(product, deviation, rng));
        factors
    }

    /// A random choice of `rank` of the products, with random ones if there are too few.
    pub fn resized(&self, rank: usize, deviation: f64, rng: &mut Rng) -> Self {
        let mut resized = Self::random(self.dims, rank, deviation, rng);
        let kept = index::sample(rng, self.rank, rank.min(self.rank));
        kept.into_iter().enumerate().for_each(|(to, from)| resized.copy_product(to, self, from));
        resized
    }

    pub fn copy_product(&mut self, to: usize, source: &Self, from: usize) {
        (0..3).for_each(|mode| self.row_mut(mode, to).copy_from_slice(source.row(mode, from)));
    }

    /// Draws one product anew.
    pub fn reseed(&mut self, product: usize, deviation: f64, rng: &mut Rng) {
        for mode in 0..3 {
            self.row_mut(mode, product)
                .fill_with(|| deviation * rng.sample::<f64, _>(StandardNormal));
        }
    }

    /// Where U, V or W lies in `values`.
    pub fn range(&self, mode: usize) -> Range<usize> {
        let start = self.rank * self.dims[..mode].iter().sum::<usize>();
        start..start + self.rank * self.dims[mode]
    }

    /// Where one product's row of U, V or W lies in `values`.
    pub fn row_range(&self, mode: usize, product: usize) -> Range<usize> {
        let start = self.range(mode).start + product * self.dims[mode];
        start..start + self.dims[mode]
    }

    pub fn row(&self, mode: usize, product: usize) -> &[f64] {
        &self.values[self.row_range(mode, product)]
    }

    pub fn row_mut(&mut self, mode: usize, product: usize) -> &mut [f64] {
        let range = self.row_range(mode, product);
        &mut self.values[range]
    }

    /// The product of the Euclidean norms of a product's three rows.
    pub fn weight(&self, product: usize) -> f64 {
        (0..3).map(|mode| norm(self.row(mode, product))).product()
    }

    /// Gives each product's three rows the same norm, which makes the ridge penalty least.
    pub fn balance(&mut self) {
        for product in 0..self.rank {
            let target = self.weight(product).cbrt();
            for mode in 0..3 {
                let row = self.row_mut(mode, product);
                scale(row, target / norm(row).max(f64::MIN_POSITIVE));
            }
        }
    }

    /// Scales each row of U and V to a largest entry of 1, and W to make up for it.
    pub fn normalise_rows(&mut self) {
        for product in 0..self.rank {
            for mode in 0..2 {
                let pivot = largest(self.row(mode, product));
                if pivot != 0.0 {
                    self.row_mut(mode, product).iter_mut().for_each(|value| *value /= pivot);
                    scale(self.row_mut(2, product), pivot);
                }
            }
        }
    }

    /// The products whose weight is above `least`.
    pub fn without_light_products(&self, least: f64) -> Self {
        let kept: Vec<usize> = (0..self.rank).filter(|&t| self.weight(t) > least).collect();
        let rows = (0..3).flat_map(|mode| kept.iter().flat_map(move |&t| self.row(mode, t)));
        Self { dims: self.dims, rank: kept.len(), values: rows.copied().collect() }
    }
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(x, y)| x * y).sum()
}

pub fn norm(values: &[f64]) -> f64 {
    dot(values, values).sqrt()
}

pub fn scale(values: &mut [f64], factor: f64) {
    values.iter_mut().for_each(|value| *value *= factor);
}

/// The entry of the largest magnitude, with its sign.
fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |best, &value| if value.abs() > best.abs() { value } else { best })
}
