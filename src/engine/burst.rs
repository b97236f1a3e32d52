//! One step's part of a [wave](super::wave): calls that were routed together.
//!
//! A call that simply succeeds in time is recorded on the spot, and committed with its neighbours.
//! Any other goes on as every call does.

use std::ops::Range;

use super::call::{Call, Standing, copy_rows};
use super::caller::Caller;
use super::dispatch::{Attempt, Slowest};
use super::journal;
use super::points::{Calls, Routing, write_rows};
use super::stream::StreamState;
use super::world::World;
use crate::cluster::Part;
use crate::recording::{Outcome, Recorder};
use crate::storage::Revisions;
use crate::units::Time;
use crate::workload::{Action, ArrivalList, Point, Rows, Stream};

/// The calls that one step makes for its stream's next arrivals.
#[derive(Debug)]
pub struct Burst<'p> {
    pub stream: usize,
    pub step: usize,
    point: &'p Point,
    pub rows_each: usize,
    pub parts_each: usize,
    pub arrivals: ArrivalList,
    rows: Rows,
    routing: Routing,
    /// The number of the first row's revision.
    first_revision: u64,
    /// How many calls have been committed, or have gone on by themselves.
    pub done: usize,
    plain: Plain,
    /// The plain calls after those.
    dispatched: Dispatched,
    /// Their latencies, where these have yet to be recorded.
    latencies: Vec<Time>,
}

/// What lets a call end with nothing more to be recorded than its latency.
#[derive(Debug, Clone, Copy, Default)]
struct Plain {
    stream: u32,
    deadline: Time,
    base_latency: Time,
    /// Its work finishes within this time, and before that moment.
    within: Time,
    until: Time,
    frame_end: Time,
}

/// Some plain calls, and their nanoseconds.
#[derive(Debug, Clone, Copy, Default)]
struct Dispatched {
    calls: usize,
    /// Those that end after their frame.
    late: u64,
    queue: u64,
    service: u64,
}

impl Plain {
    /// The latency of a plain call, which is added to `dispatched`, or else the call's slowest part.
    #[inline(always)]
    fn dispatch(
        &self,
        parts: &mut [Part],
        now: Time,
        dispatched: &mut Dispatched,
        world: &mut World,
    ) -> Result<Time, Slowest> {
        let slowest = world.dispatch(parts, now, self.deadline, self.until.min(Time(now.0 + self.within.0)));
        if !slowest.is_plain {
            return Err(slowest);
        }
        let (start, ended) = (slowest.start(parts), Time(slowest.finish.0 + self.base_latency.0));
        journal::note(self.stream, &Outcome { offered: now, ended, ..Outcome::default() });
        dispatched.calls += 1;
        dispatched.late += u64::from(ended >= self.frame_end);
        dispatched.queue = dispatched.queue.wrapping_add(start.0 - now.0);
        dispatched.service = dispatched.service.wrapping_add(slowest.finish.0 - start.0);
        Ok(Time(ended.0 - now.0))
    }
}

impl<'p> Burst<'p> {
    pub fn new(id: usize, stream: &'p Stream, step: usize) -> Self {
        let Action::Point(point) = &stream.steps[step].action else { unreachable!("only calls by key look ahead") };
        let rows_each = stream.most_rows(&stream.steps[step]) as usize;
        Self {
            stream: id,
            step,
            point,
            rows_each,
            parts_each: rows_each * point.parts_per_row(),
            arrivals: ArrivalList::default(),
            rows: Rows::new(),
            routing: Routing::default(),
            first_revision: 0,
            done: 0,
            plain: Plain::default(),
            dispatched: Dispatched::default(),
            latencies: Vec::new(),
        }
    }

    /// Chooses and routes a call for each of its arrivals, which are new and lie in the recorder's current frame.
    #[inline(never)]
    pub fn route(&mut self, caller: &mut Caller, recorder: &Recorder, world: &mut World) {
        let (point, arrivals) = (self.point, &self.arrivals);
        let (Some(&now), Some(selector)) = (arrivals.times.first(), &mut caller.selector) else { return };
        self.done = 0;
        selector.select_each(arrivals, &mut world.storage.population, &mut self.rows);
        if point.edit().is_some() {
            self.first_revision = world.storage.reserve_revisions(point.table, self.rows.len());
        }
        let calls = Calls {
            rows: &self.rows,
            rows_each: self.rows_each,
            now,
            is_retry: false,
            revisions: Revisions { first: self.first_revision, times: &arrivals.times, rows_each: self.rows_each },
        };
        self.routing.route(point, calls, world);
        let parts = &mut self.routing.parts[..arrivals.times.len() * self.parts_each];
        world.cluster.prefetch_servers(parts);
        caller.service.draw_each(parts, false);
        let (deadline, pool, base_latency) = (caller.step.client.deadline, &world.cluster.pool, world.base_latency);
        let (frame_end, next_frame_end) = recorder.frame_ends();
        self.plain = Plain {
            stream: self.stream as u32,
            deadline,
            base_latency,
            within: pool.safe_wait(deadline).min(deadline.min(recorder.slow_after()) - base_latency),
            until: pool.calm_until().min(next_frame_end - base_latency),
            frame_end,
        };
    }

