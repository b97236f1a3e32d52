//! Studies, through the binary and through the library.

mod compare;
mod limit;
mod resume;
mod sensitivity;
mod sweep;

use serde_json::Value;

use crate::workspace::Workspace;

/// An M/M/1 queue that serves 1,000 requests a second. Its latency is exponential, with a mean of 1 / (1000 - rate).
const QUEUE: &str = r#"
duration = "5s"
slo.p99 = "20ms"

[cluster]
preset = "bigtable-ssd"
servers = 1
read_cost = "1ms"
base_latency = "0ms"
split.policy = "none"
balance.policy = "none"

[table.Rows]
key = "{id}"
rows = 1000
presplit = 12
fields.id.type = "uuid4"

[stream.reads]
table = "Rows"
op = "read"
rate = 500

[variant.faster]
cluster.read_cost = "900us"
"#;

/// Scattered rows with an indexed timestamp, which Google says holds 500 writes a second.
const TIMESTAMPS: &str = r#"
duration = "6m"
cluster.preset = "datastore"

[table.Event]
key = "{id}"
rows = 10_000
presplit = 8
fields.id.type = "scattered"
fields.created.type = "timestamp"

[stream.ingest]
table = "Event"
op = "insert"
rate = 1000

[variant.exempt]
table.Event.fields.created.indexed = false
"#;

/// A workspace with `queue.toml` and `timestamps.toml`.
fn workspace() -> Workspace {
    Workspace::with(&[("queue.toml", QUEUE), ("timestamps.toml", TIMESTAMPS)])
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// The `key` of each item of `list`.
fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[key]).collect()
}
