//! The random walk: flips, reductions and plus moves. It knows nothing of pools or problems.
//!
//! Under a symmetry each product stands for its whole orbit. The sum over an orbit is still linear
//! in each factor, so the moves are the same, and only more pairs of factors count as equal.

use std::hint::select_unpredictable;

use fewmul_driver::Rng;
use rand::{Rng as _, RngExt};
use serde::{Deserialize, Serialize};

use super::symmetry::Group;
use super::twins::{SPARE_BUCKET, Tables, Twins};
use crate::packed::{Field, GOLDEN, Gf2, Gf3, Packed, Vector, Word};

/// A flip goes the other way round if all these coins are zero.
const TURN_MASK: u32 = 3;

/// A product's factors are numbered `4 * product + mode`, in a `u16`.
const SLOTS: usize = 4;
/// The most products that a walk may start with, leaving room for its plus moves.
pub const MAX_RANK: usize = 16_000;
/// What a plus move or a reduction costs, in flips.
const MOVE_COST: u64 = 5;

/// What a walk may do.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rules {
    pub field: Field,
    pub group: Group,
    /// The number of entries of each factor.
    pub dims: [usize; 3],
    /// Steps from one plus move to the next.
    pub plus_after: u64,
    /// How many products plus moves may add to the fewest so far.
    pub margin: usize,
    /// Plus moves that may fall due in a row at the margin, before the walk returns to its best.
    pub leash: u64,
}

/// A walk between two legs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Walk {
    pub rules: Rules,
    pub current: Packed,
    /// The latest scheme with the fewest products.
    pub best: Packed,
    /// Steps since the fewest products fell.
    pub idle: u64,
    /// Steps since the walk last moved up or down.
    pub level_steps: u64,
}

/// When a leg of a walk ends.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub steps: u64,
    /// Once the walk has been idle for this many steps.
    pub patience: u64,
    /// Once the fewest products fall to this number or below.
    pub products: usize,
}

/// What a leg took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Leg {
    /// Flips that changed the scheme.
    pub flips: u64,
    /// Flips tried, and all other work at its cost in flips.
    pub steps: u64,
}

impl Walk {
    pub fn new(rules: Rules, start: Packed) -> Self {
        Self { rules, best: start.clone(), current: start, idle: 0, level_steps: 0 }
    }

    /// Walks on until one of the limits.
    pub fn advance(&mut self, tables: &mut Tables, rng: &mut Rng, limits: Limits) -> Leg {
        let Rules { field, group, dims, .. } = self.rules;
        let narrow = dims.iter().all(|&len| len <= u64::BITS as usize);
        let leg = match (field, narrow, group.mirrors) {
            (Field::Two, true, false) => leg::<Gf2<u64>, false>,
            (Field::Two, true, true) => leg::<Gf2<u64>, true>,
            (Field::Two, false, false) => leg::<Gf2<u128>, false>,
            (Field::Two, false, true) => leg::<Gf2<u128>, true>,
            (Field::Three, true, false) => leg::<Gf3<u64>, false>,
            (Field::Three, true, true) => leg::<Gf3<u64>, true>,
            (Field::Three, false, false) => leg::<Gf3<u128>, false>,
            (Field::Three, false, true) => leg::<Gf3<u128>, true>,
        };
        leg(self, tables, rng, limits)
    }
}

fn leg<W: Word, const MIRRORS: bool>(
    walk: &mut Walk,
    tables: &mut Tables,
    rng: &mut Rng,
    limits: Limits,
) -> Leg {
    let rules = walk.rules;
    let mut best = Walker::<W, MIRRORS>::encode(&walk.best, rules.dims);
    let mut walker = Walker::<W, MIRRORS>::new(tables, &rules, walk.best.len());
    walker.load(&Walker::<W, MIRRORS>::encode(&walk.current, rules.dims));
    let mut leg = Leg { flips: 0, steps: MOVE_COST * walk.current.len() as u64 + 1 };
    let mut arrived = false;
    loop {
        let before = walker.factors.len();
        let due = rules.plus_after - walk.level_steps % rules.plus_after;
        let steps = due.min(limits.steps.saturating_sub(leg.steps)).max(1);
        let run = walker.flips(rng.next_u64(), steps);
        leg.flips += run.flips;
        leg.steps += run.steps + MOVE_COST;
        walk.idle += run.steps + MOVE_COST;
        walk.level_steps += run.steps;

        let len = walker.factors.len();
        let stuck = walker.twins.is_empty();
        if len < best.len() {
            best.clone_from(&walker.factors);
            (walk.idle, walk.level_steps) = (0, 0);
            arrived = walker.rank() <= limits.products;
        } else if len < before {
            if len == best.len() {
                best.clone_from(&walker.factors);
            }
        } else if stuck || run.steps == due {
            if len < best.len() + SLOTS * rules.margin {
                if len == best.len() {
                    best.clone_from(&walker.factors);
                }
                walker.plus(rng, rules.group.rotates);
                walk.level_steps = 0;
            } else if stuck || walk.level_steps >= rules.leash * rules.plus_after {
                walker.load(&best);
                leg.steps += 2 * walker.rank() as u64;
                walk.level_steps = 0;
            }
        }
        if arrived || leg.steps >= limits.steps || walk.idle >= limits.patience {
            break;
        }
    }
    walk.current = Walker::<W, MIRRORS>::decode(&walker.factors, rules.dims);
    walk.best = Walker::<W, MIRRORS>::decode(&best, rules.dims);
    walker.load(&[]);
    leg
}

