//! The tensor of each built-in family.

use itertools::iproduct;

use super::{Kind, Term};

/// The numbers of entries of a, b and c, and of terms. Overflow saturates, to be refused.
pub(super) fn sizes(kind: &Kind) -> ([usize; 3], usize) {
    let times = usize::saturating_mul;
    let span = |n: usize, m: usize| n.saturating_add(m).saturating_sub(1);
    match kind {
        &Kind::Matmul([n, m, p]) => {
            ([times(n, m), times(m, p), times(n, p)], times(times(n, m), p))
        }
        &Kind::Poly([n, m]) | &Kind::Int([n, m]) => ([n, m, span(n, m)], times(n, m)),
        &Kind::Fir { outputs, taps } => {
            ([span(outputs, taps), taps, outputs], times(outputs, taps))
        }
        Kind::Mod(modulus) => ([modulus.degree(); 3], modulus.term_count()),
        Kind::NamedMod(modulus) => sizes(&Kind::Poly([modulus.degree(); 2])),
        Kind::Complex => ([2; 3], 4),
        Kind::Quaternion => ([4; 3], 16),
        Kind::Octonion => ([8; 3], 64),
        Kind::Custom(map) => (map.names.each_ref().map(Vec::len), map.terms.len()),
    }
}

/// The terms, in order of index.
pub(super) fn terms(kind: &Kind) -> Vec<Term> {
    let term = |index, sign: i8| Term { index, coefficient: sign.into() };
    let ([a_len, b_len, _], _) = sizes(kind);
    let pairs = iproduct!(0..a_len, 0..b_len);
    match kind {
        &Kind::Matmul([n, m, p]) => iproduct!(0..n, 0..m, 0..p)
            .map(|(i, j, k)| term([i * m + j, j * p + k, i * p + k], 1))
            .collect(),
        Kind::Poly(_) | Kind::Int(_) | Kind::NamedMod(_) => {
            pairs.map(|(i, j)| term([i, j, i + j], 1)).collect()
        }
        &Kind::Fir { outputs, .. } => pairs
            .filter(|&(i, j)| (j..j + outputs).contains(&i))
            .map(|(i, j)| term([i, j, i - j], 1))
            .collect(),
        Kind::Mod(modulus) => pairs
            .flat_map(|(i, j)| {
                let remainder = modulus.power(i + j).terms().iter();
                remainder.map(move |(k, x)| Term { index: [i, j, *k], coefficient: x.clone() })
            })
            .collect(),
        Kind::Complex | Kind::Quaternion | Kind::Octonion => {
            pairs.map(|(i, j)| term([i, j, i ^ j], cayley_dickson_sign(a_len, i, j))).collect()
        }
        Kind::Custom(map) => map.terms.clone(),
    }
}

/// The sign of `e[i] * e[j]` under the doubling rule `(a, b)(c, d) = (ac - d*b, da + bc*)`.
fn cayley_dickson_sign(dimension: usize, i: usize, j: usize) -> i8 {
    let half = dimension / 2;
    if half == 0 {
        return 1;
    }
    let (x, y) = (i % half, j % half);
    let conjugate = if y == 0 { 1 } else { -1 };
    match (i < half, j < half) {
        (true, true) => cayley_dickson_sign(half, x, y),
        (true, false) => cayley_dickson_sign(half, y, x),
        (false, true) => conjugate * cayley_dickson_sign(half, x, y),
        (false, false) => -conjugate * cayley_dickson_sign(half, y, x),
    }
}
