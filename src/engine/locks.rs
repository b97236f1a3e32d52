//! The locks of entity groups.
//!
//! When a transaction will end is known beforehand, so its locks are only marked with that time. It takes an event
//! to hand one over, but most have nobody waiting, and those that have run out are swept up together.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::agenda::Agenda;
use super::call::CallId;
use super::event::Event;
use super::groups::Group;
use super::pool::Pool;
use super::requests::RequestId;
use crate::units::Time;
use crate::workload::Locking;

/// Fewer locks than this are not worth a sweep.
const FEWEST_SWEPT: u64 = 512;

pub type LockId = u32;

#[derive(Debug, Default)]
pub struct Locks {
    ids: HashMap<Group, LockId>,
    locks: Pool<Lock>,
    left_by_sweep: u64,
}

#[derive(Debug, Default)]
struct Lock {
    group: Group,
    /// None once it is known when the lock will be let go.
    holder: Option<RequestId>,
    until: Time,
    is_for_transaction: bool,
    /// With any of these and no holder, a handover is on the agenda.
    waiters: VecDeque<Waiter>,
}

/// A call in the queue for a lock, unless its ticket has changed.
#[derive(Debug, Clone, Copy)]
pub struct Waiter {
    pub request: RequestId,
    pub call: CallId,
    pub ticket: u32,
    pub locking: Locking,
}

/// What comes of asking for a lock.
pub enum Claim {
    Taken(LockId),
    /// The request has it already, or has no need of it.
    Clear,
    Blocked(LockId),
}

impl Lock {
    #[inline(always)]
    fn is_free(&self, now: Time) -> bool {
        self.until <= now && self.waiters.is_empty()
    }

    #[inline(always)]
    fn give_to(&mut self, request: RequestId, locking: Locking) {
        (self.holder, self.until, self.is_for_transaction) = (Some(request), Time::NEVER, locking == Locking::Hold);
    }
}

impl Locks {
    /// Takes the group's lock for a transaction.
    #[inline(always)]
    pub fn take(&mut self, group: Group, request: RequestId, now: Time) -> Claim {
        if self.locks.is_full() && self.locks.peak() >= FEWEST_SWEPT + 2 * self.left_by_sweep {
            self.sweep(now);
        }
        let id = match self.ids.entry(group) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => *new.insert(self.locks.claim()),
        };
        match &mut self.locks[id] {
            lock if lock.is_free(now) => {
                lock.group = group;
                lock.give_to(request, Locking::Hold);
                Claim::Taken(id)
            }
            lock if lock.holder == Some(request) => Claim::Clear,
            _ => Claim::Blocked(id),
        }
    }

    /// Asks for a write outside a transaction. Those do not wait for each other, or they could pass their groups
    /// round for ever.
    pub fn pass(&self, group: Group, now: Time) -> Claim {
        let is_in_the_way = |&id: &LockId| self.locks[id].is_for_transaction && !self.locks[id].is_free(now);
        self.ids.get(&group).copied().filter(is_in_the_way).map_or(Claim::Clear, Claim::Blocked)
    }

    /// Entering the few that are held anew is quicker than taking the others out.
    #[inline(never)]
    fn sweep(&mut self, now: Time) {
        self.ids.clear();
        self.locks.free_unless(|id, lock| !lock.is_free(now) && self.ids.insert(lock.group, id).is_none());
        self.left_by_sweep = self.ids.len() as u64;
    }

    pub fn enqueue(&mut self, id: LockId, waiter: Waiter, now: Time, agenda: &mut Agenda) {
        let lock = &mut self.locks[id];
        if lock.holder.is_none() && lock.waiters.is_empty() {
            agenda.schedule(lock.until.max(now), Event::HandOver { lock: id });
        }
        lock.waiters.push_back(waiter);
    }

    /// Lets go of each of `ids` at `until`, which may lie ahead.
    #[inline(always)]
    pub fn release(&mut self, ids: &mut Vec<LockId>, until: Time, agenda: &mut Agenda) {
        while let Some(id) = ids.pop() {
            let lock = &mut self.locks[id];
            (lock.holder, lock.until) = (None, until);
            if !lock.waiters.is_empty() {
                agenda.schedule(until, Event::HandOver { lock: id });
            }
        }
    }

    /// Gives the lock to the first call that is still waiting, if there is one.
    pub fn hand_over(&mut self, id: LockId, is_waiting: impl Fn(&Waiter) -> bool) -> Option<Waiter> {
        let lock = &mut self.locks[id];
        let next = std::iter::from_fn(|| lock.waiters.pop_front()).find(is_waiting)?;
        lock.give_to(next.request, next.locking);
        Some(next)
    }

    pub fn waiters(&self, id: LockId) -> impl Iterator<Item = Waiter> {
        self.locks[id].waiters.iter().copied()
    }

    pub fn bytes_held(&self) -> usize {
        self.ids.len() * (size_of::<(Group, LockId)>() + size_of::<Lock>())
    }
}
