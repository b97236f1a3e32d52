use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Value;

use super::read::{self, from_value};
use super::{Literal, Problem};
use crate::units::{Bytes, Time};

/// A Bigtable table, a Datastore kind or a Firestore collection.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Table {
    /// The row key, a template over fields such as `"{user:06}#{created:desc}"`.
    pub key: Option<String>,
    /// Takes that table's fields and row identities and, unless given here, its key, parent, indexes and row size.
    pub like: Option<String>,
    /// The field whose value is the row's entity group. It leads the row key.
    pub parent: Option<String>,
    /// The rows present at the start: none by default, or every key of a trace that does more than insert.
    pub rows: Option<Rows>,
    /// The time before the start over which those rows were born. One day by default.
    pub history: Option<Time>,
    /// The size of a row. 1 KiB by default.
    pub row_size: Option<Bytes>,
    /// Cuts the table at the start, in place of the splits that its size would have left.
    pub presplit: Option<Presplit>,
    /// Composite indexes, each a list of fields. A leading `-` sorts a field downwards.
    pub indexes: Option<Vec<Vec<String>>>,
    /// The fields that keys, indexes and queries use.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub fields: IndexMap<String, Field>,
}

/// The rows present at the start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Rows {
    /// One for each combination of the key's choices.
    All,
    /// That many.
    #[serde(untagged)]
    Count(u64),
}

from_value!(Rows, |value| match value {
    Value::String(word) if read::spells(word, "all") => Ok(Self::All),
    Value::Integer(_) | Value::Float(_) => read::value(value).map(Self::Count),
    _ => Err(Problem::expected("a number of rows or \"all\"", value)),
});

/// Where a table is cut at the start.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Presplit {
    /// The table and each of its indexes, into that many equal shares.
    Shares(u32),
    /// The table, at these keys.
    Keys(Vec<String>),
}

from_value!(Presplit, |value| match value {
    Value::Array(_) => read::value(value).map(texts).map(Self::Keys),
    Value::Integer(_) | Value::Float(_) => read::value(value).map(Self::Shares),
    _ => Err(Problem::expected("a number of tablets or a list of keys", value)),
});

fn texts(literals: Vec<Literal>) -> Vec<String> {
    literals.into_iter().map(Literal::into_text).collect()
}

/// One field of a table.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Field {
    /// How its values come about.
    #[serde(flatten)]
    pub kind: FieldKind,
    /// Whether it has an ascending and a descending index. Under Datastore's and Firestore's rules,
    /// each field outside the key does by default.
    pub indexed: Option<bool>,
}

from_value!(Field, |value| match value {
    Value::Table(keys) => Ok(Self { kind: FieldKind::read(keys)?, indexed: read::optional(keys, "indexed")? }),
    _ => Err(Problem::expected("a field such as { type = \"timestamp\" }", value)),
});

/// How a field's values come about.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum FieldKind {
    /// 1, 2, 3 and so on.
    Sequence,
    /// Ids from Datastore's allocator.
    Scattered,
    /// Firestore's twenty random characters.
    AutoId,
    /// A random UUID.
    Uuid4,
    /// A UUID that begins with the time.
    Uuid7,
    /// A ULID, which begins with the time.
    Ulid,
    /// A Snowflake id: the time, a worker and a counter.
    Snowflake,
    /// The time at which the row was written.
    Timestamp {
        /// Added to the time, as for an expiry.
        offset: Option<Time>,
        /// The time is rounded down to a multiple of this. One microsecond by default.
        resolution: Option<Time>,
        /// A random addition of up to this much for each row, before rounding.
        spread: Option<Time>,
    },
    /// One of a set of values.
    Choice {
        /// The values are the numbers from 0 up to, but without, this.
        count: Option<u64>,
        /// Skews the choice: the nth value is chosen in proportion to n^-zipf.
        zipf: Option<f64>,
        /// The values, in place of `count`.
        #[schemars(with = "Option<Vec<Literal>>")]
        values: Option<Vec<String>>,
        /// How often each of `values` is chosen.
        weights: Option<Vec<f64>>,
    },
    /// A hash of another field, from 0.
    Hash {
        /// That field.
        of: String,
        /// How many values the hash has.
        buckets: u64,
    },
    /// Other fields, one after the other.
    Concat {
        /// Those fields.
        of: Vec<String>,
    },
}

/// Makes a kind of field from its keys.
type Reader = fn(&toml::Table) -> Result<FieldKind, Problem>;

impl FieldKind {
    /// Each `type`, with its own keys and its reader.
    const TYPES: [(&str, (&[&str], Reader)); 11] = [
        ("sequence", (&[], |_| Ok(Self::Sequence))),
        ("scattered", (&[], |_| Ok(Self::Scattered))),
        ("auto-id", (&[], |_| Ok(Self::AutoId))),
        ("uuid4", (&[], |_| Ok(Self::Uuid4))),
        ("uuid7", (&[], |_| Ok(Self::Uuid7))),
        ("ulid", (&[], |_| Ok(Self::Ulid))),
        ("snowflake", (&[], |_| Ok(Self::Snowflake))),
        ("timestamp", (&["offset", "resolution", "spread"], Self::read_timestamp)),
        ("choice", (&["count", "zipf", "values", "weights"], Self::read_choice)),
        ("hash", (&["of", "buckets"], Self::read_hash)),
        ("concat", (&["of"], |keys| Ok(Self::Concat { of: read::required(keys, "of")? }))),
    ];

    fn read(keys: &toml::Table) -> Result<Self, Problem> {
        let name: String = read::required(keys, "type")?;
        let (own, reader) = read::word(&name, Self::TYPES).map_err(|problem| problem.under(&["type"]))?;
        read::only(keys, &[&["type", "indexed"], own].concat())?;
        reader(keys)
    }

    fn read_timestamp(keys: &toml::Table) -> Result<Self, Problem> {
        Ok(Self::Timestamp {
            offset: read::optional(keys, "offset")?,
            resolution: read::optional(keys, "resolution")?,
            spread: read::optional(keys, "spread")?,
        })
    }

    fn read_choice(keys: &toml::Table) -> Result<Self, Problem> {
        Ok(Self::Choice {
            count: read::optional(keys, "count")?,
            zipf: read::optional(keys, "zipf")?,
            values: read::optional(keys, "values")?.map(texts),
            weights: read::optional(keys, "weights")?,
        })
    }

    fn read_hash(keys: &toml::Table) -> Result<Self, Problem> {
        Ok(Self::Hash { of: read::required(keys, "of")?, buckets: read::required(keys, "buckets")? })
    }
}
