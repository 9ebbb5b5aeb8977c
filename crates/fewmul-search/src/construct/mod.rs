//! Schemes built from smaller schemes. None is stored here: the smallest come from evaluation at
//! points, from formulas for matrices, or from searches whose results are in the [`Library`].

mod checkerboard;
mod hopcroft_kerr;
mod matrices;
mod moduli;
mod octonions;
mod places;
mod polynomials;
mod tower;

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use fewmul_core::problem::{Kind, Modulus};
use fewmul_core::{Form, Problem, Ring, Scheme, linear, records};

/// The most terms for interpolation with fractions, which grow quickly, and for towers of fields.
const SHORT: usize = 24;
/// The most entries of a product of polynomials that is worth a search of its own.
const SEARCHED_ENTRIES: usize = 8;

/// The best schemes that searches have found, by the name of their problem.
pub type Library = BTreeMap<String, Scheme>;

/// A scheme, not yet proven, and how it was made.
#[derive(Clone, Debug)]
pub struct Built {
    pub scheme: Scheme,
    pub origin: String,
}

/// The scheme of the lowest rank that can be built from what is in `library`.
pub fn best(problem: &Problem, ring: Ring, library: &Library) -> Built {
    let build = |ring, library| Rc::unwrap_or_clone(Builder::new(ring, library).best(problem));
    let direct = build(ring, library);
    let is_short = problem.dims().into_iter().min() <= Some(SHORT);
    if !matches!(ring, Ring::Gf(_)) || problem.matrix_shape().is_some() || !is_short {
        return direct;
    }
    // Made over Q and then reduced, the same rank comes with far smaller factors.
    let rational = build(Ring::Q, &Library::new());
    match rational.scheme.tidied(ring) {
        Some(scheme) if scheme.rank() <= direct.scheme.rank() => rational,
        _ => direct,
    }
}

/// A formula's scheme that [`best`] leaves out, for a run that ends before a search beats it.
pub fn fallback(problem: &Problem) -> Option<Built> {
    matrices::fallback(problem.matrix_shape()?)
}

/// The smaller problems whose schemes would help to bring `problem` down to the rank `goal`.
pub fn parts(problem: &Problem, ring: Ring, goal: usize) -> Vec<Problem> {
    if let Some(shape) = problem.matrix_shape() {
        return matrices::parts(shape, ring, goal)
            .into_iter()
            .map(|part| known(Kind::Matmul(part)))
            .collect();
    }
    let library = Library::new();
    let mut builder = Builder::new(ring, &library);
    builder.best(problem);
    builder.improvable.into_iter().filter(|part| part != problem).collect()
}

/// The problem that is a little smaller, and from whose schemes a search over Z should start.
/// Where fractions give either a lower rank, descents end in families with no integer scheme.
pub fn narrower(problem: &Problem) -> Option<Problem> {
    let narrower = known(Kind::Matmul(matrices::narrower(problem.matrix_shape()?)?));
    let gains = |problem| records::is_lower_than_over_z(problem, Ring::Q);
    (!gains(problem) && !gains(&narrower)).then_some(narrower)
}

/// A scheme for `problem` made from the library's for the [`narrower`] one.
pub fn extended(problem: &Problem, library: &Library) -> Option<Scheme> {
    matrices::extended(problem.matrix_shape()?, library)
}

struct Builder<'a> {
    ring: Ring,
    library: &'a Library,
    built: HashMap<String, Rc<Built>>,
    /// The small problems that were needed and deserve a search of their own.
    improvable: Vec<Problem>,
}

impl<'a> Builder<'a> {
    fn new(ring: Ring, library: &'a Library) -> Self {
        let ring = ring.exact();
        Self { ring, library, built: HashMap::new(), improvable: Vec::new() }
    }

    fn best(&mut self, problem: &Problem) -> Rc<Built> {
        let name = problem.to_string();
        if let Some(built) = self.built.get(&name) {
            return built.clone();
        }
        let found = self.library.get(&name).map(|scheme| Built::new(scheme.clone(), "search"));
        let candidates = found.into_iter().chain(self.constructions(problem));
        let tidy = |built: Built| Some(Built { scheme: built.scheme.tidied(self.ring)?, ..built });
        // Among equal ranks the first wins, and the constructions come simplest first.
        let best = candidates.filter_map(tidy).min_by_key(|built| built.scheme.rank());
        let best = best.filter(|built| built.scheme.rank() < problem.schoolbook_rank());
        let best =
            Rc::new(best.unwrap_or_else(|| Built::new(Scheme::schoolbook(problem), "schoolbook")));

        if self.needs_search(problem, best.scheme.rank()) {
            self.improvable.push(problem.clone());
        }
        self.built.insert(name, best.clone());
        best
    }

    /// Whether a part that has been built with `rank` products deserves a search of its own.
    fn needs_search(&self, part: &Problem, rank: usize) -> bool {
        let record = |part: &Problem| records::best_known(part, self.ring).map(|known| known.rank);
        let beats = |rank: usize| record(part).is_some_and(|known| known < rank);
        match part.kind() {
            _ if part.dims()[0] > SEARCHED_ENTRIES => false,
            Kind::Poly(_) => beats(rank),
            // A long product has many moduli of each degree, and one whole product serves them all.
            Kind::Mod(modulus) => {
                let whole = record(&known(Kind::Poly([modulus.degree(); 2])));
                beats(whole.map_or(rank, |whole| whole.min(rank)))
            }
            Kind::Quaternion => true,
            _ => false,
        }
    }

