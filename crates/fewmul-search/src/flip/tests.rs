//! Every move keeps a scheme exact, by the independent checker, on random problems.

use fewmul_core::{Problem, Ring, Scheme, Term, prove};
use fewmul_driver::{Rng, Seed};
use itertools::iproduct;
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::family::{Family, Shape};
use super::squares::SquareWalk;
use super::symmetry::{Group, Symmetry};
use super::thinning::thin;
use super::twins::Tables;
use super::walker::{Limits, Rules, Walk};
use crate::lifting::Lifter;
use crate::packed::{Field, Packed, unpack};

fn fields() -> impl Strategy<Value = Field> {
    prop_oneof![Just(Field::Two), Just(Field::Three)]
}

fn problem_of(dims: [usize; 3], terms: impl Iterator<Item = ([usize; 3], i8)>) -> Problem {
    let names = [0, 1, 2].map(|mode| (0..dims[mode]).map(|at| format!("x{mode}_{at}")).collect());
    let terms = terms.map(|(index, sign)| Term { index, coefficient: sign.into() });
    Problem::custom(names, terms.collect()).unwrap()
}

/// A random tensor on a few scattered entries of each operand, so that its products can flip.
fn random_problem(len: usize, rng: &mut Rng) -> Problem {
    let used = [(); 3].map(|()| [(); 4].map(|()| rng.random_range(0..len)));
    let term = |_| (used.map(|used| *used.choose(rng).unwrap()), *[-1, 1].choose(rng).unwrap());
    problem_of([len; 3], (0..24).map(term))
}

fn schoolbook(problem: &Problem, field: Field) -> Packed {
    field.pack(&Scheme::schoolbook(problem)).unwrap()
}

fn is_exact(problem: &Problem, field: Field, scheme: &Packed) -> bool {
    prove(problem, field.ring(), unpack(scheme)).is_ok()
}

/// Walks in short legs with frequent plus moves, and shows `check` the walk after each.
fn walk(rules: Rules, start: Packed, rng: &mut Rng, mut check: impl FnMut(&Walk)) -> Packed {
    let (mut walk, mut tables) = (Walk::new(rules, start), Tables::default());
    for leg in 0..12 {
        let limits = Limits { steps: 1 << leg, patience: u64::MAX, products: 0 };
        walk.advance(&mut tables, rng, limits);
        check(&walk);
    }
    walk.best
}

fn rules(problem: &Problem, field: Field, group: Group) -> Rules {
    Rules { field, group, dims: problem.dims(), plus_after: 30, margin: 2, leash: 3 }
}

