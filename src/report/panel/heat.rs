//! Load by time and key: time runs across and keys run down.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use plotters::style::{Color, RGBColor};

use super::{Annotations, Axis, HeatScale, Key, Panel, Probe, Slot, Symbol};
use crate::report::draw::{Align, Area, Drawing, Pen, Raster, ink};
use crate::safe_text::printable;
use crate::units::number;

/// Boundaries that are closer than this share of the height would hide the load, so only the first is drawn.
const CLOSEST_BOUNDARIES: f64 = 1.0 / 64.0;
const ICE: RGBColor = RGBColor(0xc8, 0xf0, 0xff);
const FRAME: f64 = 5.0;
/// In a page a load is one byte: the code of a whole server, less 32 for each factor of ten below that.
const WHOLE_SERVER_CODE: f64 = 192.0;
const CODES_PER_DECADE: f64 = 32.0;

/// The cells of a heatmap. Lists of cells go column by column.
#[derive(Debug, Clone)]
pub struct HeatGrid {
    /// The first key of each row.
    pub keys: Vec<String>,
    /// The start of each column in seconds, and then the end of the last.
    pub times: Vec<f64>,
    pub loads: Vec<f64>,
    pub servers: Vec<u32>,
    /// For each column, where tablets begin as a share of the height, from the top down.
    pub boundaries: Vec<Vec<f64>>,
}

impl HeatGrid {
    pub fn hottest(&self) -> f64 {
        self.loads.iter().copied().fold(0.0, f64::max)
    }

    fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        self.loads.iter().copied().skip(row).step_by(self.keys.len())
    }

    /// Each boundary that is drawn, with the columns that it lasts for.
    fn boundary_lines(&self) -> Vec<(f64, std::ops::Range<usize>)> {
        let slot = |share: f64| (share / CLOSEST_BOUNDARIES) as usize;
        let mut lines: Vec<(f64, std::ops::Range<usize>)> = Vec::new();
        let mut latest = vec![usize::MAX; slot(1.0) + 1];
        for (column, boundaries) in self.boundaries.iter().enumerate() {
            for &share in boundaries.iter().filter(|share| **share > 0.0 && **share < 1.0) {
                match lines.get_mut(latest[slot(share)]) {
                    Some((_, columns)) if columns.end >= column => columns.end = column + 1,
                    _ => {
                        latest[slot(share)] = lines.len();
                        lines.push((share, column..column + 1));
                    }
                }
            }
        }
        lines
    }
}

#[derive(Debug, Clone)]
pub struct Heat {
    pub grid: HeatGrid,
    pub scale: HeatScale,
    pub x: Axis,
    pub height: f64,
    pub annotations: Annotations,
}

impl Heat {
    fn column_edge(&self, area: Area, column: usize) -> f64 {
        area.across(self.x.share(self.grid.times[column]))
    }

    fn draw_cells(&self, drawing: &mut Drawing, area: Area) {
        let columns = self.grid.boundaries.len();
        let loads = (0..self.grid.keys.len()).flat_map(|row| self.grid.row(row));
        let raster = Raster { columns, pixels: loads.map(|load| self.scale.colour(load)).collect() };
        drawing.raster(Area { width: (self.column_edge(area, columns) - area.left).max(1.0), ..area }, raster);

        let lines = self.grid.boundary_lines();
        // Lines must stand out against bright cells, and not be mistaken for load among dark ones.
        let lit = self.grid.loads.iter().filter(|load| self.scale.is_bright(**load)).count();
        let colour = match lines.len() {
            _ if lit > self.grid.loads.len() / 3 => ICE.mix(0.9),
            ..=16 => ink::SKY.mix(0.9),
            _ => ink::SKY.mix(0.5),
        };
        for (share, columns) in lines {
            let y = area.down(share);
            drawing.line([columns.start, columns.end].map(|column| (self.column_edge(area, column), y)), colour, 0.5);
        }
    }

    /// Hotspots are often the first or last row, whose pale colour would be lost against the page.
    fn draw_frame(&self, drawing: &mut Drawing, area: Area) {
        let [red, green, blue] = self.scale.colour(0.0);
        let width = self.column_edge(area, self.grid.boundaries.len()) - area.left;
        for top in [area.top - FRAME, area.bottom()] {
            drawing.rect(Area { top, width, height: FRAME, ..area }, RGBColor(red, green, blue));
        }
    }

    /// The rows whose keys are shown, evenly spaced from the first to the last.
    fn labelled_rows(&self) -> Vec<usize> {
        let last = self.grid.keys.len() - 1;
        let gaps = ((self.height / 34.0) as usize).min(last).max(1);
        (0..=gaps).map(|nth| nth * last / gaps).collect()
    }

    fn key(&self, row: usize) -> &str {
        Some(self.grid.keys[row].as_str()).filter(|key| !key.is_empty()).unwrap_or("(start)")
    }

    fn draw_keys(&self, drawing: &mut Drawing, area: Area, width: f64) {
        let rows = self.labelled_rows();
        let keys: Vec<_> = rows.iter().map(|&row| printable(self.key(row))).collect();
        for (row, label) in rows.into_iter().zip(shortened(&keys, (width / Pen::KEY.width("0")) as usize)) {
            let y = area.down(row as f64 / self.grid.keys.len() as f64);
            drawing.line([(area.left - 4.0, y), (area.left, y)], ink::FAINT, 1.0);
            drawing.text((area.left - 7.0, y), &label, Pen::KEY.aligned(Align::Right));
        }
    }

