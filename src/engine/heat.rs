//! Heatmaps. Their buckets hold equal shares of all the rows that the run knew, so they can be
//! drawn only at its end, and until then each slice keeps a sample of its work.

use std::rc::Rc;

use super::world::World;
use crate::cluster::{Cluster, Directory, LoadSample};
use crate::plan::Plan;
use crate::random::{Seed, unit};
use crate::recording::{HeatColumn, Heatmap, KeyspaceState, Label};
use crate::units::{Key, KeyspaceId, ServerId, TabletId};

const BUCKETS: usize = 128;
/// Rows are ranked among this many sampled keys for each bucket.
const RANKS_PER_BUCKET: usize = 32;
/// What all keyspaces and slices together keep, at 16 bytes each.
const SAMPLES_IN_ALL: u64 = 2 << 20;
const SAMPLES_PER_SLICE: (u64, u64) = (32, 1024);
/// A slice's samples are halved whenever they reach this many.
const MOST_SAMPLES_WAITING: usize = 1 << 18;
const MOST_BOUNDARIES: usize = 4 * BUCKETS;

/// A key without its last 32 bits, which no chart can show, and a server in their place.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Mark(u128);

impl Mark {
    const SERVER: u128 = u32::MAX as u128;

    fn new(key: Key, server: ServerId) -> Self {
        Self((key.0 & !Self::SERVER) | u128::from(server.0))
    }

    /// No lower than the key that it was made from.
    fn key(self) -> Key {
        Key(self.0 | Self::SERVER)
    }

    fn server(self) -> u32 {
        self.0 as u32
    }
}

/// One keyspace during one slice. Every point and span stands for the same work.
#[derive(Debug)]
struct Column {
    points: Vec<Mark>,
    spans: Vec<(Mark, Key)>,
    /// Where tablets begin. Most slices share theirs with the one before.
    tablets: Rc<[Mark]>,
}

#[derive(Debug)]
pub struct HeatLog {
    pub samples_per_slice: u64,
    /// By keyspace and slice.
    columns: Vec<Vec<Column>>,
}

impl HeatLog {
    pub fn new(plan: &Plan) -> Self {
        let (keyspaces, slices) = (plan.schema.keyspaces.len(), plan.duration.0.div_ceil(plan.pace.slice().0));
        let samples_per_slice =
            (SAMPLES_IN_ALL / (keyspaces.max(1) as u64 * slices)).clamp(SAMPLES_PER_SLICE.0, SAMPLES_PER_SLICE.1);
        Self { samples_per_slice, columns: std::iter::repeat_with(Vec::new).take(keyspaces).collect() }
    }

    /// Keeps a long slice of a huge load from holding millions of samples.
    pub fn thin(samples: &mut Vec<LoadSample>) {
        if samples.len() >= MOST_SAMPLES_WAITING {
            *samples = samples.chunks_exact(2).map(|pair| LoadSample { work: pair[0].work * 2, ..pair[0] }).collect();
        }
    }

    pub fn add(&mut self, keyspace: KeyspaceId, samples: &[LoadSample], cluster: &Cluster) {
        let columns = &mut self.columns[keyspace.index()];
        let mark = |key, tablet: TabletId| Mark::new(key, cluster.tablets[tablet.index()].server);
        let directory = cluster.directory(keyspace);
        let shown = directory.tablets().step_by(directory.entries().len().div_ceil(MOST_BOUNDARIES));
        let tablets: Vec<Mark> =
            shown.map(|tablet| mark(cluster.details[tablet.index()].range.first, tablet)).collect();
        let unchanged = columns.last().map(|last| last.tablets.clone()).filter(|last| **last == *tablets);
        let mut column =
            Column { points: Vec::new(), spans: Vec::new(), tablets: unchanged.unwrap_or_else(|| tablets.into()) };

        // Systematic resampling: one mark wherever the running sum of work passes a multiple of the step.
        let marks = self.samples_per_slice.min(4 * samples.len() as u64);
        let step = samples.iter().map(|sample| sample.work.0 as f64).sum::<f64>() / marks as f64;
        let mut ahead = step * unit(Seed::new(0).hash(columns.len() as u64));
        column.points.reserve_exact(marks as usize);
        for sample in samples {
            ahead -= sample.work.0 as f64;
            while ahead < 0.0 {
                ahead += step;
                match mark(sample.keys.first, sample.tablet) {
                    point if sample.keys.first == sample.keys.last => column.points.push(point),
                    first => column.spans.push((first, sample.keys.last)),
                }
            }
        }
        columns.push(column);
    }

