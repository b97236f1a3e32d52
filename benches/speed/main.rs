//! Times every feature, beside the fastest simulation library that we know of, in one run.
//!
//! `cargo bench` prints every table, and `cargo bench -- reference files` some of them.

mod advise;
mod commands;
mod files;
mod growth;
mod inputs;
mod measure;
mod peer;
mod reference;
mod reports;
mod studies;
mod work;

use std::path::Path;

/// It is given an empty folder.
type Table = fn(&Path);

/// A child's peak memory is at least its parent's, so the tables that work in this process come last.
const TABLES: [(&str, Table); 8] = [
    ("reference", reference::print),
    ("work", work::print),
    ("growth", growth::print),
    ("commands", commands::print),
    ("files", files::print),
    ("studies", studies::print),
    ("reports", reports::print),
    ("advise", advise::print),
];

fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--role", "peer", way] => reference::run_peer(way),
        ["--role", "run", file, ref settings @ ..] => work::run_in_library(file, settings),
        ["--role", "command", command, file] => commands::run_in_library(command, Path::new(file)),
        ["--role", "csv", file] => files::pass_over(Path::new(file)),
        ["--role", "trace", file] => files::load(Path::new(file)),
        ["--role", "sweep", points] => studies::sweep_of(points.parse().unwrap()),
        ref wanted => {
            for (_, print) in TABLES.iter().filter(|(name, _)| wanted.is_empty() || wanted.contains(name)) {
                print(tempfile::tempdir().unwrap().path());
            }
        }
    }
}

/// Begins a Markdown table, whose first column is of words and the others of figures.
fn print_header(columns: &str) {
    println!("\n| {columns} |\n|---|{}", "--:|".repeat(columns.matches('|').count()));
}
