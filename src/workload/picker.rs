use std::ops::Range;

use foldhash::HashSet;
use rand::Rng as _;

use super::Rows;
use super::candidates::Candidates;
use super::key_order::KeyOrder;
use crate::random::{Permutation, Rng, Seed, Skew, below, unit};
use crate::scenario::Pick;
use crate::schema::{Row, TableId};
use crate::storage::Population;

/// After this many draws of rows that are gone or already taken, the next free row will do.
const TRIES: u32 = 32;

/// Chooses distinct live rows.
#[derive(Debug)]
pub(super) struct Picker {
    table: TableId,
    method: Method,
    taken: HashSet<Row>,
}

#[derive(Debug)]
#[repr(u8)]
enum Method {
    Draw(Popularity),
    Oldest,
    Latest,
    Missing,
    KeyOrder(KeyOrder),
    Shuffled { seed: Seed, rest: Option<(Permutation, u64, Range<u64>)> },
}

#[derive(Debug)]
#[repr(u8)]
enum Popularity {
    Even,
    /// Rows born during the run rank below those present at its start.
    Zipf {
        ranks: Ranks,
        scatter: Option<Permutation>,
        seed: Seed,
    },
    HashedZipf {
        skew: Skew,
        rows: u64,
        seed: Seed,
    },
    Recent(Ranks),
    Hotspot {
        hot: f64,
        share: f64,
    },
}

/// Zipf's law over a number of rows that may grow.
#[derive(Debug)]
struct Ranks {
    exponent: f64,
    count: u64,
    skew: Skew,
}

impl Ranks {
    fn new(exponent: f64) -> Self {
        Self { exponent, count: 1, skew: Skew::zipf(1, exponent) }
    }

    /// It may be `count` or more, and must then be drawn again.
    #[inline(always)]
    fn draw(&mut self, count: u64, bits: u64) -> u64 {
        if count > self.count {
            self.count = count.max(self.count + self.count / 32);
            self.skew = Skew::zipf(self.count, self.exponent);
        }
        self.skew.rank(bits)
    }
}

impl Popularity {
    /// The place may lie outside the candidates.
    #[inline(always)]
    fn place(&mut self, candidates: &Candidates, rng: &mut Rng) -> u64 {
        let (places, origin, bits) = (&candidates.places, candidates.origin, rng.next_u64());
        let ever = places.end.saturating_sub(origin);
        match self {
            Self::Even => places.start + below(bits, candidates.len()),
            Self::Zipf { ranks, scatter, seed } => {
                origin + scatter.get_or_insert_with(|| Permutation::new(*seed, ever)).forward(ranks.draw(ever, bits))
            }
            Self::HashedZipf { skew, rows, seed } => {
                // Hot rows stay put while the table grows a little, and new ones come up after that.
                if ever > *rows + *rows / 4 {
                    *rows = ever;
                }
                origin + below(seed.hash(skew.rank(bits)), *rows)
            }
            Self::Recent(ranks) => places.end.wrapping_sub(1 + ranks.draw(candidates.len(), bits)),
            Self::Hotspot { hot, share } => {
                let hot_rows = ((candidates.len() as f64 * *hot) as u64).max(1);
                match unit(rng.next_u64()) < *share {
                    true => places.start + below(bits, hot_rows),
                    false => places.start + hot_rows + below(bits, candidates.len().saturating_sub(hot_rows)),
                }
            }
        }
    }
}

impl Picker {
    /// `popularity` decides which rows are hot, and `seed` the order of a shuffle.
    pub fn new(pick: &Pick, table: TableId, popularity: Seed, seed: Seed) -> Self {
        let method = match *pick {
            Pick::Uniform | Pick::Step { .. } => Method::Draw(Popularity::Even),
            Pick::Zipf { zipf, items: None } => {
                Method::Draw(Popularity::Zipf { ranks: Ranks::new(zipf), scatter: None, seed: popularity })
            }
            Pick::Zipf { zipf, items: Some(items) } => {
                Method::Draw(Popularity::HashedZipf { skew: Skew::zipf(items, zipf), rows: 0, seed: popularity })
            }
            Pick::Recent { recent } => Method::Draw(Popularity::Recent(Ranks::new(recent))),
            Pick::Hotspot { hot, share } => Method::Draw(Popularity::Hotspot { hot: hot.0, share: share.0 }),
            Pick::Oldest => Method::Oldest,
            Pick::Latest => Method::Latest,
            Pick::Missing => Method::Missing,
            Pick::KeyOrder => Method::KeyOrder(KeyOrder::default()),
            Pick::Shuffled => Method::Shuffled { seed, rest: None },
        };
        Self { table, method, taken: HashSet::default() }
    }

