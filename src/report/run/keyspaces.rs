//! Each table and index at the end of a run.

use std::cmp::Reverse;

use crate::recording::Recording;
use crate::report::page::{Block, Table};
use crate::report::place;
use crate::units::number;

/// The busiest come first.
pub fn table(recording: &Recording) -> Vec<Block> {
    let mut keyspaces: Vec<_> =
        recording.keyspaces.iter().map(|keyspace| (keyspace, place::mean_load(keyspace))).collect();
    keyspaces.sort_by_key(|(_, load)| Reverse(number::rounded(*load, 2).to_bits()));
    let total: f64 = keyspaces.iter().map(|(_, load)| load).sum();
    Table::of(keyspaces)
        .words("Table or index", |(keyspace, _)| place::name(keyspace))
        .figures("Share of the load", |(_, load)| number::percent(load / total))
        .figures("Rows", |(keyspace, _)| number::count(keyspace.rows))
        .figures("Size", |(keyspace, _)| number::bytes(keyspace.bytes))
        .figures("Tablets", |(keyspace, _)| number::count(keyspace.tablets))
        .figures("Splits", |(keyspace, _)| number::count(keyspace.splits))
        .counts("Merges", |(keyspace, _)| keyspace.merges)
        .counts("Moves", |(keyspace, _)| keyspace.moves)
        .counts("Tombstones", |(keyspace, _)| keyspace.history.last().map_or(0, |state| state.tombstones))
        .blocks()
}
