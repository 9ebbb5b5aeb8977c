//! The minimiser on published schemes, on our own, and on random linear maps.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use fewmul::{
    Aim, Cancel, Costs, Counts, Freedom, Optimization, Problem, Proven, Reading, Request, Ring,
    Scheme,
};
use fewmul_core::linear::solve_outputs;
use fewmul_core::{Form, Rational, Term, prove};
use itertools::iproduct;
use rand::RngExt;

fn optimized(
    scheme: &Proven,
    steps: u64,
    change: impl FnOnce(Optimization) -> Optimization,
) -> Proven {
    let (steps, seed, threads) = (Some(steps), Some(1), Some(NonZeroUsize::MIN));
    let request = change(Optimization {
        time: Some(Duration::MAX),
        steps,
        seed,
        threads,
        ..Optimization::new(scheme.clone())
    });
    let best = request.run(&Cancel::default(), |_, _, _| {}).unwrap().best;
    assert!(best.program().is_some() && best.rank() == scheme.rank());
    best
}

fn at(costs: Costs, freedom: Freedom) -> impl FnOnce(Optimization) -> Optimization {
    move |request| Optimization { aim: Aim { costs, accuracy: false }, freedom, ..request }
}

fn found(problem: &str, rank: usize) -> Proven {
    let (rank, seed, threads) = (Some(rank), Some(1), Some(NonZeroUsize::MIN));
    let request = Request { rank, seed, threads, ..Request::new(problem.parse().unwrap()) };
    request.find().unwrap().proven().unwrap()
}

#[test]
fn published_schemes_need_no_more_additions_than_other_minimisers_reach() {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
    if !corpus.is_dir() {
        return eprintln!("skipped: {} is absent", corpus.display());
    }
    let targets = [
        ("mathematica/Laderman-333-23-98.m", 62),
        ("perminov-reduced/3x3x3_m23_cr55_cn122_ZT_reduced.json", 55),
        ("perminov-json/2x3x4_m20_ZT.json", 61),
        ("perminov-json/4x4x4_m49_ZT.json", 198),
        ("perminov-reduced/4x4x4_m49_cr159_fv100_cn474_ZT_reduced.json", 161),
        ("perminov-reduced/5x5x5_m93_cr383_fv160_cn843_ZT_reduced.json", 387),
        ("exp/666m153_lifted.txt", 725),
    ];
    for (file, target) in targets {
        let loaded =
            fewmul::load(&corpus.join(file), &Reading::default()).unwrap().proven().unwrap();
        let plain = prove(loaded.problem(), loaded.ring(), loaded.scheme().clone()).unwrap();
        let best = optimized(&plain, 30_000, at(Costs::default(), Freedom::Program));
        let Counts { additions, scalings, .. } = Counts::of(&best, None);
        assert!(additions + scalings <= target, "{file}: {additions} and {scalings}");
        assert_eq!(best.scheme(), plain.scheme());
    }
}

#[test]
fn moving_the_scheme_reaches_winograds_fifteen_and_two_levels_of_it() {
    for (problem, rank, steps, target) in [("2x2x2", 7, 20_000, 15), ("4x4x4", 49, 600_000, 165)] {
        let best = optimized(&found(problem, rank), steps, |request| request);
        let counts = Counts::of(&best, None);
        assert!(counts.additions <= target && counts.scalings == 0, "{problem}: {counts}");
    }
}

#[test]
fn montgomerys_six_terms_modulo_a_sextic_beat_the_hand_tuned_130_additions() {
    let factors = "0++0++ ++0++0 +0--0+ +0-00- +00+0- +++000 000+++ 00++00 0+00-0 0++000 000++0 \
                   ++0000 0000++ +00000 0+0000 0000+0 00000+";
    let product = |signs: &str| {
        let entry = |sign| Rational::from("-0+".find(sign).unwrap() as i64 - 1);
        let form = Form::from_dense(signs.chars().map(entry));
        [form.clone(), form, Form::default()]
    };
    let problem = "mod:x^6+4".parse().unwrap();
    let scheme = solve_outputs(&problem, Ring::Z, &factors.split(' ').map(product).collect());
    let proven = prove(&problem, Ring::Z, scheme.unwrap()).unwrap();
    let best = optimized(&proven, 30_000, at("const=100".parse().unwrap(), Freedom::Scheme));
    let counts = Counts::of(&best, None);
    assert!(counts.products == 17 && counts.additions <= 130 && counts.scalings == 0, "{counts}");
}

