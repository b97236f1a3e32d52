use std::ops::Range;

use super::{Bound, Field, FieldId, Layout, Recipe};
use crate::random::Seed;
use crate::units::{Bytes, Key, KeyspaceId, Time};

/// A table's place in the scenario.
pub type TableId = usize;

/// A row's identity: its number in order of birth, from which its fields are computed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Row(pub u64);

impl Row {
    /// No row's number comes near this, so that a sequence has at most twelve digits.
    pub const LIMIT: u64 = 999_999_999_999;
}

/// Every table and index.
#[derive(Debug, Clone, Default)]
pub struct Schema {
    pub tables: Vec<Table>,
    /// Each table's own rows followed by its indexes.
    pub keyspaces: Vec<Keyspace>,
}

impl Schema {
    pub fn keyspace(&self, id: KeyspaceId) -> &Keyspace {
        &self.keyspaces[id.index()]
    }

    pub fn keyspace_ids(&self) -> impl Iterator<Item = KeyspaceId> + use<> {
        (0..self.keyspaces.len()).map(KeyspaceId::at)
    }

    /// The key as a person would read it.
    pub fn spell(&self, id: KeyspaceId, key: Key) -> String {
        let keyspace = self.keyspace(id);
        keyspace.layout.spell(&self.tables[keyspace.table].fields, key)
    }

    /// Room for the values of any one row.
    pub fn blank_values(&self) -> Vec<u64> {
        vec![0; self.tables.iter().map(|table| table.fields.len()).max().unwrap_or(0)]
    }
}

#[derive(Debug, Clone)]
pub struct Table {
    pub name: String,
    pub seed: Seed,
    /// The table whose row identities this one takes: itself, unless it is `like` another.
    pub family: TableId,
    pub fields: Vec<Field>,
    /// The field whose value is the row's entity group.
    pub parent: Option<FieldId>,
    /// The rows present at the start.
    pub rows: u64,
    /// The time over which they were born.
    pub history: Time,
    /// Its own keyspace, then those of its indexes.
    pub keyspaces: Range<usize>,
    /// Computes the fields of all its keyspaces.
    pub recipe: Recipe,
    /// Set where choices alone make the key, so that equal choices are the same row.
    pub combinations: Option<Combinations>,
    /// Set where a new row can have the key of an earlier one in some other way: for how long after it.
    pub key_lifetime: Option<Time>,
    /// What each insert with a `where` binds in the rows of this family.
    pub pins: Vec<Pins>,
    /// The fields that an update sets and a `where` looks at.
    pub revised: Vec<FieldId>,
}

impl Table {
    /// Whether its key is made of choices, and it starts with a row for each combination of them.
    pub fn has_every_key(&self) -> bool {
        self.combinations.as_ref().is_some_and(|keys| keys.count == self.rows)
    }

    pub fn own_keyspace(&self) -> KeyspaceId {
        KeyspaceId::at(self.keyspaces.start)
    }

    pub fn revises(&self, recipe: &Recipe) -> bool {
        self.revised.iter().any(|&field| recipe.uses(field))
    }

    pub fn index_ids(&self) -> impl Iterator<Item = KeyspaceId> + use<> {
        self.keyspaces.clone().skip(1).map(KeyspaceId::at)
    }
}

/// The fields that one insert binds.
pub type Pins = Vec<(FieldId, Bound)>;

/// The choices that make up a key.
#[derive(Debug, Clone)]
pub struct Combinations {
    pub fields: Vec<FieldId>,
    /// The product of their counts.
    pub count: u64,
}

/// An ordered set of keys that is cut into tablets: a table's own rows, or one of its indexes.
#[derive(Debug, Clone)]
pub struct Keyspace {
    pub table: TableId,
    /// The index's fields as the scenario lists them.
    pub index: Option<Vec<String>>,
    /// Whether the index came from a field and not from the table's list.
    pub automatic: bool,
    pub layout: Layout,
    /// Computes the fields of the layout.
    pub recipe: Recipe,
    pub entry_size: Bytes,
}
