//! Source code for a proven scheme. Each language has a template, and a syntax for expressions.

mod circuit;
mod driver;
mod function;
mod names;
mod syntax;

use std::fmt;
use std::str::FromStr;

use dashu_base::UnsignedAbs;
use fewmul_core::formats::text;
use fewmul_core::problem::Kind;
use fewmul_core::{Holds, Problem, Proven};
use minijinja::{Environment, UndefinedBehavior, Value, context};

use crate::listing::{Listing, Operation};
use crate::{Accuracy, Costs, Counts, Operand, signs};
use circuit::Circuit;
use driver::Driver;
use function::Function;
use names::Names;
use syntax::Syntax;

/// The modulus of emitted tests, where the scheme does not fix one.
const TEST_PRIME: u64 = (1 << 61) - 1;
/// Lists longer than this many characters are broken into lines.
const LIST_WIDTH: usize = 80;

const TEMPLATES: [(&str, &str); 14] = [
    ("rust", include_str!("templates/rust.jinja")),
    ("rust-checks", include_str!("templates/rust-checks.jinja")),
    ("rust-matrices", include_str!("templates/rust-matrices.jinja")),
    ("rust-integers", include_str!("templates/rust-integers.jinja")),
    ("c", include_str!("templates/c.jinja")),
    ("c-checks", include_str!("templates/c-checks.jinja")),
    ("c-matrices", include_str!("templates/c-matrices.jinja")),
    ("c-integers", include_str!("templates/c-integers.jinja")),
    ("python", include_str!("templates/python.jinja")),
    ("python-checks", include_str!("templates/python-checks.jinja")),
    ("python-matrices", include_str!("templates/python-matrices.jinja")),
    ("python-integers", include_str!("templates/python-integers.jinja")),
    ("latex", include_str!("templates/latex.jinja")),
    ("qasm", include_str!("templates/qasm.jinja")),
];

/// What to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Rust, generic over the element type.
    Rust,
    /// C99, with the element type and its operations as macros.
    C,
    /// Python.
    Python,
    /// Formulas for amsmath.
    Latex,
    /// A reversible circuit over GF(2), in OpenQASM 2.
    Qasm,
}

/// What comes with the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extras {
    /// A test against the direct formula.
    pub test: bool,
    /// A benchmark against schoolbook.
    pub benchmark: bool,
    /// A recursive driver for matrices or integers of any size.
    pub driver: bool,
}

/// Why no code was written.
#[derive(Debug, thiserror::Error)]
pub enum EmitError {
    /// No language has this name.
    #[error("unknown language `{0}`; use rust, c, python, latex or qasm")]
    UnknownLanguage(String),
    /// The language cannot hold this scheme, or these extras.
    #[error("{0}")]
    Unsupported(String),
}

fn unsupported<T>(reason: impl Into<String>) -> Result<T, EmitError> {
    Err(EmitError::Unsupported(reason.into()))
}

