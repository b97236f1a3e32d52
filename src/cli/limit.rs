//! `tabletsim limit`

use std::num::NonZeroU16;
use std::path::PathBuf;

use super::flags::Flags;
use super::study::{TALLY_HEADER, conduct, open_folder, tally_cells, write_report};
use super::terminal::Page;
use super::{Error, source};
use crate::plan::Context;
use crate::report::{self, Folder};
use crate::scenario::{Problem, ScenarioFile};
use crate::study::{Goal, Limit, Probe, Search};
use crate::units::Share;

const EXAMPLES: &str = "\
Examples:
  tabletsim limit timestamp-index --max stream.ingest.rate=100..5000
  tabletsim limit scattered-ids --max stream.launch.rate.max=1000..20000
  tabletsim limit orders.toml --min cluster.servers=1..64

With --assert, some value must pass.";

/// The highest rate, or the fewest servers or shards, that pass
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("goal").required(true))]
pub struct Args {
    /// A TOML file, or the name of a built-in scenario
    scenario: PathBuf,
    /// Find the highest value that passes
    #[arg(long, value_name = "PATH=LO..HI", group = "goal", value_parser = highest)]
    max: Option<Search>,
    /// Find the lowest value that passes
    #[arg(long, value_name = "PATH=LO..HI", group = "goal", value_parser = lowest)]
    min: Option<Search>,
    /// The seeds on which a value must pass [default: 3]
    #[arg(long, value_name = "N")]
    replications: Option<NonZeroU16>,
    /// How narrow the bracket must be; counts up to 1,000 are always exact [default: 1%]
    #[arg(long, value_name = "SHARE")]
    tolerance: Option<Share>,
    #[command(flatten)]
    flags: Flags,
}

fn highest(range: &str) -> Result<Search, Problem> {
    Search::new(Goal::Max, range)
}

fn lowest(range: &str) -> Result<Search, Problem> {
    Search::new(Goal::Min, range)
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<(), Error> {
        let mut search = self.max.or(self.min).expect("clap requires one of them");
        search.replications = self.replications.map_or(search.replications, |count| count.get().into());
        search.tolerance = self.tolerance.map_or(search.tolerance, |Share(share)| share);
        let file = ScenarioFile::open(&self.scenario)?;
        let setup = source::setup(&file, &self.flags);
        let folder = open_folder(&file, &self.flags, "limit")?;

        let limit = conduct(&self.flags, context, |runner| runner.limit(&setup, &search))?;
        write_report(folder.as_ref(), &limit, report::limit)?;
        self.flags.print(&limit, || page(&limit, folder.as_ref()))?;
        self.flags.assert(limit.value.is_some())
    }
}

fn page(limit: &Limit, folder: Option<&Folder>) -> Page {
    let mut page = Page::default();
    page.heading(&limit.conclusion);
    if let Some((level, finding)) = limit.bracket.fails.as_ref().zip(limit.findings.first()) {
        page.line(format!("At {}, {}: {}", level.text, finding.cause, finding.headline));
    }
    for note in &limit.notes {
        page.line(note);
    }
    let [passed, p99, _] = TALLY_HEADER;
    page.gap().table(&[&limit.path, "verdict", passed, p99, ""], limit.probes.iter().map(row));
    page.point_to(folder, "limit.html");
    page
}

fn row(probe: &Probe) -> Vec<String> {
    let [passed, p99, _] = tally_cells(&probe.tally);
    let remark = match probe {
        _ if probe.tally.errors > 0 => "outgrew the simulator",
        _ if probe.stopped_early => "stopped once it had failed",
        _ => "",
    };
    vec![probe.level.text.clone(), probe.tally.verdict().to_string(), passed, p99, remark.into()]
}
