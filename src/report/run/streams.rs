//! How each stream fared against its objective.

use std::cmp::Reverse;

use crate::diagnosis::{Check, StreamSummary, Verdict};
use crate::report::page::{Block, Table, Text};
use crate::study::Run;
use crate::units::number;

type Row<'a> = (&'a String, &'a StreamSummary);

/// A table of every stream, and one of the course of the trouble in those that failed.
pub fn tables(run: &Run) -> Vec<Block> {
    let mut streams: Vec<Row> = run.summary.streams.iter().collect();
    streams.sort_by_key(|(_, stream)| Reverse((stream.verdict, stream.latency_ms.p99.to_bits())));
    let latency =
        |stream: &StreamSummary, millis: f64| number::millis(if stream.offered > 0 { millis } else { f64::NAN });
    let overview = Table::of(&streams)
        .words("Stream", |(name, _)| Text::strong(name))
        .words("Verdict", |(_, stream)| stream.verdict)
        .words("Objective", |(_, stream)| Text::join(stream.checks.iter().map(check), ", "))
        .figures("Requests", |(_, stream)| number::count(stream.offered))
        .figures("Failed", |(_, stream)| number::percent(stream.failed as f64 / stream.offered as f64))
        .figures("p50", |(_, stream)| latency(stream, stream.latency_ms.p50))
        .figures("p99", |(_, stream)| latency(stream, stream.latency_ms.p99))
        .figures("p99.9", |(_, stream)| latency(stream, stream.latency_ms.p999))
        .figures_if_any("Index lag p99", |(_, stream)| stream.index_lag_ms.map(|lag| number::millis(lag.p99)))
        .figures_if_any("Finished at", |(_, stream)| stream.finished_at_s.map(number::clock));
    let troubled = Table::of(streams.iter().filter(|(_, stream)| stream.course.first_breach_s.is_some()))
        .words("Failing stream", |(name, _)| Text::strong(name))
        .words_if_any("First breach", |(_, stream)| stream.course.first_breach_s.map(number::clock))
        .words_if_any("Worst window", |(_, stream)| worst_window(stream))
        .words("Recovery", |(_, stream)| recovery(stream))
        .words_if_any("Errors", |(_, stream)| errors(stream));
    overview.blocks().into_iter().chain(troubled.blocks()).collect()
}

/// One part of an objective, in bold if it was missed.
fn check(check: &Check) -> Text {
    let name = check.name.replace("p999", "p99.9").replace('_', " ");
    let limit = match check.limit_ms {
        Some(limit) if check.name == "finish" => number::clock(limit / 1e3),
        Some(limit) => number::millis(limit),
        None => number::percent(check.allowed),
    };
    let text = format!("{name} ≤ {limit}").replace(' ', "\u{a0}");
    if check.verdict == Verdict::Fail { Text::strong(&format!("✗\u{a0}{text}")) } else { text.into() }
}

fn worst_window(stream: &StreamSummary) -> Option<String> {
    let window = stream.course.worst_window.as_ref()?;
    let (start, missed, p99) =
        (number::clock(window.start_s), number::percent(window.missed), number::millis(window.p99_ms));
    Some(format!("from {start}: {missed} missed, p99 {p99}"))
}

fn recovery(stream: &StreamSummary) -> String {
    match stream.course.time_to_recover_s {
        Some(seconds) => format!("after {}", number::clock(seconds)),
        None if stream.course.backlog_growing => "none, and the backlog grows".to_owned(),
        None => "none by the end".to_owned(),
    }
}

fn errors(stream: &StreamSummary) -> Option<String> {
    let causes = stream.errors.iter().filter(|(_, count)| **count > 0);
    let causes: Vec<_> = causes.map(|(cause, &count)| format!("{} {cause}", number::count(count))).collect();
    (!causes.is_empty()).then(|| causes.join(", "))
}
