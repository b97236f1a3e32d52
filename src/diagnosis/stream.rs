//! What became of one stream's requests.

use indexmap::IndexMap;
use serde::Serialize;

use super::verdict::Judge;
use super::{Bill, Check, Course, Verdict};
use crate::recording::{Breakdown, Failure, Percentiles, Recording, StepRecord, StreamRecord};
use crate::scenario::{Billing, Op};
use crate::units::StreamId;

/// What became of one stream's requests, after the warm-up.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StreamSummary {
    /// Whether it met its objective.
    pub verdict: Verdict,
    /// Whether there were so few requests, or the result was so close, that chance could have given this verdict.
    pub thin_evidence: bool,
    /// Its requests, which is `ok` + `failed`.
    pub offered: u64,
    /// First attempts and retries.
    pub attempts: u64,
    /// The requests that succeeded.
    pub ok: u64,
    /// Those that failed.
    pub failed: u64,
    /// The failures by cause.
    pub errors: IndexMap<&'static str, u64>,
    /// The transactions that the application gave up, which count as ok.
    pub abandoned: u64,
    /// Requests a second, over the whole run.
    pub offered_per_s: f64,
    /// Requests a second that succeeded before the run's end.
    pub goodput_per_s: f64,
    /// The rows that reads and scans returned.
    pub rows_read: u64,
    /// The rows inserted, updated or deleted.
    pub rows_written: u64,
    /// The index entries written or removed.
    pub index_rows_written: u64,
    /// Those for each row written.
    pub index_rows_per_write: f64,
    /// The calls that a request made, with parallel ones and retries: its fan-out.
    pub calls_per_request: f64,
    /// The tombstones that scans crossed.
    pub tombstones_skipped: u64,
    /// From the first offer to the end, across retries, with failed requests.
    pub latency_ms: Latency,
    /// From a commit's return until its indexes have it. None unless index writes are asynchronous.
    pub index_lag_ms: Option<Latency>,
    /// When a stream with `total_rows` came to their end.
    pub finished_at_s: Option<f64>,
    /// Each part of the objective.
    pub checks: Vec<Check>,
    /// How the trouble began, peaked and ended.
    #[serde(flatten)]
    pub course: Course,
    /// Where a mean request's time went. Steps that run side by side each count in full.
    pub time_ms: TimeSpent,
    /// Each step, or each operation of a stream without steps.
    pub steps: IndexMap<String, StepSummary>,
    /// What the service would count.
    pub bill: Bill,
}

/// A summary of times, in milliseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Latency {
    pub mean: f64,
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub p999: f64,
    pub max: f64,
}

/// What one step did.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StepSummary {
    /// How many times it ran.
    pub runs: u64,
    /// The calls that it made, with parallel ones and retries.
    pub calls: u64,
    /// The rows that it read, wrote or deleted.
    pub rows: u64,
    /// Where a mean run's time went.
    pub time_ms: TimeSpent,
    /// What the service would count.
    pub bill: Bill,
}

/// Where time went, in milliseconds, along the slowest part of each call.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct TimeSpent {
    /// Waiting for a core.
    pub queue: f64,
    /// Being served, apart from tombstones.
    pub service: f64,
    /// Skipping tombstones.
    pub tombstones: f64,
    /// Waiting for an entity group.
    pub locks: f64,
    /// Waiting for a tablet that was moving or whose server had crashed.
    pub moves: f64,
    /// Waiting to retry.
    pub backoff: f64,
    /// The cluster's `base_latency`.
    pub network: f64,
    /// A `wait` step's own time.
    pub wait: f64,
}

impl TimeSpent {
    pub(super) fn of(stream: &StreamRecord) -> Self {
        Self::mean(&stream.steps, stream.total.counts.offered)
    }

    /// The mean, over `runs`, of the time that `steps` took in all.
    fn mean(steps: &[StepRecord], runs: u64) -> Self {
        let mean = |part: fn(&Breakdown) -> f64| {
            steps.iter().fold(0.0, |sum, step| sum + part(&step.time)) * 1e3 / runs.max(1) as f64
        };
        Self {
            queue: mean(|time| time.queue),
            service: mean(|time| time.service),
            tombstones: mean(|time| time.tombstones),
            locks: mean(|time| time.locks),
            moves: mean(|time| time.moves),
            backoff: mean(|time| time.backoff),
            network: mean(|time| time.network),
            wait: mean(|time| time.wait),
        }
    }

