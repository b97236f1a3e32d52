use std::ops::Range;

use super::key_set::{is_tracked, tracked_among};
use super::{Edit, KeySet, Population, Revisions, Tracking};
use crate::random::Seed;
use crate::schema::{KeyRange, Row, Schema, TableId};
use crate::units::KeyspaceId;

/// The rows of every table and the keys of every keyspace, kept in step.
#[derive(Debug, Clone)]
pub struct Storage<'s> {
    pub population: Population<'s>,
    key_sets: Vec<KeySet>,
    filters: Vec<Filter>,
    old: Vec<u64>,
    new: Vec<u64>,
    /// Room for one field of several rows.
    column: Vec<u64>,
}

/// Tells quickly that none of a table's key sets wants to hear of a write, which is usual.
#[derive(Debug, Clone)]
struct Filter {
    seed: Seed,
    row_shifts: Vec<u32>,
    tombstones_made: u64,
    revisions_made: u64,
}

impl Filter {
    #[inline(always)]
    fn tracks_any(&self, rows: Range<u64>) -> bool {
        self.row_shifts.iter().any(|&shift| tracked_among(self.seed, shift, rows.clone()).next().is_some())
    }

    #[inline(always)]
    fn tracks(&self, row: Row) -> bool {
        self.row_shifts.iter().any(|&shift| is_tracked(self.seed, shift, row))
    }

    /// The random bits of the next tombstone.
    fn next_tombstone(&mut self) -> u64 {
        self.tombstones_made += 1;
        self.seed.hash(!self.tombstones_made)
    }
}

impl<'s> Storage<'s> {
    /// `tracking` has an item for each keyspace.
    pub fn new(schema: &'s Schema, tracking: &[Tracking]) -> Self {
        let population = Population::new(schema);
        let filter = |table: &crate::schema::Table| Filter {
            seed: table.seed.child("tracking"),
            row_shifts: Vec::new(),
            tombstones_made: 0,
            revisions_made: table.rows,
        };
        let filters: Vec<Filter> = schema.tables.iter().map(filter).collect();
        let key_set = |(id, &tracking)| KeySet::new(id, filters[schema.keyspace(id).table].seed, tracking, &population);
        let key_sets = schema.keyspace_ids().zip(tracking).map(key_set).collect();
        let mut storage = Self {
            population,
            key_sets,
            filters,
            old: schema.blank_values(),
            new: schema.blank_values(),
            column: Vec::new(),
        };
        (0..schema.tables.len()).for_each(|table| storage.refresh_filter(table));
        storage
    }

    pub fn keys(&self, keyspace: KeyspaceId) -> &KeySet {
        &self.key_sets[keyspace.index()]
    }

    /// The number of the first of `count` revisions that no other update has.
    pub fn reserve_revisions(&mut self, table: TableId, count: usize) -> u64 {
        let made = &mut self.filters[table].revisions_made;
        *made += count as u64;
        *made - count as u64
    }

    /// Overwriting a live row changes nothing, and a [missing](Population::missing_row) one stays missing.
    #[inline(always)]
    pub fn insert(&mut self, table: TableId, mut rows: &[Row]) {
        while let [row, others @ ..] = rows {
            let is_known = row.0 < self.population.known_rows(table);
            let presence = self.population.presence_mut(table);
            let (mut added, mut rest) = presence.append(rows);
            if added.is_empty() {
                (added, rest) = (row.0..row.0 + u64::from(is_known && presence.insert(*row)), others);
            }
            self.population.note_changes(table, added.clone());
            if self.filters[table].tracks_any(added.clone()) {
                self.track_inserts(table, added);
            }
            rows = rest;
        }
    }

    #[inline(never)]
    fn track_inserts(&mut self, table: TableId, rows: Range<u64>) {
        for keyspace in self.population.schema().tables[table].keyspaces.clone() {
            self.key_sets[keyspace].add_rows(rows.clone(), &self.population, &mut self.new);
        }
        self.keep_to_budget(table);
    }

    pub fn delete(&mut self, table: TableId, row: Row) {
        if !self.population.presence_mut(table).remove(row) {
            return;
        }
        self.population.note_changes(table, row.0..row.0 + 1);
        let described = &self.population.schema().tables[table];
        let keyspaces = described.keyspaces.clone().map(KeyspaceId::at);
        if let Some(tombstone) = self.tombstone_if_tracked(table, row, keyspaces.clone()) {
            self.population.load(table, row, &described.recipe, &mut self.old);
            for keyspace in keyspaces {
                self.bury(keyspace, row, tombstone);
            }
            self.keep_to_budget(table);
        }
    }

