//! Finding the one slip in a scheme, or else solving its outputs anew.
//!
//! At a random point the scheme is off by one number, and each sum affects that number linearly. So
//! one pass forwards and one backwards tell by how much any one sum would have to change, and the
//! slip is an edit that gives that change at every point tried. Only [`prove`] accepts it.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use itertools::{Itertools, izip};

use crate::formats::{Claim, Coefficients, text};
use crate::listing::{Listing, Side};
use crate::{
    Form, Problem, Proven, Rational, Refutation, Ring, Scheme, Symbol, Symbolic, constant, linear,
    prove, prove_symbolic,
};

/// The most values kept, over all points.
const VALUES: usize = 1 << 20;
/// The most edits that are put to the checker. All but certainly, the first passes.
const ATTEMPTS: usize = 8;
/// The most work for solving the outputs: the rank squared times the pairs of entries.
const ELIMINATION: usize = 1 << 29;

/// A proven scheme, and how it differs from the invalid one.
#[derive(Clone, Debug)]
pub struct Repair {
    /// The scheme after the changes.
    pub proven: Proven,
    /// What sort of change it took.
    pub remedy: Remedy,
    /// The sums that changed.
    pub changes: Vec<Change>,
}

/// A sort of change, the likeliest slip first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    /// One term has the other sign.
    Sign,
    /// One term has another variable.
    Index,
    /// One term has another coefficient.
    Coefficient,
    /// One term is added or removed.
    Term,
    /// One whole sum is multiplied by a number.
    Scale,
    /// The wrong outputs are other sums of the same products.
    Outputs,
}

/// One sum, as it was and as it should be.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Change {
    /// The name that its equation defines.
    pub equation: String,
    /// The sum in the file.
    pub before: String,
    /// The sum in the repaired scheme.
    pub after: String,
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.remedy {
            Remedy::Sign => "repaired by changing one sign",
            Remedy::Index => "repaired by changing one index",
            Remedy::Coefficient => "repaired by changing one coefficient",
            Remedy::Term => "repaired by adding or removing one term",
            Remedy::Scale => "repaired by scaling one sum",
            Remedy::Outputs => "repaired by solving the wrong outputs anew from the same products",
        })?;
        self.changes.iter().try_for_each(|Change { equation, before, after }| {
            write!(f, "\n  in {equation}, {before} should be {after}")
        })
    }
}

/// Why there is no repair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unrepaired {
    /// Both remedies were tried.
    #[error(
        "no single sign, coefficient or index repairs it, and no sums of its products give the outputs"
    )]
    NotFound,
    /// Only the single slips were tried.
    #[error("no single sign, coefficient or index repairs it, and it is too large to solve anew")]
    TooLarge,
    /// It is valid, or of a kind that is not repaired.
    #[error(
        "repair needs integers or fractions of the ring, the problem's sizes, and products of a by \
         b; a named constant may multiply only products, over Z or Q"
    )]
    Unsuitable,
}

type Sum = Vec<(usize, Rational)>;
/// Writes weighted names as a sum.
type Spell<'a> = &'a dyn Fn(Vec<(Rational, String)>) -> String;

struct Edit {
    remedy: Remedy,
    mode: usize,
    /// The place of the sum in its side.
    at: usize,
    sum: Sum,
}

