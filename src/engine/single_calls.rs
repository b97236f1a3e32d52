//! Requests that are one call and nothing more.

use super::call::{CallId, Ending, Standing};
use super::main_loop::Engine;
use super::requests::Cue;
use crate::recording::Outcome;
use crate::units::Time;
use crate::workload::{Action, Arrival};

impl Engine<'_> {
    #[inline(never)]
    pub(super) fn offer_one_call(&mut self, id: usize, arrival: Arrival) {
        let (stream, call) = (&mut self.streams[id], self.waiting.spare());
        let step = stream.steps_of_rows.map_or(0, |steps| steps.of(arrival.trace_row));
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
            Standing::Ended(ending) => self.end_one_call(id, step, self.waiting.spare_call, ending),
            Standing::WaitsUntil(time) => {
                let call = self.waiting.spare();
                (call.stream, call.step, call.request) = (id as u32, step as u32, None);
                self.streams[id].recorder.hold(call.offered);
                self.waiting.park(self.waiting.spare_call, time);
            }
        }
    }

    #[inline(always)]
    fn end_one_call(&mut self, id: usize, step: usize, call: CallId, ending: Ending) {
        let (stream, call) = (&mut self.streams[id], &self.waiting.calls[call]);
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
        stream.end_request(outcome, &call.blame, &mut self.world, &mut self.waiting.agenda);
    }

    /// Takes a call on from wherever it stands.
    pub(super) fn resume_call(&mut self, id: CallId, now: Time) {
        let call = &mut self.waiting.calls[id];
        if let Some(request) = call.request {
            return self.carry_on(request, now, Cue::Resume(id));
        }
        let (stream, step) = (call.stream as usize, call.step as usize);
        let caller = &mut self.streams[stream].callers[step];
        match caller.wake(call, now, &mut self.world).unwrap_or_else(|| caller.attempt(call, now, &mut self.world)) {
            Standing::WaitsUntil(time) => self.waiting.park(id, time),
            Standing::Ended(ending) => {
                self.streams[stream].recorder.release(call.offered);
                self.end_one_call(stream, step, id, ending);
                self.waiting.drop_call(id);
            }
        }
    }
}
