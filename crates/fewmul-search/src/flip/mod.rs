//! The flip method: random walks among exact schemes over GF(2) and GF(3), lifted to other rings.
//!
//! [`walker`] and [`squares`] only walk. Where walks start and when they end is up to the
//! [`atlas`] of problems and each one's [`route`]s, and [`answers`] proves and lifts the results.

mod answers;
mod atlas;
mod crowd;
mod family;
mod island;
mod pool;
mod route;
mod site;
mod squares;
mod symmetry;
#[cfg(test)]
mod tests;
mod thinning;
mod trip;
mod twins;
mod walker;

use fewmul_core::{Proven, Ring, Scheme, Solution, prove};
use fewmul_driver::Team;

use self::answers::{Answers, Candidate};
use self::atlas::{Atlas, HOME};
use self::island::{Brief, Island};
use self::route::Recipe;
use crate::lifting::Lifter;
use crate::packed::{ENTRIES, Field, Packed};
use crate::{BoxedSearch, Find, Task, TaskError};

fewmul_driver::settings! {
    /// What may be switched off, to compare with other programs.
    pub struct Settings {
        /// Walk only on the whole problem, with no symmetry and no other shapes.
        plain: bool = false, false..=true;
    }
}

/// Starts the search, which goes down to the task's rank or else as low as it can.
pub fn start(task: &Task) -> Result<BoxedSearch, TaskError> {
    let Task { problem, .. } = task;
    let unsupported =
        |reason: String| Err(TaskError::Unsupported(format!("the flip method {reason}")));
    if problem.dims().iter().any(|&len| len > ENTRIES) {
        return unsupported(format!("takes operands and results of up to {ENTRIES} entries"));
    }
    let ranks = task.starts.iter().map(Proven::rank).chain([problem.schoolbook_rank()]);
    if ranks.max() > Some(walker::MAX_RANK) {
        return unsupported(format!("starts from at most {} products", walker::MAX_RANK));
    }
    let ring = task.ring.exact();
    let goal = task.goal();

    let schoolbook = (Scheme::schoolbook(problem), "schoolbook");
    let given = task.starts.iter().map(|start| (start.scheme().clone(), "the given scheme"));
    let opening: Vec<_> = given
        .chain([schoolbook])
        .filter_map(|(scheme, origin)| {
            let solution = Solution::Exact(Lifter::new(problem, ring).prove(ring, &scheme)?);
            Some(Find::new(solution, origin))
        })
        .collect();
    let lowest = opening.iter().map(|find| find.solution.rank()).min();
    let mut answers = Answers::new(lowest.unwrap_or(usize::MAX));

    let mut atlases = Vec::new();
    let mut is_started = task.starts.is_empty();
    for field in [Field::Two, Field::Three] {
        let given = images(task, field);
        if !is_useful(task, field, !given.is_empty()) {
            continue;
        }
        is_started |= !given.is_empty();
        for scheme in given.iter().cloned() {
            answers.offer(Candidate { field, scheme, origin: None });
        }
        atlases.extend(Atlas::new(problem, field, ring, goal, given));
    }
    if Settings::read(&task.overrides)?.plain {
        let is_plain =
            |recipe: &Recipe| matches!(recipe, Recipe::Given | Recipe::Pool | Recipe::Schoolbook);
        for atlas in &mut atlases {
            atlas.sites[HOME].routes.retain(|route| is_plain(&route.recipe));
        }
    }
    if atlases.is_empty() {
        return unsupported(format!(
            "works modulo 2 or 3, and {problem} has a fraction that rules that out"
        ));
    } else if !is_started {
        return unsupported("works modulo 2 or 3, and the scheme to start from does not hold in a field that serves this ring".to_owned());
    }
    let island = |number| {
        Island::new(task.seed.child(number).rng(), number == 0, atlases.clone(), answers.clone())
    };
    let walkers =
        task.device.as_deref().map(|device| crowd::shares(device, &atlases, task.threads));
    let brief =
        Brief { problem: problem.clone(), ring, goal, opening, walkers: walkers.transpose()? };
    Ok(Box::new(Team::new(brief, (0..task.threads).map(island))))
}

/// The task's starting schemes that hold in `field`.
fn images(task: &Task, field: Field) -> Vec<Packed> {
    let holds =
        |start: &&Proven| prove(&task.problem, field.ring(), start.scheme().clone()).is_ok();
    task.starts.iter().filter(holds).filter_map(|start| field.pack(start.scheme())).collect()
}

/// Whether walks over `field` can serve the task.
fn is_useful(task: &Task, field: Field, has_start: bool) -> bool {
    let terms = || task.problem.terms().iter();
    let vanishes_mod_two =
        |term: &fewmul_core::Term| Ring::GF2.element(&term.coefficient).is_none_or(|x| x.is_zero());
    match (task.ring, field) {
        (Ring::GF2 | Ring::GF3, _) => task.ring == field.ring(),
        // An integer scheme holds modulo 2, where walks are quickest, but only sees odd terms.
        (Ring::Z, Field::Three) => {
            terms().any(vanishes_mod_two) || has_start && images(task, Field::Two).is_empty()
        }
        _ => true,
    }
}
