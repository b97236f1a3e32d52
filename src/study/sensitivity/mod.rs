//! Whether a verdict survives the constants that nobody publishes.

mod answer;
mod wording;

use rayon::prelude::*;
use toml::Value;

use super::runner::{Batch, nth_seed};
use super::{Level, Outcome, Prepared, Runner, Setup, StreamOutcome, StudyError, Tally};
use crate::scenario::{Constant, Origin, Problem, split_path};

pub use answer::{End, Sensitivity, Swing};

impl Runner {
    /// Sets each fitted or assumed constant of the preset, alone, to each end of its range. A change of verdict
    /// counts if it holds on most of `replications` seeds. Constants that the scenario sets itself are left as they are.
    pub fn sensitivity(&self, setup: &Setup, replications: usize) -> Result<Sensitivity, StudyError> {
        let batch = self.batch();
        let scenario = batch.prepare(setup, 0)?.scenario;
        let mut constants = scenario.constants();
        constants.retain(|constant| constant.origin != Origin::Published && constant.path.starts_with("cluster."));
        let ranged: Vec<_> = constants.iter().filter(|constant| !constant.overridden).filter_map(with_range).collect();

        let replications = replications.max(1);
        batch.plan(replications + 2 * ranged.len());
        let baseline = Baseline::run(batch, setup, replications)?;
        let swing = |&(constant, [low, high]): &(&Constant, &[Value; 2])| {
            let (low, high) = rayon::join(|| baseline.end(constant, low), || baseline.end(constant, high));
            let value = Level::of(&constant.value).text;
            Swing { path: constant.path.clone(), origin: constant.origin.to_string(), value, low, high }
        };
        let mut swings: Vec<_> = ranged.par_iter().with_max_len(1).map(swing).collect();
        let p99_ms = baseline.shown.p99_ms;
        swings.sort_by(|a, b| b.flips().cmp(&a.flips()).then(width(b, p99_ms).total_cmp(&width(a, p99_ms))));

        let verdict = baseline.outcomes[0].verdict.expect("the baseline has no errors");
        Ok(Sensitivity {
            name: scenario.name,
            verdict,
            flips: swings.iter().filter(|swing| swing.flips()).map(|swing| swing.path.clone()).collect(),
            conclusion: wording::conclusion(verdict, &swings),
            notes: wording::notes(&baseline.outcomes, &constants, &swings),
            stream: baseline.shown.name,
            p99_ms,
            p99_limit_ms: baseline.shown.p99_limit_ms,
            seeds: (0..replications).map(|at| nth_seed(scenario.seed, at)).collect(),
            constants: swings,
        })
    }
}

fn with_range(constant: &Constant) -> Option<(&Constant, &[Value; 2])> {
    Some((constant, constant.range.as_ref()?))
}

/// The length of a constant's bar in the tornado chart.
fn width(swing: &Swing, base_ms: f64) -> f64 {
    let [low, high] = [&swing.low, &swing.high].map(|end| end.p99_ms.unwrap_or(base_ms));
    low.max(high).max(base_ms) - low.min(high).min(base_ms)
}

/// The scenario with its constants as they are.
struct Baseline<'a> {
    batch: Batch<'a>,
    setup: &'a Setup<'a>,
    /// Its run on each seed.
    outcomes: Vec<Outcome>,
    /// The stream that is nearest its objective, or furthest past it.
    shown: StreamOutcome,
}

impl<'a> Baseline<'a> {
    fn run(batch: Batch<'a>, setup: &'a Setup, replications: usize) -> Result<Self, StudyError> {
        let run = |replication| {
            let run = batch.prepare(setup, replication)?.run()?;
            batch.count_done();
            Ok(Outcome::of(&run.summary))
        };
        let outcomes = (0..replications).into_par_iter().map(run).collect::<Result<Vec<_>, StudyError>>()?;
        let strain = |stream: &StreamOutcome| stream.p99_ms / stream.p99_limit_ms.unwrap_or(f64::MAX);
        let shown =
            outcomes[0].streams.iter().max_by(|a, b| a.verdict.cmp(&b.verdict).then(strain(a).total_cmp(&strain(b))));
        let shown = shown.ok_or_else(|| Problem::here("the scenario has no stream to judge"))?.clone();
        Ok(Self { batch, setup, outcomes, shown })
    }

    fn end(&self, constant: &Constant, value: &Value) -> End {
        let level = Level::of(value);
        let setup = self.setup.clone().set(level.at(&split_path(&constant.path).expect("presets have valid paths")));
        let run = |replication: usize| match self.batch.run(&setup, replication, Prepared::run) {
            Ok(run) => run.outcome,
            // The end of a range can clash with a value that the scenario sets.
            Err(error) => Outcome::of_error(self.outcomes[replication].seed, error.problem.to_string()),
        };
        let differs = |(own, base): &(&Outcome, &Outcome)| own.verdict.is_some() && own.verdict != base.verdict;

        let mut outcomes = vec![run(0)];
        if differs(&(&outcomes[0], &self.outcomes[0])) {
            self.batch.plan(self.outcomes.len() - 1);
            outcomes.par_extend((1..self.outcomes.len()).into_par_iter().map(run));
        }
        End {
            level,
            flips: 2 * outcomes.iter().zip(&self.outcomes).filter(differs).count() > self.outcomes.len(),
            p99_ms: outcomes[0].stream(&self.shown.name).map(|stream| stream.p99_ms),
            tally: Tally::of(&outcomes),
        }
    }
}