    #[inline(always)]
    pub fn has_dispatched(&self) -> bool {
        self.dispatched.calls > 0
    }

    /// Dispatches the next call. If it is plain, it is left for [`Self::commit`], as other streams' calls would
    /// push its histogram out of the cache.
    #[inline(always)]
    pub fn dispatch_call(&mut self, now: Time, world: &mut World) -> Result<(), Slowest> {
        let Self { routing, plain, dispatched, .. } = self;
        let call = self.done + dispatched.calls;
        // The same code twice, which the compiler makes much shorter when it knows that there is one part.
        self.latencies.push(match self.parts_each {
            1 => plain.dispatch(std::slice::from_mut(&mut routing.parts[call]), now, dispatched, world)?,
            count => plain.dispatch(&mut routing.parts[call * count..][..count], now, dispatched, world)?,
        });
        Ok(())
    }

    /// Dispatches the calls before `until`, and stops after the first that is not plain.
    #[inline(always)]
    pub fn dispatch_calls(&mut self, until: Time, stream: &mut StreamState, world: &mut World) -> Option<Slowest> {
        match self.parts_each {
            1 => self.dispatch_calls_of(1, until, stream, world),
            parts_each => self.dispatch_calls_of(parts_each, until, stream, world),
        }
    }

    #[inline(always)]
    fn dispatch_calls_of(
        &mut self,
        parts_each: usize,
        until: Time,
        stream: &mut StreamState,
        world: &mut World,
    ) -> Option<Slowest> {
        let latencies = stream.recorder.latencies();
        let calls = self.routing.parts[self.done * parts_each..].chunks_exact_mut(parts_each);
        let (plain, mut dispatched, mut exception) = (self.plain, Dispatched::default(), None);
        for (&now, parts) in self.arrivals.times[self.done..].iter().zip(calls).take_while(|&(&now, _)| now < until) {
            match plain.dispatch(parts, now, &mut dispatched, world) {
                Ok(latency) => latencies.record(latency),
                Err(slowest) => {
                    exception = Some(slowest);
                    break;
                }
            }
        }
        self.dispatched = dispatched;
        exception
    }

    /// Counts the calls that have been dispatched and applies them to their rows. Returns how many they were.
    #[inline(always)]
    pub fn commit(&mut self, stream: &mut StreamState, world: &mut World) -> usize {
        let Dispatched { calls, late, queue, service } = std::mem::take(&mut self.dispatched);
        if calls > 0 {
            let (histogram, times, rows) =
                (stream.recorder.latencies(), &self.arrivals.times[self.done..], self.next_rows(calls));
            self.latencies.drain(..).for_each(|latency| histogram.record(latency));
            let tally = stream.callers[self.step].tally(times[0], world);
            tally.runs += calls as u64;
            tally.queue += u128::from(queue);
            tally.service += u128::from(service);
            tally.add_rows(self.routing.counts(self.point, rows.clone()));
            let revisions =
                Revisions { first: self.first_revision + rows.start as u64, times, rows_each: self.rows_each };
            write_rows(self.point, &self.rows[rows], revisions, &mut world.storage);
            if stream.is_tracked {
                let parts = &self.routing.parts[self.done * self.parts_each..][..calls * self.parts_each];
                let endings = parts.iter().map(|part| part.start + part.work + world.base_latency);
                stream.last_ending = endings.fold(stream.last_ending, Time::max);
            }
            self.done += calls;
        }
        if late > 0 {
            stream.recorder.complete_in_next_frame(late);
        }
        calls
    }

    #[inline(always)]
    fn next_rows(&self, calls: usize) -> Range<usize> {
        self.done * self.rows_each..(self.done + calls) * self.rows_each
    }

    /// Makes an ordinary `call` of the next, which has just been dispatched.
    #[inline(always)]
    pub fn hand_on(&mut self, slowest: Slowest, call: &mut Call, caller: &mut Caller, world: &mut World) -> Standing {
        let (now, rows) = (self.arrivals.times[self.done], self.next_rows(1));
        call.offered = now;
        call.revision = (self.first_revision + rows.start as u64, now);
        copy_rows(&self.rows[rows.clone()], &mut call.rows);
        caller.begin(call, now, world);
        let parts = &self.routing.parts[self.done * self.parts_each..][..self.parts_each];
        let mut attempt = Attempt { counts: self.routing.counts(self.point, rows), ..call.attempt(now) };
        attempt.absorb(parts, slowest, now, &mut world.mishaps);
        self.done += 1;
        caller.settle(call, &mut attempt, now, world)
    }
}
