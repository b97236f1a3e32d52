//! A request and its steps.

use tabletsim::engine::journal::Entry;
use tabletsim::recording::Failure;
use tabletsim::units::Time;

use super::calls::{Call, Work};
use super::{Event, Model, Rank, Ticket};
use crate::design::{Load, Op, Rows};

pub struct Request {
    entry: Entry,
    shared: Vec<u64>,
    steps: Vec<StepState>,
    /// The steps that are under way or about to start.
    active: usize,
    first_failure: Option<(Time, Ticket, Failure)>,
    last_ticket: Ticket,
}

#[derive(Clone, Default)]
struct StepState {
    runs: u32,
    found: Vec<u64>,
    ticket: Ticket,
}

impl Model<'_> {
    pub(super) fn offer(&mut self, stream: usize) {
        let (described, request, now) = (&self.design.streams[stream], self.requests.len(), self.now);
        if now >= self.design.duration {
            return;
        }
        let shared = described.shared.map(|rows| self.pick(stream, None, described.steps[0].table, rows));
        let first: Vec<usize> =
            (0..described.steps.len()).filter(|&step| described.steps[step].after.is_empty()).collect();
        self.requests.push(Request {
            entry: Entry { offered: now, stream, ended: now, failure: None, retries: 0, tombstones: 0 },
            shared: shared.unwrap_or_default(),
            steps: vec![StepState::default(); described.steps.len()],
            active: first.len(),
            first_failure: None,
            last_ticket: 0,
        });
        first.into_iter().for_each(|step| self.start_step(request, step));
    }

    pub(super) fn start_step(&mut self, request: usize, step: usize) {
        let (ticket, state) = (self.ticket(), &self.requests[request]);
        let stream = state.entry.stream;
        let described = &self.design.streams[stream].steps[step];
        if state.first_failure.is_some_and(|(time, ..)| time < self.now) {
            return self.deactivate(request, ticket);
        }
        if described.if_missing.is_some_and(|other| !state.steps[other].found.is_empty()) {
            return self.end_step(request, step, ticket);
        }
        let rows = match described.rows {
            Rows::Shared => state.shared.clone(),
            Rows::FoundBy(other) => state.steps[other].found.clone(),
            wanted => self.pick(stream, Some(step), described.table, wanted),
        };
        match described.op {
            Op::Wait(time) => self.schedule(self.now + time, Rank::Reply, Event::Waited { request, step, ticket }),
            _ if rows.is_empty() && described.rows != Rows::None => self.end_step(request, step, ticket),
            _ => self.begin_call(Call { request, stream, step, rows, ..Call::default() }),
        }
    }

    pub(super) fn end_call(&mut self, call: Call, work: Work, failure: Option<Failure>, ticket: Ticket) {
        let request = &mut self.requests[call.request];
        request.entry.retries += call.retries;
        request.entry.tombstones += work.tombstones;
        if let Some(failure) = failure {
            request.first_failure = request.first_failure.into_iter().chain([(self.now, ticket, failure)]).min();
            return self.deactivate(call.request, ticket);
        }
        *self.rows_handled.entry((call.stream, call.step)).or_default() += work.found.len() as u64;
        request.steps[call.step].found.extend(work.found);
        self.end_step(call.request, call.step, ticket);
    }

    pub(super) fn end_step(&mut self, request: usize, ended: usize, ticket: Ticket) {
        let state = &mut self.requests[request];
        let steps = &self.design.streams[state.entry.stream].steps;
        state.steps[ended].runs += 1;
        state.steps[ended].ticket = ticket;
        let is_done = |step: usize| state.steps[step].runs == steps[step].repeat;
        let is_freed =
            |&step: &usize| steps[step].after.contains(&ended) && steps[step].after.iter().all(|&other| is_done(other));
        let next: Vec<usize> = if is_done(ended) { (0..steps.len()).filter(is_freed).collect() } else { vec![ended] };
        for step in next {
            let state = &mut self.requests[request];
            let rank = Rank::FollowUp(
                steps[step].after.iter().map(|&other| state.steps[other].ticket).fold(ticket, Ticket::max),
            );
            state.active += 1;
            self.schedule(self.now, rank, Event::StartStep { request, step });
        }
        self.deactivate(request, ticket);
    }

    fn deactivate(&mut self, request: usize, ticket: Ticket) {
        let request = &mut self.requests[request];
        request.active -= 1;
        request.last_ticket = request.last_ticket.max(ticket);
        if request.active > 0 {
            return;
        }
        let entry =
            Entry { ended: self.now, failure: request.first_failure.map(|(.., failure)| failure), ..request.entry };
        let rank = Rank::FollowUp(request.last_ticket);
        self.journal.push(entry);
        if let Load::Workers(_) = self.design.streams[entry.stream].load {
            // A worker whose turn took no time, or failed at once, rests, or the clock would stand still.
            let took = entry.ended - entry.offered;
            let rest = Time::from_millis(u64::from(took == Time::ZERO || (entry.failure.is_some() && took.0 <= 1000)));
            self.schedule(self.now + rest, rank, Event::Offer { stream: entry.stream });
        }
    }
}
