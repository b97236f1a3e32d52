use prefetch_index::prefetch_index;

use super::word_map::WordMap;

/// A plain array takes over once it would have no more than this many places for each word that is not zero.
const PLACES_PER_WORD: u64 = 32;
/// What a place in the array takes, against a word in the map with its key and the map's spare room.
const PLACES_PER_ENTRY: u64 = 4;
const FEWEST_WORTH_MOVING: usize = 1024;

/// An endless array of words, nearly all of which may be zero.
///
/// As in Lua's tables, the words are in a map until enough of them lie close together, and then in a
/// plain array, where a lookup takes one fetch from memory and no branch.
#[derive(Debug, Clone, Default)]
pub struct SparseArray {
    near: Vec<u64>,
    /// The words beyond those.
    far: WordMap,
    /// How many were left there by the last move.
    left_far: usize,
}

impl SparseArray {
    #[inline(always)]
    pub fn get(&self, place: u64) -> u64 {
        match self.near.get(place as usize) {
            Some(&word) => word,
            None => self.far.get(place),
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, place: u64) {
        if place < self.near.len() as u64 {
            prefetch_index(&self.near, place as usize);
        }
    }

    #[inline(always)]
    pub fn change(&mut self, place: u64, change: impl FnOnce(u64) -> u64) {
        match self.near.get_mut(place as usize) {
            Some(word) => *word = change(*word),
            None => self.change_far(place, change),
        }
    }

    /// Sets some places to words that are not zero.
    #[inline(always)]
    pub fn set_each(&mut self, words: impl Iterator<Item = (u64, u64)>) {
        for (place, word) in words {
            match self.near.get_mut(place as usize) {
                Some(near) => *near = word,
                None => self.far.set(place, word),
            }
        }
        self.move_near_if_due();
    }

    #[inline(never)]
    fn change_far(&mut self, place: u64, change: impl FnOnce(u64) -> u64) {
        self.far.set(place, change(self.far.get(place)));
        self.move_near_if_due();
    }

    #[inline(always)]
    fn move_near_if_due(&mut self) {
        if self.far.len() >= FEWEST_WORTH_MOVING.max(2 * self.left_far) {
            self.move_near();
        }
    }

    #[cold]
    fn move_near(&mut self) {
        let start = self.near.len() as u64;
        let reach = start + self.far.len() as u64 * PLACES_PER_WORD;
        let within = || self.far.iter().map(|(place, _)| place).filter(|&place| place < reach);
        if within().count() >= self.far.len() / 2 {
            self.near.resize(within().fold(start, |end, place| end.max(place + 1)) as usize, 0);
            self.far.take_before(reach, |place, word| self.near[place as usize] = word);
        }
        self.left_far = self.far.len();
    }

    /// The places from `first` on whose words may not be zero, with those words, in no order.
    pub fn words_from(&self, first: u64) -> impl Iterator<Item = (u64, u64)> {
        let near = (0..).zip(self.near.iter().copied()).skip(first as usize);
        near.chain(self.far.iter().filter(move |&(place, _)| place >= first))
    }

    /// Its memory, in entries of a map.
    pub fn stored_entries(&self) -> u64 {
        (self.near.len() as u64).div_ceil(PLACES_PER_ENTRY) + self.far.len() as u64
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::random::{Seed, below};

    #[test]
    fn agrees_with_a_plain_map_and_takes_no_room_for_stray_words() {
        let (mut array, mut model) = (SparseArray::default(), BTreeMap::new());
        for turn in 0..30_000 {
            let bits = Seed::new(1).hash(turn);
            let place = below(bits, if bits.is_multiple_of(10) { 1 << 40 } else { 50_000 + 3 * turn });
            array.change(place, |word| word ^ (bits % 3));
            *model.entry(place).or_default() ^= bits % 3;
        }
        assert!(model.iter().all(|(&place, &word)| array.get(place) == word));
        model.retain(|&place, word| place >= 700 && *word != 0);
        assert_eq!(array.words_from(700).filter(|&(_, word)| word != 0).collect::<BTreeMap<_, _>>(), model);
        assert!((50_000..=140_000).contains(&array.near.len()));
    }
}
