//! A problem's tensor in floating point.

use fewmul_core::{Approximation, Form, Problem, Scheme, Solution};

use super::Factors;
use crate::{Find, TaskError};

/// The most entries in an operand or the result. A sweep's cost is linear in this.
const ENTRY_LIMIT: usize = 64;
/// The highest rank. A sweep's cost is cubic in this, and its memory quadratic.
const RANK_LIMIT: usize = 256;

/// The nonzeros of a problem, with each output divided by a scale.
#[derive(Clone, Debug)]
pub struct Tensor {
    /// The problem itself.
    pub problem: Problem,
    /// The entries of a, b and c that each nonzero joins, and its value.
    pub terms: Vec<([usize; 3], f64)>,
    /// What each output was divided by.
    pub scales: Vec<f64>,
}

impl Tensor {
    /// The tensor as it is, if the problem and `rank` are within the kernel's limits.
    pub fn unscaled(problem: &Problem, rank: usize) -> Result<Self, TaskError> {
        let longest = problem.dims().into_iter().max().unwrap_or(0);
        if longest > ENTRY_LIMIT || rank > RANK_LIMIT {
            return Err(TaskError::Unsupported(format!(
                "this method takes up to {ENTRY_LIMIT} entries per operand and rank {RANK_LIMIT}; \
                 this search has {longest} entries and rank {rank}"
            )));
        }
        let terms = problem.terms().iter().map(|t| (t.index, t.coefficient.to_f64().value()));
        let terms: Vec<_> = terms.collect();
        if terms.iter().any(|(_, value)| !value.is_normal()) {
            let reason = "a coefficient of the problem is outside the range of floating point";
            return Err(TaskError::Unsupported(reason.to_owned()));
        }
        Ok(Self { problem: problem.clone(), terms, scales: vec![1.0; problem.dims()[2]] })
    }

    /// The tensor with each output's largest coefficient at 1, as the descent's settings assume.
    pub fn scaled(problem: &Problem, rank: usize) -> Result<Self, TaskError> {
        let mut tensor = Self::unscaled(problem, rank)?;
        tensor.scales.fill(f64::MIN_POSITIVE);
        for ([_, _, k], value) in &tensor.terms {
            tensor.scales[*k] = tensor.scales[*k].max(value.abs());
        }
        tensor.terms.iter_mut().for_each(|([_, _, k], value)| *value /= tensor.scales[*k]);
        Ok(tensor)
    }

    /// The number of entries of a, b and c.
    pub fn dims(&self) -> [usize; 3] {
        self.problem.dims()
    }

    /// The sum of the squared nonzeros.
    pub fn norm_squared(&self) -> f64 {
        self.terms.iter().map(|(_, value)| value * value).sum()
    }

    /// The factors as a scheme for the problem itself, with the scales put back.
    pub fn scheme(&self, factors: &Factors) -> Scheme<f64> {
        let product = |t: usize| {
            let [u, v] = [0, 1].map(|mode| Form::from_dense(factors.row(mode, t).iter().copied()));
            let w = factors.row(2, t).iter().zip(&self.scales).map(|(w, scale)| w * scale);
            [u, v, Form::from_dense(w)]
        };
        (0..factors.rank).map(product).collect()
    }

    /// The other way round, with each product's rows of equal norm.
    pub fn factors(&self, scheme: &Scheme) -> Factors {
        let mut factors = Factors::zeros(self.dims(), scheme.rank());
        for (product, forms) in scheme.products.iter().enumerate() {
            for (mode, form) in forms.iter().enumerate() {
                for (entry, value) in form.terms() {
                    let scale = if mode == 2 { self.scales[*entry] } else { 1.0 };
                    factors.row_mut(mode, product)[*entry] = value.to_f64().value() / scale;
                }
            }
        }
        factors.balance();
        factors
    }

    /// The factors as an approximate find, unless they have left the range of floating point.
    pub fn approximate(&self, factors: &Factors, origin: &str) -> Option<Find> {
        let measured = Approximation::measure(&self.problem, self.scheme(factors)).ok()?;
        let finite = measured.error().is_finite() && measured.largest_coefficient().is_finite();
        finite.then(|| Find::new(Solution::Approximate(measured), origin))
    }
}
