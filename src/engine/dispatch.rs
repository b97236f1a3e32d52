//! Queues the parts of a call on their servers. The call waits for the slowest.

use std::hint::select_unpredictable;

use super::call::RowCounts;
use super::world::World;
use crate::cluster::{Admission, Part, PartKind};
use crate::recording::Failure;
use crate::units::{TabletId, Time};

/// The part that finishes last among those that were queued together.
#[derive(Debug, Clone, Copy)]
pub struct Slowest {
    /// None was queued if this is zero.
    pub finish: Time,
    place: usize,
    /// Whether every part finishes within the safe time, so that there are no [`Mishaps`].
    pub is_plain: bool,
}

impl Slowest {
    /// When the call's first row on the same tablet started, so that a batch does not queue behind itself.
    #[inline(always)]
    pub fn start(&self, parts: &[Part]) -> Time {
        let leader = if parts.len() == 1 { 0 } else { parts[self.place].leader as usize };
        parts[leader].start
    }
}

/// What befell the parts of the call being dispatched, other than being queued.
#[derive(Debug, Default)]
pub struct Mishaps {
    /// Those whose tablets are paused.
    pub held: Vec<Part>,
    rejection: Option<(Failure, Time, TabletId)>,
    indexed: Option<(Time, TabletId)>,
}

/// What has come of an attempt so far.
#[derive(Debug, Clone, Copy, Default)]
pub struct Attempt {
    pub deadline: Time,
    /// When the current stage began.
    pub began: Time,
    /// The slowest part of that stage.
    pub slowest: Served,
    /// The first failure that a server reports.
    pub rejection: Option<(Failure, Time, TabletId)>,
    /// When, and on which tablet, the last asynchronous index write is done.
    pub indexed: Option<(Time, TabletId)>,
    pub counts: RowCounts,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Served {
    /// After the stage began, if the tablet was paused.
    pub sent: Time,
    pub start: Time,
    pub finish: Time,
    pub tablet: TabletId,
    /// The share of the work that was skipping tombstones.
    pub skipping: f32,
}

impl Attempt {
    /// Takes in the result of dispatching `parts` at `now`. Held parts stay in `mishaps`.
    #[inline(always)]
    pub fn absorb(&mut self, parts: &[Part], slowest: Slowest, now: Time, mishaps: &mut Mishaps) {
        if slowest.finish >= self.slowest.finish.max(Time(1)) {
            let Part { tablet, skipping, .. } = parts[slowest.place];
            self.slowest = Served { sent: now, start: slowest.start(parts), finish: slowest.finish, tablet, skipping };
        }
        if !slowest.is_plain {
            self.rejection = self.rejection.into_iter().chain(mishaps.rejection.take()).min_by_key(|&(_, at, _)| at);
            self.indexed = self.indexed.max(mishaps.indexed.take());
        }
    }
}

impl World<'_> {
    /// Dispatches `parts` for an attempt that may have sent others before.
    #[inline(always)]
    pub fn send(&mut self, parts: &mut [Part], now: Time, attempt: &mut Attempt) {
        let (pool, time_left) = (&self.cluster.pool, attempt.deadline - now);
        let slowest = self.dispatch(parts, now, time_left, pool.calm_until().min(now + pool.safe_wait(time_left)));
        attempt.absorb(parts, slowest, now, &mut self.mishaps);
    }

    /// A part that would finish before `safe_until` can meet no incident, refusal or deadline.
    #[inline(always)]
    pub fn dispatch(&mut self, parts: &mut [Part], now: Time, time_left: Time, safe_until: Time) -> Slowest {
        let mut slowest = Slowest { finish: Time::ZERO, place: 0, is_plain: true };
        for place in 0..parts.len() {
            let part = &mut parts[place];
            let finish = if part.kind == PartKind::Ready {
                let (servers, server) = (&mut self.cluster.pool.servers, part.server);
                part.start = servers.start_time(server, now);
                let finish = part.start + part.work;
                if finish < safe_until {
                    servers.occupy(server, part.start, finish);
                    finish
                } else {
                    slowest.is_plain = false;
                    self.queue_with_care(parts, place, now, now + time_left)
                }
            } else if part.kind == PartKind::Skipped {
                continue;
            } else {
                slowest.is_plain = false;
                self.queue_unless_paused(parts, place, now, now + time_left)
            };
            slowest.place = select_unpredictable(finish >= slowest.finish, place, slowest.place);
            slowest.finish = slowest.finish.max(finish);
        }
        slowest
    }

    #[inline(never)]
    fn queue_unless_paused(&mut self, parts: &mut [Part], place: usize, now: Time, deadline: Time) -> Time {
        let part = &mut parts[place];
        if part.kind == PartKind::Paused && self.cluster.tablets[part.tablet.index()].paused_until > now {
            self.mishaps.held.push(*part);
            return Time::ZERO;
        }
        part.start = self.cluster.pool.servers.start_time(part.server, now);
        self.queue_with_care(parts, place, now, deadline)
    }

    /// Queues work that may meet an incident, a refusal or its deadline. Returns when the call is
    /// done with it, which is zero if it does not wait for it.
    #[inline(never)]
    fn queue_with_care(&mut self, parts: &[Part], place: usize, now: Time, deadline: Time) -> Time {
        let part = &parts[place];
        let waited = parts[part.leader as usize].start - now;
        let deadline = (part.kind != PartKind::Async).then_some(deadline);
        match (self.cluster.pool.admit(part.server, now, part.work, waited, deadline), deadline) {
            (Admission::Ends(finish), Some(_)) => return finish,
            (Admission::Fails(failure, at), Some(_)) => {
                let earlier = self.mishaps.rejection.filter(|&(_, earlier, _)| earlier <= at);
                self.mishaps.rejection = earlier.or(Some((failure, at, part.tablet)));
            }
            (Admission::Ends(finish) | Admission::Fails(_, finish), None) => {
                // Nobody waits to send it again, so a pause only adds to its lag.
                let done = finish + (self.cluster.tablets[part.tablet.index()].paused_until - now);
                self.mishaps.indexed = self.mishaps.indexed.max(Some((done, part.tablet)));
            }
        }
        Time::ZERO
    }
}
