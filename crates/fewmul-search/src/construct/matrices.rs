//! Matrix products as sums and Kronecker products of formulas' and of searches' schemes.

use std::collections::HashMap;

use fewmul_core::problem::Kind;
use fewmul_core::{Form, Ring, Scheme, records};
use itertools::{Itertools, iproduct};

use super::{Built, Library, checkerboard, hopcroft_kerr, known};

type Shape = [usize; 3];

/// The axes of the rows and columns of A, B and C.
const AXES: [[usize; 2]; 3] = [[0, 1], [1, 2], [0, 2]];
/// Parts are searched for in tiers of this many schoolbook products, since small ones come at once.
const TIERS: [usize; 4] = [8, 40, 80, 125];
/// Up to this volume a direct search beats the formulas, and parts that do not give the goal.
const DIRECT_VOLUME: usize = 64;
/// Up to this volume a direct search takes under a second.
const QUICK_VOLUME: usize = 50;
/// With a side of 2 the formulas are hard to beat, and only up to this volume is a search as quick.
const THIN_VOLUME: usize = 24;
/// The longest side of the smaller piece when a shape is cut in two.
const LONGEST_CUT: usize = 32;
const CHECKERBOARD: &str = "the checkerboard formula";

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Schoolbook,
    Checkerboard,
    HopcroftKerr,
    /// A search's scheme for this very shape.
    Leaf,
    Sum {
        axis: usize,
        first: usize,
    },
    Kronecker {
        outer: Shape,
    },
}

/// The best way to make each shape, with its sides in order, from leaves of the given ranks.
struct Plan<'a> {
    leaf_rank: &'a dyn Fn(Shape) -> Option<usize>,
    has_formulas: bool,
    steps: HashMap<Shape, (usize, Step)>,
}

fn sorted(mut shape: Shape) -> Shape {
    shape.sort_unstable();
    shape
}

fn volume(shape: Shape) -> usize {
    shape.iter().product()
}

impl Step {
    fn pieces(self, shape: Shape) -> Option<[Shape; 2]> {
        let with =
            |axis: usize, side| std::array::from_fn(|at| if at == axis { side } else { shape[at] });
        match self {
            Self::Schoolbook | Self::Checkerboard | Self::HopcroftKerr | Self::Leaf => None,
            Self::Sum { axis, first } => Some([with(axis, first), with(axis, shape[axis] - first)]),
            Self::Kronecker { outer } => {
                Some([outer, std::array::from_fn(|at| shape[at] / outer[at])])
            }
        }
    }
}

impl<'a> Plan<'a> {
    fn new(whole: Shape, leaf_rank: &'a dyn Fn(Shape) -> Option<usize>) -> Self {
        let searched = if sorted(whole)[0] == 2 { THIN_VOLUME } else { DIRECT_VOLUME };
        Self { leaf_rank, has_formulas: volume(whole) > searched, steps: HashMap::new() }
    }

    fn step(&mut self, shape: Shape) -> (usize, Step) {
        let shape = sorted(shape);
        let mut best = (volume(shape), Step::Schoolbook);
        if shape[0] == 1 {
            return best;
        }
        if let Some(&planned) = self.steps.get(&shape) {
            return planned;
        }
        let [ns, ms, ps] = shape.map(|side| (1..=side).filter(move |&d| side.is_multiple_of(d)));
        let outers = iproduct!(ns, ms, ps)
            .map(Shape::from)
            .filter(|&outer| volume(outer) > 1 && outer != shape);
        let cuts = |axis: usize| {
            (1..=LONGEST_CUT.min(shape[axis] / 2)).map(move |first| Step::Sum { axis, first })
        };
        for step in outers.map(|outer| Step::Kronecker { outer }).chain((0..3).flat_map(cuts)) {
            let [first, second] =
                step.pieces(shape).map_or([0; 2], |both| both.map(|piece| self.step(piece).0));
            let rank = if let Step::Sum { .. } = step { first + second } else { first * second };
            if rank < best.0 {
                best = (rank, step);
            }
        }
        // These come last, since at an equal rank smaller pieces are sparser.
        let [n, m, p] = shape;
        let wholes = [
            (self.has_formulas.then(|| checkerboard::rank(shape)), Step::Checkerboard),
            ((self.has_formulas && n == 2).then(|| hopcroft_kerr::rank(m, p)), Step::HopcroftKerr),
            ((self.leaf_rank)(shape), Step::Leaf),
        ];
        for (rank, step) in wholes {
            if let Some(rank) = rank.filter(|&rank| rank < best.0) {
                best = (rank, step);
            }
        }
        self.steps.insert(shape, best);
        best
    }

