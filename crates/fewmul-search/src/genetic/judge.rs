//! The paper's fitness, in single precision where that is enough and in double elsewhere.

use super::island::Genome;
use crate::float::batch::{self, Batch, Precision};
use crate::float::{Factors, Tensor};

/// Single precision is off by about 1e-5, which does not matter for errors above this.
pub const SINGLE_ABOVE: f64 = 1.0;

pub struct Judge {
    single: Box<dyn Batch>,
    double: Box<dyn Batch>,
    errors: Vec<f64>,
}

impl Judge {
    pub fn new(tensor: &Tensor, rank: usize) -> Self {
        let [single, double] =
            [Precision::Single, Precision::Double].map(|of| batch::new(tensor, rank, of));
        Self { single, double, errors: Vec::new() }
    }

    /// The error of each genome with its best W. Unless `precise`, single precision goes first,
    /// and its errors stand if they are above `single_above` and well conditioned.
    pub fn errors(&mut self, genomes: &[Genome], precise: bool, single_above: f64) -> &[f64] {
        self.errors.clear();
        if !precise {
            for group in genomes.chunks(self.single.lanes()) {
                self.errors.extend(self.single.project(group).iter().map(|score| score.error));
            }
        }
        self.errors.resize(genomes.len(), f64::INFINITY);
        let lanes = self.double.lanes();
        for (group, errors) in genomes.chunks(lanes).zip(self.errors.chunks_mut(lanes)) {
            if !errors.iter().all(|error| stands(*error, single_above)) {
                for (error, score) in errors.iter_mut().zip(self.double.project(group)) {
                    *error = score.error;
                }
            }
        }
        &self.errors
    }

    /// Whether single precision's error for `genome` would not stand.
    pub fn needs_double(&mut self, genome: &Genome) -> bool {
        !stands(self.single.project(std::slice::from_ref(genome))[0].error, SINGLE_ABOVE)
    }

    /// Sets W to the best for U and V.
    pub fn fit_outputs(&mut self, factors: &mut Factors) {
        self.double.load(0, &factors.values);
        self.double.fit_outputs();
        self.double.store(0, &mut factors.values);
    }
}

fn stands(error: f64, single_above: f64) -> bool {
    error.is_finite() && error > single_above
}
