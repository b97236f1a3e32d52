//! How far ahead each stream may choose its rows, which lets the engine route many calls at once.

use crate::scenario::{Op, Pick};
use crate::schema::{Bound, Schema};
use crate::units::Time;
use crate::workload::{Action, Load, Lookahead, PointOp, Source, Step, Stream};

/// In a table this large, what others write in [`BRIEFLY`] makes no difference to a draw.
const LARGE_TABLE: u64 = 100_000;
const BRIEFLY: Time = Time::from_millis(100);
/// Unless it favours the newest rows.
const VERY_BRIEFLY: Time = Time::from_millis(10);
/// Where only values change, and the draw ignores them, a table need only be this large. All that can be out of
/// date is the tablet that an old index entry is removed from.
const MIDDLING_TABLE: u64 = 1_000;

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
        if stream.is_one_call() && !matches!(stream.load, Load::Workers(_)) {
            let each = stream.steps.iter().map(|step| lookahead(step, stream, &families, schema));
            stream.lookahead = each.min_by_key(|lookahead| lookahead.map(|lookahead| lookahead.reach)).flatten();
        }
    }
}

fn lookahead(step: &Step, stream: &Stream, families: &[Traffic], schema: &Schema) -> Option<Lookahead> {
    let (Action::Point(point), Some(selection)) = (&step.action, step.rows.own()) else { return None };
    let traffic = &families[schema.tables[point.table].family];
    let (is_drawn, fewest_rows) = match &selection.source {
        Source::New { .. } => (true, 0),
        Source::Choices => (selection.batch == 1, 0),
        Source::Existing(Pick::Oldest | Pick::Latest | Pick::KeyOrder | Pick::Shuffled) => (false, 0),
        Source::Existing(_) if matches!(point.op, PointOp::Insert) => (false, 0),
        Source::Existing(_) if selection.batch == 1 => (true, 0),
        // Every call of a burst has the same number of rows.
        Source::Existing(_) => (selection.bounds.is_empty() && !traffic.deletes_rows, selection.batch),
    };
    let ends_on_a_whole_call = stream.total_rows.is_none_or(|total| total.is_multiple_of(selection.most_rows()));
    if !is_drawn || !ends_on_a_whole_call || matches!(point.op, PointOp::Delete) {
        return None;
    }
    let changes_rows = traffic.adds_rows || traffic.deletes_rows;
    let (reach, size) = match selection.source {
        _ if !traffic.changes_values && (!changes_rows || traffic.steps == 1) => (Time::NEVER, 0),
        // A trace's next operation is often on the row that it has just written.
        _ if stream.steps.len() > 1 => return None,
        _ if !changes_rows && selection.bounds.is_empty() => (BRIEFLY, MIDDLING_TABLE),
        Source::Existing(Pick::Recent { .. }) => (VERY_BRIEFLY, LARGE_TABLE),
        _ => (BRIEFLY, LARGE_TABLE),
    };
    Some(Lookahead { reach, table: selection.table, fewest_rows: fewest_rows.max(size) })
}

/// Whether all the keys that an insert can name have rows from the start.
fn only_overwrites(step: &Step, schema: &Schema) -> bool {
    let (Some(table), Some(selection)) = (step.action.table(), step.rows.own()) else { return false };
    matches!(selection.source, Source::Choices)
        && schema.tables[table].has_every_key()
        && selection.bounds.iter().all(|(_, bound)| matches!(bound, Bound::Any | Bound::Traced(_)))
}

fn changes_values(step: &Step) -> bool {
    matches!(&step.action, Action::Point(point) if point.edit().is_some())
}
