//! What a call waits for in its entity groups: their locks, their rate of commits, and earlier commits.

use std::ops::Range;

use smallvec::SmallVec;

use super::call::{CallId, Phase, Standing};
use super::groups::Group;
use super::locks::{Claim, LockId, Waiter};
use super::main_loop::Engine;
use super::requests::Running;
use crate::recording::{Delay, Failure};
use crate::schema::Row;
use crate::storage::Population;
use crate::units::Time;
use crate::workload::{Action, Gate, Locking, Point, Step};

/// Why a call cannot be sent yet.
enum Obstacle {
    Lock(LockId, Locking),
    Until(Time),
    TooManyGroups,
}

impl Running<'_, '_> {
    /// None if the call may be sent now.
    #[inline(always)]
    pub(super) fn wait_at_gate(&mut self, id: CallId, step: &Step, gate: &Gate) -> Option<Standing> {
        let call = &self.waiting.calls[id];
        let since = call.deadline - step.client.deadline;
        let patience = call.deadline.min(since + self.waiting.groups.limits.lock_timeout);
        match if call.phase == Phase::Cleared { None } else { self.find_obstacle(id, gate, patience) } {
            None if since == self.now => None,
            obstacle => self.lend().wait_or_give_up(id, obstacle, since..patience),
        }
    }

    /// The call has been at the gate since the start of `patience`.
    #[inline(never)]
    fn wait_or_give_up(&mut self, id: CallId, obstacle: Option<Obstacle>, patience: Range<Time>) -> Option<Standing> {
        let (now, since, patience) = (self.now, patience.start, patience.end);
        let call = &mut self.waiting.calls[id];
        let (failure, until) = match obstacle {
            None => (None, now),
            Some(Obstacle::TooManyGroups) => (Some(Failure::TooManyGroups), now),
            Some(Obstacle::Lock(lock, locking)) if now < patience => {
                // Parking gives the call its next ticket.
                let waiter = Waiter { request: self.id, call: id, ticket: call.ticket.wrapping_add(1), locking };
                self.waiting.locks.enqueue(lock, waiter, now, &mut self.waiting.agenda);
                call.phase = Phase::Queued;
                return Some(Standing::WaitsUntil(patience));
            }
            Some(Obstacle::Until(time)) if time <= patience => {
                call.phase = Phase::Cleared;
                return Some(Standing::WaitsUntil(time));
            }
            Some(_) => (Some(Failure::Contention), patience.max(now)),
        };
        if until > since || failure.is_some() {
            self.account_for_locks(id, until - since);
        }
        let (failure, call) = (failure?, &mut self.waiting.calls[id]);
        Some(self.stream.callers[call.step as usize].give_up(call, failure, until, self.world))
    }

    #[inline(always)]
    fn find_obstacle(&mut self, id: CallId, gate: &Gate, patience: Time) -> Option<Obstacle> {
        let groups = self.groups_of(id, gate);
        let mut obstacle = None;
        if let Some(locking) = gate.locking {
            obstacle = self.take_locks(&groups, locking);
        }
        if gate.locking == Some(Locking::Pass) {
            self.waiting.locks.release(&mut self.request.transaction.locks, self.now, &mut self.waiting.agenda);
        }
        if obstacle.is_none() && (gate.is_paced || gate.awaits_commits) {
            let clear_at = self.lend().take_turn_in(&groups, gate, patience);
            obstacle = (clear_at > self.now).then_some(Obstacle::Until(clear_at));
        }
        obstacle
    }

    /// When the groups' rates and earlier commits let the call go. It takes its turn only if that is within its `patience`.
    #[inline(never)]
    fn take_turn_in(&mut self, groups: &[Group], gate: &Gate, patience: Time) -> Time {
        let (paced, rates, now) = (&mut self.request.transaction.paced, &mut self.waiting.groups, self.now);
        let is_unpaced = |paced: &[Group], group: &Group| gate.is_paced && !paced.contains(group);
        let slots = groups.iter().filter(|group| is_unpaced(paced, group)).map(|&group| rates.next_slot(group));
        let commits = groups.iter().filter(|_| gate.awaits_commits).map(|&group| rates.applied_at(group));
        let (clear_at, counted) = (slots.chain(commits).fold(now, Time::max), paced.len());
        for &group in groups.iter().take_while(|_| clear_at <= patience) {
            if is_unpaced(&paced[..counted], &group) {
                rates.take_slot(group, clear_at, now);
                if gate.is_awaited && clear_at > now {
                    rates.apply_at(group, clear_at, now);
                }
                paced.extend(self.stream.stream.transaction.map(|_| group));
            }
        }
        clear_at
    }

