use std::ops::Range;

use super::births::Births;
use super::combinations::CombinationIndex;
use crate::schema::{FieldId, Moment, Row, Table};

/// The rows that a table and those `like` it have ever known, live or not.
#[derive(Debug, Clone)]
pub struct Identities {
    preloaded: u64,
    pub count: u64,
    /// Births are logged only if some field tells the time.
    dated: bool,
    pub births: Births,
    pub combinations: Option<CombinationIndex>,
    /// For each of the table's pins, a bitmap of the inserted rows that have them.
    pinned: Vec<Vec<u64>>,
}

impl Identities {
    pub fn new(table: &Table, preloaded: u64, dated: bool) -> Self {
        Self {
            preloaded,
            count: preloaded,
            dated,
            births: Births::new(preloaded, table.history),
            combinations: table.combinations.as_ref().map(|keys| CombinationIndex::new(table, keys, preloaded)),
            pinned: vec![Vec::new(); table.pins.len()],
        }
    }

    #[inline(always)]
    pub fn add(&mut self, births: impl ExactSizeIterator<Item = Moment>) -> Range<u64> {
        let first = self.count;
        self.count += births.len() as u64;
        if self.dated {
            (first..).zip(births).for_each(|(row, now)| self.births.note(Row(row), now));
        }
        first..self.count
    }

    pub fn pin(&mut self, row: Row, pins: usize) {
        let (bitmap, inserted) = (&mut self.pinned[pins], (row.0 - self.preloaded) as usize);
        bitmap.resize(inserted / 64 + 1, 0);
        bitmap[inserted / 64] |= 1 << (inserted % 64);
    }

    /// Hands on the place and the value of each row that has another than it would have drawn.
    #[inline(always)]
    pub fn given_values(&self, table: &Table, field: FieldId, rows: &[Row], mut give: impl FnMut(usize, u64)) {
        for (place, &row) in rows.iter().enumerate().take_while(|_| !self.pinned.is_empty()) {
            self.pinned_value(table, field, row).inspect(|&value| give(place, value));
        }
        if let Some(keys) = &self.combinations {
            keys.values(field, rows, give);
        }
    }

    fn pinned_value(&self, table: &Table, field: FieldId, row: Row) -> Option<u64> {
        let inserted = row.0.checked_sub(self.preloaded)? as usize;
        let has_row =
            |bitmap: &Vec<u64>| bitmap.get(inserted / 64).is_some_and(|word| word >> (inserted % 64) & 1 == 1);
        let (_, bound) =
            table.pins[self.pinned.iter().position(has_row)?].iter().find(|(pinned, _)| *pinned == field)?;
        // The rows of one request are consecutive, so their numbers take each value of an `each` once.
        bound.value(&table.fields[field], self.births.of(row), row.0, 0, table.seed.nth(field as u64).hash(row.0))
    }
}
