use std::fmt;

use serde::{Deserialize, Serialize};
use toml::Value;

/// The most names that a problem's help lists in full, which is enough for the keys of any section.
const MOST_CHOICES: usize = 28;
/// Of more than that, it lists this many.
const NEAREST_CHOICES: usize = 5;

/// Words that people bring from elsewhere, with ours for each.
const SYNONYMS: &[(&[&str], &str)] = &[
    (&["nodes"], "servers"),
    (&["write", "put"], "insert"),
    (&["get", "lookup"], "read"),
    (&["query"], "scan"),
    (&["remove"], "delete"),
    (&["sleep"], "wait"),
    (&["qps", "rps"], "rate"),
    (&["threads", "concurrency"], "workers"),
    (&["timeout"], "deadline"),
    (&["retries"], "attempts"),
];

/// Something wrong or unwise at one place in a scenario.
#[derive(Debug, Clone, PartialEq, Eq, Hash, thiserror::Error, Serialize, Deserialize)]
pub struct Problem {
    /// The keys that lead to the place, such as `["stream", "ingest", "table"]`. An array's items
    /// are counted from 0. The last keys may be absent from the file.
    pub path: Vec<String>,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl Problem {
    /// A problem at `path`.
    pub fn at<S: ToString>(path: &[S], message: impl Into<String>) -> Self {
        Self::here(message).under(path)
    }

    /// A problem whose path is yet to be given by [`under`](Self::under).
    pub(crate) fn here(message: impl Into<String>) -> Self {
        Self { path: Vec::new(), message: message.into(), help: None }
    }

    /// The same problem, seen from further out: `outer` goes before its path.
    pub(crate) fn under<S: ToString>(mut self, outer: &[S]) -> Self {
        self.path.splice(..0, outer.iter().map(S::to_string));
        self
    }

    /// The same problem, with advice.
    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// A name that refers to nothing. The nearest in spelling may mean something quite different, so it is
    /// offered only for a slip or a synonym, and otherwise the choices are listed.
    pub(crate) fn unknown<S: ToString, N: AsRef<str>>(
        path: &[S],
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = N>,
    ) -> Self {
        let known: Vec<N> = known.into_iter().collect();
        let help = advice(name, known.iter().map(N::as_ref).collect());
        Self { help, ..Self::at(path, format!("unknown {kind} `{name}`")) }
    }

    /// The name of which `word` is a synonym or a slip.
    pub(crate) fn meant<'k>(word: &str, known: impl Iterator<Item = &'k str> + Clone) -> Option<&'k str> {
        let stands_for = |name: &&str| {
            SYNONYMS.iter().any(|(theirs, ours)| ours == name && theirs.iter().any(|it| it.eq_ignore_ascii_case(word)))
        };
        let slip = || known.clone().filter(|name| is_slip(word, name)).min_by_key(|name| distance(word, name));
        known.clone().find(stands_for).or_else(slip)
    }

    /// A value of the wrong kind.
    pub(super) fn expected(wanted: impl fmt::Display, found: &Value) -> Self {
        let found = match found {
            Value::Array(_) => "a list".into(),
            Value::Table(_) => "a table".into(),
            scalar => scalar.to_string(),
        };
        Self::here(format!("expected {wanted}, found {found}"))
    }
}

fn advice(word: &str, mut known: Vec<&str>) -> Option<String> {
    if let Some(meant) = Problem::meant(word, known.iter().copied()) {
        return Some(format!("did you mean `{meant}`?"));
    }
    match known.len() {
        0 => None,
        1..=MOST_CHOICES => Some(format!("the choices are {}", known.join(", "))),
        all => {
            known.sort_by_cached_key(|name| (!name.contains(word), distance(word, name)));
            Some(format!("the nearest of {all} choices are {}", known[..NEAREST_CHOICES].join(", ")))
        }
    }
}

/// Whether `word` is `name` mistyped. Another number is another meaning: `p90` is no slip for `p50`.
fn is_slip(word: &str, name: &str) -> bool {
    let [typed, ours] = [word, name].map(|text| text.matches(|c: char| c.is_ascii_digit()).collect::<String>());
    (typed.is_empty() || ours.is_empty() || typed == ours) && distance(word, name) <= (word.len() / 3).max(1)
}

/// The edits between two names. Only their beginnings count, as the cost is quadratic.
pub(super) fn distance(a: &str, b: &str) -> usize {
    let beginning = |name: &str| name.chars().take(64).collect::<String>().to_lowercase();
    strsim::damerau_levenshtein(&beginning(a), &beginning(b))
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", super::path::dotted(&self.path))?;
        }
        f.write_str(&self.message)
    }
}
