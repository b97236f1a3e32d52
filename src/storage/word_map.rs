use foldhash::HashMap;

/// The low bits of a place choose its shard. The limit on rows keeps the others within 32.
const SHARD_BITS: u32 = 8;

/// A map from places to words that are not zero, for millions of them.
///
/// A single table that doubles takes new memory each time, and holds the old until it has moved. Small ones each
/// grow within the cache, into the room that others have left.
#[derive(Debug, Clone, Default)]
pub struct WordMap {
    /// None until there is a word. A word is held as bytes, so that no padding follows its key.
    shards: Vec<HashMap<u32, [u8; 8]>>,
    len: usize,
}

#[inline(always)]
fn split(place: u64) -> (usize, u32) {
    debug_assert!(place >> (u32::BITS + SHARD_BITS) == 0);
    (place as usize % (1 << SHARD_BITS), (place >> SHARD_BITS) as u32)
}

impl WordMap {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, place: u64) -> u64 {
        let (shard, key) = split(place);
        self.shards.get(shard).and_then(|shard| shard.get(&key)).map_or(0, |&word| u64::from_ne_bytes(word))
    }

    #[inline(always)]
    pub fn set(&mut self, place: u64, word: u64) {
        let (shard, key) = split(place);
        if self.shards.is_empty() {
            self.shards.resize_with(1 << SHARD_BITS, HashMap::default);
        }
        match word {
            0 => self.len -= usize::from(self.shards[shard].remove(&key).is_some()),
            _ => self.len += usize::from(self.shards[shard].insert(key, word.to_ne_bytes()).is_none()),
        }
    }

    /// Each place with its word, in no order.
    pub fn iter(&self) -> impl Iterator<Item = (u64, u64)> {
        (0..).zip(&self.shards).flat_map(|(low, shard)| shard.iter().map(move |(&key, &word)| join(low, key, word)))
    }

    /// Takes out the places before `end`, and hands on each with its word.
    pub fn take_before(&mut self, end: u64, mut take: impl FnMut(u64, u64)) {
        for (low, shard) in (0..).zip(&mut self.shards) {
            for (key, word) in shard.extract_if(|&key, &mut word| join(low, key, word).0 < end) {
                let (place, word) = join(low, key, word);
                take(place, word);
                self.len -= 1;
            }
            shard.shrink_to_fit();
        }
    }
}

fn join(shard: u64, key: u32, word: [u8; 8]) -> (u64, u64) {
    ((u64::from(key) << SHARD_BITS) | shard, u64::from_ne_bytes(word))
}
