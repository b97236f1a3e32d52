//! The report of whether a verdict survives the uncertain constants.

use super::chart::tornado;
use super::page::{Block, Page, Table, Text};
use super::{Files, parameter, section, tally};
use crate::study::{End, Sensitivity};
use crate::units::number;

/// `sensitivity.html`, `sensitivity.md` and their charts. `command` is the line that reproduces them.
pub fn sensitivity(sensitivity: &Sensitivity, command: &str) -> Files {
    let mut page =
        Page::new("sensitivity", &sensitivity.name, Some(sensitivity.verdict), Text::prose(&sensitivity.conclusion));
    let facts = vec![
        ("Constants varied", sensitivity.constants.len().to_string().into()),
        ("That flip the verdict", sensitivity.flips.len().to_string().into()),
        ("Stream shown", sensitivity.stream.as_str().into()),
        ("Its p99 as it stands", number::millis(sensitivity.p99_ms).into()),
    ];
    page.push(Block::Facts { facts });
    page.extend(sensitivity.notes.iter().map(|note| Block::paragraph(Text::prose(note))));
    page.show("tornado", tornado::of_sensitivity(sensitivity));
    page.push(Block::heading("Each constant"));
    page.extend(constants(sensitivity));
    page.extend(section::not_modelled());
    page.extend(section::reproduce(command, &sensitivity.seeds));
    page.report()
}

fn constants(sensitivity: &Sensitivity) -> Vec<Block> {
    let level = |end: &End| if end.flips { Text::strong(&end.level.text) } else { end.level.text.as_str().into() };
    let p99 = |end: &End| number::millis(end.p99_ms.unwrap_or(f64::NAN));
    Table::of(&sensitivity.constants)
        .words("Constant", |swing| Text::code(parameter::short_path(&swing.path)))
        .words("Origin", |swing| swing.origin.clone())
        .figures("Value", |swing| swing.value.clone())
        .figures("Low end", |swing| level(&swing.low))
        .figures("p99", |swing| p99(&swing.low))
        .words("Verdict", |swing| tally::verdict(&swing.low.tally))
        .figures("High end", |swing| level(&swing.high))
        .figures("p99", |swing| p99(&swing.high))
        .words("Verdict", |swing| tally::verdict(&swing.high.tally))
        .blocks()
}
