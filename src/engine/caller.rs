//! The life of one call: its attempts, their stages, and where their time goes.

use super::call::{Blame, Call, Ending, Phase, Standing};
use super::dispatch::{Attempt, Served};
use super::points::{Calls, Routing, route_lone_row, write_rows};
use super::tally::StepTally;
use super::world::World;
use crate::cluster::{Part, ServiceTimes, Visit};
use crate::plan::Plan;
use crate::recording::{Delay, Failure};
use crate::units::Time;
use crate::workload::{Action, Arrival, Point, Retrier, Scanner, Selector, Step};

/// Makes the calls of one step.
pub struct Caller<'p> {
    pub step: &'p Step,
    pub selector: Option<Selector<'p>>,
    pub(super) scanner: Option<Scanner<'p>>,
    pub(super) service: ServiceTimes,
    retrier: Retrier,
    /// For requests offered during the warm-up, and after it.
    pub tallies: [StepTally; 2],
    /// An attempt that is quicker than this cannot be the main reason why its request is slow.
    suspect_after: Time,
    routing: Routing,
    /// Room for a row's values.
    pub(super) values: Vec<u64>,
}

impl<'p> Caller<'p> {
    pub fn new(step: &'p Step, suspect_after: Time, plan: &Plan, world: &World<'p>) -> Self {
        let scanner = match &step.action {
            Action::Scan(scan) => Some(Scanner::new(scan, step.seed.child("scan"), &world.storage)),
            _ => None,
        };
        Self {
            step,
            selector: step.rows.own().map(|selection| Selector::new(selection, &world.storage.population)),
            scanner,
            service: ServiceTimes::new(&plan.cluster.constants, step.seed.child("service")),
            retrier: Retrier::new(step.client, step.seed.child("jitter")),
            tallies: Default::default(),
            suspect_after,
            values: plan.schema.blank_values(),
            routing: Routing::default(),
        }
    }

    #[inline(always)]
    pub fn tally(&mut self, offered: Time, world: &World) -> &mut StepTally {
        &mut self.tallies[usize::from(offered >= world.warmup)]
    }

    /// Makes a new call of the one in this slot.
    #[inline(always)]
    pub fn begin(&mut self, call: &mut Call, now: Time, world: &World) {
        (call.failed_attempts, call.phase, call.blame.cause) = (0, Phase::Start, None);
        call.deadline = now + self.step.client.deadline;
        self.tally(call.offered, world).runs += 1;
    }

    /// The same, and settles all that must be the same in each attempt of a call whose rows have been chosen.
    #[inline(always)]
    pub fn prepare(&mut self, call: &mut Call, arrival: Arrival, quota: u64, world: &mut World) {
        self.begin(call, arrival.time, world);
        match &self.step.action {
            Action::Point(point) if point.edit().is_some() => {
                call.revision = (world.storage.reserve_revisions(point.table, call.rows.len()), arrival.time);
            }
            Action::Scan(_) => self.choose_lanes(call, arrival, quota, world),
            _ => {}
        }
    }

    /// Takes a waiting call on. None if it is now for a new attempt.
    #[inline(always)]
    pub fn wake(&mut self, call: &mut Call, now: Time, world: &mut World) -> Option<Standing> {
        call.wait_until(Time::NEVER);
        if call.phase == Phase::Start && call.failed_attempts > 0 {
            call.deadline = now + self.step.client.deadline;
            self.retrier.begin_retry();
        }
        (call.phase == Phase::Staged).then(|| self.resume(call, now, world))
    }

    /// Sends an attempt. `call.deadline` must be set.
    #[inline(always)]
    pub fn attempt(&mut self, call: &mut Call, now: Time, world: &mut World) -> Standing {
        match (&self.step.action, &call.rows[..]) {
            (Action::Point(point), &[row]) if point.indexes.is_empty() => {
                let (part, counts) =
                    route_lone_row(point, row, (now, call.failed_attempts > 0), &mut self.values, world);
                let mut attempt = Attempt { counts, ..call.attempt(now) };
                let work = self.service.draw(part.work, call.failed_attempts > 0);
                world.send(&mut [Part { work, ..part }], now, &mut attempt);
                self.settle(call, &mut attempt, now, world)
            }
            (Action::Point(point), _) => self.attempt_batch(point, call, now, world),
            _ => self.attempt_scan(call, now, world),
        }
    }

