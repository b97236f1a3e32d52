//! A figure against one parameter of a sweep, with its 95% interval.

use indexmap::IndexMap;

use super::latency::objective;
use crate::report::draw::ink;
use crate::report::panel::{Axis, Chart, Heading, Plot, Series, Style, Symbol, Unit};
use crate::report::{parameter, tally};
use crate::study::{Metric, Point, Sweep};

/// The most lines that colours can tell apart.
pub const MOST_LINES: usize = ink::SERIES.len();

/// What to draw: `metric` against the parameter numbered `along`, with a line for each value of the others.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    pub sweep: &'a Sweep,
    pub along: usize,
    pub metric: Metric,
}

impl Lines<'_> {
    /// A panel for each stream.
    pub fn chart(self, figure: &str) -> Chart {
        let streams = tally::charted_streams(self.sweep.points.iter().map(|point| &point.tally));
        let note = match self.sweep.replications {
            1 => "Each point is one run, so there are no intervals.".to_owned(),
            runs => format!("Each point is the mean of {runs} runs, and the band is its 95% interval."),
        };
        let height = if streams.len() == 1 { 240.0 } else { 170.0 };
        let panels = streams.iter().map(|&stream| (Heading::plain(stream), Plot { height, ..self.plot(stream) }));
        Chart::new(format!("{figure} against {}", self.sweep.parameters[self.along].path), note)
            .panels(panels)
            .abreast(2)
    }

    /// The points of each line, by the values of the other parameters.
    pub fn groups(&self) -> IndexMap<String, Vec<&Point>> {
        parameter::groups(self.sweep, |nth| nth != self.along)
    }

    fn plot(self, stream: &str) -> Plot {
        let parameter = &self.sweep.parameters[self.along];
        let x = parameter::axis(self.sweep.points.iter().map(|point| &point.levels[self.along]), parameter.log);
        let lines = self.groups().into_iter().enumerate();
        let series: Vec<_> =
            lines.flat_map(|(nth, (name, points))| self.line(stream, &x, nth, &name, points)).collect();

        let is_latency = self.metric != Metric::Goodput;
        let tallies = self.sweep.points.iter().map(|point| &point.tally);
        let allowed = tally::p99_limit(tallies, stream).filter(|_| is_latency);
        let y = if is_latency {
            let means = series.iter().filter(|series| series.style == Style::Bold).flat_map(Series::heights);
            Axis::log_around(means.chain(allowed), Unit::Millis)
        } else {
            Axis::from_zero(series.iter().flat_map(Series::heights), Unit::Number)
        };
        let rules = allowed.map(|allowed| objective("p99", allowed)).into_iter().collect();
        Plot { x_name: parameter.path.clone(), rules, ..Plot::new(x, y, series) }
    }

    fn line(self, stream: &str, x: &Axis, nth: usize, name: &str, mut points: Vec<&Point>) -> [Series; 4] {
        let across = |point: &Point| parameter::position(x, &point.levels[self.along]);
        points.sort_by(|a, b| across(a).total_cmp(&across(b)));
        let mean = |point: &&Point| (across(point), tally::mean(&point.tally, stream, self.metric));
        let interval = |point: &&Point| Some((across(point), point.tally.estimate(stream, self.metric)?.interval()?));
        let (lows, highs): (Vec<_>, _) =
            points.iter().filter_map(interval).map(|(x, (low, high))| ((x, low), high)).unzip();
        let failing =
            |is_failing: bool| points.iter().filter(move |point| (point.tally.failed > 0) == is_failing).map(mean);
        let colour = ink::series(nth);
        [
            Series::new("", colour, Style::Band(highs), lows),
            Series::new(name, colour, Style::Bold, points.iter().map(mean)),
            Series::new("", colour, Style::Points(Symbol::Dot), failing(false)),
            Series::new("a run failed", ink::FAIL, Style::Points(Symbol::Cross), failing(true)),
        ]
    }
}
