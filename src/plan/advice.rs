//! Warnings: where a scenario goes against Datastore's best practices, or does less than it seems to.

use super::Plan;
use crate::scenario::{self, Problem, Rules, Scenario};
use crate::schema::{Spelling, Table, TableId};
use crate::workload::{Action, Load, RowsFrom, Step, Stream};

pub fn warnings(scenario: &Scenario, plan: &Plan) -> Vec<Problem> {
    let mut warnings: Vec<Problem> = plan.streams.iter().filter_map(|stream| idle_stream(stream, plan)).collect();
    if scenario.cluster.rules != Rules::Bigtable {
        for (id, (table, declared)) in plan.schema.tables.iter().zip(scenario.table.values()).enumerate() {
            let found = slashes(table, declared, plan)
                .chain(dots(declared))
                .chain(zero_id(table, declared).filter(|_| scenario.cluster.rules == Rules::Datastore))
                .chain(unused_indexes(id, declared, plan));
            warnings.extend(found.map(|problem| problem.under(&["table", &table.name])));
        }
        warnings.extend(plan.streams.iter().filter_map(same_entity_twice));
    }
    warnings
}

fn idle_stream(stream: &Stream, plan: &Plan) -> Option<Problem> {
    let is_idle = match &stream.load {
        Load::Rate(curve) | Load::Workers(curve) => curve.peak() == 0.0,
        Load::Trace(replay) => replay.span.is_empty(),
    };
    if is_idle {
        return Some(Problem::at(
            &["stream", &stream.name],
            "this stream offers nothing before the run ends, so it is not judged",
        ));
    }
    let Load::Trace(replay) = &stream.load else { return None };
    let last_row = replay.span.start + replay.trace.times.last()?.scaled(1.0 / replay.speed);
    let cut = Problem::at(
        &["duration"],
        format!("the run ends before the trace of `{}` does, at {}", stream.name, last_row.rounded()),
    );
    (last_row >= plan.duration && replay.span.end == plan.duration && !replay.looping)
        .then(|| cut.help("leave `duration` out to replay every row"))
}

fn slashes(table: &Table, declared: &scenario::Table, plan: &Plan) -> impl Iterator<Item = Problem> {
    let why =
        "a slash separates the parts of a path, so tools that address an entity by its path cannot tell them apart";
    let has_slash =
        |field: usize| matches!(&table.fields[field].spelling, Spelling::Listed { values, .. } if values.contain('/'));
    let in_values = plan.schema.keyspace(table.own_keyspace()).layout.fields().any(has_slash);
    let in_key = in_values || declared.key.as_ref().is_some_and(|key| key.contains('/'));
    let kind = table.name.contains('/').then(|| Problem::here("a kind's name should not contain `/`").help(why));
    kind.into_iter().chain(in_key.then(|| Problem::at(&["key"], "a key name should not contain `/`").help(why)))
}

fn dots(declared: &scenario::Table) -> impl Iterator<Item = Problem> {
    let why = "a dot is the path to a property of an embedded entity, so the two would share an index";
    let dotted = declared.fields.keys().filter(|name| name.contains('.'));
    dotted.map(move |name| Problem::at(&["fields", name], "a property's name should not contain a dot").help(why))
}

fn zero_id(table: &Table, declared: &scenario::Table) -> Option<Problem> {
    let name = declared.key.as_ref()?.strip_prefix('{')?.strip_suffix('}')?;
    let field = table.fields.iter().find(|field| field.name == name)?;
    let lowest = match &field.spelling {
        Spelling::Number { .. } => field.choices.map(|_| 0)?,
        Spelling::Listed { values, .. } => values.iter().map(|value| value.parse::<i64>().ok()).min()??,
        _ => return None,
    };
    let why = "an id of zero asks Datastore to allocate one, and negative ids upset the order of keys";
    (lowest <= 0).then(|| {
        Problem::at(&["key"], format!("a numeric id should be above zero, and `{name}` can be {lowest}")).help(why)
    })
}

fn unused_indexes(id: TableId, declared: &scenario::Table, plan: &Plan) -> Vec<Problem> {
    let why = "each index adds a row to every write and takes storage, and can be a hotspot of its own";
    let actions = || plan.streams.iter().flat_map(|stream| &stream.steps).map(|step| &step.action);
    let scanned: Vec<_> =
        actions().filter(|action| matches!(action, Action::Scan(_))).filter_map(Action::keyspace).collect();
    let indexes = || {
        plan.schema.tables[id]
            .index_ids()
            .filter_map(|index| Some((index, plan.schema.keyspace(index).index.as_ref()?)))
    };
    let field_of = |index: &[String]| index[0].trim_start_matches('-').to_owned();
    let is_queried = |name: &str| {
        indexes()
            .any(|(id, index)| scanned.contains(&id) && index.iter().any(|item| item.trim_start_matches('-') == name))
    };
    let mut warnings = Vec::new();
    let mut idle_fields = Vec::new();
    for (id, index) in indexes().filter(|(id, _)| !scanned.contains(id)) {
        if !plan.schema.keyspace(id).automatic {
            let place = declared.indexes.iter().flatten().position(|listed| listed == index).unwrap_or(0);
            warnings.push(
                Problem::at(&["indexes", &place.to_string()], format!("no query uses the index {index:?}")).help(why),
            );
        } else if !is_queried(&field_of(index)) {
            idle_fields.push(field_of(index));
        }
    }
    idle_fields.dedup();
    if let Some(first) = idle_fields.first() {
        let message = format!("no query uses the automatic index of `{}`", idle_fields.join("`, `"));
        warnings.push(Problem::at(&["fields", first], message).help(format!("{why}; `indexed = false` drops it")));
    }
    warnings
}

fn same_entity_twice(stream: &Stream) -> Option<Problem> {
    stream.transaction?;
    let writes: Vec<(usize, &Step)> =
        stream.steps.iter().enumerate().filter(|(_, step)| step.action.writes()).collect();
    let repeats = |(_, step): &&(usize, &Step)| {
        let others = writes.iter().take_while(|(_, other)| other.name != step.name);
        others.filter(|(_, other)| other.action.table() == step.action.table()).any(|&(place, other)| {
            match (&other.rows, &step.rows) {
                (RowsFrom::Shared, RowsFrom::Shared) => true,
                (RowsFrom::Step(first), RowsFrom::Step(second)) if first == second => true,
                (_, RowsFrom::Step(source)) => *source == place,
                _ => false,
            }
        })
    };
    let (_, step) = writes.iter().find(repeats)?;
    let problem =
        Problem::at(&["stream", &stream.name, "step", &step.name], "this commit writes the same entity twice");
    Some(problem.help("the entity and its indexes are written once for each mutation, in turn; merge them into one"))
}
