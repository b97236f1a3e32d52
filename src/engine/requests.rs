//! Requests of several [steps](super::steps), from their offer to their end.

use super::audit::bytes_of;
use super::call::{Blame, CallId};
use super::main_loop::Engine;
use super::steps::StepState;
use super::stream::StreamState;
use super::transactions::TransactionState;
use super::waiting::Waiting;
use super::world::World;
use crate::plan::limits;
use crate::recording::Outcome;
use crate::units::Time;
use crate::workload::{Arrival, Rows, RowsFrom};

pub type RequestId = u32;

#[derive(Debug, Default)]
pub struct Request {
    stream: usize,
    pub trace_row: usize,
    pub shared: Rows,
    pub steps: Vec<StepState>,
    /// The steps that are under way or about to start. The request ends when there are none.
    pub active: u32,
    /// Whether any step was not skipped.
    pub has_acted: bool,
    pub outcome: Outcome,
    /// When the first of its steps fails. That is known beforehand, but stops the others only from then on.
    pub failed_at: Time,
    pub blame: Blame,
    pub transaction: TransactionState,
}

impl Request {
    pub fn bytes_held(&self) -> usize {
        let rows = self.steps.iter().map(|step| &step.found).chain([&self.shared]).map(|rows| size_of_val(&rows[..]));
        bytes_of(&self.steps) + bytes_of(&self.transaction.locks) + rows.sum::<usize>()
    }
}

/// What happens to a request next.
pub enum Cue {
    Begin,
    StartStep(usize),
    Resume(CallId),
    Restart,
}

/// A request at the instant at which something happens to it, with all that it can act on.
pub struct Running<'e, 'p> {
    pub id: RequestId,
    pub now: Time,
    pub request: &'e mut Request,
    pub stream: &'e mut StreamState<'p>,
    pub world: &'e mut World<'p>,
    pub waiting: &'e mut Waiting,
}

impl<'p> Engine<'p> {
    #[inline(never)]
    pub(super) fn begin_request(&mut self, stream: usize, arrival: Arrival) {
        let id = self.requests.claim();
        if let Err(exceeded) = limits::WAITING_REQUESTS.check(self.requests.peak()) {
            self.waiting.abort(exceeded);
        }
        (self.requests[id].stream, self.requests[id].trace_row) = (stream, arrival.trace_row);
        if self.running(id, arrival.time).choose_shared_rows() {
            self.carry_on(id, arrival.time, Cue::Begin);
        } else {
            self.requests.free(id);
        }
    }

    #[inline(never)]
    pub(super) fn start_step(&mut self, id: RequestId, place: usize, now: Time) {
        self.carry_on(id, now, Cue::StartStep(place));
    }

    /// Takes the request further, and ends it if that was the last of its steps.
    #[inline(always)]
    pub(super) fn carry_on(&mut self, id: RequestId, now: Time, cue: Cue) {
        let mut running = self.running(id, now);
        match cue {
            Cue::Begin => running.begin(),
            Cue::StartStep(place) => running.start_step(place),
            Cue::Resume(call) => running.resume_call(call),
            Cue::Restart => running.restart(),
        }
        if running.request.active == 0 && running.end_steps() {
            self.requests.free(id);
        }
    }

    #[inline(always)]
    fn running(&mut self, id: RequestId, now: Time) -> Running<'_, 'p> {
        let request = &mut self.requests[id];
        let stream = &mut self.streams[request.stream];
        Running { id, now, request, stream, world: &mut self.world, waiting: &mut self.waiting }
    }
}

impl<'p> Running<'_, 'p> {
    /// A copy for a function that is not inlined, so that this one can stay in registers.
    #[inline(always)]
    pub fn lend(&mut self) -> Running<'_, 'p> {
        let Self { id, now, request, stream, world, waiting } = self;
        Running { id: *id, now: *now, request, stream, world, waiting }
    }

    #[inline(always)]
    pub fn arrival(&self) -> Arrival {
        Arrival { time: self.now, trace_row: self.request.trace_row }
    }

    /// False if there are none left.
    #[inline(always)]
    fn choose_shared_rows(&mut self) -> bool {
        let (arrival, stream, rows) = (self.arrival(), &mut *self.stream, &mut self.request.shared);
        let Some(selector) = &mut stream.shared else { return true };
        let population = &mut self.world.storage.population;
        selector.select(arrival, stream.quota, population, rows);
        if rows.is_empty() {
            stream.run_out();
            return false;
        }
        // An update is seldom the first step, so the old values have time to arrive.
        if !stream.shared_fields.is_empty() {
            population.prefetch_values(&stream.shared_fields, rows);
        }
        if stream.stream.total_rows.is_some() {
            let sharing = || stream.stream.steps.iter().filter(|step| matches!(step.rows, RowsFrom::Shared));
            let values = &mut stream.callers[0].values;
            let mut is_wanted = |row| {
                sharing().any(|step| {
                    step.cohort.as_ref().is_none_or(|cohort| cohort.includes(row, arrival.time, population, values))
                })
            };
            let wanted = rows.iter().filter(|&&row| is_wanted(row)).count();
            stream.spend(wanted as u64);
        }
        true
    }

    #[inline(always)]
    fn begin(&mut self) {
        let request = &mut *self.request;
        (request.has_acted, request.blame.cause) = (false, None);
        request.outcome = Outcome { offered: self.now, ..Outcome::default() };
        request.transaction.begin(self.stream);
        self.stream.recorder.hold(self.now);
        self.start_steps();
    }

    /// Says whether the request is over, and is not a transaction that will begin again.
    #[inline(always)]
    fn end_steps(&mut self) -> bool {
        self.request.outcome.ended = self.request.outcome.ended.max(self.now);
        if self.stream.stream.transaction.is_some() && self.end_transaction().is_continue() {
            return false;
        }
        let Request { outcome, ref blame, has_acted, .. } = *self.request;
        self.stream.recorder.release(outcome.offered);
        // A request whose steps were all skipped was never sent, and is not counted.
        if has_acted || outcome.is_abandoned {
            self.stream.end_request(outcome, blame, self.world, &mut self.waiting.agenda);
        } else {
            self.stream.free_worker(outcome, &mut self.waiting.agenda);
        }
        true
    }
}
