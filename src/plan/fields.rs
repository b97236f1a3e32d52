//! A table's fields, each as a generator and a spelling.

use std::sync::Arc;

use indexmap::IndexMap;

use super::traces::{TracedField, ranks_among};
use super::{Checked, limits, require};
use crate::random::{Seed, Skew};
use crate::scenario::{self, FieldKind, KeyOrder, Problem};
use crate::schema::{Clock, Field, FieldId, Generator, Row, Spelling};
use crate::units::Time;

const MICROSECOND: Time = Time(1000);
const MILLISECOND: Time = Time::from_millis(1);
const CENTURY: Time = Time::from_secs(100 * 366 * 86_400);
/// How deeply hashes and concats may build on one another.
const DEEPEST: usize = 32;

/// The fields of one table.
#[derive(Debug, Clone, Default)]
pub struct Fields {
    pub list: Vec<Field>,
    pub names: IndexMap<String, Named>,
}

/// What a field's name stands for.
#[derive(Debug, Clone)]
pub struct Named {
    /// One field, or the parts of a concat.
    pub parts: Vec<FieldId>,
    pub indexed: Option<bool>,
}

impl Fields {
    /// `name` is mentioned at `path`.
    pub fn get<S: ToString>(&self, name: &str, path: &[S]) -> Checked<&Named> {
        self.names.get(name).ok_or_else(|| Problem::unknown(path, "field", name, self.names.keys()))
    }

    /// The same for a name that must not be a concat.
    pub fn single<S: ToString>(&self, name: &str, path: &[S]) -> Checked<FieldId> {
        match self.get(name, path)?.parts[..] {
            [field] => Ok(field),
            ref parts => Err(Problem::at(path, format!("`{name}` is a concat"))
                .help(format!("name its parts: {}", self.quote(parts)))),
        }
    }

    pub fn quote(&self, fields: &[FieldId]) -> String {
        fields.iter().map(|&field| format!("`{}`", self.list[field].name)).collect::<Vec<_>>().join(", ")
    }

    fn push(&mut self, field: Field, indexed: Option<bool>) {
        self.names.insert(field.name.clone(), Named { parts: vec![self.list.len()], indexed });
        self.list.push(field);
    }

    pub fn add_traced(&mut self, name: &str, traced: &TracedField, indexed: Option<bool>, seed: Seed) {
        let values = traced.values();
        let generator = Generator::Observed { seed: seed.child(name), values: ranks_among(traced.columns[0], &values) };
        let count = values.len() as u64;
        let spelling = Spelling::Listed { values, fixed_order: traced.order == KeyOrder::Numeric };
        self.push(Field { name: name.to_owned(), generator, spelling, choices: Some(count), max: count - 1 }, indexed);
    }
}

/// Adds a table's declared fields to those that it already has.
pub struct FieldCompiler<'a> {
    pub declared: &'a IndexMap<String, scenario::Field>,
    pub seed: Seed,
    pub history: Time,
    pub duration: Time,
}

