//! Operations as each service counts them for its bill.

use serde::Serialize;

use crate::recording::StepRecord;
use crate::scenario::{Billing, Fetch, Op};

/// Billed operations: counts, not prices. All are zero where only nodes and storage are billed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Bill {
    /// Entity or document reads.
    pub reads: u64,
    /// Entity or document writes, with index rows where those are billed.
    pub writes: u64,
    /// Entity or document deletes.
    pub deletes: u64,
    /// Datastore's small operations: the results of keys-only and projection queries.
    pub small_operations: u64,
}

impl Bill {
    /// Reads, writes and deletes. Small operations cost little or nothing.
    pub(crate) fn operations(&self) -> u64 {
        self.reads + self.writes + self.deletes
    }

    pub(super) fn of_step(step: &StepRecord, billing: Billing) -> Self {
        let none = Self::default();
        let scanned = step.rows + step.rows_offset;
        match (billing, step.op) {
            (Billing::Nodes, _) | (_, Op::Wait) => none,
            (_, Op::Read) => Self { reads: step.rows + step.rows_missing, ..none },
            (Billing::Documents, Op::Scan) => Self { reads: scanned + step.empty_queries, ..none },
            (_, Op::Scan) if step.fetch.unwrap_or_default() == Fetch::Rows => {
                Self { reads: step.queries + scanned, ..none }
            }
            (_, Op::Scan) => Self { reads: step.queries, small_operations: scanned, ..none },
            (Billing::IndexWrites, Op::Update) => Self { writes: step.rows + step.index_rows, ..none },
            // The second write is the entry in the index by kind, which every entity has.
            (Billing::IndexWrites, Op::Insert | Op::Delete) => Self { writes: 2 * step.rows + step.index_rows, ..none },
            (_, Op::Insert | Op::Update) => Self { writes: step.rows, ..none },
            (_, Op::Delete) => Self { deletes: step.rows, ..none },
        }
    }
}

impl std::iter::Sum for Bill {
    fn sum<I: Iterator<Item = Self>>(bills: I) -> Self {
        bills.fold(Self::default(), |sum, bill| Self {
            reads: sum.reads + bill.reads,
            writes: sum.writes + bill.writes,
            deletes: sum.deletes + bill.deletes,
            small_operations: sum.small_operations + bill.small_operations,
        })
    }
}