    /// Each row's load over the whole run, which shows a hot row that is too thin to catch the eye.
    fn draw_profile(&self, drawing: &mut Drawing, area: Area) {
        let totals: Vec<f64> = (0..self.grid.keys.len()).map(|row| self.grid.row(row).sum()).collect();
        let sum: f64 = totals.iter().sum();
        // As with the colours, an even load must not look like a peak.
        let full = totals.iter().copied().fold(4.0 * sum / totals.len() as f64, f64::max).max(f64::MIN_POSITIVE);
        let edge = |row: usize| area.down(row as f64 / totals.len() as f64);
        let steps = totals
            .iter()
            .enumerate()
            .flat_map(|(row, total)| [row, row + 1].map(|row| (area.across(total / full), edge(row))));
        let outline: Vec<_> =
            [(area.left, area.top)].into_iter().chain(steps).chain([(area.left, area.bottom())]).collect();
        drawing.rect(area, ink::GRID.mix(0.5));
        drawing.polygon(outline, ink::VERMILION);
        drawing.text((area.across(0.5), area.bottom() + FRAME + 13.0), "total", Pen::TICK.aligned(Align::Centre));
    }

    fn packed_cells(&self) -> String {
        let code = |load: &f64| {
            let code = (WHOLE_SERVER_CODE + CODES_PER_DECADE * load.log10()).round();
            if *load > 0.0 { code.max(1.0) as u8 } else { 0 }
        };
        let servers = (0..4).flat_map(|byte| self.grid.servers.iter().map(move |server| server.to_le_bytes()[byte]));
        let planes: Vec<u8> = self.grid.loads.iter().map(code).chain(servers).collect();
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::new(3));
        let deflated = encoder.write_all(&planes).and_then(|()| encoder.finish());
        BASE64_STANDARD.encode(deflated.expect("writing to memory cannot fail"))
    }
}

/// Sorted `keys` in at most `room` characters each. They keep their beginnings, which decide their order,
/// except for a long one that they all share.
fn shortened(keys: &[impl AsRef<str>], room: usize) -> Vec<String> {
    let keys: Vec<Vec<char>> = keys.iter().map(|key| key.as_ref().chars().collect()).collect();
    let longest = keys.iter().map(Vec::len).max().unwrap_or(0);
    // The first may only stand for the start of the keyspace.
    let alike = |pair: &[Vec<char>]| pair[0].iter().zip(&pair[1]).take_while(|(a, b)| a == b).count();
    let shared = keys.windows(2).skip(1).map(alike).min().unwrap_or(0);
    let skipped = if longest > room && shared > room / 2 { shared.min(longest + 1 - room) } else { 0 };
    let label = |key: &Vec<char>| {
        let is_cut = skipped > 0 && keys.last().is_some_and(|last| key.starts_with(&last[..skipped]));
        let mut kept = if is_cut { [&['…'], &key[skipped..]].concat() } else { key.clone() };
        if kept.len() > room {
            kept.splice(room.saturating_sub(1).., ['…']);
        }
        String::from_iter(kept)
    };
    keys.iter().map(label).collect()
}

impl Panel for Heat {
    fn draw(&self, drawing: &mut Drawing, slot: Slot) -> f64 {
        let longest = self.labelled_rows().into_iter().map(|row| Pen::KEY.width(self.key(row))).fold(0.0, f64::max);
        let keys_width = longest.min((slot.width * 0.3).min(170.0)).floor() + 1.0;
        let profile_width = if slot.width > 500.0 { 40.0 } else { 0.0 };
        let area =
            slot.lowered(self.annotations.height() + FRAME).inset(keys_width + 8.0, profile_width + 16.0, self.height);
        self.draw_cells(drawing, area);
        self.draw_frame(drawing, area);
        self.draw_keys(drawing, area, keys_width);
        if profile_width > 0.0 {
            self.draw_profile(drawing, Area { left: area.right() + 16.0, width: profile_width, ..area });
        }
        drawing.probe(area, slot.number);
        let framed = Area { top: area.top - FRAME, height: area.height + 2.0 * FRAME, ..area };
        self.annotations.draw_above(drawing, framed, &self.x);
        self.x.draw_below(drawing, framed)
    }

    fn keys(&self) -> Vec<Key> {
        let has_boundaries = self.grid.boundaries.iter().flatten().any(|share| *share > 0.0);
        let boundary = has_boundaries.then(|| Key::new("tablet boundary", ink::SKY, Symbol::Line));
        boundary.into_iter().chain(self.annotations.keys()).collect()
    }

    fn probe(&self) -> Option<Probe> {
        let load = |code: u8| match code {
            0 => "none".to_owned(),
            _ => {
                let load = 10f64.powf((f64::from(code) - WHOLE_SERVER_CODE) / CODES_PER_DECADE);
                format!("about {} of a server", number::percent(number::rounded(load, 2)))
            }
        };
        Some(Probe::Heat {
            keys: (0..self.grid.keys.len()).map(|row| printable(self.key(row)).into_owned()).collect(),
            times: self.grid.times.iter().map(|&time| self.x.label(time)).collect(),
            filled: self.x.share(self.grid.times[self.grid.boundaries.len()]),
            loads: (0..=u8::MAX).map(load).collect(),
            cells: self.packed_cells(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_keep_the_part_in_which_keys_differ() {
        assert_eq!(shortened(&["a-long-tail", "b-long-tail", "c-long-tail"], 6), ["a-lon…", "b-lon…", "c-lon…"]);
        assert_eq!(shortened(&["(start)", "customer/0100", "customer/0900"], 8), ["(start)", "…er/0100", "…er/0900"]);
    }
}
