//! A report in memory.

use std::collections::BTreeMap;
use std::path::{Component, Path};

/// Results that are ready to be written, by their path within the output folder.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Files(BTreeMap<String, Vec<u8>>);

impl Files {
    /// Adds a file. `path` is relative, with `/` between its parts, and users' text in it has been
    /// through `safe_text::file_name`.
    pub fn add(&mut self, path: impl Into<String>, content: impl Into<Vec<u8>>) {
        let path = path.into();
        assert!(stays_inside(&path), "`{path}` would leave the output folder");
        self.0.insert(path, content.into());
    }

    /// Adds `value` as indented JSON.
    pub fn add_json(&mut self, path: impl Into<String>, value: &impl serde::Serialize) {
        self.add(path, serde_json::to_string_pretty(value).expect("results have only text for keys") + "\n");
    }

    /// Adds all of `files`.
    pub fn merge(&mut self, files: Self) {
        self.0.extend(files.0);
    }

    /// The content of one file.
    pub fn get(&self, path: &str) -> Option<&[u8]> {
        self.0.get(path).map(Vec::as_slice)
    }

    /// Each path with its content, in alphabetical order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().map(|(path, content)| (path.as_str(), content.as_slice()))
    }
}

pub(super) fn stays_inside(path: &str) -> bool {
    !path.contains('\n') && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}
