//! Scans: whether their index can serve them, and at what cost.

use super::bounds::Bounds;
use super::declared::{DeclaredStep, join};
use super::tables::Catalog;
use super::{Checked, costs};
use crate::scenario::{Cluster, Fetch, Problem, ScanFrom, ScanLimit};
use crate::schema::{Bound, Field, FieldId, Recipe, TableId};
use crate::units::KeyspaceId;
use crate::workload::{Cost, Scan};

/// `is_traced` says that a trace names the row at which each scan begins.
pub fn compile(
    step: &DeclaredStep,
    table_id: TableId,
    is_traced: bool,
    catalog: &Catalog,
    constants: &Cluster,
) -> Checked<Scan> {
    let (schema, call) = (&catalog.schema, step.call);
    let table = &schema.tables[table_id];
    let keyspace = find_keyspace(step, table_id, catalog)?;
    let bounds = Bounds::of_step(step, table_id, catalog)?;
    let order: Vec<FieldId> = schema.keyspace(keyspace).layout.fields().collect();
    let fixed = order.iter().take_while(|&&field| is_fixed(field, &bounds, &table.fields)).count();
    let prefix = Recipe::new(&table.fields, order[..fixed].iter().copied());
    let range = order.get(fixed).and_then(|&field| Some((field, bounds.get(field)?.clone())));
    let is_served = |field: FieldId| prefix.uses(field) || range.as_ref().is_some_and(|(ranged, _)| *ranged == field);
    if let Some(&(field, _)) = bounds.list.iter().find(|&&(field, _)| !is_served(field)) {
        let names = &catalog.fields[table_id];
        let message = format!(
            "this scan cannot bind {}, as what it reads is sorted by {}",
            names.quote(&[field]),
            names.quote(&order)
        );
        let help = "bind the leading fields to single values and at most the next to a range, or scan an `index` that begins with this field";
        return Err(Problem::at(&join(&bounds.path, &[&table.fields[field].name]), message).help(help));
    }
    let is_drawn_alone =
        |field: FieldId| table.fields[field].choices.is_some() && table.fields[field].generator.inputs().is_empty();
    let borrowed = bounds.list.iter().filter(|(field, bound)| matches!(bound, Bound::Any) && !is_drawn_alone(*field));
    let borrowed = Recipe::new(&table.fields, borrowed.map(|&(field, _)| field));

    let fetch = call.fetch.unwrap_or_default();
    let row_size = schema.keyspace(table.own_keyspace()).entry_size;
    let reads_rows = fetch == Fetch::Rows && keyspace == table.own_keyspace();
    let key_cost = costs::scanned(constants, constants.entry_size.min(schema.keyspace(keyspace).entry_size));
    Ok(Scan {
        table: table_id,
        keyspace,
        fixed,
        hashes: prefix
            .fields()
            .filter(|&field| bounds.get(field).is_none() && is_fixed(field, &bounds, &table.fields))
            .collect(),
        borrowed: (!borrowed.steps.is_empty()).then_some(borrowed),
        bounds: bounds.list.iter().filter(|(_, bound)| !matches!(bound, Bound::Range { .. })).cloned().collect(),
        range,
        lanes: bounds.lanes,
        limit: match call.limit {
            Some(ScanLimit::Rows(rows)) => (rows, rows),
            Some(ScanLimit::Between { min, max }) => (min, max),
            None => (u64::MAX, u64::MAX),
        },
        offset: call.offset.unwrap_or(0),
        from: call.from.unwrap_or(if is_traced { ScanFrom::Random } else { ScanFrom::Start }),
        wraps: false,
        fetch,
        cost: Cost {
            per_row: if reads_rows { costs::scanned(constants, row_size) } else { key_cost },
            per_tablet: constants.read_cost,
        },
        offset_cost: key_cost,
        tombstone_cost: constants.tombstone_cost,
        lookup: (fetch == Fetch::Rows && !reads_rows).then(|| costs::by_key(constants, constants.read_cost, row_size)),
    })
}

/// Whether the field has one value in each call: it is bound to one, or is a hash of fields that are.
fn is_fixed(field: FieldId, bounds: &Bounds, fields: &[Field]) -> bool {
    match (bounds.get(field), fields[field].generator.inputs()) {
        (Some(bound), _) => !matches!(bound, Bound::Range { .. }),
        (None, inputs) => !inputs.is_empty() && inputs.iter().all(|&input| is_fixed(input, bounds, fields)),
    }
}

fn find_keyspace(step: &DeclaredStep, table_id: TableId, catalog: &Catalog) -> Checked<KeyspaceId> {
    let table = &catalog.schema.tables[table_id];
    let Some(wanted) = step.call.index.as_ref().filter(|index| !index.is_empty()) else {
        return Ok(table.own_keyspace());
    };
    let indexes = || table.index_ids().filter_map(|id| Some((id, catalog.schema.keyspace(id).index.as_ref()?)));
    indexes().find(|(_, index)| *index == wanted).map(|(id, _)| id).ok_or_else(|| {
        let problem = Problem::unknown(
            &step.at("index"),
            "index",
            &format!("{wanted:?}"),
            indexes().map(|(_, index)| format!("{index:?}")),
        );
        let declare = format!("add it to the `indexes` of `{}`", table.name);
        let help =
            problem.help.as_ref().map_or(declare.clone(), |nearest| format!("{declare}, or use another: {nearest}"));
        problem.help(help)
    })
}
