use std::ops::Range;

use super::Settings;
use super::server::Servers;
use crate::recording::{Failure, Incident};
use crate::scenario::Expired;
use crate::units::{ServerId, Time};

/// The servers, and the brownouts and crashes that are scheduled for them.
#[derive(Debug)]
pub struct Pool<'p> {
    settings: &'p Settings,
    pub servers: Servers,
    /// How many tablets each holds.
    pub(super) tablet_counts: Vec<u32>,
    /// The servers of a fixed cluster are the first this many.
    pub(super) size: u32,
    /// Every server runs at full speed until then.
    calm_until: Time,
}

/// What a server does with a piece of work.
#[derive(Debug, Clone, Copy)]
pub enum Admission {
    /// It is done, or dropped after its deadline, at this time.
    Ends(Time),
    /// The caller learns at this time that it will not be.
    Fails(Failure, Time),
}

impl<'p> Pool<'p> {
    pub(super) fn new(settings: &'p Settings) -> Self {
        let mut pool = Self {
            settings,
            servers: Servers::new(settings.constants.cores),
            tablet_counts: Vec::new(),
            size: 0,
            calm_until: Time::ZERO,
        };
        pool.resize(settings.sizes.first().map_or(0, |&(_, size)| size));
        pool.look_ahead(Time::ZERO);
        pool
    }

    pub(super) fn resize(&mut self, size: u32) {
        self.size = size;
        let known = self.servers.len().max(size as usize);
        self.servers.grow_to(known);
        self.tablet_counts.resize(known, 0);
    }

    /// Adds a server to an elastic pool.
    pub(super) fn grow(&mut self) -> ServerId {
        self.resize(self.size + 1);
        ServerId(self.size - 1)
    }

    pub fn ids(&self) -> impl Iterator<Item = ServerId> + use<> {
        (0..self.servers.len()).map(ServerId::at)
    }

    /// An elastic pool gives back the servers that hold nothing.
    pub fn is_member(&self, server: ServerId) -> bool {
        server.0 < self.size && (!self.settings.is_elastic() || self.tablet_count(server) > 0)
    }

    pub fn tablet_count(&self, server: ServerId) -> u32 {
        self.tablet_counts[server.index()]
    }

    /// The server's speed, where 0 is down.
    pub fn capacity(&self, server: ServerId, time: Time) -> f64 {
        let active = self.incidents_of(server).filter(|incident| (incident.start..incident.end).contains(&time));
        active.map(|incident| incident.capacity.0).fold(1.0, f64::min)
    }

    /// The nanoseconds of work that one of the server's cores can do in `span`.
    pub fn capacity_over(&self, server: ServerId, span: Range<Time>) -> f64 {
        let changes = std::iter::successors(Some(span.start), |&time| {
            Some(self.change_after(server, time)).filter(|&next| next < span.end)
        });
        changes
            .map(|time| self.capacity(server, time) * (self.change_after(server, time).min(span.end) - time).0 as f64)
            .sum()
    }

    fn incidents_of(&self, server: ServerId) -> impl Iterator<Item = &'p Incident> + use<'p> {
        let strikes =
            move |incident: &&Incident| incident.servers.as_ref().is_none_or(|struck| struck.contains(&server));
        self.settings.incidents.iter().filter(strikes)
    }

    /// When the server's speed may next change.
    pub(super) fn change_after(&self, server: ServerId, time: Time) -> Time {
        let changes = self.incidents_of(server).flat_map(|incident| [incident.start, incident.end]);
        changes.filter(|&change| change > time).min().unwrap_or(Time::NEVER)
    }

    pub(super) fn look_ahead(&mut self, now: Time) {
        let pending = self.settings.incidents.iter().filter(|incident| incident.end > now);
        self.calm_until = pending.map(|incident| incident.start).min().unwrap_or(Time::NEVER);
    }

    /// Work that finishes before this meets no incident.
    #[inline(always)]
    pub fn calm_until(&self) -> Time {
        self.calm_until
    }

    /// Work that finishes sooner than this after it is sent is neither refused nor dropped.
    #[inline(always)]
    pub fn safe_wait(&self, time_to_deadline: Time) -> Time {
        time_to_deadline.min(self.settings.constants.max_wait.unwrap_or(Time::NEVER))
    }

    /// Queues `work`, whatever it meets. `waited` is how long its call queues on this tablet, and
    /// work without a deadline is never turned away.
    #[inline(never)]
    pub fn admit(
        &mut self,
        server: ServerId,
        now: Time,
        work: Time,
        waited: Time,
        deadline: Option<Time>,
    ) -> Admission {
        let constants = &self.settings.constants;
        if deadline.is_some() && constants.max_wait.is_some_and(|max_wait| waited > max_wait) {
            return Admission::Fails(Failure::Refused, now);
        }
        let start = self.servers.start_time(server, now);
        if constants.expired == Expired::Drop && deadline.is_some_and(|deadline| start >= deadline) {
            return Admission::Ends(start + work);
        }
        let admission = if start + work <= self.calm_until {
            Admission::Ends(start + work)
        } else {
            self.work_through(server, start, work)
        };
        let (Admission::Ends(end) | Admission::Fails(_, end)) = admission;
        self.servers.occupy(server, start, end);
        admission
    }

    fn work_through(&self, server: ServerId, mut time: Time, mut work: Time) -> Admission {
        loop {
            let (speed, until) = (self.capacity(server, time), self.change_after(server, time));
            if speed == 0.0 {
                return Admission::Fails(Failure::Unavailable, time);
            }
            let finish = time + Time((work.0 as f64 / speed) as u64);
            if finish <= until {
                return Admission::Ends(finish);
            }
            work = work - (until - time).scaled(speed);
            time = until;
        }
    }
}
