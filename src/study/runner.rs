//! What the runs of a study share.

use std::sync::Mutex;

use super::{Outcome, Prepared, Run, Setup};
use crate::engine::LimitExceeded;
use crate::plan::Context;
use crate::policy::Policies;
use crate::scenario::Diagnostic;

/// Runs studies, on every core unless [`with_jobs`](super::with_jobs) says otherwise.
///
/// No result depends on the number of cores.
pub struct Runner {
    policies: Policies,
    watch: Box<dyn Fn(Progress) + Send + Sync>,
}

/// How far a study has come, in runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
pub struct Progress {
    /// Those done so far.
    pub done: usize,
    /// Those known to be needed, with those done. A search adds to them as it goes.
    pub planned: usize,
    /// Those that a sweep found finished in its folder, which count as neither.
    pub reused: usize,
}

impl Default for Runner {
    fn default() -> Self {
        Self { policies: Policies::default(), watch: Box::new(|_| ()) }
    }
}

impl Runner {
    /// The same, with the policies that scenarios may name.
    pub fn policies(self, policies: Policies) -> Self {
        Self { policies, ..self }
    }

    /// The same, telling `watch` whenever runs are planned or done.
    pub fn on_progress(self, watch: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { watch: Box::new(watch), ..self }
    }

    pub(super) fn batch(&self) -> Batch<'_> {
        let context = Context { policies: self.policies.clone(), ..Context::default() };
        Batch { context, progress: Mutex::default(), watch: &*self.watch }
    }
}

/// The runs of one study. They share a context, so each data file is read once.
pub(super) struct Batch<'a> {
    pub context: Context,
    progress: Mutex<Progress>,
    watch: &'a (dyn Fn(Progress) + Sync),
}

/// How far a run goes: [`Prepared::run`] or [`Prepared::run_until_failed`].
pub(super) type Extent = fn(Prepared) -> Result<Run, LimitExceeded>;

impl Batch<'_> {
    /// Replications count from 0 and take the seeds from the scenario's own upwards. So configurations meet the same
    /// traffic in the same replication, which lets their results be paired.
    pub fn prepare(&self, setup: &Setup, replication: usize) -> Result<Prepared, Diagnostic> {
        let mut scenario = setup.resolve()?;
        scenario.seed = nth_seed(scenario.seed, replication);
        Prepared::new(scenario, &self.context).map_err(|problem| setup.locate(problem))
    }

    /// Runs one replication and counts it as done. Outgrowing the simulator is an outcome like any other.
    pub fn run(&self, setup: &Setup, replication: usize, extent: Extent) -> Result<Replication, Diagnostic> {
        let prepared = self.prepare(setup, replication)?;
        let seed = prepared.scenario.seed;
        let result = match extent(prepared) {
            // The start of a run cannot tell one cause from another.
            Ok(run) if run.recording.stopped_early => {
                Replication { outcome: Outcome { cause: None, ..Outcome::of(&run.summary) }, stopped_early: true }
            }
            Ok(run) => Replication { outcome: Outcome::of(&run.summary), stopped_early: false },
            Err(limit) => Replication { outcome: Outcome::of_error(seed, limit.to_string()), stopped_early: false },
        };
        self.count_done();
        Ok(result)
    }

    pub fn plan(&self, runs: usize) {
        self.update(|progress| progress.planned += runs);
    }

    pub fn count_done(&self) {
        self.update(|progress| progress.done += 1);
    }

    pub fn update(&self, change: impl FnOnce(&mut Progress)) {
        let mut progress = self.progress.lock().expect("the watcher does not panic");
        change(&mut progress);
        (self.watch)(*progress);
    }
}

/// One replication of one configuration.
pub(super) struct Replication {
    pub outcome: Outcome,
    pub stopped_early: bool,
}

pub(super) fn nth_seed(first: u64, replication: usize) -> u64 {
    first.wrapping_add(replication as u64)
}
