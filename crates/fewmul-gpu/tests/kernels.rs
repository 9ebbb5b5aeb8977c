//! The kernels against the processor's code and the exact checker, on a software driver.

use std::collections::BTreeSet;
use std::sync::Arc;

use fewmul_core::{Form, Problem, Ring, Scheme, prove};
use fewmul_driver::Seed;
use fewmul_search::device::{self, BitScheme, Controls, Device, DeviceError, Tensor, Walk};
use rand::RngExt;

fn software() -> Option<Arc<dyn Device>> {
    let device = fewmul_gpu::open_software();
    // Where the variable is set, the driver is meant to be there.
    assert!(device.is_ok() || std::env::var_os(fewmul_gpu::SOFTWARE_VARIABLE).is_none());
    device.inspect_err(|error| eprintln!("skipped: {error}")).ok()
}

#[test]
fn sweeps_agree_with_the_processor() {
    let Some(device) = software() else { return };
    // Only at the highest of these ranks does a stage of the elimination run more than once.
    for (problem, rank) in [("2x2x2", 7), ("2x3x4", 35), ("mod:x^3-2", 5), ("poly:1", 1)] {
        let tensor = Tensor::scaled(&problem.parse().unwrap(), rank).unwrap();
        let len = rank * tensor.dims().iter().sum::<usize>();
        let card = device.sweepers(&tensor, rank, 1).unwrap()();
        let mut both = [device::on_processor(&tensor, rank), card];
        let (lanes, mut rng) = (both[0].lanes(), Seed(1).rng());
        // First all lanes are new, and then every other one goes on from where it was.
        for (count, step) in [(1, 1), (2, 2), (3, 2)] {
            for lane in (0..lanes).step_by(step) {
                let values: Vec<f64> = (0..len).map(|_| rng.random_range(-0.8..0.8)).collect();
                let [ridge, pull, relaxation] =
                    [0.02..0.1, 0.01..0.1, 1.0..1.5].map(|range| rng.random_range(range));
                for batch in &mut both {
                    batch.load(lane, &values);
                    batch.control(lane, &Controls { ridge, pull, relaxation, ..Controls::PLAIN });
                }
            }
            let [expected, found] = both.each_mut().map(|batch| {
                let scores = batch.sweep(count).to_vec();
                batch.fetch(&(0..lanes).rev().collect::<Vec<_>>());
                let lane = |lane: usize| {
                    let mut values = vec![f64::NAN; len];
                    batch.store(lane, &mut values);
                    values.into_iter().chain([scores[lane].error, scores[lane].size])
                };
                (0..lanes).flat_map(lane).collect::<Vec<_>>()
            });
            for (expected, found) in expected.into_iter().zip(found) {
                let is_near = (expected - found).abs() < 2e-3 * (1.0 + expected.abs());
                assert!(is_near, "{problem}, {count} sweeps: {found} instead of {expected}");
            }
        }
    }
}

/// Walks for several legs, checks each walk with `check`, and gives them back.
fn walked(device: &dyn Device, starts: &[Walk], check: impl Fn(usize, &BitScheme)) -> Vec<Walk> {
    let entries = starts.iter().flat_map(|walk| walk.dims).max().unwrap();
    let products = starts.iter().map(|walk| walk.current.len() + walk.margin).max().unwrap();
    let mut walkers = device.walkers(entries, products, 1).unwrap()();
    let mut walks: Vec<_> = starts.iter().cycle().take(walkers.capacity()).cloned().collect();
    let (mut rng, mut flips) = (Seed(2).rng(), 0);
    for _ in 0..6 {
        let taken = walkers.launch(&walks, &mut rng);
        assert!(walkers.collect(&mut walks), "{:?}", device.failure());
        walks.truncate(taken);
        for (number, walk) in walks.iter().enumerate() {
            assert!(walk.current.len() <= walk.best.len() + walk.margin);
            assert!(walk.flips <= walk.steps);
            check(number % starts.len(), &walk.current);
            check(number % starts.len(), &walk.best);
            flips += walk.flips;
        }
    }
    assert!(walks.len() >= starts.len() && flips > 100 * walks.len() as u64, "{flips} flips");
    walks
}

