//! Times the loading of traces against a bare pass of the csv crate, and an import of 500 indexes.
//!
//! Run with `cargo bench --bench files`. It reads CPU time and peak memory from /proc, so it needs Linux.

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tabletsim::datafile::DataFiles;
use tabletsim::import::import;
use tabletsim::plan::{Context, Plan};
use tabletsim::scenario::{ScenarioFile, TraceFile};

const ROWS: [u64; 2] = [1_000_000, 10_000_000];
const REPEATS: usize = 3;
const START_MS: u64 = 1_700_000_000_000;

/// A kind of trace: its name, its rows for each possible key, and the time of each row.
type Case = (&'static str, u64, fn(u64, &mut Xoshiro256PlusPlus) -> String);

const CASES: [Case; 6] = [
    ("milliseconds, few keys", 1000, |row, _| (START_MS + row).to_string()),
    ("milliseconds, many keys", 10, |row, _| (START_MS + row).to_string()),
    ("milliseconds, most keys new", 1, |row, _| (START_MS + row).to_string()),
    ("calendar dates", 100, |row, _| jiff::Timestamp::from_millisecond((START_MS + row) as i64).unwrap().to_string()),
    ("newest first", 100, |row, _| (START_MS - row).to_string()),
    ("slightly out of order", 100, |row, random| (START_MS + row + random.random_range(0..10)).to_string()),
];

fn main() {
    // Each load has a process of its own, whose peak memory is then that load's.
    if let [_, flag, path] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == "--memory"
    {
        return println!("{}", bytes_per_row(Path::new(path)));
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.csv");
    println!("| Trace | Rows | csv, ns a row | Load, ns a row | Ratio | Bytes a row |\n|---|--:|--:|--:|--:|--:|");
    for case in CASES {
        for rows in ROWS {
            write_trace(&path, case, rows);
            let per_row = |seconds: f64| seconds * 1e9 / rows as f64;
            let bare = per_row(cpu_seconds(|| bare_pass(&path)));
            let load = per_row(cpu_seconds(|| DataFiles::default().trace(&spec(&path)).unwrap()));
            let child = Command::new(std::env::current_exe().unwrap()).arg("--memory").arg(&path).output().unwrap();
            let bytes = String::from_utf8(child.stdout).unwrap();
            println!("| {} | {rows} | {bare:.0} | {load:.0} | {:.1} | {} |", case.0, load / bare, bytes.trim());
        }
    }
    let path = folder.path().join("index.yaml");
    for indexes in [50, 500] {
        write_indexes(&path, indexes);
        println!("{indexes} indexes import and check in {:.3} s", cpu_seconds(|| import_and_check(&path)));
    }
}

fn write_trace(path: &Path, (_, rows_per_key, time): Case, rows: u64) {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut file = BufWriter::new(File::create(path).unwrap());
    writeln!(file, "time,key,op,size").unwrap();
    for row in 0..rows {
        let key = random.random_range(0..rows / rows_per_key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let op = if random.random_bool(0.9) { "get" } else { "set" };
        writeln!(file, "{},user#{key:016x},{op},{}", time(row, &mut random), random.random_range(1..5000)).unwrap();
    }
}

fn spec(path: &Path) -> TraceFile {
    toml::from_str(&format!("file = {path:?}\ntime = 'time'\ntime_unit = 'ms'\nkey = 'key'\nop = 'op'")).unwrap()
}

/// The fastest way through a file that the csv crate offers: one reused record, and no check of UTF-8.
fn bare_pass(path: &Path) {
    let mut reader = csv::Reader::from_path(path).unwrap();
    let mut record = csv::ByteRecord::new();
    while reader.read_byte_record(&mut record).unwrap() {
        black_box(&record);
    }
}

/// Peak memory for each row, beyond the distinct keys as the trace holds them.
fn bytes_per_row(path: &Path) -> u64 {
    const ALLOCATOR_OVERHEAD: usize = 8;
    let before = peak_bytes();
    let trace = DataFiles::default().trace(&spec(path)).unwrap();
    let held = |key: &str| size_of::<Box<str>>() + (key.len() + ALLOCATOR_OVERHEAD).next_multiple_of(16);
    let keys: usize = trace.columns[0].values.iter().map(held).sum();
    (peak_bytes() - before - keys as u64) / trace.times.len() as u64
}

fn write_indexes(path: &Path, count: usize) {
    let index = |n: usize| {
        let (kind, first, second) = (n / 25, n % 5, n / 5 % 5);
        format!(
            "- kind: K{kind}\n  properties:\n  - name: a{first}\n  - name: b{second}\n  - name: created\n    direction: desc\n"
        )
    };
    fs::write(path, format!("indexes:\n{}", (0..count).map(index).collect::<String>())).unwrap();
}

fn import_and_check(path: &Path) -> Plan {
    let file = ScenarioFile::from_text("imported.toml", &import(path, &[]).unwrap().scenario).unwrap();
    Plan::compile(&file.resolve(None, &[]).unwrap(), &Context::default()).unwrap()
}

/// The least CPU time that `work` takes in a few tries.
fn cpu_seconds<T>(work: impl Fn() -> T) -> f64 {
    let now = || {
        // The kernel brings the count up to date when the thread yields.
        std::thread::yield_now();
        first_number(&fs::read_to_string("/proc/thread-self/schedstat").unwrap())
    };
    let once = |_| {
        let start = now();
        let _result = black_box(work());
        now() - start
    };
    (0..REPEATS).map(once).min().unwrap() as f64 / 1e9
}

fn peak_bytes() -> u64 {
    1024 * first_number(fs::read_to_string("/proc/self/status").unwrap().split_once("VmHWM:").unwrap().1)
}

fn first_number(text: &str) -> u64 {
    text.split_whitespace().next().unwrap().parse().unwrap()
}