    /// Adds up to `count` rows. If there are none it adds a missing row, as finding nothing still
    /// costs a look, unless it visits each row once and has come to the end.
    #[inline(always)]
    pub fn pick(
        &mut self,
        candidates: &Candidates,
        count: usize,
        population: &Population,
        rng: &mut Rng,
        rows: &mut Rows,
    ) {
        if let (Method::Draw(popularity), 1) = (&mut self.method, count)
            && let Some(row) = candidates.live_row(popularity.place(candidates, rng))
        {
            rows.push(row);
        } else {
            self.pick_several(candidates.clone(), count, population, rng, rows);
        }
        if !candidates.is_solid && candidates.list.is_none() && matches!(self.method, Method::Draw(Popularity::Even)) {
            // Whether the next draw is live would be the longest wait in its call.
            candidates.presence.prefetch(Row(Popularity::Even.place(candidates, &mut rng.clone())));
        }
    }

    /// Picks one row, `times` over, as [`Self::pick`] would.
    #[inline(always)]
    pub fn pick_singly(
        &mut self,
        candidates: &Candidates,
        times: usize,
        population: &Population,
        rng: &mut Rng,
        rows: &mut Rows,
    ) {
        rows.resize(times, Row(0));
        let mut picked = 0;
        while picked < times {
            picked += match &mut self.method {
                // Given literals, the compiler drops the questions that they answer.
                Method::Draw(Popularity::Even) if candidates.is_solid && candidates.list.is_none() => {
                    let solid = Candidates { list: None, is_solid: true, ..candidates.clone() };
                    draw_until_miss(&mut Popularity::Even, &solid, rng, &mut rows[picked..])
                }
                Method::Draw(popularity) => draw_until_miss(popularity, candidates, rng, &mut rows[picked..]),
                _ => 0,
            };
            if picked < times {
                self.pick_several(candidates.clone(), 1, population, rng, rows);
                rows.swap_remove(picked);
                picked += 1;
            }
        }
    }

    #[inline(never)]
    fn pick_several(
        &mut self,
        candidates: Candidates,
        count: usize,
        population: &Population,
        rng: &mut Rng,
        rows: &mut Rows,
    ) {
        let before = rows.len();
        match &mut self.method {
            Method::Draw(popularity) => {
                self.taken.clear();
                rows.extend(std::iter::from_fn(|| draw(popularity, &candidates, &mut self.taken, rng)).take(count));
            }
            Method::Oldest => rows.extend(candidates.forwards(candidates.places.clone()).take(count)),
            Method::Latest => rows.extend(candidates.backwards().take(count)),
            Method::Missing => rows.extend((0..count).map(|_| population.missing_row(self.table, rng.next_u64()))),
            Method::KeyOrder(order) => {
                return rows.extend(std::iter::from_fn(|| order.next(self.table, &candidates, population)).take(count));
            }
            Method::Shuffled { seed, rest } => {
                let (order, first, turns) = rest.get_or_insert_with(|| {
                    (Permutation::new(*seed, candidates.len()), candidates.places.start, 0..candidates.len())
                });
                return rows
                    .extend(turns.filter_map(|turn| candidates.live_row(*first + order.forward(turn))).take(count));
            }
        }
        if rows.len() == before {
            rows.push(population.missing_row(self.table, rng.next_u64()));
        }
    }
}

/// Returns how many of `rows` it filled. The generator is copied so that it can stay in registers.
#[inline(always)]
fn draw_until_miss(popularity: &mut Popularity, candidates: &Candidates, rng: &mut Rng, rows: &mut [Row]) -> usize {
    let (mut own_rng, mut filled) = (rng.clone(), 0);
    while filled < rows.len() {
        let Some(row) = candidates.live_row(popularity.place(candidates, &mut own_rng)) else { break };
        rows[filled] = row;
        filled += 1;
    }
    *rng = own_rng;
    filled
}

fn draw(popularity: &mut Popularity, candidates: &Candidates, taken: &mut HashSet<Row>, rng: &mut Rng) -> Option<Row> {
    if candidates.len() == 0 {
        return None;
    }
    let drawn = (0..TRIES)
        .find_map(|_| candidates.live_row(popularity.place(candidates, rng)).filter(|&row| taken.insert(row)));
    drawn.or_else(|| {
        let (places, from) = (&candidates.places, Popularity::Even.place(candidates, rng));
        candidates
            .forwards(from..places.end)
            .chain(candidates.forwards(places.start..from))
            .find(|&row| taken.insert(row))
    })
}
