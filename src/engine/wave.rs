//! Open loops of single calls, a wave at a time.
//!
//! Only the queues care about the order of calls from different streams. So where
//! [the plan allows](crate::workload::Stream::lookahead), each stream chooses and routes a
//! [burst](super::burst) of calls for the same stretch of time. These are then merged, and
//! dispatched one by one in their turn.

use super::dispatch::Slowest;
use super::main_loop::Engine;
use super::spread_sort::sort_spread;
use super::stream::StreamState;
use crate::units::Time;

/// Enough for any stream's number.
const STREAM_BITS: u32 = 16;
/// A time within a wave must fit in the other bits.
const LONGEST: Time = Time(u64::MAX >> STREAM_BITS);

#[derive(Debug)]
pub struct Wave {
    /// The streams that look ahead.
    members: Vec<usize>,
    length: Time,
    start: Time,
    /// The calls that have not been dispatched.
    calls_left: usize,
    /// The stream that has all the calls, if one has.
    only_stream: Option<usize>,
    /// Otherwise each call's time from the start and its stream, in order.
    merged: Vec<u64>,
    spare: Vec<u64>,
    /// The streams with calls that have been dispatched but not yet committed.
    uncommitted: Vec<usize>,
}

impl Wave {
    pub fn new(streams: &[StreamState]) -> Self {
        let lookahead = |&id: &usize| streams[id].stream.lookahead;
        let members: Vec<usize> = (0..streams.len()).filter(|id| lookahead(id) > Time::ZERO).collect();
        Self {
            length: members.iter().map(lookahead).fold(LONGEST, Time::min),
            members,
            start: Time::ZERO,
            calls_left: 0,
            only_stream: None,
            merged: Vec::new(),
            spare: Vec::new(),
            uncommitted: Vec::new(),
        }
    }

    /// The stream of the next call, in this wave or the next.
    #[inline(always)]
    pub fn next_stream(&self, streams: &[StreamState]) -> Option<usize> {
        match self.calls_left {
            0 => self.members.iter().copied().min_by_key(|&id| streams[id].arrivals.peek().time),
            left => self.only_stream.or_else(|| Some(unpack(self.start, self.merged[self.merged.len() - left]).1)),
        }
    }
}

#[inline(always)]
fn pack(since_start: Time, stream: usize) -> u64 {
    (since_start.0 << STREAM_BITS) | stream as u64
}

#[inline(always)]
fn unpack(start: Time, call: u64) -> (Time, usize) {
    (Time(start.0 + (call >> STREAM_BITS)), call as usize % (1 << STREAM_BITS))
}

impl Engine<'_> {
    /// Offers the next call, which is that of stream `id` at `now`, and those after it that come
    /// before `until`. Nothing is routed beyond `control`.
    #[inline(always)]
    pub(super) fn offer_wave(&mut self, (now, id): (Time, usize), until: Time, control: Time) {
        if self.wave.calls_left == 0 {
            self.gather_wave((now, id), control);
        }
        let exception = match self.wave.only_stream {
            Some(id) => {
                let (plain, exception) = self.streams[id].dispatch_calls(until.max(now + Time(1)), &mut self.world);
                self.wave.calls_left -= plain;
                exception.map(|slowest| (id, slowest))
            }
            None => self.dispatch_merged(until),
        };
        if let Some((id, slowest)) = exception {
            self.wave.calls_left -= 1;
            self.follow_exception(id, slowest);
        }
    }

    #[inline(never)]
    fn gather_wave(&mut self, (start, first): (Time, usize), control: Time) {
        let (mut end, wave) = (control.min(start + self.wave.length), &mut self.wave);
        for &id in &wave.members {
            if self.streams[id].arrivals.peek().time < end {
                end = end.min(self.streams[id].reach_of_burst(start, wave.members.len()));
            }
        }
        (wave.start, wave.only_stream) = (start, Some(first));
        for &id in &wave.members {
            let stream = &mut self.streams[id];
            if id == first || stream.arrivals.peek().time < end {
                wave.calls_left += stream.route_burst(end, &mut self.world);
                wave.only_stream.take_if(|only| *only != id);
            }
        }
        wave.merged.clear();
        for &id in wave.members.iter().filter(|_| wave.only_stream.is_none()) {
            let times = self.streams[id].times_of_burst();
            wave.merged.extend(times.map(|time| pack(Time(time.0 - start.0), id)));
        }
        sort_spread(&mut wave.merged, pack(end - start, 0), &mut wave.spare);
    }

    /// Stops at the first call that does not simply succeed.
    #[inline(never)]
    fn dispatch_merged(&mut self, until: Time) -> Option<(usize, Slowest)> {
        let (wave, mut exception) = (&mut self.wave, None);
        let (calls, streams) = (&wave.merged[wave.merged.len() - wave.calls_left..], &mut self.streams[..]);
        let (start, stop) = (wave.start, pack((until - wave.start).min(LONGEST), 0).max(calls[0] + 1));
        for (now, id) in calls.iter().take_while(|&&call| call < stop).map(|&call| unpack(start, call)) {
            let stream = &mut streams[id];
            if !stream.burst.has_dispatched() {
                wave.uncommitted.push(id);
            }
            if let Err(slowest) = stream.dispatch_call(now, &mut self.world) {
                exception = Some((id, slowest));
                break;
            }
        }
        // New rows were numbered in the order of their streams, and are cheapest to add in that order.
        wave.uncommitted.sort_unstable();
        for id in wave.uncommitted.drain(..) {
            wave.calls_left -= self.streams[id].commit_dispatched(&mut self.world);
        }
        exception
    }
}
