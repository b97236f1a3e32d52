//! All the harm that one cause did at one place.

use std::cmp::Reverse;
use std::hash::Hash;

use indexmap::IndexMap;

use super::blame::Blame;
use super::scene::{Scene, first_attempts, share};
use super::wording::{list, load};
use super::{Cause, Finding, KeyRange, Place, cause};
use crate::recording::{Change, Recording, Slice, Spread, StreamRecord, TabletLoad};
use crate::units::number::{counted, rough_percent};
use crate::units::{KeyspaceId, StreamId, Time};

/// Requests of one stream that one cause hurt during one slice.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sighting<'a> {
    pub blame: Blame<'a>,
    /// Where the cause was. Bystanders' own rows may be elsewhere.
    pub keyspace: KeyspaceId,
    /// The slice in which they were hurt, which may come after the blame's.
    pub slice: &'a Slice,
    pub stream: StreamId,
    pub requests: u64,
}

/// The sightings of one cause at one place, in order of time. There is at least one.
#[derive(Debug)]
pub(super) struct Case<'a> {
    pub recording: &'a Recording,
    pub sightings: Vec<Sighting<'a>>,
}

/// What a cause has to say about a case.
#[derive(Debug, Default)]
pub(super) struct Account {
    pub headline: String,
    pub evidence: Vec<String>,
    pub splitting: String,
    pub keys: Option<KeyRange>,
}

impl<'a> Case<'a> {
    pub fn cause(&self) -> Cause {
        self.sightings[0].blame.cause
    }

    /// The requests hurt for each value of `key`, most first.
    pub fn hurt_by<K: Hash + Eq>(&self, key: impl Fn(&Sighting) -> K) -> IndexMap<K, u64> {
        let mut hurt = IndexMap::new();
        for sighting in &self.sightings {
            *hurt.entry(key(sighting)).or_default() += sighting.requests;
        }
        hurt.sort_by_cached_key(|_, &requests| Reverse(requests));
        hurt
    }

    /// The keyspaces where the cause was seen, worst first.
    pub fn keyspaces(&self) -> Vec<KeyspaceId> {
        self.hurt_by(|sighting| sighting.keyspace).into_keys().collect()
    }

    /// The worst of those, or its ascending twin.
    pub fn place(&self) -> Place {
        Place::of(ascending_twin(self.keyspaces()[0], self.recording), self.recording)
    }

