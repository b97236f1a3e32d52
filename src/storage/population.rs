use std::ops::Range;

use super::changed_rows::ChangedRows;
use super::identities::Identities;
use super::presence::Presence;
use super::recent_keys::RecentKeys;
use super::sparse_array::SparseArray;
use crate::random::below;
use crate::schema::{FieldId, Moment, Recipe, Row, Schema, TableId};
use crate::units::{Key, KeyspaceId};

/// Among more preloaded rows than this, an insert overwrites only the newest.
const MOST_PRELOADED_KEYS: usize = 1 << 22;

/// Every table's rows and their values. A row's values are computed from its number and birth,
/// unless something has changed them.
#[derive(Debug, Clone)]
pub struct Population<'s> {
    schema: &'s Schema,
    /// By the family's first table.
    families: Vec<Identities>,
    tables: Vec<TableRows>,
}

#[derive(Debug, Clone)]
struct TableRows {
    family: TableId,
    presence: Presence,
    recent_keys: Option<RecentKeys>,
    /// By field and row, one more than the value that an update or a trace has set.
    overlay: Vec<SparseArray>,
    /// By field, whether any value differs from what its row would draw.
    may_be_given: Vec<bool>,
    /// Kept only if the table has [revised](crate::schema::Table::revised) fields.
    changes: ChangedRows,
}

impl<'s> Population<'s> {
    pub fn new(schema: &'s Schema) -> Self {
        let families = schema.tables.iter().enumerate().map(|(id, table)| {
            let members = || schema.tables.iter().filter(move |member| member.family == id);
            let dated = members().flat_map(|member| &member.fields).any(|field| field.generator.clock().is_some());
            Identities::new(table, members().map(|member| member.rows).max().unwrap_or(0), dated)
        });
        let tables = schema.tables.iter().map(|table| {
            let first = &schema.tables[table.family];
            let is_choice = |field| first.combinations.as_ref().is_some_and(|keys| keys.fields.contains(&field));
            let is_pinned = |field| first.pins.iter().flatten().any(|&(pinned, _)| pinned == field);
            TableRows {
                family: table.family,
                presence: Presence::new(table.rows),
                recent_keys: None,
                changes: ChangedRows::default(),
                overlay: vec![SparseArray::default(); table.fields.len()],
                may_be_given: (0..table.fields.len()).map(|field| is_choice(field) || is_pinned(field)).collect(),
            }
        });
        Self { schema, families: families.collect(), tables: tables.collect() }
    }