    #[inline(always)]
    fn take_locks(&mut self, groups: &[Group], locking: Locking) -> Option<Obstacle> {
        let (locks, held) = (&mut self.waiting.locks, &mut self.request.transaction.locks);
        let most = self.waiting.groups.limits.per_transaction.filter(|_| locking == Locking::Hold);
        for &group in groups {
            let claim = match locking {
                Locking::Hold => locks.take(group, self.id, self.now),
                Locking::Pass => locks.pass(group, self.now),
            };
            match claim {
                Claim::Blocked(lock) => return Some(Obstacle::Lock(lock, locking)),
                Claim::Taken(lock) => held.push(lock),
                Claim::Clear => {}
            }
            if most.is_some_and(|most| held.len() > most as usize) {
                return Some(Obstacle::TooManyGroups);
            }
        }
        None
    }

    /// Lets strong reads know when a commit's asynchronous index writes will be done.
    pub(super) fn publish_commit(&mut self, id: CallId, indexed_at: Time) {
        let gate = self.stream.stream.steps[self.waiting.calls[id].step as usize].gate.as_ref();
        if let Some(gate) = gate.filter(|gate| gate.is_awaited) {
            self.groups_of(id, gate)
                .into_iter()
                .for_each(|group| self.waiting.groups.apply_at(group, indexed_at, self.now));
        }
    }

    /// In order, so that two calls on the same groups cannot deadlock.
    #[inline(always)]
    fn groups_of(&mut self, id: CallId, gate: &Gate) -> SmallVec<[Group; 1]> {
        let call = &self.waiting.calls[id];
        let caller = &mut self.stream.callers[call.step as usize];
        let (action, population) = (&caller.step.action, &self.world.storage.population);
        let mut groups: SmallVec<[Group; 1]> = match (action, &call.rows[..]) {
            (Action::Point(point), &[row]) => {
                return [group_of(gate, point, row, population, &mut caller.values)].into();
            }
            (Action::Point(point), rows) => {
                rows.iter().map(|&row| group_of(gate, point, row, population, &mut caller.values)).collect()
            }
            _ => {
                let lanes = call.staging.iter().flat_map(|staging| &staging.lanes);
                lanes.map(|lane| (gate.namespace, lane.leading_value)).collect()
            }
        };
        groups.sort_unstable();
        groups.dedup();
        groups
    }

    #[inline(never)]
    fn account_for_locks(&mut self, id: CallId, waited: Time) {
        let call = &mut self.waiting.calls[id];
        let caller = &mut self.stream.callers[call.step as usize];
        caller.tally(call.offered, self.world).locks += u128::from(waited.0);
        let Some(keyspace) = caller.step.action.keyspace() else { return };
        let key = match &caller.step.action {
            Action::Point(_) => {
                call.rows.first().map(|&row| self.world.storage.population.key(keyspace, row, &mut caller.values))
            }
            _ => call.staging.as_ref().and_then(|staging| staging.lanes.first()).map(|lane| lane.range.first),
        };
        call.blame.weigh(self.world.blame(
            Delay::Locks,
            waited,
            self.world.cluster.directory(keyspace).locate(key.unwrap_or_default()),
        ));
    }
}

#[inline(always)]
fn group_of(gate: &Gate, point: &Point, row: Row, population: &Population, values: &mut [u64]) -> Group {
    let Some((parent, recipe)) = &gate.parent else { return (gate.namespace, row.0) };
    population.load(point.table, row, recipe, values);
    (gate.namespace, values[*parent])
}

impl Engine<'_> {
    /// Hands the lock to the next call that waits for it.
    #[inline(never)]
    pub(super) fn hand_over(&mut self, lock: LockId, now: Time) {
        let waiting = &mut self.waiting;
        let is_waiting = |waiter: &Waiter| waiting.calls[waiter.call].ticket == waiter.ticket;
        let Some(next) = waiting.locks.hand_over(lock, is_waiting) else { return };
        let heir = &mut self.requests[next.request];
        heir.transaction.locks.push(lock);
        // Parallel steps of the heir may be waiting for the lock that it now holds.
        let others = waiting.locks.waiters(lock).take_while(|_| heir.active > 1);
        let siblings: SmallVec<[Waiter; 2]> =
            others.filter(|waiter| waiter.request == next.request && is_waiting(waiter)).collect();
        [next].iter().chain(&siblings).for_each(|waiter| waiting.park(waiter.call, now));
    }
}
