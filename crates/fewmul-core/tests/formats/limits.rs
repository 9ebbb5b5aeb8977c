//! Input past a limit is refused by name.

use std::io::{Cursor, Write};

use itertools::Itertools;

use super::*;

fn refusal(bytes: &[u8]) -> String {
    Reading::default().read(&Source::new("", bytes)).map(|_| ()).unwrap_err().to_string()
}

#[test]
fn each_limit_is_named() {
    let sum = |letter: char, len: usize| (0..len).map(|at| format!("{letter}{at}")).join("+");
    let doubling = (0..40).map(|at| format!("t{} = t{at}*t{at}", at + 1)).join("\n");
    let primes = (2..40_000u32).filter(|n| (2..=n.isqrt()).all(|d| n % d != 0));
    for (text, limit) in [
        ("c0 = 9^9^9^9*a0*b0".to_owned(), "exponent"),
        ("c0 = ((9^99)^99)^99*a0*b0".to_owned(), "16384 bits"),
        (format!("t0 = 9\n{doubling}\nc0 = t40*a0*b0"), "16384 bits"),
        (format!("c0 = {}a0{}*b0", "(".repeat(257), ")".repeat(257)), "256 deep"),
        (format!("c0 = {}2*a0*b0", "√".repeat(100_000)), "256 deep"),
        (format!("c0 = ({})*b0", sum('a', 4097)), "4096 entries"),
        (
            format!("c0 = ({})*b0", primes.take(3000).map(|p| format!("a{p}/{p}")).join("+")),
            "common denominator",
        ),
        ("x33\n#\n1\n#\n1".to_owned(), "passes 32"),
        ("a11*b11*c11\n".repeat(100_001), "above 100000"),
        ("m = a*b\n".repeat(100_001), "above 100000"),
        (format!("c = {}", sum('a', 300_000)), "262144 terms"),
        ("1 1 1 100001\n1".to_owned(), "above 100000"),
        ("65 65 1 1\n1".to_owned(), "4096 entries"),
        (format!("{{{}}}", "{{{1}},{{1}},{{1}}},".repeat(100_001)), "above 100000"),
        (
            format!(
                r#"{{"format": "fewmul-scheme/1", "problem": "poly:1", "u": [{}[1]]}}"#,
                "[1],".repeat(100_000)
            ),
            "above 100000",
        ),
        (r#"{"n": [2, 2, 2], "m": 100001}"#.to_owned(), "above 100000"),
    ] {
        let message = refusal(text.as_bytes());
        assert!(message.contains(limit) && message.len() < 500, "{limit}: {message}");
    }
    assert!(refusal(&npy("<i8", false, "3, 4096, 100000", &[])).contains("256 MiB"));
}

#[test]
fn brackets_at_the_limit_fit_the_stack_of_a_main_thread() {
    let depth = fewmul_core::limits::DEPTH;
    let number = format!("{}1{}", "(2 - 1/+".repeat(depth), ")^1".repeat(depth));
    for text in [format!("c0 = {number}*a0*b0"), ["{{{{", &number, "}},{{1}},{{1}}}}"].concat()] {
        let thread = std::thread::Builder::new().stack_size(8 << 20);
        assert_eq!(thread.spawn(move || proven(&read(&text)).rank()).unwrap().join().unwrap(), 1);
    }
}

#[test]
fn an_archive_may_not_inflate_past_the_limit_or_its_own_word() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("2,2,2.npy", zip::write::SimpleFileOptions::default()).unwrap();
    zip.write_all(&[0; 1 << 16]).unwrap();
    let archive = zip.finish().unwrap().into_inner();
    let size_at = archive.windows(4).position(|window| window == b"PK\x01\x02").unwrap() + 24;
    for (stated, cause) in [(1u32 << 30, "256 MiB"), (100, "2,2,2: ")] {
        let mut archive = archive.clone();
        archive[size_at..size_at + 4].copy_from_slice(&stated.to_le_bytes());
        assert!(refusal(&archive).contains(cause), "{}", refusal(&archive));
    }
}
