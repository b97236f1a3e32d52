//! Steps, transactions and entity groups, where the answer can be worked out by hand.

use tabletsim::engine::journal::{self, Draws, Entry};
use tabletsim::recording::Failure;
use tabletsim::study::Run;
use tabletsim::units::Time;

/// Each call takes 10 ms, and none queues.
const CLUSTER: &str = "duration = '100s'
    [cluster]
    preset = 'bigtable-ssd'
    service = 'constant'
    cores = 100
    read_cost = '10ms'
    write_cost = '10ms'
    scan_cost = '0s'
    base_latency = '0s'";

fn run(rest: &str) -> Run {
    crate::run(&format!("{CLUSTER}\n{rest}"))
}

const TABLE: &str = "[table.T]\nkey = '{id}'\nfields.id.type = 'sequence'";

#[test]
fn a_step_that_will_time_out_does_not_hold_back_those_beside_it() {
    let run = run(&format!(
        "{TABLE}\nrows = 9\n[stream.s]\ntable = 'T'\nrate = 5\nclient = {{ deadline = '15ms', attempts = 1 }}
        step.doomed = {{ op = 'scan', limit = 1, table = 'Wide' }}
        step.beside = {{ op = 'insert' }}
        step.later = {{ op = 'insert', batch = 1, after = ['beside'], repeat = 5 }}
        [table.Wide]\nlike = 'T'\nkey = '{{id:012}}'\npresplit = ['000000000001']\nrows = 9"
    ));
    let stream = &run.recording.streams[0];
    let requests = stream.total.counts.offered;
    assert_eq!(stream.total.counts.failed(), requests);
    // The scan crosses two tablets and fails at 15 ms, so the steps that start at 0 and 10 ms are sent.
    assert_eq!([stream.steps[1].runs, stream.steps[2].runs], [requests, requests]);
}

#[test]
fn a_transaction_of_one_scan_is_retried() {
    let run = run(&format!(
        "{TABLE}\n[stream.s]\ntable = 'T'\nop = 'scan'\nrate = 5\ntransaction = {{}}\nclient = {{ deadline = '5ms', attempts = 3 }}"
    ));
    let counts = run.recording.streams[0].total.counts;
    assert_eq!(counts.attempts(), 3 * counts.offered);
}

#[test]
fn inserting_what_was_missing_makes_new_rows() {
    let run = run(&format!(
        "{TABLE}\nrows = 10\n[stream.s]\ntable = 'T'\nrate = 100\npick = 'missing'
        step.look = {{ op = 'read' }}\nstep.add = {{ op = 'insert', if.missing = 'look' }}"
    ));
    assert_eq!(run.recording.keyspaces[0].rows, 10 + run.recording.streams[0].total.counts.offered);
}

const READ_AND_WRITE: &str = "step.get = { op = 'read' }\nstep.put = { op = 'update', after = ['get'] }";

#[test]
fn transactions_on_one_row_take_turns() {
    let run =
        run(&format!("{TABLE}\nrows = 1\n[stream.s]\ntable = 'T'\nworkers = 7\ntransaction = {{}}\n{READ_AND_WRITE}"));
    let counts = run.recording.streams[0].total.counts;
    // One every 20 ms, and the six that were waiting at the end.
    assert_eq!((counts.offered, counts.failed()), (5000 + 6, 0));
}

#[test]
fn a_transaction_that_fails_commits_none_of_its_writes() {
    for order in ["", ", after = ['add']"] {
        let run = run(&format!(
            "{TABLE}\nrows = 9\npresplit = ['2']\n[stream.s]\ntable = 'T'\nrate = 5\ntransaction = {{}}
            client = {{ deadline = '15ms', attempts = 1 }}
            step.add = {{ op = 'insert', batch = 1 }}\nstep.doomed = {{ op = 'scan'{order} }}"
        ));
        let counts = run.recording.streams[0].total.counts;
        assert_eq!((counts.ok(), run.recording.keyspaces[0].rows), (0, 9));
        assert_eq!(run.recording.streams[0].steps[0].runs, counts.offered);
    }
}

