//! Which factors are equal, kept up to date in constant time and without branches.
//!
//! Factors with one hash form a ring, and the buckets that hold two or more are listed. Unequal
//! factors may share a bucket, so whoever draws a pair compares it.

use std::hint::select_unpredictable;

/// Every table has an element for each `u16`, which spares the hot loop its bounds checks. Pages
/// that a small scheme never touches cost nothing.
const SIZE: usize = 1 << u16::BITS;
/// A bucket that no hash names. Writes that a branch would have skipped go there.
pub const SPARE_BUCKET: u16 = u16::MAX;

/// The memory behind [`Twins`], which holds no factors between two uses.
pub struct Tables(Vec<u16>);

impl Default for Tables {
    fn default() -> Self {
        Self(vec![0; 7 * STRIDE])
    }
}

/// The tables are staggered, so that their first elements fall in different cache sets.
const STRIDE: usize = SIZE + 288;
// By factor: its neighbours in its ring, and its bucket.
const NEXT: usize = 0;
const PREVIOUS: usize = STRIDE;
const BUCKET: usize = 2 * STRIDE;
// By bucket: one of its factors, their number, and its place in the list.
const HEAD: usize = 3 * STRIDE;
const COUNT: usize = 4 * STRIDE;
const PLACE: usize = 5 * STRIDE;
/// The buckets with two or more factors.
const LIST: usize = 6 * STRIDE;

/// An index of numbered factors by their hash.
pub struct Twins<'a> {
    tables: &'a mut [u16; 7 * STRIDE],
    listed: u16,
}

impl<'a> Twins<'a> {
    pub fn new(tables: &'a mut Tables) -> Self {
        Self { tables: tables.0.as_mut_slice().try_into().expect("a fixed size"), listed: 0 }
    }

    #[inline(always)]
    fn at(&mut self, table: usize, index: u16) -> &mut u16 {
        &mut self.tables[table + usize::from(index)]
    }

    /// Whether no two factors share a bucket.
    pub fn is_empty(&self) -> bool {
        self.listed == 0
    }

    /// Two factors from the bucket that `random` picks. Successive draws go round its ring.
    #[inline(always)]
    pub fn draw(&mut self, random: u32) -> [u16; 2] {
        let place = (u64::from(random) * u64::from(self.listed)) >> u32::BITS;
        let bucket = *self.at(LIST, place as u16);
        let first = *self.at(HEAD, bucket);
        let second = *self.at(NEXT, first);
        *self.at(HEAD, bucket) = second;
        [first, second]
    }

    #[inline(always)]
    pub fn insert(&mut self, factor: u16, bucket: u16) {
        let others = *self.at(COUNT, bucket);
        *self.at(COUNT, bucket) = others + 1;
        *self.at(BUCKET, factor) = bucket;
        let previous = std::mem::replace(self.at(HEAD, bucket), factor);
        if others == 0 {
            return;
        }
        let next = select_unpredictable(others == 1, previous, *self.at(NEXT, previous));
        *self.at(NEXT, previous) = factor;
        *self.at(PREVIOUS, next) = factor;
        *self.at(NEXT, factor) = next;
        *self.at(PREVIOUS, factor) = previous;

        let end = self.listed;
        *self.at(LIST, end) = bucket;
        *self.at(PLACE, select_unpredictable(others == 1, bucket, SPARE_BUCKET)) = end;
        self.listed += u16::from(others == 1);
    }

    #[inline(always)]
    pub fn remove(&mut self, factor: u16) {
        let bucket = *self.at(BUCKET, factor);
        let others = *self.at(COUNT, bucket) - 1;
        *self.at(COUNT, bucket) = others;
        if others == 0 {
            return;
        }
        let (previous, next) = (*self.at(PREVIOUS, factor), *self.at(NEXT, factor));
        *self.at(NEXT, previous) = next;
        *self.at(PREVIOUS, next) = previous;
        *self.at(HEAD, bucket) = next;

        // The last of the list takes the place of a bucket that leaves it, or else its own.
        let end = self.listed.wrapping_sub(1);
        let last = *self.at(LIST, end);
        let place = select_unpredictable(others == 1, *self.at(PLACE, bucket), end);
        *self.at(LIST, place) = last;
        *self.at(PLACE, last) = place;
        self.listed -= u16::from(others == 1);
    }
}
