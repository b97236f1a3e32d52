//! Adds a split policy from outside the crate, sweeps it against the built-in ones and draws the results:
//! `cargo run --release --example split_policy`.

use std::error::Error;

use tabletsim::policy::{Policies, SplitDecision, SplitPolicy, TabletView, Unsplit, best_division};
use tabletsim::report::{self, Folder};
use tabletsim::scenario::{ScenarioFile, Split};
use tabletsim::study::{Design, Metric, Runner, Setup, Vary};
use tabletsim::units::Bytes;

/// Splits on a forecast: as soon as the load's trend would take the tablet over the threshold within a window.
struct Forecast {
    threshold: f64,
    horizon_s: f64,
    max_size: Bytes,
    /// The weight of the newest tick.
    smoothing: f64,
    /// The load, smoothed over the last few ticks.
    level: Option<f64>,
}

impl Forecast {
    fn new(settings: &Split) -> Self {
        Self {
            threshold: settings.threshold.0,
            horizon_s: settings.window.as_secs(),
            max_size: settings.max_size,
            smoothing: settings.options["smoothing"],
            level: None,
        }
    }
}

impl SplitPolicy for Forecast {
    fn decide(&mut self, tablet: &TabletView) -> SplitDecision {
        if tablet.size > self.max_size {
            return SplitDecision::Halve;
        }
        let before = self.level.unwrap_or(tablet.load);
        let change = self.smoothing * (tablet.load - before);
        self.level = Some(before + change);
        if before + change * self.horizon_s / tablet.tick.as_secs() < self.threshold {
            return SplitDecision::Keep(Unsplit::Cool);
        }
        match best_division(tablet.samples) {
            Some((key, share)) if share > 0.25 => SplitDecision::At(key),
            _ => SplitDecision::Keep(Unsplit::NoBalancedKey),
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut policies = Policies::default();
    policies.add_split("forecast", Forecast::new).option("smoothing", 0.2);

    let file = ScenarioFile::builtin("scattered-ids")?;
    let setup = Setup::new(&file).set("duration=15m".parse()?).set("stream.launch.rate.max=2500".parse()?);
    let vary = vec![
        Vary::list("stream.launch.rate.ramp", ["500/50/5", "500/50/1"])?,
        Vary::list("cluster.split.policy", ["size", "load", "cockroachdb", "forecast"])?,
    ];
    // A folder that is used again would resume, but cannot know when a policy's code has changed.
    let folder = tempfile::tempdir()?.keep();
    let sweep = Runner::default().policies(policies).sweep(&setup, &Design { vary, ..Design::default() }, &folder)?;
    Folder::new(&folder, "sweep").write(&report::sweep(&sweep, "cargo run --release --example split_policy"))?;

    println!("{:10}{:13}{:8}worst minute's p99", "ramp", "policy", "passed");
    for point in &sweep.points {
        let (ramp, policy, tally) = (&point.levels[0].text, &point.levels[1].text, &point.tally);
        let p99 = tally.estimate("launch", Metric::WorstP99).ok_or("every run ended in an error")?;
        let passed = format!("{}/{}", tally.passed, tally.runs);
        println!("{ramp:10}{policy:13}{passed:8}{:.0} \u{b1} {:.0} ms", p99.mean, p99.margin.unwrap_or_default());
    }
    println!("The tables, the charts and sweep.html are in {}", folder.display());
    Ok(())
}
