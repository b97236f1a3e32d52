//! Open loops of single calls, a wave at a time.
//!
//! Only the queues care about the order of calls. So where [the plan allows](crate::workload::Stream::lookahead),
//! each stream chooses and routes a [burst](super::burst) of calls for the same stretch of time, and a trace that
//! names operations one for each of them. These are then merged, and dispatched one by one in their turn.

use std::ops::Range;

use super::burst::Burst;
use super::dispatch::Slowest;
use super::main_loop::Engine;
use super::spread_sort::sort_spread;
use super::stream::StreamState;
use super::world::World;
use crate::units::Time;
use crate::workload::ArrivalList;

/// Enough for any burst's number.
const BURST_BITS: u32 = 16;
/// A time within a wave must fit in the other bits.
const LONGEST: Time = Time(u64::MAX >> BURST_BITS);
/// The parts of a wave that stay in the cache.
const CACHED_PARTS: usize = 4096;
/// Fewer calls than the first number are not worth routing together, and more than the second gain nothing.
const CALLS: (usize, usize) = (128, 255);
/// The most parts for a stream and for a wave, unless a call alone has more.
const MOST_PARTS: (usize, usize) = (1 << 13, 1 << 19);

#[derive(Debug, Default)]
pub struct Wave<'p> {
    members: Vec<Member>,
    /// For each of their steps.
    bursts: Vec<Burst<'p>>,
    length: Time,
    start: Time,
    /// The calls that have not been dispatched.
    calls_left: usize,
    /// The burst that has all the calls, if one has.
    only_burst: Option<usize>,
    /// Otherwise each call's time from the start and its burst, in order.
    merged: Vec<u64>,
    spare: Vec<u64>,
    /// Room for the arrivals of a stream with several steps.
    arrivals: ArrivalList,
    /// The bursts with calls that have been dispatched but not yet committed.
    uncommitted: Vec<usize>,
}

/// A stream that looks ahead.
#[derive(Debug, Clone)]
struct Member {
    stream: usize,
    bursts: Range<usize>,
    /// The most that it has in a wave.
    calls: usize,
}

#[inline(always)]
fn pack(since_start: Time, burst: usize) -> u64 {
    (since_start.0 << BURST_BITS) | burst as u64
}

#[inline(always)]
fn unpack(start: Time, call: u64) -> (Time, usize) {
    (Time(start.0 + (call >> BURST_BITS)), call as usize % (1 << BURST_BITS))
}

