use crate::schema::Row;

/// No more are remembered than a reader that has fallen behind would look at to start over.
const MOST: usize = 1 << 22;

/// The rows of a table that have lately come, gone or been updated, in that order of events.
#[derive(Debug, Clone, Default)]
pub struct ChangedRows {
    forgotten: u64,
    rows: Vec<Row>,
}

impl ChangedRows {
    #[inline(never)]
    pub(super) fn note(&mut self, row: Row) {
        if self.rows.len() == MOST {
            self.forgotten += self.rows.drain(..MOST / 2).len() as u64;
        }
        self.rows.push(row);
    }

    /// How many changes there have ever been.
    pub fn len(&self) -> u64 {
        self.forgotten + self.rows.len() as u64
    }

    /// The changes after the first `seen`, unless some have been forgotten.
    pub fn since(&self, seen: u64) -> Option<&[Row]> {
        Some(&self.rows[seen.checked_sub(self.forgotten)? as usize..])
    }
}
