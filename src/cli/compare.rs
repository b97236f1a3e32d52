//! `tabletsim compare`

use std::path::PathBuf;

use super::Error;
use super::flags::Flags;
use super::source::Source;
use super::study::{conduct, open_folder, write_report};
use super::terminal::Page;
use crate::diagnosis::{Summary, Verdict};
use crate::plan::Context;
use crate::report::{self, Folder};
use crate::study::{Comparison, Setup};
use crate::units::number::millis;

const EXAMPLES: &str = "\
Examples:
  tabletsim compare timestamp-index                  The base and every variant
  tabletsim compare orders.toml --variant salted     The base and one variant
  tabletsim compare before.toml after.toml

With --assert, every run must pass.";

/// The streams of each run that the terminal shows. The report has them all.
const MOST_STREAMS: usize = 6;

/// The base and every variant side by side, on the same traffic
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// TOML files, or the names of built-in scenarios
    #[arg(required = true, value_name = "SCENARIO")]
    scenarios: Vec<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<(), Error> {
        let open = |scenario: &PathBuf| Source::open(scenario, &self.flags);
        let sources = self.scenarios.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        let setups: Vec<_> = sources.iter().flat_map(|source| with_variants(source.setup())).collect();
        let folder = open_folder(&self.flags, &sources[0], "compare")?;

        let comparison = conduct(&self.flags, context, |runner| runner.compare(&setups))?;
        write_report(folder.as_ref(), &comparison, report::compare, "compare.json")?;
        self.flags.print(&comparison, || page(&comparison, folder.as_ref()))?;
        self.flags.assert(comparison.runs.iter().all(|run| run.summary.verdict == Verdict::Pass))
    }
}

fn with_variants(setup: Setup) -> Vec<Setup> {
    if setup.variant.is_some() { vec![setup.clone().variant(None), setup] } else { setup.with_each_variant() }
}

fn page(comparison: &Comparison, folder: Option<&Folder>) -> Page {
    let mut page = Page::default();
    page.heading(&comparison.name).gap();
    let summaries = || comparison.runs.iter().map(|run| &run.summary);
    for summary in summaries() {
        page.verdict(summary.verdict, &summary.name);
        if let Some(finding) = summary.findings.first() {
            page.line(format!("      {}: {}", finding.cause, finding.headline));
        }
    }
    let header = ["run", "stream", "verdict", "requests", "failed", "p50", "p99", "calls/request", "index rows/write"];
    page.gap().table(&header, summaries().flat_map(rows));
    page.point_to(folder, "compare.html");
    page
}

fn rows(summary: &Summary) -> Vec<Vec<String>> {
    let mut streams: Vec<_> = summary.streams.iter().collect();
    if streams.len() > MOST_STREAMS {
        streams.sort_by_key(|(_, stream)| stream.verdict != Verdict::Fail);
    }
    let rows = streams.into_iter().take(MOST_STREAMS).map(|(name, stream)| {
        let mut row = vec![summary.name.clone(), name.clone(), stream.verdict.to_string()];
        row.extend([stream.offered, stream.failed].map(|count| count.to_string()));
        let latency = |time| if stream.offered == 0 { "-".into() } else { millis(time) };
        row.extend([stream.latency_ms.p50, stream.latency_ms.p99].map(latency));
        row.extend([stream.calls_per_request, stream.index_rows_per_write].map(|count| format!("{count:.1}")));
        row
    });
    rows.collect()
}
