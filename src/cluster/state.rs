use prefetch_index::prefetch_index;

use super::autoscaler::Autoscaler;
use super::directory::Directory;
use super::policy::{BalancePolicy, CompactionPolicy, SplitPolicy};
use super::pool::Pool;
use super::router::Router;
use super::sampler::Sampler;
use super::tablet::{Tablet, TabletDetail, TabletExtra};
use super::{Cuts, LoadSample, Part, Settings, Usage};
use crate::random::unit;
use crate::recording::{ChangeKind, ChangeLog};
use crate::schema::{KeyRange, Schema};
use crate::storage::{Population, Storage};
use crate::units::{Key, KeyspaceId, ServerId, TabletId, Time};

/// The sampled keys that decide each of a keyspace's equal shares, which are then within about 1%.
const KEYS_PER_SHARE: u64 = 8192;
/// With many shares, each gets fewer keys, down to the second number.
const KEYS_IN_ALL: (u64, u64) = (1 << 18, 64);
/// The rows that stand in for those of an empty table that is split beforehand.
const IMAGINED_ROWS: u64 = 1 << 16;
/// So many tablets, with their servers, stay in the second-level cache.
const CACHED_TABLETS: usize = 10_000;

/// Tablets and the servers that hold them.
pub struct Cluster<'p> {
    pub(super) settings: &'p Settings,
    pub(super) schema: &'p Schema,
    pub(super) partitions: Vec<Partition>,
    /// By id, with those that a merge has ended.
    pub tablets: Vec<Tablet>,
    extras: Vec<TabletExtra>,
    pub details: Vec<TabletDetail>,
    pub(super) splitters: Vec<Box<dyn SplitPolicy>>,
    /// How many have been made, so that each gets a seed of its own.
    splitters_made: u64,
    pub pool: Pool<'p>,
    pub log: ChangeLog,
    pub(super) balancer: Box<dyn BalancePolicy>,
    pub(super) compactor: Box<dyn CompactionPolicy>,
    pub(super) autoscaler: Option<Autoscaler<'p>>,
}

/// One keyspace's tablets.
pub(super) struct Partition {
    pub directory: Directory,
    sampler: Sampler,
    /// Its work in a recent beat.
    recent_work: f64,
    /// How many changes its key set had seen when the tablets' rows were counted.
    pub counted_at: u64,
}

impl<'p> Cluster<'p> {
    pub fn new(settings: &'p Settings, storage: &Storage<'p>) -> Self {
        let (schema, constants) = (storage.population.schema(), &settings.constants);
        let mut cluster = Self {
            settings,
            schema,
            partitions: Vec::new(),
            tablets: Vec::new(),
            extras: Vec::new(),
            details: Vec::new(),
            splitters: Vec::new(),
            splitters_made: 0,
            pool: Pool::new(settings),
            log: ChangeLog::new(schema.keyspaces.len()),
            balancer: (settings.policies.balance)(),
            compactor: (settings.policies.compaction)(),
            autoscaler: constants.autoscale.as_ref().map(Autoscaler::new),
        };
        cluster.balancer.seed(settings.seed.child("balance policy").hash(0));
        cluster.compactor.seed(settings.seed.child("compaction policy").hash(0));
        for keyspace in schema.keyspace_ids() {
            cluster.add_keyspace(keyspace, &storage.population);
            cluster.count_rows(keyspace, storage);
        }
        cluster
    }

    fn add_keyspace(&mut self, keyspace: KeyspaceId, population: &Population) {
        let described = self.schema.keyspace(keyspace);
        let name = described
            .index
            .iter()
            .flatten()
            .fold(self.schema.tables[described.table].name.clone(), |name, field| name + "," + field);
        let seed = self.settings.seed.child(&name);
        let mut firsts = vec![Key::MIN];
        match &self.settings.cuts[keyspace.index()] {
            Cuts::At(keys) => firsts.extend(keys),
            Cuts::Shares(count) => firsts.extend(equal_shares(population, keyspace, *count)),
        }
        firsts.dedup();
        let lasts = firsts.iter().skip(1).map(|next| next.previous()).chain([Key::MAX]);
        let entries = (0..).zip(firsts.iter().zip(lasts)).map(|(place, (&first, last))| {
            let server = if self.settings.is_elastic() {
                self.pool.grow()
            } else {
                ServerId::at(self.tablets.len() % self.pool.size as usize)
            };
            let tablet = Tablet { server, ..Tablet::default() };
            (last, self.add_tablet(tablet, keyspace, KeyRange { first, last }, unit(seed.child("phase").hash(place))))
        });
        let directory = Directory::new(entries.collect());
        self.partitions.push(Partition { directory, sampler: Sampler::new(seed), recent_work: 0.0, counted_at: 0 });
    }

    pub(super) fn add_tablet(&mut self, tablet: Tablet, keyspace: KeyspaceId, range: KeyRange, phase: f64) -> TabletId {
        self.pool.tablet_counts[tablet.server.index()] += 1;
        self.tablets.push(tablet);
        self.extras.push(TabletExtra::default());
        let splitter = self.new_splitter();
        self.splitters.push(splitter);
        self.details.push(TabletDetail {
            keyspace,
            range,
            rows: 0,
            unsplit: None,
            usage: Usage::default(),
            samples: Vec::new(),
            mean_load: 0.0,
            warm_at: Time::ZERO,
            moved_at: None,
            phase,
        });
        TabletId::at(self.tablets.len() - 1)
    }

