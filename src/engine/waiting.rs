use super::agenda::Agenda;
use super::call::{Call, CallId};
use super::event::Event;
use super::groups::Groups;
use super::locks::Locks;
use super::pool::Pool;
use crate::plan::Plan;
use crate::plan::limits::{self, LimitExceeded};
use crate::units::Time;

/// The calls that wait, and what they wait for.
pub struct Waiting {
    pub agenda: Agenda,
    pub calls: Pool<Call>,
    /// The slot for the next call, which most calls have left again within the instant.
    pub spare_call: CallId,
    pub locks: Locks,
    pub groups: Groups,
    /// Why [`Event::Abort`] is on the agenda.
    pub exceeded: Option<LimitExceeded>,
}

impl Waiting {
    pub fn new(plan: &Plan) -> Self {
        let mut calls = Pool::default();
        Self {
            agenda: Agenda::new(),
            spare_call: calls.claim(),
            calls,
            locks: Locks::default(),
            groups: Groups::new(&plan.cluster.constants.group),
            exceeded: None,
        }
    }

    #[inline(always)]
    pub fn spare(&mut self) -> &mut Call {
        &mut self.calls[self.spare_call]
    }

    /// Makes the call wait until `time`, or until something wakes it earlier.
    #[inline(never)]
    pub fn park(&mut self, id: CallId, time: Time) {
        self.keep_call(id);
        self.calls[id].wait_until(time);
        self.agenda.schedule(time, Event::Resume { call: id });
    }

    /// Keeps the call's slot from being used for the next.
    pub fn keep_call(&mut self, id: CallId) {
        if id == self.spare_call {
            self.spare_call = self.calls.claim();
            if let Err(exceeded) = limits::WAITING_CALLS.check(self.calls.peak()) {
                self.abort(exceeded);
            }
        }
    }

    #[inline(always)]
    pub fn drop_call(&mut self, id: CallId) {
        if id != self.spare_call {
            self.calls.free(id);
        }
    }

    /// Calls that have waited long are no longer in the cache. Touching many at once fetches them side by side.
    pub fn fetch_queued_calls(&self) {
        for event in self.agenda.queued() {
            if let Event::Resume { call } = event {
                let call = &self.calls[call];
                std::hint::black_box((call.wakes_at, call.request, call.rows.len()));
            }
        }
    }

    /// Ends the run with an error before anything else is offered.
    #[cold]
    pub fn abort(&mut self, exceeded: LimitExceeded) {
        self.exceeded = Some(exceeded);
        self.agenda.schedule(Time::ZERO, Event::Abort);
    }
}
