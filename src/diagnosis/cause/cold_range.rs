//! Load that is spread over a range which had not been split and shared out yet.

use crate::diagnosis::case::{Account, Case};
use crate::recording::{ChangeKind, Unsplit};
use crate::units::number::counted;

pub(super) fn account(case: &Case) -> Account {
    let place = case.place();
    let history = place.keyspace.map(|keyspace| &case.recording.keyspaces[keyspace.index()].history);
    let first = case.sightings[0].blame.scene.at;
    let tablets = history.and_then(|history| Some((history.get(first)?.tablets, history.last()?.tablets)));
    let growth = tablets.filter(|(then, at_last)| at_last > then).map(|(then, at_last)| {
        format!("It had {} when the trouble began, and {at_last} at the end of the run.", counted(then, "tablet"))
    });
    Account {
        headline: format!("Load reached {place} before it had been split into enough tablets."),
        evidence: [case.heat(), growth, case.elsewhere()].into_iter().flatten().collect(),
        splitting: splitting(case),
        keys: case.keys(),
    }
}

fn splitting(case: &Case) -> String {
    let (recording, keyspaces) = (case.recording, case.keyspaces());
    let mut splits = case.changes().filter(|change| change.kind == ChangeKind::LoadSplit);
    let first_split =
        splits.find(|change| change.tablet.as_ref().is_some_and(|split| keyspaces.contains(&split.keyspace)));
    let last_reason = case.tablets().iter().rev().find_map(|(_, tablet)| tablet.unsplit);
    match (last_reason, first_split) {
        (Some(Unsplit::IgnoresLoad), _) => "The split policy does not split by load.".into(),
        (Some(Unsplit::TooFewRows), _) => "The range had too few rows to split at.".into(),
        (_, Some(split)) if case.end() < recording.duration => format!(
            "Splitting did help, but late: it began at {} and had caught up by {}.",
            split.time.rounded(),
            case.end().rounded()
        ),
        (_, Some(split)) => format!("Splitting began at {}, and had not caught up by the end.", split.time.rounded()),
        (Some(Unsplit::NoBalancedKey), None) => "The split policy found no key that would share the load.".into(),
        (Some(Unsplit::Cool), None) => "The tablet stayed under the split policy's threshold.".into(),
        (_, None) => "The load did not stay for long enough to cause a split.".into(),
    }
}