/// Repairs the invalid scheme of `claim`, in terms of the file's own sums and names.
pub fn repair(claim: &Claim) -> Result<Repair, Unrepaired> {
    let Claim { problem, ring, coefficients, .. } = claim;
    match coefficients {
        Coefficients::Exact(scheme) => {
            let proof = |scheme| prove(problem, *ring, scheme).ok();
            mend(claim, problem, scheme, &proof, &text::written_sum)
        }
        // The slip is found with a number for the constant, and the result is proven without it.
        Coefficients::Symbolic(Symbolic { symbol: symbol @ Symbol::Constant, scheme })
            if ring.field() == Ring::Q =>
        {
            let proof = |scheme: Scheme| {
                let symbolic = Symbolic { symbol: *symbol, scheme: scheme.map(constant::restored) };
                prove_symbolic(problem, *ring, &symbolic).ok()?;
                constant::unreduced(problem, *ring, &symbolic)
            };
            let spell = |terms: Vec<(Rational, String)>| {
                let terms = terms.into_iter().map(|(x, name)| (constant::restored(&x), name));
                text::symbolic_sum(terms, &symbol.spelled_for(problem))
            };
            let evaluated = constant::evaluated_problem(problem)
                .filter(|_| constant::is_after_products(scheme))
                .ok_or(Unrepaired::Unsuitable)?;
            mend(claim, &evaluated, &scheme.map(constant::evaluated), &proof, &spell)
        }
        _ => Err(Unrepaired::Unsuitable),
    }
}

/// Edits `scheme`, which is the claim's in plain numbers for `problem`, until it has a `proof`.
fn mend(
    claim: &Claim,
    problem: &Problem,
    scheme: &Scheme,
    proof: &dyn Fn(Scheme) -> Option<Proven>,
    spell: Spell,
) -> Result<Repair, Unrepaired> {
    let ring = &claim.ring;
    let Err(Refutation::Wrong(wrong)) = prove(problem, *ring, scheme.clone()) else {
        return Err(Unrepaired::Unsuitable);
    };
    let mut listing =
        claim.listing.clone().unwrap_or_else(|| Listing::plain(scheme, problem.dims()));
    listing.label(&claim.names());
    let attempt = |remedy, edits: &[Edit]| {
        let mut edited = listing.clone();
        edits.iter().for_each(|edit| edited.0[edit.mode].sums[edit.at] = edit.sum.clone());
        let proven = proof(edited.scheme())?;
        Some(Repair {
            proven,
            remedy,
            changes: edits.iter().map(|edit| change(&listing, edit, spell)).collect(),
        })
    };

    // Of two edits that do the same, the one inside a written sum is more likely the slip.
    let likelihood = |edit: &Edit| (edit.remedy, listing.0[edit.mode].sums[edit.at].len() == 1);
    let edits = single_edits(problem, ring.field(), &listing).unwrap_or_default();
    let mut likeliest = edits.into_iter().sorted_by_key(likelihood).take(ATTEMPTS);
    if let Some(repair) = likeliest.find_map(|edit| attempt(edit.remedy, &[edit])) {
        return Ok(repair);
    }

    let [a_len, b_len, c_len] = problem.dims();
    if scheme.rank().pow(2) * a_len * b_len > ELIMINATION {
        return Err(Unrepaired::TooLarge);
    }
    let solved = linear::solve_outputs(problem, *ring, scheme).ok_or(Unrepaired::NotFound)?;
    let (outputs, first) =
        (Form::transpose(solved.factor(2), c_len), listing.0[2].sums.len() - c_len);
    let edit = |&k: &usize| Edit {
        remedy: Remedy::Outputs,
        mode: 2,
        at: first + k,
        sum: outputs[k].terms().to_vec(),
    };
    attempt(Remedy::Outputs, &wrong.iter().map(edit).collect_vec()).ok_or(Unrepaired::NotFound)
}

fn change(listing: &Listing, Edit { mode, at, sum, .. }: &Edit, spell: Spell) -> Change {
    let side = &listing.0[*mode];
    let label = &side.labels[side.inputs + at];
    // An output that only passes on the sum of its own name is shown as that sum.
    let before = match side.sums[*at][..] {
        [(only, _)] if only >= side.inputs && side.labels[only] == *label => {
            &side.sums[only - side.inputs]
        }
        _ => &side.sums[*at],
    };
    let [before, after] =
        [before, sum].map(|sum| format!("({})", listing.spell(*mode, sum, spell)));
    Change { equation: label.equation.clone(), before, after }
}

/// A side at one random point.
struct Trace {
    values: Vec<Rational>,
    /// By how much the checked number changes with each value.
    slopes: Vec<Rational>,
}

