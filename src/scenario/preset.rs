//! The services' constants, read from the files in `presets/`.

use std::sync::OnceLock;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::locate::Place;
use super::path::{self, dotted, split_path};
use super::{Problem, Scenario, merge, read};

/// The names of the presets.
pub const PRESETS: [&str; 5] = ["bigtable-ssd", "bigtable-hdd", "datastore", "datastore-legacy", "firestore"];

const COMMON: &str = include_str!("presets/common.toml");
const BIGTABLE: &str = include_str!("presets/bigtable-ssd.toml");
const DATASTORE: &str = include_str!("presets/datastore.toml");

/// The files of each preset. A later one replaces an earlier one's constants.
const FILES: [&[&str]; 5] = [
    &[COMMON, BIGTABLE],
    &[COMMON, BIGTABLE, include_str!("presets/bigtable-hdd.toml")],
    &[COMMON, DATASTORE],
    &[COMMON, DATASTORE, include_str!("presets/datastore-legacy.toml")],
    &[COMMON, DATASTORE, include_str!("presets/firestore.toml")],
];

/// One constant of a scenario's preset.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Constant {
    /// Its path, such as `cluster.write_cost`.
    pub path: String,
    /// The value that the scenario runs with.
    pub value: Value,
    /// The preset's value.
    pub preset_value: Value,
    /// Whether those differ. The origin, source and range are always those of the preset's value.
    pub overridden: bool,
    /// How far the preset's value can be trusted.
    pub origin: Origin,
    /// Where it comes from.
    pub source: String,
    /// The lowest and highest plausible values of a fitted or assumed number.
    pub range: Option<[Value; 2]>,
}

/// How far a constant can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// The service or its client library states it.
    Published,
    /// Chosen so that the model reproduces something published.
    Fitted,
    /// A plausible guess.
    Assumed,
}

impl std::fmt::Display for Origin {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// An entry of a preset's file. Its key is a path, in which `*` stands for each kind of call.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    value: Value,
    origin: Origin,
    source: String,
    range: Option<[Value; 2]>,
}

pub(super) struct Preset {
    pub name: &'static str,
    entries: IndexMap<Vec<String>, Entry>,
    /// A scenario with an empty name and nothing but the preset.
    pub values: Value,
}

impl Preset {
    /// The preset that a scenario's `cluster.preset` names.
    pub fn chosen_by(scenario: &Value) -> Result<&'static Self, Problem> {
        let keys = scenario.as_table().ok_or_else(|| Problem::expected("a table", scenario))?;
        let help = || format!("under [cluster], set `preset` to one of {}", PRESETS.join(", "));
        let cluster: Table = read::required(keys, "cluster").map_err(|problem| with_help(problem, help))?;
        let name = read::required::<String>(&cluster, "preset").map_err(|problem| with_help(problem, help));
        name.and_then(|name| Self::named(&name)).map_err(|problem| problem.under(&["cluster"]))
    }

    fn named(name: &str) -> Result<&'static Self, Problem> {
        static LOADED: [OnceLock<Preset>; 5] = [const { OnceLock::new() }; 5];
        let index = PRESETS.iter().position(|known| read::spells(name, known));
        let index = index.ok_or_else(|| Problem::unknown(&["preset"], "preset", name, PRESETS))?;
        Ok(LOADED[index].get_or_init(|| Self::load(PRESETS[index], FILES[index]).expect("the presets are valid")))
    }

    fn load(name: &'static str, files: &[&str]) -> Result<Self, Box<dyn std::error::Error>> {
        let mut entries = IndexMap::new();
        for file in files {
            for (pattern, entry) in toml::from_str::<IndexMap<String, Entry>>(file)? {
                for call in ["read", "write", "scan", "transaction"] {
                    entries.insert(split_path(&pattern.replace('*', call))?, entry.clone());
                }
            }
        }
        entries.sort_keys();
        let mut values = path::nest(&split_path("cluster.preset")?, name.into());
        merge::apply(&mut values, &path::nest(&split_path("name")?, "".into()))?;
        for (keys, entry) in &entries {
            merge::apply(&mut values, &path::nest(keys, entry.value.clone()))?;
        }
        Ok(Self { name, entries, values })
    }

    /// The constant at `path`, as a line of a scenario.
    pub fn place(&self, path: &[String]) -> Option<Place> {
        let line = format!("{} = {}", dotted(path), self.entries.get(path)?.value);
        Some(Place { origin: format!("preset {}", self.name), span: 0..line.len(), text: line.into() })
    }
}

fn with_help(problem: Problem, help: impl Fn() -> String) -> Problem {
    Problem { help: problem.help.or_else(|| Some(help())), ..problem }
}

impl Scenario {
    /// The constants of its preset, in order of path, with the values that it runs with.
    pub fn constants(&self) -> Vec<Constant> {
        let Ok(preset) = Preset::named(&self.cluster.preset) else { return Vec::new() };
        // Both sides go through the scenario's types, so that "120s" and "2m" are the same value.
        let plain = read::value::<Self>(&preset.values).expect("the presets are complete").to_table();
        let own = self.to_table();
        let constant = |(keys, entry): (&Vec<String>, &Entry)| {
            let (value, preset_value) = (path::find(&own, keys)?.clone(), path::find(&plain, keys)?);
            let overridden = value != *preset_value;
            let Entry { value: preset_value, origin, source, range } = entry.clone();
            let value = if overridden { value } else { preset_value.clone() };
            Some(Constant { path: dotted(keys), value, preset_value, overridden, origin, source, range })
        };
        preset.entries.iter().filter_map(constant).collect()
    }
}
