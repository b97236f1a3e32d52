use serde_json::json;

use super::{QUEUE, each, workspace};

#[test]
fn the_base_and_each_variant_meet_the_same_traffic() {
    let comparison = workspace().json("compare timestamps.toml");
    let runs = &comparison["runs"];
    assert_eq!(each(runs, "name"), ["base", "exempt"]);
    assert_eq!(each(runs, "verdict"), ["fail", "pass"]);
    assert_eq!(runs[0]["streams"]["ingest"]["offered"], runs[1]["streams"]["ingest"]["offered"]);
    assert_eq!(each(&comparison["differences"], "path"), ["table.Event.fields.created.indexed"]);
}

#[test]
fn each_run_is_what_run_gives() {
    let workspace = workspace();
    let comparison = workspace.json("compare queue.toml --seed 9 --set stream.reads.rate=300");
    let alone = workspace.json("run queue.toml --variant faster --seed 9 --set stream.reads.rate=300");
    assert_eq!(comparison["runs"][1]["streams"], alone["streams"]);
}

#[test]
fn files_share_the_first_ones_seed_and_get_distinct_names() {
    let workspace = workspace();
    workspace.write("other/queue.toml", &format!("seed = 77\n{}", QUEUE.replace("servers = 1", "servers = 2")));
    let comparison = workspace.json("compare queue.toml other/queue.toml");
    assert_eq!(each(&comparison["runs"], "name"), ["queue", "queue/faster", "queue (2)", "queue/faster (2)"]);
    assert_eq!(each(&comparison["runs"], "seed"), [1; 4]);
    assert_eq!(comparison["differences"][0], json!({ "path": "cluster.servers", "values": ["1", "1", "2", "2"] }));
}

#[test]
fn assert_needs_every_run_to_pass() {
    let workspace = workspace();
    workspace.run("compare queue.toml --assert --no-report").success();
    workspace.run("compare timestamps.toml --assert --no-report").code(3);
}

#[test]
fn a_broken_variant_stops_the_comparison_before_anything_is_written() {
    let workspace = workspace();
    workspace.write("broken.toml", &format!("{QUEUE}[variant.typo]\nstream.reads.table = \"Row\"\n"));
    workspace.refuses("compare broken.toml -o out", "did you mean `Rows`");
    assert!(!workspace.has("out"));
}
