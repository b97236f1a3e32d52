use std::collections::VecDeque;
use std::ops::Range;

use super::histogram::Histogram;
use super::{Completions, Counts, Failure, Objective, Period, StreamRecord};
use crate::units::Time;

/// The numbers of frames into which a window may be cut.
const FRAMES_PER_WINDOW: [u64; 12] = [3600, 1200, 600, 240, 120, 60, 30, 20, 12, 6, 4, 2];

/// How a request ended.
#[derive(Debug, Clone, Copy, Default)]
pub struct Outcome {
    pub offered: Time,
    pub ended: Time,
    pub failure: Option<Failure>,
    pub retries: u32,
    pub tombstones: u64,
    pub is_abandoned: bool,
}

/// Takes down one stream's requests, each in the frame in which it was offered. A frame stays
/// open until the last of its requests has ended.
#[derive(Debug)]
pub struct Recorder<'p> {
    objective: &'p Objective,
    /// The tightest of the objective's limits.
    slow_after: Time,
    grid: Grid,
    current: Frame,
    earlier: VecDeque<Frame>,
    spare: Option<Frame>,
    window: Sums,
    total: Sums,
    windows: Vec<Period>,
    frames: Vec<Period>,
    completions: Vec<Completions>,
}

/// Frames of equal length, laid so that a window begins where the warm-up ends.
#[derive(Debug, Clone, Copy)]
struct Grid {
    frame: Time,
    frames_per_window: u64,
    /// How long before the run the first window would have begun.
    lead: Time,
    warmup: Time,
    duration: Time,
}

#[derive(Debug, Default)]
struct Frame {
    span: Range<Time>,
    sums: Sums,
    /// Its requests that have not ended.
    under_way: u64,
    /// Its requests that are already among the completions.
    completed: u64,
}

#[derive(Debug, Default)]
struct Sums {
    counts: Counts,
    latency: Histogram,
    index_lag: Option<Histogram>,
}

impl Grid {
    fn index(&self, time: Time) -> usize {
        ((time + self.lead).0 / self.frame.0 - self.lead.0 / self.frame.0) as usize
    }

    fn frame_from(&self, start: Time) -> Range<Time> {
        let end = self.frame * ((start + self.lead).0 / self.frame.0 + 1) - self.lead;
        start..end.min(self.duration)
    }

    fn ends_window(&self, time: Time) -> bool {
        time == self.duration || (time + self.lead).0.is_multiple_of(self.frame.0 * self.frames_per_window)
    }
}

impl Sums {
    /// Empties these sums into each of `wider`.
    fn close(&mut self, span: Range<Time>, wider: &mut [&mut Sums]) -> Period {
        let latency = self.latency.take();
        let index_lag = self.index_lag.as_mut().map(Histogram::take);
        let counts = Counts { offered: latency.count(), ..std::mem::take(&mut self.counts) };
        for sums in wider {
            sums.counts += counts;
            sums.latency.add(&latency);
            index_lag.iter().for_each(|lag| sums.index_lag.get_or_insert_default().add(lag));
        }
        let index_lag = index_lag.unwrap_or_default().percentiles();
        Period { start: span.start, end: span.end, counts, latency: latency.percentiles(), index_lag }
    }
}

impl<'p> Recorder<'p> {
    /// Frames are no shorter than `finest`, unless a window is.
    pub fn new(objective: &'p Objective, warmup: Time, duration: Time, finest: Time) -> Self {
        let window = objective.window;
        let fits = |&frames: &u64| window.0.is_multiple_of(frames) && window / frames >= finest;
        let frames_per_window = FRAMES_PER_WINDOW.into_iter().find(fits).unwrap_or(1);
        let lead = Time(warmup.0.next_multiple_of(window.0)) - warmup;
        let grid = Grid { frame: window / frames_per_window, frames_per_window, lead, warmup, duration };
        Self {
            objective,
            slow_after: objective.latency.iter().map(|target| target.limit).min().unwrap_or(Time::NEVER),
            grid,
            current: Frame { span: grid.frame_from(Time::ZERO), ..Frame::default() },
            earlier: VecDeque::new(),
            spare: None,
            window: Sums::default(),
            total: Sums::default(),
            windows: Vec::new(),
            frames: Vec::new(),
            completions: vec![Completions::default(); grid.index(duration - Time(1)) + 2],
        }
    }

    pub fn slow_after(&self) -> Time {
        self.slow_after
    }

    /// How many past frames wait for a request to end. Each has its own histograms.
    pub fn frames_held(&self) -> u64 {
        self.earlier.len() as u64
    }

    /// The windows whose requests have all ended.
    pub fn windows(&self) -> &[Period] {
        &self.windows
    }

    /// Must come before any request that is offered at `now`.
    #[inline(always)]
    pub fn advance(&mut self, now: Time) {
        if now >= self.current.span.end {
            self.open_frames(now);
        }
    }

    #[inline(never)]
    fn open_frames(&mut self, now: Time) {
        while self.current.span.end <= now && self.current.span.end < self.grid.duration {
            let span = self.grid.frame_from(self.current.span.end);
            let next = Frame { span, completed: 0, ..self.spare.take().unwrap_or_default() };
            self.earlier.push_back(std::mem::replace(&mut self.current, next));
            self.close_idle_frames();
        }
    }

