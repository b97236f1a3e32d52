//! The engine and the model agree request by request.

use std::collections::BTreeMap;

use tabletsim::engine::journal::{self, Draws, Entry};
use tabletsim::recording::{ChangeKind, Failure, Recording};

use crate::design::Design;
use crate::model::{self, Model};
use crate::{Case, compile, random_design, seeds};

#[test]
#[cfg_attr(not(debug_assertions), ignore = "the engine keeps its journal only with debug assertions")]
fn the_engine_matches_the_slow_simulator_request_by_request() {
    let mut met = BTreeMap::new();
    for seed in seeds(120) {
        let design = random_design::design(seed);
        let case = Case::new(seed, design.to_string());
        let plan = compile(&case.text);
        let (recording, mut entries) = journal::run(&plan).unwrap();
        let mut model = model::run(&design, Draws::new(&plan), &recording.changes);
        // The first to end is the nearest to the cause of a difference.
        [&mut entries, &mut model.journal].into_iter().for_each(|list| list.sort_by_key(|&entry| (entry.ended, entry)));
        for (engine, model) in entries.iter().zip(&model.journal) {
            assert_eq!(engine, model, "the engine is on the left");
        }
        assert_eq!(entries.len(), model.journal.len());
        the_recording_adds_up(&design, &recording, &model);
        count_what_was_met(&recording, &entries, &mut met);
    }
    println!("{met:#?}");
    assert!(met.values().all(|&count| count >= 10), "the designs leave something out: {met:#?}");
}

fn the_recording_adds_up(design: &Design, recording: &Recording, model: &Model) {
    for (record, keyspace) in recording.keyspaces.iter().zip(&model.keyspaces) {
        assert_eq!((record.rows, record.tablets), (keyspace.rows.len() as u64, keyspace.tablets.len() as u64));
    }
    for (stream, record) in recording.streams.iter().enumerate() {
        for window in &record.windows {
            let is_in = |entry: &&Entry| entry.stream == stream && (window.start..window.end).contains(&entry.offered);
            let entries: Vec<&Entry> = model.journal.iter().filter(is_in).collect();
            let sum = |count: &dyn Fn(&Entry) -> u64| entries.iter().map(|entry| count(entry)).sum::<u64>();
            let latency = |entry: &Entry| entry.ended - entry.offered;
            let is_slow = |entry: &Entry| entry.failure.is_some() || latency(entry) > design.p99;
            assert_eq!(window.counts.offered, entries.len() as u64);
            assert_eq!(
                window.counts.failures,
                Failure::ALL.map(|kind| sum(&|entry| (entry.failure == Some(kind)).into()))
            );
            assert_eq!(window.counts.slow[0], sum(&|entry| is_slow(entry).into()));
            assert_eq!(window.counts.retries, sum(&|entry| entry.retries.into()));
            assert_eq!(window.counts.tombstones_skipped, sum(&|entry| entry.tombstones));
            assert_eq!(window.latency.mean.0, sum(&|entry| latency(entry).0) / window.counts.offered.max(1));
        }
        let frames = if record.frames.is_empty() { &record.windows } else { &record.frames };
        for (frame, completions) in frames.iter().zip(&record.completions) {
            let is_in = |entry: &&Entry| entry.stream == stream && (frame.start..frame.end).contains(&entry.ended);
            let ok = model.journal.iter().filter(is_in).filter(|entry| entry.failure.is_none());
            assert_eq!(completions.ok, ok.count() as u64);
        }
        for (step, recorded) in record.steps.iter().enumerate() {
            assert_eq!(recorded.rows, model.rows_handled.get(&(stream, step)).copied().unwrap_or(0));
        }
        // Steps that overlap spend more time than their request does.
        if design.streams[stream].steps.len() <= 3 {
            let entries = model.journal.iter().filter(|entry| entry.stream == stream);
            let latency: f64 = entries.map(|entry| (entry.ended - entry.offered).as_secs()).sum();
            let parts = record.steps.iter().map(|step| step.time).flat_map(|time| {
                [
                    time.queue,
                    time.service,
                    time.tombstones,
                    time.locks,
                    time.moves,
                    time.backoff,
                    time.network,
                    time.wait,
                ]
            });
            let spent: f64 = parts.sum();
            assert!((spent - latency).abs() < 1e-6, "stream {stream} took {latency} s and accounts for {spent} s");
        }
    }
}

fn count_what_was_met(recording: &Recording, entries: &[Entry], met: &mut BTreeMap<&str, usize>) {
    let changes = |is: fn(ChangeKind) -> bool| recording.changes.iter().filter(|change| is(change.kind)).count();
    let requests = |is: &dyn Fn(&Entry) -> bool| entries.iter().filter(|entry| is(entry)).count();
    let failures = Failure::ALL[..4].iter().map(|&kind| (kind.name(), requests(&|entry| entry.failure == Some(kind))));
    let counts = [
        ("load splits", changes(|kind| kind == ChangeKind::LoadSplit)),
        ("size splits", changes(|kind| kind == ChangeKind::SizeSplit)),
        ("merges", changes(|kind| kind == ChangeKind::Merge)),
        ("moves", changes(|kind| matches!(kind, ChangeKind::Move { .. }))),
        ("compactions", changes(|kind| matches!(kind, ChangeKind::Compaction { .. }))),
        ("requests", entries.len()),
        ("successes after a retry", requests(&|entry| entry.failure.is_none() && entry.retries > 0)),
        ("scans over tombstones", requests(&|entry| entry.tombstones > 0)),
        ("ties", entries.windows(2).filter(|pair| pair[0].ended == pair[1].ended).count()),
    ];
    counts.into_iter().chain(failures).for_each(|(what, count)| *met.entry(what).or_default() += count);
}
