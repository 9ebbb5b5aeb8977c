//! A pickled list of NumPy arrays. Opcodes only build inert values here: nothing is called, and
//! any name but NumPy's three is refused.

use std::collections::HashMap;

use super::array::Array;
use crate::formats::error::{Result, refuse};

/// Three arrays take about 150.
const OPCODES: usize = 10_000;

/// Values refer to one another by their place in [`Machine::values`].
enum Value<'a> {
    Integer(i64),
    Bytes(&'a [u8]),
    Sequence(Vec<usize>),
    Global(&'a [u8]),
    /// A global, its arguments, and the state that it is given afterwards.
    Call {
        arguments: usize,
        state: Option<usize>,
    },
}

#[derive(Default)]
struct Machine<'a> {
    rest: &'a [u8],
    values: Vec<Value<'a>>,
    stack: Vec<usize>,
    marks: Vec<usize>,
    memo: HashMap<u64, usize>,
    foreign: Option<String>,
}

pub(super) fn read(bytes: &[u8]) -> Result<Vec<Array<'_>>> {
    let mut machine = Machine { rest: bytes, ..Machine::default() };
    let arrays = machine.run().and_then(|outer| {
        let [.., items] = machine.state(outer)? else { return None };
        machine.sequence(*items)?.iter().map(|&item| machine.array(item)).collect()
    });
    match (arrays, machine.foreign) {
        (_, Some(name)) => {
            refuse!("its pickle names {name:?}; only NumPy arrays are read, and nothing is run")
        }
        (None, _) => refuse!("its pickle is not a list of NumPy arrays"),
        (Some(arrays), _) => arrays,
    }
}

impl<'a> Machine<'a> {
    fn take(&mut self, len: u64) -> Option<&'a [u8]> {
        self.rest.split_off(..usize::try_from(len).ok()?)
    }

    fn word(&mut self, len: u64) -> Option<u64> {
        Some(self.take(len)?.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)))
    }

    /// Bytes that come after their number, itself of `len` bytes.
    fn counted(&mut self, len: u64) -> Option<Value<'a>> {
        self.word(len).and_then(|count| self.take(count)).map(Value::Bytes)
    }

    fn line(&mut self) -> Option<&'a [u8]> {
        self.take(self.rest.iter().position(|&byte| byte == b'\n')? as u64 + 1)?.strip_suffix(b"\n")
    }

    fn global(&mut self, module: &[u8], name: &'a [u8]) -> Option<Value<'a>> {
        match (module, name) {
            (b"numpy.core.multiarray" | b"numpy._core.multiarray", b"_reconstruct")
            | (b"numpy", b"ndarray" | b"dtype") => return Some(Value::Global(name)),
            _ => self.foreign = Some([module, name].map(String::from_utf8_lossy).join(".")),
        }
        None
    }

    fn pop_from(&mut self, start: usize) -> Option<Vec<usize>> {
        (start <= self.stack.len()).then(|| self.stack.split_off(start))
    }

    fn pop(&mut self, count: usize) -> Option<Vec<usize>> {
        self.pop_from(self.stack.len().checked_sub(count)?)
    }

    fn pop_marked(&mut self) -> Option<Vec<usize>> {
        self.marks.pop().and_then(|mark| self.pop_from(mark))
    }

    /// Gives the value that the pickle ends with.
    fn run(&mut self) -> Option<usize> {
        for _ in 0..OPCODES {
            let value = match self.word(1)? as u8 {
                b'.' => return self.stack.pop(),
                b'K' => Value::Integer(self.word(1)? as i64),
                b'M' => Value::Integer(self.word(2)? as i64),
                b'J' => Value::Integer((self.word(4)? as i32).into()),
                b'N' | 0x89 => Value::Integer(0),
                0x88 => Value::Integer(1),
                b'C' | b'U' | 0x8c => self.counted(1)?,
                b'B' | b'T' | b'X' => self.counted(4)?,
                b']' | b')' => Value::Sequence(Vec::new()),
                b't' => Value::Sequence(self.pop_marked()?),
                opcode @ 0x85..=0x87 => Value::Sequence(self.pop(usize::from(opcode - 0x84))?),
                b'c' => self
                    .line()
                    .zip(self.line())
                    .and_then(|(module, name)| self.global(module, name))?,
                0x93 => {
                    let names = self.pop(2)?;
                    self.global(self.bytes(names[0])?, self.bytes(names[1])?)?
                }
                b'R' => match self.pop(2)?[..] {
                    [callee, arguments] if matches!(self.values[callee], Value::Global(name) if name != b"ndarray") => {
                        Value::Call { arguments, state: None }
                    }
                    _ => return None,
                },
                opcode => {
                    self.rearrange(opcode)?;
                    continue;
                }
            };
            self.stack.push(self.values.len());
            self.values.push(value);
        }
        None
    }

    /// The opcodes that make no new value.
    fn rearrange(&mut self, opcode: u8) -> Option<()> {
        match opcode {
            0x80 => drop(self.word(1)?),
            0x95 => drop(self.word(8)?),
            b'(' => self.marks.push(self.stack.len()),
            b'q' | b'r' | 0x94 => {
                let key = match opcode {
                    0x94 => self.memo.len() as u64,
                    _ => self.word(if opcode == b'q' { 1 } else { 4 })?,
                };
                self.memo.insert(key, *self.stack.last()?);
            }
            b'h' | b'j' => {
                let key = self.word(if opcode == b'h' { 1 } else { 4 })?;
                self.stack.push(*self.memo.get(&key)?);
            }
            b'a' | b'e' | b'b' => {
                let items = if opcode == b'e' { self.pop_marked()? } else { self.pop(1)? };
                match (&mut self.values[*self.stack.last()?], opcode) {
                    (Value::Sequence(list), b'a' | b'e') => list.extend(items),
                    (Value::Call { state, .. }, b'b') => *state = Some(items[0]),
                    _ => return None,
                }
            }
            _ => return None,
        }
        Some(())
    }

    fn integer(&self, at: usize) -> Option<usize> {
        if let Value::Integer(value) = self.values[at] { value.try_into().ok() } else { None }
    }

    fn bytes(&self, at: usize) -> Option<&'a [u8]> {
        if let Value::Bytes(bytes) = self.values[at] { Some(bytes) } else { None }
    }

    fn sequence(&self, at: usize) -> Option<&[usize]> {
        if let Value::Sequence(items) = &self.values[at] { Some(items) } else { None }
    }

    fn state(&self, at: usize) -> Option<&[usize]> {
        if let Value::Call { state, .. } = self.values[at] { self.sequence(state?) } else { None }
    }

    fn array(&self, at: usize) -> Option<Result<Array<'a>>> {
        let &[_, shape, dtype, is_fortran, data] = self.state(at)? else { return None };
        let Value::Call { arguments, .. } = self.values[dtype] else { return None };
        let element = [*self.state(dtype)?.get(1)?, *self.sequence(arguments)?.first()?];
        let element =
            String::from_utf8([self.bytes(element[0])?, self.bytes(element[1])?].concat()).ok()?;
        let shape =
            self.sequence(shape)?.iter().map(|&side| self.integer(side)).collect::<Option<_>>()?;
        Some(Array::new(&element, shape, self.integer(is_fortran)? != 0, self.bytes(data)?))
    }
}
