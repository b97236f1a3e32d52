//! What the charts and tables of several studies ask of their parameters and tallies.

use std::cmp::Reverse;

use indexmap::{IndexMap, IndexSet};

use super::page::Text;
use super::panel::{Axis, Unit};
use crate::study::{Level, Metric, Point, Sweep, Tally};
use crate::units::{Bytes, Time, number};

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

/// The values at `point` of the parameters whose numbers are `wanted`, such as `window = 2m, rate = 500`.
pub fn setting(sweep: &Sweep, point: &Point, wanted: impl Fn(usize) -> bool) -> String {
    let pairs = sweep.parameters.iter().zip(&point.levels).enumerate().filter(|(nth, _)| wanted(*nth));
    let pairs = pairs.map(|(_, (parameter, level))| format!("{} = {}", short_path(&parameter.path), level.text));
    pairs.collect::<Vec<_>>().join(", ")
}

/// `path` without the part that only says which section of the file it is in.
pub fn short_path(path: &str) -> &str {
    ["cluster.", "stream.", "table."].into_iter().find_map(|section| path.strip_prefix(section)).unwrap_or(path)
}

/// An axis for a parameter's values: by their size if all have one, and otherwise by name.
pub fn axis<'a>(levels: impl Iterator<Item = &'a Level> + Clone, is_log: bool) -> Axis {
    let Some(sizes) = levels.clone().map(|level| level.number).collect::<Option<Vec<_>>>() else {
        return Axis::named(Vec::from_iter(levels.map(|level| level.text.clone()).collect::<IndexSet<_>>()));
    };
    let unit = match levels.map(|level| level.text.as_str()).find(|text| text.parse::<f64>().is_err()) {
        Some(text) if text.ends_with('%') => Unit::Share,
        Some(text) if text.parse::<Time>().is_ok() => Unit::Clock,
        Some(text) if text.parse::<Bytes>().is_ok() => Unit::Bytes,
        _ if sizes.iter().all(|size| size.fract() == 0.0) => Unit::Count,
        _ => Unit::Number,
    };
    if is_log && sizes.iter().all(|size| *size > 0.0) {
        Axis::log_around(sizes, unit)
    } else {
        Axis::around(sizes, unit)
    }
}

/// Where `level` lies on an [`axis`] that was made for it.
pub fn position(axis: &Axis, level: &Level) -> f64 {
    axis.value_of(&level.text).or(level.number).unwrap_or_default()
}
