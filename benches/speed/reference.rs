//! The same model on tabletsim and on its peer.

use std::path::Path;

use crate::measure::{best_of, binary, role, text};
use crate::{inputs, peer, print_header};

const PEER_REQUESTS: u64 = 12_000_000;

pub fn print(scratch: &Path) {
    let through_binary = |flags: &[&str]| {
        let measured = best_of(3, binary(&[&["run", text(&inputs::workload("reference")), "--json"], flags].concat()));
        let summary: serde_json::Value = serde_json::from_str(&measured.stdout).unwrap();
        let reads = &summary["streams"]["reads"];
        (reads["offered"].as_f64().unwrap() / measured.cpu_seconds, 1e3 * reads["latency_ms"]["mean"].as_f64().unwrap())
    };
    let rows = [
        ("desque, an arrival and a departure for each request: the baseline", peer_rate("baseline")),
        ("desque with each finish computed on arrival, recording only latency", peer_rate("shortcut")),
        ("tabletsim, everything recorded", through_binary(&["--no-report"])),
        ("tabletsim, with its charts and pages written too", through_binary(&["-o", text(scratch)])),
    ];
    print_header("Engine | Million requests per CPU-second | Against the baseline | Mean latency, µs");
    for (name, (rate, latency)) in rows {
        println!("| {name} | {:.1} | {:.1}x | {latency:.1} |", rate / 1e6, rate / rows[0].1.0);
    }
}

/// Requests per CPU-second, and the mean latency that they saw.
pub fn peer_rate(way: &str) -> (f64, f64) {
    let measured = best_of(3, role(&["peer", way]));
    (PEER_REQUESTS as f64 / measured.cpu_seconds, measured.numbers()[0])
}

pub fn run_peer(way: &str) {
    println!("{}", peer::run(PEER_REQUESTS, way == "shortcut").unwrap());
}
