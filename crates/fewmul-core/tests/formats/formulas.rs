//! Equations and formulas as people type them.

use fewmul_core::diagnosis::Hint;
use fewmul_core::formats::{json, text};
use fewmul_core::{Approximation, Solution, Symbol};

use super::*;

fn map(text: &str) -> Problem {
    Source::new("", text.as_bytes()).problem().unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn names(problem: &Problem) -> String {
    problem.names().map(|names| names.join(" ")).join("; ")
}

#[test]
fn every_spelling_of_karatsuba_is_the_same_scheme() {
    for text in [
        "c0 = a0b0\nc2 = a1b1\nc1 = (a0+a1)(b0+b1) - a0b0 - a1b1",
        "\u{feff}Karatsuba's method (1962)\r\n=====\r\n\r\nc₀ := a₀·b₀;  c₂ := a₁ × b₁;\r\nc₁ := (a₀ + a₁)(b₀ + b₁)\r\n   − c₀ −\r\n c₂.",
        "c0 = a0 b0\rc2 = a1 b1\rc1 = (a0 + a1) x (b0 + b1) - c0 - c2\r",
        "$$c_0 = p, \\quad c_1 = r - p - q, \\quad c_2 = q$$\nwhere $p = a_0b_0$,\n\\[ q = \\mathbf{a}_{1} \\times b_1 \\tag{2} \\]\nand r = \\bigl(a_0+a_1\\bigr)\\,(b_0+b_1)   (3)",
        "let mut t = x[0] + x[1]; /* sums */\nlet u = y[0] + y[1];\nt = t * u; // reused\nz[0] = x[0] * y[0];\nz[2] = x[1] * y[1];\nt -= z[0];\nz[1] = t - z[2];",
        "Products: m1 = A(1)*B(1)    m2 = A(2)*B(2)    m3 = (A(1)+A(2))*(B(1)+B(2))\nOutputs:\nC(1) = m1, C(2) = m3 - m1 - m2, C(3) = m2 % done",
        "c0 = b0*a0; c2 = b1*a1; c1 = \\frac{1}{2}(2 b0 + 2 b1)(a0 + a1) - c0 - 1.0c2",
    ] {
        let claim = read(text);
        assert_eq!(
            (claim.problem.to_string(), proven(&claim).rank()),
            ("poly:2".to_owned(), 3),
            "{text}"
        );
    }
}

#[test]
fn names_and_sizes_imply_the_problem() {
    let flat = ["11", "12", "21", "22"]
        .iter()
        .zip(["1", "2", "3", "4"])
        .fold(STRASSEN.to_owned(), |text, (from, to)| text.replace(from, to));
    for (text, problem, rank) in [
        (STRASSEN, "2x2x2", 7),
        (WINOGRAD, "2x2x2", 7),
        (&flat, "2x2x2", 7),
        ("c11 = a11 b11 + a12 b21\nc12 = a11 b12 + a12 b22", "1x2x2", 4),
        ("k1 = c(a + b); x = k1 - b(c + d); y = k1 + a(d - c)\na: a b", "complex", 3),
        ("re = xr*yr - xi*yi; im = xr*yi + xi*yr", "complex", 4),
        ("y0 = g0 d0 + g1 d1\ny1 = g0 d1 + g1 d2", "fir:2,2", 4),
    ] {
        let claim = read(text);
        assert_eq!(
            (&claim.problem, proven(&claim).rank()),
            (&problem.parse().unwrap(), rank),
            "{text}"
        );
    }
    assert_eq!(read(WINOGRAD).listing.unwrap().program().unwrap().additions(), 15);
    let slip = try_read("c0 = a0 b0 + a1 b1; c1 = a0 b1 + a1 b0").unwrap_err().to_string();
    assert!(slip.contains("--as 'mod:x^2-1'"), "{slip}");
}

#[test]
fn operands_are_inferred_or_declared() {
    for (text, expected) in [
        ("re = ac - bd\nim = ad + bc", "a b; c d; im re"),
        ("s = x1*y1 + y2*x2 + y10*x10", "x1 x2 x10; y1 y2 y10; s"),
        ("t = u - v\nr = t*w/2 + 0*z*w", "u v z; w; r"),
        ("a: q, idle, s\nc: y x\nx = p*q + r*s\ny = 0", "q idle s; p r; y x"),
        ("c0 = a0*b0\nc1 = c0 + a1*b1", "a0 a1; b0 b1; c0 c1"),
    ] {
        assert_eq!(names(&map(text)), expected, "{text}");
    }
}

#[test]
fn errors_point_at_their_cause() {
    for (text, place, cause) in [
        ("c0 = a0*b0\r\nc1 = a0*b1 + b0", "line 2, column 14", "`b0` stands alone"),
        ("c0 = a0*b0\nc1 = a0*b1*a1", "line 2, column 12", "three variables"),
        ("c0 = a0 b0 + x a1 b1", "line 1", "three variables"),
        ("c0 = a0*b0\nc1 = a0*a0", "line 2", "no split into two operands"),
        ("c0 = a0*b0\nc1 = a0*b1 + 1", "line 2", "a constant is added"),
        ("c0 = a0*b0\nc1 = a0", "line 2, column 1", "no product"),
        ("c0 = a0*b0\nthen a1*b1\nc1 = a0*b1", "line 2, column 1", "no equation"),
        ("c0 = a0*b0\n2. c1 = a0*b1", "line 2, column 1", "expected a name"),
        ("c₀ = (a₀ − a₁*b₀\nc₁ = a₀*b₁", "line 1, column 17", "expected `)`"),
        ("c0 = a0*b0/(1 - 1)", "line 1", "divides by zero"),
        ("c0 = t*b0\nt = u\nu = t", "line 2", "in terms of itself"),
        ("a: a0\nb: b0\nc0 = a0*b1", "line 3, column 9", "not listed"),
        ("ring: gf4\nc0 = a0*b0", "line 1, column 7", "not a prime"),
    ] {
        let message = Source::new("", text.as_bytes()).problem().unwrap_err().to_string();
        assert!(message.starts_with(place) && message.contains(cause), "{text}\n{message}");
    }
}

#[test]
fn tensors_are_read_in_either_order_and_any_type() {
    let expected = map("c0 = a0*b0 - a0*b1/10; c1 = 3*a0*b0");
    let floats = |values: [f64; 4]| values.map(f64::to_le_bytes).concat();
    for bytes in [
        npy("<f8", false, "1, 2, 2", &floats([1.0, 3.0, -0.1, 0.0])),
        npy("<f8", true, "1, 2, 2", &floats([1.0, -0.1, 3.0, -0.0])),
        npy(">f4", false, "1, 2, 2", &[1.0, 3.0, -0.1, 0.0].map(f32::to_be_bytes).concat()),
    ] {
        assert_eq!(Source::new("", &bytes).problem().unwrap(), expected);
    }
    let bytes = npy("|i1", false, "2, 2, 2", &[1, 0, 0, 1, 0, 1, 255, 0]);
    assert!(Source::new("", &bytes).problem().unwrap().is_same_map(&"complex".parse().unwrap()));
    assert!(
        Source::new("", &npy("<f8", false, "1, 2, 2", &floats([f64::NAN; 4]))).problem().is_err()
    );
}

#[test]
fn what_is_printed_reads_back() {
    let odd = r#"{"format": "fewmul-scheme/1", "u": [[1, 0]], "v": [[1]], "w": [[1]],
        "problem": {"a": ["x #1", "x_1"], "b": ["x1"], "c": ["m1"], "terms": [[0, 0, 0, 1]]}}"#;
    for problem in [
        map("a: m_1 idle i\nc: z[1] x let\nz[1] = m_1*e1/3 - i*x_{1,2}\nx = 0\nlet = i*e1"),
        json::read(odd).unwrap().problem,
        "10x1x11".parse().unwrap(),
        "int:3".parse().unwrap(),
        "mod:x^3-xi".parse().unwrap(),
    ] {
        let exact = Scheme::schoolbook(&problem);
        let printed =
            text::write(&Solution::Exact(prove(&problem, Ring::Q, exact.clone()).unwrap()));
        let claim = read(&printed);
        assert!(claim.problem.is_same_map(&problem) && scheme(&claim) == &exact, "{printed}");
        assert_eq!(claim.problem.names() == problem.names(), !printed.contains("c: c0"));

        for scale in [1e-7, 0.1 + 0.2, 1e21] {
            let floats = exact.to_floats().map(|x| x * scale);
            let near = Approximation::measure(&problem, floats.clone()).unwrap();
            let claim = read(&text::write(&Solution::Approximate(near)));
            assert!(matches!(claim.coefficients, Coefficients::Float(read) if read == floats));
        }
    }
}

