//! Takes down the cluster's state, slice by slice.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::heat::HeatLog;
use super::world::World;
use crate::cluster::{LoadSample, Usage, best_division};
use crate::plan::Plan;
use crate::recording::{Harm, KeyspaceState, Label, ServerLoad, Slice, Spread, TabletLoad};
use crate::schema::KeyRange;
use crate::units::{Key, KeyspaceId, ServerId, TabletId, Time};

const MOST_SERVERS: usize = 256;
const MOST_HARM: usize = 256;
const HOTTEST_TABLETS: usize = 12;
/// The tablets that are described because requests were hurt on them or their servers.
const SUSPECT_TABLETS: usize = 48;
/// A server's worth of work is sampled at least this often in each tick and slice.
const SAMPLES_PER_SERVER: u64 = 64;
/// But a short slice does not get more than one sample for this many rows.
const ROWS_PER_SAMPLE: u64 = 100;
const SAMPLES_FOR_A_SPREAD: std::ops::RangeInclusive<usize> = 8..=256;

pub struct Survey<'p> {
    plan: &'p Plan,
    pub slices: Vec<Slice>,
    /// By keyspace.
    pub histories: Vec<Vec<KeyspaceState>>,
    pub heat: HeatLog,
    pub node_hours: f64,
    collected_at: Time,
    /// Since the last slice: by tablet, by server and by keyspace.
    tablets: Vec<Usage>,
    servers: Vec<ServerSums>,
    samples: Vec<Vec<LoadSample>>,
}

#[derive(Debug, Clone, Copy, Default)]
struct ServerSums {
    usage: Usage,
    /// Speed times nanoseconds, while it was in the cluster.
    capacity: f64,
    /// The core time that it had worked by the last slice.
    worked_before: u64,
}

