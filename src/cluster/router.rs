use super::directory::Directory;
use super::sampler::Sampler;
use super::tablet::{Tablet, TabletExtra};
use crate::schema::KeyRange;
use crate::units::{Key, ServerId, TabletId, Time};

/// Work that a call asks of whichever tablet holds some keys.
#[derive(Debug, Clone, Copy)]
pub struct Offer {
    pub keys: KeyRange,
    pub work: Time,
    /// Added unless the same call has already touched the tablet.
    pub overhead: Time,
    /// How much of the work is skipping tombstones.
    pub skipping: Time,
    pub has_row: bool,
}

/// One row, or one tablet's share of a scan, on its way to a server.
#[derive(Debug, Clone, Copy, Default)]
pub struct Part {
    pub key: Key,
    /// Server time: the mean, until it has been [drawn](super::ServiceTimes::draw_each).
    pub work: Time,
    /// When the server starts on it, once it has been queued.
    pub start: Time,
    pub tablet: TabletId,
    pub server: ServerId,
    /// The place, among its call's parts, of the first that went to the same tablet.
    pub leader: u32,
    /// The share of the work that is skipping tombstones.
    pub skipping: f32,
    pub kind: PartKind,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum PartKind {
    Ready,
    /// Its tablet was paused when it was routed.
    Paused,
    /// An index write that its call does not wait for.
    Async,
    /// An index entry that needs no write after all.
    #[default]
    Skipped,
}

/// Tells the parts of one call from those of any other.
#[derive(Debug, Clone, Copy, Default)]
pub struct Visit {
    /// No two calls have the same.
    pub call: u64,
    /// The part's place among the call's.
    pub place: u32,
}

/// Finds the tablets of one keyspace for the work that is offered, and counts it against them.
/// Tablets split and move only between beats, so a route holds until the next.
pub struct Router<'c> {
    pub(super) directory: &'c Directory,
    pub(super) sampler: &'c mut Sampler,
    pub(super) tablets: &'c mut [Tablet],
    pub(super) extras: &'c mut [TabletExtra],
    pub(super) now: Time,
    pub(super) is_retry: bool,
}

impl Router<'_> {
    #[inline(always)]
    pub fn offer(&mut self, offer: Offer, visit: Visit) -> Part {
        self.offer_to(self.directory.locate(offer.keys.first), offer, visit, None)
    }

    /// The same for the only part of a call.
    #[inline(always)]
    pub fn offer_alone(&mut self, offer: Offer) -> Part {
        self.offer_to(self.directory.locate(offer.keys.first), offer, Visit::default(), Some(0))
    }

    /// The same where the tablet is known. So may the part's [leader](Part::leader) be, which saves a look.
    #[inline(always)]
    pub fn offer_to(&mut self, tablet: TabletId, offer: Offer, visit: Visit, leader: Option<u32>) -> Part {
        let mut part = self.route(tablet, offer.keys.first, visit, leader);
        part.work = Time(offer.work.0 + if part.leader == visit.place { offer.overhead.0 } else { 0 });
        let loaded = &mut self.tablets[tablet.index()];
        loaded.work = loaded.work.wrapping_add(part.work.0);
        loaded.parts += 1;
        if self.is_retry {
            let retried = &mut self.extras[tablet.index()].retried;
            *retried = retried.wrapping_add(part.work.0);
        }
        if offer.skipping > Time::ZERO {
            let tombstones = &mut self.extras[tablet.index()].tombstones;
            *tombstones = tombstones.wrapping_add(offer.skipping.0);
            part.skipping = offer.skipping.ratio(part.work) as f32;
        }
        if self.sampler.is_due(part.work) {
            self.sampler.take(offer.keys, part.tablet, offer.has_row, self.is_retry);
        }
        part
    }

    /// Routes again a part whose work has already been offered.
    pub fn reroute(&mut self, part: &Part, visit: Visit) -> Part {
        let routed = self.route(self.directory.locate(part.key), part.key, visit, None);
        Part { work: part.work, skipping: part.skipping, ..routed }
    }

    #[inline(always)]
    fn route(&mut self, id: TabletId, key: Key, visit: Visit, leader: Option<u32>) -> Part {
        let leader = leader.unwrap_or_else(|| {
            let last = &mut self.extras[id.index()].visit;
            let place = std::hint::select_unpredictable(last.call == visit.call, last.place, visit.place);
            *last = Visit { place, ..visit };
            place
        });
        let tablet = &self.tablets[id.index()];
        let kind = if tablet.paused_until > self.now { PartKind::Paused } else { PartKind::Ready };
        Part { key, tablet: id, server: tablet.server, leader, kind, ..Part::default() }
    }
}
