//! What ten times as much of one thing costs.

use std::path::Path;

use crate::inputs::{Kind, saved};
use crate::print_header;
use crate::work::run_both_ways;

/// A name, and the kind that has so many times as much.
type Growing = (&'static str, fn(u64) -> Kind);

const GROWING: [Growing; 5] = [
    ("Duration: 50 minutes to 500", |times| Kind { seconds: 3000 * times, ..Kind::SMALL }),
    ("Rows at the start: 100 million to a billion", |times| Kind {
        rows: 100_000_000 * times,
        tablets: None,
        ..Kind::SMALL
    }),
    ("Tablets: 10,000 to 100,000", |times| Kind { tablets: Some(10_000 * times), ..Kind::SMALL }),
    ("Streams: 10 to 100", |times| Kind { streams: 10 * times, tablets: Some(1024), ..Kind::SMALL }),
    ("Indexes: 50 to 500", |times| Kind { indexes: 50 * times, ..Kind::SMALL }),
];

pub fn print(scratch: &Path) {
    print_header("Ten times the | Library, CPU-seconds | Ratio | Binary, CPU-seconds | Ratio | Binary, peak MiB");
    for (name, kind) in GROWING {
        let [small, large] = [1, 10]
            .map(|times| run_both_ways(2, &saved(scratch.join("growth.toml"), &kind(times).scenario()), &[], scratch));
        let [library, binary] = [0, 1].map(|way| small[way].growth_to(&large[way]));
        println!("| {name} | {library} | {binary} | {} to {} |", small[1].bytes >> 20, large[1].bytes >> 20);
    }
}
