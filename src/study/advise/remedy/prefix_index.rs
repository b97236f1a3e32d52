//! Puts a hash before an index, which turns one tail into several and each query into as many.

use super::{Fix, Ladder, Patient, counts_from, salt_key};
use crate::diagnosis::Cause;
use crate::scenario::{Binding, Field, FieldKind, Rules, Scenario};
use crate::study::advise::edit::{self, bare};

pub(super) fn propose(patient: &Patient) -> Option<Ladder> {
    patient.has(&[Cause::MovingTail])?;
    let hot = patient.finding.place.index.as_ref()?;
    let first = match &edit::fields(patient.scenario, patient.table).get(bare(&hot[0]))?.kind {
        FieldKind::Concat { of } => of.first()?,
        _ => bare(&hot[0]),
    };
    salt_key::more_buckets(patient, "prefix-index", first)
        .or_else(|| counts_from(patient.least_parts()).map(|buckets| prefixed(patient, hot, buckets)).collect())
}

/// Every index that begins with the same field has the same tail, so all are prefixed.
fn prefixed(patient: &Patient, hot: &[String], buckets: u64) -> Option<Fix> {
    let (mut scenario, table, leader) = (patient.scenario.clone(), patient.table, bare(&hot[0]));
    let hash = FieldKind::Hash { of: edit::distinctive_field(&scenario, table)?, buckets };
    let shard = edit::add_field(&mut scenario, table, "shard", Field { kind: hash, indexed: Some(false) });
    let mut indexes = edit::indexes(&scenario, table);
    if patient.automatically_indexed().any(|field| field == leader) {
        edit::fields_mut(&mut scenario, table).get_mut(leader)?.indexed = Some(false);
        let singles = patient.queried_indexes().chain([hot.to_vec()]);
        indexes.extend(singles.filter(|index| index.len() == 1 && bare(&index[0]) == leader));
    }
    let mut listed = Vec::new();
    for old in indexes.into_iter().collect::<indexmap::IndexSet<_>>() {
        let is_hot = bare(&old[0]) == leader;
        let mut new: Vec<_> = is_hot.then(|| shard.clone()).into_iter().chain(old.clone()).collect();
        if scenario.cluster.rules == Rules::Datastore && new.iter().any(|part| bare(part) == leader) {
            new = vec![concatenate(&mut scenario, table, &new)];
        } else {
            listed.push(new.clone());
        }
        edit::change_scans(&mut scenario, table, |scan| {
            if is_hot {
                edit::bind(scan, &shard, Binding::Each);
            }
            scan.index.replace(new.clone()).is_some_and(|index| index == old && old != new)
        });
    }
    if listed != edit::indexes(&scenario, table) {
        scenario.table[table].indexes = Some(listed);
    }
    Some(Fix::new("prefix-index", format!("Put {buckets} hash buckets before {}", patient.finding.place), scenario))
}

/// Datastore leaves an unindexed property out of composites, so one new property must hold all of an index's parts.
/// Returns the automatic index that takes its place.
fn concatenate(scenario: &mut Scenario, table: &str, index: &[String]) -> String {
    let of: Vec<String> = index.iter().map(|part| bare(part).to_owned()).collect();
    let (name, kind) = (of.join("_"), FieldKind::Concat { of });
    let known =
        edit::fields(scenario, table).iter().find(|(_, field)| field.kind == kind).map(|(name, _)| name.clone());
    let name = known.unwrap_or_else(|| edit::add_field(scenario, table, &name, Field { kind, indexed: None }));
    if index.last().is_some_and(|part| part.starts_with('-')) { format!("-{name}") } else { name }
}
