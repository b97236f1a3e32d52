//! Busy tablets that share a server while others have room.

use crate::diagnosis::case::{Account, Case};
use crate::diagnosis::scene::{DOMINANT, Scene, first_attempts};
use crate::recording::ChangeKind;
use crate::units::number::{count, counted, rough_percent};

/// A tablet with less load than this would be comfortable on a server of its own.
const FITS: f64 = 0.6;

/// Whether the server's trouble was the number of its tablets, and not any one of them. An elastic pool parts them itself.
pub fn explains(scene: Scene) -> bool {
    let limit = FITS.min(DOMINANT * scene.first_attempts());
    !scene.recording.elastic && scene.tablets().all(|tablet| first_attempts(tablet) < limit)
}

pub(super) fn account(case: &Case) -> Account {
    let peak = case.peak(|scene| scene.first_attempts());
    let skew = format!(
        "At {}, server {} held {} and was offered {}, while the cluster averaged {}.",
        peak.slice().end.rounded(),
        peak.server.server.0,
        counted(peak.server.tablets.into(), "tablet"),
        rough_percent(peak.first_attempts()),
        rough_percent(peak.even_load())
    );
    let moves = case.changes().filter(|change| matches!(change.kind, ChangeKind::Move { .. })).count();
    let moves = if moves == 0 { "None".into() } else { count(moves as u64) };
    Account {
        headline: "Some servers are overloaded while others have room, as too few tablets have reached those.".into(),
        evidence: vec![skew],
        splitting: format!(
            "Each tablet would fit a server of its own, but they shared one. {moves} moved during that time."
        ),
        keys: None,
    }
}
