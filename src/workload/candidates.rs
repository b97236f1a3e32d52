use std::ops::Range;

use super::tracker::Tracker;
use crate::schema::{Moment, Row};
use crate::storage::{Population, Presence};

/// The rows that a pick chooses among, oldest first. Some may not be live.
#[derive(Debug, Clone)]
pub(super) struct Candidates<'a> {
    pub presence: &'a Presence,
    /// The rows by place. Without a list, a place is a row's number.
    pub list: Option<List<'a>>,
    pub places: Range<u64>,
    /// Where the places began before the oldest were deleted, so that popular rows stay popular.
    pub origin: u64,
    /// Whether the rows at all the places are known to be live.
    pub is_solid: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum List<'a> {
    Matched(&'a [Row]),
    Tracked(&'a Tracker<'a>, &'a Population<'a>, Moment),
}

impl<'a> Candidates<'a> {
    #[inline(always)]
    pub fn all(presence: &'a Presence) -> Self {
        Self { presence, list: None, places: presence.span(), origin: 0, is_solid: presence.is_solid() }
    }

    #[inline(always)]
    pub fn len(&self) -> u64 {
        self.places.end.saturating_sub(self.places.start)
    }

    #[inline(always)]
    fn row(&self, place: u64) -> Option<Row> {
        match self.list {
            None => Some(Row(place)),
            Some(List::Matched(rows)) => Some(rows[place as usize]),
            Some(List::Tracked(tracker, population, now)) => tracker.row_at(place, population, now),
        }
    }

    #[inline(always)]
    pub fn live_row(&self, place: u64) -> Option<Row> {
        self.places
            .contains(&place)
            .then(|| self.row(place))?
            .filter(|&row| self.is_solid || self.presence.contains(row))
    }

    /// The live rows among `places`, oldest first.
    pub fn forwards(&self, mut places: Range<u64>) -> impl Iterator<Item = Row> {
        std::iter::from_fn(move || match self.list {
            Some(_) => places.find_map(|place| self.live_row(place)),
            None => self.presence.first_in(places.clone()).inspect(|row| places.start = row.0 + 1),
        })
    }

    /// The live rows, newest first.
    pub fn backwards(&self) -> impl Iterator<Item = Row> {
        let mut places = self.places.clone();
        std::iter::from_fn(move || match self.list {
            Some(_) => places.by_ref().rev().find_map(|place| self.live_row(place)),
            None => self.presence.last_in(places.clone()).inspect(|row| places.end = row.0),
        })
    }
}
