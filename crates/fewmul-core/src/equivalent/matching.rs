//! Whether two tensors are the same up to the order and the signs of their entries.
//!
//! Entries are coloured by the terms that they are in until the colours settle. Where several
//! share a colour, one is paired with each counterpart in turn.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use dashu_base::Abs;
use itertools::Itertools;

use crate::linear::Span;
use crate::{Form, Problem, Rational, Ring, Term};

/// Visits to terms after which the search gives up.
const WORK: usize = 1 << 23;
/// What settling the sign of one term costs, in visits.
const SIGN_WORK: usize = 16;

pub(super) struct Matcher {
    work_left: usize,
}

/// The entries of a, b and c are numbered as one list.
struct Tensor<'a> {
    terms: &'a [Term],
    starts: [usize; 3],
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

impl Tensor<'_> {
    fn entries(&self, term: &Term) -> [usize; 3] {
        [0, 1, 2].map(|mode| self.starts[mode] + term.index[mode])
    }

    fn refined(&self, colours: &[u64]) -> Vec<u64> {
        let mut refined = colours.iter().map(hash).collect_vec();
        for term in self.terms {
            let entries = self.entries(term);
            let colour = hash((entries.map(|at| colours[at]), term.coefficient.clone().abs()));
            entries.into_iter().for_each(|at| refined[at] = refined[at].wrapping_add(colour));
        }
        refined
    }
}

impl Matcher {
    pub fn new() -> Self {
        Self { work_left: WORK }
    }

    /// Each entry of `known` as a signed entry of the tensor with its sizes and these sorted terms.
    pub fn images(&mut self, known: &Problem, terms: &[Term]) -> Option<[Vec<Form>; 3]> {
        let dims @ [a_len, b_len, _] = known.dims();
        if known.terms().len() != terms.len() {
            return None;
        }
        let starts = [0, a_len, a_len + b_len];
        let tensors = [known.terms(), terms].map(|terms| Tensor { terms, starts });
        let colours = (0..3).flat_map(|mode| vec![mode as u64; dims[mode]]).collect_vec();
        let in_order = (0..colours.len()).collect_vec();
        let images = self
            .signed(&tensors, &in_order)
            .or_else(|| self.pair(&tensors, [colours.clone(), colours]))?;
        Some([0, 1, 2].map(|mode| {
            let part = &images[starts[mode]..][..dims[mode]];
            part.iter().map(|form| form.reindexed(|at| Some(at - starts[mode]))).collect()
        }))
    }

    fn pair(&mut self, tensors: &[Tensor; 2], mut colours: [Vec<u64>; 2]) -> Option<Vec<Form>> {
        let mut classes = 0;
        loop {
            self.work_left =
                self.work_left.checked_sub(2 * (tensors[0].terms.len() + colours[0].len()))?;
            colours = [0, 1].map(|side| tensors[side].refined(&colours[side]));
            let [ours, theirs] = colours.each_ref().map(|list| list.iter().sorted().collect_vec());
            let count = ours.iter().dedup().count();
            if ours != theirs {
                return None;
            } else if std::mem::replace(&mut classes, count) >= count {
                break;
            }
        }
        let counterparts = colours[1].iter().copied().zip(0..).into_group_map();
        let of = |entry: usize| &counterparts[&colours[0][entry]];
        let Some(entry) = (0..colours[0].len()).find(|&entry| of(entry).len() > 1) else {
            return self
                .signed(tensors, &(0..colours[0].len()).map(|entry| of(entry)[0]).collect_vec());
        };
        of(entry).iter().find_map(|&counterpart: &usize| {
            let mut marked = colours.clone();
            (marked[0][entry], marked[1][counterpart]) = (!colours[0][entry], !colours[0][entry]);
            self.pair(tensors, marked)
        })
    }

    /// Each entry at its place, with signs that make every term agree: a linear system modulo 2.
    fn signed(&mut self, [ours, theirs]: &[Tensor; 2], places: &[usize]) -> Option<Vec<Form>> {
        let mut differing = Vec::new();
        for (number, term) in ours.terms.iter().enumerate() {
            let entries = ours.entries(term).map(|at| places[at]);
            let other = &theirs.terms
                [theirs.terms.binary_search_by_key(&entries, |term| theirs.entries(term)).ok()?];
            if other.coefficient == -&term.coefficient {
                differing.push((number, Rational::ONE));
            } else if other.coefficient != term.coefficient {
                return None;
            }
        }
        let mut negated = Form::default();
        if !differing.is_empty() {
            self.work_left = self.work_left.checked_sub(SIGN_WORK * ours.terms.len())?;
            let rows = ours
                .terms
                .iter()
                .map(|term| ours.entries(term).map(|at| (at, Rational::ONE)).into_iter().collect());
            let mut span = Span::new(Ring::GF2);
            for column in Form::transpose(&rows.collect_vec(), places.len()) {
                span.insert(&column);
            }
            negated = span.express(&differing.into_iter().collect())?;
        }
        let sign = |entry: usize| Rational::from(if negated.get(entry).is_some() { -1 } else { 1 });
        Some(
            places
                .iter()
                .enumerate()
                .map(|(entry, &place)| Form::unit(place).scaled(&sign(entry)))
                .collect(),
        )
    }
}
