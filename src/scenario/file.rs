use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use toml::{Table, Value};

use super::builtin::BUILTINS;
use super::locate::Place;
use super::preset::Preset;
use super::{Diagnostic, Override, Problem, Scenario, data_paths, merge, read};

/// The largest file, in MiB. A scenario with 500 indexes takes a hundredth of this.
const MOST_MIB: usize = 4;

/// A scenario as it was written, with its variants and comments.
#[derive(Debug, Clone)]
pub struct ScenarioFile {
    pub(super) origin: String,
    stem: String,
    folder: PathBuf,
    pub(super) text: Arc<str>,
    pub(super) base: Value,
    pub(super) variants: Table,
    expectations: Table,
}

impl ScenarioFile {
    /// Opens a file or, if there is none at that path, the built-in scenario of that name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let name = path.to_string_lossy();
        let is_bare_name = !name.contains(['/', '\\', '.']);
        if is_bare_name && (path.is_dir() || !path.exists()) {
            return Self::builtin(&name);
        }
        let text = read_text(path).map_err(|error| Problem::here(format!("cannot read `{name}`: {error}")))?;
        Self::from_text(path, &text)
    }

    /// The built-in scenario of that name.
    pub fn builtin(name: &str) -> Result<Self, Diagnostic> {
        match BUILTINS.iter().find(|(known, _)| *known == name) {
            Some((_, text)) => Self::from_text(format!("{name}.toml"), text),
            None => Err(Problem::unknown::<&str, _>(&[], "scenario", name, Self::builtin_names()).into()),
        }
    }

    /// The names of the built-in scenarios, in order.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        BUILTINS.iter().map(|(name, _)| *name)
    }

    /// Reads `text` as if it were the file at `path`, which need not exist. The path names the
    /// scenario in messages, and data files are found from its folder.
    pub fn from_text(path: impl AsRef<Path>, text: &str) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let origin = path.to_string_lossy().into_owned();
        if text.len() > MOST_MIB << 20 {
            return Err(Problem::here(format!("`{origin}` is over {MOST_MIB} MiB, the limit for a scenario")).into());
        }
        let text: Arc<str> = text.into();
        let mut base: Table = text.parse().map_err(|error: toml::de::Error| {
            let place = Place { origin: origin.clone(), text: text.clone(), span: error.span().unwrap_or(0..0) };
            Diagnostic::new(Problem::here(format!("invalid TOML: {}", error.message())), Some(place), None)
        })?;
        let mut take_tables = |key| {
            take_tables(&mut base, key).map_err(|problem| {
                let place = Place::find(&origin, &text, &problem.path).map(|(_, place)| place);
                Diagnostic::new(problem, place, None)
            })
        };
        let (variants, expectations) = (take_tables("variant")?, take_tables("expect")?);
        let stem = path.file_stem().map_or("scenario".into(), |stem| stem.to_string_lossy().into_owned());
        let folder = std::path::absolute(path).ok().and_then(|path| Some(path.parent()?.into())).unwrap_or_default();
        Ok(Self { origin, stem, folder, text, base: base.into(), variants, expectations })
    }

    /// The file's name without its folder or extension.
    pub fn stem(&self) -> &str {
        &self.stem
    }

    /// The folder from which its data files are found.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The text of the file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text without its `[expect.*]` tables, which would not hold for an edited copy.
    pub fn text_without_expectations(&self) -> String {
        let Ok(mut document) = self.text.parse::<toml_edit::DocumentMut>() else { return self.text.to_string() };
        document.remove("expect");
        document.to_string()
    }

    /// Its `name`, or else its stem.
    pub fn title(&self) -> &str {
        self.base.get("name").and_then(Value::as_str).unwrap_or(&self.stem)
    }

    /// The comment at the top of the file, without its `#` marks or any `#:schema` line.
    pub fn story(&self) -> String {
        let lines = self.text.lines().filter(|line| !line.starts_with("#:"));
        uncomment(lines.skip_while(|line| line.trim().is_empty()))
    }

    /// The comment just above a variant's header.
    pub fn variant_story(&self, variant: &str) -> String {
        let Some((_, place)) = self.place(&["variant".into(), variant.into()]) else { return String::new() };
        let start = self.text[..place.span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let above: Vec<&str> = self.text[..start].lines().rev().take_while(|line| line.starts_with('#')).collect();
        uncomment(above.into_iter().rev())
    }

    /// The names of its variants, in the order of the file.
    pub fn variants(&self) -> impl Iterator<Item = &str> {
        self.variants.keys().map(String::as_str)
    }

    /// Its `[expect.*]` tables, as they were written. They are statements about the results and no part of the run.
    pub fn expectations(&self) -> &Table {
        &self.expectations
    }

    /// Applies the preset, the file, the variant and then each override, and checks each value by itself.
    pub fn resolve(&self, variant: Option<&str>, overrides: &[Override]) -> Result<Scenario, Diagnostic> {
        let mut written = self.base.clone();
        if let Some(name) = variant {
            let layer = self.variants.get(name).ok_or_else(|| self.unknown_variant(name))?;
            merge::apply(&mut written, layer).map_err(|problem| self.locate(problem, variant, &[]))?;
        }
        for (index, change) in overrides.iter().enumerate() {
            merge::apply(&mut written, &change.layer())
                .map_err(|problem| self.locate(problem, variant, &overrides[..=index]))?;
        }
        self.complete(&written).map_err(|problem| self.locate(problem, variant, overrides))
    }

    fn unknown_variant(&self, name: &str) -> Problem {
        let problem = Problem::unknown::<&str, _>(&[], "variant", name, self.variants());
        if self.variants.is_empty() { problem.help(format!("`{}` has no variants", self.origin)) } else { problem }
    }

    fn complete(&self, written: &Value) -> Result<Scenario, Problem> {
        if written.get(merge::UNSET).is_some() {
            return Err(Problem::at(&[merge::UNSET], "`unset` belongs in a variant"));
        }
        let preset = Preset::chosen_by(written)?;
        let mut scenario: Scenario = read::value_over(written, &preset.values)?;
        if written.get("name").is_none() {
            scenario.name.clone_from(&self.stem);
        }
        scenario.cluster.preset = preset.name.into();
        scenario.check_bounds()?;
        data_paths::anchor(&mut scenario, &self.folder);
        Ok(scenario)
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    let decoded = DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?);
    let mut text = String::new();
    match decoded.take((MOST_MIB as u64 + 1) << 20).read_to_string(&mut text) {
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            Err(io::Error::other("it is not UTF-8 or UTF-16 text; save it as UTF-8"))
        }
        outcome => outcome.map(|_| text),
    }
}

/// Removes a table of named tables, such as `[variant.*]`.
fn take_tables(file: &mut Table, key: &str) -> Result<Table, Problem> {
    let wrong = |found: &Value| Problem::expected(format!("a table such as [{key}.NAME]"), found);
    match file.remove(key) {
        None => Ok(Table::new()),
        Some(Value::Table(tables)) => match tables.iter().find(|(_, value)| !value.is_table()) {
            Some((name, value)) => Err(wrong(value).under(&[key, name])),
            None => Ok(tables),
        },
        Some(other) => Err(wrong(&other).under(&[key])),
    }
}

fn uncomment<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map_while(|line| line.strip_prefix('#')).map(str::trim).collect::<Vec<_>>().join("\n")
}
