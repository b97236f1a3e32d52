use std::hint::select_unpredictable;

use prefetch_index::prefetch_index;

use crate::units::Key;

/// A power of two, for the search.
pub const CAPACITY: usize = 32;
/// The keys in a cache line.
const LINE: usize = 4;

/// A key and a number that tells equal keys apart. The halves keep it to 24 bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    high: u64,
    low: u64,
    pub tag: u64,
}

impl Entry {
    pub fn new(key: Key, tag: u64) -> Self {
        Self { high: (key.0 >> 64) as u64, low: key.0 as u64, tag }
    }

    pub fn key(&self) -> Key {
        Key((u128::from(self.high) << 64) | u128::from(self.low))
    }
}

/// A few entries in order: one node of a tree. The keys lie apart from the tags, which a search
/// seldom needs. It can be searched only while it is not full.
#[derive(Debug, Clone)]
pub struct Entries {
    /// Filled up with the highest key.
    keys: [Key; CAPACITY],
    len: usize,
    tags: [u64; CAPACITY],
}

impl Entries {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn keys(&self) -> &[Key] {
        &self.keys[..self.len]
    }

    pub fn at(&self, place: usize) -> Entry {
        Entry::new(self.keys[place], self.tags[place])
    }

    /// Asks for all its keys at once, so that a search waits for memory only once.
    #[inline(always)]
    pub fn prefetch(&self) {
        (0..=CAPACITY / LINE).for_each(|line| prefetch_index(&self.keys[..], line * LINE));
    }

    /// How many have a key below `key`. The search takes fixed steps and no branch, as none could be predicted.
    #[inline(always)]
    pub fn count_below(&self, key: Key) -> usize {
        let steps = (0..CAPACITY.ilog2()).rev().map(|power| 1 << power);
        steps.fold(0, |count, step| {
            select_unpredictable(self.keys[(count + step - 1) % CAPACITY] < key, count + step, count)
        })
    }

    /// How many are no higher than `entry`.
    #[inline(always)]
    pub fn count_up_to(&self, entry: Entry) -> usize {
        // Rows often come at one end and go at the other, where no search is needed.
        match self.keys() {
            [.., last] if *last < entry.key() => return self.len,
            [first, ..] if *first > entry.key() => return 0,
            _ => {}
        }
        let below = self.count_below(entry.key());
        let is_tied_lower = |&place: &usize| self.keys[place] == entry.key() && self.tags[place] <= entry.tag;
        below + (below..self.len).take_while(is_tied_lower).count()
    }

    pub fn insert(&mut self, place: usize, entry: Entry) {
        self.keys.copy_within(place..self.len, place + 1);
        self.tags.copy_within(place..self.len, place + 1);
        (self.keys[place], self.tags[place]) = (entry.key(), entry.tag);
        self.len += 1;
    }

    pub fn remove(&mut self, place: usize) {
        self.keys.copy_within(place + 1..self.len, place);
        self.tags.copy_within(place + 1..self.len, place);
        self.len -= 1;
        self.keys[self.len] = Key::MAX;
    }

    pub fn split_off(&mut self, place: usize) -> Self {
        let moved = (place..self.len).map(|place| self.at(place)).collect();
        self.keys[place..].fill(Key::MAX);
        self.len = place;
        moved
    }
}

impl FromIterator<Entry> for Entries {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Entry>>(sorted: I) -> Self {
        let mut entries = Self { keys: [Key::MAX; CAPACITY], len: 0, tags: [0; CAPACITY] };
        for entry in sorted {
            (entries.keys[entries.len], entries.tags[entries.len]) = (entry.key(), entry.tag);
            entries.len += 1;
        }
        entries
    }
}
