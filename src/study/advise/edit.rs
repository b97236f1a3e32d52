//! The ways in which remedies read and change a scenario.

use indexmap::IndexMap;

use crate::scenario::{Binding, Call, Field, FieldKind, Op, Presplit, Scenario, Shape, Stream, Table};
use crate::schema::Template;

/// Multiplies a shape by `factor` throughout.
pub fn scale(shape: &mut Shape, factor: f64) {
    match shape {
        Shape::Constant(value) => *value *= factor,
        Shape::Ramp { ramp, max } => (ramp.start, *max) = (ramp.start * factor, max.map(|max| max * factor)),
        Shape::Steps(points) | Shape::Points(points) => points.iter_mut().for_each(|(_, value)| *value *= factor),
        Shape::File(series) => series.scale *= factor,
    }
}

/// The calls that `stream` makes to `table`.
pub fn calls<'a>(stream: &'a Stream, table: &'a str) -> impl Iterator<Item = &'a Call> {
    let all = stream.step.values().map(|step| &step.call).chain(stream.step.is_empty().then_some(&stream.call));
    all.filter(move |call| call.table.as_deref().or(stream.call.table.as_deref()) == Some(table))
}

/// Lets `change` at each scan of `table`. If it returns true, the scan keeps the bindings that it was shown,
/// which include those that it inherits. Returns the streams for which it did.
pub fn change_scans(scenario: &mut Scenario, table: &str, mut change: impl FnMut(&mut Call) -> bool) -> Vec<String> {
    let mut changed = Vec::new();
    for (name, stream) in &mut scenario.stream {
        let inherited = stream.call.clone();
        let own = stream.step.is_empty().then_some(&mut stream.call);
        for call in stream.step.values_mut().map(|step| &mut step.call).chain(own) {
            let mut shown = Call { bindings: call.bindings.clone().or(inherited.bindings.clone()), ..call.clone() };
            let reads_table = call.table.as_deref().or(inherited.table.as_deref()) == Some(table);
            if reads_table && call.op == Some(Op::Scan) && change(&mut shown) {
                *call = shown;
                changed.push(name.clone());
            }
        }
    }
    changed.dedup();
    changed
}

pub fn is_write(op: Option<Op>) -> bool {
    matches!(op, Some(Op::Insert | Op::Update | Op::Delete))
}

/// Whether a scan reads the table in the order of its key.
pub fn scans_key(call: &Call) -> bool {
    call.index.as_ref().is_none_or(Vec::is_empty)
}

pub fn bind(call: &mut Call, field: &str, binding: Binding) {
    call.bindings.get_or_insert_default().insert(field.into(), binding);
}

/// Whether `call` binds `field` to one value at a time.
pub fn fixes(call: &Call, field: &str) -> bool {
    let binding = call.bindings.as_ref().and_then(|bindings| bindings.get(field));
    binding.is_some_and(|binding| !matches!(binding, Binding::Range { .. }))
}

/// `table`, and then the tables that it is `like`.
fn lineage<'a>(scenario: &'a Scenario, table: &'a str) -> impl Iterator<Item = (&'a str, &'a Table)> {
    let entry = |name: &'a str| Some((name, scenario.table.get(name)?));
    std::iter::successors(entry(table), move |(_, table)| entry(table.like.as_deref()?)).take(scenario.table.len())
}

pub fn fields<'a>(scenario: &'a Scenario, table: &'a str) -> &'a IndexMap<String, Field> {
    &lineage(scenario, table).last().map_or(&scenario.table[table], |(_, root)| root).fields
}

pub fn fields_mut<'a>(scenario: &'a mut Scenario, table: &str) -> &'a mut IndexMap<String, Field> {
    let root = lineage(scenario, table).last().map_or(table, |(root, _)| root).to_owned();
    &mut scenario.table[&root].fields
}

pub fn indexes(scenario: &Scenario, table: &str) -> Vec<Vec<String>> {
    lineage(scenario, table).find_map(|(_, table)| table.indexes.clone()).unwrap_or_default()
}

/// An index's field without its direction.
pub fn bare(field: &str) -> &str {
    field.strip_prefix('-').unwrap_or(field)
}

/// The template of `table`'s key. That of a bare trace is its column of keys.
pub fn key(scenario: &Scenario, table: &str) -> String {
    lineage(scenario, table).find_map(|(_, table)| table.key.clone()).unwrap_or_else(|| "{key}".into())
}

pub fn key_fields(scenario: &Scenario, table: &str) -> Vec<String> {
    let template: Template = key(scenario, table).parse().unwrap_or_default();
    template.placeholders.into_iter().map(|placeholder| placeholder.field).collect()
}

/// The field of the key that best tells rows apart, so that a hash of it is even and a read by key can compute it.
pub fn distinctive_field(scenario: &Scenario, table: &str) -> Option<String> {
    key_fields(scenario, table).into_iter().rev().max_by_key(|name| {
        match fields(scenario, table).get(name).map(|field| &field.kind) {
            Some(FieldKind::Hash { .. }) => 0,
            Some(FieldKind::Choice { count, .. }) => count.unwrap_or(1).min(1000),
            Some(FieldKind::Timestamp { resolution: Some(_), .. }) => 1,
            Some(FieldKind::Timestamp { .. }) => 999,
            _ => u64::MAX,
        }
    })
}

/// Adds a field under `name`, or under a longer name if that is taken, and returns the name.
pub fn add_field(scenario: &mut Scenario, table: &str, name: &str, field: Field) -> String {
    let (fields, mut name) = (fields_mut(scenario, table), name.to_owned());
    while fields.contains_key(&name) {
        name.push('_');
    }
    fields.insert(name.clone(), field);
    name
}

/// Puts `field`, whose values are under `count`, at the front of `table`'s key.
pub fn prefix_key(scenario: &mut Scenario, table: &str, field: &str, count: u64) {
    let digits = (count - 1).to_string().len().max(2);
    set_key(scenario, table, format!("{{{field}:0{digits}}}#{}", key(scenario, table)));
}

/// Split keys that were written for the old key would no longer divide the table, so equal shares replace them.
pub fn set_key(scenario: &mut Scenario, table: &str, key: String) {
    let table = &mut scenario.table[table];
    table.key = Some(key);
    if let Some(Presplit::Keys(keys)) = &table.presplit {
        table.presplit = Some(Presplit::Shares(keys.len() as u32 + 1));
    }
}