/// Each row is a queue whose customers take a known time, so Lindley's recursion gives the fate of every one.
#[test]
#[cfg_attr(not(debug_assertions), ignore = "the engine keeps its journal only with debug assertions")]
fn each_request_waits_for_its_row_until_all_before_it_have_let_go() {
    const TIMEOUT: Time = Time::from_millis(333);
    const ROWS: usize = 5000;
    let common = "table = 'T'\npick.zipf = 0.9\nclient = { deadline = '1m', attempts = 1 }";
    let plan = crate::compile(&format!(
        "{CLUSTER}\ngroup.lock_timeout = '{TIMEOUT}'\n{TABLE}\nrows = {ROWS}
        [stream.committing]\n{common}\nrate = 400\ntransaction = {{}}\n{READ_AND_WRITE}
        [stream.forgetful]\n{common}\nrate = 30\ntransaction = {{ fail = 1, rollback = 0 }}\n{READ_AND_WRITE}
        [stream.plain]\n{common}\nrate = 100\nop = 'update'"
    ));
    // By stream: the step that picks its row, how long it then takes, and how long it keeps the lock.
    let millis = Time::from_millis;
    let kinds =
        [(None, millis(20), millis(20)), (None, millis(10), millis(10) + TIMEOUT), (Some(0), millis(10), Time::ZERO)];
    let (mut draws, mut free_at) = (Draws::new(&plan), [Time::ZERO; ROWS]);
    let mut arrivals: Vec<_> = (0..3).flat_map(|id| draws.arrivals(id).into_iter().map(move |at| (at, id))).collect();
    arrivals.sort_unstable();
    let mut entries = journal::run(&plan).unwrap().1;
    entries.sort_unstable();
    assert_eq!(entries.len(), arrivals.len());
    for ((offered, stream), entry) in arrivals.into_iter().zip(&entries) {
        let (step, takes, keeps) = kinds[stream];
        let free_at = &mut free_at[draws.rows(stream, step, offered)[0] as usize];
        let start = offered.max(*free_at);
        let mut expected = Entry { offered, stream, ended: start + takes, failure: None, retries: 0, tombstones: 0 };
        if start > offered + TIMEOUT {
            (expected.ended, expected.failure) = (offered + TIMEOUT, Some(Failure::Contention));
        } else {
            *free_at = start + keeps;
        }
        assert_eq!(*entry, expected);
    }
    assert!(entries.iter().filter(|entry| entry.failure.is_some()).count() > 1000);
}

#[test]
fn the_wait_for_a_lock_is_that_of_an_m_d_1_queue() {
    let run =
        run(&format!("{TABLE}\nrows = 1\n[stream.s]\ntable = 'T'\nrate = 25\ntransaction = {{}}\n{READ_AND_WRITE}"));
    // Half busy, the mean wait is half of the 20 ms for which the lock is held.
    let mean = run.recording.streams[0].total.latency.mean.as_millis();
    assert!((mean - 30.0).abs() < 2.0, "{mean}");
}

#[test]
fn an_entity_group_takes_its_burst_and_then_its_rate() {
    let run = run(&format!(
        "group = {{ rate = 2, burst = 10, lock_timeout = '1ms' }}\n{TABLE}\nrows = 1
        [stream.s]\ntable = 'T'\nop = 'update'\nrate = 200\nclient.attempts = 1"
    ));
    let counts = run.recording.streams[0].total.counts;
    assert!((209..=210).contains(&counts.ok()), "{counts:?}");
    assert_eq!(counts.failures[Failure::Contention as usize], counts.failed());
}

#[test]
fn writes_to_several_groups_get_past_a_transaction_and_each_other() {
    let run = run(&format!(
        "{TABLE}\nrows = 3\n[stream.plain]\ntable = 'T'\nop = 'update'\nbatch = 2\nrate = 200
        [stream.locking]\ntable = 'T'\nrate = 20\nbatch = 2\ntransaction = {{}}\n{READ_AND_WRITE}"
    ));
    assert!(run.recording.streams.iter().all(|stream| stream.total.counts.failed() == 0));
}