impl<'p> Survey<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let keyspaces = plan.schema.keyspaces.len();
        Self {
            plan,
            slices: Vec::new(),
            histories: vec![Vec::new(); keyspaces],
            heat: HeatLog::new(plan),
            node_hours: 0.0,
            collected_at: Time::ZERO,
            tablets: Vec::new(),
            servers: Vec::new(),
            samples: vec![Vec::new(); keyspaces],
        }
    }

    /// Takes in the last beat's load.
    pub fn collect(&mut self, now: Time, world: &mut World) {
        let (cluster, pace) = (&mut world.cluster, self.plan.pace);
        self.tablets.resize(cluster.tablets.len(), Usage::default());
        self.servers.resize(cluster.pool.servers.len(), ServerSums::default());
        let wanted = self.heat.samples_per_slice as f64 / pace.beats_per_slice as f64;
        let constants = &self.plan.cluster.constants;
        let gap_within = |time: Time| time * u64::from(constants.cores) / SAMPLES_PER_SERVER;
        let widest_gap =
            gap_within(pace.beat).max(constants.write_cost * ROWS_PER_SAMPLE).min(gap_within(constants.tick));
        for (keyspace, samples) in self.plan.schema.keyspace_ids().zip(&mut self.samples) {
            let used = |tablet: TabletId, server: ServerId, usage| {
                self.tablets[tablet.index()] += usage;
                self.servers[server.index()].usage += usage;
            };
            cluster.collect(keyspace, wanted, widest_gap.max(Time(1)), used, samples);
            HeatLog::thin(samples);
        }
        let since = std::mem::replace(&mut self.collected_at, now);
        let mut members = 0.0;
        for server in cluster.pool.ids().filter(|&server| cluster.pool.is_member(server)) {
            self.servers[server.index()].capacity += cluster.pool.capacity_over(server, since..now);
            members += 1.0;
        }
        self.node_hours += members * (now - since.max(self.plan.warmup)).as_secs() / 3600.0;
    }

    pub fn close_slice(&mut self, now: Time, world: &mut World) {
        let start = self.slices.last().map_or(Time::ZERO, |slice| slice.end);
        let full = (now - start).0 as f64 * f64::from(self.plan.cluster.constants.cores);
        let retried = self.servers.iter().map(|sums| sums.usage.retried as f64).sum::<f64>() / full;
        let mut servers = self.server_loads(start, now, world);
        let harm = take_harm(world);
        let tablets = self.tablet_loads(&harm, full, world);
        let sum = |part: fn(&ServerLoad) -> f64| servers.iter().map(part).fold(0.0, |sum, part| sum + part);
        let (capacity, offered) = (sum(|server| server.capacity), sum(|server| server.offered));
        let served = sum(|server| server.busy * server.capacity);
        let server_count = servers.iter().filter(|server| world.cluster.pool.is_member(server.server)).count() as u32;
        if servers.len() > MOST_SERVERS {
            servers.select_nth_unstable_by(MOST_SERVERS, |left, right| {
                right.offered.total_cmp(&left.offered).then(left.server.cmp(&right.server))
            });
            servers.truncate(MOST_SERVERS);
            servers.shrink_to_fit();
            servers.sort_by_key(|server| server.server);
        }
        self.slices.push(Slice {
            start,
            end: now,
            server_count,
            capacity,
            offered,
            retried,
            served,
            servers,
            tablets,
            harm: shorten(harm),
        });
        self.close_keyspaces(full, world);
    }

    /// Adds the harm done after the last slice to that slice.
    pub fn add_late_harm(&mut self, world: &mut World) {
        if let Some(slice) = self.slices.last_mut() {
            slice.harm = shorten([std::mem::take(&mut slice.harm), take_harm(world)].concat());
        }
    }

    fn server_loads(&mut self, start: Time, now: Time, world: &World) -> Vec<ServerLoad> {
        let pool = &world.cluster.pool;
        let length = (now - start).0 as f64;
        let full = length * f64::from(self.plan.cluster.constants.cores);
        let loads = pool.ids().zip(&mut self.servers).map(|(id, sums)| {
            let before = std::mem::replace(
                sums,
                ServerSums { worked_before: pool.servers.worked(id, now), ..ServerSums::default() },
            );
            ServerLoad {
                server: id,
                offered: before.usage.work as f64 / full,
                busy: (sums.worked_before.wrapping_sub(before.worked_before) as i64 as f64 / full).clamp(0.0, 1.0),
                capacity: before.capacity / length,
                backlog: pool.servers.start_time(id, now) - now,
                tablets: pool.tablet_count(id),
            }
        });
        loads.filter(|load| pool.is_member(load.server) || load.offered > 0.0).collect()
    }

    fn tablet_loads(&self, harm: &[Harm], full: f64, world: &World) -> Vec<TabletLoad> {
        let (cluster, schema) = (&world.cluster, &self.plan.schema);
        let chosen = self.tablets_that_matter(harm, world);
        let mut samples: HashMap<TabletId, Vec<LoadSample>> =
            chosen.iter().map(|&tablet| (tablet, Vec::new())).collect();
        for sample in self.samples.iter().flatten().filter(|sample| !sample.is_retry) {
            samples.entry(sample.tablet).and_modify(|samples| samples.push(*sample));
        }
        let describe = |tablet: TabletId| {
            let (detail, usage) = (&cluster.details[tablet.index()], self.tablets[tablet.index()]);
            let label = |key| Label::boundary(schema, detail.keyspace, key);
            TabletLoad {
                tablet,
                keyspace: detail.keyspace,
                server: cluster.tablets[tablet.index()].server,
                start: label(detail.range.first),
                end: (detail.range.last < Key::MAX).then(|| label(detail.range.last.next())),
                rows: detail.rows,
                load: usage.work as f64 / full,
                retried: usage.retried as f64 / full,
                tombstones: usage.tombstones as f64 / full,
                spread: self.spread(detail.keyspace, &samples[&tablet]),
                unsplit: detail.unsplit,
            }
        };
        chosen.into_iter().map(describe).collect()
    }

    /// Hottest first.
    fn tablets_that_matter(&self, harm: &[Harm], world: &World) -> Vec<TabletId> {
        let heat = |tablet: &TabletId| (Reverse(self.tablets[tablet.index()].work), *tablet);
        let mut hottest: Vec<TabletId> =
            (0..self.tablets.len()).filter(|&tablet| self.tablets[tablet].work > 0).map(TabletId::at).collect();
        let mut hottest_on: HashMap<ServerId, TabletId> = HashMap::default();
        for &tablet in hottest.iter().filter(|_| !harm.is_empty()) {
            let best = hottest_on.entry(world.cluster.tablets[tablet.index()].server).or_insert(tablet);
            *best = std::cmp::min_by_key(*best, tablet, heat);
        }
        if hottest.len() > HOTTEST_TABLETS {
            hottest.select_nth_unstable_by_key(HOTTEST_TABLETS, heat);
            hottest.truncate(HOTTEST_TABLETS);
        }
        let places = harm.iter().filter_map(|harm| harm.place);
        for suspect in places.flat_map(|(tablet, server)| [hottest_on.get(&server).copied(), Some(tablet)]).flatten() {
            if hottest.len() < HOTTEST_TABLETS + SUSPECT_TABLETS && !hottest.contains(&suspect) {
                hottest.push(suspect);
            }
        }
        hottest.sort_by_key(heat);
        hottest
    }

    fn spread(&self, keyspace: KeyspaceId, samples: &[LoadSample]) -> Option<Spread> {
        if samples.len() < *SAMPLES_FOR_A_SPREAD.start() {
            return None;
        }
        let mut samples: Vec<LoadSample> =
            samples.iter().step_by(samples.len().div_ceil(*SAMPLES_FOR_A_SPREAD.end())).copied().collect();
        let divisible = best_division(&samples)?.1.min(steady_division(&samples));
        samples.sort_unstable_by_key(|sample| (sample.keys.first, sample.keys.last, sample.work));
        let work = |samples: &[LoadSample]| samples.iter().map(|sample| sample.work.0 as f64).sum::<f64>();
        let top = samples
            .chunk_by(|left, right| left.keys.first == right.keys.first)
            .max_by(|left, right| work(left).total_cmp(&work(right)))?;
        let middle = &samples[samples.len() / 20..samples.len() - samples.len() / 20];
        let label = |key| Label::new(&self.plan.schema, keyspace, key);
        Some(Spread {
            samples: samples.len() as u32,
            range: (label(middle[0].keys.first), label(middle.iter().map(|sample| sample.keys.last).max()?)),
            top_key: label(top[0].keys.first),
            top_share: work(top) / work(&samples),
            divisible,
        })
    }

    fn close_keyspaces(&mut self, full: f64, world: &World) {
        let mut work = vec![0.0; self.histories.len()];
        for (usage, detail) in self.tablets.iter_mut().zip(&world.cluster.details) {
            work[detail.keyspace.index()] += std::mem::take(usage).work as f64;
        }
        for keyspace in self.plan.schema.keyspace_ids() {
            self.histories[keyspace.index()].push(KeyspaceState {
                load: work[keyspace.index()] / full,
                tablets: world.cluster.directory(keyspace).entries().len() as u64,
                tombstones: world.storage.keys(keyspace).tombstones_in(KeyRange::ALL),
            });
            self.heat.add(keyspace, &self.samples[keyspace.index()], &world.cluster);
            self.samples[keyspace.index()].clear();
        }
    }
}

