//! The points of a sweep, each worked out from its number when it is wanted.

use std::collections::HashSet;

use super::axis::Axis;
use super::{Design, Parameter};
use crate::scenario::{Problem, dotted};
use crate::study::{Level, Setup};

/// Most of a day's work for a thousand cores, at a minute a run.
pub const MOST_RUNS: usize = 1_000_000;
/// One point's outcomes are in memory together.
const MOST_REPLICATIONS: usize = 100_000;

/// The points of a sweep. The variant changes slowest, and the last parameter fastest.
pub struct Grid<'a> {
    base: &'a Setup<'a>,
    variants: Option<Axis>,
    axes: Vec<Axis>,
    samples: Option<usize>,
    pub replications: usize,
}

impl<'a> Grid<'a> {
    pub fn new(base: &'a Setup, design: &Design) -> Result<Self, Problem> {
        check_paths(design)?;
        if design.samples == Some(0) || design.replications == 0 {
            return Err(Problem::here("a sweep needs at least one sample and one replication"));
        }
        let variants = design.vary.iter().find(|vary| vary.is_variant()).map(|vary| Axis::new(vary, base));
        let mut grid =
            Self { base, variants, axes: Vec::new(), samples: design.samples, replications: design.replications };

        // The scenario may be incomplete until every parameter has a value.
        let parameters = design.vary.iter().filter(|vary| !vary.is_variant());
        let first = parameters.clone().fold(grid.setup(0), |setup, vary| setup.set(vary.first().at(&vary.path)));
        grid.axes = parameters.map(|vary| Axis::new(vary, &first)).collect();

        let mut sizes = vec![grid.variant_count() as f64];
        match design.samples {
            Some(samples) => sizes.push(samples as f64),
            None => grid.axes.iter().try_for_each(|axis| axis.grid_size().map(|size| sizes.push(size)))?,
        }
        check_size(&sizes, design.replications)?;
        for (number, axis) in grid.axes.iter_mut().enumerate() {
            match design.samples {
                Some(samples) => axis.stratify(samples, number)?,
                None => axis.divide()?,
            }
        }
        Ok(grid)
    }

    pub fn parameters(&self) -> Vec<Parameter> {
        let axes = self.variants.iter().chain(&self.axes);
        axes.map(|axis| Parameter { path: dotted(&axis.path), log: axis.is_log() }).collect()
    }

    pub fn points(&self) -> usize {
        self.variant_count() * self.points_per_variant()
    }

    /// The runs are numbered point by point.
    pub fn runs(&self) -> usize {
        self.points() * self.replications
    }

    /// The point that `point` is compared with: the same under the first variant, or else the first of all.
    pub fn baseline(&self, point: usize) -> usize {
        if self.variant_count() > 1 { point % self.points_per_variant() } else { 0 }
    }

    /// The value of each of the [`parameters`](Self::parameters).
    pub fn levels(&self, point: usize) -> Vec<Level> {
        let mut stride = self.points_per_variant();
        let (variant, within) = (point / stride, point % stride);
        let levels = self.axes.iter().map(|axis| {
            if self.samples.is_some() {
                return axis.level(within);
            }
            stride /= axis.len();
            axis.level(within / stride % axis.len())
        });
        self.variants.iter().map(|variants| variants.level(variant)).chain(levels).collect()
    }

    pub fn setup(&self, point: usize) -> Setup<'a> {
        let mut levels = self.levels(point).into_iter();
        let mut setup = self.base.clone();
        if let Some(variant) = self.variants.as_ref().and_then(|_| levels.next()) {
            setup = setup.labelled(variant.text.trim_matches('"'));
        }
        self.axes.iter().zip(levels).fold(setup, |setup, (axis, level)| setup.set(level.at(&axis.path)))
    }

    fn variant_count(&self) -> usize {
        self.variants.as_ref().map_or(1, Axis::len)
    }

    fn points_per_variant(&self) -> usize {
        self.samples.unwrap_or_else(|| self.axes.iter().map(Axis::len).product())
    }
}

