//! Imports run one way, down the table in `docs/architecture.md`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

/// The row of each module in the table, from the top.
fn rows() -> HashMap<&'static str, usize> {
    let lines = include_str!("../../docs/architecture.md").lines();
    let table = lines.skip_while(|line| !line.starts_with("| Folder")).take_while(|line| line.starts_with('|'));
    let names = |line: &'static str| line.split('|').nth(1).unwrap().split('`').skip(1).step_by(2);
    let mut rows: HashMap<_, _> =
        table.enumerate().flat_map(|(row, line)| names(line).map(move |name| (name, row))).collect();
    // The crate's root exports `cluster::policy` under this name.
    rows.insert("policy", rows["cluster"]);
    rows
}

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|ending| ending == "rs").then_some(path)),
    }
}

/// The name after each `crate::`. A comment may link to anything.
fn imports(source: &str) -> impl Iterator<Item = &str> {
    let paths = source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(|line| line.split("crate::").skip(1));
    paths.filter_map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next())
}

#[test]
fn each_module_imports_only_from_its_own_row_and_those_below() {
    let (rows, src) = (rows(), Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    for path in sources(src.clone()) {
        let file = path.strip_prefix(&src).unwrap();
        let module = file.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let row =
            |name: &str| *rows.get(name).unwrap_or_else(|| panic!("{file:?}: `crate::{name}` is not in the table"));
        for import in imports(&fs::read_to_string(&path).unwrap()) {
            assert!(row(import) >= row(module), "{file:?} imports from `{import}`, which is above it");
        }
    }
}
