//! Reads and writes of rows by key. An index is just another keyspace, so a row becomes a part in each.
//!
//! Rows are routed a field and a keyspace at a time, so that what must be decided is decided once
//! for all the rows of a batch or a burst.

use std::ops::Range;

use super::call::RowCounts;
use super::column::{Column, offer_of_row};
use super::new_values::find_new_values;
use super::world::World;
use crate::cluster::{Part, PartKind};
use crate::schema::Row;
use crate::storage::{Revisions, Storage};
use crate::units::{Key, TabletId, Time};
use crate::workload::{Point, PointOp};

/// The parts of some calls of one step, each call with the same number of rows.
#[derive(Debug, Default)]
pub struct Routing {
    /// Row by row: the table's part, and then those of its indexes. It may be longer than is used.
    pub parts: Vec<Part>,
    has_row: Vec<bool>,
    /// Whether every row exists and has all its parts.
    is_complete: bool,
}

/// Room for whichever calls are being routed. All share it, so that it stays in the cache.
#[derive(Debug, Default)]
pub struct Scratch {
    values: Vec<u64>,
    new_values: Vec<u64>,
    keys: Vec<Key>,
    tablets: Vec<TabletId>,
    new_keys: Vec<Key>,
}

/// Some calls to route.
#[derive(Clone, Copy)]
pub struct Calls<'a> {
    pub rows: &'a [Row],
    pub rows_each: usize,
    /// No call is sent earlier.
    pub now: Time,
    pub is_retry: bool,
    /// Used only by an update.
    pub revisions: Revisions<'a>,
}

/// Routes a call that has no other part, and so needs none of the room of a [`Routing`].
#[inline(always)]
pub fn route_lone_row(
    point: &Point,
    row: Row,
    (now, is_retry): (Time, bool),
    values: &mut [u64],
    world: &mut World,
) -> (Part, RowCounts) {
    let population = &world.storage.population;
    let has_row = matches!(point.op, PointOp::Insert) || population.presence(point.table).contains(row);
    population.load(point.table, row, &point.recipe, values);
    let offer = offer_of_row(point.layout.pack(values), point.cost, has_row);
    world.visits += 1;
    let part = world.cluster.router(point.keyspace, now, is_retry).offer_alone(offer);
    (part, RowCounts { rows: has_row.into(), missing: (!has_row).into(), ..RowCounts::default() })
}

impl Routing {
    #[inline(always)]
    pub fn route(&mut self, point: &Point, calls: Calls, world: &mut World) {
        let (rows, parts_per_row) = (calls.rows, point.parts_per_row());
        grow(&mut self.parts, rows.len() * parts_per_row);
        grow(&mut self.has_row, rows.len());
        grow(&mut world.scratch.values, rows.len() * point.values_per_row);
        grow(&mut world.scratch.keys, rows.len());
        grow(&mut world.scratch.tablets, rows.len());
        let first_visit = world.reserve_visits(rows.len());
        let population = &world.storage.population;
        let has_row = &mut self.has_row[..rows.len()];
        self.is_complete = match point.op {
            PointOp::Insert => {
                has_row.fill(true);
                true
            }
            _ => population.presence(point.table).contains_each(rows, has_row),
        };
        population.load_each(point.table, rows, &point.recipe, &mut world.scratch.values, point.values_per_row);
        point.layout.pack_each(&world.scratch.values, point.values_per_row, &mut world.scratch.keys[..rows.len()]);
        let own = Column { keyspace: point.keyspace, place: 0, parts_per_row, cost: point.cost, first_visit };
        self.route_column(own, calls, world);
        if parts_per_row > 1 {
            self.route_indexes(point, Column { cost: point.index_cost, ..own }, calls, world);
        }
    }

