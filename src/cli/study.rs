//! What the commands that make many runs share.

use std::sync::Once;

use serde::Serialize;

use super::flags::Flags;
use super::progress::Bar;
use super::terminal;
use super::{Error, invocation, source};
use crate::plan::Context;
use crate::report::{Files, Folder};
use crate::scenario::ScenarioFile;
use crate::study::{Metric, Progress, Runner, StudyError, Tally, with_jobs};
use crate::units::number::{millis, rounded};

/// Does a study on `--jobs` cores, under a progress bar.
pub fn conduct<T: Send>(
    flags: &Flags,
    context: &Context,
    study: impl FnOnce(&Runner) -> Result<T, StudyError> + Send,
) -> Result<T, Error> {
    let (bar, greeting) = (Bar::new(), Once::new());
    let runner = Runner::default().policies(context.policies.clone()).on_progress(move |progress| {
        let Progress { done, planned, reused } = progress;
        if reused > 0 {
            greeting.call_once(|| terminal::note(format!("{reused} runs are in the folder already; {planned} to do.")));
        }
        bar.show(done as u64, planned as u64, || format!("{done} of {planned} runs"));
    });
    let result = with_jobs(flags.jobs, || study(&runner));
    Ok(result.map_err(|error| Error::System(format!("cannot start threads: {error}")))??)
}

/// The folder for the results, checked now so that no long study is wasted. None under `--no-report`.
pub fn open_folder(file: &ScenarioFile, flags: &Flags, command: &'static str) -> Result<Option<Folder>, Error> {
    let folder = source::folder(file, flags, command);
    let [html, markdown, json] = ["html", "md", "json"].map(|extension| format!("{command}.{extension}"));
    folder.iter().try_for_each(|folder| folder.check_free(&[&html, &markdown, &json]))?;
    Ok(folder)
}

/// Writes the pages that `report` makes of `result`, and `result` itself as JSON.
pub fn write_report<T: Serialize>(
    folder: Option<&Folder>,
    result: &T,
    report: impl FnOnce(&T, &str) -> Files,
) -> Result<(), Error> {
    let Some(folder) = folder else { return Ok(()) };
    let mut files = report(result, &invocation::command());
    files.add_json(format!("{}.json", folder.command()), result);
    Ok(folder.write(&files)?)
}

/// The header over [`tally_cells`].
pub const TALLY_HEADER: [&str; 3] = ["passed", "p99", "cause"];

/// How many runs passed, the highest mean p99 of any stream with its 95% margin, and why runs failed.
pub fn tally_cells(tally: &Tally) -> [String; 3] {
    let estimates = tally.streams.iter().filter_map(|stream| stream.metrics.get(&Metric::P99));
    let p99 = estimates.max_by(|a, b| a.mean.total_cmp(&b.mean)).map_or("-".into(), |p99| {
        millis(p99.mean) + &p99.margin.map_or(String::new(), |margin| format!(" \u{b1} {}", millis(rounded(margin, 2))))
    });
    let cause = tally.cause.clone().or((tally.errors > 0).then(|| "error".into()));
    [format!("{}/{}", tally.passed, tally.runs), p99, cause.unwrap_or_default()]
}
