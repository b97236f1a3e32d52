use std::ops::Range;
use std::sync::Arc;

use rand::Rng as _;

use super::arrivals::BLOCK;
use crate::datafile::Trace;
use crate::random::{Rng, Seed, unit};
use crate::units::Time;

/// A trace, and when and how fast it is played.
#[derive(Debug, Clone)]
pub struct Replay {
    pub trace: Arc<Trace>,
    pub speed: f64,
    pub looping: bool,
    pub span: Range<Time>,
}

impl Replay {
    /// How long one pass takes, with room for the requests of the last tick.
    pub fn pass_length(&self) -> Time {
        self.lived_length().scaled(1.0 / self.speed) + Time(1)
    }

    fn lived_length(&self) -> Time {
        let last = self.trace.times.last().copied().unwrap_or_default();
        let mean_gap = last / self.trace.times.len().max(1) as u64;
        last + if self.trace.tick == Time::ZERO { mean_gap.max(Time(1)) } else { self.trace.tick }
    }

    /// The requests of the whole span, to within a tick's worth.
    pub fn requests(&self) -> f64 {
        let until = |lived: Time| {
            let rows = self.trace.times.partition_point(|&time| time < lived);
            (0..rows).map(|row| count(self.trace.counts.as_deref(), row) as f64).sum::<f64>()
        };
        let (lived, pass) = ((self.span.end - self.span.start).scaled(self.speed), self.lived_length());
        if self.looping {
            (lived.0 / pass.0) as f64 * until(pass) + until(Time(lived.0 % pass.0))
        } else {
            until(lived)
        }
    }
}

/// Plays a trace. Requests that share a time are spread over its tick as a Poisson process would
/// spread them, so that a coarse clock makes no false bursts.
#[derive(Debug, Clone)]
pub(super) struct Replaying<'p> {
    replay: &'p Replay,
    times: &'p [Time],
    counts: Option<&'p [u32]>,
    rng: Rng,
    pass_start: Time,
    next_row: usize,
    left_of_row: u64,
    left_of_tick: u64,
    /// The share of the tick that is still to come.
    tick_ahead: f64,
}

impl<'p> Replaying<'p> {
    pub fn new(replay: &'p Replay, seed: Seed) -> Self {
        Self {
            replay,
            times: &replay.trace.times,
            counts: replay.trace.counts.as_deref(),
            rng: seed.rng(),
            pass_start: Time::ZERO,
            next_row: 0,
            left_of_row: 0,
            left_of_tick: 0,
            tick_ahead: 1.0,
        }
    }

    /// Adds the next arrivals' times and rows. It works on a copy of itself, which can stay in registers.
    pub fn add_block(&mut self, times: &mut Vec<Time>, trace_rows: &mut Vec<usize>) {
        let Replay { ref trace, speed, ref span, .. } = *self.replay;
        let (mut own, tick) = (self.clone(), trace.tick.0 as f64);
        let (mut lived, mut rows) = ([f64::INFINITY; BLOCK], [0; BLOCK]);
        for (lived, row) in lived.iter_mut().zip(&mut rows) {
            if own.advance().is_none() {
                break;
            }
            *row = own.next_row - 1;
            *lived = (own.pass_start + own.times[*row]).0 as f64 + tick * (1.0 - own.tick_ahead);
        }
        *self = own;
        let played = lived.iter().map(|lived| span.start + Time((lived / speed) as i64 as u64));
        times.extend(played.map(|time| if time < span.end { time } else { Time::NEVER }));
        trace_rows.extend(rows);
    }

    /// Moves on to the next request, if there is one.
    #[inline(always)]
    fn advance(&mut self) -> Option<()> {
        while self.left_of_row == 0 {
            self.enter_row()?;
        }
        // The least of n uniform draws, which gives them in order without holding them.
        let draw = 1.0 - unit(self.rng.next_u64());
        self.tick_ahead *= if self.left_of_tick == 1 { draw } else { draw.powf(1.0 / self.left_of_tick as f64) };
        self.left_of_row -= 1;
        self.left_of_tick -= 1;
        Some(())
    }

    #[inline(always)]
    fn enter_row(&mut self) -> Option<()> {
        let (times, counts) = (self.times, self.counts);
        if self.next_row == times.len() && self.replay.looping {
            self.next_row = 0;
            self.pass_start += self.replay.lived_length();
        }
        let time = *times.get(self.next_row)?;
        self.left_of_row = count(counts, self.next_row);
        self.next_row += 1;
        if self.left_of_tick == 0 {
            let same_time = (self.next_row..times.len()).take_while(|&row| times[row] == time);
            self.left_of_tick = self.left_of_row + same_time.map(|row| count(counts, row)).sum::<u64>();
            self.tick_ahead = 1.0;
        }
        Some(())
    }
}

/// How many requests a row stands for.
#[inline(always)]
fn count(counts: Option<&[u32]>, row: usize) -> u64 {
    counts.map_or(1, |counts| counts[row].into())
}
