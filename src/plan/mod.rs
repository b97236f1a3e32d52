//! Checks a scenario as a whole and compiles it for the engine. Nothing after this validates.

mod advice;
mod bounds;
mod cluster;
mod collisions;
mod costs;
mod declared;
mod fields;
mod gates;
mod indexes;
pub(crate) mod limits;
mod lookahead;
mod objectives;
mod outline;
mod pace;
mod points;
mod revisions;
mod scans;
mod selections;
mod shapes;
mod size;
mod steps;
mod streams;
mod tables;
mod traces;
mod tracking;

pub use outline::{KeyspaceOutline, Outline, StreamOutline};

use crate::cluster::Settings;
use crate::cluster::policy::Policies;
use crate::datafile::DataFiles;
use crate::recording::Objective;
use crate::scenario::{Problem, Scenario};
use crate::schema::Schema;
use crate::storage::Tracking;
use crate::units::Time;
use crate::workload::Stream;
use declared::DeclaredStream;
use pace::Pace;

type Checked<T> = Result<T, Problem>;

/// What compiling needs beyond the scenario. A study shares one between its runs.
#[derive(Debug, Default)]
pub struct Context {
    /// The traces and rate series read so far, so that each is parsed once.
    pub files: DataFiles,
    /// The policies that a scenario may name.
    pub policies: Policies,
}

/// A scenario that has been checked and is ready to run.
#[derive(Debug)]
pub struct Plan {
    pub(crate) duration: Time,
    pub(crate) warmup: Time,
    pub(crate) pace: Pace,
    pub(crate) schema: Schema,
    /// By keyspace.
    pub(crate) tracking: Vec<Tracking>,
    pub(crate) cluster: Settings,
    pub(crate) streams: Vec<Stream>,
    /// By stream.
    pub(crate) objectives: Vec<Objective>,
    warnings: Vec<Problem>,
}

impl Plan {
    /// Checks `scenario` and reads the files that it refers to. This is quick: no rows are made yet.
    pub fn compile(scenario: &Scenario, context: &Context) -> Result<Self, Problem> {
        scenario.check_bounds()?;
        let declared = DeclaredStream::all(scenario, &context.files)?;
        let duration = traces::duration(scenario, &declared)?;
        let mut catalog = tables::compile(scenario, &declared, duration)?;
        let streams = streams::compile(scenario, &declared, duration, &mut catalog, &context.files)?;
        let mut plan = Self {
            duration,
            warmup: scenario.warmup,
            pace: Pace::new(duration, scenario.cluster.tick, &streams),
            tracking: tracking::compile(&catalog.schema, &streams, &scenario.cluster)?,
            cluster: cluster::compile(scenario, duration, &catalog.schema, context)?,
            objectives: objectives::compile(scenario, &streams, duration)?,
            schema: catalog.schema,
            streams,
            warnings: Vec::new(),
        };
        size::check(&plan)?;
        plan.warnings = advice::warnings(scenario, &plan);
        Ok(plan)
    }

    /// How long requests are offered.
    pub fn duration(&self) -> Time {
        self.duration
    }

    /// Where the scenario goes against the service's advice.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }
}

/// Fails at `path` unless `holds`.
fn require<S: ToString>(holds: bool, path: &[S], message: impl Into<String>) -> Checked<()> {
    if holds { Ok(()) } else { Err(Problem::at(path, message)) }
}
