use serde_json::Value;

use super::{each, number, workspace};

fn notes(limit: &Value) -> String {
    limit["notes"].to_string()
}

#[test]
fn the_rate_of_an_mm1_queue_for_a_given_p99_is_within_5_percent_of_theory() {
    let limit = workspace().json("limit queue.toml --set duration=5m --max stream.reads.rate=100..2000");
    let theory = 1000.0 - 100f64.ln() / 0.020;
    let (passes, fails) = (number(&limit["value"]), number(&limit["bracket"]["fails"]["number"]));
    assert!((passes / theory - 1.0).abs() < 0.05, "{passes} against {theory}");
    assert!(passes < fails && fails <= passes * 1.01, "{passes} to {fails}");
    assert_eq!(limit["monotone"], true);
}

#[test]
fn an_indexed_timestamp_has_its_ceiling_between_500_and_750() {
    let limit = workspace().json("limit timestamps.toml --max stream.ingest.rate=100..3000 --tolerance 5%");
    assert!((500.0..750.0).contains(&number(&limit["value"])), "{}", limit["value"]);
    assert_eq!(limit["findings"][0]["cause"], "moving-tail");

    let hardest = limit["probes"].as_array().unwrap().last().unwrap();
    assert_eq!(hardest["stopped_early"], true);
    assert_eq!(hardest["runs"], 1);
}

#[test]
fn no_number_of_nodes_cures_sequential_keys() {
    let workspace = workspace();
    let sequential = "queue.toml --set table.Rows.fields.id.type=sequence --set table.Rows.key={id:012} \
        --set stream.reads.op=insert --set cluster.write_cost=1ms --set stream.reads.rate=1500 --set duration=3m \
        --set cluster.split.policy=load --set cluster.balance.policy=load --set cluster.client.write.attempts=1 \
        --min cluster.servers=2..64";
    let limit = workspace.json(&format!("limit {sequential}"));
    assert_eq!(limit["value"], Value::Null);
    assert_eq!(limit["findings"][0]["cause"], "moving-tail");
    workspace.run(&format!("limit {sequential} --assert --no-report")).code(3);
}

#[test]
fn the_fewest_servers_are_a_whole_number() {
    // A server holds 770 a second, so 2,700 need 3.5 of them.
    let search = "limit queue.toml --set stream.reads.rate=2700 --set duration=30s --min cluster.servers=1..12";
    let limit = workspace().json(search);
    assert_eq!(limit["value"].as_u64(), Some(4));
    assert_eq!(limit["bracket"]["fails"]["text"], "3");
}

#[test]
fn a_ramp_goes_higher_than_a_cold_step_but_no_higher_than_it_climbs() {
    let workspace = workspace();
    let cold = "limit timestamps.toml --variant exempt --set table.Event.presplit=1 --set duration=16m \
        --replications 1 --tolerance 10%";
    let step = workspace.json(&format!("{cold} --max stream.ingest.rate=400..3000"));
    assert!(number(&step["value"]) < 750.0, "{}", step["value"]);
    assert!(notes(&step).contains("stream.ingest.rate.max"), "{}", notes(&step));

    let ramp = "--set stream.ingest.rate.ramp=500/50/5 --max stream.ingest.rate.max=400..100000";
    let ramp = workspace.json(&format!("{cold} {ramp}"));
    assert_eq!(number(&ramp["value"]), (500.0 * 1.5f64.powi(3)).floor());
    assert!(notes(&ramp).contains("climbs only to 1687"), "{}", notes(&ramp));
}

#[test]
fn too_many_shards_failing_too_is_noticed() {
    let workspace = workspace();
    // Few shards crowd the writes onto one server, and many make the total dear to read.
    let counter = r#"
        duration = "20s"
        slo.p99 = "100ms"
        cluster = { preset = "bigtable-ssd", servers = 4, read_cost = "1ms", write_cost = "1ms" }
        table.Counter = { key = "{shard:04}", rows = "all", presplit = 4, fields.shard = { type = "choice", count = 1 } }
        stream.add = { table = "Counter", op = "update", where.shard = "any", rate = 1500 }
        stream.total = { table = "Counter", op = "read", where.shard = "each", rate = 10 }
    "#;
    workspace.write("counter.toml", counter);
    let limit = workspace.json("limit counter.toml --min table.Counter.fields.shard.count=1..1000");
    assert_eq!(limit["value"], 2);
    assert_eq!(limit["monotone"], false);
    assert!(notes(&limit).contains("not monotone"), "{}", notes(&limit));
}

#[test]
fn a_time_is_searched_in_its_own_unit() {
    // The p99 is 4.6 / (1 / cost - 500), which is 20 ms at a cost of 1.37 ms.
    let limit = workspace().json("limit queue.toml --set duration=2m --max cluster.read_cost=500us..3ms");
    assert!((number(&limit["value"]) / 1.37e-3 - 1.0).abs() < 0.05, "{}", limit["value"]);
}

#[test]
fn a_parameter_that_changes_nothing_is_called_out() {
    let limit = workspace().json("limit queue.toml --max cluster.failover=1s..5s");
    assert!(each(&limit["probes"], "passed").iter().all(|passed| **passed == 3));
    assert!(notes(&limit).contains("makes no difference"), "{}", notes(&limit));
}

#[test]
fn the_answer_does_not_depend_on_the_jobs() {
    let workspace = workspace();
    let search = |jobs| workspace.json(&format!("limit queue.toml --max stream.reads.rate=100..2000 --jobs {jobs}"));
    assert_eq!(search(1), search(4));
}

#[test]
fn a_bad_search_is_refused() {
    let workspace = workspace();
    workspace.refuses("limit queue.toml", "--max");
    workspace.refuses("limit queue.toml --max stream.reads.rate=900..100", "low end");
    workspace.refuses("limit queue.toml --max stream.reads.rat=100..900", "did you mean `rate`");
    workspace.refuses("limit queue.toml --min cluster.servers=0..4", "cluster.servers");
    workspace
        .refuses("limit queue.toml --set stream.reads.rate.ramp=5/50/5 --max stream.reads.rate.max=9..99", "longer");
}
