//! Each measurement is a process of its own, so that its CPU time and peak memory are its alone.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub struct Measured {
    pub cpu_seconds: f64,
    pub wall_seconds: f64,
    /// At its peak.
    pub bytes: u64,
    pub stdout: String,
}

impl Measured {
    /// Those that it printed.
    pub fn numbers(&self) -> Vec<f64> {
        self.stdout.split_whitespace().map(|number| number.parse().unwrap()).collect()
    }

    /// Two cells of a table: both CPU times, and their ratio.
    pub fn growth_to(&self, larger: &Self) -> String {
        let (before, after) = (self.cpu_seconds, larger.cpu_seconds);
        format!("{before:.3} to {after:.3} | {:.1}", after / before)
    }
}

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

pub fn binary(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tabletsim"));
    command.args(args);
    command
}

/// This benchmark again, in one of the roles that `main` knows.
pub fn role(args: &[&str]) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.arg("--role").args(args);
    command
}

/// The quickest of `tries`, which is the one that the rest of the machine disturbed least.
pub fn best_of(tries: usize, mut command: Command) -> Measured {
    (0..tries).map(|_| once(&mut command)).min_by(|left, right| left.cpu_seconds.total_cmp(&right.cpu_seconds)).unwrap()
}

fn once(command: &mut Command) -> Measured {
    let start = Instant::now();
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut stdout = String::new();
    child.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
    let ended = child.wait4().unwrap();
    assert!(ended.status.success(), "{command:?} failed");
    Measured {
        cpu_seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        wall_seconds: start.elapsed().as_secs_f64(),
        bytes: ended.rusage.maxrss,
        stdout,
    }
}
