use std::ops::Range;

use super::replay::Replaying;
use super::{Curve, Load};
use crate::random::{Rng, Seed, fill_exponentials};
use crate::units::Time;

/// Arrivals are drawn this many at a time, which keeps the generator in registers.
pub(super) const BLOCK: usize = 128;

/// When a request is offered.
#[derive(Debug, Clone, Copy)]
pub struct Arrival {
    pub time: Time,
    /// The row of the trace that it replays, if it does.
    pub trace_row: usize,
}

impl Arrival {
    pub const fn at(time: Time) -> Self {
        Self { time, trace_row: 0 }
    }
}

/// Some arrivals, in order.
#[derive(Debug, Default)]
pub struct ArrivalList {
    pub times: Vec<Time>,
    /// Empty unless they replay a trace.
    pub trace_rows: Vec<usize>,
}

impl ArrivalList {
    #[inline(always)]
    pub fn get(&self, place: usize) -> Arrival {
        Arrival { time: self.times[place], trace_row: self.trace_rows.get(place).copied().unwrap_or(0) }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Arrival> {
        (0..self.times.len()).map(|place| self.get(place))
    }

    #[inline(always)]
    pub fn push(&mut self, arrival: Arrival) {
        self.times.push(arrival.time);
        self.trace_rows.push(arrival.trace_row);
    }

    pub fn clear(&mut self) {
        self.times.clear();
        self.trace_rows.clear();
    }
}

/// The arrivals of an open loop, in order. After the last they are at [`Time::NEVER`].
#[derive(Debug)]
pub struct Arrivals<'p> {
    drawn: ArrivalList,
    /// That of the next.
    place: usize,
    source: Source<'p>,
}

#[derive(Debug)]
enum Source<'p> {
    Poisson(Poisson),
    Trace(Replaying<'p>),
    Nothing,
}

impl<'p> Arrivals<'p> {
    pub fn new(load: &'p Load, seed: Seed) -> Self {
        let source = match load {
            Load::Rate(rate) => Source::Poisson(Poisson::new(rate, seed)),
            Load::Trace(replay) => Source::Trace(Replaying::new(replay, seed)),
            Load::Workers(_) => Source::Nothing,
        };
        let mut arrivals = Self { drawn: ArrivalList::default(), place: 0, source };
        arrivals.draw_block();
        arrivals
    }

    #[inline(always)]
    pub fn peek(&self) -> Arrival {
        self.drawn.get(self.place)
    }

    #[inline(always)]
    pub fn next_time(&self) -> Time {
        self.drawn.times[self.place]
    }

    /// The times of the next arrivals, at least one.
    #[inline(always)]
    pub fn upcoming(&self) -> &[Time] {
        &self.drawn.times[self.place..]
    }

    /// Replaces `list` with some of the [upcoming](Self::upcoming) arrivals, and moves past them.
    #[inline(always)]
    pub fn take(&mut self, count: usize, list: &mut ArrivalList) {
        let places = self.place..self.place + count;
        list.clear();
        list.times.extend_from_slice(&self.drawn.times[places.clone()]);
        if let Some(trace_rows) = self.drawn.trace_rows.get(places) {
            list.trace_rows.extend_from_slice(trace_rows);
        }
        self.skip(count);
    }

    /// Moves past some of the [upcoming](Self::upcoming) arrivals.
    #[inline(always)]
    pub fn skip(&mut self, count: usize) {
        self.place += count;
        self.look_past(0);
    }

    /// Makes sure that more than `count` are upcoming.
    #[inline(always)]
    pub fn look_past(&mut self, count: usize) {
        while self.place + count >= self.drawn.times.len() {
            self.draw_block();
        }
    }

    pub fn stop(&mut self) {
        (self.source, self.place) = (Source::Nothing, self.drawn.times.len());
        self.draw_block();
    }

    #[inline(never)]
    fn draw_block(&mut self) {
        let (ArrivalList { times, trace_rows }, past) = (&mut self.drawn, std::mem::take(&mut self.place));
        times.drain(..past);
        trace_rows.drain(..past.min(trace_rows.len()));
        match &mut self.source {
            Source::Poisson(poisson) => poisson.add_block(times),
            Source::Trace(replaying) => replaying.add_block(times, trace_rows),
            Source::Nothing => times.extend([Time::NEVER; BLOCK]),
        }
    }
}

/// A Poisson process of unit rate, stretched over each piece of a curve. A ramp and a level rate
/// therefore use the same draws.
#[derive(Debug)]
struct Poisson {
    rng: Rng,
    /// The pieces still to come, last first.
    pieces: Vec<Piece>,
    piece: Piece,
    /// How many of the piece's expected arrivals have gone by.
    position: f64,
}

#[derive(Debug, Clone, Copy)]
struct Piece {
    start: Time,
    expected: f64,
    nanos_apart: f64,
}

impl Piece {
    const END: Self = Self { start: Time::NEVER, expected: f64::INFINITY, nanos_apart: 0.0 };

    fn new((span, rate): (Range<Time>, f64)) -> Self {
        // A nanosecond short, so that rounding cannot carry an arrival past the end.
        let length = (span.end - span.start - Time(1)).as_secs();
        Self { start: span.start, expected: rate * length, nanos_apart: 1e9 / rate }
    }
}

impl Poisson {
    fn new(rate: &Curve, seed: Seed) -> Self {
        let mut pieces: Vec<Piece> = rate.pieces().map(Piece::new).collect();
        pieces.reverse();
        let piece = pieces.pop().unwrap_or(Piece::END);
        Self { rng: seed.rng(), pieces, piece, position: 0.0 }
    }

    fn add_block(&mut self, times: &mut Vec<Time>) {
        let (mut gaps, mut piece, mut position) = ([0.0; BLOCK], self.piece, self.position);
        fill_exponentials(&mut self.rng, &mut gaps);
        times.extend(gaps.iter().map(|&gap| {
            position += f64::from(gap);
            while position >= piece.expected {
                position -= piece.expected;
                piece = self.pieces.pop().unwrap_or(Piece::END);
            }
            Time(piece.start.0 + (position * piece.nanos_apart) as i64 as u64)
        }));
        (self.piece, self.position) = (piece, position);
    }
}
