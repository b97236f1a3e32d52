//! What a study adds to its runs. The times are by the clock, so use a quiet machine.

use std::error::Error;
use std::hint::black_box;
use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Instant;

use tabletsim::engine;
use tabletsim::plan::Context;
use tabletsim::scenario::{Override, ScenarioFile};
use tabletsim::study::{Design, Runner, Setup, Vary, with_jobs};

use crate::inputs::Trace;
use crate::measure::{best_of, role};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The table is small, or setting it up would pass for simulating.
const READS: &str = r#"
    duration = "1s"
    cluster.preset = "bigtable-ssd"
    table.Rows = { key = "{id}", rows = 1000, presplit = 6, fields.id.type = "uuid4" }
    stream.reads = { table = "Rows", op = "read", rate = 10_000 }
"#;
const RATE: &str = "stream.reads.rate";

pub fn print(scratch: &Path) {
    println!();
    for points in ["5000", "50000"] {
        println!(
            "{points} points: peak memory {:.1} MiB",
            best_of(1, role(&["sweep", points])).bytes as f64 / 1048576.0
        );
    }
    speed_up().and_then(|()| share_simulating(&reads())).and_then(|()| trace_reading(scratch)).unwrap();
}

pub fn sweep_of(points: usize) {
    time_sweep(&Setup::new(&reads()).set("duration=10ms".parse().unwrap()), &rates(points).unwrap(), 2).unwrap();
}

fn reads() -> ScenarioFile {
    ScenarioFile::from_text("reads", READS).unwrap()
}

/// Many points, all at much the same rate.
fn rates(points: usize) -> Result<Design> {
    Ok(Design { vary: vec![Vary::new(RATE, &format!("9999..10001:{points}"))?], replications: 1, ..Design::default() })
}

fn time_sweep(setup: &Setup, design: &Design, jobs: usize) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let start = Instant::now();
    with_jobs(NonZeroUsize::new(jobs), || Runner::default().sweep(setup, design, folder.path()))??;
    Ok(start.elapsed().as_secs_f64())
}

fn speed_up() -> Result<()> {
    let file = ScenarioFile::builtin("scattered-ids")?;
    let setup = Setup::new(&file).set("duration=30m".parse()?);
    let design = Design { vary: vec!["cluster.split.window=1m..4m:8".parse()?], replications: 4, ..Design::default() };
    let (one, two) = (time_sweep(&setup, &design, 1)?, time_sweep(&setup, &design, 2)?);
    println!("32 runs: {one:.2} s on one core and {two:.2} s on two, {:.2}x (target 1.8x)", one / two);
    Ok(())
}

/// The engine alone, on a plan that is already compiled, against the whole sweep with its checks, journal and tables.
fn share_simulating(reads: &ScenarioFile) -> Result<()> {
    const RUNS: usize = 10_000;
    let setup = Setup::new(reads).set(Override::new("duration", "100ms")?);
    let plan = setup.prepare(&Context::default())?.plan;
    // The two are close, so each takes the best of some tries.
    let (mut bare, mut whole) = (f64::MAX, f64::MAX);
    for _ in 0..5 {
        let start = Instant::now();
        for _ in 0..RUNS {
            black_box(engine::run(&plan)?);
        }
        bare = bare.min(start.elapsed().as_secs_f64());
        whole = whole.min(time_sweep(&setup, &rates(RUNS)?, 1)?);
    }
    println!("{RUNS} runs of 1000 requests: {whole:.2} s, {:.0}% simulating (target 80%)", 100.0 * bare / whole);
    Ok(())
}

/// Each run replays only the trace's first second, so nearly all the time is in reading it.
fn trace_reading(scratch: &Path) -> Result<()> {
    let trace = Trace::PLAIN.write(scratch.join("trace.csv"), 2_000_000);
    let scenario = format!(
        "duration = '1s'\ncluster.preset = 'bigtable-ssd'\ntable.Rows = {{}}\n\
         stream.replay = {{ table = 'Rows', op = 'update', trace = {{ file = {trace:?}, {} }} }}",
        Trace::SETTINGS
    );
    let file = ScenarioFile::from_text("replay.toml", &scenario)?;
    for points in [1, 20] {
        let design =
            Design { vary: vec![Vary::list("cluster.servers", 1..=points)?], replications: 1, ..Design::default() };
        println!("{points} runs over a trace of 2,000,000 rows: {:.2} s", time_sweep(&Setup::new(&file), &design, 1)?);
    }
    Ok(())
}
