//! Stops keeping indexes.

use super::{Fix, Ladder, Patient};
use crate::diagnosis::Cause;
use crate::diagnosis::wording::list;
use crate::scenario::{Rules, Scenario};
use crate::study::advise::edit;

pub(super) fn the_hot_one(patient: &Patient) -> Option<Ladder> {
    patient.has(&[Cause::MovingTail, Cause::HotRow])?;
    let (mut scenario, table) = (patient.scenario.clone(), patient.table);
    let hot = &patient.run.recording.keyspaces[patient.finding.place.keyspace?.index()];
    let index = hot.index.as_ref()?;
    let mut dropped = vec![index.clone()];
    if hot.automatic {
        let field = edit::bare(&index[0]);
        edit::fields_mut(&mut scenario, table).get_mut(field)?.indexed = Some(false);
        dropped = vec![vec![field.to_owned()], vec![format!("-{field}")]];
        if scenario.cluster.rules == Rules::Datastore {
            let composites = edit::indexes(&scenario, table).into_iter();
            dropped.extend(composites.filter(|index| index.iter().any(|part| edit::bare(part) == field)));
        }
    }
    keep_listed(&mut scenario, table, |index| !dropped.contains(index));
    let readers = edit::change_scans(&mut scenario, table, |scan| {
        scan.index.as_ref().is_some_and(|index| dropped.contains(index))
    });
    scenario.stream.retain(|name, _| !readers.contains(name));
    let caveats = readers.iter().map(|stream| format!("{stream} cannot run without it, and is left out")).collect();
    Some(vec![Fix { caveats, ..Fix::new("drop-index", format!("Drop {}", patient.finding.place), scenario) }])
}

pub(super) fn all_unused(patient: &Patient) -> Option<Ladder> {
    patient.has(&[Cause::IndexLag, Cause::ColdRange, Cause::Capacity, Cause::Imbalance, Cause::HeavyRequest])?;
    let (mut scenario, table) = (patient.scenario.clone(), patient.table);
    let used: Vec<_> = patient.queried_indexes().collect();
    keep_listed(&mut scenario, table, |index| used.contains(index));
    for field in patient.automatically_indexed() {
        if !used.iter().flatten().any(|part| edit::bare(part) == field) {
            edit::fields_mut(&mut scenario, table).get_mut(field)?.indexed = Some(false);
        }
    }
    let streams = list(scenario.stream.keys());
    let cost = Some(format!("queries other than those of {streams} may need them"));
    let title = format!("Drop the indexes of {table} that no query uses");
    (scenario != *patient.scenario).then(|| vec![Fix { cost, ..Fix::new("drop-unused-indexes", title, scenario) }])
}

fn keep_listed(scenario: &mut Scenario, table: &str, keep: impl Fn(&Vec<String>) -> bool) {
    let mut indexes = edit::indexes(scenario, table);
    if !indexes.iter().all(&keep) {
        indexes.retain(keep);
        scenario.table[table].indexes = Some(indexes);
    }
}
