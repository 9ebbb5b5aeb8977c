//! Problems as people type them: `matmul:2x3x4`, `poly:3`, `mod:x^4-11`.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use super::modulus::{Modulus, expand};
use super::{Kind, NamedModulus, Problem, ProblemError};
use crate::expr;

/// Each family's name, an example of it, and its meaning.
pub const SYNTAX: [(&str, &str, &str); 8] = [
    ("matmul", "matmul:2x3x4", "matrices; also matmul:3 or 3x3x3"),
    ("poly", "poly:3", "polynomials with that many terms; also poly:3x5"),
    ("int", "int:2", "integers with that many limbs"),
    ("mod", "mod:x^4-11", "polynomials modulo a monic one; also mod:x^3-xi"),
    ("complex", "complex", "complex numbers"),
    ("quaternion", "quaternion", "quaternions"),
    ("octonion", "octonion", "octonions"),
    ("fir", "fir:4,3", "4 outputs of a filter with 3 taps"),
];

impl FromStr for Problem {
    type Err = ProblemError;

    fn from_str(text: &str) -> Result<Self, ProblemError> {
        let text = text.trim();
        let (family, rest) = match text.split_once(':') {
            Some((family, rest)) => (family.trim().to_lowercase(), rest.trim()),
            None if text.starts_with(|c: char| c.is_ascii_digit()) && sizes(text).len() == 3 => {
                ("matmul".to_owned(), text)
            }
            None => (text.to_lowercase(), ""),
        };
        let Some((_, example, meaning)) = SYNTAX.iter().find(|entry| entry.0 == family) else {
            return Err(ProblemError::Unknown { text: text.to_owned(), advice: advice(&family) });
        };
        let malformed = |reason| ProblemError::Malformed { text: text.to_owned(), reason };
        let kind = match (family.as_str(), sizes(rest).as_slice()) {
            ("matmul", &[n]) => Kind::Matmul([n; 3]),
            ("matmul", &[n, m, p]) => Kind::Matmul([n, m, p]),
            ("poly", &[n]) => Kind::Poly([n; 2]),
            ("poly", &[n, m]) => Kind::Poly([n, m]),
            ("int", &[n]) => Kind::Int([n; 2]),
            ("int", &[n, m]) => Kind::Int([n, m]),
            ("fir", &[outputs, taps]) => Kind::Fir { outputs, taps },
            ("mod", _) if !rest.is_empty() => modular(rest).map_err(malformed)?,
            ("complex", _) if rest.is_empty() => Kind::Complex,
            ("quaternion", _) if rest.is_empty() => Kind::Quaternion,
            ("octonion", _) if rest.is_empty() => Kind::Octonion,
            _ => return Err(malformed(format!("write it like {example} ({meaning})"))),
        };
        Self::new(kind)
    }
}

fn modular(text: &str) -> Result<Kind, String> {
    let expr = expr::parse(text).map_err(|error| error.to_string())?;
    match NamedModulus::read(&expr)? {
        Some(modulus) => Ok(Kind::NamedMod(modulus)),
        None => Modulus::new(expand(&expr, None)?).map(Kind::Mod),
    }
}

/// The numbers in a text such as `2x3x4` or `4,3`; none if it holds anything else.
fn sizes(text: &str) -> Vec<usize> {
    let size = |part: &str| {
        let is_number = !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        is_number.then(|| part.parse().unwrap_or(usize::MAX))
    };
    let parts = text.split(['x', 'X', '×', ',']).map(str::trim);
    parts.map(size).collect::<Option<_>>().unwrap_or_default()
}

fn advice(family: &str) -> String {
    let distance = |name: &str| strsim::damerau_levenshtein(name, family);
    match SYNTAX.iter().filter(|entry| distance(entry.0) <= 2).min_by_key(|entry| distance(entry.0))
    {
        Some((name, example, _)) => format!("did you mean `{name}`, as in {example}?"),
        None => format!("try one of {}", SYNTAX.iter().map(|entry| entry.1).format(", ")),
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lengths = |lengths: &[usize; 2]| lengths.iter().dedup().join("x");
        match self.kind() {
            Kind::Matmul([n, m, p]) => write!(f, "matmul:{n}x{m}x{p}"),
            Kind::Poly(terms) => write!(f, "poly:{}", lengths(terms)),
            Kind::Int(limbs) => write!(f, "int:{}", lengths(limbs)),
            Kind::Mod(modulus) => write!(f, "mod:{modulus}"),
            Kind::NamedMod(modulus) => write!(f, "mod:{modulus}"),
            Kind::Complex => f.write_str("complex"),
            Kind::Quaternion => f.write_str("quaternion"),
            Kind::Octonion => f.write_str("octonion"),
            Kind::Fir { outputs, taps } => write!(f, "fir:{outputs},{taps}"),
            Kind::Custom(_) => write!(f, "custom:{}", self.dims().iter().format("x")),
        }
    }
}
