//! The combinations of method, preset and settings in a comparison.

use std::fmt;

use fewmul_driver::settings::{Overrides, Setting};
use fewmul_search::{CATALOGUE, Entry, TaskError};
use itertools::Itertools;

use super::Comparison;
use crate::{DEFAULT_TIME, Error, Request};

const VARIANT_LIMIT: usize = 10_000;

pub struct Variant {
    entry: &'static Entry,
    settings: Vec<String>,
}

impl Variant {
    pub fn all(comparison: &Comparison) -> Result<Vec<Self>, Error> {
        let Comparison { methods, presets, settings, .. } = comparison;
        let name = |entry: &Entry| entry.preset.unwrap_or("default");
        let of_method = |method| CATALOGUE.iter().filter(move |entry| entry.method == method);
        let offered = methods.iter().copied().flat_map(of_method).map(name).unique().collect_vec();
        if let Some(unknown) = presets.iter().find(|preset| !offered.contains(&preset.as_str())) {
            return Err(Error::Request(format!(
                "none of these methods has a preset `{unknown}`; they have {}",
                offered.join(", ")
            )));
        }
        // A method that has none of the presets runs as it does by default.
        let chosen = |&method| {
            let named = of_method(method)
                .filter(|entry| presets.iter().any(|preset| preset == name(entry)))
                .collect_vec();
            if named.is_empty() { of_method(method).take(1).collect() } else { named }
        };
        let entries = methods
            .iter()
            .flat_map(chosen)
            .unique_by(|entry| (entry.method.to_string(), entry.preset))
            .collect_vec();

        let overrides = Overrides::parse(settings).map_err(TaskError::from)?;
        let groups = entries.iter().flat_map(|entry| entry.settings).copied().collect_vec();
        overrides.check_keys(&groups).map_err(TaskError::from)?;
        let variants = entries.into_iter().flat_map(|entry| {
            let keys = entry.settings.iter().copied().flatten().map(Setting::key).collect_vec();
            let given = overrides.pairs().iter().map(|pair| &pair.0).unique();
            let choices = given.filter(|key| keys.contains(key)).map(|key| {
                let lists = overrides.pairs().iter().filter(|pair| pair.0 == *key);
                let values = lists.flat_map(|pair| pair.1.split(','));
                values.map(|value| format!("{key}={}", value.trim())).unique().collect_vec()
            });
            choices.multi_cartesian_product().map(move |settings| Self { entry, settings })
        });
        let variants = variants.take(VARIANT_LIMIT + 1).collect_vec();
        if variants.len() > VARIANT_LIMIT {
            return Err(Error::Request(format!(
                "a comparison has at most {VARIANT_LIMIT} variants"
            )));
        }
        Ok(variants)
    }

    pub fn request(&self, base: &Request, seed: u64) -> Request {
        Request {
            method: self.entry.method,
            preset: self.entry.preset.map(str::to_owned),
            settings: self.settings.clone(),
            time: Some(base.time.unwrap_or(DEFAULT_TIME)),
            seed: Some(seed),
            run: None,
            out: None,
            ..base.clone()
        }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let details = self.entry.preset.into_iter().chain(self.settings.iter().map(String::as_str));
        write!(f, "{}", self.entry.method)?;
        details.into_iter().try_for_each(|detail| write!(f, " {detail}"))
    }
}
