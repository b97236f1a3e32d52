//! Steps that lock and commit together.

use rand::Rng as _;

use super::call::{CallId, Ending};
use super::event::Event;
use super::groups::Group;
use super::main_loop::Engine;
use super::requests::RequestId;
use super::stream::StreamState;
use crate::random::unit;
use crate::recording::Failure;
use crate::units::Time;

#[derive(Debug, Default)]
pub struct TransactionState {
    /// Whether the application gives it up before its first write.
    pub will_abandon: bool,
    will_roll_back: bool,
    pub restarts: u32,
    /// The groups whose locks the request holds. Outside a transaction, it holds them only to take its turn.
    pub locks: Vec<Group>,
    /// The groups that have counted its commit.
    pub paced: Vec<Group>,
    /// The writes that have been sent, and take effect if it commits.
    pub writes: Vec<(CallId, Ending)>,
}

impl TransactionState {
    pub fn begin(&mut self, stream: &mut StreamState) {
        (self.will_abandon, self.restarts) = (false, 0);
        self.paced.clear();
        if let Some(transaction) = stream.stream.transaction {
            stream.transactions += 1;
            self.will_abandon = unit(stream.fate.next_u64()) < transaction.fail;
            self.will_roll_back = unit(stream.fate.next_u64()) < transaction.rollback;
        }
    }
}

impl Engine<'_> {
    /// Commits, abandons or restarts a transaction whose steps are over.
    pub(super) fn end_transaction(&mut self, id: RequestId) {
        let request = &mut self.requests[id];
        request.outcome.is_abandoned = request.outcome.failure.is_none() && request.transaction.will_abandon;
        let outcome = request.outcome;
        let mut writes = std::mem::take(&mut request.transaction.writes);
        for (call, ending) in writes.drain(..) {
            match outcome.failure {
                None => self.commit_call(call, &Ending { at: outcome.ended, ..ending }),
                Some(_) => self.drop_call(call),
            }
        }
        self.requests[id].transaction.writes = writes;
        if let Some(backoff) = self.transaction_backoff(id) {
            self.agenda.schedule(outcome.ended, Event::Unlock { request: id, is_over: false });
            return self.agenda.schedule(outcome.ended + backoff, Event::Restart { request: id });
        }
        self.end_request(id);
        let is_forgotten = outcome.is_abandoned && !self.requests[id].transaction.will_roll_back;
        let lingering = if is_forgotten { self.plan.cluster.constants.group.lock_timeout } else { Time::ZERO };
        self.agenda.schedule(outcome.ended + lingering, Event::Unlock { request: id, is_over: true });
    }

    /// The wait before a failed transaction starts again, if it does.
    fn transaction_backoff(&mut self, id: RequestId) -> Option<Time> {
        let request = &mut self.requests[id];
        let failure = request.outcome.failure.filter(|&failure| failure != Failure::TooManyGroups)?;
        let stream = &mut self.streams[request.stream];
        let backoff = stream.transaction_retrier.as_mut()?.backoff(
            failure,
            request.transaction.restarts + 1,
            stream.transactions,
        )?;
        stream.callers[0].tally(request.outcome.offered, &self.world).backoff += u128::from(backoff.0);
        request.transaction.restarts += 1;
        request.transaction.paced.clear();
        request.outcome.retries += 1;
        Some(backoff)
    }

    pub(super) fn restart(&mut self, id: RequestId, now: Time) {
        if let Some(retrier) = &mut self.streams[self.requests[id].stream].transaction_retrier {
            retrier.begin_retry();
        }
        self.start_steps(id, now);
    }

    pub(super) fn end_locks(&mut self, id: RequestId, is_over: bool, now: Time) {
        self.unlock(id, now);
        if is_over {
            self.requests.free(id);
        }
    }
}
