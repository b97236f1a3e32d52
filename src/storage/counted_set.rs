use std::ops::Range;

use smallvec::SmallVec;

use super::entries::{CAPACITY, Entries, Entry};
use crate::schema::KeyRange;
use crate::units::Key;

/// Room is left in a new tree, so that the first inserts do not split every node.
const FIRST_FILL: usize = CAPACITY * 7 / 8;

/// A B+ tree that counts, so that an entry's rank and the entry at a rank take logarithmic time.
#[derive(Debug, Clone, Default)]
pub struct CountedSet {
    root: Node,
    len: usize,
}

/// A place in a set. Most scans are short, so it answers from its own leaf where it can.
#[derive(Debug, Clone, Copy)]
pub struct Place<'s> {
    set: &'s CountedSet,
    /// How many entries lie before it.
    pub rank: usize,
    leaf: &'s Entries,
    leaf_start: usize,
}

/// Nodes are dropped when empty but never merged, as the set's size has a budget anyway.
#[derive(Debug, Clone)]
enum Node {
    Leaf(Box<Entries>),
    Branch(Box<Branch>),
}

#[derive(Debug, Clone)]
struct Branch {
    /// One for each child but the first. None of its entries is lower, and all those of the one before are.
    floors: Entries,
    /// How many entries lie before each child, and then in all of them.
    starts: [u32; CAPACITY + 1],
    children: SmallVec<[Node; CAPACITY]>,
}

impl Default for Node {
    fn default() -> Self {
        Self::Leaf(Box::new([].into_iter().collect()))
    }
}

impl CountedSet {
    pub fn from_sorted(entries: &[Entry]) -> Self {
        let leaf = |chunk: &[Entry]| (chunk[0], Node::Leaf(Box::new(chunk.iter().copied().collect())));
        let mut level: Vec<(Entry, Node)> = entries.chunks(FIRST_FILL).map(leaf).collect();
        while level.len() > 1 {
            let mut nodes = level.into_iter().peekable();
            let branch = || Some((nodes.peek()?.0, Node::over(nodes.by_ref().take(FIRST_FILL))));
            level = std::iter::from_fn(branch).collect();
        }
        Self { root: level.pop().unwrap_or_default().1, len: entries.len() }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn insert(&mut self, entry: Entry) {
        self.len += 1;
        if let Some(right) = self.root.insert(entry) {
            self.root = Node::over([(Entry::default(), std::mem::take(&mut self.root)), right].into_iter());
        }
    }

    pub fn remove(&mut self, entry: Entry) {
        self.len -= usize::from(self.root.remove(entry));
        if self.len == 0 {
            self.root = Node::default();
        }
    }

    /// The place before the first entry whose key is at least `key`.
    pub fn seek(&self, key: Key) -> Place<'_> {
        self.approach(key).settle(key)
    }

    /// The start of that place's leaf, whose memory is then on its way.
    pub fn approach(&self, key: Key) -> Place<'_> {
        let (mut node, mut rank) = (&self.root, 0);
        loop {
            match node {
                Node::Leaf(leaf) => {
                    leaf.prefetch();
                    return Place { set: self, rank, leaf, leaf_start: rank };
                }
                Node::Branch(branch) => {
                    branch.floors.prefetch();
                    let child = branch.floors.count_below(key);
                    rank += branch.start_of(child);
                    node = &branch.children[child];
                }
            }
        }
    }

    pub fn get(&self, mut rank: usize) -> Option<Entry> {
        let mut node = &self.root;
        loop {
            match node {
                Node::Leaf(leaf) => return (rank < leaf.len()).then(|| leaf.at(rank)),
                Node::Branch(branch) => {
                    let child = branch.child_at(rank);
                    node = branch.children.get(child)?;
                    rank -= branch.start_of(child);
                }
            }
        }
    }

    pub fn visit(&self, ranks: Range<usize>, visit: &mut impl FnMut(Entry)) {
        self.root.visit(ranks, visit);
    }

    pub fn entries(&self, ranks: Range<usize>) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(ranks.len());
        self.visit(ranks, &mut |entry| entries.push(entry));
        entries
    }
}

impl Place<'_> {
    #[inline]
    pub fn key_at(&self, rank: usize) -> Option<Key> {
        self.leaf.keys().get(rank.wrapping_sub(self.leaf_start)).copied().or_else(|| Some(self.set.get(rank)?.key()))
    }

    /// Ends the search for the key that this place [approached](CountedSet::approach).
    #[inline(always)]
    pub fn settle(self, key: Key) -> Self {
        Self { rank: self.leaf_start + self.leaf.count_below(key), ..self }
    }

    /// The same as [`CountedSet::seek`].
    #[inline]
    pub fn seek(&self, key: Key) -> Self {
        match self.leaf.keys() {
            &[first, .., last] if first < key && key <= last => self.settle(key),
            _ => self.set.seek(key),
        }
    }

    /// The ranks from here to the last entry whose key is at most `last`.
    #[inline]
    pub fn ranks_up_to(&self, last: Key) -> Range<usize> {
        let end = if last == Key::MAX { self.set.len } else { self.seek(last.next()).rank };
        self.rank..end.max(self.rank)
    }

    /// From the key of the first of `ranks` to that of the last.
    #[inline]
    pub fn span(&self, ranks: &Range<usize>) -> Option<KeyRange> {
        let last = self.key_at(ranks.clone().last()?)?;
        Some(KeyRange { first: self.key_at(ranks.start)?, last })
    }
}

impl Node {
    /// The branch over some nodes, each of which comes with its floor.
    fn over(nodes: impl Iterator<Item = (Entry, Node)>) -> Self {
        let (floors, children): (Vec<Entry>, _) = nodes.unzip();
        Self::Branch(Branch::new(floors.into_iter().skip(1).collect(), children))
    }

