//! One network per vector lane, all shown the same examples.

// Plain index loops unroll reliably; closures might be compiled without the vector instructions.
#![allow(clippy::needless_range_loop)]

use fearless_simd::{Select, Simd, SimdFloat, dispatch};
use serde::{Deserialize, Serialize};

use super::examples::Example;
use crate::float::{Factors, Real};

/// Weights below this share of their matrix's mean magnitude are quantised to zero.
const QUANTISING_THRESHOLD: f64 = 0.7;

/// What one network has learned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Network {
    /// Wa, Wb and the transpose of Wc.
    pub weights: Factors,
    /// The momentum of each weight.
    pub velocity: Vec<f64>,
}

/// How one network takes its steps of gradient descent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    pub rate: f64,
    /// Whether the network computes with the ternary image of its weights.
    pub quantised: bool,
}

/// Networks of one shape. Losses are mean squared errors, one per lane.
pub trait Ensemble: Send {
    fn lanes(&self) -> usize;

    fn load(&mut self, lane: usize, network: &Network, pace: Pace);

    fn store(&self, lane: usize, network: &mut Network);

    /// The weights with which a lane computes: its own, or their ternary image.
    fn effective(&mut self, lane: usize) -> Factors;

    /// Applies Elser's rule to each example in turn, and gives the losses before each update.
    fn learn_conservatively(&mut self, examples: &[Example]) -> Vec<f64>;

    /// Takes a step of gradient descent with momentum for each batch, and gives the losses.
    /// Gradients pass straight through the quantisation.
    fn descend(&mut self, examples: &[Example], batch: usize, momentum: f64) -> Vec<f64>;

    /// The losses, without learning.
    fn evaluate(&mut self, examples: &[Example]) -> Vec<f64>;
}

/// An ensemble in single precision on this processor's widest vectors.
pub fn new(dims: [usize; 3], rank: usize) -> Box<dyn Ensemble> {
    fn build<S: Simd>(simd: S, dims: [usize; 3], rank: usize) -> Box<dyn Ensemble> {
        Box::new(Lanes::<S, S::f32s>::new(simd, dims, rank))
    }
    dispatch!(crate::simd::level(), simd => build(simd, dims, rank))
}

struct Lanes<S, V> {
    pass: Pass<S, V>,
    /// In the order of [`Factors::values`].
    weights: Vec<V>,
    effective: Vec<V>,
    velocity: Vec<V>,
    rate: V,
    /// 1 in the lanes that are quantised.
    quantised: V,
}

/// One example's way through the networks and back.
struct Pass<S, V> {
    simd: S,
    shape: Factors,
    /// The operands, and then the targets minus the outputs.
    signals: [Vec<V>; 3],
    /// For each product: its two factors, and the error carried back to it.
    hidden: Vec<[V; 3]>,
}

impl<S: Simd, V: SimdFloat<S, Element: Real>> Pass<S, V> {
    #[inline(always)]
    fn splat(&self, value: f64) -> V {
        V::splat(self.simd, Real::from_f64(value))
    }

    /// Sets one of each product's three hidden values to its row of `weights` times the signal.
    #[inline(always)]
    fn gather(&mut self, weights: &[V], mode: usize) {
        let (signal, zero) = (&self.signals[mode], self.splat(0.0));
        let rows = weights[self.shape.range(mode)].chunks_exact(signal.len());
        for (row, hidden) in rows.zip(&mut self.hidden) {
            let mut sum = zero;
            for (weight, value) in row.iter().zip(signal) {
                sum = weight.mul_add(*value, sum);
            }
            hidden[mode] = sum;
        }
    }

    /// Runs the example forward and its error back; gives the sum of the squared errors.
    #[inline(always)]
    fn run(&mut self, weights: &[V], example: &Example) -> V {
        for (mode, operand) in [&example.a, &example.b].into_iter().enumerate() {
            for at in 0..operand.len() {
                self.signals[mode][at] = self.splat(operand[at]);
            }
            self.gather(weights, mode);
        }
        let (zero, c_len) = (self.splat(0.0), self.shape.dims[2]);
        self.signals[2].fill(zero);
        for (row, [p, q, _]) in weights[self.shape.range(2)].chunks_exact(c_len).zip(&self.hidden) {
            let product = *p * *q;
            for (output, weight) in self.signals[2].iter_mut().zip(row) {
                *output = weight.mul_add(product, *output);
            }
        }
        let mut squares = zero;
        if example.readout.is_empty() {
            for k in 0..c_len {
                let error = self.splat(example.target[k]) - self.signals[2][k];
                (self.signals[2][k], squares) = (error, error.mul_add(error, squares));
            }
        } else {
            let mut error = self.splat(example.target[0]);
            for k in 0..c_len {
                error -= self.signals[2][k] * self.splat(example.readout[k]);
            }
            for k in 0..c_len {
                self.signals[2][k] = error * self.splat(example.readout[k]);
            }
            squares = error * error;
        }
        self.gather(weights, 2);
        squares
    }

