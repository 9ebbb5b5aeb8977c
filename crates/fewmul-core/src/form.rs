//! Sparse linear forms.

use std::ops::AddAssign;

use dashu_base::{Gcd, Sign, UnsignedAbs};
use dashu_int::UBig;
use itertools::{EitherOrBoth, Itertools, iproduct};
use serde::{Deserialize, Serialize};

use crate::{Rational, Ring};

/// A coefficient that a [`Form`] can hold.
pub trait Scalar: Clone + AddAssign {
    /// Whether a form leaves this coefficient out.
    fn is_zero(&self) -> bool;
}

impl Scalar for Rational {
    fn is_zero(&self) -> bool {
        Rational::is_zero(self)
    }
}

impl Scalar for f64 {
    fn is_zero(&self) -> bool {
        *self == 0.0
    }
}

/// A linear combination of numbered variables: nonzero coefficients, in order of index.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Form<C = Rational>(Vec<(usize, C)>);

impl<C> Default for Form<C> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<C> Form<C> {
    /// The nonzero coefficients with their indices, in order of index.
    pub fn terms(&self) -> &[(usize, C)] {
        &self.0
    }

    /// The number of nonzero coefficients.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether this is the zero form.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The coefficient at `index`, unless it is zero.
    pub fn get(&self, index: usize) -> Option<&C> {
        self.0.binary_search_by_key(&index, |term| term.0).ok().map(|at| &self.0[at].1)
    }

    /// Converts every coefficient, or gives `None` if one has no image.
    pub fn try_map<D: Scalar>(&self, mut image: impl FnMut(&C) -> Option<D>) -> Option<Form<D>> {
        self.0.iter().map(|(index, value)| Some((*index, image(value)?))).collect()
    }

    /// Converts every coefficient.
    pub fn map<D: Scalar>(&self, mut image: impl FnMut(&C) -> D) -> Form<D> {
        self.0.iter().map(|(index, value)| (*index, image(value))).collect()
    }
}

impl<C: Scalar> Form<C> {
    /// The form with these coefficients, from index 0 on.
    pub fn from_dense(values: impl IntoIterator<Item = C>) -> Self {
        Self(values.into_iter().enumerate().filter(|(_, value)| !value.is_zero()).collect())
    }

    /// The form with each variable moved to a new index, or dropped where that is `None`.
    pub fn reindexed(&self, new_index: impl Fn(usize) -> Option<usize>) -> Self {
        self.0
            .iter()
            .filter_map(|(index, value)| Some((new_index(*index)?, value.clone())))
            .collect()
    }

    /// Swaps rows and columns: form `k` of the result holds every row's coefficient `k`.
    pub fn transpose<'a>(rows: impl IntoIterator<Item = &'a Self>, columns: usize) -> Vec<Self>
    where
        C: 'a,
    {
        let mut result = vec![Self::default(); columns];
        for (row, form) in rows.into_iter().enumerate() {
            for (column, value) in form.terms() {
                result[*column].0.push((row, value.clone()));
            }
        }
        result
    }
}

/// Terms may come in any order; those with one index are summed.
impl<C: Scalar> FromIterator<(usize, C)> for Form<C> {
    fn from_iter<I: IntoIterator<Item = (usize, C)>>(terms: I) -> Self {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_by_key(|term| term.0);
        terms.dedup_by(|next, kept| {
            let repeated = next.0 == kept.0;
            if repeated {
                kept.1 += next.1.clone();
            }
            repeated
        });
        terms.retain(|term| !term.1.is_zero());
        Self(terms)
    }
}

impl Form {
    /// The variable `index` alone.
    pub fn unit(index: usize) -> Self {
        Self(vec![(index, Rational::ONE)])
    }

    /// `factor` times the form.
    pub fn scaled(&self, factor: &Rational) -> Self {
        self.map(|value| value * factor)
    }

    /// The form plus `factor` times `other`.
    pub fn plus_scaled(&self, factor: &Rational, other: &Self) -> Self {
        let merged = self.0.iter().merge_join_by(&other.0, |ours, theirs| ours.0.cmp(&theirs.0));
        let sums = merged.map(|pair| match pair {
            EitherOrBoth::Left(ours) => ours.clone(),
            EitherOrBoth::Right(theirs) => (theirs.0, factor * &theirs.1),
            EitherOrBoth::Both(ours, theirs) => (ours.0, &ours.1 + factor * &theirs.1),
        });
        Self(sums.filter(|term| !term.1.is_zero()).collect())
    }

    /// The product of each term with each of `other`'s, at the index that `place` gives.
    pub fn outer_product<'a>(
        &'a self,
        other: &'a Self,
        place: impl Fn(usize, usize) -> usize + 'a,
    ) -> impl Iterator<Item = (usize, Rational)> + 'a {
        iproduct!(&self.0, &other.0).map(move |((i, x), (j, y))| (place(*i, *j), x * y))
    }

    /// The form with each variable replaced by its image.
    pub fn substituted(&self, images: &[Self]) -> Self {
        let scaled = self.0.iter().flat_map(|(index, factor)| {
            images[*index].0.iter().map(move |(target, value)| (*target, factor * value))
        });
        scaled.collect()
    }

    /// The form with its coefficients spelled as in `ring`, or `None` if one lies outside it.
    pub fn in_ring(&self, ring: Ring) -> Option<Self> {
        self.try_map(|value| ring.element(value))
    }

    /// The number whose removal leaves coprime integers, the first of them positive.
    pub fn content(&self) -> Rational {
        let Some((_, first)) = self.0.first() else { return Rational::ONE };
        let numerators = self.0.iter().map(|(_, value)| value.numerator().unsigned_abs());
        let divisor = numerators.fold(UBig::ZERO, |divisor, next| divisor.gcd(next));
        let content = Rational::from_parts(divisor.into(), common_denominator(self.values()));
        if first.sign() == Sign::Negative { -content } else { content }
    }

    /// The nonzero coefficients.
    pub fn values(&self) -> impl Iterator<Item = &Rational> {
        self.0.iter().map(|(_, value)| value)
    }
}

/// The least positive integer that clears all the denominators.
pub(crate) fn common_denominator<'a>(values: impl IntoIterator<Item = &'a Rational>) -> UBig {
    let fractions = values.into_iter().filter(|value| !value.is_int());
    fractions.fold(UBig::ONE, |common, value| {
        value.denominator() / (&common).gcd(value.denominator()) * common
    })
}
