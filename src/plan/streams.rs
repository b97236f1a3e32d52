//! Streams: their load, their bounds and their transactions.

use std::ops::Range;

use super::declared::{DeclaredStream, join};
use super::steps::StepCompiler;
use super::tables::Catalog;
use super::{Checked, gates, limits, lookahead, require, revisions, shapes, traces};
use crate::datafile::DataFiles;
use crate::random::Seed;
use crate::scenario::{Op, Scenario};
use crate::units::Time;
use crate::workload::{Action, Load, RowsFrom, Step, Stream, Transaction};

pub fn compile(
    scenario: &Scenario,
    declared: &[DeclaredStream],
    duration: Time,
    catalog: &mut Catalog,
    files: &DataFiles,
) -> Checked<Vec<Stream>> {
    revisions::note(declared, catalog);
    let mut streams = declared
        .iter()
        .map(|stream| stream_of(scenario, stream, duration, catalog, files))
        .collect::<Checked<Vec<_>>>()?;
    let actions = streams.iter().flat_map(|stream| &stream.steps).map(|step| &step.action);
    let growing: Vec<_> =
        actions.filter(|action| matches!(action.op(), Op::Insert | Op::Update)).filter_map(Action::table).collect();
    for step in streams.iter_mut().flat_map(|stream| &mut stream.steps) {
        if let Action::Scan(scan) = &mut step.action {
            scan.wraps = !growing.contains(&scan.table);
        }
    }
    gates::add(&mut streams, &catalog.schema, &scenario.cluster)?;
    lookahead::allow(&mut streams, &catalog.schema);
    Ok(streams)
}

fn stream_of(
    scenario: &Scenario,
    declared: &DeclaredStream,
    duration: Time,
    catalog: &mut Catalog,
    files: &DataFiles,
) -> Checked<Stream> {
    let stream = declared.stream;
    let start = stream.start.unwrap_or_default();
    require(
        stream.stop.is_none_or(|stop| stop > start),
        &join(&declared.path, &["stop"]),
        "a stream must stop after it starts",
    )?;
    let span = start..stream.stop.unwrap_or(duration).min(duration);
    let seed = Seed::new(scenario.seed).child("stream").child(declared.name);
    let compiler = StepCompiler { scenario, stream: declared, seed, span: span.clone(), files };
    let (steps, shared) = compiler.compile(catalog)?;
    let load = load(declared, span, files)?;
    let takes_time = steps.iter().any(|step| !matches!(step.action, Action::Wait(Time::ZERO)));
    let message = "these workers make no call and wait for no time, so the clock would never advance";
    require(takes_time || !matches!(load, Load::Workers(_)), &join(&declared.path, &["workers"]), message)?;
    let counted_step = counted_step(&steps).filter(|_| shared.is_none());
    let has_rows = counted_step.is_some() || shared.is_some();
    require(
        has_rows || stream.total_rows.is_none(),
        &join(&declared.path, &["total_rows"]),
        "this stream touches no rows",
    )?;
    let transaction = stream.transaction.map(|transaction| Transaction {
        fail: transaction.fail.0,
        rollback: transaction.rollback.0,
        client: compiler.merged_client(&scenario.cluster.client.transaction),
    });
    Ok(Stream {
        name: declared.name.to_owned(),
        seed,
        load,
        steps,
        shared,
        total_rows: stream.total_rows,
        counted_step,
        transaction,
        lookahead: None,
    })
}

fn load(declared: &DeclaredStream, span: Range<Time>, files: &DataFiles) -> Checked<Load> {
    let path = |key| join(&declared.path, &[key]);
    let curve = |key, shape| shapes::curve(shape, span.clone(), files).map_err(|problem| problem.under(&path(key)));
    match (&declared.stream.rate, &declared.stream.workers, traces::replay(declared, span.end)) {
        (Some(rate), None, None) => {
            let rate = curve("rate", rate)?;
            limits::RATE.foresee(rate.peak() as u64, &path("rate")).map(|()| Load::Rate(rate))
        }
        (None, Some(workers), None) => {
            let workers = curve("workers", workers)?;
            limits::WORKERS.foresee(workers.peak() as u64, &path("workers")).map(|()| Load::Workers(workers))
        }
        (None, None, Some(replay)) => Ok(Load::Trace(replay)),
        (None, None, None) => Err(declared.problem(&[], "this stream needs a `rate`, `workers` or a `trace`")),
        (rate, ..) => {
            let problem = declared.problem(
                &[if rate.is_some() { "rate" } else { "workers" }],
                "a stream takes only one of `rate`, `workers` and `trace`",
            );
            Err(problem.help("a variant drops the other with `unset`"))
        }
    }
}

/// The first step that writes, or else the first that touches rows.
fn counted_step(steps: &[Step]) -> Option<usize> {
    let touches_rows = |step: &Step| matches!(step.action, Action::Scan(_)) || !matches!(step.rows, RowsFrom::Nowhere);
    steps.iter().position(|step| step.action.writes()).or_else(|| steps.iter().position(touches_rows))
}
