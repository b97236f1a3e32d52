//! Requests whose own work is too much for the objective, however idle the cluster.

use crate::diagnosis::TimeSpent;
use crate::diagnosis::case::{Account, Case};
use crate::diagnosis::scene::share;
use crate::recording::{Failure, Recording, StepRecord, StreamRecord};
use crate::units::number::{counted, millis, rough_percent};

/// A call that handles this many rows holds up the single reads and writes behind it.
const BULKY: f64 = 10.0;

/// Whether most of `stream`'s failures were transactions over more groups than they may touch.
pub fn spans_too_many_groups(stream: &StreamRecord) -> bool {
    let counts = &stream.total.counts;
    2 * counts.failures[Failure::TooManyGroups as usize] > counts.failed()
}

/// Whether a mean request would take longer than the objective allows, with no queue at all.
pub fn is_slow_when_idle(stream: &StreamRecord) -> bool {
    let time = TimeSpent::of(stream);
    time.service + time.network + time.wait >= tightest_limit_ms(stream)
}

/// The stream whose bulky requests keep a server for long enough to make others late.
pub fn blocker(recording: &Recording) -> Option<&StreamRecord> {
    let limit = recording.streams.iter().map(tightest_limit_ms).fold(f64::INFINITY, f64::min);
    let hold = |stream: &StreamRecord| {
        let time = TimeSpent::of(stream);
        // Parallel calls to one server queue behind each other, which is the request's own doing.
        time.service * per_request(stream, |step| step.calls).max(1.0) / per_request(stream, |step| step.runs).max(1.0)
    };
    let bulky = recording.streams.iter().filter(|stream| per_request(stream, rows_handled) >= BULKY);
    bulky.filter(|stream| hold(stream) >= limit / 5.0).max_by(|a, b| hold(a).total_cmp(&hold(b)))
}

fn tightest_limit_ms(stream: &StreamRecord) -> f64 {
    stream.objective.latency.iter().map(|target| target.limit.as_millis()).fold(f64::INFINITY, f64::min)
}

fn rows_handled(step: &StepRecord) -> u64 {
    step.rows + step.rows_missing + step.rows_offset + step.index_rows
}

fn per_request(stream: &StreamRecord, count: fn(&StepRecord) -> u64) -> f64 {
    share(stream.steps.iter().map(count).sum::<u64>() as f64, stream.total.counts.offered as f64)
}

pub(super) fn account(case: &Case) -> Account {
    let victim = case.victim();
    let splitting = "The servers had room. A request takes as long on any of them.".to_owned();
    if spans_too_many_groups(victim) {
        let refused = counted(victim.total.counts.failures[Failure::TooManyGroups as usize], "transaction");
        let headline = format!("Transactions of {} touch more entity groups than they may.", victim.name);
        let evidence = vec![format!("The limit of group.per_transaction refused {refused}.")];
        return Account { headline, evidence, splitting: "The limit is the same on any server.".into(), keys: None };
    }
    let culprit = blocker(case.recording).filter(|_| !is_slow_when_idle(victim)).unwrap_or(victim);
    let time = TimeSpent::of(culprit);
    let is_work = culprit.name != victim.name || time.service >= time.network.max(time.wait);
    let headline = if culprit.name != victim.name {
        format!("Large requests of {} hold up those of {}.", culprit.name, victim.name)
    } else if is_work {
        format!("Each request of {} is too much work for its objective.", victim.name)
    } else if time.wait > time.network {
        format!("The wait steps of {} take too long for its objective.", victim.name)
    } else {
        format!("The round trips of {}, at cluster.base_latency each, take too long for its objective.", victim.name)
    };
    let size = format!(
        "A request of {} handles {} in {}.",
        culprit.name,
        counted(per_request(culprit, rows_handled).round() as u64, "row"),
        counted(per_request(culprit, |step| step.calls).round() as u64, "call")
    );
    let own = format!(
        "A mean request spends {} being served, {} on round trips and {} in its own waits.",
        millis(time.service),
        millis(time.network),
        millis(time.wait)
    );
    let busiest = case.scenes().map(|scene| scene.server.offered).fold(0.0, f64::max);
    let room = format!("The servers where requests were late were offered at most {}.", rough_percent(busiest));
    let evidence = if is_work { vec![size, own, room] } else { vec![own, size, room] };
    Account { headline, evidence, splitting, keys: None }
}