/// A scheme laid out for moves. With `MIRRORS`, the second half of a word holds the entries from
/// the last one backwards, so that swapping the halves reverses the vector.
struct Walker<'a, W, const MIRRORS: bool> {
    factors: Vec<W>,
    twins: Twins<'a>,
    hash: Hash,
}

/// Maps a factor to its bucket.
#[derive(Clone, Copy)]
struct Hash {
    shift: u32,
    /// Keeps the modes apart. It is zero if the symmetry rotates one mode into another.
    mode_offset: u16,
}

impl Hash {
    /// The fewest bits, so that a small scheme touches few pages, and the most that fit.
    const BITS: [u32; 2] = [10, 14];

    fn new(rank: usize, rotates: bool) -> Self {
        const { assert!(3 << Self::BITS[1] < SPARE_BUCKET as u32) };
        // With eight buckets for each pair of products, few pairs collide.
        let bits = (4 * rank * rank + 1).ilog2().clamp(Self::BITS[0], Self::BITS[1]);
        match rotates {
            true => Self { shift: u64::BITS - Self::BITS[1] - 1, mode_offset: 0 },
            false => Self { shift: u64::BITS - bits, mode_offset: 1 << bits },
        }
    }

    #[inline(always)]
    fn bucket<W: Word, const MIRRORS: bool>(self, slot: u16, factor: W) -> u16 {
        let image = if MIRRORS { factor.swap_halves() } else { factor };
        let digest = factor.digest().min(image.digest());
        (digest.wrapping_mul(GOLDEN) >> self.shift) as u16 + slot % SLOTS as u16 * self.mode_offset
    }
}

/// The other two factors of the product that `slot` belongs to, in cyclic order or backwards.
#[inline(always)]
fn siblings(slot: u16, backwards: bool) -> [u16; 2] {
    const TURNS: [[u16; 2]; 2 * SLOTS] =
        [[1, 2], [2, 0], [0, 1], [0, 0], [2, 1], [0, 2], [1, 0], [0, 0]];
    let mode = slot % SLOTS as u16;
    TURNS[usize::from(mode) + SLOTS * usize::from(backwards)].map(|other| slot - mode + other)
}

impl<'a, W: Word, const MIRRORS: bool> Walker<'a, W, MIRRORS> {
    fn new(tables: &'a mut Tables, rules: &Rules, rank: usize) -> Self {
        let hash = Hash::new(rank, rules.group.rotates);
        Self { factors: Vec::new(), twins: Twins::new(tables), hash }
    }

    fn encode(scheme: &Packed, dims: [usize; 3]) -> Vec<W> {
        let encode = |vector: Vector, len: usize| {
            let half = (1 << len.div_ceil(2)) - 1;
            let folded = |bits: u128| {
                bits & half | (bits.reverse_bits() >> (128 - len) & half) << (W::LEN / 2)
            };
            W::narrow(if MIRRORS { vector.rearranged(folded) } else { vector })
        };
        let slots = |&[u, v, w]: &[Vector; 3]| {
            [encode(u, dims[0]), encode(v, dims[1]), encode(w, dims[2]), W::default()]
        };
        scheme.iter().flat_map(slots).collect()
    }

    fn decode(factors: &[W], dims: [usize; 3]) -> Packed {
        let decode = |word: W, len: usize| {
            let half = (1 << len.div_ceil(2)) - 1;
            let unfolded =
                |bits: u128| bits & half | (bits >> (W::LEN / 2)).reverse_bits() >> (128 - len);
            if MIRRORS { word.widen().rearranged(unfolded) } else { word.widen() }
        };
        let product = |slots: &[W]| [0, 1, 2].map(|mode| decode(slots[mode], dims[mode]));
        factors.chunks_exact(SLOTS).map(product).collect()
    }

    fn rank(&self) -> usize {
        self.factors.len() / SLOTS
    }

    fn load(&mut self, factors: &[W]) {
        while !self.factors.is_empty() {
            self.pop();
        }
        factors.chunks_exact(SLOTS).for_each(|slots| self.push([slots[0], slots[1], slots[2]]));
    }

    fn push(&mut self, product: [W; 3]) {
        for factor in product {
            let slot = self.factors.len() as u16;
            self.twins.insert(slot, self.hash.bucket::<W, MIRRORS>(slot, factor));
            self.factors.push(factor);
        }
        self.factors.push(W::default());
    }

    fn pop(&mut self) -> [W; 3] {
        let first = self.factors.len() - SLOTS;
        let product = [0, 1, 2].map(|mode| {
            self.twins.remove((first + mode) as u16);
            self.factors[first + mode]
        });
        self.factors.truncate(first);
        product
    }

    fn get(&self, slot: u16) -> W {
        self.factors[usize::from(slot)]
    }

