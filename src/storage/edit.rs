use crate::schema::{FieldId, Moment, Recipe, Row};
use crate::units::KeyspaceId;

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

/// Decides an update's new values: they are those of a row with this number, born then.
#[derive(Debug, Clone, Copy, Default)]
pub struct Revision {
    pub number: u64,
    pub time: Moment,
}

impl Revision {
    /// The revision of the `n`th row of a batch.
    pub fn nth(self, n: usize) -> Self {
        Self { number: self.number + n as u64, ..self }
    }
}

impl Edit {
    /// The fields that it sets, with their values.
    #[inline(always)]
    pub fn values(&self, revision: Revision) -> impl Iterator<Item = (FieldId, u64)> {
        let steps = self.fields.steps.iter();
        steps.map(move |(field, generator)| (*field, generator.value(Row(revision.number), || revision.time, |_| 0)))
    }

    /// Turns `new`, which is a copy of `old`, into the values after the update.
    #[inline(always)]
    pub fn apply(&self, revision: Revision, old: &[u64], new: &mut [u64]) {
        for (field, value) in self.values(revision) {
            new[field] = value;
        }
        for (field, hash) in &self.hashes.steps {
            if hash.inputs().iter().any(|&input| new[input] != old[input]) {
                new[*field] = hash.value(Row(revision.number), || revision.time, |input| new[input]);
            }
        }
    }
}
