//! How charts and tables name a study's parameters and lay out their values.

use indexmap::{IndexMap, IndexSet};

use super::panel::{Axis, Unit};
use crate::study::{Level, Point, Sweep};
use crate::units::{Bytes, Time};

/// The points of `sweep` by their values of the parameters whose numbers are `wanted`, such as `window = 2m, rate = 500`.
pub fn groups(sweep: &Sweep, wanted: impl Fn(usize) -> bool) -> IndexMap<String, Vec<&Point>> {
    let mut groups: IndexMap<String, Vec<&Point>> = IndexMap::new();
    for point in &sweep.points {
        let pairs = sweep.parameters.iter().zip(&point.levels).enumerate().filter(|(nth, _)| wanted(*nth));
        let pairs = pairs.map(|(_, (parameter, level))| format!("{} = {}", short_path(&parameter.path), level.text));
        groups.entry(pairs.collect::<Vec<_>>().join(", ")).or_default().push(point);
    }
    groups
}

/// `path` without the part that only says which section of the file it is in.
pub fn short_path(path: &str) -> &str {
    ["cluster.", "stream.", "table."].into_iter().find_map(|section| path.strip_prefix(section)).unwrap_or(path)
}

/// An axis for a parameter's values: by their size if all have one, and otherwise by name.
pub fn axis<'a>(levels: impl Iterator<Item = &'a Level> + Clone, is_log: bool) -> Axis {
    let Some(sizes) = levels.clone().map(|level| level.number).collect::<Option<Vec<_>>>() else {
        return Axis::named(Vec::from_iter(levels.map(|level| level.text.clone()).collect::<IndexSet<_>>()));
    };
    let unit = match levels.map(|level| level.text.as_str()).find(|text| text.parse::<f64>().is_err()) {
        Some(text) if text.ends_with('%') => Unit::Share,
        Some(text) if text.parse::<Time>().is_ok() => Unit::Clock,
        Some(text) if text.parse::<Bytes>().is_ok() => Unit::Bytes,
        _ if sizes.iter().all(|size| size.fract() == 0.0) => Unit::Count,
        _ => Unit::Number,
    };
    if is_log && sizes.iter().all(|size| *size > 0.0) {
        Axis::log_around(sizes, unit)
    } else {
        Axis::around(sizes, unit)
    }
}

/// Where `level` lies on an [`axis`] that was made for it.
pub fn position(axis: &Axis, level: &Level) -> f64 {
    axis.value_of(&level.text).or(level.number).unwrap_or_default()
}