impl Language {
    /// Every language.
    pub const ALL: [Self; 5] = [Self::Rust, Self::C, Self::Python, Self::Latex, Self::Qasm];
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Language {
    type Err = EmitError;

    fn from_str(name: &str) -> Result<Self, EmitError> {
        let mut all = Self::ALL.into_iter();
        all.find(|language| language.to_string().eq_ignore_ascii_case(name))
            .ok_or_else(|| EmitError::UnknownLanguage(name.to_owned()))
    }
}

/// The source of the scheme's program, or without one, of its rows summed one by one.
pub fn emit(proven: &Proven, language: Language, extras: Extras) -> Result<String, EmitError> {
    let syntax = match language {
        Language::Latex | Language::Qasm if extras != Extras::default() => {
            return unsupported("tests, benchmarks and drivers come with rust, c and python only");
        }
        Language::Qasm => {
            let circuit = Circuit::new(proven)?;
            let names = Names::new(proven.problem()).entries;
            let about = context! { title => title(proven), layout => layout(proven.problem()) };
            return Ok(render(language, context! { circuit, names, ..about }));
        }
        Language::Rust => Syntax::Rust,
        Language::C => Syntax::C,
        Language::Python => Syntax::Python,
        Language::Latex => Syntax::Latex,
    };
    let Some(proven) = &signs::settled(proven, &crate::program_of(proven)) else {
        return unsupported("the program is too large to be checked");
    };
    let problem = proven.problem();
    let (listing, names) = (Listing::new(proven), Names::new(problem));
    let direct = (extras.test || extras.benchmark)
        .then(|| Listing::direct(problem, proven.holds().field(), &Costs::default()));
    if matches!(language, Language::Rust | Language::C) {
        [&listing].into_iter().chain(&direct).try_for_each(check_constants)?;
    }

    let whole = |listing, syntax| Function::whole(listing, &names, syntax);
    let fixed = Operand::fixed_in(proven);
    let halves = fixed.and_then(|fixed| Function::halves(&listing, &names, syntax, fixed));
    let (prepare, prepared) = halves.unzip();
    let prime = if let Holds::Modulo(prime) = proven.holds() { Some(prime.get()) } else { None };
    let functions = context! {
        multiply => whole(&listing, syntax),
        schoolbook => direct.as_ref().map(|direct| whole(direct, syntax)),
        on_blocks => (extras.driver && syntax == Syntax::C).then(|| whole(&listing, Syntax::CBlocks)),
        prepare,
        prepared,
    };
    let context = context! {
        header => header(proven, fixed),
        sizes => names.entries.each_ref().map(Vec::len),
        fixed,
        prime,
        test_prime => prime.unwrap_or(TEST_PRIME),
        constant => names.constant,
        is_snake_case => names.is_snake_case(),
        test => extras.test,
        benchmark => extras.benchmark,
        driver => extras.driver.then(|| Driver::new(proven, &listing)).transpose()?,
        ..functions
    };
    Ok(render(language, context))
}

/// The scheme's program as formulas that `verify` reads back.
pub fn formulas(proven: &Proven) -> String {
    text::framed(proven.problem(), proven.ring(), |names| {
        let names = Names::verbatim(proven.problem(), names);
        Function::whole(&Listing::unreduced(proven), &names, Syntax::Text).lines()
    })
}

fn render(language: Language, context: Value) -> String {
    let mut environment = Environment::new();
    environment.set_trim_blocks(true);
    environment.set_lstrip_blocks(true);
    environment.set_keep_trailing_newline(true);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("listed", listed);
    environment.set_loader(|name| {
        Ok(TEMPLATES.iter().find(|entry| entry.0 == name).map(|entry| entry.1.to_owned()))
    });
    let template = environment.get_template(&language.to_string());
    template.and_then(|template| template.render(context)).expect("the templates are valid")
}

/// A list in square brackets, inside a function. What is absent is `_`.
fn listed(items: Vec<Option<String>>) -> String {
    let mut lines = vec![String::new()];
    for item in items.iter().map(|item| item.as_deref().unwrap_or("_")) {
        match lines.last_mut() {
            Some(line) if line.is_empty() => *line += item,
            Some(line) if line.len() + item.len() < LIST_WIDTH => *line += &format!(", {item}"),
            _ => lines.push(item.to_owned()),
        }
    }
    match &lines[..] {
        [line] => format!("[{line}]"),
        _ => format!("[\n        {},\n    ]", lines.join(",\n        ")),
    }
}

fn check_constants(listing: &Listing) -> Result<(), EmitError> {
    for line in &listing.lines {
        if let Operation::Scale(_, factor) = &line.operation
            && u64::try_from(factor.numerator().unsigned_abs().max(factor.denominator().clone()))
                .is_err()
        {
            return unsupported(
                "a constant has more than 64 bits, the limit for rust and c; name it in the \
                 modulus, as in mod:x^3-xi, or use python",
            );
        }
    }
    Ok(())
}

/// The problem and the rank, in characters that can end no comment or string.
fn title(proven: &Proven) -> String {
    let is_harmless = |c: &char| c.is_alphanumeric() || ":^+-*/_,".contains(*c);
    let problem: String = proven.problem().to_string().chars().filter(is_harmless).collect();
    format!("{problem} with {}, proven by fewmul", text::counted(proven.rank(), "multiplication"))
}

/// What the code is, what it costs, and where it holds.
fn header(proven: &Proven, fixed: Option<Operand>) -> Vec<String> {
    let problem = proven.problem();
    let schoolbook = Counts::schoolbook(proven, &Costs::default());
    let mut lines = vec![format!("{}.", title(proven)), String::new()];
    lines.extend(layout(problem));
    lines.push(format!("It holds {}, even if products do not commute.", proven.holds()));
    lines.push(format!("This code:  {}.", Counts::of(proven, fixed)));
    lines.push(format!("Schoolbook: {schoolbook}."));
    lines.extend(Accuracy::measure(proven).map(|errors| format!("Rounding error: {errors}.")));
    lines
}

/// What the entries mean.
fn layout(problem: &Problem) -> Option<String> {
    Some(match problem.kind() {
        Kind::Matmul([n, m, p]) => {
            format!("a is {n}x{m}, b is {m}x{p}, and matrices go row by row.")
        }
        Kind::Poly(_) | Kind::Mod(_) | Kind::NamedMod(_) => "The constant term comes first.".into(),
        Kind::Int(_) => "The lowest limb comes first, and carries are left to the caller.".into(),
        Kind::Complex | Kind::Quaternion | Kind::Octonion => "The real part comes first.".into(),
        Kind::Fir { .. } => "c[i] is the sum of a[i + j] * b[j].".into(),
        Kind::Custom(_) => return None,
    })
}
