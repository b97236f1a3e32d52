//! Offers one keyspace the rows of some calls.

use crate::cluster::{Offer, Part, Router, Visit};
use crate::schema::KeyRange;
use crate::units::{Key, KeyspaceId, TabletId, Time};
use crate::workload::Cost;

/// One keyspace's parts among those of each row.
#[derive(Debug, Clone, Copy)]
pub struct Column {
    pub keyspace: KeyspaceId,
    pub place: usize,
    pub parts_per_row: usize,
    pub cost: Cost,
    pub first_visit: u64,
}

#[inline(always)]
pub fn offer_of_row(key: Key, cost: Cost, has_row: bool) -> Offer {
    Offer { keys: KeyRange::point(key), work: cost.per_row, overhead: cost.per_tablet, skipping: Time::ZERO, has_row }
}

/// Numbers the rows of a column by call and place.
struct Visits {
    next: Visit,
    first_place: u32,
    step: u32,
    end: u32,
}

impl Column {
    #[inline(always)]
    pub fn route(
        &self,
        mut router: Router,
        keys: impl Iterator<Item = (Key, TabletId)>,
        has_row: impl Fn(usize) -> bool,
        rows_each: usize,
        parts: &mut [Part],
    ) {
        let mut visits = self.visits(rows_each);
        for (row, (key, tablet)) in keys.enumerate() {
            let visit = if rows_each == 1 { visits.next } else { visits.next() };
            let leader = (rows_each == 1).then_some(visit.place);
            parts[row * self.parts_per_row] = match has_row(row) || self.place == 0 {
                true => router.offer_to(tablet, offer_of_row(key, self.cost, has_row(row)), visit, leader),
                false => Part::default(),
            };
        }
    }

    /// Says whether every row's entry changes.
    #[inline(always)]
    pub fn route_changes(
        &self,
        mut router: Router,
        [(old, old_tablets), (new, new_tablets)]: [(&[Key], &[TabletId]); 2],
        has_row: &[bool],
        rows_each: usize,
        parts: &mut [Part],
    ) -> bool {
        let (mut visits, mut is_complete) = (self.visits(rows_each), true);
        for (row, &has_row) in has_row.iter().enumerate() {
            let visit = if rows_each == 1 { visits.next } else { visits.next() };
            let (parts, from, to) = (&mut parts[row * self.parts_per_row..][..2], old_tablets[row], new_tablets[row]);
            if has_row && old[row] != new[row] {
                let next = Visit { place: visit.place + 1, ..visit };
                let leader = (rows_each == 1).then_some(visit.place);
                parts[0] = router.offer_to(from, offer_of_row(old[row], self.cost, true), visit, leader);
                let leader = leader.map(|leader| leader + u32::from(from != to));
                parts[1] = router.offer_to(to, offer_of_row(new[row], self.cost, true), next, leader);
            } else {
                parts.fill(Part::default());
                is_complete = false;
            }
        }
        is_complete
    }

    #[inline(always)]
    fn visits(&self, rows_each: usize) -> Visits {
        let (first_place, step) = (self.place as u32, self.parts_per_row as u32);
        Visits {
            next: Visit { call: self.first_visit, place: first_place },
            first_place,
            step,
            end: step * rows_each as u32,
        }
    }
}

impl Visits {
    #[inline(always)]
    fn next(&mut self) -> Visit {
        let visit = self.next;
        self.next.place += self.step;
        if self.next.place >= self.end {
            self.next = Visit { call: visit.call + 1, place: self.first_place };
        }
        visit
    }
}
