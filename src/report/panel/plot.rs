//! Lines, areas and points between two axes.

use plotters::style::{Color, RGBColor};

use super::probe::Reading;
use super::{Annotations, Axis, Key, Panel, Probe, Slot, Symbol};
use crate::report::draw::{Align, Area, Drawing, Pen, Point, ink};

/// The same in every plot, so that the time axes of a page line up.
const LABELS_WIDTH: f64 = 50.0;
/// A point that bends a line by less than this many pixels is left out.
const FLAT: f64 = 0.2;
const STACK_OPACITY: f64 = 0.5;

#[derive(Debug, Clone, PartialEq)]
pub enum Style {
    Line,
    /// A line that stands out from the others.
    Bold,
    /// A line that is only a backdrop to the others.
    Faint,
    /// A line, filled down to the axis.
    Area,
    /// Filled between the points and these other heights.
    Band(Vec<f64>),
    /// Filled upwards from these heights, on which the points' own are piled.
    Stacked(Vec<f64>),
    Points(Symbol),
}

impl Style {
    /// Higher layers cover lower ones.
    fn layer(&self) -> u8 {
        match self {
            Self::Faint | Self::Band(_) | Self::Stacked(_) | Self::Area => 0,
            Self::Line => 1,
            Self::Bold => 2,
            Self::Points(_) => 3,
        }
    }
}

/// Points in order along the horizontal axis. A height that is not a number leaves a gap.
#[derive(Debug, Clone)]
pub struct Series {
    /// A series without a name is left out of the legend.
    pub name: String,
    pub colour: RGBColor,
    pub style: Style,
    pub points: Vec<Point>,
}

impl Series {
    pub fn new(
        name: impl Into<String>,
        colour: RGBColor,
        style: Style,
        points: impl IntoIterator<Item = Point>,
    ) -> Self {
        Self { name: name.into(), colour, style, points: points.into_iter().collect() }
    }

    /// The heights that it reaches.
    pub fn heights(&self) -> Vec<f64> {
        let own = self.points.iter().map(|point| point.1);
        match &self.style {
            Style::Band(others) => own.chain(others.iter().copied()).collect(),
            Style::Stacked(floors) => own.zip(floors).map(|(own, floor)| own + floor).collect(),
            _ => own.collect(),
        }
    }

    fn key(&self) -> Key {
        match self.style {
            Style::Line | Style::Bold | Style::Faint => Key::new(&self.name, self.colour, Symbol::Line),
            Style::Area | Style::Band(_) => Key::new(&self.name, self.colour.mix(0.45), Symbol::Block),
            Style::Stacked(_) => Key::new(&self.name, self.colour.mix(STACK_OPACITY), Symbol::Block),
            Style::Points(symbol) => Key::new(&self.name, self.colour, symbol),
        }
    }

    fn draw(&self, drawing: &mut Drawing, area: Area, place: impl Fn(&Point) -> Point) {
        let stretches = self.points.split(|point| point.1.is_nan()).filter(|stretch| !stretch.is_empty());
        let stretches = stretches.map(|stretch| stretch.iter().map(&place).collect::<Vec<_>>());
        let stroke = |drawing: &mut Drawing, path: Vec<Point>, width: f64| match path[..] {
            [alone] => drawing.dot(alone, self.colour, width),
            _ => drawing.line(simplified(path), self.colour, width),
        };
        let edge = |heights: &[f64]| {
            simplified(self.points.iter().zip(heights).map(|(point, y)| place(&(point.0, *y))).collect())
        };
        let between =
            |one: &[f64], other: &[f64]| edge(one).into_iter().chain(edge(other).into_iter().rev()).collect::<Vec<_>>();
        match &self.style {
            Style::Line => stretches.for_each(|path| stroke(drawing, path, 1.5)),
            Style::Bold => stretches.for_each(|path| stroke(drawing, path, 2.25)),
            Style::Faint => stretches.for_each(|path| stroke(drawing, path, 0.75)),
            Style::Area => stretches.map(simplified).for_each(|path| {
                let floor = [(path[path.len() - 1].0, area.bottom()), (path[0].0, area.bottom())];
                drawing.polygon([&path[..], &floor].concat(), self.colour.mix(0.25));
                stroke(drawing, path, 1.0);
            }),
            Style::Band(others) => {
                let own: Vec<_> = self.points.iter().map(|point| point.1).collect();
                drawing.polygon(between(&own, others), self.colour.mix(0.18));
            }
            Style::Stacked(floors) => drawing.polygon(between(&self.heights(), floors), self.colour.mix(STACK_OPACITY)),
            Style::Points(symbol) => stretches.flatten().for_each(|at| symbol.draw(drawing, at, self.colour.into())),
        }
    }
}

