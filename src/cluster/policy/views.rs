use crate::cluster::tablet::TabletDetail;
use crate::cluster::{LoadSample, Settings};
use crate::recording::Unsplit;
use crate::schema::KeyRange;
use crate::storage::{KeySet, Storage};
use crate::units::{Bytes, ServerId, TabletId, Time};

/// A tablet at a tick.
#[derive(Debug, Clone, Copy)]
pub struct TabletView<'a> {
    /// The tablet.
    pub id: TabletId,
    /// The time of this tick.
    pub now: Time,
    /// The time since the last.
    pub tick: Time,
    /// The tablet's keys.
    pub range: KeyRange,
    /// Its live rows, which may be an estimate.
    pub rows: u64,
    /// Their size.
    pub size: Bytes,
    /// The share of a server that it was offered since the last tick, served or not.
    pub load: f64,
    /// The rows and scans that it was asked for since then.
    pub requests: u64,
    /// A sample of that work, in order of time.
    pub samples: &'a [LoadSample],
    /// A random number from 0 to 1 that the tablet keeps, so that tablets need not act in step. The halves of a split
    /// inherit it.
    pub phase: f64,
    /// Why the last decision left it whole: the split policy's own reason, or why its split was refused. That is
    /// [`Unsplit::NoBalancedKey`] for a key that does not divide the tablet, and otherwise [`Unsplit::TooFewRows`].
    pub unsplit: Option<Unsplit>,
    keys: &'a KeySet,
}

impl<'a> TabletView<'a> {
    pub(in crate::cluster) fn new(
        id: TabletId,
        detail: &'a TabletDetail,
        now: Time,
        settings: &Settings,
        storage: &'a Storage,
    ) -> Self {
        Self {
            id,
            now,
            tick: settings.constants.tick,
            range: detail.range,
            rows: detail.rows,
            size: detail.size(storage.population.schema()),
            load: detail.tick_load(settings),
            requests: detail.usage.parts,
            samples: &detail.samples,
            phase: detail.phase,
            unsplit: detail.unsplit,
            keys: storage.keys(detail.keyspace),
        }
    }

    /// The tablet's tombstones, which may be an estimate.
    pub fn tombstones(&self) -> u64 {
        self.keys.tombstones_in(self.range)
    }
}

/// The cluster at a tick.
#[derive(Debug, Clone, Copy)]
pub struct ClusterView<'a> {
    /// The time of this tick.
    pub now: Time,
    /// Whether a tablet can be given a new server.
    pub is_elastic: bool,
    /// The servers that are up, in order of id. An id is no index into this, as those that are down are left out.
    pub servers: &'a [ServerView],
}

/// A server at a tick.
#[derive(Debug, Clone)]
pub struct ServerView {
    /// The server.
    pub id: ServerId,
    /// The sum of its tablets' loads.
    pub load: f64,
    /// The load that it can carry: 1, or less in a brownout.
    pub capacity: f64,
    /// How long new work would queue.
    pub backlog: Time,
    /// Its tablets.
    pub tablets: Vec<PlacedTablet>,
}

/// A tablet on a server.
#[derive(Debug, Clone, Copy)]
pub struct PlacedTablet {
    /// The tablet.
    pub id: TabletId,
    /// The share of a server that it was offered, averaged over `balance.window`.
    pub load: f64,
    /// When it last moved.
    pub moved_at: Option<Time>,
}
