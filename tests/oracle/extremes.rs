//! The edges of what a scenario can say get a right answer or a clear refusal.

use tabletsim::diagnosis::Verdict;
use tabletsim::plan::Context;
use tabletsim::scenario::{Override, Scenario, ScenarioFile};
use tabletsim::study::{Prepared, Run};
use toml::Value;

use crate::{Case, soundness};

const BASE: &str = "
duration = '3s'
warmup = '0s'
cluster = { preset = 'bigtable-ssd', tick = '1s' }
event.slow = { at = '1s', for = '1s', capacity = '50%' }

[table.T]
key = '{kind}#{id}'
rows = 50
history = '1h'
row_size = '1KiB'
indexes = [['at']]
fields.id.type = 'sequence'
fields.kind = { type = 'choice', count = 5, zipf = 1 }
fields.at = { type = 'timestamp', offset = '1s', spread = '1s', resolution = '1ms' }

[stream.s]
table = 'T'
op = 'read'
rate = 20
start = '0s'
";

fn file(text: &str) -> ScenarioFile {
    ScenarioFile::from_text("test.toml", text).unwrap()
}

/// The base scenario after some overrides, which are parted by `;`.
pub fn resolve(overrides: &str) -> Result<Scenario, String> {
    let overrides: Vec<Override> = overrides.split(';').map(|change| change.trim().parse().unwrap()).collect();
    file(BASE).resolve(None, &overrides).map_err(|refusal| refusal.to_string())
}

pub fn attempt(overrides: &str) -> Result<Run, String> {
    let prepared = Prepared::new(resolve(overrides)?, &Context::default()).map_err(|refusal| refusal.to_string())?;
    prepared.run().map_err(|exceeded| exceeded.to_string())
}

fn paths_of_values(path: Vec<String>, value: &Value) -> Vec<Vec<String>> {
    let Value::Table(table) = value else { return vec![path] };
    table
        .iter()
        .flat_map(|(key, value)| paths_of_values([&path[..], std::slice::from_ref(key)].concat(), value))
        .collect()
}

#[test]
fn any_value_may_be_zero_negative_huge_or_not_a_number() {
    let more =
        "[stream.w]\ntable = 'T'\nop = 'update'\nset = ['at']\nbatch = 2\nrate = 20\ntotal_rows = 99\npick.zipf = 1
        [stream.q]\ntable = 'T'\nop = 'scan'\nlimit = 3\noffset = 1\nworkers = 1";
    let file = file(&format!("{BASE}\n{more}"));
    for path in paths_of_values(Vec::new(), &file.resolve(None, &[]).unwrap().to_table().into()) {
        for text in
            ["-1", "nan", "-inf", "'-1s'", "0", "1e-320", "1e15", "9223372036854775807", "'1ns'", "'100y'", "'584y'"]
        {
            let change = Override { path: path.clone(), value: Override::parse_value(text) };
            let Ok(scenario) = file.resolve(None, &[change]) else { continue };
            let case = Case::new(0, scenario.to_toml());
            let is_text = matches!(scenario.value_at(&path.join(".")), Some(Value::String(ref kept)) if kept == "-1s");
            assert!(is_text || !text.contains(['-']) || text == "1e-320", "{path:?} took {text}");
            soundness::check(&case.text);
        }
    }
}

#[test]
fn a_run_in_which_nothing_was_asked_is_unjudged() {
    let idle = [
        "stream.s.rate=0",
        "stream.s.rate=1e-300",
        "stream.s.start=1h",
        "stream.s.stop=1s; warmup=2s",
        "unset=['stream.s.rate']; stream.s.workers=0",
        "stream.s.if={ hash = 'id', below = 0 }",
        "table.T.rows=0; stream.s.pick=shuffled",
    ];
    for overrides in idle {
        assert_eq!(attempt(overrides).unwrap().summary.verdict, Verdict::Unjudged, "{overrides}");
    }
}

#[test]
fn a_worker_whose_requests_fail_at_once_does_not_spin() {
    let workers = "unset=['stream.s.rate']; stream.s.workers=2; stream.s.client.attempts=1";
    let locked = "stream.s.transaction.fail='100%'; stream.s.transaction.rollback=0; stream.s.pick=oldest";
    for hasty in ["stream.s.client.deadline=1ns", &format!("cluster.group.lock_timeout=1ns; {locked}")] {
        // Two workers for three seconds, a millisecond a turn.
        let offered = attempt(&format!("{workers}; {hasty}")).unwrap().recording.streams[0].total.counts.offered;
        assert!((3000..=6000).contains(&offered), "{hasty}: {offered}");
    }
}

#[test]
fn an_empty_table_is_asked_and_gives_nothing() {
    for op in ["read", "update", "delete", "scan"] {
        let run = attempt(&format!("table.T.rows=0; table.T.presplit=3; stream.s.op={op}")).unwrap();
        let stream = &run.recording.streams[0];
        assert!(stream.total.counts.ok() > 0 && stream.total.counts.failed() == 0);
        assert_eq!((stream.steps[0].rows, run.recording.keyspaces[0].rows), (0, 0));
    }
}

#[test]
fn a_year_of_a_quiet_stream_passes() {
    let run = attempt("duration=1y; cluster.tick=1h; slo.window=1d; stream.s.rate=0.001; stream.s.op=insert").unwrap();
    let offered = run.recording.streams[0].total.counts.offered;
    assert_eq!((run.summary.verdict, run.recording.keyspaces[0].rows), (Verdict::Pass, 50 + offered));
    assert!(offered.abs_diff(31_536) < 4 * 178);
}

#[test]
fn a_hundredfold_overload_for_hours_gets_what_a_server_can_give() {
    let overload = "duration=3h; cluster.servers=1; cluster.read_cost=10s; cluster.service=constant; stream.s.rate=10";
    let run = attempt(&format!("{overload}; cluster.max_wait=5s")).unwrap();
    assert_eq!(run.summary.verdict, Verdict::Fail);
    assert!(run.recording.streams[0].total.counts.ok().abs_diff(3 * 360) < 25);
}

#[test]
fn a_cluster_that_never_comes_back_fails_every_request() {
    let crash = "event.dead={ at = '0s', capacity = 0 }; stream.s.client.deadline=100y";
    let counts = attempt(&format!("{crash}; stream.s.client.attempts=3")).unwrap().recording.streams[0].total.counts;
    assert!(counts.offered > 0 && counts.ok() == 0);
    assert!(attempt(crash).err().unwrap().contains("years for a request"));
}

#[test]
fn a_few_rows_from_all_over_a_huge_table_are_quickly_copied() {
    let copy = "table.T.rows=1e11; table.T.row_size=1B; table.T.indexes=[]; table.U.like=T; unset=['stream.s.op']
        ; stream.s.pick=shuffled; stream.s.batch=200; stream.s.step={ get.op = 'read', put = { op = 'insert', table = 'U', after = ['get'] } }";
    let run = attempt(copy).unwrap();
    assert_eq!(run.recording.keyspaces[1].rows, 200 * run.recording.streams[0].total.counts.offered);
}
