//! The worst p99 of each stream, under each of several designs.

use super::latency::objective;
use crate::diagnosis::{StreamSummary, Summary};
use crate::report::panel::{Axis, Bar, Bars, Chart, Heading, Segment, Unit, verdict_colour};
use crate::units::number;

const NOTE: &str = "On a log scale. A design can also fail on errors, or on another stream.";

/// A panel for each of `streams`, with a bar for each named design.
pub fn of_designs(designs: &[(&str, &Summary)], streams: &[&str]) -> Chart {
    let panels = streams.iter().map(|&stream| (Heading::plain(stream), bars(designs, stream)));
    Chart::new("The p99 of the worst window", NOTE).panels(panels)
}

fn bars(designs: &[(&str, &Summary)], stream: &str) -> Bars {
    let found = || designs.iter().filter_map(|(name, summary)| Some((*name, summary.streams.get(stream)?)));
    let p99 = |stream: &StreamSummary| stream.worst_p99_ms().unwrap_or(f64::NAN);
    let limit = found().find_map(|(_, stream)| stream.p99_limit_ms());
    // The shortest bar must still be a bar.
    let axis =
        Axis::log_around(found().flat_map(|(_, stream)| [p99(stream), p99(stream) / 2.0]).chain(limit), Unit::Millis);
    let bar = |(name, stream): (&str, &StreamSummary)| {
        let segment = Segment {
            name: stream.verdict.name(),
            colour: verdict_colour(stream.verdict),
            from: 0.0,
            to: p99(stream).max(0.0),
        };
        Bar { label: name.to_owned(), segments: vec![segment], note: number::millis(p99(stream)) }
    };
    Bars {
        bars: found().map(bar).collect(),
        axis,
        rules: limit.map(|limit| objective("p99", limit)).into_iter().collect(),
    }
}
