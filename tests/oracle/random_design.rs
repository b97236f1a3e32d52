//! Small, busy designs in which the policies act within a second.

use tabletsim::units::Time;

use crate::design::Form::{Ascending, Descending, Text};
use crate::design::*;
use crate::dice::Dice;

type Columns = &'static [(&'static str, Form)];

const KEYS: &[Columns] = &[
    &[("id", Text(0, ""))],
    &[("id", Text(12, ""))],
    &[("kind", Text(0, "#")), ("id", Text(0, ""))],
    &[("kind", Text(0, "~")), ("id", Text(12, ""))],
    &[("at", Text(0, "#")), ("id", Text(0, ""))],
];
const INDEXES: &[Columns] = &[
    &[("at", Descending)],
    &[("kind", Ascending), ("at", Ascending)],
    &[("kind", Descending), ("state", Ascending)],
    &[("state", Ascending)],
];
const PICKS: &[&str] = &["'uniform'", "'uniform'", "{ zipf = 1.2 }", "'oldest'", "'latest'", "'missing'"];

/// With an even seed everything happens on whole milliseconds, which forces ties of every kind.
pub fn design(seed: u64) -> Design {
    let mut maker = Maker { dice: crate::seeded(seed), has_ties: seed.is_multiple_of(2) };
    let tables: Vec<Table> = (0..=maker.dice.below(2)).map(|_| maker.table()).collect();
    Design {
        seed,
        duration: Time::from_secs(1),
        p99: maker.millis(&[4, 10, 50]),
        cluster: maker.cluster(),
        streams: match seed % 5 {
            0 => (0..2 + maker.dice.below(6)).map(|nth| maker.stream_in_waves(nth, &tables)).collect(),
            _ => (0..=maker.dice.below(4)).map(|_| maker.stream(&tables)).collect(),
        },
        incidents: (0..maker.dice.of(&[0, 0, 1, 6])).map(|_| maker.incident()).collect(),
        tables,
    }
}

struct Maker {
    dice: Dice<'static>,
    has_ties: bool,
}

fn columns(list: Columns) -> Vec<Column> {
    list.iter().map(|&(field, form)| Column { field, form }).collect()
}

impl Maker {
    fn millis(&mut self, choices: &[u64]) -> Time {
        Time::from_millis(self.dice.of(choices))
    }

    fn cluster(&mut self) -> Cluster {
        let service = if self.has_ties { "constant" } else { self.dice.of(&["exponential", "lognormal"]) };
        let servers = ["'elastic'", "'elastic'", "2", "4", "{ steps = [['0s', 2], ['300ms', 5], ['700ms', 1]] }"];
        let others = vec![
            format!("service = '{service}'\nservers = {}", self.dice.of(&servers)),
            format!(
                "split.max_size = '{}'\ncompaction.lag = '{}'",
                self.dice.of(&["40KiB", "1GiB"]),
                self.millis(&[150, 900])
            ),
            "tick = '50ms'\nsplit.window = '100ms'\nsplit.threshold = '25%'".into(),
            "merge = { after = '200ms', below = '10%' }\nbalance.window = '50ms'\nbalance.interval = '50ms'".into(),
        ];
        Cluster {
            cores: self.dice.of(&[1, 1, 2, 3]),
            read_cost: self.millis(&[2, 4]),
            write_cost: self.millis(&[2, 6]),
            scan_cost: if self.has_ties { self.millis(&[0, 0, 1]) } else { Time(200_000) },
            tombstone_cost: if self.has_ties { self.millis(&[0, 1]) } else { Time(70_000) },
            call_overhead: self.dice.of(&[0.0, 0.5]),
            base_latency: self.millis(&[0, 2]),
            max_wait: self.dice.one_in(3).then(|| self.millis(&[0, 6, 20])),
            drops_expired: !self.dice.one_in(3),
            awaits_indexes: !self.dice.one_in(4),
            failover: self.millis(&[0, 50, 500]),
            pause: self.millis(&[0, 10, 70]),
            others,
        }
    }

    fn table(&mut self) -> Table {
        Table {
            id_type: self.dice.of(&["sequence", "scattered"]),
            key: columns(self.dice.of(KEYS)),
            indexes: INDEXES.iter().filter(|_| self.dice.one_in(3)).map(|index| columns(index)).collect(),
            rows: self.dice.of(&[0, 5, 40, 150]),
            row_kib: self.dice.of(&[1, 1, 3]),
            presplit: self.dice.of(&[1, 2, 5]),
        }
    }

    fn incident(&mut self) -> Incident {
        Incident {
            start: self.millis(&[0, 200, 250, 500, 750, 990]) + self.millis(&[0, 2, 4, 6]),
            length: self.millis(&[4, 50, 200]),
            server: self.dice.of(&[None, Some(0), Some(1)]),
            capacity: self.dice.of(&[0.0, 0.0, 0.5, 0.3]),
        }
    }

