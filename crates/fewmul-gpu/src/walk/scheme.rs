//! One unit's scheme in shared memory, and its moves.
//!
//! Factor `mode` of a product lies in slot `mode * stride + product`. Beside its words a slot has
//! a tag: a fingerprint of the factor, a little salt and the slot's number. The least difference
//! between the tags and a fingerprint then names a twin, with no branch and no index to keep up.
//!
//! Slots that may have a twin are marked. Of any equal factors at most one is unmarked, and a
//! mark that has gone stale is removed when its slot is drawn.

// Kernels are compiled from these loops, and know no iterators.
#![allow(clippy::needless_range_loop)]

use cubecl::prelude::*;

/// Tags are scanned this many at a time, so a stride is a multiple of it.
pub const SCAN: usize = 8;
/// The most slots: as many as one word of marks for each bit of the summary.
pub const SLOTS: usize = 1024;
const SLOT_MASK: u32 = SLOTS as u32 - 1;
/// The salt varies which of several twins is found.
const SALT_MASK: u32 = 0x0000_1c00;
const FINGERPRINT_MASK: u32 = 0x7fff_e000;
/// The most by which a twin's tag exceeds the fingerprint.
const TWIN: u32 = SALT_MASK | SLOT_MASK;
/// The tag of a slot that is not in use, and the fingerprint of zero.
const EMPTY: u32 = 0xffff_ffff;
/// 2^32 over the golden ratio, whose multiples spread evenly.
const GOLDEN: u32 = 0x9e37_79b9;

/// What a kernel is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    /// Words in a factor.
    pub words: usize,
    /// Units whose schemes are interleaved word by word, which keeps them in different banks.
    pub group: usize,
    /// Words of shared memory in a cube.
    pub memory: usize,
}

impl Layout {
    /// The words of shared memory that a group takes.
    pub fn group_len(self, stride: usize) -> usize {
        (3 * stride * (self.words + 1) + (3 * stride).div_ceil(32)) * self.group
    }
}

#[derive(CubeType)]
pub struct Scheme {
    memory: SharedMemory<u32>,
    /// Where the slots and the marks begin.
    slots: usize,
    marks: usize,
    stride: usize,
    /// Whether a symmetry makes twins of factors in different modes.
    rotates: bool,
    /// Turning each word by this many bits reverses a factor. It is 0 if no symmetry does that.
    turn: u32,
    pub products: usize,
    /// One bit for each word of marks that is not zero.
    pub summary: u32,
    /// The slot that was drawn last.
    cursor: u32,
    random: u32,
    #[cube(comptime)]
    layout: Layout,
}

#[cube]
fn turned(word: u32, turn: u32) -> u32 {
    (word << turn) | (word >> turn)
}

#[cube]
impl Scheme {
    /// A scheme with room for `stride` products, which has yet to be loaded.
    pub fn new(
        base: usize,
        stride: usize,
        rotates: bool,
        turn: u32,
        seed: u32,
        #[comptime] layout: Layout,
    ) -> Scheme {
        Scheme {
            memory: SharedMemory::<u32>::new(layout.memory),
            slots: base,
            marks: base + 3 * stride * comptime![(layout.words + 1) * layout.group],
            stride,
            rotates,
            turn,
            products: 0usize.runtime(),
            summary: 0u32.runtime(),
            cursor: 0u32.runtime(),
            random: seed,
            layout,
        }
    }

    /// A linear congruential generator, mixed so that all bits are good.
    fn coins(&mut self) -> u32 {
        self.random = self.random * 747_796_405u32 + GOLDEN;
        let mixed = (self.random ^ (self.random >> 16)) * 0x21f0_aaadu32;
        mixed ^ (mixed >> 15)
    }

    fn below(&mut self, limit: usize) -> usize {
        (((self.coins() >> 16) * limit as u32) >> 16) as usize
    }

    fn tag_at(&self, slot: usize) -> usize {
        self.slots + slot * comptime![(self.layout.words + 1) * self.layout.group]
    }

    fn word_at(&self, slot: usize, word: usize) -> usize {
        (word + 1) * comptime![self.layout.group] + self.tag_at(slot)
    }

    fn marks_at(&self, word: u32) -> usize {
        self.marks + word as usize * comptime![self.layout.group]
    }

    /// Where the slots of this slot's mode begin.
    fn mode_start(&self, slot: usize) -> usize {
        let later = select(slot >= 2 * self.stride, 2 * self.stride, self.stride);
        select(slot >= self.stride, later, 0usize)
    }

    /// The next factor of the same product, in cyclic order.
    fn next(&self, slot: usize) -> usize {
        select(slot >= 2 * self.stride, slot - 2 * self.stride, slot + self.stride)
    }

