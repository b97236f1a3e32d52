//! Closed loops, retries, and what servers do with late work.

use super::{assert_near, outcome};

/// One server that reads 500 rows a second.
const SERVER: &str = r#"
    duration = "200s"
    cluster = { preset = "bigtable-hdd", servers = 1, base_latency = "0s", expired = "serve" }
    table.T = { key = "{id}", rows = 1000, fields.id.type = "uuid4" }
    stream.web = { table = "T", step.get.op = "read" }
"#;

/// 350 requests a second, while the server can do only 200 from 20 s to 40 s.
fn brownout(client: &str) -> f64 {
    let event = r#"event.brownout={ at = "20s", for = "20s", capacity = "40%" }"#;
    let client = format!(r#"stream.web.client={{ deadline = "200ms", backoff = "0s", {client} }}"#);
    outcome(SERVER, &[event, "stream.web.rate=350", &client]).failed as f64
}

#[test]
fn closed_loops_obey_littles_law() {
    for (workers, think) in [(1, "0s"), (8, "0s"), (8, "50ms"), (100, "50ms")] {
        let think = format!(r#"stream.web.step.think={{ op = "wait", time = "{think}", after = ["get"] }}"#);
        let web = outcome(SERVER, &[&format!("stream.web.workers={workers}"), &think]);
        assert_near(web.goodput_per_s * web.latency_ms.mean / 1e3, f64::from(workers), 0.005);
    }
}

#[test]
fn immediate_retries_keep_a_server_down_after_a_brownout() {
    assert_near(brownout("attempts = 3"), 350.0 * 180.0, 0.02);
}

#[test]
fn without_retries_or_with_a_budget_requests_fail_only_until_the_backlog_has_drained() {
    let outage = |attempts_per_s: f64| 20.0 + 20.0 * (attempts_per_s - 200.0) / (500.0 - attempts_per_s);
    assert_near(brownout("attempts = 1"), 350.0 * outage(350.0), 0.1);
    assert_near(brownout(r#"attempts = 3, budget = "10%""#), 350.0 * outage(385.0), 0.1);
}

#[test]
fn backoff_grows_to_its_ceiling_and_full_jitter_halves_it() {
    let hopeless = r#"cluster={ read_cost = "2s", service = "constant" }"#;
    let client = r#"stream.web.client={ deadline = "1s", attempts = 4, backoff = "100ms", multiplier = 3, max_backoff = "500ms" }"#;
    for (jitter, waits) in
        [("stream.web.client.jitter=0", 100.0 + 300.0 + 500.0), ("stream.web.client.jitter=1", 450.0)]
    {
        let web = outcome(SERVER, &[hopeless, client, jitter, "stream.web.rate=10"]);
        assert_eq!((web.attempts, web.errors["deadline"]), (4 * web.offered, web.offered));
        assert_near(web.latency_ms.mean - 4000.0, waits, 0.03);
    }
}

#[test]
fn an_overloaded_server_is_useful_only_if_it_refuses_work_in_time() {
    let overload = r#"stream.web={ rate = 1000, client = { deadline = "200ms", attempts = 1 } }"#;
    let serving = outcome(SERVER, &[overload, "warmup=10s"]);
    assert_eq!(serving.errors["deadline"], serving.offered);
    let refusing = outcome(SERVER, &[overload, "cluster.max_wait=100ms"]);
    assert_near(refusing.goodput_per_s, 500.0, 0.02);
    assert_eq!(refusing.errors["refused"], refusing.failed);
}

#[test]
fn a_server_that_drops_late_work_has_no_backlog_when_a_rush_ends() {
    let rush =
        r#"stream.web={ rate.steps = [["0s", 1000], ["20s", 250]], client = { deadline = "200ms", attempts = 1 } }"#;
    let failed_after = |expired| outcome(SERVER, &[rush, "warmup=22s", expired]).failed;
    assert_eq!(failed_after("cluster.expired=drop"), 0);
    // The rush leaves 10,000 requests behind, which drain at 250 a second until 60 s.
    assert_near(failed_after("cluster.expired=serve") as f64, 250.0 * 38.0, 0.1);
}

#[test]
fn firestore_retries_a_write_that_was_refused_but_not_one_that_timed_out() {
    let hopeless = r#"
        duration = "100s"
        cluster = { preset = "firestore", write_cost = "1000s", service = "constant", split.policy = "none", expired = "serve" }
        table.T = { key = "{id}", fields.id.type = "auto-id" }
        stream.web = { table = "T", op = "insert", rate = 1 }
    "#;
    let attempts = |changes: &[&str]| {
        let web = outcome(hopeless, changes);
        web.attempts as f64 / web.offered as f64
    };
    assert_eq!(attempts(&[]), 1.0);
    assert_eq!(attempts(&["stream.web.client.retry_timeouts=true"]), 5.0);
    assert_eq!(attempts(&["stream.web.client.attempts=3"]), 3.0);
    // All but the first write are refused.
    assert_near(attempts(&["cluster.max_wait=1s"]), 5.0, 0.02);
}
