//! Asynchronous index writes that trail their commits.

use crate::diagnosis::case::{Account, Case};
use crate::diagnosis::scene::share;
use crate::recording::StepRecord;
use crate::units::number::roughly;

pub(super) fn account(case: &Case) -> Account {
    let victim = case.victim();
    let writes = || victim.steps.iter().filter(|step| step.index_rows > 0);
    let sum = |count: fn(&StepRecord) -> u64| writes().map(count).sum::<u64>() as f64;
    let lag = format!(
        "The p99 of {} was {} until its commit returned, and {} more until the indexes had it.",
        victim.name,
        victim.total.latency.p99.rounded(),
        victim.total.index_lag.p99.rounded()
    );
    let entries = roughly(share(sum(|step| step.index_rows), sum(|step| step.rows)));
    let amplification = format!("Each row written changed {entries} index entries.");
    let table = case.place().table.unwrap_or_default();
    Account {
        headline: format!("The indexes of {table} fall behind its commits."),
        evidence: [Some(lag), Some(amplification), case.heat()].into_iter().flatten().collect(),
        splitting: "Each index must split for itself, and a commit is not visible until the slowest has it.".into(),
        keys: None,
    }
}
