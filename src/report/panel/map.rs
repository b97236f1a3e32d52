//! A grid of coloured cells, one for each pair of two parameters' values.

use plotters::style::RGBColor;

use super::{Axis, Key, Panel, Slot, Symbol};
use crate::report::draw::{Align, Area, Drawing, Pen};

const TALLEST: f64 = 420.0;

#[derive(Debug, Clone)]
pub struct MapCell {
    pub column: usize,
    /// Counted from the bottom.
    pub row: usize,
    /// What the colour means.
    pub name: &'static str,
    pub colour: RGBColor,
    /// Written in the cell if there is room.
    pub text: String,
    pub text_colour: RGBColor,
}

#[derive(Debug, Clone)]
pub struct Map {
    pub x_name: String,
    pub y_name: String,
    pub columns: Vec<String>,
    pub rows: Vec<String>,
    pub cells: Vec<MapCell>,
}

impl Panel for Map {
    fn draw(&self, drawing: &mut Drawing, slot: Slot) -> f64 {
        drawing.text((slot.left, slot.top + 7.0), &Pen::LABEL.fit(&self.y_name, slot.width), Pen::LABEL);
        let longest = self.rows.iter().map(|row| Pen::TICK.width(row)).fold(0.0, f64::max);
        let labels_width = longest.min(slot.width * 0.3).ceil();
        let area = slot.lowered(20.0).inset(labels_width + 8.0, 4.0, (self.rows.len() as f64 * 36.0).min(TALLEST));
        let (width, height) = (area.width / self.columns.len() as f64, area.height / self.rows.len() as f64);
        let top = |row: usize| area.bottom() - (row + 1) as f64 * height;

        let gap = (width.min(height) / 12.0).min(2.0);
        let has_room = height >= 15.0 && self.cells.iter().all(|cell| Pen::TICK.width(&cell.text) + 4.0 < width);
        for cell in &self.cells {
            let place =
                Area::new(area.left + cell.column as f64 * width + gap / 2.0, top(cell.row), width - gap, height - gap);
            drawing.rect(place, cell.colour);
            if has_room {
                let pen = Pen::TICK.coloured(cell.text_colour).aligned(Align::Centre);
                drawing.text((place.across(0.5), place.down(0.5)), &cell.text, pen);
            }
        }
        for (row, name) in self.rows.iter().enumerate().step_by((15.0 / height).ceil().max(1.0) as usize) {
            let pen = Pen::TICK.aligned(Align::Right);
            drawing.text((area.left - 7.0, top(row) + height / 2.0), &pen.fit(name, labels_width), pen);
        }
        Axis::named(self.columns.clone()).draw_named_below(drawing, area, &self.x_name)
    }

    fn keys(&self) -> Vec<Key> {
        self.cells.iter().map(|cell| Key::new(cell.name, cell.colour, Symbol::Block)).collect()
    }
}