impl<'p> Wave<'p> {
    pub fn new(streams: &[StreamState<'p>]) -> Self {
        let members = || streams.iter().enumerate().filter(|(_, stream)| stream.looks_ahead());
        let (mut wave, count) = (Self { length: LONGEST, ..Self::default() }, members().count());
        for (id, stream) in members() {
            let first = wave.bursts.len();
            wave.bursts.extend((0..stream.callers.len()).map(|step| Burst::new(id, stream.stream, step)));
            let parts_each = wave.bursts[first..].iter().map(|burst| burst.parts_each).fold(1, usize::max);
            let most = MOST_PARTS.0.min(MOST_PARTS.1 / count) / parts_each;
            let calls = (CACHED_PARTS / count / parts_each).clamp(CALLS.0, CALLS.1).min(most).max(1);
            wave.members.push(Member { stream: id, bursts: first..wave.bursts.len(), calls });
            wave.length = wave.length.min(stream.lookahead);
        }
        wave
    }

    /// The stream and the time of the next call, in this wave or the next.
    #[inline(always)]
    pub fn next_call(&self, streams: &[StreamState]) -> Option<(Time, usize)> {
        if self.calls_left == 0 {
            let next = |member: &Member| (streams[member.stream].arrivals.next_time(), member.stream);
            return self.members.iter().map(next).min();
        }
        let (time, burst) = match self.only_burst {
            Some(only) => (self.bursts[only].arrivals.times[self.bursts[only].done], only),
            None => unpack(self.start, self.merged[self.merged.len() - self.calls_left]),
        };
        Some((time, self.bursts[burst].stream))
    }

    /// Routes the calls from the next, which is that of stream `first` at `start`, and none from `control` on.
    #[inline(never)]
    fn gather(&mut self, (start, first): (Time, usize), control: Time, streams: &mut [StreamState], world: &mut World) {
        let mut end = control.min(start + self.length);
        for member in &self.members {
            let stream = &mut streams[member.stream];
            if stream.arrivals.next_time() < end {
                stream.arrivals.look_past(member.calls);
                stream.recorder.advance(start);
                end = end.min(stream.arrivals.upcoming()[member.calls]).min(stream.recorder.frame_ends().0);
            }
        }
        let takes_part = |id: usize, streams: &[StreamState]| id == first || streams[id].arrivals.next_time() < end;
        let mut taking_part = self.members.iter().filter(|member| takes_part(member.stream, streams));
        let only_member = taking_part.next().filter(|_| taking_part.next().is_none());
        let is_in_order = only_member.is_some();
        self.only_burst = only_member.filter(|member| member.bursts.len() == 1).map(|member| member.bursts.start);
        self.start = start;
        self.merged.clear();
        for place in 0..self.members.len() {
            let Member { stream, bursts, .. } = self.members[place].clone();
            if takes_part(stream, streams) {
                // A stream can have more arrivals at one instant than it may have calls in a wave.
                let calls = streams[stream].arrivals.upcoming().partition_point(|&time| time < end).max(1);
                self.route(bursts, calls, &mut streams[stream], world);
            }
        }
        if !is_in_order {
            sort_spread(&mut self.merged, pack(end - start, 0), &mut self.spare);
        }
    }

    /// Makes `bursts` of the stream's next `calls`, or of as many as it has rows left for.
    #[inline(always)]
    fn route(&mut self, bursts: Range<usize>, calls: usize, stream: &mut StreamState, world: &mut World) {
        let (start, first, bursts) = (self.start, bursts.start, &mut self.bursts[bursts]);
        let rows_each = bursts[0].rows_each as u64;
        let calls = if stream.is_tracked { calls.min((stream.quota / rows_each) as usize) } else { calls };
        let entry = |time: Time, step: usize| pack(Time(time.0 - start.0), first + step);
        if let Some(steps) = stream.steps_of_rows.filter(|_| bursts.len() > 1) {
            stream.arrivals.take(calls, &mut self.arrivals);
            bursts.iter_mut().for_each(|burst| burst.arrivals.clear());
            self.merged.extend(self.arrivals.iter().map(|arrival| {
                let step = steps.of(arrival.trace_row);
                bursts[step].arrivals.push(arrival);
                entry(arrival.time, step)
            }));
        } else {
            stream.arrivals.take(calls, &mut bursts[0].arrivals);
            if self.only_burst.is_none() {
                self.merged.extend(bursts[0].arrivals.times.iter().map(|&time| entry(time, 0)));
            }
        }
        for (burst, caller) in bursts.iter_mut().zip(&mut stream.callers) {
            burst.route(caller, &stream.recorder, world);
        }
        stream.spend(calls as u64 * rows_each);
        self.calls_left += calls;
    }

    /// Dispatches the next call, which is at `now`, and those after it that come before `until`. It stops at the
    /// first that does not simply succeed.
    #[inline(always)]
    fn dispatch(
        &mut self,
        now: Time,
        until: Time,
        streams: &mut [StreamState],
        world: &mut World,
    ) -> Option<(usize, Slowest)> {
        let Some(only) = self.only_burst else { return self.dispatch_merged(until, streams, world) };
        let burst = &mut self.bursts[only];
        let stream = &mut streams[burst.stream];
        let exception = burst.dispatch_calls(until.max(now + Time(1)), stream, world);
        self.calls_left -= burst.commit(stream, world);
        exception.map(|slowest| (only, slowest))
    }

    #[inline(never)]
    fn dispatch_merged(
        &mut self,
        until: Time,
        streams: &mut [StreamState],
        world: &mut World,
    ) -> Option<(usize, Slowest)> {
        let (calls, bursts) = (&self.merged[self.merged.len() - self.calls_left..], &mut self.bursts[..]);
        let (start, stop) = (self.start, pack((until - self.start).min(LONGEST), 0).max(calls[0] + 1));
        let mut exception = None;
        for (now, id) in calls.iter().take_while(|&&call| call < stop).map(|&call| unpack(start, call)) {
            let burst = &mut bursts[id];
            if !burst.has_dispatched() {
                self.uncommitted.push(id);
            }
            if let Err(slowest) = burst.dispatch_call(now, world) {
                exception = Some((id, slowest));
                break;
            }
        }
        // New rows were numbered in the order of their streams, and are cheapest to add in that order.
        self.uncommitted.sort_unstable();
        for id in self.uncommitted.drain(..) {
            let burst = &mut bursts[id];
            self.calls_left -= burst.commit(&mut streams[burst.stream], world);
        }
        exception
    }
}

impl Engine<'_> {
    /// Offers the next call, which is that of stream `id` at `now`, and those after it that come
    /// before `until`. Nothing is routed beyond `control`.
    #[inline(always)]
    pub(super) fn offer_wave(&mut self, (now, id): (Time, usize), until: Time, control: Time) {
        if self.wave.calls_left == 0 {
            self.wave.gather((now, id), control, &mut self.streams, &mut self.world);
        }
        if let Some((burst, slowest)) = self.wave.dispatch(now, until, &mut self.streams, &mut self.world) {
            self.follow_exception(burst, slowest);
        }
    }

    #[inline(never)]
    fn follow_exception(&mut self, burst: usize, slowest: Slowest) {
        let burst = &mut self.wave.bursts[burst];
        let (id, step) = (burst.stream, burst.step);
        let standing =
            burst.hand_on(slowest, self.waiting.spare(), &mut self.streams[id].callers[step], &mut self.world);
        self.wave.calls_left -= 1;
        self.follow_one_call(id, step, standing);
    }
}
