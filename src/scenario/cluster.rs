use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml::Value;

use super::or_none::OrNone;
use super::read::{self, from_value};
use super::{Problem, Shape};
use crate::units::{Bytes, Share, Time};

/// The servers and their policies. A preset fills in whatever the file leaves out.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cluster {
    /// The preset that the other constants start from.
    pub preset: String,
    /// Whose rules apply to keys and indexes.
    pub rules: Rules,
    /// How the service counts work for its bill.
    pub billing: Billing,
    /// How many servers there are.
    pub servers: Servers,
    /// The requests that one server works on at once, from one queue.
    pub cores: u32,
    /// The mean server time of one point read of up to 1 KiB.
    pub read_cost: Time,
    /// The mean server time of writing one row of up to 1 KiB.
    pub write_cost: Time,
    /// The part of those costs that a call pays once for each tablet, however many rows it has there.
    pub call_overhead: Share,
    /// The mean server time of each KiB scanned, and of each KiB of a row beyond its first.
    pub scan_cost: Time,
    /// The mean server time that a scan takes to skip one tombstone.
    pub tombstone_cost: Time,
    /// The size of an index entry, or of a row's key alone.
    pub entry_size: Bytes,
    /// How server time varies about its mean.
    pub service: Service,
    /// The standard deviation of lognormal server time, divided by its mean.
    pub service_cv: f64,
    /// The network and storage time of each call, which does not queue.
    pub base_latency: Time,
    /// A server refuses work that would queue for longer than this, or `"none"`.
    #[serde(with = "super::or_none")]
    #[schemars(with = "OrNone<Time>")]
    pub max_wait: Option<Time>,
    /// What becomes of queued work whose caller has given up.
    pub expired: Expired,
    /// How often the policies look at the cluster.
    pub tick: Time,
    /// When a tablet splits.
    pub split: Split,
    /// When neighbouring tablets merge.
    pub merge: Merge,
    /// When a tablet moves.
    pub balance: Balance,
    /// When tombstones are cleared.
    pub compaction: Compaction,
    /// The limits of entity groups and transactions.
    pub group: Group,
    /// Whether a commit waits for its index writes.
    pub index_writes: IndexWrites,
    /// Resizes a fixed cluster by its load.
    #[serde(default, with = "super::or_none")]
    #[schemars(with = "OrNone<Autoscale>")]
    pub autoscale: Option<Autoscale>,
    /// How long after a crash the server's tablets move.
    pub failover: Time,
    /// What the service's client library does, unless a stream says otherwise.
    pub client: Clients,
}

/// Whose rules apply to keys and indexes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Rules {
    /// Keys are bytes and nothing is indexed unless it is listed.
    Bigtable,
    /// Fields are indexed both ways, and a composite index cannot hold an unindexed field.
    Datastore,
    /// Fields are indexed both ways, and a composite index can hold any field.
    Firestore,
}

/// How the service counts work for its bill.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Billing {
    /// Node-hours and storage alone.
    Nodes,
    /// Entities read, written and deleted. Keys-only and projection queries are small operations.
    Entities,
    /// Documents read, written and deleted, whichever of their fields are returned.
    Documents,
    /// As entities, but each index row is a billed write too.
    IndexWrites,
}

/// How many servers there are.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Servers {
    /// As many as the tablets need.
    Elastic,
    /// A number, or a schedule.
    #[serde(untagged)]
    Fixed(Shape),
}

from_value!(Servers, |value| match value {
    Value::String(word) if read::spells(word, "elastic") => Ok(Self::Elastic),
    Value::String(_) => Err(Problem::expected("a number of servers, a shape or \"elastic\"", value)),
    _ => read::value(value).map(Self::Fixed),
});

/// How server time varies about its mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Service {
    /// Without memory, as in the M/M/1 queue.
    Exponential,
    /// Not at all.
    Constant,
    /// With a heavy tail, set by `service_cv`.
    Lognormal,
}

/// What becomes of queued work whose caller has given up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Expired {
    /// The server does it anyway.
    Serve,
    /// The server skips it.
    Drop,
}

/// Whether a commit waits for its index writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum IndexWrites {
    /// It does.
    Sync,
    /// The commit returns first.
    Async,
}

