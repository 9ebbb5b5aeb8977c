//! The numeric method: every descent starts from nothing.

use fewmul_driver::Rng;
use serde::{Deserialize, Serialize};

use crate::float::Factors;
use crate::float::climber::{self, Breeder, Site};
use crate::{BoxedSearch, Task, TaskError};

pub fn start(task: &Task, rank: usize) -> Result<BoxedSearch, TaskError> {
    climber::start::<Restarts>(task, rank, (), task.threads)
}

#[derive(Default, Serialize, Deserialize)]
struct Restarts;

impl Breeder for Restarts {
    type Settings = ();
    type Plan = ();
    type Migrants = ();
    const NAME: &str = "numeric";

    fn spawn(&mut self, site: &Site<()>, rng: &mut Rng) -> (Factors, ()) {
        (site.random(rng), ())
    }
}
