//! Scans. Each lane visits its tablets in turn, and then the rows that an index found are looked up.

use std::cmp::Reverse;

use super::call::{Call, Leg, RowCounts, Standing};
use super::caller::Caller;
use super::column::offer_of_row;
use super::world::World;
use crate::cluster::Offer;
use crate::plan::limits;
use crate::schema::KeyRange;
use crate::storage::{Course, Reach};
use crate::units::{Key, Time};
use crate::workload::{Arrival, Scan};

/// The stage after all the tablets of all the lanes.
const LOOKUP_STAGE: u32 = u32::MAX;

impl Caller<'_> {
    #[inline(never)]
    pub(super) fn choose_lanes(&mut self, call: &mut Call, arrival: Arrival, quota: u64, world: &World) {
        let Some(scanner) = &mut self.scanner else { return };
        scanner.choose(
            arrival,
            quota,
            call.rows.first().copied(),
            &world.storage,
            &mut call.staging.get_or_insert_default().lanes,
        );
    }

    #[inline(never)]
    pub(super) fn attempt_scan(&mut self, call: &mut Call, now: Time, world: &mut World) -> Standing {
        let mut attempt = call.attempt(now);
        let staging = call.staging.get_or_insert_default();
        staging.later.clear();
        call.rows.clear();
        if let Some(scan) = self.scanner.as_ref().map(|scanner| scanner.scan) {
            let keys = world.storage.keys(scan.keyspace);
            for lane in &mut staging.lanes {
                let reach = keys.reach(lane.range, scan.course(), lane.limit.saturating_add(scan.offset));
                lane.last_row = reach.last_row;
                count(&mut attempt.counts, scan, &reach);
                add_legs(scan, &reach, world, &mut staging.later);
                if scan.lookup.is_some() || self.step.hands_on_rows {
                    match limits::ROWS_IN_A_CALL.check(attempt.counts.rows) {
                        Ok(()) => keys.visit_rows(&reach, scan.course(), scan.offset, |row| call.rows.push(row)),
                        Err(exceeded) => world.exceeded = Some(exceeded),
                    }
                }
            }
            if let Some(cost) = scan.lookup {
                let population = &world.storage.population;
                let table = population.schema().tables[scan.table].own_keyspace();
                let offers =
                    call.rows.iter().map(|&row| offer_of_row(population.key(table, row, &mut self.values), cost, true));
                staging.later.extend(offers.map(|offer| Leg { stage: LOOKUP_STAGE, keyspace: table, offer }));
            }
        }
        world.visits += staging.later.len() as u64;
        staging.later.reverse();
        staging.later.sort_by_key(|leg| Reverse(leg.stage));
        staging.attempt = attempt;
        self.resume(call, now, world)
    }

    #[inline(never)]
    pub(super) fn advance_cursors(&mut self, call: &Call, world: &World) {
        if let (Some(scanner), Some(staging)) = (&mut self.scanner, &call.staging) {
            scanner.advance(&staging.lanes, world.storage.keys(scanner.scan.keyspace));
        }
    }
}

fn count(counts: &mut RowCounts, scan: &Scan, reach: &Reach) {
    let skipped = reach.rows.min(scan.offset);
    counts.rows += reach.rows - skipped;
    counts.offset += skipped;
    counts.empty_queries += u64::from(reach.rows == skipped);
    counts.tombstones += reach.tombstones;
}

/// Adds a leg for each tablet that the lane crosses, with the rows and tombstones that it has there.
fn add_legs(scan: &Scan, reach: &Reach, world: &World, legs: &mut Vec<Leg>) {
    let (directory, keys) = (world.cluster.directory(scan.keyspace), world.storage.keys(scan.keyspace));
    let (first, last) = (directory.place_of(reach.range.first), directory.place_of(reach.range.last));
    let (mut rows_left, mut tombstones_left, mut offset_left) = (reach.rows, reach.tombstones, scan.offset);
    for leg in 0..=last - first {
        let place = if scan.course() != Course::Backwards { first + leg } else { last - leg };
        let after = place.checked_sub(1).map_or(Key::MIN, |before| directory.entries()[before].0.next());
        let crossed = reach.range.clamped(KeyRange { first: after, last: directory.entries()[place].0 });
        let (rows, tombstones) = match leg == last - first {
            true => (rows_left, tombstones_left),
            false => (keys.rows_in(crossed).min(rows_left), keys.tombstones_in(crossed).min(tombstones_left)),
        };
        let offset = rows.min(offset_left);
        (rows_left, tombstones_left, offset_left) =
            (rows_left - rows, tombstones_left - tombstones, offset_left - offset);
        let skipping = scan.tombstone_cost * tombstones;
        let work = scan.cost.per_tablet + scan.offset_cost * offset + scan.cost.per_row * (rows - offset) + skipping;
        let offer = Offer {
            skipping,
            keys: reach.occupied.clamped(crossed),
            work: work.min(limits::LONGEST_TIME),
            overhead: Time::ZERO,
            has_row: false,
        };
        legs.push(Leg { stage: leg as u32, keyspace: scan.keyspace, offer });
    }
}
