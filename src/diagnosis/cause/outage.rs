//! A crash or a brownout.

use crate::diagnosis::case::{Account, Case};
use crate::diagnosis::scene::{ROOMY, Scene};
use crate::diagnosis::wording::list;
use crate::recording::{Delay, Incident};
use crate::units::Time;
use crate::units::number::rough_percent;

/// The time within which the requests that waited out a crash reach their tablets' new servers.
const AFTERMATH: Time = Time::from_secs(10);

/// Whether the server was weakened, and would have coped at full strength.
pub fn explains(scene: Scene) -> bool {
    scene.server.capacity < 0.999 && scene.first_attempts() < 1.0
}

/// Whether the server had taken over a crashed one's waiting requests, in a cluster that had room for its load.
pub fn left_backlog(scene: Scene) -> bool {
    let so_far = scene.recording.slices[..=scene.at].iter().rev();
    let recent = so_far.take_while(|slice| slice.end + AFTERMATH >= scene.slice().start);
    scene.even_load() < ROOMY && recent.flat_map(|slice| &slice.harm).any(|harm| harm.delay == Delay::Outage)
}

pub(super) fn account(case: &Case) -> Account {
    let (start, end) = (case.sightings[0].blame.scene.slice().start, case.end());
    let begun = || case.recording.incidents.iter().filter(move |incident| incident.start < end);
    let current: Vec<_> = begun().filter(|incident| incident.end >= start).collect();
    let incidents = if current.is_empty() { begun().collect() } else { current };
    Account {
        headline: format!("Servers lost capacity during {}.", list(incidents.iter().map(|incident| &incident.name))),
        evidence: incidents.into_iter().map(describe).collect(),
        splitting: "Tablets wait for their server to recover, or for failover to move them. The keys are not at fault."
            .into(),
        keys: None,
    }
}

fn describe(incident: &Incident) -> String {
    let struck = match &incident.servers {
        None => "every server".to_owned(),
        Some(ids) => format!("server{} {}", if ids.len() == 1 { "" } else { "s" }, list(ids.iter().map(|id| id.0))),
    };
    let effect = match incident.capacity.0 {
        0.0 => "crashed".to_owned(),
        speed => format!("slowed to {}", rough_percent(speed)),
    };
    let length =
        if incident.end == Time::NEVER { "good".to_owned() } else { (incident.end - incident.start).rounded() };
    format!("At {}, {struck} {effect} for {length}.", incident.start.rounded())
}
