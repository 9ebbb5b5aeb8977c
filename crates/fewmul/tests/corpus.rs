//! Published schemes and typed formulas from `../shared`, against their stated verdicts.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use fewmul::{Checked, Holds, Reading, Request, Ring, Solution, Status, Verdict};
use itertools::Itertools;

fn shared(folder: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(folder);
    if !path.exists() {
        eprintln!("skipped: {} is absent", path.display());
    }
    path.exists().then_some(path)
}

/// Where a valid scheme holds as written, in the manifest's words.
fn ring_of(checked: &Checked) -> String {
    match &checked.verdict {
        Verdict::Checked(Solution::Exact(proven)) => match proven.holds() {
            Holds::Everywhere if proven.ring().field() != Ring::Q => proven.ring().title(),
            Holds::Everywhere if proven.scheme().is_ternary() => "ZT".to_owned(),
            Holds::Everywhere => "Z".to_owned(),
            Holds::Inverting(_) => "Q".to_owned(),
            Holds::Modulo(prime) => Ring::Gf(*prime).title(),
        },
        Verdict::Symbolic(..) => {
            let ring = checked.to_json()["ring"].as_str().unwrap().to_owned();
            ring.replace("q(", "Q(").replace("(3)", "3")
        }
        _ => "-".to_owned(),
    }
}

#[test]
fn every_published_scheme_has_its_verdict_problem_and_rank() {
    let Some(corpus) = shared("corpus") else { return };
    let manifest = fs::read_to_string(corpus.join("MANIFEST.tsv")).unwrap();
    let mut rows = manifest.lines().map(|line| line.split('\t').collect_vec());
    let header = rows.next().unwrap();
    let mut count = 0;
    for row in rows {
        let row: HashMap<_, _> = header.iter().copied().zip(row).collect();
        let (path, name) = (corpus.join(row["file"]), row["file"]);
        let member = Some(row["member"].to_owned()).filter(|member| !member.is_empty());
        let mut reading = Reading { member, ..Reading::default() };
        let is_left_out =
            ["polytof", "flip-cpd-tensor", "/sg-", "/gt-"].iter().any(|s| name.contains(s));
        if is_left_out || row["verdict"] == "UNREADABLE" {
            assert!(fewmul::load(&path, &reading).is_err(), "{name}");
            continue;
        }
        let problem = match row["problem"] {
            "GF(243) mod 1-X+X^5" => {
                let message = fewmul::load(&path, &reading).unwrap_err().to_string();
                assert!(message.contains("--as"), "{message}");
                (reading.problem, reading.ring) = ("mod:x^5-x+1".parse().ok(), Some(Ring::GF3));
                "mod:x^5-x+1".to_owned()
            }
            problem => problem.replace("poly", "poly:"),
        };
        let checked = fewmul::load(&path, &reading).unwrap_or_else(|e| panic!("{e}"));
        assert_eq!(checked.claim.problem, problem.parse().unwrap(), "{checked}");
        assert_eq!(checked.claim.rank().to_string(), row["rank"], "{checked}");
        assert_eq!(checked.verdict.is_valid(), row["verdict"] == "valid", "{checked}");
        assert_eq!(ring_of(&checked), row["ring"], "{checked}");
        count += 1;
        if !checked.verdict.is_valid() || checked.claim.rank() > 100 {
            continue;
        }
        if !row["additions"].is_empty() {
            assert_eq!(checked.show_json()["additions"].to_string(), row["additions"], "{checked}");
        }
        let shown = checked.show();
        assert_eq!(row["ring"] == "border", !shown.contains("exact"), "{shown}");
        let again = fewmul::parse(&shown, &Reading::default()).unwrap();
        assert_eq!(again.summary(), checked.summary());
    }
    assert_eq!(count, 187);
}

#[test]
fn typed_maps_are_solved_in_their_own_names() {
    let Some(cases) = shared("cases") else { return };
    let problem = |name: &str| fewmul::load_problem(cases.join(name).to_str().unwrap());
    for (name, rank, ring, first) in [
        ("cross-product.txt", 5, Ring::Z, "px py pz"),
        ("cubic-windows.txt", 5, Ring::Q, "a[0] a[1] a[2]"),
        ("symmetric-times-vector.txt", 6, Ring::Z, "s11 s12 s13 s22 s23 s33"),
    ] {
        let request = Request::new(problem(name).unwrap());
        assert_eq!(request.problem.names()[0].join(" "), first);
        let threads = Some(std::num::NonZeroUsize::MIN);
        let outcome =
            Request { rank: Some(rank), ring, seed: Some(1), threads, ..request }.find().unwrap();
        assert_eq!(outcome.status(), Status::Exact, "{name}");
        let text = fewmul::describe(&outcome.best.unwrap().solution);
        let Checked { claim, verdict, .. } = fewmul::parse(&text, &Reading::default()).unwrap();
        assert_eq!((&claim.problem, claim.rank()), (&outcome.request.problem, rank));
        assert!(verdict.is_valid(), "{text}");
    }
    assert!(problem("cubic-windows.txt").unwrap().is_same_map(&"mod:x^3-x-1".parse().unwrap()));
    let message = problem("not-bilinear.txt").unwrap_err().to_string();
    assert!(message.contains("line 2, column 22") && message.contains("`a0`"), "{message}");
}

#[test]
fn pasted_formulas_get_their_verdicts() {
    let Some(cases) = shared("cases") else { return };
    let check = |name: &str| fewmul::load(&cases.join(name), &Reading::default()).unwrap();
    for (name, expected) in [
        ("strassen-pasted.txt", "matmul:2x2x2 with 7 multiplications: exact"),
        ("karatsuba-latex.txt", "poly:2 with 3 multiplications: exact"),
        ("toom3-program.txt", "poly:3 with 5 multiplications: exact"),
        ("toom3-program.txt", "wherever 2 and 3 are invertible"),
        ("strassen-sign-slip.txt", "invalid as matmul:2x2x2 over Q; wrong: C22\n"),
        ("strassen-sign-slip.txt", "modulo 2"),
    ] {
        assert!(check(name).summary().contains(expected), "{}", check(name));
    }
}
