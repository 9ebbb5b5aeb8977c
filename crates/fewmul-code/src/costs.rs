//! What operations cost, and how many of each a program has.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;

use fewmul_core::Proven;
use fewmul_core::formats::text::counted;
use fewmul_core::program::{Linear, Program};
use serde::{Deserialize, Serialize};

use crate::listing::{Listing, Operation};

/// The dearest that an operation may be, so that no total overflows.
const PRICE_LIMIT: f64 = 1e15;

/// One of the two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Operand {
    /// The left one.
    A,
    /// The right one.
    B,
}

/// The price of each kind of operation, in any one unit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Costs {
    /// A product of two values.
    pub mul: f64,
    /// An addition or a subtraction.
    pub add: f64,
    /// A multiplication by a constant.
    #[serde(rename = "const")]
    pub constant: f64,
    /// An operand that is known beforehand, so that all work on it alone is free.
    pub fixed: Option<Operand>,
}

/// Why a text gives no costs.
#[derive(Debug, thiserror::Error)]
pub enum CostError {
    /// A part is not a known key with a value.
    #[error("cannot read the cost `{0}`; write costs like mul=10,add=1,const=2")]
    Malformed(String),
    /// A key comes twice.
    #[error("the price of `{0}` is given twice")]
    Repeated(String),
    /// A price is negative, too large or no number.
    #[error("a price must be a number from 0 to {PRICE_LIMIT:e}, not `{0}`")]
    Price(String),
    /// The operand is neither a nor b.
    #[error("the fixed operand is a or b, not `{0}`")]
    Operand(String),
}

/// The operations of a program. Those on a fixed operand alone count only as `precomputed`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// Products of two values.
    pub products: usize,
    /// Additions and subtractions.
    pub additions: usize,
    /// Multiplications by a constant, named or not.
    pub scalings: usize,
    /// Changes of sign that no subtraction absorbs. They have no price.
    pub negations: usize,
    /// The longest chain of operations in which each needs the one before.
    pub depth: usize,
    /// Additions and scalings on the fixed operand.
    pub precomputed: usize,
}

impl Operand {
    /// 0 for a, and 1 for b.
    pub fn mode(self) -> usize {
        self as usize
    }

    /// The operand whose side of the scheme's program is precomputed.
    pub fn fixed_in(proven: &Proven) -> Option<Self> {
        let sides = proven.program()?.sides();
        [Self::A, Self::B].into_iter().find(|operand| sides[operand.mode()].precomputed)
    }
}

impl FromStr for Operand {
    type Err = CostError;

    fn from_str(text: &str) -> Result<Self, CostError> {
        match text.trim() {
            "a" | "A" => Ok(Self::A),
            "b" | "B" => Ok(Self::B),
            _ => Err(CostError::Operand(text.to_owned())),
        }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["a", "b"][self.mode()])
    }
}

impl Default for Costs {
    fn default() -> Self {
        Self { mul: 1.0, add: 1.0, constant: 1.0, fixed: None }
    }
}

/// Reads `mul=M,add=A,const=C`. A price that is left out is 1.
impl FromStr for Costs {
    type Err = CostError;

    fn from_str(text: &str) -> Result<Self, CostError> {
        let (mut costs, mut given) = (Self::default(), HashSet::new());
        for part in text.split(',') {
            let malformed = || CostError::Malformed(part.to_owned());
            let (key, value) = part.split_once('=').ok_or_else(malformed)?;
            let price = match key.trim() {
                "mul" => &mut costs.mul,
                "add" => &mut costs.add,
                "const" => &mut costs.constant,
                _ => return Err(malformed()),
            };
            if !given.insert(key.trim()) {
                return Err(CostError::Repeated(key.trim().to_owned()));
            }
            let parsed = value.trim().parse().ok().filter(|x| (0.0..=PRICE_LIMIT).contains(x));
            // Ratios to -0 would be negative.
            *price = parsed.map(f64::abs).ok_or_else(|| CostError::Price(value.to_owned()))?;
        }
        Ok(costs)
    }
}

impl fmt::Display for Costs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "mul={},add={},const={}", self.mul, self.add, self.constant)
    }
}

impl Costs {
    /// The price of all these operations.
    pub fn total(&self, counts: &Counts) -> f64 {
        self.mul * counts.products as f64
            + self.add * counts.additions as f64
            + self.constant * counts.scalings as f64
    }

    /// Whether the program of `first` is strictly better than that of `second`: cheaper, or as
    /// cheap with fewer operations.
    pub fn prefers(&self, first: &Proven, second: &Proven) -> bool {
        let key = |proven: &Proven| {
            let counts = Counts::of(proven, self.fixed);
            let Counts { products, additions, scalings, negations, depth, precomputed } = counts;
            (self.total(&counts), products, additions, scalings, precomputed, negations, depth)
        };
        key(first) < key(second)
    }

    /// The program, with the side of the fixed operand marked as precomputed.
    pub(crate) fn marked(&self, mut program: Program) -> Program {
        program.a.precomputed = self.fixed == Some(Operand::A);
        program.b.precomputed = self.fixed == Some(Operand::B);
        program
    }

    /// What orders two programs for the same linear map.
    pub(crate) fn of_side(&self, side: &Linear) -> (f64, usize, usize) {
        let (additions, scalings) = (side.additions(), side.scalings());
        (self.total(&Counts { additions, scalings, ..Counts::default() }), additions, scalings)
    }
}

impl Counts {
    /// The counts of the scheme's program, or without one, of its rows summed one by one.
    pub fn of(proven: &Proven, fixed: Option<Operand>) -> Self {
        Self::of_listing(&Listing::new(proven), fixed)
    }

    /// The counts of the direct formula for the same problem and rings, with each constant done
    /// the cheaper way.
    pub fn schoolbook(proven: &Proven, costs: &Costs) -> Self {
        Self::of_listing(&Listing::direct(proven.problem(), proven.holds().field(), costs), None)
    }

    fn of_listing(listing: &Listing, fixed: Option<Operand>) -> Self {
        let (mut counts, mut depths) = (Self::default(), Vec::new());
        for line in &listing.lines {
            let is_free = fixed.is_some() && line.operand == fixed;
            let counter = match line.operation {
                Operation::Input(..) | Operation::Zero(_) => None,
                Operation::Neg(_) if is_free => None,
                _ if is_free => Some(&mut counts.precomputed),
                Operation::Mul(..) => Some(&mut counts.products),
                Operation::Add(..) | Operation::Sub(..) => Some(&mut counts.additions),
                Operation::Scale(..) | Operation::Named(_) => Some(&mut counts.scalings),
                Operation::Neg(_) => Some(&mut counts.negations),
            };
            let is_timed = counter.map(|counter| *counter += 1).is_some() && !is_free;
            let before = line.operation.operands().map(|at| depths[at]).max().unwrap_or(0);
            depths.push(before + usize::from(is_timed));
        }
        Self { depth: depths.into_iter().max().unwrap_or(0), ..counts }
    }
}

/// As in `7 products, 15 additions, 0 constants, depth 7`.
impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, ", counted(self.products, "product"))?;
        write!(f, "{}, ", counted(self.additions, "addition"))?;
        write!(f, "{}, ", counted(self.scalings, "constant"))?;
        if self.negations > 0 {
            write!(f, "{}, ", counted(self.negations, "negation"))?;
        }
        write!(f, "depth {}", self.depth)?;
        if self.precomputed > 0 {
            write!(f, ", after {} beforehand", counted(self.precomputed, "operation"))?;
        }
        Ok(())
    }
}
