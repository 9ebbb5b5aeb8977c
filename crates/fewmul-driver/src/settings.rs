//! Options declared once, with default, range and meaning. Help and checks derive from that.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// The description of one option.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    /// The field's name. Users may write `-` for `_`.
    pub name: &'static str,
    /// The default, as it is written in the source.
    pub default: &'static str,
    /// The meaning.
    pub meaning: &'static str,
}

impl Setting {
    /// The name as users type it.
    pub fn key(&self) -> String {
        self.name.replace('_', "-")
    }
}

/// Why a `KEY=VALUE` was refused.
#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    /// There is no `=`.
    #[error("`{0}` is not of the form KEY=VALUE")]
    Malformed(String),
    /// No option has this key.
    #[error("there is no setting `{key}` here; {advice}")]
    Unknown {
        /// The key.
        key: String,
        /// The nearest key, or the list of them.
        advice: String,
    },
    /// The value does not parse or lies outside the range.
    #[error("{key} must be from {least} to {greatest}, like its default {default}; not `{value}`")]
    BadValue {
        /// The key.
        key: String,
        /// The value.
        value: String,
        /// The least value allowed.
        least: String,
        /// The greatest value allowed.
        greatest: String,
        /// The default.
        default: String,
    },
}

/// The values that a user set. The last one for a key counts.
#[derive(Clone, Debug, Default)]
pub struct Overrides(Vec<(String, String)>);

impl Overrides {
    /// Reads texts of the form `KEY=VALUE`.
    pub fn parse<T: AsRef<str>>(pairs: impl IntoIterator<Item = T>) -> Result<Self, SettingError> {
        let split = |pair: T| match pair.as_ref().split_once('=') {
            Some((key, value)) => Ok((key.trim().replace('_', "-"), value.trim().to_owned())),
            None => Err(SettingError::Malformed(pair.as_ref().to_owned())),
        };
        pairs.into_iter().map(split).collect::<Result<_, _>>().map(Self)
    }

    /// The keys and values, in the order given.
    pub fn pairs(&self) -> &[(String, String)] {
        &self.0
    }

    /// These values, with a preset's `KEY=VALUE` texts for the keys that they leave unset.
    pub fn over(&self, preset: &[&str]) -> Result<Self, SettingError> {
        Ok(Self([Self::parse(preset)?.0, self.0.clone()].concat()))
    }

    /// Checks that every key belongs to one of the groups of options.
    pub fn check_keys(&self, groups: &[&[Setting]]) -> Result<(), SettingError> {
        let keys: Vec<String> = groups.iter().copied().flatten().map(Setting::key).collect();
        let Some((key, _)) = self.0.iter().find(|(key, _)| !keys.contains(key)) else {
            return Ok(());
        };
        let advice = match keys.iter().find(|known| strsim::damerau_levenshtein(known, key) <= 2) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None if keys.is_empty() => {
                "this method has none; name another with --method".to_owned()
            }
            None => format!("the settings are {}", keys.join(", ")),
        };
        Err(SettingError::Unknown { key: key.clone(), advice })
    }

    /// The value set for the field `name`, or `default`.
    pub fn value<T: FromStr + PartialOrd + Display>(
        &self,
        name: &str,
        default: T,
        range: RangeInclusive<T>,
    ) -> Result<T, SettingError> {
        let key = name.replace('_', "-");
        let Some((_, value)) = self.0.iter().rfind(|pair| pair.0 == key) else {
            return Ok(default);
        };
        let parsed = value.parse().ok().filter(|parsed| range.contains(parsed));
        parsed.ok_or_else(|| SettingError::BadValue {
            key,
            value: value.clone(),
            least: range.start().to_string(),
            greatest: range.end().to_string(),
            default: default.to_string(),
        })
    }
}

/// Declares a struct of options. Each field's one line of documentation is also its help.
///
/// ```
/// fewmul_driver::settings! {
///     /// How to walk.
///     pub struct Walk {
///         /// Steps before a restart.
///         restart_after: u64 = 1000, 1..=1000000;
///     }
/// }
/// let overrides = fewmul_driver::settings::Overrides::parse(["restart-after=5"])?;
/// assert_eq!(Walk::read(&overrides)?.restart_after, 5);
/// assert_eq!(Walk::OPTIONS[0].default, "1000");
/// # Ok::<(), fewmul_driver::settings::SettingError>(())
/// ```
#[macro_export]
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $(
                #[doc = $meaning:literal]
                $field:ident: $type:ty = $default:expr, $range:expr;
            )*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug)]
        $visibility struct $name {
            $(#[doc = $meaning] pub $field: $type,)*
        }

        impl $name {
            /// The options, for help and for checking keys.
            pub const OPTIONS: &[$crate::settings::Setting] = &[$($crate::settings::Setting {
                name: stringify!($field),
                default: stringify!($default),
                meaning: $meaning.trim_ascii(),
            },)*];

            /// The defaults, with the values that `overrides` sets for them.
            pub fn read(
                overrides: &$crate::settings::Overrides,
            ) -> Result<Self, $crate::settings::SettingError> {
                Ok(Self {
                    $($field: overrides.value(stringify!($field), $default, $range)?,)*
                })
            }
        }
    };
}
