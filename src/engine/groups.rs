use foldhash::HashMap;

use crate::scenario;
use crate::units::Time;

/// Fewer groups than this are not worth a sweep.
const FEWEST_SWEPT: usize = 1024;

/// An entity group: a namespace, and a parent's value or a row's number.
pub type Group = (u32, u64);

/// The commit rates of the entity groups that are in use.
#[derive(Debug)]
pub struct Groups {
    pub limits: scenario::Group,
    /// When each group will have worked off its commits at the sustained rate: the "theoretical
    /// arrival time" of the generic cell rate algorithm, which is a token bucket in one number.
    rested_at: Times,
    /// When each group's latest commit will have been applied.
    applied_at: Times,
    interval: Time,
    /// How far ahead of the sustained rate a burst may run.
    credit: Time,
}

/// A time for each group. One that has passed is as good as zero, so those are swept up whenever they may be half.
#[derive(Debug, Default)]
struct Times {
    by_group: HashMap<Group, Time>,
    left_by_sweep: usize,
}

impl Times {
    fn of(&self, group: Group) -> Time {
        self.by_group.get(&group).copied().unwrap_or_default()
    }

    fn of_mut(&mut self, group: Group, now: Time) -> &mut Time {
        if self.by_group.len() >= FEWEST_SWEPT + 2 * self.left_by_sweep {
            self.by_group.retain(|_, time| *time > now);
            self.by_group.shrink_to(2 * (FEWEST_SWEPT + 2 * self.by_group.len()));
            self.left_by_sweep = self.by_group.len();
        }
        self.by_group.entry(group).or_default()
    }
}

impl Groups {
    pub fn new(limits: &scenario::Group) -> Self {
        let interval = limits.rate.map_or(Time::ZERO, |rate| Time::from_secs_f64(1.0 / rate));
        let credit = interval * u64::from(limits.burst.saturating_sub(1));
        Self { limits: limits.clone(), rested_at: Times::default(), applied_at: Times::default(), interval, credit }
    }

    /// The earliest time at which the group takes another commit.
    pub fn next_slot(&self, group: Group) -> Time {
        self.rested_at.of(group) - self.credit
    }

    pub fn take_slot(&mut self, group: Group, at: Time, now: Time) {
        let rested_at = self.rested_at.of_mut(group, now);
        *rested_at = at.max(*rested_at) + self.interval;
    }

    pub fn applied_at(&self, group: Group) -> Time {
        self.applied_at.of(group)
    }

    pub fn apply_at(&mut self, group: Group, at: Time, now: Time) {
        let applied_at = self.applied_at.of_mut(group, now);
        *applied_at = at.max(*applied_at);
    }
}
