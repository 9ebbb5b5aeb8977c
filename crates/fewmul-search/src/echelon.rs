//! Linear equations over GF(2) or GF(3), eliminated once and then solved for many right sides.

use crate::packed::{Vector, Word};

/// The most words and steps that an elimination keeps, which bounds its memory.
const STORAGE_LIMIT: usize = 6_000_000;

/// The nonzero entries of a column, as row and sign. Entries of one row add up.
pub type Column = Vec<(usize, i8)>;

/// A matrix in column echelon form. Earlier columns are preferred in solutions.
pub struct Echelon<W> {
    /// The rows are renumbered from the emptiest to the fullest, which keeps pivots sparse.
    places: Vec<u32>,
    pivot_at: Vec<Option<u32>>,
    pivots: Vec<Pivot<W>>,
    /// The columns that depend on earlier ones, with the pivots that they sum to.
    dependent: Vec<(usize, Multiples)>,
    columns: usize,
    scratch: Vec<W>,
    /// Operations on words so far.
    pub operations: u64,
}

/// Pivots, each with a sign.
type Multiples = Vec<(u32, i8)>;

/// What is left of a column once earlier pivots are taken from it.
struct Pivot<W> {
    column: usize,
    taken: Multiples,
    /// The sign of the first nonzero entry.
    leading: i8,
    words: Vec<(u32, W)>,
}

impl<W: Word> Echelon<W> {
    /// Eliminates the matrix, and stops early if it would take too much memory. The remaining
    /// columns then take no part in solutions.
    pub fn new(rows: usize, columns: impl Iterator<Item = Column> + Clone) -> Self {
        let mut weights = vec![0u32; rows];
        columns.clone().flatten().for_each(|(row, _)| weights[row] += 1);
        let mut order: Vec<u32> = (0..rows as u32).collect();
        order.sort_by_key(|&row| weights[row as usize]);
        let mut places = weights;
        (0..).zip(order).for_each(|(place, row)| places[row as usize] = place);

        let mut echelon = Self {
            places,
            pivot_at: vec![None; rows],
            pivots: Vec::new(),
            dependent: Vec::new(),
            columns: 0,
            scratch: vec![W::default(); rows.div_ceil(W::LEN)],
            operations: 20 * rows as u64,
        };
        let mut stored = 0;
        for column in columns {
            if stored < STORAGE_LIMIT {
                stored += echelon.insert(&column);
            }
            echelon.columns += 1;
        }
        echelon
    }

    /// Adds a column, and gives the number of items stored for it.
    fn insert(&mut self, column: &Column) -> usize {
        let (taken, rest) = self.eliminate(column);
        let Some((place, leading)) = rest else {
            let stored = taken.len();
            self.dependent.push((self.columns, taken));
            return stored;
        };
        let tail = (0..).zip(&mut self.scratch).skip(place / W::LEN);
        let nonzero = tail.filter(|(_, word)| !word.is_zero());
        let words: Vec<_> = nonzero.map(|(at, word)| (at, std::mem::take(word))).collect();
        let stored = words.len() + taken.len();
        self.pivot_at[place] = Some(self.pivots.len() as u32);
        self.pivots.push(Pivot { column: self.columns, taken, leading, words });
        stored
    }

    /// Takes pivots from `column` until it starts in a place that has none, which is then given
    /// with its sign. What is left stays in the scratch.
    fn eliminate(&mut self, column: &Column) -> (Multiples, Option<(usize, i8)>) {
        for &(row, sign) in column {
            let place = self.places[row] as usize;
            let word = &mut self.scratch[place / W::LEN];
            *word = word.add(W::narrow(Vector::unit(place % W::LEN)).negated_if(sign < 0));
        }
        self.operations += (8 * column.len() + self.scratch.len()) as u64;
        let mut taken = Vec::new();
        for at in 0..self.scratch.len() {
            while !self.scratch[at].is_zero()
                && let Some((bit, sign)) = self.scratch[at].widen().entries().next()
            {
                let place = at * W::LEN + bit;
                let Some(index) = self.pivot_at[place] else { return (taken, Some((place, sign))) };
                let pivot = &self.pivots[index as usize];
                for &(at, word) in &pivot.words {
                    let sum = &mut self.scratch[at as usize];
                    *sum = sum.add(word.negated_if(sign == pivot.leading));
                }
                self.operations += 20 + pivot.words.len() as u64;
                taken.push((index, sign * pivot.leading));
            }
        }
        (taken, None)
    }

    /// Weights on the columns that sum to `target`, if there are any.
    pub fn solve(&mut self, target: &Column) -> Option<Vec<i8>> {
        let (taken, rest) = self.eliminate(target);
        self.scratch.fill(W::default());
        self.operations += 10 * self.pivots.len() as u64;
        rest.is_none().then(|| self.substitute(&taken))
    }

    /// A basis of the weights that sum to zero.
    pub fn kernel(&self) -> impl Iterator<Item = Vec<i8>> {
        self.dependent.iter().map(|(column, taken)| {
            let mut weights = self.substitute(taken);
            weights[*column] = -1;
            weights
        })
    }

    /// Rewrites a sum of pivots as a sum of columns.
    fn substitute(&self, sum: &Multiples) -> Vec<i8> {
        let mut multiples = vec![0i32; self.pivots.len()];
        sum.iter().for_each(|&(pivot, sign)| multiples[pivot as usize] = sign.into());
        let mut weights = vec![0; self.columns];
        for (index, pivot) in self.pivots.iter().enumerate().rev() {
            let weight = [0, 1, -1][multiples[index].rem_euclid(W::FIELD as i32) as usize];
            if weight != 0 {
                weights[pivot.column] = weight;
                for &(earlier, sign) in &pivot.taken {
                    multiples[earlier as usize] -= i32::from(weight * sign);
                }
            }
        }
        weights
    }
}