#[test]
fn symbols_are_checked_exactly() {
    let root =
        IMAGINARY.replace("i a", "√12 a").replace("i b", "2sqrt(3) b").replace("2i", "4\\sqrt{3}");
    let root = root.replace("c0 - (p + q)/2", "((p + q)/2 - c0)/12");
    for (text, symbol) in
        [(IMAGINARY, Symbol::I), (&root, Symbol::Root(3)), (BORDER, Symbol::Border)]
    {
        let claim = read(text);
        let Coefficients::Symbolic(symbolic) = &claim.coefficients else { panic!("{text}") };
        assert!(symbolic.symbol == symbol && diagnosis(&claim).is_none(), "{text}");
        let again = read(&text::write_symbolic(&claim.problem, claim.ring, symbolic));
        assert!(matches!(&again.coefficients, Coefficients::Symbolic(read) if read == symbolic));
    }
    assert_eq!(diagnosis(&read(&IMAGINARY.replace("p - q", "p + q"))).unwrap().wrong, ["c1"]);
    let diverges = diagnosis(&read(&BORDER.replace("- c0", "+ c0"))).unwrap();
    assert_eq!(diverges.differences, ["c1 is off by (2*a0*b0)/eps^1"]);
}

#[test]
fn an_invalid_scheme_is_explained() {
    let explained = |text: &str| diagnosis(&read(text)).unwrap();
    let sign = explained(&STRASSEN.replace("p3 + p4", "p3 - p4"));
    assert_eq!(sign.differences, ["c21 is off by 2*a22*b11 - 2*a22*b21"]);
    assert_eq!((sign.wrong, sign.hints), (vec!["c21".to_owned()], vec![Hint::Ring(Ring::GF2)]));
    assert_eq!(explained(&STRASSEN.replace("p3 + p4", "p3 - 2 p4")).hints, [Hint::Ring(Ring::GF3)]);
    let turned = STRASSEN.replace("c12", "cXX").replace("c21", "c12").replace("cXX", "c21");
    assert_eq!(explained(&turned).hints, [Hint::Transposed]);
    assert_eq!(explained("c0 = 0.333333333333*3*a0*b0").hints, [Hint::Ring(Ring::R)]);

    let inner = "c11 = (a11 + b21)(a12 + b11) - a11*a12 - b11*b21";
    assert_eq!(explained(inner).hints, [Hint::Commuting]);
    assert_eq!(explained(inner).wrong, ["c11"]);
    let wrong = explained(&inner.replace("- a11", "+ a11"));
    assert_eq!(
        (wrong.differences, wrong.hints),
        (vec!["c11 is off by 2*a11*a12".to_owned()], vec![])
    );
    let reversed = read(&STRASSEN.replace("(a11 + a12)*b22", "b22*(a11 + a12)"));
    assert!(diagnosis(&reversed).is_none() && reversed.notes[0].starts_with("p2 has its factors"));
}
