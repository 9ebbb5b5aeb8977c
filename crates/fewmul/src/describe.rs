//! A solution in words and formulas.

use fewmul_core::formats::text;
use fewmul_core::{Solution, records};

/// One line that says what a solution is and where it holds.
pub fn headline(solution: &Solution) -> String {
    let (problem, rank) = (solution.problem(), solution.rank());
    let start = format!("{problem} with {rank} multiplication{}", if rank == 1 { "" } else { "s" });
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