    #[inline(always)]
    fn set(&mut self, slot: u16, factor: W) {
        self.factors[usize::from(slot)] = factor;
        self.twins.remove(slot);
        self.twins.insert(slot, self.hash.bucket::<W, MIRRORS>(slot, factor));
    }

    /// Flips until `steps` are used up, the rank falls, or no flip is left.
    #[inline(never)]
    fn flips(&mut self, mut random: u64, steps: u64) -> Leg {
        let (mut left, mut misses) = (steps, 0);
        while left > 0 && !self.twins.is_empty() {
            left -= 1;
            // Knuth's linear congruential generator. Only its high bits are good, and used.
            random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let pair = self.twins.draw((random >> 32) as u32);
            match self.flip(pair, random as u32 >> 24) {
                Flip::Done => {}
                Flip::Refused => misses += 1,
                Flip::Vanished => {
                    self.reduce(pair);
                    break;
                }
            }
        }
        Leg { steps: steps - left, flips: steps - left - misses }
    }

    /// `a.b.c + a.b'.c' = a.(b + b').c + a.b'.(c' - c)`, where `pair` holds the two `a`.
    #[inline(always)]
    fn flip(&mut self, pair @ [first, second]: [u16; 2], coins: u32) -> Flip {
        let [ours, theirs] = pair.map(|slot| self.get(slot));
        let mirror = |word: W, wanted| select_unpredictable(wanted, word.swap_halves(), word);
        // A factor that is its own mirror image pairs with both products of the other orbit.
        let preferred = coins & 1 == 0;
        let mirrored = MIRRORS && preferred == ours.is_parallel_to(mirror(theirs, preferred));
        let theirs = mirror(theirs, mirrored);
        if !ours.is_parallel_to(theirs) || usize::from(first ^ second) < SLOTS {
            return Flip::Refused;
        }
        // Draws alternate within a pair, so that keeping one direction never undoes the last flip.
        let backwards = coins >> 2 & TURN_MASK == 0;
        let [our_b, our_c] = siblings(first, backwards);
        let [their_b, their_c] = siblings(second, backwards);
        let (negative, opposed) = (coins & 2 == 0, ours != theirs);
        let b = self.get(our_b).add(mirror(self.get(their_b), mirrored).negated_if(negative));
        let taken = mirror(self.get(our_c), mirrored).negated_if(negative == opposed);
        let c = self.get(their_c).add(taken);
        self.set(our_b, b);
        self.set(their_c, c);
        let cancels = MIRRORS && (self.cancels(first) | self.cancels(second));
        if b.is_zero() || c.is_zero() || cancels { Flip::Vanished } else { Flip::Done }
    }

    /// Whether the mirror image of the product that `slot` belongs to is its negative.
    #[inline(always)]
    fn cancels(&self, slot: u16) -> bool {
        let factors = [0, 1, 2].map(|mode| self.get(slot - slot % SLOTS as u16 + mode));
        let [u, v, w] = factors.map(|factor| factor.is_parallel_to(factor.swap_halves()));
        let odd = factors.iter().fold(false, |odd, &factor| odd ^ (factor != factor.swap_halves()));
        u & v & w & (odd || W::FIELD == Field::Two)
    }

    /// Drops those of the two slots' products whose orbits sum to zero.
    #[cold]
    fn reduce(&mut self, [first, second]: [u16; 2]) {
        for slot in [first.max(second), first.min(second)] {
            let base = slot - slot % SLOTS as u16;
            if (base..base + 3).any(|slot| self.get(slot).is_zero())
                || MIRRORS && self.cancels(base)
            {
                let last = self.pop();
                if usize::from(base) < self.factors.len() {
                    (base..).zip(last).for_each(|(slot, factor)| self.set(slot, factor));
                }
            }
        }
    }

    /// Splits a product so that one part shares a factor with another product, and flips the two.
    fn plus(&mut self, rng: &mut Rng, rotates: bool) {
        if self.rank() < 2 {
            return;
        }
        let mut slot = |mode| (SLOTS * rng.random_range(0..self.rank())) as u16 + mode;
        let [first, second] = [slot(0), slot(0)];
        let mode = rng.random_range(0..3);
        let other_mode = if rotates { rng.random_range(0..3) } else { mode };
        let pair @ [first, second] = [first + mode, second + other_mode];
        let coins = rng.next_u32();
        let shared = self.get(second).negated_if(coins >> 31 == 0);
        let shared = if MIRRORS && coins >> 30 & 1 == 0 { shared.swap_halves() } else { shared };
        if usize::from(first ^ second) < SLOTS || shared.is_parallel_to(self.get(first)) {
            return;
        }
        let mut rest = [0, 1, 2].map(|other| self.get(first - mode + other));
        rest[usize::from(mode)] = self.get(first).add(shared.negated_if(true));
        self.push(rest);
        self.set(first, shared);
        if matches!(self.flip(pair, coins), Flip::Vanished) {
            self.reduce(pair);
        }
    }
}

enum Flip {
    Done,
    /// The factors only share a hash, or belong to one orbit.
    Refused,
    /// It left a product, or its orbit, zero.
    Vanished,
}
