//! Seeded mutation of every format. `FUZZ_CASES` sets the number of cases for each sample.

use fewmul_core::formats::Format;
use fewmul_core::repair::repair;
use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

use super::writers::{unzipped, write};
use super::*;

const CASES: u32 = 300;
/// What a mutation inserts, besides random bytes and parts of the sample.
const TOKENS: &str = "0 1 -1 2 9 99 4096 99999999999999999999 / /0 ^ ^-1 ** ( ) [ ] { } , ; = := += - + * . \\ \\\\ # _ \
                      _{ \n \r \" i x xi eps X j a0 b1 c11 m1 o0 i3 √ sqrt( \\frac \\mathbf{ \\text{ ₁ ² − \u{feff} \
                      \na: \nc: \nproblem: \nring:gf2\n 1e+300 1/3";

fn samples() -> Vec<Vec<(String, Vec<u8>)>> {
    let single = |name: &str, bytes: &[u8]| vec![(name.to_owned(), bytes.to_vec())];
    let (square, oblong) = (
        proven(&read(STRASSEN)),
        proven(&read("c11 = a11 b11 + a12 b21\nc12 = a11 b12 + a12 b22")),
    );
    let mut samples = Format::ALL.map(|(format, _)| write(format, &square).unwrap()).to_vec();
    for proven in [&square, &oblong] {
        samples.push(single("", &unzipped(&write(Format::Npz, proven).unwrap()[0].1)));
    }
    let texts = [
        WINOGRAD,
        IMAGINARY,
        BORDER,
        "A title\n\\begin{align} c_{0} &= \\frac{1}{2}\\left(2a_0\\right) \\cdot \\mathbf{b}_0 \\\\ c_1 &= a₁b₀ (1)\n\\end{align}",
        "a: p q\nb: r\nc: y\nproblem: y = p*r + q*r\nring: r\nm1 = (0.5*p + 5e-1*q) * r\ny = 2*m1",
        "c11 = (a11 + b21)(a12 + b11) - a11*a12 - b11*b21",
        "d = (np.array([[0.5+0.5j]]), np.array([[1. -1.j]], dtype=np.complex64), np.array([[1.]]))",
        "# border\nx (1+-x2)\n#\n1/2xi 0\n0 1\n#\n2 0 0\n0 0 1\n#\n#\n#\n0 1\n",
        "2\n1 1 1 1\n1\n1\n1\n1 1 1 1\n-1\n1\n-1\n",
        r#"{"format": "fewmul-scheme/1", "problem": {"a": ["p"], "b": ["q"], "c": ["r"], "terms": [[0, 0, 0, "1/2"]]},
            "ring": "q", "u": [[1]], "v": [["1/2"]], "w": [[1]]}"#,
    ];
    samples.extend(texts.map(|text| single("", text.as_bytes())));
    samples.push(single("gg-111-rank1-z.npy", &npy("|i1", false, "2, 6", &[1; 12])));
    samples
        .push(single("", &npy("<f4", true, "1, 2, 1", &[0.5, 2.0].map(f32::to_le_bytes).concat())));
    samples
}

fn mutate(bytes: &mut Vec<u8>, (kind, at, other, byte): (u8, Index, Index, u8)) {
    let tokens = TOKENS.split(' ').collect_vec();
    let (start, from) = (at.index(bytes.len() + 1), other.index(bytes.len() + 1));
    let span = |start: usize, len: usize| start..(start + len).min(bytes.len());
    let (removed, inserted) = match kind {
        0 => (span(start, 1), vec![byte]),
        1 => (span(start, 1 + usize::from(byte % 8)), Vec::new()),
        2 => (span(start, 0), bytes[span(from, usize::from(byte % 64))].to_vec()),
        3 => (span(start, 1), bytes[span(from, 1)].to_vec()),
        4 if byte < 64 => (start..bytes.len(), Vec::new()),
        _ => (span(start, usize::from(byte % 2)), other.get(&tokens).as_bytes().to_vec()),
    };
    bytes.splice(removed, inserted);
}

#[test]
fn no_mutation_panics() {
    let cases = std::env::var("FUZZ_CASES").map_or(CASES, |text| text.parse().unwrap());
    for (number, sample) in samples().into_iter().enumerate() {
        let is_read = read_files(&sample, &Reading::default()).is_ok();
        assert!(is_read || Source::new("", &sample[0].1).problem().is_ok(), "sample {number}");
        let config = ProptestConfig {
            rng_seed: RngSeed::Fixed(number as u64),
            failure_persistence: None,
            ..ProptestConfig::with_cases(cases)
        };
        let mutations =
            prop::collection::vec((0..7u8, any::<Index>(), any::<Index>(), any::<u8>()), 1..4);
        let mutated = (0..sample.len(), mutations).prop_map(|(file, mutations)| {
            let mut files = sample.clone();
            mutations.into_iter().for_each(|mutation| mutate(&mut files[file].1, mutation));
            Shown(files)
        });
        let survives = |Shown(files)| {
            let _ = Source::new("", &files[0].1).problem();
            for claim in read_files(&files, &Reading::default()).into_iter().flatten() {
                if diagnosis(&claim).is_some()
                    && let Ok(repaired) = repair(&claim)
                {
                    prop_assert_eq!(repaired.proven.rank(), claim.rank());
                }
            }
            Ok(())
        };
        TestRunner::new(config).run(&mutated, survives).unwrap_or_else(|error| panic!("{error}"));
    }
}

/// Files that print as text when a case fails.
struct Shown(Vec<(String, Vec<u8>)>);

impl std::fmt::Debug for Shown {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0
            .iter()
            .try_for_each(|(name, bytes)| write!(f, "{name}: \"{}\" ", bytes.escape_ascii()))
    }
}
