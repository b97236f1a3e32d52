//! What a run measured.

mod change_log;
mod cluster;
mod histogram;
mod keyspace;
mod recorder;
mod stream;

use crate::units::Time;

pub(crate) use change_log::ChangeLog;
pub use cluster::*;
pub use keyspace::*;
pub(crate) use recorder::{Outcome, Recorder};
pub use stream::*;

/// Everything that one run measured. Verdicts, findings and charts come from this alone.
///
/// A *load* is server time per unit of time, counted in servers: 1.0 fills one server, with all its cores.
#[derive(Debug, Clone, PartialEq)]
pub struct Recording {
    /// How long requests were offered.
    pub duration: Time,
    /// The time at the start that totals leave out.
    pub warmup: Time,
    /// Whether the caller ended the run before its time.
    pub stopped_early: bool,
    /// Whether the pool of servers grew as needed.
    pub elastic: bool,
    /// Each stream, by [`StreamId`](crate::units::StreamId).
    pub streams: Vec<StreamRecord>,
    /// Each table followed by its indexes, by [`KeyspaceId`](crate::units::KeyspaceId).
    pub keyspaces: Vec<KeyspaceRecord>,
    /// The cluster over time, in at most 300 slices.
    pub slices: Vec<Slice>,
    /// Splits, merges, moves, compactions and resizes, in order.
    pub changes: Vec<Change>,
    /// The changes that came after the log was full.
    pub changes_omitted: u64,
    /// The scenario's brownouts and crashes.
    pub incidents: Vec<Incident>,
    /// The hours that servers were in the cluster, after the warm-up.
    pub node_hours: f64,
}
