//! `tabletsim compare`

use std::path::PathBuf;

use super::flags::Flags;
use super::run::{STREAM_HEADER, shown_streams, stream_cells};
use super::study::{conduct, open_folder, write_report};
use super::terminal::Page;
use super::{Error, source};
use crate::diagnosis::{Summary, Verdict};
use crate::plan::Context;
use crate::report::{self, Folder};
use crate::study::{Comparison, Setup};

use crate::scenario::ScenarioFile;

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
        let files = self.scenarios.iter().map(ScenarioFile::open).collect::<Result<Vec<_>, _>>()?;
        let setups: Vec<_> = files.iter().flat_map(|file| with_variants(source::setup(file, &self.flags))).collect();
        let folder = open_folder(&files[0], &self.flags, "compare")?;
        let comparison = conduct(&self.flags, context, |runner| runner.compare(&setups))?;
        write_report(folder.as_ref(), &comparison, report::compare)?;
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
    let header = [&["run"][..], &STREAM_HEADER, &["calls/request", "index rows/write"]].concat();
    page.gap().table(&header, summaries().flat_map(rows));
    page.point_to(folder, "compare.html");
    page
}

fn rows(summary: &Summary) -> impl Iterator<Item = Vec<String>> {
    shown_streams(summary, MOST_STREAMS).map(|(name, stream)| {
        let costs = [stream.calls_per_request, stream.index_rows_per_write].map(|count| format!("{count:.1}"));
        [vec![summary.name.clone()], stream_cells(name, stream), costs.into()].concat()
    })
}
