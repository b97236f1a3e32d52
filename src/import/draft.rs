//! Writes a scenario with its comments, so that no name from a user's file can break out of either.

use super::Imported;
use crate::safe_text::printable;

const WIDTH: usize = 110;

/// A scenario being written.
#[derive(Default)]
pub(super) struct Draft {
    text: String,
}

impl Draft {
    /// A paragraph of comment.
    pub(super) fn comment(&mut self, text: &str) -> &mut Self {
        self.wrapped("#", "#", text)
    }

    /// A command to run, which stays on one line.
    pub(super) fn command(&mut self, command: &str) -> &mut Self {
        self.line(format!("#   {}", printable(command)))
    }

    /// The list of what was left out or changed, if anything was.
    pub(super) fn notes(&mut self, notes: &[String]) -> &mut Self {
        if !notes.is_empty() {
            self.line("#").comment("Guessed, changed or left out:");
        }
        notes.iter().fold(self, |draft, note| draft.wrapped("# -", "#  ", note))
    }

    fn wrapped(&mut self, first: &str, later: &str, text: &str) -> &mut Self {
        let mut line = first.to_owned();
        for word in printable(text).split(' ') {
            if line.len() + word.len() >= WIDTH && line.len() > first.len() {
                self.line(std::mem::replace(&mut line, later.to_owned()));
            }
            line = line + " " + word;
        }
        self.line(line)
    }

    /// A line of TOML, in which users' text has gone through [`key`] or [`string`].
    pub(super) fn line(&mut self, line: impl AsRef<str>) -> &mut Self {
        self.text += line.as_ref();
        self.text.push('\n');
        self
    }

    /// A line of TOML with a remark at its end.
    pub(super) fn remarked(&mut self, line: impl AsRef<str>, remark: &str) -> &mut Self {
        self.line(format!("{:<40} # {}", line.as_ref(), printable(remark)))
    }

    /// Opens the section `[group.name]`.
    pub(super) fn section(&mut self, group: &str, name: &str) -> &mut Self {
        self.line(format!("\n[{group}.{}]", key(name)))
    }

    /// The scenario's `name`, after an empty line.
    pub(super) fn title(&mut self, title: &str) -> &mut Self {
        self.line(format!("\nname = {}", string(title)))
    }

    /// The cluster for a file that says nothing of one.
    pub(super) fn guessed_cluster(&mut self) -> &mut Self {
        self.line("\n[cluster]").remarked(r#"preset = "bigtable-ssd""#, "guess").remarked("servers = 3", "guess")
    }

    pub(super) fn append(&mut self, rest: Self) {
        self.text += &rest.text;
    }

    pub(super) fn finish(self, summary: String, notes: Vec<String>) -> Imported {
        Imported { scenario: self.text, summary, notes }
    }
}

/// `name` as a TOML key.
pub(super) fn key(name: &str) -> String {
    toml_edit::Key::new(name).to_string()
}

/// `text` as a TOML string.
pub(super) fn string(text: &str) -> String {
    toml::Value::from(text).to_string()
}