    /// Each part with its name in results.
    pub fn parts(&self) -> [(&'static str, f64); 8] {
        [
            ("queue", self.queue),
            ("service", self.service),
            ("tombstones", self.tombstones),
            ("locks", self.locks),
            ("moves", self.moves),
            ("backoff", self.backoff),
            ("network", self.network),
            ("wait", self.wait),
        ]
    }
}

impl From<Percentiles> for Latency {
    fn from(times: Percentiles) -> Self {
        Self {
            mean: times.mean.as_millis(),
            p50: times.p50.as_millis(),
            p95: times.p95.as_millis(),
            p99: times.p99.as_millis(),
            p999: times.p999.as_millis(),
            max: times.max.as_millis(),
        }
    }
}

impl StreamSummary {
    pub(super) fn new(id: StreamId, recording: &Recording, billing: Billing) -> Self {
        let stream = &recording.streams[id.index()];
        let counts = &stream.total.counts;
        let judge = Judge::of(stream, recording);
        let checks = judge.checks(stream, recording);
        let verdict = Verdict::of_all(checks.iter().map(|check| check.verdict));
        let sum = |ops: &[Op], count: fn(&StepRecord) -> u64| -> u64 {
            stream.steps.iter().filter(|step| ops.contains(&step.op)).map(count).sum()
        };
        let (reads, writes) = ([Op::Read, Op::Scan], [Op::Insert, Op::Update, Op::Delete]);
        let rows_written = sum(&writes, |step| step.rows);
        let index_rows_written = sum(&writes, |step| step.index_rows);
        let calls = sum(&reads, |step| step.calls) + sum(&writes, |step| step.calls);
        let seconds = (recording.duration - recording.warmup).as_secs().max(f64::MIN_POSITIVE);
        Self {
            verdict,
            thin_evidence: verdict.is_thin(checks.iter().map(|check| (check.verdict, check.thin_evidence))),
            offered: counts.offered,
            attempts: counts.attempts(),
            ok: counts.ok(),
            failed: counts.failed(),
            errors: Failure::ALL.into_iter().map(Failure::name).zip(counts.failures).collect(),
            abandoned: counts.abandoned,
            offered_per_s: counts.offered as f64 / seconds,
            goodput_per_s: completed_ok(stream, recording) as f64 / seconds,
            rows_read: sum(&reads, |step| step.rows),
            rows_written,
            index_rows_written,
            index_rows_per_write: index_rows_written as f64 / rows_written.max(1) as f64,
            calls_per_request: calls as f64 / counts.offered.max(1) as f64,
            tombstones_skipped: counts.tombstones_skipped,
            latency_ms: stream.total.latency.into(),
            index_lag_ms: (counts.async_commits > 0).then(|| stream.total.index_lag.into()),
            finished_at_s: stream.finished_at.map(|time| time.as_secs()),
            checks,
            course: Course::new(id, recording, &judge),
            time_ms: TimeSpent::of(stream),
            steps: stream.steps.iter().map(|step| (step.name.clone(), StepSummary::new(step, billing))).collect(),
            bill: stream.steps.iter().map(|step| Bill::of_step(step, billing)).sum(),
        }
    }

    /// The p99 of its worst window, unless it had no requests.
    pub(crate) fn worst_p99_ms(&self) -> Option<f64> {
        self.course.worst_window.as_ref().map(|window| window.p99_ms)
    }

    /// The p99 that its objective allows, if it has one.
    pub(crate) fn p99_limit_ms(&self) -> Option<f64> {
        self.checks.iter().find(|check| check.name == "p99")?.limit_ms
    }
}

impl StepSummary {
    fn new(step: &StepRecord, billing: Billing) -> Self {
        Self {
            runs: step.runs,
            calls: step.calls,
            rows: step.rows,
            time_ms: TimeSpent::mean(std::slice::from_ref(step), step.runs),
            bill: Bill::of_step(step, billing),
        }
    }
}

fn completed_ok(stream: &StreamRecord, recording: &Recording) -> u64 {
    let periods = stream.finest().iter().zip(&stream.completions);
    periods.filter(|(period, _)| period.start >= recording.warmup).map(|(_, ended)| ended.ok).sum()
}
