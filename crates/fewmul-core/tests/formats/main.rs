//! Reading, writing, explaining and repairing schemes.

mod formulas;
mod fuzz;
mod limits;
mod repair;
mod writers;

use fewmul_core::diagnosis::Diagnosis;
use fewmul_core::formats::{Claim, Coefficients, FormatError, Reading, Source};
use fewmul_core::{Form, Problem, Proven, Refutation, Ring, Scheme, prove, prove_symbolic};

const STRASSEN: &str = "\
p1 = a11*(b12 - b22)
p2 = (a11 + a12)*b22
p3 = (a21 + a22)*b11
p4 = a22*(b21 - b11)
p5 = (a11 + a22)*(b11 + b22)
p6 = (a12 - a22)*(b21 + b22)
p7 = (a11 - a21)*(b11 + b12)
c11 = p5 + p4 - p2 + p6
c12 = p1 + p2
c21 = p3 + p4
c22 = p5 + p1 - p3 - p7
";

const WINOGRAD: &str = "\
s1 = a21 + a22; s2 = s1 - a11; s3 = a11 - a21; s4 = a12 - s2
t1 = b12 - b11; t2 = b22 - t1; t3 = b22 - b12; t4 = t2 - b21
p1 = a11*b11; p2 = a12*b21; p3 = s4*b22; p4 = a22*t4; p5 = s1*t1; p6 = s2*t2; p7 = s3*t3
u1 = p1 + p2; u2 = p1 + p6; u3 = u2 + p7; u4 = u2 + p5; u5 = u4 + p3; u6 = u3 - p4; u7 = u3 + p5
";

/// Products of polynomials by evaluation at i and -i, and as a derivative.
const IMAGINARY: &str = "\
p = (a0 + i a1)(b0 + i b1); q = (a0 - i a1)(b0 - i b1); c0 = a0 b0
c1 = (p - q)/(2i); c2 = c0 - (p + q)/2";
const BORDER: &str = "problem: mod:x^2\nc0 = a0 b0; c1 = ((a0 + eps a1)(b0 + eps b1) - c0)/eps";

fn read_files(files: &[(String, Vec<u8>)], reading: &Reading) -> Result<Vec<Claim>, FormatError> {
    let beside = |name: &str| Ok(files.iter().find(|file| file.0 == name).unwrap().1.clone());
    reading.read(&Source { name: &files[0].0, bytes: &files[0].1, beside: &beside })
}

fn try_read(text: &str) -> Result<Claim, FormatError> {
    Ok(Reading::default().read(&Source::new("", text.as_bytes()))?.remove(0))
}

fn read(text: &str) -> Claim {
    try_read(text).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn scheme(claim: &Claim) -> &Scheme {
    let Coefficients::Exact(scheme) = &claim.coefficients else { panic!("{claim:?}") };
    scheme
}

fn proven(claim: &Claim) -> Proven {
    prove(&claim.problem, claim.ring, scheme(claim).clone()).unwrap()
}

/// What is wrong with the claim, if anything.
fn diagnosis(claim: &Claim) -> Option<Diagnosis> {
    let refutation = match &claim.coefficients {
        Coefficients::Exact(scheme) => prove(&claim.problem, claim.ring, scheme.clone()).err(),
        Coefficients::Symbolic(symbolic) => {
            prove_symbolic(&claim.problem, claim.ring, symbolic).err()
        }
        Coefficients::Mixed(_) => Some(Refutation::Wrong(Vec::new())),
        Coefficients::Float(_) => None,
    };
    refutation.map(|refutation| Diagnosis::new(claim, refutation))
}

/// 2x3x4 with Strassen's products in one corner, and the first product scaled by `scale`.
fn rectangular(scale: &str) -> Proven {
    let problem: Problem = "2x3x4".parse().unwrap();
    let placed = |form: &Form, columns: usize| form.reindexed(|at| Some(at / 2 * columns + at % 2));
    let strassen = read(STRASSEN);
    let corner = scheme(&strassen)
        .products
        .iter()
        .map(|[u, v, w]| [placed(u, 3), placed(v, 4), placed(w, 4)]);
    let is_outside = |[_, v, _]: &[Form; 3]| ![0, 1, 4, 5].contains(&v.terms()[0].0);
    let mut whole: Scheme = corner
        .chain(Scheme::schoolbook(&problem).products.into_iter().filter(is_outside))
        .collect();
    let ([u, _, w], scale) = (&mut whole.products[0], scale.parse().unwrap());
    (*u, *w) = (u.scaled(&scale), w.map(|x| x / &scale));
    prove(&problem, Ring::Q, whole).unwrap()
}

/// A `.npy` file.
fn npy(element: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header =
        format!("{{'descr': '{element}', 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}
