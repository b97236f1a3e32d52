//! Which calls have anything to wait for in their entity groups. Most have not, and never look.

use foldhash::HashSet;

use super::Checked;
use crate::scenario::{Cluster, Problem};
use crate::schema::{Recipe, Schema};
use crate::workload::{Action, Gate, Locking, RowsFrom, Source, Step, Stream};

pub fn add(streams: &mut [Stream], schema: &Schema, constants: &Cluster) -> Checked<()> {
    let namespaces_where = |is_wanted: &dyn Fn(&Stream, &Step) -> bool| -> HashSet<u32> {
        let steps = streams.iter().flat_map(|stream| stream.steps.iter().filter(|step| is_wanted(stream, step)));
        steps.filter_map(|step| namespace(step, schema)).collect()
    };
    let is_limited = constants.group.rate.is_some();
    let locked = namespaces_where(&|stream, _| stream.transaction.is_some());
    let written = namespaces_where(&|_, step| step.action.writes());
    let lagging = namespaces_where(
        &|_, step| matches!(&step.action, Action::Point(point) if !point.awaits_indexes && !point.indexes.is_empty()),
    );
    let awaits_commits = |step: &Step| {
        let is_behind = |groups: u32| {
            lagging.contains(&groups)
                || (is_limited && written.contains(&groups) && matches!(step.action, Action::Scan(_)))
        };
        !step.action.writes() && namespace(step, schema).is_some_and(is_behind)
    };
    let awaited = namespaces_where(&|_, step| awaits_commits(step));

    for stream in streams {
        for place in 0..stream.steps.len() {
            let step = &stream.steps[place];
            let (Some(namespace), Some(table)) = (namespace(step, schema), step.action.table()) else { continue };
            let table = &schema.tables[table];
            let selection =
                if matches!(step.rows, RowsFrom::Shared) { stream.shared.as_ref() } else { step.rows.own() };
            let is_new_group = table.parent.is_none()
                && table.key_lifetime.is_none()
                && selection.is_some_and(|rows| matches!(rows.source, Source::New { .. }));
            let can_collide = step.action.writes() && !is_new_group;
            let gate = Gate {
                namespace,
                parent: table.parent.map(|parent| (parent, Recipe::new(&table.fields, [parent]))),
                locking: match stream.transaction {
                    Some(_) => (!is_locked_already(stream, step)).then_some(Locking::Hold),
                    None => (can_collide && locked.contains(&namespace)).then_some(Locking::Pass),
                },
                is_paced: can_collide && is_limited,
                awaits_commits: awaits_commits(step),
                is_awaited: step.action.writes() && awaited.contains(&namespace),
            };
            let groups = selection
                .filter(|_| stream.transaction.is_some() && table.parent.is_none())
                .map_or(0, |rows| rows.most_rows());
            if let Some(most) = constants.group.per_transaction.filter(|&most| groups > u64::from(most)) {
                let message = format!("this transaction touches {groups} entity groups, and the limit is {most}");
                return Err(Problem::at(&["stream", &stream.name, "transaction"], message)
                    .help("touch fewer rows, or give them a `parent`"));
            }
            let has_effect = gate.locking.is_some() || gate.is_paced || gate.awaits_commits || gate.is_awaited;
            stream.steps[place].gate = has_effect.then_some(gate);
        }
    }
    Ok(())
}

/// Whether a step of a transaction follows one that has surely locked the same rows.
fn is_locked_already(stream: &Stream, step: &Step) -> bool {
    let shared_table = |step: &Step| match (&step.action, &step.rows) {
        (Action::Point(point), RowsFrom::Shared) => Some(point.table),
        _ => None,
    };
    let always_runs = |before: &&Step| before.cohort.is_none() && before.unless_found.is_none();
    let mut before = step.after.iter().map(|&place| &stream.steps[place]).filter(always_runs);
    shared_table(step).is_some_and(|table| before.any(|before| shared_table(before) == Some(table)))
}

/// The set of groups that the step's rows are in. A scan has one only if it is an ancestor query.
fn namespace(step: &Step, schema: &Schema) -> Option<u32> {
    let id = step.action.table()?;
    let parent_name = |id: usize| schema.tables[id].parent.map(|parent| &schema.tables[id].fields[parent].name);
    if let Action::Scan(scan) = &step.action {
        let leading = schema.keyspace(scan.keyspace).layout.fields().next().filter(|_| scan.fixed > 0)?;
        schema.tables[id].parent.filter(|&parent| parent == leading)?;
    }
    let first_with_same_parent =
        (0..id).find(|&other| parent_name(id).is_some() && parent_name(other) == parent_name(id));
    Some(first_with_same_parent.unwrap_or(id) as u32)
}
