use std::ops::Range;

use super::Population;
use super::counted_set::{CountedSet, Place};
use super::entries::Entry;
use crate::random::{Seed, unit};
use crate::schema::{KeyRange, Row};
use crate::units::{Key, KeyspaceId};

/// How many gaps between sampled rows give the density of tombstones.
const DENSITY_GAPS: usize = 8;

/// How closely a keyspace's keys are followed.
#[derive(Debug, Clone, Copy)]
pub struct Tracking {
    /// Past this many live rows, one in two is kept, then one in four, and so on.
    pub rows: u64,
    /// But never fewer than one in this many, so that each tablet has some.
    pub max_weight: u64,
    /// Past this many, tombstones are sampled likewise.
    pub tombstones: u64,
}

/// Where in its range a scan begins, and which way it runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Course {
    Forwards,
    /// Forwards, from a live row that was chosen at random.
    FromRow,
    Backwards,
}

/// What a scan crosses before it has its rows.
#[derive(Debug, Clone)]
pub struct Reach {
    /// From where the scan begins to where it stops.
    pub range: KeyRange,
    /// The part of that from the first row or tombstone to the last.
    pub occupied: KeyRange,
    pub rows: u64,
    pub tombstones: u64,
    /// The highest live key among them.
    pub last_row: Option<Key>,
    ranks: Range<usize>,
}

/// One keyspace's live rows and tombstones in key order, so that a scan can count what it crosses
/// without visiting it. The two are sampled apart: a wall of tombstones stays exact in a huge table.
#[derive(Debug, Clone)]
pub struct KeySet {
    id: KeyspaceId,
    seed: Seed,
    tracking: Tracking,
    /// Tagged with their rows. One is kept from each run of `2^row_shift` rows.
    live: CountedSet,
    pub(super) row_shift: u32,
    /// Tagged with random bits, and kept if the lowest `tombstone_shift` are zero.
    dead: CountedSet,
    tombstone_shift: u32,
    changes: u64,
    ever_sampled: bool,
}

impl KeySet {
    pub(super) fn new(id: KeyspaceId, seed: Seed, tracking: Tracking, population: &Population) -> Self {
        let (live, dead) = Default::default();
        let mut set =
            Self { id, seed, tracking, live, row_shift: 0, dead, tombstone_shift: 0, changes: 0, ever_sampled: false };
        let rows = population.presence(population.schema().keyspace(id).table).count();
        while set.is_over_budget(rows >> set.row_shift) {
            set.row_shift += 1;
        }
        set.resample(population);
        set
    }

    /// The rows that each tracked one stands for.
    pub fn row_weight(&self) -> u64 {
        1 << self.row_shift
    }

    /// Whether any count so far was an estimate.
    pub fn ever_sampled(&self) -> bool {
        self.ever_sampled
    }

    /// Grows with each tracked row that comes or goes.
    pub fn changes(&self) -> u64 {
        self.changes
    }

    pub fn tracked_entries(&self) -> u64 {
        (self.live.len() + self.dead.len()) as u64
    }

    pub fn rows_in(&self, range: KeyRange) -> u64 {
        (ranks_in(&self.live, range).len() as u64) << self.row_shift
    }

    pub fn tombstones_in(&self, range: KeyRange) -> u64 {
        (ranks_in(&self.dead, range).len() as u64) << self.tombstone_shift
    }

    /// The key of the live row that lies `share` of the way through `range`.
    pub fn key_at(&self, range: KeyRange, share: f64) -> Option<Key> {
        let ranks = ranks_in(&self.live, range);
        let rank = ranks.start + (ranks.len() as f64 * share) as usize;
        self.live.get(rank).filter(|_| ranks.contains(&rank)).map(|entry| entry.key())
    }

