//! Other people's files in, a commented scenario out.

mod columns;
mod datastore;
mod datastore_xml;
mod datastore_yaml;
mod draft;
mod field_guess;
mod firestore;
mod indexes;
mod kind;
mod replay;
mod series;
mod trace;
mod ycsb;

use std::fmt;
use std::path::Path;

use crate::datafile::Text;
use crate::scenario::Override;

use kind::Kind;

/// Index files with a thousand indexes stay under 1 MiB.
const MOST_DOCUMENT_BYTES: usize = 4 << 20;

/// A scenario made from a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Imported {
    /// The scenario, as TOML.
    pub scenario: String,
    /// What was found, in one line.
    pub summary: String,
    /// What was guessed, changed or left out. The scenario's comments say the same.
    pub notes: Vec<String>,
}

/// Why a file gives no scenario.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ImportError {
    /// What is wrong, and where.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl ImportError {
    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// Makes a scenario from an index file, a YCSB workload, a trace or a rate series, whichever `path` holds.
///
/// `settings` are those of a trace or a series, such as `key` or `date_order`, and take the place of guesses.
pub fn import(path: &Path, settings: &[Override]) -> Result<Imported, ImportError> {
    let head = Text::head(path, MOST_DOCUMENT_BYTES + 1)
        .map_err(|error| ImportError { message: format!("cannot read {}: {error}", path.display()), help: None })?;
    let source = Source { path, text: &String::from_utf8_lossy(&head) };
    match Kind::of(&source)? {
        Kind::Table => replay::import(&source, settings),
        _ if head.len() > MOST_DOCUMENT_BYTES => {
            Err(source.error("is over 4 MiB, the limit for an index file or a workload"))
        }
        _ if !settings.is_empty() => Err(source.error("is not a trace or a rate series, so it takes no settings")),
        Kind::DatastoreYaml => datastore_yaml::read(&source)?.scenario(&source),
        Kind::DatastoreXml => datastore_xml::read(&source)?.scenario(&source),
        Kind::Firestore => firestore::read(&source)?.scenario(&source),
        Kind::Ycsb => ycsb::import(&source),
    }
}

/// The file being imported.
struct Source<'a> {
    path: &'a Path,
    /// All of a document, or the start of a long table.
    text: &'a str,
}

impl Source<'_> {
    fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    fn error(&self, predicate: impl fmt::Display) -> ImportError {
        ImportError { message: format!("{} {predicate}", self.path.display()), help: None }
    }

    fn error_at(&self, line: usize, message: impl fmt::Display) -> ImportError {
        ImportError { message: format!("{}, line {line}: {message}", self.path.display()), help: None }
    }

    fn wrong_kind(&self, predicate: impl fmt::Display) -> ImportError {
        self.error(predicate).help(
            "`import` reads Datastore's index.yaml and datastore-indexes.xml, firestore.indexes.json, \
             YCSB workloads, and traces and rate series as CSV",
        )
    }
}