    /// The stream that was hurt most.
    pub fn victim(&self) -> &'a StreamRecord {
        let hurt = self.hurt_by(|sighting| sighting.stream);
        &self.recording.streams[hurt.keys()[0].index()]
    }

    pub fn start(&self) -> Time {
        self.sightings[0].slice.start.max(self.recording.warmup)
    }

    pub fn end(&self) -> Time {
        self.sightings[self.sightings.len() - 1].slice.end
    }

    /// What happened to tablets and servers from its start to its end.
    pub fn changes(&self) -> impl Iterator<Item = &'a Change> + use<'a> {
        let during = self.start()..=self.end();
        self.recording.changes.iter().filter(move |change| during.contains(&change.time))
    }

    pub fn scenes(&self) -> impl Iterator<Item = Scene<'a>> + '_ {
        self.sightings.iter().map(|sighting| sighting.blame.scene)
    }

    /// The scene in which `measure` was highest.
    pub fn peak(&self, measure: impl Fn(&Scene) -> f64) -> Scene<'a> {
        self.scenes().max_by(|a, b| measure(a).total_cmp(&measure(b))).unwrap_or(self.sightings[0].blame.scene)
    }

    /// The blamed tablets of one keyspace, in order of time: the place's if it has any, else the worst one's.
    pub fn tablets(&self) -> Vec<(Scene<'a>, &'a TabletLoad)> {
        let within = |keyspace| -> Vec<_> {
            let blamed = self.sightings.iter().filter_map(|seen| Some((seen.blame.scene, seen.blame.tablet?)));
            blamed.filter(|(_, tablet)| Some(tablet.keyspace) == keyspace).collect()
        };
        let own = within(self.place().keyspace);
        let mut tablets = if own.is_empty() { within(Some(self.keyspaces()[0])) } else { own };
        tablets.sort_by_key(|(scene, _)| scene.at);
        tablets
    }

    /// The one of those that was offered most, retries apart.
    pub fn hottest(&self) -> Option<(Scene<'a>, &'a TabletLoad)> {
        self.tablets().into_iter().max_by(|a, b| first_attempts(a.1).total_cmp(&first_attempts(b.1)))
    }

    /// The keys between which the load on those tablets fell.
    pub fn keys(&self) -> Option<KeyRange> {
        let spreads: Vec<&Spread> = self.tablets().iter().filter_map(|(_, tablet)| tablet.spread.as_ref()).collect();
        let first = spreads.iter().map(|spread| &spread.range.0).min()?;
        let last = spreads.iter().map(|spread| &spread.range.1).max()?;
        Some(KeyRange { first: first.text.clone(), last: last.text.clone() })
    }

    /// Says how hot the hottest tablet was, beside the rest of the cluster.
    pub fn heat(&self) -> Option<String> {
        let (scene, tablet) = self.hottest()?;
        let (slice, offered) = (scene.slice(), load(first_attempts(tablet)));
        let sentence = format!("At {}, one tablet was offered {offered}", slice.end.rounded());
        if self.recording.elastic || slice.server_count < 2 {
            return Some(format!("{sentence}."));
        }
        let others = u64::from(slice.server_count - 1);
        let rest = rough_percent((slice.offered - scene.server.offered).max(0.0) / others as f64);
        Some(format!("{sentence}, while the other {} averaged {rest}.", counted(others, "server")))
    }

    /// Names the other keyspaces where the cause was seen.
    pub fn elsewhere(&self) -> Option<String> {
        let place = self.place();
        let others = self.keyspaces().into_iter().map(|keyspace| Place::of(keyspace, self.recording));
        let others: Vec<_> = others.filter(|other| *other != place).collect();
        (!others.is_empty()).then(|| format!("The same happened on {}.", list(others)))
    }

    pub fn into_finding(self) -> Finding {
        let Account { headline, mut evidence, splitting, keys } = cause::account(&self);
        let streams = self.hurt_by(|sighting| sighting.stream);
        let named = |(id, requests): (StreamId, u64)| (self.recording.streams[id.index()].name.clone(), requests);
        let streams: IndexMap<_, _> = streams.into_iter().map(named).collect();
        let requests_hurt = streams.values().sum();
        let (start, end) = (self.start(), self.end());
        let until = if end < self.recording.duration { end.rounded() } else { "the end".into() };
        let from = if start > Time::ZERO { start.rounded() } else { "the start".into() };
        let victims = list(streams.keys());
        evidence.push(format!("It hurt {} of {victims}, from {from} to {until}.", counted(requests_hurt, "request")));
        let place = self.place();
        let peak_load = match (&keys, self.hottest()) {
            (Some(_), Some((_, tablet))) => first_attempts(tablet),
            _ => self.scenes().map(|scene| scene.slice().offered).fold(0.0, f64::max),
        };
        Finding {
            cause: self.cause(),
            load_share: place.keyspace.map_or(0.0, |keyspace| load_share(self.recording, keyspace, start, end)),
            place,
            keys,
            start_s: start.as_secs(),
            end_s: end.as_secs(),
            peak_load,
            requests_hurt,
            streams,
            headline,
            evidence,
            splitting,
        }
    }
}

/// A field's two automatic indexes mirror each other and have one fix, so findings name only the ascending one.
pub(super) fn ascending_twin(id: KeyspaceId, recording: &Recording) -> KeyspaceId {
    let keyspace = &recording.keyspaces[id.index()];
    let Some(field) = keyspace.index.iter().flatten().next().and_then(|field| field.strip_prefix('-')) else {
        return id;
    };
    let twin = recording.keyspaces.iter().position(|other| {
        keyspace.automatic
            && other.table == keyspace.table
            && other.index.as_ref().is_some_and(|index| index == &[field])
    });
    twin.map_or(id, KeyspaceId::at)
}

/// `keyspace`'s share of the cluster's load between two times.
pub(super) fn load_share(recording: &Recording, keyspace: KeyspaceId, start: Time, end: Time) -> f64 {
    let slices = recording.slices.iter().zip(&recording.keyspaces[keyspace.index()].history);
    let during = slices.filter(|(slice, _)| slice.end > start && slice.start < end);
    let (part, whole) = during.fold((0.0, 0.0), |sum, (slice, state)| (sum.0 + state.load, sum.1 + slice.offered));
    share(part, whole).min(1.0)
}
