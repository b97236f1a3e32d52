//! What makes one sweep the same as another, so that a folder never mixes two.

use std::fs;
use std::io::Write;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::disk::{Draft, failed_at};
use super::grid::Grid;
use super::{JOURNAL, tables};
use crate::scenario::{Diagnostic, Scenario};
use crate::study::StudyError;
use crate::study::runner::Batch;

/// Raise this whenever a change to the simulator gives any scenario and seed another result.
/// A sweep's folder records it. Any later version reads the folder, but only the same adds runs to it.
pub const MODEL_VERSION: u32 = 3;

const FILE: &str = "study.json";

/// The content of `study.json`. It names no path, so that machines may mount the study anywhere.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Identity {
    pub model_version: u32,
    parameters: Vec<String>,
    points: usize,
    replications: usize,
    seed: u64,
    /// A checksum of every point's resolved scenario.
    scenarios: String,
    /// A checksum of each trace and rate series.
    data_files: String,
}

impl Identity {
    /// As the version that began `folder` would have it. It compiles every point, and so finds any error in the
    /// input before the first run.
    pub fn of(grid: &Grid, batch: &Batch, folder: &Path) -> Result<Self, Diagnostic> {
        let stored = fs::read(folder.join(FILE)).ok().and_then(|stored| serde_json::from_slice::<Self>(&stored).ok());
        let model_version = stored.map_or(MODEL_VERSION, |stored| stored.model_version.min(MODEL_VERSION));
        let first = grid.setup(0);
        let seed = first.resolve()?.seed;
        let checksum = |point| {
            let scenario = batch.prepare(&grid.setup(point), 0)?.scenario;
            Ok(checksum(point, &as_resolved_by(model_version, scenario), first.file.folder()))
        };
        // Every point is tried even after an error, so that it is always the first that is reported.
        let add = |sum: Result<u64, Diagnostic>, next: Result<u64, _>| Ok(sum? + next?);
        let sum = (0..grid.points()).into_par_iter().map(checksum).reduce(|| Ok(0), add)?;
        Ok(Self {
            model_version,
            parameters: grid.parameters().into_iter().map(|parameter| parameter.path).collect(),
            points: grid.points(),
            replications: grid.replications,
            seed,
            scenarios: format!("{sum:x}"),
            data_files: batch.context.files.fingerprint(),
        })
    }

    /// Makes `folder` this sweep's, unless it is already. Of several shards that start at once, one wins and the rest agree.
    pub fn claim(&self, folder: &Path) -> Result<(), StudyError> {
        let path = folder.join(FILE);
        if folder.is_file() {
            return Err(StudyError::InTheWay(folder.to_owned()));
        }
        // These come after the claim, so they are looked for first: a shard that is ahead may be making them.
        let taken = tables::FILES.iter().chain([&JOURNAL]).map(|name| folder.join(name)).find(|path| path.exists());
        if !path.exists() {
            taken.map_or(Ok(()), |path| Err(StudyError::InTheWay(path)))?;
            match self.write_in(folder) {
                Err(StudyError::InTheWay(_)) => {}
                written => return written,
            }
        }
        let stored = fs::read(&path).map_err(failed_at(&path))?;
        let stored = serde_json::from_slice(&stored).map_err(|_| StudyError::InTheWay(path))?;
        self.difference(&stored)
            .map_or(Ok(()), |difference| Err(StudyError::DifferentSweep { folder: folder.to_owned(), difference }))
    }

    fn write_in(&self, folder: &Path) -> Result<(), StudyError> {
        fs::create_dir_all(folder).map_err(failed_at(folder))?;
        let draft = Draft::new(folder, FILE)?;
        let text = serde_json::to_string_pretty(self).expect("an identity has only text for keys") + "\n";
        draft.file.as_file().write_all(text.as_bytes()).map_err(failed_at(&draft.target))?;
        draft.publish()
    }

    fn difference(&self, other: &Self) -> Option<&'static str> {
        let checks = [
            (self.model_version != other.model_version, "it was made by a later version of the model"),
            (self.parameters != other.parameters, "it varies other parameters"),
            (self.points != other.points, "it has another number of points"),
            (self.replications != other.replications, "it has another number of replications"),
            (self.seed != other.seed, "it has another seed"),
            (self.scenarios != other.scenarios, "its scenario or its values are not the same"),
            (self.data_files != other.data_files, "a trace or rate series has changed"),
        ];
        checks.into_iter().find(|(differs, _)| *differs).map(|(_, difference)| difference)
    }
}

/// Undoes what has changed in the presets since that version. A key that is new since then must be left out
/// of a scenario's JSON when it is not set.
fn as_resolved_by(model_version: u32, mut scenario: Scenario) -> Scenario {
    if model_version < 2 {
        scenario.cluster.client.write.retry_timeouts.take_if(|retries| !*retries);
    }
    scenario
}

/// The point's number is in the checksum, so that their sum depends on the order of the points.
fn checksum(point: usize, scenario: &Scenario, folder: &Path) -> u64 {
    let json = |text: serde_json::Result<String>| text.expect("a scenario has only text for keys");
    let folder = json(serde_json::to_string(&folder.to_string_lossy()));
    let text = json(serde_json::to_string(scenario)).replace(folder.trim_end_matches('"'), "\"");
    let mut crc = flate2::Crc::new();
    crc.update(format!("{point}{text}").as_bytes());
    crc.sum().into()
}
