use super::{Action, Client, Curve, Replay, RowsFrom, Selection, Step};
use crate::random::Seed;
use crate::scenario::Op;
use crate::schema::TableId;
use crate::units::Time;

/// One source of requests.
#[derive(Debug, Clone)]
pub struct Stream {
    pub name: String,
    pub seed: Seed,
    pub load: Load,
    /// The steps of each request or, where a trace names each row's operation, one for each operation.
    pub steps: Vec<Step>,
    /// The rows that each request picks for its steps to share.
    pub shared: Option<Selection>,
    pub total_rows: Option<u64>,
    /// The step whose rows count towards `total_rows`, unless shared rows do.
    pub counted_step: Option<usize>,
    pub transaction: Option<Transaction>,
    pub lookahead: Option<Lookahead>,
}

/// Lets a stream choose a call's rows before it is sent.
#[derive(Debug, Clone, Copy)]
pub struct Lookahead {
    /// By how long at most.
    pub reach: Time,
    /// Only while this table has so many rows.
    pub table: TableId,
    pub fewest_rows: u64,
}

/// What makes a stream offer a request.
#[derive(Debug, Clone)]
pub enum Load {
    /// Requests a second, in an open loop.
    Rate(Curve),
    /// Workers, in a closed loop.
    Workers(Curve),
    Trace(Replay),
}

/// Makes a request's steps lock and commit together.
#[derive(Debug, Clone, Copy)]
pub struct Transaction {
    /// The share that the application abandons.
    pub fail: f64,
    /// The share of those that it rolls back.
    pub rollback: f64,
    /// Retries the whole transaction.
    pub client: Client,
}

/// The one step that each row of a trace takes, where it names operations.
#[derive(Debug, Clone, Copy)]
pub struct TracedSteps<'p> {
    ops: &'p [Op],
    /// By operation.
    steps: [u8; Op::Wait as usize + 1],
}

impl TracedSteps<'_> {
    #[inline(always)]
    pub fn of(&self, trace_row: usize) -> usize {
        self.steps[self.ops[trace_row] as usize].into()
    }
}

impl Stream {
    pub fn traced_steps(&self) -> Option<TracedSteps<'_>> {
        let Load::Trace(replay) = &self.load else { return None };
        let step_of = |op| self.steps.iter().position(|step| step.action.op() as usize == op).unwrap_or(0) as u8;
        Some(TracedSteps { ops: replay.trace.ops.as_ref()?, steps: std::array::from_fn(step_of) })
    }

    pub fn names_operations(&self) -> bool {
        self.traced_steps().is_some()
    }

    /// Whether each request is one call and nothing more, so that it needs no state of its own.
    pub fn is_one_call(&self) -> bool {
        (self.steps.len() == 1 || self.names_operations())
            && self.shared.is_none()
            && self.transaction.is_none()
            && self.steps.iter().all(Step::is_one_call)
    }

    /// Whether it stops by itself when it has handled its rows.
    pub fn has_an_end(&self) -> bool {
        let mut selections = self.steps.iter().filter_map(|step| step.rows.own()).chain(&self.shared);
        self.total_rows.is_some() || selections.any(Selection::runs_out)
    }

    /// The most rows that one run of `step` has, or 1 if that depends on an earlier scan without a limit.
    pub fn most_rows(&self, step: &Step) -> u64 {
        match (&step.action, &step.rows) {
            (Action::Scan(scan), _) => {
                scan.limit.1.checked_mul(scan.lanes).filter(|&rows| rows < u64::MAX).unwrap_or(1)
            }
            (_, RowsFrom::Own(selection)) => selection.most_rows(),
            (_, RowsFrom::Shared) => self.shared.as_ref().map_or(0, Selection::most_rows),
            (_, RowsFrom::Step(other)) => self.most_rows(&self.steps[*other]),
            (_, RowsFrom::Nowhere) => 0,
        }
    }

    /// The expected number of requests. A closed loop's is not known beforehand.
    pub fn requests(&self) -> Option<f64> {
        let offered = match &self.load {
            Load::Rate(rate) => rate.area(),
            Load::Trace(replay) => replay.requests(),
            Load::Workers(_) => return None,
        };
        let counted = self.shared.as_ref().or_else(|| self.steps[self.counted_step?].rows.own());
        let is_filtered = self.steps.iter().any(|step| step.cohort.is_some());
        match (self.total_rows, counted) {
            (Some(total), Some(rows)) if !is_filtered => {
                Some(offered.min((total as f64 / rows.most_rows() as f64).ceil()))
            }
            _ => Some(offered),
        }
    }
}