    #[inline(never)]
    fn attempt_batch(&mut self, point: &Point, call: &mut Call, now: Time, world: &mut World) -> Standing {
        let (rows, parts_per_row, is_retry) = (call.rows.len(), point.parts_per_row(), call.failed_attempts > 0);
        let revisions = call.revisions();
        let calls = Calls { rows: &call.rows, rows_each: rows, now, is_retry, revisions };
        // The same code twice, in which the compiler drops the loops over rows when it knows that there is one.
        match *calls.rows {
            [row] => self.routing.route(point, Calls { rows: &[row], rows_each: 1, ..calls }, world),
            _ => self.routing.route(point, calls, world),
        }
        let mut attempt = Attempt { counts: self.routing.counts(point, 0..rows), ..call.attempt(now) };
        let parts = &mut self.routing.parts[..rows * parts_per_row];
        self.service.draw_each(parts, is_retry);
        world.send(parts, now, &mut attempt);
        self.settle(call, &mut attempt, now, world)
    }

    /// Sends the parts that were held or, if there are none, the next stage.
    pub fn resume(&mut self, call: &mut Call, now: Time, world: &mut World) -> Standing {
        let (staging, is_retry) = (call.staging.get_or_insert_default(), call.failed_attempts > 0);
        let (mut attempt, parts) = (staging.attempt, &mut self.routing.parts);
        let visitor = world.reserve_visits(1);
        let next_visit = |parts: &Vec<Part>| Visit { call: visitor, place: parts.len() as u32 };
        parts.clear();
        if staging.held.is_empty() {
            (attempt.began, attempt.slowest) = (now, Served::default());
            let stage = staging.later.last().map(|leg| leg.stage);
            while let Some(leg) = staging.later.pop_if(|leg| Some(leg.stage) == stage) {
                parts.push(world.cluster.router(leg.keyspace, now, is_retry).offer(leg.offer, next_visit(parts)));
            }
            self.service.draw_each(parts, is_retry);
        }
        for part in staging.held.drain(..) {
            let keyspace = world.cluster.details[part.tablet.index()].keyspace;
            parts.push(world.cluster.router(keyspace, now, is_retry).reroute(&part, next_visit(parts)));
        }
        world.send(parts, now, &mut attempt);
        let finish = attempt.slowest.finish;
        if staging.later.is_empty() || attempt.rejection.is_some() || !world.mishaps.held.is_empty() {
            return self.settle(call, &mut attempt, now, world);
        }
        if finish >= attempt.deadline {
            attempt.slowest.finish = Time::NEVER;
            return self.conclude_failure(call, &mut attempt, now, world);
        }
        let spent = self.account(call.offered, &attempt, finish, world);
        call.blame.weigh(spent.blame(&attempt, world));
        call.stage(attempt, finish)
    }

    /// Says where an attempt stands whose last stage has been sent.
    #[inline(always)]
    pub fn settle(&mut self, call: &mut Call, attempt: &mut Attempt, now: Time, world: &mut World) -> Standing {
        let reply = attempt.slowest.finish + world.base_latency;
        if !world.mishaps.held.is_empty() {
            return self.pause(call, attempt, now, world);
        }
        if attempt.rejection.is_some() || reply > attempt.deadline {
            return self.conclude_failure(call, attempt, now, world);
        }
        let spent = self.account(call.offered, attempt, Time::NEVER, world);
        if reply.0.wrapping_sub(attempt.began.0) >= self.suspect_after.0 {
            call.blame.weigh(spent.blame(attempt, world));
        }
        Standing::Ended(Ending { at: reply, failure: None, counts: attempt.counts, indexed: attempt.indexed })
    }

    /// Waits for the first of the held parts' tablets, if that is in time.
    #[inline(never)]
    fn pause(&mut self, call: &mut Call, attempt: &mut Attempt, now: Time, world: &mut World) -> Standing {
        let (cluster, held) = (&world.cluster, &world.mishaps.held);
        let (until, tablet) = held
            .iter()
            .map(|part| (cluster.tablets[part.tablet.index()].paused_until, part.tablet))
            .min()
            .unwrap_or_default();
        let is_down = cluster.pool.capacity(cluster.tablets[tablet.index()].server, now) == 0.0;
        let delay = if is_down { Delay::Outage } else { Delay::Move };
        call.blame.weigh(world.blame(delay, until.min(attempt.deadline) - now, tablet));
        if until < attempt.deadline && attempt.rejection.is_none() {
            std::mem::swap(&mut call.staging.get_or_insert_default().held, &mut world.mishaps.held);
            return call.stage(*attempt, until);
        }
        world.mishaps.held.clear();
        attempt.slowest = Served { sent: until, start: until, finish: Time::NEVER, tablet, skipping: 0.0 };
        self.conclude_failure(call, attempt, now, world)
    }

