use foldhash::HashMap;

use super::call::Blame;
use super::dispatch::Mishaps;
use super::points::Scratch;
use crate::cluster::Cluster;
use crate::plan::Plan;
use crate::plan::limits::LimitExceeded;
use crate::recording::Delay;
use crate::storage::Storage;
use crate::units::{ServerId, StreamId, TabletId, Time};

/// What all calls act on.
pub struct World<'p> {
    pub storage: Storage<'p>,
    pub cluster: Cluster<'p>,
    pub base_latency: Time,
    pub warmup: Time,
    /// The requests that were hurt since the last slice, by what held them up.
    pub harm: HashMap<(StreamId, Delay, TabletId, ServerId), u64>,
    pub scratch: Scratch,
    pub mishaps: Mishaps,
    pub exceeded: Option<LimitExceeded>,
    /// Numbers the calls' visits to tablets, and so measures the work of the run.
    pub visits: u64,
}

impl<'p> World<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let storage = Storage::new(&plan.schema, &plan.tracking);
        Self {
            cluster: Cluster::new(&plan.cluster, &storage),
            storage,
            base_latency: plan.cluster.constants.base_latency,
            warmup: plan.warmup,
            harm: HashMap::default(),
            scratch: Scratch::default(),
            mishaps: Mishaps::default(),
            exceeded: None,
            visits: 1,
        }
    }

    /// The first of `count` numbers by which calls tell tablets that they have been there.
    #[inline]
    pub fn reserve_visits(&mut self, count: usize) -> u64 {
        self.visits += count as u64;
        self.visits - count as u64
    }

    pub fn blame(&self, delay: Delay, length: Time, tablet: TabletId) -> Blame {
        Blame { length, cause: Some((delay, tablet, self.cluster.tablets[tablet.index()].server)) }
    }

    #[inline(never)]
    pub fn note_harm(&mut self, stream: u32, blame: Blame) {
        if let Some((delay, tablet, server)) = blame.cause {
            *self.harm.entry((StreamId(stream), delay, tablet, server)).or_default() += 1;
        }
    }
}
