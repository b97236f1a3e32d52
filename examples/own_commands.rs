//! Every command of `tabletsim`, with a balance and a compaction policy from outside the crate:
//! `cargo run --release --example own_commands -- run server-failure --set cluster.balance.policy=two-choices`.

use std::process::ExitCode;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use tabletsim::plan::Context;
use tabletsim::policy::{BalancePolicy, ClusterView, CompactionPolicy, Policies, ServerView, TabletView};
use tabletsim::scenario::Balance;
use tabletsim::units::{ServerId, TabletId};

/// Each server over the threshold offers a random tablet to the idler of two random servers.
struct TwoChoices {
    threshold: f64,
    rng: Xoshiro256PlusPlus,
}

impl TwoChoices {
    fn new(settings: &Balance) -> Self {
        Self { threshold: settings.threshold.0, rng: Xoshiro256PlusPlus::seed_from_u64(0) }
    }

    fn relieve(&mut self, from: &ServerView, cluster: &ClusterView) -> Option<(TabletId, Option<ServerId>)> {
        if from.load <= self.threshold * from.capacity || from.tablets.len() < 2 {
            return None;
        }
        let tablet = from.tablets.choose(&mut self.rng)?;
        let load_with_it = |server: &ServerView| (server.load + tablet.load) / server.capacity;
        let choices = (0..2).filter_map(|_| cluster.servers.choose(&mut self.rng));
        let to = choices.min_by(|left, right| load_with_it(left).total_cmp(&load_with_it(right)))?;
        if load_with_it(to) < from.load / from.capacity {
            return Some((tablet.id, Some(to.id)));
        }
        cluster.is_elastic.then_some((tablet.id, None))
    }
}

impl BalancePolicy for TwoChoices {
    fn seed(&mut self, seed: u64) {
        self.rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    }

    fn moves(&mut self, cluster: &ClusterView) -> Vec<(TabletId, Option<ServerId>)> {
        cluster.servers.iter().filter_map(|server| self.relieve(server, cluster)).collect()
    }
}

/// Compacts a tablet once its tombstones outnumber this share of its rows.
struct TombstoneShare(f64);

impl CompactionPolicy for TombstoneShare {
    fn is_due(&mut self, tablet: &TabletView) -> bool {
        tablet.tombstones() as f64 > self.0 * tablet.rows as f64
    }
}

fn main() -> ExitCode {
    let mut policies = Policies::default();
    policies.add_balance("two-choices", TwoChoices::new);
    policies
        .add_compaction("tombstone-share", |compaction| TombstoneShare(compaction.options["share"]))
        .option("share", 0.2);
    tabletsim::cli::main(&Context { policies, ..Context::default() })
}