    fn mark(&mut self, slot: usize, is_marked: bool) {
        let (word, bit) = (slot as u32 >> 5, 1u32 << (slot as u32 & 31));
        let at = self.marks_at(word);
        let marks = select(is_marked, self.memory[at] | bit, self.memory[at] & !bit);
        self.memory[at] = marks;
        self.summary = (self.summary & !(1u32 << word)) | (u32::cast_from(marks != 0) << word);
    }

    /// A factor and its mirror image have the same fingerprint.
    fn fingerprint(&self, slot: usize) -> u32 {
        let mut any = 0u32;
        let mut plain = 0u32;
        let mut image = 0u32;
        #[unroll]
        for index in 0..comptime![self.layout.words] {
            let word = self.memory[self.word_at(slot, index)];
            any |= word;
            plain = (plain ^ (plain >> 15) ^ word) * GOLDEN;
            image = (image ^ (image >> 15) ^ turned(word, self.turn)) * GOLDEN;
        }
        select(any == 0, EMPTY, (min(plain, image) >> 1) & FINGERPRINT_MASK)
    }

    fn label(&mut self, slot: usize, fingerprint: u32, salt: u32) {
        let at = self.tag_at(slot);
        self.memory[at] = fingerprint | (salt & SALT_MASK) | slot as u32;
    }

    /// Takes note of a slot's new factor without looking for its twins.
    fn touch(&mut self, slot: usize) {
        let (fingerprint, salt) = (self.fingerprint(slot), self.coins());
        self.label(slot, fingerprint, salt);
        self.mark(slot, true);
    }

    fn copy(&mut self, to: usize, from: usize, turn: u32) {
        #[unroll]
        for index in 0..comptime![self.layout.words] {
            let at = self.word_at(to, index);
            self.memory[at] = turned(self.memory[self.word_at(from, index)], turn);
        }
        self.touch(to);
    }

    fn add(&mut self, to: usize, from: usize, turn: u32) {
        #[unroll]
        for index in 0..comptime![self.layout.words] {
            let at = self.word_at(to, index);
            self.memory[at] =
                self.memory[at] ^ turned(self.memory[self.word_at(from, index)], turn);
        }
    }

    fn are_equal(&self, slot: usize, other: usize, turn: u32) -> bool {
        let mut difference = 0u32;
        #[unroll]
        for index in 0..comptime![self.layout.words] {
            let theirs = turned(self.memory[self.word_at(other, index)], turn);
            difference |= self.memory[self.word_at(slot, index)] ^ theirs;
        }
        difference == 0
    }

    /// For two slots at once, the least that a tag among their rivals exceeds a fingerprint by.
    fn scan(&self, slot: usize, print: u32, other: usize, other_print: u32) -> (u32, u32) {
        let pitch = comptime![(self.layout.words + 1) * self.layout.group];
        let mut at = self.tag_at(select(self.rotates, 0usize, self.mode_start(slot)));
        let mut other_at = self.tag_at(select(self.rotates, 0usize, self.mode_start(other)));
        let end = at + select(self.rotates, 3 * self.stride, self.stride) * pitch;
        let mut least = EMPTY.runtime();
        let mut other_least = EMPTY.runtime();
        // This changes no index. It shows CUDA that none overflows, which halves the instructions.
        let bound = comptime![self.layout.memory.next_power_of_two() - 1];
        while at < end {
            let (ours, theirs) = (at & bound, other_at & bound);
            #[unroll]
            for index in 0..SCAN {
                least = min(least, self.memory[ours + index * pitch] - print);
                other_least = min(other_least, self.memory[theirs + index * pitch] - other_print);
            }
            at += SCAN * pitch;
            other_at += SCAN * pitch;
        }
        (least, other_least)
    }

    /// Replaces the scheme by the `products` at `start`.
    pub fn load(&mut self, source: &Array<u32>, start: usize, products: usize) {
        let words = comptime![self.layout.words];
        for word in 0..(3 * self.stride as u32 + 31) >> 5 {
            let at = self.marks_at(word);
            self.memory[at] = 0;
        }
        self.summary = 0;
        self.products = products;
        for product in 0..self.stride {
            for mode in 0..3usize {
                let slot = mode * self.stride + product;
                if product < products {
                    #[unroll]
                    for index in 0..words {
                        let at = self.word_at(slot, index);
                        self.memory[at] = source[start + (3 * product + mode) * words + index];
                    }
                    self.touch(slot);
                } else {
                    self.label(slot, EMPTY, 0u32);
                }
            }
        }
    }

    /// Writes the scheme at `start`, and counts its products.
    pub fn save(&self, target: &mut Array<u32>, start: usize) -> usize {
        let words = comptime![self.layout.words];
        let mut product = 0usize;
        while product < self.products {
            #[unroll]
            for mode in 0..3usize {
                #[unroll]
                for index in 0..words {
                    let word = self.memory[self.word_at(mode * self.stride + product, index)];
                    target[start + (3 * product + mode) * words + index] = word;
                }
            }
            product += 1;
        }
        product
    }

