//! Splits and merges. A tablet owns a range and no data, so both only move a boundary.

use super::directory::Directory;
use super::policy::{SplitDecision, TabletView};
use super::tablet::{Tablet, TabletDetail};
use super::{Cluster, LoadSample, Usage};
use crate::recording::{ChangeKind, Unsplit};
use crate::schema::KeyRange;
use crate::storage::{KeySet, Storage};
use crate::units::{Key, KeyspaceId, TabletId, Time};

/// A half that takes this share of the load after a split by size is still the same hot tablet.
const SAME_HOTSPOT: f64 = 0.9;

impl Cluster<'_> {
    pub(super) fn split_and_merge(&mut self, keyspace: KeyspaceId, now: Time, storage: &Storage) {
        let known = self.tablets.len();
        let mut order: Vec<TabletId> = Vec::with_capacity(self.directory(keyspace).entries().len());
        let mut has_merged = false;
        for place in 0..self.directory(keyspace).entries().len() {
            let tablet = self.directory(keyspace).entries()[place].1;
            match order.last() {
                Some(&left) if self.should_merge(left, tablet, now) => {
                    self.merge(left, tablet, now);
                    has_merged = true;
                }
                _ => self.apply_split_policy(tablet, now, storage, &mut order),
            }
        }
        debug_assert!(self.are_tiles(&order), "tablets cover their keyspace without gap or overlap");
        if has_merged || self.tablets.len() > known {
            let entries = order.into_iter().map(|tablet| (self.details[tablet.index()].range.last, tablet));
            self.partitions[keyspace.index()].directory = Directory::new(entries.collect());
        }
    }

    fn are_tiles(&self, order: &[TabletId]) -> bool {
        let mut ranges = order.iter().map(|tablet| self.details[tablet.index()].range);
        let follow = |next: Option<u128>, KeyRange { first, last }| {
            (next == Some(first.0) && first <= last).then(|| last.0.checked_add(1))
        };
        ranges.try_fold(Some(0), follow) == Some(None)
    }

    /// Adds the tablet, or what it splits into, to `order`.
    fn apply_split_policy(&mut self, tablet: TabletId, now: Time, storage: &Storage, order: &mut Vec<TabletId>) {
        if self.tablets.len() > self.settings.most_tablets {
            return order.push(tablet);
        }
        let detail = &mut self.details[tablet.index()];
        let keys = storage.keys(detail.keyspace);
        let view = TabletView::new(tablet, detail, now, self.settings, storage);
        let halves = match self.splitters[tablet.index()].decide(&view) {
            SplitDecision::Keep(reason) => Err(reason),
            SplitDecision::Halve => {
                middle_key(keys, detail.range).map(|key| (key, ChangeKind::SizeSplit)).ok_or(Unsplit::TooFewRows)
            }
            SplitDecision::At(key) => {
                let min_rows = self.settings.constants.split.min_rows;
                check_sides(keys, detail, key, min_rows).map(|()| (key, ChangeKind::LoadSplit))
            }
        };
        detail.unsplit = halves.err();
        let Ok((key, kind)) = halves else { return order.push(tablet) };
        for half in [tablet, self.split(tablet, key, kind, now, keys)] {
            let is_large = self.details[half.index()].size(self.schema) > self.settings.constants.split.max_size;
            match kind {
                ChangeKind::SizeSplit if is_large => self.apply_split_policy(half, now, storage, order),
                _ => order.push(half),
            }
        }
    }

    /// Returns the right half, which stays on the same server until the balancer moves one of them.
    fn split(&mut self, left: TabletId, key: Key, kind: ChangeKind, now: Time, keys: &KeySet) -> TabletId {
        let TabletDetail { keyspace, range, phase, mean_load, moved_at, .. } = self.details[left.index()];
        let (left_range, right_range) = sides(range, key);
        let right_share = recent_share_from(&self.details[left.index()].samples, key);
        // The phase is inherited, so that no tombstone outlives the compaction lag.
        let tablet = Tablet { work: 0, parts: 0, ..self.tablets[left.index()] };
        let right = self.add_tablet(tablet, keyspace, right_range, phase);
        match kind {
            ChangeKind::SizeSplit if right_share >= SAME_HOTSPOT => self.splitters.swap(left.index(), right.index()),
            ChangeKind::SizeSplit if 1.0 - right_share >= SAME_HOTSPOT => {}
            _ => self.splitters[left.index()] = self.new_splitter(),
        }
        for (half, range, share) in [(left, left_range, 1.0 - right_share), (right, right_range, right_share)] {
            let detail = &mut self.details[half.index()];
            (detail.range, detail.rows, detail.mean_load) = (range, keys.rows_in(range), mean_load * share);
            (detail.warm_at, detail.moved_at, detail.usage) = (now, moved_at, Usage::default());
        }
        let samples = std::mem::take(&mut self.details[left.index()].samples);
        (self.details[left.index()].samples, self.details[right.index()].samples) =
            samples.iter().partition(|sample| sample.keys.first < key);
        self.note(now, kind, right);
        right
    }

    fn should_merge(&self, left: TabletId, right: TabletId, now: Time) -> bool {
        let constants = &self.settings.constants;
        let policy = &self.splitters[left.index()];
        let (left, right) = (&self.details[left.index()], &self.details[right.index()]);
        constants.merge.after.is_some_and(|after| now - left.warm_at.max(right.warm_at) >= after)
            && policy.allows_merges()
            && left.mean_load + right.mean_load < constants.merge.below.0
            // Half the limit, or the tablet would soon split again.
            && left.size(self.schema).0.saturating_add(right.size(self.schema).0) <= constants.split.max_size.0 / 2
    }

    fn merge(&mut self, left: TabletId, right: TabletId, now: Time) {
        self.note(now, ChangeKind::Merge, right);
        self.pool.tablet_counts[self.tablets[right.index()].server.index()] -= 1;
        let TabletDetail { range, rows, mean_load, .. } = self.details[right.index()];
        let detail = &mut self.details[left.index()];
        detail.range.last = range.last;
        detail.rows += rows;
        detail.mean_load += mean_load;
    }
}

