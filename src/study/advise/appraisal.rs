//! What a treatment gains, costs and gives up.

use std::cmp::Ordering;

use super::search::Treatment;
use super::trial::Trial;
use super::{Price, Remedy, rewrite};
use crate::diagnosis::{StreamSummary, Summary, Verdict};
use crate::recording::StreamRecord;
use crate::study::Run;
use crate::units::number::{clock, millis, rough_percent, roughly};

/// A ratio this close to 1 is noise.
const NOISE: f64 = 0.05;

pub fn appraise(Treatment { fixes, text, trial }: Treatment, base: &Run) -> Remedy {
    let titles = fixes.iter().enumerate().map(|(nth, fix)| match nth {
        0 => fix.title.clone(),
        _ => fix.title[..1].to_lowercase() + &fix.title[1..],
    });
    let mut costs: Vec<_> = fixes.iter().filter_map(|fix| fix.cost.clone()).collect();
    let mut caveats: Vec<_> = fixes.iter().flat_map(|fix| fix.caveats.clone()).collect();
    let price = price(base, &trial.run, &mut costs);
    if !trial.run.recording.stopped_early {
        caveats.extend(shed_load(base, &trial.run));
    }
    Remedy {
        name: fixes[0].name.into(),
        title: titles.collect::<Vec<_>>().join(", and "),
        verdict: if trial.passed { Verdict::Pass } else { Verdict::Fail },
        scenario: <_>::default(),
        outcome: outcome(&base.summary, &trial),
        costs,
        caveats,
        changes: rewrite::changes(&base.scenario, &trial.run.scenario),
        price,
        seeds: trial.seeds,
        summary: trial.run.summary,
        text,
    }
}

/// At one price the smaller edit wins, and ties keep the order in which the fixes were proposed.
pub fn best_first(a: &Remedy, b: &Remedy) -> Ordering {
    let rank = |remedy: &Remedy| {
        let Price { fan_out, operations, node_hours } = remedy.price;
        let price = ((fan_out * operations * node_hours).max(1.0) / NOISE).round() as u64;
        (remedy.verdict != Verdict::Pass, !remedy.caveats.is_empty(), price, remedy.changes.len())
    };
    rank(a).cmp(&rank(b))
}

fn outcome(base: &Summary, trial: &Trial) -> String {
    let Some(treated) = base.findings.first() else { return String::new() };
    let after = &trial.run.summary;
    if trial.passed {
        let mut victims =
            treated.streams.keys().filter_map(|name| Some((name, base.streams.get(name)?, after.streams.get(name)?)));
        return victims
            .next()
            .map_or("every stream that is left passes".into(), |(name, old, new)| gain(name, old, new));
    }
    match after.findings.first() {
        None => "passes, but too narrowly to rely on".into(),
        Some(left) if left.cause == treated.cause && left.place.to_string() == treated.place.to_string() => {
            format!("no change: still {} on {}", left.cause, left.place)
        }
        Some(left) => format!("fails with {} on {}", left.cause, left.place),
    }
}

fn gain(name: &str, old: &StreamSummary, new: &StreamSummary) -> String {
    let missed = |check: &str| old.checks.iter().any(|it| it.name == check && it.verdict == Verdict::Fail);
    let worst = |stream: &StreamSummary| millis(stream.worst_p99_ms().unwrap_or(0.0));
    match (new.finished_at_s, old.index_lag_ms.zip(new.index_lag_ms)) {
        (Some(seconds), _) if missed("finish") => format!("{name} is done in {}", clock(seconds)),
        (_, Some((old, new))) if missed("index_lag") => {
            format!("the p99 index lag of {name} goes from {} to {}", millis(old.p99), millis(new.p99))
        }
        _ => format!("the worst p99 of {name} goes from {} to {}", worst(old), worst(new)),
    }
}

/// Each stream that both runs have, before and after.
fn pairs<'a>(base: &'a Run, run: &'a Run) -> impl Iterator<Item = (&'a StreamRecord, &'a StreamRecord)> {
    let streams = base.recording.streams.iter();
    streams.filter_map(|old| Some((old, run.recording.streams.iter().find(|new| new.name == old.name)?)))
}

/// Also adds each part of the price that has risen to `costs`.
fn price(base: &Run, run: &Run, costs: &mut Vec<String>) -> Price {
    let mut fan_out: f64 = 1.0;
    for (old, new) in pairs(base, run) {
        let (before, after) = (calls(old), calls(new));
        if ratio(after, before) > 1.0 + NOISE {
            costs.push(format!("{} makes {} calls a request, not {}", new.name, roughly(after), roughly(before)));
            fan_out = fan_out.max(after / before);
        }
    }
    // Each stream is weighed by the requests that it first had, and a batch by its rows.
    let billed = |run: &Run, name: &String| {
        let stream = &run.summary.streams[name];
        let rows = stream.ok as f64 * batch(run, name);
        stream.bill.operations() as f64 / rows.max(1.0)
    };
    let served = pairs(base, run).filter(|(old, new)| old.total.counts.ok() > 0 && new.total.counts.ok() > 0);
    let (before, after) = served.fold((0.0, 0.0), |sum, (old, _)| {
        let weight = old.total.counts.offered as f64 * batch(base, &old.name);
        (sum.0 + weight * billed(base, &old.name), sum.1 + weight * billed(run, &old.name))
    });
    let operations = ratio(after, before);
    let node_hours = if base.recording.elastic { 1.0 } else { ratio(mean_servers(run), mean_servers(base)) };
    for (factor, what) in [(operations, "billed operations"), (node_hours, "node-hours")] {
        costs.extend((factor > 1.0 + NOISE).then(|| format!("{} times the {what}", roughly(factor))));
    }
    Price { fan_out, operations, node_hours }
}

fn ratio(after: f64, before: f64) -> f64 {
    if before > 0.0 && after > 0.0 { after / before } else { 1.0 }
}

/// The calls of one attempt that runs each step once. In a failing run, many attempts end before their last step.
fn calls(stream: &StreamRecord) -> f64 {
    let counts = &stream.total.counts;
    let attempts = ratio(counts.attempts() as f64, counts.offered as f64);
    let steps = stream.steps.iter().filter(|step| step.keyspace.is_some());
    steps.map(|step| (ratio(step.calls as f64, step.runs as f64) / attempts).max(1.0)).sum()
}

fn batch(run: &Run, stream: &str) -> f64 {
    run.scenario.stream[stream].call.batch.map_or(1.0, f64::from)
}

fn mean_servers(run: &Run) -> f64 {
    let slices = &run.recording.slices;
    slices.iter().map(|slice| f64::from(slice.server_count)).sum::<f64>() / slices.len().max(1) as f64
}

/// The streams that ask for less than they did, within the time that the scenario first ran.
fn shed_load<'a>(base: &'a Run, run: &'a Run) -> impl Iterator<Item = String> + 'a {
    pairs(base, run).filter(|(old, new)| !old.closed_loop && new.finished_at.is_none()).filter_map(|(old, new)| {
        let requests = |stream: &StreamRecord| {
            let windows = stream.windows.iter().filter(|window| window.start < base.recording.duration);
            windows.map(|window| window.counts.offered).sum::<u64>() as f64
        };
        let kept = requests(new) * batch(run, &new.name) / (requests(old) * batch(base, &old.name));
        let chance = 3.0 / requests(new).max(9.0).sqrt();
        let during = base.recording.duration.rounded();
        (kept < 1.0 - NOISE.max(chance))
            .then(|| format!("{} sends {} less in the first {during}", new.name, rough_percent(1.0 - kept)))
    })
}
