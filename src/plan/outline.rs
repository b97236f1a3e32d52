//! What a run will hold, told without running it.

use super::{Plan, size};
use crate::schema::{Moment, Row};
use crate::storage::Population;
use crate::units::{KeyspaceId, Time};
use crate::workload::{Step, Stream};

const SAMPLE_KEYS: u64 = 3;

/// What a run will hold.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Outline {
    /// Each table followed by its indexes.
    pub keyspaces: Vec<KeyspaceOutline>,
    /// Each stream.
    pub streams: Vec<StreamOutline>,
}

/// A table's own rows or one of its indexes, at the start.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct KeyspaceOutline {
    /// The table.
    pub table: String,
    /// The index's fields. None for the table's own rows.
    pub index: Option<Vec<String>>,
    /// Its rows.
    pub rows: u64,
    /// Its tablets.
    pub tablets: u64,
    /// The keys of a few rows in the order of their birth.
    pub sample_keys: Vec<String>,
}

/// What a stream will ask for.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct StreamOutline {
    /// The stream's name.
    pub name: String,
    /// The expected number of requests. A closed loop's is not known beforehand.
    pub requests: Option<u64>,
    /// The table and index rows that one request writes, at most.
    pub rows_per_write: u64,
    /// The calls that one request makes, at most and without retries.
    pub calls: u64,
}

impl Plan {
    /// What the run will hold, without running it.
    pub fn outline(&self) -> Outline {
        let mut population = Population::new(&self.schema);
        for (id, _) in self.schema.tables.iter().enumerate().filter(|(_, table)| table.combinations.is_none()) {
            for second in 0..SAMPLE_KEYS {
                population.new_rows(id, std::iter::once(Moment::from(Time::from_secs(second))), None);
            }
        }
        Outline {
            keyspaces: self.schema.keyspace_ids().map(|id| self.outline_keyspace(id, &population)).collect(),
            streams: self.streams.iter().map(outline_stream).collect(),
        }
    }

    /// Its sample keys are those of the first rows that the run would insert, a second apart, or else of the first choices.
    fn outline_keyspace(&self, id: KeyspaceId, population: &Population) -> KeyspaceOutline {
        let keyspace = self.schema.keyspace(id);
        let table = &self.schema.tables[keyspace.table];
        let known = population.known_rows(keyspace.table);
        let rows = table
            .combinations
            .as_ref()
            .map_or(known.saturating_sub(SAMPLE_KEYS)..known, |keys| 0..keys.count.min(SAMPLE_KEYS));
        let mut values = self.schema.blank_values();
        KeyspaceOutline {
            table: table.name.clone(),
            index: keyspace.index.clone(),
            rows: table.rows,
            tablets: self.cluster.cuts[id.index()].tablets(),
            sample_keys: rows.map(|row| self.schema.spell(id, population.key(id, Row(row), &mut values))).collect(),
        }
    }
}

fn outline_stream(stream: &Stream) -> StreamOutline {
    let written = |step: &Step| {
        if step.action.writes() {
            size::keyed_rows(stream, step).saturating_mul(size::keyspaces_touched(step))
        } else {
            0
        }
    };
    StreamOutline {
        name: stream.name.clone(),
        requests: stream.requests().map(|requests| requests.round() as u64),
        rows_per_write: size::per_request(stream, written),
        calls: size::per_request(stream, Step::lanes),
    }
}
