//! AlphaTensor's archive: one array for a cubic shape, and otherwise a pickled list of three.

use std::io::{self, Write};

use itertools::Itertools;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::matrices::Table;
use crate::formats::FormatError;
use crate::formats::error::{Result, refuse};
use crate::formats::numpy::ARRAY;
use crate::{Number, Rational};

/// NumPy starts an array's data at a multiple of this.
const ALIGNMENT: usize = 64;
/// The flags that NumPy keeps in the type of an array of objects.
const OBJECT_FLAGS: u8 = 63;

pub(super) fn archive(table: &Table) -> Result<Vec<u8>> {
    let (scheme, dims) = (table.triads()?.0.map(Number::plain), table.problem.dims());
    let (rank, is_integral) = (scheme.rank(), scheme.coefficients().all(Rational::is_int));
    let element = if is_integral { "i8" } else { "f8" };
    let mut factors = dims.map(|len| vec![[0; 8]; len * rank]);
    for (product, forms) in scheme.products.iter().enumerate() {
        for (factor, form) in factors.iter_mut().zip(forms) {
            for (at, value) in form.terms() {
                let float = value.to_f64().value();
                factor[at * rank + product] = match i64::try_from(value.numerator()) {
                    Ok(integer) if is_integral => integer.to_le_bytes(),
                    _ if !is_integral && Rational::try_from(float).as_ref() == Ok(value) => {
                        float.to_le_bytes()
                    }
                    _ => refuse!("{value}, which no 64-bit integer or float is"),
                };
            }
        }
    }
    let member = if dims.iter().all_equal() {
        npy(
            &format!("<{element}"),
            &format!("3, {}, {rank}", dims[0]),
            factors.concat().as_flattened(),
        )
    } else {
        let matrix = |mode: usize| {
            let data = counted(b'B', factors[mode].as_flattened());
            pickled(&[dims[mode], rank], element, b"<", 0, &data)
        };
        let list = [b"](".to_vec(), matrix(0), matrix(1), matrix(2), b"e".to_vec()].concat();
        npy(
            "|O",
            "3,",
            &[b"\x80\x03", &pickled(&[3], "O8", b"|", OBJECT_FLAGS, &list)[..], b"."].concat(),
        )
    };
    let name = format!("{}.npy", table.shape()?.iter().format(","));
    let zipped = || {
        let mut zip = ZipWriter::new(io::Cursor::new(Vec::new()));
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(&member)?;
        io::Result::Ok(zip.finish()?.into_inner())
    };
    zipped().map_err(|error| FormatError::new(format!("this scheme: {error}")))
}

fn npy(element: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{element}', 'fortran_order': False, 'shape': ({shape}), }}");
    let start = ARRAY.len() + 4;
    let len = (start + header.len() + 1).next_multiple_of(ALIGNMENT) - start;
    let header = format!("{header:width$}\n", width = len - 1);
    [ARRAY, &[1, 0], &(len as u16).to_le_bytes(), header.as_bytes(), data].concat()
}

/// An opcode and its bytes, after their number.
fn counted(opcode: u8, bytes: &[u8]) -> Vec<u8> {
    [&[opcode], &(bytes.len() as u32).to_le_bytes()[..], bytes].concat()
}

/// An array as protocol 3 pickles it: an empty one, and then its shape, type and data as its state.
fn pickled(shape: &[usize], element: &str, order: &[u8], flags: u8, data: &[u8]) -> Vec<u8> {
    let sides =
        shape.iter().flat_map(|&side| [b'J'].into_iter().chain((side as i32).to_le_bytes()));
    let parts: [&[u8]; 11] = [
        b"cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\0\x85C\x01b\x87R(K\x01(",
        &sides.collect_vec(),
        b"tcnumpy\ndtype\n",
        &counted(b'X', element.as_bytes()),
        b"\x89\x88\x87R(K\x03",
        &counted(b'X', order),
        b"NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK",
        &[flags],
        b"tb\x89",
        data,
        b"tb",
    ];
    parts.concat()
}
