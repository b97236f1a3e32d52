use serde_json::json;

use super::{each, workspace};

#[test]
fn a_verdict_near_the_ceiling_depends_on_the_cost_of_a_write() {
    // 560 writes a second fill 92% of a server at the fitted 1.65 ms each, and 106% at the 1.9 ms that it may be.
    let result = workspace().json("sensitivity timestamps.toml --set stream.ingest.rate=560 --set duration=1m");
    assert_eq!(result["verdict"], "pass");
    assert!(result["flips"].as_array().unwrap().contains(&json!("cluster.write_cost")), "{}", result["flips"]);
    let widest = &result["constants"][0];
    assert_eq!(widest["path"], "cluster.write_cost");
    assert_eq!([&widest["low"]["flips"], &widest["high"]["flips"]], [false, true]);
}

#[test]
fn a_verdict_far_from_the_ceiling_is_stable_either_way() {
    let workspace = workspace();
    for (rate, verdict) in [(100, "pass"), (1500, "fail")] {
        let result =
            workspace.json(&format!("sensitivity timestamps.toml --set stream.ingest.rate={rate} --set duration=20s"));
        assert_eq!(result["verdict"], verdict);
        assert_eq!(result["flips"], json!([]));
    }
}

#[test]
fn published_constants_and_the_scenarios_own_are_left_alone() {
    let result = workspace().json("sensitivity queue.toml");
    let varied = each(&result["constants"], "path");
    assert!(varied.contains(&&json!("cluster.split.window")));
    assert!(!varied.contains(&&json!("cluster.write_cost")) && !varied.contains(&&json!("cluster.base_latency")));
    assert!(result["notes"].to_string().contains("cluster.base_latency"), "{}", result["notes"]);
}
