//! The report of several designs side by side.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::chart::{heatmap, latency, throughput};
use super::page::{Block, Page, Table, Text};
use super::{Files, section};
use crate::diagnosis::{StreamSummary, Summary, Verdict};
use crate::safe_text::FileNames;
use crate::study::{Comparison, Run};
use crate::units::number;

const MOST_STREAMS: usize = 3;

/// `compare.html`, `compare.md` and their charts. `command` is the line that reproduces them.
pub fn compare(comparison: &Comparison, command: &str) -> Files {
    let mut page = Page::new("compare", &comparison.name, None, answer(&comparison.runs));
    page.extend(outcomes(&comparison.runs));
    page.push(section::sensitivity_unchecked());
    add_evidence(&mut page, comparison);
    page.extend(section::reproduce(command, &Vec::from_iter(comparison.runs.first().map(|run| run.summary.seed))));
    page.report()
}

/// Which designs pass and which fail.
pub(super) fn answer(runs: &[Run]) -> Text {
    let sentence = |verdict, one: &str, several: &str| {
        let names: Vec<_> = runs
            .iter()
            .filter(|run| run.summary.verdict == verdict)
            .map(|run| Text::strong(&run.summary.name))
            .collect();
        let verb = if names.len() == 1 { one } else { several };
        (!names.is_empty()).then(|| Text::list(names) + verb)
    };
    let sentences = [
        sentence(Verdict::Fail, " misses the objective.", " miss the objective."),
        sentence(Verdict::Pass, " meets the objective.", " meet the objective."),
        sentence(Verdict::Unjudged, " has no requests to judge.", " have no requests to judge."),
    ];
    Text::join(sentences.into_iter().flatten(), " ")
}

/// Each design's verdict and its reason.
pub(super) fn outcomes(runs: &[Run]) -> Vec<Block> {
    let reason = |summary: &Summary| match &summary.headroom {
        Some(headroom) => headroom.headline.clone(),
        None => super::run::answer(summary),
    };
    Table::of(runs.iter().map(|run| &run.summary))
        .words("Design", |summary| Text::strong(&summary.name))
        .words("Verdict", |summary| {
            Text::from(summary.verdict) + if summary.thin_evidence { " on thin evidence" } else { "" }
        })
        .words_if_any("Cause", |summary| summary.findings.first().map(|finding| Text::code(finding.cause.name())))
        .prose("What happens", |summary| reason(summary))
        .blocks()
}

/// The charts, the costs and the differences.
pub(super) fn add_evidence(page: &mut Page, comparison: &Comparison) {
    let runs = &comparison.runs;
    let streams = streams(runs.iter().map(|run| &run.summary));
    page.push(Block::heading("Requests"));
    let mut names = FileNames::default();
    for (nth, stream) in streams.iter().take(MOST_STREAMS).enumerate() {
        let name = if nth == 0 { "latency".to_owned() } else { names.unique(&format!("latency of {stream}")) };
        page.show(&name, latency::of_runs(runs, stream));
    }
    if let Some(stream) = streams.first() {
        page.show("throughput", throughput::of_runs(runs, stream));
    }
    if let Some(chart) = heatmap::of_runs(runs) {
        page.push(Block::heading("Where the load fell"));
        page.show("heatmap", chart);
    }
    page.push(Block::heading("What each costs"));
    page.extend(stream_costs(runs, &streams));
    page.extend(cluster_costs(runs));
    if !comparison.differences.is_empty() {
        page.push(Block::heading("What differs"));
        page.extend(differences(comparison));
    }
}

/// The streams of all the designs, with those that fail in any first.
pub(super) fn streams<'a>(summaries: impl Iterator<Item = &'a Summary>) -> Vec<&'a str> {
    let mut worst = IndexMap::<&str, Verdict>::new();
    for (name, stream) in summaries.flat_map(|summary| &summary.streams) {
        worst.entry(name).and_modify(|worst| *worst = stream.verdict.max(*worst)).or_insert(stream.verdict);
    }
    worst.sort_by_key(|_, verdict| Reverse(*verdict));
    worst.into_keys().collect()
}

fn stream_costs(runs: &[Run], streams: &[&str]) -> Vec<Block> {
    let rows = streams.iter().flat_map(|&name| {
        let found = runs.iter().filter_map(move |run| Some((&run.summary.name, run.summary.streams.get(name)?)));
        found.enumerate().map(move |(nth, (design, stream))| (if nth == 0 { name } else { "" }, design, stream))
    });
    let latency = |stream: &StreamSummary, millis| number::millis(if stream.offered > 0 { millis } else { f64::NAN });
    let each =
        |stream: &StreamSummary, count: u64| (count > 0).then(|| number::figure(count as f64 / stream.ok as f64));
    Table::of(rows)
        .words("Stream", |(name, ..)| Text::strong(name))
        .words("Design", |(_, design, _)| design.as_str())
        .words("Verdict", |(.., stream)| stream.verdict)
        .figures("Successes/s", |(.., stream)| number::figure(stream.goodput_per_s))
        .figures("Failed", |(.., stream)| number::percent(stream.failed as f64 / stream.offered as f64))
        .figures("p50", |(.., stream)| latency(stream, stream.latency_ms.p50))
        .figures("p99", |(.., stream)| latency(stream, stream.latency_ms.p99))
        .figures("Calls per request", |(.., stream)| number::figure(stream.calls_per_request))
        .figures_if_any("Index rows per write", |(.., stream)| {
            (stream.index_rows_written > 0).then(|| number::figure(stream.index_rows_per_write))
        })
        .figures_if_any("Billed per success", |(.., stream)| each(stream, stream.bill.operations()))
        .figures_if_any("Finished at", |(.., stream)| stream.finished_at_s.map(number::clock))
        .blocks()
}

fn cluster_costs(runs: &[Run]) -> Vec<Block> {
    Table::of(runs)
        .words("Design", |run| Text::strong(&run.summary.name))
        .figures("Peak load, in servers", |run| number::figure(run.summary.cluster.peak_load))
        .figures("Servers, at most", |run| number::count(run.summary.cluster.peak_servers.into()))
        .figures_if_any("Node-hours", |run| (!run.recording.elastic).then(|| number::figure(run.recording.node_hours)))
        .counts("Tablets", |run| run.recording.keyspaces.iter().map(|keyspace| keyspace.tablets).sum())
        .figures("Storage", |run| number::bytes(run.summary.cluster.storage_bytes))
        .counts("Tombstones skipped", |run| run.summary.streams.values().map(|stream| stream.tombstones_skipped).sum())
        .blocks()
}

/// What each design changes from the first.
fn differences(Comparison { runs, differences, .. }: &Comparison) -> Vec<Block> {
    let shown = |value: &Option<String>| value.as_deref().map_or("not set".into(), Text::code);
    let rows = runs.iter().enumerate().skip(1).flat_map(|(nth, run)| {
        let changed = differences.iter().filter(move |difference| difference.values[nth] != difference.values[0]);
        changed
            .enumerate()
            .map(move |(row, difference)| (if row == 0 { run.summary.name.as_str() } else { "" }, difference, nth))
    });
    Table::of(rows)
        .words("Design", |(name, ..)| Text::strong(name))
        .words("Setting", |(_, difference, _)| Text::code(&difference.path))
        .words("Its value", |(_, difference, nth)| shown(&difference.values[*nth]))
        .words(format!("In {}", runs[0].summary.name), |(_, difference, _)| shown(&difference.values[0]))
        .blocks()
}
