//! Numbers the distinct values of a column in the order in which they first appear.
//!
//! With millions of keys, a lookup misses the processor's cache three times, each of which takes longer than parsing
//! a few rows, and a general map waits for each. Here a batch of cells passes through stages, and each stage asks
//! for the memory that the next will need.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use prefetch_index::prefetch_index;

/// The cells that pass through the stages together.
pub(super) const BATCH: usize = 64;

/// Some values end to end. A value's *id* is its place among them.
#[derive(Clone)]
pub(super) struct Values {
    pub bytes: Vec<u8>,
    /// Where each begins, and where the last ends.
    pub bounds: Vec<u32>,
}

impl Values {
    pub fn new() -> Self {
        Self { bytes: Vec::new(), bounds: vec![0] }
    }

    pub fn clear(&mut self) {
        self.bytes.clear();
        self.bounds.truncate(1);
    }

    pub fn len(&self) -> u32 {
        self.bounds.len() as u32 - 1
    }

    #[inline]
    pub fn get(&self, id: u32) -> &[u8] {
        &self.bytes[self.bounds[id as usize] as usize..self.bounds[id as usize + 1] as usize]
    }

    #[inline]
    pub fn push(&mut self, text: &[u8]) -> u32 {
        self.bytes.extend_from_slice(text);
        self.bounds.push(self.bytes.len() as u32);
        self.len() - 1
    }

    fn batches(&self) -> impl Iterator<Item = impl Iterator<Item = &[u8]> + Clone> {
        let batch = |first: u32| (first..self.len()).take(BATCH).map(|id| self.get(id));
        (0..self.len()).step_by(BATCH).map(batch)
    }

    /// Asks for the memory of some values. A short one lies in two cache lines at most.
    #[inline]
    pub fn prefetch(&self, ids: impl Iterator<Item = u32> + Clone) {
        ids.clone().for_each(|id| prefetch_index(&self.bounds, id as usize));
        for id in ids {
            let bounds = self.bounds[id as usize..].iter().take(2);
            bounds.for_each(|&bound| prefetch_index(&self.bytes, bound as usize));
        }
    }
}

/// A column being read.
pub(super) struct Distinct {
    hasher: RandomState,
    table: Table,
    values: Values,
    /// Those of the batch.
    hashes: Vec<u64>,
    ids: Vec<u32>,
}

/// An open-addressed table whose length is a power of two. A slot is zero if it is empty. Otherwise
/// it holds an id plus one and, in the bits that no id needs, some of that value's hash.
struct Table(Vec<u32>);

impl Table {
    #[inline]
    fn mask(&self) -> u32 {
        self.0.len() as u32 - 1
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        ((hash >> 32) as u32 & self.mask()) as usize
    }

    /// Replaces `hashes` with those of `texts`, and asks for their slots.
    #[inline]
    fn hash_each<'t>(&self, texts: impl Iterator<Item = &'t [u8]>, hasher: &RandomState, hashes: &mut Vec<u64>) {
        hashes.clear();
        hashes.extend(texts.map(|text| hasher.hash_one(text)));
        hashes.iter().for_each(|&hash| prefetch_index(&self.0, self.home(hash)));
    }

    /// The first id with this hash that is `wanted`, or else the empty slot for a new one.
    #[inline]
    fn find(&self, hash: u64, wanted: impl Fn(u32) -> bool) -> Result<u32, usize> {
        let (mask, mut place) = (self.mask(), self.home(hash));
        loop {
            match self.0[place] {
                0 => return Err(place),
                slot if slot ^ hash as u32 <= mask && wanted((slot & mask) - 1) => return Ok((slot & mask) - 1),
                _ => place = (place + 1) & mask as usize,
            }
        }
    }

    #[inline]
    fn put(&mut self, place: usize, hash: u64, id: u32) {
        self.0[place] = (hash as u32 & !self.mask()) | (id + 1);
    }
}

impl Distinct {
    pub fn new() -> Self {
        Self {
            hasher: RandomState::default(),
            table: Table(vec![0; 1 << 12]),
            values: Values::new(),
            hashes: Vec::new(),
            ids: Vec::new(),
        }
    }

    pub fn bytes_held(&self) -> usize {
        self.values.bytes.len()
    }

    /// Adds the cells of the next rows.
    pub fn extend(&mut self, cells: &Values) {
        for batch in cells.batches() {
            if self.values.len() as usize + BATCH > self.table.0.len() / 4 * 3 {
                self.grow();
            }
            self.add_batch(batch);
        }
    }

    fn add_batch<'c>(&mut self, cells: impl Iterator<Item = &'c [u8]> + Clone) {
        let Self { hasher, table, values, hashes, ids } = self;
        table.hash_each(cells.clone(), hasher, hashes);
        let (first_row, unknown) = (ids.len(), values.len());
        ids.extend(hashes.iter().map(|&hash| table.find(hash, |_| true).unwrap_or(unknown)));
        let guesses = &mut ids[first_row..];
        values.prefetch(guesses.iter().copied());
        for ((id, cell), &hash) in guesses.iter_mut().zip(cells).zip(&*hashes) {
            if *id == unknown || values.get(*id) != cell {
                *id = table.find(hash, |id| values.get(id) == cell).unwrap_or_else(|place| {
                    table.put(place, hash, values.len());
                    values.push(cell)
                });
            }
        }
    }

    /// Every value must be hashed again, so it takes long strides.
    #[cold]
    fn grow(&mut self) {
        let Self { hasher, table, values, hashes, .. } = self;
        let len = table.0.len() * 4;
        table.0.clear();
        table.0.resize(len, 0);
        for (first, batch) in (0..).step_by(BATCH).zip(values.batches()) {
            table.hash_each(batch, hasher, hashes);
            for (id, &hash) in (first..).zip(&*hashes) {
                if let Err(place) = table.find(hash, |_| false) {
                    table.put(place, hash, id);
                }
            }
        }
    }

    /// The values, and each row's id.
    pub fn finish(self) -> (Values, Vec<u32>) {
        (self.values, self.ids)
    }
}
