//! Requests of several steps.

use super::audit::bytes_of;
use super::call::{Blame, CallId, Ending, Standing, copy_rows};
use super::event::Event;
use super::main_loop::Engine;
use super::transactions::TransactionState;
use crate::plan::limits;
use crate::recording::Outcome;
use crate::units::Time;
use crate::workload::{Action, Arrival, Rows, RowsFrom, Step};

pub type RequestId = u32;

#[derive(Debug, Default)]
pub struct Request {
    pub stream: usize,
    trace_row: usize,
    shared: Rows,
    steps: Vec<StepState>,
    /// The steps that are under way or about to start. The request ends when there are none.
    pub active: u32,
    /// Whether any step was not skipped.
    has_acted: bool,
    pub outcome: Outcome,
    /// When the first of its steps fails. That is known beforehand, but stops the others only from then on.
    failed_at: Time,
    pub blame: Blame,
    pub transaction: TransactionState,
}

#[derive(Debug, Default)]
struct StepState {
    /// How many of the steps before it have not ended.
    awaited: usize,
    ready_at: Time,
    runs_left: u32,
    has_found: bool,
    found: Rows,
}

impl Request {
    pub fn bytes_held(&self) -> usize {
        let rows = self.steps.iter().map(|step| &step.found).chain([&self.shared]).map(|rows| size_of_val(&rows[..]));
        bytes_of(&self.steps) + bytes_of(&self.transaction.locks) + rows.sum::<usize>()
    }
}

