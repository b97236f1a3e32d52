//! `tabletsim sensitivity`

use std::num::NonZeroU16;
use std::path::PathBuf;

use super::flags::Flags;
use super::study::{conduct, open_folder, write_report};
use super::terminal::Page;
use super::{Error, source};
use crate::diagnosis::Verdict;
use crate::plan::Context;
use crate::report::{self, Folder};
use crate::scenario::ScenarioFile;
use crate::study::{End, Sensitivity, Swing};
use crate::units::number::millis;

const EXAMPLES: &str = "\
Examples:
  tabletsim sensitivity timestamp-index --set stream.ingest.rate=500
  tabletsim sensitivity orders.toml --variant salted --assert

With --assert, the scenario must pass and no constant may flip that.";

/// The constants that the terminal shows, unless more flip the verdict. The report has them all.
const MOST_CONSTANTS: usize = 8;

/// Does the verdict survive the constants that nobody publishes?
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A TOML file, or the name of a built-in scenario
    scenario: PathBuf,
    /// The seeds on which a change of verdict is confirmed
    #[arg(long, value_name = "N", default_value = "3")]
    replications: NonZeroU16,
    #[command(flatten)]
    flags: Flags,
}

impl Args {
    pub fn execute(self, context: &Context) -> Result<(), Error> {
        let file = ScenarioFile::open(&self.scenario)?;
        let setup = source::setup(&file, &self.flags);
        let folder = open_folder(&file, &self.flags, "sensitivity")?;

        let replications = self.replications.get().into();
        let result = conduct(&self.flags, context, |runner| runner.sensitivity(&setup, replications))?;
        write_report(folder.as_ref(), &result, report::sensitivity)?;
        self.flags.print(&result, || page(&result, folder.as_ref()))?;
        self.flags.assert(result.verdict == Verdict::Pass && result.flips.is_empty())
    }
}

fn page(result: &Sensitivity, folder: Option<&Folder>) -> Page {
    let mut page = Page::default();
    page.verdict(result.verdict, &result.name).line(&result.conclusion);
    page.gap().line(format!("The p99 of {} is {} as it stands.", result.stream, millis(result.p99_ms)));
    let shown = result.constants.iter().take(MOST_CONSTANTS.max(result.flips.len()));
    page.table(&["constant", "value", "low", "p99", "", "high", "p99", ""], shown.map(row)).gap();
    for note in &result.notes {
        page.line(note);
    }
    page.point_to(folder, "sensitivity.html");
    page
}

fn row(swing: &Swing) -> Vec<String> {
    let cells = |end: &End| {
        [end.level.text.clone(), end.p99_ms.map_or("-".into(), millis), if end.flips { "flips" } else { "" }.into()]
    };
    [swing.path.clone(), swing.value.clone()].into_iter().chain(cells(&swing.low)).chain(cells(&swing.high)).collect()
}
