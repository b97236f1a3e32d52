//! What the charts and tables of several studies ask of their tallies.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::page::Text;
use crate::study::{Metric, Tally};
use crate::units::number;

const MOST_STREAMS: usize = 4;

/// The streams that there is room to show: those that failed most often.
pub fn charted_streams<'a>(tallies: impl Iterator<Item = &'a Tally>) -> Vec<&'a str> {
    let mut failures = IndexMap::<&str, usize>::new();
    for stream in tallies.flat_map(|tally| &tally.streams) {
        *failures.entry(&stream.name).or_default() += stream.failed;
    }
    failures.sort_by_key(|_, failed| Reverse(*failed));
    failures.into_keys().take(MOST_STREAMS).collect()
}

/// The mean of `metric`, or not a number if there is none.
pub fn mean(tally: &Tally, stream: &str, metric: Metric) -> f64 {
    tally.estimate(stream, metric).map_or(f64::NAN, |estimate| estimate.mean)
}

/// The mean of `metric` with its 95% interval, such as `31 ms ± 2 ms`.
pub fn with_margin(tally: &Tally, stream: &str, metric: Metric, format: fn(f64) -> String) -> String {
    let Some(estimate) = tally.estimate(stream, metric) else { return number::NONE.to_owned() };
    let margin = estimate.margin.map(|margin| format!(" ± {}", format(number::rounded(margin, 2))));
    format(estimate.mean) + &margin.unwrap_or_default()
}

/// The p99 that the objective of `stream` allows, unless the study varies that too.
pub fn p99_limit<'a>(tallies: impl Iterator<Item = &'a Tally>, stream: &str) -> Option<f64> {
    let mut limits =
        tallies.flat_map(|tally| &tally.streams).filter(|tally| tally.name == stream).map(|tally| tally.p99_limit_ms);
    let first = limits.next()?;
    first.filter(|_| limits.all(|limit| limit == first))
}

/// The verdict, with the runs behind it if they did not agree.
pub fn verdict(tally: &Tally) -> Text {
    let detail = match tally {
        Tally { errors: 1.., .. } => format!(" {} of {} ended in an error", tally.errors, tally.runs),
        Tally { passed: 1.., failed: 1.., .. } => format!(" on {} of {} seeds", tally.failed, tally.runs),
        _ => String::new(),
    };
    Text::from(tally.verdict()) + detail
}
