//! A trace that names operations goes the same in bursts as call by call.

use std::fmt::Write;

use tabletsim::engine::journal;
use tabletsim::plan::{Context, Plan};
use tabletsim::scenario::ScenarioFile;

use crate::dice::Dice;
use crate::{Case, seeded, seeds};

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
        // A stream that counts its rows does not look ahead.
        let changes = ["stream.replay.total_rows=1_000_000".parse().unwrap()];
        let [(in_bursts, entries), (singly, expected)] = [&[][..], &changes].map(|changes| {
            let plan = Plan::compile(&file.resolve(None, changes).unwrap(), &Context::default()).unwrap();
            let (recording, mut entries) = journal::run(&plan).unwrap();
            entries.sort_unstable();
            (recording, entries)
        });
        assert_eq!(entries.iter().zip(&expected).find(|(entry, expected)| entry != expected), None);
        for (in_bursts, singly) in in_bursts.streams.iter().zip(&singly.streams) {
            assert_eq!((&in_bursts.steps, &in_bursts.windows), (&singly.steps, &singly.windows));
        }
        retries += in_bursts.streams[0].total.counts.retries;
        moves += in_bursts.keyspaces[0].moves;
    }
    assert!(retries > 1000 && moves > 10, "the scenarios leave something out: {retries} retries, {moves} moves");
}
