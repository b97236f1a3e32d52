//! The values that updates will give their rows, which decide where their index entries go.

use crate::schema::Row;
use crate::storage::{Edit, Revisions};

/// Fills `new` from `old`, in each of which a row has `stride` values. Where a row comes up again, as a hot one does
/// before the calls that were routed with it have been applied, its old values become those that it was last given.
pub fn find_new_values(
    edit: &Edit,
    rows: &[Row],
    revisions: Revisions,
    old: &mut [u64],
    new: &mut Vec<u64>,
    stride: usize,
) {
    let values_of = |place: usize| place * stride..(place + 1) * stride;
    old[..rows.len() * stride].clone_into(new);
    edit.set_fields(revisions, 0..rows.len(), new, stride);
    let mut repeats = (rows.len() > revisions.rows_each).then(Repeats::new);
    for place in 0..rows.len() {
        if let Some(earlier) = repeats.as_mut().and_then(|repeats| repeats.earlier_place(&rows[..=place])) {
            old[values_of(place)].copy_from_slice(&new[values_of(earlier)]);
        }
        if !edit.hashes.steps.is_empty() {
            edit.set_hashes(&old[values_of(place)], &mut new[values_of(place)]);
        }
    }
}

/// Has a bit for the low end of each row's number, which tells of nearly all rows that they are new.
struct Repeats([u64; 512]);

impl Repeats {
    fn new() -> Self {
        Self([0; _])
    }

    /// Where the last of `rows` came up before. It must have been asked about each of the others.
    #[inline(always)]
    fn earlier_place(&mut self, rows: &[Row]) -> Option<usize> {
        let (row, earlier) = rows.split_last()?;
        let (place, bit) = ((row.0 / 64) as usize % self.0.len(), 1 << (row.0 % 64));
        let word = &mut self.0[place];
        let may_repeat = std::mem::replace(word, *word | bit) & bit != 0;
        if may_repeat { earlier.iter().rposition(|other| other == row) } else { None }
    }
}
