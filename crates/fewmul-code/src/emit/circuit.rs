//! Reversible circuits over GF(2): one Toffoli gate per product, and no spare qubits.
//!
//! CNOT gates change the basis of each register until the product's three forms are single qubits.
//! The next product goes on from that basis, and only the end restores the first one.

use fewmul_core::problem::Kind;
use fewmul_core::{Form, Proven, Rational, Ring, Scheme, prove};
use fewmul_driver::{Rng, Seed};
use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use serde::Serialize;

use super::{EmitError, unsupported};

/// The most products: the time to lay a circuit out grows with the square of their number.
const RANK_LIMIT: usize = 2500;
/// Layouts tried, as this number over the square of the rank, and at most.
const LAYOUT_WORK: usize = 500_000;
const LAYOUT_LIMIT: usize = 500;

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Gate {
    Cnot { register: usize, control: usize, target: usize },
    Toffoli { qubits: [usize; 3] },
}

#[derive(Serialize)]
pub struct Circuit {
    gates: Vec<Gate>,
    toffolis: usize,
}

impl Circuit {
    /// A circuit that adds the result to the third register, proven by running it on forms.
    pub fn new(proven: &Proven) -> Result<Self, EmitError> {
        let problem = proven.problem();
        if matches!(problem.kind(), Kind::NamedMod(_)) {
            return unsupported(
                "a circuit needs a value for the named constant: put it in the modulus",
            );
        }
        if proven.rank() > RANK_LIMIT {
            return unsupported(format!("a circuit may have up to {RANK_LIMIT} products"));
        }
        let binary = proven.scheme().tidied(Ring::GF2);
        let Some(binary) = binary.and_then(|scheme| prove(problem, Ring::GF2, scheme).ok()) else {
            return unsupported(format!(
                "circuits compute modulo 2, and this scheme holds {}; find one with --ring gf2",
                proven.holds()
            ));
        };
        let (rng, toffolis) = (&mut Seed(0).rng(), binary.rank());
        let tries = (LAYOUT_WORK / toffolis.pow(2).max(1)).clamp(1, LAYOUT_LIMIT);
        let layouts = (0..tries).map(|_| lay_out(binary.scheme(), problem.dims(), rng));
        let gates = layouts.min_by_key(Vec::len).unwrap_or_default();
        let computed = run(&gates, problem.dims()).map(|scheme| prove(problem, Ring::GF2, scheme));
        assert!(matches!(computed, Some(Ok(_))), "a circuit computes its scheme");
        Ok(Self { gates, toffolis })
    }
}

/// The forms of one register in its present basis: those of the products, then its own entries.
struct Register {
    number: usize,
    forms: Vec<Vec<usize>>,
}

impl Register {
    /// Changes the basis so that forms with the qubit `pivot` gain or lose the qubit `other`.
    fn shear(&mut self, pivot: usize, other: usize, gates: &mut Vec<Gate>) {
        for form in self.forms.iter_mut().filter(|form| form.contains(&pivot)) {
            match form.iter().position(|&qubit| qubit == other) {
                Some(at) => _ = form.swap_remove(at),
                None => form.push(other),
            }
        }
        // A factor is gathered on its pivot, and a product is spread from its pivot.
        let (control, target) = if self.number == 2 { (pivot, other) } else { (other, pivot) };
        gates.push(Gate::Cnot { register: self.number, control, target });
    }

    /// Makes a form the single qubit `pivot`, which it must have.
    fn isolate(&mut self, form: usize, pivot: usize, gates: &mut Vec<Gate>) {
        for other in self.forms[form].clone().into_iter().filter(|&other| other != pivot) {
            self.shear(pivot, other, gates);
        }
    }

    /// Returns to the first basis by Gaussian elimination. Only the entries' forms may be left.
    fn restore(&mut self, gates: &mut Vec<Gate>) {
        let mut open = (0..self.forms.len()).collect_vec();
        while let Some(at) = open.iter().position_min_by_key(|&&entry| self.forms[entry].len()) {
            let entry = open.swap_remove(at);
            if !self.forms[entry].contains(&entry) {
                let pivot = self.forms[entry].iter().find(|qubit| open.contains(qubit));
                self.shear(*pivot.expect("the entries are independent"), entry, gates);
            }
            self.isolate(entry, entry, gates);
        }
    }
}

/// Takes the products nearest first, with ties and pivots chosen at random.
fn lay_out(scheme: &Scheme, dims: [usize; 3], rng: &mut Rng) -> Vec<Gate> {
    let mut products = scheme.products.iter().collect_vec();
    products.shuffle(rng);
    let mut registers = [0, 1, 2].map(|number| {
        let forms = products.iter().map(|p| p[number].terms().iter().map(|term| term.0).collect());
        Register { number, forms: forms.chain((0..dims[number]).map(|at| vec![at])).collect() }
    });
    let mut gates = Vec::new();
    for left in (1..=products.len()).rev() {
        let weight = |at: &usize| registers.iter().map(|r| r.forms[*at].len()).sum::<usize>();
        let next = (0..left).min_by_key(weight).unwrap_or(0);
        let qubits = registers.each_mut().map(|register| {
            let pivot = *register.forms[next].choose(rng).expect("tidy products have no zero form");
            register.isolate(next, pivot, &mut gates);
            register.forms.remove(next);
            pivot
        });
        gates.push(Gate::Toffoli { qubits });
    }
    registers.iter_mut().for_each(|register| register.restore(&mut gates));
    gates
}

/// The scheme that the gates compute, if they leave every register in its first basis.
fn run(gates: &[Gate], dims: [usize; 3]) -> Option<Scheme> {
    // For a and b, the form that each qubit holds; for c, the outputs that flipping it flips.
    let start = dims.map(|len| (0..len).map(Form::unit).collect_vec());
    let (mut forms, mut products) = (start.clone(), Vec::new());
    for &gate in gates {
        match gate {
            Gate::Toffoli { qubits } => {
                products.push([0, 1, 2].map(|r| forms[r][qubits[r]].clone()))
            }
            Gate::Cnot { register, control, target } => {
                let (from, to) = if register == 2 { (target, control) } else { (control, target) };
                let sum = forms[register][to].plus_scaled(&Rational::ONE, &forms[register][from]);
                forms[register][to] = sum.in_ring(Ring::GF2)?;
            }
        }
    }
    (forms == start).then_some(Scheme { products })
}
