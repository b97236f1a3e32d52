//! How far each uncertain constant moves the p99.

use super::latency::objective;
use crate::report::draw::ink;
use crate::report::panel::{Axis, Bar, Bars, Chart, Rule, Segment, Unit};
use crate::report::parameter;
use crate::study::{End, Sensitivity, Swing};

const MOST_BARS: usize = 20;
/// Percentiles are recorded to this precision, so a smaller change means nothing.
const SLIGHT: f64 = 0.01;

pub fn of_sensitivity(sensitivity: &Sensitivity) -> Chart {
    let base = sensitivity.p99_ms;
    let is_moved = |end: &End| end.p99_ms.is_some_and(|p99| (p99 / base - 1.0).abs() >= SLIGHT);
    let (telling, slight): (Vec<_>, Vec<_>) =
        sensitivity.constants.iter().partition(|swing| swing.flips() || is_moved(&swing.low) || is_moved(&swing.high));
    let bars: Vec<_> = telling.iter().take(MOST_BARS).map(|swing| bar(swing, base)).collect();
    let ends = bars.iter().flat_map(|bar| &bar.segments).map(|segment| segment.to);
    let axis = Axis::log_around(ends.chain([base]).chain(sensitivity.p99_limit_ms), Unit::Millis);
    let mut rules = vec![Rule { label: String::new(), colour: ink::TEXT, at: base }];
    rules.extend(sensitivity.p99_limit_ms.map(|limit| objective("p99", limit)));

    let mut note = format!(
        "Each bar runs from {}, with the constants as they are, to one end of a constant's range, on a log scale.",
        Unit::Millis.format(base)
    );
    if telling.len() > MOST_BARS {
        note += &format!(" These are the {MOST_BARS} of {} that matter most.", sensitivity.constants.len());
    } else if !slight.is_empty() {
        note += &format!(" Those that move it by less than {} are left out.", Unit::Share.format(SLIGHT));
    }
    Chart::new(format!("What moves the p99 of {}", sensitivity.stream), note).panel(Bars { axis, bars, rules })
}

fn bar(swing: &Swing, base: f64) -> Bar {
    let segment = |end: &End, name, colour| Some(Segment { name, colour, from: base, to: end.p99_ms? });
    let ends = [segment(&swing.low, "at the low end", ink::SKY), segment(&swing.high, "at the high end", ink::ORANGE)];
    let mut segments: Vec<_> = ends.into_iter().flatten().collect();
    // Where both ends push the same way, the shorter bar must lie on top.
    let length = |segment: &Segment| (segment.to / base).ln().abs();
    segments.sort_by(|a, b| length(b).total_cmp(&length(a)));
    let flips = if swing.flips() { ", flips the verdict" } else { "" };
    let label = parameter::short_path(&swing.path).to_owned();
    Bar { label, segments, note: format!("{} to {}{flips}", swing.low.level.text, swing.high.level.text) }
}
