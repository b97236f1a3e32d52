//! A sweep's CSV files. They are written a point at a time, so that their size does not matter.

use std::fmt::Display;
use std::fs::File;
use std::path::Path;

use super::disk::{Draft, failed_at};
use super::{Parameter, Point};
use crate::safe_text::csv_cell;
use crate::study::{ClusterOutcome, Estimate, Level, Metric, Outcome, StreamOutcome, StudyError};

pub const FILES: [&str; 4] = ["runs.csv", "summary.csv", "differences.csv", "cluster.csv"];

type Column<Of> = (&'static str, fn(&Of) -> String);

/// The columns of `runs.csv` about one stream, before the metrics.
const STREAM_COLUMNS: [Column<StreamOutcome>; 10] = [
    ("stream", |stream| text(&stream.name)),
    ("verdict", |stream| stream.verdict.to_string()),
    ("offered", |stream| stream.offered.to_string()),
    ("attempts", |stream| stream.attempts.to_string()),
    ("ok", |stream| stream.ok.to_string()),
    ("failed", |stream| stream.failed.to_string()),
    ("rows_read", |stream| stream.rows_read.to_string()),
    ("rows_written", |stream| stream.rows_written.to_string()),
    ("index_rows_written", |stream| stream.index_rows_written.to_string()),
    ("tombstones_skipped", |stream| stream.tombstones_skipped.to_string()),
];

const CLUSTER_COLUMNS: [Column<ClusterOutcome>; 6] = [
    ("tablets", |cluster| cluster.tablets.to_string()),
    ("splits", |cluster| cluster.splits.to_string()),
    ("merges", |cluster| cluster.merges.to_string()),
    ("moves", |cluster| cluster.moves.to_string()),
    ("peak_servers", |cluster| cluster.peak_servers.to_string()),
    ("node_hours", |cluster| cluster.node_hours.to_string()),
];

/// The verdict in `runs.csv` on a run that has none.
const ERROR: &str = "error";

pub struct Tables {
    runs: Table,
    summary: Table,
    differences: Table,
    cluster: Table,
}

impl Tables {
    pub fn create_in(folder: &Path, parameters: &[Parameter]) -> Result<Self, StudyError> {
        let paths = parameters.iter().map(|parameter| text(&parameter.path));
        let leading: Vec<_> = ["point".to_owned()].into_iter().chain(paths).collect();
        let table = |name, columns: &[&[&str]]| Table::create(folder, name, &leading, &columns.concat());
        let metrics = Metric::ALL.map(Metric::name);
        let estimates = metrics.map(|metric| ["mean", "low", "high"].map(|part| format!("{metric}_{part}")));
        let estimates: Vec<_> = estimates.iter().flatten().map(String::as_str).collect();
        let streams = STREAM_COLUMNS.map(|(name, _)| name);
        let [runs, summary, differences, cluster] = FILES;
        Ok(Self {
            runs: table(runs, &[&["replication", "seed"], &streams, &metrics, &["run_verdict", "cause", "error"]])?,
            summary: table(summary, &[&["stream", "runs", "runs_passed", "runs_failed", "runs_in_error"], &estimates])?,
            differences: table(differences, &[&["stream", "baseline", "pairs"], &estimates])?,
            cluster: table(cluster, &[&["replication", "seed"], &CLUSTER_COLUMNS.map(|(name, _)| name)])?,
        })
    }

    /// Adds a row for each run and stream. A run without streams, as after an error, still has a row.
    pub fn add_runs(&mut self, number: usize, levels: &[Level], outcomes: &[Outcome]) -> Result<(), StudyError> {
        for (replication, outcome) in outcomes.iter().enumerate() {
            let verdict = outcome.verdict.map_or(ERROR, |verdict| verdict.name());
            let mut run = leading(number, levels);
            run.extend([(replication + 1).to_string(), outcome.seed.to_string()]);
            let cluster = CLUSTER_COLUMNS.map(|(_, cell)| optional(outcome.cluster.as_ref().map(cell)));
            self.cluster.write(run.iter().chain(&cluster))?;
            for stream in each_or_none(&outcome.streams) {
                let mut row = run.clone();
                row.extend(STREAM_COLUMNS.map(|(name, cell)| match stream {
                    None if name == "verdict" => verdict.to_owned(),
                    _ => optional(stream.map(cell)),
                }));
                row.extend(Metric::ALL.map(|metric| optional(stream.and_then(|stream| metric.of(stream)))));
                row.extend([
                    verdict.to_owned(),
                    optional(outcome.cause.as_ref()),
                    text(&optional(outcome.error.as_ref())),
                ]);
                self.runs.write(&row)?;
            }
        }
        Ok(())
    }

    pub fn add_means(&mut self, number: usize, Point { levels, tally }: &Point) -> Result<(), StudyError> {
        each_or_none(&tally.streams).try_for_each(|stream| {
            let mut row = leading(number, levels);
            row.push(optional(stream.map(|stream| text(&stream.name))));
            let (passed, failed) = stream.map_or((0, 0), |stream| (stream.passed, stream.failed));
            row.extend([tally.runs, passed, failed, tally.errors].map(|count| count.to_string()));
            row.extend(estimates(|metric| stream?.metrics.get(&metric).copied()));
            self.summary.write(&row)
        })
    }

    /// Adds each stream's differences from the point `baseline`, given both points' outcomes on each seed.
    pub fn add_differences(
        &mut self,
        number: usize,
        point: &Point,
        baseline: usize,
        runs: &[(&Outcome, &Outcome)],
    ) -> Result<(), StudyError> {
        point.tally.streams.iter().try_for_each(|stream| {
            let name = &stream.name;
            let pairs: Vec<_> = runs.iter().filter_map(|(own, base)| own.stream(name).zip(base.stream(name))).collect();
            let mut row = leading(number, &point.levels);
            row.extend([text(name), (baseline + 1).to_string(), pairs.len().to_string()]);
            row.extend(estimates(|metric| {
                Estimate::of_differences(pairs.iter().filter_map(|(own, base)| metric.of(own).zip(metric.of(base))))
            }));
            self.differences.write(&row)
        })
    }

    /// Puts the files in place, once all of them are complete.
    pub fn publish(self) -> Result<(), StudyError> {
        let drafts = [self.runs.finish()?, self.summary.finish()?, self.differences.finish()?, self.cluster.finish()?];
        drafts.into_iter().try_for_each(Draft::publish)
    }
}

struct Table {
    writer: csv::Writer<File>,
    draft: Draft,
}

impl Table {
    fn create(folder: &Path, name: &str, leading: &[String], columns: &[&str]) -> Result<Self, StudyError> {
        let draft = Draft::new(folder, name)?;
        let file = draft.file.as_file().try_clone().map_err(failed_at(&draft.target))?;
        let mut table = Self { writer: csv::Writer::from_writer(file), draft };
        table.write(leading.iter().map(String::as_str).chain(columns.iter().copied()))?;
        Ok(table)
    }

    fn write(&mut self, row: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<(), StudyError> {
        self.writer.write_record(row).map_err(|error| failed_at(&self.draft.target)(error.into()))
    }

    fn finish(mut self) -> Result<Draft, StudyError> {
        self.writer.flush().map_err(failed_at(&self.draft.target))?;
        Ok(self.draft)
    }
}

fn leading(point: usize, levels: &[Level]) -> Vec<String> {
    [(point + 1).to_string()].into_iter().chain(levels.iter().map(|level| text(&level.text))).collect()
}

fn estimates(estimate: impl Fn(Metric) -> Option<Estimate>) -> impl Iterator<Item = String> {
    Metric::ALL.into_iter().map(estimate).flat_map(|estimate| {
        let (low, high) = estimate.and_then(|estimate| estimate.interval()).unzip();
        [estimate.map(|estimate| estimate.mean), low, high].map(optional)
    })
}

fn each_or_none<T>(items: &[T]) -> impl Iterator<Item = Option<&T>> {
    items.iter().map(Some).chain(items.is_empty().then_some(None))
}

fn text(text: &str) -> String {
    csv_cell(text).into_owned()
}

/// An empty cell is what pandas and R read as missing.
fn optional(value: Option<impl Display>) -> String {
    value.map_or_else(String::new, |value| value.to_string())
}