    fn close_idle_frames(&mut self) {
        while let Some(mut frame) = self.earlier.pop_front_if(|frame| frame.under_way == 0) {
            let span = frame.span.clone();
            let period = frame.sums.close(span.clone(), &mut [&mut self.window]);
            self.completions[self.grid.index(span.start)].ok += period.counts.offered - frame.completed;
            if self.grid.frames_per_window > 1 {
                self.frames.push(period);
            }
            if self.grid.ends_window(span.end) {
                let start = self.windows.last().map_or(Time::ZERO, |window| window.end);
                let total = &mut [&mut self.total][..usize::from(start >= self.grid.warmup)];
                self.windows.push(self.window.close(start..span.end, total));
            }
            self.spare = Some(frame);
        }
    }

    #[inline(always)]
    fn frame_of(&mut self, offered: Time) -> &mut Frame {
        if offered >= self.current.span.start { &mut self.current } else { self.earlier_frame(offered) }
    }

    #[inline(never)]
    fn earlier_frame(&mut self, offered: Time) -> &mut Frame {
        let place = self.earlier.len() - (self.current.span.start - offered).0.div_ceil(self.grid.frame.0) as usize;
        &mut self.earlier[place]
    }

    /// Where the latency goes of a request that is offered now and has nothing else to record, as
    /// it succeeds at once, within the objective and before its frame [ends](Self::frame_ends).
    #[inline(always)]
    pub fn latencies(&mut self) -> &mut Histogram {
        &mut self.current.sums.latency
    }

    /// When the current frame ends, and the next.
    pub fn frame_ends(&self) -> (Time, Time) {
        let end = self.current.span.end;
        (end, if end < self.grid.duration { (end + self.grid.frame).min(self.grid.duration) } else { Time::NEVER })
    }

    /// Notes that `count` of those requests ended in the next frame after all.
    pub fn complete_in_next_frame(&mut self, count: u64) {
        self.current.completed += count;
        self.completions[self.grid.index(self.current.span.start) + 1].ok += count;
    }

    /// Keeps a request's frame open until [`Self::release`].
    pub fn hold(&mut self, offered: Time) {
        self.frame_of(offered).under_way += 1;
    }

    pub fn release(&mut self, offered: Time) {
        self.frame_of(offered).under_way -= 1;
    }

    /// Whether the request failed or was slower than the objective allows.
    #[inline(always)]
    pub fn record(&mut self, outcome: Outcome) -> bool {
        let latency = Time(outcome.ended.0.wrapping_sub(outcome.offered.0));
        let is_hurt = outcome.failure.is_some() || latency > self.slow_after;
        let frame = self.frame_of(outcome.offered);
        frame.sums.latency.record(latency);
        let is_eventful = outcome.retries > 0 || outcome.tombstones > 0 || outcome.is_abandoned;
        if is_hurt || is_eventful || outcome.ended >= frame.span.end {
            self.record_the_rest(outcome);
        }
        is_hurt
    }

    #[inline(never)]
    fn record_the_rest(&mut self, outcome: Outcome) {
        let last = self.completions.len() - 1;
        let completions = &mut self.completions
            [if outcome.ended < self.grid.duration { self.grid.index(outcome.ended) } else { last }];
        *outcome.failure.map_or(&mut completions.ok, |failure| &mut completions.failures[failure as usize]) += 1;
        let targets = &self.objective.latency;
        let frame = self.frame_of(outcome.offered);
        frame.completed += 1;
        let counts = &mut frame.sums.counts;
        for (slow, target) in counts.slow.iter_mut().zip(targets) {
            *slow += u64::from(outcome.failure.is_some() || outcome.ended - outcome.offered > target.limit);
        }
        if let Some(failure) = outcome.failure {
            counts.failures[failure as usize] += 1;
        }
        counts.retries += u64::from(outcome.retries);
        counts.tombstones_skipped = counts.tombstones_skipped.saturating_add(outcome.tombstones);
        counts.abandoned += u64::from(outcome.is_abandoned);
    }

    /// Whether the lag is longer than the objective allows.
    pub fn record_index_lag(&mut self, offered: Time, lag: Time) -> bool {
        let is_lagging = self.objective.index_lag.is_some_and(|limit| lag > limit);
        let sums = &mut self.frame_of(offered).sums;
        sums.index_lag.get_or_insert_default().record(lag);
        sums.counts.async_commits += 1;
        sums.counts.lagging += u64::from(is_lagging);
        is_lagging
    }

    /// Ends the record at `end`, which is before the duration if the run was stopped. Every
    /// request must have ended. The caller fills in what only it knows.
    pub fn finish(mut self, end: Time) -> StreamRecord {
        self.advance(end - Time(1));
        self.grid.duration = end;
        let frames = self.grid.index(end - Time(1)) + 1;
        let mut last = std::mem::take(&mut self.current);
        last.span.end = end;
        self.earlier.extend((!last.span.is_empty()).then_some(last));
        self.close_idle_frames();
        debug_assert!(self.earlier.is_empty(), "every request is followed to its end");
        let after = self.completions.drain(frames..).fold(Completions::default(), |sum, more| Completions {
            ok: sum.ok + more.ok,
            failures: std::array::from_fn(|cause| sum.failures[cause] + more.failures[cause]),
        });
        self.completions.push(after);
        StreamRecord {
            name: String::new(),
            objective: self.objective.clone(),
            closed_loop: false,
            total: self.total.close(self.grid.warmup.min(end)..end, &mut []),
            windows: self.windows,
            frames: self.frames,
            completions: self.completions,
            steps: Vec::new(),
            total_rows: None,
            finished_at: None,
        }
    }
}