    fn constructions(&mut self, problem: &Problem) -> Vec<Built> {
        match problem.kind() {
            &Kind::Matmul(shape) => vec![matrices::build(shape, self.library)],
            &Kind::Poly(lengths) if lengths.contains(&1) => Vec::new(),
            &Kind::Poly(lengths) => match places::interpolated(self, problem) {
                Some(lowest) if lowest.scheme.rank() == problem.dims()[2] => vec![lowest],
                other => polynomials::in_blocks(self, lengths).into_iter().chain(other).collect(),
            },
            Kind::NamedMod(modulus) => vec![Built::clone(&self.polynomial([modulus.degree(); 2]))],
            &Kind::Int(lengths) => vec![Built::clone(&self.polynomial(lengths))],
            &Kind::Fir { outputs, taps } => {
                let product = self.polynomial([outputs, taps]);
                let products = product.scheme.products.iter().cloned();
                let scheme = products.map(|[u, v, w]| [w, v, u]).collect();
                vec![Built::new(
                    scheme,
                    format!("transposing a product of polynomials ({})", product.origin),
                )]
            }
            Kind::Complex => {
                vec![Built::clone(&self.modular(Form::from_dense([1, 0, 1].map(Into::into))))]
            }
            Kind::Mod(modulus) => moduli::constructions(self, problem, modulus),
            Kind::Octonion => octonions::doubled(self, problem).into_iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether polynomials of these lengths are taken apart by places. That gives a dense scheme,
    /// so a much longer operand is first cut into blocks.
    fn interpolates(&self, [first, second]: [usize; 2]) -> bool {
        let (shorter, longer) = (first.min(second), first.max(second));
        longer <= SHORT || matches!(self.ring, Ring::Gf(_)) && longer <= 2 * shorter
    }

    /// The best product of polynomials with these numbers of terms.
    fn polynomial(&mut self, lengths: [usize; 2]) -> Rc<Built> {
        self.best(&known(Kind::Poly(lengths)))
    }

    /// The best product modulo a small monic polynomial.
    fn modular(&mut self, modulus: Form) -> Rc<Built> {
        self.best(&known(Kind::Mod(Modulus::new(modulus).expect("the modulus is small and monic"))))
    }

    /// The products of `inner` on the operands' images, whose coordinates are these forms.
    fn on_images(inner: &Scheme, images: [&[Form]; 2]) -> Vec<[Form; 2]> {
        let products = inner.products.iter();
        products.map(|product| [0, 1].map(|mode| product[mode].substituted(images[mode]))).collect()
    }

    /// Completes products of the operands with the weights that give the outputs.
    fn solved(&self, problem: &Problem, products: Vec<[Form; 2]>, origin: String) -> Option<Built> {
        let scheme = products.into_iter().map(|[u, v]| [u, v, Form::default()]).collect();
        Some(Built::new(linear::solve_outputs(problem, self.ring, &scheme)?, origin))
    }
}

impl Built {
    fn new(scheme: Scheme, origin: impl Into<String>) -> Self {
        Self { scheme, origin: origin.into() }
    }
}

/// A part of a problem, which is within the limits because the whole is.
fn known(kind: Kind) -> Problem {
    Problem::new(kind).expect("a part is no larger than the whole")
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;
    use crate::textbook;

    fn proven_rank(name: &str, ring: &str) -> usize {
        let (problem, ring) = (name.parse().unwrap(), ring.parse().unwrap());
        let built = best(&problem, ring, &Library::new());
        textbook::prove(&problem, ring, &built.scheme)
            .unwrap_or_else(|| panic!("{name} over {ring}: {}", built.origin))
            .rank()
    }

    #[test]
    fn every_construction_is_exact() {
        let families = [
            "poly:N",
            "poly:3xN",
            "fir:N,4",
            "mod:x^N",
            "mod:x^N-1",
            "mod:x^N+x+1",
            "mod:(x^2)^N+2*x^2-1",
            "mod:(x-1)^N*(x^2+1)",
        ];
        for (family, n, ring) in
            iproduct!(families, 2..=7, ["z", "q", "gf2", "gf3", "gf5", "gf65537"])
        {
            let name = family.replace('N', &n.to_string());
            assert!(proven_rank(&name, ring) <= name.parse::<Problem>().unwrap().schoolbook_rank());
        }
    }

    #[test]
    fn constructions_reach_the_published_ranks() {
        for n in 2..=12 {
            assert_eq!(proven_rank(&format!("mod:x^{n}-2"), "q"), 2 * n - 1);
        }
        let fields = ["x^4+x+1", "x^6+x+1", "x^8+x^4+x^3+x+1", "x^10+x^3+1"];
        assert_eq!(
            fields.map(|modulus| proven_rank(&format!("mod:{modulus}"), "gf2")),
            [9, 15, 24, 33]
        );
        assert_eq!(proven_rank("mod:x^8-1", "gf3"), 11);
        assert_eq!(proven_rank("poly:32", "z"), 243);
        assert_eq!(proven_rank("poly:40x30", "gf257"), 69);
        assert_eq!(["gf193", "gf97"].map(|ring| proven_rank("mod:x^32+1", ring)), [32, 48]);
        assert_eq!(proven_rank("mod:(x^29-2)*(x^8-1)", "gf233"), 2 * 37 - 9);
        let shapes = ["4x5x5", "5x5x5", "6x4x5", "6x6x6", "12x8x2"];
        assert_eq!(shapes.map(|shape| proven_rank(shape, "z")), [76, 93, 90, 153, 150]);
    }
}
