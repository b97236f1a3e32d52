//! The steps of a request: when each starts, with which rows, and what follows from its end.

use super::call::{CallId, Ending, Standing, copy_rows};
use super::event::Event;
use super::requests::{Request, Running};
use crate::plan::limits;
use crate::units::Time;
use crate::workload::{Action, Rows, RowsFrom, Step};

#[derive(Debug, Default)]
pub struct StepState {
    /// How many of the steps before it have not ended.
    awaited: usize,
    ready_at: Time,
    runs_left: u32,
    has_found: bool,
    pub found: Rows,
}

impl Request {
    /// Whether a step that ends `at` that time is the last of a transaction, and all that it has to commit.
    #[inline(always)]
    fn ends_with(&self, place: usize, step: &Step, at: Time) -> bool {
        let is_last = self.active == 1 && step.followers.is_empty() && self.steps[place].runs_left == 1;
        is_last && self.outcome.ended <= at && self.outcome.failure.is_none() && self.transaction.writes.is_empty()
    }
}

impl Running<'_, '_> {
    /// Starts the steps that wait for no other.
    #[inline(always)]
    pub fn start_steps(&mut self) {
        let (request, stream) = (&mut *self.request, self.stream.stream);
        self.world.visits += stream.steps.len() as u64;
        if request.steps.len() < stream.steps.len() {
            request.steps.resize_with(stream.steps.len(), StepState::default);
        }
        for (state, step) in request.steps.iter_mut().zip(&stream.steps) {
            (state.awaited, state.ready_at, state.runs_left, state.has_found) =
                (step.after.len(), self.now, step.repeat, false);
            if step.hands_on_rows {
                state.found.clear();
            }
        }
        (request.outcome.ended, request.outcome.failure, request.failed_at) = (self.now, None, Time::NEVER);
        let traced = self.stream.steps_of_rows.map(|steps| steps.of(request.trace_row));
        // One more than the steps, so that none takes itself for the last while others have yet to start.
        request.active = 1;
        for (place, step) in stream.steps.iter().enumerate() {
            if step.after.is_empty() && traced.is_none_or(|traced| traced == place) {
                self.request.active += 1;
                self.start_step(place);
            }
        }
        self.request.active -= 1;
    }

    #[inline(always)]
    pub fn start_step(&mut self, place: usize) {
        let (request, step, now) = (&mut *self.request, &self.stream.stream.steps[place], self.now);
        let offered = request.outcome.offered;
        request.outcome.is_abandoned |= request.transaction.will_abandon && step.action.writes();
        if request.failed_at < now || request.outcome.is_abandoned {
            request.active -= 1;
            return;
        }
        let is_needed = step.unless_found.is_none_or(|other| !request.steps[other].has_found);
        if !is_needed || !self.choose_rows(place, step) {
            return self.end_step(place, now);
        }
        self.request.has_acted = true;
        let (arrival, stream) = (self.arrival(), &mut *self.stream);
        let quota = if stream.stream.counted_step == Some(place) { stream.quota } else { u64::MAX };
        if let Action::Wait(time) = step.action {
            stream.callers[place].tally(offered, self.world).runs += 1;
            return self.end_step(place, now + time);
        }
        let call = self.waiting.spare();
        (call.step, call.request, call.offered) = (place as u32, Some(self.id), offered);
        stream.callers[place].prepare(call, arrival, quota, self.world);
        let id = self.waiting.spare_call;
        match self.attempt_past_gate(id, place) {
            Standing::Ended(ref ending) => self.end_call(id, place, ending),
            Standing::WaitsUntil(time) => self.waiting.park(id, time),
        }
    }

    /// Takes one of the request's calls on from wherever it stands.
    #[inline(never)]
    pub fn resume_call(&mut self, id: CallId) {
        let call = &mut self.waiting.calls[id];
        let place = call.step as usize;
        let standing = self.stream.callers[place].wake(call, self.now, self.world);
        match standing.unwrap_or_else(|| self.attempt_past_gate(id, place)) {
            Standing::Ended(ref ending) => self.end_call(id, place, ending),
            Standing::WaitsUntil(time) => self.waiting.park(id, time),
        }
    }

