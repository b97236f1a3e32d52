//! A scenario whose load follows a series from a monitoring export.

use super::columns::{Column, Columns};
use super::draft::Draft;
use super::replay::{Settings, unreadable};
use super::{ImportError, Imported};
use crate::datafile::{DataFiles, Series};
use crate::scenario::SeriesFile;
use crate::units::Time;
use crate::units::number::counted;

const RATE_WORDS: &[&str] = &["rate", "qps", "rps", "tps", "s", "sec", "second", "throughput"];
const COUNT_WORDS: &[&str] = &["count", "sum", "total"];
/// Few enough to run in seconds.
const MOST_REQUESTS: f64 = 100e6;
const LONG: Time = Time::from_secs(48 * 3600);

pub(super) fn import(mut settings: Settings, mut columns: Columns) -> Result<Imported, ImportError> {
    let value = settings.column("value", &mut columns, Columns::take_value);
    if !settings.has("value") {
        return Err(settings
            .source
            .error("has times, but no column of keys as in a trace or of numbers as in a series"));
    }
    let files = DataFiles::default();
    let series = files.points(&settings.spec()?).map_err(unreadable)?;
    propose_meaning(&mut settings, &series, value.as_ref());
    let rates = files.series(&settings.spec::<SeriesFile>()?).map_err(unreadable)?;
    let (span, duration) = (rates[rates.len() - 1].0, affordable(&rates));
    if duration < span {
        settings.notes.push(format!(
            "only the first {} is run, to keep it quick: raise `duration`, or move on with `rate.from`",
            duration.rounded()
        ));
    }
    let peak = rates.iter().map(|&(_, rate)| rate).fold(0.0, f64::max);
    let summary = format!(
        "a series of {} over {}, which peaks at {peak:.2} requests a second",
        counted(series.points.len() as u64, "point"),
        span.rounded()
    );
    let mut draft = Draft::default();
    let source = settings.source.name();
    draft.comment(&format!(
        "Imported from {source}: {summary}. It gives only the load, so put in your own table and cluster."
    ));
    write(draft.notes(&settings.notes), &mut settings, duration);
    Ok(draft.finish(summary, settings.notes))
}

/// Says whether the values are counts or rates, and what becomes of gaps.
fn propose_meaning(settings: &mut Settings, series: &Series, column: Option<&Column>) {
    let says = |words| column.is_some_and(|column| column.has_word(words));
    let all_whole = series.points.iter().all(|(_, value)| value.fract() == 0.0);
    match series.interval.filter(|_| !says(RATE_WORDS) && (says(COUNT_WORDS) || all_whole)) {
        _ if settings.has("per") => {}
        Some(interval) => {
            settings.guess("per", interval.to_string(), "the values are counts; \"1s\" if they are rates");
            settings.notes.push(format!("the values are taken as counts per {interval}, a guess"));
        }
        None => settings.guess("per", "1s", "the values are rates; if they are counts, the time that each covers"),
    }
    if series.points.len() > 20 && series.points.is_sorted_by(|earlier, later| earlier.1 < later.1) {
        settings.notes.push("the values only ever rise: if they are a running total, export its rate instead".into());
    }
    if series.gaps() > 0 && !settings.has("gaps") {
        settings.guess("gaps", "hold", "\"zero\" if a missing row means no requests");
        settings.notes.push(format!("the last rate holds through {}", counted(series.gaps() as u64, "gap")));
    }
}

/// How long the run can be within its budget of requests.
fn affordable(rates: &[(Time, f64)]) -> Time {
    let mut left = MOST_REQUESTS;
    for pair in rates.windows(2) {
        let ((start, rate), (end, _)) = (pair[0], pair[1]);
        let requests = rate * (end - start).as_secs();
        if requests > left {
            return Time::from_secs((start.as_secs() + left / rate).ceil() as u64).min(end);
        }
        left -= requests;
    }
    rates[rates.len() - 1].0
}

fn write(draft: &mut Draft, settings: &mut Settings, duration: Time) {
    draft.title(&format!("Load of {}", settings.source.name()));
    draft.line(format!("duration = \"{duration}\""));
    draft.guessed_cluster();
    draft.section("table", "Rows").line(r#"key = "{id}""#).remarked("rows = 10_000_000", "guess");
    draft.remarked(r#"fields.id = { type = "uuid4" }"#, "guess");
    draft.section("stream", "load").line(r#"table = "Rows""#).remarked(r#"op = "read""#, "guess");
    settings.guess("scale", 1, "raise it to see what growth would do");
    settings.write(draft, "rate");
    if duration > LONG {
        draft.line("\n[slo]").line(r#"window = "1h""#);
    }
}
