//! What a recursive driver needs to know about its scheme.

use dashu_base::{BitTest, Gcd, UnsignedAbs};
use dashu_int::UBig;
use fewmul_core::problem::Kind;
use fewmul_core::{Holds, Proven};
use serde::Serialize;

use super::{EmitError, unsupported};
use crate::Operand;
use crate::listing::{Listing, Operation};

#[derive(Serialize)]
pub struct Driver {
    #[serde(flatten)]
    subject: Subject,
    /// The values of one level: on the side of a, on that of b, and from the products on.
    blocks: [usize; 3],
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Subject {
    Matrices {
        shape: [usize; 3],
    },
    Integers {
        shape: [usize; 2],
        /// With both operands multiplied by this, every division is exact.
        denominator: u32,
        /// The bits by which a signed factor may outgrow a limb, and half those of a product.
        guard_bits: usize,
    },
}

impl Driver {
    pub fn new(proven: &Proven, listing: &Listing) -> Result<Self, EmitError> {
        let subject = match *proven.problem().kind() {
            Kind::Matmul([1, 1, 1]) | Kind::Int([1, 1]) => {
                unsupported("a driver needs a problem that splits its operands")
            }
            Kind::Matmul(shape) => Ok(Subject::Matrices { shape }),
            Kind::Int(_) if matches!(proven.holds(), Holds::Modulo(_)) => unsupported(format!(
                "the scheme holds {}, so it cannot multiply integers",
                proven.holds()
            )),
            Kind::Int(shape) => match integers(shape, listing) {
                Some(subject) => Ok(subject),
                None => unsupported("the driver for integers takes constants of up to 32 bits"),
            },
            _ => unsupported("drivers exist for matmul and int problems only"),
        }?;
        let count = |side| listing.lines.iter().filter(|line| line.operand == side).count();
        Ok(Self { subject, blocks: [Some(Operand::A), Some(Operand::B), None].map(count) })
    }
}

fn integers(shape: [usize; 2], listing: &Listing) -> Option<Subject> {
    let lcm = |x: &UBig, y: &UBig| x / x.gcd(y) * y;
    // By line, a multiple of its denominator, and a bound on it for limbs below 1.
    let mut facts: Vec<(UBig, UBig)> = Vec::new();
    for line in &listing.lines {
        facts.push(match &line.operation {
            Operation::Input(..) => (UBig::ONE, UBig::ONE),
            &Operation::Add(x, y) | &Operation::Sub(x, y) => {
                (lcm(&facts[x].0, &facts[y].0), &facts[x].1 + &facts[y].1)
            }
            &Operation::Mul(x, y) => (&facts[x].0 * &facts[y].0, &facts[x].1 * &facts[y].1),
            Operation::Scale(x, factor) => {
                let numerator = u32::try_from(factor.numerator().unsigned_abs()).ok()?;
                (&facts[*x].0 * factor.denominator(), &facts[*x].1 * numerator)
            }
            &Operation::Zero(x) | &Operation::Neg(x) | &Operation::Named(x) => facts[x].clone(),
        });
    }
    let denominator = facts.iter().fold(UBig::ONE, |common, fact| lcm(&common, &fact.0));
    let largest = facts.iter().map(|fact| &fact.1).max()? * &denominator;
    let denominator = denominator.try_into().ok()?;
    Some(Subject::Integers { shape, denominator, guard_bits: largest.bit_len() + 1 })
}
