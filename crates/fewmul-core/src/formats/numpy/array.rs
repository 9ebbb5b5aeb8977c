//! NumPy arrays of plain numbers, whether in a `.npy` file or in a pickle.

use super::{ARRAY, pickle};
use crate::expr::Cursor;
use crate::formats::error::{Result, refuse};
use crate::{Rational, limits};

/// An array whose data have the size that its shape calls for.
#[derive(Clone)]
pub(super) struct Array<'a> {
    pub shape: Vec<usize>,
    kind: u8,
    size: usize,
    is_big_endian: bool,
    is_fortran: bool,
    data: &'a [u8],
}

pub(super) enum Entry {
    Integer(i128),
    Float(f64),
    Single(f32),
}

impl Entry {
    /// The value that the bits have.
    pub fn exact(self) -> Result<Rational> {
        match self {
            Self::Integer(value) => Ok(value.into()),
            Self::Single(value) => Self::Float(value.into()).exact(),
            Self::Float(0.0) => Ok(Rational::ZERO),
            Self::Float(value) => match value.try_into() {
                Ok(value) => Ok(value),
                Err(_) => refuse!("an entry is {value}, which is no number"),
            },
        }
    }

    /// The simplest fraction that rounds to the entry, so that 0.1 is a tenth.
    pub fn simplest(self) -> Result<Rational> {
        match self {
            Self::Float(x) if x.fract() != 0.0 => Rational::simplest_from_f64(x),
            Self::Single(x) if x.fract() != 0.0 => Rational::simplest_from_f32(x),
            _ => None,
        }
        .map_or_else(|| self.exact(), Ok)
    }
}

impl<'a> Array<'a> {
    /// `element` is a byte order and a type, such as `<i8`.
    pub fn new(element: &str, shape: Vec<usize>, is_fortran: bool, data: &'a [u8]) -> Result<Self> {
        let (order, kind, size) = match *element.as_bytes() {
            [order, kind @ (b'i' | b'u' | b'b'), size @ (b'1' | b'2' | b'4' | b'8')]
            | [order, kind @ b'f', size @ (b'4' | b'8')] => (order, kind, usize::from(size - b'0')),
            _ => refuse!("its elements are {element:?}; they must be integers or real floats"),
        };
        let len = shape.iter().fold(size, |len, &side| len.saturating_mul(side));
        if len > limits::BYTES {
            refuse!("an array of shape {shape:?} is past the limit of {} MiB", limits::BYTES >> 20);
        } else if len != data.len() || len == 0 {
            refuse!("an array of shape {shape:?} has {} bytes of data", data.len());
        }
        Ok(Self { shape, kind, size, is_big_endian: order == b'>', is_fortran, data })
    }

    /// The entry at `index`, which must lie inside the shape.
    pub fn get(&self, index: &[usize]) -> Entry {
        let step = |place: usize, (at, side): (&usize, &usize)| place * side + at;
        let axes = index.iter().zip(&self.shape);
        let place = if self.is_fortran { axes.rev().fold(0, step) } else { axes.fold(0, step) };
        let bytes = self.data[place * self.size..][..self.size].iter();
        let push = |word: u64, byte: &u8| word << 8 | u64::from(*byte);
        let word = if self.is_big_endian { bytes.fold(0, push) } else { bytes.rev().fold(0, push) };
        let unused = 64 - 8 * self.size;
        match (self.kind, self.size) {
            (b'f', 4) => Entry::Single(f32::from_bits(word as u32)),
            (b'f', _) => Entry::Float(f64::from_bits(word)),
            (b'i', _) => Entry::Integer(((word << unused) as i64 >> unused).into()),
            _ => Entry::Integer(word.into()),
        }
    }
}

/// The array in a `.npy` file, or the several in one that holds a pickle.
pub(super) fn read(bytes: &[u8]) -> Result<Vec<Array<'_>>> {
    let parts = || {
        let (len, rest) = match bytes.strip_prefix(ARRAY)? {
            [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
            [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
            _ => return None,
        };
        let (header, data) = rest.split_at_checked(len as usize)?;
        let header = str::from_utf8(header).ok()?;
        let value = |key: &str| Some(header.split_once(key)?.1.split_once(':')?.1.trim_start());
        let element = value("descr")?.split(['\'', '"']).nth(1)?;
        let mut sides = Cursor::new(value("shape")?.strip_prefix('(')?, 0);
        let mut shape = Vec::new();
        while !sides.eat(")") && shape.len() < limits::DEPTH {
            shape.push(sides.plain_integer(b",) ")?.try_into().ok()?);
            sides.eat(",");
        }
        Some((element, shape, value("fortran_order")?.starts_with("True"), data))
    };
    match parts() {
        None => refuse!("it has no valid .npy header"),
        Some(("|O", _, _, data)) => pickle::read(data),
        Some((element, shape, is_fortran, data)) => {
            Ok(vec![Array::new(element, shape, is_fortran, data)?])
        }
    }
}
