//! What a call waits for in its entity groups: their locks, their rate of commits, and earlier commits.

use smallvec::SmallVec;

use super::call::{CallId, Phase, Standing};
use super::groups::{Group, Waiter};
use super::main_loop::Engine;
use super::requests::RequestId;
use crate::recording::{Delay, Failure};
use crate::units::Time;
use crate::workload::{Action, Gate, Locking};

/// Why a call cannot be sent yet.
enum Obstacle {
    Lock(Group),
    Until(Time),
    TooManyGroups,
}

impl Engine<'_> {
    /// None if the call may be sent now. Each attempt is `allowed` so long.
    #[inline(never)]
    pub(super) fn wait_at_gate(&mut self, id: CallId, gate: &Gate, allowed: Time, now: Time) -> Option<Standing> {
        let call = &self.calls[id];
        let request = call.request?;
        let since = call.deadline - allowed;
        let patience = call.deadline.min(since + self.plan.cluster.constants.group.lock_timeout);
        let obstacle =
            if call.phase == Phase::Cleared { None } else { self.find_obstacle(id, request, gate, now, patience) };
        let (failure, until) = match obstacle {
            None => (None, now),
            Some(Obstacle::TooManyGroups) => (Some(Failure::TooManyGroups), now),
            Some(Obstacle::Lock(group)) if now < patience => {
                // Parking gives the call its next ticket.
                self.groups.enqueue(group, Waiter { request, call: id, ticket: self.calls[id].ticket.wrapping_add(1) });
                self.calls[id].phase = Phase::Queued;
                return Some(Standing::WaitsUntil(patience));
            }
            Some(Obstacle::Until(time)) if time <= patience => {
                self.calls[id].phase = Phase::Cleared;
                return Some(Standing::WaitsUntil(time));
            }
            Some(_) => (Some(Failure::Contention), patience.max(now)),
        };
        if until > since || failure.is_some() {
            self.account_for_locks(id, until - since);
        }
        let (failure, call) = (failure?, &mut self.calls[id]);
        Some(self.streams[call.stream as usize].callers[call.step as usize].give_up(call, failure, until, &self.world))
    }

    fn find_obstacle(
        &mut self,
        id: CallId,
        request: RequestId,
        gate: &Gate,
        now: Time,
        patience: Time,
    ) -> Option<Obstacle> {
        let groups = self.groups_of(id, gate);
        let mut obstacle = gate.locking.and_then(|locking| self.take_locks(&groups, request, locking));
        if gate.locking == Some(Locking::Pass) {
            self.unlock(request, now);
        }
        if obstacle.is_none() && (gate.is_paced || gate.awaits_commits) {
            let clear_at = self.take_turn_in(&groups, request, gate, now, patience);
            obstacle = (clear_at > now).then_some(Obstacle::Until(clear_at));
        }
        self.spare_groups = groups;
        obstacle
    }

    /// When the groups' rates and earlier commits let the call go. It takes its turn only if that is within its `patience`.
    #[inline(never)]
    fn take_turn_in(&mut self, groups: &[Group], request: RequestId, gate: &Gate, now: Time, patience: Time) -> Time {
        let paced = &mut self.requests[request].transaction.paced;
        let is_unpaced = |paced: &[Group], group: &Group| gate.is_paced && !paced.contains(group);
        let slots = groups.iter().filter(|group| is_unpaced(paced, group)).map(|&group| self.groups.next_slot(group));
        let commits = groups.iter().filter(|_| gate.awaits_commits).map(|&group| self.groups.applied_at(group));
        let (clear_at, counted) = (slots.chain(commits).fold(now, Time::max), paced.len());
        for &group in groups.iter().take_while(|_| clear_at <= patience) {
            if is_unpaced(&paced[..counted], &group) {
                self.groups.take_slot(group, clear_at);
                if gate.is_awaited && clear_at > now {
                    self.groups.apply_at(group, clear_at);
                }
                paced.extend((gate.locking == Some(Locking::Hold)).then_some(group));
            }
        }
        clear_at
    }

    fn take_locks(&mut self, groups: &[Group], request: RequestId, locking: Locking) -> Option<Obstacle> {
        let most = self.plan.cluster.constants.group.per_transaction;
        for &group in groups {
            // Plain writes do not wait for each other, or they could pass their groups round for ever.
            let is_in_the_way = |holder: RequestId| {
                locking == Locking::Hold || self.plan.streams[self.requests[holder].stream].transaction.is_some()
            };
            match self.groups.holder_or(group, (locking == Locking::Hold).then_some(request)) {
                Some(holder) if holder != request && is_in_the_way(holder) => return Some(Obstacle::Lock(group)),
                None if locking == Locking::Hold => self.requests[request].transaction.locks.push(group),
                _ => {}
            }
            let held = self.requests[request].transaction.locks.len();
            if locking == Locking::Hold && most.is_some_and(|most| held > most as usize) {
                return Some(Obstacle::TooManyGroups);
            }
        }
        None
    }

    /// Hands each of the request's locks to the next call that waits for it.
    pub(super) fn unlock(&mut self, request: RequestId, now: Time) {
        while let Some(group) = self.requests[request].transaction.locks.pop() {
            let is_waiting = |waiter: &Waiter| self.calls[waiter.call].ticket == waiter.ticket;
            let Some(next) = self.groups.hand_over(group, is_waiting) else { continue };
            let heir = &mut self.requests[next.request];
            heir.transaction.locks.push(group);
            // Parallel steps of the heir may be waiting for the lock that it now holds.
            let others = self.groups.waiters(group).take_while(|_| heir.active > 1);
            let siblings: SmallVec<[Waiter; 2]> =
                others.filter(|waiter| waiter.request == next.request && is_waiting(waiter)).collect();
            [next].iter().chain(&siblings).for_each(|waiter| self.park(waiter.call, now));
        }
    }

    /// Lets strong reads know when a commit's asynchronous index writes will be done.
    pub(super) fn publish_commit(&mut self, id: CallId, indexed_at: Time) {
        let call = &self.calls[id];
        let gate = self.plan.streams[call.stream as usize].steps[call.step as usize].gate.as_ref();
        if let Some(gate) = gate.filter(|gate| gate.is_awaited) {
            self.spare_groups = self.groups_of(id, gate);
            self.spare_groups.iter().for_each(|&group| self.groups.apply_at(group, indexed_at));
        }
    }

    /// In order, so that two calls on the same groups cannot deadlock.
    #[inline(always)]
    fn groups_of(&mut self, id: CallId, gate: &Gate) -> Vec<Group> {
        let (call, mut groups) = (&self.calls[id], std::mem::take(&mut self.spare_groups));
        let caller = &mut self.streams[call.stream as usize].callers[call.step as usize];
        groups.clear();
        match (&caller.step.action, &gate.parent) {
            (Action::Point(point), Some((parent, recipe))) => groups.extend(call.rows.iter().map(|&row| {
                self.world.storage.population.load(point.table, row, recipe, &mut caller.values);
                (gate.namespace, caller.values[*parent])
            })),
            (Action::Point(_), None) => groups.extend(call.rows.iter().map(|row| (gate.namespace, row.0))),
            _ => {
                let lanes = call.staging.iter().flat_map(|staging| &staging.lanes);
                groups.extend(lanes.map(|lane| (gate.namespace, lane.leading_value)));
            }
        }
        groups.sort_unstable();
        groups.dedup();
        groups
    }

    #[inline(never)]
    fn account_for_locks(&mut self, id: CallId, waited: Time) {
        let call = &mut self.calls[id];
        let caller = &mut self.streams[call.stream as usize].callers[call.step as usize];
        caller.tally(call.offered, &self.world).locks += u128::from(waited.0);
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
