//! A solution in words and formulas.

use std::fmt::Write;

use fewmul_code::{Accuracy, Costs, Counts, Operand};
use fewmul_core::formats::text;
use fewmul_core::{Problem, Proven, Solution, records};
use fewmul_driver::Progress;
use fewmul_search::Find;
use itertools::Itertools;

/// What a sentence about a scheme starts with.
pub(crate) fn subject(problem: &Problem, rank: usize) -> String {
    format!("{problem} with {}", text::counted(rank, "multiplication"))
}

/// One line that says what a solution is and where it holds.
pub(crate) fn headline(solution: &Solution) -> String {
    let start = subject(solution.problem(), solution.rank());
    match solution {
        Solution::Exact(proven) => {
            format!(
                "{start}: exact, proven over {}, holds {}",
                proven.ring().title(),
                proven.holds()
            )
        }
        Solution::Approximate(near) => format!(
            "{start}: approximate, fitness {:.12}, squared error {:.3e}, largest coefficient {:.3}",
            near.fitness(),
            near.error(),
            near.largest_coefficient()
        ),
    }
}

/// The solution's formulas, after comments that say what it is and how it compares.
pub fn describe(solution: &Solution) -> String {
    let problem = solution.problem();
    let mut comments = format!("# {}\n", headline(solution));
    if let Solution::Approximate(near) = solution {
        let bard = near.bard_error();
        comments += &format!("# Bard's error: {:.2e} ± {:.2e}\n", bard.mean, bard.deviation);
    }
    comments += &format!("# schoolbook: {}", problem.schoolbook_rank());
    if let Some(record) = records::best_known(problem, solution.ring()) {
        comments += &format!("; best known exact rank: {} ({})", record.rank, record.source);
    }
    comments + "\n" + &text::write(solution)
}

/// The scheme's program, after comments that set its counts and its errors beside schoolbook's.
pub(crate) fn describe_program(proven: &Proven, costs: Option<&Costs>) -> String {
    let mut comments = format!("# {}\n", headline(&Solution::Exact(proven.clone())));
    let fixed = Operand::fixed_in(proven);
    let own = Counts::of(proven, fixed);
    for (name, counts) in [
        ("program:   ", own),
        ("schoolbook:", Counts::schoolbook(proven, &costs.copied().unwrap_or_default())),
    ] {
        let cost = costs.map(|costs| format!("; cost {}", costs.total(&counts) as f32));
        let _ = writeln!(comments, "# {name} {counts}{}", cost.unwrap_or_default());
    }
    if let Some(fixed) = fixed {
        let _ =
            writeln!(comments, "# {fixed} is fixed: what depends on it alone is done beforehand");
    }
    if let Some(errors) = Accuracy::measure(proven) {
        let _ = writeln!(comments, "# rounding error: {errors}");
    }
    comments + &fewmul_code::formulas(proven)
}

/// How far a search has come.
pub(crate) fn reached(best: Option<&Find>) -> String {
    match best.map(|best| &best.solution) {
        None => "no candidate".to_owned(),
        Some(Solution::Exact(proven)) => {
            format!("rank {} over {}", proven.rank(), proven.ring().title())
        }
        Some(near) => format!("fitness {:.6} at rank {}", near.fitness(), near.rank()),
    }
}

pub(crate) fn work_done(progress: &Progress) -> String {
    progress.work.counts.iter().map(|(name, count)| format!("{name} {count}")).join(", ")
}
