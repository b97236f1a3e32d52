//! A hot range that advances through the keys.

use crate::diagnosis::case::{Account, Case};
use crate::recording::{Spread, TabletLoad};
use crate::units::number::counted;

/// Spread load scores 0.5 and a pure tail 0. Under this, three quarters of the load stay together.
const INDIVISIBLE: f64 = 0.25;
/// With fewer keys, spread load looks indivisible by chance.
const ENOUGH_SAMPLES: u32 = 16;

/// The share of `tablet`'s load that would have stayed together after the best split, if that is most of it.
pub(super) fn share(tablet: &TabletLoad) -> Option<f64> {
    let spread = tablet.spread.as_ref()?;
    (spread.samples >= ENOUGH_SAMPLES && spread.divisible < INDIVISIBLE).then_some(1.0 - spread.divisible)
}

pub(super) fn account(case: &Case) -> Account {
    let place = case.place();
    let mut tablets: Vec<_> = case.tablets().iter().map(|(_, tablet)| tablet.tablet).collect();
    tablets.sort_unstable();
    tablets.dedup();
    let splitting = "A split only leaves old keys behind: the next requests all fall on one side of it.";
    let splitting = match tablets.len() {
        0 | 1 => format!("{splitting} More servers would stand idle."),
        n => format!("{splitting} The heat was on {} in the course of the run.", counted(n as u64, "tablet")),
    };
    Account {
        headline: format!("Load on {place} moves through the keys in order, so one tablet at a time takes it."),
        evidence: [case.heat(), advance(case), case.elsewhere()].into_iter().flatten().collect(),
        splitting,
        keys: case.keys(),
    }
}

/// Says where the hot range was at first and at last. Of several tails, it follows the hottest tablet's.
fn advance(case: &Case) -> Option<String> {
    let (_, hottest) = case.hottest()?;
    let tablets = case.tablets();
    let one_at_a_time =
        tablets.windows(2).all(|pair| pair[0].0.at != pair[1].0.at || pair[0].1.tablet == pair[1].1.tablet);
    let followed = tablets.iter().filter(|(_, tablet)| one_at_a_time || tablet.tablet == hottest.tablet);
    let spreads: Vec<(_, &Spread)> =
        followed.filter_map(|(scene, tablet)| Some((scene.slice(), tablet.spread.as_ref()?))).collect();
    let ((start, early), (end, late)) = (spreads.first()?, spreads.last()?);
    let (from, to) = (&early.top_key.text, &late.top_key.text);
    (from != to).then(|| format!("The hot keys went from {from} to {to} in {}.", (end.end - start.start).rounded()))
}
