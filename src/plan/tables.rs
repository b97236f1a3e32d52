//! Tables: their fields, their keys and the rows that they start with.

use indexmap::IndexMap;

use super::collisions::{combinations, key_lifetime};
use super::declared::{DeclaredStep, DeclaredStream};
use super::fields::{FieldCompiler, Fields};
use super::indexes::IndexCompiler;
use super::traces::TracedField;
use super::{Checked, limits, require};
use crate::random::Seed;
use crate::scenario::{self, Binding, Literal, Op, Problem, Rows, Rules, Scenario};
use crate::schema::{
    Combinations, Field, FieldId, Generator, Keyspace, Layout, Order, Recipe, Schema, Segment, Spelling, Table,
    TableId, Template,
};
use crate::units::{Bytes, Time};

const DEFAULT_HISTORY: Time = Time::from_secs(86_400);
const DEFAULT_ROW_SIZE: Bytes = Bytes(1024);
/// The highest value that an insert may bind.
const HIGHEST_CHOICE: u64 = 999_999_999_999_999;

/// The schema, with the names that streams use for its fields.
pub struct Catalog {
    pub schema: Schema,
    /// By table.
    pub fields: Vec<Fields>,
}

pub fn compile(scenario: &Scenario, streams: &[DeclaredStream], duration: Time) -> Checked<Catalog> {
    limits::KEYSPACES.foresee(scenario.table.len() as u64, &["table"])?;
    let families = (0..scenario.table.len()).map(|id| family_of(scenario, id)).collect::<Checked<Vec<_>>>()?;
    let compiler = TableCompiler { scenario, streams, duration, families };
    let mut catalog = Catalog { schema: Schema::default(), fields: Vec::new() };
    for (id, name) in scenario.table.keys().enumerate() {
        compiler.add(id, &mut catalog)?;
        limits::KEYSPACES.foresee(catalog.schema.keyspaces.len() as u64, &["table", name])?;
    }
    Ok(catalog)
}

fn family_of(scenario: &Scenario, id: TableId) -> Checked<TableId> {
    let (name, table) = scenario.table.get_index(id).expect("ids come from the scenario");
    let Some(like) = &table.like else { return Ok(id) };
    let path = ["table", name, "like"];
    let (family, _, model) =
        scenario.table.get_full(like).ok_or_else(|| Problem::unknown(&path, "table", like, scenario.table.keys()))?;
    require(
        model.like.is_none(),
        &path,
        format!("`{like}` is itself like another table: name the one that has the fields"),
    )?;
    Ok(family)
}

struct TableCompiler<'a> {
    scenario: &'a Scenario,
    streams: &'a [DeclaredStream<'a>],
    duration: Time,
    /// By table.
    families: Vec<TableId>,
}

