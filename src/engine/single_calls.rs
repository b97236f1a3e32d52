//! Starts calls, parks those that must wait, and hands on those that end.

use super::call::{CallId, Ending, Phase, Standing};
use super::event::Event;
use super::main_loop::Engine;
use crate::plan::limits;
use crate::recording::Outcome;
use crate::units::Time;
use crate::workload::{Action, Arrival};

impl Engine<'_> {
    /// Offers a request that is one call and nothing more.
    #[inline(never)]
    pub(super) fn offer_one_call(&mut self, id: usize, arrival: Arrival) {
        let (stream, call) = (&mut self.streams[id], &mut self.calls[self.spare_call]);
        let step =
            if stream.callers.len() == 1 { 0 } else { stream.stream.traced_step(arrival.trace_row).unwrap_or(0) };
        let caller = &mut stream.callers[step];
        match &mut caller.selector {
            Some(selector) => {
                selector.select(arrival, stream.quota, &mut self.world.storage.population, &mut call.rows);
                if call.rows.is_empty() {
                    return stream.run_out();
                }
            }
            None => call.rows.clear(),
        }
        call.offered = arrival.time;
        caller.prepare(call, arrival, stream.quota, &mut self.world);
        let asked = call.rows.len() as u64;
        let standing = caller.attempt(call, arrival.time, &mut self.world);
        if stream.is_tracked && matches!(caller.step.action, Action::Point(_)) {
            stream.spend(asked);
        }
        self.follow_one_call(id, step, standing);
    }

    /// Ends or parks the spare call, which is a whole request, after its first attempt.
    #[inline(always)]
    pub(super) fn follow_one_call(&mut self, id: usize, step: usize, standing: Standing) {
        match standing {
            Standing::Ended(ending) => self.end_one_call(id, step, self.spare_call, ending),
            Standing::WaitsUntil(time) => {
                let call = &mut self.calls[self.spare_call];
                (call.stream, call.step, call.request) = (id as u32, step as u32, None);
                self.streams[id].recorder.hold(call.offered);
                self.park(self.spare_call, time);
            }
        }
    }

    #[inline(always)]
    fn end_one_call(&mut self, id: usize, step: usize, call: CallId, ending: Ending) {
        let (stream, call) = (&mut self.streams[id], &self.calls[call]);
        if ending.failure.is_none() {
            let caller = &mut stream.callers[step];
            caller.commit(call, &ending, &mut self.world);
            if stream.is_tracked && matches!(caller.step.action, Action::Scan(_)) {
                stream.spend(ending.counts.rows);
            }
            stream.record_index_lag(call.offered, &ending, &mut self.world);
        }
        let outcome = Outcome {
            offered: call.offered,
            ended: ending.at,
            failure: ending.failure,
            retries: call.failed_attempts,
            tombstones: ending.counts.tombstones,
            is_abandoned: false,
        };
        stream.end_request(outcome, &call.blame, &mut self.world, &mut self.agenda);
    }

    /// Takes a call on from wherever it stands.
    pub(super) fn resume_call(&mut self, id: CallId, now: Time) {
        let call = &mut self.calls[id];
        let (stream, step) = (call.stream as usize, call.step as usize);
        let caller = &mut self.streams[stream].callers[step];
        if call.phase == Phase::Start && call.failed_attempts > 0 {
            caller.begin_retry(call, now);
        }
        let standing = match call.phase {
            Phase::Staged => caller.resume(call, now, &mut self.world),
            _ => self.attempt_past_gate(id, (stream, step), now),
        };
        let ending = match standing {
            Standing::WaitsUntil(time) => return self.park(id, time),
            Standing::Ended(ending) => ending,
        };
        let call = &mut self.calls[id];
        (call.ticket, call.wakes_at) = (call.ticket.wrapping_add(1), Time::NEVER);
        match call.request {
            Some(request) => self.end_step_call(request, id, &ending, now),
            None => {
                self.streams[stream].recorder.release(call.offered);
                self.end_one_call(stream, step, id, ending);
                self.drop_call(id);
            }
        }
    }

    /// Sends an attempt, unless its gate holds it up.
    #[inline(always)]
    pub(super) fn attempt_past_gate(&mut self, id: CallId, (stream, step): (usize, usize), now: Time) -> Standing {
        let step_of_plan = self.streams[stream].callers[step].step;
        match step_of_plan.gate.as_ref().and_then(|gate| self.wait_at_gate(id, gate, step_of_plan.client.deadline, now))
        {
            Some(standing) => standing,
            None => self.streams[stream].callers[step].attempt(&mut self.calls[id], now, &mut self.world),
        }
    }

    /// Makes the call wait until `time`, or until something wakes it earlier.
    #[inline(never)]
    pub(super) fn park(&mut self, id: CallId, time: Time) {
        self.keep_call(id);
        let call = &mut self.calls[id];
        call.ticket = call.ticket.wrapping_add(1);
        call.wakes_at = time;
        self.agenda.schedule(time, Event::Resume { call: id });
    }

    /// Keeps the call's slot from being used for the next.
    pub(super) fn keep_call(&mut self, id: CallId) {
        if id == self.spare_call {
            self.spare_call = self.calls.claim();
            if let Err(exceeded) = limits::WAITING_CALLS.check(self.calls.peak()) {
                self.abort(exceeded);
            }
        }
    }

    pub(super) fn drop_call(&mut self, id: CallId) {
        if id != self.spare_call {
            self.calls.free(id);
        }
    }
}
