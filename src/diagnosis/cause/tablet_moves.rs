//! The pauses of tablets that move.

use crate::diagnosis::case::{Account, Case};
use crate::recording::ChangeKind;
use crate::units::Time;
use crate::units::number::counted;

/// Harm is dated by a request's last call, which may come this long after the move that held it up.
const LEAD: Time = Time::from_secs(10);

pub(super) fn account(case: &Case) -> Account {
    let moves = case.recording.keyspaces.iter().map(|keyspace| keyspace.moves).sum();
    Account {
        headline: format!("Requests wait for tablets of {} that are moving to another server.", case.place()),
        evidence: vec![format!("The run had {}, and a tablet serves nothing while it moves.", counted(moves, "move"))],
        splitting: format!("{} The objective leaves no room for the pause.", mover(case)),
        keys: None,
    }
}

/// A server that leaves hands over its tablets in the same instant.
fn mover(case: &Case) -> String {
    let during = || {
        case.recording.changes.iter().filter(|change| change.time + LEAD >= case.start() && change.time <= case.end())
    };
    let moves: Vec<_> =
        during().filter(|change| matches!(change.kind, ChangeKind::Move { .. })).map(|change| change.time).collect();
    let resizes: Vec<_> =
        during().filter(|change| matches!(change.kind, ChangeKind::Resize { .. })).map(|change| change.time).collect();
    let forced: Vec<_> = moves.iter().filter(|time| resizes.binary_search(time).is_ok()).collect();
    match forced.first() {
        Some(&&first) if 2 * forced.len() >= moves.len() => {
            format!("Resizing the cluster is what moved them, from {}.", first.rounded())
        }
        _ => "Splitting and balancing are what moved them.".into(),
    }
}
