//! Keeps several rows in place of each one: shards that share the writes, or replicas that share the reads.

use super::{Fix, Ladder, Patient, counts_from};
use crate::diagnosis::Cause;
use crate::scenario::{Binding, Call, Field, FieldKind, Op, Pick, Presplit, Rows, Scenario};
use crate::study::advise::edit;

pub(super) fn replicate(patient: &Patient) -> Option<Ladder> {
    patient.has(&[Cause::HotRow]).filter(|()| !is_mostly_written(patient))?;
    let replicated = |count| {
        let mut scenario = multiplied(patient, "copy", count, Binding::Any, Binding::Each)?;
        // Replicas that shared a tablet would share its server.
        scenario.table[patient.table].presplit = Some(Presplit::Shares(count as u32));
        Some(Fix::new(
            "replicate",
            format!("Keep {count} replicas of each row of {}, a tablet each", patient.table),
            scenario,
        ))
    };
    counts_from(patient.least_parts()).map(replicated).collect()
}

pub(super) fn shard(patient: &Patient) -> Option<Ladder> {
    patient.has(&[Cause::Contention]).or(patient.has(&[Cause::HotRow]).filter(|()| is_mostly_written(patient)))?;
    let sharded = |count| {
        let scenario = multiplied(patient, "shard", count, Binding::Each, Binding::Any)?;
        Some(Fix::new("shard", format!("Cut each row of {} into {count} shards", patient.table), scenario))
    };
    // A recording does not say how many times over a group was asked for, so the counts start low.
    [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256, 512].into_iter().map(sharded).collect()
}

fn is_mostly_written(patient: &Patient) -> bool {
    let steps = patient.run.recording.streams.iter().flat_map(|stream| &stream.steps);
    let here = steps.filter(|step| step.keyspace == patient.finding.place.keyspace);
    here.map(|step| if edit::is_write(Some(step.op)) { step.calls as i64 } else { -(step.calls as i64) }).sum::<i64>()
        > 0
}

/// Adds a choice of `count` to the key, which readers and writers bind as given. Only a table that has a row for
/// each combination of its key's choices gains rows by that.
fn multiplied(patient: &Patient, name: &str, count: u64, readers: Binding, writers: Binding) -> Option<Scenario> {
    let (mut scenario, table) = (patient.scenario.clone(), patient.table);
    (scenario.table[table].rows == Some(Rows::All) && patient.finding.place.index.is_none()).then_some(())?;
    if let Some(skewed) = with_skew_in_key(patient) {
        scenario = skewed;
    }
    let kind = FieldKind::Choice { count: Some(count), zipf: None, values: None, weights: None };
    let field = edit::add_field(&mut scenario, table, name, Field { kind, indexed: None });
    edit::prefix_key(&mut scenario, table, &field, count);
    for stream in scenario.stream.values_mut() {
        // A read that leads to a write is part of that write.
        let binding = if edit::calls(stream, table).any(|call| edit::is_write(call.op)) { &writers } else { &readers };
        let inherits = stream.call.table.as_deref() == Some(table);
        let chooses_rows = |call: &&mut Call| match &call.table {
            Some(own) => own == table,
            None => inherits && call.bindings.is_some(),
        };
        for call in stream.step.values_mut().map(|step| &mut step.call).chain([&mut stream.call]).filter(chooses_rows) {
            edit::bind(call, &field, binding.clone());
        }
    }
    Some(scenario)
}

/// A Zipf pick ranks rows, so it would favour one shard of the hot row as it did the whole. This gives the same skew
/// to the key's one field. None if that would change what some other call does.
fn with_skew_in_key(patient: &Patient) -> Option<Scenario> {
    let (mut scenario, table) = (patient.scenario.clone(), patient.table);
    let [id] = &edit::key_fields(&scenario, table)[..] else { return None };
    let draws_id = |call: &Call| {
        call.op == Some(Op::Insert) || call.bindings.as_ref().is_some_and(|bound| bound.get(id) == Some(&Binding::Any))
    };
    let streams = || patient.scenario.stream.values().filter(|stream| edit::calls(stream, table).next().is_some());
    if streams().any(|stream| edit::calls(stream, table).chain([&stream.call]).any(draws_id)) {
        return None;
    }
    let pick = patient.finding.streams.keys().find_map(|name| patient.scenario.stream[name].call.pick.as_ref())?;
    let &Pick::Zipf { zipf: exponent, items: None } = pick else { return None };
    match &mut edit::fields_mut(&mut scenario, table).get_mut(id)?.kind {
        FieldKind::Choice { zipf: zipf @ None, weights: None, .. } => *zipf = Some(exponent),
        _ => return None,
    }
    for call in scenario.stream.values_mut().map(|stream| &mut stream.call) {
        let picks_one_row = call.bindings.is_none() && call.batch.unwrap_or(1) == 1 && call.op != Some(Op::Scan);
        if picks_one_row && call.table.as_deref() == Some(table) && call.pick.as_ref() == Some(pick) {
            call.pick = None;
            edit::bind(call, id, Binding::Any);
        }
    }
    Some(scenario)
}