fn check_paths(design: &Design) -> Result<(), Problem> {
    let mut seen = HashSet::new();
    for path in design.vary.iter().map(|vary| &vary.path) {
        if !seen.insert(path) {
            return Err(Problem::here(format!("`{}` is varied twice", dotted(path))));
        }
        if path == &["seed"] {
            return Err(Problem::here("the seed cannot be varied").help("replications take successive seeds"));
        }
    }
    Ok(())
}

/// Sizes are floats, so that no product overflows.
fn check_size(sizes: &[f64], replications: usize) -> Result<(), Problem> {
    let points: f64 = sizes.iter().product();
    let runs = points * replications as f64;
    if runs > MOST_RUNS as f64 {
        let message =
            format!("{points} points x {replications} replications are {runs} runs, and the limit is {MOST_RUNS}");
        return Err(Problem::here(message).help("take fewer values, or a Latin hypercube with --samples"));
    }
    if replications > MOST_REPLICATIONS {
        return Err(Problem::here(format!("{replications} replications are over the limit of {MOST_REPLICATIONS}")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenario::ScenarioFile;

    fn points(vary: &[&str], samples: Option<usize>) -> Vec<Vec<Level>> {
        let file = ScenarioFile::builtin("scattered-ids").unwrap();
        let vary = vary.iter().map(|vary| vary.parse().unwrap()).collect();
        let setup = Setup::new(&file);
        let grid = Grid::new(&setup, &Design { vary, samples, ..Design::default() }).unwrap();
        (0..grid.points()).map(|point| grid.levels(point)).collect()
    }

    fn texts(vary: &[&str]) -> String {
        let text = |levels: Vec<Level>| levels.into_iter().map(|level| level.text).collect::<Vec<_>>().join("/");
        points(vary, None).into_iter().map(text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ranges_keep_their_unit_and_their_ends() {
        assert_eq!(texts(&["stream.launch.rate=0..1:4"]), "0 0.333 0.667 1");
        assert_eq!(texts(&["stream.launch.rate=10..10000:4:log"]), "10 100 1000 10000");
        assert_eq!(texts(&["cluster.split.window=30s..4m:4:log"]), "30s 1m 2m 4m");
        assert_eq!(texts(&["cluster.split.threshold=10%..70%:4"]), "10% 30% 50% 70%");
        assert_eq!(texts(&["table.Order.row_size=1KiB..16MiB:3:log"]), "1KiB 128KiB 16MiB");
    }

    #[test]
    fn ranges_of_counts_are_whole_and_distinct() {
        assert_eq!(texts(&["cluster.cores=1..4"]), "1 2 3 4");
        assert_eq!(texts(&["cluster.servers=1..4:20:log"]), "1 2 3 4");
        assert_eq!(texts(&["stream.launch.rate=1..2:3"]), "1 1.5 2");
    }

    #[test]
    fn the_variant_changes_slowest_and_the_last_parameter_fastest() {
        assert_eq!(texts(&["a=1,2", "b=x,y", "variant=base"]), "base/1/x base/1/y base/2/x base/2/y");
    }

    #[test]
    fn a_latin_hypercube_takes_each_stratum_of_each_parameter_once() {
        let points = points(&["stream.launch.rate=0..2000", "duration=0s..20s", "cluster.cores=1..4"], Some(20));
        let column = |at: usize, width: f64| -> Vec<_> {
            points.iter().map(|levels| (levels[at].number.unwrap() / width) as usize).collect()
        };
        let (mut rates, mut durations, cores) = (column(0, 100.0), column(1, 1.0), column(2, 1.0));
        assert_ne!(rates, durations);
        rates.sort();
        durations.sort();
        assert!(rates.into_iter().eq(0..20) && durations.into_iter().eq(0..20));
        assert!((1..=4).all(|count| cores.iter().filter(|&&cores| cores == count).count() == 5));
    }
}
