//! The files that the benchmarks read: those in `workloads`, and those too long to be written by hand.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};

pub fn workload(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("benches/workloads/{name}.toml"))
}

pub fn saved(path: PathBuf, text: &str) -> PathBuf {
    fs::write(&path, text).unwrap();
    path
}

/// A Datastore kind with scattered ids.
#[derive(Clone, Copy)]
pub struct Kind {
    pub seconds: u64,
    pub rows: u64,
    /// In each keyspace. With none, the table is left to the splits that its size gives it.
    pub tablets: Option<u64>,
    /// They insert, read and update in turn.
    pub streams: u64,
    /// Of each stream.
    pub rate: u64,
    pub indexes: u64,
}

impl Kind {
    pub const SMALL: Self =
        Self { seconds: 300, rows: 1_000_000, tablets: Some(16), streams: 1, rate: 1000, indexes: 0 };

    pub fn scenario(self) -> String {
        let Self { seconds, rows, tablets, streams, rate, indexes } = self;
        let op = |nth: u64| ["insert", "read", "update"][nth as usize % 3];
        let stream = |nth| format!("stream.s{nth} = {{ table = 'T', op = '{}', rate = {rate} }}\n", op(nth));
        let field = |nth| format!("fields.f{nth} = {{ type = 'uuid4' }}\n");
        format!(
            "duration = '{seconds}s'\ncluster.preset = 'datastore'\n{}\
             [table.T]\nkey = '{{id}}'\nrows = {rows}\n{}fields.id = {{ type = 'scattered' }}\n{}",
            (0..streams).map(stream).collect::<String>(),
            tablets.map_or(String::new(), |tablets| format!("presplit = {tablets}\n")),
            (0..indexes / 2).map(field).collect::<String>(),
        )
    }
}

/// A kind of trace.
#[derive(Clone, Copy)]
pub struct Trace {
    /// For each possible key.
    pub rows_per_key: u64,
    /// A row's time, from the millisecond that it has if the rows are in order.
    pub time: fn(u64, &mut Rng) -> String,
}

impl Trace {
    pub const START_MS: u64 = 1_700_000_000_000;
    pub const PLAIN: Self = Self { rows_per_key: 100, time: |millisecond, _| millisecond.to_string() };
    /// All but its `op`.
    pub const SETTINGS: &str = "time = 'time', time_unit = 'ms', key = 'key'";

    pub fn write(self, path: PathBuf, rows: u64) -> PathBuf {
        let (mut random, mut file) = (Rng::seed_from_u64(1), BufWriter::new(File::create(&path).unwrap()));
        writeln!(file, "time,key,op,size").unwrap();
        for millisecond in Self::START_MS..Self::START_MS + rows {
            let key = random.random_range(0..rows / self.rows_per_key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let op = if random.random_bool(0.9) { "get" } else { "set" };
            let (time, size) = ((self.time)(millisecond, &mut random), random.random_range(1..5000));
            writeln!(file, "{time},user#{key:016x},{op},{size}").unwrap();
        }
        file.flush().unwrap();
        path
    }
}

/// Datastore's index.yaml.
pub fn index_file(indexes: u64) -> String {
    let index = |nth: u64| {
        let (kind, first, second) = (nth / 25, nth % 5, nth / 5 % 5);
        format!(
            "- kind: K{kind}\n  properties:\n  - name: a{first}\n  - name: b{second}\n  - name: created\n    direction: desc\n"
        )
    };
    format!("indexes:\n{}", (0..indexes).map(index).collect::<String>())
}
