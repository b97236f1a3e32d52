//! `tabletsim run`

use std::cmp::Reverse;
use std::ops::ControlFlow;
use std::path::PathBuf;

use super::flags::Flags;
use super::progress::Bar;
use super::terminal::{self, Page};
use super::{Error, source};
use crate::diagnosis::{Check, StreamSummary, Summary, Verdict};
use crate::engine::LimitExceeded;
use crate::plan::Context;
use crate::report::{self, Folder};
use crate::scenario::{Problem, ScenarioFile};
use crate::study::{Prepared, Run};
use crate::units::Share;
use crate::units::number::{count, counted, millis, roughly};

const EXAMPLES: &str = "\
Examples:
  tabletsim run timestamp-index
  tabletsim run orders.toml --variant salted --set stream.ingest.rate=2000
  tabletsim run orders.toml --assert --no-report";

/// The findings and streams that the terminal shows. The report has them all.
pub const MOST_FINDINGS: usize = 3;
const MOST_STREAMS: usize = 12;

/// Does it hold, and what breaks first?
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A TOML file, or the name of a built-in scenario
    scenario: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<(), Error> {
        let file = ScenarioFile::open(&self.scenario)?;
        let setup = source::setup(&file, &self.flags);
        let prepared = setup.prepare(context)?;
        let folder = source::folder(&file, &self.flags, "run");
        if let Some(folder) = &folder {
            folder.check_free(&report::RUN_FILES)?;
        }
        mention(prepared.plan.warnings());

        let run = simulate(prepared)?;
        if let Some(folder) = &folder {
            folder.write(&report::run(&run))?;
        }
        self.flags.print(&run.summary, || page(&run, setup.variant.as_deref(), folder.as_ref()))?;
        self.flags.assert(run.summary.verdict == Verdict::Pass)
    }
}

/// One line, which leaves the screen to the verdict.
fn mention(warnings: &[Problem]) {
    match warnings {
        [] => {}
        [only] => terminal::note(format!("warning: {only}; `tabletsim check` says more")),
        [first, others @ ..] => {
            terminal::note(format!("warning: {first}; `tabletsim check` shows {} more", others.len()))
        }
    }
}

fn simulate(prepared: Prepared) -> Result<Run, LimitExceeded> {
    let (bar, duration) = (Bar::new(), prepared.plan.duration());
    prepared.run_watched(&mut |progress| {
        let now = progress.now.min(duration);
        bar.show(now.0, duration.0, || format!("{} of {} simulated", now.rounded(), duration.rounded()));
        ControlFlow::Continue(())
    })
}

fn page(run: &Run, variant: Option<&str>, folder: Option<&Folder>) -> Page {
    let (mut page, summary) = (Page::default(), &run.summary);
    let variant = variant.map(|name| format!(" ({name})")).unwrap_or_default();
    page.verdict(summary.verdict, format!("{}{variant}", summary.name));
    explain(&mut page, summary);
    if let Some(sentence) = first_breach(run) {
        page.line(sentence);
    }
    page.gap();
    tabulate(&mut page, summary);
    page.point_to(folder, "report.html");
    page
}

fn explain(page: &mut Page, summary: &Summary) {
    for (rank, finding) in summary.findings.iter().take(MOST_FINDINGS).enumerate() {
        page.line(format!("{}: {}", finding.cause, finding.headline));
        if rank == 0 {
            for sentence in finding.evidence.first().into_iter().chain([&finding.splitting]) {
                page.line(format!("  {sentence}"));
            }
        }
    }
    if let Some(headroom) = &summary.headroom {
        page.line(&headroom.headline);
    }
    if summary.streams.values().any(|stream| stream.course.backlog_growing) {
        page.line("A backlog was still growing at the end, so a longer run would look worse.");
    }
    if summary.verdict == Verdict::Unjudged {
        page.line("No request was offered after the warm-up, so there is nothing to judge.");
    } else if summary.thin_evidence {
        page.line("The evidence is thin: chance could have given this verdict. Run for longer, or try other seeds.");
    }
}

/// When, and under what load, the first stream to miss its objective did so.
fn first_breach(run: &Run) -> Option<String> {
    let breaches = run.recording.streams.iter().zip(run.summary.streams.values()).filter_map(|(stream, summary)| {
        let breach = summary.course.first_breach_s?;
        Some((&stream.name, stream.windows.iter().find(|window| window.start.as_secs() == breach)?))
    });
    let (name, window) = breaches.min_by_key(|(_, window)| (window.start, Reverse(window.counts.offered)))?;
    let rate = roughly(window.counts.offered as f64 / (window.end - window.start).as_secs());
    Some(format!(
        "{name} first missed its objective in the window from {}, at {rate} requests a second.",
        window.start.rounded()
    ))
}

fn tabulate(page: &mut Page, summary: &Summary) {
    let row = |(name, stream)| [stream_cells(name, stream), vec![missed(stream)]].concat();
    page.table(&[&STREAM_HEADER[..], &[""]].concat(), shown_streams(summary, MOST_STREAMS).map(row));
    if summary.streams.len() > MOST_STREAMS {
        page.line(format!("and {} more streams", summary.streams.len() - MOST_STREAMS));
    }
}

/// All of the streams in order or, if there are over `most`, that many with the failing ones first.
pub fn shown_streams(summary: &Summary, most: usize) -> impl Iterator<Item = (&str, &StreamSummary)> {
    let mut streams: Vec<_> = summary.streams.iter().map(|(name, stream)| (name.as_str(), stream)).collect();
    if streams.len() > most {
        streams.sort_by_key(|(_, stream)| stream.verdict != Verdict::Fail);
    }
    streams.into_iter().take(most)
}

/// The header over [`stream_cells`].
pub const STREAM_HEADER: [&str; 6] = ["stream", "verdict", "requests", "failed", "p50", "p99"];

pub fn stream_cells(name: &str, stream: &StreamSummary) -> Vec<String> {
    let latency = |value: f64| if stream.offered == 0 { "-".into() } else { millis(value) };
    let [p50, p99] = [stream.latency_ms.p50, stream.latency_ms.p99].map(latency);
    vec![name.into(), stream.verdict.to_string(), count(stream.offered), count(stream.failed), p50, p99]
}

/// The parts of its objective that a stream missed.
fn missed(stream: &StreamSummary) -> String {
    let target = |check: &Check| {
        let limit = check.limit_ms.map_or_else(|| Share(check.allowed).to_string(), millis);
        // The figures beside it are the whole run's, which may well be within the limit.
        if check.missed <= check.allowed {
            return format!("{} {limit} in {}", check.name, counted(check.windows_breached as u64, "window"));
        }
        format!("{} {limit}", check.name)
    };
    let targets: Vec<_> = stream.checks.iter().filter(|check| check.verdict == Verdict::Fail).map(target).collect();
    if targets.is_empty() { String::new() } else { format!("misses {}", targets.join(", ")) }
}
