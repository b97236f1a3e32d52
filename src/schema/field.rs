use std::cell::Cell;
use std::sync::Arc;

use super::{Clock, Moment, Row, Spelling};
use crate::random::{Seed, Skew, below};
use crate::units::Time;

/// A field's place in its table. A table that is `like` another keeps that table's places.
pub type FieldId = usize;

/// A field whose values are numbered from 0 to `max` in their own order.
#[derive(Debug, Clone)]
pub struct Field {
    pub name: String,
    pub generator: Generator,
    pub spelling: Spelling,
    /// How many values a choice or a hash takes by itself.
    pub choices: Option<u64>,
    /// The highest value, which an insert may have raised beyond the choices.
    pub max: u64,
}

impl Field {
    /// Whether its values are whole numbers. Those of a trace are text.
    pub fn is_integer(&self) -> bool {
        match (&self.spelling, &self.generator) {
            (Spelling::Number { .. }, _) => true,
            (Spelling::Listed { values, .. }, Generator::Skewed { .. }) => {
                values.iter().all(|value| value.parse::<i64>().is_ok())
            }
            _ => false,
        }
    }
}

/// Computes a row's value, so that rows need no memory.
#[derive(Debug, Clone)]
pub enum Generator {
    /// The row's number, from 1.
    Sequence,
    /// The 51 bits of the row's number reversed, as Datastore's allocator does.
    Scattered,
    Uniform {
        seed: Seed,
        count: u64,
    },
    Skewed {
        seed: Seed,
        skew: Arc<Skew>,
    },
    /// As often as each value occurs in a trace.
    Observed {
        seed: Seed,
        values: Arc<Vec<u32>>,
    },
    Timestamp {
        seed: Seed,
        clock: Clock,
        offset: Time,
        spread: Time,
    },
    /// The millisecond of birth, then random bits.
    TimeId {
        seed: Seed,
        clock: Clock,
        random_bits: u32,
    },
    Hash {
        seed: Seed,
        of: Box<[FieldId]>,
        buckets: u64,
    },
}

impl Generator {
    pub const SCATTERED_BITS: u32 = 51;

    /// `input` gives the row's value of a field that this one is computed from.
    #[inline(always)]
    pub fn value(&self, row: Row, birth: impl Fn() -> Moment, input: impl Fn(FieldId) -> u64) -> u64 {
        let mut found = 0;
        self.compute([row].into_iter(), |_| birth(), |_, field| input(field), |_, value| found = value);
        found
    }

    /// Sets `field` in the values of each row, of which each has `stride`.
    #[inline(always)]
    pub fn fill(&self, field: FieldId, rows: &[Row], birth: impl Fn(Row) -> Moment, values: &mut [u64], stride: usize) {
        let values = Cell::from_mut(values).as_slice_of_cells();
        let cell = |place: usize, field: FieldId| &values[place * stride + field];
        self.compute(
            rows.iter().copied(),
            birth,
            |place, input| cell(place, input).get(),
            |place, value| cell(place, field).set(value),
        );
    }

    /// Each kind has a loop of its own, so that it is asked for once for all the rows.
    #[inline(always)]
    pub fn compute(
        &self,
        rows: impl Iterator<Item = Row>,
        birth: impl Fn(Row) -> Moment,
        input: impl Fn(usize, FieldId) -> u64,
        mut take: impl FnMut(usize, u64),
    ) {
        macro_rules! each {
            (|$place:pat_param, $row:ident| $value:expr) => {
                for (place, Row($row)) in rows.enumerate() {
                    let $place = place;
                    take(place, $value);
                }
            };
        }
        match *self {
            Self::Sequence => each!(|_, row| row + 1),
            Self::Scattered => each!(|_, row| (row + 1).reverse_bits() >> (64 - Self::SCATTERED_BITS)),
            Self::Uniform { seed, count } => each!(|_, row| below(seed.hash(row), count)),
            Self::Skewed { seed, ref skew } => each!(|_, row| skew.rank(seed.hash(row))),
            Self::Observed { seed, ref values } => {
                each!(|_, row| values[below(seed.hash(row), values.len() as u64) as usize].into())
            }
            Self::Timestamp { seed, clock, offset, spread } => each!(|_, row| {
                let addition = if spread == Time::ZERO { 0 } else { below(seed.hash(row), spread.0) };
                clock.tick(birth(Row(row)).later((offset.0 + addition) as i64))
            }),
            Self::TimeId { seed, clock, random_bits } => each!(|_, row| {
                (clock.tick(birth(Row(row))) << random_bits) | (seed.hash(row) >> (64 - random_bits))
            }),
            Self::Hash { seed, ref of, buckets } => each!(|place, _row| {
                below(of.iter().fold(0, |bits, &field| seed.hash(bits ^ input(place, field))), buckets)
            }),
        }
    }

    /// The fields that this one is computed from.
    pub fn inputs(&self) -> &[FieldId] {
        match self {
            Self::Hash { of, .. } => of,
            _ => &[],
        }
    }

    /// The clock of a field that tells the time, and the bits that follow its ticks.
    pub fn clock(&self) -> Option<(Clock, u32)> {
        match *self {
            Self::Timestamp { clock, .. } => Some((clock, 0)),
            Self::TimeId { clock, random_bits, .. } => Some((clock, random_bits)),
            _ => None,
        }
    }

    /// Whether later rows have higher values, but for a spread or the order within a millisecond.
    pub fn rises(&self) -> bool {
        matches!(self, Self::Sequence) || self.clock().is_some()
    }
}

/// Some fields and those that they are computed from, in an order in which they can be computed.
#[derive(Debug, Clone, Default)]
pub struct Recipe {
    pub steps: Vec<(FieldId, Generator)>,
}

impl Recipe {
    pub fn new(fields: &[Field], wanted: impl IntoIterator<Item = FieldId>) -> Self {
        let mut recipe = Self::default();
        let mut added = vec![false; fields.len()];
        for field in wanted {
            recipe.add(fields, field, &mut added);
        }
        recipe
    }

    fn add(&mut self, fields: &[Field], field: FieldId, added: &mut [bool]) {
        if std::mem::replace(&mut added[field], true) {
            return;
        }
        let generator = &fields[field].generator;
        for &input in generator.inputs() {
            self.add(fields, input, added);
        }
        self.steps.push((field, generator.clone()));
    }

    pub fn fields(&self) -> impl Iterator<Item = FieldId> {
        self.steps.iter().map(|&(field, _)| field)
    }

    /// How many values a row needs to hold these fields, each in its place.
    pub fn room(&self) -> usize {
        self.fields().max().unwrap_or(0) + 1
    }

    pub fn uses(&self, field: FieldId) -> bool {
        self.fields().any(|used| used == field)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scattered_ids_are_those_of_the_app_engine_stub() {
        let ids: Vec<u64> =
            (0..5).map(|row| (1 << 52) + Generator::Scattered.value(Row(row), Moment::default, |_| 0)).collect();
        assert_eq!(ids, [5629499534213120, 5066549580791808, 6192449487634432, 4785074604081152, 5910974510923776]);
    }
}
