//! Each kind of work, through the library and the binary, for a short run and one ten times as long.

use std::path::{Path, PathBuf};

use tabletsim::plan::Context;
use tabletsim::scenario::ScenarioFile;
use tabletsim::study::Setup;

use crate::inputs::{Kind, Trace, saved, workload};
use crate::measure::{Measured, best_of, binary, role, text};
use crate::print_header;
use crate::reference::peer_rate;

const BASE: &str = "base";

/// What a workload is counted in.
#[derive(Clone, Copy, Debug)]
enum Unit {
    Rows,
    Calls,
}

/// Each file's own duration is that of its short run.
fn workloads(scratch: &Path) -> [(PathBuf, Unit); 10] {
    let write = |name: &str, text: &str| saved(scratch.join(name).with_extension("toml"), text);
    let trace = Trace::PLAIN.write(scratch.join("trace.csv"), 1_000_000);
    let replay = format!(
        "duration = '20s'\ncluster = {{ preset = 'bigtable-ssd', servers = 24 }}\ntable.T.presplit = 192\n\
         stream.s = {{ table = 'T', op = 'read', trace = {{ file = {trace:?}, {}, speed = 150, loop = true }} }}\n\
         variant.operations = {{ unset = ['stream.s.op'], stream.s.trace.op = 'op' }}",
        Trace::SETTINGS
    );
    let streams = Kind { seconds: 30, streams: 100, tablets: Some(1024), ..Kind::SMALL };
    let tablets = Kind { seconds: 30, rows: 100_000_000, tablets: Some(100_000), rate: 1_000_000, ..Kind::SMALL };
    [
        (workload("keys"), Unit::Rows),
        (workload("tables"), Unit::Rows),
        (workload("indexes"), Unit::Rows),
        (write("500-indexes", &Kind { seconds: 30, indexes: 500, ..Kind::SMALL }.scenario()), Unit::Rows),
        (write("100-streams", &streams.scenario()), Unit::Rows),
        (write("100000-tablets", &tablets.scenario()), Unit::Rows),
        (write("trace", &replay), Unit::Rows),
        (workload("events"), Unit::Calls),
        (workload("datastore"), Unit::Calls),
        (workload("tombstones"), Unit::Calls),
    ]
}

pub fn print(scratch: &Path) {
    print_header("Workload | Counted in | Library, short | Library, long | Binary, short | Binary, long");
    for (path, unit) in workloads(scratch) {
        let file = ScenarioFile::open(&path).unwrap();
        for variant in [None].into_iter().chain(file.variants().map(Some)) {
            // A machine's speed drifts, so each row has a baseline from the same minute.
            let baseline = peer_rate("baseline").0;
            let duration = file.resolve(variant, &[]).unwrap().duration.unwrap();
            let [short, long] = [duration, duration * 10].map(|duration| {
                let duration = format!("duration={duration}");
                let settings: Vec<&str> = [&*duration].into_iter().chain(variant).collect();
                let measured = run_both_ways(3, &path, &settings, scratch);
                let count = measured[0].numbers()[unit as usize];
                measured.map(|measured| count / measured.cpu_seconds / baseline)
            });
            let (name, variant, unit) = (file.stem(), variant.unwrap_or(BASE), format!("{unit:?}").to_lowercase());
            println!(
                "| {name}: {variant} | {unit} | {:.2} | {:.2} | {:.2} | {:.2} |",
                short[0], long[0], short[1], long[1]
            );
        }
    }
}

/// Through the library, and through the binary with its report. A setting is an override or a variant.
pub fn run_both_ways(tries: usize, path: &Path, settings: &[&str], scratch: &Path) -> [Measured; 2] {
    let mut command = binary(&["run", text(path), "-o", text(&scratch.join("report"))]);
    for setting in settings {
        command.args([if setting.contains('=') { "--set" } else { "--variant" }, setting]);
    }
    [role(&[&["run", text(path)], settings].concat()), command].map(|command| best_of(tries, command))
}

/// Prints the rows and the calls.
pub fn run_in_library(path: &str, settings: &[&str]) {
    let file = ScenarioFile::open(path).unwrap();
    let setup = settings.iter().fold(Setup::new(&file), |setup, setting| match setting.contains('=') {
        true => setup.set(setting.parse().unwrap()),
        false => setup.variant(Some(setting)),
    });
    let run = setup.run(&Context::default()).unwrap();
    let steps = || run.recording.streams.iter().flat_map(|stream| &stream.steps);
    println!(
        "{} {}",
        steps().map(|step| step.rows + step.index_rows).sum::<u64>(),
        steps().map(|step| step.calls).sum::<u64>()
    );
}
