//! Hopcroft and Kerr's product of a p x 2 matrix and a 2 x n matrix, for p <= n.
//!
//! Each column of B is multiplied by one combination of A's rows, with two multiplications. Two
//! such inner products of different kinds are the diagonal of Strassen's scheme, so three more
//! multiplications give each one's column times the other's row. The columns stand on a circle, and
//! each is linked to enough of its neighbours for their rows to be a basis.

use dashu_base::Gcd;
use fewmul_core::problem::Kind;
use fewmul_core::{Form, Rational, Ring, Scheme, linear};
use itertools::{Itertools, iproduct};

use super::known;

/// The rank of [`scheme`].
pub fn rank(p: usize, n: usize) -> usize {
    (3 * p * n + n).div_ceil(2)
}

/// An integer scheme for the shape `[p, 2, n]`, where `2 <= p <= n`.
pub fn scheme(p: usize, n: usize) -> Scheme {
    let half = p / 2;
    // Steps of `half` split the circle into this many cycles.
    let cycles = n.gcd(half);
    let rows = cyclic_bases(p, n);
    // Neighbours differ in kind, and so do the two sums that are joined for two cycles.
    let kind = |at: usize| if at.is_multiple_of(2) && at < cycles { 2 } else { at % 2 };
    let own = (0..n).map(|at| Inner::new(&rows[at], [at, n], kind(at))).collect_vec();
    let with_next = |at: usize| {
        let (ours, next) = (&own[at % n], &own[(at + 1) % n]);
        ours.plus(&next.opposed_to(ours))
    };
    let link = |from: usize, distance: usize| match (&own[from % n], &own[(from + distance) % n]) {
        (first, second) if first.kind != second.kind => first.join(second),
        (_, second) => with_next(from).join(second),
    };

    let mut products = own.iter().flat_map(Inner::products).collect_vec();
    products.extend(iproduct!(0..n, 1..p.div_ceil(2)).flat_map(|(from, far)| link(from, far)));
    // For an even p, each column needs one more link: `half` ahead, or as far behind.
    for cycle in (0..cycles).filter(|_| p.is_multiple_of(2)) {
        let (first, len) = (cycle + cycle % 2 * half, n / cycles);
        products.extend((len % 2..len).step_by(2).flat_map(|step| link(first + step * half, half)));
        // An odd cycle leaves its first column out, and two cycles share one link for those.
        match (len % 2, cycle % 2) {
            (1, 0) if cycle + 1 < cycles => {
                products.extend(with_next(first).join(&with_next(first + half)))
            }
            (1, 0) => products.extend(Inner::new(&rows[first + half], [first, n], 0).products()),
            _ => {}
        }
    }
    let scheme = products.into_iter().map(|[u, v]| [u, v, Form::default()]).collect();
    linear::solve_outputs(&known(Kind::Matmul([p, 2, n])), Ring::Q, &scheme)
        .expect("the links give each column a basis of rows")
}

/// A row times a column. Each has three forms that sum to zero, and for any two places i and
/// j = i + 1 modulo 3, the result is `row[i] column[j] - row[j] column[i]`.
#[derive(Clone)]
struct Inner {
    row: [Form; 3],
    column: [Form; 3],
    /// The place that its two multiplications leave out.
    kind: usize,
}

impl Inner {
    /// For a combination of A's rows, and one of B's n columns.
    fn new(rows: &Form, [column, n]: [usize; 2], kind: usize) -> Self {
        let entries = |weights: [i8; 2]| Form::from_dense(weights.map(Rational::from));
        let row = [[1, 0], [0, 1], [-1, -1]]
            .map(|weights| rows.outer_product(&entries(weights), |i, k| 2 * i + k).collect());
        let column = [[0, -1], [1, 0], [-1, 1]]
            .map(|weights| entries(weights).reindexed(|k| Some(k * n + column)));
        Self { row, column, kind }
    }

    fn products(&self) -> [[Form; 2]; 2] {
        let [i, j] = [1, 2].map(|turn| (self.kind + turn) % 3);
        [[i, j], [j, i]].map(|[i, j]| [self.row[i].clone(), self.column[j].clone()])
    }

    /// This, with the sign of its row that cancels more of `other`'s.
    fn opposed_to(&self, other: &Self) -> Self {
        let overlap = |sign: &Rational| other.row[0].plus_scaled(sign, &self.row[0]).len();
        let sign = std::cmp::min_by_key(Rational::ONE, Rational::NEG_ONE, overlap);
        Self { row: self.row.each_ref().map(|form| form.scaled(&sign)), ..self.clone() }
    }

    /// The sum of two rows times the sum of their columns, of the kind that neither has.
    fn plus(&self, other: &Self) -> Self {
        let sum = |ours: &[Form; 3], theirs: &[Form; 3]| {
            [0, 1, 2].map(|at| ours[at].plus_scaled(&Rational::ONE, &theirs[at]))
        };
        Self {
            row: sum(&self.row, &other.row),
            column: sum(&self.column, &other.column),
            kind: 3 - self.kind - other.kind,
        }
    }

    /// The three multiplications that complete Strassen's scheme. Two are those of the sum.
    fn join(&self, other: &Self) -> [[Form; 2]; 3] {
        let other = &other.opposed_to(self);
        let difference = |ours: &[Form; 3], theirs: &[Form; 3]| {
            ours[other.kind].plus_scaled(&Rational::NEG_ONE, &theirs[self.kind])
        };
        let [first, second] = self.plus(other).products();
        [
            first,
            second,
            [difference(&self.row, &other.row), difference(&self.column, &other.column)],
        ]
    }
}

/// `count` vectors on a circle, of which any `len` neighbours are a basis over the integers.
fn cyclic_bases(len: usize, count: usize) -> Vec<Form> {
    let rest = count % len;
    let mut vectors = (0..count - rest).map(|at| Form::unit(at % len)).collect_vec();
    if rest > 0 {
        vectors.extend(Form::transpose(&cyclic_bases(rest, len), rest));
    }
    vectors
}

#[cfg(test)]
mod tests {
    use fewmul_core::prove;

    use super::*;

    #[test]
    fn every_shape_has_an_integer_scheme_of_the_stated_rank() {
        for (p, n) in iproduct!(2..=12, 2..=20).filter(|(p, n)| p <= n) {
            let proven = prove(&known(Kind::Matmul([p, 2, n])), Ring::Z, scheme(p, n));
            assert_eq!(proven.unwrap().rank(), rank(p, n), "{p} x 2 x {n}");
        }
    }
}
