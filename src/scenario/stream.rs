use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Value;

use super::read::{self, Form, from_value};
use super::{Client, Problem, Shape, Slo, TraceFile};
use crate::units::{Share, Time};

/// One source of requests.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Stream {
    /// The one call that each request makes. With steps, its `table`, `pick`, `where`, `batch` and `if` are what they inherit.
    #[serde(flatten, deserialize_with = "read::flat::<Stream, _, _>")]
    pub call: Call,
    /// The calls of a request that makes several.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub step: IndexMap<String, Step>,
    /// Requests a second, arriving at random whatever became of the earlier ones.
    pub rate: Option<Shape>,
    /// Workers that each send their next request when the last has returned.
    pub workers: Option<Shape>,
    /// A file of real requests.
    pub trace: Option<TraceFile>,
    /// When the stream begins.
    pub start: Option<Time>,
    /// When it ends.
    pub stop: Option<Time>,
    /// It ends once it has asked for this many rows.
    pub total_rows: Option<u64>,
    /// Makes the steps lock and commit together.
    pub transaction: Option<Transaction>,
    /// Overrides the preset's client.
    #[serde(default, skip_serializing_if = "is_default")]
    pub client: Client,
    /// Overrides the scenario's objective.
    #[serde(default, skip_serializing_if = "is_default")]
    pub slo: Slo,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One call of a request that makes several.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Step {
    /// What it does.
    #[serde(flatten, deserialize_with = "read::flat::<Step, _, _>")]
    pub call: Call,
    /// The steps that must end before it starts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<String>,
    /// Runs it this many times in turn, on new rows.
    pub repeat: Option<u32>,
    /// How long a `wait` lasts.
    pub time: Option<Time>,
}

/// An operation and the rows that it touches.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Call {
    /// The table.
    pub table: Option<String>,
    /// The operation.
    pub op: Option<Op>,
    /// Which rows. Uniformly by default.
    pub pick: Option<Pick>,
    /// Binds fields to values.
    #[serde(rename = "where")]
    pub bindings: Option<IndexMap<String, Binding>>,
    /// The distinct rows of one call.
    pub batch: Option<u32>,
    /// Makes the call conditional.
    #[serde(rename = "if")]
    pub condition: Option<Condition>,
    /// The fields that an update changes.
    pub set: Option<Vec<String>>,
    /// The index that a scan reads. By default the table's key.
    pub index: Option<Vec<String>>,
    /// The most live rows that a scan returns.
    pub limit: Option<ScanLimit>,
    /// The rows that a scan reads and throws away first.
    pub offset: Option<u64>,
    /// What a scan returns.
    pub fetch: Option<Fetch>,
    /// Where a scan begins.
    pub from: Option<ScanFrom>,
}

/// What a call does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Op {
    /// Writes a new row, or overwrites the one that has its key.
    Insert,
    /// Reads rows by key.
    Read,
    /// Changes rows.
    Update,
    /// Removes rows, which leaves tombstones.
    Delete,
    /// Reads a range of a table or index.
    Scan,
    /// A step that only takes time.
    Wait,
}

/// Which rows a call touches.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(deny_unknown_fields)]
pub enum Pick {
    /// `"uniform"`: any live row.
    Uniform,
    /// `"oldest"`: the live rows that were written first.
    Oldest,
    /// `"latest"`: those written last.
    Latest,
    /// `"missing"`: keys that have no row.
    Missing,
    /// `"key-order"`: each row once, by key.
    KeyOrder,
    /// `"shuffled"`: each row once, in random order.
    Shuffled,
    /// `{ zipf = 0.99 }`: the nth most popular in proportion to n^-zipf, with the ranks scattered over the rows.
    #[serde(untagged)]
    Zipf {
        /// The exponent.
        zipf: f64,
        /// Draws over this many ranks and hashes them onto the rows, as YCSB does.
        items: Option<u64>,
    },
    /// `{ recent = 0.99 }`: the nth newest in proportion to n^-recent.
    #[serde(untagged)]
    Recent {
        /// The exponent.
        recent: f64,
    },
    /// `{ hot = "20%", share = "80%" }`: the oldest `hot` of the rows get `share` of the requests.
    #[serde(untagged)]
    Hotspot {
        /// The share of the rows that are hot.
        hot: Share,
        /// The share of the requests that go to them.
        share: Share,
    },
    /// `{ step = "NAME" }`: the rows that an earlier step found.
    #[serde(untagged)]
    Step {
        /// That step.
        step: String,
    },
}

impl Pick {
    /// The kinds that are written as tables.
    pub(super) const FORMS: &[Form] = &[&["zipf", "items"], &["recent"], &["hot", "share"], &["step"]];
}

