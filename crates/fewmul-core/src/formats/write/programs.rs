//! The formats that hold a scheme's straight-line program.

use std::fmt::Write;

use itertools::Itertools;

use super::matrices::Table;
use crate::Rational;
use crate::formats::error::Result;
use crate::formats::json::exact_value;
use crate::program::{Linear, Program, Step};

pub(super) fn slp(program: &Program) -> [String; 3] {
    program.sides().map(|Linear { inputs, steps, outputs, .. }| {
        let name = |at: &usize| format!("{}{at}", if at < inputs { 'i' } else { 't' });
        let mut text = String::new();
        for (step, at) in steps.iter().zip(*inputs..) {
            let value = match step {
                Step::Add(x, y) => format!("{}+{}", name(x), name(y)),
                Step::Sub(x, y) => format!("{}-{}", name(x), name(y)),
                Step::Neg(x) => format!("-{}", name(x)),
                Step::Scale(x, factor) => format!("{}*{factor}", name(x)).replace("*1/", "/"),
            };
            let _ = writeln!(text, "t{at}:={value};");
        }
        for (number, output) in outputs.iter().enumerate() {
            let _ = writeln!(text, "o{number}:={};", output.as_ref().map_or("0".to_owned(), name));
        }
        text
    })
}

pub(super) fn perminov_reduced(table: &Table, program: &Program) -> Result<String> {
    let (mut text, [n, _, p]) = (table.perminov_header()?, table.shape()?);
    let (naive, reduced) = (table.scheme.plain_additions(n * p), program.additions());
    let _ = write!(text, ",\n    \"complexity\": {{\"naive\": {naive}, \"reduced\": {reduced}}}");
    let term = |(index, value): (usize, Rational)| {
        format!("{{\"index\": {index}, \"value\": {}}}", exact_value(&value))
    };
    for (key, side) in ['u', 'v', 'w'].into_iter().zip(program.sides()) {
        let fresh = side.steps.iter().map(|step| step.terms().map(term).join(", "));
        let output = |at: usize| side.outputs[if key == 'w' { at % n * p + at / n } else { at }];
        let outputs = (0..side.outputs.len())
            .map(|at| output(at).map(|at| term((at, Rational::ONE))).unwrap_or_default());
        for (suffix, sums) in [("_fresh", fresh.collect_vec()), ("", outputs.collect())] {
            let sums = sums.iter().map(|sum| format!("\n        [{sum}]")).format(",");
            let _ = write!(text, ",\n    \"{key}{suffix}\": [{sums}\n    ]");
        }
    }
    Ok(text + "\n}\n")
}