    pub fn heatmap(&self, keyspace: KeyspaceId, history: &[KeyspaceState], world: &World) -> Heatmap {
        let columns = &self.columns[keyspace.index()];
        let scale = Scale::new(keyspace, columns, world);
        let schema = world.storage.population.schema();
        let mut drawn = Vec::with_capacity(columns.len());
        for unchanged in columns.chunk_by(|left, right| Rc::ptr_eq(&left.tablets, &right.tablets)) {
            let idle = unchanged[0].draw_tablets(&scale);
            let loads = unchanged.iter().zip(&history[drawn.len()..]);
            drawn.extend(loads.map(|(column, state)| column.draw(&scale, &idle, state.load)));
        }
        Heatmap { buckets: scale.firsts.iter().map(|&key| Label::new(schema, keyspace, key)).collect(), columns: drawn }
    }
}

/// Places keys among the rows.
struct Scale {
    /// Distinct keys, evenly spread over the rows.
    ranks: Vec<Key>,
    /// The first key of each bucket.
    firsts: Vec<Key>,
    buckets: Directory,
}

impl Scale {
    fn new(keyspace: KeyspaceId, columns: &[Column], world: &World) -> Self {
        let population = &world.storage.population;
        let rows = population.known_rows(population.schema().keyspace(keyspace).table);
        let mut ranks = population.sample_keys(keyspace, rows, (BUCKETS * RANKS_PER_BUCKET) as u64);
        if ranks.is_empty() {
            // A table without rows can still be asked for keys.
            ranks.extend(
                columns.iter().flat_map(|column| column.points.iter().take(RANKS_PER_BUCKET)).map(|point| point.key()),
            );
        }
        ranks.sort_unstable();
        ranks.dedup();
        ranks.resize(ranks.len().max(1), Key::MIN);
        let buckets = ranks.len().min(BUCKETS);
        let firsts: Vec<Key> = (0..buckets).map(|bucket| ranks[bucket * ranks.len() / buckets]).collect();
        let lasts = firsts[1..].iter().map(|next| next.previous()).chain([Key::MAX]);
        Self { buckets: Directory::new(lasts.map(|last| (last, TabletId::default())).collect()), firsts, ranks }
    }

    #[inline]
    fn bucket(&self, key: Key) -> usize {
        self.buckets.place_of(key)
    }

    /// How many buckets lie above a tablet that begins at `mark`.
    fn height(&self, mark: Mark) -> f32 {
        let rows_above = self.ranks.partition_point(|rank| rank.0 < mark.0 & !Mark::SERVER);
        (rows_above * self.firsts.len()) as f32 / self.ranks.len() as f32
    }
}

impl Column {
    /// The column as it would be without load.
    fn draw_tablets(&self, scale: &Scale) -> HeatColumn {
        let holder = |first: &Key| {
            self.tablets[self.tablets[1..].partition_point(|tablet| tablet.0 & !Mark::SERVER <= first.0)].server()
        };
        let mut boundaries: Vec<f32> = self.tablets[1..].iter().map(|&tablet| scale.height(tablet)).collect();
        boundaries.dedup_by_key(|height| (*height * 4.0) as u32);
        HeatColumn { load: Vec::new(), servers: scale.firsts.iter().map(holder).collect(), boundaries }
    }

    fn draw(&self, scale: &Scale, idle: &HeatColumn, load: f64) -> HeatColumn {
        let each = load as f32 / (self.points.len() + self.spans.len()) as f32;
        let mut servers = idle.servers.clone();
        let (mut loads, mut leads) = (vec![0.0; servers.len()], vec![0.0; servers.len()]);
        let points = self.points.iter().map(|&point| (point, scale.bucket(point.key()), 1));
        let spans = self.spans.iter().map(|&(first, last)| {
            let top = scale.bucket(first.key());
            (first, top, scale.bucket(last).saturating_sub(top) + 1)
        });
        for (mark, top, count) in points.chain(spans) {
            let share = each / count as f32;
            for bucket in top..top + count {
                loads[bucket] += share;
                // The Boyer-Moore majority vote, with weights.
                leads[bucket] += if servers[bucket] == mark.server() { share } else { -share };
                if leads[bucket] < 0.0 {
                    (servers[bucket], leads[bucket]) = (mark.server(), -leads[bucket]);
                }
            }
        }
        HeatColumn { load: loads, servers, boundaries: idle.boundaries.clone() }
    }
}
