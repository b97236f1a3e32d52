use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::event::Event;
use crate::units::Time;

/// A heap this small stays in the cache, and takes any event.
const SMALL_HEAP: usize = 1024;
/// A bucket of far events spans 2^24 ns, or 17 ms.
const BUCKET_BITS: u32 = 24;
/// Events more than this many buckets ahead, about 20 minutes, go to the heap after all.
const MOST_BUCKETS: u64 = 1 << 16;
/// An event joins the queue if it belongs no further than this from its end.
const QUEUE_REACH: usize = 48;

/// The time, the order of scheduling and the event, from the high bits down.
type Entry = u128;
const NONE: Entry = Entry::MAX;

fn time_of(entry: Entry) -> Time {
    Time((entry >> 64) as u64)
}

/// Events in order of time, and of scheduling at one time.
///
/// Most events lie about one latency ahead, so they arrive nearly in order and need only a queue.
/// The others go to a heap. In overload, far too many retries wait for one heap, so they are put in
/// buckets by time, and each bucket is sorted into the queue when its turn comes.
#[derive(Debug)]
pub struct Agenda {
    /// Those before `front` are over. A plain list is quicker to insert into than a ring.
    queue: Vec<Entry>,
    front: usize,
    heap: BinaryHeap<Reverse<Entry>>,
    buckets: VecDeque<Vec<Entry>>,
    /// The time of the first bucket, in buckets.
    first_bucket: u64,
    /// The lowest entry of the heap, or the start of the first bucket.
    first_aside: Entry,
    /// The same with the queue.
    first: Entry,
    scheduled: u32,
}

impl Agenda {
    pub fn new() -> Self {
        let (queue, heap, buckets) = Default::default();
        Self { queue, front: 0, heap, buckets, first_bucket: 0, first_aside: NONE, first: NONE, scheduled: 0 }
    }

    #[inline(always)]
    pub fn schedule(&mut self, time: Time, event: Event) {
        self.schedule_packed(time, event.pack());
    }

    #[inline]
    fn schedule_packed(&mut self, time: Time, event: u32) {
        self.scheduled = self.scheduled.wrapping_add(1);
        let entry = (u128::from(time.0) << 64) | (u128::from(self.scheduled) << 32) | u128::from(event);
        self.first = self.first.min(entry);
        if !self.buckets.is_empty() || !self.join_queue(entry) {
            self.put_aside(entry);
        }
    }

    #[inline(always)]
    fn join_queue(&mut self, entry: Entry) -> bool {
        let mut place = self.queue.len() - self.front;
        if place > QUEUE_REACH && self.queue[self.queue.len() - QUEUE_REACH] > entry {
            return false;
        }
        if self.front > 4 * place + QUEUE_REACH {
            self.queue.drain(..std::mem::take(&mut self.front));
        }
        self.queue.push(entry);
        let queue = &mut self.queue[self.front..][..=place];
        while place > 0 && time_of(queue[place - 1]) > time_of(entry) {
            queue[place] = queue[place - 1];
            place -= 1;
        }
        queue[place] = entry;
        true
    }

    #[inline(never)]
    fn put_aside(&mut self, entry: Entry) {
        let bucket = time_of(entry).0 >> BUCKET_BITS;
        if self.buckets.is_empty() && self.heap.len() >= SMALL_HEAP {
            self.first_bucket = (self.horizon().0 >> BUCKET_BITS) + 1;
            self.buckets.push_back(Vec::new());
        }
        match bucket.checked_sub(self.first_bucket).filter(|&ahead| ahead < MOST_BUCKETS && !self.buckets.is_empty()) {
            Some(ahead) => {
                self.buckets.resize_with(self.buckets.len().max(ahead as usize + 1), Vec::new);
                self.buckets[ahead as usize].push(entry);
            }
            None => self.heap.push(Reverse(entry)),
        }
        self.find_first_aside();
    }

    /// No event comes before this time.
    #[inline(always)]
    pub fn horizon(&self) -> Time {
        time_of(self.first)
    }

    /// The event at the horizon, if there is one just then. Otherwise the horizon moves on.
    #[inline]
    pub fn pop(&mut self) -> Option<Event> {
        let entry = match self.queue.get(self.front) {
            Some(&entry) if entry == self.first => {
                self.front += 1;
                Some(entry)
            }
            _ => self.pop_aside(),
        };
        self.first = self.queue.get(self.front).map_or(self.first_aside, |&queued| queued.min(self.first_aside));
        entry.map(|entry| Event::unpack(entry as u32))
    }

    #[inline(never)]
    fn pop_aside(&mut self) -> Option<Entry> {
        let is_in_heap = self.heap.peek() == Some(&Reverse(self.first));
        let entry = if is_in_heap { self.heap.pop().map(|entry| entry.0) } else { self.pour_bucket() };
        self.find_first_aside();
        entry
    }

    fn find_first_aside(&mut self) {
        let bucket = if self.buckets.is_empty() { NONE } else { u128::from(self.first_bucket) << (64 + BUCKET_BITS) };
        self.first_aside = self.heap.peek().map_or(bucket, |entry| entry.0.min(bucket));
    }

    /// The events that are in order and next to come.
    pub fn queued(&self) -> impl Iterator<Item = Event> {
        self.queue[self.front..].iter().map(|&entry| Event::unpack(entry as u32))
    }

    #[inline(never)]
    fn pour_bucket(&mut self) -> Option<Entry> {
        let entries = self.buckets.pop_front()?;
        self.first_bucket += 1;
        // A bucket is in the order of scheduling, so half as many bits sort it: the time within it, and the place.
        let short_key = |(place, &entry): (u64, &Entry)| (time_of(entry).0 << (64 - BUCKET_BITS)) | place;
        let mut order: Vec<u64> = (0..).zip(&entries).map(short_key).collect();
        order.sort_unstable();
        self.heap.extend(self.queue.drain(..).skip(std::mem::take(&mut self.front)).map(Reverse));
        self.queue.extend(order.into_iter().map(|key| entries[key as u32 as usize]));
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Seed, below};

    #[test]
    fn events_come_by_time_and_then_in_the_order_of_scheduling() {
        let mut agenda = Agenda::new();
        let (mut now, mut scheduled, mut seen) = (Time::ZERO, 0, Vec::new());
        loop {
            for _ in (0..3).take_while(|_| scheduled < 30_000).collect::<Vec<_>>() {
                let delay = Time::from_millis(below(Seed::new(1).hash(scheduled.into()), 300));
                agenda.schedule(now + delay, Event::Turn { stream: scheduled });
                scheduled += 1;
            }
            now = agenda.horizon();
            match agenda.pop() {
                Some(Event::Turn { stream }) => seen.push((now, stream)),
                _ if now == Time::NEVER => break,
                _ => {}
            }
        }
        assert!(seen.is_sorted() && seen.len() == scheduled as usize);
    }
}
