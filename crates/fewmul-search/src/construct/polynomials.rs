//! Products of polynomials cut into blocks, as Karatsuba's method is applied to long operands.

use fewmul_core::{Form, Scheme};
use itertools::Itertools;

use super::{Builder, Built};

/// The most blocks into which an operand is cut.
const MOST_BLOCKS: usize = 8;

/// One scheme on the blocks, and for each of its products the best one on their terms.
pub fn in_blocks(builder: &mut Builder, lengths: [usize; 2]) -> Option<Built> {
    let (shorter, longer) = (lengths[0].min(lengths[1]), lengths[0].max(lengths[1]));
    let sizes = (2..=MOST_BLOCKS).map(|count| longer.div_ceil(count)).chain([shorter]);
    let sizes = sizes.filter(|size| (2..longer).contains(size)).unique();
    let rank = |size: &usize| {
        let outer = builder.polynomial(lengths.map(|len| len.div_ceil(*size)));
        let products = outer.scheme.products.iter();
        products
            .map(|product| builder.polynomial(inner_lengths(product, lengths, *size)).scheme.rank())
            .sum::<usize>()
    };
    let size = sizes.min_by_key(rank)?;

    let counts = lengths.map(|len| len.div_ceil(size));
    let outer = builder.polynomial(counts);
    let ends = [lengths[0], lengths[1], lengths[0] + lengths[1] - 1];
    let mut products = Vec::new();
    for blocks in &outer.scheme.products {
        let inner = builder.polynomial(inner_lengths(blocks, lengths, size));
        products.extend(inner.scheme.products.iter().map(|terms| {
            [0, 1, 2].map(|mode| {
                let spread =
                    blocks[mode].outer_product(&terms[mode], |block, term| block * size + term);
                spread.filter(|(power, _)| *power < ends[mode]).collect::<Form>()
            })
        }));
    }
    let origin = format!("{} on blocks of {size} terms", outer.origin);
    Some(Built::new(Scheme { products }, origin))
}

/// The lengths of the two sums of blocks in a product. The last block alone may be shorter.
fn inner_lengths(product: &[Form; 3], lengths: [usize; 2], size: usize) -> [usize; 2] {
    [0, 1].map(|mode| {
        let first_block = product[mode].terms().first().map_or(0, |term| term.0);
        size.min(lengths[mode] - first_block * size)
    })
}
