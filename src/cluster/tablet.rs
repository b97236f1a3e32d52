use std::ops::AddAssign;

use super::{LoadSample, Settings, Visit};
use crate::recording::Unsplit;
use crate::schema::{KeyRange, Schema};
use crate::units::{Bytes, KeyspaceId, ServerId, Time};

/// What every request needs of a tablet, two to a cache line.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
pub struct Tablet {
    pub server: ServerId,
    /// It is moving, or its server is down, until then.
    pub paused_until: Time,
    /// Of its [`Usage`] since the cluster last collected it.
    pub(super) work: u64,
    pub(super) parts: u64,
}

/// What only batches, retries and scans need of it.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct TabletExtra {
    /// The first part of the last call that touched it, which paid the overhead.
    pub visit: Visit,
    /// The rest of its [`Usage`].
    pub retried: u64,
    pub tombstones: u64,
}

impl Tablet {
    pub(super) fn take_usage(&mut self, extra: &mut TabletExtra) -> Usage {
        let [work, parts, retried, tombstones] =
            [&mut self.work, &mut self.parts, &mut extra.retried, &mut extra.tombstones].map(std::mem::take);
        Usage { work, parts, retried, tombstones }
    }
}

/// The mean server time that was asked of a tablet, whether or not it was served.
#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    pub work: u64,
    /// The rows and scans that it came in.
    pub parts: u64,
    /// The part of the work that was retries.
    pub retried: u64,
    /// The part of it that was skipping tombstones.
    pub tombstones: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.work = self.work.saturating_add(other.work);
        self.parts += other.parts;
        self.retried = self.retried.saturating_add(other.retried);
        self.tombstones = self.tombstones.saturating_add(other.tombstones);
    }
}

/// What only the policies and the recording need of a tablet.
#[derive(Debug)]
pub struct TabletDetail {
    pub keyspace: KeyspaceId,
    pub range: KeyRange,
    pub rows: u64,
    /// Why the split policy last left it whole.
    pub unsplit: Option<Unsplit>,
    /// Since the last tick.
    pub(super) usage: Usage,
    pub(super) samples: Vec<LoadSample>,
    /// Its load, averaged over the balancer's window.
    pub(super) mean_load: f64,
    /// When it was last split or not cold.
    pub(super) warm_at: Time,
    pub(super) moved_at: Option<Time>,
    pub(super) phase: f64,
}

impl TabletDetail {
    pub(super) fn size(&self, schema: &Schema) -> Bytes {
        Bytes(self.rows.saturating_mul(schema.keyspace(self.keyspace).entry_size.0))
    }

    /// The share of a server that it was offered since the last tick.
    pub(super) fn tick_load(&self, settings: &Settings) -> f64 {
        self.usage.work as f64 / (settings.constants.tick.0 as f64 * f64::from(settings.constants.cores))
    }
}
