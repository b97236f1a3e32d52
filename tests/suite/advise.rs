//! Remedies are judged by running the text that they write, on a seed that they have not seen.

use std::path::Path;

use tabletsim::diagnosis::Verdict;
use tabletsim::plan::Context;
use tabletsim::scenario::{Override, ScenarioFile};
use tabletsim::study::advise::{Advice, Remedy};
use tabletsim::study::{Runner, Setup};

use crate::findings::{BARE, INDEXED, PURGE, SCALE_DOWN, SHOP, TAIL, setup};
use crate::workspace::{Workspace, json};

/// Also checks that each remedy that is said to pass does so on a new seed, and keeps the comments.
fn advise(changes: &[&str]) -> Advice {
    let file = ScenarioFile::from_text("shop.toml", SHOP).unwrap();
    let advice = Runner::default().advise(&setup(&file, changes), Path::new("out")).unwrap();
    for remedy in advice.remedies.iter().filter(|remedy| remedy.verdict == Verdict::Pass) {
        let fixed = ScenarioFile::from_text(&remedy.scenario, &remedy.text).unwrap();
        let run = Setup::new(&fixed).set(Override::seed(77)).run(&Context::default()).unwrap();
        assert_eq!(run.summary.verdict, Verdict::Pass, "{}", remedy.text);
        for comment in ["# A small shop.", "# all that we can afford", "# The tills."] {
            assert!(remedy.text.contains(comment), "{}", remedy.text);
        }
    }
    advice
}

fn remedy<'a>(advice: &'a Advice, name: &str) -> &'a Remedy {
    advice.remedies.iter().find(|remedy| remedy.name == name).unwrap_or_else(|| panic!("no {name} in {advice:#?}"))
}

#[test]
fn a_healthy_scenario_needs_nothing() {
    assert_eq!(advise(&[]).remedies, []);
}

#[test]
fn a_tail_needs_other_keys_and_not_more_nodes() {
    let advice = advise(&[TAIL, "stream.feed={table='Order',op='scan',from='end',limit=5,rate=5}"]);
    let best = &advice.remedies[0];
    assert_eq!((best.name.as_str(), best.verdict), ("salt-key", Verdict::Pass));
    assert!(best.price.fan_out > 1.9 && best.price.fan_out < 4.1, "1.2 servers of load need few buckets: {best:#?}");
    let scattered = remedy(&advice, "scatter-key");
    assert_eq!(scattered.verdict, Verdict::Pass);
    assert!(scattered.caveats[0].contains("feed"));
    assert!(remedy(&advice, "add-nodes").outcome.starts_with("no change"));
}

#[test]
fn a_full_cluster_needs_nodes() {
    let advice = advise(&["cluster.servers=1"]);
    assert_eq!((advice.remedies[0].name.as_str(), advice.remedies[0].verdict), ("add-nodes", Verdict::Pass));
    assert!((1.9..3.1).contains(&advice.remedies[0].price.node_hours));
}

#[test]
fn a_hot_index_is_prefixed_under_either_service_and_its_query_rewritten() {
    for rules in ["cluster.rules=datastore", "cluster.rules=firestore"] {
        let advice = advise(&[
            rules,
            "cluster.servers=elastic",
            "table.Order.fields.placed={type='timestamp'}",
            "stream.feed={table='Order',op='scan',index=['-placed'],limit=5,rate=5}",
        ]);
        assert_eq!(advice.base.findings[0].place.index, Some(vec!["placed".into()]));
        let best = &advice.remedies[0];
        assert_eq!((best.name.as_str(), best.verdict), ("prefix-index", Verdict::Pass));
        assert!(best.costs[0].starts_with("feed makes"), "{best:#?}");
        assert!(!remedy(&advice, "drop-index").caveats.is_empty());
    }
}

#[test]
fn two_causes_get_two_fixes() {
    let consumer =
        "stream.audit={step.find={op='scan',limit=1},step.drop={op='delete',after=['find'],pick.step='find'}}";
    let unset = "unset=['stream.audit.op','stream.audit.limit']";
    let advice = advise(&[&["cluster.servers=elastic", TAIL][..], &PURGE, &[unset, consumer]].concat());
    assert_eq!(advice.remedies[0].verdict, Verdict::Pass, "{advice:#?}");
    assert!(advice.remedies[0].title.contains(", and "), "{}", advice.remedies[0].title);
}

#[test]
fn it_says_so_when_nothing_passes() {
    assert!(advise(&["cluster.base_latency=1s"]).conclusion.starts_with("Nothing passes"));
}

