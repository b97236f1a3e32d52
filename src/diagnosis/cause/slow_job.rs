//! A job that is not done in time.

use crate::diagnosis::case::{Account, load_share};
use crate::diagnosis::verdict::finish_check;
use crate::diagnosis::{Cause, Finding, Place, TimeSpent, Verdict};
use crate::recording::{Recording, StreamRecord};
use crate::units::Time;
use crate::units::number::{count, millis};

/// The finding on `stream`, if it missed its `finish`. No one request is late, so no harm leads here.
pub fn finding(stream: &StreamRecord, recording: &Recording) -> Option<Finding> {
    let deadline = stream.objective.finish?;
    if finish_check(stream, recording.stopped_early)?.verdict != Verdict::Fail {
        return None;
    }
    let Account { headline, evidence, splitting, keys } = account(stream, recording);
    let late = stream.finest().iter().filter(|period| period.start >= deadline);
    let requests_hurt = late.map(|period| period.counts.offered).sum();
    let keyspace = stream.steps.iter().rev().find_map(|step| step.keyspace);
    let end = stream.finished_at.unwrap_or(recording.duration);
    Some(Finding {
        cause: Cause::SlowJob,
        place: keyspace.map(|keyspace| Place::of(keyspace, recording)).unwrap_or_default(),
        keys,
        start_s: deadline.min(end).as_secs(),
        end_s: end.as_secs(),
        load_share: keyspace.map_or(0.0, |keyspace| load_share(recording, keyspace, Time::ZERO, end)),
        peak_load: recording.slices.iter().map(|slice| slice.offered).fold(0.0, f64::max),
        requests_hurt,
        streams: [(stream.name.clone(), requests_hurt)].into(),
        headline,
        evidence,
        splitting,
    })
}

pub(super) fn account(stream: &StreamRecord, recording: &Recording) -> Account {
    let rows = count(stream.total_rows.unwrap_or(0));
    let progress = match stream.finished_at {
        Some(time) => format!("It took until {} to handle its {rows} rows.", time.rounded()),
        None => {
            let done = count(stream.steps.iter().map(|step| step.rows).max().unwrap_or(0));
            format!("It had handled {done} of its {rows} rows when the run ended at {}.", recording.duration.rounded())
        }
    };
    let parts = TimeSpent::of(stream).parts();
    let (part, time) = parts.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or(parts[0]);
    let (pace, splitting) = if stream.closed_loop {
        let mean = stream.total.latency.mean.rounded();
        let pace =
            format!("Its workers wait {mean} for each reply, and the largest part is {part}, at {}.", millis(time));
        (pace, "Splitting shortens only queues, and only where the job's rows are spread.")
    } else {
        ("Its pace is set by its rate, and not by the cluster.".into(), "No split makes a stream send faster.")
    };
    let deadline = stream.objective.finish.unwrap_or_default().rounded();
    let headline = format!("The job {} is not done within {deadline}.", stream.name);
    Account { headline, evidence: vec![progress, pace], splitting: splitting.into(), keys: None }
}
