//! Whether a stream met its objective, from exact counts.
//!
//! The whole run must meet each target. A single window fails it too if a stream that was exactly
//! on target would hardly ever have had one so bad: a one-sided binomial test, with Bonferroni's
//! correction for the number of windows.

use std::fmt;

use serde::Serialize;
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::recording::{Counts, Objective, Period, Recording, StreamRecord};
use crate::units::Time;

/// The chance that some window fails a stream that is exactly on target. It is strict because slow
/// requests come in bunches, which makes the test readier to fail than it is on paper.
const FALSE_ALARM: f64 = 0.001;
/// A verdict is thin if a stream exactly on target would earn it this often.
const THIN: f64 = 0.05;
/// The share of commits that may lag for longer than `index_lag`.
const LAGGING_ALLOWED: f64 = 0.01;

/// Whether an objective was met.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// There was nothing to judge.
    Unjudged,
    /// It was met.
    Pass,
    /// It was missed.
    Fail,
}

impl Verdict {
    /// The verdict on a whole, from those on its parts.
    pub fn of_all(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().max().unwrap_or(Self::Unjudged)
    }

    /// Whether this verdict on a whole is thin, given each part's verdict and whether that is.
    /// One firm miss makes a firm failure, while a firm pass needs every part to be firm.
    pub(super) fn is_thin(self, parts: impl Iterator<Item = (Self, bool)>) -> bool {
        let mut deciding = parts.filter(|&(verdict, _)| verdict == self).map(|(_, thin)| thin);
        if self == Self::Fail { deciding.all(|thin| thin) } else { deciding.any(|thin| thin) }
    }

    /// The verdict's name in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unjudged => "unjudged",
            Self::Pass => "pass",
            Self::Fail => "fail",
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How a stream fared against one part of its objective.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Check {
    /// The key in `[slo]`: `p50`, `p95`, `p99`, `p999`, `errors`, `index_lag` or `finish`.
    pub name: &'static str,
    /// Whether it was met.
    pub verdict: Verdict,
    /// The time allowed. `errors` has none.
    pub limit_ms: Option<f64>,
    /// The share that may miss.
    pub allowed: f64,
    /// The share that missed, over the whole run.
    pub missed: f64,
    /// The windows that missed by more than chance.
    pub windows_breached: usize,
    /// Whether chance alone could have given this verdict.
    pub thin_evidence: bool,
}

/// Whether the verdict on a stream will be `fail` whatever happens in the rest of the run, given the
/// windows that have closed so far. `warmup` and `duration` are the run's.
pub fn has_surely_failed(objective: &Objective, windows: &[Period], warmup: Time, duration: Time) -> bool {
    let judge = Judge::new(objective, warmup, duration);
    judge.judged(windows).any(|window| judge.is_breach(window))
}

/// One part of an objective that allows a share of misses.
#[derive(Debug, Clone, Copy)]
struct Target {
    name: &'static str,
    measure: Measure,
    limit: Option<Time>,
    allowed: f64,
}

#[derive(Debug, Clone, Copy)]
enum Measure {
    Latency(usize),
    Errors,
    IndexLag,
}

impl Target {
    fn tally(&self, counts: &Counts) -> Tally {
        let (misses, trials) = match self.measure {
            Measure::Latency(at) => (counts.slow[at], counts.offered),
            Measure::Errors => (counts.failed(), counts.offered),
            Measure::IndexLag => (counts.lagging, counts.async_commits),
        };
        Tally { misses, trials, allowed: self.allowed }
    }
}

#[derive(Debug, Clone, Copy)]
struct Tally {
    misses: u64,
    trials: u64,
    allowed: f64,
}

impl Tally {
    fn share(self) -> f64 {
        self.misses as f64 / self.trials.max(1) as f64
    }

    /// The slack keeps a count that is exactly on target from failing by a rounding error.
    fn is_over(self) -> bool {
        self.misses as f64 > self.trials as f64 * self.allowed * (1.0 + 1e-12)
    }

