use super::dispatch::Attempt;
use super::requests::RequestId;
use crate::cluster::{Offer, Part};
use crate::recording::{Delay, Failure};
use crate::schema::Row;
use crate::storage::Revisions;
use crate::units::{KeyspaceId, ServerId, TabletId, Time};
use crate::workload::{Lane, Rows};

pub type CallId = u32;

/// One step's call, from its first attempt to its last. Millions can wait at once, so it is kept small.
#[derive(Debug, Default)]
#[repr(align(64))]
pub struct Call {
    /// Set only where the call is the whole request.
    pub stream: u32,
    pub step: u32,
    /// None in that case.
    pub request: Option<RequestId>,
    /// When its request was offered.
    pub offered: Time,
    /// The rows that it touches or, after a scan, those that it found.
    pub rows: Rows,
    /// In an update, the number of the first row's revision, and when it was first sent.
    pub revision: (u64, Time),
    pub failed_attempts: u32,
    /// Of the current attempt.
    pub deadline: Time,
    pub phase: Phase,
    /// An event for any other time belongs to an earlier wait.
    pub wakes_at: Time,
    /// Changes whenever the call is woken or put to wait, which voids its places in the queues of locks.
    pub ticket: u32,
    pub blame: Blame,
    pub staging: Option<Box<Staging>>,
}

impl Call {
    /// The attempt that begins at `now`.
    #[inline(always)]
    pub fn attempt(&self, now: Time) -> Attempt {
        Attempt { began: now, deadline: self.deadline, ..Attempt::default() }
    }

    #[inline(always)]
    pub fn revisions(&self) -> Revisions<'_> {
        Revisions { first: self.revision.0, times: std::slice::from_ref(&self.revision.1), rows_each: usize::MAX }
    }

    /// Voids any earlier wait.
    #[inline(always)]
    pub fn wait_until(&mut self, time: Time) {
        (self.ticket, self.wakes_at) = (self.ticket.wrapping_add(1), time);
    }

    /// Puts the attempt aside until its next parts can be sent.
    pub fn stage(&mut self, attempt: Attempt, until: Time) -> Standing {
        self.staging.get_or_insert_default().attempt = attempt;
        self.phase = Phase::Staged;
        Standing::WaitsUntil(until)
    }
}

/// Most calls have one row, for which a bulk copy is slow.
#[inline(always)]
pub fn copy_rows(from: &[Row], to: &mut Rows) {
    match (from, &mut to[..]) {
        ([row], [slot]) => *slot = *row,
        _ => {
            to.clear();
            to.extend_from_slice(from);
        }
    }
}

/// What a waiting call does next.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Phase {
    /// Begins an attempt.
    #[default]
    Start,
    /// Asks for its entity groups again.
    Queued,
    /// Is sent, having had its turn in its groups.
    Cleared,
    /// Sends its next parts.
    Staged,
}

/// The state of an attempt that takes more than one instant to send.
#[derive(Debug, Default)]
pub struct Staging {
    pub lanes: Vec<Lane>,
    /// The parts of later stages, last first. A stage is sent when the one before has finished.
    pub later: Vec<Leg>,
    /// The parts of this stage whose tablets were paused.
    pub held: Vec<Part>,
    pub attempt: Attempt,
}

/// Work that a scan will offer when it gets that far.
#[derive(Debug, Clone, Copy)]
pub struct Leg {
    pub stage: u32,
    pub keyspace: KeyspaceId,
    pub offer: Offer,
}

/// Where an attempt stands.
#[derive(Debug, Clone, Copy)]
pub enum Standing {
    Ended(Ending),
    WaitsUntil(Time),
}

/// How a call ended, which may be in the future.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ending {
    pub at: Time,
    pub failure: Option<Failure>,
    pub counts: RowCounts,
    /// When, and on which tablet, the last asynchronous index write is done.
    pub indexed: Option<(Time, TabletId)>,
}

/// What an attempt touched.
#[derive(Debug, Clone, Copy, Default)]
pub struct RowCounts {
    pub rows: u64,
    pub missing: u64,
    pub index_rows: u64,
    pub offset: u64,
    pub empty_queries: u64,
    pub tombstones: u64,
}

/// The longest single delay that a call or a request has met.
#[derive(Debug, Clone, Copy, Default)]
pub struct Blame {
    pub length: Time,
    pub cause: Option<(Delay, TabletId, ServerId)>,
}

impl Blame {
    pub fn weigh(&mut self, other: Blame) {
        if self.cause.is_none() || other.length > self.length {
            *self = other;
        }
    }
}
