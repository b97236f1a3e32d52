//! `tabletsim sweep`

use std::path::{Path, PathBuf};

use super::Error;
use super::flags::Flags;
use super::study::{TALLY_HEADER, conduct, open_folder, tally_cells, write_report};
use super::terminal::{self, Page};
use crate::plan::Context;
use crate::report::{self, Folder};
use crate::scenario::ScenarioFile;
use crate::study::{MODEL_VERSION, Point, Progress, Shard, StudyFile, Sweep, Vary, locate_in_study};

const EXAMPLES: &str = "\
Examples:
  tabletsim sweep timestamp-index --vary stream.ingest.rate=200..1000:5
  tabletsim sweep orders.toml --vary variant=base,salted --vary cluster.split.window=30s..4m:4:log
  tabletsim sweep study.toml --shard 2/8 -o /shared/study

Each finished run is kept. After an interruption, the same command does only what is missing.
With --assert, every run must pass.";

/// The points that the terminal shows.
const MOST_POINTS: usize = 40;

/// A parameter study, with intervals, that can be resumed and shared out
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scenario or study file, or the name of a built-in scenario
    scenario: PathBuf,
    /// Vary a value: A,B,C or LO..HI:POINTS or LO..HI:POINTS:log. The path `variant` takes names. May be repeated
    #[arg(long, value_name = "PATH=VALUES")]
    vary: Vec<Vary>,
    /// The runs at each point, on successive seeds [default: 3]
    #[arg(long, value_name = "N")]
    replications: Option<usize>,
    /// Take a Latin hypercube of N points in place of the full grid
    #[arg(long, value_name = "N")]
    samples: Option<usize>,
    /// Do only share I of N, counted from 1. The same command without this finishes and summarises
    #[arg(long, value_name = "I/N", conflicts_with_all = ["no_report", "assert"])]
    shard: Option<Shard>,
    #[command(flatten)]
    flags: Flags,
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<(), Error> {
        let file = ScenarioFile::open(&self.scenario)?;
        // With flags too, a wrong value may be theirs.
        let all_in_file = self.vary.is_empty() && self.flags.set.is_empty();
        self.sweep(&file, context).map_err(|error| match error {
            Error::Input(error) if all_in_file => Error::Input(locate_in_study(&file, error)),
            error => error,
        })
    }

    fn sweep(&self, file: &ScenarioFile, context: &Context) -> Result<(), Error> {
        let study = self.amend(StudyFile::new(file)?);
        let folder = open_folder(file, &self.flags, "sweep")?;
        let whole =
            |root: &Path| conduct(&self.flags, context, |runner| runner.sweep(&study.setup(), &study.design, root));
        let sweep = match (&folder, self.shard) {
            (Some(folder), Some(shard)) => return self.sweep_shard(context, &study, folder.path(), shard),
            (Some(folder), None) => whole(folder.path())?,
            (None, _) => whole(tempfile::tempdir().map_err(|error| Error::System(error.to_string()))?.path())?,
        };
        write_report(folder.as_ref(), &sweep, report::sweep)?;
        if sweep.model_version != MODEL_VERSION {
            terminal::note(
                "These runs were made by an earlier version of the model. To run them anew, choose another folder with -o.",
            );
        }
        if sweep.errors > 0 {
            terminal::note(format!("{} runs ended in an error. The last column of runs.csv says why.", sweep.errors));
        }
        self.flags.print(&sweep, || page(&sweep, folder.as_ref()))?;
        self.flags.assert(sweep.passed == sweep.runs)
    }

    /// The flags come after what a study file says.
    fn amend(&self, mut study: StudyFile) -> StudyFile {
        study.variant = self.flags.variant.clone();
        study.overrides.extend(self.flags.overrides());
        let design = &mut study.design;
        design.vary.retain(|written| self.vary.iter().all(|vary| vary.path() != written.path()));
        design.vary.extend(self.vary.iter().cloned());
        design.replications = self.replications.unwrap_or(design.replications);
        design.samples = self.samples.or(design.samples);
        study
    }

    fn sweep_shard(&self, context: &Context, study: &StudyFile, root: &Path, shard: Shard) -> Result<(), Error> {
        let progress =
            conduct(&self.flags, context, |runner| runner.sweep_shard(&study.setup(), &study.design, root, shard))?;
        let Progress { done, reused, .. } = progress;
        self.flags.print(&progress, || {
            let mut page = Page::default();
            page.line(format!("This shard's {} runs are in {}.", done + reused, root.display()));
            page
        })
    }
}

fn page(sweep: &Sweep, folder: Option<&Folder>) -> Page {
    let mut page = Page::default();
    let Sweep { runs, passed, failed, .. } = sweep;
    page.heading(&sweep.name).line(format!("Of {runs} runs, {passed} passed and {failed} failed.")).gap();
    let header: Vec<_> = sweep.parameters.iter().map(|parameter| parameter.path.as_str()).chain(TALLY_HEADER).collect();
    let row =
        |point: &Point| point.levels.iter().map(|level| level.text.clone()).chain(tally_cells(&point.tally)).collect();
    page.table(&header, sweep.points.iter().take(MOST_POINTS).map(row));
    let points = sweep.points.len() + sweep.points_omitted;
    if points > MOST_POINTS {
        page.line(format!("and {} more points", points - MOST_POINTS));
    }
    page.point_to(folder, "sweep.html");
    if let Some(folder) = folder {
        page.line(format!(
            "Tables: {}, summary.csv, differences.csv and cluster.csv",
            folder.path().join("runs.csv").display()
        ));
    }
    page
}
