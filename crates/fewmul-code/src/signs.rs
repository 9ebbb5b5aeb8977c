//! Choosing signs so that a program needs no negations, or as few as can be found.
//!
//! A difference can be computed with either sign, and a product takes the signs of its factors.

use fewmul_core::program::{Linear, Program, Step};
use fewmul_core::{Proven, Ring, prove};
use fewmul_driver::Seed;
use itertools::{Itertools, izip};
use rand::RngExt;
use rand::seq::IndexedRandom;

/// Steps visited in the search for signs, after which the remaining negations stay.
const WORK_LIMIT: usize = 2_000_000;
/// Changes of sign tried, at most.
const TRIAL_LIMIT: usize = 400;

/// The proven scheme of `program` with its signs settled, if it holds wherever `model` does.
pub fn settled(model: &Proven, program: &Program) -> Option<Proven> {
    let (holds, field) = (model.holds(), model.holds().field());
    let program = if field == Ring::GF2 { program.clone() } else { settle(program) };
    let proven = prove(model.problem(), model.ring(), program.scheme(field).ok()?).ok()?;
    proven.holds().covers(holds).then(|| proven.with_program(program).ok())?
}

/// For each side and value, whether its opposite is computed in its place.
type Signs = [Vec<bool>; 3];

/// The two terms of an addition, each with whether it enters negated, as its value is held.
fn terms(step: &Step, signs: &[bool]) -> Option<[(usize, bool); 2]> {
    match *step {
        Step::Add(x, y) => Some([(x, signs[x]), (y, signs[y])]),
        Step::Sub(x, y) => Some([(x, signs[x]), (y, !signs[y])]),
        _ => None,
    }
}

/// The signs that follow from `wishes`, which only differences can grant.
fn propagate(program: &Program, wishes: &Signs) -> Signs {
    let side = |mode: usize, mut signs: Vec<bool>| {
        for step in &program.sides()[mode].steps {
            signs.push(match (terms(step, &signs), step) {
                (Some([(_, x), (_, y)]), _) if x == y => x,
                (_, Step::Neg(x)) => !signs[*x],
                (_, Step::Scale(x, _)) => signs[*x],
                _ => wishes[mode][signs.len()],
            });
        }
        signs
    };
    let (a, b) = (side(0, vec![false; program.a.inputs]), side(1, vec![false; program.b.inputs]));
    let sign = |signs: &[bool], output: &Option<usize>| output.is_some_and(|at| signs[at]);
    let factors = izip!(&program.a.outputs, &program.b.outputs);
    let c = side(2, factors.map(|(u, v)| sign(&a, u) != sign(&b, v)).collect());
    [a, b, c]
}

fn settle(program: &Program) -> Program {
    let sides = program.sides();
    let mut wishes = sides.map(|side| vec![false; side.inputs + side.steps.len()]);
    let size: usize = wishes.iter().map(Vec::len).sum();
    let negated = |signs: &Signs| {
        program.c.outputs.iter().flatten().copied().filter(|&at| signs[2][at]).collect_vec()
    };
    let (rng, mut signs) = (&mut Seed(0).rng(), propagate(program, &wishes));
    for _ in 0..TRIAL_LIMIT.min(WORK_LIMIT / size) {
        let wrong = negated(&signs);
        let Some((mut mode, mut at)) = wrong.choose(rng).map(|&at| (2, at)) else { break };
        // Down a random path from a negated output, to the first difference.
        loop {
            let Some(number) = at.checked_sub(sides[mode].inputs) else {
                let operand = rng.random_range(0..2);
                let Some(factor) = sides[operand].outputs.get(at).filter(|_| mode == 2) else {
                    break;
                };
                let Some(factor) = factor else { break };
                (mode, at) = (operand, *factor);
                continue;
            };
            let step = &sides[mode].steps[number];
            if terms(step, &signs[mode]).is_some_and(|[x, y]| x.1 != y.1) {
                break;
            }
            at = step.terms().map(|term| term.0).collect_vec().choose(rng).copied().unwrap_or(0);
        }
        wishes[mode][at] ^= true;
        let trial = propagate(program, &wishes);
        if negated(&trial).len() <= wrong.len() {
            signs = trial;
        } else {
            wishes[mode][at] ^= true;
        }
    }

    let [a, b, mut c] = [0, 1, 2].map(|mode| rewritten(sides[mode], &signs[mode]));
    for (output, original) in c.outputs.iter_mut().zip(&program.c.outputs) {
        if let Some(at) = output.as_mut().filter(|_| original.is_some_and(|at| signs[2][at])) {
            c.steps.push(Step::Neg(*at));
            *at = c.inputs + c.steps.len() - 1;
        }
    }
    Program { a, b, c }
}

/// The program that computes each value with its sign, and no negations.
fn rewritten(side: &Linear, signs: &[bool]) -> Linear {
    let (mut places, mut steps) = (Vec::from_iter(0..side.inputs), Vec::new());
    for (step, &sign) in side.steps.iter().zip(&signs[side.inputs..]) {
        steps.push(match (terms(step, signs), step) {
            (Some([(x, left), (y, right)]), _) => match (left == sign, right == sign) {
                (true, true) => Step::Add(places[x], places[y]),
                (true, false) => Step::Sub(places[x], places[y]),
                (false, _) => Step::Sub(places[y], places[x]),
            },
            (_, Step::Scale(x, factor)) => Step::Scale(places[*x], factor.clone()),
            _ => {
                places.extend(step.terms().map(|term| places[term.0]).next());
                continue;
            }
        });
        places.push(side.inputs + steps.len() - 1);
    }
    let outputs = side.outputs.iter().map(|output| output.map(|at| places[at])).collect();
    Linear { steps, outputs, ..*side }
}
