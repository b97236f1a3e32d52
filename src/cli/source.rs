//! The scenario that a command line chooses, and the output folder that is named after it.

use std::path::Path;

use super::flags::Flags;
use crate::report::Folder;
use crate::safe_text::file_name;
use crate::scenario::ScenarioFile;
use crate::study::Setup;

/// `file` with the variant and overrides that `flags` choose.
pub fn setup<'a>(file: &'a ScenarioFile, flags: &Flags) -> Setup<'a> {
    Setup { file, variant: flags.variant.clone(), overrides: flags.overrides() }
}

/// Where `command` writes its results: `--output`, or else `output/<stem>-<variant>`. None under `--no-report`.
pub fn folder(file: &ScenarioFile, flags: &Flags, command: &'static str) -> Option<Folder> {
    let name: Vec<_> = [file.stem()].into_iter().chain(flags.variant.as_deref()).map(file_name).collect();
    let root = flags.output.clone().unwrap_or_else(|| Path::new("output").join(name.join("-")));
    (!flags.no_report).then(|| Folder::new(root, command))
}
