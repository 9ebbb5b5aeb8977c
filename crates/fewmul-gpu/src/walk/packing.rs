//! Seats walks of many sizes in the cubes of one launch.

use super::scheme::Layout;

/// Whether a walk's symmetry rotates and mirrors, and its stride. Walks of one kind keep in step.
pub type Kind = ([bool; 2], usize);

pub struct Packing {
    /// Cube after cube, each unit's walk and the place of its scheme in shared memory.
    pub seats: Vec<(usize, usize)>,
    /// Each cube's first seat, and then the number of seats.
    pub starts: Vec<usize>,
}

impl Packing {
    /// Seats the walks from the first one on, as far as they fit in `cubes` cubes of `units`.
    pub fn of_longest_prefix(kinds: &[Kind], layout: Layout, units: usize, cubes: usize) -> Self {
        let mut order: Vec<usize> = (0..kinds.len()).collect();
        order.sort_by_key(|&number| kinds[number]);
        let mut taken = kinds.len();
        loop {
            let packing = Self::new(kinds, &order, layout, units);
            if packing.starts.len() <= cubes + 1 {
                return packing;
            }
            let left_out = taken - packing.starts[cubes];
            taken -= left_out.div_ceil(2).max(layout.group).min(left_out);
            order.retain(|&number| number < taken);
        }
    }

    fn new(kinds: &[Kind], order: &[usize], layout: Layout, units: usize) -> Self {
        let (mut seats, mut starts, mut used) = (Vec::new(), vec![0], 0);
        for group in order.chunks(layout.group) {
            let stride = group.iter().map(|&number| kinds[number].1).max().unwrap_or(0);
            let len = layout.group_len(stride);
            assert!(len <= layout.memory, "a walk is larger than the device was told");
            if used + len > layout.memory || seats.len() - starts[starts.len() - 1] == units {
                starts.push(seats.len());
                used = 0;
            }
            seats.extend(group.iter().copied().zip(used..));
            used += len;
        }
        starts.push(seats.len());
        Self { seats, starts }
    }
}
