//! What the field's tools say in a file's name and nowhere else.

use itertools::Itertools;

use crate::problem::Kind;
use crate::{Prime, Problem, Ring};

fn words(file: &str) -> Vec<&str> {
    file.split(|c: char| !c.is_ascii_alphanumeric()).collect()
}

fn field(digits: &str) -> Option<Ring> {
    Prime::new(digits.parse().ok()?).ok().map(Ring::Gf)
}

/// The ring in `444-47-mod2.exp`, `4x4x4_m47_Z2.json`, `factorizations_f2.npz` and the like.
pub(super) fn ring(file: &str) -> Option<Ring> {
    let file = file.to_ascii_lowercase().replace("mod_", "mod");
    let words = words(&file);
    // `f2` and `z2` may as well be a second formula, so they count only where they are customary.
    let says_f = matches!(words.last(), Some(&"npz"));
    let says_z = |at: usize| at > 0 && problem(&file).is_some();
    words.iter().enumerate().find_map(|(at, word)| {
        match word.split_at(word.find(|c: char| c.is_ascii_digit()).unwrap_or(word.len())) {
            ("mod" | "gf", digits) => field(digits),
            ("f", digits) if says_f => field(digits),
            ("z" | "zt", "") if says_z(at) => Some(Ring::Z),
            ("z", digits) if says_z(at) => field(digits),
            _ => None,
        }
    })
}

/// The problem in `2x3x4_m20.txt`, `gg-234-rank20.npy` or, by its degrees, `2o2o4_L.sms`.
pub(super) fn problem(file: &str) -> Option<Problem> {
    let numbers = |parts: Vec<&str>| parts.iter().map(|part| part.parse().ok()).collect_array();
    let sizes = |word: &str, gap: char| match numbers(word.split(gap).collect())? {
        [Some(n), Some(m), Some(p)] => Some([n, m, p].map(|size: u16| usize::from(size))),
        _ => None,
    };
    let kind = match words(file).as_slice() {
        ["gg", digits, ..] => Kind::Matmul(sizes(&digits.chars().join("x"), 'x')?),
        words => words.iter().find_map(|word| match sizes(word, 'o') {
            Some([n, m, degree]) if degree == n + m => Some(Kind::Poly([n + 1, m + 1])),
            _ => sizes(word, 'x').map(Kind::Matmul),
        })?,
    };
    Problem::new(kind).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_customary_names_change_the_ring() {
        for (file, expected) in [
            ("444-47-mod2.exp", Some(Ring::GF2)),
            ("4x4x4_47_mod_2_166_L.slp", Some(Ring::GF2)),
            ("4x4x4_m47_Z2.txt", Some(Ring::GF2)),
            ("factorizations_f2.npz", Some(Ring::GF2)),
            ("2x3x4_m20_ZT.json", Some(Ring::Z)),
            ("555-97-mod0.exp", None),
            ("f2.txt", None),
            ("try-z2.txt", None),
        ] {
            assert_eq!(ring(file), expected, "{file}");
        }
    }
}
