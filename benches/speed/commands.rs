//! Whole commands, on a small input and one ten times as large.

use std::path::{Path, PathBuf};

use tabletsim::import::import;
use tabletsim::plan::Context;
use tabletsim::scenario::ScenarioFile;
use tabletsim::study::{Design, Goal, Runner, Search, Setup};

use crate::inputs::{Trace, index_file, saved, workload};
use crate::measure::{best_of, binary, role, text};
use crate::print_header;

const LIMIT: &str = "stream.ingest.rate=100..2000";
const VARY: &str = "stream.ingest.rate=200,400,600,800";

/// What it is, and how to write it so many times as large.
type Input = (&'static str, fn(&Path, u64) -> PathBuf);

const INDEX_FILE: Input =
    ("50 to 500 indexes", |folder, times| saved(folder.join("index.yaml"), &index_file(50 * times)));
const IMPORTED: Input = ("those, once imported", |folder, times| {
    saved(folder.join("imported.toml"), &import(&INDEX_FILE.1(folder, times), &[]).unwrap().scenario)
});
const TRACE: Input = ("a trace of 200,000 to 2 million rows", |folder, times| {
    Trace::PLAIN.write(folder.join("trace.csv"), 200_000 * times)
});
/// Its rate rises over the whole run, so that the longer one is not simply longer in overload.
const TIMESTAMPS: Input = ("`timestamp-index`, 15 to 150 minutes", |folder, times| {
    let text = ScenarioFile::builtin("timestamp-index").unwrap().text_without_expectations();
    saved(folder.join("timestamps.toml"), &text.replace("\"15m\"", &format!("\"{}m\"", 15 * times)))
});

const COMMANDS: [(&str, &[&str], Input); 9] = [
    ("import", &[], INDEX_FILE),
    ("check", &[], IMPORTED),
    ("import", &[], TRACE),
    ("run", &[], TIMESTAMPS),
    ("compare", &[], TIMESTAMPS),
    ("advise", &[], TIMESTAMPS),
    ("limit", &["--max", LIMIT], TIMESTAMPS),
    ("sweep", &["--vary", VARY], TIMESTAMPS),
    ("sensitivity", &[], TIMESTAMPS),
];

pub fn print(scratch: &Path) {
    print_header(
        "Command | Library, CPU-seconds | Ratio | Binary, CPU-seconds | Ratio | Binary, seconds | Binary, peak MiB",
    );
    for (name, flags, (input, write)) in COMMANDS {
        let [small, large] = [1, 10].map(|times| {
            let file = write(scratch, times);
            let mut command = binary(&[&[name, text(&file)], flags].concat());
            if !["import", "check"].contains(&name) {
                command.arg("-o").arg(scratch.join(format!("{name}-{times}")));
            }
            [role(&["command", name, text(&file)]), command].map(|command| best_of(1, command))
        });
        let [library, binary] = [0, 1].map(|way| small[way].growth_to(&large[way]));
        let (small, large) = (&small[1], &large[1]);
        let seconds = format!("{:.2} to {:.2}", small.wall_seconds, large.wall_seconds);
        println!(
            "| `{name}` of {input} | {library} | {binary} | {seconds} | {} to {} |",
            small.bytes >> 20,
            large.bytes >> 20
        );
    }
    let ramp = best_of(1, binary(&["run", text(&workload("ramp")), "-o", text(&scratch.join("ramp"))]));
    println!("\nThe whole 500/50/5 ramp takes {:.1} s and {} MiB.", ramp.wall_seconds, ramp.bytes >> 20);
}

/// Without charts or pages.
pub fn run_in_library(command: &str, path: &Path) {
    if command == "import" {
        return drop(import(path, &[]).unwrap());
    }
    let (file, runner, folder) = (ScenarioFile::open(path).unwrap(), Runner::default(), tempfile::tempdir().unwrap());
    let setup = Setup::new(&file);
    let design = Design { vary: vec![VARY.parse().unwrap()], ..Design::default() };
    match command {
        "check" => drop(setup.prepare(&Context::default()).unwrap().plan.outline()),
        "run" => drop(setup.run(&Context::default()).unwrap()),
        "compare" => drop(runner.compare(&setup.with_each_variant()).unwrap()),
        "advise" => drop(runner.advise(&setup, folder.path()).unwrap()),
        "limit" => drop(runner.limit(&setup, &Search::new(Goal::Max, LIMIT).unwrap()).unwrap()),
        "sweep" => drop(runner.sweep(&setup, &design, folder.path()).unwrap()),
        _ => drop(runner.sensitivity(&setup, design.replications).unwrap()),
    }
}
