//! The statistics of a comparison. A search that missed counts as slower than any that did not.

use itertools::Itertools;
use serde::Serialize;

use super::Trial;

/// How one variant did. A time is `None` when so many searches missed that it is unknown.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Standing {
    /// The method, preset and settings.
    pub variant: String,
    /// The number of searches.
    pub runs: usize,
    /// How many reached the target.
    pub solved: usize,
    /// Their share.
    pub success_rate: f64,
    /// The median time to the target.
    pub median_seconds: Option<f64>,
    /// The time within which a quarter of the searches reached it.
    pub lower_quartile_seconds: Option<f64>,
    /// The time within which three quarters did.
    pub upper_quartile_seconds: Option<f64>,
    /// The median steps to the target.
    pub median_steps: Option<f64>,
    /// The best fitness of any search.
    pub best_fitness: f64,
    /// The median of the searches' best fitness.
    pub median_fitness: Option<f64>,
}

/// One standing per variant, in the order of their first trials.
pub fn standings(trials: &[Trial]) -> Vec<Standing> {
    let groups = trials.iter().into_group_map_by(|trial| &trial.variant);
    let standing = |variant: &String| {
        let trials = &groups[variant];
        let to_target = |cost: fn(&Trial) -> f64, share| {
            quantile(
                trials.iter().map(|trial| if trial.solved { cost(trial) } else { f64::INFINITY }),
                share,
            )
        };
        let solved = trials.iter().filter(|trial| trial.solved).count();
        Standing {
            variant: variant.clone(),
            runs: trials.len(),
            solved,
            success_rate: solved as f64 / trials.len() as f64,
            median_seconds: to_target(|trial| trial.seconds, 0.5),
            lower_quartile_seconds: to_target(|trial| trial.seconds, 0.25),
            upper_quartile_seconds: to_target(|trial| trial.seconds, 0.75),
            median_steps: to_target(|trial| trial.steps as f64, 0.5),
            best_fitness: trials.iter().map(|trial| trial.fitness).fold(0.0, f64::max),
            median_fitness: quantile(trials.iter().map(|trial| trial.fitness), 0.5),
        }
    };
    trials.iter().map(|trial| &trial.variant).unique().map(standing).collect()
}

/// Interpolates between the two nearest values.
fn quantile(values: impl Iterator<Item = f64>, share: f64) -> Option<f64> {
    let values = values.sorted_by(f64::total_cmp).collect_vec();
    let place = share * (values.len() - 1) as f64;
    let (below, above) = (values[place.floor() as usize], values[place.ceil() as usize]);
    Some(below + place.fract() * (above - below)).filter(|value| value.is_finite())
}

impl Standing {
    /// The titles of [`Standing::cells`].
    pub(crate) const COLUMNS: [&str; 7] = [
        "variant",
        "solved",
        "median s",
        "quartiles s",
        "median steps",
        "best fitness",
        "median fitness",
    ];

    /// The standing as a row of a table.
    pub(crate) fn cells(&self) -> [String; 7] {
        let or_dash =
            |value: Option<f64>, spell: fn(f64) -> String| value.map_or("-".to_owned(), spell);
        let seconds = |value| {
            or_dash(value, |s| {
                format!("{s:.*}", (2.0 - s.log10().floor()).clamp(0.0, 6.0) as usize)
            })
        };
        [
            self.variant.clone(),
            format!("{}/{}", self.solved, self.runs),
            seconds(self.median_seconds),
            format!(
                "{} to {}",
                seconds(self.lower_quartile_seconds),
                seconds(self.upper_quartile_seconds)
            ),
            or_dash(self.median_steps, |steps| format!("{steps:.0}")),
            format!("{:.6}", self.best_fitness),
            or_dash(self.median_fitness, |fitness| format!("{fitness:.6}")),
        ]
    }
}

/// The standings in aligned columns.
pub fn table(standings: &[Standing]) -> String {
    let rows = [Standing::COLUMNS.map(str::to_owned)]
        .into_iter()
        .chain(standings.iter().map(Standing::cells))
        .collect_vec();
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let cell = |(column, text): (usize, &String)| match column {
        0 => format!("{text:<0$}", width(0)),
        _ => format!("{text:>0$}", width(column)),
    };
    rows.iter().map(|row| row.iter().enumerate().map(cell).join("  ") + "\n").collect()
}

/// The standings as CSV, with a header.
pub fn csv(standings: &[Standing]) -> String {
    let mut writer = ::csv::Writer::from_writer(Vec::new());
    standings
        .iter()
        .for_each(|standing| writer.serialize(standing).expect("a standing is one flat row"));
    String::from_utf8_lossy(&writer.into_inner().expect("memory takes every write")).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn misses_count_against_the_median() {
        let trial = |(variant, solved, seconds): (&str, bool, f64)| Trial {
            variant: variant.to_owned(),
            seed: 1,
            solved,
            seconds,
            steps: 10,
            rank: Some(7),
            fitness: if solved { 1.0 } else { 0.5 },
        };
        let runs = [
            ("b", true, 1.0),
            ("a", false, 9.0),
            ("b", true, 3.0),
            ("a", true, 0.1),
            ("b", false, 0.5),
        ];
        let [b, a] = &standings(&runs.map(trial))[..] else { panic!("two variants") };
        assert_eq!((b.solved, b.runs, b.median_seconds), (2, 3, Some(3.0)));
        assert_eq!((b.lower_quartile_seconds, b.upper_quartile_seconds), (Some(2.0), None));
        assert_eq!((a.median_seconds, a.best_fitness, a.median_fitness), (None, 1.0, Some(0.75)));
    }
}