impl Engine<'_> {
    #[inline(never)]
    pub(super) fn begin_request(&mut self, stream_id: usize, arrival: Arrival) {
        let id = self.requests.claim();
        if let Err(exceeded) = limits::WAITING_REQUESTS.check(self.requests.peak()) {
            self.abort(exceeded);
        }
        let (stream, request) = (&mut self.streams[stream_id], &mut self.requests[id]);
        if let Some(selector) = &mut stream.shared {
            let population = &mut self.world.storage.population;
            selector.select(arrival, stream.quota, population, &mut request.shared);
            if request.shared.is_empty() {
                stream.run_out();
                return self.requests.free(id);
            }
            if stream.stream.total_rows.is_some() {
                let sharing = || stream.stream.steps.iter().filter(|step| matches!(step.rows, RowsFrom::Shared));
                let values = &mut stream.callers[0].values;
                let mut is_wanted = |row| {
                    sharing().any(|step| {
                        step.cohort.as_ref().is_none_or(|cohort| cohort.includes(row, arrival.time, population, values))
                    })
                };
                let wanted = request.shared.iter().filter(|&&row| is_wanted(row)).count();
                stream.spend(wanted as u64);
            }
        }
        (request.stream, request.trace_row, request.has_acted) = (stream_id, arrival.trace_row, false);
        request.outcome = Outcome { offered: arrival.time, ..Outcome::default() };
        request.blame = Blame::default();
        request.transaction.begin(stream);
        stream.recorder.hold(arrival.time);
        self.start_steps(id, arrival.time);
    }

    /// Starts the steps that wait for no other.
    pub(super) fn start_steps(&mut self, id: RequestId, now: Time) {
        let request = &mut self.requests[id];
        let stream = &self.plan.streams[request.stream];
        self.world.visits += stream.steps.len() as u64;
        request.steps.resize_with(stream.steps.len(), StepState::default);
        for (state, step) in request.steps.iter_mut().zip(&stream.steps) {
            (state.awaited, state.ready_at, state.runs_left, state.has_found) =
                (step.after.len(), now, step.repeat, false);
            state.found.clear();
        }
        (request.outcome.ended, request.outcome.failure, request.failed_at) = (now, None, Time::NEVER);
        let traced = stream.traced_step(request.trace_row);
        // One more than the steps, so that the first to end does not end the request.
        request.active = 1;
        for (place, step) in stream.steps.iter().enumerate() {
            if step.after.is_empty() && traced.is_none_or(|traced| traced == place) {
                self.requests[id].active += 1;
                self.start_step(id, place, now);
            }
        }
        self.deactivate(id, now);
    }

    pub(super) fn start_step(&mut self, id: RequestId, place: usize, now: Time) {
        let request = &mut self.requests[id];
        let step = &self.plan.streams[request.stream].steps[place];
        let (stream_id, offered) = (request.stream, request.outcome.offered);
        request.outcome.is_abandoned |= request.transaction.will_abandon && step.action.writes();
        if request.failed_at < now || request.outcome.is_abandoned {
            return self.deactivate(id, now);
        }
        let arrival = Arrival { time: now, trace_row: request.trace_row };
        let is_needed = step.unless_found.is_none_or(|other| !request.steps[other].has_found);
        if !is_needed || !self.choose_rows(id, place, step, arrival) {
            return self.end_step(id, place, now, now);
        }
        self.requests[id].has_acted = true;
        let stream = &mut self.streams[stream_id];
        let quota = if stream.stream.counted_step == Some(place) { stream.quota } else { u64::MAX };
        if let Action::Wait(time) = step.action {
            stream.callers[place].tally(offered, &self.world).runs += 1;
            return self.end_step(id, place, now + time, now);
        }
        let call = &mut self.calls[self.spare_call];
        (call.stream, call.step, call.request, call.offered) = (stream_id as u32, place as u32, Some(id), offered);
        stream.callers[place].prepare(call, arrival, quota, &mut self.world);
        let standing = self.attempt_past_gate(self.spare_call, (stream_id, place), now);
        match standing {
            Standing::Ended(ref ending) => self.end_step_call(id, self.spare_call, ending, now),
            Standing::WaitsUntil(time) => self.park(self.spare_call, time),
        }
    }

    /// Puts the step's rows into the spare call, and says whether there is anything to do.
    #[inline(always)]
    fn choose_rows(&mut self, id: RequestId, place: usize, step: &Step, arrival: Arrival) -> bool {
        let (request, rows) = (&self.requests[id], &mut self.calls[self.spare_call].rows);
        let (stream, population) = (&mut self.streams[request.stream], &mut self.world.storage.population);
        let is_counted = stream.stream.counted_step == Some(place) && request.transaction.restarts == 0;
        let quota = if is_counted { stream.quota } else { u64::MAX };
        rows.clear();
        match (&step.rows, &mut stream.callers[place].selector) {
            (RowsFrom::Shared, _) => copy_rows(&request.shared, rows),
            (RowsFrom::Step(other), _) => copy_rows(&request.steps[*other].found, rows),
            (_, None) => return quota > 0,
            (_, Some(_)) if quota == 0 => return false,
            (_, Some(selector)) => {
                selector.select(arrival, quota, population, rows);
                if rows.is_empty() {
                    stream.run_out();
                }
            }
        }
        if let Some(cohort) = &step.cohort {
            rows.retain(|row| cohort.includes(*row, arrival.time, population, &mut stream.callers[place].values));
        }
        if is_counted && matches!(step.action, Action::Point(_)) {
            rows.truncate(quota.min(rows.len() as u64) as usize);
            stream.spend(rows.len() as u64);
        }
        if let Action::Point(point) = &step.action
            && let Err(exceeded) = limits::PARTS_OF_A_CALL.check((rows.len() * point.parts_per_row()) as u64)
        {
            self.abort(exceeded);
            return false;
        }
        !rows.is_empty()
    }

    #[inline(always)]
    pub(super) fn end_step_call(&mut self, id: RequestId, call_id: CallId, ending: &Ending, now: Time) {
        let (request, call) = (&mut self.requests[id], &self.calls[call_id]);
        let (stream, place) = (&mut self.streams[request.stream], call.step as usize);
        let step = &stream.stream.steps[place];
        if call.blame.cause.is_some() {
            request.blame.weigh(call.blame);
        }
        request.outcome.retries += call.failed_attempts;
        request.outcome.tombstones += ending.counts.tombstones;
        if ending.failure.is_some() {
            if ending.at < request.failed_at {
                (request.outcome.failure, request.failed_at) = (ending.failure, ending.at);
            }
            request.outcome.ended = request.outcome.ended.max(ending.at);
            self.drop_call(call_id);
            return self.deactivate(id, now);
        }
        let state = &mut request.steps[place];
        state.has_found |= ending.counts.rows > 0;
        if let (true, Some(table)) = (step.hands_on_rows, step.action.table()) {
            let presence = self.world.storage.population.presence(table);
            let is_found = |row: &&_| ending.counts.missing == 0 || presence.contains(**row);
            state.found.extend(call.rows.iter().filter(is_found).copied());
        }
        if stream.stream.counted_step == Some(place) && matches!(step.action, Action::Scan(_)) {
            stream.spend(ending.counts.rows);
        }
        if stream.stream.transaction.is_some() && step.action.writes() {
            request.transaction.writes.push((call_id, *ending));
            self.keep_call(call_id);
        } else {
            self.commit_call(call_id, ending);
        }
        self.end_step(id, place, ending.at, now);
    }

    #[inline(always)]
    pub(super) fn commit_call(&mut self, id: CallId, ending: &Ending) {
        if let Some((indexed_at, _)) = ending.indexed {
            self.publish_commit(id, indexed_at);
        }
        let call = &self.calls[id];
        let stream = &mut self.streams[call.stream as usize];
        stream.callers[call.step as usize].commit(call, ending, &mut self.world);
        stream.record_index_lag(call.offered, ending, &mut self.world);
        self.drop_call(id);
    }

    /// One run of a step ends at `at`, which is known now but may lie ahead.
    #[inline(always)]
    fn end_step(&mut self, id: RequestId, place: usize, at: Time, now: Time) {
        let request = &mut self.requests[id];
        let step = &self.plan.streams[request.stream].steps[place];
        request.outcome.ended = request.outcome.ended.max(at);
        request.steps[place].runs_left -= 1;
        if request.steps[place].runs_left > 0 {
            return self.agenda.schedule(at, Event::StartStep { request: id, step: place as u32 });
        }
        for &follower in &step.followers {
            let state = &mut request.steps[follower];
            state.awaited -= 1;
            state.ready_at = state.ready_at.max(at);
            if state.awaited == 0 {
                request.active += 1;
                self.agenda.schedule(state.ready_at, Event::StartStep { request: id, step: follower as u32 });
            }
        }
        self.deactivate(id, now);
    }

    #[inline(always)]
    fn deactivate(&mut self, id: RequestId, now: Time) {
        let request = &mut self.requests[id];
        request.active -= 1;
        if request.active == 0 {
            self.end_steps(id, now);
        }
    }

    fn end_steps(&mut self, id: RequestId, now: Time) {
        let request = &mut self.requests[id];
        request.outcome.ended = request.outcome.ended.max(now);
        if self.plan.streams[request.stream].transaction.is_some() {
            self.end_transaction(id);
        } else {
            self.end_request(id);
            self.requests.free(id);
        }
    }

    /// A request whose steps were all skipped was never sent, and is not counted.
    pub(super) fn end_request(&mut self, id: RequestId) {
        let Request { stream, outcome, ref blame, has_acted, .. } = self.requests[id];
        let stream = &mut self.streams[stream];
        stream.recorder.release(outcome.offered);
        if has_acted || outcome.is_abandoned {
            stream.end_request(outcome, blame, &mut self.world, &mut self.agenda);
        } else {
            stream.free_worker(outcome, &mut self.agenda);
        }
    }
}
