//! `tabletsim import`

use std::path::PathBuf;

use super::{Error, terminal};
use crate::import::import;
use crate::scenario::Override;

const EXAMPLES: &str = "\
Examples:
  tabletsim import firestore.indexes.json > mine.toml
  tabletsim import workloads/workloada > ycsb.toml
  tabletsim import requests.csv.gz --set key=user_id --set time_unit=ms > replay.toml";

/// More are in the scenario's opening comment.
const NOTES_SHOWN: usize = 5;

/// Prints a scenario made from an index file, a YCSB workload, a trace or a rate series
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// index.yaml, datastore-indexes.xml, firestore.indexes.json, a YCSB workload or a CSV file, under any name
    file: PathBuf,
    /// Give a setting of a trace or a series, such as key=COLUMN or date_order=day-first, in place of a guess
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Override>,
}

impl Args {
    pub fn execute(self) -> Result<(), Error> {
        let imported = import(&self.file, &self.set)?;
        terminal::document(&imported.scenario)?;
        terminal::note(format!("Imported {}. Check the lines marked \"guess\".", imported.summary));
        for note in imported.notes.iter().take(NOTES_SHOWN) {
            terminal::note(format!("- {note}"));
        }
        if let Some(more @ 1..) = imported.notes.len().checked_sub(NOTES_SHOWN) {
            terminal::note(format!("- and {more} more, at the top of the scenario"));
        }
        Ok(())
    }
}
