//! The hottest tablets, in the columns of Bigtable's `hot-tablets list`.

use std::collections::BTreeMap;

use crate::recording::{Recording, Slice, TabletLoad};
use crate::report::page::{Block, Table, Text};
use crate::report::{place, section};
use crate::units::number;

const MOST_TABLETS: usize = 10;

/// A tablet during the slices in which it had at least half of its peak load.
struct Spell<'a>(Vec<(&'a Slice, &'a TabletLoad)>);

impl<'a> Spell<'a> {
    fn new(mut sightings: Vec<(&'a Slice, &'a TabletLoad)>) -> Self {
        let peak = sightings.iter().map(|(_, tablet)| tablet.load).fold(0.0, f64::max);
        sightings.retain(|(_, tablet)| tablet.load >= peak / 2.0);
        Self(sightings)
    }

    fn load(&self) -> f64 {
        self.0.iter().map(|(_, tablet)| tablet.load).sum::<f64>() / self.0.len() as f64
    }

    fn last(&self) -> (&Slice, &TabletLoad) {
        self.0[self.0.len() - 1]
    }

    fn tablet(&self) -> &TabletLoad {
        self.last().1
    }
}

pub fn section(recording: &Recording) -> Vec<Block> {
    let mut blocks = Table::of(hottest(recording))
        .words("TABLE", |spell| place::name(&recording.keyspaces[spell.tablet().keyspace.index()]))
        .figures("CPU_USAGE", |spell| number::percent(spell.load()))
        .figures("START_TIME", |spell| number::clock(spell.0[0].0.start.as_secs()))
        .figures("END_TIME", |spell| number::clock(spell.last().0.end.as_secs()))
        .words("START_KEY", |spell| section::key(&spell.tablet().start.text))
        .words("END_KEY", |spell| spell.tablet().end.as_ref().map_or("(end)".into(), |end| section::key(&end.text)))
        .blocks();
    if !blocks.is_empty() {
        let meaning = " CPU_USAGE is the load offered, as a share of one server, so it passes 100% in overload.";
        blocks.insert(0, Block::paragraph(Text::strong("The hottest tablets.") + meaning));
    }
    blocks
}

fn hottest(recording: &Recording) -> Vec<Spell<'_>> {
    // A tablet keeps its id when it splits, but it is then another range.
    let mut sightings = BTreeMap::<_, Vec<_>>::new();
    for slice in &recording.slices {
        for tablet in slice.tablets.iter().filter(|tablet| tablet.load > 0.0) {
            sightings.entry((tablet.tablet, tablet.end.as_ref().map(|end| end.key))).or_default().push((slice, tablet));
        }
    }
    let mut spells: Vec<_> = sightings.into_values().map(Spell::new).collect();
    spells.sort_by_cached_key(|spell| std::cmp::Reverse(spell.load().to_bits()));
    spells.truncate(MOST_TABLETS);
    spells
}