    pub(super) fn new_splitter(&mut self) -> Box<dyn SplitPolicy> {
        let mut splitter = (self.settings.policies.split)();
        splitter.seed(self.settings.seed.child("split policy").hash(self.splitters_made));
        self.splitters_made += 1;
        splitter
    }

    pub fn directory(&self, keyspace: KeyspaceId) -> &Directory {
        &self.partitions[keyspace.index()].directory
    }

    /// Every tablet, in order of keyspace and key.
    pub fn live_tablets(&self) -> impl Iterator<Item = TabletId> {
        self.partitions.iter().flat_map(|partition| partition.directory.tablets())
    }

    /// Finds the tablets of `keys`. If there are too many to stay in the cache, it asks for their memory.
    #[inline(always)]
    pub fn locate_each(&self, keyspace: KeyspaceId, keys: &[Key], tablets: &mut [TabletId]) {
        let directory = self.directory(keyspace);
        if self.tablets.len() <= CACHED_TABLETS {
            return directory.locate_each(keys, tablets);
        }
        keys.iter().for_each(|&key| directory.prefetch(key));
        for (tablet, &key) in tablets.iter_mut().zip(keys) {
            *tablet = directory.locate(key);
            prefetch_index(&self.tablets, tablet.index());
        }
    }

    /// The same for the servers that `parts` are about to queue on.
    pub fn prefetch_servers(&self, parts: &[Part]) {
        if self.tablets.len() > CACHED_TABLETS {
            parts.iter().for_each(|part| self.pool.servers.prefetch(part.server));
        }
    }

    #[inline(always)]
    pub fn router(&mut self, keyspace: KeyspaceId, now: Time, is_retry: bool) -> Router<'_> {
        let Partition { directory, sampler, .. } = &mut self.partitions[keyspace.index()];
        Router { directory, sampler, tablets: &mut self.tablets, extras: &mut self.extras, now, is_retry }
    }

    /// Hands over what a keyspace was offered in the last beat, and keeps it for the next tick.
    /// The next beat is to give about `wanted` samples, and at least one for each `widest_gap` of work.
    pub fn collect(
        &mut self,
        keyspace: KeyspaceId,
        wanted: f64,
        widest_gap: Time,
        mut used: impl FnMut(TabletId, ServerId, Usage),
        samples: &mut Vec<LoadSample>,
    ) {
        let partition = &mut self.partitions[keyspace.index()];
        let mut work = 0.0;
        for id in partition.directory.tablets() {
            let tablet = &mut self.tablets[id.index()];
            if tablet.parts > 0 {
                let usage = tablet.take_usage(&mut self.extras[id.index()]);
                self.details[id.index()].usage += usage;
                work += usage.work as f64;
                used(id, tablet.server, usage);
            }
        }
        // Where beats are too short for a sample each, the gap must follow many of them.
        let weight = if partition.recent_work == 0.0 { 1.0 } else { (wanted / 64.0).min(1.0) };
        partition.recent_work += (work - partition.recent_work) * weight;
        let gap = Time((partition.recent_work / wanted) as u64).min(widest_gap);
        let burst = 64
            + (2.0 * wanted + 256.0 * partition.directory.entries().len() as f64)
                .min(2.0 * (wanted + work / widest_gap.0 as f64)) as usize;
        for sample in partition.sampler.restart(gap, burst) {
            self.details[sample.tablet.index()].samples.push(sample);
            samples.push(sample);
        }
    }

    pub(super) fn note(&mut self, now: Time, kind: ChangeKind, tablet: TabletId) {
        let detail = &self.details[tablet.index()];
        self.log.note(
            now,
            kind,
            self.schema,
            (detail.keyspace, detail.range.first),
            tablet,
            self.tablets[tablet.index()].server,
        );
    }
}

/// The keys that cut a keyspace into `count` parts with equal numbers of rows.
fn equal_shares(population: &Population, keyspace: KeyspaceId, count: u64) -> Vec<Key> {
    if count < 2 {
        return Vec::new();
    }
    let schema = population.schema();
    let table = schema.keyspace(keyspace).table;
    let rows = [schema.tables[table].rows, population.known_rows(table)].into_iter().find(|&rows| rows > 0);
    let fair_share = KEYS_IN_ALL.0 / (schema.keyspaces.len() as u64).isqrt();
    let wanted = (count * KEYS_PER_SHARE).min(fair_share).max(count * KEYS_IN_ALL.1).min(KEYS_IN_ALL.0 * 16);
    let mut keys = population.sample_keys(keyspace, rows.unwrap_or(IMAGINED_ROWS.max(count)), wanted);
    let mut ranks: Vec<usize> = (0..count).map(|share| (share * keys.len() as u64 / count) as usize).collect();
    ranks.dedup();
    select_ranks(&mut keys, &ranks, 0);
    ranks.iter().map(|&rank| keys[rank]).filter(|&cut| cut > keys[0]).collect()
}

/// Puts the keys with these rising ranks where a sort would, which takes a fraction of its time. `keys[0]` has rank `first`.
fn select_ranks(keys: &mut [Key], ranks: &[usize], first: usize) {
    let (lower, [middle, higher @ ..]) = ranks.split_at(ranks.len() / 2) else { return };
    let (below, _, above) = keys.select_nth_unstable(middle - first);
    select_ranks(below, lower, first);
    select_ranks(above, higher, middle + 1);
}
