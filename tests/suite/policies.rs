//! Policies from outside the crate: their options and seeds, and what becomes of their decisions.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use tabletsim::plan::Context;
use tabletsim::policy::{
    BalancePolicy, ClusterView, CompactionPolicy, Policies, SplitDecision, SplitPolicy, TabletView, Unsplit,
};
use tabletsim::recording::ChangeKind;
use tabletsim::scenario::{Problem, ScenarioFile, Split};
use tabletsim::study::{Prepared, Run};
use tabletsim::units::{ServerId, TabletId};

/// Four tablets on three servers, with tombstones in each.
const SCENARIO: &str = r#"
    duration = "1m"
    cluster = { preset = "bigtable-ssd", servers = 3, tick = "10s" }
    table.T = { key = "{id}", rows = 10_000, presplit = 4, fields.id = { type = "uuid4" } }
    stream.purge = { table = "T", op = "delete", rate = 50 }
"#;

type Moves = Vec<(TabletId, Option<ServerId>)>;

/// A policy that is a function.
struct Rule<F>(F);

impl<F: FnMut(&TabletView) -> SplitDecision> SplitPolicy for Rule<F> {
    fn decide(&mut self, tablet: &TabletView) -> SplitDecision {
        self.0(tablet)
    }
}

impl<F: FnMut(&ClusterView) -> Moves> BalancePolicy for Rule<F> {
    fn moves(&mut self, cluster: &ClusterView) -> Moves {
        self.0(cluster)
    }
}

impl<F: FnMut(&TabletView) -> bool> CompactionPolicy for Rule<F> {
    fn is_due(&mut self, tablet: &TabletView) -> bool {
        self.0(tablet)
    }
}

fn prepare(policies: &Policies, overrides: &[&str]) -> Result<Prepared, Problem> {
    let overrides: Vec<_> = overrides.iter().map(|text| text.parse().unwrap()).collect();
    let scenario = ScenarioFile::from_text("policies", SCENARIO).unwrap().resolve(None, &overrides).unwrap();
    Prepared::new(scenario, &Context { policies: policies.clone(), ..Context::default() })
}

fn run(policies: &Policies, overrides: &[&str]) -> Run {
    prepare(policies, overrides).unwrap().run().unwrap()
}

/// Each halves tablets of more than `options.rows`.
fn halvers() -> Policies {
    let halver = |split: &Split| {
        let most = split.options["rows"];
        Rule(move |tablet: &TabletView| match tablet.rows as f64 > most {
            true => SplitDecision::Halve,
            false => SplitDecision::Keep(Unsplit::IgnoresLoad),
        })
    };
    let mut policies = Policies::default();
    policies.add_split("defaulted", halver).option("rows", 2000.0);
    policies.add_split("demanding", halver).required_option("rows").option("depth", 1.0);
    policies.add_split("undeclared", halver);
    policies
}

#[test]
fn an_option_has_its_default_unless_the_scenario_sets_it() {
    let by_default = run(&halvers(), &["cluster.split.policy=defaulted"]);
    let as_set = run(&halvers(), &["cluster.split.policy=defaulted", "cluster.split.options.rows=5000"]);
    assert_eq!([&by_default, &as_set].map(|run| run.recording.keyspaces[0].splits), [4, 0]);
    assert!(by_default.scenario.cluster.split.options.is_empty(), "sweeps checksum the scenario");
}

#[test]
fn a_misspelt_or_missing_option_is_an_error_in_the_scenario() {
    let misspelt =
        prepare(&halvers(), &["cluster.split.policy=defaulted", "cluster.split.options.rwos=1"]).unwrap_err();
    assert_eq!(misspelt.to_string(), "cluster.split.options.rwos: unknown option `rwos`");
    assert_eq!(misspelt.help.unwrap(), "did you mean `rows`?");
    let missing = prepare(&halvers(), &["cluster.split.policy=demanding"]).unwrap_err();
    assert_eq!(missing.to_string(), "cluster.split.policy: the policy `demanding` needs a number in `options.rows`");
}

#[test]
fn an_option_that_is_set_in_code_must_be_a_number() {
    let mut scenario = prepare(&Policies::default(), &[]).unwrap().scenario;
    scenario.cluster.split.options.insert("rows".into(), f64::NAN);
    let problem = Prepared::new(scenario, &Context::default()).unwrap_err();
    assert_eq!(problem.to_string(), "cluster.split.options.rows: expected a number, found nan");
}

#[test]
fn options_that_may_be_meant_for_another_policy_are_let_through() {
    for (policy, option) in [("defaulted", "depth"), ("load", "anything"), ("undeclared", "anything")] {
        let overrides = [&format!("cluster.split.policy={policy}")[..], &format!("cluster.split.options.{option}=1")];
        assert_eq!(prepare(&halvers(), &overrides).err(), None, "{policy}");
    }
}

#[test]
fn balance_and_compaction_policies_have_options_too() {
    let mut policies = Policies::default();
    policies
        .add_balance("mine", |balance| {
            let to = ServerId(balance.options["to"] as u32);
            Rule(move |_: &ClusterView| vec![(TabletId(0), Some(to))])
        })
        .required_option("to");
    policies
        .add_compaction("mine", |compaction| {
            let only = TabletId(compaction.options["only"] as u32);
            Rule(move |tablet: &TabletView| tablet.id == only)
        })
        .option("only", 3.0);
    let chosen = ["cluster.balance.policy=mine", "cluster.compaction.policy=mine", "cluster.balance.options.to=2"];
    let changed = run(&policies, &chosen).recording.changes.into_iter().filter_map(|change| change.tablet);
    let places: BTreeSet<_> = changed.map(|changed| (changed.tablet.0, changed.server.0)).collect();
    assert_eq!(places, [(0, 2), (3, 0)].into());
}

