//! The scenario file: its format, presets and overrides.

mod bounds;
mod builtin;
mod cluster;
mod data_paths;
mod diagnostic;
mod event;
mod file;
mod json_schema;
mod locate;
mod merge;
mod or_none;
mod overrides;
mod path;
mod preset;
mod problem;
mod read;
mod shape;
mod slo;
mod stream;
mod table;
mod trace;
mod write;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::units::Time;

pub use cluster::*;
pub use diagnostic::Diagnostic;
pub use event::*;
pub use file::ScenarioFile;
pub use overrides::Override;
pub(crate) use path::{dotted, split_path};
pub use preset::{Constant, Origin, PRESETS};
pub use problem::*;
pub use shape::*;
pub use slo::*;
pub use stream::*;
pub use table::*;
pub use trace::*;

/// One design under one load, with its preset, variant and overrides applied.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// A title. By default the file's stem.
    pub name: String,
    /// How long requests are offered. It may be left out when traces give it.
    pub duration: Option<Time>,
    /// The time at the start that is left out of the summary and the verdict.
    #[serde(default)]
    pub warmup: Time,
    /// The same scenario and seed give the same result.
    #[serde(default = "read::one::<u64>", serialize_with = "write::seed")]
    pub seed: u64,
    /// The servers and their policies.
    pub cluster: Cluster,
    /// Bigtable tables, Datastore kinds or Firestore collections.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub table: IndexMap<String, Table>,
    /// The traffic.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub stream: IndexMap<String, Stream>,
    /// The objective of each stream that does not have its own.
    pub slo: Slo,
    /// Brownouts and crashes.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub event: IndexMap<String, Event>,
}
