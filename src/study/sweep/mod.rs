//! A parameter study, kept in a folder so that nothing is lost.

mod answer;
mod axis;
mod design;
mod disk;
mod file;
mod grid;
mod identity;
mod journal;
mod tables;
mod vary;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use rayon::prelude::*;

use super::runner::{Batch, nth_seed};
use super::{Outcome, Prepared, Progress, Runner, Setup, StudyError, Tally};
use grid::Grid;
use identity::Identity;
use journal::{Journal, JournalWriter};
use tables::Tables;

pub use answer::{Parameter, Point, Sweep};
pub use design::{Design, Shard};
pub use file::{StudyFile, locate_in_study};
pub use identity::MODEL_VERSION;
pub use vary::Vary;

/// The folder, within a sweep's, that holds its finished runs.
const JOURNAL: &str = "journal";

impl Runner {
    /// Does whichever runs of `design` are not yet in `folder`, and writes its CSV files there.
    pub fn sweep(&self, setup: &Setup, design: &Design, folder: &Path) -> Result<Sweep, StudyError> {
        let grid = Grid::new(setup, design)?;
        let (_, model_version) = fill(&self.batch(), &grid, folder, Shard::WHOLE)?;
        let name = design.name.as_deref().unwrap_or(setup.file.title());
        let mut sweep = Sweep::empty(name, model_version, grid.parameters(), design);
        summarise(&grid, folder, &mut sweep)?;
        Ok(sweep)
    }

    /// Does one share of the runs, and says how many it did. [`sweep`](Self::sweep) then finishes the study.
    pub fn sweep_shard(
        &self,
        setup: &Setup,
        design: &Design,
        folder: &Path,
        shard: Shard,
    ) -> Result<Progress, StudyError> {
        Ok(fill(&self.batch(), &Grid::new(setup, design)?, folder, shard)?.0)
    }
}

/// Adds the runs of `shard` that the folder lacks, and says which version of the model made the folder's runs.
fn fill(batch: &Batch, grid: &Grid, folder: &Path, shard: Shard) -> Result<(Progress, u32), StudyError> {
    let identity = Identity::of(grid, batch, folder)?;
    identity.claim(folder)?;
    let journal = Journal::scan(&folder.join(JOURNAL), grid.runs())?;
    let share = shard.share_of(grid.runs());
    let missing = share.clone().filter(|&run| !journal.has(run));
    let planned = missing.clone().count();
    if planned > 0 && identity.model_version != MODEL_VERSION {
        let difference = "it was begun by an earlier version of the model, which alone can add the runs that it lacks";
        return Err(StudyError::DifferentSweep { folder: folder.to_owned(), difference });
    }
    let start = Progress { done: 0, planned, reused: share.count() - planned };
    batch.update(|progress| *progress = start);
    if planned > 0 {
        let writer = JournalWriter::create_in(&folder.join(JOURNAL))?;
        missing.par_bridge().try_for_each(|run| writer.append(run, simulate(batch, grid, run)?))?;
        writer.flush()?;
    }
    Ok((Progress { done: planned, ..start }, identity.model_version))
}

/// A panic, as in somebody's new policy, costs one run and not the sweep.
fn simulate(batch: &Batch, grid: &Grid, run: usize) -> Result<Outcome, StudyError> {
    let (setup, replication) = (grid.setup(run / grid.replications), run % grid.replications);
    let panic = match catch_unwind(AssertUnwindSafe(|| batch.run(&setup, replication, Prepared::run))) {
        Ok(result) => return Ok(result?.outcome),
        Err(panic) => panic,
    };
    batch.count_done();
    let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    let seed = nth_seed(setup.resolve()?.seed, replication);
    Ok(Outcome::of_error(seed, format!("the run panicked: {}", message.unwrap_or_default())))
}

fn summarise(grid: &Grid, folder: &Path, sweep: &mut Sweep) -> Result<(), StudyError> {
    let mut journal = Journal::scan(&folder.join(JOURNAL), grid.runs())?;
    let mut read = |point: usize| -> Result<Vec<_>, _> {
        (0..grid.replications).map(|replication| journal.read(point * grid.replications + replication)).collect()
    };
    let mut tables = Tables::create_in(folder, &sweep.parameters)?;
    for number in 0..grid.points() {
        let outcomes = read(number)?;
        let point = Point { levels: grid.levels(number), tally: Tally::of(&outcomes) };
        tables.add_runs(number, &point.levels, &outcomes)?;
        tables.add_means(number, &point)?;
        let baseline = grid.baseline(number);
        if baseline != number {
            tables.add_differences(
                number,
                &point,
                baseline,
                &outcomes.iter().zip(&read(baseline)?).collect::<Vec<_>>(),
            )?;
        }
        sweep.add(point);
    }
    tables.publish()
}
