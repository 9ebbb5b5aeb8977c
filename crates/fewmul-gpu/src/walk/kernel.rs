//! One leg of a flip walk for each unit.

use cubecl::prelude::*;

use super::scheme::{Layout, Scheme};

/// The words of a walk's header, by their place.
pub mod field {
    /// Where its scheme lies in shared memory.
    pub const BASE: usize = 0;
    pub const STRIDE: usize = 1;
    pub const ROTATES: usize = 2;
    pub const TURN: usize = 3;
    pub const SEED: usize = 4;
    pub const PLUS_AFTER: usize = 5;
    pub const MARGIN: usize = 6;
    /// Steps at the margin after which it returns to its best.
    pub const LEASH: usize = 7;
    pub const PATIENCE: usize = 8;
    pub const WANTED: usize = 9;
    /// Where its current and its best products lie in the buffer.
    pub const CURRENT_AT: usize = 10;
    pub const BEST_AT: usize = 11;
    // The leg changes the rest.
    pub const CURRENT: usize = 12;
    pub const BEST: usize = 13;
    pub const IDLE: usize = 14;
    pub const LEVEL_STEPS: usize = 15;
    /// The steps allowed, and then the steps taken.
    pub const STEPS: usize = 16;
    pub const FLIPS: usize = 17;
    /// Becomes 1 if the leg ran to its end. Mesa's software driver cuts long loops short.
    pub const IS_DONE: usize = 18;
    pub const COUNT: usize = 19;
}

/// Saving or loading this many products costs about one step.
const PRODUCTS_PER_STEP: usize = 2;

/// `buffer` begins with the number of each cube's first walk and the number of all walks. Then
/// come the headers.
#[cube(launch_unchecked)]
pub fn walk(buffer: &mut Array<u32>, #[comptime] layout: Layout) {
    let cube = CUBE_POS_X as usize;
    let number = buffer[cube] + UNIT_POS;
    if number >= buffer[cube + 1] {
        terminate!();
    }
    let header = CUBE_COUNT_X as usize + 1 + number as usize * field::COUNT;
    let mut scheme = Scheme::new(
        buffer[header + field::BASE] as usize,
        buffer[header + field::STRIDE] as usize,
        buffer[header + field::ROTATES] == 1,
        buffer[header + field::TURN],
        buffer[header + field::SEED],
        layout,
    );
    let current_at = buffer[header + field::CURRENT_AT] as usize;
    let best_at = buffer[header + field::BEST_AT] as usize;
    scheme.load(buffer, current_at, buffer[header + field::CURRENT] as usize);

    let plus_after = buffer[header + field::PLUS_AFTER];
    let patience = buffer[header + field::PATIENCE];
    let mut allowed = buffer[header + field::STEPS];
    let mut fewest = buffer[header + field::BEST] as usize;
    let mut idle = buffer[header + field::IDLE];
    let mut level_steps = buffer[header + field::LEVEL_STEPS];
    let mut plus_due = (level_steps / plus_after + 1) * plus_after;
    let mut steps = 0u32;
    let mut flips = 0u32;
    while steps < allowed && idle < patience {
        if scheme.summary != 0 {
            flips += u32::cast_from(scheme.step());
        }
        steps += 1;
        idle += 1;
        level_steps += 1;
        let is_stuck = scheme.summary == 0;
        if scheme.products < fewest || is_stuck || level_steps == plus_due {
            let has_gained = scheme.products < fewest;
            let may_rise = scheme.products < fewest + buffer[header + field::MARGIN] as usize;
            let must_return = is_stuck || level_steps >= buffer[header + field::LEASH];
            let mut copied = 0usize;
            if scheme.products <= fewest {
                fewest = scheme.save(buffer, best_at);
                copied = fewest;
            }
            if has_gained {
                idle = 0;
                if fewest <= buffer[header + field::WANTED] as usize {
                    allowed = 0;
                }
            } else if may_rise {
                scheme.plus();
            } else if must_return {
                scheme.load(buffer, best_at, fewest);
                copied = fewest;
            }
            level_steps = select(may_rise || must_return, 0u32, level_steps);
            plus_due = level_steps + plus_after;
            steps += (copied / PRODUCTS_PER_STEP) as u32;
            idle += (copied / PRODUCTS_PER_STEP) as u32;
        }
    }

    let saved = scheme.save(buffer, current_at);
    let is_done = saved == scheme.products && (steps >= allowed || idle >= patience);
    buffer[header + field::CURRENT] = saved as u32;
    buffer[header + field::BEST] = fewest as u32;
    buffer[header + field::IDLE] = idle;
    buffer[header + field::LEVEL_STEPS] = level_steps;
    buffer[header + field::STEPS] = steps;
    buffer[header + field::FLIPS] = flips;
    buffer[header + field::IS_DONE] = u32::cast_from(is_done);
}
