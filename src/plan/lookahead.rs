//! How far ahead each stream may choose its rows, which lets the engine route many calls at once.

use crate::scenario::{Op, Pick};
use crate::schema::{Bound, Schema};
use crate::units::Time;
use crate::workload::{Action, Load, PointOp, Source, Step, Stream};

/// In a table this large, what others write in [`BRIEFLY`] makes no difference to a draw.
const LARGE_TABLE: u64 = 100_000;
const BRIEFLY: Time = Time::from_millis(100);
/// Unless it favours the newest rows.
const VERY_BRIEFLY: Time = Time::from_millis(10);

/// What all the steps do to a table and those like it.
#[derive(Clone, Default)]
struct Traffic {
    steps: usize,
    adds_rows: bool,
    deletes_rows: bool,
    changes_values: bool,
}

pub fn allow(streams: &mut [Stream], schema: &Schema) {
    let mut families = vec![Traffic::default(); schema.tables.len()];
    for step in streams.iter().flat_map(|stream| &stream.steps) {
        let Some(table) = step.action.table() else { continue };
        let traffic = &mut families[schema.tables[table].family];
        traffic.steps += 1;
        traffic.adds_rows |= step.action.op() == Op::Insert && !only_overwrites(step, schema);
        traffic.deletes_rows |= step.action.op() == Op::Delete;
        traffic.changes_values |= changes_values(step);
    }
    for stream in streams {
        if stream.is_one_call() && !stream.has_an_end() && !matches!(stream.load, Load::Workers(_)) {
            let reaches = stream.steps.iter().map(|step| reach(step, stream, &families, schema));
            stream.lookahead = reaches.min().unwrap_or_default();
        }
    }
}

fn reach(step: &Step, stream: &Stream, families: &[Traffic], schema: &Schema) -> Time {
    let (Action::Point(point), Some(selection)) = (&step.action, step.rows.own()) else { return Time::ZERO };
    let (traffic, rows) = (&families[schema.tables[point.table].family], schema.tables[selection.table].rows);
    // Every call of a burst has the same number of rows.
    let has_rows_enough =
        selection.batch == 1 || (selection.bounds.is_empty() && rows >= selection.batch && !traffic.deletes_rows);
    let is_independent = match &selection.source {
        Source::New { .. } => true,
        Source::Choices => selection.batch == 1,
        Source::Existing(Pick::Oldest | Pick::Latest | Pick::KeyOrder | Pick::Shuffled) => false,
        Source::Existing(_) => has_rows_enough && !matches!(point.op, PointOp::Insert),
    };
    let is_changed = traffic.adds_rows || traffic.deletes_rows || traffic.changes_values;
    match selection.source {
        _ if !is_independent || matches!(point.op, PointOp::Delete) => Time::ZERO,
        _ if !is_changed || (traffic.steps == 1 && !traffic.changes_values) => Time::NEVER,
        // A trace's next operation is often on the row that it has just written.
        _ if rows < LARGE_TABLE || stream.steps.len() > 1 => Time::ZERO,
        Source::Existing(Pick::Recent { .. }) => VERY_BRIEFLY,
        _ => BRIEFLY,
    }
}

/// Whether all the keys that an insert can name have rows from the start.
fn only_overwrites(step: &Step, schema: &Schema) -> bool {
    let (Some(table), Some(selection)) = (step.action.table(), step.rows.own()) else { return false };
    let table = &schema.tables[table];
    matches!(selection.source, Source::Choices)
        && table.combinations.as_ref().is_some_and(|keys| table.rows == keys.count)
        && selection.bounds.iter().all(|(_, bound)| matches!(bound, Bound::Any | Bound::Traced(_)))
}

fn changes_values(step: &Step) -> bool {
    matches!(&step.action, Action::Point(point) if point.edit().is_some())
}
