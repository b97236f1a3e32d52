//! A file for each remedy: the findings that it suits, and how it changes a scenario.

mod add_nodes;
mod back_off;
mod batch;
mod cursor;
mod drop_index;
mod pace;
mod prefix_index;
mod presplit;
mod ramp;
mod reorder_key;
mod roll_back;
mod salt_key;
mod scatter_key;
mod shard;

use super::edit;
use crate::diagnosis::{Cause, Finding};
use crate::scenario::Scenario;
use crate::study::Run;

/// Among fixes of one price and size, the earlier here wins.
const REMEDIES: &[fn(&Patient) -> Option<Ladder>] = &[
    scatter_key::propose,
    drop_index::the_hot_one,
    drop_index::all_unused,
    salt_key::propose,
    prefix_index::propose,
    reorder_key::propose,
    cursor::propose,
    roll_back::propose,
    pace::slow_down,
    pace::speed_up,
    shard::replicate,
    shard::shard,
    batch::rows_of_a_stream,
    batch::repeated_steps,
    back_off::budget,
    back_off::no_retries,
    presplit::propose,
    ramp::propose,
    add_nodes::propose,
];

/// A scenario with one change.
pub struct Fix {
    pub name: &'static str,
    /// It begins with a capital of the Latin alphabet.
    pub title: String,
    pub scenario: Scenario,
    /// A cost that a run does not show.
    pub cost: Option<String>,
    /// What it gives up.
    pub caveats: Vec<String>,
    /// False for a fix that is tried only to show whether it helps, which no other should be stacked on or under.
    pub may_need_more: bool,
    /// Whether a little more of it is better than a second fix on top.
    pub is_better_alone: bool,
}

/// Ever stronger forms of one fix.
pub type Ladder = Vec<Fix>;

/// A failed run and its worst finding.
struct Patient<'a> {
    run: &'a Run,
    scenario: &'a Scenario,
    finding: &'a Finding,
    table: &'a str,
}

/// The fixes that suit `run`'s worst finding. Any others have their turn once that is cured.
pub fn propose(run: &Run) -> Vec<Ladder> {
    let Some(finding) = run.summary.findings.first() else { return Vec::new() };
    let Some(table) = finding.place.table.as_deref() else { return Vec::new() };
    let patient = Patient { run, scenario: &run.scenario, finding, table };
    REMEDIES.iter().filter_map(|remedy| remedy(&patient)).collect()
}

impl Fix {
    fn new(name: &'static str, title: String, scenario: Scenario) -> Self {
        Self { name, title, scenario, cost: None, caveats: Vec::new(), may_need_more: true, is_better_alone: false }
    }

    /// Whether it may be stacked on another fix.
    pub fn is_fit_to_follow(&self) -> bool {
        self.may_need_more && self.caveats.is_empty()
    }
}

impl Patient<'_> {
    fn has(&self, causes: &[Cause]) -> Option<()> {
        causes.contains(&self.finding.cause).then_some(())
    }

    /// Whether the table's own key has a moving tail.
    fn has_tail_in_key(&self) -> Option<()> {
        self.has(&[Cause::MovingTail]).filter(|()| self.finding.place.index.is_none())
    }

    /// The fields, without their directions, of the table's automatic indexes.
    fn automatically_indexed(&self) -> impl Iterator<Item = &str> {
        let indexes = self.run.recording.keyspaces.iter().filter(|index| index.automatic && index.table == self.table);
        indexes.filter_map(|index| index.index.as_ref()?.first()).map(|field| edit::bare(field))
    }

    /// The indexes of the table that some call names.
    fn queried_indexes(&self) -> impl Iterator<Item = Vec<String>> {
        let calls = self.scenario.stream.values().flat_map(|stream| edit::calls(stream, self.table));
        calls.filter_map(|call| call.index.clone())
    }

    /// The fewest parts into which the hot tablet's load could be cut for each to fit a server.
    fn least_parts(&self) -> u64 {
        (self.finding.peak_load.ceil() as u64).max(2)
    }
}

/// Counts to try, from the fewest that could work: in small steps at first, and then doubling.
fn counts_from(least: u64) -> impl Iterator<Item = u64> {
    (0..9).scan(least, |next, nth| {
        let step = if nth < 6 { next.div_ceil(8) } else { *next };
        Some(std::mem::replace(next, *next + step))
    })
}