#[test]
fn accuracy_reaches_strassens_growth_factor_and_with_halves_less() {
    let winograd = optimized(&found("2x2x2", 7), 20_000, |request| request);
    let growth = |proven: &Proven| fewmul::Accuracy::measure(proven).unwrap().growth_factor;
    assert!((growth(&winograd) - 17.85).abs() < 0.01);
    for (may_halve, range) in [(false, 14.82..14.83), (true, 12.06..12.3)] {
        let aim = Aim { accuracy: true, ..Aim::default() };
        let best =
            optimized(&winograd, 30_000, |request| Optimization { aim, may_halve, ..request });
        assert!(range.contains(&growth(&best)), "{}", growth(&best));
        assert_eq!(best.holds() == winograd.holds(), !may_halve);
    }
}

/// Any three matrices are a scheme, for the problem that they sum to.
fn random_scheme(seed: u64, ring: Ring) -> Proven {
    let rng = &mut fewmul_driver::Seed(seed).rng();
    let (dims, rank) = ([(); 3].map(|()| rng.random_range(1..6)), rng.random_range(0..9));
    let (size, denominator) =
        (rng.random_range(1..5), if ring == Ring::Q { 1 + seed % 3 } else { 1 });
    let mut entry = || Rational::from(rng.random_range(-size..=size)) / Rational::from(denominator);
    let products = (0..rank).map(|_| dims.map(|len| Form::from_dense((0..len).map(|_| entry()))));
    let scheme: Scheme = products.collect();
    let terms = scheme.products.iter().flat_map(|[u, v, w]| {
        let triples = iproduct!(u.terms(), v.terms(), w.terms());
        triples.map(|((i, x), (j, y), (k, z))| Term { index: [*i, *j, *k], coefficient: x * y * z })
    });
    let names = [0, 1, 2].map(|mode| (0..dims[mode]).map(|at| format!("x{mode}_{at}")).collect());
    prove(&Problem::custom(names, terms.collect()).unwrap(), ring, scheme).unwrap()
}

#[test]
fn random_schemes_get_programs_that_are_no_worse_and_hold_no_less_widely() {
    let rings = ["z", "q", "gf2", "gf3", "gf5", "gf2147483647"];
    let prices = ["add=1", "const=50", "add=0,const=1", "add=3,const=0"];
    let (mut before, mut after) = (0.0, 0.0);
    for (seed, (ring, prices, is_kept)) in
        iproduct!(rings, prices, [true, false, false]).enumerate()
    {
        let scheme = random_scheme(seed as u64, ring.parse().unwrap());
        let costs =
            Costs { fixed: ["a", "b", "", ""][seed % 4].parse().ok(), ..prices.parse().unwrap() };
        let freedom = if is_kept { Freedom::Program } else { Freedom::Scheme };
        let best = optimized(&scheme, 1000, at(costs, freedom));
        assert!(!costs.prefers(&scheme, &best), "seed {seed}");
        assert!(best.holds().covers(scheme.holds()), "seed {seed}");
        assert!(!is_kept || best.scheme() == scheme.scheme(), "seed {seed}");
        assert!(!costs.prefers(&best, &optimized(&best, 0, at(costs, freedom))), "seed {seed}");
        before += costs.total(&Counts::of(&scheme, costs.fixed));
        after += costs.total(&Counts::of(&best, costs.fixed));
    }
    assert!(after < 0.5 * before, "{before} to {after}");
}
