//! Checks the engine against a second simulator, against properties, and at its extremes.

mod agreement;
mod bursts;
mod design;
mod dice;
mod estimates;
mod extremes;
mod invariance;
mod keys;
mod limits;
mod model;
mod random_design;
mod soundness;
mod steps;
mod wild;

use std::ops::Range;

use dice::Dice;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};
use tabletsim::plan::{Context, Plan};
use tabletsim::scenario::{Scenario, ScenarioFile};
use tabletsim::study::{Prepared, Run};

/// The first `count` seeds, unless `SEEDS=FROM..TO` names others.
fn seeds(count: u64) -> Range<u64> {
    let Ok(named) = std::env::var("SEEDS") else { return 0..count };
    let (from, to) = named.split_once("..").expect("SEEDS is written like 0..1000");
    from.parse().unwrap()..to.parse().unwrap()
}

fn seeded(seed: u64) -> Dice<'static> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    Dice::new(std::iter::repeat_with(move || rng.next_u64() as u8))
}

/// A generated scenario, which is printed with its seed if the test fails.
struct Case {
    seed: u64,
    text: String,
}

impl Case {
    fn new(seed: u64, text: String) -> Self {
        Self { seed, text }
    }
}

impl Drop for Case {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}\nRepeat this with SEEDS={}..{}", self.text, self.seed, self.seed + 1);
        }
    }
}

fn resolve(text: &str) -> Scenario {
    let resolved = ScenarioFile::from_text("test.toml", text).and_then(|file| file.resolve(None, &[]));
    resolved.unwrap_or_else(|refusal| panic!("{refusal}"))
}

fn compile(text: &str) -> Plan {
    Plan::compile(&resolve(text), &Context::default()).unwrap()
}

fn run(text: &str) -> Run {
    Prepared::new(resolve(text), &Context::default()).unwrap().run().unwrap()
}
