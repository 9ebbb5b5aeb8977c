//! NumPy's files: a tensor as a problem, AlphaTensor's archives, and flip-cpd's rows of schemes.

mod array;
mod pickle;

use std::io::{self, Read};

use itertools::{Itertools, iproduct, izip};
use zip::ZipArchive;

use super::arithmetic::Arithmetic;
use super::draft::{Draft, check_rank};
use super::error::{Result, refuse};
use super::{Coefficients, FormatError, Reading, Source, file_name};
use crate::problem::{ProblemError, check_dims};
use crate::{Form, Problem, Rational, Term, limits};
use array::Array;

/// How a `.npy` file starts.
pub(super) const ARRAY: &[u8] = b"\x93NUMPY";
/// How a `.npz` file starts.
pub(super) const ARCHIVE: &[u8] = b"PK\x03\x04";

/// The map `c[k] = sum T[i, j, k] a[i] b[j]`.
pub(super) fn tensor(bytes: &[u8]) -> Result<Problem> {
    let arrays = array::read(bytes)?;
    let ([array], Some(&[a_len, b_len, c_len])) =
        (&arrays[..], arrays.first().map(|a| &a.shape[..]))
    else {
        refuse!("a tensor must be one array T with three axes: c[k] = sum T[i, j, k] a[i] b[j]");
    };
    check_dims(&array.shape)?;
    let mut terms = Vec::new();
    for index in iproduct!(0..a_len, 0..b_len, 0..c_len).map(<[usize; 3]>::from) {
        let coefficient = array.get(&index).simplest()?;
        terms.extend((!coefficient.is_zero()).then_some(Term { index, coefficient }));
        if terms.len() > limits::TERMS {
            return Err(ProblemError::TooManyTerms.into());
        }
    }
    super::problem_from_terms([a_len, b_len, c_len], None, terms)
}

/// The scheme whose coefficients `entry` gives, by factor, product and index.
fn gather(
    dims: [usize; 3],
    rank: usize,
    arithmetic: &mut Arithmetic,
    entry: &dyn Fn(usize, usize, usize) -> Result<Rational>,
) -> Result<Draft> {
    check_dims(&dims)?;
    check_rank(rank)?;
    arithmetic.store(Draft::SIZE + 3 * rank)?;
    let mut rows = [const { Vec::new() }; 3];
    for (mode, product) in iproduct!(0..3, 0..rank) {
        let values = (0..dims[mode]).map(|index| entry(mode, product, index));
        let form = values.process_results(|values| Form::from_dense(values))?;
        arithmetic.store(form.len())?;
        rows[mode].push(form);
    }
    let [u, v, w] = rows;
    Ok(Draft::new(dims, Coefficients::Exact(izip!(u, v, w).map(Into::into).collect())))
}

/// Three matrices with a column for each product, as one array or as three.
fn factors(arrays: &[Array], arithmetic: &mut Arithmetic) -> Result<Draft> {
    match arrays.iter().map(|array| array.shape.as_slice()).collect_vec()[..] {
        [&[3, len, rank]] => gather([len; 3], rank, arithmetic, &|mode, product, index| {
            arrays[0].get(&[mode, index, product]).exact()
        }),
        [&[a, rank], &[b, same], &[c, again]] if rank == same && rank == again => {
            gather([a, b, c], rank, arithmetic, &|mode, product, index| {
                arrays[mode].get(&[index, product]).exact()
            })
        }
        _ => refuse!("expected three factor matrices, each with one column for each product"),
    }?
    .into_transposed_matmul()
}

pub(super) fn archive(bytes: &[u8], reading: &Reading) -> Result<Vec<Draft>> {
    let broken = |error: io::Error| FormatError::new(format!("the archive is damaged: {error}"));
    let mut zip = ZipArchive::new(io::Cursor::new(bytes)).map_err(|error| broken(error.into()))?;
    let (mut names, mut sizes) = (Vec::new(), Vec::new());
    for number in 0..zip.len() {
        let member = zip.by_index_raw(number).map_err(|error| broken(error.into()))?;
        names.push(String::from_utf8_lossy(member.name_raw()).trim_end_matches(".npy").to_owned());
        sizes.push(member.size());
    }
    let chosen = reading.chosen(&names)?;
    if sizes[chosen.clone()].iter().fold(0u64, |sum, size| sum.saturating_add(*size))
        > limits::BYTES as u64
    {
        refuse!("it inflates past the limit of {} MiB", limits::BYTES >> 20);
    }
    let (mut arithmetic, mut content) = (Arithmetic::default(), Vec::new());
    let mut member = |number: usize| {
        content.clear();
        let file = zip.by_index(number).map_err(|error| broken(error.into()))?;
        if file.take(sizes[number] + 1).read_to_end(&mut content).map_err(broken)? as u64
            > sizes[number]
        {
            refuse!("it inflates past the size that the archive states");
        }
        let draft = factors(&array::read(&content)?, &mut arithmetic)?;
        Ok(Draft { member: Some(names[number].escape_debug().to_string()), ..draft })
    };
    chosen.map(|number| member(number).map_err(|error| error.within(&names[number]))).collect()
}

/// A member of an archive saved by itself; or one scheme to a row, as numerators and denominators.
pub(super) fn schemes(source: &Source, reading: &Reading) -> Result<Vec<Draft>> {
    let (arrays, mut arithmetic) = (array::read(source.bytes)?, Arithmetic::default());
    let ([array], Some(&[count, width])) = (&arrays[..], arrays.first().map(|a| &a.shape[..]))
    else {
        return Ok(vec![factors(&arrays, &mut arithmetic)?]);
    };
    let Some(problem) = reading.problem.clone().or_else(|| file_name::problem(source.name)) else {
        refuse!("rows of numbers do not say their problem; name it with --as PROBLEM");
    };
    let dims @ [a_len, b_len, c_len] = problem.dims();
    let per_product = 2 * (a_len + b_len + c_len);
    if width % per_product != 0 {
        refuse!("a row has {width} numbers, but each product of {problem} takes {per_product}");
    }
    let rank = width / per_product;
    let scheme = |row: usize| {
        let draft = gather(dims, rank, &mut arithmetic, &|mode, product, index| {
            let at = 2 * (rank * dims[..mode].iter().sum::<usize>() + product * dims[mode] + index);
            match array.get(&[row, at + 1]).exact()? {
                below if below.is_zero() => refuse!("row {row} has a zero denominator"),
                below => Ok(array.get(&[row, at]).exact()? / below),
            }
        })?;
        Ok(Draft { problem: Some(problem.clone()), ..draft })
    };
    (0..count).map(scheme).collect()
}