fn walk_from(start: BitScheme, dims: [usize; 3]) -> Walk {
    let (current, best) = (start.clone(), start);
    let rules = Walk { plus_after: 50, margin: 2, leash: 3, patience: u64::MAX, ..Walk::default() };
    Walk { dims, current, best, ..rules }
}

fn schoolbook(problem: &Problem) -> BitScheme {
    problem.terms().iter().map(|term| term.index.map(|entry| 1 << entry)).collect()
}

fn entries(bits: u128) -> impl Iterator<Item = usize> + Clone {
    (0..128).filter(move |entry| bits >> entry & 1 == 1)
}

#[test]
fn walks_keep_schemes_exact() {
    let Some(device) = software() else { return };
    // The last has factors of two words.
    for names in [&["2x2x2", "poly:3", "2x3x3"][..], &["poly:2x33"]] {
        let problems: Vec<Problem> = names.iter().map(|name| name.parse().unwrap()).collect();
        let start = |problem: &Problem| walk_from(schoolbook(problem), problem.dims());
        let starts: Vec<_> = problems.iter().map(start).collect();
        let walks = walked(device.as_ref(), &starts, |number, bits| {
            let form = |bits| entries(bits).map(|entry| (entry, 1.into())).collect::<Form>();
            let scheme: Scheme = bits.iter().map(|product| product.map(form)).collect();
            assert!(prove(&problems[number], Ring::GF2, scheme).is_ok(), "{}", names[number]);
        });
        let strassen = |walk: &Walk| walk.dims == [4; 3] && walk.best.len() == 7;
        assert_eq!(walks.iter().any(strassen), names.contains(&"2x2x2"));
    }
}

#[test]
fn a_walk_out_of_patience_stays_so() {
    let Some(device) = software() else { return };
    let mut walkers = device.walkers(1, 3, 1).unwrap()();
    let start = walk_from(vec![[1; 3]], [1; 3]);
    let mut walks = [Walk { patience: 20, ..start.clone() }, start];
    assert_eq!(walkers.launch(&walks, &mut Seed(4).rng()), 2);
    assert!(walkers.collect(&mut walks));
    assert_eq!((walks[0].steps, walks[0].idle), (20, u64::MAX));
    assert_eq!(walks[1].idle, walks[1].steps);
}

/// The terms of the sum of all the products' orbits.
fn orbit_sum(walk: &Walk, scheme: &BitScheme) -> BTreeSet<[usize; 3]> {
    let mut sum = BTreeSet::new();
    for &[u, v, w] in scheme {
        for (i, j, k) in itertools::iproduct!(entries(u), entries(v), entries(w)) {
            let images = [[i, j, k], [i, j, k].map(|entry| walk.dims[0] - 1 - entry)];
            for mut term in images.into_iter().take(if walk.mirrors { 2 } else { 1 }) {
                for _ in 0..if walk.rotates { 3 } else { 1 } {
                    _ = sum.insert(term) || sum.remove(&term);
                    term.rotate_left(1);
                }
            }
        }
    }
    sum
}

#[test]
fn symmetric_walks_keep_the_sum_of_their_orbits() {
    let Some(device) = software() else { return };
    let mut rng = Seed(3).rng();
    for len in [9, 36] {
        let start = |(rotates, mirrors)| {
            // A few entries, each with its mirror image, give many twins.
            let mut unit = |_| 1 << [0, 2, len / 2, len - 3, len - 1][rng.random_range(0..5)];
            let products = (0..12).map(|_| [0; 3].map(&mut unit)).collect();
            Walk { rotates, mirrors, ..walk_from(products, [len; 3]) }
        };
        let starts = [(true, false), (true, true), (false, true)].map(start);
        walked(device.as_ref(), &starts, |number, scheme| {
            let start = &starts[number];
            assert_eq!(orbit_sum(start, scheme), orbit_sum(start, &start.current));
        });
    }
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let Some(device) = software() else { return };
    let tensor = Tensor::scaled(&"6x6x6".parse().unwrap(), 153).unwrap();
    assert!(matches!(device.sweepers(&tensor, 153, 1), Err(DeviceError::Unfit(_))));
    assert!(matches!(device.walkers(49, 345, 1), Err(DeviceError::Unfit(_))));
    assert!(device.walkers(36, 218, 1).is_ok());
}
