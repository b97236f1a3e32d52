use foldhash::HashMap;

use crate::scenario;
use crate::units::Time;

/// An entity group: a namespace, and a parent's value or a row's number.
pub type Group = (u32, u64);

/// The commit rates of the entity groups that are in use.
#[derive(Debug)]
pub struct Groups {
    pub limits: scenario::Group,
    /// When each group will have worked off its commits at the sustained rate: the "theoretical
    /// arrival time" of the generic cell rate algorithm, which is a token bucket in one number.
    rested_at: HashMap<Group, Time>,
    /// When each group's latest commit will have been applied.
    applied_at: HashMap<Group, Time>,
    interval: Time,
    /// How far ahead of the sustained rate a burst may run.
    credit: Time,
}

impl Groups {
    pub fn new(limits: &scenario::Group) -> Self {
        let interval = limits.rate.map_or(Time::ZERO, |rate| Time::from_secs_f64(1.0 / rate));
        let credit = interval * u64::from(limits.burst.saturating_sub(1));
        Self { limits: limits.clone(), rested_at: HashMap::default(), applied_at: HashMap::default(), interval, credit }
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
