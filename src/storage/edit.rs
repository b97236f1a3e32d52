use std::ops::Range;

use crate::schema::{Generator, Moment, Recipe, Row};
use crate::units::{KeyspaceId, Time};

/// What an update changes.
#[derive(Debug, Clone, Default)]
pub struct Edit {
    /// The fields that get new values. None is computed from another.
    pub fields: Recipe,
    /// The hashes that may follow them, in an order in which they can be computed.
    pub hashes: Recipe,
    /// The indexes that hold any of those.
    pub indexes: Vec<KeyspaceId>,
    /// Computes those fields, the row key and the fields of those indexes.
    pub recipe: Recipe,
}

/// Decides the new values of the rows of some updates: they are those of rows with the numbers from `first` on,
/// born when their calls were first sent.
#[derive(Debug, Clone, Copy)]
pub struct Revisions<'a> {
    pub first: u64,
    /// By call.
    pub times: &'a [Time],
    pub rows_each: usize,
}

impl Revisions<'_> {
    /// Hands on each of `places` among the rows, with the value that `generator` gives it.
    #[inline(always)]
    pub fn draw(&self, generator: &Generator, places: Range<usize>, mut take: impl FnMut(usize, u64)) {
        let birth = |Row(number)| self.times[(number - self.first) as usize / self.rows_each].into();
        let numbers = places.clone().map(|place| Row(self.first + place as u64));
        generator.compute(numbers, birth, |_, _| 0, |nth, value| take(places.start + nth, value));
    }
}

impl Edit {
    /// Sets its fields in the `values` of the rows at `places`, each of which has `stride` of them.
    #[inline(always)]
    pub fn set_fields(&self, revisions: Revisions, places: Range<usize>, values: &mut [u64], stride: usize) {
        for (field, generator) in &self.fields.steps {
            let set = |place: usize, value| values[(place - places.start) * stride + field] = value;
            revisions.draw(generator, places.clone(), set);
        }
    }

    /// Completes a row's `new` values, in which the fields have been set.
    #[inline(always)]
    pub fn set_hashes(&self, old: &[u64], new: &mut [u64]) {
        for (field, hash) in &self.hashes.steps {
            let has_changed = hash.inputs().iter().any(|&input| new[input] != old[input]);
            new[*field] =
                if has_changed { hash.value(Row(0), Moment::default, |input| new[input]) } else { old[*field] };
        }
    }
}
