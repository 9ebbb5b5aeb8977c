//! Long walks among the schemes of one rank, which reach those that no few flips would.

use fewmul_core::{Form, Rational, Ring, Scheme};
use fewmul_driver::{Rng, Work};
use rand::RngExt;

use super::fingerprint::{Arithmetic, Fingerprint};
use super::flips::{Excursion, Reach};

/// The flips in a drift, on average.
const LENGTH: i64 = 100_000;
/// A trip through higher ranks is abandoned after this many flips.
const TRIP_LIMIT: usize = 20_000;
/// Flips between splits on a trip, and the most products that it may gain.
const SPLIT_PERIOD: usize = 5000;
const HEADROOM: usize = 2;
/// Flips at the scheme's own rank after a trip.
const REST: i64 = 20;

/// A scheme of the same rank as `scheme`, whose coefficients are -1, 0 and 1 and stay so. `None`
/// if its forms do not fit in words.
pub fn drifted(
    scheme: &Scheme,
    dims: [usize; 3],
    field: Ring,
    rng: &mut Rng,
    work: &mut Work,
) -> Option<Scheme> {
    let (arithmetic, reach, width) = match field {
        Ring::GF2 => (Arithmetic::Binary, Reach::Any, 64),
        Ring::GF3 => (Arithmetic::Ternary, Reach::Any, 32),
        _ => (Arithmetic::Ternary, Reach::Ternary, 32),
    };
    if dims.into_iter().any(|len| len > width) {
        return None;
    }
    let pack = |form: &Form| -> Fingerprint {
        form.terms().iter().map(|(at, x)| 1 << if x.is_one() { *at } else { at + width }).sum()
    };
    let packed = scheme.products.iter().map(|product| product.each_ref().map(pack));
    let mut home = Excursion::new(arithmetic, reach, packed);

    let mut flips_left = rng.random_range(0..2 * LENGTH);
    while flips_left > 0 {
        let mut trip = home.clone();
        for step in 0..TRIP_LIMIT {
            flips_left -= 1;
            let is_stuck = step % SPLIT_PERIOD == 0 || !trip.flip(rng);
            if is_stuck && trip.rank() < home.rank() + HEADROOM {
                trip.split(rng);
            }
            if trip.rank() <= home.rank() {
                break;
            }
        }
        (0..REST).for_each(|_| _ = trip.flip(rng));
        flips_left -= REST;
        work.effort += std::mem::take(&mut trip.effort);
        if trip.rank() == home.rank() {
            home = trip;
        }
    }

    let unpack = |word: Fingerprint| {
        let term = |bit: usize| (bit % width, Rational::from(if bit < width { 1 } else { -1 }));
        (0..64).filter(|bit| word >> bit & 1 == 1).map(term).collect()
    };
    Some(home.finish().0.into_iter().map(|product| product.map(unpack)).collect())
}
