//! `tabletsim check`

use std::collections::HashSet;
use std::path::PathBuf;

use indexmap::IndexMap;
use serde::Serialize;

use super::flags::Flags;
use super::terminal::{self, Page};
use super::{Error, source};
use crate::plan::{Context, KeyspaceOutline, Outline, StreamOutline};
use crate::scenario::{Problem, ScenarioFile};
use crate::study::{Prepared, Setup};
use crate::units::number::{clock, count};

const EXAMPLES: &str = "\
The base and every variant are checked, or with --variant that one alone.
Warnings go to stderr and leave the exit status at 0.

Examples:
  tabletsim check orders.toml
  tabletsim check orders.toml --variant salted --json";

/// The flags that mean nothing without a run. They are accepted so that a script can pass one set to every command.
const IGNORED: [&str; 4] = ["jobs", "output", "no_report", "assert"];
const MOST_WARNINGS: usize = 20;
const MOST_KEYSPACES: usize = 30;
const SAMPLES_WIDTH: usize = 60;

/// Is the file valid? Shows sample keys, rows per write and the size of the run
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_args(|arg| if IGNORED.contains(&arg.get_id().as_str()) { arg.hide(true) } else { arg }))]
pub struct Args {
    /// A TOML file, or the name of a built-in scenario
    scenario: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

/// What `--json` prints.
#[derive(Debug, Serialize)]
struct Checked {
    name: String,
    preset: String,
    duration_s: f64,
    #[serde(flatten)]
    outline: Outline,
    warnings: Vec<Problem>,
    /// Each variant with the warnings that it adds.
    variants: IndexMap<String, Vec<Problem>>,
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<(), Error> {
        let file = ScenarioFile::open(&self.scenario)?;
        let setup = source::setup(&file, &self.flags);
        let Prepared { scenario, plan } = setup.prepare(context)?;
        warn(&setup, plan.warnings());
        let variants = match setup.variant {
            Some(_) => IndexMap::new(),
            None => check_variants(&setup, plan.warnings(), context)?,
        };
        let checked = Checked {
            name: scenario.name,
            preset: scenario.cluster.preset,
            duration_s: plan.duration().as_secs(),
            outline: plan.outline(),
            warnings: plan.warnings().to_vec(),
            variants,
        };
        self.flags.print(&checked, || checked.page())
    }
}

/// Compiles each variant and shows the warnings that have not been shown yet.
fn check_variants(base: &Setup, shown: &[Problem], context: &Context) -> Result<IndexMap<String, Vec<Problem>>, Error> {
    let shown: HashSet<&Problem> = shown.iter().collect();
    let check = |name: &str| {
        let setup = base.clone().variant(Some(name));
        let plan = setup.prepare(context)?.plan;
        let added: Vec<_> = plan.warnings().iter().filter(|warning| !shown.contains(warning)).cloned().collect();
        warn(&setup, &added);
        Ok((name.to_owned(), added))
    };
    base.file.variants().map(check).collect()
}

/// Shows `warnings` on stderr, each at its place.
fn warn(setup: &Setup, warnings: &[Problem]) {
    for warning in warnings.iter().take(MOST_WARNINGS) {
        terminal::warning(&setup.locate(warning.clone()));
    }
    if warnings.len() > MOST_WARNINGS {
        terminal::note(format!("{} more warnings; `check --json` lists all", warnings.len() - MOST_WARNINGS));
    }
}

impl Checked {
    fn page(&self) -> Page {
        let Outline { keyspaces, streams } = &self.outline;
        let mut page = Page::default();
        page.heading(format!("{} is valid", self.name));
        page.line(format!("{} on {}", clock(self.duration_s), self.preset));
        let rows = keyspaces.iter().take(MOST_KEYSPACES).map(keyspace_row);
        page.gap().table(&["keyspace", "rows", "tablets", "sample keys"], rows);
        if keyspaces.len() > MOST_KEYSPACES {
            page.line(format!("and {} more; --json lists all", keyspaces.len() - MOST_KEYSPACES));
        }
        page.gap().table(&["stream", "requests", "calls each", "rows written each"], streams.iter().map(stream_row));
        if !self.variants.is_empty() {
            let names: Vec<_> = self.variants.keys().map(String::as_str).collect();
            page.gap().line(format!("Variants, all valid: {}", names.join(", ")));
        }
        page
    }
}

fn keyspace_row(keyspace: &KeyspaceOutline) -> Vec<String> {
    let name = match &keyspace.index {
        Some(fields) => format!("  index ({})", fields.join(", ")),
        None => keyspace.table.clone(),
    };
    vec![name, count(keyspace.rows), count(keyspace.tablets), samples(&keyspace.sample_keys)]
}

/// The first key, and as many more as fit on a line.
fn samples(keys: &[String]) -> String {
    let lines = (1..=keys.len()).map(|end| keys[..end].join("  "));
    lines.reduce(|fits, longer| if longer.chars().count() <= SAMPLES_WIDTH { longer } else { fits }).unwrap_or_default()
}

fn stream_row(stream: &StreamOutline) -> Vec<String> {
    let requests = stream.requests.map_or("-".into(), count);
    vec![stream.name.clone(), requests, stream.calls.to_string(), stream.rows_per_write.to_string()]
}
