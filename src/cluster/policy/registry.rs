use std::fmt;
use std::sync::Arc;

use indexmap::IndexMap;

use super::balance_load::BalanceByLoad;
use super::compaction_periodic::Periodic;
use super::split_cockroachdb::CockroachDb;
use super::split_load::SplitByLoad;
use super::split_size::SplitBySize;
use super::{BalancePolicy, CompactionPolicy, DeclaredOptions, Never, SplitPolicy};
use crate::scenario::{Balance, Cluster, Compaction, Problem, Split};

type Factory<Settings, Policy> = Arc<dyn Fn(&Settings) -> Box<Policy> + Send + Sync>;
/// A factory with its settings.
type Maker<Policy> = Arc<dyn Fn() -> Box<Policy> + Send + Sync>;

/// The policies that a scenario may name. The default holds the built-in ones.
#[derive(Clone)]
pub struct Policies {
    split: Family<Split, dyn SplitPolicy>,
    balance: Family<Balance, dyn BalancePolicy>,
    compaction: Family<Compaction, dyn CompactionPolicy>,
}

impl Default for Policies {
    fn default() -> Self {
        let mut policies = Self {
            split: Family::new("split"),
            balance: Family::new("balance"),
            compaction: Family::new("compaction"),
        };
        policies.add_split("load", SplitByLoad::new);
        policies.add_split("cockroachdb", CockroachDb::new);
        policies.add_split("size", SplitBySize::new);
        policies.add_split("none", |_| Never);
        policies.add_balance("load", BalanceByLoad::new);
        policies.add_balance("none", |_| Never);
        policies.add_compaction("periodic", Periodic::new);
        policies.add_compaction("none", |_| Never);
        policies
    }
}

impl Policies {
    /// Lets `cluster.split.policy` be `name`, in place of any policy of that name. `make` is called for each tablet.
    /// Declare the policy's options on the result.
    pub fn add_split<P: SplitPolicy + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(&Split) -> P + Send + Sync + 'static,
    ) -> &mut DeclaredOptions {
        self.split.add(name, Arc::new(move |settings| Box::new(make(settings))))
    }

    /// Lets `cluster.balance.policy` be `name`, in place of any policy of that name. `make` is called for each run.
    /// Declare the policy's options on the result.
    pub fn add_balance<P: BalancePolicy + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(&Balance) -> P + Send + Sync + 'static,
    ) -> &mut DeclaredOptions {
        self.balance.add(name, Arc::new(move |settings| Box::new(make(settings))))
    }

    /// Lets `cluster.compaction.policy` be `name`, in place of any policy of that name. `make` is called for each run.
    /// Declare the policy's options on the result.
    pub fn add_compaction<P: CompactionPolicy + 'static>(
        &mut self,
        name: &str,
        make: impl Fn(&Compaction) -> P + Send + Sync + 'static,
    ) -> &mut DeclaredOptions {
        self.compaction.add(name, Arc::new(move |settings| Box::new(make(settings))))
    }

    pub(crate) fn choose(&self, cluster: &Cluster) -> Result<ChosenPolicies, Problem> {
        let Cluster { split, balance, compaction, .. } = cluster;
        Ok(ChosenPolicies {
            split: self.split.choose(&split.policy, split, |split| &mut split.options)?,
            balance: self.balance.choose(&balance.policy, balance, |balance| &mut balance.options)?,
            compaction: self.compaction.choose(&compaction.policy, compaction, |compaction| &mut compaction.options)?,
        })
    }
}

/// The policies of one kind.
struct Family<Settings, Policy: ?Sized> {
    /// Their table under `cluster`.
    kind: &'static str,
    members: IndexMap<String, (Factory<Settings, Policy>, DeclaredOptions)>,
}

impl<Settings: Clone + Send + Sync + 'static, Policy: ?Sized + 'static> Family<Settings, Policy> {
    fn new(kind: &'static str) -> Self {
        Self { kind, members: IndexMap::new() }
    }

    fn add(&mut self, name: &str, make: Factory<Settings, Policy>) -> &mut DeclaredOptions {
        &mut self.members.entry(name.to_owned()).insert_entry((make, DeclaredOptions::default())).into_mut().1
    }

    /// Defaults go into a copy of the settings, as the scenario itself must not depend on which policies are known.
    fn choose(
        &self,
        name: &str,
        settings: &Settings,
        options_of: fn(&mut Settings) -> &mut IndexMap<String, f64>,
    ) -> Result<Maker<Policy>, Problem> {
        let in_table = |problem: Problem| problem.under(&["cluster", self.kind]);
        let unknown = || Problem::unknown(&["policy"], &format!("{} policy", self.kind), name, self.members.keys());
        let (make, declared) = self.members.get(name).ok_or_else(unknown).map_err(in_table)?;
        let (make, mut settings) = (Arc::clone(make), settings.clone());
        let given = options_of(&mut settings);
        declared.complete(name, given, self.members.values().map(|(_, options)| options)).map_err(in_table)?;
        Ok(Arc::new(move || make(&settings)))
    }
}

// Deriving this would ask that the policies themselves be `Clone`.
impl<Settings, Policy: ?Sized> Clone for Family<Settings, Policy> {
    fn clone(&self) -> Self {
        Self { kind: self.kind, members: self.members.clone() }
    }
}

impl fmt::Debug for Policies {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_list()
            .entries(self.split.members.keys())
            .entries(self.balance.members.keys())
            .entries(self.compaction.members.keys())
            .finish()
    }
}

/// The policies of one scenario.
#[derive(Clone)]
pub struct ChosenPolicies {
    pub split: Maker<dyn SplitPolicy>,
    pub balance: Maker<dyn BalancePolicy>,
    pub compaction: Maker<dyn CompactionPolicy>,
}

impl fmt::Debug for ChosenPolicies {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("ChosenPolicies").finish_non_exhaustive()
    }
}
