//! Finds columns by name or number.

use super::text::quoted;
use crate::scenario::Problem;

/// A column that a scenario asks for.
pub(super) struct Wanted<'a> {
    /// The setting that names it.
    pub(super) path: Vec<&'a str>,
    /// Its name, or its number from 1.
    pub(super) name: &'a str,
}

/// A column of a file.
#[derive(Debug, Clone)]
pub(super) struct Column {
    pub(super) index: usize,
    /// Its name in the header, or its number.
    pub(super) name: String,
}

impl<'a> Wanted<'a> {
    pub(super) fn new(setting: &'a str, name: &'a str) -> Self {
        Self { path: vec![setting], name }
    }

    pub(super) fn number(&self) -> Option<usize> {
        self.name.parse().ok()
    }

    /// The columns of `header` with this name: those that spell it exactly, or else those that come close.
    pub(super) fn matches(&self, header: &[String]) -> Vec<usize> {
        let those = |same: &dyn Fn(&str) -> bool| (0..header.len()).filter(|&at| same(&header[at])).collect::<Vec<_>>();
        let exact = those(&|name| name == self.name);
        let simple = simplified(self.name);
        if exact.is_empty() && !simple.is_empty() { those(&|name| simplified(name) == simple) } else { exact }
    }

    /// Its place in a file that is `width` columns wide. `header` is empty if there is none.
    pub(super) fn find(&self, file: &str, header: &[String], width: usize) -> Result<Column, Problem> {
        let problem = |message: String| Problem::at(&self.path, format!("{file} {message}"));
        let name = quoted(self.name);
        let index = match (self.number(), &self.matches(header)[..]) {
            (Some(number), _) if (1..=width).contains(&number) => number - 1,
            (Some(number), _) => {
                return Err(
                    problem(format!("has no column {number}")).help(format!("its columns count from 1 to {width}"))
                );
            }
            (None, &[index]) => index,
            (None, []) => return Err(problem(format!("has no column {name}")).help(self.advice(header))),
            (None, _) => {
                return Err(problem(format!("has several columns called {name}")).help("give its number, from 1"));
            }
        };
        Ok(Column { index, name: header.get(index).cloned().unwrap_or_else(|| self.name.to_owned()) })
    }

    fn advice(&self, header: &[String]) -> String {
        if header.is_empty() {
            return "it seems to have no header, so give each column's number, from 1".into();
        }
        let shown: Vec<_> = header.iter().take(20).map(quoted).collect();
        let known = shown.iter().map(|name| &name[1..name.len() - 1]);
        match Problem::meant(self.name, known) {
            Some(meant) => format!("did you mean `{meant}`? Its columns are {}", shown.join(", ")),
            None => format!("its columns are {}", shown.join(", ")),
        }
    }
}

/// The words of a name in lower case, however they are joined: `createdAt`, `created_at`, `Created At`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for char in name.chars() {
        if after_lower && char.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = char.is_lowercase() || char.is_numeric();
        spaced.push(if char.is_alphanumeric() { char } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// A name without its case, spaces and punctuation.
pub(crate) fn simplified(name: &str) -> String {
    words(name).concat()
}