    /// The chance that a stream exactly on target would land this far from it, on this side.
    fn chance(self) -> f64 {
        let Ok(on_target) = Binomial::new(self.allowed, self.trials) else { return 0.0 };
        if self.is_over() { on_target.sf(self.misses - 1) } else { on_target.cdf(self.misses) }
    }
}

/// Applies one stream's objective to the periods of one run.
#[derive(Debug)]
pub(super) struct Judge {
    targets: Vec<Target>,
    warmup: Time,
    significance: f64,
}

impl Judge {
    pub fn of(stream: &StreamRecord, recording: &Recording) -> Self {
        Self::new(&stream.objective, recording.warmup, recording.duration)
    }

    fn new(objective: &Objective, warmup: Time, duration: Time) -> Self {
        let target = |name, measure, limit, allowed| Target { name, measure, limit, allowed };
        let latency = objective.latency.iter().enumerate().map(|(at, latency)| {
            // Rounded, so that results say 0.01 and not 0.010000000000000009.
            let allowed = ((1.0 - latency.quantile) * 1e9).round() / 1e9;
            target(latency.name, Measure::Latency(at), Some(latency.limit), allowed)
        });
        let errors = objective.errors.map(|share| target("errors", Measure::Errors, None, share.0));
        let lag = objective.index_lag.map(|limit| target("index_lag", Measure::IndexLag, Some(limit), LAGGING_ALLOWED));
        // The count comes from the run's length, so that it is the same during the run as after it.
        let windows = (duration - warmup).ratio(objective.window).ceil().max(1.0);
        Self { targets: latency.chain(errors).chain(lag).collect(), warmup, significance: FALSE_ALARM / windows }
    }

    /// The windows that count: those after the warm-up that had requests.
    pub fn judged<'a>(&self, windows: &'a [Period]) -> impl DoubleEndedIterator<Item = &'a Period> + use<'a> {
        let warmup = self.warmup;
        windows.iter().filter(move |window| window.start >= warmup && window.counts.offered > 0)
    }

    /// Whether `window` missed a target by more than chance.
    pub fn is_breach(&self, window: &Period) -> bool {
        self.targets.iter().any(|target| self.is_beyond_chance(target.tally(&window.counts)))
    }

    /// Whether `period` missed a target at all.
    pub fn is_over(&self, period: &Period) -> bool {
        self.targets.iter().any(|target| target.tally(&period.counts).is_over())
    }

    /// The largest share of `period`'s requests that missed any one target.
    pub fn missed(&self, period: &Period) -> f64 {
        self.targets.iter().map(|target| target.tally(&period.counts).share()).fold(0.0, f64::max)
    }

    /// Each part of the objective, judged.
    pub fn checks(&self, stream: &StreamRecord, recording: &Recording) -> Vec<Check> {
        let shares = self.targets.iter().map(|target| self.check(target, stream, recording.stopped_early));
        shares.chain(finish_check(stream, recording.stopped_early)).collect()
    }

    fn is_beyond_chance(&self, tally: Tally) -> bool {
        tally.is_over() && tally.chance() < self.significance
    }

    fn check(&self, target: &Target, stream: &StreamRecord, stopped_early: bool) -> Check {
        let total = target.tally(&stream.total.counts);
        let windows = self.judged(&stream.windows);
        let windows_breached = windows.filter(|window| self.is_beyond_chance(target.tally(&window.counts))).count();
        let verdict = if total.is_over() || windows_breached > 0 {
            Verdict::Fail
        } else if total.trials == 0 || stopped_early {
            Verdict::Unjudged
        } else {
            Verdict::Pass
        };
        // No number of requests proves a target of "never" or "always", so the flag would say nothing there.
        let provable = verdict != Verdict::Unjudged && target.allowed > 0.0 && target.allowed < 1.0;
        Check {
            name: target.name,
            verdict,
            limit_ms: target.limit.map(Time::as_millis),
            allowed: target.allowed,
            missed: total.share(),
            windows_breached,
            thin_evidence: provable && windows_breached == 0 && total.chance() > THIN,
        }
    }
}

