//! Floating-point schemes and the measures of their error.

use crate::{Form, Problem, Refutation, Scheme};

/// The squared error at which floating point counts as solved: fitness 1 - 1e-10.
pub const SOLVED_ERROR: f64 = 1e-10;

/// A floating-point scheme with its measured error. It is never exact, however small that is.
#[derive(Clone, Debug)]
pub struct Approximation {
    problem: Problem,
    scheme: Scheme<f64>,
    error: f64,
    bard: BardError,
}

/// Bard's error: the infinity norm of the result's error, over all pairs of basis elements.
///
/// The norm of a matrix is its largest absolute row sum; any other result is one column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BardError {
    /// The mean over the pairs.
    pub mean: f64,
    /// The standard deviation over the pairs.
    pub deviation: f64,
}

impl Approximation {
    /// Measures `scheme` against `problem`, from the residual itself.
    pub fn measure(problem: &Problem, scheme: Scheme<f64>) -> Result<Self, Refutation> {
        if !scheme.fits(problem.dims()) {
            return Err(Refutation::Shape);
        }
        let [a_len, b_len, c_len] = problem.dims();
        let row_len = problem.matrix_shape().map_or(1, |[_, _, columns]| columns);
        let mut targets = problem.terms().iter().peekable();
        let mut residual = vec![0.0; b_len * c_len];
        let (mut error, mut norm_sum, mut norm_squares) = (0.0, 0.0, 0.0);
        for (i, column) in Form::transpose(scheme.factor(0), a_len).iter().enumerate() {
            residual.fill(0.0);
            for (product, u_value) in column.terms() {
                let [_, v, w] = &scheme.products[*product];
                for (j, v_value) in v.terms() {
                    for (k, w_value) in w.terms() {
                        residual[j * c_len + k] += u_value * v_value * w_value;
                    }
                }
            }
            while let Some(term) = targets.next_if(|term| term.index[0] == i) {
                residual[term.index[1] * c_len + term.index[2]] -=
                    term.coefficient.to_f64().value();
            }
            error += residual.iter().map(|x| x * x).sum::<f64>();
            for result in residual.chunks(c_len) {
                let row_sums = result.chunks(row_len).map(|row| row.iter().map(|x| x.abs()).sum());
                let norm = row_sums.fold(0.0, f64::max);
                norm_sum += norm;
                norm_squares += norm * norm;
            }
        }
        let pairs = (a_len * b_len) as f64;
        let mean = norm_sum / pairs;
        let deviation = (norm_squares / pairs - mean * mean).max(0.0).sqrt();
        let error = if error.is_nan() { f64::INFINITY } else { error };
        Ok(Self { problem: problem.clone(), scheme, error, bard: BardError { mean, deviation } })
    }

    /// The problem that the scheme approximates.
    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    /// The scheme.
    pub fn scheme(&self) -> &Scheme<f64> {
        &self.scheme
    }

    /// The sum of the squared residuals of the Brent equations.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// `1 / (1 + error)`, as Joó, Ekárt and Neirotti define it.
    pub fn fitness(&self) -> f64 {
        1.0 / (1.0 + self.error)
    }

    /// Whether the error is at most [`SOLVED_ERROR`].
    pub fn is_solved(&self) -> bool {
        self.error <= SOLVED_ERROR
    }

    /// The largest magnitude of a coefficient. It grows without bound on a border scheme.
    pub fn largest_coefficient(&self) -> f64 {
        self.scheme.coefficients().fold(0.0, |largest, value| value.abs().max(largest))
    }

    /// Bard's error.
    pub fn bard_error(&self) -> BardError {
        self.bard
    }
}
