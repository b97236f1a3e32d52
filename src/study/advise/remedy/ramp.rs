//! Brings load on by Google's 500/50/5 rule.

use super::{Fix, Ladder, Patient};
use crate::diagnosis::Cause;
use crate::diagnosis::wording::list;
use crate::scenario::{Ramp, Shape};
use crate::study::advise::edit;
use crate::units::Time;
use crate::units::number::roughly;

const PERCENT: f64 = 50.0;
const EVERY: Time = Time::from_secs(300);

pub(super) fn propose(patient: &Patient) -> Option<Ladder> {
    patient.has(&[Cause::ColdRange, Cause::IndexLag, Cause::MovingTail])?;
    // No ramp should cure a tail, but it is the first thing that people try.
    let is_hopeful = patient.finding.cause != Cause::MovingTail;
    let starts: &[f64] = if is_hopeful { &[500.0, 250.0, 100.0] } else { &[500.0] };
    starts.iter().map(|&rows| Some(Fix { may_need_more: is_hopeful, ..ramped(patient, rows)? })).collect()
}

fn ramped(patient: &Patient, rows: f64) -> Option<Fix> {
    let mut scenario = patient.scenario.clone();
    let (mut duration, mut names) = (patient.run.recording.duration, Vec::new());
    for (name, stream) in &mut scenario.stream {
        let Some(call) = edit::calls(stream, patient.table).next() else { continue };
        let start = rows / f64::from(call.batch.or(stream.call.batch).unwrap_or(1));
        let Some(max) = stream.rate.as_ref().and_then(peak).filter(|&max| max > start && stream.stop.is_none()) else {
            continue;
        };
        stream.rate = Some(Shape::Ramp { ramp: Ramp { start, percent: PERCENT, every: EVERY }, max: Some(max) });
        // A run that ended before the ramp reached the full load would prove nothing.
        let steps = (max / start).log(1.0 + PERCENT / 100.0).ceil() as u64;
        duration = duration.max(stream.start.unwrap_or_default() + EVERY * (steps + 1));
        names.push(name.clone());
    }
    scenario.duration = Some(duration);
    let title = format!("Ramp {} up from {} rows a second, by half every five minutes", list(&names), roughly(rows));
    (!names.is_empty()).then(|| Fix::new("ramp", title, scenario))
}

fn peak(shape: &Shape) -> Option<f64> {
    match shape {
        Shape::Constant(rate) => Some(*rate),
        Shape::Ramp { max, .. } => *max,
        Shape::Steps(points) | Shape::Points(points) => points.iter().map(|&(_, rate)| rate).reduce(f64::max),
        Shape::File(_) => None,
    }
}
