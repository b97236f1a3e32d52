//! The report of one run.

mod bill;
mod constants;
mod csv_files;
mod hot_tablets;
mod keyspaces;
mod streams;

use super::chart::{heatmap, latency, load, servers, tablets, throughput, time_spent};
use super::page::{Block, Page, Text};
use super::panel::Chart;
use super::{Files, place, section};
use crate::diagnosis::{Summary, Verdict};
use crate::safe_text::FileNames;
use crate::study::Run;
use crate::units::{KeyspaceId, number};

/// The heatmaps that are shown at once, and those that are on the page at all. The rest are only files.
const OPEN_HEATMAPS: usize = 2;
const MOST_HEATMAPS: usize = 8;

/// What [`run`] gives besides its charts, whose names depend on the results.
pub const FILES: [&str; 7] =
    ["report.html", "report.md", "summary.json", "timeline.csv", "servers.csv", "changes.csv", "scenario.toml"];

/// Everything that `tabletsim run` writes: the pages, charts, tables, summary and resolved scenario.
pub fn run(run: &Run) -> Files {
    let scenario = run.scenario.to_toml();
    let mut files = page(run, &scenario).report();
    files.add_json("summary.json", &run.summary);
    files.add("timeline.csv", csv_files::timeline(&run.recording));
    files.add("servers.csv", csv_files::servers(&run.recording));
    files.add("changes.csv", csv_files::changes(&run.recording));
    files.add("scenario.toml", scenario);
    files
}

fn page(run: &Run, scenario: &str) -> Page {
    let Run { recording, summary, .. } = run;
    let mut page = Page::new("run", &summary.name, Some(summary.verdict), answer(summary));
    page.push(facts(run));
    page.extend(caveats(run).map(Block::note));
    page.push(section::sensitivity_unchecked());
    if !summary.findings.is_empty() {
        page.push(Block::heading("What breaks"));
        page.extend(section::findings(&summary.findings));
    }

    page.push(Block::heading("Requests"));
    page.extend(streams::tables(run));
    page.show("latency", latency::of_run(run));
    page.show("throughput", throughput::of_run(run));

    page.push(Block::heading("Where the load fell"));
    show_heatmaps(&mut page, run);
    page.extend(hot_tablets::section(recording));

    page.push(Block::heading("Servers and tablets"));
    page.show("load", load::of_run(recording));
    page.show("servers", servers::of_run(recording));
    page.show("tablets", tablets::of_run(recording));
    page.extend(keyspaces::table(recording));

    page.push(Block::heading("Where the time went"));
    page.show("time-spent", time_spent::of_run(summary));
    page.extend(bill::section(run));
    page.extend(constants::section(&run.scenario));
    page.extend(section::not_modelled());
    page.extend(section::reproduce("tabletsim run scenario.toml", &[summary.seed]));
    page.push(Block::details("scenario.toml, with every constant spelled out", vec![Block::code("toml", scenario)]));
    page
}

/// The verdict's reason, in a sentence or two.
pub(super) fn answer(summary: &Summary) -> String {
    let headroom = summary.headroom.as_ref().map_or("", |headroom| &headroom.headline);
    match (summary.verdict, summary.findings.first()) {
        (Verdict::Fail, Some(finding)) => finding.headline.clone(),
        (Verdict::Fail, None) => "The objective was missed.".to_owned(),
        (Verdict::Pass, _) => format!("The objective was met. {headroom}").trim_end().to_owned(),
        (Verdict::Unjudged, _) => "No request was offered after the warm-up, so there is nothing to judge.".to_owned(),
    }
}

fn facts(Run { scenario, recording, summary }: &Run) -> Block {
    let requests: u64 = summary.streams.values().map(|stream| stream.offered).sum();
    let failed: u64 = summary.streams.values().map(|stream| stream.failed).sum();
    let servers = number::count(summary.cluster.peak_servers.into());
    let is_steady = recording.slices.iter().all(|slice| slice.server_count == summary.cluster.peak_servers);
    let facts = [
        ("Service", scenario.cluster.preset.clone()),
        ("Simulated time", number::clock(summary.duration_s)),
        ("Requests", number::count(requests)),
        ("Failed", number::percent(failed as f64 / requests as f64)),
        (if is_steady { "Servers" } else { "Servers, at most" }, servers),
        ("Tablets at the end", number::count(recording.keyspaces.iter().map(|keyspace| keyspace.tablets).sum())),
    ];
    Block::Facts { facts: facts.map(|(name, value)| (name, value.into())).into() }
}

/// What a reader must know before trusting the figures.
fn caveats(Run { recording, summary, .. }: &Run) -> impl Iterator<Item = Text> {
    let is_growing = summary.streams.values().any(|stream| stream.course.backlog_growing);
    let omitted = format!("Charts and changes.csv lack the last {} changes.", number::count(recording.changes_omitted));
    let caveats = [
        (
            summary.thin_evidence,
            "The evidence is thin.",
            "Chance could have given this verdict: run for longer, or try other seeds.",
        ),
        (is_growing, "A backlog was still growing at the end.", "A longer run would look worse."),
        (recording.stopped_early, "The run was cut short.", "Its figures cover only its start."),
        (summary.estimated, "Some counts are estimates.", "Scans counted rows and tombstones from a sample."),
        (recording.changes_omitted > 0, "The log of changes was full.", &omitted),
    ];
    let texts = caveats.map(|(applies, point, detail)| applies.then(|| Text::strong(point) + " " + detail));
    texts.into_iter().flatten()
}

fn show_heatmaps(page: &mut Page, run: &Run) {
    let mut names = FileNames::default();
    let keep = |(id, chart): (KeyspaceId, Chart)| {
        let keyspace = &run.recording.keyspaces[id.index()];
        page.keep(&names.unique(&format!("heatmap {}", place::words(keyspace))), chart)
    };
    let mut figures: Vec<_> = heatmap::of_run(run).into_iter().map(keep).collect();
    let mut folded = figures.split_off(figures.len().min(OPEN_HEATMAPS));
    page.extend(figures);
    if !folded.is_empty() {
        let summary = number::counted(folded.len() as u64, "more heatmap");
        let only_files = folded.split_off(folded.len().min(MOST_HEATMAPS - OPEN_HEATMAPS)).len();
        folded.extend(
            (only_files > 0).then(|| Block::note(Text::prose(&format!("The other {only_files} are in `charts/`.")))),
        );
        page.push(Block::details(summary, folded));
    }
}