    fn len(&self) -> usize {
        match self {
            Self::Leaf(leaf) => leaf.len(),
            Self::Branch(branch) => branch.start_of(branch.children.len()),
        }
    }

    /// Returns the node's right part, with its floor, if it had to split.
    fn insert(&mut self, entry: Entry) -> Option<(Entry, Node)> {
        match self {
            Self::Leaf(leaf) => {
                leaf.prefetch();
                let place = leaf.count_up_to(entry);
                leaf.insert(place, entry);
                // Rising keys would leave every leaf half empty.
                let cut = if place + 1 == CAPACITY { place } else { CAPACITY / 2 };
                (leaf.len() == CAPACITY).then(|| (leaf.at(cut), Self::Leaf(Box::new(leaf.split_off(cut)))))
            }
            Self::Branch(branch) => {
                let child = branch.floors.count_up_to(entry);
                branch.count_after(child, 1);
                let right = branch.children[child].insert(entry)?;
                branch.adopt(child, right)
            }
        }
    }

    fn remove(&mut self, entry: Entry) -> bool {
        match self {
            Self::Leaf(leaf) => {
                leaf.prefetch();
                let place = leaf.count_up_to(entry).checked_sub(1).filter(|&place| leaf.at(place) == entry);
                place.inspect(|&place| leaf.remove(place)).is_some()
            }
            Self::Branch(branch) => {
                let child = branch.floors.count_up_to(entry);
                if !branch.children[child].remove(entry) {
                    return false;
                }
                branch.count_after(child, -1);
                if branch.start_of(child) == branch.start_of(child + 1) {
                    branch.drop_child(child);
                }
                true
            }
        }
    }

    fn visit(&self, ranks: Range<usize>, visit: &mut impl FnMut(Entry)) {
        match self {
            Self::Leaf(leaf) => (ranks.start..ranks.end.min(leaf.len())).for_each(|place| visit(leaf.at(place))),
            Self::Branch(branch) => {
                let children = branch.child_at(ranks.start)..branch.children.len();
                for child in children.take_while(|&child| branch.start_of(child) < ranks.end) {
                    let start = branch.start_of(child);
                    branch.children[child].visit(ranks.start.saturating_sub(start)..ranks.end - start, visit);
                }
            }
        }
    }
}

impl Branch {
    fn new(floors: Entries, children: SmallVec<[Node; CAPACITY]>) -> Box<Self> {
        let mut starts = [0; CAPACITY + 1];
        for (place, child) in children.iter().enumerate() {
            starts[place + 1] = starts[place] + child.len() as u32;
        }
        Box::new(Self { floors, starts, children })
    }

    #[inline(always)]
    fn start_of(&self, child: usize) -> usize {
        self.starts[child] as usize
    }

    fn child_at(&self, rank: usize) -> usize {
        self.starts[1..=self.children.len()].partition_point(|&end| end as usize <= rank)
    }

    /// Notes that `child` has gained or lost an entry. A loop of fixed length runs in vector registers.
    #[inline(always)]
    fn count_after(&mut self, child: usize, change: i32) {
        for (before, start) in (0..).zip(&mut self.starts[1..]) {
            *start = start.wrapping_add_signed(if before >= child as i32 { change } else { 0 });
        }
    }

    /// Takes in the right part of `child`, and returns its own if it had to split.
    #[inline(never)]
    fn adopt(&mut self, child: usize, (floor, right): (Entry, Node)) -> Option<(Entry, Node)> {
        self.starts.copy_within(child + 1..=self.children.len(), child + 2);
        self.starts[child + 1] -= right.len() as u32;
        self.floors.insert(child, floor);
        self.children.insert(child + 1, right);
        (self.children.len() == CAPACITY).then(|| {
            let (half, floor) = (CAPACITY / 2, self.floors.at(CAPACITY / 2 - 1));
            let right = Self::new(self.floors.split_off(half), self.children.drain(half..).collect());
            self.floors.remove(half - 1);
            (floor, Node::Branch(right))
        })
    }

    fn drop_child(&mut self, child: usize) {
        self.starts.copy_within(child + 1.., child);
        self.children.remove(child);
        if !self.children.is_empty() {
            self.floors.remove(child.saturating_sub(1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Seed, below};

    #[test]
    fn agrees_with_a_sorted_list_as_it_grows_and_empties() {
        let mut model: Vec<Entry> = (0..3000).map(|tag| Entry::new(Key(u128::from(tag) / 2), tag)).collect();
        let mut set = CountedSet::from_sorted(&model);
        for turn in 0..40_000 {
            let bits = Seed::new(7).hash(turn);
            let growing = (turn / 10_000) % 2 == 0;
            if bits % 10 < if growing { 8 } else { 1 } {
                let entry = Entry::new(Key(below(bits, 2000).into()), 3000 + turn);
                model.insert(model.partition_point(|other| *other < entry), entry);
                set.insert(entry);
            } else if !model.is_empty() {
                set.remove(model.remove(below(bits, model.len() as u64) as usize));
            }
            let (key, rank) = (Key(u128::from(bits % 2001)), (bits % 9000) as usize);
            assert_eq!(set.seek(key).rank, model.partition_point(|entry| entry.key() < key));
            assert_eq!(set.seek(key).ranks_up_to(key).end, model.partition_point(|entry| entry.key() <= key));
            assert_eq!(set.seek(key).key_at(rank), model.get(rank).map(Entry::key));
            assert!(set.entries(rank..rank + 70).iter().eq(model.iter().skip(rank).take(70)));
        }
    }
}
