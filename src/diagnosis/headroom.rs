//! What would break first if a healthy run's load grew.

use super::case::ascending_twin;
use super::cause::Burden;
use super::scene::share;
use super::wording::load;
use super::{Cause, Headroom, Place};
use crate::recording::{Recording, Slice, TabletLoad};
use crate::units::number::{rough_percent, roughly};

/// A burden counts if it lasts for this many slices, so that the noise in one sample of keys does not.
const LASTING: usize = 3;
/// A ceiling that is further off than this says less about an elastic pool than its room for a spike.
const REMOTE: f64 = 100.0;

/// The nearest ceiling of a run that passed.
pub(super) fn headroom(recording: &Recording) -> Option<Headroom> {
    let first = recording.slices.iter().position(|slice| slice.end > recording.warmup)?;
    let slices = &recording.slices[first..];
    let burden = heaviest_burden(recording, first).map(|burden| of_burden(burden, recording));
    let mut nearest = if recording.elastic {
        burden.filter(|burden| burden.factor < REMOTE).or_else(|| of_spike(slices, recording))
    } else {
        burden.into_iter().chain(of_capacity(slices, recording)).min_by(|a, b| a.factor.total_cmp(&b.factor))
    }?;
    if recording.streams.iter().flat_map(|stream| &stream.steps).any(|step| step.time.locks > 0.0) {
        nearest.headline += " Some requests already wait for entity groups, which may give way sooner.";
    }
    Some(nearest)
}

fn heaviest_burden(recording: &Recording, first: usize) -> Option<Burden<'_>> {
    let mut heaviest: Option<Burden> = None;
    for (at, slice) in recording.slices.iter().enumerate().skip(first) {
        for tablet in &slice.tablets {
            let to_beat = heaviest.map_or(0.0, |burden| burden.load);
            if tablet.load <= to_beat {
                break;
            }
            heaviest = lasting_burden(tablet, recording, at).filter(|burden| burden.load > to_beat).or(heaviest);
        }
    }
    heaviest
}

/// The least burden on `tablet` in the slice `at` and those that follow it.
fn lasting_burden<'a>(tablet: &'a TabletLoad, recording: &Recording, at: usize) -> Option<Burden<'a>> {
    (at + 1..at + LASTING).try_fold(Burden::on(tablet, recording, at)?, |burden, later| {
        let same = recording.slices.get(later)?.tablets.iter().find(|other| other.tablet == tablet.tablet)?;
        let next = Burden::on(same, recording, later).filter(|next| next.cause == burden.cause)?;
        Some(Burden { load: burden.load.min(next.load), ..burden })
    })
}

fn of_burden(burden: Burden, recording: &Recording) -> Headroom {
    let place = Place::of(ascending_twin(burden.tablet.keyspace, recording), recording);
    let what = match burden.cause {
        Cause::MovingTail => "the moving tail of",
        Cause::Tombstones => "skipping tombstones in",
        _ => "the hottest row of",
    };
    let factor = 1.0 / burden.load;
    let (now, times) = (load(burden.load), roughly(factor));
    let headline = format!("At {times} times this load, {what} {place} would fill a server. It takes {now} now.");
    Headroom { factor, cause: burden.cause, place, headline }
}

fn of_capacity(slices: &[Slice], recording: &Recording) -> Option<Headroom> {
    let fullness = |slice: &&Slice| share(slice.offered, slice.capacity);
    let fullest =
        slices.iter().filter(|slice| fullness(slice) > 0.0).max_by(|a, b| fullness(a).total_cmp(&fullness(b)))?;
    let factor = 1.0 / fullness(&fullest);
    let headline = format!(
        "At {} times this load, the cluster of {} would be full. It peaks at {} now.",
        roughly(factor),
        fullest.server_count,
        rough_percent(fullness(&fullest))
    );
    let place = fullest.tablets.first().map(|tablet| Place::of(tablet.keyspace, recording)).unwrap_or_default();
    Some(Headroom { factor, cause: Cause::Capacity, place, headline })
}

fn of_spike(slices: &[Slice], recording: &Recording) -> Option<Headroom> {
    let servers = slices.iter().flat_map(|slice| slice.servers.iter().map(move |server| (slice, server)));
    let (slice, busiest) =
        servers.filter(|(_, server)| server.offered > 0.0).max_by(|a, b| a.1.offered.total_cmp(&b.1.offered))?;
    let tablet = slice.tablets.iter().find(|tablet| tablet.server == busiest.server).or(slice.tablets.first())?;
    let place = Place::of(ascending_twin(tablet.keyspace, recording), recording);
    let factor = 1.0 / busiest.offered;
    let headline = format!(
        "A sudden rise to {} times this load would fill a server of {place} before it could split. \
         Gradual growth would be shared out.",
        roughly(factor)
    );
    Some(Headroom { factor, cause: Cause::ColdRange, place, headline })
}
