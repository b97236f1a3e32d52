//! The highest rate, or the fewest servers, shards or buckets, that pass.

mod answer;
mod bisect;
mod ramp;
mod search;
mod wording;

use rayon::prelude::*;

use super::runner::{Batch, nth_seed};
use super::span::Span;
use super::{Outcome, Prepared, Runner, Setup, StudyError, Tally};
use crate::diagnosis::{Finding, Verdict};
use crate::scenario::{Diagnostic, dotted};

pub use answer::{Bracket, Goal, Limit, Probe};
pub use search::Search;

impl Runner {
    /// Tries a coarse grid of values, and then bisects beyond the hardest that passes on every seed.
    pub fn limit(&self, setup: &Setup, search: &Search) -> Result<Limit, StudyError> {
        let span = search.span.fitted_to(setup, &search.path);
        let mut prober = Prober { batch: self.batch(), setup, search, span };
        let first = prober.batch.prepare(&prober.setup(span.low), 0)?;
        let clipped = ramp::clip_to_reach(&mut prober.span, &search.path, &first).map_err(|p| setup.locate(p))?;
        prober.batch.prepare(&prober.setup(prober.span.high), 0)?;

        let mut tried = Vec::new();
        let edge = bisect::find_edge(prober.span, search.goal, search.tolerance, |values| {
            prober.batch.plan(values.len());
            let new: Vec<_> = values.par_iter().with_max_len(1).map(|&value| prober.probe(value)).collect();
            let new = new.into_iter().collect::<Result<Vec<_>, _>>()?;
            let passes = new.iter().map(|tried| tried.outcomes.iter().all(Outcome::passed)).collect();
            tried.extend(new);
            Ok::<_, Diagnostic>(passes)
        })?;
        tried.sort_by(|a, b| a.value.total_cmp(&b.value));

        let level = |value| span.level(value);
        let past = tried.iter().find(|tried| Some(tried.value) == edge.fails);
        let mut limit = Limit {
            name: first.scenario.name,
            path: dotted(&search.path),
            goal: search.goal,
            value: edge.passes.and_then(|value| value.to_string().parse().ok()),
            bracket: Bracket { passes: edge.passes.map(level), fails: edge.fails.map(level) },
            conclusion: String::new(),
            notes: clipped.into_iter().collect(),
            monotone: true,
            findings: past.map_or(Ok(Vec::new()), |past| prober.explain(past, edge.passes.is_some()))?,
            seeds: (0..search.replications.max(1)).map(|at| nth_seed(first.scenario.seed, at)).collect(),
            log: span.log,
            probes: tried.iter().map(|tried| tried.to_probe(&span)).collect(),
        };
        limit.conclusion = wording::conclusion(&limit);
        if let Some(note) = easier_failure(&limit).map(|failure| wording::not_monotone(&limit, failure)) {
            limit.monotone = false;
            limit.notes.push(note);
        }
        limit.notes.extend(wording::no_effect(&limit));
        limit.notes.extend(ramp::cold_step_note(&search.path, setup.resolve().ok().as_ref(), &limit.findings));
        Ok(limit)
    }
}

/// The failure that is nearest the answer on its easy side.
fn easier_failure(limit: &Limit) -> Option<&Probe> {
    let mut probes: Vec<_> = limit.probes.iter().collect();
    if limit.goal == Goal::Max {
        probes.reverse();
    }
    let mut from_answer = probes.into_iter().skip_while(|probe| probe.tally.verdict() != Verdict::Pass);
    from_answer.find(|probe| probe.tally.verdict() == Verdict::Fail)
}

struct Prober<'a> {
    batch: Batch<'a>,
    setup: &'a Setup<'a>,
    search: &'a Search,
    span: Span,
}

/// The runs at one value, by replication.
struct Tried {
    value: f64,
    outcomes: Vec<Outcome>,
    stopped_early: bool,
}

impl Prober<'_> {
    fn setup(&self, value: f64) -> Setup<'_> {
        self.setup.clone().set(self.span.level(value).at(&self.search.path))
    }

    /// One failure decides, so the other seeds wait for the first to pass.
    fn probe(&self, value: f64) -> Result<Tried, Diagnostic> {
        let setup = self.setup(value);
        let run = |replication| self.batch.run(&setup, replication, Prepared::run_until_failed);
        let mut runs = vec![run(0)?];
        if runs[0].outcome.passed() {
            let others = 1..self.search.replications;
            self.batch.plan(others.len());
            runs.extend(others.into_par_iter().map(run).collect::<Result<Vec<_>, _>>()?);
        }
        let stopped_early = runs.iter().any(|run| run.stopped_early);
        Ok(Tried { value, outcomes: runs.into_iter().map(|run| run.outcome).collect(), stopped_early })
    }

    /// Repeats a failure to its end, as the first minute alone cannot tell a moving tail from a cold range.
    ///
    /// Where even the easiest value outgrows the simulator, that is the error, for "nothing passes" would be a verdict.
    fn explain(&self, past: &Tried, something_passes: bool) -> Result<Vec<Finding>, StudyError> {
        let failure = past.outcomes.iter().position(|outcome| outcome.verdict == Some(Verdict::Fail));
        let Some(replication) = failure.or((!something_passes).then_some(0)) else { return Ok(Vec::new()) };
        let prepare = || self.batch.prepare(&self.setup(past.value), replication);
        self.batch.plan(1);
        let run = match prepare()?.run() {
            Err(_) if failure.is_some() => prepare()?.run_until_failed()?,
            run => run?,
        };
        self.batch.count_done();
        Ok(run.summary.findings)
    }
}

impl Tried {
    fn to_probe(&self, span: &Span) -> Probe {
        Probe { level: span.level(self.value), stopped_early: self.stopped_early, tally: Tally::of(&self.outcomes) }
    }
}