/// The three sides at a random point, and by how much a random mix of the outputs is off there.
fn trace(
    problem: &Problem,
    field: Ring,
    Listing([a, b, c]): &Listing,
    point: usize,
) -> Option<([Trace; 3], Rational)> {
    let random = |mode: usize| {
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let draw = |at: usize| Rational::from(hasher.hash_one((point, mode, at)) as u32);
        (0..problem.dims()[mode]).map(draw).collect_vec()
    };
    let forwards = |side: &Side, mut values: Vec<Rational>| {
        for sum in &side.sums {
            values.push(sum.iter().fold(Rational::ZERO, |total, (at, x)| total + x * &values[*at]));
        }
        values
    };
    let backwards = |side: &Side, of_outputs: Vec<Rational>| {
        let mut slopes = [vec![Rational::ZERO; side.first_output()], of_outputs].concat();
        for (number, sum) in side.sums.iter().enumerate().rev() {
            let slope = slopes[side.inputs + number].clone();
            sum.iter().for_each(|(at, x)| slopes[*at] += x * &slope);
        }
        slopes
    };
    let times = |x: &[Rational], y: &[Rational]| izip!(x, y).map(|(x, y)| x * y).collect_vec();

    let [x, y, z] = [0, 1, 2].map(random);
    let term = |term: &crate::Term| {
        &term.coefficient * &x[term.index[0]] * &y[term.index[1]] * &z[term.index[2]]
    };
    let target = problem.terms().iter().map(term).fold(Rational::ZERO, |total, next| total + next);
    let (of_a, of_b) = (forwards(a, x), forwards(b, y));
    let (left, right) = (&of_a[a.first_output()..], &of_b[b.first_output()..]);
    let of_c = forwards(c, times(left, right));
    let error =
        times(&of_c[c.first_output()..], &z).into_iter().fold(-target, |total, next| total + next);
    let c_slopes = backwards(c, z);
    let slopes =
        [backwards(a, times(right, &c_slopes)), backwards(b, times(left, &c_slopes)), c_slopes];
    let reduced =
        |list: Vec<Rational>| list.iter().map(|x| field.element(x)).collect::<Option<Vec<_>>>();
    let traces = izip!([of_a, of_b, of_c], slopes)
        .map(|(values, slopes)| Some(Trace { values: reduced(values)?, slopes: reduced(slopes)? }));
    Some((traces.collect::<Option<Vec<_>>>()?.try_into().ok()?, field.element(&error)?))
}

