//! A row of numbers in one unit's registers. Every index into it must be known at compile time.

use cubecl::prelude::*;

/// Shared memory is read and written four numbers at a time.
pub type Quad = Vector<f32, Const<4>>;

/// Each number is a variable of its own. NVRTC takes five times as long over an array.
#[derive(CubeType)]
pub struct Row {
    cells: Sequence<RuntimeCell<f32>>,
}

#[cube]
impl Row {
    pub fn zeros(#[comptime] len: usize) -> Row {
        let mut cells = Sequence::new();
        #[unroll]
        for _ in 0..len {
            cells.push(RuntimeCell::<f32>::new(0.0));
        }
        Row { cells }
    }

    pub fn get(&self, #[comptime] index: usize) -> f32 {
        self.cells.index(index).read()
    }

    pub fn set(&mut self, #[comptime] index: usize, value: f32) {
        self.cells.index(index).store(value);
    }

    /// Copies the first `len` numbers out of shared memory.
    pub fn read(&mut self, memory: &SharedMemory<Quad>, at: usize, #[comptime] len: usize) {
        #[unroll]
        for index in 0..comptime![len.div_ceil(4)] {
            let quad = memory[at + index];
            #[unroll]
            for part in 0..comptime![(len - 4 * index).min(4)] {
                self.set(comptime![4 * index + part], quad[part]);
            }
        }
    }

    /// Copies the first `len` numbers into shared memory.
    pub fn write(&self, memory: &mut SharedMemory<Quad>, at: usize, #[comptime] len: usize) {
        #[unroll]
        for index in 0..comptime![len.div_ceil(4)] {
            let mut quad = Quad::new(0.0);
            #[unroll]
            for part in 0..comptime![(len - 4 * index).min(4)] {
                quad[part] = self.get(comptime![4 * index + part]);
            }
            memory[at + index] = quad;
        }
    }

    /// The dot product with the start of `other`.
    pub fn dot(&self, other: &Row) -> f32 {
        let mut sum = self.get(0usize) * other.get(0usize);
        #[unroll]
        for index in 1..self.cells.len() {
            sum = fma(self.get(index), other.get(index), sum);
        }
        sum
    }
}
