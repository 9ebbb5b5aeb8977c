//! The best known ranks. `data/README.md` credits the sources.

use crate::equivalent::{self, Equivalent};
use crate::polynomial::Polynomials;
use crate::problem::Kind;
use crate::{Form, Problem, Rational, Ring};

const MATMUL: &str = include_str!("../data/matmul.tsv");
const POLYNOMIAL: &str = include_str!("../data/polynomial.tsv");
/// The highest degree of a modulus that is factored.
const FACTORED_DEGREE: usize = 16;
/// The table does not say which primes its rational schemes divide by. None is taken to be larger.
const LARGEST_DENOMINATOR: u64 = 256;

/// A known rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    /// The number of multiplications.
    pub rank: usize,
    /// Who published or catalogued it.
    pub source: &'static str,
}

/// The lowest rank known to be reachable for `problem` in `ring`.
pub fn best_known(problem: &Problem, ring: Ring) -> Option<Record> {
    let simpler = equivalent::simplest(problem, ring);
    let problem = simpler.as_ref().map_or(problem, Equivalent::problem);
    if let Some(shape) = problem.matrix_shape() {
        return matmul(shape, ring);
    }
    let applies = |row: &Row| match row.ring {
        // These algebras may split modulo a prime, and then have a lower rank.
        Ring::R if row.family == "complex" => {
            !matches!(ring, Ring::Gf(prime) if prime.get() % 4 == 1)
        }
        Ring::R if row.family == "quaternion" => ring == Ring::Q || ring == Ring::R,
        Ring::Q => ring == Ring::Q || ring == Ring::R,
        other => other == ring,
    };
    let listed = rows(problem).filter(applies).map(|row| row.record);
    listed.chain(interpolation(problem, ring)).min_by_key(|record| record.rank)
}

/// Whether the best known rank in `ring` is below that of integer schemes.
pub fn is_lower_than_over_z(problem: &Problem, ring: Ring) -> bool {
    let ranks = best_known(problem, ring).zip(best_known(problem, Ring::Z));
    ranks.is_some_and(|(own, integer)| own.rank < integer.rank)
}

fn fields(table: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    table.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').collect())
}

fn matmul(mut shape: [usize; 3], ring: Ring) -> Option<Record> {
    shape.sort_unstable();
    let key = shape.map(|side| side.to_string());
    let row = fields(MATMUL).find(|row| row[..3] == key)?;
    let (rank, source) = match ring {
        Ring::Q | Ring::R => (row[3], row[6]),
        Ring::GF2 => (row[5], row[7]),
        Ring::Gf(prime) if prime.get() > LARGEST_DENOMINATOR => (row[3], row[6]),
        Ring::Z | Ring::Gf(_) => (row[4], "-"),
    };
    let source = if source == "-" { "Perminov's catalogue, 2026" } else { source };
    Some(Record { rank: rank.parse().ok()?, source })
}

/// Evaluation and interpolation needs one point of the projective line for each product.
fn interpolation(problem: &Problem, ring: Ring) -> Option<Record> {
    let rank = match problem.kind() {
        Kind::Poly([n, m]) | Kind::Int([n, m]) | Kind::Fir { outputs: n, taps: m } => n + m - 1,
        Kind::NamedMod(modulus) => 2 * modulus.degree() - 1,
        Kind::Mod(modulus) => 2 * modulus.degree() - 1,
        _ => return None,
    };
    let points = match ring {
        Ring::Z => 3,
        Ring::Gf(prime) => prime.get().saturating_add(1),
        Ring::Q | Ring::R => u64::MAX,
    };
    match problem.kind() {
        _ if rank as u64 > points => None,
        Kind::Mod(_) if ring == Ring::Z => None,
        Kind::Mod(_) => {
            Some(Record { rank: winograd_rank(problem, ring)?, source: "Winograd, 1977" })
        }
        _ => Some(Record { rank, source: "Toom-Cook" }),
    }
}

/// Twice the degree of a modulus less its number of irreducible factors: the rank over a large
/// field, and a lower bound over any.
pub(crate) fn winograd_rank(problem: &Problem, ring: Ring) -> Option<usize> {
    let Kind::Mod(modulus) = problem.kind() else { return None };
    let polynomial = modulus
        .polynomial()
        .in_ring(ring.field())
        .filter(|_| modulus.degree() <= FACTORED_DEGREE)?;
    Some(2 * modulus.degree() - Polynomials::over(ring).factor_count(&polynomial)?)
}

/// A row of the table of polynomial and algebra products.
pub(crate) struct Row {
    family: &'static str,
    pub(crate) ring: Ring,
    pub(crate) record: Record,
    pub(crate) lower_bound: Option<usize>,
}

/// The rows that describe `problem`, each in its own ring.
pub(crate) fn rows(problem: &Problem) -> impl Iterator<Item = Row> {
    let size = problem.dims()[0].to_string();
    fields(POLYNOMIAL).filter(move |row| row[1] == size).filter_map(|row| {
        let ring = row[2].parse().ok()?;
        let record = Record { rank: row[3].parse().ok()?, source: row[5] };
        let lower_bound = row[4].parse().ok();
        let described = family(problem, ring) == Some(row[0]);
        described.then_some(Row { family: row[0], ring, record, lower_bound })
    })
}

fn family(problem: &Problem, ring: Ring) -> Option<&'static str> {
    match problem.kind() {
        Kind::Poly([n, m]) | Kind::Int([n, m]) if n == m => Some("full"),
        Kind::NamedMod(_) => Some("full"),
        Kind::Complex => Some("complex"),
        Kind::Quaternion => Some("quaternion"),
        Kind::Octonion => Some("octonion"),
        Kind::Mod(modulus) => {
            let truncated = Form::unit(modulus.degree());
            let cyclic = truncated.plus_scaled(&Rational::NEG_ONE, &Form::unit(0)).in_ring(ring);
            let polynomial = modulus.polynomial().in_ring(ring)?;
            match ring {
                _ if polynomial == truncated => Some("truncated"),
                _ if Some(&polynomial) == cyclic.as_ref() => Some("cyclic"),
                _ if Polynomials::over(ring).is_irreducible(&polynomial) => Some("field"),
                _ => None,
            }
        }
        _ => None,
    }
}
