//! Every writer against its reader.

use fewmul_core::formats::{Format, Subject};
use fewmul_core::{Approximation, Solution};

use super::*;

pub fn write(format: Format, proven: &Proven) -> Result<Vec<(String, Vec<u8>)>, FormatError> {
    Ok(format.write(Subject::Solution(&Solution::Exact(proven.clone())), "scheme")?.files)
}

/// The members of an archive, as plain `.npy` files.
pub fn unzipped(bytes: &[u8]) -> Vec<u8> {
    let (mut zip, mut member) =
        (zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap(), Vec::new());
    std::io::copy(&mut zip.by_index(0).unwrap(), &mut member).unwrap();
    member
}

#[test]
fn every_format_round_trips_three_different_sizes() {
    for (format, _) in Format::ALL {
        for scale in ["-1", "-3/4"] {
            let original = rectangular(scale);
            let files = match write(format, &original) {
                Err(_) if scale != "-1" && matches!(format, Format::PerminovTxt | Format::Npz) => {
                    continue;
                }
                files => files.unwrap(),
            };
            let again = proven(&read_files(&files, &Reading::default()).unwrap()[0]);
            assert_eq!(again.problem(), original.problem(), "{format}");
            // This format keeps one divisor for the whole product.
            let tidy = |proven: &Proven| {
                if format == Format::Exp {
                    proven.scheme().tidied(Ring::Q)
                } else {
                    Some(proven.scheme().clone())
                }
            };
            assert_eq!(tidy(&again), tidy(&original), "{format}");
        }
    }
    for original in [rectangular("1/8"), proven(&read(STRASSEN))] {
        let files = write(Format::Npz, &original).unwrap();
        assert_eq!(scheme(&read_files(&files, &Reading::default()).unwrap()[0]), original.scheme());
    }
}

#[test]
fn a_changed_coefficient_is_caught_in_every_format() {
    for (format, _) in Format::ALL {
        let mut files = write(format, &rectangular("-1")).unwrap();
        let bytes = &mut files[0].1;
        let (from, to): (&[u8], &[u8]) = match format {
            Format::Npz => (&[0xff; 8], &[0; 8]),
            Format::Text | Format::Exp | Format::Slp => (b"-", b"+"),
            _ => (b"-1", b"-2"),
        };
        if format == Format::Npz {
            *bytes = unzipped(bytes);
        }
        let at = bytes.windows(from.len()).rposition(|window| window == from).unwrap();
        bytes[at..at + to.len()].copy_from_slice(to);
        let claim = read_files(&files, &Reading::default()).unwrap().remove(0);
        assert!(!diagnosis(&claim).unwrap().wrong.is_empty(), "{format}");
    }
}

#[test]
fn programs_keep_their_additions() {
    let claim = read(WINOGRAD);
    let shared = proven(&claim).with_program(claim.listing.unwrap().program().unwrap()).unwrap();
    for format in [Format::PerminovReduced, Format::Slp] {
        let again =
            read_files(&write(format, &shared).unwrap(), &Reading::default()).unwrap().remove(0);
        let program = again.listing.as_ref().unwrap().program().unwrap();
        assert_eq!(
            proven(&again).with_program(program).unwrap().program().unwrap().additions(),
            15
        );
    }
}

