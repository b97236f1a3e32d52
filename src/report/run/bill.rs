//! What the service would count for its bill.

use crate::report::page::{Block, Table, Text};
use crate::scenario::Billing;
use crate::study::Run;
use crate::units::number;

pub fn section(run: &Run) -> Vec<Block> {
    let cluster = &run.summary.cluster;
    let storage = number::bytes(cluster.storage_bytes);
    let sentence = match run.scenario.cluster.billing {
        Billing::Nodes => {
            format!("This service bills {} node-hours and {storage} of storage.", number::figure(cluster.node_hours))
        }
        _ => format!("This service bills operations and {storage} of storage."),
    };
    let table = Table::of(&run.summary.streams)
        .words("Stream", |(name, _)| Text::strong(name))
        .counts("Billed reads", |(_, stream)| stream.bill.reads)
        .counts("Billed writes", |(_, stream)| stream.bill.writes)
        .counts("Billed deletes", |(_, stream)| stream.bill.deletes)
        .counts("Small operations", |(_, stream)| stream.bill.small_operations)
        .counts("Rows read", |(_, stream)| stream.rows_read)
        .counts("Rows written", |(_, stream)| stream.rows_written)
        .figures_if_any("Index rows per write", |(_, stream)| {
            (stream.index_rows_written > 0).then(|| number::figure(stream.index_rows_per_write))
        })
        .figures("Calls per request", |(_, stream)| number::figure(stream.calls_per_request))
        .counts("Tombstones skipped", |(_, stream)| stream.tombstones_skipped);
    let opening = [Block::heading("The bill"), Block::paragraph(sentence + " These are counts, not prices.")];
    opening.into_iter().chain(table.blocks()).collect()
}