    /// Sends an attempt, unless its gate holds it up.
    #[inline(always)]
    fn attempt_past_gate(&mut self, id: CallId, place: usize) -> Standing {
        let step = &self.stream.stream.steps[place];
        if let Some(gate) = &step.gate
            && let Some(standing) = self.wait_at_gate(id, step, gate)
        {
            return standing;
        }
        self.stream.callers[place].attempt(&mut self.waiting.calls[id], self.now, self.world)
    }

    /// Puts the step's rows into the spare call, and says whether there is anything to do.
    #[inline(always)]
    fn choose_rows(&mut self, place: usize, step: &Step) -> bool {
        let (arrival, request, rows) = (self.arrival(), &*self.request, &mut self.waiting.spare().rows);
        let (stream, population) = (&mut *self.stream, &mut self.world.storage.population);
        // These have been counted and checked already.
        if let (RowsFrom::Shared, None) = (&step.rows, &step.cohort) {
            copy_rows(&request.shared, rows);
            return true;
        }
        let is_counted = stream.stream.counted_step == Some(place) && request.transaction.restarts == 0;
        let quota = if is_counted { stream.quota } else { u64::MAX };
        match (&step.rows, &mut stream.callers[place].selector) {
            (RowsFrom::Shared, _) => copy_rows(&request.shared, rows),
            (RowsFrom::Step(other), _) => copy_rows(&request.steps[*other].found, rows),
            (_, None) => {
                rows.clear();
                return quota > 0;
            }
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
        let count = rows.len();
        if let Action::Point(point) = &step.action
            && let Err(exceeded) = limits::PARTS_OF_A_CALL.check((count * point.parts_per_row()) as u64)
        {
            self.waiting.abort(exceeded);
            return false;
        }
        count > 0
    }

    #[inline(always)]
    fn end_call(&mut self, id: CallId, place: usize, ending: &Ending) {
        let (request, stream, call) = (&mut *self.request, &mut *self.stream, &self.waiting.calls[id]);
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
            request.active -= 1;
            return self.waiting.drop_call(id);
        }
        let state = &mut request.steps[place];
        state.has_found |= ending.counts.rows > 0;
        if step.hands_on_rows
            && let Some(table) = step.action.table()
        {
            let presence = self.world.storage.population.presence(table);
            let is_found = |row: &&_| ending.counts.missing == 0 || presence.contains(**row);
            state.found.extend(call.rows.iter().filter(is_found).copied());
        }
        if stream.stream.counted_step == Some(place) && matches!(step.action, Action::Scan(_)) {
            stream.spend(ending.counts.rows);
        }
        if stream.stream.transaction.is_some() && step.action.writes() && !request.ends_with(place, step, ending.at) {
            request.transaction.writes.push((id, *ending));
            self.waiting.keep_call(id);
        } else {
            self.commit_call(id, ending);
        }
        self.end_step(place, ending.at);
    }

    #[inline(always)]
    pub fn commit_call(&mut self, id: CallId, ending: &Ending) {
        if let Some((indexed_at, _)) = ending.indexed {
            self.lend().publish_commit(id, indexed_at);
        }
        let call = &self.waiting.calls[id];
        self.stream.callers[call.step as usize].commit(call, ending, self.world);
        self.stream.record_index_lag(call.offered, ending, self.world);
        self.waiting.drop_call(id);
    }

    /// One run of a step ends at `at`, which is known now but may lie ahead.
    #[inline(always)]
    fn end_step(&mut self, place: usize, at: Time) {
        let (request, agenda) = (&mut *self.request, &mut self.waiting.agenda);
        request.outcome.ended = request.outcome.ended.max(at);
        request.steps[place].runs_left -= 1;
        if request.steps[place].runs_left > 0 {
            return agenda.schedule(at, Event::StartStep { request: self.id, step: place as u32 });
        }
        for &follower in &self.stream.stream.steps[place].followers {
            let state = &mut request.steps[follower];
            state.awaited -= 1;
            state.ready_at = state.ready_at.max(at);
            if state.awaited == 0 {
                request.active += 1;
                agenda.schedule(state.ready_at, Event::StartStep { request: self.id, step: follower as u32 });
            }
        }
        request.active -= 1;
    }
}
