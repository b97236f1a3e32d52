//! A call's attempts: sending their parts, hearing back, and trying again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use tabletsim::recording::Failure;
use tabletsim::units::Time;

use super::keyspace::{Bytes, Values};
use super::server::{Happening, Job};
use super::{Event, Model, Rank, Ticket};
use crate::design::{Op, Step};

#[derive(Clone, Default)]
pub struct Call {
    pub request: usize,
    pub stream: usize,
    pub step: usize,
    pub rows: Vec<u64>,
    /// What an update does to each row.
    pub changes: Vec<Values>,
    pub lanes: Vec<(Bytes, Bytes)>,
    pub retries: u32,
}

#[derive(Clone)]
pub struct Part {
    pub keyspace: usize,
    pub key: Bytes,
    pub work: Time,
    /// Added for the first part that goes to a tablet.
    pub overhead: Time,
    pub is_awaited: bool,
}

/// What an attempt has to send, and what it will have found.
#[derive(Default)]
pub struct Work {
    /// Each is sent when the one before has finished.
    pub stages: VecDeque<Vec<Part>>,
    pub found: Vec<u64>,
    pub tombstones: u64,
    /// By lane.
    pub last_rows: Vec<Option<Bytes>>,
}

#[derive(Default)]
pub struct Attempt {
    call: usize,
    deadline: Time,
    work: Option<Work>,
    /// The parts whose tablets were paused.
    held: Vec<Part>,
    unfinished: usize,
    is_over: bool,
    ticket: Ticket,
    foreseen: Foreseen,
}

#[derive(Default)]
struct Foreseen {
    finish: Time,
    is_rejected: bool,
    indexed_at: Time,
    succeeds: bool,
    backoff: Option<Time>,
}

/// What one step may still spend on retries.
#[derive(Default)]
pub struct Retries {
    tokens: f64,
    pending: u64,
}