    /// Each index entry that changes becomes a tombstone and a new row.
    #[inline(never)]
    pub fn update(&mut self, table: TableId, rows: &[Row], edit: &Edit, revisions: Revisions) {
        // Values are set for many rows at a time, as each is a wait for memory.
        let mut unset = 0;
        for (place, &row) in rows.iter().enumerate() {
            if !self.population.presence(table).contains(row) {
                self.set_values(table, rows, unset..place, edit, revisions);
                unset = place + 1;
                continue;
            }
            self.population.note_changes(table, row.0..row.0 + 1);
            if let Some(tombstone) = self.tombstone_if_tracked(table, row, edit.indexes.iter().copied()) {
                self.set_values(table, rows, unset..place, edit, revisions);
                self.track_update(table, (row, place), edit, revisions, tombstone);
                self.set_values(table, rows, place..place + 1, edit, revisions);
                self.keep_to_budget(table);
                unset = place + 1;
            }
        }
        self.set_values(table, rows, unset..rows.len(), edit, revisions);
    }

    fn set_values(&mut self, table: TableId, rows: &[Row], places: Range<usize>, edit: &Edit, revisions: Revisions) {
        for (field, generator) in edit.fields.steps.iter().take_while(|_| !places.is_empty()) {
            self.column.resize(places.len(), 0);
            revisions.draw(generator, places.clone(), |place, value| self.column[place - places.start] = value);
            self.population.set_values(table, *field, &rows[places.clone()], &self.column);
        }
    }

    /// The random bits of the row's next tombstone, if any of `keyspaces` might track the one or the other.
    #[inline(always)]
    fn tombstone_if_tracked(
        &mut self,
        table: TableId,
        row: Row,
        mut keyspaces: impl Iterator<Item = KeyspaceId>,
    ) -> Option<u64> {
        let bits = self.filters[table].next_tombstone();
        (self.filters[table].tracks(row) || keyspaces.any(|id| self.keys(id).keeps_tombstone(bits))).then_some(bits)
    }

    #[inline(never)]
    fn track_update(
        &mut self,
        table: TableId,
        (row, place): (Row, usize),
        edit: &Edit,
        revisions: Revisions,
        tombstone: u64,
    ) {
        self.population.load(table, row, &edit.recipe, &mut self.old);
        self.new.clone_from(&self.old);
        edit.set_fields(revisions, place..place + 1, &mut self.new, 0);
        edit.set_hashes(&self.old, &mut self.new);
        for &index in &edit.indexes {
            let layout = &self.population.schema().keyspace(index).layout;
            let key = layout.pack(&self.new);
            if key != layout.pack(&self.old) && self.bury(index, row, tombstone) {
                self.key_sets[index.index()].add_row(key, row);
            }
        }
    }

    /// Turns the entry with the old values into a tombstone, and says whether its row is tracked.
    fn bury(&mut self, keyspace: KeyspaceId, row: Row, tombstone: u64) -> bool {
        let key = self.population.schema().keyspace(keyspace).layout.pack(&self.old);
        let keys = &mut self.key_sets[keyspace.index()];
        if keys.keeps_tombstone(tombstone) {
            keys.add_tombstone(key, tombstone);
        }
        let is_tracked = keys.tracks(row);
        if is_tracked {
            keys.remove_row(key, row);
        }
        is_tracked
    }

    /// Clears the tombstones in `range`, and returns how many they were.
    pub fn compact(&mut self, keyspace: KeyspaceId, range: KeyRange) -> u64 {
        self.key_sets[keyspace.index()].compact(range)
    }

    /// The rows, tombstones and changed values held in memory.
    pub fn stored_entries(&self) -> u64 {
        self.population.stored_entries() + self.key_sets.iter().map(KeySet::tracked_entries).sum::<u64>()
    }

    fn keep_to_budget(&mut self, table: TableId) {
        let key_sets = &mut self.key_sets[self.population.schema().tables[table].keyspaces.clone()];
        if key_sets.iter_mut().fold(false, |thinned, keys| keys.keep_to_budget(&self.population) | thinned) {
            self.refresh_filter(table);
        }
    }

    fn refresh_filter(&mut self, table: TableId) {
        let key_sets = &self.key_sets[self.population.schema().tables[table].keyspaces.clone()];
        let filter = &mut self.filters[table];
        filter.row_shifts = key_sets.iter().map(|keys| keys.row_shift).collect();
        filter.row_shifts.sort_unstable();
        filter.row_shifts.dedup();
    }
}
