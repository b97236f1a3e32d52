use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use toml::Value;

use super::read::{self, Form, from_value};
use super::{FileFormat, Literal, Problem};
use crate::units::{ParseError, Time, written_as_text};

/// A number that may change over time. Its times count from the start of the run, except a
/// ramp's, which count from its stream's `start`.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(deny_unknown_fields)]
pub enum Shape {
    /// Each value holds from its time to the next. Before the first it is zero.
    Steps(Vec<(Time, f64)>),
    /// Straight lines between the points, and level outside them.
    Points(Vec<(Time, f64)>),
    /// The same throughout.
    #[serde(untagged)]
    Constant(f64),
    /// Grows by a percentage at fixed intervals, up to `max`.
    #[serde(untagged)]
    Ramp {
        /// Written like `"500/50/5"`.
        ramp: Ramp,
        /// Where it levels off.
        max: Option<f64>,
    },
    /// A series from a monitoring export.
    #[serde(untagged)]
    File(Box<SeriesFile>),
}

impl Shape {
    /// The kinds that are written as tables. A file has further keys for its format.
    pub(super) const FORMS: &[Form] =
        &[&["ramp", "max"], &["steps"], &["points"], &["file", "time", "value", "per", "from", "scale"]];
}

from_value!(Shape, |value| match value {
    Value::Integer(_) | Value::Float(_) => read::value(value).map(Self::Constant),
    Value::Table(keys) if keys.contains_key("file") => read::value(value).map(Self::File),
    Value::Table(keys) => match read::form(keys, Self::FORMS)? {
        "ramp" => Ok(Self::Ramp { ramp: read::required(keys, "ramp")?, max: read::optional(keys, "max")? }),
        "steps" => read::required(keys, "steps").map(Self::Steps),
        "points" => read::required(keys, "points").map(Self::Points),
        _ => read::value(value).map(Self::File),
    },
    _ => Err(Problem::expected("a number or a shape", value)
        .help("write it like 500, { ramp = \"500/50/5\" } or { steps = [[\"0s\", 500], [\"5m\", 900]] }")),
});

/// `start` x (1 + `percent`/100)^floor(t / `every`).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ramp {
    /// The first value.
    pub start: f64,
    /// The growth at each step.
    pub percent: f64,
    /// The time between steps.
    pub every: Time,
}

impl FromStr for Ramp {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let invalid = |reason| ParseError::new(text, "a ramp", reason);
        let number = |part: &str| part.trim().parse::<f64>().ok().filter(|n| n.is_finite() && *n >= 0.0);
        let form = || invalid("write START/PERCENT/MINUTES, like \"500/50/5\"");
        let [start, percent, every] = text.split('/').collect::<Vec<_>>()[..] else { return Err(form()) };
        let start = number(start).ok_or_else(form)?;
        let percent = number(percent.trim().trim_end_matches('%')).ok_or_else(form)?;
        let every = every.parse().or_else(|_| format!("{every}m").parse()).map_err(|_| form())?;
        if start == 0.0 || every == Time::ZERO {
            return Err(invalid("its start and its minutes must be above zero"));
        }
        Ok(Self { start, percent, every })
    }
}

impl fmt::Display for Ramp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let every = self.every.to_string();
        write!(f, "{}/{}/{}", self.start, self.percent, every.strip_suffix('m').unwrap_or(&every))
    }
}

written_as_text!(Ramp, "a ramp such as \"500/50/5\"");

/// A series from a monitoring export.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct SeriesFile {
    /// The file, relative to the scenario.
    pub file: PathBuf,
    /// The column of times.
    pub time: String,
    /// The column of values.
    pub value: String,
    /// Says that the values are counts over this long, and not rates.
    pub per: Option<Time>,
    /// The time in the file at which the run starts. By default its first.
    #[serde(default, deserialize_with = "number_or_text")]
    #[schemars(!default, extend("type" = ["string", "integer"]))]
    pub from: Option<String>,
    /// Multiplies every value.
    #[serde(default = "read::one::<f64>")]
    pub scale: f64,
    /// How the file spells things.
    #[serde(flatten, deserialize_with = "read::flat::<SeriesFile, _, _>")]
    pub format: FileFormat,
}

/// A time with a fraction stays in quotes, as the file may have another decimal mark than TOML.
fn number_or_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(Literal::into_text))
}