#[test]
fn a_trace_is_salted_and_its_remedy_runs_from_the_current_folder() {
    let rows: String = (0..30_000).map(|n| format!("{},k{n:06}\n", n * 4)).collect();

    let scenario = r#"
        cluster = { preset = "bigtable-ssd", servers = 4, write_cost = "1ms" }
        table.Log = { presplit = 8 }
        stream.replay = { table = "Log", op = "insert", trace = { file = "log.csv", time = "ms", time_unit = "ms", key = "id" } }
        slo = { p99 = "200ms" }
        variant.slow.cluster.write_cost = "5ms"
    "#;
    let workspace = Workspace::with(&[("mine/log.csv", &format!("ms,id\n{rows}")), ("mine/log.toml", scenario)]);
    let advice = json(workspace.run("advise mine/log.toml --variant slow --json").success());
    let best = &advice["remedies"][0];
    assert_eq!((&best["name"], &best["verdict"]), (&"salt-key".into(), &"pass".into()), "{advice:#}");
    let rerun = workspace.json(&format!("run {}", best["scenario"].as_str().unwrap()));
    assert_eq!(rerun, best["summary"]);
}

/// The remedy `name` for the bare scenario with `changes`, which must pass.
#[track_caller]
fn cure(changes: &[&str], name: &str) -> Remedy {
    let file = ScenarioFile::from_text("bare.toml", BARE).unwrap();
    let advice = Runner::default().advise(&setup(&file, changes), Path::new("out")).unwrap();
    let remedy = remedy(&advice, name);
    assert_eq!(remedy.verdict, Verdict::Pass, "{}: {}", remedy.title, remedy.outcome);
    remedy.clone()
}

#[test]
fn a_key_that_begins_with_the_time_is_reordered() {
    let table = "table.T={key='{t}#{id:03}',rows=10000,presplit=4,fields.t={type='timestamp'},fields.id={type='choice',count=1000}}";
    let changes = ["cluster={servers=4,write_cost='2ms'}", table, "stream.s={op='insert',rate=600}"];
    assert_eq!(cure(&changes, "reorder-key").changes, [r#"table.T.key = "{id:03}#{t}""#]);
}

#[test]
fn a_late_job_is_hurried() {
    // 1,000 rows in 20 s take 50 a second, and 8 is the first multiple on offer that reaches it.
    let job = "stream.s={op='insert',rate=10,total_rows=1000,slo.finish='20s'}";
    assert_eq!(cure(&[job], "hurry-job").changes, ["stream.s.rate = 80.0"]);
}

#[test]
fn indexes_that_nothing_reads_are_dropped() {
    assert_eq!(cure(&INDEXED, "drop-unused-indexes").changes, ["table.T.indexes = []"]);
}

#[test]
fn repeated_reads_become_a_batch() {
    let page = "stream.page={table='T',rate=20,step.get={op='read',repeat=20}}";
    assert!(cure(&["table.T.rows=1000", page], "batch").changes.contains(&"stream.page.step.get.batch = 20".into()));
}

#[test]
fn the_fewest_nodes_that_pass_by_themselves_are_added() {
    assert_eq!(cure(&INDEXED, "add-nodes").title, "Run 3 nodes throughout");
    assert_eq!(cure(&SCALE_DOWN, "add-nodes").title, "Run 2 nodes throughout");
}

#[test]
fn a_remedy_does_not_pass_on_a_burst_that_a_short_run_never_spends() {
    let counter = [
        "duration=1m",
        "cluster.preset=datastore-legacy",
        "table.T={rows='all',fields.id={type='choice',count=1}}",
        "stream.s={op='update',rate=5}",
    ];
    for name in ["batch", "shard"] {
        let fixed = ScenarioFile::from_text("fixed.toml", cure(&counter, name).text.as_str()).unwrap();
        let run = setup(&fixed, &["duration=20m"]).run(&Context::default()).unwrap();
        assert_eq!(run.summary.verdict, Verdict::Pass, "{name}");
    }
}

#[test]
fn shards_share_out_a_row_that_a_zipf_pick_favours() {
    let steps = "step.get={op='read'},step.put={op='update',after=['get']}";
    let like = format!("stream.like={{table='T',pick={{zipf=1.2}},rate=150,transaction={{}},{steps}}}");
    let posts = "table.T={rows='all',fields.id={type='choice',count=20}}";
    let sharded = cure(&["duration=2m", "cluster.preset=firestore", posts, "stream.s.rate=20", &like], "shard");
    assert!(sharded.changes.contains(&"table.T.fields.id.zipf = 1.2".into()), "{:?}", sharded.changes);
}
