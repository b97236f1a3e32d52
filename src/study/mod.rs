//! One run from a file, and many: compare, sweep, limit, sensitivity and advise.

pub mod advise;
mod compare;
mod error;
mod jobs;
mod level;
mod limit;
mod outcome;
mod run;
mod runner;
mod sensitivity;
mod span;
mod statistics;
mod sweep;
mod tally;

pub use compare::{Comparison, Difference};
pub use error::StudyError;
pub use jobs::with_jobs;
pub use level::Level;
pub use limit::{Bracket, Goal, Limit, Probe, Search};
pub use outcome::{ClusterOutcome, Metric, Outcome, StreamOutcome};
pub use run::{Prepared, Run, RunError, Setup};
pub use runner::{Progress, Runner};
pub use sensitivity::{End, Sensitivity, Swing};
pub use statistics::Estimate;
pub(crate) use sweep::locate_in_study;
pub use sweep::{Design, MODEL_VERSION, Parameter, Point, Shard, StudyFile, Sweep, Vary};
pub use tally::{StreamTally, Tally};