impl FieldCompiler<'_> {
    /// A problem's path is relative to the table's `fields`.
    pub fn add_all(&self, fields: &mut Fields) -> Checked<()> {
        limits::FIELDS.foresee(self.declared.len() as u64, &[""; 0])?;
        self.declared.keys().try_for_each(|name| self.add(name, fields, 0))
    }

    fn add(&self, name: &str, fields: &mut Fields, depth: usize) -> Checked<()> {
        let Some(declared) = self.declared.get(name).filter(|_| !fields.names.contains_key(name)) else {
            return Ok(());
        };
        require(depth < DEEPEST, &[name, "of"], "this field is computed from itself")?;
        let mut parts_of = |sources: &[String]| {
            let mut parts = Vec::new();
            for source in sources {
                self.add(source, fields, depth + 1)?;
                let known = self.declared.keys().chain(fields.names.keys()).filter(|known| *known != name);
                parts.extend(
                    &fields
                        .names
                        .get(source)
                        .ok_or_else(|| Problem::unknown(&[name, "of"], "field", source, known))?
                        .parts,
                );
                limits::FIELDS.foresee(parts.len() as u64, &[name, "of"])?;
            }
            Ok(parts)
        };
        let parts = match &declared.kind {
            FieldKind::Hash { of, .. } => parts_of(std::slice::from_ref(of))?,
            FieldKind::Concat { of } => parts_of(of)?,
            _ => Vec::new(),
        };
        match self.field(name, &declared.kind, &parts).map_err(|problem| problem.under(&[name]))? {
            Some(field) => fields.push(field, declared.indexed),
            None => drop(fields.names.insert(name.to_owned(), Named { parts, indexed: declared.indexed })),
        }
        Ok(())
    }

    /// None for a concat, which has no values of its own.
    fn field(&self, name: &str, kind: &FieldKind, parts: &[FieldId]) -> Checked<Option<Field>> {
        let seed = self.seed.child(name);
        let number = Spelling::Number { base: 0 };
        let random = |count: u64, spelling| (Generator::Uniform { seed, count }, spelling, count - 1);
        let time_id = |random_bits: u32, spelling: fn(Clock) -> Spelling| {
            let clock = self.clock(MILLISECOND, Time::ZERO)?;
            Checked::Ok((
                Generator::TimeId { seed, clock, random_bits },
                spelling(clock),
                ((clock.last_tick() + 1) << random_bits) - 1,
            ))
        };
        let (generator, spelling, max) = match kind {
            FieldKind::Sequence => (Generator::Sequence, number, Row::LIMIT),
            FieldKind::Scattered => {
                (Generator::Scattered, Spelling::Number { base: 1 << 52 }, (1 << Generator::SCATTERED_BITS) - 1)
            }
            FieldKind::AutoId => random(Spelling::AUTO_ID_VALUES, Spelling::AutoId),
            FieldKind::Uuid4 => random(Spelling::UUID4_VALUES, Spelling::Uuid4),
            FieldKind::Uuid7 => time_id(Spelling::UUID7_RANDOM_BITS, Spelling::Uuid7)?,
            FieldKind::Ulid => time_id(Spelling::ULID_RANDOM_BITS, Spelling::Ulid)?,
            FieldKind::Snowflake => time_id(Spelling::SNOWFLAKE_RANDOM_BITS, Spelling::Snowflake)?,
            FieldKind::Timestamp { offset, resolution, spread } => {
                let (offset, spread) = (offset.unwrap_or_default(), spread.unwrap_or_default());
                let clock = self.clock(resolution.unwrap_or(MICROSECOND), offset + spread)?;
                (Generator::Timestamp { seed, clock, offset, spread }, Spelling::Timestamp(clock), clock.last_tick())
            }
            FieldKind::Choice { count, zipf, values, weights } => {
                choice(seed, *count, *zipf, values.as_deref(), weights.as_deref())?
            }
            FieldKind::Hash { buckets, .. } => {
                (Generator::Hash { seed, of: parts.into(), buckets: *buckets }, number, buckets - 1)
            }
            FieldKind::Concat { .. } => return Ok(None),
        };
        let choices = matches!(kind, FieldKind::Choice { .. } | FieldKind::Hash { .. }).then(|| max + 1);
        Ok(Some(Field { name: name.to_owned(), generator, spelling, choices, max }))
    }

    fn clock(&self, step: Time, ahead: Time) -> Checked<Clock> {
        require(
            self.history + step + ahead <= CENTURY,
            &[""; 0],
            "with the table's history, this field's times span over a century",
        )?;
        // Steps that follow others are taken after the duration.
        Ok(Clock::new(step, self.history, self.duration * 2 + Time::from_secs(86_400) + ahead))
    }
}

fn choice(
    seed: Seed,
    count: Option<u64>,
    zipf: Option<f64>,
    values: Option<&[String]>,
    weights: Option<&[f64]>,
) -> Checked<(Generator, Spelling, u64)> {
    require(count.is_some() != values.is_some(), &[""; 0], "a choice takes either `count` or `values`")?;
    require(zipf.is_none() || weights.is_none(), &["zipf"], "a choice takes either `zipf` or `weights`")?;
    let count = count.unwrap_or(values.map_or(0, <[String]>::len) as u64);
    require(
        weights.is_none_or(|weights| weights.len() as u64 == count),
        &["weights"],
        format!("there must be one weight for each of the {count} values"),
    )?;
    let skewed = |skew| Generator::Skewed { seed, skew: Arc::new(skew) };
    let Some(values) = values else {
        let skew = zipf.map(|zipf| Skew::zipf(count, zipf)).or(weights.map(Skew::weighted));
        return Ok((skew.map_or(Generator::Uniform { seed, count }, skewed), Spelling::Number { base: 0 }, count - 1));
    };
    let weight =
        |place: usize| weights.map_or(((place + 1) as f64).powf(-zipf.unwrap_or(0.0)), |weights| weights[place]);
    let are_numbers = values.iter().all(|value| value.parse::<i64>().is_ok());
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by_key(|&place| (values[place].parse::<i64>().ok().filter(|_| are_numbers), &values[place]));
    if let Some(pair) = order.windows(2).find(|pair| values[pair[0]] == values[pair[1]]) {
        return Err(Problem::at(&["values", &pair[1].to_string()], format!("`{}` is listed twice", values[pair[1]])));
    }
    let generator = skewed(Skew::weighted(&order.iter().map(|&place| weight(place)).collect::<Vec<_>>()));
    let values = Arc::new(order.iter().map(|&place| &values[place]).collect());
    Ok((generator, Spelling::Listed { values, fixed_order: false }, count - 1))
}
