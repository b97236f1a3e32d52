use super::{Client, Curve, Scan, Selection};
use crate::random::{Seed, unit};
use crate::scenario::Op;
use crate::schema::{FieldId, Layout, Recipe, Row, TableId};
use crate::storage::{Edit, Population};
use crate::units::{KeyspaceId, Time};

/// One call of a request, with what decides whether and when it is made.
#[derive(Debug, Clone)]
pub struct Step {
    pub name: String,
    pub seed: Seed,
    pub action: Action,
    pub rows: RowsFrom,
    /// The steps that must end before it starts.
    pub after: Vec<usize>,
    /// The steps that wait for it.
    pub followers: Vec<usize>,
    pub repeat: u32,
    /// It is skipped if this step found something.
    pub unless_found: Option<usize>,
    pub cohort: Option<Cohort>,
    /// Whether a later step takes the rows that it finds.
    pub hands_on_rows: bool,
    pub gate: Option<Gate>,
    pub client: Client,
}

impl Step {
    pub(super) fn is_one_call(&self) -> bool {
        self.repeat == 1 && self.cohort.is_none() && self.gate.is_none() && !matches!(self.action, Action::Wait(_))
    }

    /// The fields that it sets in the rows that the request picked.
    pub fn shared_fields_set(&self) -> Vec<(TableId, FieldId)> {
        let (Action::Point(point), RowsFrom::Shared) = (&self.action, &self.rows) else { return Vec::new() };
        point.edit().iter().flat_map(|edit| edit.fields.fields()).map(|field| (point.table, field)).collect()
    }

    /// How many calls it makes in parallel.
    pub fn lanes(&self) -> u64 {
        match &self.action {
            Action::Point(point) => point.lanes,
            Action::Scan(scan) => scan.lanes,
            Action::Wait(_) => 0,
        }
    }
}

#[derive(Debug, Clone)]
pub enum Action {
    Point(Point),
    Scan(Scan),
    Wait(Time),
}

impl Action {
    pub fn op(&self) -> Op {
        match self {
            Self::Point(Point { op: PointOp::Insert, .. }) => Op::Insert,
            Self::Point(Point { op: PointOp::Read, .. }) => Op::Read,
            Self::Point(Point { op: PointOp::Update(_), .. }) => Op::Update,
            Self::Point(Point { op: PointOp::Delete, .. }) => Op::Delete,
            Self::Scan(_) => Op::Scan,
            Self::Wait(_) => Op::Wait,
        }
    }

    pub fn table(&self) -> Option<TableId> {
        match self {
            Self::Point(point) => Some(point.table),
            Self::Scan(scan) => Some(scan.table),
            Self::Wait(_) => None,
        }
    }

    /// The table's own keyspace or, for a scan, the one that it reads.
    pub fn keyspace(&self) -> Option<KeyspaceId> {
        match self {
            Self::Point(point) => Some(point.keyspace),
            Self::Scan(scan) => Some(scan.keyspace),
            Self::Wait(_) => None,
        }
    }

    pub fn writes(&self) -> bool {
        matches!(self.op(), Op::Insert | Op::Update | Op::Delete)
    }
}

/// A call on rows that it names by key.
#[derive(Debug, Clone)]
pub struct Point {
    pub op: PointOp,
    pub table: TableId,
    pub keyspace: KeyspaceId,
    pub layout: Layout,
    /// Computes the row key and the keys of `indexes`.
    pub recipe: Recipe,
    /// Room for the fields of that recipe.
    pub values_per_row: usize,
    pub cost: Cost,
    /// The indexes that it writes to.
    pub indexes: Vec<KeyspaceId>,
    pub index_cost: Cost,
    /// Whether the call waits for those writes.
    pub awaits_indexes: bool,
    pub lanes: u64,
}

impl Point {
    /// What it changes, if it is an update of fields that are simulated.
    #[inline(always)]
    pub fn edit(&self) -> Option<&Edit> {
        match &self.op {
            PointOp::Update(edit) if !edit.fields.steps.is_empty() => Some(edit),
            _ => None,
        }
    }

    /// An update removes the old entry and adds a new one.
    #[inline(always)]
    pub fn parts_per_index(&self) -> usize {
        if matches!(self.op, PointOp::Update(_)) { 2 } else { 1 }
    }

    /// The table and index entries that it touches for each row, at most.
    #[inline(always)]
    pub fn parts_per_row(&self) -> usize {
        1 + self.indexes.len() * self.parts_per_index()
    }
}

#[derive(Debug, Clone)]
pub enum PointOp {
    Insert,
    Read,
    Update(Edit),
    Delete,
}

/// Mean server time.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cost {
    pub per_row: Time,
    /// Paid once by a call on each tablet that it touches.
    pub per_tablet: Time,
}

/// Where a step's rows come from.
#[derive(Debug, Clone)]
pub enum RowsFrom {
    Own(Selection),
    /// Those that the request picked.
    Shared,
    /// Those that an earlier step found.
    Step(usize),
    Nowhere,
}

impl RowsFrom {
    pub fn own(&self) -> Option<&Selection> {
        match self {
            Self::Own(selection) => Some(selection),
            _ => None,
        }
    }
}

/// The rows whose hash of some fields is under a share that may change over time.
#[derive(Debug, Clone)]
pub struct Cohort {
    pub table: TableId,
    pub fields: Vec<FieldId>,
    pub recipe: Recipe,
    /// The same for every stream, so that they agree on who is in.
    pub seed: Seed,
    pub below: Curve,
}

impl Cohort {
    pub fn includes(&self, row: Row, now: Time, population: &Population, values: &mut [u64]) -> bool {
        population.load(self.table, row, &self.recipe, values);
        unit(self.fields.iter().fold(0, |bits, &field| self.seed.hash(bits ^ values[field]))) < self.below.at(now)
    }
}

/// What a call must wait for in its entity groups before it is sent.
#[derive(Debug, Clone)]
pub struct Gate {
    /// Tables with the same parent field share their groups.
    pub namespace: u32,
    /// The field that names a row's group, with its recipe. Without one, each row is its own.
    pub parent: Option<(FieldId, Recipe)>,
    pub locking: Option<Locking>,
    /// Whether it counts against the group's rate of commits.
    pub is_paced: bool,
    /// Whether it is a strong read, which waits until earlier commits have been applied.
    pub awaits_commits: bool,
    /// Whether it is a commit that such reads wait for.
    pub is_awaited: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Locking {
    /// A write outside a transaction waits its turn and holds nothing.
    Pass,
    /// A transaction holds the lock until it ends.
    Hold,
}
