//! Where rows come from: new ones, the choices of a key, or a pick among those that exist.

use super::bounds::Bounds;
use super::declared::{DeclaredStep, DeclaredStream};
use super::tables::Catalog;
use super::{Checked, limits};
use crate::random::Seed;
use crate::scenario::{Op, Pick};
use crate::schema::{Bound, Table, TableId};
use crate::workload::{Selection, Source};

/// The rows that `step` picks from `table`. Those of an insert are new, unless it picks some that exist.
pub fn compile(
    stream: &DeclaredStream,
    step: &DeclaredStep,
    table: TableId,
    seed: Seed,
    catalog: &mut Catalog,
) -> Checked<Selection> {
    let mut bounds = Bounds::of_step(step, table, catalog)?.with_trace(stream, table, catalog);
    let (mut batch, path) = step.batch().map_or((1, step.path.clone()), |(batch, path)| (u64::from(batch), path));
    if step.op == Op::Scan {
        // A scan takes one row, to start from, whatever its own fan-out.
        bounds.list.retain(|(_, bound)| !matches!(bound, Bound::Each { .. }));
        (batch, bounds.lanes) = (1, 1);
    }
    limits::ROWS_IN_A_CALL.foresee(batch * bounds.lanes, &path)?;
    let described = &catalog.schema.tables[table];
    let is_new = |pick: &Pick| *pick == Pick::Missing && step.op == Op::Insert && described.combinations.is_none();
    let pick = step.pick().map(|(pick, _)| pick.clone()).filter(|pick| !is_new(pick));
    if pick == Some(Pick::KeyOrder) {
        limits::ROWS_IN_KEY_ORDER.foresee(described.rows, &["table", &described.name, "rows"])?;
    }
    let source = match pick {
        None if step.op == Op::Insert && described.combinations.is_some() => Source::Choices,
        None if step.op == Op::Insert => {
            let family = described.family;
            Source::New { pins: pin(&bounds, &mut catalog.schema.tables[family]) }
        }
        None | Some(Pick::Uniform) if names_rows(&bounds, described) => Source::Choices,
        pick => Source::Existing(pick.unwrap_or(Pick::Uniform)),
    };
    Ok(Selection { table, seed, source, bounds: bounds.list, batch, lanes: bounds.lanes })
}

/// Notes in `family` what an insert binds, if it binds anything that a row must remember.
fn pin(bounds: &Bounds, family: &mut Table) -> Option<usize> {
    let pins: Vec<_> =
        bounds.list.iter().filter(|(_, bound)| !matches!(bound, Bound::Any | Bound::Traced(_))).cloned().collect();
    (!pins.is_empty()).then(|| {
        family.pins.push(pins);
        family.pins.len() - 1
    })
}

/// Whether the bounds spell out a row's key, or leave only choices of which all combinations exist.
fn names_rows(bounds: &Bounds, table: &Table) -> bool {
    table.combinations.as_ref().is_some_and(|keys| {
        let binds_only_key =
            bounds.list.iter().all(|(field, bound)| keys.fields.contains(field) || matches!(bound, Bound::Traced(_)));
        let binds_whole_key = keys.fields.iter().all(|&field| bounds.get(field).is_some());
        !bounds.list.is_empty() && binds_only_key && (binds_whole_key || table.has_every_key())
    })
}
