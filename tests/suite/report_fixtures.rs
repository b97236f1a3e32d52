//! Small scenarios for the tests of reports.

use tabletsim::plan::Context;
use tabletsim::report::Files;
use tabletsim::scenario::ScenarioFile;
use tabletsim::study::{Run, Runner, Setup, StudyFile};

use crate::findings::setup;

/// A name that would be markup, a path or a formula if it were not kept as text.
pub const AWKWARD: &str = "=../</script><script>alert(1)</script>|*a*";

/// Sequential keys that overload one of four servers, with an awkward name wherever a user can choose one.
const SCENARIO: &str = r#"
name = "NAME\u001b[2J\nend"
duration = "100s"
warmup = "10s"

[cluster]
preset = "bigtable-ssd"
servers = 4
write_cost = "2ms"
split = { policy = "load", window = "10s" }

[table."NAME"]
key = "NAME{id:08}"
rows = 50_000
presplit = 4
fields.id = { type = "sequence" }

[stream."NAME"]
table = "NAME"
op = "insert"
rate = { steps = [["0s", 200], ["40s", 700]] }
client = { deadline = "1s", attempts = 1 }

[stream.lookup]
table = "NAME"
op = "read"
rate = 100

[slo]
p99 = "100ms"
window = "10s"

[event."NAME"]
at = "20s"
for = "5s"
servers = [0]
capacity = "50%"

[variant."NAME"]
stream."NAME".rate = 100
"#;

pub fn file() -> ScenarioFile {
    ScenarioFile::from_text("awkward.toml", &SCENARIO.replace("NAME", AWKWARD)).unwrap()
}

pub fn run(overrides: &[&str]) -> Run {
    setup(&file(), overrides).run(&Context::default()).unwrap()
}

pub fn comparison_report() -> Files {
    let comparison = Runner::default().compare(&Setup::new(&file()).with_each_variant()).unwrap();
    tabletsim::report::compare(&comparison, "tabletsim compare awkward.toml")
}

/// The report of a short sweep over `vary`, each `PATH=VALUES`.
pub fn sweep_report(vary: &[&str], samples: Option<usize>) -> Files {
    let mut study = StudyFile::new(&file()).unwrap();
    study.overrides.push("duration=20s".parse().unwrap());
    study.design.vary = vary.iter().map(|vary| vary.parse().unwrap()).collect();
    (study.design.samples, study.design.replications) = (samples, 2);
    let folder = tempfile::tempdir().unwrap();
    let sweep = Runner::default().sweep(&study.setup(), &study.design, folder.path()).unwrap();
    tabletsim::report::sweep(&sweep, "tabletsim sweep awkward.toml")
}