/// The most that one key takes off the busier side in both halves of `samples`. A walk through old keys needs this
/// test too: other traffic shows keys ahead of it, which divide its later work although they did not its earlier.
fn steady_division(samples: &[LoadSample]) -> f64 {
    let half = |at: usize| usize::from(at >= samples.len() / 2);
    let mut sorted: Vec<_> =
        samples.iter().enumerate().map(|(at, sample)| (sample.keys.first, half(at), sample.work.0 as f64)).collect();
    sorted.sort_by_key(|&(key, ..)| key);
    let (mut whole, mut left, mut best) = ([0.0_f64; 2], [0.0_f64; 2], 0.0_f64);
    sorted.iter().for_each(|&(_, half, work)| whole[half] += work);
    for same_key in sorted.chunk_by(|a, b| a.0 == b.0) {
        same_key.iter().for_each(|&(_, half, work)| left[half] += work);
        let lighter = |half: usize| left[half].min(whole[half] - left[half]) / whole[half].max(1.0);
        best = best.max(lighter(0).min(lighter(1)));
    }
    best
}

/// Worst first.
fn take_harm(world: &mut World) -> Vec<Harm> {
    let mut counts: Vec<_> = world.harm.drain().collect();
    counts.sort_unstable_by_key(|&(place, requests)| (Reverse(requests), place));
    let harm = counts.into_iter().map(|((stream, delay, tablet, server), requests)| Harm {
        stream,
        delay,
        keyspace: world.cluster.details[tablet.index()].keyspace,
        place: Some((tablet, server)),
        requests,
    });
    harm.collect()
}

/// Sums what lies beyond the worst places by stream, delay and keyspace.
fn shorten(mut harm: Vec<Harm>) -> Vec<Harm> {
    harm.sort_by_key(|harm| (harm.place.is_none(), Reverse(harm.requests)));
    let mut rest = BTreeMap::new();
    for harm in harm.drain(MOST_HARM.min(harm.len())..) {
        rest.entry((harm.stream, harm.delay, harm.keyspace))
            .or_insert(Harm { place: None, requests: 0, ..harm })
            .requests += harm.requests;
    }
    harm.extend(rest.into_values());
    harm.shrink_to_fit();
    harm
}
