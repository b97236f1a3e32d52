//! The fields that updates set while a `where` looks for rows by them.

use super::bounds::Bounds;
use super::declared::DeclaredStream;
use super::tables::Catalog;
use crate::schema::Bound;

/// Fills in each table's [`revised`](crate::schema::Table::revised). Wrong names are left for their steps to report.
pub fn note(streams: &[DeclaredStream], catalog: &mut Catalog) {
    let steps = || streams.iter().flat_map(|stream| stream.steps.iter().map(move |step| (stream, step)));
    if steps().all(|(_, step)| step.call.set.is_none()) {
        return;
    }
    let mut sought = vec![Vec::new(); catalog.schema.tables.len()];
    for (stream, step) in steps() {
        let Some(table) = step.table else { continue };
        let Ok(bounds) = Bounds::of_step(step, table, catalog) else { continue };
        let bounds = bounds.with_trace(stream, table, catalog).list;
        let described = &catalog.schema.tables[table];
        sought[described.family].extend(Bound::recipe(&bounds, &described.fields).fields());
    }
    for (_, step) in steps() {
        let (Some(table), Some(names)) = (step.table, &step.call.set) else { continue };
        let (fields, described) = (&catalog.fields[table], &mut catalog.schema.tables[table]);
        let set = names.iter().filter_map(|name| fields.single(name, &step.path).ok());
        described.revised.extend(set.filter(|field| sought[described.family].contains(field)));
    }
}