from_value!(Pick, |value| match value {
    Value::String(word) if Self::FORMS.iter().any(|form| form[0] == word) => {
        Err(Problem::here(format!("`{word}` needs a value")).help(format!("write {{ {word} = ... }}")))
    }
    Value::String(word) => read::word(
        word,
        [
            ("uniform", Self::Uniform),
            ("oldest", Self::Oldest),
            ("latest", Self::Latest),
            ("missing", Self::Missing),
            ("key-order", Self::KeyOrder),
            ("shuffled", Self::Shuffled),
        ],
    ),
    Value::Table(keys) => Ok(match read::form(keys, Self::FORMS)? {
        "zipf" => Self::Zipf { zipf: read::required(keys, "zipf")?, items: read::optional(keys, "items")? },
        "recent" => Self::Recent { recent: read::required(keys, "recent")? },
        "hot" => Self::Hotspot { hot: read::required(keys, "hot")?, share: read::required(keys, "share")? },
        _ => Self::Step { step: read::required(keys, "step")? },
    }),
    _ => Err(Problem::expected("a pick such as \"uniform\" or { zipf = 0.99 }", value)),
});

/// What a field is bound to.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(deny_unknown_fields)]
pub enum Binding {
    /// `"any"`: a value drawn for each request.
    Any,
    /// `"each"`: one parallel call for each value.
    Each,
    /// `{ is = 42 }`: that value.
    Is(Literal),
    /// `{ min, max }`: a range, with its ends. Either may be left out.
    #[serde(untagged)]
    Range {
        /// The lowest value.
        min: Option<Literal>,
        /// The highest value.
        max: Option<Literal>,
    },
}

impl Binding {
    /// The kinds that are written as tables.
    pub(super) const FORMS: &[Form] = &[&["is"], &["min", "max"]];
}

from_value!(Binding, |value| match value {
    Value::String(word) if read::spells(word, "any") => Ok(Self::Any),
    Value::String(word) if read::spells(word, "each") => Ok(Self::Each),
    Value::Table(keys) => match read::form(keys, Self::FORMS)? {
        "is" => read::required(keys, "is").map(Self::Is),
        _ => Ok(Self::Range { min: read::optional(keys, "min")?, max: read::optional(keys, "max")? }),
    },
    _ => Err(Problem::expected("\"any\", \"each\", { is = ... } or { min = ..., max = ... }", value)),
});

/// A value of a field.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Literal {
    /// A number.
    Integer(i64),
    /// One of a choice's `values`, or a time such as `"now"` or `"now-10m"`.
    Text(String),
}

impl Literal {
    pub(super) fn into_text(self) -> String {
        match self {
            Self::Integer(number) => number.to_string(),
            Self::Text(text) => text,
        }
    }
}

from_value!(Literal, |value| match value {
    Value::String(text) => Ok(Self::Text(text.clone())),
    Value::Boolean(truth) => Ok(Self::Text(truth.to_string())),
    _ => read::value(value).map(Self::Integer).map_err(|_| Problem::expected("a whole number or text", value)),
});

/// When a call is made. Every part that is given must hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// Only if this step found nothing, or was skipped.
    pub missing: Option<String>,
    /// Only for the rows whose hash of this field, from 0 to 1, is under `below`.
    pub hash: Option<String>,
    /// The share of that field's values that pass.
    pub below: Option<Shape>,
}

/// The most live rows that a scan returns.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(deny_unknown_fields)]
pub enum ScanLimit {
    /// That many.
    Rows(u64),
    /// `{ min, max }`: a number drawn uniformly for each scan.
    Between {
        /// The fewest.
        min: u64,
        /// The most.
        max: u64,
    },
}

from_value!(ScanLimit, |value| match value {
    Value::Table(keys) => {
        read::only(keys, &["min", "max"])?;
        Ok(Self::Between { min: read::required(keys, "min")?, max: read::required(keys, "max")? })
    }
    _ => read::value(value).map(Self::Rows),
});

/// What a scan returns.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Fetch {
    /// Whole rows, which a scan of an index must then look up.
    #[default]
    Rows,
    /// Keys alone.
    Keys,
    /// The fields in the index: a projection.
    Index,
}

/// Where a scan begins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ScanFrom {
    /// At the start of its range.
    #[default]
    Start,
    /// At the end, backwards.
    End,
    /// At a row chosen by `pick`.
    Random,
    /// Where the last scan stopped.
    Cursor,
}

/// Makes a request's steps lock and commit together.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Transaction {
    /// The share that the application abandons before it writes. None by default.
    pub fail: Share,
    /// The share of those that it rolls back, which frees their locks at once. All by default.
    pub rollback: Share,
}

impl Default for Transaction {
    fn default() -> Self {
        Self { fail: Share(0.0), rollback: Share(1.0) }
    }
}
