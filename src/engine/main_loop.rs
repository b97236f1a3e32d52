use std::ops::ControlFlow;

use super::Progress;
use super::event::Event;
use super::pool::Pool;
use super::requests::{Cue, Request};
use super::stream::StreamState;
use super::survey::Survey;
use super::tournament::Tournament;
use super::waiting::Waiting;
use super::wave::Wave;
use super::world::World;
use crate::plan::Plan;
use crate::plan::limits::LimitExceeded;
use crate::units::Time;
use crate::workload::{Arrival, Load};

/// One run.
pub struct Engine<'p> {
    pub plan: &'p Plan,
    pub world: World<'p>,
    pub streams: Vec<StreamState<'p>>,
    pub waiting: Waiting,
    pub requests: Pool<Request>,
    pub survey: Survey<'p>,
    /// When no more is offered: the duration, unless the run was stopped.
    pub end: Time,
    /// The count of visits at which the limits are next checked.
    pub next_audit: u64,
    pub wave: Wave<'p>,
    /// Of the streams in the wave, only the one with its next call is entered.
    arrivals: Tournament,
    next_incident: Time,
    next_beat: Time,
    beats: u64,
}

impl<'p> Engine<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let world = World::new(plan);
        let streams: Vec<_> = (0..plan.streams.len()).map(|id| StreamState::new(id, plan, &world)).collect();
        let mut waiting = Waiting::new(plan);
        (0..streams.len() as u32).for_each(|stream| waiting.agenda.schedule(Time::ZERO, Event::Staff { stream }));
        let mut engine = Self {
            plan,
            wave: Wave::default(),
            arrivals: Tournament::new(streams.len()),
            streams,
            waiting,
            requests: Pool::default(),
            survey: Survey::new(plan),
            end: plan.duration,
            next_incident: world.cluster.next_incident(None),
            next_beat: plan.pace.beat.min(plan.duration),
            beats: 0,
            next_audit: 0,
            world,
        };
        engine.line_up_arrivals();
        engine
    }

    /// Decides which streams are in the wave, and enters each arrival that is next. The wave must be empty.
    fn line_up_arrivals(&mut self) {
        let population = &self.world.storage.population;
        if self.streams.iter_mut().fold(false, |has_changed, stream| stream.review_lookahead(population) | has_changed)
        {
            self.wave = Wave::new(&self.streams);
        }
        for (id, stream) in self.streams.iter().enumerate() {
            self.arrivals.enter(id, if stream.looks_ahead() { Time::NEVER } else { stream.arrivals.next_time() });
        }
        if let Some((time, id)) = self.wave.next_call(&self.streams) {
            self.arrivals.enter(id, time);
        }
    }

    pub fn run(&mut self, watch: &mut dyn FnMut(&Progress) -> ControlFlow<()>) -> Result<(), LimitExceeded> {
        loop {
            let control = self.next_incident.min(self.next_beat);
            self.work_until(control);
            if let Some(exceeded) = self.world.exceeded.take() {
                return Err(exceeded);
            } else if self.world.visits >= self.next_audit {
                self.audit()?;
            } else if control == Time::NEVER {
                return Ok(());
            } else if control == self.next_incident {
                self.world.cluster.meet_incidents(control);
                self.next_incident = self.world.cluster.next_incident(Some(control));
            } else {
                self.beat(control, watch)?;
            }
        }
    }

    /// Takes follow-ups and arrivals in their turn, until `control` or a limit needs attention.
    #[inline(never)]
    fn work_until(&mut self, control: Time) {
        while self.world.visits < self.next_audit && self.world.exceeded.is_none() {
            let ((time, id), follow_up) = (self.arrivals.winner(), self.waiting.agenda.horizon());
            if time.min(follow_up) >= control {
                return;
            } else if follow_up <= time {
                self.follow_up(follow_up);
            } else if self.streams[id].looks_ahead() {
                self.offer_wave_in_turn((time, id), follow_up.min(control), control);
            } else {
                self.offer_arrival(time, id);
            }
        }
    }

    #[inline(never)]
    fn offer_wave_in_turn(&mut self, (time, id): (Time, usize), until: Time, control: Time) {
        self.arrivals.enter(id, Time::NEVER);
        self.offer_wave((time, id), until.min(self.arrivals.winner().0), control);
        let (time, id) = self.wave.next_call(&self.streams).unwrap_or((Time::NEVER, id));
        self.arrivals.enter(id, time);
    }

    #[inline(always)]
    fn offer_arrival(&mut self, time: Time, id: usize) {
        // A stream that has run out is still entered with the arrival that it had next.
        let arrival = self.streams[id].arrivals.peek();
        if arrival.time == time {
            self.streams[id].arrivals.skip(1);
            self.offer(id, arrival);
        }
        self.arrivals.enter(id, self.streams[id].arrivals.next_time());
    }

    #[inline(always)]
    fn offer(&mut self, id: usize, arrival: Arrival) {
        let stream = &mut self.streams[id];
        stream.recorder.advance(arrival.time);
        if stream.is_one_call { self.offer_one_call(id, arrival) } else { self.begin_request(id, arrival) }
    }

    #[inline(always)]
    fn follow_up(&mut self, now: Time) {
        match self.waiting.agenda.pop() {
            Some(Event::Resume { call }) if self.waiting.calls[call].wakes_at == now => self.resume_call(call, now),
            Some(Event::StartStep { request, step }) => self.start_step(request, step as usize, now),
            Some(Event::Restart { request }) => self.carry_on(request, now, Cue::Restart),
            Some(Event::HandOver { lock }) => self.hand_over(lock, now),
            Some(Event::Turn { stream }) => self.take_turn(stream as usize, now),
            Some(Event::Staff { stream }) => self.staff(stream, now),
            Some(Event::Abort) => self.world.exceeded = self.waiting.exceeded.take(),
            Some(Event::Resume { .. }) => {}
            None => self.waiting.fetch_queued_calls(),
        }
    }

    fn take_turn(&mut self, id: usize, now: Time) {
        let stream = &mut self.streams[id];
        if now >= self.end || stream.workers > stream.workers_wanted(now) {
            stream.workers -= 1;
        } else {
            self.offer(id, Arrival::at(now));
        }
    }

    /// Hires the workers that a closed loop lacks. Spare ones leave when their turn comes.
    fn staff(&mut self, id: u32, now: Time) {
        let stream = &mut self.streams[id as usize];
        let Load::Workers(workers) = &stream.stream.load else { return };
        while stream.workers < stream.workers_wanted(now) {
            stream.workers += 1;
            self.waiting.agenda.schedule(now, Event::Turn { stream: id });
        }
        if let Some(change) = workers.change_after(now).filter(|&change| change < self.end) {
            self.waiting.agenda.schedule(change, Event::Staff { stream: id });
        }
    }

    /// Collects the load, closes a slice and lets the policies act, each when it is due.
    fn beat(&mut self, now: Time, watch: &mut dyn FnMut(&Progress) -> ControlFlow<()>) -> Result<(), LimitExceeded> {
        let pace = self.plan.pace;
        self.beats += 1;
        self.survey.collect(now, &mut self.world);
        if self.beats.is_multiple_of(pace.beats_per_slice) || now == self.end {
            self.survey.close_slice(now, &mut self.world);
            if now < self.end && watch(&self.progress(now)).is_break() {
                self.end = now;
                self.streams.iter_mut().for_each(|stream| stream.arrivals.stop());
            }
        }
        if self.beats.is_multiple_of(pace.beats_per_tick) && now < self.end {
            self.world.cluster.tick(now, &mut self.world.storage);
        }
        self.line_up_arrivals();
        self.next_beat = if now < self.end { (now + pace.beat).min(self.end) } else { Time::NEVER };
        self.check_limits()
    }

    fn progress(&mut self, now: Time) -> Progress<'_> {
        self.streams.iter_mut().for_each(|stream| stream.recorder.advance(now));
        let windows = self.streams.iter().map(|stream| stream.recorder.windows());
        Progress { now, streams: self.plan.objectives.iter().zip(windows).collect() }
    }
}