    /// The pieces of the plan for `shape` that are made by `last`, a step without pieces.
    fn ends(&mut self, shape: Shape, last: Step) -> Vec<Shape> {
        let (shape, (_, step)) = (sorted(shape), self.step(shape));
        let pieces = step.pieces(shape).into_iter().flatten();
        let ends = pieces.flat_map(|piece| self.ends(piece, last));
        ends.chain((step == last).then_some(shape)).unique().collect()
    }

    fn scheme(&mut self, shape: Shape, library: &Library) -> Scheme {
        let (ordered, (_, step)) = (sorted(shape), self.step(shape));
        let scheme = match (step, step.pieces(ordered)) {
            (Step::Sum { axis, first }, Some(pieces)) => {
                let offsets =
                    [[0; 3], std::array::from_fn(|at| if at == axis { first } else { 0 })];
                let place =
                    |(piece, offset)| placed(&self.scheme(piece, library), piece, ordered, offset);
                pieces.into_iter().zip(offsets).flat_map(place).collect()
            }
            (_, Some(pieces)) => {
                kronecker(pieces.map(|piece| (self.scheme(piece, library), piece)))
            }
            (Step::Checkerboard, None) => checkerboard::scheme(ordered),
            (Step::HopcroftKerr, None) => {
                let [_, p, n] = ordered;
                return turned(&hopcroft_kerr::scheme(p, n), [p, 2, n], shape);
            }
            (Step::Leaf, None) => library[&name(ordered)].clone(),
            (_, None) => Scheme::schoolbook(&known(Kind::Matmul(ordered))),
        };
        turned(&scheme, ordered, shape)
    }
}

fn name(shape: Shape) -> String {
    known(Kind::Matmul(shape)).to_string()
}

pub fn build(shape: Shape, library: &Library) -> Built {
    let leaf_rank = |leaf: Shape| library.get(&name(leaf)).map(Scheme::rank);
    let mut plan = Plan::new(shape, &leaf_rank);
    let sources = [
        (Step::Checkerboard, CHECKERBOARD),
        (Step::HopcroftKerr, "Hopcroft and Kerr's formula"),
        (Step::Leaf, "search"),
    ];
    let mut origins = sources.into_iter().filter_map(|(last, source)| {
        let ends = plan.ends(shape, last);
        let describe = |&end: &Shape| format!("{}:{}", end.iter().format("x"), plan.step(end).0);
        match ends[..] {
            [] => None,
            [end] if end == sorted(shape) => Some(source.to_owned()),
            _ => Some(format!("{} from {source}", ends.iter().map(describe).join(", "))),
        }
    });
    let origin = origins.join(" and ");
    let origin = match plan.step(shape).1.pieces(sorted(shape)) {
        Some(_) => format!("sums and Kronecker products of {origin}"),
        None => origin,
    };
    Built::new(plan.scheme(shape, library), origin)
}

/// The checkerboard, where searches beat it, but not quickly and not by starting from it.
pub fn fallback(shape: Shape) -> Option<Built> {
    let is_slow = (QUICK_VOLUME + 1..=DIRECT_VOLUME).contains(&volume(shape));
    (is_slow && sorted(shape)[0] > 2).then(|| Built::new(checkerboard::scheme(shape), CHECKERBOARD))
}

/// The shape that is one shorter along the longest side, if a search gains by starting from it.
/// Square matrices have their symmetries instead, and with a side of 2 an extension seldom gets
/// below Hopcroft and Kerr's rank.
pub fn narrower(shape: Shape) -> Option<Shape> {
    let [n, m, p] = sorted(shape);
    let narrower = sorted([n, m, p - 1]);
    let gains = volume(shape) > QUICK_VOLUME && volume(narrower) <= DIRECT_VOLUME;
    (2 < n && n < p && gains).then_some(narrower)
}

