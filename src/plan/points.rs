//! Inserts, reads, updates and deletes: the keyspaces that each touches, and at what cost.

use super::declared::{DeclaredStep, join};
use super::tables::Catalog;
use super::{Checked, costs};
use crate::scenario::{Cluster, IndexWrites, Op, Problem};
use crate::schema::{Recipe, TableId};
use crate::storage::Edit;
use crate::workload::{Point, PointOp, Selection};

/// `rows` is the selection that the step's rows come from, unless an earlier step found them.
pub fn compile(
    step: &DeclaredStep,
    table_id: TableId,
    rows: Option<&Selection>,
    catalog: &Catalog,
    constants: &Cluster,
) -> Checked<Point> {
    let table = &catalog.schema.tables[table_id];
    let own = catalog.schema.keyspace(table.own_keyspace());
    let (op, recipe, indexes) = match step.op {
        Op::Insert => (PointOp::Insert, table.recipe.clone(), table.index_ids().collect()),
        Op::Delete => (PointOp::Delete, table.recipe.clone(), table.index_ids().collect()),
        Op::Update => {
            let edit = edit(step, table_id, catalog)?;
            (PointOp::Update(edit.clone()), edit.recipe, edit.indexes)
        }
        _ => (PointOp::Read, own.recipe.clone(), Vec::new()),
    };
    let is_call_per_row = rows.is_some_and(|rows| rows.batch == 1 && rows.lanes > 1);
    let cost = |alone, size| {
        let cost = costs::by_key(constants, alone, size);
        if is_call_per_row { costs::unshared(cost) } else { cost }
    };
    Ok(Point {
        op,
        table: table_id,
        keyspace: table.own_keyspace(),
        layout: own.layout.clone(),
        values_per_row: recipe.room(),
        recipe,
        cost: cost(if step.op == Op::Read { constants.read_cost } else { constants.write_cost }, own.entry_size),
        indexes,
        index_cost: cost(constants.write_cost, constants.entry_size),
        awaits_indexes: constants.index_writes == IndexWrites::Sync,
        lanes: rows.map_or(1, |rows| rows.lanes),
    })
}

fn edit(step: &DeclaredStep, table_id: TableId, catalog: &Catalog) -> Checked<Edit> {
    let (schema, names) = (&catalog.schema, &catalog.fields[table_id]);
    let table = &schema.tables[table_id];
    let key = &schema.keyspace(table.own_keyspace()).recipe;
    let mut fields = Vec::new();
    for (place, name) in step.call.set.iter().flatten().enumerate() {
        let path = join(&step.path, &["set", &place.to_string()]);
        let field = names.single(name, &path)?;
        if key.uses(field) {
            return Err(Problem::at(&path, format!("`{name}` decides the row's key, which an update cannot change"))
                .help("delete the row and insert another"));
        }
        if let inputs @ [_, ..] = table.fields[field].generator.inputs() {
            return Err(
                Problem::at(&path, format!("`{name}` is a hash")).help(format!("set {} instead", names.quote(inputs)))
            );
        }
        // A field that no index holds and no `where` looks at changes nothing that is simulated.
        fields.extend((table.recipe.uses(field) || table.revised.contains(&field)).then_some(field));
    }
    let indexes: Vec<_> = table
        .index_ids()
        .filter(|&index| fields.iter().any(|&field| schema.keyspace(index).recipe.uses(field)))
        .collect();
    let needed = key.fields().chain(indexes.iter().flat_map(|&index| schema.keyspace(index).recipe.fields()));
    let recipe = Recipe::new(&table.fields, needed.chain(fields.iter().copied()));
    let hashes = recipe.steps.iter().filter(|(_, generator)| !generator.inputs().is_empty()).cloned().collect();
    Ok(Edit { fields: Recipe::new(&table.fields, fields), hashes: Recipe { steps: hashes }, indexes, recipe })
}
