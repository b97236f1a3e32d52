//! Steps that lock and commit together.

use std::ops::ControlFlow;

use rand::Rng as _;

use super::call::{CallId, Ending};
use super::event::Event;
use super::groups::Group;
use super::locks::LockId;
use super::requests::Running;
use super::stream::StreamState;
use crate::random::unit;
use crate::recording::{Failure, Outcome};
use crate::units::Time;

#[derive(Debug, Default)]
pub struct TransactionState {
    /// Whether the application gives it up before its first write.
    pub will_abandon: bool,
    will_roll_back: bool,
    pub restarts: u32,
    /// The locks that the request holds. Outside a transaction, it holds them only to take its turn.
    pub locks: Vec<LockId>,
    /// The groups that have counted its commit.
    pub paced: Vec<Group>,
    /// The writes that have been sent, and take effect if it commits.
    pub writes: Vec<(CallId, Ending)>,
}

impl TransactionState {
    #[inline(always)]
    pub fn begin(&mut self, stream: &mut StreamState) {
        (self.will_abandon, self.restarts) = (false, 0);
        self.paced.clear();
        stream.transactions += 1;
        if let Some(transaction) = stream.stream.transaction.filter(|transaction| transaction.fail > 0.0) {
            self.will_abandon = unit(stream.fate.next_u64()) < transaction.fail;
            self.will_roll_back = unit(stream.fate.next_u64()) < transaction.rollback;
        }
    }
}

impl Running<'_, '_> {
    /// Commits or abandons a transaction whose steps are over, or continues with another try.
    #[inline(always)]
    pub(super) fn end_transaction(&mut self) -> ControlFlow<()> {
        let request = &mut *self.request;
        request.outcome.is_abandoned = request.outcome.failure.is_none() && request.transaction.will_abandon;
        let Outcome { ended, failure, is_abandoned, .. } = request.outcome;
        let is_forgotten = is_abandoned && !request.transaction.will_roll_back;
        let lingering = if is_forgotten { self.waiting.groups.limits.lock_timeout } else { Time::ZERO };
        self.waiting.locks.release(&mut request.transaction.locks, ended + lingering, &mut self.waiting.agenda);
        for place in 0..request.transaction.writes.len() {
            let (call, ending) = self.request.transaction.writes[place];
            match failure {
                None => self.commit_call(call, &Ending { at: ended, ..ending }),
                Some(_) => self.waiting.drop_call(call),
            }
        }
        self.request.transaction.writes.clear();
        let Some(backoff) = failure.and_then(|failure| self.lend().backoff_after(failure)) else {
            return ControlFlow::Break(());
        };
        self.waiting.agenda.schedule(ended + backoff, Event::Restart { request: self.id });
        ControlFlow::Continue(())
    }

    /// The wait before a failed transaction starts again, if it does.
    #[inline(never)]
    fn backoff_after(&mut self, failure: Failure) -> Option<Time> {
        let (request, stream) = (&mut *self.request, &mut *self.stream);
        let retrier = stream.transaction_retrier.as_mut().filter(|_| failure != Failure::TooManyGroups)?;
        let backoff = retrier.backoff(failure, request.transaction.restarts + 1, stream.transactions)?;
        stream.callers[0].tally(request.outcome.offered, self.world).backoff += u128::from(backoff.0);
        request.transaction.restarts += 1;
        request.transaction.paced.clear();
        request.outcome.retries += 1;
        Some(backoff)
    }

    #[inline(never)]
    pub(super) fn restart(&mut self) {
        if let Some(retrier) = &mut self.stream.transaction_retrier {
            retrier.begin_retry();
        }
        self.start_steps();
    }
}
