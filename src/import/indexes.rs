//! What an index file says, whatever its format, and the scenario that tries it out.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};

use super::draft::{Draft, key, string};
use super::field_guess::FieldGuess;
use super::{ImportError, Imported, Source};
use crate::datafile::quoted;
use crate::scenario::Ramp;
use crate::units::Time;
use crate::units::number::counted;

/// Firestore allows a database 1,000 composite indexes.
const MOST_INDEXES: usize = 2000;
/// Every table's writes start below what one tablet takes and end at about three times that.
const RAMP: Ramp = Ramp { start: 400.0, percent: 15.0, every: Time::from_secs(60) };
const MINUTES: i32 = 12;
/// Enough that evenly spread keys never meet a cold start under the ramp, so what fails is the design.
const PRESPLIT: u32 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Service {
    Datastore,
    Firestore,
}

impl Service {
    /// The preset, the type of its own ids, and its word for a table.
    fn terms(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Datastore => ("datastore", "scattered", "kind"),
            Self::Firestore => ("firestore", "auto-id", "collection"),
        }
    }
}

/// The tables of an index file.
pub(super) struct Design {
    service: Service,
    pub(super) tables: IndexMap<String, Table>,
    pub(super) notes: Vec<String>,
}

#[derive(Default)]
pub(super) struct Table {
    pub(super) fields: IndexMap<String, Field>,
    pub(super) indexes: IndexSet<Vec<Part>>,
}

#[derive(Default)]
pub(super) struct Field {
    /// It has no automatic indexes.
    pub(super) exempt: bool,
    /// A TTL policy shows that it is a time in the future.
    pub(super) expires: bool,
}

/// One part of an index.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Ancestor,
    Key { descending: bool },
    Field { name: String, descending: bool },
}

impl Part {
    fn spelled(&self) -> String {
        let sign = |descending: &bool| if *descending { "-" } else { "" };
        match self {
            Self::Ancestor => "__ancestor__".into(),
            Self::Key { descending } => format!("{}__key__", sign(descending)),
            Self::Field { name, descending } => format!("{}{}", sign(descending), field_name(name)),
        }
    }
}

/// A scenario would take a leading `-` for a direction.
fn field_name(name: &str) -> String {
    if name.starts_with('-') { format!("'{name}'") } else { name.to_owned() }
}

/// An index as a note names it.
pub(super) fn described(table: &str, parts: &[Part]) -> String {
    let parts: Vec<_> = parts.iter().map(|part| quoted(part.spelled())).collect();
    format!("the index of {} on ({})", quoted(table), parts.join(", "))
}

impl Design {
    pub(super) fn new(service: Service) -> Self {
        Self { service, tables: IndexMap::new(), notes: Vec::new() }
    }

    /// The table, with every field that `parts` name.
    pub(super) fn table(&mut self, name: &str, parts: &[Part]) -> &mut Table {
        let table = self.tables.entry(name.to_owned()).or_default();
        for part in parts {
            if let Part::Field { name, .. } = part {
                table.fields.entry(name.clone()).or_default();
            }
        }
        table
    }

    pub(super) fn add_index(&mut self, table: &str, parts: Vec<Part>) {
        if parts.is_empty() {
            self.leave_out(table, &parts, "it has no properties, so it is the table itself");
        } else if !self.table(table, &parts).indexes.insert(parts.clone()) {
            self.notes.push(format!("{} is listed more than once, and simulated once", described(table, &parts)));
        }
    }

    /// Its fields stay, as they still have their automatic indexes.
    pub(super) fn leave_out(&mut self, table: &str, parts: &[Part], reason: &str) {
        self.table(table, parts);
        self.notes.push(format!("{} is left out: {reason}", described(table, parts)));
    }