impl TableCompiler<'_> {
    fn declared(&self, id: TableId) -> (&str, &scenario::Table) {
        self.scenario
            .table
            .get_index(id)
            .map(|(name, table)| (name.as_str(), table))
            .expect("ids come from the scenario")
    }

    fn seed(&self, id: TableId) -> Seed {
        Seed::new(self.scenario.seed).child("table").child(self.declared(id).0)
    }

    fn history(&self, id: TableId) -> Time {
        self.declared(self.families[id]).1.history.unwrap_or(DEFAULT_HISTORY)
    }

    /// The table's own setting or else that of the one that it is like, with the name of whichever has it.
    fn inherit<'t, T>(&'t self, id: TableId, get: impl Fn(&'t scenario::Table) -> Option<T>) -> Option<(T, &'t str)> {
        [id, self.families[id]]
            .into_iter()
            .map(|id| self.declared(id))
            .find_map(|(name, table)| Some((get(table)?, name)))
    }

    fn add(&self, id: TableId, catalog: &mut Catalog) -> Checked<()> {
        let (name, constants) = (self.declared(id).0, &self.scenario.cluster);
        let fields = self.fields(id)?;
        let key = self.key(id, &fields)?;
        let combinations = match self.families[id] {
            family if family == id => combinations(&fields.list, key.fields()),
            family => self
                .fields(family)
                .and_then(|fields| Ok(combinations(&fields.list, self.key(family, &fields)?.fields())))?,
        };
        let key_lifetime = key_lifetime(&fields.list, key.fields()).filter(|_| combinations.is_none());
        let row_size = self.inherit(id, |table| table.row_size).map_or(DEFAULT_ROW_SIZE, |(size, _)| size);
        let keyspaces = &mut catalog.schema.keyspaces;
        let first = keyspaces.len();
        let layout = Layout::new(&key.prefix, &key.segments);
        let recipe = Recipe::new(&fields.list, layout.fields());
        keyspaces.push(Keyspace { table: id, index: None, automatic: false, layout, recipe, entry_size: row_size });
        let indexes = IndexCompiler { table: id, fields: &fields, key: &key, constants };
        let (listed, owner) = self.inherit(id, |table| table.indexes.as_deref()).unwrap_or((&[], name));
        keyspaces.extend(indexes.compile(listed).map_err(|problem| problem.under(&["table", owner, "indexes"]))?);
        catalog.schema.tables.push(Table {
            name: name.to_owned(),
            seed: self.seed(id),
            family: self.families[id],
            parent: key.parent,
            rows: self.rows(id, combinations.as_ref())?,
            key_lifetime,
            history: self.history(id),
            recipe: Recipe::new(&fields.list, keyspaces[first..].iter().flat_map(|keyspace| keyspace.layout.fields())),
            keyspaces: first..keyspaces.len(),
            fields: fields.list.clone(),
            combinations,
            pins: Vec::new(),
            revised: Vec::new(),
        });
        catalog.fields.push(fields);
        Ok(())
    }

    fn fields(&self, id: TableId) -> Checked<Fields> {
        let (family, (name, table)) = (self.families[id], self.declared(id));
        let mut fields = if family == id { Fields::default() } else { self.fields(family)? };
        if family == id {
            for (field, traced) in self.traced_fields(id) {
                fields.add_traced(
                    field,
                    &traced,
                    table.fields.get(field).and_then(|declared| declared.indexed),
                    self.seed(id),
                );
            }
        } else {
            table.fields.keys().for_each(|redeclared| drop(fields.names.shift_remove(redeclared)));
        }
        let compiler = FieldCompiler {
            declared: &table.fields,
            seed: self.seed(family),
            history: self.history(id),
            duration: self.duration,
        };
        compiler.add_all(&mut fields).map_err(|problem| problem.under(&["table", name, "fields"]))?;
        self.widen_choices(family, &mut fields);
        Ok(fields)
    }

    /// The steps that touch any table of the family.
    fn steps_on(&self, family: TableId) -> impl Iterator<Item = (&DeclaredStream<'_>, &DeclaredStep<'_>)> {
        let steps = self.streams.iter().flat_map(|stream| stream.steps.iter().map(move |step| (stream, step)));
        steps.filter(move |(_, step)| step.table.is_some_and(|table| self.families[table] == family))
    }

    fn traced_fields(&self, family: TableId) -> IndexMap<&str, TracedField<'_>> {
        let mut fields = IndexMap::new();
        let feeds = |stream: &&DeclaredStream| stream.table.is_some_and(|table| self.families[table] == family);
        for stream in self.streams.iter().filter(feeds) {
            let (Some(trace), Some(file)) = (&stream.trace, &stream.stream.trace) else { continue };
            for column in &trace.columns {
                let unfed = TracedField { columns: Vec::new(), order: file.key_order };
                fields.entry(column.field.as_str()).or_insert(unfed).columns.push(column);
            }
        }
        fields
    }

    /// An insert may bind a choice beyond its count.
    fn widen_choices(&self, family: TableId, fields: &mut Fields) {
        let inserts = self.steps_on(family).filter(|(_, step)| step.op == Op::Insert);
        for (name, binding) in inserts.filter_map(|(_, step)| step.bindings()).flat_map(|(bindings, _)| bindings) {
            let (Binding::Is(Literal::Integer(value)) | Binding::Range { max: Some(Literal::Integer(value)), .. }) =
                *binding
            else {
                continue;
            };
            let Ok(field) = fields.single(name, &[""]).map(|field| &mut fields.list[field]) else { continue };
            if is_choice(field) && matches!(field.spelling, Spelling::Number { .. }) {
                field.max = field.max.max((value.max(0) as u64).min(HIGHEST_CHOICE));
            }
        }
    }

    fn key(&self, id: TableId, fields: &Fields) -> Checked<RowKey> {
        let name = self.declared(id).0;
        let traced = self.traced_fields(self.families[id]).contains_key("key").then_some(("{key}", name));
        let missing = || {
            Problem::at(&["table", name], "this table needs a `key`")
                .help("write a template over its fields, such as `key = \"{id}\"`")
        };
        let (text, owner) = self.inherit(id, |table| table.key.as_deref()).or(traced).ok_or_else(missing)?;
        let mut key = RowKey::new(text, fields, self.scenario.cluster.rules)
            .map_err(|problem| problem.under(&["table", owner, "key"]))?;
        if let Some((parent, owner)) = self.inherit(id, |table| table.parent.as_deref()) {
            let parent = fields.single(parent, &["table", owner, "parent"])?;
            let separator = format!("/{}", std::mem::take(&mut key.prefix));
            key.segments.insert(0, Segment::new(parent, &fields.list[parent], Order::Ascending, &separator));
            key.parent = Some(parent);
        }
        Ok(key)
    }

    fn rows(&self, id: TableId, combinations: Option<&Combinations>) -> Checked<u64> {
        let (name, table) = self.declared(id);
        let path = ["table", name, "rows"];
        let is_replayed = || {
            self.steps_on(self.families[id])
                .any(|(stream, step)| stream.trace.is_some() && step.table == Some(id) && step.op != Op::Insert)
        };
        let rows = match (table.rows, combinations.map(|combinations| combinations.count)) {
            (Some(Rows::All), None) => {
                return Err(
                    Problem::at(&path, "\"all\" needs a key that is made of choices alone").help("give a number")
                );
            }
            (Some(Rows::Count(rows)), Some(keys)) if rows > keys => {
                return Err(Problem::at(&path, format!("the key's choices make only {keys} distinct rows"))
                    .help("write \"all\", or add an id to the key"));
            }
            (Some(Rows::Count(rows)), _) => rows,
            (Some(Rows::All), Some(keys)) => keys,
            (None, Some(keys)) if is_replayed() => keys,
            (None, _) => 0,
        };
        limits::ROWS.foresee(rows, &path).map(|()| rows)
    }
}

