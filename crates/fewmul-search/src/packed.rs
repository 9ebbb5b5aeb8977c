//! Vectors and schemes over GF(2) and GF(3), one bit per entry and sign.

use std::hint::select_unpredictable;
use std::ops::{BitAnd, BitOr, BitXor};

use fewmul_core::{Form, Rational, Ring, Scheme};
use serde::{Deserialize, Serialize};

/// The most entries in a [`Vector`].
pub const ENTRIES: usize = u128::BITS as usize;
/// 2^64 over the golden ratio, whose multiples spread evenly.
pub const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// A vector over either field, in the one layout that everything outside a hot loop uses.
pub type Vector = Gf3<u128>;
/// A scheme over either field: `[u, v, w]` for each product.
pub type Packed = Vec<[Vector; 3]>;

/// The fields whose vectors are packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Field {
    Two = 2,
    Three = 3,
}

impl Field {
    pub fn ring(self) -> Ring {
        match self {
            Self::Two => Ring::GF2,
            Self::Three => Ring::GF3,
        }
    }

    /// `vector` plus `factor` times `other`.
    pub fn add(self, vector: Vector, factor: i8, other: Vector) -> Vector {
        match (self, factor.rem_euclid(self as i8)) {
            (_, 0) => vector,
            (Self::Two, _) => Gf2(vector.plus ^ other.plus).widen(),
            (Self::Three, factor) => vector.add(other.negated_if(factor == 2)),
        }
    }

    /// The scheme's image here, without the products that vanish; `None` if it has no image.
    pub fn pack(self, scheme: &Scheme) -> Option<Packed> {
        let vector = |form: &Form| {
            form.terms().iter().try_fold(Vector::default(), |sum, (index, value)| {
                let negative = *value == Rational::NEG_ONE;
                let residue = if value.is_one() || negative {
                    1 - 2 * i8::from(negative)
                } else {
                    self.ring().element(value)?.numerator().try_into().ok()?
                };
                Some(self.add(sum, residue, Vector::unit(*index)))
            })
        };
        let products = scheme.products.iter();
        let products = products.map(|[u, v, w]| Some([vector(u)?, vector(v)?, vector(w)?]));
        products.filter(|product| product.is_none_or(|product| !vanishes(&product))).collect()
    }
}

/// The scheme with coefficients -1, 0 and 1 that `packed` spells.
pub fn unpack(packed: &[[Vector; 3]]) -> Scheme {
    let form = |vector: Vector| vector.entries().map(|(at, sign)| (at, sign.into())).collect();
    packed.iter().map(|product| product.map(form)).collect()
}

/// Whether a factor of the product is zero.
pub fn vanishes(product: &[Vector; 3]) -> bool {
    product.iter().any(|factor| factor.is_zero())
}

impl Vector {
    pub fn unit(index: usize) -> Self {
        Self { plus: 1 << index, minus: 0 }
    }

    /// The number of nonzero entries.
    pub fn weight(self) -> u32 {
        (self.plus | self.minus).count_ones()
    }

    /// The nonzero entries, each with its index.
    pub fn entries(self) -> impl Iterator<Item = (usize, i8)> + Clone {
        let mut rest = self.plus | self.minus;
        std::iter::from_fn(move || {
            let index = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
            rest &= rest - 1;
            Some((index, if self.minus >> index & 1 == 1 { -1 } else { 1 }))
        })
    }

    /// Applies a rearrangement of bits to the entries.
    pub fn rearranged(self, bits: impl Fn(u128) -> u128) -> Self {
        Self { plus: bits(self.plus), minus: bits(self.minus) }
    }

    /// Moves each entry to its own place, or drops it if it has none.
    pub fn moved(self, place: impl Fn(usize) -> Option<usize>) -> Self {
        let moved = self.entries().filter_map(|(index, sign)| Some((place(index)?, sign)));
        moved.fold(Self::default(), |sum, (at, sign)| sum.add(Self::unit(at).negated_if(sign < 0)))
    }

    /// The first `len` entries, backwards.
    pub fn reversed(self, len: usize) -> Self {
        self.rearranged(|bits| bits.reverse_bits() >> (ENTRIES - len))
    }
}

/// An unsigned machine integer.
pub trait Bits:
    Copy
    + Default
    + Ord
    + Send
    + Into<u128>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + 'static
{
    const LEN: usize = 8 * size_of::<Self>();

    fn truncate(bits: u128) -> Self;
    fn swap_halves(self) -> Self;
    /// The lowest set bit alone.
    fn lowest(self) -> Self;

    /// These bits if `condition` has any, and otherwise none.
    fn kept_if(self, condition: Self) -> Self {
        select_unpredictable(condition == Self::default(), Self::default(), self)
    }

    /// 64 bits that rarely agree for two different values.
    fn digest(self) -> u64 {
        let bits: u128 = self.into();
        bits as u64 ^ ((bits >> 64) as u64).wrapping_mul(GOLDEN)
    }
}

