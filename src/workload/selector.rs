use smallvec::SmallVec;

use super::candidates::Candidates;
use super::chooser::Chooser;
use super::matcher::Matcher;
use super::picker::Picker;
use super::tracker::Tracker;
use super::{Arrival, ArrivalList};
use crate::random::{Rng, Seed};
use crate::scenario::Pick;
use crate::schema::{Bound, FieldId, Moment, Row, TableId};
use crate::storage::Population;

/// The rows of one call. Millions of calls can wait for a retry, so a lone row takes no allocation.
pub type Rows = SmallVec<[Row; 2]>;

/// Which rows a request or a step touches.
#[derive(Debug, Clone)]
pub struct Selection {
    pub table: TableId,
    pub seed: Seed,
    pub source: Source,
    pub bounds: Vec<(FieldId, Bound)>,
    /// The rows of each parallel call.
    pub batch: u64,
    pub lanes: u64,
}

#[derive(Debug, Clone)]
pub enum Source {
    /// Rows that no table has held, with the place of their bounds among the family's pins.
    New {
        pins: Option<usize>,
    },
    /// The rows, live or not, whose keys are the choices that are bound or drawn.
    Choices,
    Existing(Pick),
}

impl Selection {
    pub fn most_rows(&self) -> u64 {
        self.batch * self.lanes
    }

    /// Whether it visits each row once, and so comes to an end.
    pub fn runs_out(&self) -> bool {
        matches!(self.source, Source::Existing(Pick::KeyOrder | Pick::Shuffled))
    }
}

/// Makes a [`Selection`] again and again.
#[derive(Debug)]
pub struct Selector<'p> {
    pub selection: &'p Selection,
    rng: Rng,
    state: State<'p>,
}

#[derive(Debug)]
#[repr(u8)]
enum State<'p> {
    /// It has room for a row's values if new rows can overwrite others.
    New {
        pins: Option<usize>,
        values: Option<Vec<u64>>,
    },
    Choices(Chooser<'p>),
    Any(Picker),
    Matching(Picker, Box<Matcher<'p>>),
    Tracking(Picker, Box<Tracker<'p>>),
}

impl<'p> Selector<'p> {
    pub fn new(selection: &'p Selection, population: &Population<'p>) -> Self {
        let schema = population.schema();
        let state = match &selection.source {
            Source::New { pins } => State::New {
                pins: *pins,
                values: schema.tables[selection.table].key_lifetime.map(|_| schema.blank_values()),
            },
            Source::Choices => State::Choices(Chooser::new(selection, population)),
            Source::Existing(pick) => {
                let popularity = schema.tables[schema.tables[selection.table].family].seed.child("popularity");
                let picker = Picker::new(pick, selection.table, popularity, selection.seed.child("shuffle"));
                if let Some(tracker) = Tracker::new(selection.table, &selection.bounds, population) {
                    State::Tracking(picker, Box::new(tracker))
                } else if let Some(matcher) = Matcher::new(selection.table, &selection.bounds, population) {
                    State::Matching(picker, Box::new(matcher))
                } else {
                    State::Any(picker)
                }
            }
        };
        Self { selection, rng: selection.seed.rng(), state }
    }

    /// Replaces `rows` with at most `quota` in each lane. They are empty only if the selection has run out.
    #[inline(always)]
    pub fn select(&mut self, arrival: Arrival, quota: u64, population: &mut Population, rows: &mut Rows) {
        rows.clear();
        self.add(arrival, quota, population, rows);
    }

    /// Replaces `rows` with those of each arrival in turn, of which there must be one.
    pub fn select_each(&mut self, arrivals: &ArrivalList, population: &mut Population, rows: &mut Rows) {
        let Selection { table, batch, ref bounds, .. } = *self.selection;
        match &mut self.state {
            State::Any(picker) if batch == 1 => {
                picker.pick_singly(
                    &Candidates::all(population.presence(table)),
                    arrivals.times.len(),
                    population,
                    &mut self.rng,
                    rows,
                );
            }
            State::Matching(picker, matcher) if self.selection.most_rows() == 1 && matcher.is_steady() => {
                let candidates = matcher.candidates(population, arrivals.times[0].into(), 0, 0);
                picker.pick_singly(&candidates, arrivals.times.len(), population, &mut self.rng, rows);
            }
            State::New { pins, values: None } if batch == 1 && bounds.is_empty() => {
                let new = population.new_rows(table, arrivals.times.iter().map(|&time| time.into()), *pins);
                rows.resize(arrivals.times.len(), Row(0));
                rows.iter_mut().zip(new).for_each(|(row, new)| *row = Row(new));
            }
            State::Choices(chooser) if self.selection.most_rows() == 1 => {
                rows.resize(arrivals.times.len(), Row(0));
                chooser.draw_each(arrivals, population, &mut self.rng, rows);
            }
            _ => {
                rows.clear();
                arrivals.iter().for_each(|arrival| self.add(arrival, u64::MAX, population, rows));
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, arrival: Arrival, quota: u64, population: &mut Population, rows: &mut Rows) {
        let Selection { table, batch, lanes, ref bounds, .. } = *self.selection;
        let (count, now) = (batch.min(quota) as usize, Moment::from(arrival.time));
        match &mut self.state {
            State::Any(picker) => {
                picker.pick(&Candidates::all(population.presence(table)), count, population, &mut self.rng, rows);
            }
            State::New { pins, values } => {
                for row in population.new_rows(table, std::iter::repeat_n(now, count * lanes as usize), *pins).map(Row)
                {
                    for (field, bound) in bounds {
                        if let Bound::Traced(traced) = bound {
                            population.set_values(table, *field, &[row], &[traced[arrival.trace_row].into()]);
                        }
                    }
                    rows.push(
                        values.as_mut().map_or(row, |values| population.row_with_same_key(table, row, now, values)),
                    );
                }
            }
            _ => self.select_bound(arrival, count, population, rows),
        }
    }

    #[inline(never)]
    fn select_bound(&mut self, arrival: Arrival, count: usize, population: &mut Population, rows: &mut Rows) {
        let (selection, rng) = (self.selection, &mut self.rng);
        for lane in 0..selection.lanes {
            match &mut self.state {
                State::Matching(picker, matcher) => {
                    let candidates = matcher.candidates(population, arrival.time.into(), lane, arrival.trace_row);
                    picker.pick(&candidates, count, population, rng, rows);
                }
                State::Tracking(picker, tracker) => {
                    let candidates = tracker.candidates(population, arrival.time.into(), lane, arrival.trace_row);
                    picker.pick(&candidates, count, population, rng, rows);
                }
                State::Choices(chooser) => chooser.choose((arrival, lane), count, population, rng, rows),
                State::New { .. } | State::Any(_) => {}
            }
        }
    }
}
