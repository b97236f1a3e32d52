use prefetch_index::prefetch_index;

use crate::units::{Key, TabletId};

/// With this many slots for each tablet, few evenly spread keys meet two boundaries in one slot.
const SLOTS_PER_TABLET: usize = 8;
/// More slots than this would cost more in misses of the cache than they save, as long as each tablet has two.
const CACHED_SLOTS: usize = 1 << 16;

/// Finds the tablet that holds a key.
///
/// The top bits of the key choose a slot, which names the first tablet that could hold it. One
/// comparison without a branch then settles most keys, and a binary search the rest.
#[derive(Debug, Clone)]
pub struct Directory {
    /// The tablets in key order, with the last key of each.
    entries: Vec<(Key, TabletId)>,
    /// The same with only the top half of each key, which settles nearly all lookups in half the memory.
    tops: Vec<(u64, TabletId)>,
    slots: Vec<u32>,
    /// The slots divide only the keys between the first boundary and the last.
    origin: u64,
    shift: u32,
}

impl Directory {
    /// The last of `entries` must end at [`Key::MAX`].
    pub fn new(entries: Vec<(Key, TabletId)>) -> Self {
        let origin = top(entries[0].0);
        let width = top(entries[entries.len().saturating_sub(2)].0) - origin;
        let wanted = (entries.len() * SLOTS_PER_TABLET).min(CACHED_SLOTS).max(entries.len() * 2).next_power_of_two();
        let shift = (u64::BITS - width.leading_zeros()).saturating_sub(wanted.ilog2());
        let tops = entries.iter().map(|&(last, tablet)| (top(last), tablet)).collect();
        let mut directory = Self { entries, tops, slots: Vec::new(), origin, shift };
        let mut first = 0;
        for slot in 0..(width >> shift) + 2 {
            while first + 1 < directory.entries.len() && directory.slot(directory.entries[first].0) < slot {
                first += 1;
            }
            directory.slots.push(first as u32);
        }
        directory
    }

    #[inline(always)]
    fn slot(&self, key: Key) -> u64 {
        top(key).saturating_sub(self.origin) >> self.shift
    }

    /// The key's slot, and the place of the first tablet that could hold it.
    #[inline(always)]
    fn first_place(&self, key: Key) -> (usize, usize) {
        let slot = (self.slot(key) as usize).min(self.slots.len() - 1);
        (slot, self.slots[slot] as usize)
    }

    #[inline(always)]
    pub fn prefetch(&self, key: Key) {
        prefetch_index(&self.tops, self.first_place(key).1);
    }

    #[inline(always)]
    fn find(&self, key: Key) -> (usize, TabletId) {
        let (slot, first) = self.first_place(key);
        let place = first + usize::from(self.tops[first].0 < top(key));
        let (last, tablet) = self.tops[place];
        if top(key) < last { (place, tablet) } else { self.search(slot, place, key) }
    }

    #[cold]
    fn search(&self, slot: usize, from: usize, key: Key) -> (usize, TabletId) {
        let end = self.slots.get(slot + 1).map_or(self.entries.len(), |&next| next as usize);
        let place = from + self.entries[from..end].partition_point(|&(last, _)| last < key);
        (place, self.entries[place].1)
    }

    /// The tablet's place in key order.
    #[inline]
    pub fn place_of(&self, key: Key) -> usize {
        self.find(key).0
    }

    #[inline(always)]
    pub fn locate(&self, key: Key) -> TabletId {
        self.find(key).1
    }

    #[inline(always)]
    pub fn locate_each(&self, keys: &[Key], tablets: &mut [TabletId]) {
        for (tablet, &key) in tablets.iter_mut().zip(keys) {
            *tablet = self.locate(key);
        }
    }

    pub fn entries(&self) -> &[(Key, TabletId)] {
        &self.entries
    }

    pub fn tablets(&self) -> impl ExactSizeIterator<Item = TabletId> {
        self.entries.iter().map(|&(_, tablet)| tablet)
    }
}

#[inline(always)]
fn top(key: Key) -> u64 {
    (key.0 >> 64) as u64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Seed;

    #[test]
    fn agrees_with_a_linear_search_however_the_boundaries_bunch() {
        for (count, shift) in [(0, 0), (1, 0), (2, 70), (300, 0), (300, 50), (300, 100)] {
            let draw = |n: u64| {
                let bits = Seed::new(count).hash(n);
                Key(((u128::from(bits) << 64) >> shift) | (u128::from(bits % 3) << 126))
            };
            let mut lasts: Vec<Key> = (0..count).map(draw).chain([Key::MAX]).collect();
            lasts.sort_unstable();
            lasts.dedup();
            let directory =
                Directory::new(lasts.iter().enumerate().map(|(id, &last)| (last, TabletId::at(id))).collect());
            for key in (0..600).map(draw).flat_map(|key| [key, key.next()]).chain([Key::MIN, Key::MAX]) {
                assert_eq!(Some(directory.locate(key).index()), lasts.iter().position(|&last| last >= key));
            }
        }
    }
}