pub(super) fn finish_check(stream: &StreamRecord, stopped_early: bool) -> Option<Check> {
    let limit = stream.objective.finish?;
    let verdict = match stream.finished_at {
        Some(time) if time <= limit => Verdict::Pass,
        None if stopped_early => Verdict::Unjudged,
        _ => Verdict::Fail,
    };
    Some(Check {
        name: "finish",
        verdict,
        limit_ms: Some(limit.as_millis()),
        allowed: 0.0,
        missed: f64::from(verdict == Verdict::Fail),
        windows_breached: 0,
        thin_evidence: false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recording::LatencyTarget;

    const MINUTE: Time = Time::from_secs(60);

    /// A stream judged by its p99, with (requests, slow ones) for each minute.
    fn stream(minutes: &[(u64, u64)]) -> StreamRecord {
        let counts = |offered, slow| Counts { offered, slow: [slow, 0, 0, 0], ..Counts::default() };
        let window = |(at, &(offered, slow))| Period {
            start: MINUTE * at,
            end: MINUTE * (at + 1),
            counts: counts(offered, slow),
            ..Period::default()
        };
        let total = counts(minutes.iter().map(|minute| minute.0).sum(), minutes.iter().map(|minute| minute.1).sum());
        let latency = vec![LatencyTarget { name: "p99", quantile: 0.99, limit: Time::from_millis(500) }];
        StreamRecord {
            name: "web".into(),
            objective: Objective { latency, errors: None, window: MINUTE, index_lag: None, finish: None },
            closed_loop: false,
            total: Period { counts: total, ..Period::default() },
            windows: (0..).zip(minutes).map(window).collect(),
            frames: Vec::new(),
            completions: Vec::new(),
            steps: Vec::new(),
            total_rows: None,
            finished_at: None,
        }
    }

    fn check(minutes: &[(u64, u64)]) -> Check {
        let stream = stream(minutes);
        let judge = Judge::new(&stream.objective, Time::ZERO, MINUTE * minutes.len() as u64);
        judge.check(&judge.targets[0], &stream, false)
    }

    fn calm_but_for(bad: (u64, u64)) -> Vec<(u64, u64)> {
        [vec![(1000, 0); 99], vec![bad]].concat()
    }

    #[test]
    fn the_whole_run_may_be_exactly_on_target_and_no_worse() {
        assert_eq!(check(&[(10_000, 100)]).verdict, Verdict::Pass);
        assert_eq!(check(&[(10_000, 101)]).verdict, Verdict::Fail);
    }

    #[test]
    fn a_window_fails_only_beyond_chance() {
        // For Binomial(1000, 0.01), P(X >= 26) = 1.6e-5 and P(X >= 27) = 5.6e-6, either side of 0.001 / 100.
        assert_eq!(check(&calm_but_for((1000, 26))).verdict, Verdict::Pass);
        assert_eq!(check(&calm_but_for((1000, 27))).verdict, Verdict::Fail);
        assert_eq!(check(&calm_but_for((1, 1))).verdict, Verdict::Pass);
    }

    #[test]
    fn no_requests_is_not_a_pass() {
        assert_eq!(check(&[(0, 0)]).verdict, Verdict::Unjudged);
    }

    #[test]
    fn a_pass_is_thin_until_the_rule_of_three_is_met() {
        assert!(check(&[(290, 0)]).thin_evidence);
        assert!(!check(&[(310, 0)]).thin_evidence);
        assert!(check(&[(50, 1)]).thin_evidence);
    }

    #[test]
    fn failure_is_sure_after_a_breach_but_not_one_in_the_warmup() {
        let stream = stream(&[(1000, 500), (1000, 15)]);
        let sure = |warmup| has_surely_failed(&stream.objective, &stream.windows, warmup, MINUTE * 10);
        assert!(sure(Time::ZERO));
        assert!(!sure(MINUTE));
    }

    #[test]
    fn a_job_must_end_by_its_deadline() {
        let mut job = stream(&[]);
        job.objective.finish = Some(MINUTE);
        for (finished_at, verdict) in
            [(Some(MINUTE), Verdict::Pass), (Some(MINUTE * 2), Verdict::Fail), (None, Verdict::Fail)]
        {
            job.finished_at = finished_at;
            assert_eq!(finish_check(&job, false).unwrap().verdict, verdict);
        }
    }
}