    #[inline(always)]
    fn route_indexes(&mut self, point: &Point, column: Column, calls: Calls, world: &mut World) {
        let (count, stride) = (calls.rows.len(), point.values_per_row);
        if let PointOp::Update(edit) = &point.op {
            grow(&mut world.scratch.new_keys, count);
            let Scratch { values, new_values, .. } = &mut world.scratch;
            find_new_values(edit, calls.rows, calls.revisions, values, new_values, stride);
        }
        for (index, &keyspace) in point.indexes.iter().enumerate() {
            let column = Column { keyspace, place: 1 + index * point.parts_per_index(), ..column };
            let layout = &world.storage.population.schema().keyspace(keyspace).layout;
            layout.pack_each(&world.scratch.values, stride, &mut world.scratch.keys[..count]);
            if point.parts_per_index() == 2 {
                layout.pack_each(&world.scratch.new_values, stride, &mut world.scratch.new_keys[..count]);
                self.route_changes(column, calls, world);
            } else {
                self.route_column(column, calls, world);
            }
        }
        if !point.awaits_indexes {
            let index_parts =
                self.parts.chunks_exact_mut(column.parts_per_row).take(count).flat_map(|parts| &mut parts[1..]);
            index_parts.filter(|part| part.kind != PartKind::Skipped).for_each(|part| part.kind = PartKind::Async);
        }
    }

    /// Routes one part for each row. A row that does not exist has none in an index.
    #[inline(always)]
    fn route_column(&mut self, column: Column, calls: Calls, world: &mut World) {
        let count = calls.rows.len();
        let (keys, has_row, parts) =
            (&world.scratch.keys[..count], &self.has_row[..count], &mut self.parts[column.place..]);
        world.cluster.locate_each(column.keyspace, keys, &mut world.scratch.tablets[..count]);
        let keys = keys.iter().copied().zip(world.scratch.tablets.iter().copied());
        // The same code twice, of which the compiler makes much less for the usual case.
        if calls.rows_each == 1 && !calls.is_retry && self.is_complete {
            let router = world.cluster.router(column.keyspace, calls.now, false);
            column.route(router, keys, |_| true, 1, parts);
        } else {
            let router = world.cluster.router(column.keyspace, calls.now, calls.is_retry);
            column.route(router, keys, |row| has_row[row], calls.rows_each, parts);
        }
    }

    /// Routes the old and the new entry of each row whose entry changes.
    #[inline(always)]
    fn route_changes(&mut self, column: Column, calls: Calls, world: &mut World) {
        let count = calls.rows.len();
        let (old, new, has_row) =
            (&world.scratch.keys[..count], &world.scratch.new_keys[..count], &self.has_row[..count]);
        grow(&mut world.scratch.tablets, 2 * count);
        let (old_tablets, new_tablets) = world.scratch.tablets[..2 * count].split_at_mut(count);
        world.cluster.locate_each(column.keyspace, old, old_tablets);
        world.cluster.locate_each(column.keyspace, new, new_tablets);
        let (old, new) = ((old, &*old_tablets), (new, &*new_tablets));
        // The same code twice, as above.
        self.is_complete &= if calls.rows_each == 1 && !calls.is_retry {
            let router = world.cluster.router(column.keyspace, calls.now, false);
            column.route_changes(router, [old, new], has_row, 1, &mut self.parts[column.place..])
        } else {
            let router = world.cluster.router(column.keyspace, calls.now, calls.is_retry);
            column.route_changes(router, [old, new], has_row, calls.rows_each, &mut self.parts[column.place..])
        };
    }

    /// What the calls with these rows touch.
    #[inline(always)]
    pub fn counts(&self, point: &Point, rows: Range<usize>) -> RowCounts {
        let (asked, parts_per_row) = (rows.len() as u64, point.parts_per_row());
        let (mut found, mut parts) = (asked, asked * parts_per_row as u64);
        if !self.is_complete {
            let used = self.parts[rows.start * parts_per_row..rows.end * parts_per_row].iter();
            parts = used.filter(|part| part.kind != PartKind::Skipped).count() as u64;
            found = self.has_row[rows].iter().filter(|&&has_row| has_row).count() as u64;
        }
        RowCounts { rows: found, missing: asked - found, index_rows: parts - asked, ..RowCounts::default() }
    }
}

#[inline(always)]
fn grow<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) {
    if buffer.len() < len {
        buffer.resize(len, T::default());
    }
}

/// Applies successful calls to their rows.
#[inline(always)]
pub fn write_rows(point: &Point, rows: &[Row], revisions: Revisions, storage: &mut Storage) {
    match &point.op {
        PointOp::Read => {}
        PointOp::Insert => storage.insert(point.table, rows),
        PointOp::Delete => rows.iter().for_each(|&row| storage.delete(point.table, row)),
        PointOp::Update(_) => {
            point.edit().into_iter().for_each(|edit| storage.update(point.table, rows, edit, revisions))
        }
    }
}
