//! Where a mean request's time went.

use crate::diagnosis::{Summary, TimeSpent};
use crate::report::draw::ink;
use crate::report::panel::{Axis, Bar, Bars, Chart, Segment, Unit};
use crate::units::number;

const MOST_BARS: usize = 24;

/// A bar for each stream, and for each step of those that have several.
pub fn of_run(summary: &Summary) -> Chart {
    let mut bars = Vec::new();
    for (name, stream) in summary.streams.iter().filter(|(_, stream)| stream.offered > 0) {
        let steps = stream.steps.iter().filter(|(_, step)| stream.steps.len() > 1 && step.runs > 0);
        bars.push(bar(name.clone(), &stream.time_ms));
        bars.extend(steps.map(|(step, summary)| bar(format!("{name} › {step}"), &summary.time_ms)));
    }
    let mut note = "Along the slowest part of each call. Steps that run side by side each count in full.".to_owned();
    if bars.len() > MOST_BARS {
        note += &format!(" These are the first {MOST_BARS} of {}.", bars.len());
        bars.truncate(MOST_BARS);
    }
    Chart::new("The time of a mean request", note).panel(Bars {
        axis: Axis::linear(0.0, 1.0, Unit::Share),
        bars,
        rules: Vec::new(),
    })
}

fn bar(label: String, time: &TimeSpent) -> Bar {
    // In the order of `TimeSpent::parts`.
    let colours = [ink::VERMILION, ink::BLUE, ink::NAVY, ink::PINK, ink::GREEN, ink::ORANGE, ink::SKY, ink::FAINT];
    let total: f64 = time.parts().iter().map(|(_, millis)| millis).sum();
    let mut reached = 0.0;
    let visible = time.parts().into_iter().zip(colours).filter(|((_, millis), _)| *millis > total / 300.0);
    let segments = visible.map(|((name, millis), colour)| {
        let from = reached;
        reached += millis / total;
        Segment { name, colour, from, to: reached }
    });
    Bar { label, segments: segments.collect(), note: number::millis(total) }
}