/// Every edit of one sum that cancels the error at all the points tried.
fn single_edits(problem: &Problem, field: Ring, listing: &Listing) -> Option<Vec<Edit>> {
    // Modulo a small prime, one point says little.
    let wanted = match field {
        Ring::Gf(prime) => 3 + 128 / prime.get().ilog2().pow(2) as usize,
        _ => 3,
    };
    let size: usize = listing.0.iter().map(|side| side.inputs + side.sums.len()).sum();
    let points =
        (0..wanted.min(VALUES / size).max(2)).map(|point| trace(problem, field, listing, point));
    let mut points: Vec<_> = points.collect::<Option<_>>()?;
    points.sort_by_key(|(_, error)| error.is_zero());
    if points[0].1.is_zero() {
        return None;
    }
    let reduced = |value: Rational| field.element(&value).unwrap_or_default();

    let mut edits = Vec::new();
    for (mode, side) in listing.0.iter().enumerate() {
        let first = &points[0].0[mode].values;
        let with_value = first[..side.first_output()].iter().zip(0..).into_group_map();
        for (at, sum) in side.sums.iter().enumerate() {
            let own = side.inputs + at;
            // At each point where the sum matters: the values, and what the sum lacks.
            let lack = |(traces, error): &'_ ([Trace; 3], Rational)| {
                let slope = &traces[mode].slopes[own];
                (!slope.is_zero()).then(|| reduced(-error / slope))
            };
            if points.iter().any(|point| !point.1.is_zero() && lack(point).is_none()) {
                continue;
            }
            let lacks = points
                .iter()
                .filter_map(|point| Some((&point.0[mode].values, lack(point)?)))
                .collect_vec();
            let is_lack = |gain: &dyn Fn(&[Rational]) -> Rational| {
                lacks.iter().rev().all(|(values, lack)| reduced(gain(values) - lack).is_zero())
            };
            let mut propose = |remedy, sum| edits.push(Edit { remedy, mode, at, sum });

            for (place, (old, weight)) in
                sum.iter().enumerate().filter(|(_, term)| !reduced(term.1.clone()).is_zero())
            {
                let value = reduced(&first[*old] + &lacks[0].1 / weight);
                for &new in with_value.get(&value).into_iter().flatten().filter(|&&new| new < own) {
                    if is_lack(&|values| (&values[new] - &values[*old]) * weight) {
                        let mut sum = sum.clone();
                        sum[place].0 = new;
                        propose(Remedy::Index, sum);
                    }
                }
            }
            for other in
                (0..own.min(side.first_output())).chain([own]).filter(|&at| !first[at].is_zero())
            {
                if is_lack(&|values| &values[other] * &lacks[0].1 / &first[other]) {
                    let (remedy, sum) =
                        with_more(sum, other, own, &(&lacks[0].1 / &first[other]), field);
                    propose(remedy, sum);
                }
            }
        }
    }
    Some(edits)
}

/// `sum`, which is the value `own`, plus `gain` times the value `other`.
fn with_more(sum: &Sum, other: usize, own: usize, gain: &Rational, field: Ring) -> (Remedy, Sum) {
    let reduced = |value: Rational| field.element(&value).unwrap_or_default();
    let mut sum = sum.clone();
    let remedy = match sum.iter_mut().rfind(|term| term.0 == other) {
        Some((_, weight)) => {
            let old = std::mem::replace(weight, reduced(&*weight + gain));
            match () {
                () if weight.is_zero() => Remedy::Term,
                () if reduced(old + &*weight).is_zero() => Remedy::Sign,
                () => Remedy::Coefficient,
            }
        }
        None if other == own => {
            sum.iter_mut().for_each(|term| term.1 = reduced(&term.1 * (Rational::ONE + gain)));
            Remedy::Scale
        }
        None => {
            sum.push((other, reduced(gain.clone())));
            Remedy::Term
        }
    };
    sum.retain(|term| !term.1.is_zero());
    (remedy, sum)
}

impl Listing {
    fn scheme(&self) -> Scheme {
        let [u, v, outputs] = self.0.each_ref().map(|side| {
            let mut values = (0..side.inputs).map(Form::unit).collect_vec();
            for sum in &side.sums {
                values.push(Form::from_iter(sum.iter().cloned()).substituted(&values));
            }
            values.split_off(side.first_output())
        });
        izip!(u, v, Form::transpose(&outputs, self.0[2].inputs)).map(Into::into).collect()
    }

    /// A sum in the file's names, with what has no name written out.
    fn spell(&self, mode: usize, sum: &Sum, spell: Spell) -> String {
        let bracketed = |mode: usize, sum: &Sum| match &sum[..] {
            [(_, weight)] if weight.is_one() => self.spell(mode, sum, spell),
            _ => format!("({})", self.spell(mode, sum, spell)),
        };
        let side = &self.0[mode];
        let name = |at: usize| match at.checked_sub(side.inputs) {
            _ if side.labels[at].is_whole => side.labels[at].equation.clone(),
            Some(number) => bracketed(mode, &side.sums[number]),
            None => {
                let factor = |(mode, side): (usize, &Side)| {
                    bracketed(mode, &side.sums[side.sums.len() - side.outputs + at])
                };
                self.0[..2].iter().enumerate().map(factor).join("*")
            }
        };
        spell(sum.iter().map(|(at, weight)| (weight.clone(), name(*at))).collect())
    }
}
