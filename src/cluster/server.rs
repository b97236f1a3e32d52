use std::cmp::Reverse;
use std::collections::BinaryHeap;

use prefetch_index::prefetch_index;

use crate::units::{ServerId, Time};

/// Each server is one first-come, first-served queue in front of some cores.
///
/// Work is admitted only at the current time and never moved or repriced, so the time at which each
/// core is next free says all there is to know about the queue.
#[derive(Debug)]
pub struct Servers {
    cores: u32,
    queues: Vec<Queue>,
    /// By server, if they have more than one.
    other_cores: Vec<BinaryHeap<Reverse<Time>>>,
}

/// What every request needs of a server, four to a cache line.
#[derive(Debug, Clone, Copy, Default)]
struct Queue {
    next_free: Time,
    /// The core time of all the work admitted so far, wrapping.
    admitted: u64,
}

impl Servers {
    pub(super) fn new(cores: u32) -> Self {
        Self { cores, queues: Vec::new(), other_cores: Vec::new() }
    }

    /// How many there have ever been.
    pub fn len(&self) -> usize {
        self.queues.len()
    }

    pub(super) fn grow_to(&mut self, count: usize) {
        self.queues.resize(count, Queue::default());
        if self.cores > 1 {
            self.other_cores.resize(count, vec![Reverse(Time::ZERO); self.cores as usize - 1].into());
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, server: ServerId) {
        prefetch_index(&self.queues, server.index());
    }

    /// When work that arrives now would start.
    #[inline(always)]
    pub fn start_time(&self, server: ServerId, now: Time) -> Time {
        self.queues[server.index()].next_free.max(now)
    }

    /// Takes the core that is free first.
    #[inline(always)]
    pub fn occupy(&mut self, server: ServerId, start: Time, finish: Time) {
        let queue = &mut self.queues[server.index()];
        queue.admitted = queue.admitted.wrapping_add(finish.0.wrapping_sub(start.0));
        queue.next_free = finish;
        if self.cores > 1 {
            self.find_next_core(server);
        }
    }

    #[inline(never)]
    fn find_next_core(&mut self, server: ServerId) {
        let next_free = &mut self.queues[server.index()].next_free;
        if let Some(mut core) = self.other_cores[server.index()].peek_mut().filter(|core| core.0 < *next_free) {
            std::mem::swap(&mut core.0, next_free);
        }
    }

    /// The core time worked off by `now`, wrapping.
    pub fn worked(&self, server: ServerId, now: Time) -> u64 {
        let Queue { next_free, admitted } = self.queues[server.index()];
        let others = self.other_cores.get(server.index()).into_iter().flatten();
        others.map(|core| core.0).chain([next_free]).fold(admitted, |worked, free| worked.wrapping_sub((free - now).0))
    }
}
