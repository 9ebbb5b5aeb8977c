//! Emitted code is compiled with warnings as errors, run, and compared with the problem's terms.

mod cases;
mod jobs;

use std::fmt::Write;
use std::fs;

use cases::{CASES, CONSTANT, Case, attempt, find, has, run};
use fewmul::{Extras, Language, Proven};
use fewmul_core::{Rational, Term};
use itertools::Itertools;
use rand::RngExt;
use serde_json::json;

const CC: &str = "cc -std=c99 -pedantic -Wall -Wextra -Wshadow -Wconversion -Werror";

fn float(value: &Rational) -> String {
    format!("{:?}", value.to_f64().value())
}

#[test]
fn rust_compiles_and_computes_its_problem() {
    let folder = tempfile::tempdir().unwrap();
    let mut root = String::new();
    for (number, case) in CASES.iter().enumerate() {
        for (name, with_extras) in
            [(format!("bare{number}"), false), (format!("full{number}"), true)]
        {
            fs::write(
                folder.path().join(format!("{name}.rs")),
                case.code(Language::Rust, with_extras),
            )
            .unwrap();
            writeln!(root, "pub mod {name};").unwrap();
        }
        let [a, b, c] = case.example().map(|entries| entries.iter().map(float).join(", "));
        let named = if case.is_named() { format!(", |x| x * {CONSTANT}.0") } else { String::new() };
        if case.prime().is_none() {
            let pairs =
                format!("bare{number}::multiply::<f64>([{a}], [{b}]{named}).iter().zip([{c}])");
            writeln!(
                root,
                "#[test] fn t{number}() {{ assert!({pairs}.all(|(x, y)| (x - y).abs() < 1e-6)); }}"
            )
            .unwrap();
        }
    }
    root += "#[test] fn benchmark() { full4::main(); }";
    fs::write(folder.path().join("lib.rs"), root).unwrap();
    run(folder.path(), "rustc --edition 2021 -D warnings --test lib.rs");
    assert!(run(folder.path(), "./lib --nocapture").contains("2000 words, schoolbook"));
}

#[test]
fn c_compiles_and_computes_its_problem() {
    if !has("cc") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for case in CASES.iter() {
        fs::write(folder.join("full.c"), case.code(Language::C, true)).unwrap();
        fs::write(folder.join("bare.c"), case.code(Language::C, false)).unwrap();
        fs::write(folder.join("main.c"), c_harness(case)).unwrap();
        run(folder, &format!("{CC} -fsyntax-only bare.c full.c"));
        run(folder, "cc -std=c99 main.c -o main");
        run(folder, "./main");
    }
}

/// Runs the emitted test, and an example that the emitter had no part in.
fn c_harness(case: &Case) -> String {
    let spell = |value: &Rational| match case.prime() {
        Some(prime) => {
            format!("{{{}u}}", (value.numerator() % prime as i128).rem_euclid(prime.into()))
        }
        None => float(value),
    };
    let [a, b, c] = case.example().map(|entries| entries.iter().map(spell).join(", "));
    let (len, named) = (case.concrete.dims()[2], if case.is_named() { ", times" } else { "" });
    format!(
        "#define main emitted_main\n#include \"full.c\"\n#undef main
        FM_T times(FM_T x) {{ return FM_MUL(x, FM_FROM({CONSTANT})); }}
        int main(void) {{
            FM_T a[] = {{{a}}}, b[] = {{{b}}}, expected[] = {{{c}}}, c[{len}];
            multiply(a, b, c{named});
            return !(fm_agree(c, expected, {len}) && fm_test());
        }}\n"
    )
}

#[test]
fn python_computes_its_problem_on_blocks() {
    if !has("python3") {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("blocks.py"), include_str!("blocks.py")).unwrap();
    for case in CASES.iter() {
        let term = |Term { index: [i, j, k], coefficient }: &Term| {
            json!([i, j, k, coefficient.to_string()])
        };
        let description = json!({
            "dims": case.concrete.dims(),
            "terms": case.concrete.terms().iter().map(term).collect_vec(),
            "prime": case.prime(),
            "constant": case.is_named().then_some(CONSTANT),
        });
        fs::write(folder.path().join("emitted.py"), case.code(Language::Python, true)).unwrap();
        run(folder.path(), &format!("python3 -S -W error blocks.py emitted.py {description}"));
    }
}

#[test]
fn emitted_tests_catch_a_wrong_sign() {
    let folder = tempfile::tempdir().unwrap();
    let languages = [
        (Language::Rust, "t.rs", [" - ", " + "], "rustc --edition 2021 --test t.rs", "./t"),
        (Language::C, "t.c", ["= FM_SUB(", "= FM_ADD("], "cc t.c -o t", "./t"),
        (Language::Python, "t.py", [" - ", " + "], "python3 -m py_compile t.py", "python3 t.py"),
    ];
    for (language, file, [right, wrong], build, test) in languages {
        if has(build.split(' ').next().unwrap()) {
            let extras = Extras { test: true, ..Extras::default() };
            let code = fewmul::emit(CASES[0].scheme.clone(), language, extras).unwrap();
            fs::write(folder.path().join(file), code.replacen(right, wrong, 1)).unwrap();
            run(folder.path(), build);
            assert!(!attempt(folder.path(), test).status.success(), "{language}");
        }
    }
}

