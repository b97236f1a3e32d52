//! Where a value lies along an axis, and which values are labelled.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use crate::report::draw::{Align, Area, Drawing, Pen, ink};
use crate::units::number;

/// The steps, in seconds, in which people count time.
const CLOCK_STEPS: [f64; 21] = [
    1.0, 2.0, 5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0, 7200.0, 10800.0, 21600.0,
    43200.0, 86400.0, 172800.0, 604800.0, 2592000.0,
];

/// What the numbers along an axis are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// Seconds since the start of the run, or a long span of them.
    Clock,
    Millis,
    Number,
    /// Whole things, such as tablets.
    Count,
    /// One is 100%.
    Share,
    Bytes,
}

impl Unit {
    pub fn format(self, value: f64) -> String {
        match self {
            Self::Clock if value == 0.0 => "0".to_owned(),
            Self::Clock => number::clock(value),
            Self::Millis => number::millis(value),
            Self::Number | Self::Count => number::brief(value),
            Self::Share => number::percent(value),
            Self::Bytes => number::bytes(value as u64),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Axis {
    pub low: f64,
    pub high: f64,
    pub unit: Unit,
    is_log: bool,
    /// The names of the values 0, 1, 2 and so on, if they are not numbers.
    names: Vec<String>,
}

impl Axis {
    pub fn linear(low: f64, high: f64, unit: Unit) -> Self {
        let high = if high > low { high } else { low + 1.0 };
        Self { low, high, unit, is_log: false, names: Vec::new() }
    }

    /// `low` and `high` must be positive.
    pub fn log(low: f64, high: f64, unit: Unit) -> Self {
        Self { is_log: true, ..Self::linear(low, high, unit) }
    }

    /// An axis with a place for each of `names`.
    pub fn named(names: Vec<String>) -> Self {
        Self { names: names.clone(), ..Self::linear(-0.5, names.len() as f64 - 0.5, Unit::Count) }
    }

    /// A linear axis from zero to a little beyond the largest of `values`.
    pub fn from_zero(values: impl IntoIterator<Item = f64>, unit: Unit) -> Self {
        let largest = values.into_iter().filter(|value| value.is_finite()).fold(0.0, f64::max);
        Self::linear(0.0, largest * 1.08, unit)
    }

    /// A logarithmic axis with a little room around the positive ones of `values`.
    pub fn log_around(values: impl IntoIterator<Item = f64>, unit: Unit) -> Self {
        let positive = values.into_iter().filter(|value| value.is_finite() && *value > 0.0);
        let (least, most) = extent(positive).unwrap_or((1.0, 10.0));
        let room = (most / least).powf(0.07).max(1.35);
        Self::log(least / room, most * room, unit)
    }

    /// A linear axis with a little room around `values`.
    pub fn around(values: impl IntoIterator<Item = f64>, unit: Unit) -> Self {
        let (least, most) = extent(values.into_iter().filter(|value| value.is_finite())).unwrap_or((0.0, 1.0));
        let room = if most > least { (most - least) * 0.04 } else { least.abs().max(1.0) * 0.5 };
        Self::linear(least - room, most + room, unit)
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        let stretch = |value: f64| if self.is_log { value.max(self.low).ln() } else { value };
        ((stretch(value) - stretch(self.low)) / (stretch(self.high) - stretch(self.low))).clamp(0.0, 1.0)
    }

    /// The value that is called `name`, on an axis of names.
    pub fn value_of(&self, name: &str) -> Option<f64> {
        self.names.iter().position(|known| known == name).map(|nth| nth as f64)
    }

    pub fn label(&self, value: f64) -> String {
        self.names.get(value.round() as usize).cloned().unwrap_or_else(|| self.unit.format(value))
    }

    /// Round values within the axis, about `most` of them at most.
    pub fn ticks(&self, most: usize) -> Vec<f64> {
        let most = most.max(2);
        let clock_step = CLOCK_STEPS.into_iter().find(|step| (self.high - self.low) / step <= most as f64);
        let mut ticks = match clock_step {
            _ if !self.names.is_empty() => self.multiples(self.names.len().div_ceil(most) as f64),
            _ if self.is_log => self.decades(most),
            Some(step) if self.unit == Unit::Clock && self.high - self.low > 2.0 => self.multiples(step),
            _ => RangedCoordf64::from(self.low..self.high).key_points(most + 1),
        };
        ticks.retain(|tick| self.unit != Unit::Count || (tick - tick.round()).abs() < 1e-6);
        ticks
    }

    fn multiples(&self, step: f64) -> Vec<f64> {
        ((self.low / step).ceil() as i64..=(self.high / step).floor() as i64).map(|nth| nth as f64 * step).collect()
    }

    fn decades(&self, most: usize) -> Vec<f64> {
        let within = |digits: &[f64]| -> Vec<f64> {
            let powers = self.low.log10().floor() as i32..=self.high.log10().ceil() as i32;
            let values = powers.flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power)));
            values.filter(|value| (self.low..=self.high).contains(value)).collect()
        };
        let choices = [within(&[1.0, 1.5, 2.0, 3.0, 5.0, 7.0]), within(&[1.0, 2.0, 5.0]), within(&[1.0, 3.0])];
        choices.into_iter().find(|ticks| ticks.len() <= most).unwrap_or_else(|| {
            let powers = within(&[1.0]);
            powers.iter().copied().step_by(powers.len().div_ceil(most + 1).max(1)).collect()
        })
    }