fn sides(range: KeyRange, key: Key) -> (KeyRange, KeyRange) {
    (KeyRange { last: key.previous(), ..range }, KeyRange { first: key, ..range })
}

/// The key with half of the rows before it. Rows that share a key stay together.
fn middle_key(keys: &KeySet, range: KeyRange) -> Option<Key> {
    let middle = keys.key_at(range, 0.5)?;
    let has_rows = |side: KeyRange| keys.rows_in(side) > 0;
    let mut inside = [middle, middle.next()].into_iter().filter(|&key| range.first < key && key <= range.last);
    inside.find(|&key| has_rows(sides(range, key).0) && has_rows(sides(range, key).1))
}

fn check_sides(keys: &KeySet, detail: &TabletDetail, key: Key, min_rows: u64) -> Result<(), Unsplit> {
    if key <= detail.range.first || key > detail.range.last {
        return Err(Unsplit::NoBalancedKey);
    }
    // A sample of the rows can miss a narrow range, where the requests themselves show that there are some.
    let mut seen: Vec<Key> =
        detail.samples.iter().filter(|sample| sample.has_row).map(|sample| sample.keys.first).collect();
    seen.sort_unstable();
    seen.dedup();
    let seen_left = seen.partition_point(|&row| row < key);
    let (left, right) = sides(detail.range, key);
    let fewest = keys.rows_in(left).max(seen_left as u64).min(keys.rows_in(right).max((seen.len() - seen_left) as u64));
    if fewest < min_rows { Err(Unsplit::TooFewRows) } else { Ok(()) }
}

/// The share of the latest work that lay from `key` on. Earlier work would credit a moving tail to
/// the half that it has already left.
fn recent_share_from(samples: &[LoadSample], key: Key) -> f64 {
    let latest = &samples[samples.len() * 3 / 4..];
    let work = |sample: &LoadSample| sample.work.0 as f64;
    let total: f64 = latest.iter().map(work).sum();
    if total > 0.0 {
        latest.iter().filter(|sample| sample.keys.first >= key).map(work).sum::<f64>() / total
    } else {
        0.5
    }
}
