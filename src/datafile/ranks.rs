//! Turns a column's cells into ranks among its distinct values.
//!
//! Looking up millions of keys takes as long as parsing them, so a second thread does it meanwhile.

use std::io;
use std::panic::resume_unwind;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use super::distinct::{BATCH, Distinct, Values};
use super::sheet::Fault;
use crate::scenario::KeyOrder;
use crate::units::Texts;

const LEAD_BYTES: usize = 7;
const MAX_TEXT_BYTES: usize = 2 << 30;
/// Cells are handed over in parcels of this size, of which a few may wait.
const PARCEL_BYTES: usize = 1 << 18;
const PARCELS_WAITING: usize = 16;

/// A column being read.
pub(super) struct Ranks {
    order: KeyOrder,
    parcel: Values,
    parcels: SyncSender<Values>,
    /// It stops early if the values outgrow their limit.
    worker: JoinHandle<Option<Distinct>>,
}

impl Ranks {
    pub(super) fn new(order: KeyOrder) -> io::Result<Self> {
        let (parcels, received) = sync_channel(PARCELS_WAITING);
        let add = |mut distinct: Distinct, parcel| {
            distinct.extend(&parcel);
            (distinct.bytes_held() <= MAX_TEXT_BYTES).then_some(distinct)
        };
        let worker = thread::Builder::new().spawn(move || received.iter().try_fold(Distinct::new(), add))?;
        Ok(Self { order, parcel: Values::new(), parcels, worker })
    }

    /// Adds the next row's cell.
    #[inline]
    pub(super) fn push(&mut self, text: &[u8]) -> Result<(), Fault> {
        if self.order == KeyOrder::Numeric && integer(text).is_none() {
            return Err(Fault::new("key_order", "is not a whole number").help("other keys need `key_order = \"text\"`"));
        }
        self.parcel.push(text);
        if self.parcel.bytes.len() + size_of_val(&self.parcel.bounds[..]) >= PARCEL_BYTES {
            self.hand_over();
        }
        Ok(())
    }

    /// If the worker has stopped, [`Self::finish`] says so.
    #[cold]
    fn hand_over(&mut self) {
        _ = self.parcels.send(self.parcel.clone());
        self.parcel.clear();
    }

    /// The distinct values in order, and each row's place among them. None if the values take over 2 GiB.
    pub(super) fn finish(mut self) -> Option<(Texts, Vec<u32>)> {
        self.hand_over();
        let Self { order, parcels, worker, .. } = self;
        drop(parcels);
        let (values, mut ids) = worker.join().unwrap_or_else(|panic| resume_unwind(panic))?.finish();
        let sorted = match order {
            KeyOrder::Text => sorted_as_text(&values),
            KeyOrder::Numeric => {
                let mut sorted: Vec<u32> = (0..values.len()).collect();
                sorted.sort_by_cached_key(|&id| integer(values.get(id)));
                sorted
            }
        };
        let mut rank_of = vec![0; sorted.len()];
        for (rank, &id) in (0..).zip(&sorted) {
            rank_of[id as usize] = rank;
        }
        for id in &mut ids {
            *id = rank_of[*id as usize];
        }
        Some((Texts::cut(values.bytes, values.bounds, sorted, order == KeyOrder::Text), ids))
    }
}

/// A distinct value being sorted.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Entry {
    /// The bytes that are being compared.
    lead: u64,
    id: u32,
}

/// Sorts the ids by a few bytes at a time, held in the entries, so that no comparison has to fetch text.
#[inline(never)]
fn sorted_as_text(values: &Values) -> Vec<u32> {
    let shared = shared_prefix((0..values.len()).map(|id| values.get(id)));
    let mut all: Vec<Entry> = (0..values.len()).map(|id| Entry { lead: 0, id }).collect();
    let mut tied = vec![(&mut all[..], shared)];
    while let Some((entries, depth)) = tied.pop() {
        for batch in entries.chunks_mut(BATCH) {
            values.prefetch(batch.iter().map(|entry| entry.id));
            for entry in batch {
                entry.lead = lead(&values.get(entry.id)[depth..]);
            }
        }
        entries.sort_unstable_by_key(|entry| entry.lead);
        let runs = entries.chunk_by_mut(|a, b| { a.lead } == { b.lead });
        tied.extend(runs.filter(|run| run.len() > 1).map(|run| (run, depth + LEAD_BYTES)));
    }
    let mut ids: Vec<u32> = all.into_iter().map(|entry| entry.id).collect();
    ids.shrink_to_fit();
    ids
}

/// The first bytes of `text` and then their count, which puts a text before its continuations, even by zeros.
#[inline]
fn lead(text: &[u8]) -> u64 {
    let padded = || text.iter().chain(&[0; 8]).take(8).fold(0, |sum, &byte| sum << 8 | u64::from(byte));
    let bytes = text.first_chunk().map_or_else(padded, |bytes| u64::from_be_bytes(*bytes));
    bytes & !0xff | text.len().min(LEAD_BYTES) as u64
}

/// How many bytes all `texts` begin with.
fn shared_prefix<'a>(texts: impl Iterator<Item = &'a [u8]>) -> usize {
    let shared =
        |prefix: &'a [u8], text: &'a [u8]| &prefix[..prefix.iter().zip(text).take_while(|(a, b)| a == b).count()];
    texts.reduce(shared).map_or(0, <[u8]>::len)
}

fn integer(text: &[u8]) -> Option<i128> {
    str::from_utf8(text).ok()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn ranks_follow_byte_order(cells in prop::collection::vec("(sixteen-byte-key)?[\\x00ab]{0,9}", 1..8000)) {
            let mut column = Ranks::new(KeyOrder::Text).unwrap();
            for cell in &cells {
                column.push(cell.as_bytes()).unwrap();
            }
            let (values, ranks) = column.finish().unwrap();
            prop_assert!(values.iter().eq(cells.iter().collect::<BTreeSet<_>>()));
            prop_assert!(ranks.iter().map(|&rank| &values[rank as usize]).eq(&cells));
        }
    }
}