    /// The marked slots take turns, but each misses a quarter of its own. Two twins thus mostly
    /// alternate, and then neither undoes the other's flip.
    fn draw(&mut self) -> usize {
        let coins = self.coins();
        let willing = coins | (coins << 11) | (coins >> 21);
        let word = self.cursor >> 5;
        let rest = self.memory[self.marks_at(word)] & willing & (!1u32 << (self.cursor & 31));
        let later = self.summary & (!1u32 << word);
        let next_word = u32::trailing_zeros(select(later == 0, self.summary, later));
        let all = self.memory[self.marks_at(next_word)];
        let fresh = select(all & willing == 0, all, all & willing);
        self.cursor = 32 * select(rest == 0, next_word, word)
            + u32::trailing_zeros(select(rest == 0, fresh, rest));
        self.cursor as usize
    }

    /// Draws a marked slot, of which there must be one, and says whether it could be flipped.
    pub fn step(&mut self) -> bool {
        let (first, coins) = (self.draw(), self.coins());
        let print = self.memory[self.tag_at(first)] & FINGERPRINT_MASK;
        self.label(first, EMPTY, 0u32);
        let (twin, _) = self.scan(first, print, first, print);
        self.label(first, print, coins);
        let mut is_flipped = false;
        if twin <= TWIN {
            // A pair only flips both ways round if both of its slots are marked.
            let second = (twin & SLOT_MASK) as usize;
            self.mark(second, true);
            is_flipped = self.flip(first, second, coins >> 3);
        } else {
            self.mark(first, false);
        }
        is_flipped
    }

    /// `a.b.c + a.b'.c' = a.(b + b').c + a.b'.(c' + c)`, if the two slots hold the same `a`.
    fn flip(&mut self, first: usize, second: usize, coins: u32) -> bool {
        // A factor that is its own mirror image pairs with both products of the other orbit.
        let preferred = (coins & 1) * self.turn;
        let turn =
            select(self.are_equal(first, second, preferred), preferred, self.turn - preferred);
        let ours = first - self.mode_start(first);
        let theirs = second - self.mode_start(second);
        let is_legal = self.are_equal(first, second, turn) && ours != theirs;
        if is_legal {
            let (our_b, their_b) = (self.next(first), self.next(second));
            let (our_c, their_c) = (self.next(our_b), self.next(their_b));
            self.add(our_b, their_b, turn);
            self.add(their_c, our_c, turn);
            let (b, c) = (self.fingerprint(our_b), self.fingerprint(their_c));
            let (b_twin, c_twin) = self.scan(our_b, b, their_c, c);
            self.label(our_b, b, coins >> 3);
            self.label(their_c, c, coins >> 6);
            self.mark(our_b, b_twin <= TWIN || b == c);
            self.mark(their_c, c_twin <= TWIN || b == c);
            let mut we_vanish = b == EMPTY;
            let mut they_vanish = c == EMPTY;
            if self.turn != 0 {
                we_vanish = we_vanish || self.is_own_image(ours);
                they_vanish = they_vanish || self.is_own_image(theirs);
            }
            if we_vanish || they_vanish {
                self.remove(select(we_vanish && (!they_vanish || ours > theirs), ours, theirs));
                if we_vanish && they_vanish {
                    self.remove(min(ours, theirs));
                }
            }
        }
        is_legal
    }

    /// A product that is its own mirror image cancels within its orbit.
    fn is_own_image(&self, product: usize) -> bool {
        let (second, third) = (product + self.stride, product + 2 * self.stride);
        self.are_equal(product, product, self.turn)
            && self.are_equal(second, second, self.turn)
            && self.are_equal(third, third, self.turn)
    }

    fn remove(&mut self, product: usize) {
        self.products -= 1;
        for mode in 0..3usize {
            let last = mode * self.stride + self.products;
            self.copy(mode * self.stride + product, last, 0u32);
            self.label(last, EMPTY, 0u32);
            self.mark(last, false);
        }
    }

    /// Splits a product so that one part shares a factor with another product, and flips the two.
    pub fn plus(&mut self) {
        let (ours, theirs) = (self.below(self.products), self.below(self.products));
        let (mode, any_mode) = (self.below(3usize), self.below(3usize));
        let first = mode * self.stride + ours;
        let second = select(self.rotates, any_mode, mode) * self.stride + theirs;
        let coins = self.coins();
        let turn = (coins >> 31) * self.turn;
        if ours != theirs && !self.are_equal(first, second, turn) {
            for other in 0..3usize {
                self.copy(other * self.stride + self.products, other * self.stride + ours, 0u32);
            }
            self.add(mode * self.stride + self.products, second, turn);
            self.touch(mode * self.stride + self.products);
            self.products += 1;
            self.copy(first, second, turn);
            let is_swapped = coins & 2 == 0;
            self.flip(select(is_swapped, second, first), select(is_swapped, first, second), coins);
        }
    }
}
