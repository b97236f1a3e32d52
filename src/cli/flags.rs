//! The flags that every simulating command takes.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde::Serialize;

use super::Error;
use super::terminal::{self, Page};

use crate::scenario::Override;

#[derive(Debug, Clone, clap::Args)]
pub struct Flags {
    /// Apply one of the scenario's variants
    #[arg(long, value_name = "NAME")]
    pub variant: Option<String>,
    /// Override one value; VALUE is TOML or a bare string. May be repeated
    #[arg(long, value_name = "PATH=VALUE")]
    pub set: Vec<Override>,
    /// Use this seed in place of the scenario's
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The most runs at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// The folder for the results [default: output/NAME]
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    /// Print the summary as JSON, and nothing else, on stdout
    #[arg(long)]
    pub json: bool,
    /// Write no files
    #[arg(long)]
    pub no_report: bool,
    /// Exit with status 3 unless the objective is met
    #[arg(long)]
    pub assert: bool,
}

impl Flags {
    /// What `--set` and `--seed` change, in order.
    pub fn overrides(&self) -> Vec<Override> {
        self.set.iter().cloned().chain(self.seed.map(Override::seed)).collect()
    }

    /// Prints `result` under `--json`, and otherwise `page`.
    pub fn print(&self, result: &impl Serialize, page: impl FnOnce() -> Page) -> Result<(), Error> {
        if self.json { terminal::json(result) } else { page().print() }
    }

    /// Fails under `--assert` unless the objective was `met`.
    pub fn assert(&self, met: bool) -> Result<(), Error> {
        if self.assert && !met { Err(Error::Missed) } else { Ok(()) }
    }
}
