//! The policies that split, move and compact tablets.
//!
//! A policy sees a small read-only view and returns a decision. The built-in ones are registered
//! in [`Policies`] just as your own would be, and a scenario chooses among them by name.
//!
//! ```
//! use tabletsim::plan::Context;
//! use tabletsim::policy::{Policies, SplitDecision, SplitPolicy, TabletView, Unsplit};
//! use tabletsim::scenario::ScenarioFile;
//! use tabletsim::study::Setup;
//!
//! struct HalveOver(f64);
//!
//! impl SplitPolicy for HalveOver {
//!     fn decide(&mut self, tablet: &TabletView) -> SplitDecision {
//!         if tablet.load > self.0 { SplitDecision::Halve } else { SplitDecision::Keep(Unsplit::Cool) }
//!     }
//! }
//!
//! let mut policies = Policies::default();
//! policies.add_split("halve", |split| HalveOver(split.options["over"])).option("over", 0.5);
//!
//! let file = ScenarioFile::builtin("scattered-ids")?;
//! let setup = Setup::new(&file).set("duration=2m".parse()?).set("cluster.split.policy=halve".parse()?);
//! let run = setup.set("cluster.split.options.over=0.3".parse()?).run(&Context { policies, ..Context::default() })?;
//! assert!(run.recording.keyspaces[0].splits > 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! For studies, give the policies to a [`Runner`](crate::study::Runner). For every command and its reports, give them
//! to [`cli::main`](crate::cli::main).

mod balance_load;
mod compaction_periodic;
mod options;
mod registry;
mod split_cockroachdb;
mod split_load;
mod split_size;
mod views;

pub use options::DeclaredOptions;
pub(crate) use registry::ChosenPolicies;
pub use registry::Policies;
pub use views::{ClusterView, PlacedTablet, ServerView, TabletView};

pub use super::{LoadSample, best_division};
pub use crate::recording::Unsplit;
pub use crate::schema::KeyRange;
use crate::units::{Key, ServerId, TabletId};

/// Decides when and where one tablet splits. Each tablet has a policy of its own, so a policy
/// can remember that tablet's past, and the halves of a split start with fresh ones. Only a half that
/// takes nearly all of the load after a [`Halve`](SplitDecision::Halve) keeps the old one.
///
/// Nothing else splits a tablet, so it is for the policy to heed `split.max_size`.
pub trait SplitPolicy {
    /// Called at every tick.
    fn decide(&mut self, tablet: &TabletView) -> SplitDecision;

    /// Whether the tablet may merge with a cold neighbour.
    fn allows_merges(&self) -> bool {
        true
    }

    /// Called once, before the first tick, with a seed for the policy's random draws. It follows from the run's seed,
    /// and each tablet's is different.
    fn seed(&mut self, _seed: u64) {}
}

/// What becomes of a tablet. A split that cannot be made leaves it whole, and [`TabletView::unsplit`] then says why.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SplitDecision {
    /// It stays whole, for this reason, which the findings draw on.
    Keep(Unsplit),
    /// It splits into halves with equal numbers of rows.
    Halve,
    /// The right half begins at this key, provided that it lies in the tablet, past its first key,
    /// and that each side has `split.min_rows`.
    At(Key),
}

/// Decides which tablets move.
pub trait BalancePolicy {
    /// Called at every tick. A tablet that goes to `None` gets a new server of an elastic pool.
    ///
    /// The moves are made in order, so a tablet that is named twice moves twice. One that has been overtaken by events
    /// is skipped: that of a tablet that has merged away, or to a server that is down or has left.
    ///
    /// # Panics
    ///
    /// The run panics at a move that could never be made: of a tablet or to a server that never existed, or to `None`
    /// in a fixed cluster.
    fn moves(&mut self, cluster: &ClusterView) -> Vec<(TabletId, Option<ServerId>)>;

    /// Called once, before the first tick, with a seed for the policy's random draws. It follows from the run's seed.
    fn seed(&mut self, _seed: u64) {}
}

/// Decides when tombstones are cleared. One policy serves all tablets, and tells them apart by [`TabletView::id`].
pub trait CompactionPolicy {
    /// Called at every tick for each tablet of a keyspace that has tombstones.
    fn is_due(&mut self, tablet: &TabletView) -> bool;

    /// Called once, before the first tick, with a seed for the policy's random draws. It follows from the run's seed.
    fn seed(&mut self, _seed: u64) {}
}

/// The policy called `"none"`.
struct Never;

impl SplitPolicy for Never {
    fn decide(&mut self, _: &TabletView) -> SplitDecision {
        SplitDecision::Keep(Unsplit::IgnoresLoad)
    }

    fn allows_merges(&self) -> bool {
        false
    }
}

impl BalancePolicy for Never {
    fn moves(&mut self, _: &ClusterView) -> Vec<(TabletId, Option<ServerId>)> {
        Vec::new()
    }
}

impl CompactionPolicy for Never {
    fn is_due(&mut self, _: &TabletView) -> bool {
        false
    }
}
