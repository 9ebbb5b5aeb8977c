//! The options that take one of a few names. Listing them gives help, completions and suggestions.

use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use itertools::Itertools;

use crate::{CATALOGUE, Method};

pub fn one_of<T>(names: impl IntoIterator<Item = impl ToString>) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err: std::error::Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    let names = names.into_iter().map(|name| name.to_string()).unique();
    PossibleValuesParser::new(names).try_map(|name| name.parse())
}

pub fn methods() -> impl TypedValueParser<Value = Method> {
    one_of(CATALOGUE.iter().map(|entry| entry.method))
}

pub fn presets() -> impl Iterator<Item = &'static str> {
    CATALOGUE.iter().filter_map(|entry| entry.preset)
}
