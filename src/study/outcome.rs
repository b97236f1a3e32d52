//! The few figures that a study keeps of each run.

use serde::{Deserialize, Serialize};

use crate::diagnosis::{KeyspaceSummary, StreamSummary, Summary, Verdict};

/// The figures that a study keeps of one run.
///
/// Sweeps store these. A field added later needs a default, so that earlier folders still open.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The seed of the run.
    pub seed: u64,
    /// Its verdict, unless it ended in an error.
    pub verdict: Option<Verdict>,
    /// The cause in its first finding.
    pub cause: Option<String>,
    /// Why it has no result.
    pub error: Option<String>,
    /// Each stream.
    pub streams: Vec<StreamOutcome>,
    /// What its policies did. Runs of model version 1 lack it.
    #[serde(default)]
    pub cluster: Option<ClusterOutcome>,
}

/// What a run's policies did and what that cost, over all tables and indexes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ClusterOutcome {
    /// The tablets at the end.
    pub tablets: u64,
    /// How many split.
    pub splits: u64,
    /// How many merged into a neighbour.
    pub merges: u64,
    /// How many moved.
    pub moves: u64,
    /// The most servers at any time.
    pub peak_servers: u32,
    /// The hours that servers were in the cluster.
    pub node_hours: f64,
}

/// The figures that a study keeps of one stream. Most are those of its [`StreamSummary`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct StreamOutcome {
    pub name: String,
    pub verdict: Verdict,
    pub offered: u64,
    pub attempts: u64,
    pub ok: u64,
    pub failed: u64,
    pub rows_read: u64,
    pub rows_written: u64,
    pub index_rows_written: u64,
    pub tombstones_skipped: u64,
    pub goodput_per_s: f64,
    pub mean_ms: f64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    pub p999_ms: f64,
    /// The p99 of its worst window.
    pub worst_p99_ms: f64,
    /// The p99 that its objective allows, if it has one.
    pub p99_limit_ms: Option<f64>,
}

impl Outcome {
    /// The figures in `summary`.
    pub fn of(summary: &Summary) -> Self {
        Self {
            seed: summary.seed,
            verdict: Some(summary.verdict),
            cause: summary.findings.first().map(|finding| finding.cause.name().to_owned()),
            error: None,
            streams: summary.streams.iter().map(|(name, stream)| StreamOutcome::of(name, stream)).collect(),
            cluster: Some(ClusterOutcome::of(summary)),
        }
    }

    /// A run on `seed` that came to no result.
    pub(super) fn of_error(seed: u64, error: String) -> Self {
        Self { seed, verdict: None, cause: None, error: Some(error), streams: Vec::new(), cluster: None }
    }

    /// Whether the run met its objective.
    pub fn passed(&self) -> bool {
        self.verdict == Some(Verdict::Pass)
    }

    /// The stream called `name`.
    pub fn stream(&self, name: &str) -> Option<&StreamOutcome> {
        self.streams.iter().find(|stream| stream.name == name)
    }
}

impl ClusterOutcome {
    fn of(summary: &Summary) -> Self {
        let keyspaces = || summary.tables.values().chain(summary.indexes.iter().map(|index| &index.keyspace));
        let sum = |count: fn(&KeyspaceSummary) -> u64| keyspaces().map(count).sum();
        Self {
            tablets: sum(|keyspace| keyspace.tablets),
            splits: sum(|keyspace| keyspace.splits),
            merges: sum(|keyspace| keyspace.merges),
            moves: sum(|keyspace| keyspace.moves),
            peak_servers: summary.cluster.peak_servers,
            node_hours: summary.cluster.node_hours,
        }
    }
}

impl StreamOutcome {
    fn of(name: &str, stream: &StreamSummary) -> Self {
        let latency = stream.latency_ms;
        Self {
            name: name.to_owned(),
            verdict: stream.verdict,
            offered: stream.offered,
            attempts: stream.attempts,
            ok: stream.ok,
            failed: stream.failed,
            rows_read: stream.rows_read,
            rows_written: stream.rows_written,
            index_rows_written: stream.index_rows_written,
            tombstones_skipped: stream.tombstones_skipped,
            goodput_per_s: stream.goodput_per_s,
            mean_ms: latency.mean,
            p50_ms: latency.p50,
            p99_ms: latency.p99,
            p999_ms: latency.p999,
            worst_p99_ms: stream.worst_p99_ms().unwrap_or(0.0),
            p99_limit_ms: stream.p99_limit_ms(),
        }
    }
}

/// A figure that is averaged over replications.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "&str")]
pub enum Metric {
    /// Requests a second that succeeded.
    Goodput,
    /// The share of requests that failed.
    ErrorShare,
    /// The mean latency.
    Mean,
    /// The median latency.
    P50,
    /// The 99th percentile.
    P99,
    /// The 99.9th percentile.
    P999,
    /// The 99th percentile of the worst window.
    WorstP99,
}

impl Metric {
    /// Every metric, in the order of the columns.
    pub const ALL: [Self; 7] =
        [Self::Goodput, Self::ErrorShare, Self::Mean, Self::P50, Self::P99, Self::P999, Self::WorstP99];

    /// The metric's name in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Goodput => "goodput_per_s",
            Self::ErrorShare => "error_share",
            Self::Mean => "mean_ms",
            Self::P50 => "p50_ms",
            Self::P99 => "p99_ms",
            Self::P999 => "p999_ms",
            Self::WorstP99 => "worst_p99_ms",
        }
    }

    /// Its value for `stream`. Without requests there is no latency or share, which is not the same as zero.
    pub fn of(self, stream: &StreamOutcome) -> Option<f64> {
        Some(match self {
            Self::Goodput => stream.goodput_per_s,
            _ if stream.offered == 0 => return None,
            Self::ErrorShare => stream.failed as f64 / stream.offered as f64,
            Self::Mean => stream.mean_ms,
            Self::P50 => stream.p50_ms,
            Self::P99 => stream.p99_ms,
            Self::P999 => stream.p999_ms,
            Self::WorstP99 => stream.worst_p99_ms,
        })
    }
}

impl From<Metric> for &str {
    fn from(metric: Metric) -> Self {
        metric.name()
    }
}
