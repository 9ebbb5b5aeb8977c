//! Limits on input. Anything past one is refused before work starts.

use dashu_base::BitTest;

use crate::Rational;

/// Entries in one operand, or in the result.
pub const ENTRIES: usize = 4096;
/// Products in a scheme.
pub const RANK: usize = 100_000;
/// Nonzero coefficients in a problem's tensor.
pub const TERMS: usize = 1 << 22;
/// Bytes in an input, after decompression.
pub const BYTES: usize = 256 << 20;
/// Depth of brackets in an expression. Reading is recursive: at this depth it may take 1.5 MiB of
/// stack in a release build, and 8 MiB without optimisation.
pub const DEPTH: usize = 256;
/// Bits in the numerator or denominator of a number that an expression computes.
pub const NUMBER_BITS: usize = 1 << 14;
/// Nonzero coefficients in the schemes of one file, once their intermediate names are expanded.
pub const COEFFICIENTS: usize = 1 << 23;
/// Numbers and names in the expressions of one file.
pub const SYMBOLS: usize = 1 << 21;
/// Terms in one written sum.
pub const SUM: usize = 1 << 18;
/// The size of a power of a border parameter or a named constant.
pub const POWER: i32 = 32;

/// The size that [`NUMBER_BITS`] limits.
pub(crate) fn bits(value: &Rational) -> usize {
    value.numerator().bit_len().max(value.denominator().bit_len())
}