/// The library's scheme for the narrower shape, padded with schoolbook products.
pub fn extended(shape: Shape, library: &Library) -> Option<Scheme> {
    library.get(&name(narrower(shape)?))?;
    let leaf_rank = |leaf: Shape| library.get(&name(leaf)).map(Scheme::rank);
    // A formula of the same rank would give the same start every time.
    let mut plan = Plan { has_formulas: false, ..Plan::new(shape, &leaf_rank) };
    plan.steps.insert(sorted(shape), (0, Step::Sum { axis: 2, first: 1 }));
    Some(plan.scheme(shape, library))
}

/// The leaves that the best plan would use if each had its best known rank.
pub fn parts(shape: Shape, ring: Ring, goal: usize) -> Vec<Shape> {
    // Where the goal is out of the parts' reach, they still give the integer rank at once.
    let integer = records::best_known(&known(Kind::Matmul(shape)), Ring::Z);
    let goal = goal.max(integer.map_or(0, |record| record.rank));
    let mut parts = Vec::new();
    for tier in TIERS {
        let leaf_rank = |leaf: Shape| {
            let is_part = volume(leaf) <= tier && leaf != sorted(shape);
            Some(is_part.then(|| records::best_known(&known(Kind::Matmul(leaf)), ring))??.rank)
        };
        let mut plan = Plan::new(shape, &leaf_rank);
        let suffices = plan.step(shape).0 <= goal;
        if suffices || volume(shape) > DIRECT_VOLUME {
            parts.extend(plan.ends(shape, Step::Leaf));
        }
        if suffices || tier >= volume(shape) {
            break;
        }
    }
    parts.into_iter().unique().collect()
}

/// Moves the entries of one matrix of the shape `from` to new rows and columns in the shape `to`.
fn moved(
    form: &Form,
    [from_columns, to_columns]: [usize; 2],
    place: impl Fn([usize; 2]) -> [usize; 2],
) -> Form {
    form.reindexed(|index| {
        let [row, column] = place([index / from_columns, index % from_columns]);
        Some(row * to_columns + column)
    })
}

/// A scheme for `piece`, acting on the blocks of `whole` that start at `offset`.
fn placed(scheme: &Scheme, piece: Shape, whole: Shape, offset: Shape) -> Vec<[Form; 3]> {
    let shift = |product: &[Form; 3]| {
        [0, 1, 2].map(|mode| {
            let [rows, columns] = AXES[mode];
            let place = |[row, column]: [usize; 2]| [row + offset[rows], column + offset[columns]];
            moved(&product[mode], [piece[columns], whole[columns]], place)
        })
    };
    scheme.products.iter().map(shift).collect()
}

/// The outer scheme on blocks, with each product of blocks done by the inner one.
fn kronecker([(outer, outer_shape), (inner, inner_shape)]: [(Scheme, Shape); 2]) -> Scheme {
    let nest = |(blocks, entries): (&[Form; 3], &[Form; 3])| {
        [0, 1, 2].map(|mode| {
            let [rows, columns] = AXES[mode];
            let (grid, height, width) =
                (outer_shape[columns], inner_shape[rows], inner_shape[columns]);
            let place = |block: usize, entry: usize| {
                let (row, column) =
                    (block / grid * height + entry / width, block % grid * width + entry % width);
                row * grid * width + column
            };
            blocks[mode].outer_product(&entries[mode], place).collect()
        })
    };
    iproduct!(&outer.products, &inner.products).map(nest).collect()
}

/// The scheme for the same sides in another order, by the symmetries of the matrix product.
fn turned(scheme: &Scheme, from: Shape, to: Shape) -> Scheme {
    let mut orders = (0..3).permutations(3);
    let source = orders.find(|order| (0..3).all(|axis| from[order[axis]] == to[axis]));
    let source = source.expect("the shapes have the same sides");
    let turn = |product: &[Form; 3]| {
        AXES.map(|[rows, columns]| {
            let old = [source[rows], source[columns]];
            let ordered = [old[0].min(old[1]), old[0].max(old[1])];
            let mode = AXES.iter().position(|axes| *axes == ordered).unwrap_or(0);
            let place = |[row, column]: [usize; 2]| {
                if old == ordered { [row, column] } else { [column, row] }
            };
            moved(&product[mode], [from[ordered[1]], to[columns]], place)
        })
    };
    scheme.products.iter().map(turn).collect()
}
