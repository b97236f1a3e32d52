//! What a `where` and a trace bind.

use jiff::Timestamp;

use super::declared::{DeclaredStep, DeclaredStream, Path, join};
use super::tables::Catalog;
use super::traces::ranks_among;
use super::{Checked, limits, require};
use crate::scenario::{Binding, Literal, Problem};
use crate::schema::{Bound, Clock, Field, FieldId, Moment, Spelling, TableId, Value};
use crate::units::Time;

#[derive(Debug, Clone)]
pub struct Bounds {
    pub list: Vec<(FieldId, Bound)>,
    /// The product of the counts of those that are `each`.
    pub lanes: u64,
    /// Where the `where` stands, or would.
    pub path: Path,
}

impl Bounds {
    /// The step's `where`, over the fields of `table`.
    pub fn of_step(step: &DeclaredStep, table: TableId, catalog: &Catalog) -> Checked<Self> {
        let mut bounds = Self { list: Vec::new(), lanes: 1, path: step.at("where") };
        let Some((bindings, path)) = step.bindings() else { return Ok(bounds) };
        let fields = &catalog.fields[table];
        for (name, binding) in bindings {
            let path = join(&path, &[name]);
            let parts = if *binding == Binding::Any {
                fields.get(name, &path)?.parts.clone()
            } else {
                vec![fields.single(name, &path)?]
            };
            for field in parts {
                let bound =
                    bound(binding, &fields.list[field], bounds.lanes).map_err(|problem| problem.under(&path))?;
                if let Bound::Each { count, .. } = bound {
                    bounds.lanes = bounds.lanes.saturating_mul(count);
                    limits::FAN_OUT.foresee(bounds.lanes, &path)?;
                }
                bounds.list.push((field, bound));
            }
        }
        Ok(Self { path, ..bounds })
    }

    /// Binds the fields of `table` that the stream's trace feeds and that are not bound yet.
    pub fn with_trace(mut self, stream: &DeclaredStream, table: TableId, catalog: &Catalog) -> Self {
        let family = |table: TableId| catalog.schema.tables[table].family;
        let trace = stream.trace.iter().filter(|_| stream.table.map(family) == Some(family(table)));
        for column in trace.flat_map(|trace| &trace.columns) {
            let Ok(field) = catalog.fields[table].single(&column.field, &[""]) else { continue };
            if let (Spelling::Listed { values, .. }, None) =
                (&catalog.fields[table].list[field].spelling, self.get(field))
            {
                self.list.push((field, Bound::Traced(ranks_among(column, values))));
            }
        }
        self
    }

    pub fn get(&self, field: FieldId) -> Option<&Bound> {
        self.list.iter().find(|(bound, _)| *bound == field).map(|(_, bound)| bound)
    }

    pub fn any(&self, is_wanted: impl Fn(&Bound) -> bool) -> bool {
        self.list.iter().any(|(_, bound)| is_wanted(bound))
    }
}

fn bound(binding: &Binding, field: &Field, stride: u64) -> Checked<Bound> {
    let end = |key: &str, literal: &Literal, end| value(literal, field, end).map_err(|problem| problem.under(&[key]));
    Ok(match binding {
        Binding::Any => Bound::Any,
        Binding::Each => {
            let endless = || {
                Problem::here(format!("\"each\" needs a choice or a hash, and `{}` has no end of values", field.name))
            };
            Bound::Each { count: field.choices.ok_or_else(endless)?, stride }
        }
        Binding::Is(literal) => Bound::Is(end("is", literal, End::Only)?),
        Binding::Range { min, max } => {
            let min = min.as_ref().map(|min| end("min", min, End::Low)).transpose()?;
            let max = max.as_ref().map(|max| end("max", max, End::High)).transpose()?;
            let is_ordered = match min.zip(max) {
                Some((Value::Fixed(min), Value::Fixed(max))) => min <= max,
                Some((Value::FromNow { nanos: min, .. }, Value::FromNow { nanos: max, .. })) => min <= max,
                _ => true,
            };
            require(is_ordered, &["max"], "`max` is below `min`")?;
            Bound::Range { min, max }
        }
    })
}

/// Which end of a range a value is. An end may lie outside the field's values on its own side.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum End {
    Low,
    High,
    Only,
}

fn value(literal: &Literal, field: &Field, end: End) -> Checked<Value> {
    let text = match literal {
        Literal::Integer(number) => number.to_string(),
        Literal::Text(text) => text.clone(),
    };
    match (&field.spelling, field.generator.clock()) {
        (_, Some((clock, shift))) => time(&text, clock, shift, end),
        (Spelling::Number { base }, _) => {
            let outside = || {
                Problem::here(format!(
                    "the values of `{}` are the numbers from {base} to {}",
                    field.name,
                    base + field.max
                ))
            };
            let value = text.trim().parse::<i128>().map_err(|_| outside())? - i128::from(*base);
            let nearest = value.clamp(0, field.max.into());
            let is_allowed = nearest == value || end == if value < 0 { End::Low } else { End::High };
            if is_allowed { Ok(Value::Fixed(nearest as u64)) } else { Err(outside()) }
        }
        (Spelling::Listed { values, .. }, _) => {
            let place = values.iter().position(|value| value == text);
            Ok(Value::Fixed(place.ok_or_else(|| Problem::unknown(&[""; 0], "value", &text, values.iter()))? as u64))
        }
        _ => Err(Problem::here(format!("the values of `{}` are random and cannot be named", field.name))
            .help("bind it to \"any\"")),
    }
}

fn time(text: &str, clock: Clock, shift: u32, end: End) -> Checked<Value> {
    let unreadable = || {
        Problem::here(format!("`{text}` is not a time"))
            .help("write \"now\", \"now-10m\" or \"now+1h\"; a run begins at \"2025-01-01T00:00:00Z\"")
    };
    let from =
        |nanos| Value::FromNow { clock, nanos, shift, filler: if end == End::High { (1 << shift) - 1 } else { 0 } };
    let span = |text: &str| text.trim().parse::<Time>().map(|span| Moment::from(span).0).map_err(|_| unreadable());
    let lowercase = text.trim().to_lowercase();
    let Some(rest) = lowercase.strip_prefix("now").map(str::trim) else {
        let moment = text.parse::<Timestamp>().ok().and_then(|time| Moment::from_unix_nanos(time.as_nanosecond()));
        return Ok(Value::Fixed(from(0).at(moment.ok_or_else(unreadable)?)));
    };
    match rest.split_at_checked(1) {
        Some(("-", ago)) => Ok(from(-span(ago)?)),
        Some(("+", ahead)) => Ok(from(span(ahead)?)),
        _ if rest.is_empty() => Ok(from(0)),
        _ => Err(unreadable()),
    }
}
