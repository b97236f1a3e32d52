use foldhash::HashMap;

use super::candidates::{Candidates, List};
use super::matcher::list_name;
use crate::schema::{Bound, FieldId, Moment, Recipe, Row, TableId};
use crate::storage::{CountedSet, Entry, Population, is_tracked, tracked_among};
use crate::units::Key;

/// In a larger table, it follows a sample of at most this many rows.
const MOST_ROWS: u64 = 1 << 22;

/// Finds the live rows that satisfy a `where` on fields that updates change. Unlike a
/// [`Matcher`](super::matcher::Matcher), it must hear of every change, and files each row anew.
#[derive(Debug)]
pub(super) struct Tracker<'p> {
    table: TableId,
    bounds: &'p [(FieldId, Bound)],
    /// The bounds that move with the time. Rows are kept in the order of the first, and tried against the others.
    moving: Vec<&'p (FieldId, Bound)>,
    recipe: Recipe,
    values: Vec<u64>,
    /// The rows within the other bounds, by the name of their list and then by their value of the first that moves.
    rows: CountedSet,
    keys: HashMap<Row, Key>,
    /// One row is followed in each run of `2^shift`.
    shift: u32,
    rows_seen: u64,
    changes_seen: u64,
}

fn key_of(list: u64, value: u64) -> Key {
    Key((u128::from(list) << 64) | u128::from(value))
}

impl<'p> Tracker<'p> {
    /// None if no update changes what the bounds look at.
    pub fn new(table: TableId, bounds: &'p [(FieldId, Bound)], population: &Population) -> Option<Self> {
        let described = &population.schema().tables[table];
        let recipe = Bound::recipe(bounds, &described.fields);
        described.revises(&recipe).then(|| Self {
            table,
            bounds,
            moving: bounds.iter().filter(|(_, bound)| bound.moves()).collect(),
            recipe,
            values: population.schema().blank_values(),
            rows: CountedSet::default(),
            keys: HashMap::default(),
            shift: 0,
            rows_seen: 0,
            changes_seen: 0,
        })
    }

    pub fn candidates<'a>(
        &'a mut self,
        population: &'a Population,
        now: Moment,
        lane: u64,
        trace_row: usize,
    ) -> Candidates<'a> {
        self.catch_up(population, now);
        let fields = &population.schema().tables[self.table].fields;
        let list = list_name(self.bounds, |field, bound| bound.value(&fields[field], now, lane, trace_row, 0));
        let (min, max) =
            self.moving.first().and_then(|(field, bound)| bound.ends(&fields[*field], now)).unwrap_or((0, 0));
        let ranks = self.rows.seek(key_of(list, min)).ranks_up_to(key_of(list, max));
        let (presence, places) = (population.presence(self.table), ranks.start as u64..ranks.end as u64);
        Candidates {
            presence,
            list: Some(List::Tracked(self, population, now)),
            origin: places.start,
            places,
            is_solid: false,
        }
    }

    /// The row at `place` among the candidates, if it is within all the bounds that move.
    #[inline(never)]
    pub fn row_at(&self, place: u64, population: &Population, now: Moment) -> Option<Row> {
        let row = Row(self.rows.get(place as usize)?.tag);
        if self.moving.len() < 2 {
            return Some(row);
        }
        let (fields, mut values) = (&population.schema().tables[self.table].fields, population.schema().blank_values());
        population.load(self.table, row, &self.recipe, &mut values);
        self.moving[1..].iter().all(|(field, bound)| bound.allows(values[*field], &fields[*field], now)).then_some(row)
    }

    fn catch_up(&mut self, population: &Population, now: Moment) {
        let (known, log) = (population.known_rows(self.table), population.changes(self.table));
        let shift = known.div_ceil(MOST_ROWS).next_power_of_two().ilog2();
        match log.since(self.changes_seen).filter(|_| shift == self.shift) {
            Some(changed) => changed.iter().for_each(|&row| self.file(row, population, now)),
            None => {
                (self.rows, self.keys, self.shift, self.rows_seen) = (Default::default(), Default::default(), shift, 0)
            }
        }
        let seed = population.schema().tables[self.table].seed;
        for row in tracked_among(seed, shift, self.rows_seen..known) {
            self.file(row, population, now);
        }
        (self.rows_seen, self.changes_seen) = (known, log.len());
    }

    fn file(&mut self, row: Row, population: &Population, now: Moment) {
        let table = &population.schema().tables[self.table];
        if let Some(key) = self.keys.remove(&row) {
            self.rows.remove(Entry::new(key, row.0));
        }
        if !is_tracked(table.seed, self.shift, row) || !population.presence(self.table).contains(row) {
            return;
        }
        population.load(self.table, row, &self.recipe, &mut self.values);
        let mut fixed = self.bounds.iter().filter(|(_, bound)| !bound.moves());
        if fixed.all(|(field, bound)| bound.allows(self.values[*field], &table.fields[*field], now)) {
            let list = list_name(self.bounds, |field, _| Some(self.values[field]));
            let key = key_of(list, self.moving.first().map_or(0, |(field, _)| self.values[*field]));
            self.rows.insert(Entry::new(key, row.0));
            self.keys.insert(row, key);
        }
    }
}
