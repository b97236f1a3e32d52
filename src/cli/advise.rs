//! `tabletsim advise`

use std::path::{Path, PathBuf};

use super::flags::Flags;
use super::run::MOST_FINDINGS;
use super::study::{conduct, open_folder, write_report};
use super::terminal::Page;
use super::{Error, source};
use crate::diagnosis::Verdict;
use crate::plan::Context;
use crate::report::{self, Files, Folder};
use crate::scenario::ScenarioFile;
use crate::study::advise::{Advice, Remedy};

const EXAMPLES: &str = "\
Examples:
  tabletsim advise timestamp-index
  tabletsim advise orders.toml --set stream.ingest.rate=8000

Each fix is written as a scenario under remedies/ in the output folder.
With --assert, the scenario or one of the fixes must pass.";

/// Which fixes work, and at what price? Each is simulated and written out as a scenario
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
        let folder = open_folder(&file, &self.flags, "advise")?;

        let root = folder.as_ref().map_or(Path::new(""), Folder::path);
        let mut advice = conduct(&self.flags, context, |runner| runner.advise(&setup, root))?;
        if folder.is_none() {
            advice.remedies.iter_mut().for_each(|remedy| remedy.scenario.clear());
        }
        write_report(folder.as_ref(), &advice, report_with_remedies)?;
        self.flags.print(&advice, || page(&advice, folder.as_ref()))?;
        let verdicts = advice.remedies.iter().map(|remedy| remedy.verdict);
        self.flags.assert(verdicts.chain([advice.verdict]).any(|verdict| verdict == Verdict::Pass))
    }
}

fn report_with_remedies(advice: &Advice, command: &str) -> Files {
    let mut files = report::advise(advice, command);
    for remedy in &advice.remedies {
        files.add(remedy.file(), remedy.text.as_str());
    }
    files
}

fn page(advice: &Advice, folder: Option<&Folder>) -> Page {
    let mut page = Page::default();
    page.verdict(advice.verdict, &advice.name);
    for finding in advice.base.findings.iter().take(MOST_FINDINGS) {
        page.line(format!("      {}: {}", finding.cause, finding.headline));
    }
    page.gap().heading(&advice.conclusion);
    for remedy in &advice.remedies {
        page.gap().verdict(remedy.verdict, &remedy.title);
        for line in details(remedy, folder.is_some()) {
            page.line(format!("      {line}"));
        }
    }
    page.point_to(folder, "advise.html");
    page
}

fn details(remedy: &Remedy, is_written: bool) -> Vec<String> {
    let mut lines = vec![remedy.outcome.clone()];
    if remedy.verdict == Verdict::Pass {
        lines.extend(remedy.costs.iter().map(|cost| format!("costs: {cost}")));
        lines.extend(remedy.caveats.iter().map(|caveat| format!("gives up: {caveat}")));
        lines.extend(if is_written { vec![remedy.scenario.display().to_string()] } else { remedy.changes.clone() });
    }
    lines
}
