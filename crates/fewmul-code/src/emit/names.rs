//! The user's names, made safe for every language at once.

use std::collections::HashSet;

use fewmul_core::Problem;
use fewmul_core::problem::Kind;
use itertools::Itertools;

/// Keywords and well-known macros of Rust, C and Python, and what emitted functions use.
const RESERVED: &str = "\
    a abstract alignas alignof and as asm assert async auto await b become bool box break c case \
    char class complex const constexpr continue crate def default del do double dyn elif else enum \
    Err errno except extern False false final finally float fn for from gen global goto I if impl \
    import in inline int is lambda let linux long loop macro match mod move mut None nonlocal not \
    nullptr Ok or override pass prepared priv pub raise ref register Residue restrict return Self \
    self short signed sizeof Some static static_assert stderr stdin stdout struct super switch T \
    thread_local trait True true try type typedef typeof union unix unsafe unsigned unsized use \
    virtual void volatile where while with work yield i386 L_tmpnam P_tmpdir residue";

/// The Greek alphabet, in Unicode's order.
pub const GREEK: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa",
    "lambda", "mu", "nu", "xi", "o", "pi", "rho", "varsigma", "sigma", "tau", "upsilon", "phi",
    "chi", "psi", "omega",
];

#[derive(Clone)]
pub struct Names {
    /// The entries of a, of b and of the result.
    pub entries: [Vec<String>; 3],
    /// The named constant. The function that multiplies by it has `mul_` in front.
    pub constant: Option<String>,
    taken: HashSet<String>,
}

impl Names {
    pub fn new(problem: &Problem) -> Self {
        let (mut entries, constant) = (problem.names(), constant_of(problem));
        if let Kind::NamedMod(modulus) = problem.kind() {
            entries[2] = (0..modulus.degree()).map(|power| format!("c{power}")).collect();
        }
        let mut names = Self { entries: Default::default(), constant, taken: HashSet::new() };
        // Names that need no change get first pick.
        let is_safe = |name: &String| safe(name) == *name;
        names.taken.extend(entries.iter().flatten().filter(|name| is_safe(name)).cloned());
        names.entries = entries.map(|entries| {
            let made_safe = |name| if is_safe(&name) { name } else { names.fresh(&safe(&name)) };
            entries.into_iter().map(made_safe).collect()
        });
        names
    }

    /// These very names, for formulas in which `s_1` and `s1` are one variable.
    pub fn verbatim(problem: &Problem, entries: &[Vec<String>; 3]) -> Self {
        let constant = constant_of(problem);
        let names = entries.iter().flatten().chain(&constant);
        let taken = names.map(|name| plain(name).replace('_', "")).collect();
        Self { entries: entries.clone(), constant: None, taken }
    }

    /// `wish`, or if that is taken, `wish` with a number.
    pub fn fresh(&mut self, wish: &str) -> String {
        let numbered = (2..).map(|number| format!("{}_{number}", wish.trim_end_matches('_')));
        let mut candidates = [wish.to_owned()].into_iter().chain(numbered);
        candidates.find(|name| self.taken.insert(name.clone())).expect("some name is free")
    }

    pub fn is_snake_case(&self) -> bool {
        let mut all = self.entries.iter().flatten().chain(&self.constant);
        !all.any(|name| name.contains(|c: char| c.is_ascii_uppercase()))
    }
}

fn constant_of(problem: &Problem) -> Option<String> {
    let Kind::NamedMod(modulus) = problem.kind() else { return None };
    Some(plain(modulus.name()))
}

/// ASCII letters and digits, with single underscores between them.
fn plain(name: &str) -> String {
    let spell = |c: char| match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' => c.to_string(),
        'α'..='ω' => GREEK[c as usize - 'α' as usize].to_owned(),
        '₀'..='₉' => (c as u32 - '₀' as u32).to_string(),
        '\'' | '′' => "_prime_".to_owned(),
        _ => "_".to_owned(),
    };
    let spelled: String = name.chars().map(spell).collect();
    let joined = spelled.split('_').filter(|part| !part.is_empty()).join("_");
    if joined.starts_with(|c: char| c.is_ascii_alphabetic()) {
        joined
    } else {
        format!("v{joined}")
    }
}

fn safe(name: &str) -> String {
    let name = plain(name);
    let letters = name.chars().filter(char::is_ascii_alphabetic);
    let is_like_a_macro = letters.clone().count() > 2 && letters.take(3).all(|c| c.is_uppercase());
    let is_reserved = RESERVED.split(' ').contains(name.as_str()) || name.ends_with("_t");
    let is_like_a_helper = name.starts_with("fm_") || name.starts_with("residue_");
    if is_reserved || is_like_a_macro || is_like_a_helper { name + "_" } else { name }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_hide_no_helper_of_the_emitted_code() {
        assert_eq!(["residue_mul", "fm_draw"].map(super::safe), ["residue_mul_", "fm_draw_"]);
    }
}
