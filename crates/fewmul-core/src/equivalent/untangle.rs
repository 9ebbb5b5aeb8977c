//! Integer changes of basis that make a map's coefficients small.
//!
//! Each operand's slices are a lattice basis, and Gauss's reduction shortens one against another.
//! Doing so for a, b and c in turn undoes a change of basis that hid a sparse map.

use std::cmp::Ordering;
use std::ops::Range;

use itertools::{Itertools, iproduct};

use super::Equivalent;
use crate::problem::Kind;
use crate::{Form, Problem, Ring, Term};

/// The most entries of an operand, and of the dense tensor.
const SIDE_LIMIT: usize = 128;
const VOLUME_LIMIT: usize = 1 << 16;
/// The largest coefficient. The sum of the squares never more than quadruples, so all sums fit.
const COEFFICIENT_LIMIT: i64 = 1 << 20;
/// Multiplications after which no further pass begins, and no further kick.
const WORK: usize = 1 << 29;
const KICKING_WORK: usize = 1 << 22;
/// Carrying a scheme back costs additions, so the sum of the squares has to fall by this factor.
const LEAST_GAIN: i64 = 2;

/// A tensor whose indices have been rotated so that `mode` comes first, and the steps so far.
#[derive(Clone)]
struct Dense {
    mode: usize,
    dims: [usize; 3],
    values: Vec<i64>,
    shears: Vec<Shear>,
}

/// Takes a multiple of the slice `by` from the slice `at`.
#[derive(Clone, Copy)]
struct Shear {
    mode: usize,
    at: usize,
    by: usize,
    multiple: i64,
}

/// A user's map in bases where it is sparser and far smaller, if there are such. It has the same
/// rank in every ring. In floating point it is of no use, since the way back magnifies errors.
pub fn untangle(problem: &Problem, ring: Ring) -> Option<Equivalent> {
    (matches!(problem.kind(), Kind::Custom(_)) && ring != Ring::R).then_some(())?;
    let mut best = Dense::of(problem)?;
    let (original, dims, mut work) = (best.weight(), best.dims, 0);
    best.descend(&mut work);
    (best.weight() < original).then_some(())?;

    // A step uphill in one index may let the other two come down further.
    let kicks = (0..3).flat_map(|mode| iproduct!([mode], 0..dims[mode], 0..dims[mode], [1, -1]));
    let kicks = kicks.filter(|(_, at, by, _)| at != by).collect_vec();
    let mut idle = 0;
    for &(mode, at, by, multiple) in kicks.iter().cycle() {
        if idle == kicks.len() || work > KICKING_WORK {
            break;
        }
        let mut trial = best.clone();
        trial.turn_to(mode);
        trial.shear(at, by, multiple);
        trial.descend(&mut work);
        idle = if trial.weight() < best.weight() { 0 } else { idle + 1 };
        best = std::cmp::min_by_key(trial, best, Dense::weight);
    }

    (best.weight() <= original / LEAST_GAIN).then_some(())?;
    let mut images = dims.map(|len| (0..len).map(Form::unit).collect_vec());
    for &Shear { mode, at, by, multiple } in &best.shears {
        images[mode][by] = images[mode][by].plus_scaled(&multiple.into(), &images[mode][at]);
    }
    best.turn_to(0);
    let new = Problem::custom(Problem::numbered_names(dims), best.terms()).ok()?;
    is_sparser(&new, problem).then_some(Equivalent { problem: new, modes: [0, 1, 2], images })
}

/// Smaller coefficients alone may come with more terms, from which every search starts worse.
fn is_sparser(new: &Problem, old: &Problem) -> bool {
    match new.schoolbook_rank().cmp(&old.schoolbook_rank()) {
        Ordering::Less => new.terms().len() < old.terms().len(),
        Ordering::Equal => 2 * new.terms().len() <= old.terms().len(),
        Ordering::Greater => false,
    }
}

fn dot(left: &[i64], right: &[i64]) -> i64 {
    left.iter().zip(right).map(|(x, y)| x * y).sum()
}

impl Dense {
    fn of(problem: &Problem) -> Option<Self> {
        let dims = problem.dims();
        let volume = dims.iter().product();
        (volume <= VOLUME_LIMIT && dims.iter().all(|&len| len <= SIDE_LIMIT)).then_some(())?;
        let mut values = vec![0; volume];
        for Term { index: [i, j, k], coefficient } in problem.terms() {
            let value = i64::try_from(coefficient.numerator()).ok()?;
            let fits =
                coefficient.is_int() && (-COEFFICIENT_LIMIT..COEFFICIENT_LIMIT).contains(&value);
            values[(i * dims[1] + j) * dims[2] + k] = fits.then_some(value)?;
        }
        Some(Self { mode: 0, dims, values, shears: Vec::new() })
    }

    fn weight(&self) -> i64 {
        dot(&self.values, &self.values)
    }

    fn terms(&self) -> Vec<Term> {
        let [a_len, b_len, c_len] = self.dims;
        let entries = iproduct!(0..a_len, 0..b_len, 0..c_len).zip(&self.values);
        let nonzeros = entries.filter(|(_, value)| **value != 0);
        nonzeros
            .map(|(index, &value)| Term { index: index.into(), coefficient: value.into() })
            .collect()
    }

    fn turn_to(&mut self, mode: usize) {
        while self.mode != mode {
            let [first, second, third] = self.dims;
            let places = iproduct!(0..second * third, 0..first);
            self.values =
                places.map(|(rest, at)| self.values[at * second * third + rest]).collect();
            (self.mode, self.dims) = ((self.mode + 1) % 3, [second, third, first]);
        }
    }

    fn slice(&self, at: usize) -> Range<usize> {
        let len = self.dims[1] * self.dims[2];
        at * len..(at + 1) * len
    }

    fn shear(&mut self, at: usize, by: usize, multiple: i64) {
        for (to, from) in self.slice(at).zip(self.slice(by)) {
            self.values[to] -= multiple * self.values[from];
        }
        self.shears.push(Shear { mode: self.mode, at, by, multiple });
    }

    /// Shortens each slice against each other one, for one index after another, until none changes.
    fn descend(&mut self, work: &mut usize) {
        let mut idle = 0;
        while idle < 3 && *work < WORK {
            self.turn_to((self.mode + 1) % 3);
            *work += self.values.len() * self.dims[0];
            idle += 1;
            for by in 0..self.dims[0] {
                let length = dot(&self.values[self.slice(by)], &self.values[self.slice(by)]);
                for at in (0..self.dims[0]).filter(|&at| at != by) {
                    let overlap = dot(&self.values[self.slice(at)], &self.values[self.slice(by)]);
                    if 2 * overlap.abs() > length {
                        self.shear(
                            at,
                            by,
                            (2 * overlap + length * overlap.signum()) / (2 * length),
                        );
                        idle = 0;
                    }
                }
            }
        }
    }
}
