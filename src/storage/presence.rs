use std::ops::Range;

use super::sparse_array::SparseArray;
use crate::schema::Row;

/// An insert this far past the dense rows is kept as an exception, and does not fill in the gap.
const MAX_GAP: u64 = 1 << 22;

/// Which of a table's rows are live: all below some number, but for a sparse bitmap of exceptions.
#[derive(Debug, Clone)]
pub struct Presence {
    dense: u64,
    /// By word. A set bit is an absent row below `dense`, or a live one from there on.
    exceptions: SparseArray,
    /// No row outside this is live.
    span: Range<u64>,
    count: u64,
}

impl Presence {
    pub(super) fn new(rows: u64) -> Self {
        Self { dense: rows, exceptions: SparseArray::default(), span: 0..rows, count: rows }
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    /// From the oldest live row to just after the newest.
    #[inline(always)]
    pub fn span(&self) -> Range<u64> {
        self.span.clone()
    }

    /// Whether every row in the span is live.
    #[inline(always)]
    pub fn is_solid(&self) -> bool {
        self.span.end - self.span.start == self.count
    }

    #[inline(always)]
    pub fn contains(&self, Row(row): Row) -> bool {
        self.span.contains(&row) && (self.is_solid() || self.is_exception(row) != (row < self.dense))
    }

    #[inline(always)]
    fn is_exception(&self, row: u64) -> bool {
        self.exceptions.get(row / 64) >> (row % 64) & 1 == 1
    }

    /// Asks for the memory that tells whether the row is live.
    #[inline(always)]
    pub fn prefetch(&self, Row(row): Row) {
        self.exceptions.prefetch(row / 64);
    }

    /// Notes for each row whether it is live, and says whether all are.
    #[inline(always)]
    pub fn contains_each(&self, rows: &[Row], live: &mut [bool]) -> bool {
        // The distance to either end of the span is negative for a row outside it, and signs add up without branches.
        let (first, last) = (self.span.start, self.span.end.wrapping_sub(1));
        let distances = rows.iter().map(|row| row.0.wrapping_sub(first) | last.wrapping_sub(row.0));
        if self.is_solid() && distances.fold(0, |signs, distance| signs | distance) as i64 >= 0 {
            live.fill(true);
            return true;
        }
        rows.iter().zip(&mut *live).for_each(|(&row, live)| *live = self.contains(row));
        !live.contains(&false)
    }

    /// The part of the span in which rows lie close enough together to be looked for one by one.
    pub(super) fn dense_span(&self) -> Range<u64> {
        self.within_span(0..self.dense)
    }

    /// The live rows beyond that, in no order.
    pub(super) fn strays(&self) -> impl Iterator<Item = Row> {
        self.exceptions.words_from(self.dense / 64).flat_map(|(word, bits)| {
            let nonzero = |bits: u64| (bits != 0).then_some(bits);
            let live = nonzero(bits & !mask(word, &(0..self.dense)));
            std::iter::successors(live, move |bits| nonzero(bits & (bits - 1)))
                .map(move |bits| Row(word * 64 + u64::from(bits.trailing_zeros())))
        })
    }

    pub(super) fn stored_entries(&self) -> u64 {
        self.exceptions.stored_entries()
    }

    /// Adds the first of `rows` as far as each is the next after the newest, and returns those and the others.
    #[inline(always)]
    pub(super) fn append<'r>(&mut self, rows: &'r [Row]) -> (Range<u64>, &'r [Row]) {
        let next = self.span.end;
        let in_turn = rows.iter().zip(next..).take_while(|&(row, next)| row.0 == next);
        let added = if next == self.dense { in_turn.count() as u64 } else { 0 };
        self.dense += added;
        self.span.end += added;
        self.count += added;
        (next..next + added, &rows[added as usize..])
    }

    /// Whether the row was absent.
    pub(super) fn insert(&mut self, row: Row) -> bool {
        if self.contains(row) {
            return false;
        }
        if self.span.end <= self.dense && (self.dense..self.dense + MAX_GAP).contains(&row.0) {
            self.toggle(self.dense..row.0);
            self.dense = row.0 + 1;
        } else {
            self.toggle_one(row);
        }
        let span = if self.count == 0 { row.0..row.0 } else { self.span() };
        self.span = span.start.min(row.0)..span.end.max(row.0 + 1);
        self.count += 1;
        true
    }

