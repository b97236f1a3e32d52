//! What a second simulator needs to follow a run: its draws, and how each request ended.
//!
//! This serves the crate's own tests and is no part of its API. Like a `debug_assert!`, the journal
//! is kept only in a build with debug assertions.

use std::cell::RefCell;

use rand::Rng as _;

use super::LimitExceeded;
use crate::cluster::{Cluster, ServiceTimes};
use crate::plan::Plan;
use crate::random::{Rng, unit};
use crate::recording::{Failure, Label, Outcome, Recording};
use crate::schema::{Field, Recipe, Row};
use crate::storage::{Revisions, Storage};
use crate::units::{Key, KeyspaceId, ServerId, Time};
use crate::workload::{Action, Arrival, Arrivals, Point, PointOp, Rows, Selector, Step};

/// How a request ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub offered: Time,
    pub stream: usize,
    pub ended: Time,
    pub failure: Option<Failure>,
    pub retries: u32,
    pub tombstones: u64,
}

thread_local! {
    static JOURNAL: RefCell<Option<Vec<Entry>>> = const { RefCell::new(None) };
}

#[inline(always)]
pub(super) fn note(stream: u32, outcome: &Outcome) {
    if cfg!(debug_assertions) {
        let Outcome { offered, ended, failure, retries, tombstones, .. } = *outcome;
        let entry = Entry { offered, stream: stream as usize, ended, failure, retries, tombstones };
        JOURNAL.with_borrow_mut(|journal| journal.iter_mut().for_each(|entries| entries.push(entry)));
    }
}

/// Runs `plan`, with an entry for each request.
pub fn run(plan: &Plan) -> Result<(Recording, Vec<Entry>), LimitExceeded> {
    JOURNAL.set(Some(Vec::new()));
    let (recording, entries) = (super::run(plan), JOURNAL.take());
    Ok((recording?, entries.unwrap_or_default()))
}

/// The same plan, with no stream that looks ahead.
pub fn call_by_call(mut plan: Plan) -> Plan {
    plan.streams.iter_mut().for_each(|stream| stream.lookahead = None);
    plan
}

/// The names and texts of some of a row's fields.
pub type Texts = Vec<(String, String)>;

/// Makes the draws of a run again, for whoever asks for them in the same order.
pub struct Draws<'p> {
    plan: &'p Plan,
    /// The rows to pick from, which the caller keeps up to date.
    storage: Storage<'p>,
    /// By stream, and then by step.
    steps: Vec<Vec<StepDraws<'p>>>,
    shared: Vec<Option<Selector<'p>>>,
}

struct StepDraws<'p> {
    selector: Option<Selector<'p>>,
    service: ServiceTimes,
    jitter: Rng,
}

impl<'p> Draws<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let storage = Storage::new(&plan.schema, &plan.tracking);
        let selector = |selection| Selector::new(selection, &storage.population);
        let step = |step: &'p Step| StepDraws {
            selector: step.rows.own().map(selector),
            service: ServiceTimes::new(&plan.cluster.constants, step.seed.child("service")),
            jitter: step.seed.child("jitter").rng(),
        };
        let steps = plan.streams.iter().map(|stream| stream.steps.iter().map(step).collect()).collect();
        let shared = plan.streams.iter().map(|stream| stream.shared.as_ref().map(selector)).collect();
        Self { plan, storage, steps, shared }
    }

    /// The tablets at the start, each with its first key.
    pub fn tablets(&self) -> Vec<(KeyspaceId, Label, ServerId)> {
        let cluster = Cluster::new(&self.plan.cluster, &self.storage);
        let tablets = cluster.details.iter().zip(&cluster.tablets).map(|(detail, tablet)| {
            (detail.keyspace, Label::boundary(&self.plan.schema, detail.keyspace, detail.range.first), tablet.server)
        });
        tablets.collect()
    }

    pub fn arrivals(&self, stream: usize) -> Vec<Time> {
        let stream = &self.plan.streams[stream];
        let mut arrivals = Arrivals::new(&stream.load, stream.seed.child("arrivals"));
        let next = || Some(arrivals.next_time()).filter(|&time| time < Time::NEVER).inspect(|_| arrivals.skip(1));
        std::iter::from_fn(next).collect()
    }

    /// The rows of a step or, without one, those that the request's steps share.
    pub fn rows(&mut self, stream: usize, step: Option<usize>, now: Time) -> Vec<u64> {
        let mut rows = Rows::new();
        if let Some(selector) = step.map_or(&mut self.shared[stream], |step| &mut self.steps[stream][step].selector) {
            selector.select(Arrival::at(now), u64::MAX, &mut self.storage.population, &mut rows);
        }
        rows.iter().map(|row| row.0).collect()
    }

    pub fn service_time(&mut self, stream: usize, step: usize, mean: Time, is_retry: bool) -> Time {
        self.steps[stream][step].service.draw(mean, is_retry)
    }

    /// From 0 to 1.
    pub fn jitter(&mut self, stream: usize, step: usize) -> f64 {
        unit(self.steps[stream][step].jitter.next_u64())
    }

    /// The values that a row is born with.
    pub fn values(&self, table: usize, row: u64) -> Texts {
        let fields = &self.plan.schema.tables[table].fields;
        let mut values = self.plan.schema.blank_values();
        self.storage.population.load(table, Row(row), &Recipe::new(fields, 0..fields.len()), &mut values);
        fields.iter().zip(values).map(|(field, value)| text(field, value)).collect()
    }

    /// The values that an update gives its next row.
    pub fn new_values(&mut self, stream: usize, step: usize, now: Time) -> Texts {
        let Action::Point(Point { op: PointOp::Update(edit), table, .. }) =
            &self.plan.streams[stream].steps[step].action
        else {
            return Texts::new();
        };
        let first = self.storage.reserve_revisions(*table, edit.fields.steps.len().min(1));
        let fields = &self.plan.schema.tables[*table].fields;
        let mut values = self.plan.schema.blank_values();
        edit.set_fields(Revisions { first, times: &[now], rows_each: 1 }, 0..1, &mut values, 0);
        edit.fields.fields().map(|field| text(&fields[field], values[field])).collect()
    }

    pub fn set_live(&mut self, table: usize, row: u64, is_live: bool) {
        if is_live { self.storage.insert(table, &[Row(row)]) } else { self.storage.delete(table, Row(row)) }
    }

    /// Where the engine puts a row, by the values that it was born with.
    pub fn position(&self, keyspace: KeyspaceId, row: u64) -> Key {
        self.storage.population.key(keyspace, Row(row), &mut self.plan.schema.blank_values())
    }

    /// The text of the keyspace's first position.
    pub fn lowest_key(&self, keyspace: KeyspaceId) -> String {
        self.plan.schema.spell(keyspace, Key::MIN)
    }
}

fn text(field: &Field, value: u64) -> (String, String) {
    (field.name.clone(), field.spelling.spell(value, 0))
}