#[test]
fn code_for_some_rings_refuses_plain_integers() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let refusal = |line: &str| {
        let output = attempt(folder, line);
        assert!(!output.status.success(), "{line}");
        String::from_utf8(output.stderr).unwrap()
    };
    let code = |scheme: &Proven, language| {
        fewmul::emit(scheme.clone(), language, Extras::default()).unwrap()
    };
    let binary = find("matmul:2x2x2".parse().unwrap(), "gf2", 7, "");
    let dividing = find("poly:3".parse().unwrap(), "q", 5, "");
    for (scheme, bound, message) in
        [(&binary, "Modulo2", "only modulo 2"), (&dividing, "Fraction", "divides")]
    {
        let len = scheme.problem().dims()[0];
        let main = format!("fn main() {{ multiply([1i64; {len}], [1; {len}]); }}");
        fs::write(folder.join("m.rs"), code(scheme, Language::Rust) + &main).unwrap();
        assert!(refusal("rustc --edition 2021 m.rs").contains(bound));
        if has("cc") {
            let main = "int main(void) { long a[9] = {0}; multiply(a, a, a); }";
            fs::write(folder.join("m.c"), code(scheme, Language::C) + main).unwrap();
            assert!(refusal("cc -DFM_T=long m.c").contains(message));
            assert!(refusal("cc -Werror m.c").contains("incompatible"));
        }
    }
    if has("python3") {
        fs::write(
            folder.join("m.py"),
            code(&binary, Language::Python) + "multiply([1.0] * 4, [1.0] * 4)",
        )
        .unwrap();
        assert!(refusal("python3 m.py").contains("only modulo 2"));
        let exact = "assert multiply([3**50, 1, 0], [7, 1, 0]) == [7 * 3**50, 3**50 + 7, 1, 0, 0]";
        fs::write(folder.join("m.py"), code(&dividing, Language::Python) + exact).unwrap();
        run(folder, "python3 m.py");
    }
    assert!(fewmul::emit(dividing, Language::Qasm, Extras::default()).is_err());
}

/// Runs a circuit on 64 random inputs at once, checks it, and counts its Toffoli gates.
fn simulate(qasm: &str, problem: &fewmul::Problem) -> usize {
    let rng = &mut fewmul_driver::Seed(1).rng();
    let mut qubits = problem.dims().map(|len| (0..len).map(|_| rng.random::<u64>()).collect_vec());
    let mut expected = qubits.clone();
    for Term { index: [i, j, k], coefficient } in problem.terms() {
        if coefficient.numerator() % 2i32 != 0 {
            expected[2][*k] ^= qubits[0][*i] & qubits[1][*j];
        }
    }
    let mut toffolis = 0;
    for line in qasm.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let (gate, operands) = line.split_once(' ').unwrap();
        if ["OPENQASM", "include", "qreg"].contains(&gate) {
            continue;
        }
        let place = |operand: &str| {
            let (register, index) = operand.trim_end_matches([']', ';']).split_once('[').unwrap();
            ("abc".find(register).unwrap(), index.parse::<usize>().unwrap())
        };
        let mut places = operands.split(", ").map(place).collect_vec();
        assert!(places.iter().all_unique() && gate == ["cx", "ccx"][places.len() - 2], "{line}");
        let target = places.pop().unwrap();
        qubits[target.0][target.1] ^= places.iter().fold(!0, |all, at| all & qubits[at.0][at.1]);
        toffolis += usize::from(gate == "ccx");
    }
    assert_eq!(qubits, expected, "{problem}");
    toffolis
}

#[test]
fn circuits_add_the_product_and_restore_their_inputs() {
    let holds_modulo_two = |case: &&Case| {
        !case.is_named()
            && (case.prime() == Some(2) || *case.scheme.holds() == fewmul::Holds::Everywhere)
    };
    let cases = CASES.iter().filter(holds_modulo_two).collect_vec();
    assert!(cases.len() >= 6);
    for case in cases {
        assert_eq!(simulate(&case.code(Language::Qasm, false), &case.concrete), case.scheme.rank());
    }
}

#[test]
fn latex_has_one_line_for_each_product_and_only_its_own_commands() {
    for case in CASES.iter() {
        let code = case.code(Language::Latex, false);
        let body = code.lines().filter(|line| !line.starts_with('%')).join("\n");
        assert_eq!(body.matches(r"\cdot").count(), case.scheme.rank());
        assert_eq!(body.matches('{').count(), body.matches('}').count());
        assert!(body.is_ascii() && !body.contains(['$', '#', '%', '"', '^']), "{body}");
    }
}