    /// Follows a scan of `range` that stops after `wanted` live rows.
    pub fn reach(&self, mut range: KeyRange, course: Course, wanted: u64) -> Reach {
        // Side by side, the two wait for memory only once.
        let (asked, live, dead) = (range.first, self.live.approach(range.first), self.dead.approach(range.first));
        let live = live.settle(asked);
        let mut ranks = live.ranks_up_to(range.last);
        // A scan from a random row is moved up to a tracked one, so that it crosses whole gaps between them.
        let is_moved = course == Course::FromRow && self.row_shift > 0;
        let gaps = wanted.saturating_sub(is_moved.into()).div_ceil(self.row_weight());
        let tracked = gaps.saturating_add(is_moved.into()).min(usize::MAX as u64) as usize;
        let is_satisfied = tracked <= ranks.len();
        // A random row lies more often in a wide gap, and the gap after a wide one is narrow.
        ranks.start += usize::from(is_moved && tracked < ranks.len());
        if is_satisfied {
            ranks = if course == Course::Backwards {
                ranks.end - tracked..ranks.end
            } else {
                ranks.start..ranks.start + tracked
            };
        }
        let rows_span = live.span(&ranks);
        match (course, rows_span.filter(|_| is_satisfied)) {
            (Course::Backwards, Some(span)) => range.first = span.first,
            (_, Some(span)) if is_moved => range = span,
            (_, Some(span)) => range.last = span.last,
            (_, None) => {}
        }
        let dead = if range.first == asked { dead.settle(asked) } else { dead.seek(range.first) };
        let dead_ranks = dead.ranks_up_to(range.last);
        let occupied = match (rows_span, dead.span(&dead_ranks)) {
            (Some(rows), Some(dead)) => KeyRange { first: rows.first.min(dead.first), last: rows.last.max(dead.last) },
            (rows, dead) => rows.or(dead).unwrap_or(KeyRange::point(range.first)),
        };
        let stood_for = (ranks.len() as u64) << self.row_shift;
        let rows = stood_for.min(wanted);
        let counted = ((dead_ranks.len() as u64) << self.tombstone_shift) as f64;
        let tombstones = match is_satisfied && counted > 0.0 && stood_for > rows {
            true if is_moved => counted * wanted.saturating_sub(1) as f64 / (gaps.max(1) << self.row_shift) as f64,
            true => counted - (stood_for - rows) as f64 * self.tombstones_per_row_beyond(live, &ranks, course),
            false => counted,
        };
        // Rounding up or down by chance keeps the mean.
        let tombstones = (tombstones + unit(self.seed.hash(ranks.start as u64))) as u64;
        Reach { range, occupied, rows, tombstones, last_row: rows_span.map(|span| span.last), ranks }
    }

    /// A sampled scan runs on to the next tracked row. The tombstones just past that tell how many
    /// too many it counted, which behind a wall is none.
    fn tombstones_per_row_beyond(&self, live: Place, ranks: &Range<usize>, course: Course) -> f64 {
        let gaps = match course {
            Course::Backwards => ranks.start.saturating_sub(DENSITY_GAPS)..ranks.start + 1,
            _ => ranks.end - 1..(ranks.end + DENSITY_GAPS).min(self.live.len()),
        };
        let tombstones = live.span(&gaps).map_or(0, |span| self.tombstones_in(span));
        tombstones as f64 / ((gaps.len() as u64 - 1).max(1) << self.row_shift) as f64
    }

    /// Visits the live rows of `reach` after the first `skip`. In a sampled set, the others of a
    /// tracked row's run stand in for its neighbours.
    pub fn visit_rows(&self, reach: &Reach, course: Course, skip: u64, mut visit: impl FnMut(Row)) {
        let mut left = reach.rows.saturating_sub(skip);
        let tracked = left.div_ceil(self.row_weight()) as usize;
        let ranks = match course {
            Course::Backwards => reach.ranks.start..reach.ranks.start + tracked,
            _ => reach.ranks.end - tracked..reach.ranks.end,
        };
        self.live.visit(ranks, &mut |entry| {
            let run = self.row_weight().min(left);
            (0..run).for_each(|neighbour| visit(Row(entry.tag ^ neighbour)));
            left -= run;
        });
    }