    /// Adds `length` times minus half the gradient of the last run's squared errors.
    #[inline(always)]
    fn add_downhill(&self, into: &mut [V], length: V) {
        for mode in 0..3 {
            let signal = &self.signals[mode];
            let rows = into[self.shape.range(mode)].chunks_exact_mut(signal.len());
            for (row, hidden) in rows.zip(&self.hidden) {
                let factor = length * hidden[(mode + 1) % 3] * hidden[(mode + 2) % 3];
                for (weight, value) in row.iter_mut().zip(signal) {
                    *weight = factor.mul_add(*value, *weight);
                }
            }
        }
    }
}

impl<S: Simd, V: SimdFloat<S, Element: Real>> Lanes<S, V> {
    fn new(simd: S, dims: [usize; 3], rank: usize) -> Self {
        let (shape, zero) = (Factors::zeros(dims, rank), V::splat(simd, Real::from_f64(0.0)));
        let [weights, effective, velocity] = [(); 3].map(|()| vec![zero; shape.values.len()]);
        let signals = dims.map(|len| vec![zero; len]);
        let pass = Pass { simd, shape, signals, hidden: vec![[zero; 3]; rank] };
        Self { pass, weights, effective, velocity, rate: zero, quantised: zero }
    }

    /// In quantised lanes, each matrix keeps only its larger weights, all at their mean magnitude.
    #[inline(always)]
    fn refresh_effective(&mut self) {
        let (zero, one) = (self.pass.splat(0.0), self.pass.splat(1.0));
        for mode in 0..3 {
            let range = self.pass.shape.range(mode);
            let weights = &self.weights[range.clone()];
            let (mut total, mut kept, mut count) = (zero, zero, zero);
            for weight in weights {
                total += weight.abs();
            }
            let threshold = total * self.pass.splat(QUANTISING_THRESHOLD / weights.len() as f64);
            for weight in weights {
                let is_large = weight.abs().simd_gt(threshold);
                kept += is_large.select(weight.abs(), zero);
                count += is_large.select(one, zero);
            }
            let magnitude = kept / count.max(one);
            for (effective, weight) in self.effective[range].iter_mut().zip(weights) {
                let ternary =
                    weight.abs().simd_gt(threshold).select(magnitude.copysign(*weight), zero);
                *effective = self.quantised.simd_gt(zero).select(ternary, *weight);
            }
        }
    }

    fn losses(squares: V, examples: &[Example]) -> Vec<f64> {
        let count: usize = examples.iter().map(|example| example.target.len()).sum();
        squares.as_slice().iter().map(|&sum| sum.into() / count as f64).collect()
    }
}

impl<S: Simd, V: SimdFloat<S, Element: Real>> Ensemble for Lanes<S, V> {
    fn lanes(&self) -> usize {
        V::LEN
    }

    fn load(&mut self, lane: usize, network: &Network, pace: Pace) {
        for at in 0..self.weights.len() {
            self.weights[at][lane] = Real::from_f64(network.weights.values[at]);
            self.velocity[at][lane] = Real::from_f64(network.velocity[at]);
        }
        self.rate[lane] = Real::from_f64(pace.rate);
        self.quantised[lane] = pace.quantised.into();
    }

    fn store(&self, lane: usize, network: &mut Network) {
        for at in 0..self.weights.len() {
            network.weights.values[at] = self.weights[at][lane].into();
            network.velocity[at] = self.velocity[at][lane].into();
        }
    }

    fn effective(&mut self, lane: usize) -> Factors {
        self.evaluate(&[]);
        let values = self.effective.iter().map(|weight| weight[lane].into()).collect();
        Factors { values, ..self.pass.shape }
    }

    fn learn_conservatively(&mut self, examples: &[Example]) -> Vec<f64> {
        let total = self.pass.simd.vectorize(
            #[inline(always)]
            || {
                let mut total = self.pass.splat(0.0);
                for example in examples {
                    let squares = self.pass.run(&self.weights, example);
                    let mut curvature = self.pass.splat(f64::from(f32::MIN_POSITIVE));
                    for &[p, q, back] in &self.pass.hidden {
                        curvature += p * q * p * q * squares + (p * p + q * q) * back * back;
                    }
                    self.pass.add_downhill(&mut self.weights, squares / curvature);
                    total += squares;
                }
                total
            },
        );
        Self::losses(total, examples)
    }