/// Notes its seed, and halves the tablets that the run starts with.
#[derive(Clone, Default)]
struct Seeded(Arc<Mutex<Vec<u64>>>);

impl SplitPolicy for Seeded {
    fn decide(&mut self, tablet: &TabletView) -> SplitDecision {
        if tablet.now == tablet.tick { SplitDecision::Halve } else { SplitDecision::Keep(Unsplit::Cool) }
    }

    fn seed(&mut self, seed: u64) {
        self.0.lock().unwrap().push(seed);
    }
}

impl BalancePolicy for Seeded {
    fn moves(&mut self, _: &ClusterView) -> Moves {
        Vec::new()
    }

    fn seed(&mut self, seed: u64) {
        SplitPolicy::seed(self, seed);
    }
}

impl CompactionPolicy for Seeded {
    fn is_due(&mut self, _: &TabletView) -> bool {
        false
    }

    fn seed(&mut self, seed: u64) {
        SplitPolicy::seed(self, seed);
    }
}

#[test]
fn every_policy_has_a_seed_of_its_own_that_follows_from_the_runs() {
    let seeds = |seed: &str| {
        let (seeded, mut policies) = (Seeded::default(), Policies::default());
        let [split, balance, compaction] = [(); 3].map(|()| seeded.clone());
        policies.add_split("load", move |_| split.clone());
        policies.add_balance("load", move |_| balance.clone());
        policies.add_compaction("periodic", move |_| compaction.clone());
        run(&policies, &[seed]);
        seeded.0.lock().unwrap().clone()
    };
    let (first, second) = (seeds("seed=1"), seeds("seed=2"));
    assert_eq!(first, seeds("seed=1"));
    assert_eq!(first.len(), 2 + 4 + 8, "the balancer, the compactor, four tablets and their halves");
    assert_eq!(first.iter().chain(&second).collect::<BTreeSet<_>>().len(), first.len() + second.len());
}

#[test]
fn a_policy_learns_why_its_split_was_refused() {
    let outside: fn(&TabletView) -> _ = |tablet| tablet.range.first.previous();
    let at_the_edge: fn(&TabletView) -> _ = |tablet| tablet.range.last;
    for (key, reason) in [(outside, Unsplit::NoBalancedKey), (at_the_edge, Unsplit::TooFewRows)] {
        let mut policies = Policies::default();
        policies.add_split("wrong", move |_| {
            Rule(move |tablet: &TabletView| {
                assert_eq!(tablet.unsplit, (tablet.now > tablet.tick).then_some(reason));
                SplitDecision::At(key(tablet))
            })
        });
        assert_eq!(run(&policies, &["cluster.split.policy=wrong"]).recording.keyspaces[0].splits, 0);
    }
}

#[test]
fn a_compaction_policy_tells_tablets_apart() {
    let mut policies = Policies::default();
    policies.add_compaction("one", |_| Rule(|tablet: &TabletView| tablet.id == TabletId(2)));
    let changes = run(&policies, &["cluster.compaction.policy=one"]).recording.changes;
    let compactions = changes.into_iter().filter(|change| matches!(change.kind, ChangeKind::Compaction { .. }));
    let compacted: BTreeSet<_> = compactions.map(|change| change.tablet.unwrap().tablet).collect();
    assert_eq!(compacted, [TabletId(2)].into());
}

/// The servers that tablets move to, if the balancer asks for `moves` at 40s.
fn destinations(moves: &'static [(u32, Option<u32>)], overrides: &[&str]) -> Vec<u32> {
    let mut policies = Policies::default();
    policies.add_balance("mine", move |_| {
        Rule(move |cluster: &ClusterView| {
            let due = moves.iter().filter(|_| cluster.now.as_secs() == 40.0);
            due.map(|&(tablet, to)| (TabletId(tablet), to.map(ServerId))).collect()
        })
    });
    let changes = run(&policies, &[&["cluster.balance.policy=mine"], overrides].concat()).recording.changes;
    let due = changes.into_iter().filter(|change| change.time.as_secs() == 40.0);
    due.filter(|change| matches!(change.kind, ChangeKind::Move { .. }))
        .map(|change| change.tablet.unwrap().server.0)
        .collect()
}

#[test]
fn moves_are_made_in_order() {
    assert_eq!(destinations(&[(0, Some(2)), (0, Some(1))], &[]), [2, 1]);
}

#[test]
fn a_move_that_events_have_overtaken_is_skipped() {
    let crash = "event.crash={ at = '5s', servers = [2], capacity = '0%' }";
    assert_eq!(destinations(&[(0, Some(2)), (0, Some(1))], &[crash, "cluster.failover=1s"]), [1]);
    let shrink = "cluster.servers={ steps = [['0s', 3], ['10s', 2]] }";
    assert_eq!(destinations(&[(0, Some(2)), (0, Some(1))], &[shrink]), [1]);
    let merging = ["cluster.servers=elastic", "cluster.merge={ after = '10s', below = '50%' }"];
    assert_eq!(destinations(&[(1, None), (0, None)], &merging), [4], "the merged tablet takes no server");
}

#[test]
fn an_impossible_move_ends_the_run_and_says_why() {
    let cases: [(&[_], _); 3] = [
        (&[(4, Some(0))], "4, which never existed"),
        (&[(0, Some(3))], "0 to server 3, which never existed"),
        (&[(0, None)], "0 to a new server, but the cluster is not elastic"),
    ];
    for (moves, mistake) in cases {
        let panic = catch_unwind(AssertUnwindSafe(|| destinations(moves, &[]))).unwrap_err();
        let expected = format!("at 40s the balance policy `mine` moved tablet {mistake}");
        assert_eq!(panic.downcast_ref::<String>(), Some(&expected));
    }
}
