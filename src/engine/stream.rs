use std::ops::Sub;

use super::agenda::Agenda;
use super::call::{Blame, Ending};
use super::caller::Caller;
use super::event::Event;
use super::world::World;
use crate::plan::Plan;
use crate::random::Rng;
use crate::recording::{Delay, Outcome, Recorder};
use crate::schema::{FieldId, TableId};
use crate::storage::Population;
use crate::units::Time;
use crate::workload::{Action, Arrivals, Load, Retrier, Selector, Step, Stream, TracedSteps};

/// A worker rests for this long after a turn that took no time, as when all its steps were skipped, or that failed
/// [at once](AT_ONCE). Otherwise it would spin while the clock all but stood still.
const IDLE_TURN: Time = Time::from_millis(1);
const AT_ONCE: Time = Time(1000);

/// A stream during a run.
pub struct StreamState<'p> {
    pub id: u32,
    pub stream: &'p Stream,
    pub arrivals: Arrivals<'p>,
    pub recorder: Recorder<'p>,
    pub callers: Vec<Caller<'p>>,
    pub is_one_call: bool,
    /// How far it looks ahead for now, which is zero unless it is in the wave.
    pub lookahead: Time,
    pub steps_of_rows: Option<TracedSteps<'p>>,
    pub shared: Option<Selector<'p>>,
    /// The fields that its steps set in those rows.
    pub shared_fields: Vec<(TableId, FieldId)>,
    /// The rows that it may still ask for.
    pub quota: u64,
    /// Whether it has a quota, or workers: something that the end of a request bears on.
    pub is_tracked: bool,
    pub has_run_out: bool,
    pub last_ending: Time,
    /// The workers that it has, busy or not.
    pub workers: u64,
    /// Decides which transactions are abandoned.
    pub fate: Rng,
    pub transaction_retrier: Option<Retrier>,
    pub transactions: u64,
}

impl<'p> StreamState<'p> {
    pub fn new(id: usize, plan: &'p Plan, world: &World<'p>) -> Self {
        let stream = &plan.streams[id];
        let recorder = Recorder::new(&plan.objectives[id], plan.warmup, plan.duration, plan.pace.slice());
        // A slow request has a call that took at least its even share of the time that is not spent in waits.
        let runs = |step: &Step| u64::from(step.repeat);
        let waits = stream
            .steps
            .iter()
            .map(|step| if let Action::Wait(time) = step.action { time * runs(step) } else { Time::ZERO });
        let suspect_after = waits.fold(recorder.slow_after(), Time::sub) / stream.steps.iter().map(runs).sum();
        Self {
            id: id as u32,
            stream,
            arrivals: Arrivals::new(&stream.load, stream.seed.child("arrivals")),
            recorder,
            callers: stream.steps.iter().map(|step| Caller::new(step, suspect_after, plan, world)).collect(),
            is_one_call: stream.is_one_call(),
            lookahead: Time::ZERO,
            steps_of_rows: stream.traced_steps(),
            shared: stream.shared.as_ref().map(|selection| Selector::new(selection, &world.storage.population)),
            shared_fields: stream.steps.iter().flat_map(Step::shared_fields_set).collect(),
            quota: stream.total_rows.unwrap_or(u64::MAX),
            is_tracked: stream.has_an_end() || matches!(stream.load, Load::Workers(_)),
            has_run_out: false,
            last_ending: Time::ZERO,
            workers: 0,
            fate: stream.seed.child("fate").rng(),
            transaction_retrier: stream
                .transaction
                .map(|transaction| Retrier::new(transaction.client, stream.seed.child("jitter"))),
            transactions: 0,
        }
    }

    #[inline(always)]
    pub fn looks_ahead(&self) -> bool {
        self.lookahead > Time::ZERO
    }

    /// Follows the size of its table, and says whether that has made a difference.
    pub fn review_lookahead(&mut self, population: &Population) -> bool {
        let allowed =
            self.stream.lookahead.filter(|ahead| population.presence(ahead.table).count() >= ahead.fewest_rows);
        let reach = allowed.map_or(Time::ZERO, |allowed| allowed.reach);
        std::mem::replace(&mut self.lookahead, reach) != reach
    }

    /// Counts rows towards `total_rows`.
    pub fn spend(&mut self, rows: u64) {
        if self.stream.total_rows.is_some() {
            self.quota = self.quota.saturating_sub(rows);
            if self.quota == 0 {
                self.run_out();
            }
        }
    }

    #[cold]
    pub fn run_out(&mut self) {
        self.has_run_out = true;
        self.arrivals.stop();
    }

    /// Records a request, and frees its worker.
    #[inline(always)]
    pub fn end_request(&mut self, outcome: Outcome, blame: &Blame, world: &mut World, agenda: &mut Agenda) {
        super::journal::note(self.id, &outcome);
        if self.recorder.record(outcome) {
            world.note_harm(self.id, *blame);
        }
        if self.is_tracked {
            self.free_worker(outcome, agenda);
        }
    }

    #[inline(never)]
    pub fn free_worker(&mut self, Outcome { offered, ended, failure, .. }: Outcome, agenda: &mut Agenda) {
        self.last_ending = self.last_ending.max(ended);
        if matches!(self.stream.load, Load::Workers(_)) {
            let is_idle = ended - offered <= failure.map_or(Time::ZERO, |_| AT_ONCE);
            agenda.schedule(if is_idle { ended + IDLE_TURN } else { ended }, Event::Turn { stream: self.id });
        }
    }

    #[inline(always)]
    pub fn record_index_lag(&mut self, offered: Time, ending: &Ending, world: &mut World) {
        if let Some((indexed_at, tablet)) = ending.indexed
            && self.recorder.record_index_lag(offered, indexed_at - ending.at)
        {
            world.note_harm(self.id, world.blame(Delay::IndexLag, Time::ZERO, tablet));
        }
    }

    /// How many workers a closed loop should have.
    pub fn workers_wanted(&self, now: Time) -> u64 {
        match &self.stream.load {
            Load::Workers(workers) if !self.has_run_out => (workers.at(now) + 0.5) as u64,
            _ => 0,
        }
    }
}
