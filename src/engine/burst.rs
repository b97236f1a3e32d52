//! One stream's part of a [wave](super::wave): calls that were routed together.
//!
//! A call that simply succeeds in time is recorded on the spot, and committed with its neighbours.
//! Any other goes on as every call does.

use std::ops::Range;

use super::call::copy_rows;
use super::dispatch::{Attempt, Slowest};
use super::journal;
use super::main_loop::Engine;
use super::points::{Calls, Routing, write_rows};
use super::stream::StreamState;
use super::world::World;
use crate::cluster::{Part, ServiceTimes};
use crate::recording::{Histogram, Outcome};
use crate::schema::Moment;
use crate::storage::Revision;
use crate::units::Time;
use crate::workload::{Action, Arrival, Point, Rows};

/// The parts of a wave that stay in the cache.
const CACHED_PARTS: usize = 4096;
/// Fewer calls than the first number are not worth routing together, and more than the second gain nothing.
const CALLS: (usize, usize) = (128, 255);
/// The most parts in a burst and in a wave, unless a call alone has more.
const MOST_PARTS: (usize, usize) = (1 << 13, 1 << 19);

/// The calls of a stream's next arrivals.
#[derive(Debug, Default)]
pub struct Burst {
    rows: Rows,
    rows_each: usize,
    parts_each: usize,
    routing: Routing,
    /// The number of the first row's revision.
    first_revision: u64,
    /// Those that have not been committed.
    calls: Range<usize>,
    plain: Plain,
    /// The work of the calls that wait to be recorded.
    dispatched: Vec<Range<Time>>,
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
struct Recorded {
    calls: usize,
    /// Those that end after their frame.
    late: u64,
    queue: u64,
    service: u64,
}

impl Plain {
    /// When a plain call's work starts and finishes, or else its slowest part.
    #[inline(always)]
    fn dispatch(
        &self,
        parts: &mut [Part],
        now: Time,
        service: &mut ServiceTimes,
        world: &mut World,
    ) -> Result<Range<Time>, Slowest> {
        let slowest = world.dispatch(parts, now, self.deadline, self.until.min(Time(now.0 + self.within.0)), service);
        if slowest.is_plain { Ok(slowest.start(parts)..slowest.finish) } else { Err(slowest) }
    }

    #[inline(always)]
    fn record(&self, now: Time, work: Range<Time>, latencies: &mut Histogram, recorded: &mut Recorded) {
        let ended = Time(work.end.0 + self.base_latency.0);
        latencies.record(Time(ended.0 - now.0));
        journal::note(self.stream, &Outcome { offered: now, ended, ..Outcome::default() });
        recorded.calls += 1;
        recorded.late += u64::from(ended >= self.frame_end);
        recorded.queue = recorded.queue.wrapping_add(work.start.0 - now.0);
        recorded.service = recorded.service.wrapping_add(work.end.0 - work.start.0);
    }
}

impl Burst {
    #[inline(always)]
    pub fn has_dispatched(&self) -> bool {
        !self.dispatched.is_empty()
    }

    /// The rows of the next `count` calls, which are then done with.
    #[inline(always)]
    fn take(&mut self, count: usize) -> Range<usize> {
        self.calls.start += count;
        (self.calls.start - count) * self.rows_each..self.calls.start * self.rows_each
    }

    /// The revision of each row from `first_row` on, which is the first of the call at `arrivals[0]`.
    #[inline(always)]
    fn revisions<'a>(&self, first_row: usize, arrivals: &'a [Arrival]) -> impl Fn(usize) -> Revision + use<'a> {
        let (first, rows_each) = (self.first_revision + first_row as u64, self.rows_each);
        move |row| Revision { number: first + row as u64, time: Moment::from(arrivals[row / rows_each].time) }
    }
}

