//! Sends the same rows in fewer calls.

use super::{Fix, Ladder, Patient};
use crate::diagnosis::Cause;
use crate::diagnosis::wording::list;
use crate::scenario::Op;
use crate::study::advise::edit;

pub(super) fn rows_of_a_stream(patient: &Patient) -> Option<Ladder> {
    patient.has(&[Cause::Contention])?;
    let batched = |times: u32| {
        let (mut scenario, mut names) = (patient.scenario.clone(), Vec::new());
        for (name, stream) in &mut scenario.stream {
            let writes = edit::is_write(stream.call.op);
            let is_here = stream.call.table.as_deref() == Some(patient.table);
            let Some(rate) = stream.rate.as_mut().filter(|_| writes && is_here) else { continue };
            edit::scale(rate, 1.0 / f64::from(times));
            stream.call.batch = Some(stream.call.batch.unwrap_or(1).saturating_mul(times));
            names.push(name.clone());
        }
        let title = format!("Commit the writes of {} {times} at a time", list(&names));
        let cost = Some("a write waits for its batch to fill, which its latency here leaves out".to_owned());
        (!names.is_empty()).then(|| Fix { cost, ..Fix::new("batch", title, scenario) })
    };
    [2, 5, 10, 20, 50, 100, 500].into_iter().map(batched).collect()
}

pub(super) fn repeated_steps(patient: &Patient) -> Option<Ladder> {
    patient.has(&[Cause::HeavyRequest])?;
    let mut scenario = patient.scenario.clone();
    let (name, _) = patient.finding.streams.first()?;
    let stream = &mut scenario.stream[name];
    for step in stream.step.values_mut().filter(|step| !matches!(step.call.op, Some(Op::Scan | Op::Wait))) {
        if let Some(times) = step.repeat.take() {
            step.call.batch = Some(step.call.batch.or(stream.call.batch).unwrap_or(1).saturating_mul(times));
        }
    }
    let title = format!("Make the repeated calls of {name} one batch");
    (scenario != *patient.scenario).then(|| vec![Fix::new("batch", title, scenario)])
}
