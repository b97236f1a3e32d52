//! What the cluster does at each tick.

use super::policy::TabletView;
use super::{Cluster, Usage};
use crate::recording::ChangeKind;
use crate::schema::KeyRange;
use crate::storage::Storage;
use crate::units::{KeyspaceId, TabletId, Time};

/// Rows are counted again once tracked ones have come or gone in one of this many tablets.
const RECOUNT_AFTER: usize = 16;

impl Cluster<'_> {
    /// Lets the policies act on what has been [collected](Self::collect) since the last tick.
    pub fn tick(&mut self, now: Time, storage: &mut Storage) {
        for keyspace in self.schema.keyspace_ids() {
            self.count_rows(keyspace, storage);
            self.average_loads(keyspace, now);
            self.compact(keyspace, now, storage);
            self.split_and_merge(keyspace, now, storage);
        }
        self.resize(now);
        self.balance(now);
        for partition in &self.partitions {
            for tablet in partition.directory.tablets() {
                let detail = &mut self.details[tablet.index()];
                detail.usage = Usage::default();
                detail.samples.clear();
            }
        }
    }

    pub(super) fn count_rows(&mut self, keyspace: KeyspaceId, storage: &Storage) {
        let (partition, keys) = (&mut self.partitions[keyspace.index()], storage.keys(keyspace));
        let is_first = partition.counted_at == 0;
        if is_first
            || (keys.changes() - partition.counted_at) as usize > partition.directory.entries().len() / RECOUNT_AFTER
        {
            partition.counted_at = keys.changes();
            for tablet in partition.directory.tablets() {
                let detail = &mut self.details[tablet.index()];
                detail.rows = keys.rows_in(detail.range);
            }
        }
    }

    fn average_loads(&mut self, keyspace: KeyspaceId, now: Time) {
        let constants = &self.settings.constants;
        // Until a whole window has passed, the average is over all the time so far.
        let weight = constants.tick.ratio(constants.balance.window.min(now)).min(1.0);
        for tablet in self.partitions[keyspace.index()].directory.tablets() {
            let detail = &mut self.details[tablet.index()];
            detail.mean_load += (detail.tick_load(self.settings) - detail.mean_load) * weight;
            if detail.mean_load >= constants.merge.below.0 {
                detail.warm_at = now;
            }
        }
    }

    fn compact(&mut self, keyspace: KeyspaceId, now: Time, storage: &mut Storage) {
        if storage.keys(keyspace).tombstones_in(KeyRange::ALL) == 0 {
            return;
        }
        let is_due = |tablet: &TabletId| {
            self.compactor.is_due(&TabletView::new(*tablet, &self.details[tablet.index()], now, self.settings, storage))
        };
        let due: Vec<TabletId> = self.partitions[keyspace.index()].directory.tablets().filter(is_due).collect();
        for tablet in due {
            let tombstones = storage.compact(keyspace, self.details[tablet.index()].range);
            if tombstones > 0 {
                self.note(now, ChangeKind::Compaction { tombstones }, tablet);
            }
        }
    }
}