/// The parts of a table's key.
pub struct RowKey {
    pub prefix: String,
    pub segments: Vec<Segment>,
    pub parent: Option<FieldId>,
}

impl RowKey {
    fn fields(&self) -> impl Iterator<Item = FieldId> {
        self.segments.iter().map(|segment| segment.field)
    }

    fn new(text: &str, fields: &Fields, rules: Rules) -> Checked<Self> {
        let template: Template = text.parse().map_err(Problem::here)?;
        let is_bare = template.placeholders.len() == 1 && template.literals().all(str::is_empty);
        let mut segments = Vec::new();
        for placeholder in &template.placeholders {
            let parts = &fields.get(&placeholder.field, &[""; 0])?.parts;
            for (place, &part) in parts.iter().enumerate() {
                let field = &fields.list[part];
                let is_integer_id = is_bare && parts.len() == 1 && rules != Rules::Bigtable && field.is_integer();
                let order = if is_integer_id && placeholder.order == (Order::Text { pad: 0 }) {
                    Order::Ascending
                } else {
                    placeholder.order
                };
                segments.push(Segment::new(
                    part,
                    field,
                    order,
                    if place + 1 == parts.len() { &placeholder.literal } else { "#" },
                ));
            }
            limits::FIELDS.foresee(segments.len() as u64, &[""; 0])?;
        }
        let runs_on = |(place, segment): &(usize, &Segment)| {
            segment.runs_into_next(&fields.list[segment.field], place + 1 == segments.len())
        };
        if let Some((_, segment)) = segments.iter().enumerate().find(runs_on) {
            let problem = Problem::here(format!(
                "{} varies in length and runs into what follows, so two rows could spell one key",
                fields.quote(&[segment.field])
            ));
            return Err(problem.help("put a separator such as `#` after it, or pad it with zeros"));
        }
        Ok(Self { prefix: template.prefix, segments, parent: None })
    }
}

fn is_choice(field: &Field) -> bool {
    field.choices.is_some() && !matches!(field.generator, Generator::Hash { .. })
}
