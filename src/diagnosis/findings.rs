//! Gathers the harm done to failing streams into findings.

use std::cmp::Reverse;

use indexmap::IndexMap;

use super::blame::Inquiry;
use super::case::{Case, Sighting, ascending_twin};
use super::cause::{retry_storm, slow_job};
use super::course::breaches;
use super::verdict::Judge;
use super::{Cause, Finding, TimeSpent};
use crate::recording::{Delay, Harm, Recording, StreamRecord};
use crate::units::{KeyspaceId, StreamId, Time};

/// A cause is reported if it hurt some stream this much, relative to that stream's worst cause.
const NOTABLE: f64 = 0.1;

/// What keeps two sightings of one cause in separate findings: each needs a fix of its own.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Scope<'a> {
    Cluster,
    Table(&'a str),
    Keyspace(KeyspaceId),
    Stream(StreamId),
}

/// Why `recording` failed, by the requests that each cause hurt. Each failing stream is in at least one.
pub(super) fn findings(recording: &Recording) -> Vec<Finding> {
    let mut cases: IndexMap<(Cause, Scope), Case> = IndexMap::new();
    for sighting in sightings(recording) {
        let case = cases.entry((sighting.blame.cause, scope(&sighting, recording)));
        case.or_insert_with(|| Case { recording, sightings: Vec::new() }).sightings.push(sighting);
    }
    let mut findings: Vec<_> = notable(cases.into_values().collect(), recording).map(Case::into_finding).collect();
    findings.extend(recording.streams.iter().filter_map(|stream| slow_job::finding(stream, recording)));
    findings.sort_by_key(|finding| Reverse(finding.requests_hurt));
    findings
}

fn scope<'a>(sighting: &Sighting, recording: &'a Recording) -> Scope<'a> {
    match sighting.blame.cause {
        Cause::MovingTail | Cause::HotRow | Cause::Tombstones | Cause::Contention => {
            Scope::Keyspace(ascending_twin(sighting.keyspace, recording))
        }
        Cause::ColdRange | Cause::IndexLag => Scope::Table(&recording.keyspaces[sighting.keyspace.index()].table),
        Cause::HeavyRequest | Cause::SlowJob => Scope::Stream(sighting.stream),
        Cause::Capacity | Cause::RetryStorm | Cause::Imbalance | Cause::Outage | Cause::TabletMoves => Scope::Cluster,
    }
}

/// The harm done while streams were in breach, in order of time. Harm at other times decided nothing.
fn sightings(recording: &Recording) -> Vec<Sighting<'_>> {
    let mut harms = Vec::new();
    for (at, stream) in recording.streams.iter().enumerate() {
        harms.extend(decisive_harm(StreamId::at(at), stream, recording));
    }
    harms.sort_by_key(|&(at, _)| at);
    let mut inquiry = Inquiry::new(recording);
    let sight = |(at, harm): (usize, Harm)| {
        let blame = inquiry.blame(at, &harm);
        let keyspace = blame.tablet.map_or(harm.keyspace, |tablet| tablet.keyspace);
        Sighting { blame, keyspace, slice: &recording.slices[at], stream: harm.stream, requests: harm.requests }
    };
    let mut sightings: Vec<_> = harms.into_iter().map(sight).collect();
    retry_storm::credit_hotspots(&mut sightings);
    sightings
}

/// The harm done to `stream` by the requests of its breached windows, with the slice of each.
fn decisive_harm(id: StreamId, stream: &StreamRecord, recording: &Recording) -> Vec<(usize, Harm)> {
    let breaches = breaches(stream, &Judge::of(stream, recording));
    let Some(first) = breaches.first() else { return Vec::new() };
    // Harm is dated by a request's last call, which may come long after its window.
    let mut spans = breaches.iter().map(|window| (window.start, window.end + window.latency.max)).peekable();
    let mut reach = Time::ZERO;
    let mut harms = Vec::new();
    for (at, slice) in recording.slices.iter().enumerate() {
        while let Some((_, end)) = spans.next_if(|&(start, _)| start < slice.end) {
            reach = reach.max(end);
        }
        if slice.start < reach {
            harms.extend(slice.harm.iter().filter(|harm| harm.stream == id).map(|&harm| (at, harm)));
        }
    }
    if harms.is_empty() {
        let at = recording.slices.iter().rposition(|slice| slice.start <= first.start);
        harms.extend(at.zip(overall_harm(id, stream, recording)));
    }
    harms
}

/// Stands in for the harm to a stream whose slow requests were held up at no tablet, as by their own waits.
fn overall_harm(id: StreamId, stream: &StreamRecord, recording: &Recording) -> Option<Harm> {
    let time = TimeSpent::of(stream);
    let delays = [
        (Delay::Queue, time.queue),
        (Delay::Tombstones, time.tombstones),
        (Delay::Locks, time.locks),
        (Delay::Move, time.moves),
        (Delay::Service, time.service + time.network + time.wait),
    ];
    let counts = &stream.total.counts;
    let any_keyspace = recording.keyspaces.first().map(|_| KeyspaceId::at(0));
    Some(Harm {
        stream: id,
        delay: delays.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?.0,
        keyspace: stream.steps.iter().find_map(|step| step.keyspace).or(any_keyspace)?,
        place: None,
        requests: counts.slow.into_iter().chain([counts.failed(), counts.lagging]).max()?,
    })
}

fn notable<'a>(cases: Vec<Case<'a>>, recording: &Recording) -> impl Iterator<Item = Case<'a>> + use<'a> {
    let hurt: Vec<_> = cases.iter().map(|case| case.hurt_by(|sighting| sighting.stream)).collect();
    let mut worst = vec![0; recording.streams.len()];
    for (stream, &requests) in hurt.iter().flatten() {
        worst[stream.index()] = requests.max(worst[stream.index()]);
    }
    let matters =
        move |(stream, &requests): (&StreamId, &u64)| requests as f64 >= NOTABLE * worst[stream.index()] as f64;
    cases.into_iter().zip(hurt).filter(move |(_, hurt)| hurt.iter().any(&matters)).map(|(case, _)| case)
}
