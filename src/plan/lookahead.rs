//! How far ahead each stream may choose its rows, which lets the engine route many calls at once.

use crate::scenario::{Op, Pick};
use crate::schema::Schema;
use crate::units::Time;
use crate::workload::{Action, Load, PointOp, Source, Step, Stream};

/// In a table this large, what others write in [`BRIEFLY`] makes no difference to a draw.
const LARGE_TABLE: u64 = 100_000;
const BRIEFLY: Time = Time::from_millis(100);
/// Unless it favours the newest rows.
const VERY_BRIEFLY: Time = Time::from_millis(10);

pub fn allow(streams: &mut [Stream], schema: &Schema) {
    let family = |step: &Step| step.action.table().map(|table| schema.tables[table].family);
    let (mut users, mut is_changed) = (vec![0; schema.tables.len()], vec![false; schema.tables.len()]);
    let mut is_emptied = is_changed.clone();
    for step in streams.iter().flat_map(|stream| &stream.steps) {
        let Some(family) = family(step) else { continue };
        users[family] += 1;
        is_changed[family] |= matches!(step.action.op(), Op::Insert | Op::Delete) || changes_values(step);
        is_emptied[family] |= step.action.op() == Op::Delete;
    }
    for stream in streams {
        let step = &stream.steps[0];
        let (Some(family), Action::Point(point), Some(selection)) = (family(step), &step.action, step.rows.own())
        else {
            continue;
        };
        let rows = schema.tables[selection.table].rows;
        // Every call of a burst has the same number of rows.
        let has_rows_enough =
            selection.batch == 1 || (selection.bounds.is_empty() && rows >= selection.batch && !is_emptied[family]);
        let is_independent = match &selection.source {
            Source::New { .. } => true,
            Source::Choices => selection.batch == 1,
            Source::Existing(Pick::Oldest | Pick::Latest | Pick::KeyOrder | Pick::Shuffled) => false,
            Source::Existing(_) => has_rows_enough && !matches!(point.op, PointOp::Insert),
        };
        let is_simple = stream.is_one_call()
            && stream.steps.len() == 1
            && !stream.has_an_end()
            && !matches!(stream.load, Load::Workers(_));
        stream.lookahead = match selection.source {
            _ if !is_simple || !is_independent || step.action.op() == Op::Delete => Time::ZERO,
            _ if !is_changed[family] || (users[family] == 1 && !changes_values(step)) => Time::NEVER,
            _ if rows < LARGE_TABLE => Time::ZERO,
            Source::Existing(Pick::Recent { .. }) => VERY_BRIEFLY,
            _ => BRIEFLY,
        };
    }
}

fn changes_values(step: &Step) -> bool {
    matches!(&step.action, Action::Point(point) if point.edit().is_some())
}
