//! Stops a run that has outgrown a limit which could not be foreseen.

use super::call::{Call, Staging};
use super::main_loop::Engine;
use super::requests::Request;
use crate::plan::limits::{self, LimitExceeded};

/// A visit holds at most about a hundred bytes, so this many cannot carry a run far past a limit.
const VISITS_BETWEEN_AUDITS: u64 = 1 << 18;

impl Engine<'_> {
    /// Quick enough for each beat.
    pub(super) fn check_limits(&self) -> Result<(), LimitExceeded> {
        let tallies = self.streams.iter().flat_map(|stream| &stream.callers).flat_map(|caller| &caller.tallies);
        limits::CALLS.check(tallies.map(|tally| tally.runs + tally.retries).sum())?;
        limits::TABLETS.check(self.world.cluster.tablets.len() as u64)?;
        limits::STORED_ENTRIES.check(self.world.storage.stored_entries())?;
        limits::OPEN_WINDOWS.check(self.streams.iter().map(|stream| stream.recorder.frames_held()).sum())?;
        let mut tables = 0..self.plan.schema.tables.len();
        tables.try_for_each(|table| limits::ROWS.check(self.world.storage.population.known_rows(table)))
    }

    /// Comes after so much work, however little simulated time that took.
    #[cold]
    pub(super) fn audit(&mut self) -> Result<(), LimitExceeded> {
        self.next_audit =
            self.world.visits + VISITS_BETWEEN_AUDITS.max(self.waiting.calls.peak() + self.requests.peak());
        let bytes = self.waiting.calls.slots().map(bytes_held).chain(self.requests.slots().map(Request::bytes_held));
        limits::WAITING_MEGABYTES.check((bytes.sum::<usize>() + self.waiting.locks.bytes_held()) as u64 / 1_000_000)?;
        limits::VISITS.check(self.world.visits)?;
        self.check_limits()
    }
}

pub fn bytes_of<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

fn bytes_held(call: &Call) -> usize {
    let staged = |staging: &Staging| {
        size_of::<Staging>() + bytes_of(&staging.lanes) + bytes_of(&staging.later) + bytes_of(&staging.held)
    };
    size_of_val(&call.rows[..]) + call.staging.as_deref().map_or(0, staged)
}