    pub(super) fn scenario(mut self, source: &Source) -> Result<Imported, ImportError> {
        let indexes: usize = self.tables.values().map(|table| table.indexes.len()).sum();
        if indexes.max(self.tables.len()) > MOST_INDEXES {
            return Err(source.error(format!("has more than {MOST_INDEXES} indexes, which is the limit")));
        }
        if let Some((name, _)) =
            self.tables.iter().find(|(name, table)| name.is_empty() || table.fields.contains_key(""))
        {
            return Err(source.error(format!("has an index with an empty name in it, under {}", quoted(name))));
        }
        let summary = format!(
            "{} on {}",
            counted(indexes as u64, "index"),
            counted(self.tables.len() as u64, self.service.terms().2)
        );
        if self.tables.is_empty() {
            self.add_example();
        }
        let streams = self.stream_names();
        let mut draft = Draft::default();
        self.write_opening(&mut draft, source, &summary, &streams);
        for ((name, table), stream) in self.tables.iter().zip(&streams) {
            table.write(draft.section("table", name), self.service);
            draft.section("stream", stream).line(format!("table = {}", string(name))).line(r#"op = "insert""#);
            draft.remarked(format!(r#"rate = {{ ramp = "{RAMP}" }}"#), "guess");
            draft.remarked("client.attempts = 1", "retries would blur the rate at which it fails");
        }
        if streams.len() > 1 {
            draft
                .line("")
                .comment("All but silences the tables, so that `limit` can raise one alone.")
                .line("[variant.quiet]");
            streams.iter().fold(&mut draft, |draft, stream| draft.line(format!("stream.{stream}.rate = 1")));
        }
        Ok(draft.finish(summary, self.notes))
    }

    fn add_example(&mut self) {
        self.table("Example", &[Part::Field { name: "created".into(), descending: false }]);
        self.notes.push(
            "the file lists no indexes, so the table `Example` is made up. Each property still has automatic indexes, \
             which no index file shows, and the one on a timestamp is the classic hotspot: put in your own properties"
                .into(),
        );
    }

    /// A name for each table's stream that needs no quotes in a shell.
    fn stream_names(&self) -> Vec<String> {
        let mut taken = HashSet::new();
        let name = |table: &String| {
            let plain = table.replace(|char: char| !char.is_ascii_alphanumeric() && char != '_', "-");
            let name = unused(&format!("write-{plain}"), |name| taken.contains(name));
            taken.insert(name.clone());
            name
        };
        self.tables.keys().map(name).collect()
    }

    fn write_opening(&self, draft: &mut Draft, source: &Source, summary: &str, streams: &[String]) {
        let has_rising_index =
            |table: &Table| table.fields.iter().any(|(name, field)| !field.exempt && field.guess(name).rises());
        let suspect = &streams[self.tables.values().position(has_rising_index).unwrap_or(0)];
        let rate = |minute| format!("{:.0}", RAMP.start * (1.0 + RAMP.percent / 100.0).powi(minute));
        let rates: Vec<_> = (0..MINUTES).map(rate).collect();
        let variant = if streams.len() > 1 { " --variant quiet" } else { "" };
        draft.comment(&format!(
            "Imported from {}: {summary}. An index file holds no types, keys or rates, so each line marked \"guess\" \
             is yours to correct. Add any timestamp or counter that is in none of these indexes: it has automatic ones.",
            source.name()
        ));
        draft.line("#").comment(&format!(
            "Each table's writes a second rise minute by minute: {}. To see which index gives way first, and when:",
            rates.join(", ")
        ));
        draft.command("tabletsim run THIS.toml").comment("To find the highest steady write rate of one table:");
        draft.command(&format!("tabletsim limit THIS.toml{variant} --max stream.{suspect}.rate=100..4000"));
        draft.notes(&self.notes).title(&format!("Indexes of {}", source.name()));
        draft.line(format!("duration = \"{MINUTES}m\"\n\n[cluster]\npreset = \"{}\"", self.service.terms().0));
    }
}

impl Table {
    fn write(&self, draft: &mut Draft, service: Service) {
        let unused = |name| unused(name, |name| self.fields.contains_key(name));
        let (id, parent) = (unused("id"), unused("parent"));
        let has_parent = self.indexes.iter().any(|index| index.contains(&Part::Ancestor));
        draft.line(format!("key = \"{{{id}}}\""));
        if has_parent {
            draft.line(format!("parent = \"{parent}\""));
        }
        draft.remarked("rows = 1_000_000", "guess").remarked(format!("presplit = {PRESPLIT}"), "guess: already warm");
        draft.remarked(
            format!("fields.{id} = {{ type = \"{}\" }}", service.terms().1),
            "guess: the service assigns the ids",
        );
        if has_parent {
            let line = format!("fields.{parent} = {{ {} }}", FieldGuess::Identifier.settings().0);
            draft.remarked(line, "guess: many entity groups");
        }
        for (name, field) in &self.fields {
            field.write(draft, name);
        }
        if !self.indexes.is_empty() {
            draft.line("indexes = [");
            for index in &self.indexes {
                let parts: Vec<_> = index.iter().map(|part| string(&part.spelled())).collect();
                draft.line(format!("  [{}],", parts.join(", ")));
            }
            draft.line("]");
        }
    }
}

impl Field {
    fn guess(&self, name: &str) -> FieldGuess {
        if self.expires { FieldGuess::FutureTime } else { FieldGuess::from_name(name) }
    }

    fn write(&self, draft: &mut Draft, name: &str) {
        let (settings, guess) = self.guess(name).settings();
        let exemption = if self.exempt { ", indexed = false" } else { "" };
        let ttl = if self.expires { "; it has a TTL policy" } else { "" };
        let line = format!("fields.{} = {{ {settings}{exemption} }}", key(&field_name(name)));
        draft.remarked(line, &format!("guess: {guess}{ttl}"));
    }
}

/// `name`, with a number after it if it is taken.
fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !is_taken(name)).expect("the numbers never end")
}
