//! More work than all the servers can do.

use crate::diagnosis::case::{Account, Case};
use crate::diagnosis::scene::Scene;
use crate::diagnosis::wording::{list, load};
use crate::units::number::{counted, rough_percent, roughly};

/// A cluster this full has no room to balance into.
const FULL: f64 = 0.9;
/// Whole tablets seldom balance closer to the mean than this.
const BALANCED: f64 = 1.3;

/// Whether the other servers were about as busy as this one. An elastic pool always has more.
pub fn explains(scene: Scene) -> bool {
    let even = scene.even_load();
    !scene.recording.elastic && (even >= FULL || scene.first_attempts() <= BALANCED * even)
}

pub(super) fn account(case: &Case) -> Account {
    let peak = case.peak(|scene| scene.even_load());
    let slice = peak.slice();
    let servers = counted(slice.server_count.into(), "server");
    let offered = format!(
        "At {}, first attempts came to {}: {} of what the cluster could do.",
        slice.end.rounded(),
        load(slice.offered - slice.retried),
        rough_percent(peak.even_load())
    );
    let weakened = (slice.capacity < f64::from(slice.server_count) - 0.01)
        .then(|| format!("An incident had left it the capacity of {}.", roughly(slice.capacity)));
    let loops: Vec<_> =
        case.recording.streams.iter().filter(|stream| stream.closed_loop).map(|stream| &stream.name).collect();
    let insatiable =
        (!loops.is_empty()).then(|| format!("The workers of {} send more as fast as they are served.", list(loops)));
    Account {
        headline: format!("The cluster is too small: its load is too much for {servers}."),
        evidence: [Some(offered), weakened, insatiable].into_iter().flatten().collect(),
        splitting: "Splitting moves work between servers, and none had room. The keys are not at fault.".into(),
        keys: None,
    }
}
