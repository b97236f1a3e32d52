//! Scans that cross deleted rows.

use crate::diagnosis::case::{Account, Case};
use crate::diagnosis::scene::{ROOMY, Scene};
use crate::diagnosis::wording::load;
use crate::recording::{ChangeKind, Period, TabletLoad};
use crate::units::number::{count, counted};

/// The tablet whose tombstones made the difference between a server with room and one with a queue.
/// A little of this load goes a long way, as it comes in long scans that hold up everything behind them.
pub fn culprit<'a>(scene: Scene<'a>) -> Option<&'a TabletLoad> {
    let (load, skipping) = (scene.first_attempts(), scene.tablets().map(|tablet| tablet.tombstones).sum::<f64>());
    let decisive = skipping >= 0.15 * scene.server.offered && load - skipping < ROOMY;
    scene
        .tablets()
        .max_by(|a, b| a.tombstones.total_cmp(&b.tombstones))
        .filter(|worst| decisive && worst.tombstones > 0.0)
}

pub(super) fn account(case: &Case) -> Account {
    let (place, recording) = (case.place(), case.recording);
    let per_request = |window: &Period| window.counts.tombstones_skipped / window.counts.offered.max(1);
    let keyspaces = case.keyspaces();
    let scanners = recording.streams.iter().filter(|stream| {
        stream.steps.iter().any(|step| step.keyspace.is_some_and(|keyspace| keyspaces.contains(&keyspace)))
    });
    let windows = scanners.flat_map(|stream| stream.windows.iter().map(move |window| (stream, window)));
    let skipped = windows.max_by_key(|(_, window)| per_request(window)).map(|(stream, window)| {
        let tombstones = counted(per_request(window), "tombstone");
        format!("By {}, each request of {} skipped {tombstones}.", window.end.rounded(), stream.name)
    });
    let most = case.tablets().iter().map(|(_, tablet)| tablet.tombstones).fold(0.0, f64::max);
    let cost = (most > 0.0).then(|| format!("On one tablet, skipping them took {}.", load(most)));
    Account {
        headline: format!("Scans of {place} wade through deleted rows to reach live ones."),
        evidence: [skipped, cost, Some(compaction(case))].into_iter().flatten().collect(),
        splitting: "A scan crosses the same tombstones however many tablets hold them.".into(),
        keys: case.keys(),
    }
}

fn compaction(case: &Case) -> String {
    let keyspaces = case.keyspaces();
    let cleared = case.recording.changes.iter().filter(|change| change.time > case.start()).filter_map(|change| {
        let ChangeKind::Compaction { tombstones } = change.kind else { return None };
        keyspaces.contains(&change.tablet.as_ref()?.keyspace).then_some((tombstones, change.time))
    });
    match cleared.max() {
        Some((tombstones, time)) => {
            format!("Only compaction clears them: it removed {} at {}.", count(tombstones), time.rounded())
        }
        None => "Only compaction clears them, and none came before the end.".into(),
    }
}
