use std::ops::Range;

use foldhash::HashMap;

use super::candidates::{Candidates, List};
use crate::random::below;
use crate::schema::{Bound, FieldId, Moment, Recipe, Row, TableId, first_where};
use crate::storage::Population;

/// In a larger table, a `where` finds its rows among a sample of this many.
const MOST_ROWS_SEARCHED: u64 = 1 << 25;
/// How long the rows between two moving times are taken to stay the same.
const REFRESH_NANOS: i64 = 10_000_000;

/// Finds the existing rows that satisfy a `where` on fields that never change.
///
/// A bound on a field that rises with birth is a range of row numbers. Other bounds need lists,
/// which are made by looking at each row once.
#[derive(Debug)]
pub(super) struct Matcher<'p> {
    table: TableId,
    rising: Vec<&'p (FieldId, Bound)>,
    listed: Vec<&'p (FieldId, Bound)>,
    recipe: Recipe,
    values: Vec<u64>,
    /// One for each combination of the values that differ from call to call.
    lists: HashMap<u64, Matches>,
    searched: u64,
    /// The rows within the rising bounds, where `u64::MAX` is open-ended.
    born: Range<u64>,
    born_until: Option<Moment>,
}

#[derive(Debug, Default)]
struct Matches {
    rows: Vec<Row>,
    /// The rows before this place have been deleted.
    first_live: usize,
}

impl<'p> Matcher<'p> {
    /// None if the bounds rule out no row.
    pub fn new(table: TableId, bounds: &'p [(FieldId, Bound)], population: &Population) -> Option<Self> {
        let fields = &population.schema().tables[table].fields;
        let binding = || bounds.iter().filter(|(_, bound)| !matches!(bound, Bound::Any));
        let (rising, listed) = binding().partition(|(field, _)| fields[*field].generator.rises());
        binding().next().map(|_| Self {
            table,
            rising,
            listed,
            recipe: Bound::recipe(bounds, fields),
            values: population.schema().blank_values(),
            lists: HashMap::default(),
            searched: 0,
            born: 0..u64::MAX,
            born_until: None,
        })
    }

    /// Whether all calls have the same candidates, as long as the table stays as it is.
    pub fn is_steady(&self) -> bool {
        let is_fixed = |bound: &Bound| matches!(bound, Bound::Is(_) | Bound::Range { .. }) && !bound.moves();
        self.rising.is_empty() && self.listed.iter().all(|(_, bound)| is_fixed(bound))
    }

    pub fn candidates<'a>(
        &'a mut self,
        population: &'a Population,
        now: Moment,
        lane: u64,
        trace_row: usize,
    ) -> Candidates<'a> {
        let presence = population.presence(self.table);
        if !self.rising.is_empty() && self.born_until.is_none_or(|until| now >= until) {
            self.born = self.find_born(population, now);
            self.born_until = Some(now.later(REFRESH_NANOS));
        }
        if self.listed.is_empty() {
            let span = presence.span();
            let places = span.start.max(self.born.start)..span.end.min(self.born.end);
            return Candidates { presence, list: None, places, origin: self.born.start, is_solid: presence.is_solid() };
        }
        self.search_new_rows(population, now);
        let fields = &population.schema().tables[self.table].fields;
        let name =
            list_name(self.listed.iter().copied(), |field, bound| bound.value(&fields[field], now, lane, trace_row, 0));
        let list = self.lists.entry(name).or_default();
        while list.rows.get(list.first_live + 1).is_some() && !presence.contains(list.rows[list.first_live]) {
            list.first_live += 1;
        }
        let place = |row: u64| list.rows.partition_point(|listed| listed.0 < row) as u64;
        let born = if self.rising.is_empty() {
            0..list.rows.len() as u64
        } else {
            place(self.born.start)..place(self.born.end)
        };
        let places = born.start.max(list.first_live as u64)..born.end;
        Candidates { presence, list: Some(List::Matched(&list.rows)), places, origin: born.start, is_solid: false }
    }

    fn find_born(&mut self, population: &Population, now: Moment) -> Range<u64> {
        let (known, fields) = (population.known_rows(self.table), &population.schema().tables[self.table].fields);
        let mut born = 0..u64::MAX;
        for &(field, bound) in &self.rising {
            let (min, max) = bound.ends(&fields[*field], now).unwrap_or((0, u64::MAX));
            let mut first_reaching = |value: u64| {
                first_where(known, |row| {
                    population.load(self.table, Row(row), &self.recipe, &mut self.values);
                    self.values[*field] >= value
                })
            };
            born.start = born.start.max(first_reaching(min));
            if max < fields[*field].max {
                born.end = born.end.min(first_reaching(max + 1));
            }
        }
        born
    }

    fn search_new_rows(&mut self, population: &Population, now: Moment) {
        let (known, table) = (population.known_rows(self.table), &population.schema().tables[self.table]);
        let stride = known.div_ceil(MOST_ROWS_SEARCHED).max(1);
        while self.searched + stride <= known {
            let row = Row(self.searched + below(table.seed.hash(self.searched), stride));
            self.searched += stride;
            population.load(self.table, row, &self.recipe, &mut self.values);
            if self.listed.iter().all(|(field, bound)| bound.allows(self.values[*field], &table.fields[*field], now)) {
                let name = list_name(self.listed.iter().copied(), |field, _| Some(self.values[field]));
                self.lists.entry(name).or_default().rows.push(row);
            }
        }
    }
}

/// Names the list of the rows that have these values of the bounds that differ from call to call.
pub(super) fn list_name<'b>(
    bounds: impl IntoIterator<Item = &'b (FieldId, Bound)>,
    value: impl Fn(FieldId, &Bound) -> Option<u64>,
) -> u64 {
    let varying = bounds.into_iter().filter(|(_, bound)| matches!(bound, Bound::Each { .. } | Bound::Traced(_)));
    let values = varying.map(|(field, bound)| value(*field, bound).unwrap_or(0));
    values.fold(0, |name, value| name.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(value))
}