impl<'d> Model<'d> {
    pub(super) fn step_of(&self, call: &Call) -> &'d Step {
        &self.design.streams[call.stream].steps[call.step]
    }

    pub(super) fn begin_call(&mut self, mut call: Call) {
        let retries = self.retries.entry((call.stream, call.step)).or_default();
        retries.tokens = (retries.tokens + self.design.streams[call.stream].client.budget.unwrap_or(0.0)).min(100.0);
        let changes = |_| self.draws.new_values(call.stream, call.step, self.now).into_iter().collect();
        call.changes = call.rows.iter().map(changes).collect();
        if let Op::Scan(scan) = self.step_of(&call).op {
            call.lanes = self.lanes(&call, scan);
        }
        self.calls.push(call);
        self.begin_attempt(self.calls.len() - 1);
    }

    pub(super) fn begin_attempt(&mut self, id: usize) {
        let (call, attempt) = (&self.calls[id], self.attempts.len());
        let (step, deadline) = (self.step_of(call), self.now + self.design.streams[call.stream].client.deadline);
        self.retries.get_mut(&(call.stream, call.step)).unwrap().pending -= u64::from(call.retries > 0);
        self.attempts.push(Attempt { call: id, deadline, ..Attempt::default() });
        // A read by key waits until its rows have reached their indexes.
        let indexed = call.rows.iter().filter_map(|&row| self.indexed_at.get(&(step.table, row)).copied());
        match indexed.max().filter(|&time| step.op == Op::Read && time > self.now) {
            Some(time) if time > deadline => self.settle(attempt, false, Failure::Contention),
            Some(time) => self.send_at(time, attempt),
            None => self.send(attempt),
        }
    }

    fn send_at(&mut self, time: Time, attempt: usize) {
        let rank = Rank::FollowUp(self.ticket());
        self.schedule(time, rank, Event::Send { attempt });
    }

    /// Sends the parts that were held or, if there are none, the next stage.
    pub(super) fn send(&mut self, id: usize) {
        let call = &self.calls[self.attempts[id].call];
        let mut work = self.attempts[id].work.take().unwrap_or_else(|| match self.step_of(call).op {
            Op::Scan(scan) => self.work_of_scan(call, scan),
            _ => self.work_by_key(call),
        });
        let held = std::mem::take(&mut self.attempts[id].held);
        let parts = if held.is_empty() { self.draw_times(id, work.stages.pop_front().unwrap()) } else { held };
        let has_more_stages = !work.stages.is_empty();
        self.attempts[id].work = Some(work);
        let resumes = self.send_parts(id, parts);

        let Attempt { deadline, foreseen: Foreseen { finish, is_rejected, .. }, .. } = self.attempts[id];
        match resumes {
            Some(time) if time < deadline && !is_rejected => self.send_at(time, id),
            None if has_more_stages && finish < deadline && !is_rejected => self.attempts[id].ticket = self.ticket(),
            _ => {
                let is_complete = resumes.is_none() && !has_more_stages && !is_rejected;
                self.settle(
                    id,
                    is_complete && finish + self.design.cluster.base_latency <= deadline,
                    Failure::Deadline,
                );
            }
        }
    }

    /// Gives each part the time that it will really take.
    fn draw_times(&mut self, id: usize, mut parts: Vec<Part>) -> Vec<Part> {
        let (Call { stream, step, retries, .. }, mut visited) = (&self.calls[self.attempts[id].call], BTreeSet::new());
        for part in &mut parts {
            let is_first = visited.insert((part.keyspace, self.keyspaces[part.keyspace].tablet_of(&part.key)));
            let mean = if is_first { part.work + part.overhead } else { part.work };
            part.work = self.draws.service_time(*stream, *step, mean, *retries > 0);
        }
        parts
    }

    /// Returns when the first of the paused tablets that it met comes back.
    fn send_parts(&mut self, id: usize, parts: Vec<Part>) -> Option<Time> {
        let (mut waits, mut pauses, now) = (BTreeMap::new(), Vec::new(), self.now);
        for part in parts {
            let start = self.keyspaces[part.keyspace].tablet_of(&part.key).clone();
            let (tablet, name) = (self.keyspaces[part.keyspace].tablets[&start], (part.keyspace, start));
            if part.is_awaited && tablet.paused_until > now {
                pauses.push(tablet.paused_until);
                self.attempts[id].held.push(part);
                continue;
            }
            let caller = part.is_awaited.then_some((id, self.attempts[id].deadline));
            let job = Job { caller, work: part.work };
            let forecast = self.server(tablet.server).forecast(job, now);
            // A tablet takes or refuses all of a call's rows, by the wait of the first.
            let wait = *waits.entry(name).or_insert(forecast.start - now);
            let is_refused = part.is_awaited && self.design.cluster.max_wait.is_some_and(|longest| wait > longest);
            if is_refused {
                self.reply(id, Some(Failure::Refused));
            } else {
                self.server(tablet.server).enqueue(job);
            }
            let Attempt { unfinished, foreseen, .. } = &mut self.attempts[id];
            if part.is_awaited {
                *unfinished += 1;
                foreseen.is_rejected |= is_refused || forecast.fate == Happening::Lost;
                foreseen.finish =
                    foreseen.finish.max(if forecast.fate == Happening::Dropped { Time::NEVER } else { forecast.end });
            } else {
                foreseen.indexed_at = foreseen.indexed_at.max(forecast.end + (tablet.paused_until - now));
            }
        }
        pauses.into_iter().min()
    }

    /// The attempt has nothing more to send. Without a reply, it ends at its deadline with `failure`.
    fn settle(&mut self, id: usize, succeeds: bool, failure: Failure) {
        let call = self.calls[self.attempts[id].call].clone();
        self.attempts[id].ticket = self.ticket();
        self.attempts[id].foreseen.succeeds = succeeds;
        if succeeds {
            self.commit(id, call);
        } else {
            self.attempts[id].foreseen.backoff = self.grant_retry(&call);
        }
        self.schedule(self.attempts[id].deadline, Rank::Deadline, Event::Reply { attempt: id, failure: Some(failure) });
    }

    fn commit(&mut self, id: usize, call: Call) {
        let step = self.step_of(&call);
        if let Op::Scan(scan) = step.op {
            let last_rows = self.attempts[id].work.iter().flat_map(|work| &work.last_rows).enumerate();
            let cursors = last_rows.filter_map(|(lane, key)| Some((lane, [key.as_deref()?, &[0]].concat())));
            for (lane, next) in cursors.filter(|_| scan.from == "cursor") {
                self.cursors.insert((call.stream, call.step, lane), next);
            }
            return;
        }
        for (row, changes) in call.rows.into_iter().zip(call.changes) {
            self.write(step.table, step.op, row, changes);
            let indexed_at = self.indexed_at.entry((step.table, row)).or_default();
            *indexed_at = self.attempts[id].foreseen.indexed_at.max(*indexed_at);
        }
    }

    fn grant_retry(&mut self, call: &Call) -> Option<Time> {
        let client = &self.design.streams[call.stream].client;
        let retries = self.retries.get_mut(&(call.stream, call.step)).unwrap();
        let price = client.budget.map_or(0.0, |_| 1.0);
        if call.retries + 1 == client.attempts || retries.pending == client.max_pending || retries.tokens < price {
            return None;
        }
        retries.pending += 1;
        retries.tokens -= price;
        let longest = (client.backoff * (1 << call.retries)).min(client.max_backoff);
        Some(longest.scaled(1.0 - client.jitter * self.draws.jitter(call.stream, call.step)))
    }

    fn reply(&mut self, attempt: usize, failure: Option<Failure>) {
        self.schedule(self.now + self.design.cluster.base_latency, Rank::Reply, Event::Reply { attempt, failure });
    }

    pub(super) fn hear_of_job(&mut self, id: usize, happening: Happening) {
        let attempt = &mut self.attempts[id];
        attempt.unfinished -= usize::from(happening == Happening::Finished);
        let has_finished_stage = happening == Happening::Finished && attempt.unfinished == 0 && attempt.held.is_empty();
        if happening == Happening::Lost {
            self.reply(id, Some(Failure::Unavailable));
        } else if has_finished_stage && attempt.work.iter().all(|work| work.stages.is_empty()) {
            self.reply(id, None);
        } else if has_finished_stage && self.now < attempt.deadline {
            let rank = Rank::FollowUp(attempt.ticket);
            self.schedule(self.now, rank, Event::Send { attempt: id });
        }
    }

    pub(super) fn end_attempt(&mut self, id: usize, failure: Option<Failure>) {
        let attempt = &mut self.attempts[id];
        if std::mem::replace(&mut attempt.is_over, true) {
            return;
        }
        assert_eq!(attempt.foreseen.succeeds, failure.is_none(), "the forecast was wrong");
        let (call, ticket) = (attempt.call, attempt.ticket);
        if let Some(backoff) = attempt.foreseen.backoff {
            self.calls[call].retries += 1;
            return self.schedule(self.now + backoff, Rank::FollowUp(ticket), Event::BeginAttempt { call });
        }
        let work = attempt.work.take().unwrap_or_default();
        self.end_call(self.calls[call].clone(), work, failure, ticket);
    }
}
