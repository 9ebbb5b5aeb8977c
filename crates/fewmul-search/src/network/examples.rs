//! The training and test sets. An example is a function of its number, so neither is stored.

use fewmul_core::problem::Kind;
use fewmul_driver::{Rng, Seed};
use rand::RngExt;

use super::{Course, Trainer};
use crate::float::factors::{norm, scale};

/// Two operands and what the network is told of their product.
#[derive(Clone, Debug, Default)]
pub struct Example {
    pub a: Vec<f64>,
    pub b: Vec<f64>,
    /// The outputs, or the whole product alone.
    pub target: Vec<f64>,
    /// With a whole product, the powers of the base that recombine the outputs, at unit length.
    pub readout: Vec<f64>,
}

impl Course {
    /// Fills `examples` from the training set, starting at `first` and wrapping around.
    pub fn fill_lesson(&self, first: u64, examples: &mut [Example]) {
        for (number, example) in (first..).zip(examples) {
            self.draw(self.training.child((number % self.settings.training_set) as usize), example);
        }
    }

    /// The whole test set, one example at a time.
    pub fn test_set(&self) -> impl Iterator<Item = Example> {
        (0..self.settings.test_set as usize).map(|number| {
            let mut example = Example::default();
            self.draw(self.test.child(number), &mut example);
            example
        })
    }

    fn draw(&self, seed: Seed, Example { a, b, target, readout }: &mut Example) {
        let (rng, settings) = (&mut seed.rng(), &self.settings);
        let [a_len, b_len, c_len] = self.tensor.dims();
        let base =
            if settings.vary_base { rng.random_range(2..=settings.base) } else { settings.base };
        self.operand(a, a_len, base, rng);
        self.operand(b, b_len, base, rng);
        target.clear();
        target.resize(c_len, 0.0);
        for ([i, j, k], value) in &self.tensor.terms {
            target[*k] += value * a[*i] * b[*j];
        }
        if settings.whole_product {
            let base =
                f64::from(base) * if settings.vary_base && rng.random() { -1.0 } else { 1.0 };
            readout.clear();
            readout.extend((1 - c_len as i32..=0).map(|power| base.powi(power)));
            let length = norm(readout);
            scale(readout, 1.0 / length);
            target[0] = target.iter().zip(readout).map(|(limb, power)| limb * *power).sum();
            target.truncate(1);
        }
    }

    /// An integer's limbs as shares of the base, or else entries between -1 and 1.
    fn operand(&self, entries: &mut Vec<f64>, len: usize, base: u32, rng: &mut Rng) {
        entries.resize(len, 0.0);
        match self.tensor.problem.kind() {
            Kind::Int(_) => {
                entries.fill_with(|| f64::from(rng.random_range(0..base)) / f64::from(base))
            }
            _ => entries.fill_with(|| 2.0 * rng.random::<f64>() - 1.0),
        }
        // Elser's rule is derived for operands of unit length.
        let length = norm(entries);
        if self.settings.trainer == Trainer::Conservative && length > 0.0 {
            scale(entries, 1.0 / length);
        }
    }
}
