//! `advise` on each built-in scenario.

use std::path::Path;
use std::time::Instant;

use tabletsim::scenario::ScenarioFile;
use tabletsim::study::{Runner, Setup};

use crate::print_header;

pub fn print(scratch: &Path) {
    print_header("Scenario | Remedies | Seconds");
    for name in ScenarioFile::builtin_names() {
        let (file, start) = (ScenarioFile::builtin(name).unwrap(), Instant::now());
        let remedies = Runner::default().advise(&Setup::new(&file), scratch).unwrap().remedies.len();
        println!("| {name} | {remedies} | {:.2} |", start.elapsed().as_secs_f64());
    }
}
