//! Collects a column of times, and puts rows in their order.

use super::sheet::Fault;
use crate::units::Time;

/// The times of the rows so far, in the order of the file.
pub(super) struct Timeline {
    /// Half of `Time`'s range before the first row, so that earlier rows fit too.
    origin: i128,
    times: Vec<Time>,
    max_rows: usize,
}

impl Timeline {
    /// For at most `max_rows` rows, of which the first is at `first`.
    pub(super) fn new(first: i128, max_rows: usize) -> Self {
        Self { origin: first.saturating_add(i64::MIN.into()), times: Vec::new(), max_rows }
    }

    #[inline]
    pub(super) fn push(&mut self, nanoseconds: i128) -> Result<(), Fault> {
        if self.times.len() == self.max_rows {
            return Err(Fault::new("file", format!("is past the limit of {} million rows", self.max_rows / 1_000_000)));
        }
        let time = u64::try_from(nanoseconds.saturating_sub(self.origin))
            .map_err(|_| Fault::new("time_unit", "is centuries away from the first row"))?;
        self.times.push(Time(time));
        Ok(())
    }

    /// The earliest time as it was pushed, all times in order and counted from it, and that order.
    pub(super) fn finish(self) -> (i128, Vec<Time>, RowOrder) {
        let mut times = self.times;
        let order = RowOrder::sort(&mut times);
        let earliest = times.first().copied().unwrap_or_default();
        for time in &mut times {
            *time = *time - earliest;
        }
        (self.origin + i128::from(earliest.0), times, order)
    }
}

/// How the rows of the file are put in order of time.
pub(super) struct RowOrder {
    is_reversed: bool,
    /// The rows in order, unless they are so already, once reversed.
    rows: Option<Vec<u32>>,
}

impl RowOrder {
    /// Rows that share a time keep the order of the file, or its reverse if the file is newest first.
    fn sort(times: &mut [Time]) -> Self {
        let balance = || times.windows(2).map(|pair| pair[1].cmp(&pair[0]) as i64).sum::<i64>();
        let is_reversed = times.last() < times.first() && balance() < 0;
        if is_reversed {
            times.reverse();
        }
        if times.is_sorted() {
            return Self { is_reversed, rows: None };
        }
        let mut rows: Vec<_> = (0..times.len() as u32).collect();
        if !sort_if_nearly_sorted(times, &mut rows) {
            let mut timed: Vec<_> = times.iter().zip(&rows).map(|(time, &row)| (time.0, row)).collect();
            timed.sort_unstable_by_key(|&(time, row)| u128::from(time) << 32 | u128::from(row));
            for (place, (time, row)) in timed.into_iter().enumerate() {
                (times[place], rows[place]) = (Time(time), row);
            }
        }
        Self { is_reversed, rows: Some(rows) }
    }

    pub(super) fn apply<T: Copy>(&self, mut column: Vec<T>) -> Vec<T> {
        if self.is_reversed {
            column.reverse();
        }
        match &self.rows {
            Some(rows) => rows.iter().map(|&row| column[row as usize]).collect(),
            None => column,
        }
    }
}

/// An insertion sort, which is the fastest for a log that is a little out of order. It gives up on anything worse.
fn sort_if_nearly_sorted(times: &mut [Time], rows: &mut [u32]) -> bool {
    const MOVES_PER_ROW: usize = 32;
    let mut moves = 0;
    for next in 1..times.len() {
        let (time, row) = (times[next], rows[next]);
        let mut place = next;
        while place > 0 && times[place - 1] > time {
            (times[place], rows[place]) = (times[place - 1], rows[place - 1]);
            place -= 1;
        }
        (times[place], rows[place]) = (time, row);
        moves += next - place;
        if moves > MOVES_PER_ROW * (next + 10_000) {
            return false;
        }
    }
    true
}
