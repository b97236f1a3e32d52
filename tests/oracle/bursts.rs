//! What the second simulator cannot run goes the same in bursts as call by call.

use std::fmt::Write;

use tabletsim::engine::{self, journal};
use tabletsim::plan::{Context, Plan};
use tabletsim::recording::Recording;
use tabletsim::scenario::ScenarioFile;

use crate::dice::Dice;
use crate::{Case, compile, seeded, seeds};

fn both_ways(text: &str) -> [Recording; 2] {
    [compile(text), journal::call_by_call(compile(text))].map(|plan| engine::run(&plan).unwrap())
}

#[test]
fn a_lone_stream_goes_the_same_in_bursts_as_call_by_call() {
    let hot_updates = "op = 'update'\nset = ['tag', 'at']\npick.zipf = 1.2\nrate = 150";
    let cases = [
        (200_000, hot_updates),
        (2_000, hot_updates),
        (0, "op = 'insert'\nrate = 300\nbatch = 3\ntotal_rows = 4500"),
        (500, "op = 'read'\nrate = 3000\ntotal_rows = 777"),
        (9_000, "op = 'read'\nrate = 3000\nwhere.tag = { min = 3, max = 7 }"),
    ];
    for (rows, stream) in cases {
        let [in_bursts, singly] = both_ways(&format!(
            "duration = '20s'\ncluster.preset = 'datastore'\n[stream.s]\ntable = 'T'\n{stream}
            [table.T]\nkey = '{{id}}'\nrows = {rows}\npresplit = 16\nfields.id.type = 'scattered'
            fields.tag = {{ type = 'choice', count = 50 }}\nfields.at.type = 'timestamp'
            fields.shard = {{ type = 'hash', of = 'tag', buckets = 4 }}"
        ));
        assert_eq!(in_bursts.streams[0].finished_at.is_some(), stream.contains("total_rows"));
        assert!(in_bursts.streams == singly.streams && in_bursts.keyspaces == singly.keyspaces, "{stream}");
    }
}

/// The streams begin to look ahead when the table has grown, and stop when it has been all but emptied.
#[test]
fn no_request_is_lost_as_a_table_grows_and_shrinks() {
    let [in_bursts, singly] = both_ways(
        "duration = '40s'\ncluster = { preset = 'bigtable-ssd', servers = 8, tick = '1s' }
        table.T = { key = '{id}', rows = 1, presplit = ['2', '4', '6', '8', 'a', 'c', 'e'], fields.id.type = 'uuid4' }
        stream.add = { table = 'T', op = 'insert', rate = 20_000, total_rows = 200_000 }
        stream.get = { table = 'T', op = 'read', rate = 2_000 }
        stream.purge = { table = 'T', op = 'delete', rate = 20_000, start = '20s', total_rows = 199_990 }",
    );
    let offered = |recording: &Recording| -> Vec<u64> {
        recording.streams.iter().map(|stream| stream.total.counts.offered).collect()
    };
    assert_eq!(offered(&in_bursts), offered(&singly));
    assert_eq!((in_bursts.keyspaces[0].rows, singly.keyspaces[0].rows), (11, 11));
    assert_eq!(in_bursts.streams[1].steps[0].rows_missing, 0);
    assert_ne!(in_bursts.streams[1].total.latency, singly.streams[1].total.latency, "nothing looked ahead");
}

/// No two rows are at the same instant, so that the order of their calls is never a matter of choice.
fn trace(dice: &mut Dice) -> String {
    let ops: &[&str] = dice.of(&[&["get", "set"][..], &["get", "get", "set", "update"], &["set", "get", "delete"]]);
    let (mut text, mut micros, keys) = ("time,key,op\n".to_owned(), 0, dice.of(&[3, 40, 250]));
    for _ in 0..3000 {
        micros += 1 + dice.below(250) * dice.of(&[0, 1, 9]);
        writeln!(text, "{micros},k{:03},{}", dice.below(keys), dice.of(ops)).unwrap();
    }
    text
}

/// Its tablets move but do not split, as the samples that decide a split depend on the order of routing.
fn scenario(dice: &mut Dice) -> String {
    let cost = dice.of(&["100us", "400us", "3ms"]);
    let mut text = format!(
        "[cluster]\npreset = 'bigtable-ssd'\nservers = 3\ncores = {}\nread_cost = '{cost}'\nwrite_cost = '{cost}'
        tick = '100ms'\nsplit.policy = 'none'\nbalance = {{ window = '100ms', interval = '100ms', pause = '20ms' }}
        [table.T]\npresplit = 7\nfields.kind = {{ type = 'choice', count = 5 }}\nindexes = {}\n{}
        [stream.replay]\ntable = 'T'\nclient = {{ deadline = '{}', attempts = 3, backoff = '5ms' }}
        trace = {{ file = 'trace.csv', time = 'time', time_unit = 'us', key = 'key', op = 'op' }}\n",
        dice.of(&[1, 2]),
        dice.of(&["[]", "[['kind']]"]),
        dice.of(&["", "", "", "rows = 1"]),
        dice.of(&["10ms", "1s"]),
    );
    if dice.one_in(4) {
        text += "total_rows = 2222\n";
    }
    let others = ["op = 'read'\nrate = 300", "op = 'read'\nworkers = 2"];
    for (nth, other) in others.iter().enumerate().filter(|_| dice.one_in(3)) {
        writeln!(text, "[stream.other{nth}]\ntable = 'T'\n{other}").unwrap();
    }
    text
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "the engine keeps its journal only with debug assertions")]
fn a_trace_of_several_operations_goes_the_same_in_bursts_as_call_by_call() {
    let (folder, mut retries, mut moves) = (tempfile::tempdir().unwrap(), 0, 0);
    for seed in seeds(40) {
        let mut dice = seeded(seed);
        std::fs::write(folder.path().join("trace.csv"), trace(&mut dice)).unwrap();
        let case = Case::new(seed, scenario(&mut dice));
        let file = ScenarioFile::from_text(folder.path().join("replay.toml"), &case.text).unwrap();
        let plan = || Plan::compile(&file.resolve(None, &[]).unwrap(), &Context::default()).unwrap();
        let [(in_bursts, entries), (singly, expected)] = [plan(), journal::call_by_call(plan())].map(|plan| {
            let (recording, mut entries) = journal::run(&plan).unwrap();
            entries.sort_unstable();
            (recording, entries)
        });
        assert_eq!(entries.iter().zip(&expected).find(|(entry, expected)| entry != expected), None);
        for (in_bursts, singly) in in_bursts.streams.iter().zip(&singly.streams) {
            assert_eq!(in_bursts, singly);
        }
        retries += in_bursts.streams[0].total.counts.retries;
        moves += in_bursts.keyspaces[0].moves;
    }
    assert!(retries > 1000 && moves > 10, "the scenarios leave something out: {retries} retries, {moves} moves");
}
