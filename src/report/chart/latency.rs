//! Percentiles over time, against the objective.

use plotters::style::RGBColor;

use super::timeline;
use crate::recording::{Percentiles, Period, Recording, StreamRecord};
use crate::report::draw::{Point, ink};
use crate::report::panel::{Axis, Chart, Heading, Plot, Rule, Series, Style, Unit};
use crate::study::Run;
use crate::units::{Time, number};

const NOTE: &str = "From a request's first attempt to its end, on a log scale. Failed requests are included.";

struct Percentile {
    /// Its key in an objective.
    key: &'static str,
    name: &'static str,
    colour: RGBColor,
    style: Style,
    of: fn(&Percentiles) -> Time,
}

const PERCENTILES: [Percentile; 4] = [
    Percentile { key: "p999", name: "p99.9", colour: ink::FAINT, style: Style::Line, of: |times| times.p999 },
    Percentile { key: "p99", name: "p99", colour: ink::NAVY, style: Style::Bold, of: |times| times.p99 },
    Percentile { key: "p95", name: "p95", colour: ink::BLUE, style: Style::Line, of: |times| times.p95 },
    Percentile { key: "p50", name: "p50", colour: ink::SKY, style: Style::Line, of: |times| times.p50 },
];

/// A panel for each stream.
pub fn of_run(run: &Run) -> Chart {
    let streams = timeline::charted_streams(run);
    let height = if streams.len() == 1 { 250.0 } else { 160.0 };
    let panel = |stream: &&StreamRecord| {
        let mut plot = Plot { height, ..plot(&run.recording, stream) };
        plot.y = Axis::log_around(plot.heights(), Unit::Millis);
        (Heading::judged(&stream.name, run.summary.streams[&stream.name].verdict), plot)
    };
    let chart = Chart::new("Latency against the objective", note(&streams) + &timeline::streams_left_out(run));
    chart.panels(streams.iter().map(panel)).abreast(if streams.len() > 3 { 2 } else { 1 })
}

/// A panel for each of `runs` that has the stream called `name`, on the same axes.
pub fn of_runs(runs: &[Run], name: &str) -> Chart {
    let streams: Vec<_> =
        runs.iter().flat_map(|run| &run.recording.streams).filter(|stream| stream.name == name).collect();
    let chart = Chart::new(format!("Latency of {name}"), note(&streams));
    timeline::side_by_side(chart, runs, name, plot, |heights| Axis::log_around(heights, Unit::Millis))
}

fn note(streams: &[&StreamRecord]) -> String {
    let is_merged = streams.iter().any(|stream| timeline::periods_per_point(stream) > 1);
    format!("{NOTE}{}", if is_merged { " Each point is the worst of the periods that it covers." } else { "" })
}

fn plot(recording: &Recording, stream: &StreamRecord) -> Plot {
    let target = |percentile: &Percentile| stream.objective.latency.iter().find(|target| target.name == percentile.key);
    let shown = PERCENTILES.iter().filter(|percentile| percentile.key != "p95" || target(percentile).is_some());
    let line = |percentile: &Percentile| {
        let points = worst(stream, |period| (period.counts.offered > 0).then(|| (percentile.of)(&period.latency)));
        Series::new(percentile.name, percentile.colour, percentile.style.clone(), points)
    };
    let mut series: Vec<_> = shown.map(line).collect();
    if stream.total.counts.async_commits > 0 {
        let points = worst(stream, |period| (period.counts.async_commits > 0).then_some(period.index_lag.p99));
        series.push(Series::new("p99 of index lag", ink::ORANGE, Style::Line, points));
    }
    let targets = PERCENTILES.iter().filter_map(|percentile| Some((percentile.name, target(percentile)?.limit)));
    let lag = stream.objective.index_lag.map(|limit| ("index lag", limit));
    let rules = targets.chain(lag).map(|(name, limit)| objective(name, limit.as_millis())).collect();
    Plot { rules, ..timeline::plot(recording, Unit::Millis, series) }
}

/// The line that the percentile called `name` must stay under.
pub fn objective(name: &str, millis: f64) -> Rule {
    Rule { label: format!("{name} objective, {}", number::millis(millis)), colour: ink::FAIL, at: millis }
}

/// Percentiles cannot be averaged, so a point that covers several periods shows the worst.
fn worst(stream: &StreamRecord, time: impl Fn(&Period) -> Option<Time>) -> Vec<Point> {
    timeline::by_group(stream.finest(), timeline::periods_per_point(stream), |_, group| {
        group.iter().filter_map(&time).max().map_or(f64::NAN, Time::as_millis)
    })
}
