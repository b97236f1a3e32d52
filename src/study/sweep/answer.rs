//! What `sweep` found.

use serde::Serialize;

use super::Design;
use crate::study::{Level, Tally};

/// A finished sweep. Its runs are in `runs.csv`, the means in `summary.csv` and paired differences in `differences.csv`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Sweep {
    /// A title.
    pub name: String,
    /// The [version of the model](super::MODEL_VERSION) that made its runs.
    pub model_version: u32,
    /// What was varied.
    pub parameters: Vec<Parameter>,
    /// Whether the points are a Latin hypercube and not a full grid.
    pub sampled: bool,
    /// The runs at each point.
    pub replications: usize,
    /// All runs.
    pub runs: usize,
    /// Those that passed.
    pub passed: usize,
    /// Those that failed.
    pub failed: usize,
    /// Those that ended in an error.
    pub errors: usize,
    /// The first [`Self::MOST_POINTS`] points. In a grid the last parameter changes fastest.
    pub points: Vec<Point>,
    /// The points after those, which only the CSV files hold.
    pub points_omitted: usize,
}

impl Sweep {
    /// More points than a chart can show apart. It keeps memory from growing with the grid.
    pub const MOST_POINTS: usize = 2500;

    pub(super) fn empty(name: &str, model_version: u32, parameters: Vec<Parameter>, design: &Design) -> Self {
        Self {
            name: name.to_owned(),
            model_version,
            parameters,
            sampled: design.samples.is_some(),
            replications: design.replications,
            runs: 0,
            passed: 0,
            failed: 0,
            errors: 0,
            points: Vec::new(),
            points_omitted: 0,
        }
    }

    pub(super) fn add(&mut self, point: Point) {
        self.runs += point.tally.runs;
        self.passed += point.tally.passed;
        self.failed += point.tally.failed;
        self.errors += point.tally.errors;
        if self.points.len() < Self::MOST_POINTS { self.points.push(point) } else { self.points_omitted += 1 }
    }
}

/// Something that a sweep varied.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Parameter {
    /// Its path, or `variant`.
    pub path: String,
    /// Whether its values go by ratios, so that a chart wants a log axis.
    pub log: bool,
}

/// One configuration of a sweep.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Point {
    /// The value of each of [`Sweep::parameters`].
    pub levels: Vec<Level>,
    /// Its replications.
    #[serde(flatten)]
    pub tally: Tally,
}