    pub fn schema(&self) -> &'s Schema {
        self.schema
    }

    #[inline(always)]
    pub fn presence(&self, table: TableId) -> &Presence {
        &self.tables[table].presence
    }

    #[inline(always)]
    pub(super) fn presence_mut(&mut self, table: TableId) -> &mut Presence {
        &mut self.tables[table].presence
    }

    pub fn changes(&self, table: TableId) -> &ChangedRows {
        &self.tables[table].changes
    }

    #[inline(always)]
    pub(super) fn note_changes(&mut self, table: TableId, rows: Range<u64>) {
        if !self.schema.tables[table].revised.is_empty() {
            rows.for_each(|row| self.tables[table].changes.note(Row(row)));
        }
    }

    /// How many rows the table's family has ever known.
    #[inline(always)]
    pub fn known_rows(&self, table: TableId) -> u64 {
        self.families[self.tables[table].family].count
    }

    /// Rows that no table holds yet, one for each of `births`. `pins` is their insert's place among the family's pins.
    #[inline(always)]
    pub fn new_rows(
        &mut self,
        table: TableId,
        births: impl ExactSizeIterator<Item = Moment>,
        pins: Option<usize>,
    ) -> Range<u64> {
        let family = &mut self.families[self.tables[table].family];
        let rows = family.add(births);
        if let Some(pins) = pins {
            rows.clone().for_each(|row| family.pin(Row(row), pins));
        }
        rows
    }

    /// The row that a new `row` overwrites, as it has the same key, or else that row itself.
    pub fn row_with_same_key(&mut self, table: TableId, row: Row, now: Moment, values: &mut [u64]) -> Row {
        let described = &self.schema.tables[table];
        let (Some(lifetime), keyspace) = (described.key_lifetime, described.own_keyspace()) else { return row };
        let mut recent = self.tables[table].recent_keys.take().unwrap_or_else(|| {
            let mut recent = RecentKeys::new(lifetime);
            let births = &self.families[described.family].births;
            let is_recent = |&row: &Row| births.of(row).later(Moment::from(lifetime).0) >= Moment(0);
            for row in (0..described.rows).rev().take(MOST_PRELOADED_KEYS).map(Row).take_while(is_recent) {
                recent.claim(self.key(keyspace, row, values), row, Moment(0));
            }
            recent
        });
        let owner = recent.claim(self.key(keyspace, row, values), row, now);
        self.tables[table].recent_keys = Some(recent);
        owner
    }

    /// The row whose key is the choices in `values`, live or not.
    #[inline(always)]
    pub fn row_with_choices(&mut self, table: TableId, now: Moment, values: &[u64]) -> Row {
        let family = &mut self.families[self.tables[table].family];
        match family.combinations.as_mut().map(|keys| keys.row_of(values)) {
            Some(row) if row.0 < family.count => row,
            _ => Row(family.add(std::iter::once(now)).start),
        }
    }

    /// A row that does not exist and never will.
    pub fn missing_row(&self, table: TableId, bits: u64) -> Row {
        const FAR: u64 = 1 << 36;
        Row(self.known_rows(table) + FAR + below(bits, FAR))
    }

    #[inline(always)]
    pub fn set_values(&mut self, table: TableId, field: FieldId, rows: &[Row], values: &[u64]) {
        let stored = &mut self.tables[table];
        stored.overlay[field].set_each(rows.iter().zip(values).map(|(row, value)| (row.0, value + 1)));
        stored.may_be_given[field] = true;
    }

    /// Asks for the memory of values that may have been set.
    #[inline(never)]
    pub fn prefetch_values(&self, fields: &[(TableId, FieldId)], rows: &[Row]) {
        for &(table, field) in fields {
            rows.iter().for_each(|row| self.tables[table].overlay[field].prefetch(row.0));
        }
    }

    /// Computes the recipe's fields of `row` into `values`.
    #[inline(always)]
    pub fn load(&self, table: TableId, row: Row, recipe: &Recipe, values: &mut [u64]) {
        self.load_each(table, &[row], recipe, values, values.len().max(1));
    }

    /// The same for several rows, each of which has `stride` of the `values`.
    #[inline(always)]
    pub fn load_each(&self, table: TableId, rows: &[Row], recipe: &Recipe, values: &mut [u64], stride: usize) {
        let stored = &self.tables[table];
        let family = &self.families[stored.family];
        for &(field, ref generator) in &recipe.steps {
            let may_be_given = stored.may_be_given[field];
            if !(may_be_given && family.combinations.as_ref().is_some_and(|keys| keys.know(field, rows))) {
                generator.fill(field, rows, |row| family.births.of(row), values, stride);
            }
            if may_be_given {
                self.load_given(stored, field, rows, &mut values[field..], stride);
            }
        }
    }

    /// Overwrites the values that some rows would have drawn with those that they were given.
    #[inline(never)]
    fn load_given(&self, stored: &TableRows, field: FieldId, rows: &[Row], values: &mut [u64], stride: usize) {
        let give = |place: usize, value: u64| values[place * stride] = value;
        self.families[stored.family].given_values(&self.schema.tables[stored.family], field, rows, give);
        let overlay = &stored.overlay[field];
        if overlay.stored_entries() > 0 {
            rows.iter().for_each(|row| overlay.prefetch(row.0));
            for (row, value) in rows.iter().zip(values.iter_mut().step_by(stride)) {
                let set = overlay.get(row.0);
                *value = std::hint::select_unpredictable(set == 0, *value, set.wrapping_sub(1));
            }
        }
    }

    /// The row's key in `keyspace`. It overwrites `values`.
    #[inline(always)]
    pub fn key(&self, keyspace: KeyspaceId, row: Row, values: &mut [u64]) -> Key {
        let keyspace = self.schema.keyspace(keyspace);
        self.load(keyspace.table, row, &keyspace.recipe, values);
        keyspace.layout.pack(values)
    }

    /// Hands on the keys of `rows` in `keyspace`, which are computed a few hundred at a time.
    pub fn keys_of(&self, keyspace: KeyspaceId, mut rows: impl Iterator<Item = Row>, mut take: impl FnMut(Key, Row)) {
        const AT_ONCE: usize = 256;
        let keyspace = self.schema.keyspace(keyspace);
        let stride = keyspace.recipe.room();
        let (mut batch, mut values, mut keys) = (Vec::new(), Vec::new(), [Key::MIN; AT_ONCE]);
        loop {
            batch.clear();
            batch.extend(rows.by_ref().take(AT_ONCE));
            if batch.is_empty() {
                return;
            }
            values.resize(batch.len() * stride, 0);
            self.load_each(keyspace.table, &batch, &keyspace.recipe, &mut values, stride);
            keyspace.layout.pack_each(&values, stride, &mut keys[..batch.len()]);
            keys.iter().zip(&batch).for_each(|(&key, &row)| take(key, row));
        }
    }

    /// The keys of about `count` rows, spread evenly over the first `rows`, live or not.
    ///
    /// Each is drawn from its own run of rows. A fixed stride would not do: every 1,024th
    /// bit-reversed id falls in a thousandth of the keyspace.
    pub fn sample_keys(&self, keyspace: KeyspaceId, rows: u64, count: u64) -> Vec<Key> {
        let seed = self.schema.tables[self.schema.keyspace(keyspace).table].seed.child("sample");
        let count = count.min(rows);
        let sampled = (0..count).scan(0, |start, run| {
            let end = (run + 1) * (rows / count) + (run + 1) * (rows % count) / count;
            let start = std::mem::replace(start, end);
            Some(Row(start + below(seed.hash(run), end - start)))
        });
        let mut keys = Vec::with_capacity(count as usize);
        self.keys_of(keyspace, sampled, |key, _| keys.push(key));
        keys
    }

    /// The hash-table entries held for rows that cannot be computed.
    pub fn stored_entries(&self) -> u64 {
        let overlays = self.tables.iter().flat_map(|rows| &rows.overlay).map(SparseArray::stored_entries);
        let bitmaps = self.tables.iter().map(|rows| rows.presence.stored_entries());
        let keys = self.families.iter().filter_map(|family| Some(family.combinations.as_ref()?.added()));
        let recent = self.tables.iter().filter_map(|rows| rows.recent_keys.as_ref().map(RecentKeys::held));
        overlays.chain(bitmaps).chain(keys).chain(recent).sum()
    }
}