    #[inline(never)]
    fn conclude_failure(&mut self, call: &mut Call, attempt: &mut Attempt, now: Time, world: &mut World) -> Standing {
        // The next call in this slot must not inherit the legs that a scan never got to.
        call.staging.iter_mut().for_each(|staging| staging.later.clear());
        let (failure, worked_until) = match attempt.rejection {
            Some((failure, at, tablet)) => {
                let delay = if failure == Failure::Refused { Delay::Queue } else { Delay::Outage };
                call.blame.weigh(world.blame(delay, Time::NEVER, tablet));
                attempt.slowest = Served { sent: now.min(at), start: at, finish: at, tablet, skipping: 0.0 };
                (failure, at)
            }
            None => (Failure::Deadline, attempt.slowest.finish),
        };
        let spent = self.account(call.offered, attempt, attempt.deadline, world);
        call.blame.weigh(spent.blame(attempt, world));
        let reply = worked_until + world.base_latency;
        let standing = if reply <= attempt.deadline {
            self.retry_or_fail(call, failure, reply, world)
        } else {
            self.tally(call.offered, world).partial_network += u128::from((attempt.deadline - worked_until).0);
            self.give_up(call, Failure::Deadline, attempt.deadline, world)
        };
        match standing {
            Standing::Ended(ending) => Standing::Ended(Ending { counts: attempt.counts, ..ending }),
            waiting => waiting,
        }
    }

    /// Ends an attempt that got no reply.
    pub fn give_up(&mut self, call: &mut Call, failure: Failure, at: Time, world: &World) -> Standing {
        self.tally(call.offered, world).unanswered += 1;
        self.retry_or_fail(call, failure, at, world)
    }

    fn retry_or_fail(&mut self, call: &mut Call, failure: Failure, at: Time, world: &World) -> Standing {
        let backoff =
            self.retrier.backoff(failure, call.failed_attempts + 1, self.tallies[0].runs + self.tallies[1].runs);
        let tally = self.tally(call.offered, world);
        let Some(backoff) = backoff else {
            tally.failures += 1;
            return Standing::Ended(Ending { at, failure: Some(failure), ..Ending::default() });
        };
        tally.retries += 1;
        tally.backoff += u128::from(backoff.0);
        call.failed_attempts += 1;
        call.phase = Phase::Start;
        Standing::WaitsUntil(at + backoff)
    }

    /// Adds up where the stage's time went, along its slowest part and no later than `until`.
    #[inline(always)]
    fn account(&mut self, offered: Time, attempt: &Attempt, until: Time, world: &World) -> Spent {
        let [sent, start, finish] =
            [attempt.slowest.sent, attempt.slowest.start, attempt.slowest.finish].map(|time| time.min(until).0);
        let spent = Spent { queue: Time(start.wrapping_sub(sent)), service: Time(finish.wrapping_sub(start)) };
        let tally = self.tally(offered, world);
        tally.queue += u128::from(spent.queue.0);
        tally.service += u128::from(spent.service.0);
        if sent > attempt.began.0 {
            tally.moves += u128::from(sent - attempt.began.0);
        }
        if attempt.slowest.skipping > 0.0 {
            tally.tombstones += u128::from(spent.service.scaled(attempt.slowest.skipping.into()).min(spent.service).0);
        }
        spent
    }

    /// Applies a successful call to the rows.
    #[inline(always)]
    pub fn commit(&mut self, call: &Call, ending: &Ending, world: &mut World) {
        self.tally(call.offered, world).add_rows(ending.counts);
        match &self.step.action {
            Action::Point(point) => write_rows(point, &call.rows, call.revisions(), &mut world.storage),
            _ => self.advance_cursors(call, world),
        }
    }
}

#[derive(Debug, Clone, Copy)]
struct Spent {
    queue: Time,
    service: Time,
}

impl Spent {
    #[inline(always)]
    fn blame(self, attempt: &Attempt, world: &World) -> Blame {
        let own = self.service + world.base_latency;
        let (delay, length) = match self.service.0 as f32 * attempt.slowest.skipping {
            _ if self.queue > own => (Delay::Queue, self.queue),
            skipping if skipping > own.0 as f32 / 2.0 => (Delay::Tombstones, own),
            _ => (Delay::Service, own),
        };
        world.blame(delay, length, attempt.slowest.tablet)
    }
}
