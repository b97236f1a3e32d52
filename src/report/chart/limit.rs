//! Latency against the parameter of a search, with the bracket around its limit.

use super::latency::objective;
use crate::diagnosis::Verdict;
use crate::report::draw::ink;
use crate::report::panel::{Axis, Chart, Heading, Plot, Series, Span, Style, Symbol, Unit};
use crate::report::{parameter, tally};
use crate::study::{Level, Limit, Metric, Probe};

pub fn of_limit(limit: &Limit) -> Chart {
    let streams = tally::charted_streams(limit.probes.iter().map(|probe| &probe.tally));
    let mut note = "The p99 of the worst window at each value that was tried, on a log scale.".to_owned();
    if limit.probes.iter().any(|probe| probe.stopped_early) {
        note += " A run that had surely failed was cut short, so its latency would have risen further.";
    }
    let height = if streams.len() == 1 { 260.0 } else { 170.0 };
    let panels = streams.iter().map(|&stream| (Heading::plain(stream), Plot { height, ..plot(limit, stream) }));
    Chart::new(format!("Latency against {}", limit.path), note).panels(panels).abreast(if streams.len() > 2 {
        2
    } else {
        1
    })
}

fn plot(limit: &Limit, stream: &str) -> Plot {
    let size = |level: &Level| level.number.unwrap_or_default();
    let point = |probe: &Probe| (size(&probe.level), tally::mean(&probe.tally, stream, Metric::WorstP99));
    let judged = |verdict| limit.probes.iter().filter(move |probe| probe.tally.verdict() == verdict).map(point);
    let series = vec![
        Series::new("p99", ink::FAINT, Style::Line, limit.probes.iter().map(point)),
        Series::new("the run passes", ink::PASS, Style::Points(Symbol::Dot), judged(Verdict::Pass)),
        Series::new("the run fails", ink::FAIL, Style::Points(Symbol::Cross), judged(Verdict::Fail)),
    ];
    let x = parameter::axis(limit.probes.iter().map(|probe| &probe.level), limit.log);
    let allowed = tally::p99_limit(limit.probes.iter().map(|probe| &probe.tally), stream);
    let y = Axis::log_around(series[0].heights().into_iter().chain(allowed), Unit::Millis);
    let mut plot = Plot { x_name: limit.path.clone(), ..Plot::new(x, y, series) };
    plot.rules.extend(allowed.map(|allowed| objective("p99", allowed)));
    if let (Some(passes), Some(fails)) = (&limit.bracket.passes, &limit.bracket.fails) {
        let name = format!("the limit: {} passes, {} fails", passes.text, fails.text);
        let (from, to) = (size(passes).min(size(fails)), size(passes).max(size(fails)));
        let middle = (from + to) / 2.0;
        plot.series.push(Series::new(name, ink::ORANGE, Style::Line, [(middle, plot.y.low), (middle, plot.y.high)]));
        plot.annotations.spans.push(Span { name: String::new(), colour: ink::ORANGE, from, to });
    }
    plot
}
