//! The command line as a report quotes it.

use std::path::Path;

/// Options that change where or how results are given and not what they are, and whether each takes a value.
const INCIDENTAL: [(&str, bool); 6] =
    [("--output", true), ("-o", true), ("--jobs", true), ("-j", true), ("--json", false), ("--assert", false)];

/// The line that would give this process's results again, for a POSIX shell.
pub fn command() -> String {
    command_of(std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()))
}

fn command_of(mut arguments: impl Iterator<Item = String>) -> String {
    // A program with policies of its own has another name.
    let program = arguments.next().unwrap_or_default();
    let mut words = vec![quoted(&Path::new(&program).file_stem().unwrap_or_default().to_string_lossy())];
    while let Some(argument) = arguments.next() {
        match INCIDENTAL.iter().find(|(option, _)| argument.starts_with(option)) {
            Some((option, true)) if argument == *option => drop(arguments.next()),
            Some(_) => {}
            None => words.push(quoted(&argument)),
        }
    }
    words.join(" ")
}

fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=,:%+@".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_is_quoted_and_leaves_out_what_cannot_change_the_results() {
        let arguments =
            ["bin/tabletsim", "compare", "it's $(mine).toml", "-o", "out", "--jobs=2", "--json", "--set", "seed=2"];
        let line = command_of(arguments.into_iter().map(str::to_owned));
        assert_eq!(line, r"tabletsim compare 'it'\''s $(mine).toml' --set seed=2");
    }
}