fn scrambled(problem: &Problem, field: Field, rng: &mut Rng) -> Packed {
    walk(rules(problem, field, Group::default()), schoolbook(problem, field), rng, |_| {})
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn flips_plus_moves_and_reductions_keep_a_scheme_exact(
        field in fields(), len in prop_oneof![1..6usize, 60..=128usize], seed: u64,
    ) {
        let rng = &mut Seed(seed).rng();
        let problem = random_problem(len, rng);
        walk(rules(&problem, field, Group::default()), schoolbook(&problem, field), rng, |walk| {
            assert!(is_exact(&problem, field, &walk.current));
            assert!(is_exact(&problem, field, &walk.best));
            assert!((walk.best.len()..=walk.best.len() + 2).contains(&walk.current.len()));
        });
    }

    #[test]
    fn moves_of_orbits_keep_a_scheme_exact(
        field in fields(), side in prop_oneof![9 => 1..6usize, 1 => Just(9)], seed: u64,
    ) {
        let rng = &mut Seed(seed).rng();
        let problem = Family::Matmul.problem([side; 3]).unwrap();
        let dims = problem.dims();
        let symmetry = Symmetry::of_square_matrices(side).choose(rng).unwrap().clone();
        let orbits = symmetry.orbits(field, &schoolbook(&problem, field), dims);
        let best = walk(rules(&problem, field, symmetry.group), orbits, rng, |walk| {
            assert!(is_exact(&problem, field, &symmetry.expand(&walk.current, dims)));
        });
        let (smaller, orbits) = symmetry.relax(&best, dims).unwrap();
        prop_assert!(is_exact(&problem, field, &smaller.expand(&orbits, dims)));
    }

    #[test]
    fn truncated_and_cyclic_products_rotate(len in 3..9usize, tail in 0..3usize, seed: u64) {
        let problem: Problem = format!("mod:x^{len}{}", ["", "-1", "+x+1"][tail]).parse().unwrap();
        let (start, dims) = (schoolbook(&problem, Field::Two), problem.dims());
        let symmetry = Symmetry::of_polynomials(&start, dims);
        prop_assert_eq!(symmetry.is_some(), tail < 2);
        if let Some(symmetry) = symmetry {
            let orbits = symmetry.orbits(Field::Two, &start, dims);
            walk(rules(&problem, Field::Two, symmetry.group), orbits, &mut Seed(seed).rng(), |walk| {
                assert!(is_exact(&problem, Field::Two, &symmetry.expand(&walk.current, dims)));
            });
        }
    }

    #[test]
    fn squares_compute_a_commutative_problem(field in fields(), len in 2..6usize, seed: u64) {
        let rng = &mut Seed(seed).rng();
        let upper = iproduct!(0..len, 0..len, 0..3).filter(|(i, j, _)| i <= j);
        let terms = upper.flat_map(|(i, j, k)| {
            let sign = rng.random_range(-1..=1);
            [([i, j, k], sign), ([j, i, k], if i == j { 0 } else { sign })]
        });
        let problem = problem_of([len, len, 3], terms);
        let start = schoolbook(&problem, field);
        prop_assert!(SquareWalk::suits(field, &start, problem.dims()));
        let mut walk = SquareWalk::new(field, &start, problem.dims());
        for _ in 0..4 {
            walk.advance(rng, Limits { steps: 3000, patience: u64::MAX, products: 0 });
            prop_assert!(is_exact(&problem, field, &walk.best));
        }
        prop_assert!(walk.best.len() <= len * (len + 1) / 2);
    }

    #[test]
    fn turning_merging_and_projection_keep_a_scheme_exact(
        field in fields(),
        family in prop_oneof![Just(Family::Matmul), Just(Family::Poly), Just(Family::Fir)],
        sides in [2..5usize, 2..5, 2..5],
        seed: u64,
    ) {
        let rng = &mut Seed(seed).rng();
        let shape = if family.axes() == 3 { sides } else { [sides[0], sides[1], 1] };
        let axis = rng.random_range(0..family.axes());
        let cut = rng.random_range(1..shape[axis]);
        let mut part = |side: usize, offset: isize| {
            let mut own: Shape = shape;
            own[axis] = side;
            let sorted = family.sorted(own);
            let scheme = scrambled(&family.problem(sorted).unwrap(), field, rng);
            family.shift(&family.turn(&scheme, sorted, own, rng), own, shape, axis, offset)
        };
        let merged = [part(cut, 0), part(shape[axis] - cut, cut as isize)].concat();
        for scheme in [merged, part(shape[axis] + 1, 0), part(shape[axis] + 1, -1)] {
            prop_assert!(is_exact(&family.problem(shape).unwrap(), field, &scheme));
        }
    }

    #[test]
    fn thinning_keeps_a_scheme_exact(
        field in fields(), shape in [1..5usize, 1..5, 1..5], seed: u64,
    ) {
        let rng = &mut Seed(seed).rng();
        let problem = Family::Matmul.problem(shape).unwrap();
        let mut scheme = scrambled(&problem, field, rng);
        let before = unpack(&scheme).coefficients().count();
        thin(field, Some(shape), &mut scheme, rng);
        prop_assert!(is_exact(&problem, field, &scheme));
        prop_assert!(unpack(&scheme).coefficients().count() <= before);
    }
}

#[test]
fn most_walked_schemes_lift_to_every_larger_ring() {
    let problem = Family::Matmul.problem([2, 2, 3]).unwrap();
    let rings = [Ring::Q, "gf101".parse().unwrap()];
    for (field, ring) in iproduct!([Field::Two, Field::Three], rings) {
        let lifts = (0..20).filter(|&seed| {
            let rng = &mut Seed(seed).rng();
            let scheme = scrambled(&problem, field, rng);
            let lifted = Lifter::new(&problem, ring).any(field, &scheme, rng);
            lifted.is_some_and(|proven| proven.ring() == ring && proven.rank() == scheme.len())
        });
        assert!(lifts.count() >= 10, "{field:?} to {ring}");
    }
}
