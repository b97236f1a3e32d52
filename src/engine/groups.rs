use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::call::CallId;
use super::requests::RequestId;
use crate::scenario;
use crate::units::Time;

/// An entity group: a namespace, and a parent's value or a row's number.
pub type Group = (u32, u64);

/// The locks and commit rates of the entity groups that are in use.
#[derive(Debug)]
pub struct Groups {
    locks: HashMap<Group, Lock>,
    /// When each group will have worked off its commits at the sustained rate: the "theoretical
    /// arrival time" of the generic cell rate algorithm, which is a token bucket in one number.
    rested_at: HashMap<Group, Time>,
    /// When each group's latest commit will have been applied.
    applied_at: HashMap<Group, Time>,
    interval: Time,
    /// How far ahead of the sustained rate a burst may run.
    credit: Time,
}

#[derive(Debug)]
struct Lock {
    holder: RequestId,
    waiters: VecDeque<Waiter>,
}

/// A call in the queue for a lock, unless its ticket has changed.
#[derive(Debug, Clone, Copy)]
pub struct Waiter {
    pub request: RequestId,
    pub call: CallId,
    pub ticket: u32,
}

impl Groups {
    pub fn new(limits: &scenario::Group) -> Self {
        let interval = limits.rate.map_or(Time::ZERO, |rate| Time::from_secs_f64(1.0 / rate));
        let credit = interval * u64::from(limits.burst.saturating_sub(1));
        Self {
            locks: HashMap::default(),
            rested_at: HashMap::default(),
            applied_at: HashMap::default(),
            interval,
            credit,
        }
    }

    /// Who holds the group's lock. If nobody does, the `taker` does from now on.
    #[inline(always)]
    pub fn holder_or(&mut self, group: Group, taker: Option<RequestId>) -> Option<RequestId> {
        match (self.locks.entry(group), taker) {
            (Entry::Occupied(lock), _) => return Some(lock.get().holder),
            (Entry::Vacant(lock), Some(holder)) => _ = lock.insert(Lock { holder, waiters: VecDeque::new() }),
            (Entry::Vacant(_), None) => {}
        }
        None
    }

    pub fn enqueue(&mut self, group: Group, waiter: Waiter) {
        self.locks.entry(group).and_modify(|lock| lock.waiters.push_back(waiter));
    }

    /// Gives the lock to the first call that is still waiting, if there is one.
    pub fn hand_over(&mut self, group: Group, is_waiting: impl Fn(&Waiter) -> bool) -> Option<Waiter> {
        let Entry::Occupied(mut lock) = self.locks.entry(group) else { return None };
        let next = std::iter::from_fn(|| lock.get_mut().waiters.pop_front()).find(is_waiting);
        match next {
            Some(waiter) => lock.get_mut().holder = waiter.request,
            None => drop(lock.remove()),
        }
        next
    }

    pub fn waiters(&self, group: Group) -> impl Iterator<Item = Waiter> {
        self.locks.get(&group).into_iter().flat_map(|lock| &lock.waiters).copied()
    }

    /// The earliest time at which the group takes another commit.
    pub fn next_slot(&self, group: Group) -> Time {
        self.rested_at.get(&group).map_or(Time::ZERO, |&rested_at| rested_at - self.credit)
    }

    pub fn take_slot(&mut self, group: Group, at: Time) {
        let rested_at = self.rested_at.entry(group).or_default();
        *rested_at = at.max(*rested_at) + self.interval;
    }

    pub fn applied_at(&self, group: Group) -> Time {
        self.applied_at.get(&group).copied().unwrap_or_default()
    }

    pub fn apply_at(&mut self, group: Group, at: Time) {
        let applied_at = self.applied_at.entry(group).or_default();
        *applied_at = at.max(*applied_at);
    }

    pub fn forget_past(&mut self, now: Time) {
        self.rested_at.retain(|_, time| *time > now);
        self.applied_at.retain(|_, time| *time > now);
    }
}