    fn load(&mut self) -> Load {
        if self.dice.one_in(3) {
            return Load::Workers(1 + self.dice.below(4));
        }
        if !self.has_ties {
            return Load::Rate(self.dice.of(&["30", "120", "{ steps = [['0s', 200], ['400ms', 10]] }"]).into());
        }
        // A burst of two nanoseconds puts its arrivals, one on average, on the first of them.
        let bursts =
            (0..1000).step_by(self.dice.of(&[10, 25])).map(|at| format!("['{at}ms', 1e9], ['{at}ms 2ns', 0],"));
        Load::Rate(format!("{{ steps = [{}] }}", bursts.collect::<String>()))
    }

    fn stream(&mut self, tables: &[Table]) -> Stream {
        let client = Client {
            deadline: self.millis(&[8, 20, 50, 400]),
            attempts: self.dice.of(&[1, 2, 4]),
            backoff: self.millis(&[0, 2, 10]),
            max_backoff: self.millis(&[10, 30]),
            jitter: if self.has_ties { 0.0 } else { self.dice.of(&[0.0, 0.5, 1.0]) },
            budget: self.dice.one_in(5).then_some(0.25),
            max_pending: self.dice.of(&[2, 1000, 1000]),
        };
        let table = self.dice.below(tables.len());
        let step = |op, rows| Step { table, op, rows, after: Vec::new(), repeat: 1, if_missing: None };
        let after = |after: &[usize], step| Step { after: after.into(), ..step };
        let mut shared = None;
        let steps = match self.dice.below(10) {
            0 => vec![
                self.scan(table, tables, &["start", "cursor"]),
                after(&[0], step(Op::Delete, Rows::FoundBy(0))),
                after(&[0], Step { if_missing: Some(0), ..step(Op::Wait(Time::from_millis(10)), Rows::None) }),
            ],
            1 => {
                let other = self.dice.below(tables.len());
                let [left, right, next, last] = [table, other, other, table].map(|table| self.by_key(table, tables));
                vec![left, right, after(&[1], Step { repeat: 2, ..next }), after(&[0, 2], last)]
            }
            2 => {
                shared = Some(Rows::Picked("'uniform'", 2));
                vec![step(Op::Read, Rows::Shared), after(&[0], step(Op::Update(&["state"]), Rows::Shared))]
            }
            3..=5 => vec![self.scan(table, tables, &["start", "end", "cursor", "random"])],
            _ => vec![self.by_key(table, tables)],
        };
        Stream { load: self.load(), client, shared, steps }
    }

    /// Streams that leave each other's rows alone, so that the engine merges their calls into waves.
    fn stream_in_waves(&mut self, nth: usize, tables: &[Table]) -> Stream {
        let (table, op, rows) = match self.dice.of(&[1, 1, 3]) {
            batch if nth == 1 && tables.len() > 1 => (1, Op::Insert, Rows::New(batch)),
            batch => (0, Op::Read, Rows::Picked("'uniform'", batch)),
        };
        let steps = vec![Step { table, op, rows, after: Vec::new(), repeat: 1, if_missing: None }];
        Stream { shared: None, steps, ..self.stream(tables) }
    }

    fn by_key(&mut self, table: usize, tables: &[Table]) -> Step {
        let set: &[&str] = if tables[table].key[0].field == "at" { &["state", "kind"] } else { &["state", "at"] };
        let op = self.dice.of(&[Op::Insert, Op::Insert, Op::Read, Op::Update(set), Op::Delete]);
        let batch = self.dice.of(&[1, 1, 3]);
        let rows = if op == Op::Insert { Rows::New(batch) } else { Rows::Picked(self.dice.of(PICKS), batch) };
        Step { table, op, rows, after: Vec::new(), repeat: 1, if_missing: None }
    }

    fn scan(&mut self, table: usize, tables: &[Table], starts: &[&'static str]) -> Step {
        let Table { key, indexes, .. } = &tables[table];
        let index = self.dice.below(indexes.len() + 1).checked_sub(1);
        let from = self.dice.of(starts);
        let can_bind = index.map_or(key, |index| &indexes[index])[0].field == "kind" && from != "random";
        let bindings = [Kinds::All, Kinds::Each, Kinds::Between(1, 1), Kinds::Between(10, 10), Kinds::Between(2, 6)];
        let kinds = if can_bind { self.dice.of(&bindings) } else { Kinds::All };
        let limit = self.dice.of(&[Some(1), Some(4), Some(4), None]);
        let fetches_rows = limit.is_some() && self.dice.one_in(2);
        let scan = Scan { index, kinds, from, limit, offset: self.dice.of(&[0, 0, 3]), fetches_rows };
        let rows = if from == "random" { Rows::Picked("'uniform'", 1) } else { Rows::None };
        Step { table, op: Op::Scan(scan), rows, after: Vec::new(), repeat: 1, if_missing: None }
    }
}