#[test]
fn formats_refuse_what_they_cannot_hold() {
    let holders = |subject: Subject| {
        let holds =
            Format::ALL.iter().filter(|(format, _)| format.write(subject, "scheme").is_ok());
        holds.map(|entry| entry.1).collect::<Vec<_>>().join(" ")
    };
    let exact = |text: &str| Solution::Exact(proven(&read(text)));
    assert_eq!(
        holders(Subject::Solution(&exact("problem: complex\nx = ac - bd; y = ad + bc"))),
        "json text sms slp"
    );
    let modular = exact(&format!(
        "ring: gf3\n{}",
        STRASSEN
            .replace("p3 + p4", "p3 + (2 p4)/2")
            .replace(
                "p7 = (a11 - a21)*(b11 + b12)",
                "p7 = (a11 - a21)*(b11 + b12)\np8 = a11*b11\np9 = a11*b11\np10 = a11*b11"
            )
            .replace("p1 + p2", "p1 + p2 + p8 + p9 + p10")
    ));
    assert_eq!(
        holders(Subject::Solution(&modular)),
        "json text exp mathematica perminov-txt sms slp npz"
    );
    let options = |name| Format::Exp.write(Subject::Solution(&modular), name).unwrap().options;
    assert_eq!((options("a.exp"), options("a-mod3.exp")), (vec!["--ring gf3".to_owned()], vec![]));

    let thirds = rectangular("3");
    assert!(
        [Format::Npz, Format::PerminovTxt].iter().all(|format| write(*format, &thirds).is_err())
    );
    let near = Approximation::measure(thirds.problem(), thirds.scheme().to_floats()).unwrap();
    assert_eq!(holders(Subject::Solution(&Solution::Approximate(near))), "json text");
    let wide: Problem = "1x1x10".parse().unwrap();
    assert!(
        write(Format::Exp, &prove(&wide, Ring::Z, Scheme::schoolbook(&wide)).unwrap()).is_err()
    );

    for (scale, inverse, expected) in [
        ("(1 + i)", "(1 - i)/2", "text mathematica maple"),
        ("(2 + √3)", "(2 - √3)", "text mathematica maple sms"),
        ("(eps^2 - 3 eps^3)", "eps^-2", "text benson-ballard"),
    ] {
        let claim = read(&STRASSEN.replace("p1 = a11*", &format!("p1 = {inverse}*({scale}*a11)*")));
        let Coefficients::Symbolic(symbolic) = &claim.coefficients else { panic!("{scale}") };
        let subject = Subject::Symbolic(&claim.problem, Ring::Q, symbolic);
        assert_eq!(holders(subject), expected);
        for format in expected.split(' ').map(|name| name.parse::<Format>().unwrap()) {
            let again =
                read_files(&format.write(subject, "scheme").unwrap().files, &Reading::default())
                    .unwrap();
            assert!(
                matches!(&again[0].coefficients, Coefficients::Symbolic(read) if read == symbolic),
                "{format}"
            );
            assert!(diagnosis(&again[0]).is_none());
        }
    }
}

#[test]
fn members_are_numbered_and_can_be_chosen() {
    let text = |proven: &Proven| write(Format::PerminovTxt, proven).unwrap().remove(0).1;
    let files = [(
        String::new(),
        [b"2\n".to_vec(), text(&rectangular("1")), text(&proven(&read(STRASSEN)))].concat(),
    )];
    let members = |member: Option<&str>| {
        let claims =
            read_files(&files, &Reading { member: member.map(String::from), ..Reading::default() });
        claims.ok().map(|claims| {
            claims.iter().map(|claim| (claim.member.clone().unwrap(), claim.rank())).collect()
        })
    };
    assert_eq!(members(None), Some(vec![("0".to_owned(), 23), ("1".to_owned(), 7)]));
    assert_eq!(members(Some("1")), Some(vec![("1".to_owned(), 7)]));
    assert_eq!(members(Some("2")), None);
}

#[test]
fn a_placeholder_is_a_root_only_where_a_comment_says_so() {
    let valid = |comment: &str| {
        let part = |(name, value)| {
            (format!("x_{name}.sms"), format!("{comment}\n1 1 R\n1 1 {value}\n0 0 0").into_bytes())
        };
        let files = [("L", "1013"), ("R", "2026/3"), ("P", "1/2")].map(part);
        diagnosis(&read_files(&files, &Reading::default()).unwrap()[0]).is_none()
    };
    assert!(valid("# 1013 is a placeholder for sqrt(3)") && !valid("# a product"));
}

#[test]
fn a_pickle_that_names_anything_else_is_refused() {
    let bytes = npy("|O", false, "3,", b"\x80\x03cbuiltins\nprint\nX\x02\0\0\0hi\x85R.");
    let message = Reading::default().read(&Source::new("", &bytes)).unwrap_err().to_string();
    assert!(message.contains("builtins.print") && message.contains("nothing is run"), "{message}");
}

#[test]
fn json_that_was_saved_again_is_read_or_the_cause_is_named() {
    let bytes = write(Format::PerminovReduced, &rectangular("1")).unwrap().remove(0).1;
    let text = String::from_utf8(bytes).unwrap();
    let retyped = text.replace("[2, 3, 4]", "[2.0, \"3\", 4]").replace("\": 1,", "\": 1.0,");
    assert_eq!(proven(&read(&format!("\u{feff}{}", retyped.replace('\n', "\r\n")))).rank(), 23);
    assert!(try_read(&format!("```json\n{text}```")).unwrap_err().to_string().contains("fence"));
}
