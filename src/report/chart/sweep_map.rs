//! Where a sweep passes and fails.

use indexmap::IndexSet;
use plotters::style::RGBColor;

use crate::report::draw::ink;
use crate::report::panel::{Axis, Chart, Heading, Map, MapCell, Plot, Series, Style, Symbol, Unit};
use crate::report::{parameter, tally};
use crate::study::{Metric, Point, Sweep, Tally};
use crate::units::number;

const MOST_PANELS: usize = 12;

/// What the runs at one point came to. The colours differ in lightness too.
#[derive(Clone, Copy, PartialEq)]
struct Class {
    name: &'static str,
    cell: RGBColor,
    text: RGBColor,
    mark: (Symbol, RGBColor),
}

const CLASSES: [Class; 4] = [
    Class { name: "passes", cell: RGBColor(0xbf, 0xe5, 0xdd), text: ink::TEXT, mark: (Symbol::Dot, ink::PASS) },
    Class {
        name: "fails on some seeds",
        cell: RGBColor(0xf2, 0xb8, 0x4b),
        text: ink::TEXT,
        mark: (Symbol::Diamond, ink::ORANGE),
    },
    Class { name: "fails", cell: ink::FAIL, text: ink::PAPER, mark: (Symbol::Cross, ink::FAIL) },
    Class { name: "no verdict", cell: ink::GRID, text: ink::MUTED, mark: (Symbol::Triangle, ink::FAINT) },
];

fn class(tally: &Tally) -> Class {
    CLASSES[match (tally.passed, tally.failed) {
        (passed, 0) if passed == tally.runs => 0,
        (1.., 1..) => 1,
        (0, 1..) => 2,
        _ => 3,
    }]
}

/// The highest p99 of any stream in any window.
fn worst_p99(tally: &Tally) -> f64 {
    tally.streams.iter().map(|stream| tally::mean(tally, &stream.name, Metric::WorstP99)).fold(f64::NAN, f64::max)
}

/// A map of the first two parameters of a grid, in a panel for each value of the others.
pub fn of_grid(sweep: &Sweep) -> Chart {
    let groups = parameter::groups(sweep, |nth| nth >= 2);
    let mut note = "Each cell is one configuration, with the p99 of its worst stream and window.".to_owned();
    if groups.len() > MOST_PANELS {
        note += &format!(" These are the first {MOST_PANELS} of {} maps.", groups.len());
    }
    let panels = groups.iter().take(MOST_PANELS).map(|(name, points)| (Heading::plain(name), map(sweep, points)));
    Chart::new("Where it holds", note).panels(panels).abreast(2)
}

fn map(sweep: &Sweep, points: &[&Point]) -> Map {
    let values = |nth: usize| sweep.points.iter().map(|point| point.levels[nth].text.clone()).collect::<IndexSet<_>>();
    let (columns, rows) = (values(0), values(1));
    let cell = |point: &&Point| {
        let Class { name, cell: colour, text: text_colour, .. } = class(&point.tally);
        let (column, row) = (columns.get_index_of(&point.levels[0].text)?, rows.get_index_of(&point.levels[1].text)?);
        Some(MapCell { column, row, name, colour, text: number::millis(worst_p99(&point.tally)), text_colour })
    };
    Map {
        x_name: sweep.parameters[0].path.clone(),
        y_name: sweep.parameters[1].path.clone(),
        cells: points.iter().filter_map(cell).collect(),
        columns: Vec::from_iter(columns),
        rows: Vec::from_iter(rows),
    }
}

/// The points of a sample, against its first two parameters.
pub fn of_sample(sweep: &Sweep) -> Chart {
    let y = axis(sweep, 1);
    let plot = scatter(sweep, 0, y.clone(), |point| parameter::position(&y, &point.levels[1]));
    let chart = Chart::new("Where it holds", "Each mark is one configuration.");
    chart.panels([(Heading::plain(&sweep.parameters[1].path), Plot { height: 320.0, ..plot })])
}

/// Every point's latency against each parameter in turn, which shows the parameters that matter.
pub fn by_parameter(sweep: &Sweep) -> Chart {
    let y = Axis::log_around(sweep.points.iter().map(|point| worst_p99(&point.tally)), Unit::Millis);
    let panel = |nth| (Heading::default(), scatter(sweep, nth, y.clone(), |point| worst_p99(&point.tally)));
    let note =
        "The p99 of the worst stream and window of every configuration. The marks slope where a parameter matters.";
    let count = sweep.parameters.len().min(MOST_PANELS);
    Chart::new("Latency against each parameter", note).panels((0..count).map(panel)).abreast(super::abreast(count))
}

fn axis(sweep: &Sweep, nth: usize) -> Axis {
    parameter::axis(sweep.points.iter().map(|point| &point.levels[nth]), sweep.parameters[nth].log)
}

fn scatter(sweep: &Sweep, along: usize, y: Axis, height: impl Fn(&Point) -> f64) -> Plot {
    let x = axis(sweep, along);
    let marks = |wanted: Class| {
        let points = sweep.points.iter().filter(|point| class(&point.tally) == wanted);
        let places = points.map(|point| (parameter::position(&x, &point.levels[along]), height(point)));
        Series::new(wanted.name, wanted.mark.1, Style::Points(wanted.mark.0), places)
    };
    let series = CLASSES.map(marks).into();
    Plot { x_name: sweep.parameters[along].path.clone(), ..Plot::new(x, y, series) }
}