    /// Clears the tombstones in `range`, and returns how many they were.
    pub(super) fn compact(&mut self, range: KeyRange) -> u64 {
        let ranks = ranks_in(&self.dead, range);
        let cleared = (ranks.len() as u64) << self.tombstone_shift;
        if ranks.len() == self.dead.len() {
            self.dead = CountedSet::default();
            self.tombstone_shift = 0;
        } else {
            self.dead.entries(ranks).into_iter().for_each(|entry| self.dead.remove(entry));
        }
        cleared
    }

    pub(super) fn tracks(&self, row: Row) -> bool {
        is_tracked(self.seed, self.row_shift, row)
    }

    /// Adds those of `rows` that it tracks. It overwrites `values`.
    pub(super) fn add_rows(&mut self, rows: Range<u64>, population: &Population, values: &mut [u64]) {
        for row in tracked_among(self.seed, self.row_shift, rows) {
            self.add_row(population.key(self.id, row, values), row);
        }
    }

    pub(super) fn add_row(&mut self, key: Key, row: Row) {
        self.live.insert(Entry::new(key, row.0));
        self.changes += 1;
    }

    pub(super) fn remove_row(&mut self, key: Key, row: Row) {
        self.live.remove(Entry::new(key, row.0));
        self.changes += 1;
    }

    pub(super) fn keeps_tombstone(&self, bits: u64) -> bool {
        bits.trailing_zeros() >= self.tombstone_shift
    }

    pub(super) fn add_tombstone(&mut self, key: Key, bits: u64) {
        self.dead.insert(Entry::new(key, bits));
    }

    /// Thins whatever has outgrown its budget, and says whether the rows had.
    pub(super) fn keep_to_budget(&mut self, population: &Population) -> bool {
        let row_shift = self.row_shift;
        while self.is_over_budget(self.live.len() as u64) {
            self.row_shift += 1;
            self.resample(population);
        }
        if self.dead.len() as u64 > self.tracking.tombstones {
            self.tombstone_shift += 1;
            let mut kept = self.dead.entries(0..self.dead.len());
            kept.retain(|entry| self.keeps_tombstone(entry.tag));
            self.dead = CountedSet::from_sorted(&kept);
            self.ever_sampled = true;
        }
        row_shift != self.row_shift
    }

    fn is_over_budget(&self, tracked: u64) -> bool {
        tracked > self.tracking.rows && self.row_weight() * 2 <= self.tracking.max_weight
    }

    fn resample(&mut self, population: &Population) {
        let presence = population.presence(population.schema().keyspace(self.id).table);
        let rows = tracked_among(self.seed, self.row_shift, presence.dense_span())
            .filter(|&row| presence.contains(row))
            .chain(presence.strays().filter(|&row| self.tracks(row)));
        let mut entries = Vec::new();
        population.keys_of(self.id, rows, |key, row| entries.push(Entry::new(key, row.0)));
        entries.sort_unstable_by(|left, right| left.key().cmp(&right.key()).then(left.tag.cmp(&right.tag)));
        self.live = CountedSet::from_sorted(&entries);
        self.changes += entries.len() as u64 + 1;
        self.ever_sampled |= self.row_shift > 0;
    }
}

/// The one row that is tracked in a run of `2^shift`, chosen by hash and never by stride.
#[inline(always)]
fn tracked_row(seed: Seed, shift: u32, run: u64) -> Row {
    Row((run << shift) | (seed.hash(run) & ((1 << shift) - 1)))
}

#[inline(always)]
pub fn tracked_among(seed: Seed, shift: u32, rows: Range<u64>) -> impl Iterator<Item = Row> {
    let runs = rows.start >> shift..(rows.end + (1 << shift) - 1) >> shift;
    runs.map(move |run| tracked_row(seed, shift, run)).filter(move |row| rows.contains(&row.0))
}

#[inline(always)]
pub fn is_tracked(seed: Seed, shift: u32, row: Row) -> bool {
    tracked_row(seed, shift, row.0 >> shift) == row
}

fn ranks_in(set: &CountedSet, range: KeyRange) -> Range<usize> {
    set.seek(range.first).ranks_up_to(range.last)
}