impl<'p> StreamState<'p> {
    #[inline(always)]
    fn point(&self) -> &'p Point {
        let Action::Point(point) = &self.stream.steps[0].action else { unreachable!("only calls by key look ahead") };
        point
    }

    /// The time before which a burst that begins at `now` must end, to be small enough for a wave of so many
    /// `streams` and to lie in one frame.
    pub(super) fn reach_of_burst(&mut self, now: Time, streams: usize) -> Time {
        let (point, burst) = (self.point(), &mut self.burst);
        burst.rows_each = self.stream.most_rows(&self.stream.steps[0]) as usize;
        burst.parts_each = burst.rows_each * point.parts_per_row();
        let most = MOST_PARTS.0.min(MOST_PARTS.1 / streams) / burst.parts_each;
        let calls = (CACHED_PARTS / streams / burst.parts_each).clamp(CALLS.0, CALLS.1).min(most).max(1);
        self.arrivals.look_past(calls);
        self.recorder.advance(now);
        self.arrivals.upcoming()[calls].time.min(self.recorder.frame_ends().0)
    }

    /// Chooses and routes the calls before `end`, but at least one, and returns how many they are.
    #[inline(never)]
    pub(super) fn route_burst(&mut self, end: Time, world: &mut World) -> usize {
        let point = self.point();
        let (caller, burst, upcoming) = (&mut self.callers[0], &mut self.burst, self.arrivals.upcoming());
        let count = upcoming.partition_point(|arrival| arrival.time < end).max(1);
        if let Some(selector) = &mut caller.selector {
            selector.select_each(&upcoming[..count], &mut world.storage.population, &mut burst.rows);
        }
        burst.calls = 0..count;
        if point.edit().is_some() {
            burst.first_revision = world.storage.reserve_revisions(point.table, burst.rows.len());
        }
        let calls = Calls {
            rows: &burst.rows,
            rows_each: burst.rows_each,
            parts_per_row: point.parts_per_row(),
            now: upcoming[0].time,
            is_retry: false,
            revision: &burst.revisions(0, upcoming),
        };
        burst.routing.route(point, calls, world);
        world.cluster.prefetch_servers(&burst.routing.parts[..count * burst.parts_each]);
        let (deadline, pool, base_latency) = (caller.step.client.deadline, &world.cluster.pool, world.base_latency);
        let (frame_end, next_frame_end) = self.recorder.frame_ends();
        burst.plain = Plain {
            stream: self.id,
            deadline,
            base_latency,
            within: pool.safe_wait(deadline).min(deadline.min(self.recorder.slow_after()) - base_latency),
            until: pool.calm_until().min(next_frame_end - base_latency),
            frame_end,
        };
        count
    }

    pub(super) fn times_of_burst(&self) -> impl Iterator<Item = Time> {
        self.arrivals.upcoming()[..self.burst.calls.len()].iter().map(|arrival| arrival.time)
    }

    /// Dispatches the next call. If it is plain, it is left for [`Self::commit_dispatched`], as other streams'
    /// calls would push its histogram out of the cache.
    #[inline(always)]
    pub(super) fn dispatch_call(&mut self, now: Time, world: &mut World) -> Result<(), Slowest> {
        let Burst { routing, parts_each, calls, plain, dispatched, .. } = &mut self.burst;
        let (call, service) = (calls.start + dispatched.len(), &mut self.callers[0].service);
        // The same code twice, which the compiler makes much shorter when it knows that there is one part.
        dispatched.push(match *parts_each {
            1 => plain.dispatch(std::slice::from_mut(&mut routing.parts[call]), now, service, world)?,
            count => plain.dispatch(&mut routing.parts[call * count..][..count], now, service, world)?,
        });
        Ok(())
    }

    /// Returns how many calls there were.
    pub(super) fn commit_dispatched(&mut self, world: &mut World) -> usize {
        let (plain, latencies, mut recorded) = (self.burst.plain, self.recorder.latencies(), Recorded::default());
        for (work, arrival) in self.burst.dispatched.iter().zip(self.arrivals.upcoming()) {
            plain.record(arrival.time, work.clone(), latencies, &mut recorded);
        }
        self.burst.dispatched.clear();
        self.commit(recorded, world)
    }

    /// Dispatches and commits the calls before `until`, as far as they are plain. Returns how many were.
    #[inline(always)]
    pub(super) fn dispatch_calls(&mut self, until: Time, world: &mut World) -> (usize, Option<Slowest>) {
        let (recorded, exception) = match self.burst.parts_each {
            1 => self.dispatch_calls_of(1, until, world),
            parts_each => self.dispatch_calls_of(parts_each, until, world),
        };
        (self.commit(recorded, world), exception)
    }

    #[inline(always)]
    fn dispatch_calls_of(&mut self, parts_each: usize, until: Time, world: &mut World) -> (Recorded, Option<Slowest>) {
        let (burst, service, latencies) = (&mut self.burst, &mut self.callers[0].service, self.recorder.latencies());
        let calls = burst.routing.parts[burst.calls.start * parts_each..].chunks_exact_mut(parts_each);
        let times = self.arrivals.upcoming()[..burst.calls.len()].iter().map(|arrival| arrival.time);
        let (plain, mut recorded) = (burst.plain, Recorded::default());
        for (now, parts) in times.zip(calls).take_while(|&(now, _)| now < until) {
            match plain.dispatch(parts, now, service, world) {
                Ok(work) => plain.record(now, work, latencies, &mut recorded),
                Err(slowest) => return (recorded, Some(slowest)),
            }
        }
        (recorded, None)
    }

    /// Counts the next calls, and applies them to their rows.
    #[inline(always)]
    fn commit(&mut self, Recorded { calls, late, queue, service }: Recorded, world: &mut World) -> usize {
        let (point, burst) = (self.point(), &mut self.burst);
        if calls > 0 {
            let (rows, arrivals) = (burst.take(calls), self.arrivals.upcoming());
            let tally = self.callers[0].tally(arrivals[0].time, world);
            tally.runs += calls as u64;
            tally.queue += u128::from(queue);
            tally.service += u128::from(service);
            tally.add_rows(burst.routing.counts(point, rows.clone()));
            write_rows(point, &burst.rows[rows.clone()], burst.revisions(rows.start, arrivals), &mut world.storage);
            self.arrivals.skip(calls);
        }
        if late > 0 {
            self.recorder.complete_in_next_frame(late);
        }
        calls
    }
}

impl Engine<'_> {
    /// Makes an ordinary call of the one that has just been dispatched.
    #[inline(never)]
    pub(super) fn follow_exception(&mut self, id: usize, slowest: Slowest) {
        let (stream, call) = (&mut self.streams[id], self.waiting.spare());
        let (point, arrival, rows) = (stream.point(), stream.arrivals.peek(), stream.burst.take(1));
        let (caller, burst) = (&mut stream.callers[0], &stream.burst);
        stream.arrivals.skip(1);
        call.offered = arrival.time;
        call.revision = burst.revisions(rows.start, &[arrival])(0);
        copy_rows(&burst.rows[rows.clone()], &mut call.rows);
        caller.begin(call, arrival.time, &self.world);
        let parts = &burst.routing.parts[rows.start * point.parts_per_row()..rows.end * point.parts_per_row()];
        let mut attempt = Attempt { counts: burst.routing.counts(point, rows), ..call.attempt(arrival.time) };
        attempt.absorb(parts, slowest, arrival.time, &mut self.world.mishaps);
        let standing = caller.settle(call, &mut attempt, arrival.time, &mut self.world);
        self.follow_one_call(id, 0, standing);
    }
}