macro_rules! bits {
    ($($type:ty),*) => {$(
        impl Bits for $type {
            fn truncate(bits: u128) -> Self {
                bits as Self
            }

            fn swap_halves(self) -> Self {
                self.rotate_left(Self::BITS / 2)
            }

            fn lowest(self) -> Self {
                self & self.wrapping_neg()
            }
        }
    )*};
}
bits!(u64, u128);

/// A vector in the narrowest layout that its field and length allow, for hot loops.
pub trait Word: Copy + Default + Eq + Send + 'static {
    const FIELD: Field;
    /// The number of entries.
    const LEN: usize;

    fn narrow(vector: Vector) -> Self;
    fn widen(self) -> Vector;
    fn add(self, other: Self) -> Self;
    fn negated_if(self, negate: bool) -> Self;
    fn swap_halves(self) -> Self;
    /// The entries whose bits are set in `mask`.
    fn masked(self, mask: u128) -> Self;
    /// The unit vector of the first nonzero entry.
    fn first_entry(self) -> Self;
    /// This vector times the entry of `other` that the unit vector `unit` picks.
    fn times(self, other: Self, unit: Self) -> Self;
    /// 64 bits that a vector shares with its negative, and rarely with any other.
    fn digest(self) -> u64;

    fn is_zero(self) -> bool {
        self == Self::default()
    }

    /// Whether `other` is this vector or its negative.
    fn is_parallel_to(self, other: Self) -> bool {
        (self == other) | (self == other.negated_if(true))
    }
}

/// A vector over GF(2).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gf2<B>(pub B);

/// A vector over GF(3), as the places of its entries 1 and -1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gf3<B> {
    plus: B,
    minus: B,
}

impl<B: Bits> Word for Gf2<B> {
    const FIELD: Field = Field::Two;
    const LEN: usize = B::LEN;

    fn narrow(vector: Vector) -> Self {
        Self(B::truncate(vector.plus | vector.minus))
    }

    fn widen(self) -> Vector {
        Vector { plus: self.0.into(), minus: 0 }
    }

    fn add(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }

    fn negated_if(self, _: bool) -> Self {
        self
    }

    fn swap_halves(self) -> Self {
        Self(self.0.swap_halves())
    }

    fn masked(self, mask: u128) -> Self {
        Self(self.0 & B::truncate(mask))
    }

    fn first_entry(self) -> Self {
        Self(self.0.lowest())
    }

    fn times(self, other: Self, unit: Self) -> Self {
        Self(self.0.kept_if(other.0 & unit.0))
    }

    fn digest(self) -> u64 {
        self.0.digest()
    }
}

impl<B: Bits> Word for Gf3<B> {
    const FIELD: Field = Field::Three;
    const LEN: usize = B::LEN;

    fn narrow(vector: Vector) -> Self {
        Self { plus: B::truncate(vector.plus), minus: B::truncate(vector.minus) }
    }

    fn widen(self) -> Vector {
        Vector { plus: self.plus.into(), minus: self.minus.into() }
    }

    fn add(self, other: Self) -> Self {
        let unequal = (self.plus | other.minus) ^ (self.minus | other.plus);
        Self {
            plus: (self.minus | other.minus) ^ unequal,
            minus: (self.plus | other.plus) ^ unequal,
        }
    }

    fn negated_if(self, negate: bool) -> Self {
        Self {
            plus: select_unpredictable(negate, self.minus, self.plus),
            minus: select_unpredictable(negate, self.plus, self.minus),
        }
    }

    fn swap_halves(self) -> Self {
        Self { plus: self.plus.swap_halves(), minus: self.minus.swap_halves() }
    }

    fn masked(self, mask: u128) -> Self {
        Self { plus: self.plus & B::truncate(mask), minus: self.minus & B::truncate(mask) }
    }

    fn first_entry(self) -> Self {
        Self { plus: (self.plus | self.minus).lowest(), minus: B::default() }
    }

    fn times(self, other: Self, unit: Self) -> Self {
        let (positive, negative) = (other.plus & unit.plus, other.minus & unit.plus);
        Self {
            plus: self.plus.kept_if(positive) | self.minus.kept_if(negative),
            minus: self.minus.kept_if(positive) | self.plus.kept_if(negative),
        }
    }

    fn digest(self) -> u64 {
        let (support, lesser) = (self.plus | self.minus, self.plus.min(self.minus));
        support.digest() ^ lesser.digest().wrapping_mul(GOLDEN)
    }

    fn is_zero(self) -> bool {
        self.plus | self.minus == B::default()
    }
}