    fn descend(&mut self, examples: &[Example], batch: usize, momentum: f64) -> Vec<f64> {
        let total = self.pass.simd.vectorize(
            #[inline(always)]
            || {
                let (mut total, momentum) = (self.pass.splat(0.0), self.pass.splat(momentum));
                for batch in examples.chunks(batch) {
                    self.refresh_effective();
                    let outputs = batch.len() * batch[0].target.len();
                    let length = self.rate * self.pass.splat(2.0 / outputs as f64);
                    for example in batch {
                        total += self.pass.run(&self.effective, example);
                        self.pass.add_downhill(&mut self.velocity, length);
                    }
                    for (weight, velocity) in self.weights.iter_mut().zip(&mut self.velocity) {
                        *weight += *velocity;
                        *velocity *= momentum;
                    }
                }
                total
            },
        );
        Self::losses(total, examples)
    }

    fn evaluate(&mut self, examples: &[Example]) -> Vec<f64> {
        let total = self.pass.simd.vectorize(
            #[inline(always)]
            || {
                self.refresh_effective();
                let mut total = self.pass.splat(0.0);
                for example in examples {
                    total += self.pass.run(&self.effective, example);
                }
                total
            },
        );
        Self::losses(total, examples)
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::Level;
    use fewmul_driver::Seed;

    use super::*;

    fn in_double(dims: [usize; 3], rank: usize) -> Box<dyn Ensemble> {
        fn build<S: Simd>(simd: S, dims: [usize; 3], rank: usize) -> Box<dyn Ensemble> {
            Box::new(Lanes::<S, S::f64s>::new(simd, dims, rank))
        }
        dispatch!(Level::new(), simd => build(simd, dims, rank))
    }

    fn case(seed: u64, whole_product: bool) -> (Network, Vec<Example>) {
        let rng = &mut Seed(seed).rng();
        let weights = Factors::random([2, 3, 4], 5, 0.6, rng);
        let mut unit = |len| {
            let mut values = Factors::random([len, 0, 0], 1, 1.0, rng).values;
            let length = crate::float::factors::norm(&values);
            crate::float::factors::scale(&mut values, 1.0 / length);
            values
        };
        let example = |_| match whole_product {
            true => Example { a: unit(2), b: unit(3), target: unit(1), readout: unit(4) },
            false => Example { a: unit(2), b: unit(3), target: unit(4), readout: Vec::new() },
        };
        let examples = (0..3).map(example).collect();
        (Network { velocity: vec![0.0; weights.values.len()], weights }, examples)
    }

    #[test]
    fn a_step_of_descent_is_minus_the_gradient_by_finite_differences() {
        for (seed, whole_product) in itertools::iproduct!(1..=5, [false, true]) {
            let (network, examples) = case(seed, whole_product);
            let (mut ensemble, pace) =
                (in_double([2, 3, 4], 5), Pace { rate: 1.0, quantised: false });
            let mut stepped = network.clone();
            ensemble.load(1, &network, pace);
            ensemble.descend(&examples, examples.len(), 0.0);
            ensemble.store(1, &mut stepped);
            for at in 0..network.velocity.len() {
                let [above, below] = [1e-5, -1e-5].map(|shift| {
                    let mut shifted = network.clone();
                    shifted.weights.values[at] += shift;
                    ensemble.load(0, &shifted, pace);
                    ensemble.evaluate(&examples)[0]
                });
                let step = stepped.weights.values[at] - network.weights.values[at];
                assert!((step + (above - below) / 2e-5).abs() < 1e-7, "seed {seed}, weight {at}");
            }
        }
    }

    #[test]
    fn conservative_learning_removes_a_small_error_in_a_whole_product() {
        let (network, mut examples) = case(1, true);
        let mut ensemble = in_double([2, 3, 4], 5);
        ensemble.load(0, &network, Pace::default());
        examples.truncate(1);
        (0..20).for_each(|_| drop(ensemble.learn_conservatively(&examples)));
        examples[0].target[0] += 1e-3;
        let before = ensemble.learn_conservatively(&examples)[0];
        assert!((before - 1e-6).abs() < 1e-9, "{before}");
        assert!(ensemble.evaluate(&examples)[0] < 1e-10);
    }

    #[test]
    fn quantised_weights_share_one_magnitude_per_matrix() {
        let values = vec![0.1, -1.0, 0.9, 2.0, 3.0, -0.2];
        let weights = Factors { dims: [3, 1, 2], rank: 1, values };
        let mut ensemble = in_double(weights.dims, 1);
        let network = Network { weights, velocity: vec![0.0; 6] };
        ensemble.load(0, &network, Pace { rate: 0.0, quantised: true });
        assert_eq!(ensemble.effective(0).values, [0.0, -0.95, 0.95, 2.0, 3.0, 0.0]);
    }
}
