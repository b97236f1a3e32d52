use foldhash::HashMap;

use crate::random::Permutation;
use crate::schema::{Combinations, FieldId, Row, Table};

/// Which row is which combination of choices, in a table whose key holds nothing else.
///
/// A *code* numbers a combination in mixed radix. Preloaded rows are computed from theirs, and
/// only those that appear during the run are stored.
#[derive(Debug, Clone)]
pub struct CombinationIndex {
    digits: Vec<Digit>,
    preloaded: u64,
    /// Spreads the preloaded rows over the combinations, if they are not all there.
    order: Permutation,
    added_rows: HashMap<u64, Row>,
    added_codes: Vec<u64>,
}

#[derive(Debug, Clone, Copy)]
struct Digit {
    field: FieldId,
    /// Among the field's own choices.
    natural: Radix,
    /// Among all its values, with those that inserts bind beyond its count.
    wide: Radix,
}

#[derive(Debug, Clone, Copy)]
struct Radix {
    base: u64,
    weight: u64,
}

impl Radix {
    fn digit_of(self, code: u64) -> u64 {
        // Most keys have one choice, and a division takes as long as the rest of a request.
        if self.weight == 1 && code < self.base { code } else { code / self.weight % self.base }
    }

    fn next(self, base: u64) -> Self {
        Self { base, weight: self.weight * self.base }
    }
}

impl CombinationIndex {
    pub fn new(table: &Table, combinations: &Combinations, preloaded: u64) -> Self {
        let one = Radix { base: 1, weight: 1 };
        let digits = combinations.fields.iter().rev().scan((one, one), |(natural, wide), &field| {
            *natural = natural.next(table.fields[field].choices.unwrap_or(1));
            *wide = wide.next(table.fields[field].max + 1);
            Some(Digit { field, natural: *natural, wide: *wide })
        });
        let shuffled = if preloaded < combinations.count { combinations.count } else { 0 };
        Self {
            digits: digits.collect(),
            preloaded,
            order: Permutation::new(table.seed.child("combinations"), shuffled),
            added_rows: HashMap::default(),
            added_codes: Vec::new(),
        }
    }

    /// Whether they have the value of `field` in all these rows.
    #[inline]
    pub fn know(&self, field: FieldId, rows: &[Row]) -> bool {
        self.digits.iter().any(|digit| digit.field == field)
            && rows.iter().all(|row| row.0 < self.preloaded + self.added())
    }

    /// Hands on the place and the value of each known row, if `field` is one of the choices.
    #[inline(always)]
    pub fn values(&self, field: FieldId, rows: &[Row], mut give: impl FnMut(usize, u64)) {
        let Some(&digit) = self.digits.iter().find(|digit| digit.field == field) else { return };
        for (place, &Row(row)) in rows.iter().enumerate() {
            match row.checked_sub(self.preloaded).map(|added| self.added_codes.get(added as usize)) {
                None => give(place, digit.natural.digit_of(self.order.forward(row))),
                Some(Some(&code)) => give(place, digit.wide.digit_of(code)),
                Some(None) => {}
            }
        }
    }

    /// The row with these choices. If there is none, they become the next row.
    #[inline(always)]
    pub fn row_of(&mut self, values: &[u64]) -> Row {
        if self.digits.iter().all(|digit| values[digit.field] < digit.natural.base) {
            let row =
                self.order.backward(self.digits.iter().map(|digit| values[digit.field] * digit.natural.weight).sum());
            if row < self.preloaded {
                return Row(row);
            }
        }
        self.added_row_of(values)
    }

    #[inline(never)]
    fn added_row_of(&mut self, values: &[u64]) -> Row {
        let code = self.digits.iter().map(|digit| values[digit.field] * digit.wide.weight).sum();
        *self.added_rows.entry(code).or_insert_with(|| {
            self.added_codes.push(code);
            Row(self.preloaded + self.added_codes.len() as u64 - 1)
        })
    }

    pub fn added(&self) -> u64 {
        self.added_codes.len() as u64
    }
}