    /// Draws the axis along the bottom of `area`, and returns where its labels end.
    pub(super) fn draw_below(&self, drawing: &mut Drawing, area: Area) -> f64 {
        drawing.line([(area.left, area.bottom()), (area.right(), area.bottom())], ink::FAINT, 1.0);
        let ticks = self.ticks((area.width / 62.0) as usize);
        for &tick in &ticks {
            let x = area.across(self.share(tick));
            let label = Pen::TICK.fit(&self.label(tick), (area.width / ticks.len() as f64 - 6.0).max(56.0));
            let centre = x.min(drawing.width - 2.0 - Pen::TICK.width(&label) / 2.0);
            drawing.line([(x, area.bottom()), (x, area.bottom() + 4.0)], ink::FAINT, 1.0);
            drawing.text((centre, area.bottom() + 13.0), &label, Pen::TICK.aligned(Align::Centre));
        }
        area.bottom() + 21.0
    }

    /// As [`draw_below`](Self::draw_below), with `name` under the labels unless it is empty.
    pub(super) fn draw_named_below(&self, drawing: &mut Drawing, area: Area, name: &str) -> f64 {
        let bottom = self.draw_below(drawing, area);
        if name.is_empty() {
            return bottom;
        }
        let pen = Pen::LABEL.aligned(Align::Centre);
        drawing.text((area.across(0.5), bottom + 9.0), &pen.fit(name, area.width), pen);
        bottom + 18.0
    }

    /// Draws the axis up the left of `area`, with grid lines across it.
    pub(super) fn draw_beside(&self, drawing: &mut Drawing, area: Area) {
        for tick in self.ticks((area.height / 30.0) as usize) {
            let y = area.down(1.0 - self.share(tick));
            drawing.line([(area.left, y), (area.right(), y)], ink::GRID, 1.0);
            drawing.text((area.left - 6.0, y), &self.label(tick), Pen::TICK.aligned(Align::Right));
        }
    }
}

fn extent(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    values.map(|value| (value, value)).reduce(|(least, most), (value, _)| (least.min(value), most.max(value)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_is_ticked_in_clock_steps() {
        assert_eq!(Axis::linear(0.0, 1200.0, Unit::Clock).ticks(5), [0.0, 300.0, 600.0, 900.0, 1200.0]);
    }

    #[test]
    fn a_log_axis_thins_its_ticks_to_fit() {
        assert_eq!(Axis::log(0.9, 11.0, Unit::Millis).ticks(5), [1.0, 2.0, 5.0, 10.0]);
        assert_eq!(Axis::log(0.9, 11e3, Unit::Millis).ticks(5), [1.0, 10.0, 100.0, 1e3, 1e4]);
    }

    #[test]
    fn an_axis_over_no_values_still_has_a_length() {
        for axis in
            [Axis::from_zero([], Unit::Count), Axis::log_around([0.0], Unit::Millis), Axis::around([3.0], Unit::Number)]
        {
            assert!(axis.share(1.0).is_finite() && !axis.ticks(5).is_empty(), "{axis:?}");
        }
    }
}
