//! Everything that is printed. Results go to stdout and all else to stderr. Colour is left out for
//! pipes and under `NO_COLOR`, and users' control characters are always spelled out.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;

use super::Error;
use crate::diagnosis::Verdict;
use crate::report::Folder;
use crate::safe_text::printable;
use crate::scenario::Diagnostic;

const BOLD: Style = Style::new().bold();

/// Text for people, which is printed in one piece.
#[derive(Debug, Default)]
pub struct Page(String);

impl Page {
    /// Adds one line.
    pub fn line(&mut self, text: impl Display) -> &mut Self {
        self.styled(Style::new(), text)
    }

    /// Adds one line in bold.
    pub fn heading(&mut self, text: impl Display) -> &mut Self {
        self.styled(BOLD, text)
    }

    /// Adds an empty line, unless the page is empty or ends with one.
    pub fn gap(&mut self) -> &mut Self {
        if self.0.is_empty() || self.0.ends_with("\n\n") { self } else { self.line("") }
    }

    /// Adds a heading that begins with a verdict.
    pub fn verdict(&mut self, verdict: Verdict, text: impl Display) -> &mut Self {
        let colour = match verdict {
            Verdict::Pass => AnsiColor::Green,
            Verdict::Fail => AnsiColor::Red,
            Verdict::Unjudged => AnsiColor::Yellow,
        };
        let style = colour.on_default().bold();
        self.0 += &format!("{style}{}{style:#}  ", verdict.name().to_uppercase());
        self.heading(text)
    }

    /// Adds a table without borders. A column of numbers is aligned to the right.
    pub fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> &mut Self {
        let rows: Vec<_> = rows.into_iter().collect();
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_header(header.iter().map(|cell| printable(cell)));
        table.add_rows(rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
        for (at, column) in table.column_iter_mut().enumerate() {
            column.set_padding((0, 2));
            if rows.iter().filter_map(|row| row.get(at)).all(|cell| is_figure(cell)) {
                column.set_cell_alignment(CellAlignment::Right);
            }
        }
        for (at, line) in table.lines().enumerate() {
            self.styled(if at == 0 { Style::new().dimmed() } else { Style::new() }, line.trim_end());
        }
        self
    }

    /// Ends the page with where its report is.
    pub fn point_to(&mut self, folder: Option<&Folder>, report: &str) {
        if let Some(folder) = folder {
            self.gap().line(format!("Report: {}", folder.path().join(report).display()));
        }
    }

    fn styled(&mut self, style: Style, text: impl Display) -> &mut Self {
        self.0 += &format!("{style}{}{style:#}\n", printable(&text.to_string()));
        self
    }

    pub fn print(&self) -> Result<(), Error> {
        write_whole(anstream::stdout().lock(), &self.0)
    }
}

/// Whether a cell is a number, perhaps with a unit, or stands for a missing one.
fn is_figure(cell: &str) -> bool {
    cell.is_empty() || cell == "-" || (cell.starts_with(|c: char| c.is_ascii_digit()) && cell.len() <= 24)
}

/// Prints the content of a file, such as a scenario, as it is.
pub fn document(text: &str) -> Result<(), Error> {
    write_whole(io::stdout().lock(), text)
}

/// Prints `value` as indented JSON.
pub fn json(value: &impl Serialize) -> Result<(), Error> {
    let text = serde_json::to_string_pretty(value).map_err(|error| Error::System(error.to_string()))?;
    // JSON must escape only the control characters below U+0020, but a terminal obeys others too.
    let mut safe = String::with_capacity(text.len() + 1);
    for character in text.chars().chain(['\n']) {
        match character {
            '\u{7f}'..='\u{9f}' => safe += &format!("\\u{:04x}", u32::from(character)),
            _ => safe.push(character),
        }
    }
    document(&safe)
}

fn write_whole(mut stdout: impl Write, text: &str) -> Result<(), Error> {
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(Error::Stdout)
}

/// One line on stderr.
pub fn note(text: impl Display) {
    tell(&printable(&text.to_string()));
}

pub fn warning(diagnostic: &Diagnostic) {
    tell(&(diagnostic.as_warning(true) + "\n"));
}

pub fn error(diagnostic: &Diagnostic) {
    tell(&diagnostic.as_error(true));
}

/// The parser quotes arguments as they are, so its message keeps its colours only if they are all printable.
pub fn usage(error: &clap::Error) {
    let is_printable = |text: &str| printable(text) == text;
    if std::env::args_os().all(|argument| is_printable(&argument.to_string_lossy())) {
        error.print().ok();
    } else {
        error.render().to_string().lines().for_each(note);
    }
}

/// If stderr is closed there is nobody to tell, and no reason to stop.
fn tell(text: &str) {
    writeln!(anstream::stderr().lock(), "{text}").ok();
}