/// `path` without the points in the middle of its level stretches.
fn simplified(path: Vec<Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::with_capacity(path.len());
    for point in path {
        match &mut kept[..] {
            [.., start, end] if (end.1 - start.1).abs() < FLAT && (point.1 - start.1).abs() < FLAT => *end = point,
            _ => kept.push(point),
        }
    }
    kept
}

/// A labelled line across a plot, such as an objective.
#[derive(Debug, Clone)]
pub struct Rule {
    pub label: String,
    pub colour: RGBColor,
    pub at: f64,
}

impl Rule {
    /// Writes the label above or below either end of the rule, wherever it covers fewest of `points`.
    fn draw_label(&self, drawing: &mut Drawing, area: Area, y: f64, points: &[Point]) {
        let pen = Pen::TICK.coloured(self.colour);
        let (width, height) = (pen.width(&self.label) + 4.0, 13.0);
        let places = [y - height - 2.0, y + 2.0]
            .map(|top| [area.right() - width, area.left + 2.0].map(|left| Area::new(left, top, width, height)));
        let inside =
            places.into_iter().flatten().filter(|place| place.top >= area.top && place.bottom() <= area.bottom());
        let Some(place) = inside.min_by_key(|place| points.iter().filter(|point| place.contains(**point)).count())
        else {
            return;
        };
        drawing.rect(place, ink::PAPER.mix(0.7));
        drawing.text((place.across(0.5), place.down(0.5)), &self.label, pen.aligned(Align::Centre));
    }
}

#[derive(Debug, Clone)]
pub struct Plot {
    pub x: Axis,
    pub y: Axis,
    /// What the horizontal axis is, unless it is time.
    pub x_name: String,
    pub height: f64,
    pub series: Vec<Series>,
    pub rules: Vec<Rule>,
    pub annotations: Annotations,
}

impl Plot {
    pub fn new(x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self {
            x,
            y,
            x_name: String::new(),
            height: 190.0,
            series,
            rules: Vec::new(),
            annotations: Annotations::default(),
        }
    }

    /// The heights of everything in the plot, for fitting an axis to.
    pub fn heights(&self) -> impl Iterator<Item = f64> {
        self.series.iter().flat_map(Series::heights).chain(self.rules.iter().map(|rule| rule.at))
    }
}

impl Panel for Plot {
    fn draw(&self, drawing: &mut Drawing, slot: Slot) -> f64 {
        let area = slot.lowered(self.annotations.height()).inset(LABELS_WIDTH, 10.0, self.height);
        let height = |value: f64| area.down(1.0 - self.y.share(value));
        self.annotations.draw_within(drawing, area, &self.x);
        self.annotations.draw_above(drawing, area, &self.x);
        self.y.draw_beside(drawing, area);
        let bottom = self.x.draw_named_below(drawing, area, &self.x_name);
        for rule in &self.rules {
            drawing.line([(area.left, height(rule.at)), (area.right(), height(rule.at))], rule.colour, 1.0);
        }
        let place = |&(x, y): &Point| (area.across(self.x.share(x)), height(y));
        let mut layered: Vec<_> = self.series.iter().collect();
        layered.sort_by_key(|series| series.style.layer());
        layered.into_iter().for_each(|series| series.draw(drawing, area, place));
        let points: Vec<_> = self.series.iter().flat_map(|series| &series.points).map(place).collect();
        self.rules.iter().for_each(|rule| rule.draw_label(drawing, area, height(rule.at), &points));
        drawing.probe(area, slot.number);
        bottom
    }

    fn keys(&self) -> Vec<Key> {
        let drawn = self.series.iter().filter(|series| !series.points.is_empty());
        drawn.map(Series::key).chain(self.annotations.keys()).collect()
    }

    fn probe(&self) -> Option<Probe> {
        let is_read =
            |series: &&Series| matches!(series.style, Style::Line | Style::Bold | Style::Area | Style::Stacked(_));
        let lines: Vec<_> = self.series.iter().filter(is_read).collect();
        let places = &lines.first()?.points;
        let shares_places =
            |series: &&&Series| series.points.iter().map(|point| point.0).eq(places.iter().map(|point| point.0));
        let reading = |series: &&Series| Reading {
            name: series.name.clone(),
            colour: ink::css(series.colour),
            values: series.points.iter().map(|point| self.y.label(point.1)).collect(),
        };
        Some(Probe::Lines {
            shares: places.iter().map(|point| (self.x.share(point.0) * 1e3).round() / 1e3).collect(),
            places: places.iter().map(|point| self.x.label(point.0)).collect(),
            readings: lines.iter().filter(shares_places).map(reading).collect(),
        })
    }
}