    /// Whether the row was live.
    pub(super) fn remove(&mut self, row: Row) -> bool {
        if !self.contains(row) {
            return false;
        }
        self.toggle_one(row);
        self.count -= 1;
        if row.0 == self.span.start {
            self.span.start = self.first_in(row.0 + 1..self.span.end).map_or(self.span.end, |first| first.0);
        } else if row.0 + 1 == self.span.end {
            self.span.end = self.last_in(self.span.start..row.0).map_or(self.span.start, |last| last.0 + 1);
        }
        true
    }

    /// The oldest live row among `rows`.
    #[inline]
    pub fn first_in(&self, rows: Range<u64>) -> Option<Row> {
        rows.clone().next().map(Row).filter(|&first| self.contains(first)).or_else(|| self.search_in(rows))
    }

    #[inline(never)]
    fn search_in(&self, rows: Range<u64>) -> Option<Row> {
        words(self.within_span(rows)).find_map(|(word, mask)| {
            let live = self.word(word) & mask;
            (live != 0).then(|| Row(word * 64 + u64::from(live.trailing_zeros())))
        })
    }

    /// The newest live row among `rows`.
    pub fn last_in(&self, rows: Range<u64>) -> Option<Row> {
        words(self.within_span(rows)).rev().find_map(|(word, mask)| {
            (self.word(word) & mask).checked_ilog2().map(|bit| Row(word * 64 + u64::from(bit)))
        })
    }

    fn within_span(&self, rows: Range<u64>) -> Range<u64> {
        rows.start.max(self.span.start)..rows.end.min(self.span.end)
    }

    fn word(&self, word: u64) -> u64 {
        mask(word, &(0..self.dense)) ^ self.exceptions.get(word)
    }

    fn toggle_one(&mut self, Row(row): Row) {
        self.exceptions.change(row / 64, |bits| bits ^ (1 << (row % 64)));
    }

    fn toggle(&mut self, rows: Range<u64>) {
        for (word, mask) in words(rows) {
            self.exceptions.change(word, |bits| bits ^ mask);
        }
    }
}

/// The words that hold `rows`, each with the bits that do.
fn words(rows: Range<u64>) -> impl DoubleEndedIterator<Item = (u64, u64)> {
    let end = if rows.is_empty() { 0 } else { rows.end.div_ceil(64) };
    (rows.start / 64..end).map(move |word| (word, mask(word, &rows)))
}

fn mask(word: u64, rows: &Range<u64>) -> u64 {
    let from = |row: u64| u64::MAX.unbounded_shl(row.saturating_sub(word * 64).min(64) as u32);
    from(rows.start) & !from(rows.end)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::random::{Seed, below};

    #[test]
    fn agrees_with_a_plain_set() {
        for (preloaded, stride) in [(0, 1), (100, 1), (3, 1), (100, MAX_GAP / 50)] {
            let mut presence = Presence::new(preloaded);
            let mut model: BTreeSet<u64> = (0..preloaded).collect();
            for turn in 0..1500 {
                let bits = Seed::new(preloaded).hash(turn);
                let row = below(bits, 10 + turn / 8) * stride;
                if bits.is_multiple_of(2) {
                    assert_eq!(presence.insert(Row(row)), model.insert(row));
                } else {
                    assert_eq!(presence.remove(Row(row)), model.remove(&row));
                }
                assert_eq!(presence.count(), model.len() as u64);
                let near = row.saturating_sub(70)..row + 70;
                assert_eq!(presence.first_in(near.clone()).map(|row| row.0), model.range(near.clone()).next().copied());
                assert_eq!(presence.last_in(near.clone()).map(|row| row.0), model.range(near).next_back().copied());
            }
            assert!(model.iter().all(|&row| presence.contains(Row(row))));
            let strays: BTreeSet<u64> = presence.strays().map(|row| row.0).collect();
            assert!(strays.iter().eq(model.range(presence.dense..)));
        }
    }
}
