//! One row, or too few to split apart.

use crate::diagnosis::KeyRange;
use crate::diagnosis::case::{Account, Case};
use crate::diagnosis::scene::first_attempts;
use crate::diagnosis::wording::load;
use crate::recording::{Recording, Spread, TabletLoad, Unsplit};
use crate::units::number::{counted, rough_percent};

/// A key is hot if it takes this much of its tablet's load.
const TOP_SHARE: f64 = 0.3;
/// A key that was sampled less often may have come up by chance.
const ENOUGH_HITS: f64 = 6.0;

/// The share of `tablet`'s load, during the slice `at`, that fell on rows which cannot be parted.
pub(super) fn share(tablet: &TabletLoad, recording: &Recording, at: usize) -> Option<f64> {
    let spread = tablet.spread.as_ref()?;
    if is_hot(spread) && stays(spread, tablet, recording, at) {
        return Some(spread.top_share);
    }
    (has_too_few_rows(tablet) && super::moving_tail::share(tablet).is_none()).then_some(1.0)
}

fn is_hot(spread: &Spread) -> bool {
    spread.top_share >= TOP_SHARE && spread.top_share * f64::from(spread.samples) >= ENOUGH_HITS
}

/// A tablet without rows is not hot because of any: it is a cold range.
fn has_too_few_rows(tablet: &TabletLoad) -> bool {
    tablet.unsplit == Some(Unsplit::TooFewRows) && tablet.rows > 0
}

/// Coarse keys make a tail look like one row within a slice, but like another row in the next.
fn stays(spread: &Spread, tablet: &TabletLoad, recording: &Recording, at: usize) -> bool {
    let neighbours = [at.wrapping_sub(1), at + 1].into_iter().filter_map(|at| recording.slices.get(at));
    let alike = |other: &&TabletLoad| other.tablet == tablet.tablet && other.load > tablet.load / 2.0;
    let spreads = neighbours.filter_map(|slice| slice.tablets.iter().find(alike)?.spread.as_ref());
    let revisited = |other: &Spread| (other.range.0.key..=other.range.1.key).contains(&spread.top_key.key);
    spreads.map(|other| other.top_key == spread.top_key || (other.divisible > 0.25 && revisited(other))).max()
        != Some(false)
}

pub(super) fn account(case: &Case) -> Account {
    let place = case.place();
    let splitting = "A row is never split, so its load stays on one server however many there are.".into();
    let Some((tablet, spread)) = case.hottest().and_then(|(_, tablet)| Some((tablet, tablet.spread.as_ref()?))) else {
        return Account {
            headline: format!("A row of {place} is too hot for its server."),
            splitting,
            ..<_>::default()
        };
    };
    if !is_hot(spread) {
        let rows = counted(tablet.rows, "row");
        return Account {
            headline: format!("The hot rows of {place} are too few to be split apart."),
            evidence: [case.heat(), case.elsewhere()].into_iter().flatten().collect(),
            splitting: format!("The tablet held {rows}, and a split would have left a side under split.min_rows."),
            keys: case.keys(),
        };
    }
    let key = &spread.top_key.text;
    let row = load(spread.top_share * first_attempts(tablet));
    let weight = format!("That row took {} of the tablet's load, which is {row}.", rough_percent(spread.top_share));
    Account {
        headline: format!("One row of {place}, {key}, is too hot for its server."),
        evidence: [case.heat(), Some(weight), case.elsewhere()].into_iter().flatten().collect(),
        splitting,
        keys: Some(KeyRange { first: key.clone(), last: key.clone() }),
    }
}
