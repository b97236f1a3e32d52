use std::ops::{Index, IndexMut};

/// Numbered slots for things that come and go by the million. A freed slot keeps its value, so
/// that the next user inherits its allocations, and must reset it.
#[derive(Debug, Default)]
pub struct Pool<T> {
    slots: Vec<T>,
    free: Vec<u32>,
}

impl<T: Default> Pool<T> {
    #[inline]
    pub fn claim(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.slots.push(T::default());
            self.slots.len() as u32 - 1
        })
    }

    #[inline]
    pub fn free(&mut self, slot: u32) {
        self.free.push(slot);
    }

    /// Whether the next claim takes a new slot.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.free.is_empty()
    }

    /// Frees each slot of a [full](Self::is_full) pool that is not to be kept.
    pub fn free_unless(&mut self, mut keep: impl FnMut(u32, &T) -> bool) {
        self.free.extend((0..).zip(&self.slots).filter(|&(slot, value)| !keep(slot, value)).map(|(slot, _)| slot));
    }

    /// Free ones too.
    pub fn slots(&self) -> impl Iterator<Item = &T> {
        self.slots.iter()
    }

    /// The most that have been in use at once.
    pub fn peak(&self) -> u64 {
        self.slots.len() as u64
    }
}

impl<T> Index<u32> for Pool<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: u32) -> &T {
        &self.slots[slot as usize]
    }
}

impl<T> IndexMut<u32> for Pool<T> {
    #[inline(always)]
    fn index_mut(&mut self, slot: u32) -> &mut T {
        &mut self.slots[slot as usize]
    }
}
