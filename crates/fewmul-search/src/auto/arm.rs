//! One of the searches among which `auto` shares its rounds.

use fewmul_core::Scheme;
use fewmul_driver::{Executor, Report, Seed, Snapshot};
use serde::{Deserialize, Serialize};

use crate::{BoxedSearch, Find, Method, Task, TaskError};

/// Every arm starts with this much effort against it, so that a light one starts late.
const ENTRY_FEE: f64 = 300_000.0;
/// The share of its debt that an arm keeps when it lowers a rank.
const DEBT_KEPT: f64 = 0.5;

/// Where a scheme to improve came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    /// The best construction.
    Construction,
    /// The narrower problem's scheme, padded.
    Extension,
    /// The lowest rank that a search has reached.
    Search,
}

/// What an arm is to do.
#[derive(Serialize, Deserialize)]
pub struct Orders {
    /// 0 for the problem itself, and otherwise the number of a part.
    pub subject: usize,
    pub method: Method,
    /// The rank to search at, chosen when the arm's turn comes.
    pub rank: Option<usize>,
    /// A scheme to improve, and what kind it is.
    pub start: Option<(Basis, Scheme)>,
}

#[derive(Serialize, Deserialize)]
pub struct Arm {
    pub orders: Orders,
    pub seed: Seed,
    weight: f64,
    /// The effort spent, less what progress has paid off.
    spent: f64,
    #[serde(skip)]
    search: Option<BoxedSearch>,
}

impl Arm {
    pub fn new(orders: Orders, weight: f64, seed: Seed) -> Self {
        Self { orders, seed, weight, spent: ENTRY_FEE, search: None }
    }

    /// The arm with the least debt has the next round.
    pub fn debt(&self) -> f64 {
        self.spent / self.weight
    }

    pub fn reward(&mut self) {
        self.spent *= DEBT_KEPT;
    }

    /// Lets the arm start again after this much effort for each unit of its weight.
    pub fn rest(&mut self, effort: f64) {
        self.spent += effort * self.weight;
        self.reset();
    }

    /// Drops the search, so that the next turn starts one at a new rank.
    pub fn reset(&mut self) {
        (self.orders.rank, self.search, self.seed) = (None, None, self.seed.child(0));
    }

    /// The arm's search, started now if it has none.
    pub fn engage(
        &mut self,
        task: impl FnOnce(&Orders) -> Task,
    ) -> Result<&mut BoxedSearch, TaskError> {
        let search = match self.search.take() {
            Some(search) => search,
            None => crate::start(
                self.orders.method,
                None,
                &Task { seed: self.seed, ..task(&self.orders) },
            )?,
        };
        Ok(self.search.insert(search))
    }

    pub fn round(&mut self, executor: &Executor, effort: u64) -> Report<Find> {
        let Orders { subject, method, rank, start } = &self.orders;
        let basis = start.as_ref().map(|(basis, _)| *basis);
        let executor = &executor.within(format_args!("{subject} {method} {rank:?} {basis:?}"));
        let mut report =
            self.search.as_mut().map(|search| search.round(executor, effort)).unwrap_or_default();
        self.spent += report.work.effort as f64;
        let name = match basis {
            Some(Basis::Construction) => "a construction",
            Some(Basis::Extension) => "an extension",
            Some(Basis::Search) => "an earlier scheme",
            None => return report,
        };
        for find in &mut report.finds {
            find.origin = find.origin.replace("the given scheme", name);
        }
        report
    }

    pub fn is_exhausted(&self) -> bool {
        self.search.as_ref().is_some_and(|search| search.is_exhausted())
    }

    pub fn save(&self) -> Option<Snapshot> {
        self.search.as_ref().map(|search| search.save())
    }
}
