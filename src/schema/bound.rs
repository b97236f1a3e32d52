use std::sync::Arc;

use super::{Clock, Field, FieldId, Moment, Recipe};
use crate::random::below;

/// A field's value in a `where`.
#[derive(Debug, Clone, Copy)]
pub enum Value {
    Fixed(u64),
    /// The time `nanos` from now, with `filler` in the `shift` bits below the tick.
    FromNow {
        clock: Clock,
        nanos: i64,
        shift: u32,
        filler: u64,
    },
}

impl Value {
    pub fn at(&self, now: Moment) -> u64 {
        match *self {
            Self::Fixed(value) => value,
            Self::FromNow { clock, nanos, shift, filler } => (clock.tick(now.later(nanos)) << shift) | filler,
        }
    }
}

/// What a `where` or a trace makes of one field.
#[derive(Debug, Clone)]
pub enum Bound {
    /// Whatever the field would draw by itself.
    Any,
    /// Each of `count` values in turn. With several such fields, this one moves on every `stride` calls.
    Each {
        count: u64,
        stride: u64,
    },
    Is(Value),
    Range {
        min: Option<Value>,
        max: Option<Value>,
    },
    /// The value in each row of a trace.
    Traced(Arc<Vec<u32>>),
}

impl Bound {
    /// Computes the fields by which `bounds` rule rows out.
    pub fn recipe(bounds: &[(FieldId, Self)], fields: &[Field]) -> Recipe {
        Recipe::new(fields, bounds.iter().filter(|(_, bound)| !matches!(bound, Self::Any)).map(|&(field, _)| field))
    }

    /// Whether it is counted from now.
    pub fn moves(&self) -> bool {
        let ends = match *self {
            Self::Is(value) => [Some(value), None],
            Self::Range { min, max } => [min, max],
            _ => [None; 2],
        };
        ends.iter().any(|end| matches!(end, Some(Value::FromNow { .. })))
    }

    /// Whether `value` lies within its [ends](Self::ends).
    pub fn allows(&self, value: u64, field: &Field, now: Moment) -> bool {
        self.ends(field, now).is_none_or(|(min, max)| (min..=max).contains(&value))
    }

    /// The value for parallel call number `lane` of a request, or none if the field draws its own.
    /// `bits` chooses within a range.
    #[inline(always)]
    pub fn value(&self, field: &Field, now: Moment, lane: u64, trace_row: usize, bits: u64) -> Option<u64> {
        match self {
            Self::Any => None,
            Self::Each { count, stride } => Some(lane / stride % count),
            Self::Is(value) => Some(value.at(now)),
            Self::Range { .. } => {
                self.ends(field, now).map(|(min, max)| min + below(bits, max.saturating_sub(min) + 1))
            }
            Self::Traced(values) => Some(values[trace_row].into()),
        }
    }

    /// The lowest and highest value, if the bound rules any out.
    pub fn ends(&self, field: &Field, now: Moment) -> Option<(u64, u64)> {
        let top = field.choices.map_or(field.max, |choices| choices - 1);
        match self {
            Self::Is(value) => Some((value.at(now), value.at(now))),
            Self::Range { min, max } => Some((min.map_or(0, |min| min.at(now)), max.map_or(top, |max| max.at(now)))),
            _ => None,
        }
    }
}
