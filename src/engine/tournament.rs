use std::hint::select_unpredictable;

use crate::units::Time;

/// Finds the stream whose next arrival comes first. Which that is cannot be predicted, so the
/// matches are played without branches.
#[derive(Debug)]
pub struct Tournament {
    /// A binary tree with its root at 1. Each node holds the earliest time below it and its stream.
    nodes: Vec<(Time, usize)>,
}

impl Tournament {
    pub fn new(streams: usize) -> Self {
        Self { nodes: vec![(Time::NEVER, 0); 2 * streams.next_power_of_two()] }
    }

    #[inline(always)]
    pub fn winner(&self) -> (Time, usize) {
        self.nodes[1]
    }

    #[inline(always)]
    pub fn enter(&mut self, mut stream: usize, mut time: Time) {
        let mut node = self.nodes.len() / 2 + stream;
        self.nodes[node] = (time, stream);
        while node > 1 {
            let (rival_time, rival) = self.nodes[node ^ 1];
            // A tie goes to the stream on the left.
            let is_beaten = (rival_time < time) | ((rival_time == time) & (node & 1 == 1));
            time = select_unpredictable(is_beaten, rival_time, time);
            stream = select_unpredictable(is_beaten, rival, stream);
            node /= 2;
            self.nodes[node] = (time, stream);
        }
    }
}
