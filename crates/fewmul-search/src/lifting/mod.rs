//! Lifting a scheme from GF(2) or GF(3) to the integers, the rationals or a larger prime.

mod hensel;
mod signs;

use std::sync::Mutex;

use fewmul_core::{Problem, Proven, Ring, Scheme};
use fewmul_driver::Rng;

use self::hensel::Hensel;
use crate::packed::{Field, Gf2, Gf3, Packed, Word, unpack};
use crate::textbook;

/// Equations past which an elimination may take over 100 MB.
const MANY_EQUATIONS: usize = 30_000;
/// Held during such an elimination, so that memory does not grow with the number of threads.
static LARGE_LIFT: Mutex<()> = Mutex::new(());

/// Lifts schemes for one problem to one ring, and counts the work.
pub struct Lifter<'a> {
    problem: &'a Problem,
    ring: Ring,
    /// Nominal nanoseconds so far.
    pub effort: u64,
}

impl<'a> Lifter<'a> {
    pub fn new(problem: &'a Problem, ring: Ring) -> Self {
        Self { problem, ring, effort: 0 }
    }

    /// A lift with the coefficients -1, 0 and 1. This is much quicker than [`Self::any`].
    pub fn ternary(&mut self, field: Field, scheme: &Packed, rng: &mut Rng) -> Option<Proven> {
        if field == Field::Three || self.ring == field.ring() {
            return self.prove(self.ring, &unpack(scheme));
        }
        let (signed, is_exact) = signs::choose(self.problem, scheme, rng, &mut self.effort)?;
        is_exact.then(|| self.prove(self.ring, &unpack(&signed)))?
    }

    /// A lift with any coefficients of the ring.
    pub fn any(&mut self, field: Field, scheme: &Packed, rng: &mut Rng) -> Option<Proven> {
        match field {
            Field::Two => {
                let signed = signs::choose(self.problem, scheme, rng, &mut self.effort);
                self.hensel::<Gf2<u64>>(signed.as_ref().map_or(scheme, |signed| &signed.0))
            }
            Field::Three => self.hensel::<Gf3<u64>>(scheme),
        }
    }

    fn hensel<W: Word>(&mut self, scheme: &Packed) -> Option<Proven> {
        let is_large = self.problem.dims().iter().product::<usize>() > MANY_EQUATIONS;
        let _turn = is_large.then(|| LARGE_LIFT.lock());
        let mut hensel = Hensel::<W>::new(self.problem, scheme)?;
        let proven = std::iter::from_fn(|| hensel.next_guess())
            .find_map(|guess| self.prove(self.ring, &guess));
        self.effort += 2 * hensel.operations();
        proven
    }

    /// Tidies a scheme and proves it in `ring`.
    pub fn prove(&mut self, ring: Ring, scheme: &Scheme) -> Option<Proven> {
        /// Nominal nanoseconds to tidy and check one coefficient.
        const COEFFICIENT_EFFORT: u64 = 500;
        self.effort += COEFFICIENT_EFFORT * scheme.coefficients().count() as u64;
        textbook::prove(self.problem, ring, scheme)
    }
}

/// The number of the Brent equation for these entries of a, b and c.
fn row(dims: [usize; 3], [i, j, k]: [usize; 3]) -> usize {
    (i * dims[1] + j) * dims[2] + k
}
