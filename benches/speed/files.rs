//! The loading of traces, against a bare pass of the csv crate.

use std::hint::black_box;
use std::path::Path;

use rand::RngExt;
use tabletsim::datafile::DataFiles;

use crate::inputs::Trace;
use crate::measure::{best_of, role, text};
use crate::print_header;

const ROWS: [u64; 2] = [1_000_000, 10_000_000];
/// Beside its text, a distinct key has its end and its place in the order.
const BYTES_TO_FIND_A_KEY: usize = 8;

const TRACES: [(&str, Trace); 6] = [
    ("A key for every 1,000 rows", Trace { rows_per_key: 1000, ..Trace::PLAIN }),
    ("A key for every 100 rows, calendar dates", Trace { time: |at, _| as_date(at), ..Trace::PLAIN }),
    (
        "A key for every 100 rows, newest first",
        Trace { time: |at, _| (2 * Trace::START_MS - at).to_string(), ..Trace::PLAIN },
    ),
    (
        "A key for every 100 rows, slightly out of order",
        Trace { time: |at, random| (at + random.random_range(0..10)).to_string(), ..Trace::PLAIN },
    ),
    ("A key for every 10 rows", Trace { rows_per_key: 10, ..Trace::PLAIN }),
    ("Most keys new", Trace { rows_per_key: 1, ..Trace::PLAIN }),
];

fn as_date(millisecond: u64) -> String {
    jiff::Timestamp::from_millisecond(millisecond as i64).unwrap().to_string()
}

pub fn print(scratch: &Path) {
    print_header(
        "Trace | 1 million rows | In CPU time | 10 million rows | In CPU time | Ten times the rows | Bytes a row",
    );
    for (name, trace) in TRACES {
        let [small, large] = ROWS.map(|rows| {
            let path = trace.write(scratch.join("trace.csv"), rows);
            ["csv", "trace"].map(|way| best_of(5, role(&[way, text(&path)])))
        });
        let ratios = [&small, &large].map(|[bare, load]| {
            format!("{:.1} | {:.1}", load.wall_seconds / bare.wall_seconds, load.cpu_seconds / bare.cpu_seconds)
        });
        let [bare, load] = &large;
        let bytes = ((load.bytes - bare.bytes) as f64 - load.numbers()[0]) / ROWS[1] as f64;
        println!("| {name} | {} | {:.1} | {bytes:.0} |", ratios.join(" | "), load.wall_seconds / small[1].wall_seconds);
    }
}

/// The fastest way through a file that the csv crate offers: one reused record, and no check of UTF-8.
pub fn pass_over(path: &Path) {
    let (mut reader, mut record) = (csv::Reader::from_path(path).unwrap(), csv::ByteRecord::new());
    while reader.read_byte_record(&mut record).unwrap() {
        black_box(&record);
    }
}

/// Prints the bytes that the distinct keys take, which are all of one length.
pub fn load(path: &Path) {
    let spec: toml::Value = format!("{{ file = {path:?}, op = 'op', {} }}", Trace::SETTINGS).parse().unwrap();
    let trace = DataFiles::default().trace(&spec.try_into().unwrap()).unwrap();
    let keys = &trace.columns[0].values;
    println!("{}", keys.len() * (keys[0].len() + BYTES_TO_FIND_A_KEY));
}
