//! Changes of basis `(P A Q^-1, Q B R^-1)` that make a matrix product's solution sparse.
//!
//! Many factors of a good scheme have rank one, and few directions recur among them. In a basis of
//! those directions, whole rows and columns of the factors vanish.

use faer::Mat;
use faer::linalg::solvers::DenseSolveCore;
use itertools::Itertools;
use rand::RngExt;

use super::Attempt;
use crate::float::Factors;
use crate::float::factors::{dot, norm, scale};

/// Two unit vectors are one direction above this |cosine|, and a matrix has rank one likewise.
const ALIGNED: f64 = 0.999;
/// Directions beyond the dimension from which a basis is chosen.
const SPARE_DIRECTIONS: usize = 5;
/// The most bases tried for one side of an index.
const TRIALS: usize = 500;
const LEAST_DETERMINANT: f64 = 0.1;
/// Starts to return, which differ in their bases.
const STARTS: usize = 8;
/// Bases of each index from which the starts after the first are drawn.
const SHORTLIST: usize = 6;

/// The rows or the columns of the matrices of U, V or W.
#[derive(Clone, Copy)]
struct Axis {
    mode: usize,
    /// Steps in a flattened matrix along this axis and along the other one.
    stride: usize,
    other_stride: usize,
    len: usize,
    other_len: usize,
}

/// The matrices that act on the two axes that share an index. Each is the other's inverse transpose.
type Change = [Mat<f64>; 2];

/// The solution in several bases, the sparsest first.
pub fn sparsified(
    attempt: &mut Attempt,
    [n, m, p]: [usize; 3],
    solution: &Factors,
) -> Vec<Factors> {
    let rows =
        |mode, len, other_len| Axis { mode, stride: other_len, other_stride: 1, len, other_len };
    let columns =
        |mode, other_len, len| Axis { mode, stride: 1, other_stride: len, len, other_len };
    let indices = [
        [rows(0, n, m), rows(2, n, p)],
        [columns(0, n, m), rows(1, m, p)],
        [columns(1, m, p), columns(2, n, p)],
    ];
    let shortlists = indices.map(|axes| best_changes(attempt, solution, axes));
    let start = |number: usize| {
        let mut factors = solution.clone();
        for (axes, changes) in indices.iter().zip(&shortlists).filter(|(_, list)| !list.is_empty())
        {
            let choice = if number == 0 { 0 } else { attempt.rng.random_range(0..changes.len()) };
            for (axis, matrix) in axes.iter().zip(&changes[choice]) {
                for product in 0..factors.rank {
                    axis.transform(matrix, factors.row_mut(axis.mode, product));
                }
            }
        }
        factors
    };
    (0..STARTS).map(start).collect()
}

fn best_changes(attempt: &mut Attempt, solution: &Factors, axes: [Axis; 2]) -> Vec<Change> {
    let len = axes[0].len;
    let mut scored = Vec::new();
    for side in 0..2 {
        let mut directions = axes[side].common_directions(solution);
        directions.truncate(len + SPARE_DIRECTIONS);
        for chosen in directions.iter().combinations(len).take(TRIALS) {
            let basis = Mat::from_fn(len, len, |row, column| chosen[column][row]);
            attempt.work.effort += (2000 + solution.values.len() * len) as u64;
            if basis.determinant().abs() > LEAST_DETERMINANT {
                let mut change = [basis.partial_piv_lu().inverse(), basis.transpose().to_owned()];
                change.rotate_left(side);
                let score: f64 = (0..2).map(|at| axes[at].sparsity(&change[at], solution)).sum();
                scored.push((score, change));
            }
        }
    }
    scored.sort_by(|left, right| right.0.total_cmp(&left.0));
    scored.into_iter().take(SHORTLIST).map(|(_, change)| change).collect()
}

impl Axis {
    fn at(&self, along: usize, across: usize) -> usize {
        along * self.stride + across * self.other_stride
    }

    /// Entry `(along, across)` of `matrix` applied along this axis of `factor`.
    fn image(&self, matrix: &Mat<f64>, factor: &[f64], along: usize, across: usize) -> f64 {
        (0..self.len).map(|inner| matrix[(along, inner)] * factor[self.at(inner, across)]).sum()
    }

    fn transform(&self, matrix: &Mat<f64>, factor: &mut [f64]) {
        let old = factor.to_vec();
        for (along, across) in (0..self.len).cartesian_product(0..self.other_len) {
            factor[self.at(along, across)] = self.image(matrix, &old, along, across);
        }
    }

    /// A soft count of the lines that `matrix` makes vanish.
    fn sparsity(&self, matrix: &Mat<f64>, solution: &Factors) -> f64 {
        let mut lines = vec![0.0; self.len];
        let mut count = 0.0;
        for product in 0..solution.rank {
            let factor = solution.row(self.mode, product);
            for (along, line) in lines.iter_mut().enumerate() {
                let entries =
                    (0..self.other_len).map(|across| self.image(matrix, factor, along, across));
                *line = entries.map(|entry| entry * entry).sum();
            }
            let total: f64 = lines.iter().sum();
            count += lines.iter().map(|line| total / (total + 1000.0 * line)).sum::<f64>();
        }
        count
    }

    /// The unit vector along this axis of which all of `factor` is made, if it has rank one.
    fn direction(&self, factor: &[f64]) -> Option<Vec<f64>> {
        let vector =
            |across| (0..self.len).map(|along| factor[self.at(along, across)]).collect_vec();
        let vectors = (0..self.other_len).map(vector).collect_vec();
        let mut longest = vectors.iter().max_by(|a, b| norm(a).total_cmp(&norm(b)))?.clone();
        let length = norm(&longest);
        scale(&mut longest, 1.0 / length);
        let explained = vectors.iter().map(|vector| dot(vector, &longest)).collect_vec();
        (norm(&explained) > ALIGNED * norm(factor)).then_some(longest)
    }

    /// The directions of the rank-one factors, the commonest first.
    fn common_directions(&self, solution: &Factors) -> Vec<Vec<f64>> {
        let mut clusters: Vec<(usize, Vec<f64>)> = Vec::new();
        for direction in
            (0..solution.rank).filter_map(|t| self.direction(solution.row(self.mode, t)))
        {
            match clusters.iter_mut().find(|(_, known)| dot(known, &direction).abs() > ALIGNED) {
                Some((count, _)) => *count += 1,
                None => clusters.push((1, direction)),
            }
        }
        clusters.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
        clusters.into_iter().map(|(_, direction)| direction).collect()
    }
}
