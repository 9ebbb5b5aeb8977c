//! Schemes over a spread of problems and rings, and the tools that run their code.

use std::num::NonZeroUsize;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;

use fewmul::problem::Kind;
use fewmul::{Aim, Cancel, Extras, Holds, Language, Optimization, Problem, Proven, Request};
use fewmul_core::{Rational, Term};

/// The value that the checks give to a named constant.
pub const CONSTANT: i64 = 5;

pub struct Case {
    pub scheme: Proven,
    /// The problem, with a value for its named constant.
    pub concrete: Problem,
}

pub static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let specs = [
        ("matmul:2x2x2", "z", 7, ""),
        ("matmul:2x2x3", "z", 11, "b"),
        ("matmul:1x2x3", "z", 6, ""),
        ("matmul:2x3x2", "gf2", 11, ""),
        ("int:2", "z", 3, ""),
        ("int:3", "q", 5, ""),
        ("int:2x4", "q", 5, "a"),
        ("poly:4", "gf3", 9, ""),
        ("poly:3", "gf7", 5, ""),
        ("mod:x^4-11", "q", 7, ""),
        ("mod:x^4-11", "gf2013265921", 7, ""),
        ("mod:x^3-2", "gf18446744069414584321", 5, "b"),
        ("mod:x^4+x+1", "gf2", 9, ""),
        ("mod:x^3-xi", "z", 6, ""),
        ("mod:x^3+2*xi*x^2-xi^2+1", "q", 5, "b"),
        ("mod:x-xi", "z", 1, ""),
        ("fir:4,3", "q", 6, "b"),
        ("complex", "z", 3, ""),
    ];
    let mut cases = Vec::from(specs.map(|(problem, ring, rank, fixed)| Case {
        scheme: find(problem.parse().unwrap(), ring, rank, fixed),
        concrete: problem.replace("xi", &CONSTANT.to_string()).parse().unwrap(),
    }));
    let halved = Optimization {
        aim: Aim { accuracy: true, ..Aim::default() },
        may_halve: true,
        steps: Some(8000),
        seed: Some(1),
        threads: Some(NonZeroUsize::MIN),
        ..Optimization::new(cases[0].scheme.clone())
    };
    let halved = halved.run(&Cancel::default(), |_, _, _| {}).unwrap().best;
    for scheme in [halved, find(awkward(), "q", 4, "")] {
        cases.push(Case { concrete: scheme.problem().clone(), scheme });
    }
    cases
});

pub fn find(problem: Problem, ring: &str, rank: usize, fixed: &str) -> Proven {
    let request = Request {
        ring: ring.parse().unwrap(),
        rank: Some(rank),
        fixed: fixed.parse().ok(),
        steps: (!fixed.is_empty()).then_some(50_000),
        seed: Some(1),
        threads: Some(NonZeroUsize::MIN),
        ..Request::new(problem)
    };
    request.find().unwrap().proven().unwrap()
}

/// Names that no language takes, an idle entry, and outputs that are zero, negated and repeated.
fn awkward() -> Problem {
    let names = [
        ["type", "x'", "m1", "α₁", "idle"].as_slice(),
        &["EOF", "a", "*/ \" \\", "None"],
        &["lambda", "s1", "2nd", "c", "Type", "{{ x }}"],
    ];
    let terms = [
        ([0, 0, 0], "-1"),
        ([1, 1, 1], "1/3"),
        ([2, 2, 1], "-7"),
        ([3, 3, 2], "1"),
        ([3, 3, 3], "1"),
        ([0, 0, 4], "-1"),
    ];
    let term = |(index, weight): (_, &str)| Term { index, coefficient: weight.parse().unwrap() };
    let names = names.map(|names| names.iter().map(ToString::to_string).collect());
    Problem::custom(names, terms.map(term).into()).unwrap()
}

impl Case {
    pub fn is_named(&self) -> bool {
        matches!(self.scheme.problem().kind(), Kind::NamedMod(_))
    }

    pub fn prime(&self) -> Option<u64> {
        if let Holds::Modulo(prime) = self.scheme.holds() { Some(prime.get()) } else { None }
    }

    /// The code alone, or with every extra that its problem allows.
    pub fn code(&self, language: Language, with_extras: bool) -> String {
        let splits = matches!(self.concrete.kind(), Kind::Matmul(_) | Kind::Int(_));
        let extras =
            Extras { test: with_extras, benchmark: with_extras, driver: with_extras && splits };
        fewmul::emit(self.scheme.clone(), language, extras).unwrap()
    }

    /// Small operands, and their result by the problem's own terms, in the scheme's field.
    pub fn example(&self) -> [Vec<Rational>; 3] {
        let [a_len, b_len, c_len] = self.concrete.dims();
        let entries = |len, step| (0..len).map(|at| Rational::from((at * step + 3) % 11)).collect();
        let (a, b): (Vec<_>, Vec<_>) = (entries(a_len, 4), entries(b_len, 7));
        let mut c = vec![Rational::ZERO; c_len];
        for Term { index: [i, j, k], coefficient } in self.concrete.terms() {
            c[*k] += coefficient * &a[*i] * &b[*j];
        }
        [a, b, c]
    }
}

/// Whether `tool` is installed. If it is not, the test says that it skipped.
pub fn has(tool: &str) -> bool {
    let is_there = Command::new(tool).arg("--version").output().is_ok();
    if !is_there {
        eprintln!("skipped: {tool} is not installed");
    }
    is_there
}

/// Runs a command line, which has no quoting, in `folder`.
pub fn attempt(folder: &Path, line: &str) -> Output {
    let mut words = line.split(' ');
    let program = words.next().unwrap();
    let program = if program.starts_with("./") { folder.join(program) } else { program.into() };
    Command::new(program).args(words).current_dir(folder).output().unwrap()
}

/// Likewise, and gives its standard output. It must succeed.
pub fn run(folder: &Path, line: &str) -> String {
    let Output { status, stdout, stderr } = attempt(folder, line);
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(status.success(), "{line}\n{stdout}\n{stderr}");
    stdout
}
