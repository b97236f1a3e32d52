//! Retries that keep servers overloaded when first attempts alone would not.

use foldhash::HashMap;

use crate::diagnosis::Cause;
use crate::diagnosis::case::{Account, Case, Sighting};
use crate::diagnosis::scene::{Scene, share};
use crate::diagnosis::wording::list;
use crate::units::number::rough_percent;
use crate::units::{KeyspaceId, Time};

/// Whether the server would have caught up without retries, and could not with them.
pub fn explains(scene: Scene) -> bool {
    let first = scene.first_attempts();
    let cluster_would_cope = scene.recording.elastic || scene.even_load() < 0.95;
    scene.is_overloaded()
        && cluster_would_cope
        && first < 0.95 * scene.server.capacity
        && first < 0.85 * scene.server.offered
}

/// A storm that follows a hotspot is that hotspot's backlog, until it has lasted twice as long as the hotspot did.
/// `sightings` are in order of time.
pub(in crate::diagnosis) fn credit_hotspots(sightings: &mut [Sighting]) {
    let mut hotspots: HashMap<KeyspaceId, (Time, Sighting)> = HashMap::default();
    for sighting in sightings {
        let echoes =
            |(began, last): &(Time, Sighting)| sighting.slice.start <= last.slice.end + (last.slice.end - *began) * 2;
        let recent = hotspots.get(&sighting.keyspace).copied().filter(echoes);
        match (sighting.blame.cause, recent) {
            (Cause::RetryStorm, Some((_, hotspot))) => sighting.blame = hotspot.blame,
            (Cause::MovingTail | Cause::ColdRange | Cause::HotRow | Cause::Tombstones, _) => {
                let began = recent.map_or(sighting.slice.start, |(began, _)| began);
                hotspots.insert(sighting.keyspace, (began, *sighting));
            }
            _ => {}
        }
    }
}

pub(super) fn account(case: &Case) -> Account {
    let last = case.sightings[case.sightings.len() - 1].blame.scene;
    let amplified = format!(
        "At {}, first attempts alone would have kept server {} {} busy. With retries it was offered {}.",
        last.slice().end.rounded(),
        last.server.server.0,
        rough_percent(share(last.first_attempts(), last.server.capacity)),
        rough_percent(share(last.server.offered, last.server.capacity))
    );
    let over = case.recording.incidents.iter().filter(|incident| incident.end < case.end());
    let trigger = over.filter(|incident| incident.start <= case.start()).max_by_key(|incident| incident.end);
    let outlasted = trigger.map(|incident| {
        format!("It went on for {} after {} had ended.", (case.end() - incident.end).rounded(), incident.name)
    });
    let retrying = case.recording.streams.iter().filter(|stream| stream.total.counts.retries > 0);
    Account {
        headline: format!(
            "Retries by {} keep the servers overloaded after the first cause has gone.",
            list(retrying.map(|stream| &stream.name))
        ),
        evidence: [Some(amplified), outlasted].into_iter().flatten().collect(),
        splitting: "Splitting moves work and removes none, and each timeout adds more.".into(),
        keys: None,
    }
}
