//! What traces contribute to a scenario: its length, and the values of some fields.

use std::cmp::Ordering;
use std::sync::Arc;

use super::declared::DeclaredStream;
use super::{Checked, require};
use crate::datafile::TraceColumn;
use crate::scenario::{KeyOrder, Problem, Scenario};
use crate::units::{Texts, Time};
use crate::workload::Replay;

const LONGEST_TRACE: Time = Time::from_secs(10 * 366 * 86_400);

pub fn replay(declared: &DeclaredStream, stop: Time) -> Option<Replay> {
    let (file, trace) = (declared.stream.trace.as_ref()?, declared.trace.clone()?);
    Some(Replay {
        trace,
        speed: file.speed,
        looping: file.looping,
        span: declared.stream.start.unwrap_or_default()..stop,
    })
}

/// The scenario's own duration, or else the end of its longest trace.
pub fn duration(scenario: &Scenario, streams: &[DeclaredStream]) -> Checked<Time> {
    let replays = streams.iter().filter_map(|stream| replay(stream, Time::NEVER)).filter(|replay| !replay.looping);
    let traced = replays.map(|replay| (replay.span.start + replay.pass_length()).max(Time::from_millis(1))).max();
    let missing = || {
        Problem::at(&["duration"], "the scenario needs a `duration`")
            .help("write `duration = \"10m\"` above the first table")
    };
    let duration = scenario.duration.or(traced).ok_or_else(missing)?;
    require(
        duration <= LONGEST_TRACE,
        &["duration"],
        "the trace lasts over ten years: check its `time_unit`, or set a `speed` or a `duration`",
    )?;
    require(
        scenario.warmup < duration,
        &["warmup"],
        format!("the warm-up must end before the run does, at {duration}"),
    )?;
    Ok(duration)
}

/// The columns of one or more traces that feed one field.
#[derive(Debug, Clone)]
pub struct TracedField<'t> {
    pub columns: Vec<&'t TraceColumn>,
    pub order: KeyOrder,
}

impl TracedField<'_> {
    /// The distinct values of all the columns, in key order.
    pub fn values(&self) -> Arc<Texts> {
        if let [column] = self.columns[..] {
            return column.values.clone();
        }
        let mut values: Vec<&str> = self.columns.iter().flat_map(|column| column.values.iter()).collect();
        // Whole numbers settle what a float cannot tell apart.
        let number = |text: &str| (text.parse::<f64>().unwrap_or(0.0), text.parse::<i128>().unwrap_or(0));
        let by_value = |left: &str, right: &str| {
            number(left).partial_cmp(&number(right)).filter(|_| self.order == KeyOrder::Numeric)
        };
        values.sort_by(|left, right| by_value(left, right).unwrap_or(Ordering::Equal).then(left.cmp(right)));
        values.dedup();
        Arc::new(values.into_iter().collect())
    }
}

/// Each row's value in `column`, as its place among a field's `values`.
pub fn ranks_among(column: &TraceColumn, values: &Arc<Texts>) -> Arc<Vec<u32>> {
    if Arc::ptr_eq(&column.values, values) {
        return column.ranks.clone();
    }
    let places: foldhash::HashMap<&str, u32> = values.iter().zip(0..).collect();
    let renamed: Vec<u32> = column.values.iter().map(|value| places.get(value).copied().unwrap_or(0)).collect();
    Arc::new(column.ranks.iter().map(|&rank| renamed[rank as usize]).collect())
}