/// When a tablet splits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Split {
    /// `"load"`, `"cockroachdb"`, `"size"`, `"none"`, or a policy of your own.
    pub policy: String,
    /// The share of a server that a tablet must be offered to count as hot.
    pub threshold: Share,
    /// For `"cockroachdb"`: the rows a second that make a tablet hot, in place of `threshold`.
    pub qps: Option<f64>,
    /// How long a tablet must stay hot.
    pub window: Time,
    /// The size at which a tablet splits whatever its load.
    pub max_size: Bytes,
    /// The fewest rows that a split by load leaves on either side.
    pub min_rows: u64,
    /// Settings for a policy of your own.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub options: IndexMap<String, f64>,
}

/// When neighbouring tablets merge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Merge {
    /// How long both must have been cold, or `"none"` for never.
    #[serde(with = "super::or_none")]
    #[schemars(with = "OrNone<Time>")]
    pub after: Option<Time>,
    /// The share of a server under which a tablet is cold.
    pub below: Share,
}

/// When a tablet moves.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Balance {
    /// `"load"`, `"none"`, or a policy of your own.
    pub policy: String,
    /// The load over which a server sheds a tablet.
    pub threshold: Share,
    /// In an elastic pool, the load up to which a server is filled before a new one is taken.
    pub fill: Share,
    /// The time over which load is averaged.
    pub window: Time,
    /// The shortest time between two moves from or to one server of a fixed cluster.
    pub interval: Time,
    /// How long a moving tablet is unavailable.
    pub pause: Time,
    /// Settings for a policy of your own.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub options: IndexMap<String, f64>,
}

/// When tombstones are cleared.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Compaction {
    /// `"periodic"`, `"none"`, or a policy of your own.
    pub policy: String,
    /// Each tablet compacts this often, at its own phase.
    pub lag: Time,
    /// Settings for a policy of your own.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub options: IndexMap<String, f64>,
}

/// The limits of entity groups and transactions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Group {
    /// The commits a second that one group sustains, or `"none"`.
    #[serde(with = "super::or_none")]
    #[schemars(with = "OrNone<f64>")]
    pub rate: Option<f64>,
    /// The commits that a rested group takes at once.
    pub burst: u32,
    /// How long a call waits for a group, and how long an abandoned transaction keeps its locks.
    pub lock_timeout: Time,
    /// The most groups in one transaction, or `"none"`.
    #[serde(with = "super::or_none")]
    #[schemars(with = "OrNone<u32>")]
    pub per_transaction: Option<u32>,
}

/// Resizes a fixed cluster by its load.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Autoscale {
    /// The fewest servers.
    pub min: u32,
    /// The most servers.
    pub max: u32,
    /// The mean utilisation to aim for.
    pub target: Share,
    /// How often the size is reconsidered. One minute by default.
    #[serde(default = "Autoscale::default_interval")]
    pub interval: Time,
    /// How long servers must have been spare before they go. Ten minutes by default.
    #[serde(default = "Autoscale::default_cooldown")]
    pub cooldown: Time,
}

impl Autoscale {
    fn default_interval() -> Time {
        Time::from_secs(60)
    }

    fn default_cooldown() -> Time {
        Time::from_secs(600)
    }
}

/// What the service's client library does for each kind of call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Clients {
    /// Point reads.
    pub read: Client,
    /// Inserts, updates and deletes.
    pub write: Client,
    /// Scans and queries.
    pub scan: Client,
    /// Transactions, which are retried as a whole.
    pub transaction: Client,
}

/// Deadlines and retries. Whatever is left out comes from the preset.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Client {
    /// How long each attempt may take.
    pub deadline: Option<Time>,
    /// The most attempts, with the first.
    pub attempts: Option<u32>,
    /// Whether an attempt that passed its deadline is retried. It is, unless this says otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_timeouts: Option<bool>,
    /// The wait before the first retry.
    pub backoff: Option<Time>,
    /// Each further wait is this many times as long.
    pub multiplier: Option<f64>,
    /// The longest wait.
    pub max_backoff: Option<Time>,
    /// The part of each wait that is random: at 100% it is anywhere from nothing to its full length.
    pub jitter: Option<Share>,
    /// Retries are at most this share of first attempts.
    pub budget: Option<Share>,
    /// The most calls of one step that wait for a retry at once. Beyond that, a failed call is not retried.
    pub max_pending: Option<u64>,
}
