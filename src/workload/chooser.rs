use foldhash::HashSet;
use rand::Rng as _;

use super::{Arrival, ArrivalList, Rows, Selection};
use crate::random::Rng;
use crate::schema::{Bound, Field, FieldId, Moment, Row, TableId};
use crate::storage::Population;

/// How often a batch draws a combination of choices before it takes it that none is left.
const TRIES: usize = 64;

/// Finds the rows, live or not, whose keys are the choices that are bound or drawn.
#[derive(Debug)]
pub(super) struct Chooser<'p> {
    table: TableId,
    /// The fields of the key.
    choices: Vec<(FieldId, &'p Field, &'p Bound)>,
    /// The other fields that are bound, whose values a new row is given.
    others: Vec<(FieldId, &'p Field, &'p Bound)>,
    /// The row for each row of a trace, where that is simply the place of its key among the trace's.
    traced_rows: Option<&'p [u32]>,
    values: Vec<u64>,
    taken: HashSet<Row>,
}

impl<'p> Chooser<'p> {
    pub fn new(selection: &'p Selection, population: &Population<'p>) -> Self {
        let (schema, bounds) = (population.schema(), &selection.bounds);
        let table = &schema.tables[selection.table];
        let family = &schema.tables[table.family];
        let choices = family.combinations.as_ref().map_or(&[][..], |combinations| &combinations.fields);
        let bound_of = |id| bounds.iter().find(|(bound, _)| *bound == id).map_or(&Bound::Any, |(_, bound)| bound);
        let others = bounds.iter().filter(|(id, _)| !choices.contains(id));
        Self {
            traced_rows: match (choices, choices.first().map(|&id| bound_of(id))) {
                ([_], Some(Bound::Traced(places))) if table.has_every_key() => Some(places),
                _ => None,
            },
            table: selection.table,
            choices: choices.iter().map(|&id| (id, &family.fields[id], bound_of(id))).collect(),
            others: others.map(|(id, bound)| (*id, &table.fields[*id], bound)).collect(),
            values: schema.blank_values(),
            taken: HashSet::default(),
        }
    }

    /// Adds up to `count` distinct rows for one lane.
    pub fn choose(
        &mut self,
        (arrival, lane): (Arrival, u64),
        count: usize,
        population: &mut Population,
        rng: &mut Rng,
        rows: &mut Rows,
    ) {
        if count == 1 {
            return rows.push(self.draw(arrival, lane, population, rng));
        }
        let mut taken = std::mem::take(&mut self.taken);
        taken.clear();
        let distinct = || (0..TRIES).map(|_| self.draw(arrival, lane, population, rng)).find(|&row| taken.insert(row));
        rows.extend(std::iter::from_fn(distinct).take(count));
        self.taken = taken;
    }

    /// One row for each arrival.
    #[inline(always)]
    pub fn draw_each(&mut self, arrivals: &ArrivalList, population: &mut Population, rng: &mut Rng, rows: &mut [Row]) {
        if let Some(traced) = self.traced_rows {
            return rows.iter_mut().zip(&arrivals.trace_rows).for_each(|(row, &nth)| *row = Row(traced[nth].into()));
        }
        for (row, arrival) in rows.iter_mut().zip(arrivals.iter()) {
            *row = self.draw(arrival, 0, population, rng);
        }
    }

    #[inline(always)]
    fn draw(&mut self, arrival: Arrival, lane: u64, population: &mut Population, rng: &mut Rng) -> Row {
        let (now, values) = (Moment::from(arrival.time), &mut self.values[..]);
        for &(id, field, bound) in &self.choices {
            let bits = rng.next_u64();
            values[id] = match bound.value(field, now, lane, arrival.trace_row, bits) {
                Some(given) => given,
                None => field.generator.value(Row(bits), || now, |input| values[input]),
            };
        }
        let known = if self.others.is_empty() { u64::MAX } else { population.known_rows(self.table) };
        let row = population.row_with_choices(self.table, now, values);
        for &(id, field, bound) in self.others.iter().take_while(|_| row.0 == known) {
            if let Some(value) = bound.value(field, now, lane, arrival.trace_row, rng.next_u64()) {
                population.set_values(self.table, id, &[row], &[value]);
            }
        }
        row
    }
}
